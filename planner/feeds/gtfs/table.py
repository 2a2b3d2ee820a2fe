"""CSV tables, from a feed or from a user, with typed access to their columns and a record of their faults."""

import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from planner.base import limits
from planner.base.arrays import NONE
from planner.base.errors import FeedError, LimitError
from planner.base.parsing import Document
from planner.base.terminal import log
from planner.feeds.files import File
from planner.feeds.gtfs import values
from planner.feeds.gtfs.columns import decoded
from planner.feeds.gtfs.problems import FeedProblem
from planner.feeds.gtfs.reader import Reader
from planner.feeds.gtfs.values import Parser

UNKNOWN = -2  # a time that cannot be read, or a reference to nothing. An empty time or reference is NONE

_ONLY_EMPTY = pd.CategoricalDtype(pd.Index([""], dtype="str"))  # of a column that the file lacks
_EXPECTED: dict[Parser, str] = {
    values.number: "a number",
    values.whole: "a whole number, with no thousands separator",
    values.seconds: "a time such as 08:05:00",
    values.day: "a date with the year first, such as 20260304",
}


@dataclass
class Table:
    """Text columns indexed by line number. A column that the file lacks reads as empty.

    Columns are categorical: each row holds a *code*, the index of its text among the column's distinct values. An
    argument named `rows` is a boolean mask.
    """

    label: str  # the file's name in messages
    frame: pd.DataFrame
    problems: list[FeedProblem]
    unread: Sequence[str] = ()  # the columns that nothing uses
    filler_lines: Sequence[int] = ()  # blank rows and repeated headers, which are left out
    delimiter: str = ","

    def __len__(self) -> int:
        return len(self.frame)

    def column(self, name: str) -> pd.Categorical:
        if name in self.frame:
            return self.frame[name].array
        return pd.Categorical.from_codes(np.zeros(len(self), np.int8), dtype=_ONLY_EMPTY)

    def text(self, name: str) -> np.ndarray:
        column = self.column(name)
        return column.categories.to_numpy(object)[column.codes]

    def strings(self, name: str) -> Any:
        """Like `text`, but as a pandas string array, which avoids a Python object for each row."""
        column = self.column(name)
        return column.categories.array.take(column.codes)

    def given(self, name: str) -> np.ndarray:
        """A mask of the rows in which the column is not empty."""
        if name not in self.frame:
            return np.zeros(len(self), bool)
        return ~self.rows_with(name, np.asarray(self.column(name).categories == ""))

    def rows_with(self, name: str, marked: np.ndarray) -> np.ndarray:
        """Turns a mask of the column's codes into a mask of rows. If no code is marked, the rows are not scanned."""
        return decoded(marked, self.column(name).codes) if marked.any() else np.zeros(len(self), bool)

    def parse(self, name: str, parser: Parser, empty: float, dtype: Any = np.int32, bad: float | None = None) -> Any:
        """A column as numbers. An unreadable value is reported and becomes `bad`; without `bad` it is an error."""
        if name not in self.frame:
            return np.full(len(self), np.array(empty).astype(dtype))
        column = self.column(name)
        is_empty = column.categories == ""
        parsed = np.where(is_empty, empty, parser(column.categories))
        unreadable = np.isnan(parsed) & ~is_empty
        if parser is values.seconds and (late := self.rows_with(name, parsed > limits.HOURS * 3600)).any():
            raise LimitError(f"{self.describe(late, name)} is past the limit of {limits.HOURS} hours.")
        if np.issubdtype(dtype, np.integer):
            if bad is None and (large := self.rows_with(name, parsed > np.iinfo(dtype).max)).any():
                raise LimitError(f"{self.describe(large, name)} is past the limit of {np.iinfo(dtype).max:,}.")
            unreadable |= parsed > np.iinfo(dtype).max
        if (rows := self.rows_with(name, unreadable)).any():
            # If most values are unreadable, the column is in a wrong format, which is always an error.
            if bad is None or rows.sum() > self.given(name).sum() / 2:
                raise FeedError(f"{self.describe(rows, name)} is not {_EXPECTED[parser]}.")
            self.report(rows, f"{name} cannot be read", name)
        return decoded(np.where(unreadable, bad or 0, parsed).astype(dtype), column.codes)

    def flag(self, name: str) -> np.ndarray:
        """A column of small whole numbers, with 0 for an empty or unreadable value."""
        return self.parse(name, values.whole, 0, np.int8, bad=0)

    def choice(self, name: str, highest: int) -> np.ndarray:
        """A column of an enumeration from 0 to `highest`. Any other value is reported, and read as 0."""
        flags = self.flag(name)
        if flags.max(initial=0) <= highest:
            return flags
        self.report(flags > highest, f"unknown {name}, read as 0", name)
        return np.where(flags > highest, 0, flags)

    def lookup(self, name: str, ids: Any) -> np.ndarray:
        """For each row, the position of its value in `ids`: NONE if the value is empty, UNKNOWN if `ids` lacks it."""
        if name not in self.frame or not len(self):
            return np.full(len(self), NONE, np.int32)
        return self.positions(name, ids)[self.column(name).codes]

    def positions(self, name: str, ids: Any) -> np.ndarray:
        """Like `lookup`, but for each of the column's codes, so the result stays valid after rows are skipped."""
        column, ids = self.column(name), pd.Index(ids, dtype="str")
        is_empty = column.categories == ""
        if is_empty.all():  # a column that the file lacks: do not hash the many ids for nothing
            return np.full(len(is_empty), NONE, np.int32)
        found = positions_among(column.categories, ids)
        if (is_missing := (found < 0) & ~is_empty).any():
            found[is_missing] = positions_among(values.plain_ids(column.categories[is_missing]), ids)
        return np.where(is_empty, NONE, np.where(found < 0, UNKNOWN, found)).astype(np.int32)

    def describe(self, rows: np.ndarray, name: str) -> str:
        line, example = self._first(rows, name)
        return f"{self.label} line {line}: {example}"

    def report(self, rows: np.ndarray, kind: str, name: str) -> None:
        if rows.any():
            self.problems.append(
                FeedProblem.on_lines(kind, self.label, self.frame.index[rows], self._first(rows, name)[1])
            )

    def skip(self, rows: np.ndarray, kind: str, name: str) -> "Table":
        self.report(rows, f"{kind}, skipped", name)
        return self.only(~rows)

    def only(self, rows: np.ndarray) -> "Table":
        return self if rows.all() else replace(self, frame=self.frame[rows])

    def distinct(self, key: str | None = None) -> "Table":
        """The table without duplicate rows. If different rows share a `key`, the first is kept."""
        if not len(self):
            return self
        if key and np.bincount(self.column(key).codes).max() == 1 and self.given(key).all():
            return self
        table = self.skip(self.frame.duplicated().to_numpy(), "duplicate row", self.frame.columns[0])
        if key:
            table = table.skip(~table.given(key), f"row with no {key}", key)
            table = table.skip(table.frame[key].duplicated().to_numpy(), f"second row for one {key}", key)
        return table

    def _first(self, rows: np.ndarray, name: str) -> tuple[int, str]:
        row = int(rows.argmax())
        return int(self.frame.index[row]), f"{name} {self.column(name)[row][:80]!r}"


