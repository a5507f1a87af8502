import json

import carom
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal


def test_shapes_and_spins_pass_through_frames_and_assignments():
    sim = carom.Simulation(
        {
            "system": {
                "particles": 60,
                "packing_fraction": 0.1,
                "container": {"shape": "cylinder", "diameter": 7},
            },
            "species": [{"name": "grain", "inertia": 0.3}, {"name": "post", "count": 5, "fixed": True}],
            "obstacle": [{"shape": "sphere", "diameter": 2}],
        }
    )
    posts = sim.positions[sim.species == 1]
    sim.run(time=3, friction=0.5)
    frame = sim.frame
    assert frame.container == {"shape": "cylinder", "axis": "z", "diameter": 7}
    assert frame.obstacles[0]["diameter"] == 2
    assert frame.materials == ({"inertia": 0.3, "fixed": False}, {"fixed": True})
    assert_array_equal(frame.positions[frame.species == 1], posts)
    twin = sim.copy()
    twin.frame = frame
    for each in (sim, twin):
        each.run(time=2, friction=0.5)
    assert twin.digest == sim.digest

    sim.spins = np.zeros((60, 3))
    assert sim.run(time=1e-9, friction=0.5).summary["final_rotational_temperature"] == 0
    with pytest.raises(carom.InputError, match="container"):
        sim.container = {"shape": "cylinder", "diameter": 4}
    with pytest.raises(TypeError):
        sim.container["diameter"] = 8
    sim.obstacles = []
    assert sim.frame.obstacles == ()


def test_replica_exchange_samples_two_disks_in_a_well_exactly():
    side, reach, temperatures = 5, 2, np.array([0.5, 1, 3])
    config = {"system": {"particles": 2, "box": [side, side]}, "pair": [{"steps": [[reach, -1]]}]}
    replicas = [carom.Simulation({**config, "seed": seed}, device="cpu") for seed in range(3)]
    found = carom.replica_exchange(replicas, temperatures, rounds=1500, time=6)
    inside = np.pi * (reach**2 - 1) * np.exp(1 / temperatures)
    assert_allclose(
        -2 * found.pair_energy.mean(axis=0), inside / (inside + side**2 - np.pi * reach**2), atol=0.045
    )
    assert ((found.acceptance > 0.5) & (found.acceptance < 1)).all()
    assert set(found.replicas[:, 0]) == {0, 1, 2}


def test_a_sweep_averages_its_curves_over_the_replicas(fluid):
    stage = {"time": 5, "measure": {"rdf": {"every": 1, "bin_width": 0.25}}}
    sweep = carom.sweep(
        {**fluid, "stage": stage, "sweep": {"replicas": 3, "system.packing_fraction": [0.2, 0.3]}}
    )
    curves = sweep.table("rdf")
    members = np.array([sweep.result(k).table("rdf")["g"] for k in range(3, 6)])
    dense = curves["system.packing_fraction"] == 0.3
    assert_allclose(curves["g"][dense], members.mean(axis=0), atol=1e-12)
    assert_allclose(curves["g_error"][dense], members.std(axis=0, ddof=1) / 3**0.5, atol=1e-12)
    page = sweep._repr_html_()
    assert "Radial distribution function" in page
    assert "too short" not in page


@pytest.mark.parametrize("swap", [{}, {"swap": {}}], ids=["plain", "swapped"])
def test_analyse_gives_what_the_run_measured(python, swap):
    block = {"first": 0.0625, "factor": 2, "repeat": 0.5}
    names = ["rdf", "crystal", "relaxation", "spectral_density"]
    result = carom.run(
        {
            "system": {"particles": 100, "packing_fraction": 0.4},
            "species": [{"count": 40, "diameter": 0.9}, {"mass": 2}],
            "stage": {"time": 10, "frames": block, "measure": dict.fromkeys(names, block), **swap},
        }
    )
    done = python("-m", "carom", "analyse", str(result.path), "--measure", *names, "-o", "a.h5md", "--json")
    assert done.returncode == 0, done.stderr
    assert (
        json.loads(done.stdout)["stages"][0]["relaxation_time"]
        == result.summary["stages"][0]["relaxation_time"]
    )
    again = carom.open("a.h5md")
    for name, column in zip(names, ["g", "order", "F_s", "chi"], strict=True):
        assert_allclose(
            again.table(name)[column], result.table(name)[column], rtol=1e-5, atol=1e-9, err_msg=name
        )
    assert_allclose(again.frames[7].properties["q6"], result.frames[7].properties["q6"], atol=1e-6)
    assert "Relaxation" in again._repr_html_()


def test_analyse_gives_a_chemical_potential_only_in_equilibrium(python):
    stage = {"time": 2, "frames": {"every": 0.5}}
    result = carom.run(
        {
            "system": {"particles": 108, "packing_fraction": 0.2},
            "stage": [{"name": "fluid", **stage}, {"name": "cooling", "restitution": 0.8, **stage}],
        }
    )

    def analysed(name):
        arguments = [str(result.path), "--measure", "chemical_potential", "--stage", name, "--json"]
        done = python("-m", "carom", "analyse", *arguments)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)["stages"][0]

    assert analysed("fluid")["chemical_potential"] is not None
    cooling = analysed("cooling")
    assert cooling["chemical_potential"] is None
    assert any("stage cooling is out of equilibrium" in warning for warning in cooling["warnings"])
