"""Normalises place names, so that different spellings of a name can be compared.

`fold` drops case and accents, `words` splits a name into words in Latin letters, `roles` says how much each word
matters, and `unmarked` strips a platform's mark from a stop's name. The word lists are in `spelling.toml`.
"""

import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from anyascii import anyascii

Phrase = tuple[str, ...]  # one or more words

MOST_WORDS = 16  # a name's further words are ignored

# A word's role says how much it matters if a user leaves it out. A PROPER word tells its place from other places.
NO_WORD, FILLER, STATION, MINOR, STREET, PROPER = range(6)

HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # Chinese characters, as ranges for a regex class
_HAS_HAN = re.compile(f"[{HAN}]")
# Letters with a stroke or ligature, which Unicode does not decompose.
_PLAIN_LETTERS = str.maketrans({"ø": "o", "đ": "d", "ł": "l", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "’": "'"})
_ACCENTS = re.compile("[\u0300-\u036f]")

# For splitting a name into words.
_KANJI_NUMBER = "[〇一二三四五六七八九十]+"
_TOKEN = re.compile(
    rf"""(?x) (?P<number>\d+) (?P<ordinal>(?:st|nd|rd|th|er|re|eme|ere)\b)?
    | (?P<kanji_number>{_KANJI_NUMBER})
    | (?P<han>[{HAN}])
    | (?P<elided>\b[ld])'(?=\w\w)
    | (?P<word>(?:[^\W\d_{HAN}]|['\u0900-\u0dff\u0e00-\u0eff])+) (?P<stop>\.)?
    | (?P<separator>[-,;:/\\|()\[\]&@+\u2010-\u2015\u3001\u30fb])"""
)
_ORDINAL_SIGN = re.compile(r"[ºª°](?<=\d.)")  # after a digit
_LAST_LATIN = "\u024f"

# For the *marks* at the end of a stop's name, which tell its platform, stand or side. Spreads are in metres.
_LONGEST_MARKED_NAME = 200  # characters. A longer name keeps its marks, since the patterns would be slow on it
_USUAL_SPREAD = 500
_NUMBER_SPREAD = 150  # for a bare number of 10 or more, which may be a house number
_SIDE_SPREAD = 700  # for a side in brackets, as on the two sides of a park
_CODE = r"(?:[^\W\d]?\d{1,3}[^\W\d]?|[^\W\d])"  # B, 12, B2, 2b
_ONLY_CODE = re.compile(_CODE)
_GAP = r"[\s,:/#\u2010-\u2015-]"
_LAST_WORD = re.compile(rf"(?P<rest>.*?){_GAP}+(?P<word>\w+)\.?")
_BRACKETS = re.compile(r"(?P<rest>.*?)\s*[(\[（](?P<inside>[^()\[\]（）]*)[)\]）]")
_COUNTER = re.compile(r"(?P<rest>.*?)\s*(?:_\d+)+")  # Oaxaca_1_2


class Word(NamedTuple):
    text: str  # Latin letters, or digits, or one Chinese character
    part: int  # the part of the name that the word is in, from 0: "Times Sq-42 St" has two parts
    is_abbreviated: bool = False  # abbreviated with a full stop, as in "St."
    is_ordinal: bool = False
    is_romanised: bool = False

    @property
    def is_number(self) -> bool:
        return self.text.isdigit()


class Unmarked(NamedTuple):
    name: str
    spread: int  # how many metres apart two stops of this name may be, and still be grouped into one hub


def fold(name: str) -> str:
    """The name without case, accents or surplus spaces."""
    if name.isascii():  # most names are, and need none of Unicode's slow rules
        return " ".join(name.lower().split())
    letters = _ACCENTS.sub("", unicodedata.normalize("NFKD", name).casefold())
    return " ".join(unicodedata.normalize("NFC", letters).translate(_PLAIN_LETTERS).split())


