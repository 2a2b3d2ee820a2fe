"""Detects CSV rows whose quotes are wrong or missing, and works out which values were meant.

A faulty line can be split into values in several ways, called *readings*. Each odd feature of a reading, such as a
stray quote, adds to its *penalty*. The line is mended only if one reading has a lower penalty than all the others.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

_PROSE = re.compile("name|desc|headsign|translation|field_value|signposted|message")  # columns that may hold a comma
_MOST_LINES = 200  # a quoted value may span at most this many lines
_MOST_SURPLUS = 30  # a row with more extra delimiters than this is not mended
_SHORT_ROW_PENALTY = 2  # the penalty for a row that lacks its last values
_WELL_QUOTED = re.compile(r'"(?:[^"]|"")*"')


class RawRow(NamedTuple):
    written: str
    is_sound: bool


class Quoting:
    """Checks and mends the quotes of one file."""

    def __init__(self, delimiter: str, names: list[str], sample: Iterable[str]) -> None:
        """`names` are the header's columns, and `sample` is the first lines under the header."""
        self.delimiter, self._names = delimiter, names
        space = "[ ]" if delimiter == "\t" else r"[ \t]"
        bare = rf'(?:[^"{delimiter} \t\r\n][^{delimiter}\r\n]*)?'

        def value(letter: str) -> str:
            return rf'{space}*(?:"(?:{letter}|"")*"(?:{space}|[\x00\x1a])*|{bare})'

        on_one_line, on_any_lines = value(r'[^"\r\n]'), value('[^"]')
        self._lines = rf"^{on_one_line}(?:[{delimiter}\r\n]{on_one_line})*$"
        self._sound = re.compile(rf"{on_any_lines}(?:[{delimiter}]{on_any_lines})*[\r\n]*")
        self._open = re.compile(rf'(?:{on_any_lines}[{delimiter}])*{space}*"(?:[^"]|"")*')
        plain = [line for line in sample if line and line.count('"') % 2 == 0 and f"{delimiter} " not in line]
        widths = [len(next(csv.reader([line], delimiter=delimiter))) for line in plain if self._sound.fullmatch(line)]
        self.width = Counter([*widths, len(names)]).most_common(1)[0][0]  # how many values most rows have

    def are_sound(self, lines: bytes) -> bool:
        """Whether each quoted value is closed properly, and on its own line."""
        return pc.match_substring_regex(pa.scalar(lines, pa.binary()), self._lines).as_py()

    def rows(self, lines: Iterator[str]) -> Iterator[RawRow]:
        """Groups lines into rows. A row spans lines only if a quoted value closes properly and swallows no row."""
        unread: list[str] = []  # a stack of lines that were read ahead and put back
        while line := unread.pop() if unread else next(lines, ""):
            if '"' not in line or self._sound.fullmatch(line):
                yield RawRow(line, is_sound=True)
                continue
            later: list[str] = []
            is_open = bool(self._open.fullmatch(line))
            while is_open and len(later) < _MOST_LINES and (following := unread.pop() if unread else next(lines, "")):
                later.append(following)
                if self._is_full_width(line) and self._looks_like_a_row(following):
                    break
                if '"' in following:
                    is_open = bool(self._open.fullmatch(line + "".join(later)))
            if later and not is_open and self._sound.fullmatch(joined := line + "".join(later)):
                yield RawRow(joined, is_sound=True)
            else:
                unread += reversed(later)
                yield RawRow(line, is_sound=False)

    def _is_full_width(self, line: str) -> bool:
        return line.count(self.delimiter) >= self.width - 1

    def _looks_like_a_row(self, line: str) -> bool:
        """Whether the line has all of a row's delimiters, or half of them with no space after, unlike prose."""
        tight = len(re.findall(rf"[{self.delimiter}][^ ]", line))
        return tight >= max(self.width // 2, 1) or (self.width > 2 and self._is_full_width(line))

    def likeliest_values(self, line: str) -> list[str] | None:
        """The values of a faulty line under the reading with the lowest penalty, or None if there is no single best."""
        pieces = line.rstrip("\r\n").split(self.delimiter)
        if len(pieces) > self.width + _MOST_SURPLUS:
            return None
        # Dynamic programming, a column at a time. For each number of pieces used, keep the lowest penalty and
        # up to two readings that have it: two are enough to detect a tie.
        readings: dict[int, tuple[int, list[list[str]]]] = {0: (0, [[]])}
        complete: list[tuple[int, list[str]]] = []
        for column in range(self.width):
            longer: dict[int, tuple[int, list[list[str]]]] = {}
            for start, (penalty, befores) in readings.items():
                for end, added in self._value_ends(pieces, start, column):
                    value = self.delimiter.join(pieces[start:end])
                    least, known = longer.get(end, (penalty + added, []))
                    if penalty + added <= least:
                        tied = known if penalty + added == least else []
                        longer[end] = penalty + added, [*tied, *([*each, value] for each in befores)][:2]
            if len(pieces) in longer:
                penalty, found = longer.pop(len(pieces))
                complete += [(penalty + (_SHORT_ROW_PENALTY if column + 1 < self.width else 0), each) for each in found]
            readings = longer
        lowest = min((penalty for penalty, _ in complete), default=0)
        best = [values for penalty, values in complete if penalty == lowest]
        return [_unquoted(value.strip()) for value in best[0]] if len(best) == 1 else None

    def _value_ends(self, pieces: list[str], start: int, column: int) -> Iterator[tuple[int, int]]:
        """Each end that a value starting at piece `start` may have, with the penalty for ending there."""
        is_prose = column < len(self._names) and _PROSE.search(self._names[column])
        for end in range(start + 1, min(start + _MOST_SURPLUS + 1, len(pieces)) + 1):
            value = self.delimiter.join(pieces[start:end]).strip()
            is_padded = pieces[start].startswith(" ")
            tight = sum(not piece.startswith(" ") for piece in pieces[start + 1 : end])
            if _WELL_QUOTED.fullmatch(value):
                yield end, 0
            elif end == start + 1:
                yield end, ('"' in value) + is_padded
            elif is_prose and value.startswith('"'):
                yield end, 1 + tight + sum(bool(_WELL_QUOTED.fullmatch(piece)) for piece in pieces[start:end])
            elif is_prose and not tight and not is_padded and not "".join(pieces[end : end + 1]).startswith(" "):
                yield end, 1

    def line_of(self, values: list[str]) -> str:
        line = io.StringIO()
        csv.writer(line, delimiter=self.delimiter, lineterminator="\n").writerow(values)
        return line.getvalue()


def _unquoted(value: str) -> str:
    """The value without its enclosing quotes. Quotes that are part of the text are kept."""
    if not value.startswith('"'):
        return value
    doubled = value.replace('\\"', '""')
    for closed in (value, doubled, f'{value}"', f'{doubled}"'):
        if _WELL_QUOTED.fullmatch(closed):
            return closed[1:-1].replace('""', '"')
    if not value.endswith('"'):
        return value[1:] if value.count('"') % 2 else value
    opens_a_phrase = re.match(r'"[^"]*[^"\s\d]"[\s,)]', value)  # a quote after a digit means inches
    closes_a_phrase = re.search(r'[\s(]"[^"\s][^"]*"$', value)
    return value[0 if opens_a_phrase else 1 : None if closes_a_phrase else -1]
