"""Configs and options, from what a caller gives to what the library takes."""

import numbers
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

from carom import _core, _toml
from carom._calls import warn
from carom.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]
ConfigLike: TypeAlias = PathLike | Mapping[str, Any]


def to_path(path: PathLike, what: str) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"{what} must be a path, not {type(path).__name__}")
    name = os.fsdecode(path)
    if not name or "\0" in name:
        raise InputError(f"{what} must be a path, and {name!r} is none")
    return Path(os.path.expanduser(name))


def to_overrides(settings: Mapping[str, Any] | None) -> list[str]:
    """As the program's --set takes them."""
    if settings is None:
        return []
    if not isinstance(settings, Mapping):
        raise InputError(f"set must be a dict, such as {{'seed': 7}}, not {type(settings).__name__}")
    return [
        _toml.check_text(key, "a key of set") + "=" + ("" if item is None else _toml.value(item, key))
        for key, item in settings.items()
    ]


def to_config(config: ConfigLike, settings: Mapping[str, Any] | None, needs_stages: bool) -> _core.Config:
    if isinstance(config, Mapping):
        path, text = Path("config"), _toml.document(config)
    elif isinstance(config, str | os.PathLike):
        path, text = to_path(config, "the config"), None
    else:
        raise InputError(f"the config must be a path or a dict, not {type(config).__name__}")
    parsed = _core.read_config(path, text, to_overrides(settings), needs_stages)
    for message in parsed.warnings():
        warn(message)
    return parsed


def to_options(
    output: PathLike | None, force: bool, resume: bool, device: str, threads: int | None, engine: str
) -> _core.Options:
    for name, flag in (("force", force), ("resume", resume)):
        if not isinstance(flag, bool):
            raise InputError(f"{name} must be True or False, not {flag!r}")
    if force and resume:
        raise InputError("force and resume exclude each other")
    if _toml.check_text(engine, "engine") not in ("rounds", "argmin"):
        raise InputError(f"engine {engine}: the engines are rounds and argmin")
    if threads is not None and not (isinstance(threads, numbers.Integral) and threads >= 1):
        raise InputError(f"threads must be a whole number from 1 on, not {threads!r}")
    # OpenMP ends the process if it cannot make its threads, and more than the cores gain nothing.
    usable = min(int(threads or 0), os.cpu_count() or 1)
    path = None if output is None else to_path(output, "output")
    return _core.make_options(
        _toml.check_text(device, "device"), usable, engine == "argmin", path, force, resume
    )
