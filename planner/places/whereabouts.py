"""Reads what people add to a name to say where it is: a town, a postcode, or a street or landmark close by.

Each narrows a list of CANDIDATE records. See `ranking.py` for those, and for the unit of the costs.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from planner.base.arrays import NONE
from planner.base.geo import haversine
from planner.base.name_index import encoded
from planner.base.spelling import Word, languages, plain, postcode_key
from planner.kernels.streets.graph import DEGREE
from planner.places.matching import NOT_WHOLE
from planner.places.ranking import ADDRESSES
from planner.streets.tables import MapPlaces, Postcodes, Towns

_NO_SEPARATOR = 0.9  # no comma sets the town off, so it may be part of the name
_UNKNOWN_TOWN = 4.0  # the map does not know what follows the comma
_TEXT_AFTER_TOWN = 1.0  # the town is followed by words that are ignored, or by a genitive ending
_IN_OTHER_TOWN = 2.5  # the place is near the typed town or postcode, but listed in another
_AT_THE_EDGE = 3.0  # the place is not listed in the town, and lies at its edge. Less in proportion nearer the middle
_FRAGMENT_BESIDE_TOWN = 3.0  # with no comma, the rest of the text is only a part of the place's name
_BESIDE = 250  # metres from a street, or from the edge of a landmark, within which a place is said to be there
_WIDEST_POSTCODE = 3000  # metres
_SURELY_INSIDE = 0.35  # the share of a town's radius within which no other town is likely to lie
_MOST_TOWN_WORDS = 4


class TownReading(NamedTuple):
    """Typed words, split into a town's name and the rest."""

    rest: list[Word]
    towns: np.ndarray  # the indices of the towns with that name
    cost: float


class PostcodeReading(NamedTuple):
    """A text, split into a postcode and the rest."""

    rest: str
    postcode: int


def town_readings(towns: Towns, typed: list[Word]) -> Iterator[TownReading]:
    """Each way to read a town at the start or end of the words. A comma and a county or country may follow it."""
    count = len(typed)
    at_separator = [at in (0, count) or typed[at - 1].part != typed[at].part for at in range(count + 1)]
    spans = [
        (start, end)
        for start in range(count)
        for end in range(start + 1, min(start + _MOST_TOWN_WORDS, count) + 1)
        if end - start < count and (start == 0 or end == count or (at_separator[start] and at_separator[end]))
    ]
    keys = encoded([plain(typed[start:end]) for start, end in spans])
    firsts, lasts = towns.key.searchsorted(keys).tolist(), towns.key.searchsorted(keys, "right").tolist()
    for (start, end), first, last in zip(spans, firsts, lasts, strict=True):
        if first < last:
            cost = 0.0 if at_separator[start] and at_separator[end] else _NO_SEPARATOR
            if start > 0 and end < count:
                cost += _TEXT_AFTER_TOWN
            yield TownReading(typed[:start] if start else typed[end:], towns.key_town[first:last], cost)
    first_word = typed[0].text if count > 1 else ""
    # The first word may be a town in the genitive, as Tampere is in the Finnish "Tampereen rautatieasema".
    for key in encoded(languages().before_genitive(first_word)):
        if len(found := towns.key_town[towns.key.searchsorted(key) : towns.key.searchsorted(key, "right")]):
            yield TownReading(typed[1:], found, _NO_SEPARATOR + _TEXT_AFTER_TOWN)


def in_town(towns: Towns, reading: TownReading, found: np.ndarray) -> np.ndarray:
    """The candidates that may be in the town. A candidate that is not listed in it gets a higher match cost."""
    table = towns.table[reading.towns]
    metres = haversine(found["lat"][:, None], found["lon"][:, None], table["lat"] / DEGREE, table["lon"] / DEGREE)
    share_of_radius = (metres / table["radius"]).min(axis=1)
    is_listed = np.isin(found["town"], reading.towns)
    doubt = _AT_THE_EDGE * share_of_radius + _IN_OTHER_TOWN * (found["town"] != NONE)
    if reading.cost >= _NO_SEPARATOR:
        # "Eveswell primary" is the start of a school's name rather than any primary school in Eveswell.
        found["match_cost"][found["match_cost"] >= NOT_WHOLE] += _FRAGMENT_BESIDE_TOWN
    found["match_cost"] += reading.cost + np.where(is_listed, 0, doubt)
    # A place listed in another town may still be in this one, as a village may be in a city. That is accepted only
    # for a mapped town, since the extent of a town that only addresses name is not known.
    may_be_in = (share_of_radius <= 1) & ((found["town"] == NONE) | table["is_mapped"].any())
    return found[is_listed | may_be_in]


