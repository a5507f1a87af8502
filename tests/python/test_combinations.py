"""What must hold for any combination of features.

CAROM_COMBINATIONS=FIRST:END sets the seeds, and CAROM_PROGRAM names another build to test.
"""

import itertools
import os
import shutil

import h5py
import numpy as np
import pytest
from combinations import features, geometry, program, units
from combinations.recomputed import DEVIATIONS, ROUNDING, Bounded, Recomputed

SEEDS = range(*map(int, os.environ.get("CAROM_COMBINATIONS", f"0:{len(features.FEATURES)}").split(":")))
# Ten frames or more in a mean free time, out of step with laps, whose lengths are powers of two.
DENSE = {"frames": {"every": 0.0151}, "collision_log": True}


@pytest.fixture(scope="module")
def refused():
    return set()


@pytest.fixture(
    scope="module", params=SEEDS, ids=lambda seed: "-".join([str(seed), *features.draw(seed).features])
)
def stage(request, tmp_path_factory, refused):
    case, folder = features.draw(request.param), tmp_path_factory.mktemp("combination")
    try:
        result = program.run(case.config, folder / "dense.h5md", **DENSE)
    except program.Refused as refusal:
        refused.add(request.param)
        pytest.skip(str(refusal))
    yield Recomputed(case, result)
    result.path.unlink()


def assert_within(reported, expected, what):
    value = reported["mean"] if isinstance(reported, dict) else reported
    assert value is not None, f"no {what}"
    assert abs(value - expected.value) <= expected.slack, f"{what} is {value}, not {expected}"


def assert_rounds_to(reported, value, what, size=None):
    assert_within(reported, Bounded(value, ROUNDING * (size or abs(value))), what)


def numbers(summary, path=""):
    if isinstance(summary, dict):
        return {k: v for key, value in summary.items() for k, v in numbers(value, f"{path}/{key}").items()}
    return {} if summary is None or isinstance(summary, (str, list)) else {path: summary}


@pytest.fixture
def inertia(stage):
    if not stage.has_inertia:
        pytest.skip("Brownian particles have no velocities")


def has_temperature(stage):
    """A flow can be taken off unless it varies along more than one coordinate."""
    case, given = stage.case, stage.result.summary["temperature"] is not None
    is_tube_flow = stage.flowing == [0] and case.uneven == {1, 2} and "container" in case.features
    if not stage.flowing or len(case.uneven) <= 1 or is_tube_flow:
        assert given, "no temperature"
    is_driven_along_x = 0 in stage.flowing and 0 not in case.walled
    if is_driven_along_x and {"obstacle", "fixed_particles"} & set(case.features):
        assert not given, "a temperature, in a flow round an obstacle"
    return given


def test_counts_and_densities(stage):
    summary, edges = stage.result.summary, stage.result.edges
    assert {key: summary[key] for key in stage.counts()} == stage.counts()
    if stage.has_inertia:
        assert_rounds_to(summary["mean_free_time"], stage.mean_free_time(), "mean_free_time")
    filled = stage.solid_volume() / geometry.whole_volume(stage.case, edges)
    assert_rounds_to(summary["packing_fraction"], filled[-1], "packing_fraction")
    assert stage.result.observables["packing_fraction"] == pytest.approx(filled, rel=ROUNDING)
    if "obstacle" in stage.case.config:
        expected = Bounded(1, stage.quadrature) * (stage.solid_volume()[-1] / stage.volume[-1])
        assert_within(summary.get("open_packing_fraction"), expected, "open_packing_fraction")
    if summary["mean_packing_fraction"] is not None:
        expected = stage.blur(stage.time_average(filled), filled)
        assert_within(summary["mean_packing_fraction"], expected, "mean_packing_fraction")


