"""Frames to and from GSD, in the conventions of HOOMD-blue. `from_gsd` gives the arguments of `Frame`."""

from string import punctuation
from typing import Any
from urllib.parse import quote, unquote

import numpy as np
from numpy.typing import ArrayLike

from carom._arrays import Floats, Indices, in_3d, to_species
from carom._exchange import boundary_of, centred, rules_of, tilt_factors, warn_of_losses
from carom._extras import require
from carom._frame_data import FrameData
from carom.errors import InputError

# I / (m r²) of a solid disk and a solid sphere.
_SOLID_INERTIA = {2: 0.5, 3: 0.4}
# What single precision may do to a number.
_ROUNDING = 1e-5


def _moments(frame: FrameData) -> Floats:
    """(N, 3). A disk turns only about z."""
    inertia = np.full(len(frame.species_names), _SOLID_INERTIA[frame.dimensions])
    for k, material in enumerate(frame.materials[: len(inertia)]):
        inertia[k] = material.get("inertia", inertia[k])
    each = inertia[frame.species] * frame.masses * frame.diameters**2 / 4
    return np.outer(each, [frame.dimensions == 3, frame.dimensions == 3, 1])


def to_gsd(frame: FrameData) -> Any:
    made = require("gsd.hoomd").Frame()
    made.configuration.box = [*[*frame.box, 0][:3], *tilt_factors(frame)]
    made.configuration.dimensions = frame.dimensions
    made.configuration.step = frame.step
    particles = made.particles
    particles.N = len(frame)
    particles.position = centred(frame)
    particles.image = in_3d(frame.images.astype(float))
    particles.velocity = None if frame.velocities is None else in_3d(frame.velocities)
    particles.diameter = frame.diameters
    particles.mass = frame.masses
    particles.typeid = frame.species
    # GSD writes only ASCII.
    particles.types = [quote(name, safe=" " + punctuation.replace("%", "")) for name in frame.species_names]
    made.log["carom/time"] = np.array([frame.time])
    made.log["carom/periodic"] = np.array(frame.periodic, dtype=np.uint8)
    if frame.spins is not None or any("inertia" in material for material in frame.materials):
        particles.moment_inertia = _moments(frame)
    if frame.spins is not None:
        # The quaternion 2 q (0, L), where the orientation q is 1.
        particles.angmom = np.pad(2 * _moments(frame) * frame.spins, ((0, 0), (1, 0)))
        made.log["particles/carom/angular_velocity"] = frame.spins
    if frame.directions is not None:
        made.log["particles/carom/direction"] = frame.directions
    made.log.update({f"particles/carom/{name}": values for name, values in frame.properties.items()})
    if len(frame.bonds) > 0:
        limits, types = np.unique(frame.bond_limits, axis=0, return_inverse=True)
        made.bonds.N = len(frame.bonds)
        made.bonds.group = frame.bonds
        made.bonds.typeid = types.ravel()
        made.bonds.types = [f"{least}-{greatest}" for least, greatest in limits]
        made.log["carom/bond_limits"] = limits
    made.validate()
    warn_of_losses("to_gsd", rules_of(frame, bar=["the bonds", "the inertia"]))
    return made


def _each(particles: Any, name: str, default: ArrayLike) -> Floats:
    given = getattr(particles, name)
    return np.array(
        np.broadcast_to(default if given is None else given, (particles.N, *np.shape(default))), dtype=float
    )


def _diameters(particles: Any, species: Indices, losses: list[str]) -> Floats:
    """Hard-particle Monte Carlo has its sizes in `type_shapes`, and leaves `diameter` at 1."""
    listed = _each(particles, "diameter", 1.0)
    diameters = listed.copy()
    for k, shape in enumerate(particles.type_shapes or ()):
        if not shape or k not in species:
            continue
        if shape.get("type") != "Sphere" or not isinstance(shape.get("diameter"), int | float):
            raise InputError(
                f"type {k} of the GSD frame has the shape {shape!r:.80}, and Carom has only spheres with a diameter"
            )
        diameters[species == k] = shape["diameter"]
    if (listed != 1).any() and not np.allclose(listed, diameters, rtol=_ROUNDING, atol=0):
        losses.append("the array diameter, which type_shapes contradicts")
    return diameters


