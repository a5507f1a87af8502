"""Maps, and profiles about a point, in a region and by phase, against NumPy's histograms and exact volumes."""

from typing import Any

import carom
import numpy as np
import pytest
from combinations import program
from numpy.typing import NDArray

pytestmark = pytest.mark.filterwarnings("ignore::carom.CaromWarning")
Keys = dict[str, Any]
Array = NDArray[np.float64]
EVERY = {"every": 0.37}
SLIT = {"box": [7.0, 6.0, 9.0], "boundary": ["periodic", "periodic", "wall"]}
MIXTURE = [{"name": "A", "count": 50}, {"name": "B", "count": 30, "diameter": 0.8, "mass": 3.0}]
SHAKER = {"z_low": {"vibration": {"amplitude": 0.9, "frequency": 0.21}}}


def measured(config: Keys, **keys: Any) -> carom.Stage:
    return carom.Simulation(config, device="cpu", threads=1, progress=False).run(**keys)


def with_frames(measure: Keys, before: Keys | None = None, **keys: Any) -> program.Result:
    """Every frame but the last is a sample of each measurement."""
    stages = [*([before] if before else []), {"time": 30, **keys}]
    config = {"system": SLIT, "species": MIXTURE, "stage": stages}
    measure = {name: options | EVERY for name, options in measure.items()}
    return program.run(config, "run.h5md", frames=EVERY, measure=measure)


def test_a_map_is_the_histogram_of_the_frames_and_adds_up_to_the_profiles() -> None:
    slab = {"axis": "z", "bin_width": 2.0, "region": {"y": [-1, 2]}}
    cells = {"axes": ["x", "z"], "bin_width": 2.0, "region": {"y": [-1, 2]}}
    result = with_frames(
        {"map": cells, "density_profile": slab, "temperature_profile": slab},
        wall_temperature={"z_low": 3.0, "z_high": 1.0},
    )
    table, edges = result.tables["map"], [[0, 2, 4, 6, 8, 9], [0, 2, 4, 6, 7]]
    x, y, z = np.moveaxis(result.position[:-1], -1, 0)
    mass, velocity, inside = result.mass[:-1], result.velocity[:-1], (y + 1) % 6 < 3
    assert table["x"].tolist() == [1, 3, 5, 6.5] * 5
    assert table["z"].tolist() == np.repeat([1, 3, 5, 7, 8.5], 4).tolist()

    def total(weights: Array) -> Array:
        return np.histogram2d(z.ravel(), x.ravel() % 7, edges, weights=(weights * inside).ravel())[0].ravel()

    volumes = 3 * np.outer(*map(np.diff, edges)).ravel()
    flow = np.array([total(mass * velocity[..., axis]) / total(mass) for axis in range(3)])
    for label, chosen in enumerate([mass > 0, mass == 1, mass == 3]):
        assert table["density"][:, label] == pytest.approx(total(chosen) / volumes / len(x), rel=1e-9)
        momentum = np.array([total(chosen * mass * velocity[..., axis]) for axis in range(3)])
        assert table["velocity_y"][:, label] == pytest.approx(momentum[1] / total(chosen * mass), abs=1e-9)
        heat = total(chosen * mass * (velocity**2).sum(axis=-1))
        heat += (flow * (flow * total(chosen * mass) - 2 * momentum)).sum(axis=0)
        freedom = 3 * (total(chosen) - total(chosen * mass) / total(mass))
        assert table["temperature"][:, label] == pytest.approx(heat / freedom, rel=1e-9)
        heat = total(chosen * mass * velocity[..., 2] ** 2) + flow[2] * (
            flow[2] * total(chosen * mass) - 2 * momentum[2]
        )
        assert table["temperature_z"][:, label] == pytest.approx(3 * heat / freedom, rel=1e-9)

    counts = (table["density"][:, 0] * volumes).reshape(5, 4)
    density = counts.sum(axis=1) / volumes.reshape(5, 4).sum(axis=1)
    assert density == pytest.approx(result.tables["density_profile"]["density"][:, 0], rel=1e-9)
    # Only the map takes off each cell's own mean, which is 1 in 100 of the degrees of freedom.
    temperature = np.average(table["temperature"][:, 0].reshape(5, 4), axis=1, weights=counts)
    assert temperature == pytest.approx(result.tables["temperature_profile"]["temperature"][:, 0], rel=0.02)


