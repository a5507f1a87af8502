"""Reading a result."""

import json
import operator
import os
import tomllib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, overload

import numpy as np

from carom import _core
from carom._arguments import PathLike, to_path
from carom._calls import call
from carom._reports import Reported
from carom.errors import InputError
from carom.frame import Frame
from carom.table import Table

_EVENT = np.dtype(
    [("time", "f8"), ("first", "i4"), ("second", "i4")]
    + [(f"{party}_v{axis}", "f8") for party in ("first", "second") for axis in "xyz"]
    + [("passage", "i4")],
    align=True,
)


class Result(Reported):
    """An H5MD file that Carom wrote, finished or not. It holds no file open, and needs no closing.

    The summary and the number of frames are those at the time of opening. Frames and tables are read when
    they are asked for.
    """

    def __init__(self, path: PathLike) -> None:
        self._open(to_path(path, "the result").absolute(), None)

    @classmethod
    def _with_summary(cls, path: Path, summary: dict[str, Any]) -> "Result":
        """For the simulation that writes the file, which need not read all its stages back."""
        result = cls.__new__(cls)
        result._open(path, summary)
        return result

    def _open(self, path: Path, summary: dict[str, Any] | None) -> None:
        self.path = path
        self._stamp = self._stamp_now()
        text, self._config, count = call(_core.read_head, path, summary is None)
        self.summary: dict[str, Any] = summary or json.loads(text)
        """As `carom run --json` prints it."""
        self.frames = Frames(self, range(count))
        """The stored frames of all stages."""
        stages = self.summary["stages"]
        self._ended = next((k + 1 for k in reversed(range(len(stages))) if stages[k]["finished"]), 0)
        self._last_ended = self._ended_stage(self.summary)

    def _ended_stage(self, summary: dict[str, Any]) -> str:
        """The last stage that had ended at the opening. With its wall-clock time, it tells runs apart."""
        return json.dumps(summary["stages"][max(self._ended - 1, 0) : self._ended])

    def __repr__(self) -> str:
        state = f"digest {self.digest}" if self.digest else "unfinished"
        return f"<carom.Result {self.path}: {self.summary['particles']} particles, {len(self.frames)} frames, {state}>"

    def _stamp_now(self) -> tuple[int, int] | None:
        status = self.path.stat() if os.path.exists(self.path) else None
        return status and (status.st_mtime_ns, status.st_size)

    def _same_file(self) -> Path:
        """The path, unless a later run has put other stages there."""
        if (stamp := self._stamp_now()) != self._stamp:
            if self._ended_stage(Result(self.path).summary) != self._last_ended:
                raise InputError(f"{self.path} has been written anew since it was opened: open it again")
            self._stamp = stamp
        return self.path

    def _stages(self, stage: str | int | None) -> list[str]:
        """The name of that stage, or else of all, the last first."""
        names = [each["name"] for each in self.summary["stages"]]
        if stage is None:
            return names[::-1]
        if isinstance(stage, str) and stage in names:
            return [stage]
        if isinstance(stage, int | np.integer) and -len(names) <= stage < len(names):
            return [names[stage]]
        raise InputError(f"{self.path} has no stage {stage!r}: it has {', '.join(names)}")

    @property
    def digest(self) -> str | None:
        """The hash of every final flight, or None if the run is unfinished."""
        digest: str | None = self.summary["digest"]
        return digest

    @cached_property
    def config(self) -> dict[str, Any]:
        """The config, with its overrides applied and its defaults spelled out."""
        return tomllib.loads(self._config)

    def table_names(self, stage: str | int | None = None) -> list[str]:
        """The measurements of a stage, by its name or index, or of any stage."""
        path = self._same_file()
        return sorted(
            {name for each in self._stages(stage) for name in call(_core.read_table_names, path, each)}
        )

    def table(self, name: str, stage: str | int | None = None) -> Table:
        """A measurement, "thermodynamics" or "collision_log", by default of the last stage that has it.

        "observables" has a row for each frame of all stages.
        """
        path = self._same_file()
        if name == "observables" and stage is None:
            return Table._from_parts(call(_core.read_observables, path))
        for each in self._stages(stage):
            if name == "collision_log" and (events := call(_core.read_events, path, each)) is not None:
                records, has_passages = events
                log = np.frombuffer(records, _EVENT)
                keys = [key for key in _EVENT.names or () if has_passages or key != "passage"]
                return Table(name, {key: log[key] for key in keys}, "Collision log", len(log))
            if name in call(_core.read_table_names, path, each):
                return Table._from_parts(call(_core.read_table, path, each, name))
        place = path if stage is None else f"stage {stage} of {path}"
        raise InputError(f"{place} has no table {name!r}: it has {', '.join(self.table_names(stage))}")

    def to_mdanalysis(self) -> Any:
        """An `MDAnalysis.Universe` of all frames. See `Frames.to_mdanalysis`."""
        return self.frames.to_mdanalysis()


class Frames(Sequence[Frame]):
    """Frames of a result. A slice reads nothing until its frames are asked for."""

    def __init__(self, result: Result, indices: Sequence[int]) -> None:
        self._result = result
        self._indices = indices

    def __len__(self) -> int:
        return len(self._indices)

    @overload
    def __getitem__(self, index: int) -> Frame: ...

    @overload
    def __getitem__(self, index: slice) -> "Frames": ...

    def __getitem__(self, index: int | slice) -> "Frame | Frames":
        if isinstance(index, slice):
            return Frames(self._result, self._indices[index])
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"there is no frame {index}: there are {len(self)}")
        return Frame._from_library(call(_core.read_frame, self._result._same_file(), self._indices[index]))

    def __repr__(self) -> str:
        return f"<carom.Frames: {len(self)} of {self._result.path}>"

    def of_stage(self, stage: str | int) -> "Frames":
        """Those of one stage, by its name or index."""
        number = self._result._stages(None)[::-1].index(self._result._stages(stage)[0])
        stages = self._result.table("observables")["stage"]
        return Frames(self._result, [index for index in self._indices if stages[index] == number])

    def to_mdanalysis(self) -> Any:
        """An `MDAnalysis.Universe` with the frames' own times, and unwrapped positions.

        Names, types, masses and radii are the last frame's; `ts.data["radii"]` has each frame's own.
        """
        from carom._mdanalysis import universe_of

        return universe_of(self, self._result.table("observables")["time"][list(self._indices)])
