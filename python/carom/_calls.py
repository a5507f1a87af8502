"""What surrounds each call that lets go of the GIL: its messages, its progress and its errors."""

import atexit
import inspect
import logging
import re
import threading
import time
import warnings
from collections.abc import Callable
from typing import Any, TypeVar

from carom._progress import Bar, Progress, ProgressLike
from carom.errors import CaromWarning, InputError

T = TypeVar("T")

_logger = logging.getLogger("carom")
_callers: list[threading.Thread] = []
_exiting = threading.Event()


def warn(message: str) -> None:
    """Warns at the user's line. Python shows a text once for each line, so a loop of stages does not flood."""
    level, frame = 1, inspect.currentframe()
    while frame is not None and frame.f_globals.get("__package__") == "carom":
        level, frame = level + 1, frame.f_back
    warnings.warn(re.sub(r"^stage stage\d+: ", "a stage: ", message), CaromWarning, stacklevel=level)


@atexit.register
def _end_calls() -> None:
    """A daemon thread that came back from C++ while Python shuts down would abort the process."""
    _exiting.set()
    while any(caller.is_alive() for caller in list(_callers)):
        time.sleep(0.01)


def _check_exit() -> None:
    if _exiting.is_set() and threading.current_thread().daemon:
        raise SystemExit


def call(function: Callable[..., T], *arguments: Any, progress: ProgressLike = False) -> T:
    """Calls a function of `_core` whose last argument is `tick`."""
    if not isinstance(progress, bool) and not callable(progress):
        raise InputError(f"progress must be True, False or a function, not {type(progress).__name__}")
    bar = Bar()
    show = (bar if progress else None) if isinstance(progress, bool) else progress

    def tick(messages: list[tuple[bool, str]], state: tuple[str, float, float, int, float] | None) -> None:
        _check_exit()
        # Simulations that run together tend to say the same.
        for is_warning, text in dict.fromkeys(messages):
            if is_warning:
                warn(text)
            else:
                _logger.info(text)
        if state is not None and show is not None:
            show(Progress(*state))

    caller = threading.current_thread()
    try:
        _callers.append(caller)
        _check_exit()
        return function(*arguments, tick)
    except InputError as error:
        if re.search("--(continue|force|output)", str(error)):
            error.add_note(
                "In Python, --continue, --force and --output are resume=True, force=True and output=."
            )
        raise
    finally:
        _callers.remove(caller)
        bar.close()
