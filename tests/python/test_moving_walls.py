"""Pistons and shakers, where they meet obstacles, stages and frames."""

import carom
import numpy as np
import pytest

SLIT = {"box": [6, 6, 10], "boundary": ["periodic", "periodic", "wall"]}


def shaking(side):
    return {"wall": {side: {"vibration": {"amplitude": 0.5, "frequency": 1}}}}


def test_the_open_packing_fraction_is_that_of_the_box_that_a_shaker_leaves():
    config = {"system": SLIT, "species": [{"count": 20}], "obstacle": [{"shape": "sphere", "diameter": 5}]}
    summary = carom.Simulation(config).run(time=0.25, **shaking("z_low")).summary
    open_volume = 6 * 6 * 9.5 - np.pi / 6 * 5**3
    assert summary["open_packing_fraction"] == pytest.approx(20 * np.pi / 6 / open_volume, rel=1e-4)
