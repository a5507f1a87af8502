import dataclasses
import pickle

import carom
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

MELT = {
    "system": {"packing_fraction": 0.15},
    "species": [{"name": "A"}, {"name": "B", "diameter": 0.8}],
    "chain": [{"count": 8, "sequence": ["A", "A", "B", "B"], "bond": [0.85, 1.1]}],
    "pair": [{"steps": [[1.3, -1]]}, {"species": ["B", "A"], "core": 0.9}],
}
BONDS = [[first, first + 1] for first in range(32) if first % 4 < 3]


def dimer(**more):
    return carom.Frame(
        [[1, 1], [1.5, 1], [4, 4]], [8, 8], **{"bonds": [[0, 1]], "bond_limits": [0.4, 0.6], **more}
    )


def test_a_frame_carries_all_that_acts_between_its_particles():
    sim = carom.Simulation(MELT, output="melt.h5md")
    stage = sim.run(time=2, collision_log=True)
    assert stage.summary["step_events"] > 0 > stage.summary["pair_energy"]["mean"]
    result = sim.result()
    for frame in sim.frame, result.frames[-1], pickle.loads(pickle.dumps(sim.frame)):
        assert frame.bonds.tolist() == BONDS
        assert_array_equal(frame.bond_limits, [[0.85, 1.1]] * 24)
        assert frame.pairs == sim.pairs == (carom.Pair(steps=[[1.3, -1]]), carom.Pair(["B", "A"], 0.9))
    passages = result.table("collision_log")["passage"]
    assert np.count_nonzero(passages) == stage.summary["step_events"]

    twin, rebuilt = sim.copy(), carom.Simulation(sim.frame)
    sim.frame = sim.frame
    for each in sim, twin, rebuilt:
        each.run(time=0.5)
    assert sim.digest == twin.digest
    assert_allclose(rebuilt.positions, sim.positions, atol=1e-6)


def test_the_config_adds_pairs_to_a_frame():
    sim = carom.Simulation(dimer(species=["A", "A", "B"]), set={"pair": [{"species": ["A", "B"], "core": 0}]})
    assert sim.pairs == (carom.Pair(["A", "B"], core=0),)
    sim.positions = [[1, 1], [1.5, 1], [1, 1.1]]
    with pytest.raises(carom.InputError, match="overlap"):
        sim.species = ["A", "A", "A"]


def test_new_bonds_take_limits_only_where_there_is_no_doubt():
    sim = carom.Simulation(dimer())
    sim.assign(positions=[[1, 1], [1.5, 1], [2, 1]], bonds=[[0, 1], [1, 2]])
    assert_array_equal(sim.bond_limits, [[0.4, 0.6]] * 2)
    sim.bond_limits = [[0.4, 0.6], [0.3, 0.7]]
    with pytest.raises(carom.InputError, match="bonds need bond_limits"):
        sim.bonds = [[1, 2], [0, 1]]
    sim.assign(diameters=0.3, bonds=[])
    assert sim.bonds.shape == sim.bond_limits.shape == (0, 2)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"bonds": []}, "overlap"),
        ({"bonds": [[0, 3]]}, "from 0 to 2"),
        ({"bonds": [[1, 1]]}, "must join two"),
        ({"bonds": [[0, 1], [1, 0]]}, "bond"),
        ({"bonds": [[0.0, 1.0]]}, "whole numbers"),
        ({"bond_limits": [0.6, 0.4]}, "must rise"),
        ({"bond_limits": [0.4, np.nan]}, "must rise"),
        ({"positions": [[1, 1], [2, 1], [4, 4]]}, "outside its limits"),
        ({"pairs": [{"steps": [[1.5, 1], [1.2, 1]]}]}, "step"),
        ({"pairs": [{"steps": [[5, 1]]}]}, "range"),
        ({"pairs": [{"core": np.nan}]}, "core"),
        ({"pairs": [{"species": ["A", "Q"]}]}, "'Q'"),
        ({"pairs": [{"depth": 1}]}, "species, core, steps and bridge"),
    ],
)
def test_a_refused_assignment_changes_nothing(fields, message):
    sim = carom.Simulation(dimer())
    before = pickle.dumps(sim.frame)
    with pytest.raises(carom.InputError, match=message):
        sim.assign(**fields)
    assert pickle.dumps(sim.frame) == before


def test_bonds_reach_gsd():
    hoomd = pytest.importorskip("gsd.hoomd")
    frame = dataclasses.replace(dimer(), bonds=[[0, 1], [2, 1]], bond_limits=[[0.4, 0.6], [0, 3.9]])
    with hoomd.open("a.gsd", "w") as file:
        file.append(frame.to_gsd())
    with hoomd.open("a.gsd") as file:
        stored = file[0]
    again = carom.Frame.from_gsd(stored)
    assert_array_equal(again.bonds, frame.bonds)
    assert_array_equal(again.bond_limits, frame.bond_limits)
    stored.log.clear()
    with pytest.raises(carom.InputError, match="bonds need bond_limits"):
        carom.Frame.from_gsd(stored)
    assert_array_equal(carom.Frame.from_gsd(stored, bond_limits=[0, 2]).bond_limits, [[0, 2]] * 2)


def test_bonds_reach_mdanalysis():
    pytest.importorskip("MDAnalysis")
    result = carom.run({**MELT, "stage": [{"time": 5}]})
    with pytest.warns(carom.CaromWarning, match="to_mdanalysis leaves out the pairs"):
        universe = result.to_mdanalysis()
    assert [len(chain) for chain in universe.atoms.fragments] == [4] * 8
    assert 0.849 < universe.bonds.values().min() < universe.bonds.values().max() < 1.101
