"""Opens exports in OVITO and ASE with no options, and compares what they find with what went in.

Usage: viewers_test.py CAROM [unittest's arguments]
"""

import csv
import itertools
import os
import subprocess
import sys
import tempfile
import unittest

import ase.io
import numpy as np
import ovito.io
from numpy.testing import assert_allclose, assert_array_equal

CAROM = os.path.abspath(sys.argv.pop(1))
TIMES = [0.125, 2.5]
# OVITO's parser can miss a number's last bit.
LAST_BIT = 5e-16
CHAINS = """
system = { particles = 30, packing_fraction = 0.1 }
chain = [{ count = 4, length = 6, bond = [0.95, 1.05] }, { count = 1, length = 4, bond = [1, 1.2], ring = true }]
stage = [{ time = 20 }]
"""


class Mixture:
    """Two frames between walls in y, stored as a start file. Some centres are outside the box along x."""

    def __init__(self, dimensions, names=("small", "big", "heavy"), scale=1.0):
        random = np.random.default_rng(dimensions)
        count = 2 * len(names)
        in_plane = np.arange(3) < dimensions
        self.dimensions = dimensions
        self.box = np.where(in_plane, scale * np.array([5.0, 6.0, 7.0]), 1)
        self.pbc = [True, False, dimensions == 3]
        self.type = len(names) - np.arange(count) % len(names)
        self.name = [names[k - 1] for k in self.type]
        self.radius = scale * random.uniform(0.1, 0.5, count)
        self.mass = random.uniform(1, 9, count)
        self.velocity = random.normal(size=(2, count, 3)) * in_plane
        self.wrapped = random.uniform(0.1, 0.9, (2, count, 3)) * self.box * in_plane
        self.image = random.integers(-3, 4, (2, count, 3)) * [1, 0, 0]
        self.unwrapped = self.wrapped + self.image * self.box

    def export(self, name, *options):
        axes = "xyz"[: self.dimensions]
        with open("start.csv", "w", newline="") as file:
            table = csv.writer(file)
            vectors = [prefix + axis for prefix in ("", "v", "box_") for axis in axes]
            table.writerow(["frame", "time", "type", "species", "radius", "mass", "boundary", *vectors])
            for k, i in itertools.product(range(2), range(len(self.type))):
                scalars = [k, TIMES[k], self.type[i], self.name[i], self.radius[i], self.mass[i]]
                values = np.array([self.unwrapped[k, i], self.velocity[k, i], self.box])[:, : len(axes)]
                table.writerow([*scalars, " ".join(["pp", "ff", "pp"][: len(axes)]), *values.flat])
        carom("export", "start.csv", name, "--force", "--frames", "all", *options)
        return name


def carom(*arguments):
    subprocess.run([CAROM, *arguments], check=True)


def in_ovito(name):
    pipeline = ovito.io.import_file(name)
    return [pipeline.compute(k) for k in range(pipeline.num_frames)]


def type_names(data):
    types = data.particles.particle_types
    return [types.type_by_id(number).name for number in types]


