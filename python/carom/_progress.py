"""The display of a long call's progress."""

import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias


class Progress(NamedTuple):
    """Where a call stands. Of several simulations it gives the means, and the sum of their collisions."""

    stage: str
    """The stage's name, or "random start" or "sweep"."""
    fraction: float
    """Of the stage, from 0 to 1."""
    time: float
    collisions: int
    seconds: float
    """Wall-clock time spent in the stage."""


ProgressLike: TypeAlias = bool | Callable[[Progress], object]


class Bar:
    """A bar on stderr that appears only if the call lasts, and is rarely redrawn in a log file."""

    def __init__(self) -> None:
        self._began = time.monotonic()
        self._bar: Any = None
        self._stage = ""

    def __call__(self, progress: Progress) -> None:
        if sys.stderr is None:
            return
        is_watched = sys.stderr.isatty() or "ipykernel" in sys.modules
        if time.monotonic() - self._began < (1 if is_watched else 10):
            return
        rate = f"{progress.collisions / progress.seconds:.3g} collisions/s" if progress.collisions else ""
        if progress.stage != self._stage:
            from tqdm import tqdm

            self.close()
            self._stage = progress.stage
            self._bar = tqdm(
                desc=progress.stage,
                total=1,
                initial=progress.fraction,
                postfix=rate,
                bar_format="{l_bar}{bar}| {remaining} left{postfix}",
                mininterval=0.2 if is_watched else 60,
                maxinterval=600,
                miniters=0,
                leave=False,
            )
        self._bar.set_postfix_str(rate, refresh=False)
        self._bar.update(min(progress.fraction, 1) - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