def natural(name: str) -> str:
    """A key for natural sort order, in which line 9 comes before line 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(9), name)


def words(name: str) -> list[Word]:
    """Splits a name, or what a user types, into words in a normal spelling."""
    found: list[Word] = []
    part = 0
    for piece in fold(_ORDINAL_SIGN.sub("th ", name)).split():
        for word in _words_of_piece(piece):
            if word is not None:
                found.append(
                    Word(word.text, part, word.is_abbreviated, word.is_ordinal, word.is_romanised) if part else word
                )
            elif found and found[-1].part == part:  # a part is never empty
                part += 1
    return _split_at_joiners(found)[:MOST_WORDS]


@lru_cache(1 << 16)
def _words_of_piece(piece: str) -> tuple[Word | None, ...]:
    """The words of a folded text with no spaces, all in part 0. None stands for a separator."""
    found: list[Word | None] = []
    for token in _TOKEN.finditer(piece):
        if token["separator"]:
            found.append(None)
        elif token["number"]:
            found.append(Word(str(int(token["number"][:20])), 0, is_ordinal=bool(token["ordinal"])))
        elif token["kanji_number"]:
            found.append(Word(_kanji_number(token["kanji_number"]), 0))
        elif token["han"] or token["elided"]:
            found.append(Word(token["han"] or token["elided"], 0))
        elif text := languages().latin(token["word"].replace("'", "")):
            found.append(Word(text, 0, bool(token["stop"]), is_romanised=max(token["word"]) > _LAST_LATIN))
    return tuple(found)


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
    if PROPER not in found:  # a name needs a proper word: in Dos Road, "dos" is not the Portuguese filler
        return [PROPER if role == FILLER else role for role in found]
    return found


def without_flat(address: str) -> str:
    """The address without its flat or floor: 48 Mill Road for "Flat 3, 48 Mill Road"."""
    return _flat().sub(" ", address).strip(" ,")


def postcode_key(postcode: str) -> str:
    """The postcode without case, spaces or punctuation, which people type in many ways."""
    return re.sub(r"\W", "", fold(postcode))


def plain(name: list[Word]) -> str:
    return " ".join(word.text for word in name)


def _kanji_number(numerals: str) -> str:
    def digits(text: str) -> str:
        return "".join(str(int(unicodedata.numeric(numeral))) for numeral in text)

    tens, ten, units = numerals.partition("十")
    return (digits(tens) or "1") + (digits(units) or "0") if ten else digits(numerals)


def _split_at_joiners(name: list[Word]) -> list[Word]:
    """Reads "Ash and Fir" as "Ash & Fir"."""
    joiners, found, joined = languages().joiners, [], 0
    if len(name) < 3:
        return name
    for at, word in enumerate(name):
        if word.text in joiners and 0 < at < len(name) - 1 and name[at - 1].part == name[at + 1].part:
            joined += 1
        else:
            found.append(word._replace(part=word.part + joined) if joined else word)
    return found


def unmarked(name: str, of_station: bool = False) -> Unmarked:
    """The name without its marks: Keskustori for Keskustori D, and Market for Market (Stand 4).

    A station keeps a side that is not in brackets, since Farragut North and Farragut West are different stations.
    """
    found = Unmarked(name.strip(), _USUAL_SPREAD)
    while len(name) <= _LONGEST_MARKED_NAME and (shorter := _without_last_mark(found.name, of_station)):
        if not {PROPER, STATION} & set(roles(words(shorter.name))):
            break
        found = shorter
    return found


def _without_last_mark(name: str, of_station: bool) -> Unmarked | None:
    if match := _COUNTER.fullmatch(name) or _named_platform(name.isascii()).fullmatch(name):
        return Unmarked(match["rest"], _USUAL_SPREAD)
    if match := _BRACKETS.fullmatch(name):
        inside = match["inside"].strip(" .")
        if _is_side(inside):
            return Unmarked(match["rest"], _SIDE_SPREAD)
        is_mark = _ONLY_CODE.fullmatch(inside) or _named_platform(inside.isascii()).fullmatch(f" {inside}")
        return Unmarked(match["rest"], _USUAL_SPREAD) if is_mark else None
    if not (match := _LAST_WORD.fullmatch(name)):
        return None
    if _is_side(match["word"]):
        return None if of_station else Unmarked(match["rest"], _USUAL_SPREAD)
    if _ONLY_CODE.fullmatch(match["word"]) and not _ends_in_street(match["rest"]):
        return Unmarked(match["rest"], _NUMBER_SPREAD if re.fullmatch(r"[1-9]\d+", match["word"]) else _USUAL_SPREAD)
    return None


def _is_side(word: str) -> bool:
    folded, known = fold(word), languages()
    return folded in known.sides or (len(word) > 1 and folded in known.compass)


def _ends_in_street(name: str) -> bool:
    """Whether the name's last part is only a kind of street. What follows is then no mark: Avenue U, Calle 8."""
    found = words(name)
    last_part = [word.text for word in found if word.part == found[-1].part]
    return len(last_part) == 1 and last_part[0] in languages().streets