def positions_among(texts: pd.Index | pd.Series, ids: pd.Index | pd.Series) -> np.ndarray:
    """The position of each text in `ids`, or NONE."""
    return (
        pc.index_in(pa.array(texts, pa.large_string()), pa.array(ids, pa.large_string()))
        .fill_null(NONE)
        .to_numpy()
        .copy()
    )


@dataclass
class Tables:
    """Reads the tables of one feed, each when it is asked for."""

    files: dict[str, File]
    prefix: str = ""  # goes before file names in messages
    advance: Callable[[float], None] = lambda amount: None  # moves the progress bar on by so many bytes
    encoding: str | None = None  # the encoding of any file that is not Unicode
    problems: list[FeedProblem] = field(default_factory=list)
    unread: dict[str, list[str]] = field(default_factory=dict)  # the columns of each file that nothing uses
    opened: set[str] = field(default_factory=set)

    def read_or_ignore(self, name: str, required: str, optional: str = "") -> Table:
        """Like `read`, but an unreadable file is reported and read as empty. Use it for files that are not vital."""
        try:
            return self.read(name, required, optional)
        except FeedError as error:
            label = f"{self.prefix}{name}.txt"
            self.problems.append(FeedProblem("file that cannot be read, ignored", 1, label, 1, str(error)))
            return Table(label, pd.DataFrame(), self.problems)

    def read(self, name: str, required: str, optional: str = "", needed: bool = False) -> Table:
        """Reads the columns listed, with spaces between, in `required` and `optional`.

        A missing file gives an empty table, or an error if it is `needed`.
        """
        file = self.files.get(name)
        label = self.prefix + (PurePosixPath(file.name).name if file else f"{name}.txt")
        frame = pd.DataFrame()
        if file:
            self.opened.add(name)
            reader = Reader(file, label, self.problems, self.advance, encoding=self.encoding)
            frame = reader.read(required.split(), optional.split())
            self.unread[label] = reader.unread
        if needed and frame.empty:
            raise FeedError(f"{label} is {'empty' if file else 'missing'}, and a timetable needs it.")
        return Table(label, frame, self.problems)


def read_csv(
    file: Document, required: str, optional: str, aliases: Mapping[str, str], encoding: str | None = None
) -> Table:
    """Reads a user's own table. Any format that a feed may have is accepted, but an ambiguous row is an error."""
    name, content = file
    source = File(name, len(content), lambda: io.BytesIO(content))
    reader = Reader(source, name, [], lambda amount: None, aliases, encoding, strict=True)
    frame = reader.read(required.split(), optional.split())
    if frame.empty:
        raise FeedError(f"{name} has no rows under a header with {' and '.join(required.split())}.")
    for problem in reader.problems:
        log.warning(
            f"{name} is not Unicode, and was read as {problem.encoding} (line {problem.line}: {problem.example}). "
            "If that looks wrong, give another encoding."
        )
    return Table(name, frame, [], reader.unread, reader.filler_lines, reader.delimiter)
