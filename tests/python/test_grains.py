"""Viscoelastic, delta and wet grains, and beds that come to rest."""

import math

import carom
import numpy as np
import pytest

pytestmark = pytest.mark.filterwarnings("ignore::carom.CaromWarning")
WET = [{"bridge": {"distance": 1.25, "energy": 0.5}}]
POURING = {"gravity": [0, 0, -1], "restitution": 0.5, "stop": {"at_rest": True}}


def simulation(start, **options):
    return carom.Simulation(start, device="cpu", threads=1, progress=False, **options)


def two_grains(speed, offset=0.0, **fields):
    """Their reduced mass is 0.75, and head on they touch after closing by 1."""
    positions, velocities = (
        [[10, 10, 10], [12, 10 + offset, 10]],
        [[0.75 * speed, 0, 0], [-0.25 * speed, 0, 0]],
    )
    return simulation(carom.Frame(positions, [40] * 3, velocities=velocities, masses=[1, 3], **fields))


def parting_speed(sim):
    return sim.velocities[1, 0] - sim.velocities[0, 0]


def damped_hertz(damping):
    """The restitution of x'' = -sqrt(x) (x + damping x'), which ends when the force does."""
    overlap, speed, step = 1e-12, 1.0, 2e-4
    while (force := math.sqrt(max(overlap, 0)) * (overlap + damping * speed)) > 0:
        speed -= force * step
        overlap += speed * step
    return -speed


@pytest.mark.parametrize("speed", [1e-5, 0.02, 2, 200])
def test_a_viscoelastic_collision_is_that_of_a_damped_hertzian_contact(speed):
    sim = two_grains(speed)
    sim.run(collisions=1, restitution={"value": damped_hertz(0.1), "at_speed": 2})
    loss = 1 - damped_hertz(0.1 * (speed / 2) ** 0.2)
    assert 1 - parting_speed(sim) / speed == pytest.approx(loss, rel=0.02)


@pytest.mark.parametrize("wall, restitution", [({"value": 0.5**5, "at_speed": 1}, 3.0**-5), (0.5, 0.5)])
def test_a_wall_has_a_restitution_of_its_own(wall, restitution):
    sim = simulation(carom.Frame([[5, 5, 1]], [10] * 3, velocities=[[0, 0, -32]], boundary="wall"))
    sim.run(time=0.1, restitution={"value": 0.9, "at_speed": 7}, wall={"z_low": {"restitution": wall}})
    assert sim.velocities[0, 2] == pytest.approx(32 * restitution, rel=1e-12)


def test_a_delta_adds_to_the_parting_speed_and_the_budget_tells_gain_from_loss():
    sim = two_grains(2)
    summary = sim.run(collisions=1, restitution=0.5, delta=0.25).summary
    assert parting_speed(sim) == pytest.approx(1.5)
    assert summary["energy_dissipated"] == pytest.approx(0.375 * (2**2 - 1**2))
    assert summary["energy_put_in"] == pytest.approx(0.375 * (1.5**2 - 1**2))


def test_a_delta_gas_heats_from_almost_nothing_to_its_energy_balance():
    sim = simulation({"system": {"particles": 500, "packing_fraction": 0.05, "temperature": 1e-12}})
    sim.run(collisions_per_particle=200, restitution=0.9, delta=0.5)
    summary = sim.run(collisions_per_particle=1000, restitution=0.9, delta=0.5).summary
    assert summary["temperature"]["mean"] / 0.5**2 == pytest.approx(80.67, rel=0.02)
    assert summary["contact_time"] is None


def test_a_bridge_needs_a_contact():
    sim = two_grains(1, offset=1.1, pairs=WET)
    summary = sim.run(time=4).summary
    assert (parting_speed(sim), summary["step_events"], summary["final_bridges"]) == (-1, 0, 0)


def test_a_fast_pair_breaks_its_bridge_and_loses_its_energy():
    sim = two_grains(2, pairs=WET)
    summary = sim.run(time=2).summary
    assert parting_speed(sim) == pytest.approx(math.sqrt(2**2 - 0.5 / 0.375))
    assert summary["energy_dissipated"] == pytest.approx(0.5)
    assert (summary["collisions"], summary["step_events"], summary["final_bridges"]) == (1, 1, 0)
    assert summary["final_pair_energy"] is None


