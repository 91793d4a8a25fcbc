"""The rows of a query, a report or a comparison."""

from __future__ import annotations

import importlib.util
import shutil
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal

from . import _native

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow

PLAIN = str.maketrans({"─": "-", "█": "#", "→": "->", **dict.fromkeys("▏▎▍▌▋▊▉", "|")})


class Result:
    """Rows in memory, which can be read any number of times.

    It prints as the terminal does, and draws in a notebook. Anything that takes an Arrow stream takes it.
    """

    def __init__(self, rows: _native.Rows) -> None:
        self._rows = rows
        self._unfetched = self._each(rows)

    @property
    def columns(self) -> list[str]:
        """The names of the columns."""
        return self._rows.columns()

    def fetchall(self) -> list[tuple[Any, ...]]:
        """A tuple of Python's values for every row, whatever `fetchone` has given. NULL is None."""
        return list(self)

    def fetchone(self) -> tuple[Any, ...] | None:
        """The next row, or None after the last."""
        return next(self._unfetched, None)

    def arrow(self) -> pyarrow.Table:
        """A pyarrow table that shares this result's memory."""
        import pyarrow

        return pyarrow.table(self)

    def pl(self) -> polars.DataFrame:
        """A polars frame."""
        import polars

        return polars.DataFrame(self)

    def df(self) -> pandas.DataFrame:
        """A pandas frame. For many rows it is much faster if pyarrow is installed."""
        import pandas

        if importlib.util.find_spec("pyarrow"):
            return self.arrow().to_pandas()
        return pandas.DataFrame(self.fetchall(), columns=self.columns)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._rows.stream()

    @staticmethod
    def _each(rows: _native.Rows) -> Iterator[tuple[Any, ...]]:
        for batch in range(rows.batch_count()):
            yield from rows.tuples(batch)

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        return self._each(self._rows)

    def __len__(self) -> int:
        return self._rows.count()

    def __repr__(self) -> str:
        width = shutil.get_terminal_size(fallback=(0, 0)).columns
        text = self._rows.text(min(width, 10_000)).rstrip("\n")
        # On Windows, output that goes to a file or to CI has a code page with no lines or bars.
        encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
        if "─".encode(encoding, "ignore") and "▏".encode(encoding, "ignore"):
            return text
        return text.translate(PLAIN).encode(encoding, "replace").decode(encoding)

    def _repr_html_(self) -> str:
        return self._rows.html()


class Comparison(Result):
    """A row per layer or operator type. It prints the verdict in words."""

    outcome: Literal["pass", "fail", "undecided"] | None
    """What the gate decided, if there was one."""
