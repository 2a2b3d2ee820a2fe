"""A name, or what a user types, as words in one spelling."""

import re
import unicodedata
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from planner.base.names import fold
from planner.base.spelling import HAN, languages

MOST_WORDS = 16  # of a name. Any more are not looked at

# A word's role says how much it matters if it is left out. A proper word is one that tells its place from others.
NO_WORD, FILLER, STATION, MINOR, STREET, PROPER = range(6)

_KANJI_NUMBER = "[〇一二三四五六七八九十]+"
_PIECE = re.compile(
    rf"""(?x) (?P<number>\d+) (?P<ordinal>(?:st|nd|rd|th|er|re|eme|ere)\b)?
    | (?P<kanji_number>{_KANJI_NUMBER})
    | (?P<han>[{HAN}])
    | (?P<elided>\b[ld])'(?=\w\w)
    | (?P<word>(?:[^\W\d_{HAN}]|['\u0900-\u0dff\u0e00-\u0eff])+) (?P<stop>\.)?
    | (?P<separator>[-,;:/\\|()\[\]&@+\u2010-\u2015\u3001\u30fb])"""
)
_LAST_LATIN = "\u024f"


class Word(NamedTuple):
    text: str  # Latin letters, or digits, or one Chinese character
    part: int  # "Times Sq-42 St" has two parts
    is_cut: bool = False  # short, with a full stop
    is_ordinal: bool = False
    is_romanised: bool = False

    @property
    def is_number(self) -> bool:
        return self.text.isdigit()


def words(name: str) -> list[Word]:
    found: list[Word] = []
    part = 0
    for piece in _PIECE.finditer(fold(re.sub("(?<=\\d)[ºª°]", "th ", name))):
        if piece["separator"]:
            part += bool(found and found[-1].part == part)
        elif piece["number"]:
            found.append(Word(str(int(piece["number"][:20])), part, is_ordinal=bool(piece["ordinal"])))
        elif piece["kanji_number"]:
            found.append(Word(_kanji_number(piece["kanji_number"]), part))
        elif piece["han"] or piece["elided"]:
            found.append(Word(piece["han"] or piece["elided"], part))
        elif text := _latin(piece["word"]):
            found.append(Word(text, part, bool(piece["stop"]), is_romanised=max(piece["word"]) > _LAST_LATIN))
    return _parted_at_joiners(found)[:MOST_WORDS]


def roles(name: list[Word]) -> list[int]:
    known, found = languages(), []
    for word, following in zip_longest(name, name[1:]):
        before_number = following is not None and following.is_number and following.part == word.part
        is_letter = len(word.text) == 1 and "a" <= word.text <= "z"
        if word.text in known.fillers:
            found.append(FILLER)
        elif is_letter or (word.text in known.compass and before_number):  # as in West 42 St
            found.append(MINOR)
        elif word.text in known.streets:
            found.append(STREET)
        elif word.text in known.stations:
            found.append(STATION)
        else:
            found.append(MINOR if word.text in known.titles else PROPER)
    if PROPER not in found:  # in Dos Road, the first word is no Portuguese article
        return [PROPER if role == FILLER else role for role in found]
    return found


def plain(name: list[Word]) -> str:
    return " ".join(word.text for word in name)


@lru_cache(1 << 16)
def _latin(word: str) -> str:
    return languages().latin(word.replace("'", ""))


def _kanji_number(numerals: str) -> str:
    def digits(text: str) -> str:
        return "".join(str(int(unicodedata.numeric(numeral))) for numeral in text)

    tens, ten, units = numerals.partition("十")
    return (digits(tens) or "1") + (digits(units) or "0") if ten else digits(numerals)


def _parted_at_joiners(name: list[Word]) -> list[Word]:
    """Reads "Ash and Fir" as "Ash & Fir"."""
    joiners, found, joined = languages().joiners, [], 0
    for at, word in enumerate(name):
        if word.text in joiners and 0 < at < len(name) - 1 and name[at - 1].part == name[at + 1].part:
            joined += 1
        else:
            found.append(word._replace(part=word.part + joined) if joined else word)
    return found
