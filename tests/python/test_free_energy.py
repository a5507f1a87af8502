import math

import carom
import numpy as np
import pytest

pytestmark = pytest.mark.filterwarnings("ignore:.*still drifting")


def caged_disks(side, diameters):
    """Two disks in a periodic square so small that each is caught between four images of the other."""
    basis = {"cell": [side, side], "sites": [["A", 0, 0], ["B" if diameters[1] != 1 else "A", 0.5, 0.5]]}
    species = [{"diameter": diameter} for diameter in dict.fromkeys(diameters)]
    return carom.Simulation({"system": {"basis": basis, "cells": [1, 1]}, "species": species})


@pytest.mark.parametrize(("side", "diameters"), [(1.6, (1, 1)), (1.3, (1, 0.7))])
def test_two_caged_disks_have_their_exact_free_energy(side, diameters):
    contact = sum(diameters) / 2
    lens = 2 * contact**2 * math.acos(side / 2 / contact) - side * math.sqrt(contact**2 - side**2 / 4)
    room = side**2 - math.pi * contact**2 + 2 * lens
    found = caged_disks(side, diameters).run(free_energy={"error": 0.01}).summary["free_energy"]
    assert found["error"] <= 0.01
    assert found["mean"] == pytest.approx(-math.log(room / side**2) / 2, abs=4 * found["error"])


def test_the_free_energy_rises_by_the_work_of_compression():
    basis = {"cell": [1, 1], "sites": [["A", 0, 0], ["B", 0.5, 0.5]]}

    def stage(fraction, **keys):
        system = {"basis": basis, "cells": [3, 3], "packing_fraction": fraction}
        species = [{"mass": 3}, {"diameter": 0.41}]
        return carom.Simulation({"system": system, "species": species}).run(**keys).summary

    low, high = (
        stage(fraction, free_energy={"error": 0.02, "lengths": 12})["free_energy"]
        for fraction in (0.84, 0.88)
    )
    points, weights = np.polynomial.legendre.leggauss(3)
    slopes = [(stage(at, collisions=20_000)["Z"]["mean"] - 1) / at for at in 0.86 + 0.02 * points]
    error = math.hypot(low["error"], high["error"])
    assert high["mean"] - low["mean"] == pytest.approx(0.02 * weights @ slopes, abs=4 * error)


def test_a_gpu_gives_the_same_free_energy(gpu):
    config = {"system": {"start": "fcc", "particles": 32, "packing_fraction": 0.6}}
    found = [
        carom.Simulation(config, device=device).run(free_energy={"error": 0.02}) for device in (gpu, "cpu")
    ]
    assert found[0].summary["free_energy"] == found[1].summary["free_energy"]


def test_a_fluid_has_no_sites(fluid):
    with pytest.raises(carom.RunError, match="needs a crystal"):
        carom.Simulation(fluid).run(free_energy={})


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"free_energy": {}, "restitution": 0.9}, "only a thermostat"),
        ({"free_energy": {}, "barostat": {"pressure": 1}}, "fixed volume"),
        ({"tether": {"length": 0.1}, "barostat": {"pressure": 1}}, "box that changes"),
        ({"tether": {"length": 3}}, "too long"),
        ({"tether": {"length": 1, "species": ["B"]}}, "unknown species"),
        ({"tether": {"length": 1, "particles": [108]}}, "ids end at 107"),
        ({"tether": {"length": 1, "points": [[0, 0, 0]]}}, "one point for each"),
        ({"tether": {"length": 1, "particles": [0], "points": [[3, 3, 3]]}}, "from its point"),
    ],
)
def test_what_cannot_work_is_refused(fluid, keys, message):
    with pytest.raises(carom.InputError, match=message):
        carom.Simulation(fluid).run(time=1, **keys)


def test_tethers_keep_particles_near_their_points_and_cancel_the_pressure(fluid):
    simulation = carom.Simulation(fluid)
    sites = simulation.positions
    summary = simulation.run(time=5, tether={"length": 0.1}).summary
    assert summary["collisions"] == 0 and summary["step_events"] > 1000
    assert abs(summary["Z"]["mean"]) < 0.02
    simulation.run(time=5, tether={"length": 0.4, "particles": [3, 7], "points": sites[[3, 7]].tolist()})
    strays = np.linalg.norm(simulation.positions - sites, axis=1)
    assert strays[[3, 7]].max() <= 0.4 < np.median(strays)


def test_a_grafted_chain_keeps_its_bonds_through_stages_and_a_checkpoint():
    config = {
        "system": {"box": [8, 8, 8]},
        "species": [{"name": "root", "fixed": True}, {"name": "bead"}],
        "chain": [{"count": 6, "sequence": ["bead", "root", "bead", "bead"], "bond": [0.8, 1.1]}],
        "stage": [{"compress": {"packing_fraction": 0.03, "rate": 0.05}}, {"time": 5}],
    }
    bonds = carom.Simulation(config).bonds
    carom.run(config, output="short.h5md")
    config["stage"][1]["time"] = 20
    longer = carom.run(config, output="short.h5md", resume=True)
    assert longer.summary["digest"] == carom.run(config, output="whole.h5md").summary["digest"]
    frame = longer.frames[-1]
    np.testing.assert_array_equal(frame.bonds, bonds)
    np.testing.assert_allclose(frame.bond_limits, np.tile([0.8, 1.1], (18, 1)))
    lengths = np.linalg.norm(np.subtract(*frame.positions[bonds.T]), axis=1)
    assert 0.8 <= lengths.min() and lengths.max() <= 1.1