def _spins(frame: Any) -> Floats | None:
    """`angmom` is the quaternion 2 q (0, L), with the orientation q and the angular momentum L in the body's axes."""
    particles = frame.particles
    q, p = _each(particles, "orientation", [1, 0, 0, 0]), _each(particles, "angmom", [0, 0, 0, 0])
    scalar, vector = q[:, :1], q[:, 1:]
    momenta = (scalar * p[:, 1:] - p[:, :1] * vector - np.cross(vector, p[:, 1:])) / 2
    moments = _each(particles, "moment_inertia", [0, 0, 0])
    own = np.divide(momenta, moments, out=np.zeros_like(momenta), where=moments > 0)
    spins: Floats = own + 2 * np.cross(vector, np.cross(vector, own) + scalar * own)
    # That of `to_gsd` has double precision.
    logged: Floats | None = frame.log.get("particles/carom/angular_velocity")
    if not spins.any() or (logged is not None and np.allclose(logged, spins, rtol=_ROUNDING, atol=0)):
        return logged
    return spins


def _materials(
    particles: Any, species: Indices, diameters: Floats, axes: int, losses: list[str]
) -> list[dict[str, float]]:
    """Carom has one inertia for a species, about every axis."""
    moments = _each(particles, "moment_inertia", [0, 0, 0])[:, 0 if axes == 3 else 2 :]
    if not moments.any():
        return []
    shares = moments / (_each(particles, "mass", 1.0) * diameters**2 / 4)[:, None]
    materials: list[dict[str, float]] = [{} for _ in range(species.max() + 1)]
    for k in np.unique(species):
        own = shares[species == k]
        inertia = float(own.mean())
        if np.ptp(own) > _ROUNDING * inertia or inertia > 1 + _ROUNDING:
            losses.append(f"the moments of inertia of type {k}, which are not those of like spheres")
        elif inertia > 0 and abs(inertia - _SOLID_INERTIA[axes]) > _ROUNDING:
            materials[k] = {"inertia": min(inertia, 1)}
    return materials if any(materials) else []


def _unused(frame: Any) -> list[str]:
    groups = ("angles", "dihedrals", "impropers", "constraints", "pairs")
    names = [f"the {name}" for name in groups if getattr(frame, name).N > 0]
    if _each(frame.particles, "charge", 0).any():
        names.append("the charges")
    if (_each(frame.particles, "body", -1) != -1).any():
        names.append("the bodies")
    return names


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
    species, _ = to_species(0 if particles.typeid is None else particles.typeid, particles.N, None)
    losses = _unused(frame)
    diameters = _diameters(particles, species, losses)
    materials = _materials(particles, species, diameters, axes, losses)
    warn_of_losses("from_gsd", losses)
    return {
        "positions": particles.position + (images + np.full(3, 0.5)) @ edges,
        "tilt": tilt,
        "spins": _spins(frame),
        "directions": frame.log.get("particles/carom/direction"),
        "materials": materials,
        "box": lengths[:axes],
        "diameters": diameters,
        "velocities": particles.velocity if np.any(particles.velocity) else None,
        "masses": 1.0 if particles.mass is None else particles.mass,
        "species": species,
        "species_names": particles.types and [unquote(name) for name in particles.types],
        "boundary": boundary_of(frame.log.get("carom/periodic", [True] * axes)),
        "time": frame.log.get("carom/time", 0.0),
        "step": frame.configuration.step or 0,
        "bonds": frame.bonds.group if frame.bonds.N > 0 else (),
        "bond_limits": bond_limits,
    }
