"""Containers, obstacles and materials: as the keys of a config, and as the numbers that the library takes."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, TypeAlias

import numpy as np

from carom import _arrays
from carom.errors import InputError

Keys: TypeAlias = Mapping[str, Any]

_SHAPES = ("none", "sphere", "cylinder", "plane")
_AXES = ("x", "y", "z")


def _checked(given: Any, what: str, keys: Sequence[str]) -> Keys:
    if not isinstance(given, Mapping) or not given.keys() <= set(keys):
        raise InputError(f"{what} must be a dict of {', '.join(keys)}, not {given!r:.80}")
    return given


def _index(word: Any, what: str, words: Sequence[str]) -> int:
    if not isinstance(word, str) or word not in words:
        raise InputError(f"{what} must be one of {', '.join(words)}, not {word!r:.80}")
    return words.index(word)


def _number(given: Keys, key: str, default: float | None = None) -> float:
    if key not in given and default is None:
        raise InputError(f"{dict(given)!r:.80} needs a {key}")
    return float(_arrays.to_scalars(given.get(key, default), key, 1)[0])


def _vector(given: Any, what: str) -> list[float]:
    array = np.eye(3)[_index(given, what, _AXES)] if isinstance(given, str) else _arrays.as_array(given, what)
    if array.shape not in ((2,), (3,)):
        raise InputError(f"an obstacle's {what} must list 2 or 3 numbers")
    return [*map(float, array), 0.0][:3]


def _container_numbers(given: Keys | None) -> tuple[int, int, float]:
    if given is None:
        return (0, 2, 0.0)
    _checked(given, "container", ("shape", "axis", "diameter"))
    shape = 1 + _index(given.get("shape"), "a container's shape", _SHAPES[1:3])
    return (shape, _index(given.get("axis", "z"), "a container's axis", _AXES), _number(given, "diameter"))


def _obstacle_numbers(given: Keys) -> tuple[float, ...]:
    _checked(given, "an obstacle", ("shape", "centre", "diameter", "axis", "normal"))
    shape = _SHAPES[1 + _index(given.get("shape"), "an obstacle's shape", _SHAPES[1:])]
    key = "normal" if shape == "plane" else "axis"
    way = np.array([0.0] * 3 if shape == "sphere" else _vector(given.get(key, ()), key))
    # One that comes back as it was read keeps its bits.
    if abs((length := np.linalg.norm(way)) - 1) > 1e-15 and length > 0:
        way /= length
    radius = 0.0 if shape == "plane" else _number(given, "diameter") / 2
    return (_SHAPES.index(shape), *_vector(given.get("centre", ()), "centre"), *map(float, way), radius)


def _material_numbers(given: Keys) -> tuple[float, bool]:
    _checked(given, "a material", ("inertia", "fixed"))
    if not isinstance(fixed := given.get("fixed", False), bool | np.bool_):
        raise InputError(f"fixed must be True or False, not {fixed!r:.80}")
    return (_number(given, "inertia", 0.0), bool(fixed))


def to_numbers(given: Any, name: str) -> Any:
    if name == "container":
        return _container_numbers(given)
    if not isinstance(given, Sequence):
        raise InputError(f"{name} must be a list, not {type(given).__name__}")
    return [_obstacle_numbers(each) if name == "obstacles" else _material_numbers(each) for each in given]


def _obstacle_keys(row: Sequence[float]) -> Keys:
    shape = _SHAPES[int(row[0])]
    keys: dict[str, Any] = {"shape": shape, "centre": tuple(row[1:4])}
    if shape != "sphere":
        keys["normal" if shape == "plane" else "axis"] = tuple(row[4:7])
    return keys if shape == "plane" else {**keys, "diameter": 2 * row[7]}


def to_keys(numbers: Any, name: str) -> Any:
    if name == "container":
        shape, axis, diameter = numbers
        return {"shape": _SHAPES[shape], "axis": _AXES[axis], "diameter": diameter} if shape else None
    if name == "obstacles":
        return tuple(map(_obstacle_keys, numbers))
    return tuple({**({"inertia": inertia} if inertia else {}), "fixed": fixed} for inertia, fixed in numbers)


def read_only_keys(numbers: Any, name: str) -> Any:
    """So that an edit in place fails, and is not silently lost."""
    keys = to_keys(numbers, name)
    if name == "container":
        return keys and MappingProxyType(keys)
    return tuple(map(MappingProxyType, keys))


NAMES = ("container", "obstacles", "materials")