def in_unknown_town(towns: Towns, found: np.ndarray) -> np.ndarray:
    """Raise the cost of candidates for the text before a comma, when the map does not know the town after it.

    They also become guesses, unless the map names no town at all.
    """
    found["match_cost"] += _UNKNOWN_TOWN
    found["is_guess"] |= len(towns.key) > 0
    return found


def town_at(towns: Towns, lat: float, lon: float) -> int:
    """The mapped town or district in whose inner part a position lies the most centrally, or NONE."""
    table = towns.table
    share = haversine(lat, lon, table["lat"] / DEGREE, table["lon"] / DEGREE) / table["radius"]
    inside = np.flatnonzero((share <= _SURELY_INSIDE) & table["is_mapped"])
    return inside.item(share[inside].argmin()) if len(inside) else NONE


def postcode_readings(postcodes: Postcodes, text: str) -> Iterator[PostcodeReading]:
    """Each way to read one of the map's postcodes anywhere in the text. It may be typed in one piece or in two."""
    pieces = list(re.finditer(r"\w+", text)) if len(postcodes.key) else []
    is_read = [False] * len(pieces)  # NP20 is not read by itself in NP20 4AB
    for length in (2, 1):
        for at in range(len(pieces) - length + 1):
            start, end = pieces[at].start(), pieces[at + length - 1].end()
            if not any(is_read[at : at + length]) and (found := _find_postcode(postcodes, text[start:end])) != NONE:
                is_read[at : at + length] = [True] * length
                yield PostcodeReading(f"{text[:start]}, {text[end:]}", found)


def _find_postcode(postcodes: Postcodes, text: str) -> int:
    if not any(map(str.isdigit, text)):
        return NONE
    (key,) = encoded([postcode_key(text)])
    at = int(postcodes.key.searchsorted(key))
    return at if at < len(postcodes.key) and postcodes.key[at] == key else NONE


def in_postcode(postcodes: Postcodes, postcode: int, found: np.ndarray) -> np.ndarray:
    """The candidates, of which those that are neither listed under the postcode nor near it become guesses."""
    area = postcodes.table[postcode]
    metres = haversine(area["lat"] / DEGREE, area["lon"] / DEGREE, found["lat"], found["lon"])
    share_of_radius = metres / (area["radius"] + found["radius"])
    is_listed = found["postcode"] == postcode
    doubt = _AT_THE_EDGE * np.fmin(share_of_radius, 2)
    if np.any(is_listed):
        doubt[found["postcode"] != NONE] += _IN_OTHER_TOWN
    found["match_cost"] += np.where(is_listed, 0, doubt)
    # A map may give the postcodes of so few houses that the radius is far too small.
    may_be_unlisted = (found["source"] == ADDRESSES) & (found["postcode"] == NONE) & (metres <= _WIDEST_POSTCODE)
    found["is_guess"] |= ~(is_listed | may_be_unlisted | (share_of_radius <= 1))
    return found


def beside(places: MapPlaces, found: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The candidates that lie on or by one of the other candidates. The nearer they lie, the lower their match cost."""
    streets, rest = others[others["is_street"]], others[~others["is_street"]]
    points = places.street_points.joined(streets["index"])
    lat, lon = np.r_[points["lat"] / DEGREE, rest["lat"]], np.r_[points["lon"] / DEGREE, rest["lon"]]
    radius = np.r_[np.zeros(len(points)), rest["radius"]]
    metres = haversine(found["lat"][:, None], found["lon"][:, None], lat, lon) - radius
    share = np.fmin.reduce(metres, axis=1, initial=np.inf).clip(0) / _BESIDE
    found = found[share <= 1]
    found["match_cost"] += _AT_THE_EDGE * share[share <= 1]
    return found
