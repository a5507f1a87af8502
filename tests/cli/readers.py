"""Checks Carom's output with the readers that its users have. commands_test.cpp runs it."""

import json
import sys

import ase.io
import h5py
import MDAnalysis
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal


def check_checksum(path: str, item: h5py.HLObject) -> None:
    """Every array of numbers has one."""
    if isinstance(item, h5py.Dataset) and item.dtype.kind in "if" and item.size > 0:
        assert item.fletcher32, path


def check_result(name: str) -> None:
    """MDAnalysis opens NAME.h5md with no options, and ASE finds the same frames in NAME.xyz."""
    universe = MDAnalysis.Universe(f"{name}.h5md")
    exported = ase.io.read(f"{name}.xyz", index=":")
    with h5py.File(f"{name}.h5md") as file:
        stored = file["particles/trajectory"]
        summary = json.loads(file["carom/summary"][()])
        assert len(universe.atoms) == summary["particles"]
        assert len(universe.trajectory) == len(exported) == len(file["carom/frame_stage"]) > 0
        assert list(file["h5md"].attrs["version"]) == [1, 1]
        assert list(file["h5md/modules/units"].attrs["version"]) == [1, 0]
        assert file["h5md/creator"].attrs["name"] == b"Carom"
        assert set(stored["box"].attrs["boundary"]) <= {"periodic", "none"}
        assert "[[stage]]" in file["parameters/config"].asstr()[()]
        file.visititems(check_checksum)
        assert stored["velocity/time"] == stored["position/time"]
        dimensions = summary["dimensions"]
        for step, atoms in zip(universe.trajectory, exported):
            k = step.frame
            position = stored["position/value"][k]
            edges = np.diag(stored["box/edges/value"][k])
            assert step.time == stored["position/time"][k]
            assert step.data["temperature"] == file["observables/temperature/value"][k]
            assert_array_equal(step.positions, position.astype(np.float32))
            assert_array_equal(step.velocities, stored["velocity/value"][k].astype(np.float32))
            assert_allclose(step.dimensions, [*edges, 90, 90, 90], rtol=1e-6)

            assert_array_equal(atoms.arrays["radius"], stored["radius/value"][k])
            assert_array_equal(atoms.get_masses(), stored["mass/value"][k])
            assert_array_equal(atoms.cell.lengths()[:dimensions], edges[:dimensions])
            assert np.all((atoms.positions >= 0) & (atoms.positions <= edges))
            turns = (position - atoms.positions) / edges
            assert_allclose(turns, np.round(turns), atol=1e-13)


def check_packing(path: str, fraction: float) -> None:
    """The spheres fill this fraction of the box, nearly touch, and do not overlap."""
    atoms = ase.io.read(path)
    radius = atoms.arrays["radius"]
    assert_allclose(np.sum(4 / 3 * np.pi * radius**3) / atoms.get_volume(), fraction, rtol=1e-13)
    gaps = atoms.get_all_distances(mic=True) - radius[:, None] - radius[None, :]
    smallest = gaps[np.triu_indices(len(atoms), 1)].min()
    assert 0 <= smallest < 1e-11, smallest


if __name__ == "__main__":
    if sys.argv[1] == "packing":
        check_packing(sys.argv[2], float(sys.argv[3]))
    else:
        for result in sys.argv[2:]:
            check_result(result)
