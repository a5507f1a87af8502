"""Pistons and shakers, where they meet obstacles, stages and frames."""

import carom
import numpy as np
import pytest

SLIT = {"box": [6, 6, 10], "boundary": ["periodic", "periodic", "wall"]}


def shaking(side):
    return {"wall": {side: {"vibration": {"amplitude": 0.5, "frequency": 1}}}}


def squeezed(system, obstacle, wall):
    """The mean pressures of a nearly ideal gas, while a piston takes 5 from the box's height."""
    config = {"system": system, "species": [{"count": 200, "diameter": 0.05}], "obstacle": [obstacle]}
    stage = carom.Simulation(config).run(time=200, wall=wall, measure={"time_series": {"every": 2}})
    summary = stage.summary
    assert np.nanmean(stage.table("time_series")["pressure"]) == pytest.approx(
        summary["pressure"]["mean"], rel=0.01
    )
    return {
        key: value["mean"] for key, value in (summary["pressure_tensor"] | summary["wall_pressure"]).items()
    }


def test_the_open_packing_fraction_is_that_of_the_box_that_a_shaker_leaves():
    config = {"system": SLIT, "species": [{"count": 20}], "obstacle": [{"shape": "sphere", "diameter": 5}]}
    summary = carom.Simulation(config).run(time=0.25, **shaking("z_low")).summary
    open_volume = 6 * 6 * 9.5 - np.pi / 6 * 5**3
    assert summary["open_packing_fraction"] == pytest.approx(20 * np.pi / 6 / open_volume, rel=1e-4)


# Each wall below is hit over 2,000 times, which gives its pressure to 2.5%.
def test_a_rod_closes_less_volume_as_a_piston_slides_down_it():
    rod = {"shape": "cylinder", "axis": "z", "diameter": 4}
    pressure = squeezed(SLIT, rod, {"z_high": {"velocity": [0, 0, -0.025]}})
    assert pressure["zz"] == pytest.approx(pressure["z_high"], rel=0.05)


def test_a_piston_leaves_less_of_a_side_wall_open():
    ceiling = {"shape": "plane", "centre": [0, 0, 7], "normal": [0, 0, -1]}
    system = {**SLIT, "boundary": ["wall", "periodic", "wall"]}
    pressure = squeezed(system, ceiling, {"z_low": {"velocity": [0, 0, 0.025]}})
    assert pressure["x_low"] == pytest.approx(pressure["xx"], rel=0.05)
    assert pressure["z_low"] == pytest.approx(pressure["zz"], rel=0.05)


@pytest.mark.parametrize("side", ["z_low", "z_high"])
@pytest.mark.parametrize("index", [1, -1], ids=["during", "at_the_end"])
def test_a_vibration_goes_on_from_a_frame(side, index):
    config = {"system": SLIT, "species": [{"count": 60}]}
    unbroken = carom.Simulation(config)
    unbroken.run(time=1.2, **shaking(side))
    stage = {"time": 0.8, "frames": {"every": 0.7}, **shaking(side)}
    frame = carom.run({**config, "stage": [stage]}).frames[index]
    resumed = carom.Simulation(frame)
    resumed.run(time=1.2 - frame.time, **shaking(side))
    assert resumed.box == pytest.approx(unbroken.box)
    assert resumed.positions == pytest.approx(unbroken.positions, abs=1e-9)


def test_an_ideal_gas_is_no_denser_in_the_layer_at_a_shakers_rest_position():
    config = {"system": SLIT, "species": [{"count": 200, "diameter": 0.05}]}
    wall = {"z_low": {"vibration": {"amplitude": 1, "frequency": 0.01}}}
    stage = carom.Simulation(config).run(time=400, wall=wall, measure={"density_profile": {"bin_width": 0.5}})
    density = stage.table("density_profile")["density"]
    # The wall covers this layer for a little under half of the time.
    assert 0.45 < density[0] / density[10:].mean() < 0.65


def test_layers_that_a_piston_moves_past_an_obstacle_have_no_density():
    config = {"system": SLIT, "species": [{"count": 20}], "obstacle": [{"shape": "sphere", "diameter": 4}]}
    measure = {"density_profile": {}, "temperature_profile": {}}
    stage = carom.Simulation(config).run(time=20, wall={"z_low": {"velocity": [0, 0, 0.02]}}, measure=measure)
    assert np.isnan(stage.table("density_profile")["density"]).all()
    assert np.nanmin(stage.table("temperature_profile")["temperature"]) > 0