class Exports(unittest.TestCase):
    def setUp(self):
        os.chdir(self.enterContext(tempfile.TemporaryDirectory()))

    def mixtures(self):
        # OVITO can take positions below 1 for fractions of the box.
        return [Mixture(2), Mixture(3), Mixture(3, scale=1e-6)]

    def check_in_ovito(self, data, mixture, k, position):
        particles = data.particles
        assert_allclose(particles.positions, position[k], rtol=1e-13)
        assert_allclose(particles.velocities, mixture.velocity[k], rtol=LAST_BIT)
        assert_allclose(particles["Radius"], mixture.radius, rtol=5e-7)  # It parses radii as floats.
        assert_allclose(data.cell[:, :3], np.diag(mixture.box), rtol=LAST_BIT)
        assert_array_equal(data.cell[:, 3], [0, 0, -0.5 if mixture.dimensions == 2 else 0])

    def test_ovito_reads_xyz(self):
        for mixture in self.mixtures():
            frames = in_ovito(mixture.export("a.xyz"))
            self.assertEqual([data.attributes["Time"] for data in frames], TIMES)
            for k, data in enumerate(frames):
                self.check_in_ovito(data, mixture, k, mixture.wrapped)
                assert_allclose(data.particles.masses, mixture.mass, rtol=LAST_BIT)
                self.assertEqual(type_names(data), mixture.name)
                self.assertEqual(list(data.cell.pbc), mixture.pbc)

    def test_ovito_finds_neighbours_among_disks(self):
        mixture = Mixture(2)
        data = in_ovito(mixture.export("a.xyz"))[0]
        distances = ase.io.read("a.xyz", 0).get_all_distances(mic=True)[0]
        found = [neighbour.distance for neighbour in ovito.data.CutoffNeighborFinder(2.49, data).find(0)]
        self.assertTrue(found)
        assert_allclose(sorted(found), sorted(distances[distances < 2.49])[1:])

    def test_ovito_reads_a_dump(self):
        for mixture, unwrapped in itertools.product(self.mixtures(), [False, True]):
            frames = in_ovito(mixture.export("a.dump", "--time", *["--unwrapped"] * unwrapped))
            self.assertEqual([data.attributes["Time"] for data in frames], TIMES)
            for k, data in enumerate(frames):
                self.check_in_ovito(data, mixture, k, mixture.unwrapped if unwrapped else mixture.wrapped)
                assert_allclose(data.particles.masses, mixture.mass, rtol=LAST_BIT)
                assert_array_equal(data.particles.particle_types, mixture.type)
                self.assertEqual(data.cell.is2D, mixture.dimensions == 2)
                self.assertEqual(list(data.cell.pbc), [True, False, True])

    def test_both_leave_positions_with_image_flags_wrapped(self):
        mixture = Mixture(3)
        said_to_be_unwrapped = [f"--column={axis}u={axis}" for axis in "xyz"]
        for name in "a.xyz", "a.dump":
            data = in_ovito(mixture.export(name, *said_to_be_unwrapped))[1]
            self.check_in_ovito(data, mixture, 1, mixture.wrapped)
            assert_allclose(ase.io.read(name).positions, mixture.wrapped[1], rtol=1e-13)
        assert_array_equal(data.particles["Periodic Image"], mixture.image[1])
        assert_array_equal(ase.io.read("a.xyz").arrays["image"], mixture.image[1])

    def test_ovito_reads_a_data_file(self):
        for mixture in self.mixtures():
            mixture.export("a_*.data", "--unwrapped")
            [data] = in_ovito("a_1.data")
            self.check_in_ovito(data, mixture, 1, mixture.wrapped)
            volume = 4 / 3 * np.pi * mixture.radius**3
            assert_allclose(data.particles["Density"] * volume, mixture.mass, rtol=1e-14)
            assert_array_equal(data.particles.particle_types, mixture.type)
            assert_array_equal(data.particles["Periodic Image"], mixture.image[1])

    def test_ovito_reads_bonds(self):
        with open("a.toml", "w") as file:
            file.write(CHAINS)
        carom("run", "a.toml", "--device", "cpu", "--threads", "1")
        carom("export", "a.h5md", "a.data")
        [data] = in_ovito("a.data")
        particles = data.particles
        chains = [(first, first + 1) for first in range(24) if first % 6 < 5]
        rings = [(24, 25), (24, 27), (25, 26), (26, 27)]
        self.assertEqual(sorted(map(tuple, np.sort(particles.bonds.topology).tolist())), chains + rings)
        assert_array_equal(particles["Molecule Identifier"], [*np.repeat([1, 2, 3, 4], 6), 5, 5, 5, 5, 0, 0])
        assert_allclose(particles["Radius"], 0.5)
        self.assertEqual(np.bincount(particles.bonds.bond_types).tolist(), [0, 20, 4])
        # The image flags keep each molecule in one piece.
        self.assertTrue(np.any(particles["Periodic Image"]))
        unwrapped = particles.positions + particles["Periodic Image"] * np.diag(data.cell[:, :3])
        first, second = np.array(particles.bonds.topology).T
        lengths = np.linalg.norm(unwrapped[first] - unwrapped[second], axis=1)
        self.assertTrue(0.95 <= lengths.min() < lengths.max() <= 1.2)

    def test_ase_reads_xyz(self):
        for mixture, unwrapped in itertools.product(self.mixtures(), [False, True]):
            frames = ase.io.read(mixture.export("a.xyz", *["--unwrapped"] * unwrapped), ":")
            self.assertEqual([atoms.info["Time"] for atoms in frames], TIMES)
            for k, atoms in enumerate(frames):
                position = mixture.unwrapped if unwrapped else mixture.wrapped
                assert_allclose(atoms.positions, position[k], rtol=1e-13)
                assert_allclose(atoms.get_velocities(), mixture.velocity[k], rtol=1e-15)
                assert_array_equal(atoms.get_masses(), mixture.mass)
                assert_array_equal(atoms.numbers, mixture.type)
                assert_array_equal(atoms.cell, np.diag(mixture.box))
                assert_array_equal(atoms.pbc, mixture.pbc)
                released = {"radius": mixture.radius, "velo": mixture.velocity[k], "type": mixture.type}
                for column, values in {**released, "name": mixture.name}.items():
                    assert_array_equal(atoms.arrays[column], values)

    def test_ase_reads_a_dump(self):
        for mixture in self.mixtures():
            atoms = ase.io.read(mixture.export("a.dump"))
            assert_allclose(atoms.positions, mixture.wrapped[1], rtol=1e-13)
            assert_array_equal(atoms.arrays["type"], mixture.type)
            assert_array_equal(atoms.cell, np.diag(mixture.box))

    def test_both_keep_awkward_names_apart(self):
        for names in [("1mm", "1um", "A"), ("a b", "a_b", "a\u3000b"), [f"s{k}" for k in range(120)]]:
            mixture = Mixture(3, names)
            by_ovito = np.array(in_ovito(mixture.export("a.xyz"))[0].particles.particle_types)
            assert_array_equal(by_ovito[:, None] == by_ovito, mixture.type[:, None] == mixture.type)
            atoms = ase.io.read("a.xyz")
            assert_array_equal(atoms.numbers, np.where(mixture.type <= 118, mixture.type, 0))
            assert_array_equal(atoms.get_masses(), mixture.mass)

    def test_names_that_are_elements_stay_so(self):
        mixture = Mixture(3, ("Zr", "Cu"))
        self.assertEqual(ase.io.read(mixture.export("a.xyz")).get_chemical_symbols(), mixture.name)

    def test_carom_reads_what_ase_rewrites(self):
        for mixture in Mixture(2), Mixture(3):
            ase.io.write("b.xyz", ase.io.read(mixture.export("a.xyz")))
            carom("export", "b.xyz", "b.csv", "--force")
            table = np.genfromtxt("b.csv", delimiter=",", names=True, dtype=None, encoding="utf-8")
            self.assertEqual("z" in table.dtype.names, mixture.dimensions == 3)
            self.assertEqual(list(table["species"]), mixture.name)
            expected = {"radius": mixture.radius, "mass": mixture.mass, "vy": mixture.velocity[1, :, 1]}
            for column, values in expected.items():
                assert_allclose(table[column], values, rtol=0, atol=1e-8)  # ASE writes eight decimals.


if __name__ == "__main__":
    unittest.main()
