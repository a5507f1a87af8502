"""Frames to and from ASE and GSD, and to freud. `from_` functions give the arguments of `Frame`."""

from string import punctuation
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, unquote

import numpy as np
from numpy.typing import ArrayLike, NDArray

from carom._arrays import in_3d
from carom._extras import require
from carom.errors import InputError

if TYPE_CHECKING:
    from carom.frame import Frame


def _boundary(periodic: Any) -> list[str]:
    return ["periodic" if each else "wall" for each in periodic]


def cell_of(frame: "Frame") -> NDArray[np.float64]:
    """The edges as rows, with a depth of 1 for disks."""
    cell = np.eye(3)
    cell[: frame.dimensions, : frame.dimensions] = frame.edges
    return cell


def _tilt_factors(frame: "Frame") -> NDArray[np.float64]:
    """GSD and freud divide each tilt by the height of its edge."""
    factors: NDArray[np.float64] = frame.tilt / cell_of(frame).diagonal()[[1, 2, 2]]
    return factors


def to_ase(frame: "Frame", unwrapped: bool) -> Any:
    elements = require("ase.data").chemical_symbols[1:]
    names = frame.species_names
    # ASE tells atoms apart only by element.
    symbols = names if set(names) <= set(elements) else elements + ["X"] * len(names)
    atoms = require("ase").Atoms(
        symbols=[symbols[k] for k in frame.species],
        positions=in_3d(frame.positions if unwrapped else frame.wrapped_positions),
        masses=frame.masses,
        cell=cell_of(frame),
        pbc=[*frame.periodic, False][:3],
        info={"Time": frame.time, "dimensions": frame.dimensions},
    )
    if frame.velocities is not None:
        atoms.set_velocities(in_3d(frame.velocities))
    atoms.new_array("radius", frame.diameters / 2)
    atoms.new_array("type", frame.species + 1)
    atoms.new_array("name", np.array(names)[frame.species])
    if frame.spins is not None:
        atoms.new_array("angular_velocity", frame.spins)
    for name, values in frame.properties.items():
        atoms.new_array(name, values)
    return atoms


def from_ase(atoms: Any, diameters: ArrayLike | None) -> dict[str, Any]:
    arrays, cell = atoms.arrays, np.array(atoms.cell)
    lengths = cell.diagonal()
    # A cell that was made from its angles has cosines of 90 degrees in it.
    cell = np.where(np.abs(cell) > 1e-14 * np.abs(lengths).max(), cell, 0)
    if np.triu(cell, 1).any():
        raise InputError(
            "the cell is turned: its first edge must lie along x, and its second in the xy plane"
        )
    if not lengths.any():
        raise InputError("the atoms have no cell")
    if diameters is None:
        if "radius" not in arrays and "diameter" not in arrays:
            raise InputError('the atoms have no array "radius" or "diameter": give diameters=')
        diameters = 2 * arrays["radius"] if "radius" in arrays else arrays["diameter"]
    axes = 2 if atoms.info.get("dimensions") == 2 or lengths[2] == 0 else 3
    species = np.array(arrays.get("name", atoms.get_chemical_symbols()), dtype=str)
    in_order = species[np.argsort(arrays["type"], kind="stable")] if "type" in arrays else species
    corner = atoms.get_celldisp().ravel() * (np.arange(3) < axes)
    return {
        "positions": atoms.positions - corner,
        "box": lengths[:axes],
        "tilt": cell[[1, 2, 2], [0, 0, 1]],
        "spins": arrays.get("angular_velocity"),
        "diameters": diameters,
        "velocities": atoms.get_velocities() if atoms.has("momenta") else None,
        "masses": atoms.get_masses(),
        "species": species,
        "species_names": list(dict.fromkeys(in_order.tolist())),
        "boundary": _boundary(atoms.pbc[:axes]),
        "time": atoms.info.get("Time", atoms.info.get("time", 0.0)),
    }