def test_shells_about_a_point_reach_across_periodic_faces_and_end_at_walls() -> None:
    shells = {"axis": "r", "centre": [0.5, 5.0, 1.0], "bin_width": 1.0}
    result = with_frames({"density_profile": shells, "velocity_profile": shells})
    offset = result.position[:-1] - shells["centre"]
    offset[..., :2] -= [7, 6] * np.rint(offset[..., :2] / [7, 6])
    r, edges = np.linalg.norm(offset, axis=-1), np.arange(4.0)
    cap = np.maximum(edges - 1, 0)
    volumes = np.diff(4 / 3 * np.pi * edges**3 - np.pi * cap**2 * (3 * edges - cap) / 3)
    expected = np.histogram(r, edges)[0] / len(r) / volumes
    assert result.tables["density_profile"]["density"][:, 0] == pytest.approx(expected, rel=1e-4)
    outwards = result.mass[:-1] * (offset * result.velocity[:-1]).sum(axis=-1) / r
    expected = (
        np.histogram(r, edges, weights=outwards)[0] / np.histogram(r, edges, weights=result.mass[:-1])[0]
    )
    assert result.tables["velocity_profile"]["velocity_r"][:, 0] == pytest.approx(expected, abs=1e-9)


def test_phases_follow_a_shaker_that_an_earlier_stage_began() -> None:
    shaken = {"wall": SHAKER, "gravity": [0, 0, -1], "restitution": 0.8}
    result = with_frames(
        {"density_profile": {"phases": 4, "bin_width": 0.9}}, {"time": 3, **shaken}, **shaken
    )
    table = result.tables["density_profile"]
    assert table["phase"].tolist() == np.repeat([0, 0.25, 0.5, 0.75], 11).tolist()
    phase = np.rint(4 * 0.21 * (3 + result.time[:-1])) % 4
    for k, density in enumerate(table["density"][:, 0].reshape(4, 11)):
        counts = np.histogram(result.position[:-1][phase == k, :, 2], np.linspace(-0.9, 9, 12))[0]
        assert density == pytest.approx(counts / np.sum(phase == k) / (7 * 6 * 0.9), rel=1e-9)
    # The bed follows the floor below its rest position.
    assert table["density"][11, 0] == 0 < table["density"][33, 0]


BALL = {"shape": "sphere", "diameter": 4, "centre": [1, 3, 4]}
TUBE = {"box": [8, 8, 9], "boundary": ["wall", "wall", "periodic"], "container": {"shape": "cylinder"}}


@pytest.mark.parametrize(
    ("system", "options"),
    [
        (SLIT, {"axes": ["x", "z"], "region": {"x": [-3, 2], "y": [2, 5]}}),
        (SLIT, {"axis": "r", "centre": [6, 3, 2], "region": {"x": [-1, 3]}}),
        (SLIT, {"axis": "r", "centre": {"x": 2, "z": 4}, "region": {"r": [1.5, 3.5]}}),
        (SLIT, {"axes": ["z", "r"], "centre": {"x": 0, "y": 1}}),
        (TUBE, {"axes": ["r", "z"]}),
        (TUBE, {"axes": ["z", "x"], "region": {"y": [5, 8]}}),
    ],
)
def test_cells_count_only_their_open_volume(system: Keys, options: Keys) -> None:
    """One sample of point-like particles tells the volumes, and points that fill the box evenly check them."""
    name, axes = ("map", options["axes"]) if "axes" in options else ("density_profile", ["r"])
    config = {
        "system": system,
        "species": [{"name": "A", "count": 3000, "diameter": 1e-3}],
        "obstacle": [BALL],
    }
    sim = carom.Simulation(config, device="cpu", threads=1, progress=False)
    table = sim.run(time=1e-12, measure={name: options | {"bin_width": 1.3}}).table(name)

    box, region = np.array(system["box"], float), options.get("region", {})
    periods = box * (np.array(system["boundary"]) == "periodic")
    centre = options.get("centre", {"x": 4, "y": 4})
    centre = np.array([centre.get(axis, np.nan) for axis in "xyz"] if isinstance(centre, dict) else centre)

    def distance(points: Array, origin: Any) -> Array:
        offset = np.nan_to_num(points - origin)
        return np.asarray(np.linalg.norm(offset - periods * np.rint(offset / box), axis=1))

    def counts(points: Array) -> Array:
        place = dict(zip("xyz", points.T % box[:, None]), r=distance(points, centre))
        place["x"] = (place["x"] - (low := region.get("x", [0])[0])) % box[0] + low
        inside = distance(points, BALL["centre"]) > 2
        inside &= place["r"] < 4 if system is TUBE else True
        for axis, (low, high) in region.items():
            inside &= (low < place[axis]) & (place[axis] < high)
        middles = [np.unique(table[axis]) for axis in axes[::-1]]
        starts = [own[0] - 0.65 + 1.3 * np.arange(len(own)) for own in middles]
        edges = [[*start, 2 * own[-1] - start[-1]] for start, own in zip(starts, middles)]
        return np.asarray(np.histogramdd([place[axis][inside] for axis in axes[::-1]], edges)[0].ravel())

    even = np.stack(np.meshgrid(*[np.arange(0.05, side, 0.1) for side in box]), axis=-1).reshape(-1, 3)
    # With one in each small cube, only those that a surface cuts add noise: about 0.03 to a cell's volume.
    even += np.random.default_rng(1).uniform(-0.05, 0.05, even.shape)
    volumes, found = counts(even) * box.prod() / len(even), counts(np.array(sim.positions))
    assert np.mean(found > 0) > 0.7
    assert found[found > 0] / table["density"][found > 0] == pytest.approx(
        volumes[found > 0], rel=0.005, abs=0.1
    )


