"""The town or district that people add to a name, to say where it is."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from planner.base.arrays import NONE
from planner.base.geo import haversine
from planner.base.name_index import encoded
from planner.base.spelling import languages
from planner.base.words import Word, plain
from planner.kernels.streets.graph import DEGREE
from planner.streets.place_tables import Towns

_LONGEST = 4  # words of a town's name
# Costs, in the unit of `ranking.py`.
_UNPARTED = 0.9  # no comma sets the town off, so it may belong to the name
_UNKNOWN = 4.0
_UNREAD = 1.0  # something follows the town
_ONLY_NEAR, _AT_THE_EDGE = 2.5, 3.0  # the place is near the town but not listed in it; more, the further out it is


class InTown(NamedTuple):
    rest: list[Word]
    towns: np.ndarray  # those of the name that was given
    cost: float


def town_readings(towns: Towns, typed: list[Word]) -> Iterator[InTown]:
    """The ways to read a town at the start or the end. A county or country may follow it, after a comma."""
    count = len(typed)
    parted = [at in (0, count) or typed[at - 1].part != typed[at].part for at in range(count + 1)]
    spans = [
        (start, end)
        for start in range(count)
        for end in range(start + 1, min(start + _LONGEST, count) + 1)
        if end - start < count and (start == 0 or end == count or (parted[start] and parted[end]))
    ]
    keys = encoded([plain(typed[start:end]) for start, end in spans])
    firsts, lasts = towns.key.searchsorted(keys).tolist(), towns.key.searchsorted(keys, "right").tolist()
    for (start, end), first, last in zip(spans, firsts, lasts, strict=True):
        if first < last:
            cost = 0 if parted[start] and parted[end] else _UNPARTED
            cost += _UNREAD * (start > 0 and end < count)
            yield InTown(typed[:start] if start else typed[end:], towns.key_town[first:last], cost)
    first_word = typed[0].text if count > 1 else ""
    for key in encoded(languages().before_genitive(first_word)):  # Tampereen rautatieasema
        if len(found := towns.key_town[towns.key.searchsorted(key) : towns.key.searchsorted(key, "right")]):
            yield InTown(typed[1:], found, _UNPARTED + _UNREAD)


def within(towns: Towns, reading: InTown, found: np.ndarray) -> np.ndarray:
    """The candidates that may be in the town, with the cost of any doubt added."""
    table = towns.table[reading.towns]
    metres = haversine(found["lat"][:, None], found["lon"][:, None], table["lat"] / DEGREE, table["lon"] / DEGREE)
    outward = (metres / table["radius"]).min(axis=1)
    is_listed = np.isin(found["town"], reading.towns)
    doubt = _AT_THE_EDGE * outward + _ONLY_NEAR * (found["town"] != NONE)
    found["misfit"] += reading.cost + np.where(is_listed, 0, doubt)
    # A village may lie in a mapped city. Of a town that only addresses name, no such thing is known.
    may_be_in = (outward <= 1) & ((found["town"] == NONE) | table["is_mapped"].any())
    return found[is_listed | may_be_in]


def in_unknown_town(towns: Towns, found: np.ndarray) -> np.ndarray:
    """Candidates for what came before a comma, where the map does not know what came after.

    They are only guesses, unless the map names no town at all.
    """
    found["misfit"] += _UNKNOWN
    found["is_guess"] |= len(towns.key) > 0
    return found
