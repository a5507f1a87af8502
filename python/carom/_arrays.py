"""The shapes and types of a caller's arrays. Their values are for the library to check."""

import string
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from carom._toml import check_text
from carom.errors import InputError

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.int32]

MOST_PARTICLES = 500_000_000
MOST_SPECIES = 1000


def as_array(given: ArrayLike, what: str, kinds: str = "fiu") -> NDArray[Any]:
    """No copy yet, since a view may stand for more than the memory holds."""
    if np.ma.is_masked(given):  # type: ignore[no-untyped-call, unused-ignore]
        raise InputError(f"{what} has masked entries")
    if isinstance(given, Sequence) and len(given) > MOST_PARTICLES:
        raise InputError(f"{what} has {len(given)} entries, and the limit is {MOST_PARTICLES}")
    try:
        array = np.asarray(given)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} is not an array of numbers: {error}") from None
    except MemoryError:
        raise InputError(f"{what} does not fit in the memory") from None
    if array.dtype.kind not in kinds:
        raise InputError(f"{what} cannot be of the type {array.dtype}")
    return array


def read_only(array: NDArray[Any], dtype: Any = None) -> NDArray[Any]:
    copy = np.array(array, dtype=dtype, order="C")
    copy.flags.writeable = False
    return copy


def to_box(given: ArrayLike) -> Floats:
    box = as_array(given, "box")
    if box.shape not in ((2,), (3,)):
        raise InputError(f"box must list 2 or 3 lengths, but has the shape {box.shape}")
    return read_only(box, np.float64)


def to_tilt(given: ArrayLike) -> Floats:
    tilt = as_array(given, "tilt")
    if tilt.shape != (3,):
        raise InputError(f"tilt must list xy, xz and yz, but has the shape {tilt.shape}")
    return read_only(tilt, np.float64)


def to_vibration(given: ArrayLike) -> Floats:
    rows = to_vectors(given, "vibration", 6, 3)
    if not (np.isfinite(rows).all() and (np.abs(rows[:, 0] - 0.5) <= 0.5).all()):
        raise InputError("vibration must be finite, with phases from 0 to 1")
    return rows


def to_vectors(given: ArrayLike, what: str, count: int | None, dimensions: int) -> Floats:
    """A third column of zeros is dropped in two dimensions."""
    array = as_array(given, what)
    if array.ndim != 2 or array.shape[1] not in (dimensions, 3) or count not in (None, len(array)):
        raise InputError(f"{what} must have the shape ({count or 'N'}, {dimensions}), not {array.shape}")
    if not 1 <= len(array) <= MOST_PARTICLES:
        raise InputError(f"there are {len(array)} {what}, and the limits are 1 and {MOST_PARTICLES}")
    if array[:, dimensions:].any():
        raise InputError(f"the box has no depth, but {what} has a z that is not 0")
    return read_only(array[:, :dimensions], np.float64)


def _for_each(array: NDArray[Any], what: str, count: int) -> NDArray[Any]:
    if array.shape not in ((), (count,)):
        raise InputError(f"{what} must be one value or have the shape ({count},), not {array.shape}")
    return np.broadcast_to(array, (count,))


def to_scalars(given: ArrayLike, what: str, count: int) -> Floats:
    return read_only(_for_each(as_array(given, what), what, count), np.float64)


def to_step(given: ArrayLike) -> int:
    step = int(_for_each(as_array(given, "step", "iu"), "step", 1)[0])
    if step < 0:
        raise InputError(f"step must be 0 or more, not {step}")
    return step


def to_words(given: Sequence[str], what: str) -> tuple[str, ...]:
    is_list = isinstance(given, Sequence) or (isinstance(given, np.ndarray) and given.ndim == 1)
    if isinstance(given, str) or not is_list:
        raise InputError(f"{what} must be a list of texts, not {type(given).__name__}")
    return tuple(str(check_text(word, f"each of {what}")) for word in given)


def to_boundary(given: str | Sequence[str], dimensions: int) -> tuple[str, ...]:
    words = (given,) * dimensions if isinstance(given, str) else to_words(given, "boundary")
    kinds = tuple(word.lower() for word in words)
    if len(kinds) != dimensions or not set(kinds) <= {"periodic", "wall"}:
        raise InputError(
            f'boundary must be "periodic" or "wall" for each of {dimensions} axes, not {given!r}'
        )
    return kinds


def to_species(
    given: ArrayLike, count: int, names: tuple[str, ...] | None
) -> tuple[Indices, tuple[str, ...]]:
    """Indices and names, from indices or from each particle's name. Without `names` it makes them."""
    array = _for_each(as_array(given, "species", "iuUO"), "species", count)
    if array.dtype.kind in "UO":
        each = to_words(array.tolist(), "species")
        names = tuple(dict.fromkeys(each)) if names is None else names
        index = {name: k for k, name in enumerate(names)}
        if unknown := set(each) - index.keys():
            raise InputError(f"there is no species {min(unknown)!r}: there are {', '.join(names)}")
        array = np.array([index[name] for name in each])
    limit = MOST_SPECIES if names is None else len(names)
    if array.min() < 0 or array.max() >= limit:
        wrong = array.min() if array.min() < 0 else array.max()
        raise InputError(f"species must be from 0 to {limit - 1}, and one is {wrong}")
    if names is None:
        names = tuple(
            string.ascii_uppercase[k] if k < 26 else f"species{k}" for k in range(int(array.max()) + 1)
        )
    return read_only(array, np.int32), names


def to_bonds(given: ArrayLike, count: int, name: str = "bonds") -> Indices:
    array = as_array(given, name)
    if array.size == 0:
        return read_only(np.empty((0, 2)), np.int32)
    if array.ndim != 2 or array.shape[1] != 2 or array.dtype.kind == "f":
        raise InputError(f"{name} must be whole numbers of the shape (B, 2), not {array.dtype} {array.shape}")
    if len(array) > MOST_PARTICLES:
        raise InputError(f"there are {len(array)} {name}, and the limit is {MOST_PARTICLES}")
    if array.min() < 0 or array.max() >= count:
        wrong = array.min() if array.min() < 0 else array.max()
        raise InputError(f"{name} must join particles from 0 to {count - 1}, and one has {wrong}")
    return read_only(array, np.int32)


def to_bond_limits(given: ArrayLike | None, count: int) -> Floats:
    if given is None and count > 0:
        raise InputError("bonds need bond_limits: the least and the greatest length, for all or for each")
    array = as_array(() if given is None else given, "bond_limits")
    if count == 0 and array.size == 0:
        array = np.empty((0, 2))
    if array.shape not in ((2,), (count, 2)):
        raise InputError(f"bond_limits must have the shape (2,) or ({count}, 2), not {array.shape}")
    return read_only(np.broadcast_to(array, (count, 2)), np.float64)


def in_3d(vectors: Floats) -> Floats:
    """With z = 0 in two dimensions."""
    return np.pad(vectors, ((0, 0), (0, 3 - vectors.shape[1])))
