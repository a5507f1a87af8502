"""Named columns of equal length."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from carom._arrays import read_only
from carom._extras import require

if TYPE_CHECKING:
    from carom._core import _Table


class Table(Mapping[str, NDArray[Any]]):
    """A mapping from the names of columns to read-only arrays of one axis.

    In a measurement the abscissa comes first, and "g_error" holds the standard errors of "g". Those two
    cover all particles; a mixture adds columns such as "g[A-B]". NaN marks what is not known.
    """

    def __init__(
        self, name: str, columns: Mapping[str, NDArray[Any]], title: str = "", samples: int = 0
    ) -> None:
        self.name = name
        self.title = title
        self.samples = samples
        """How many samples went into a measurement."""
        self._columns = {key: read_only(values) for key, values in columns.items()}

    @classmethod
    def _from_parts(cls, parts: "_Table") -> "Table":
        name, title, samples, stored = parts
        columns = {}
        for key, series, values in stored:
            for k, label in enumerate(series or ["all"]):
                columns[key if k == 0 and label == "all" else f"{key}[{label}]"] = values[:, k]
        return cls(name, columns, title, samples)

    def __getitem__(self, column: str) -> NDArray[Any]:
        if column not in self._columns:
            raise KeyError(f"{self.name} has no column {column!r}: it has {', '.join(self)}")
        return self._columns[column]

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

    def __repr__(self) -> str:
        return f"<carom.Table {self.name}: {self.rows} rows of {', '.join(self)}>"

    @property
    def rows(self) -> int:
        """The length of each column."""
        return len(next(iter(self.values()), ()))

    def to_pandas(self) -> Any:
        """A `pandas.DataFrame` with the same columns."""
        return require("pandas").DataFrame(self._columns, copy=True)
