"""Finds the lines that the option `avoid_lines` names."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from planner.base.errors import InputError
from planner.base.language import asked_language, first_tag
from planner.base.messages import message
from planner.timetable.line_names import riders_name
from planner.timetable.names import Names
from planner.timetable.tables import Timetable


def lines_to_avoid(timetable: Timetable, texts: Sequence[str]) -> list[int]:
    """The lines that the texts name. A text that names no line is an error."""
    finder, avoided = _LineFinder(timetable), []
    while texts:
        lines, used = finder.first_in(texts)
        avoided += lines
        texts = texts[used:]
    return avoided


class _LineFinder:
    def __init__(self, timetable: Timetable) -> None:
        self._timetable = timetable
        lines = timetable.lines
        self._ids, self._short_names, self._long_names = lines.id.all(), lines.short_name.all(), lines.long_name.all()
        all_short_names = set(self._short_names)
        self._names = [
            riders_name(short_name, long_name, all_short_names)
            for short_name, long_name in zip(self._short_names, self._long_names, strict=True)
        ]

    def first_in(self, texts: Sequence[str]) -> tuple[list[int], int]:
        """The lines of the first name in the texts, and how many of the texts that name takes.

        A command and a URL split their list at every comma, so a name with commas in it arrives as several texts.
        """
        for used in range(1, min(len(texts), self._most_commas + 1) + 1):
            if lines := self._named(", ".join(texts[:used])):
                return lines, used
        raise InputError(message("unknown_line", text=texts[0]), option="avoid_lines", text=texts[0])

    def _named(self, text: str) -> list[int]:
        """An exact id or name comes first, so that avoiding line "a" leaves line "A" alone."""
        return (
            _lines_with(text, [self._ids, self._bare_ids, self._short_names, self._names])
            or _lines_with(_loose(text), [map(_loose, self._short_names), map(_loose, self._names)])
            or _lines_with(_loose(text), [map(_loose, self._long_names)])
            or _lines_with(_loose(text), self._translated_names)
        )

    @cached_property
    def _most_commas(self) -> int:
        return max(name.count(",") for name in (*self._short_names, *self._long_names))

    @cached_property
    def _bare_ids(self) -> list[str]:
        """The ids without their feed's name, which they have only if there are several feeds."""
        if len(self._timetable.about["feeds"]) == 1:
            return []
        return [line_id.partition(":")[2] for line_id in self._ids]

    @cached_property
    def _translated_names(self) -> list[list[str]]:
        """A column for each kind of name, as a rider saw it in the language that was asked for."""
        language = asked_language()
        names = Names(self._timetable, language and first_tag(language))
        rows = [names.of_line(line) for line in range(len(self._ids))]
        return [[_loose(name) for name in column] for column in zip(*rows, strict=True)]


def _lines_with(text: str, columns: Iterable[Iterable[str]]) -> list[int]:
    """The lines that have the text in any of the columns, each of which has an entry for every line."""
    return [line for column in columns for line, entry in enumerate(column) if entry == text]


def _loose(name: str) -> str:
    """The name without its case, and without the spaces after commas, which a list does not keep."""
    return name.casefold().replace(", ", ",")