@cache
def _named_platform(is_ascii: bool) -> re.Pattern[str]:
    """The pattern of a name that ends in a platform word and its code, such as Stand B or 2番のりば.

    An ASCII name is spared the second form, which is slow to try.
    """
    platforms = sorted(languages().platforms, key=len, reverse=True)
    before = "|".join(word for word in platforms if fold(word).isascii())
    after = "|".join(word for word in platforms if not fold(word).isascii())
    forms = [rf"{_GAP}+(?:{before})\.?\s+(?:{_CODE}|\w\w)"]
    if not is_ascii:
        forms.append(rf"\s*[\dA-Z]+(?:{after})")
    return re.compile(f"(?P<rest>.*?)(?:{'|'.join(forms)})", re.I)


@cache
def _flat() -> re.Pattern[str]:
    """The pattern of a flat or a floor, such as Apt 3, #3, 2nd floor or piso 2."""
    known = languages()
    flats, floors = "|".join(known.flats), "|".join(known.floors)
    return re.compile(
        rf"""(?xi) (?:\b(?:{flats}|{floors})\b\.?\s*\#? | \#) \s* (?:[a-z]?\d{{1,4}}[a-z]? | [a-z]) \b
        | \b(?:\d\d?(?:st|nd|rd|th|e|er|[.ºª°])|ground|first|second|third|top) \s* (?:{floors})\b\.? (?:\s+flat\b)?
        | (?<=,) \s* \d\d? \s+ (?:{floors})\b\.?"""
    )


class Languages:
    """The word lists and rules of `spelling.toml`, with all its languages merged."""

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
        self.fillers, self.joiners, self.platforms, self.sides, self.flats, self.floors = (
            set(self._words(kind)) for kind in ("fillers", "joiners", "platforms", "sides", "flats", "floors")
        )
        self.prepositions, self.corners, self.roads, self.lines = (
            set(self._words(kind)) for kind in ("prepositions", "corners", "roads", "lines")
        )
        kinds["airports"] = [self._group(data["airports"]["words"])]
        self.airports = {word for (word,) in kinds["airports"][0]}
        self._genitives, self._cases = (
            [pair.split(">") for pair in self._words(kind)] for kind in ("genitives", "cases")
        )
        self.endings = _alternatives(self._groups("endings"))
        self.readings = _alternatives([*(group for groups in kinds.values() for group in groups), *self._numbers()])
        self.known_words = sorted(phrase[0] for phrase in self.readings if len(phrase) == 1 and phrase[0].isalpha())

    def latin(self, word: str) -> str:
        """The word in plain Latin letters. Chinese characters stay, since each language reads them in its own way."""
        if word.isascii() or _HAS_HAN.search(word):
            return word
        return re.sub("[^a-z0-9]", "", anyascii(_replaced(word, self._digraphs)).lower())

    def sound(self, word: str) -> str:
        """A phonetic key, which is the same for the usual romanisations of a word."""
        return _replaced(word, self._sounds)

    def unaccented(self, word: str) -> str:
        """Undoes the two-letter spellings of accented letters: muenchen becomes munchen."""
        return _replaced(word, self._accents)

    def before_genitive(self, word: str) -> list[str]:
        """The base forms of which the word may be the genitive: kampin gives kamppi, among others."""
        return [word.removesuffix(ending) + plain for ending, plain in self._genitives if word.endswith(ending)]

    def base_forms(self, word: str) -> list[str]:
        """The base forms of which the word may be the genitive or another case: kamppiin gives kamppi."""
        genitives = [word.removesuffix(ending) + genitive for ending, genitive in self._cases if word.endswith(ending)]
        return [base for each in (word, *genitives) for base in self.before_genitive(each)]

    def _words(self, kind: str) -> list[str]:
        return [word for language in self._languages for word in language.get(kind, "").split()]

    def _groups(self, kind: str) -> list[list[Phrase]]:
        return [self._group(group) for language in self._languages for group in language.get(kind, ())]

    def _group(self, text: str) -> list[Phrase]:
        return [tuple(map(self.latin, fold(phrase).split())) for phrase in text.split(",")]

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
    """For each phrase, the other phrases that share a group with it."""
    found: dict[Phrase, list[Phrase]] = defaultdict(list)
    for group in groups:
        for phrase in group:
            found[phrase] += [other for other in group if other != phrase and other not in found[phrase]]
    return dict(found)