def test_temperatures(stage, inertia):
    summary, frames = stage.result.summary, stage.result.observables
    assert frames["kinetic_energy"] == pytest.approx(stage.kinetic_energy(), rel=ROUNDING)
    if stage.result.spin.any():
        each = 2 * stage.rotational_energy(about_the_flow=True) / (stage.count * (3 if stage.d == 3 else 1))
        assert_within(summary["rotational_temperature"], stage.time_average(each), "rotational_temperature")
        assert_rounds_to(summary["final_rotational_temperature"], each[-1], "final_rotational_temperature")
    if not has_temperature(stage):
        assert [summary[key] for key in ["final_temperature", "Z", "pressure"]] == [None] * 3
        assert summary["temperature_tensor"] is None
        assert np.isnan(frames["temperature"]).all()
        expected = stage.time_average(stage.kinetic_energy() / stage.count)
        assert_within(summary["kinetic_energy"], expected, "kinetic_energy")
        return
    assert_within(summary["temperature"], stage.temperature(), "temperature")
    tensor = stage.heat() * (stage.d / stage.freedom)
    for a, b in zip(*np.triu_indices(stage.d)):
        key = "xyz"[a] + "xyz"[b]
        assert_within(summary["temperature_tensor"][key], tensor[a, b], f"temperature_tensor {key}")
    for index in [0, len(stage.volume) // 2, -1]:
        heat = stage.heat_of_frames()[index]
        slack = DEVIATIONS * stage.noise_of_fit(heat) + ROUNDING * heat
        expected = Bounded(heat, slack).trace() * (1 / stage.freedom)
        assert_within(frames["temperature"][index], expected, "a frame's temperature")
    assert_rounds_to(summary["final_temperature"], frames["temperature"][-1], "final_temperature")


def test_pressures_and_forces(stage, inertia):
    summary = stage.result.summary
    for code in stage.surfaces():
        if code >= geometry.CONTAINER:
            name = geometry.surface_name(code)
            assert_within(summary["wall_pressure"][name], stage.wall_pressure(code), f"wall_pressure {name}")
    for name, force in stage.forces().items() if summary["force"] else []:
        for axis in stage.case.axes:
            key = f"{name}_{'xyz'[axis]}"
            assert_within(summary["force"][key], force[axis], f"force {key}")
    if not has_temperature(stage):
        return
    tensor = stage.pressure_tensor()
    for a, b in zip(*np.triu_indices(stage.d)):
        key = "xyz"[a] + "xyz"[b]
        assert_within(summary["pressure_tensor"][key], tensor[a, b], f"pressure_tensor {key}")
    assert_within(summary["pressure"], tensor.trace() * (1 / stage.d), "pressure")
    ideal = stage.d * stage.count * summary["temperature"]["mean"]
    excess = stage.virial(np.ones_like(stage.volume)).trace() * (1 / ideal)
    assert_within(summary["Z"], stage.blur(excess + Bounded(1, 0), stage.volume), "Z")


def test_the_energy_budget_closes(stage, inertia):
    summary = stage.result.summary
    put_in, dissipated = summary["energy_put_in"] or 0, summary["energy_dissipated"] or 0
    size = stage.kinetic_energy().max() + abs(put_in)
    assert_rounds_to(put_in - dissipated, stage.energy_gained(), "the energy gained", size)
    assert dissipated >= -ROUNDING * size
    is_in_log = "delta" not in stage.case.stage and not (stage.case.noisy and stage.result.spin.any())
    if stage.case.ballistic and is_in_log:
        assert_rounds_to(put_in, stage.energy_put_in(), "energy_put_in", size)
    if stage.case.ballistic and not stage.result.spin.any():
        for code in stage.surfaces():
            name = geometry.surface_name(code)
            heat = (summary["wall_heat"] or {}).get(name, 0.0)
            assert_rounds_to(heat, stage.wall_heat(code), f"wall_heat {name}", size)
    if "steps" in stage.case.features:
        expected = stage.pair_energy(-1) / stage.count
        assert_rounds_to(summary["final_pair_energy"], expected, "final_pair_energy", 1)


def test_brownian_particles_have_a_pressure_and_no_velocities(stage):
    if stage.has_inertia:
        pytest.skip("not Brownian")
    result, summary = stage.result, stage.result.summary
    for key in ["temperature", "final_temperature", "mean_free_time", "energy_change", "energy_put_in"]:
        assert summary[key] is None, key
    assert summary["wall_heat"] is summary["temperature_tensor"] is None
    for values in [result.velocity, result.log["first_velocity"], result.observables["kinetic_energy"]]:
        assert np.isnan(values).all()
    ideal = stage.count * stage.case.stage["brownian"]["temperature"] / stage.volume
    expected = stage.time_average(ideal) * summary["Z"]["mean"]
    assert_within(summary["pressure"], stage.blur(expected, stage.volume), "pressure")


def test_drift_velocities_and_directions(stage):
    result, case = stage.result, stage.case
    if "active" in case.stage:
        lengths = np.linalg.norm(result.direction[:, result.species[0] == 0], axis=-1)
        assert lengths == pytest.approx(1, rel=ROUNDING)
    if "force" in case.stage:
        assert "A_x" in result.summary["drift_velocity"]
    if result.summary["drift_velocity"] and np.ptp(result.edges, axis=0).max() == 0:
        moved = (result.position[-1] - result.position[0])[result.species[0] == 0].mean(axis=0)
        for axis in case.axes - case.walled:
            key = f"A_{'xyz'[axis]}"
            assert_rounds_to(result.summary["drift_velocity"][key], moved[axis] / stage.duration, key, 1)


def test_schedules_do_not_matter(stage):
    measure = {"time_series": {"every": 0.37}, "velocity_distribution": stage.has_inertia and {}}
    other = program.run(stage.case.config, "other.h5md", frames={"first": 0.3}, measure=measure)
    assert other.digest == stage.result.digest
    assert numbers(other.summary) == numbers(stage.result.summary)


def test_units_do_not_matter(stage):
    rng = np.random.default_rng(stage.case.config["seed"])
    # The root of a mass must be a power of two as well.
    factors = [base ** int(rng.integers(-10, 10)) for base in (2.0, 2.0, 4.0)]
    other = program.run(units.rescaled(stage.case.config, stage.d, factors), "other.h5md")
    assert np.array_equal(other.position[-1], stage.result.position[-1] * factors[0])
    expected = units.rescaled(stage.result.summary, stage.d, factors)
    assert numbers(other.summary) == pytest.approx(numbers(expected), rel=ROUNDING, abs=0)


def test_a_common_drift_does_not_matter(stage):
    case = stage.case
    if not stage.free_axes or case.noisy:
        pytest.skip("no axis keeps its momentum, or the noise depends on the start")
    # So short that chaos leaves the rounding of the drift below a millionth.
    config = {"system": {"file": "start.h5md"}, "stage": [{**case.stage, "time": 0.5}]}

    def summary_at(speed):
        shutil.copy(stage.result.path, "start.h5md")
        with h5py.File("start.h5md", "r+") as file:
            file["particles/trajectory/velocity/value"][-1] += speed * np.isin(range(3), stage.free_axes)
        summary = program.run(config, "drifting.h5md").summary
        # These count the drift itself.
        return numbers({**summary, "energy_change": None, "kinetic_energy": None, "drift_velocity": None})

    still, forwards, backwards = map(summary_at, [0, 3, -5])
    if "compress" in case.stage:
        assert forwards["/packing_fraction"] == pytest.approx(still["/packing_fraction"], rel=ROUNDING)
        # A drift shortens the laps, between which growth, losses and steps move a held kT by some percent.
        # Counted as heat, it would multiply kT by about 4.
        assert forwards["/temperature/mean"] == pytest.approx(still["/temperature/mean"], rel=0.1)
        return
    # Under a piston the laps also decide by which volumes the sums are divided.
    slack = 1e-6 + np.ptp(np.log(stage.volume)) * config["stage"][0]["time"] / stage.duration / 4
    assert forwards == pytest.approx(backwards, rel=slack, abs=slack)
    # A drift makes Carom sample the stress between its axis and a held one, which it integrates at rest.
    for pair in itertools.product(stage.free_axes, case.held):
        for summary in (still, forwards):
            for tensor in ("pressure_tensor", "temperature_tensor"):
                summary.pop(f"/{tensor}/{''.join('xyz'[axis] for axis in sorted(pair))}/mean", None)
    assert forwards == pytest.approx(still, rel=slack, abs=slack)


def test_analyse_gives_what_the_run_does(stage):
    # The stage's end is left out: it restores a held kT and stops the walls after the run's last sample.
    case, schedule = stage.case, {"every": 0.3}
    wanted = {"velocity_distribution": {}}
    if "compress" not in case.stage:
        wanted |= {"density_profile": {"bin_width": 1.0}, "temperature_profile": {}}
    if np.ptp(stage.result.edges, axis=0).max() == 0:
        wanted |= {"velocity_profile": {}, "rdf": {"range": 2.5}, "msd": {}}
        wanted["map"] = {"phases": 2} if "vibration" in case.features else {}
        if stage.result.summary["temperature"] is not None:
            wanted["velocity_kurtosis"] = {}
        if "swap" not in case.stage:
            wanted["flux"] = {"axis": "y", "at": 2.5}
    if not stage.has_inertia:
        wanted = {
            name: wanted[name] for name in wanted.keys() & {"density_profile", "rdf", "msd", "map", "flux"}
        } or pytest.skip()
    measure = {name: options | schedule for name, options in wanted.items()}
    ran = program.run(case.config, "ran.h5md", frames=schedule, measure=measure)
    options = [f"--set={name}.{key}={value}" for name in wanted for key, value in wanted[name].items()]
    program.call(
        "analyse",
        ran.path,
        "--stage=tested",
        "--frames=0:-1",
        "-o",
        "analysed.h5md",
        *options,
        "--measure",
        *wanted,
    )
    analysed = program.Result("analysed.h5md")
    assert wanted.keys() & analysed.tables.keys() == wanted.keys() & ran.tables.keys()
    for name in wanted.keys() & ran.tables.keys():
        for column, values in ran.tables[name].items():
            np.testing.assert_allclose(
                analysed.tables[name][column], values, 1e-6, 1e-9, err_msg=f"{name} {column}"
            )
    if "flux" in wanted:
        side = np.floor((ran.position[:-1, stage.mobile, 1] - 2.5) / ran.edges[0, 1, 1])
        passed = (np.sign(side + 0.5) / 2 if 1 in case.walled else side).sum(axis=1)
        assert np.array_equal(ran.tables["crossings"]["particles"][:, 0], passed - passed[0])
    expected = ran.observables["temperature"][:-1]
    np.testing.assert_allclose(analysed.observables["temperature"], expected, ROUNDING)


def test_most_combinations_run(refused):
    assert len(refused) <= len(SEEDS) / 10
