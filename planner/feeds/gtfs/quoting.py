"""Rows whose quotes are wrong or missing: how to notice them, and what they evidently mean."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

_PROSE = re.compile("name|desc|headsign|translation|field_value|signposted|message")  # columns that may hold a comma
_MOST_LINES = 200  # of one value
_MOST_SURPLUS = 30  # delimiters within the values of a row that can be mended
_CUT_SHORT = 2  # doubts, for a row that lacks its last values
_CLOSED = re.compile(r'"(?:[^"]|"")*"')


class RawRow(NamedTuple):
    written: str
    is_sound: bool


class Quoting:
    """For one file."""

    def __init__(self, delimiter: str, names: list[str], sample: Iterable[str]) -> None:
        """`sample` is the first lines under the header."""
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
        self.width = Counter([*widths, len(names)]).most_common(1)[0][0]  # of most rows

    def are_sound(self, lines: bytes) -> bool:
        """Whether each quoted value is closed properly, and on its own line."""
        return pc.match_substring_regex(pa.scalar(lines, pa.binary()), self._lines).as_py()

    def rows(self, lines: Iterator[str]) -> Iterator[RawRow]:
        """A row is one line, unless a value goes on to later ones, is closed there, and has swallowed no row."""
        unread: list[str] = []  # lines that were looked at in vain, the next one last
        while line := unread.pop() if unread else next(lines, ""):
            if '"' not in line or self._sound.fullmatch(line):
                yield RawRow(line, is_sound=True)
                continue
            later: list[str] = []
            is_open = bool(self._open.fullmatch(line))
            while is_open and len(later) < _MOST_LINES and (following := unread.pop() if unread else next(lines, "")):
                later.append(following)
                if self._is_whole(line) and self._looks_like_a_row(following):
                    break
                if '"' in following:
                    is_open = bool(self._open.fullmatch(line + "".join(later)))
            if later and not is_open and self._sound.fullmatch(joined := line + "".join(later)):
                yield RawRow(joined, is_sound=True)
            else:
                unread += reversed(later)
                yield RawRow(line, is_sound=False)

    def _is_whole(self, line: str) -> bool:
        return line.count(self.delimiter) >= self.width - 1

    def _looks_like_a_row(self, line: str) -> bool:
        """It has half a row's delimiters set as in no prose, or all of them."""
        tight = len(re.findall(rf"[{self.delimiter}][^ ]", line))
        return tight >= max(self.width // 2, 1) or (self.width > 2 and self._is_whole(line))

    def meant(self, line: str) -> list[str] | None:
        """The values of a faulty line under the reading with the fewest doubts, if there is just one such."""
        pieces = line.rstrip("\r\n").split(self.delimiter)
        if len(pieces) > self.width + _MOST_SURPLUS:
            return None
        # By the number of pieces used: the least doubts, and up to two readings that have them.
        readings: dict[int, tuple[int, list[list[str]]]] = {0: (0, [[]])}
        complete: list[tuple[int, list[str]]] = []
        for column in range(self.width):
            longer: dict[int, tuple[int, list[list[str]]]] = {}
            for start, (doubts, befores) in readings.items():
                for end, more in self._values_from(pieces, start, column):
                    value = self.delimiter.join(pieces[start:end])
                    least, known = longer.get(end, (doubts + more, []))
                    if doubts + more <= least:
                        tied = known if doubts + more == least else []
                        longer[end] = doubts + more, [*tied, *([*each, value] for each in befores)][:2]
            if len(pieces) in longer:
                doubts, found = longer.pop(len(pieces))
                complete += [(doubts + (_CUT_SHORT if column + 1 < self.width else 0), each) for each in found]
            readings = longer
        fewest = min((doubts for doubts, _ in complete), default=0)
        best = [values for doubts, values in complete if doubts == fewest]
        return [_unquoted(value.strip()) for value in best[0]] if len(best) == 1 else None

    def _values_from(self, pieces: list[str], start: int, column: int) -> Iterator[tuple[int, int]]:
        """Where a value that starts with this piece may end, and how many doubts that raises."""
        is_prose = column < len(self._names) and _PROSE.search(self._names[column])
        for end in range(start + 1, min(start + _MOST_SURPLUS + 1, len(pieces)) + 1):
            value = self.delimiter.join(pieces[start:end]).strip()
            is_padded = pieces[start].startswith(" ")
            tight = sum(not piece.startswith(" ") for piece in pieces[start + 1 : end])
            if _CLOSED.fullmatch(value):
                yield end, 0
            elif end == start + 1:
                yield end, ('"' in value) + is_padded
            elif is_prose and value.startswith('"'):
                yield end, 1 + tight + sum(bool(_CLOSED.fullmatch(piece)) for piece in pieces[start:end])
            elif is_prose and not tight and not is_padded and not "".join(pieces[end : end + 1]).startswith(" "):
                yield end, 1

    def line_of(self, values: list[str]) -> str:
        line = io.StringIO()
        csv.writer(line, delimiter=self.delimiter, lineterminator="\n").writerow(values)
        return line.getvalue()


def _unquoted(value: str) -> str:
    """Without the quotes that wrap it, and with those that belong to the name."""
    if not value.startswith('"'):
        return value
    doubled = value.replace('\\"', '""')
    for closed in (value, doubled, f'{value}"', f'{doubled}"'):
        if _CLOSED.fullmatch(closed):
            return closed[1:-1].replace('""', '"')
    if not value.endswith('"'):
        return value[1:] if value.count('"') % 2 else value
    opens_a_phrase = re.match(r'"[^"]*[^"\s\d]"[\s,)]', value)  # after a digit, it would be inches
    closes_a_phrase = re.search(r'[\s(]"[^"\s][^"]*"$', value)
    return value[0 if opens_a_phrase else 1 : None if closes_a_phrase else -1]