def test_a_map_has_the_temperature_where_the_flow_hides_it_from_the_summary() -> None:
    config = {
        "system": {"dimensions": 2, "box": [16, 12], "particles": 60},
        "obstacle": [{"shape": "sphere", "diameter": 3}],
    }
    bath = {"temperature": 1, "damping_rate": 2}
    stage = measured(config, time=100, gravity=[1.5, 0], langevin=bath, measure={"map": {"bin_width": 4}})
    table = stage.table("map")
    assert stage.summary["temperature"] is None
    # With the flow it would be over 1.2.
    assert stage.summary["kinetic_energy"]["mean"] > 1.2
    assert np.median(table["temperature"]) == pytest.approx(1, abs=0.07)


def test_a_map_under_shear_has_the_flow_and_one_of_brownian_particles_only_a_density() -> None:
    config = {"system": {"dimensions": 2, "box": [12, 12], "particles": 60}}
    cells = {"map": {"bin_width": 4}}
    table = measured(config, time=60, shear_rate=0.5, restitution=0.7, measure=cells).table("map")
    assert table["velocity_x"] == pytest.approx(0.5 * (table["y"] - 6), abs=0.3)
    table = measured(config, time=0.5, brownian={"diffusion": 1}, measure=cells).table("map")
    assert list(table) == ["x", "y", "density", "density_error"]


def test_a_sweep_averages_each_cell() -> None:
    stage = {"time": 5, "wall": SHAKER, "measure": {"map": {"bin_width": 4, "phases": 2, **EVERY}}}
    config = {"system": SLIT, "species": MIXTURE, "stage": [stage], "sweep": {"replicas": 2}}
    sweep = carom.sweep(config, output="study", device="cpu", progress=False)
    first, second = (sweep.result(member).table("map") for member in range(2))
    for column in ["x", "z", "phase", "density[B]", "temperature"]:
        assert sweep.table("map")[column] == pytest.approx((first[column] + second[column]) / 2)
    assert "z_error" not in sweep.table("map")


@pytest.mark.parametrize(
    ("measure", "cause"),
    [
        ({"map": {"axes": "x"}}, "two axes"),
        ({"map": {"axes": ["x", "X"]}}, "same axis twice"),
        ({"map": {"bin_width": 0.01}}, "limit is 100000"),
        ({"map": {"axes": ["r", "z"], "centre": {"x": 1, "z": 1}}}, "only one axis left"),
        ({"map": {"phases": 4}}, "wall that vibrates"),
        ({"density_profile": {"axis": "z", "centre": [1, 1, 1]}}, 'runs along "r"'),
        ({"density_profile": {"centre": [1, 1, 10]}}, "z = 10, outside the box"),
        ({"density_profile": {"region": {"z": [3, 1]}}}, "lower limit first"),
        ({"density_profile": {"region": {"z": [10, 12]}}}, "outside the range of z"),
        ({"density_profile": {"region": {"x": [0, 8]}}}, "longer along x than the period"),
        ({"stress_profile": {"region": {"x": [0, 1]}}}, "takes no centre, region or phases"),
        ({"flux": {}}, "needs the axis"),
        ({"flux": {"axis": "z", "at": -1}}, "z = -1, outside the box"),
    ],
)
def test_what_cannot_be_measured_is_refused_with_its_cause(measure: Keys, cause: str) -> None:
    with pytest.raises(carom.InputError, match=cause):
        measured({"system": SLIT, "species": MIXTURE}, time=1, measure=measure)
