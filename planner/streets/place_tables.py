"""A map's streets, landmarks, areas and addresses: plain arrays, which the cache maps from disk."""

from typing import Any, Literal, NamedTuple

import numpy as np

from planner.base.arrays import layout
from planner.base.columns import Texts
from planner.base.name_index import NO_NAMES, WORD, NameIndex

MAP_KINDS: tuple[Literal["street", "landmark", "area"], ...] = ("street", "landmark", "area")
STREET, LANDMARK, AREA = range(3)

# Positions are in the units of the street graph. `town` is into `towns`, or NONE. Importance is on the scale of stops'.
MAP_PLACE = layout(lat="i4", lon="i4", town="i4", importance="f4", kind="i1", is_station="?")
ADDRESS = layout(lat="i4", lon="i4", town="i4", label="i4")
# Within `radius` metres, a place may be said to be in the town. One that is not mapped is only named by addresses.
TOWN = layout(lat="i4", lon="i4", radius="i4", is_mapped="?")
NUMBERS = 10**6  # house numbers are below this
CELL = 10**4  # the side of the squares by which addresses are found from a position: a thousandth of a degree


class Addresses(NamedTuple):
    key: np.ndarray  # sorted: its street's place times NUMBERS, plus the number that its label starts with
    table: np.ndarray  # ADDRESS
    labels: Texts  # such as 12 or 12A
    cell: np.ndarray  # sorted
    by_cell: np.ndarray  # the addresses in that order


class Towns(NamedTuple):
    """What people add to a name to say where it is: towns, villages and districts."""

    name: Texts
    table: np.ndarray  # TOWN
    key: np.ndarray  # WORD, sorted: the words of any of a town's names
    key_town: np.ndarray


class MapPlaces(NamedTuple):
    table: np.ndarray  # MAP_PLACE
    names: NameIndex  # first each place's own, in order; then other names
    addresses: Addresses
    towns: Towns


def cell_of(lat: Any, lon: Any) -> Any:
    """Cells that lie side by side from west to east have consecutive numbers."""
    return np.int64(lat // CELL) * 10**6 + lon // CELL


_NO_KEYS, _NO_INDICES = np.empty(0, np.int64), np.empty(0, np.int32)
NO_MAP_PLACES = MapPlaces(
    table=np.empty(0, MAP_PLACE),
    names=NO_NAMES,
    addresses=Addresses(_NO_KEYS, np.empty(0, ADDRESS), Texts.of([]), _NO_KEYS, _NO_INDICES),
    towns=Towns(Texts.of([]), np.empty(0, TOWN), np.empty(0, WORD), _NO_INDICES),
)
