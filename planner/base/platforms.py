"""The mark at the end of a stop's name that tells its platform, stand or side."""

import re
from functools import cache
from typing import NamedTuple

from planner.base.names import fold
from planner.base.spelling import languages
from planner.base.words import PROPER, STATION, roles, words

_LONGEST = 200  # characters. The patterns would be slow on a faulty name of thousands
_USUAL_SPREAD = 500
_NUMBER_SPREAD = 150  # for a bare number of 10 or more, which may be a house's
_SIDE_SPREAD = 700  # for a side in brackets, as on the two sides of a park
_CODE = r"(?:[^\W\d]?\d{1,3}[^\W\d]?|[^\W\d])"  # B, 12, B2, 2b
_GAP = r"[\s,:/#\u2010-\u2015-]"
_LAST_WORD = re.compile(rf"(?P<rest>.*?){_GAP}+(?P<word>\w+)\.?")
_BRACKETS = re.compile(r"(?P<rest>.*?)\s*[(\[（](?P<inside>[^()\[\]（）]*)[)\]）]")
_COUNTER = re.compile(r"(?P<rest>.*?)\s*(?:_\d+)+")  # Oaxaca_1_2


class Unmarked(NamedTuple):
    name: str
    spread: int  # the most metres from a stop with such a mark to the next of its hub


def unmarked(name: str, of_station: bool = False) -> Unmarked:
    """The name without its marks: Keskustori for Keskustori D, and Market for Market (Stand 4).

    A station keeps a bare side, since Farragut North and Farragut West are two.
    """
    found = Unmarked(name.strip(), _USUAL_SPREAD)
    while len(name) <= _LONGEST and (shorter := _without_last_mark(found.name, of_station)):
        if not {PROPER, STATION} & set(roles(words(shorter.name))):
            break
        found = shorter
    return found


def _without_last_mark(name: str, of_station: bool) -> Unmarked | None:
    if match := _COUNTER.fullmatch(name) or _named_platform().fullmatch(name):
        return Unmarked(match["rest"], _USUAL_SPREAD)
    if match := _BRACKETS.fullmatch(name):
        inside = match["inside"].strip(" .")
        if _is_side(inside):
            return Unmarked(match["rest"], _SIDE_SPREAD)
        is_mark = re.fullmatch(_CODE, inside) or _named_platform().fullmatch(f" {inside}")
        return Unmarked(match["rest"], _USUAL_SPREAD) if is_mark else None
    if not (match := _LAST_WORD.fullmatch(name)):
        return None
    if _is_side(match["word"]):
        return None if of_station else Unmarked(match["rest"], _USUAL_SPREAD)
    if re.fullmatch(_CODE, match["word"]) and not _ends_in_street(match["rest"]):
        return Unmarked(match["rest"], _NUMBER_SPREAD if re.fullmatch(r"[1-9]\d+", match["word"]) else _USUAL_SPREAD)
    return None


def _is_side(word: str) -> bool:
    return fold(word) in languages().sides or (len(word) > 1 and fold(word) in languages().compass)


def _ends_in_street(name: str) -> bool:
    """Whether its last part is only a kind of street, so that what follows names the street: Avenue U, or Calle 8."""
    found = words(name)
    last_part = [word.text for word in found if word.part == found[-1].part]
    return len(last_part) == 1 and last_part[0] in languages().streets


@cache
def _named_platform() -> re.Pattern[str]:
    """Stand B, or 2番のりば."""
    platforms = sorted(languages().platforms, key=len, reverse=True)
    before = "|".join(word for word in platforms if fold(word).isascii())
    after = "|".join(word for word in platforms if not fold(word).isascii())
    return re.compile(rf"(?P<rest>.*?)(?:{_GAP}+(?:{before})\.?\s+(?:{_CODE}|\w\w)|\s*[\dA-Z]+(?:{after}))", re.I)
