"""The outcome of one stage of a `Simulation`."""

import json
from functools import cached_property
from typing import Any

from carom import _core
from carom.errors import InputError
from carom.table import Table


class Stage:
    """What one stage gave."""

    def __init__(self, core: _core.Stage) -> None:
        self._core = core

    def __repr__(self) -> str:
        return "<carom.Stage {name}: time {time:.9g}, {collisions} collisions>".format_map(self.summary)

    def __getstate__(self) -> dict[str, Any]:
        return {"summary": self.summary, "tables": self.tables}

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The stage's entry in a run's summary, such as `summary["Z"]["mean"]`."""
        summary: dict[str, Any] = json.loads(self._core.summary())["stages"][0]
        return summary

    @cached_property
    def tables(self) -> dict[str, Table]:
        """Its measurements and "thermodynamics", by name."""
        return {table.name: table for table in map(Table._from_parts, self._core.tables())}

    def table(self, name: str) -> Table:
        """One of `tables`."""
        if name not in list(self.tables):
            raise InputError(
                f"stage {self.summary['name']} has no table {name!r}: it has {', '.join(self.tables)}"
            )
        return self.tables[name]
