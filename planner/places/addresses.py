"""Looks up a map's addresses, by street and house number or by position."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from planner.base.arrays import ranges
from planner.base.geo import METRES_PER_DEGREE
from planner.base.spelling import Word, languages, words
from planner.kernels.streets.graph import DEGREE
from planner.streets.tables import CELL, NUMBERS, MapPlaces, cell_of
from planner.timetable.names import Names

_OTHER_DOOR = 2.0  # the match cost of offering 12A for 12, or 12 for 12A. See `ranking.py` for the unit


class House(NamedTuple):
    """Typed words, split into a street's name and a house's label."""

    street: list[Word]
    label: list[Word]  # its number, and perhaps a letter or a second number


def house_readings(typed: list[Word]) -> Iterator[House]:
    """Each way to split the typed words into a street and a house number, which may come first or last."""
    for length in range(1, min(len(typed), 3)):
        for label, street in ((typed[:length], typed[length:]), (typed[-length:], typed[:-length])):
            number, *more = label
            is_house = number.is_number and not number.is_ordinal and int(number.text) < NUMBERS
            if is_house and all((each.is_number and not each.is_ordinal) or _is_suffix(each) for each in more):
                yield House(street, label)


def houses_on(places: MapPlaces, streets: np.ndarray, label: list[Word]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The addresses with this house number on any of the streets.

    Returns the addresses, each one's street as an index into `streets`, and the match cost of each one's label.
    """
    addresses = places.addresses
    keys = streets.astype(np.int64) * NUMBERS + int(label[0].text)
    first = addresses.key.searchsorted(keys)
    counts = addresses.key.searchsorted(keys, "right") - first
    found = ranges(first, counts)
    labels, which = np.unique(addresses.table["label"][found], return_inverse=True)
    costs = np.array([_label_cost(label, words(addresses.labels[each])) for each in labels.tolist()])[which]
    kept = costs < np.inf
    return found[kept], np.repeat(np.arange(len(streets)), counts)[kept], costs[kept]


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


def _label_cost(typed: list[Word], label: list[Word]) -> float:
    """The match cost between two labels with the same number. It is infinite for 12A against 12B."""
    if [word.text for word in typed] == [word.text for word in label]:
        return 0
    is_other_number = len(typed) > 1 and typed[1].is_number
    return np.inf if is_other_number or min(len(typed), len(label)) > 1 else _OTHER_DOOR
