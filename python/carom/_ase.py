"""Frames to and from ASE. `from_ase` gives the arguments of `Frame`."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from carom._arrays import as_array, in_3d
from carom._exchange import boundary_of, cell_of, rules_of, warn_of_losses
from carom._extras import require
from carom._frame_data import FrameData
from carom.errors import InputError

_USED_ARRAYS = {
    "numbers",
    "positions",
    "masses",
    "momenta",
    "radius",
    "diameter",
    "name",
    "type",
    "id",
    "angular_velocity",
    "direction",
    "element",
}


def to_ase(frame: FrameData, unwrapped: bool) -> Any:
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
        info={"Time": frame.time, "step": frame.step, "dimensions": frame.dimensions},
    )
    if frame.velocities is not None:
        atoms.set_velocities(in_3d(frame.velocities))
    atoms.new_array("radius", frame.diameters / 2)
    atoms.new_array("type", frame.species + 1)
    atoms.new_array("name", np.array(names)[frame.species])
    if frame.spins is not None:
        atoms.new_array("angular_velocity", frame.spins)
    if frame.directions is not None:
        atoms.new_array("direction", in_3d(frame.directions))
    for name, values in frame.properties.items():
        atoms.new_array(name, values)
    if fixed := [k for k, material in enumerate(frame.materials) if material["fixed"]]:
        atoms.set_constraint(require("ase.constraints").FixAtoms(mask=np.isin(frame.species, fixed)))
    warn_of_losses("to_ase", rules_of(frame, bar=["which species are fixed"]))
    return atoms


def _fixed_atoms(atoms: Any, axes: int) -> tuple[NDArray[np.bool_], list[str]]:
    """Those that constraints hold along every axis, and the names of the constraints that do something else."""
    kinds = require("ase.constraints")
    fixed, others = np.zeros(len(atoms), dtype=bool), []
    for each in atoms.constraints:
        is_cartesian = isinstance(each, kinds.FixCartesian)
        # ASE has changed the meaning of the attribute `mask`, but not that of this one.
        held = np.asarray(each.todict()["kwargs"]["mask"])[:axes] if is_cartesian else np.array([True])
        if (is_cartesian or isinstance(each, kinds.FixAtoms)) and held.all():
            fixed[each.get_indices()] = True
        elif held.any():
            others.append(f"the constraint {type(each).__name__}")
    return fixed, list(dict.fromkeys(others))


def _species(atoms: Any, fixed: NDArray[np.bool_]) -> dict[str, Any]:
    """Carom fixes whole species, so the fixed atoms of one that is partly free become a species of their own."""
    each = np.array(atoms.arrays.get("name", atoms.get_chemical_symbols()), dtype=str).astype(object)
    order: Any = np.argsort(atoms.arrays["type"], kind="stable") if "type" in atoms.arrays else slice(None)
    names = list(dict.fromkeys(each[order]))
    for name in sorted(set(each[fixed]) & set(each[~fixed]), key=names.index):
        new_name = name
        while new_name in names:
            new_name += "_fixed"
        names.append(new_name)
        each[fixed & (each == name)] = new_name
    fixed_names = set(each[fixed])
    materials = [{"fixed": name in fixed_names} for name in names] if fixed_names else []
    return {"species": each, "species_names": names, "materials": materials}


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
    info = {str(key).lower(): value for key, value in atoms.info.items()}
    # ASE leaves an extended XYZ file's corner of the box among the other keys.
    corner = as_array(info.get("origin", atoms.get_celldisp()), "Origin").ravel()
    if corner.shape != (3,):
        raise InputError(f"Origin must list 3 numbers, not {len(corner)}")
    corner = corner * (np.arange(3) < axes)
    fixed, constraints = _fixed_atoms(atoms, axes)
    # An export of Carom's repeats these under other programs' names.
    used = _USED_ARRAYS | {
        repeat for name, repeat in (("momenta", "velo"), ("masses", "mass")) if name in arrays
    }
    unused = [f"the array {name}" for name in arrays if name not in used and np.any(arrays[name] != 0)]
    warn_of_losses("from_ase", constraints + unused)
    return {
        "positions": atoms.positions - corner,
        "box": lengths[:axes],
        "tilt": cell[[1, 2, 2], [0, 0, 1]],
        "spins": arrays.get("angular_velocity"),
        "directions": arrays.get("direction"),
        "diameters": diameters,
        "velocities": atoms.get_velocities() if atoms.has("momenta") else None,
        "masses": atoms.get_masses(),
        **_species(atoms, fixed),
        "boundary": boundary_of(atoms.pbc[:axes]),
        "time": atoms.info.get("Time", atoms.info.get("time", 0.0)),
        "step": info["step"] if isinstance(info.get("step"), int | np.integer) else 0,
    }
