"""Finds lines by id or name: exactly, for a command's argument or an option, or loosely, for a search box."""

import re
from collections import ChainMap, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property

from planner.base.errors import InputError
from planner.base.messages import message, said
from planner.base.spelling import fold, natural
from planner.feeds.gtfs.codes import MODES, SYNONYMS
from planner.timetable.names import LineNames, Names, riders_name
from planner.timetable.tables import Timetable

_WORD = re.compile(r"\w+")
_LEAST_LIKENESS = 70  # per cent, for a name to be suggested in place of one that is not found

Columns = Iterable[Iterable[str]]  # each has a text for every line


class _Index:
    """Finds lines by a whole text. Each group of columns counts only if the groups before it do not have the text."""

    def __init__(self, *groups: Columns) -> None:
        self._lines = ChainMap(*map(_lines_by_text, groups))

    def find(self, text: str) -> list[int]:
        return list(self._lines.get(text, ())) if text else []


class LineFinder:
    """`names` are those of the language that was asked for. The feed's own names are always found too."""

    def __init__(self, timetable: Timetable, names: Names) -> None:
        self._timetable, self._translations = timetable, names
        lines = timetable.lines
        self._ids, self._short_names, self._long_names = lines.id.all(), lines.short_name.all(), lines.long_name.all()
        all_short_names = set(self._short_names)
        self._names = [
            riders_name(short_name, long_name, all_short_names)
            for short_name, long_name in zip(self._short_names, self._long_names, strict=True)
        ]

    def named(self, text: str) -> list[int]:
        """The line with this id, or else the lines of this name. The name may come with its mode, as in "tram 9"."""
        return self.with_id(text) or self.with_name(text) or self._with_name_and_mode(text)

    def with_id(self, text: str) -> list[int]:
        return self._by_id.find(text)

    def with_name(self, text: str) -> list[int]:
        """An exact name comes first, so that line "a" is not taken for line "A"."""
        return self._with_exact_name(text) or self._with_loose_name(text)

    def to_avoid(self, texts: Sequence[str]) -> list[int]:
        """The lines of the option `avoid_lines`. If a text is one line's id and another's name, both are avoided."""
        avoided = []
        for text in self._rejoined(texts, "avoid_lines"):
            avoided += [*self.with_id(text), *self._with_exact_name(text)] or self._with_loose_name(text)
        return avoided

    def to_keep(self, texts: Sequence[str], at_stop: Collection[int]) -> list[int]:
        """The lines of the option `lines`. A text is an id only if that line is among the lines `at_stop`."""
        kept = []
        for text in self._rejoined(texts, "lines"):
            kept += [line for line in self.with_id(text) if line in at_stop] or self.with_name(text)
        return kept

    def fitting(self, text: str) -> list[int]:
        """The lines that a rider may mean by what they have typed so far, the best fit first."""
        typed = _WORD.findall(fold(text))
        if not typed:
            return self.with_name(text)
        whole = "".join(typed)  # so that "M 15" finds M15
        found = [
            *self.with_name(text),
            *self._with_name_and_mode(text),
            *self.with_id(text),
            *(line for line in self.in_order if self._compact_names[line].startswith(whole)),
            *(line for line in self.in_order if all(f" {word}" in self._searched_words[line] for word in typed)),
        ]
        return list(dict.fromkeys(found))

    def alike(self, text: str) -> list[int]:
        """The lines whose names are spelt nearly as the text is, the closest first."""
        from rapidfuzz import fuzz, process

        names = [fold(name) for each in self._translated for name in (each.name, each.long_name)]
        close = process.extract(fold(text), names, scorer=fuzz.ratio, score_cutoff=_LEAST_LIKENESS)
        return list(dict.fromkeys(index // 2 for _, _, index in close))

    def namesakes(self, line: int) -> list[int]:
        """The other lines that riders know by this line's name."""
        return [other for other in self._by_shown_name[self._translated[line].name] if other != line]

    @cached_property
    def in_order(self) -> list[int]:
        """All the lines by name, with line 9 before line 10."""
        return sorted(range(len(self._ids)), key=lambda line: natural(self._translated[line].name.casefold()))

    def _rejoined(self, texts: Sequence[str], option: str) -> Iterator[str]:
        """The ids and names in an option's list. A text that names no line is an error.

        A command and a URL split their list at every comma, so a name with commas in it arrives as several texts.
        """
        while texts:
            for used in range(1, min(len(texts), self._most_commas + 1) + 1):
                spellings = (separator.join(texts[:used]) for separator in (", ", ","))
                if known := next((text for text in spellings if self.with_id(text) or self.with_name(text)), None):
                    break
            else:
                raise InputError(message("unknown_line", option=option, text=texts[0]), option=option, text=texts[0])
            yield known
            texts = texts[used:]

    def _with_exact_name(self, text: str) -> list[int]:
        return self._by_exact_name.find(text)

    def _with_loose_name(self, text: str) -> list[int]:
        return self._by_loose_name.find(_loose(text))

    def _with_name_and_mode(self, text: str) -> list[int]:
        """The lines of a text such as "bus 550", "A train" or "line 9"."""
        modes = self._timetable.lines.mode
        for word, meant in _words_for_modes().items():
            name = text.casefold().removeprefix(f"{word} ").removesuffix(f" {word}")
            if name != text.casefold() and (lines := self._with_loose_name(name)):
                # People call a subway a train, and a coach a bus. So the mode only chooses among namesakes.
                return [line for line in lines if modes[line] == meant] or lines
        return []

    @cached_property
    def _by_id(self) -> _Index:
        return _Index([self._ids], [self._bare_ids])

    @cached_property
    def _by_exact_name(self) -> _Index:
        return _Index([self._short_names, self._names])

    @cached_property
    def _by_loose_name(self) -> _Index:
        return _Index(
            [map(_loose, self._short_names), map(_loose, self._names)],
            [map(_loose, self._long_names)],
            [map(_loose, column) for column in zip(*self._translated, strict=True)],
        )

    @cached_property
    def _by_shown_name(self) -> dict[str, list[int]]:
        return _lines_by_text([[names.name for names in self._translated]])

    @cached_property
    def _most_commas(self) -> int:
        return max(text.count(",") for text in (*self._ids, *self._short_names, *self._long_names))

    @cached_property
    def _bare_ids(self) -> list[str]:
        """The ids without their feed's name, which they have only if there are several feeds."""
        if len(self._timetable.about["feeds"]) == 1:
            return []
        return [line_id.partition(":")[2] for line_id in self._ids]

    @cached_property
    def _translated(self) -> list[LineNames]:
        return [self._translations.of_line(line) for line in range(len(self._ids))]

    @cached_property
    def _compact_names(self) -> list[str]:
        return ["".join(_WORD.findall(fold(names.name))) for names in self._translated]

    @cached_property
    def _searched_words(self) -> list[str]:
        """Per line: the words of all its names, each after a space, so that a search can match a word's start."""
        spellings = zip(self._translated, self._short_names, self._long_names, strict=True)
        return [" " + " ".join(_WORD.findall(fold(" ".join([*names, *own])))) for names, *own in spellings]


def _words_for_modes() -> dict[str, str | None]:
    """The words that may stand beside a line's name, in English and the rider's language, with their modes."""
    for_any_mode = dict.fromkeys(["line", "route", said("column_line").casefold()])
    return {mode: mode for mode in MODES} | SYNONYMS | {said(f"mode_{mode}"): mode for mode in MODES} | for_any_mode


def _lines_by_text(columns: Columns) -> dict[str, list[int]]:
    """For each text, the lines that have it in any of the columns."""
    found = defaultdict(list)
    for line, texts in enumerate(zip(*columns, strict=True)):
        for text in set(texts):
            found[text].append(line)
    return dict(found)


def _loose(name: str) -> str:
    """The name without its case, and without the spaces after commas, which a list does not keep."""
    return name.casefold().replace(", ", ",")
