"""Reading a sweep's folder."""

import csv
import json
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from carom._arguments import PathLike, to_path
from carom._reports import Reported
from carom.errors import InputError
from carom.results import Result
from carom.table import Table

_NEWEST_FORMAT = 1


def _column(cells: tuple[str, ...], is_text: bool) -> NDArray[Any]:
    if not is_text:
        for kind in (np.int64, np.float64):
            try:
                return np.array([cell or "nan" for cell in cells]).astype(kind)
            except (ValueError, OverflowError):
                continue
    # The apostrophe is there for spreadsheets.
    return np.array([re.sub(r"^'(?=\s*[=+@-])", "", cell) for cell in cells], dtype=str)


class Sweep(Reported):
    """The folder of a sweep, finished or not."""

    def __init__(self, path: PathLike) -> None:
        self.path = to_path(path, "the sweep").absolute()
        try:
            self.summary: dict[str, Any] = json.loads((self.path / "sweep.json").read_bytes())
            """What sweep.json holds."""
            is_newer = self.summary["format"] > _NEWEST_FORMAT
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise InputError(f"{self.path} is not a sweep's folder: its sweep.json cannot be read") from error
        if is_newer:
            raise InputError(f"{self.path} has format {self.summary['format']}, which needs a newer Carom")

    def __repr__(self) -> str:
        finished = sum(member["status"] == "finished" for member in self.members)
        return f"<carom.Sweep {self.path}: {finished} of {len(self.members)} members finished>"

    @property
    def members(self) -> list[dict[str, Any]]:
        """For each member: its swept "values", "replica", "seed", "file" and "status", then its summary."""
        return list(self.summary["members"])

    def result(self, member: int) -> Result:
        """Opens the result of a member, by its index."""
        return Result(self.path / self.summary["members"][member]["file"])

    def table(self, name: str = "averages") -> Table:
        """The "averages", with a row for each combination and stage; each member's "results"; or a measurement's
        curves, such as "rdf", averaged over the replicas.
        """
        files = {path.stem.removeprefix("curves_"): path for path in sorted(self.path.glob("curves_*.csv"))}
        files = {"averages": self.path / "averages.csv", "results": self.path / "results.csv", **files}
        if name not in list(files):
            raise InputError(f"a sweep has no table {name!r}: it has {', '.join(files)}")
        with files[name].open(encoding="utf-8-sig", newline="") as file:
            columns = list(zip(*csv.reader(file), strict=True))
        texts = ("stage", "file", "digest")
        return Table(name, {cells[0]: _column(cells[1:], cells[0] in texts) for cells in columns})