def test_a_slow_pair_stays_bridged_wherever_it_is_taken(tmp_path):
    path = tmp_path / "wet.h5md"
    with simulation(two_grains(1, pairs=WET).frame, output=path) as sim:
        sim.run(time=1.1, frames={"at": [0.9]})
        followers = [sim.copy(), simulation(sim.frame)]
    result = carom.open(path)
    assert [frame.bridges.tolist() for frame in result.frames] == [[], [], [[0, 1]]]
    assert result.frames[-1].pairs == (carom.Pair(bridge=(1.25, 0.5)),)
    wetter = [{"bridge": {"distance": 1.25, "energy": 2}}]
    followers.append(simulation({"system": {"file": str(path)}, "pair": wetter}))
    for follower in followers:
        follower.positions = follower.positions + 1
        assert follower.run(time=10).summary["final_bridges"] == 1
        assert np.ptp(follower.positions[:, 0]) <= 1.25

    dried, parted = simulation(result.frames[-1]), simulation(result.frames[-1])
    dried.bridges = []
    parted.positions = parted.positions + [[0, 0, 0], [1, 0, 0]]
    for sim in dried, parted:
        assert len(sim.bridges) == 0 and sim.run(time=1).summary["step_events"] == 0


def test_wet_clusters_are_joined_by_bridges_and_not_by_nearness():
    with simulation({"system": {"particles": 200, "packing_fraction": 0.3}, "pair": WET}) as sim:
        table = sim.run(time=0.1, measure={"bonded_clusters": {"every": 0.1}}).table("bonded_clusters")
        cluster = np.arange(200)
        for first, second in sim.bridges:
            cluster[cluster == cluster[first]] = cluster[second]
    assert list(table["mean"]) == [1, 200 / len(set(cluster))] and table["mean"][-1] > 1


def tube(**system):
    container = {"shape": "cylinder", "axis": "z", "diameter": 5}
    keys = {"particles": 100, "packing_fraction": 0.25, "container": container, "boundary": ["wall"] * 3}
    return {"system": keys | system}


def test_friction_holds_a_poured_bed_open():
    fractions = {0: [], 0.4: []}
    for friction, found in fractions.items():
        for seed in range(3):
            sim = simulation(tube() | {"seed": seed})
            summary = sim.run(**POURING, friction=friction, contact_time=1e-3).summary
            height = 2 * sim.positions[:, 2].mean()
            assert summary["stop_time"] == summary["time"] and np.mean(sim.velocities[:, 2] ** 2) < 2e-3
            assert summary["bed_height"] == pytest.approx(height, rel=1e-3)
            assert summary["bed_packing_fraction"] == pytest.approx(100 / 6 / 2.5**2 / height, rel=1e-3)
            found.append(summary["bed_packing_fraction"])
    assert np.mean(fractions[0.4]) < np.mean(fractions[0]) - 0.01


def test_a_bed_in_a_bowl_fills_a_cap():
    sim = simulation({"system": {"particles": 60, "box": [8] * 3, "container": {"shape": "sphere"}}})
    summary = sim.run(**POURING | {"gravity": [0, 1, 0]}, friction=0.3, contact_time=3e-3).summary
    height = summary["bed_height"]
    assert (8 - sim.positions[:, 1]).mean() == pytest.approx(
        height * (32 - 3 * height) / (4 * (12 - height)), rel=1e-3
    )
    assert summary["bed_packing_fraction"] == pytest.approx(10 / (height**2 * (4 - height / 3)), rel=1e-3)


@pytest.mark.parametrize("level", [0, 50])
def test_a_bed_that_obstacles_cut_in_two_has_no_height(level):
    system = {"dimensions": 2, "particles": 150, "box": [8, 80], "boundary": ["wall"] * 2}
    obstacles = [{"shape": "sphere", "centre": [x, level], "diameter": 3.8} for x in (2, 6)]
    sim = simulation({"system": system, "obstacle": obstacles})
    summary = sim.run(**POURING | {"gravity": [0, -1]}, contact_time=3e-3).summary
    assert summary["stop_time"] is not None
    if level == 0:
        assert 0.7 < summary["bed_packing_fraction"] < 0.9
    else:
        assert summary["bed_height"] is None and summary["bed_packing_fraction"] is None


