"""Python's values as TOML, so that the config reader alone knows the keys and checks them."""

import json
import numbers
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from carom.errors import InputError

# The config reader's limits. A list that holds itself, or a huge range, must end here already.
MOST_NESTING = 32
MOST_BYTES = 1 << 20


def check_text(text: str, what: str) -> str:
    """Refuses what is not a string, or has no UTF-8 form."""
    if not isinstance(text, str):
        raise InputError(f"{what} must be text, not {type(text).__name__}")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError(f"{what} is not valid Unicode: {text!r}") from None
    return text


def _string(text: str, what: str) -> str:
    return json.dumps(check_text(text, what), ensure_ascii=False).replace("\x7f", "\\u007f")


def _entries(table: Mapping[str, Any], where: str, depth: int) -> list[str]:
    entries = []
    for key, item in table.items():
        quoted = _string(key, f"a key of {where}" if where else "a key")
        if item is not None:
            entries.append(f"{quoted} = {value(item, f'{where}.{key}' if where else key, depth)}")
    return entries


def value(item: Any, where: str, depth: int = 0) -> str:
    """One line of TOML. `where` names the item in messages."""
    if isinstance(item, bool | np.bool_):
        return "true" if item else "false"
    if isinstance(item, numbers.Integral):
        if not -(2**63) <= int(item) < 2**63:
            raise InputError(f"{where} is an integer of more than 63 bits")
        return str(int(item))
    if isinstance(item, numbers.Real):
        return repr(float(item))
    if isinstance(item, str | os.PathLike):
        return _string(os.fsdecode(item), where)
    if depth >= MOST_NESTING:
        raise InputError(f"{where} is nested deeper than the limit of {MOST_NESTING}")
    if isinstance(item, Mapping):
        return "{" + ", ".join(_entries(item, where, depth + 1)) + "}"
    if isinstance(item, np.ndarray) and item.ndim == 0:
        return value(item.item(), where, depth + 1)
    if isinstance(item, Sequence | np.ndarray) and not isinstance(item, bytes | bytearray):
        parts, size = [], 0
        for index, each in enumerate(item):
            parts.append(value(each, f"{where}.{index}", depth + 1))
            size += len(parts[-1]) + 1
            if max(size, len(item)) > MOST_BYTES:
                raise InputError(f"{where} is longer than the limit of {MOST_BYTES} bytes for a config")
        return "[" + ",".join(parts) + "]"
    raise InputError(f"{where} must be a number, text, a list or a dict, not {type(item).__name__}")


def document(table: Mapping[str, Any]) -> str:
    """A line for each key. Keys whose value is None are left out."""
    return "\n".join(_entries(table, "", 0))
