"""What other libraries mean by their fields."""

import io

import carom
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

ase = pytest.importorskip("ase")
ase_io = pytest.importorskip("ase.io")
constraints = pytest.importorskip("ase.constraints")
hoomd = pytest.importorskip("gsd.hoomd")
distances = pytest.importorskip("MDAnalysis.lib.distances")

pytestmark = pytest.mark.filterwarnings("error:.*(leaves out|MDAnalysis):carom.CaromWarning")


def gsd_frame(**particles):
    """Two particles, as they come back from a file."""
    frame = hoomd.Frame()
    frame.configuration.box, frame.configuration.step = [8, 8, 8, 0, 0, 0], 5000
    usual = {"N": 2, "types": ["small", "big"], "typeid": [0, 1], "position": [[-2, 0, 0], [2, 0, 1]]}
    vars(frame.particles).update({**usual, **particles})
    with hoomd.open("two.gsd", "w") as file:
        file.append(frame)
    with hoomd.open("two.gsd") as file:
        return file[0]


def test_gsds_type_shapes_give_the_sizes():
    spheres = [{"type": "Sphere", "diameter": size} for size in (1.0, 1.4)]
    frame = carom.Frame.from_gsd(gsd_frame(type_shapes=spheres))
    assert_array_equal(frame.diameters, [1, 1.4])
    assert frame.step == frame.to_gsd().configuration.step == 5000
    with pytest.warns(carom.CaromWarning, match="diameter, which type_shapes contradicts"):
        carom.Frame.from_gsd(gsd_frame(type_shapes=spheres, diameter=[2, 2]))
    with pytest.raises(carom.InputError, match="ConvexPolyhedron"):
        carom.Frame.from_gsd(
            gsd_frame(type_shapes=[spheres[0], {"type": "ConvexPolyhedron", "vertices": []}])
        )


def test_gsds_angmom_is_in_the_bodys_axes():
    # The second is a shell, turned a quarter about z, that spins about its own x: 2 q (0, L) with L = 0.5.
    half = np.sqrt(0.5)
    frame = carom.Frame.from_gsd(
        gsd_frame(
            orientation=[[1, 0, 0, 0], [half, 0, 0, half]],
            moment_inertia=[[0.1] * 3, [1 / 6] * 3],
            angmom=[[0, 0, 0, 0.6], [0, half, half, 0]],
        )
    )
    assert_allclose(frame.spins, [[0, 0, 3], [0, 3, 0]], atol=1e-6)
    assert [material.get("inertia") for material in frame.materials] == [None, pytest.approx(2 / 3)]
    back = frame.to_gsd().particles
    assert_allclose(back.angmom, [[0, 0, 0, 0.6], [0, 0, 1, 0]], atol=1e-6)
    assert_allclose(back.moment_inertia, [[0.1] * 3, [1 / 6] * 3], rtol=1e-6)


def test_stored_frames_have_rising_steps(fluid):
    result = carom.run({**fluid, "stage": {"time": 0.2, "frames": {"every": 0.1}}})
    assert [frame.to_gsd().configuration.step for frame in result.frames] == [0, 1, 2]


def test_ases_fixed_atoms_stay_fixed():
    atoms = ase.Atoms("Ar2Ne", [[2, 4, 4], [6, 4, 4], [4, 2, 4]], cell=[8, 8, 8], pbc=True)
    atoms.set_constraint([constraints.FixAtoms([0]), constraints.FixCartesian([2])])
    frame = carom.Frame.from_ase(atoms, diameters=1)
    assert [frame.species_names[k] for k in frame.species] == ["Ar_fixed", "Ar", "Ne"]
    sim = carom.Simulation(frame)
    assert_array_equal(sim.velocities.any(axis=1), [False, True, False])
    assert_array_equal(sim.frame.to_ase().constraints[0].get_indices(), [0, 2])
    assert carom.Frame.from_ase(frame.to_ase()).materials == frame.materials


def test_ases_origin_is_the_corner_of_the_box():
    head = 'Lattice="8 0 0 0 8 0 0 0 8" Origin="0 0 -1" pbc="T T F" Properties=species:S:1:pos:R:3:radius:R:1'
    atoms = ase_io.read(io.StringIO(f"2\n{head}\nAr 4 4 1 0.5\nAr 4 4 5 0.5\n"), format="extxyz")
    assert_array_equal(carom.Frame.from_ase(atoms).positions[:, 2], [2, 6])


def test_what_a_conversion_leaves_out_is_named():
    frame = carom.Frame(
        [[3, 4, 4], [5, 4, 4], [4, 5, 4]],
        [8, 8, 8],
        boundary="wall",
        species=[0, 1, 1],
        materials=[{"fixed": True}],
        container={"shape": "sphere", "diameter": 8},
        bonds=[[1, 2]],
        bond_limits=[1, 2],
    )
    with pytest.warns(carom.CaromWarning, match="to_gsd leaves out the container, which species are fixed$"):
        frame.to_gsd()
    with pytest.warns(carom.CaromWarning, match="to_ase leaves out the bonds, the container$"):
        atoms = frame.to_ase()
    atoms.set_constraint(constraints.FixCartesian([0], mask=[False, False, True]))
    atoms.set_initial_charges([1, 0, -1])
    with pytest.warns(carom.CaromWarning, match="the constraint FixCartesian, the array initial_charges$"):
        assert carom.Frame.from_ase(atoms).materials == ()
    with pytest.warns(carom.CaromWarning, match="the charges, the moments of inertia of type 1"):
        carom.Frame.from_gsd(gsd_frame(charge=[1, -1], moment_inertia=[[0.1] * 3, [0.1, 0.1, 0.2]]))


def test_mdanalysis_gets_the_true_dt(fluid):
    result = carom.run({**fluid, "stage": [{"time": 1}, {"time": 2, "frames": {"every": 0.5}}]})
    with pytest.warns(carom.CaromWarning, match="not evenly spaced"):
        whole = result.to_mdanalysis().trajectory
    assert [step.time for step in whole] == [1, 1, 1.5, 2, 2.5, 3]
    assert (whole.dt, whole.totaltime) == (0.5, 2)
    assert result.frames[1::2].to_mdanalysis().trajectory.dt == 1


def test_mdanalysis_finds_no_neighbour_through_a_wall():
    frame = carom.Frame(
        [[4, 0.6, 0.6], [4, 0.6, 7.4], [4, 7.4, 0.6]], [8] * 3, boundary=["periodic", "periodic", "wall"]
    )
    with pytest.warns(carom.CaromWarning, match="twice as long"):
        universe = frame.to_mdanalysis()
    assert distances.calc_bonds(*universe.atoms.positions[:2], box=universe.dimensions) == pytest.approx(6.8)
    assert_array_equal(universe.select_atoms("around 2 index 0").indices, [2])
