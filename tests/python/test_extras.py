import dataclasses
import pickle
import sys

import carom
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

ase_io = pytest.importorskip("ase.io")
freud = pytest.importorskip("freud")
hoomd = pytest.importorskip("gsd.hoomd")
pytest.importorskip("MDAnalysis")
pytest.importorskip("pandas")


@pytest.fixture
def result(mixture):
    return carom.run(
        {**mixture, "stage": {"time": 16, "frames": {"first": 1, "factor": 4}, "measure": {"msd": {}}}}
    )


def assert_same(frame, expected, tolerance):
    for field in dataclasses.fields(frame):
        value, wanted = getattr(frame, field.name), getattr(expected, field.name)
        if wanted is None or isinstance(wanted, tuple | dict):
            assert value == wanted
        else:
            assert_allclose(value, wanted, atol=tolerance, err_msg=field.name)


def test_ase_both_ways(result):
    frame = result.frames[-1]
    atoms = frame.to_ase(unwrapped=True)
    assert atoms.get_kinetic_energy() == pytest.approx(result.table("observables")["kinetic_energy"][-1])
    assert_same(carom.Frame.from_ase(atoms), frame, 1e-14)


def test_ase_reads_an_export_as_the_same_frame(result, python):
    assert python("-m", "carom", "export", str(result.path), "last.xyz").returncode == 0
    frame = result.frames[-1]
    names = ["small_é", "big"]
    expected = dataclasses.replace(frame, positions=frame.wrapped_positions, species_names=names, step=0)
    assert_same(carom.Frame.from_ase(ase_io.read("last.xyz")), expected, 1e-13)


def test_a_crystal_from_ase_runs():
    bulk = pytest.importorskip("ase.build").bulk
    atoms = bulk("NaCl", "rocksalt", a=4, cubic=True).repeat(2)
    with pytest.raises(carom.InputError, match="give diameters"):
        carom.Frame.from_ase(atoms)
    sim = carom.Simulation(carom.Frame.from_ase(atoms, diameters=1.5))
    assert sim.run(collisions=100).summary["temperature"]["mean"] == pytest.approx(1)
    assert sim.frame.to_ase().get_chemical_symbols() == atoms.get_chemical_symbols()
    with pytest.raises(carom.InputError, match="turned"):
        carom.Frame.from_ase(bulk("Cu"), diameters=1)


def test_gsd_both_ways_through_a_file(result):
    with hoomd.open("run.gsd", "w") as file:
        file.extend(frame.to_gsd() for frame in result.frames)
    with hoomd.open("run.gsd") as file:
        for stored, frame in zip(file, result.frames, strict=True):
            assert (np.abs(stored.particles.position) <= stored.configuration.box[:3] / 2).all()
            assert_same(carom.Frame.from_gsd(stored), frame, 1e-6)


def test_gsds_defaults():
    bare = hoomd.Frame()
    bare.configuration.box = [4, 4, 4, 0, 0, 0]
    bare.particles.N, bare.particles.position = 2, [[0, 0, 0], [1.5, 0, 0]]
    frame = carom.Frame.from_gsd(bare)
    assert frame.velocities is None
    assert_array_equal(frame.positions, [[2, 2, 2], [3.5, 2, 2]])


@pytest.mark.parametrize(("start", "count", "order"), [("fcc", 108, 0.574524), ("hex", 64, 1)])
def test_freud_sees_the_lattice(start, count, order):
    frame = carom.Simulation({"system": {"particles": count, "packing_fraction": 0.5, "start": start}}).frame
    measure, neighbours = (freud.order.Steinhardt(6), 12) if start == "fcc" else (freud.order.Hexatic(6), 6)
    measure.compute(frame.to_freud(), neighbors={"num_neighbors": neighbours})
    assert_allclose(np.abs(measure.particle_order), order, atol=1e-5)


