"""The program's commands as functions."""

import os
from collections.abc import Mapping
from typing import Any

from carom import _core
from carom._arguments import ConfigLike, PathLike, to_config, to_options, to_path
from carom._calls import call, warn
from carom._progress import ProgressLike
from carom._toml import check_text
from carom.errors import RunError
from carom.results import Result
from carom.sweeps import Sweep


def run(
    config: ConfigLike,
    *,
    set: Mapping[str, Any] | None = None,
    output: PathLike | None = None,
    force: bool = False,
    resume: bool = False,
    device: str = "auto",
    threads: int | None = None,
    engine: str = "rounds",
    progress: ProgressLike = True,
) -> Result:
    """Runs every stage of a config and opens the result, as `carom run` does.

    Ctrl-C writes a checkpoint before it raises `KeyboardInterrupt`.

    Args:
        config: The path of a TOML file, or a dict of the same keys.
        set: Overrides by dotted key, such as `{"seed": 7, "stage.0.time": 5}`. None removes a key.
        output: The result. By default `output.file`, or the config's name with .h5md ("config" for a dict).
        force: Replace an existing result.
        resume: Start, resume or extend the result, or just open it, as `--continue` does.
        device: "auto", "cpu", "cuda" or "cuda:N".
        threads: CPU threads; by default as many as help.
        engine: "rounds" or "argmin". Like the device and the threads, it changes only the speed.
        progress: Whether a long call shows a bar; or a function, called with a `Progress` ten times a second.

    Raises:
        InputError: The config or an option was refused, and nothing was written.
        RunError: The run failed. What was stored stays readable.
    """
    options = to_options(output, force, resume, device, threads, engine)
    parsed = to_config(config, set, needs_stages=True)
    if parsed.has_sweep():
        warn("this is one run: only carom.sweep uses [sweep]")
    return Result(call(_core.run, parsed, options, progress=progress))


def sweep(
    config: ConfigLike,
    *,
    set: Mapping[str, Any] | None = None,
    output: PathLike | None = None,
    force: bool = False,
    resume: bool = False,
    device: str = "auto",
    threads: int | None = None,
    engine: str = "rounds",
    progress: ProgressLike = True,
    task: str | None = None,
) -> Sweep:
    """Runs every combination of the config's swept values, times its replicas, as `carom sweep` does.

    The arguments are those of `run`. `output` names a folder, and `task`, as "I/COUNT", does one share of
    the members. If any fails, the rest go on, and `RunError` is raised at the end.
    """
    options = to_options(output, force, resume, device, threads, engine)
    parsed = to_config(config, set, needs_stages=True)
    if "OMP_PLACES" in os.environ or os.environ.get("OMP_PROC_BIND", "false").lower() != "false":
        warn("OMP_PLACES or OMP_PROC_BIND binds all members to the same cores: start Python without them")
    share = None if task is None else check_text(task, "task")
    folder, counts = call(_core.sweep, parsed, share, options, progress=progress)
    made = Sweep(folder)
    members, failed = counts or (len(made.members), sum("error" in each for each in made.members))
    if failed:
        first = next((f": {each['file']}: {each['error']}" for each in made.members if "error" in each), "")
        raise RunError(f"{failed} of {members} members of {folder} failed{first}")
    return made


def open(path: PathLike) -> Any:
    """Opens a result as a `Result`, or a sweep's folder as a `Sweep`."""
    return Sweep(path) if os.path.isdir(to_path(path, "the result")) else Result(path)


def gpu_count() -> int:
    """The number of GPUs: 0 without a driver, or in a build without CUDA."""
    return _core.gpu_count()
