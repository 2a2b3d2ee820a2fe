"""Looks up a map's addresses, by street and house number or by position, and the corners of its streets."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from planner.base.arrays import NONE, ranges, spread
from planner.base.geo import METRES_PER_DEGREE
from planner.base.spelling import Word, languages, plain, words
from planner.kernels.streets.graph import DEGREE
from planner.streets.tables import CELL, NUMBERS, MapPlaces, cell_of, corner_key
from planner.timetable.names import Names

_MOST_LABEL_WORDS = 3
_OTHER_DOOR = 2.0  # the match cost of offering 12A for 12, or 12 for 12A. See `ranking.py` for the unit


class House(NamedTuple):
    """Typed words, split into a street's name and a house's label."""

    street: list[Word]
    label: list[Word]  # its number, and perhaps a letter or a second number


def house_readings(typed: list[Word]) -> Iterator[House]:
    """Each way to split the typed words into a street and a house number, which may come first or last."""
    for length in range(1, min(len(typed), _MOST_LABEL_WORDS + 1)):
        if _is_label(typed[:length]):
            yield House(typed[length:], typed[:length])
        # A block's letter may come before the number, as in Suomenlinna C 74.
        if _is_label(typed[-length:]) or (length > 1 and _is_suffix(typed[-length]) and _is_label(typed[1 - length :])):
            yield House(typed[:-length], typed[-length:])


def houses_on(places: MapPlaces, streets: np.ndarray, label: list[Word]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The addresses with this house number on any of the streets.

    Returns the addresses, each one's street as an index into `streets`, and the match cost of each one's label.
    """
    addresses = places.addresses
    keys = streets.astype(np.int64) * NUMBERS + next(int(word.text) for word in label if word.is_number)
    first = addresses.key.searchsorted(keys)
    counts = addresses.key.searchsorted(keys, "right") - first
    found = ranges(first, counts)
    labels, which = np.unique(addresses.table["label"][found], return_inverse=True)
    costs = np.array([_label_cost(label, words(addresses.labels[each])) for each in labels.tolist()])[which]
    kept = costs < np.inf
    return found[kept], np.repeat(np.arange(len(streets)), counts)[kept], costs[kept]


def corners_of(places: MapPlaces, streets: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The corners at which any of the streets meets any of the others, and for each its index into the two lists."""
    names, other_names = (places.table["way_name"][each] for each in (streets, others))
    street, other = np.nonzero((names[:, None] != NONE) & (other_names != NONE))
    keys = corner_key(names[street], other_names[other])
    pair, found = spread(places.corners.key.searchsorted(keys), places.corners.key.searchsorted(keys, "right"))
    return found, street[pair], other[pair]


def addresses_around(places: MapPlaces, lat: float, lon: float, metres: float) -> np.ndarray:
    """The addresses within a short straight line of `metres`, the nearest first."""
    addresses, radius = places.addresses, metres / METRES_PER_DEGREE * DEGREE
    east_unit = max(math.cos(math.radians(lat)), 0.05)  # a unit of longitude, measured in units of latitude
    y, x, north, east = lat * DEGREE, lon * DEGREE, math.ceil(radius) + 1, math.ceil(radius / east_unit) + 1
    rows = range((round(y) - north) // CELL * CELL, round(y) + north + 1, CELL)
    west_end, east_end = round(x) - east, round(x) + east
    edges = [cell for row in rows for cell in (cell_of(row, west_end), cell_of(row, east_end) + 1)]
    at = addresses.cell.searchsorted(edges).tolist()
    found = np.concatenate([addresses.by_cell[first:end] for first, end in zip(at[::2], at[1::2], strict=True)])
    if not len(found):
        return found
    table = addresses.table.take(found)
    distances = np.hypot(table["lat"] - y, (table["lon"] - x) * east_unit)
    return found[distances.argsort(kind="stable")[: np.count_nonzero(distances <= radius)]]


def address_name(places: MapPlaces, names: Names, address: int, timezone: str) -> str:
    """The address as "12 Mill Road" or "Mill Road 12", whichever order is usual in that time zone."""
    addresses = places.addresses
    street = names.of_map_place(addresses.key.item(address) // NUMBERS)
    label = addresses.labels[int(addresses.table["label"][address])]
    return f"{label} {street}" if languages().number_first.fullmatch(timezone) else f"{street} {label}"


def _is_suffix(word: Word) -> bool:
    return word.text in ("bis", "ter") or (len(word.text) == 1 and word.text.isalpha())


def _is_label(typed: list[Word]) -> bool:
    """Whether the words are a house number, perhaps followed by letters and more numbers."""
    number, *more = typed
    return _is_number(number) and all(_is_number(each) or _is_suffix(each) for each in more)


def _is_number(word: Word) -> bool:
    return word.is_number and not word.is_ordinal and int(word.text) < NUMBERS


def _label_cost(typed: list[Word], label: list[Word]) -> float:
    """The match cost between two labels with the same number. It is infinite for 12A against 12B."""
    if plain(typed) == plain(label):
        return 0
    if len(typed) == 3 and _is_suffix(typed[1]):  # a flat follows the stairway's letter, as in Kotikatu 5 A 12
        return _label_cost(typed[:2], label)
    is_other_house = len(typed) > 1 and (typed[1].is_number or len(label) > 1)
    return np.inf if is_other_house else _OTHER_DOOR