def _centred(frame: "Frame") -> NDArray[np.float32]:
    """In [-L/2, L/2) even after the rounding to single precision."""
    if frame.tilt.any():
        fractions = frame.wrapped_positions @ np.linalg.inv(frame.edges) - 0.5
        return in_3d(np.clip(fractions, -0.5 + 1e-7, 0.5 - 1e-7) @ frame.edges).astype(np.float32)
    half = (frame.box / 2).astype(np.float32)
    inside = np.clip(frame.wrapped_positions - frame.box / 2, -half, np.nextafter(half, np.float32(0)))
    return in_3d(inside).astype(np.float32)


def to_gsd(frame: "Frame") -> Any:
    made = require("gsd.hoomd").Frame()
    made.configuration.box = [*[*frame.box, 0][:3], *_tilt_factors(frame)]
    made.configuration.dimensions = frame.dimensions
    particles = made.particles
    particles.N = len(frame)
    particles.position = _centred(frame)
    particles.image = in_3d(frame.images.astype(float))
    particles.velocity = None if frame.velocities is None else in_3d(frame.velocities)
    particles.diameter = frame.diameters
    particles.mass = frame.masses
    particles.typeid = frame.species
    # GSD writes only ASCII.
    particles.types = [quote(name, safe=" " + punctuation.replace("%", "")) for name in frame.species_names]
    made.log["carom/time"] = np.array([frame.time])
    made.log["carom/periodic"] = np.array(frame.periodic, dtype=np.uint8)
    if frame.spins is not None:
        made.log["particles/carom/angular_velocity"] = frame.spins
    made.log.update({f"particles/carom/{name}": values for name, values in frame.properties.items()})
    if len(frame.bonds) > 0:
        limits, types = np.unique(frame.bond_limits, axis=0, return_inverse=True)
        made.bonds.N = len(frame.bonds)
        made.bonds.group = frame.bonds
        made.bonds.typeid = types.ravel()
        made.bonds.types = [f"{least}-{greatest}" for least, greatest in limits]
        made.log["carom/bond_limits"] = limits
    made.validate()
    return made


def from_gsd(frame: Any, bond_limits: ArrayLike | None) -> dict[str, Any]:
    """A frame that was not read from a file has None for each of GSD's defaults."""
    frame.validate()
    particles = frame.particles
    if frame.configuration.box is None or particles.position is None:
        raise InputError("the GSD frame has no box, or no positions")
    box = np.array(frame.configuration.box, dtype=float)
    axes = 2 if frame.configuration.dimensions == 2 else 3
    images = 0 if particles.image is None else particles.image
    lengths = box[:3] * (np.arange(3) < axes)
    edges = np.diag(lengths)
    edges[[1, 2, 2], [0, 0, 1]] = tilt = box[3:] * lengths[[1, 2, 2]]
    if bond_limits is None and frame.bonds.N > 0 and "carom/bond_limits" in frame.log:
        bond_limits = frame.log["carom/bond_limits"][0 if frame.bonds.typeid is None else frame.bonds.typeid]
    return {
        "positions": particles.position + (images + np.full(3, 0.5)) @ edges,
        "tilt": tilt,
        "spins": frame.log.get("particles/carom/angular_velocity"),
        "box": lengths[:axes],
        "diameters": 1.0 if particles.diameter is None else particles.diameter,
        "velocities": particles.velocity if np.any(particles.velocity) else None,
        "masses": 1.0 if particles.mass is None else particles.mass,
        "species": 0 if particles.typeid is None else particles.typeid,
        "species_names": particles.types and [unquote(name) for name in particles.types],
        "boundary": _boundary(frame.log.get("carom/periodic", [True] * axes)),
        "time": frame.log.get("carom/time", 0.0),
        "bonds": frame.bonds.group if frame.bonds.N > 0 else (),
        "bond_limits": bond_limits,
    }


def to_freud(frame: "Frame") -> tuple[Any, Any]:
    box = require("freud").Box(*[*frame.box, 0][:3], *_tilt_factors(frame), is2D=frame.dimensions == 2)
    box.periodic = [*frame.periodic, True][:3]
    return box, _centred(frame)
