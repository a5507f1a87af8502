"""Baths, forces and swimming, against exact results and against Newton's equilibrium."""

import math

import carom
import h5py
import numpy as np
import pytest

BROWNIAN = {"brownian": {"diffusion": 0.5, "temperature": 2}}
LANGEVIN = {"langevin": {"temperature": 2, "damping_rate": 4}}
ACTIVE = {"active": {"speed": 3, "rotational_diffusion": 0.5}}
SOLVENTS = pytest.mark.parametrize("solvent", [BROWNIAN, LANGEVIN], ids=["brownian", "langevin"])
pytestmark = pytest.mark.filterwarnings("ignore::carom.CaromWarning")


def simulation(config, **options):
    return carom.Simulation(config, device="cpu", threads=1, progress=False, **options)


def gas(count, dimensions=3, **system):
    """Two species that hardly ever meet. The mean diameter is 1."""
    return {
        "system": {"dimensions": dimensions, "packing_fraction": 1e-7, "temperature": 2, **system},
        "species": [
            {"name": "small", "count": count // 2, "diameter": 0.5, "mass": 3},
            {"name": "large", "count": count // 2, "diameter": 1.5, "mass": 0.25},
        ],
    }


def under_way(config):
    """The first stage draws the velocities anew."""
    sim = simulation(config)
    sim.run(time=1e-6)
    return sim


def friction(sim, solvent):
    return 2 / 0.5 * sim.diameters if solvent is BROWNIAN else 4 * sim.masses


def assert_mean(samples, expected):
    assert abs(np.mean(samples) - expected) < 4 * np.std(samples) / math.sqrt(np.size(samples))


def assert_agrees(estimate, expected, precision):
    assert abs(estimate["mean"] - expected) < 4 * estimate["error"] < 4 * precision * abs(expected)


@pytest.mark.parametrize("stages", [1, 100], ids=["one stage", "stages shorter than a step"])
def test_free_brownian_particles_diffuse_as_one_over_their_size(stages):
    sim = simulation(gas(2000))
    start = sim.positions
    for _ in range(stages):
        sim.run(time=0.05 / stages, **BROWNIAN)
    assert_mean((sim.positions - start) ** 2 * sim.diameters[:, None], 2 * 0.5 * 0.05)
    assert_mean(sim.velocities**2 * sim.masses[:, None], 2)


@SOLVENTS
def test_forces_and_weights_meet_the_exact_friction(solvent):
    sim = simulation(gas(200))
    keys = {**solvent, "force": {"large": [6, 0, 0]}, "gravity": [0, 0, -2]}
    sim.run(time=2 if solvent is LANGEVIN else 0.01, **keys)
    start = sim.positions
    drift = sim.run(time=4, **keys).summary["drift_velocity"]
    force = np.outer(sim.species, [6, 0, 0]) + np.outer(sim.masses, [0, 0, -2])
    velocity = (sim.positions - start) / 4
    for species, name in enumerate(sim.species_names):
        own = sim.species == species
        for axis in range(3):
            assert_mean(velocity[own, axis], (force[:, axis] / friction(sim, solvent))[own][0])
            assert drift[f"{name}_{'xyz'[axis]}"]["mean"] == pytest.approx(velocity[own, axis].mean())


def test_a_lone_probe_in_a_cold_solvent_has_its_mobility_to_rounding():
    sim = simulation({"system": {"box": [9, 9, 9]}, "species": [{"name": "probe", "count": 1, "mass": 2}]})
    keys = {"langevin": {"temperature": 0, "damping_rate": 4}, "force": {"probe": [0, 3, 0]}}
    sim.run(time=10, **keys)
    assert sim.run(time=5, **keys).summary["drift_velocity"]["probe_y"]["mean"] == pytest.approx(
        3 / 8, rel=1e-9
    )


def test_a_force_alone_accelerates_its_species():
    sim = under_way(gas(2))
    before = sim.velocities
    sim.run(time=0.25, force={"small": [6, 0, 0]})
    assert sim.velocities - before == pytest.approx(np.outer(sim.species == 0, [0.5, 0, 0]))


@SOLVENTS
def test_the_fluid_is_newtons(solvent):
    sim = simulation({"system": {"particles": 256, "number_density": 0.5, "temperature": 2}})
    sim.run(time=5)
    rdf = {"rdf": {"bin_width": 0.25, "range": 2}}
    newton = sim.run(time=100, measure=rdf).table("rdf")
    stage = sim.run(time=30, measure=rdf, **solvent)
    # The published Z for large N, less the share that 256 particles lack.
    assert_agrees(stage.summary["Z"], 3.2694 - 0.9 / 256, 0.005)
    assert stage.summary["pressure"]["mean"] == pytest.approx(3.2694, rel=0.02)
    assert stage.table("rdf")["g"] == pytest.approx(newton["g"], abs=0.02)


@SOLVENTS
def test_a_sediment_has_the_barometric_height_of_each_weight(solvent):
    config = gas(100, 2, boundary=["periodic", "wall"], box=[1e6, 12])
    del config["system"]["packing_fraction"]
    config["species"][1]["mass"] = 1.5
    sim = simulation(config)
    keys = {**solvent, "gravity": [0, -2]}
    sim.run(time=60, gravity=[0, -2], thermostat={"temperature": 2, "kick_rate": 1})
    heights = []
    for _ in range(3):
        sim.run(time=5, **keys)
        heights.append((sim.positions[:, 1] - sim.diameters / 2) * sim.masses)
    for species in range(2):
        assert_mean(np.array(heights)[:, sim.species == species], 1)


def test_a_wall_bears_the_force_that_presses_brownian_particles_on_it():
    config = gas(100, 2, boundary=["periodic", "wall"], box=[1e5, 2])
    del config["system"]["packing_fraction"]
    sim = simulation(config)
    keys = {**BROWNIAN, "force": {"small": [0, -60], "large": [0, -60]}}
    sim.run(time=0.2, **keys)
    assert sim.run(time=4, **keys).summary["wall_pressure"]["y_low"]["mean"] == pytest.approx(0.06, rel=0.025)


def test_white_noise_heats_at_its_rate_and_keeps_the_momentum():
    sim = under_way(gas(4000))
    momentum, before = sim.masses @ sim.velocities, sim.velocities
    summary = sim.run(time=4, white_noise={"heating_rate": 1.5}).summary
    assert_mean((sim.velocities - before) ** 2 * sim.masses[:, None], 6)
    assert sim.masses @ sim.velocities == pytest.approx(momentum, abs=1e-8)
    assert summary["energy_put_in"] == pytest.approx(np.sum(sim.masses @ (sim.velocities**2 - before**2)) / 2)


@pytest.mark.parametrize(
    "key, bath",
    [("langevin", {"temperature": 9, "damping_rate": 4}), ("thermostat", {"temperature": 9, "kick_rate": 4})],
)
def test_a_bath_reaches_only_its_species(key, bath):
    sim = under_way(gas(1000))
    before, is_large = sim.velocities, sim.species == 1
    summary = sim.run(time=2, **{key: {**bath, "species": ["large"]}}).summary
    assert np.array_equal(sim.velocities[~is_large], before[~is_large])
    assert_mean(0.25 * sim.velocities[is_large] ** 2, 9)
    assert summary["drift_velocity"]["small_x"]["mean"] == pytest.approx(before[~is_large, 0].mean())


@SOLVENTS
@pytest.mark.parametrize("dimensions", [2, 3])
def test_free_swimmers_turn_and_press_as_they_must(solvent, dimensions):
    sim = simulation(gas(400, dimensions))
    sim.run(time=1, **solvent, **ACTIVE)
    before, fading = sim.directions, (dimensions - 1) * 0.5
    summary = sim.run(time=1, **solvent, **ACTIVE).summary
    assert_mean(np.sum(sim.directions * before, axis=1), math.exp(-fading))
    # Inertia lets the velocity lag behind the direction.
    speed = 3 if solvent is BROWNIAN else 3 * 4 / (4 + fading)
    ideal = friction(sim, solvent).sum() * 3 * speed / (dimensions * fading * sim.box.prod())
    assert summary["swim_pressure"]["mean"] == pytest.approx(ideal, rel=0.12)


@SOLVENTS
def test_a_compression_holds_the_solvents_temperature_and_ends_at_a_jam(solvent):
    sim = simulation({"system": {"dimensions": 2, "particles": 12, "packing_fraction": 0.5}})
    with pytest.raises(carom.RunError, match="jammed"):
        sim.run(compress={"packing_fraction": 0.95, "rate": 1 if solvent is BROWNIAN else 0.02}, **solvent)
    assert np.mean(sim.velocities**2) == pytest.approx(2)


def test_directions_are_assigned_stored_and_exported(python):
    sim = simulation(gas(4, 2), output="swim.h5md")
    with pytest.raises(carom.InputError, match="direction"):
        sim.directions = [[math.nan, 0]] * 4
    sim.directions = [[0, 2]] * 4
    start, is_small = sim.positions, sim.species == 0
    swim = {"speed": 3, "rotational_diffusion": 0, "species": ["small"]}
    sim.run(time=2, brownian={"diffusion": 1e-12, "step": 1e-7}, active=swim)
    assert sim.positions - start == pytest.approx(np.outer(is_small, [0, 6]), abs=1e-4)
    sim.run(time=1)
    assert sim.directions[is_small].tolist() == [[0, 1]] * 2
    swum, later = sim.result().frames[-2:]
    assert swum.velocities is None and later.velocities is not None
    assert np.array_equal(swum.directions, sim.directions) and np.array_equal(
        later.directions, sim.directions
    )
    assert np.array_equal(simulation(swum).directions, sim.directions)
    sim.close()
    assert python("-m", "carom", "export", "swim.h5md", "swim.csv").returncode == 0
    assert np.array_equal(
        np.genfromtxt("swim.csv", delimiter=",", names=True)["direction_y"], swum.directions[:, 1]
    )


def test_brownian_paths_do_not_depend_on_masses_or_velocities(fluid):
    ends = []
    for mass, temperature in [(1, 1), (1e-15, 0)]:
        fluid["system"]["temperature"] = temperature
        sim = simulation(
            {**fluid, "species": [{"name": "A", "mass": mass}], "stage": {"time": 0.1, **BROWNIAN}}
        )
        sim.run()
        assert (sim.masses == mass).all()
        ends.append(sim.positions)
    assert np.array_equal(*ends)


@pytest.mark.parametrize(
    "keys",
    [
        {**BROWNIAN, **ACTIVE, "gravity": [0, -1], "force": {"big": [1, 0]}},
        {**BROWNIAN, "swap": {"every": 0.1}},
        {"white_noise": {"heating_rate": 1, "species": ["big"]}, "restitution": 0.8},
    ],
    ids=["active", "swaps", "white noise"],
)
def test_a_run_goes_on_from_its_checkpoint(mixture, keys):
    def run(time, name, **options):
        first = {"time": 0.1, **LANGEVIN, **ACTIVE}
        config = {**mixture, "stage": [first, {"time": time, "frames": {"every": 1}, **keys}]}
        result = carom.run(config, output=name, device="cpu", threads=1, progress=False, **options)
        summary = {key: value for key, value in result.summary["stages"][1].items() if "second" not in key}
        with h5py.File(name) as file:
            last = [file[f"particles/trajectory/{key}/value"][-1].tolist() for key in ["direction", "mass"]]
        return result.digest, summary, last

    run(9.3, "parts.h5md")
    assert run(12, "parts.h5md", resume=True) == run(12, "whole.h5md")


@pytest.mark.parametrize(
    "keys, words",
    [
        (ACTIVE, "active needs a solvent"),
        ({**BROWNIAN, **LANGEVIN}, "brownian cannot go with langevin"),
        ({**BROWNIAN, "restitution": 0.5}, "brownian cannot go with restitution"),
        ({**BROWNIAN, "pair_restitution": [["small", "large", 0.5]]}, "cannot go with pair_restitution"),
        ({**BROWNIAN, "compress": {"until_Z": 100}}, "brownian cannot go with until_Z"),
        ({**BROWNIAN, "measure": {"temperature_profile": {}}}, "temperature_profile needs velocities"),
        ({**LANGEVIN, "measure": {"viscosity": {}}}, "viscosity cannot be taken while a solvent"),
        ({**BROWNIAN, **ACTIVE, "barostat": {"pressure": 1}}, "active cannot go with a barostat"),
        ({**BROWNIAN, **ACTIVE, "measure": {"chemical_potential": {}}}, "needs equilibrium"),
        ({"brownian": {"diffusion": 1, "step": 2}}, "brownian.step is a length"),
        (
            {"langevin": {**LANGEVIN["langevin"], "species": "small"}, **ACTIVE},
            "only those that langevin has",
        ),
        ({"force": {"probe": [1, 0]}}, "force names the unknown species"),
        ({"force": {"small": [0, 0, 1]}}, "force has a z component"),
        ({"force": [1, 0]}, "a vector for each species"),
        ({"force": {"small": [1, 0]}, "swap": {}}, "swap exchanges species"),
    ],
)
def test_what_cannot_work_is_refused(keys, words):
    with pytest.raises(carom.InputError, match=words):
        simulation(gas(4, 2)).run(time=1, **keys)
