"""Measurements beside an obstacle, for which an ideal gas gives the right values."""

import carom
import pytest


def test_wide_bins_of_an_ideal_gas_have_no_structure():
    count = 400
    config = {
        "system": {"box": [8, 8, 8]},
        "species": [{"count": count, "diameter": 0.01}],
        "obstacle": [{"shape": "cylinder", "axis": "x", "diameter": 6}],
    }
    stage = carom.Simulation(config).run(
        time=100,
        thermostat={"temperature": 1, "kick_rate": 0.5},
        measure={"rdf": {"range": 3, "bin_width": 1, "every": 0.5}},
    )
    # Each bin is good to 0.4%. Most of a shell lies at its outer edge, where the obstacle takes more of it.
    assert stage.table("rdf")["g"] == pytest.approx([1 - 1 / count] * 3, abs=0.016)
