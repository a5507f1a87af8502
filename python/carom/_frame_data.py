"""A frame without its conversions to other libraries, which import this."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from carom import _arrays, _shapes
from carom._arrays import Floats, Indices
from carom._shapes import Keys
from carom.errors import InputError
from carom.pair import Pair, PairLike, by_index, to_pairs


@dataclass(frozen=True, init=False, eq=False, repr=False)
class FrameData:
    """The fields of a `Frame`, and what follows from them."""

    positions: Floats
    """(N, d), unwrapped: they run on through periodic boundaries."""
    box: Floats
    """(d,), the lengths. The box spans [0, L] on each axis."""
    diameters: Floats
    velocities: Floats | None
    """(N, d). Brownian particles have none. A `Simulation` then draws them."""
    masses: Floats
    species: Indices
    """(N,), indices into `species_names`."""
    species_names: tuple[str, ...]
    boundary: tuple[str, ...]
    """For each axis, "periodic" or "wall"."""
    time: float
    """Since the start of the run."""
    step: int
    """A result numbers its frames with it, a `Simulation` counts its stages, and GSD has its own."""
    bonds: Indices
    """(B, 2), the ids that each tether joins."""
    bond_limits: Floats
    """(B, 2), its least and greatest length."""
    pairs: tuple[Pair, ...]
    """Cores, steps and wet bridges. A later entry overrides an earlier one."""
    bridges: Indices
    """(M, 2), the ids of the wet pairs that have a bridge."""
    tilt: Floats
    """(3,), xy, xz and yz, as LAMMPS has them."""
    spins: Floats | None
    """(N, 3), angular velocities. Those of disks are about z."""
    directions: Floats | None
    """(N, d), where active particles head."""
    container: Keys | None
    """Its "shape", "axis" and "diameter"."""
    obstacles: tuple[Keys, ...]
    """Each with the keys of an [[obstacle]]."""
    materials: tuple[Keys, ...]
    """For each species, its "inertia" and whether it is "fixed". Those left out have the defaults."""
    vibration: Floats | None
    """(6, 3), if a wall has vibrated. For x_low to z_high: its phase in turns, and how far from its rest
    position it is, and the box's face is."""
    properties: Mapping[str, Floats]
    """What was measured of each particle, such as "q6", "cluster" or "rattler"."""

    def __init__(
        self,
        positions: ArrayLike,
        box: ArrayLike,
        *,
        diameters: ArrayLike = 1.0,
        velocities: ArrayLike | None = None,
        masses: ArrayLike = 1.0,
        species: ArrayLike = 0,
        species_names: Sequence[str] | None = None,
        boundary: str | Sequence[str] = "periodic",
        time: float = 0.0,
        step: int = 0,
        bonds: ArrayLike = (),
        bond_limits: ArrayLike | None = None,
        pairs: Sequence[PairLike] = (),
        bridges: ArrayLike = (),
        tilt: ArrayLike = (0, 0, 0),
        spins: ArrayLike | None = None,
        directions: ArrayLike | None = None,
        container: Keys | None = None,
        obstacles: Sequence[Keys] = (),
        materials: Sequence[Keys] = (),
        vibration: ArrayLike | None = None,
        properties: Mapping[str, ArrayLike] | None = None,
    ) -> None:
        """One value stands for all particles, axes or bonds. `species` may also give each particle's name."""
        box = _arrays.to_box(box)
        positions = _arrays.to_vectors(positions, "positions", None, len(box))
        count = len(positions)
        if velocities is not None:
            velocities = _arrays.to_vectors(velocities, "velocities", count, len(box))
        if directions is not None:
            directions = _arrays.to_vectors(directions, "directions", count, len(box))
        names = None if species_names is None else _arrays.to_words(species_names, "species_names")
        species, names = _arrays.to_species(species, count, names)
        bonds = _arrays.to_bonds(bonds, count)
        if not isinstance(properties, Mapping | None):
            raise InputError(f"properties must be a dict of arrays, not {type(properties).__name__}")
        vars(self).update(
            positions=positions,
            box=box,
            diameters=_arrays.to_scalars(diameters, "diameters", count),
            velocities=velocities,
            masses=_arrays.to_scalars(masses, "masses", count),
            species=species,
            species_names=names,
            boundary=_arrays.to_boundary(boundary, len(box)),
            time=float(_arrays.to_scalars(time, "time", 1)[0]),
            step=_arrays.to_step(step),
            bonds=bonds,
            bond_limits=_arrays.to_bond_limits(bond_limits, len(bonds)),
            pairs=to_pairs(pairs),
            bridges=_arrays.to_bonds(bridges, count, "bridges"),
            tilt=_arrays.to_tilt(tilt),
            spins=None if spins is None else _arrays.to_vectors(spins, "spins", count, 3),
            directions=directions,
            vibration=None if vibration is None else _arrays.to_vibration(vibration),
            properties={
                name: _arrays.to_scalars(each, name, count) for name, each in dict(properties or {}).items()
            },
        )
        for name, given in zip(_shapes.NAMES, (container, obstacles, materials), strict=True):
            vars(self)[name] = _shapes.to_keys(_shapes.to_numbers(given, name), name)

    def __len__(self) -> int:
        return len(self.positions)

    def _fields(self) -> dict[str, Any]:
        named = {field.name: getattr(self, field.name) for field in fields(self)}
        named["pairs"] = by_index(self.pairs, self.species_names)
        named.update({name: _shapes.to_numbers(named[name], name) for name in _shapes.NAMES})
        return {name: value for name, value in named.items() if value is not None}

    @property
    def dimensions(self) -> int:
        """2 or 3."""
        return len(self.box)

    @property
    def periodic(self) -> tuple[bool, ...]:
        """For each axis, whether it is periodic."""
        return tuple(kind == "periodic" for kind in self.boundary)

    @property
    def edges(self) -> Floats:
        """(d, d), the box's edges as rows."""
        rows = np.diag([*self.box, 0][:3])
        rows[[1, 2, 2], [0, 0, 1]] = self.tilt
        return _arrays.read_only(rows[: self.dimensions, : self.dimensions])

    @property
    def images(self) -> Indices:
        """(N, d), the edges between the wrapped and the unwrapped positions."""
        turns = (
            np.floor(self.positions @ np.linalg.inv(self.edges))
            if self.tilt.any()
            else self.positions // self.box
        )
        return _arrays.read_only(np.where(self.periodic, turns, 0), np.int32)

    @property
    def wrapped_positions(self) -> Floats:
        """(N, d), inside the box along periodic axes: in [0, L) if it is upright."""
        if self.tilt.any():
            return _arrays.read_only(self.positions - self.images @ self.edges)
        inside = np.minimum(self.positions % self.box, np.nextafter(self.box, 0))
        return _arrays.read_only(np.where(self.periodic, inside, self.positions))

    @property
    def volume(self) -> float:
        """Of the box, or of the container's inside."""
        if self.container is None:
            return float(self.box.prod())
        diameter: float = self.container["diameter"]
        if self.dimensions == 2 or self.container["shape"] == "sphere":
            return math.pi / (2 * self.dimensions) * diameter**self.dimensions
        return math.pi / 4 * diameter**2 * float(self.box["xyz".index(self.container["axis"])])

    @property
    def packing_fraction(self) -> float:
        """The share of `volume` that the particles fill."""
        volumes = math.pi / (2 * self.dimensions) * self.diameters**self.dimensions
        return float(volumes.sum() / self.volume)
