"""Reads one CSV file into columns of clean text, whatever its encoding, delimiter and faults of quoting."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import IO, Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from planner.base import limits
from planner.base.errors import FeedError, LimitError
from planner.base.memory import release_memory
from planner.feeds.files import File
from planner.feeds.gtfs.columns import Column, categorical, decoded
from planner.feeds.gtfs.problems import FeedProblem
from planner.feeds.gtfs.quoting import Quoting
from planner.feeds.gtfs.streams import CheckedStream, SuspectQuotes, TextsStream, encoding_of, is_unicode

_SAMPLE_BYTES = 8 << 20  # the encoding and the header are detected from this much of the file
_BLOCK_BYTES = 2 << 20  # twice the longest line
_MANY_ROWS = 10**5  # a smaller table frees too little memory to be worth the time of handing it back
_HEADER_SEARCH_LINES = 50  # the header must be within this many lines of the top
_SAMPLE_ROWS = 200  # the usual number of values in a row is taken from this many rows
_PADDED_QUOTES = r'^\s+"(.*)"\s*$'
_MENDED = "row with wrong or missing quotes, mended"
_UNMENDED = "row whose quotes leave its values in doubt, skipped"


class _Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]

    @property
    def width(self) -> int:
        """How many columns there are, up to the last that has a name."""
        return max(position for position, name in enumerate(self.names, 1) if name)


class MissingColumns(FeedError):
    """No line of the file names all the required columns. `extra["columns"]` lists what the closest line lacks."""


@dataclass
class Reader:
    """Reads the wanted columns of one file."""

    file: File
    label: str  # the file's name in messages
    problems: list[FeedProblem]
    advance: Callable[[float], None]
    aliases: Mapping[str, str] = field(default_factory=dict)  # other names of the columns
    encoding: str | None = None  # used only if the file is not Unicode
    strict: bool = False  # a row whose values may be under the wrong columns is an error, and not just reported
    unread: list[str] = field(default_factory=list)
    filler_lines: Sequence[int] = ()
    delimiter: str = ","
    _misquoted: dict[str, dict[int, str]] = field(default_factory=dict)  # kind of problem -> line -> row's text

    def read(self, required: Sequence[str], optional: Sequence[str] | None) -> pd.DataFrame:
        """Categorical columns, indexed by line number. If `optional` is None, every uniquely named column is read."""
        with self.file.open() as stream:
            sample = _next_sample(stream)
        encoding = encoding_of(sample, self.encoding)
        text = sample[: 2 * limits.LINE_BYTES].decode(encoding, "replace")
        if not re.search("[\r\n]", text.strip("\ufeff \t\r\n")):  # nothing, or a header alone
            return pd.DataFrame()
        header = self._header(text, required)
        self.delimiter = header.delimiter
        if optional is None:
            optional = [name for name in header.names if name and header.names.count(name) == 1]
        wanted = [name for name in header.names if name in (*required, *optional)]
        self.unread = [name for name in header.names if name and name not in wanted]
        if twice := [name for name in wanted if wanted.count(name) > 1]:
            raise FeedError(f"{self.label} line {header.line}: there are two columns named {twice[0]}.")
        rows = re.split("\r\n|\r|\n", text.rstrip(), maxsplit=header.line + _SAMPLE_ROWS)[header.line :]
        if not rows:
            return pd.DataFrame()
        try:
            quoting = Quoting(header.delimiter, header.names, rows[:_SAMPLE_ROWS])
            try:
                frame = self._frame(header, wanted, encoding, quoting)
            except (pa.ArrowInvalid, UnicodeError):
                # The first non-ASCII text may lie past the sample. Scanning ahead would unpack every big file twice.
                encoding = encoding_of(self._first_sample_beyond_ascii(), self.encoding)
                frame = self._frame(header, wanted, encoding, quoting)
        except (pa.ArrowInvalid, UnicodeError, csv.Error) as error:
            raise self._unreadable(str(error), encoding) from error
        if not is_unicode(encoding):
            self._report_encoding(frame, encoding)
        for kind, texts in self._misquoted.items():
            self.problems.append(
                FeedProblem.on_lines(kind, self.label, sorted(texts), repr(texts[min(texts)].strip()[:80]))
            )
        return frame

    def _first_sample_beyond_ascii(self) -> bytes:
        with self.file.open() as stream:
            while sample := _next_sample(stream):
                if not sample.isascii() or b"\0" in sample:
                    break
        return sample

    def _report_encoding(self, frame: pd.DataFrame, encoding: str) -> None:
        """Reports the encoding with a non-ASCII value, from which the user can tell whether it is right."""
        for name, column in frame.items():
            texts = column.cat.categories
            affected = column[column.isin(texts[texts.str.contains(r"[^\x00-\x7f]")])]
            if len(affected):
                kind, example = f"file that is not Unicode, read as {encoding}", f"{name} {affected.iloc[0][:80]!r}"
                self.problems.append(FeedProblem(kind, 1, self.label, int(affected.index[0]), example, encoding))
                return

    def _header(self, text: str, required: Sequence[str]) -> _Header:
        """The first line that names the required columns, whatever stands above it."""
        best = (list(required), 1)
        for number, line in enumerate(
            re.split("\r\n|\r|\n", text, maxsplit=_HEADER_SEARCH_LINES)[:_HEADER_SEARCH_LINES], 1
        ):
            limits.check(len(line), limits.LINE_BYTES, f"Characters in {self.label} line {number}")
            for delimiter in ",;\t|":
                cells = next(csv.reader([line.lstrip("\ufeff")], delimiter=delimiter, skipinitialspace=True), [])
                cells = self._renamed([column_name(cell) for cell in cells])
                missing = [name for name in required if name not in cells]
                if not missing:
                    return _Header(number, delimiter, cells)
                if len(missing) < len(best[0]):
                    best = (missing, number)
        missing, number = best
        message = f"{self.label} line {number}: the header has no column {', '.join(missing)}."
        raise MissingColumns(message, columns=missing)

    def _renamed(self, names: list[str]) -> list[str]:
        """Replaces aliases by column names. If a column is there under its own name or an earlier alias, that wins."""
        for alias, name in self.aliases.items():
            if name not in names:
                names = [name if each == alias else each for each in names]
        return names

    def _frame(self, header: _Header, wanted: list[str], encoding: str, quoting: Quoting) -> pd.DataFrame:
        """Parses the file directly if its quotes are sound. Otherwise mends it line by line, which is far slower."""
        self._misquoted = {}
        is_bytewise = len('",'.encode(encoding)) - len('"'.encode(encoding)) == 1  # UTF-16 and UTF-32 are not
        with self.file.open() as stream, suppress(SuspectQuotes):
            checked = CheckedStream(stream, self.advance, lambda lines: is_bytewise and quoting.are_sound(lines))
            return self._rows(checked, header, wanted, encoding, quoting)
        with self.file.open() as stream:
            lines = _lines(io.TextIOWrapper(stream, encoding, newline=""), self.label)
            return self._rows(TextsStream(self._mended(lines, header, quoting)), header, wanted, "utf-8", quoting)

    def _mended(self, lines: Iterator[str], header: _Header, quoting: Quoting) -> Iterator[str]:
        yield from islice(lines, header.line)
        for line, row in enumerate(quoting.rows(lines), header.line + 1):
            if row.is_sound:
                yield row.written
            elif self.strict:
                raise FeedError(
                    f"{self.label} line {line}: a quote is opened and not closed, or one inside a value is not doubled."
                )
            else:
                values = quoting.likeliest_values(row.written)
                self._misquoted.setdefault(_MENDED if values else _UNMENDED, {})[line] = row.written
                yield quoting.line_of(values or [""] * quoting.width)

    def _rows(
        self, stream: io.RawIOBase, header: _Header, wanted: list[str], encoding: str, quoting: Quoting
    ) -> pd.DataFrame:
        ragged: dict[int, str] = {}

        def set_aside(row: pyarrow.csv.InvalidRow) -> str:
            ragged[row.number] = row.text
            return "skip"

        names = [name if name in wanted else f"#{index}" for index, name in enumerate(header.names)]
        unnamed = names[header.width :]
        chunks = {name: Column() for name in (names if self.strict else wanted + unnamed)}
        count = 0
        batches = pyarrow.csv.open_csv(
            stream,
            pyarrow.csv.ReadOptions(
                use_threads=False,  # with threads, a ragged row comes without its number
                block_size=_BLOCK_BYTES,
                skip_rows=header.line,
                column_names=names,
                encoding=encoding.removesuffix("-sig"),  # Arrow skips UTF-8's signature itself, and far quicker
            ),
            pyarrow.csv.ParseOptions(
                delimiter=header.delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(chunks, pa.string()), include_columns=list(chunks)),
        )
        for batch in _read_ahead(batches):
            count += len(batch)
            limits.check(count + len(ragged), limits.ROWS, f"Rows in {self.label}")
            for name, column in chunks.items():
                column.add(batch[name])
        lines = pd.RangeIndex(header.line + 1, header.line + 1 + count + len(ragged))
        order = None
        cells = {line: self._cells(line, text, quoting) for line, text in ragged.items()}
        if ragged:
            for name, column in chunks.items():
                position = names.index(name)
                texts = [row[position] if position < len(row) else "" for row in cells.values()]
                column.add(pa.array(texts, pa.string()))
            order = np.argsort(np.concatenate([lines.difference(pd.Index(list(ragged))), list(ragged)]))
        columns = {}
        for name in list(chunks):
            if count > _MANY_ROWS:  # joining a column's blocks copies them, so what has been freed must go first
                release_memory()
            columns[name] = self._clean(chunks.pop(name), order)
        if count > _MANY_ROWS:
            release_memory()
        frame = pd.DataFrame(columns, index=lines, copy=False)
        titles = dict(zip(names, header.names, strict=True))
        filler = _filler(frame if self.strict else frame[wanted], titles)
        if filler.any():
            self.filler_lines = lines[filler].tolist()
            frame = frame[~filler].apply(lambda column: column.cat.remove_unused_categories())
        self._check_widths(frame[unnamed], cells, header)
        return frame[wanted]

    def _cells(self, line: int, text: str, quoting: Quoting) -> list[str]:
        """The values of a row that has too many or too few. The cause may be a name with an unquoted comma."""
        limits.check(len(text), limits.LINE_BYTES, f"Characters in {self.label} line {line}")
        cells = next(csv.reader([text], delimiter=quoting.delimiter, skipinitialspace=True), [])
        if self.strict or len(cells) <= quoting.width:
            return cells
        values = quoting.likeliest_values(text)
        if values is None or len(values) != quoting.width:
            return cells
        self._misquoted.setdefault(_MENDED, {})[line] = text
        return values

    def _check_widths(self, unnamed: pd.DataFrame, ragged: dict[int, list[str]], header: _Header) -> None:
        """Reports or refuses rows with a delimiter too many or too few, which shifts values to the wrong columns."""
        surplus: dict[int, str] = {}  # by line, the first value beyond the last named column
        for name in reversed(unnamed.columns):
            surplus |= unnamed.loc[unnamed[name] != "", name].to_dict()
        for line, cells in ragged.items():
            if extra := [cell.strip() for cell in cells[header.width :] if cell.strip()]:
                surplus[line] = extra[0]
        widths = {line: len(cells) for line, cells in ragged.items() if line in unnamed.index or line in surplus}
        for line, value in sorted(surplus.items()):
            if self.strict or re.fullmatch(r"[-\d.]+", value):
                raise self._shifted(line, widths.get(line, len(header.names)), header)
        if surplus:
            line = min(surplus)
            kind = "text beyond the last column, ignored"
            self.problems.append(FeedProblem.on_lines(kind, self.label, sorted(surplus), surplus[line]))
        if len(widths) == len(unnamed) and len(set(widths.values())) == 1:
            return  # every row has the same width, as with a trailing delimiter, so nothing has shifted
        if uneven := [line for line, width in widths.items() if width != header.width and line not in surplus]:
            line = uneven[0]
            if self.strict:
                raise self._shifted(line, widths[line], header)
            kind = "row with too few or too many values, read from the left"
            example = f"{widths[line]} values under {header.width} columns"
            self.problems.append(FeedProblem.on_lines(kind, self.label, uneven, example))

    def _shifted(self, line: int, width: int, header: _Header) -> FeedError:
        advice = f"Put quotes round any value that holds a {header.delimiter!r}."
        if width < header.width:
            advice = f"Keep the {header.delimiter!r} of a value that is empty."
        return FeedError(f"{self.label} line {line}: {width} values under {header.width} columns. {advice}")

    def _clean(self, column: Column, order: np.ndarray | None) -> pd.Categorical:
        """Each distinct value is cleaned once, however many rows hold it."""
        values, codes = column.finish()
        codes = codes if order is None else codes[order]
        longest = pc.max(pc.binary_length(values)).as_py() or 0
        limits.check(longest, limits.LINE_BYTES, f"Bytes in a line of {self.label}")
        if pc.any(pc.match_substring_regex(values, r'^\s+"|[\r\n\x00\x1a]')).as_py():
            unquoted = pc.replace_substring(pc.replace_substring_regex(values, _PADDED_QUOTES, r"\1"), '""', '"')
            cleaned = pc.if_else(pc.match_substring_regex(values, _PADDED_QUOTES), unquoted, values)
            cleaned = pc.utf8_trim_whitespace(pc.replace_substring_regex(cleaned, r"[\r\n\x00\x1a]+", " "))
        else:
            cleaned = pc.utf8_trim_whitespace(values)
        if not cleaned.equals(values):  # values that differed may now be the same
            distinct = cleaned.dictionary_encode()
            values, codes = distinct.dictionary, decoded(distinct.indices.to_numpy(), codes)
        return categorical(codes, values)

    def _unreadable(self, cause: str, encoding: str) -> FeedError | LimitError:
        if "straddl" in cause or "field limit" in cause:
            return _too_long(self.label)
        if "UTF8" in cause or "codec" in cause:
            return FeedError(f"{self.label} is not {encoding} throughout. Save it as UTF-8. ({cause})")
        return FeedError(f"{self.label} cannot be read as a table: {cause}")


def _read_ahead(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """The batches, each parsed in another thread while the one before it is in use."""
    with ThreadPoolExecutor(1) as parser:
        coming = parser.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = parser.submit(next, batches, None)
            yield batch


def _next_sample(stream: IO[bytes]) -> bytes:
    """The next sample of the stream. It runs to the end of a line, so that no character is cut in two."""
    return stream.read(_SAMPLE_BYTES) + stream.readline(limits.LINE_BYTES)


def column_name(title: str) -> str:
    """The normal form of a title in a header: `Stop Name` becomes `stop_name`."""
    return re.sub(r"[\s-]+", "_", title.strip("\"' \t\xa0").lower())


def _lines(text: IO[str], label: str) -> Iterator[str]:
    while line := text.readline(limits.LINE_BYTES + 1):
        if len(line) > limits.LINE_BYTES:
            raise _too_long(label)
        yield line


def _too_long(label: str) -> LimitError:
    return LimitError(f"{label}: a line is past the limit of {limits.LINE_BYTES:,} bytes.")


def _filler(frame: pd.DataFrame, titles: Mapping[Any, str]) -> np.ndarray:
    """Marks blank rows, and the headers of files that were joined end to end."""
    filler = np.ones(len(frame), bool)
    for name, column in frame.items():
        marks = np.asarray(column.cat.categories.str.lower().str.lstrip("\ufeff").isin(["", titles[name]]))
        if not marks.any():
            return np.zeros(len(frame), bool)
        filler &= marks[column.array.codes]
    return filler