def test_neither_a_still_start_nor_the_top_of_a_bounce_is_rest_and_sliding_is():
    sim = simulation(carom.Frame([[5, 5, 8.5]], [10] * 3, velocities=[[1, 0, 0]], boundary="wall"))
    stop = {"at_rest": True, "every": 0.001}
    sim.run(gravity=[0, 0, -1], wall={"z_low": {"restitution": 0.5}}, stop=stop)
    assert sim.positions[0, 2] == pytest.approx(0.5, abs=1e-3)


def test_grains_that_fall_for_ever_end_their_stage():
    obstacle = [{"shape": "sphere", "diameter": 2}]
    sim = simulation({"system": {"particles": 10, "box": [4] * 3}, "obstacle": obstacle})
    with pytest.raises(carom.RunError, match="stopped slowing down"):
        sim.run(**POURING)


@pytest.mark.parametrize(
    "config, stage, cause",
    [
        (tube(), {"stop": {"at_rest": True}, "time": 1}, "needs gravity"),
        (tube(), POURING | {"restitution": 1}, "collisions are elastic"),
        (tube(), POURING | {"delta": 0.1}, "keeps giving the grains energy"),
        (tube(boundary=["wall", "wall", "periodic"]), POURING, "on no surface"),
        (tube(), {"stop": {"at_rest": True, "largest_cluster": 5}}, "cannot go with at_rest"),
        (
            tube(),
            {"time": 1, "gravity": [0, 0, -1], "stop": {"at_rest": True}, "brownian": {"diffusion": 1}},
            "never rest",
        ),
        (tube(), POURING | {"time": 1, "force": {"A": [1, 0, 0]}}, "cannot go with force"),
        (tube(), {"time": 1, "restitution": {"value": 0.9}}, "at_speed"),
        (tube(), {"time": 1, "restitution": {"value": 0, "at_speed": 1}}, "above 0"),
        (tube(), {"time": 1, "delta": 0.1, "brownian": {"diffusion": 1}}, "need inertia"),
        (tube() | {"pair": WET}, {"time": 1, "brownian": {"diffusion": 1}}, "need inertia"),
        (tube() | {"pair": [WET[0] | {"steps": [[2, 1]]}]}, {"time": 1}, "bridge"),
        (tube() | {"pair": [{"bridge": {"distance": 0.07, "energy": 1}}]}, {"time": 1}, "beyond the core"),
    ],
)
def test_what_cannot_work_is_refused(config, stage, cause):
    with pytest.raises(carom.InputError, match=cause):
        simulation(config).run(**stage)


def test_a_wet_gas_that_cools_has_no_mean_cluster_or_diffusion():
    sim = simulation({"system": {"particles": 100, "packing_fraction": 0.1}, "pair": WET})
    summary = sim.run(time=30, measure={"bonded_clusters": {}, "msd": {}}).summary
    assert summary.get("largest_bonded_cluster") is None and summary.get("self_diffusion") is None


def test_a_bed_settles_in_a_cold_liquid():
    sim = simulation(tube(particles=20))
    assert sim.run(**POURING, langevin={"temperature": 0, "damping_rate": 1}).summary["bed_height"] < 2


def test_grains_that_sink_slowly_are_not_at_rest():
    sim = simulation({"system": {"particles": 8, "box": [3.4, 6], "boundary": ["wall", "wall"]}})
    keys = POURING | {
        "gravity": [0, -1],
        "contact_time": 0.002,
        "langevin": {"temperature": 0, "damping_rate": 35},
    }
    assert sim.run(**keys).summary["bed_packing_fraction"] > 0.65


def test_a_pour_that_is_too_hot_or_cut_short_says_so():
    with pytest.warns(carom.CaromWarning) as caught:
        summary = simulation(tube(temperature=1e6)).run(**POURING, time=1e-3).summary
    assert summary["bed_height"] is None
    for words in ["set system.temperature near", "the grains still move"]:
        assert any(words in str(warning.message) for warning in caught)
