"""The heat through walls, the flux through a plane and the velocities' moments, against kinetic theory."""

import math
from typing import Any

import carom
import numpy as np
import pytest

pytestmark = pytest.mark.filterwarnings("ignore::carom.CaromWarning")
Keys = dict[str, Any]
SLIT = ["periodic", "periodic", "wall"]


def settled(config: Keys, wait: float, time: float, measure: Keys, **keys: Any) -> carom.Stage:
    sim = carom.Simulation(config, device="cpu", threads=1, progress=False)
    sim.run(time=wait, **keys)
    return sim.run(time=time, measure=measure, **keys)


def assert_agrees(estimate: Keys, expected: float, precision: float, slack: float = 0) -> None:
    assert estimate["error"] < precision * abs(expected)
    assert abs(estimate["mean"] - expected) < 4 * estimate["error"] + slack * abs(expected)


def test_a_collisionless_gas_carries_knudsens_heat_and_has_his_temperatures() -> None:
    config = {
        "system": {"box": [3, 3, 2], "boundary": SLIT},
        "species": [{"name": "A", "count": 200, "diameter": 1e-5}],
    }
    summary = settled(config, 50, 600, {}, wall_temperature={"z_low": 4, "z_high": 1}).summary
    # A flight from a wall at kT takes L sqrt(pi / (2 kT)) on average, and carries 2 kT.
    heat = 200 * 2 * (4 - 1) / (2 * math.sqrt(math.pi / 2) * (1 / 2 + 1))
    assert_agrees(summary["wall_heat"]["z_low"], heat, 0.02)
    assert_agrees(summary["wall_heat"]["z_high"], -heat, 0.02)
    assert_agrees(summary["temperature_tensor"]["zz"], math.sqrt(4 * 1), 0.02)


def test_heat_and_gradient_give_enskogs_conductivity() -> None:
    config = {"system": {"box": [5, 5, 14], "boundary": SLIT, "particles": 170}}
    middle = {"bin_width": 1, "region": {"z": [3, 11]}}
    measure = {"temperature_profile": middle, "density_profile": middle}
    stage = settled(config, 60, 900, measure, wall_temperature={"z_low": 2, "z_high": 1})
    hot, cold = stage.summary["wall_heat"]["z_low"], stage.summary["wall_heat"]["z_high"]
    assert abs(hot["mean"] + cold["mean"]) < hot["error"]
    profile = stage.table("temperature_profile")
    gradient = np.polyfit(profile["z"], profile["temperature"], 1)[0]
    eta = math.pi / 6 * stage.table("density_profile")["density"].mean()
    contact = (1 - eta / 2) / (1 - eta) ** 3
    y = 4 * eta * contact
    dilute = 75 / 64 * math.sqrt(profile["temperature"].mean() / math.pi) / contact
    conductivity = dilute * (1.025 * (1 + 0.6 * y) ** 2 + 0.407 * y * y)
    assert_agrees(hot, -conductivity * gradient * 25, 0.07)


def test_the_heat_of_all_surfaces_is_the_change_of_energy() -> None:
    config = {
        "system": {"box": [6, 6, 8], "boundary": ["wall", "periodic", "wall"], "particles": 60},
        "obstacle": [{"shape": "sphere", "diameter": 2}],
    }
    walls = {
        "z_low": {"vibration": {"amplitude": 0.2, "frequency": 1}},
        "x_low": {"velocity": [0, 2, 0], "friction": 0.3},
        "obstacles": {"restitution": 0.5},
    }
    summary = settled(config, 1, 10, {}, wall=walls, wall_temperature={"z_high": 0.5}).summary
    heat = {name: estimate["mean"] for name, estimate in summary["wall_heat"].items()}
    assert heat.keys() == {"z_low", "z_high", "x_low", "obstacle0"}
    assert heat["z_low"] > 0 > max(heat["z_high"], heat["obstacle0"])
    assert 10 * sum(heat.values()) == pytest.approx(summary["energy_put_in"] - summary["energy_dissipated"])


@pytest.mark.parametrize("tilt", [0, 3])
def test_flux_is_density_times_drift_velocity_however_seldom_it_is_sampled(tilt: float) -> None:
    config = {
        "system": {"box": [5, 8, 6], "tilt": {"xy": tilt}},
        "species": [
            {"name": "A", "count": 20, "diameter": 0.3},
            {"name": "B", "count": 10, "diameter": 0.3, "mass": 4},
        ],
    }
    bath = {"temperature": 1, "damping_rate": 0.5}
    measure = {"flux": {"axis": "x", "at": 0, "every": 8}}
    stage = settled(config, 10, 400, measure, langevin=bath, force={"A": [1, 0, 0]})
    drift, table = stage.summary["drift_velocity"], stage.table("flux")
    normal = np.array([8, -tilt]) / math.hypot(8, tilt)
    assert table["area"] == pytest.approx(6 * math.hypot(8, tilt))
    for name, count, mass in [("A", 20, 1), ("B", 10, 4)]:
        expected = count / 240 * normal @ [drift[f"{name}_{axis}"]["mean"] for axis in "xy"]
        # Each particle is somewhere between two images of the plane.
        slack = 3 * math.sqrt(count / 6) / (400 * table["area"][0])
        assert table[f"particle_flux[{name}]"] == pytest.approx(expected, abs=slack)
        assert table[f"mass_flux[{name}]"] == pytest.approx(mass * table[f"particle_flux[{name}]"])
    # The bath's friction balances the force.
    assert_agrees(stage.summary["mass_flux"], 20 * 1 / 0.5 / 240 * normal[0], 0.05)