@pytest.mark.filterwarnings("ignore:.*MDAnalysis:carom.CaromWarning")
def test_mdanalysis_gets_types_masses_radii_and_times(result):
    universe = result.to_mdanalysis()
    big = universe.select_atoms("type big")
    assert_array_equal(big.indices, range(14, 20))
    assert_array_equal(big.masses, 3)
    assert_allclose(big.radii, 0.6)
    for each in (universe, universe.copy(), pickle.loads(pickle.dumps(universe))):
        assert [step.time for step in each.trajectory] == [0, 1, 4, 16]
    step, frame = universe.trajectory[2], result.frames[2]
    assert_allclose(universe.atoms.positions[:, : frame.dimensions], frame.positions, rtol=1e-6)
    assert_allclose(universe.atoms.velocities[:, : frame.dimensions], frame.velocities, rtol=1e-6)
    assert_array_equal(step.dimensions[: frame.dimensions], np.where(frame.periodic, 1, 2) * frame.box)
    assert_array_equal(step.data["box"], frame.box)
    assert frame.to_mdanalysis().trajectory.time == 4


def test_pandas(result):
    table = result.table("msd")
    data = table.to_pandas()
    assert list(data) == list(table)
    assert_array_equal(data["msd[big]"], table["msd[big]"])


def test_a_missing_extra_is_named(fluid, monkeypatch):
    monkeypatch.setitem(sys.modules, "freud", None)
    with pytest.raises(ImportError, match="pip install freud-analysis"):
        carom.Simulation(fluid).frame.to_freud()


@pytest.fixture(params=[2, 3], ids=["disks", "spheres"])
def sheared(request):
    """A tilted frame with spins, and a crystal that has half melted."""
    start = {"start": "fcc", "cells": [4, 4, 4]} if request.param == 3 else {"start": "hex", "cells": [14, 8]}
    stage = {"time": 0.7, "shear_rate": 0.3, "friction": 0.2, "measure": {"crystal": {}}}
    fraction = 0.47 if request.param == 3 else 0.66
    return carom.run({"system": {**start, "packing_fraction": fraction}, "stage": stage}).frames[-1]


@pytest.mark.filterwarnings("ignore:from_ase leaves out the array:carom.CaromWarning")
def test_tilt_and_spin_go_both_ways(sheared):
    bare = dataclasses.replace(sheared, properties={})
    assert bare.tilt[0] > 1
    assert np.abs(bare.spins).max() > 0.1
    assert_same(carom.Frame.from_ase(sheared.to_ase(unwrapped=True)), bare, 1e-12)
    assert_same(carom.Frame.from_gsd(sheared.to_gsd()), bare, 1e-5)
    assert sheared.to_ase().get_all_distances(mic=True)[np.triu_indices(len(bare), 1)].min() > 1 - 1e-9
    universe = sheared.to_mdanalysis()
    assert_allclose(universe.trajectory.ts.triclinic_dimensions[1, :2], bare.edges[1, :2], rtol=1e-5)


def test_each_particles_order_equals_freuds(sheared):
    system, found = sheared.to_freud(), sheared.properties
    if sheared.dimensions == 2:
        assert_allclose(found["psi6"], abs(freud.order.Hexatic(6).compute(system).particle_order), atol=1e-4)
        return
    query = freud.locality.AABBQuery(*system).query(system[1], {"num_neighbors": 12, "exclude_ii": True})
    bonds = query.toNeighborList()
    for degree in (4, 6):
        for name, average in ((f"q{degree}", False), (f"q{degree}_average", True)):
            order = freud.order.Steinhardt(degree, average=average).compute(system, bonds).particle_order
            assert_allclose(found[name], order, atol=1e-4, err_msg=name)
    solid = freud.order.SolidLiquid(6, 0.7, 7).compute(system, bonds).num_connections >= 7
    assert 0.05 < solid.mean() < 0.95
    assert_array_equal(found["solid"], solid)
    bonds.filter(solid[bonds.query_point_indices] & solid[bonds.point_indices])
    clusters = freud.cluster.Cluster().compute(system, neighbors=bonds).cluster_idx[solid]
    assert sorted(np.unique(clusters, return_counts=True)[1])[::-1] == list(
        np.bincount(found["cluster"][solid].astype(int))
    )
