"""What `languages.toml` says, with all its languages merged."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from anyascii import anyascii

from planner.base.names import fold

Phrase = tuple[str, ...]
HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # as a range in a pattern
_HAS_HAN = re.compile(f"[{HAN}]")


class Languages:
    def __init__(self, data: dict[str, Any]) -> None:
        self._languages, scripts = list(data["languages"].values()), data["scripts"]
        self._digraphs, self._sounds, self._accents = scripts["digraphs"], scripts["sounds"], scripts["accents"]
        self.number_first = re.compile(data["addresses"]["number_first"])
        self.postcode = re.compile(data["addresses"]["postcode"])

        kinds = {kind: self._groups(kind) for kind in ("streets", "stations", "compass", "titles", "others")}
        self.streets, self.stations, self.compass, self.titles = (
            {phrase[0] for group in kinds[kind] for phrase in group if len(phrase) == 1}
            for kind in ("streets", "stations", "compass", "titles")
        )
        self.fillers, self.joiners, self.platforms, self.sides = (
            set(self._words(kind)) for kind in ("fillers", "joiners", "platforms", "sides")
        )
        self._genitives = [pair.split(">") for pair in self._words("genitives")]
        self.endings = _alternatives(self._groups("endings"))
        self.readings = _alternatives([*(group for groups in kinds.values() for group in groups), *self._numbers()])
        self.known_words = sorted(phrase[0] for phrase in self.readings if len(phrase) == 1 and phrase[0].isalpha())

    def latin(self, word: str) -> str:
        """In plain Latin letters. Chinese characters stay, since each language reads them in its own way."""
        if word.isascii() or _HAS_HAN.search(word):
            return word
        return re.sub("[^a-z0-9]", "", anyascii(_replaced(word, self._digraphs)).lower())

    def sound(self, word: str) -> str:
        """The same for the usual ways to write a word of another script in Latin letters."""
        return _replaced(word, self._sounds)

    def unaccented(self, word: str) -> str:
        """Muenchen as munchen."""
        return _replaced(word, self._accents)

    def before_genitive(self, word: str) -> list[str]:
        """What the word may have been: Kampin as kamppi."""
        return [word.removesuffix(ending) + plain for ending, plain in self._genitives if word.endswith(ending)]

    def _words(self, kind: str) -> list[str]:
        return [word for language in self._languages for word in language.get(kind, "").split()]

    def _groups(self, kind: str) -> list[list[Phrase]]:
        groups = (group for language in self._languages for group in language.get(kind, ()))
        return [[tuple(map(self.latin, fold(phrase).split())) for phrase in group.split(",")] for group in groups]

    def _numbers(self) -> Iterable[Sequence[Phrase]]:
        for language in self._languages:
            small, tens = (
                [each.split() for each in language.get(kind, "").split(",") if each] for kind in ("numbers", "tens")
            )
            for number, names in enumerate(small, 1):
                yield from ([(str(number),), (name,)] for name in names)
            for ten, names in enumerate(tens, 2):
                yield from ([(f"{ten}0",), (name,)] for name in names)
                for unit, unit_names in enumerate(small[:9], 1):
                    yield from ([(f"{ten}{unit}",), (names[0], name)] for name in unit_names)


@cache
def languages() -> Languages:
    return Languages(tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")))


def _replaced(word: str, rules: list[list[str]]) -> str:
    for pattern, replacement in rules:
        word = re.sub(pattern, replacement, word)
    return word


def _alternatives(groups: Iterable[Sequence[Phrase]]) -> dict[Phrase, list[Phrase]]:
    found: dict[Phrase, list[Phrase]] = defaultdict(list)
    for group in groups:
        for phrase in group:
            found[phrase] += [other for other in group if other != phrase and other not in found[phrase]]
    return dict(found)