def test_flux_counts_the_open_area() -> None:
    tube = {"box": [8, 8, 9], "boundary": ["wall", "wall", "periodic"], "container": {"shape": "cylinder"}}
    config = {
        "system": {**tube, "particles": 40},
        "obstacle": [{"shape": "sphere", "diameter": 4, "centre": [4, 4, 1]}],
    }
    summary = settled(config, 1, 9, {"flux": {"axis": "z", "at": 9}}, gravity=[0, 0, -1]).summary
    area = summary["particle_flow_rate"]["mean"] / summary["particle_flux"]["mean"]
    assert summary["particle_flow_rate"]["mean"] < 0
    assert area == pytest.approx(math.pi * (16 - 3), rel=1e-3)


def test_a_maxwellian_has_a_kurtosis_of_three_even_among_few_particles() -> None:
    config = {"system": {"particles": 8, "packing_fraction": 0.1}}
    # Uncorrected, it would be 3 x 21 / 23.
    assert_agrees(
        settled(config, 10, 10000, {"velocity_kurtosis": {}}).summary["velocity_kurtosis"], 3, 0.007
    )


def test_species_at_different_temperatures_are_each_maxwellian() -> None:
    species = [{"name": "hot", "count": 100}, {"name": "cold", "count": 100, "mass": 5}]
    config = {"system": {"packing_fraction": 1e-7}, "species": species}
    baths = {
        "thermostat": {"temperature": 9, "kick_rate": 1, "species": ["hot"]},
        "langevin": {"temperature": 1, "damping_rate": 1, "species": ["cold"]},
    }
    table = settled(config, 10, 100, {"velocity_kurtosis": {"every": 0.5}}, **baths).table(
        "velocity_kurtosis"
    )
    for column in ["kurtosis", "kurtosis[hot]", "kurtosis[cold]"]:
        assert table[column] == pytest.approx(3, abs=0.2)


def test_grains_in_white_noise_have_van_noije_and_ernsts_kurtosis() -> None:
    config, e = {"system": {"particles": 500, "packing_fraction": 0.02}}, 0.2
    stage = settled(
        config,
        30,
        1500,
        {"velocity_kurtosis": {"every": 2}},
        restitution=e,
        white_noise={"heating_rate": 0.1},
    )
    a2 = 16 * (1 - e) * (1 - 2 * e**2) / (241 - 177 * e + 30 * (1 - e) * e**2)
    kurtosis = stage.summary["velocity_kurtosis"]
    # Their first Sonine approximation is good to about a tenth.
    assert_agrees({"mean": kurtosis["mean"] / 3 - 1, "error": kurtosis["error"] / 3}, a2, 0.1, slack=0.1)


def test_a_map_gives_the_temperature_that_a_flow_round_an_obstacle_hides() -> None:
    system = {"dimensions": 2, "particles": 100, "box": [30, 30]}
    config = {"system": system, "obstacle": [{"shape": "sphere", "diameter": 3}]}
    keys = {"gravity": [1.5, 0], "langevin": {"temperature": 2, "damping_rate": 1}}
    summary = settled(config, 20, 400, {"map": {"bin_width": 2}}, **keys).summary
    assert summary["temperature"] is None and summary["kinetic_energy"]["mean"] > 2.7
    # The obstacle scatters a little of the flow into heat.
    for key in ["map_temperature", "map_temperature_x", "map_temperature_y"]:
        assert_agrees(summary[key], 2, 0.02, slack=0.05)
    with pytest.raises(carom.InputError, match="measure.map"):
        settled(config, 1, 1, {"velocity_kurtosis": {}}, **keys)


def test_the_kurtosis_above_a_hot_floor_is_that_of_the_frames() -> None:
    system = {"dimensions": 2, "particles": 100, "box": [20, 100], "boundary": SLIT[1:]}
    keys = {"gravity": [0, -1], "restitution": 0.9, "wall_temperature": {"y_low": 25}}
    with carom.Simulation({"system": system}, device="cpu", threads=1, output="bed.h5md") as sim:
        sim.run(time=100, **keys)
        stage = sim.run(time=300, frames={"every": 1}, measure={"velocity_kurtosis": {"every": 1}}, **keys)
    velocity = np.array([frame.velocities for frame in carom.open("bed.h5md").frames.of_stage("stage1")])
    c = velocity / np.sqrt(np.mean(velocity**2, axis=(1, 2), keepdims=True))
    expected = np.mean(c**4, axis=(0, 1)) / np.mean(c**2, axis=(0, 1)) ** 2 * 202 / 200
    assert stage.table("velocity_kurtosis")["kurtosis"] == pytest.approx(expected, rel=1e-6)
