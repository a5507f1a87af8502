"""What acts between two species."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from numpy.typing import ArrayLike

from carom import _arrays
from carom.errors import InputError

MOST_STEPS = 64


@dataclass(frozen=True, init=False)
class Pair:
    """The keys of a [[pair]]. Distances are over the mean of the two diameters."""

    species: tuple[str, ...] | None
    """Two names, or None for every pair."""
    core: float
    """The distance of contact. With 0 the particles pass through each other."""
    steps: tuple[tuple[float, float], ...]
    """From the core outwards: each step's outer distance, and the energy inside it."""
    bridge: tuple[float, float] | None
    """For wet grains, in place of steps: the distance at which a bridge breaks, and the energy that it takes."""

    def __init__(
        self,
        species: Sequence[str] | None = None,
        core: float = 1.0,
        steps: ArrayLike = (),
        bridge: ArrayLike | Mapping[str, float] | None = None,
    ) -> None:
        names = None if species is None else _arrays.to_words(species, "a pair's species")
        if names is not None and len(names) != 2:
            raise InputError(f"a pair has two species, not {len(names)}")
        rows = _arrays.as_array(steps, "steps")
        if rows.size > 0 and (rows.shape[1:] != (2,) or len(rows) > MOST_STEPS):
            raise InputError(
                f"steps must be up to {MOST_STEPS} of (distance, energy), but have the shape {rows.shape}"
            )
        if bridge is not None and rows.size > 0:
            raise InputError("a pair has steps or a bridge, not both")
        vars(self).update(
            bridge=None if bridge is None else _to_bridge(bridge),
            species=names,
            core=float(_arrays.to_scalars(core, "core", 1)[0]),
            steps=tuple((float(distance), float(energy)) for distance, energy in rows.reshape(-1, 2)),
        )


def _to_bridge(given: ArrayLike | Mapping[str, float]) -> tuple[float, float]:
    if isinstance(given, Mapping):
        if set(given) != {"distance", "energy"}:
            raise InputError(f"a bridge has a distance and an energy, not {given!r:.80}")
        given = [given["distance"], given["energy"]]
    values = _arrays.as_array(given, "bridge")
    if values.shape != (2,):
        raise InputError(f"a bridge must be (distance, energy), but has the shape {values.shape}")
    return float(values[0]), float(values[1])


PairLike: TypeAlias = Pair | Mapping[str, Any]


def _to_pair(given: PairLike) -> Pair:
    if isinstance(given, Pair):
        return given
    if not isinstance(given, Mapping) or not given.keys() <= {"species", "core", "steps", "bridge"}:
        raise InputError(
            f"each of pairs must be a carom.Pair or a dict of species, core, steps and bridge, not {given!r:.80}"
        )
    return Pair(**given)


def to_pairs(given: Sequence[PairLike]) -> tuple[Pair, ...]:
    if not isinstance(given, Sequence):
        raise InputError(f"pairs must be a list, not {type(given).__name__}")
    return tuple(map(_to_pair, given))


def by_index(pairs: Sequence[Pair], names: Sequence[str]) -> list[tuple[Any, ...]]:
    """As the library takes them: (first, second, core, steps, is_wet), with -1 for any species."""
    index = {name: k for k, name in enumerate(names)}
    if unknown := {name for pair in pairs for name in pair.species or ()} - index.keys():
        raise InputError(f"a pair has the species {min(unknown)!r}, but there are {', '.join(names)}")
    return [
        (
            *([index[name] for name in pair.species] if pair.species else [-1, -1]),
            pair.core,
            [(pair.bridge[0], -pair.bridge[1])] if pair.bridge else pair.steps,
            pair.bridge is not None,
        )
        for pair in pairs
    ]
