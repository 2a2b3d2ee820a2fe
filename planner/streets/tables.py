"""A map's streets, landmarks, areas and addresses: plain arrays, which the cache maps from disk.

The compiled streets: plain arrays, which the cache maps from disk.

The part of the world that a feed needs of a map, as a sorted array of squares.
"""

from typing import Any, Literal, NamedTuple

import numpy as np

from planner.base.arrays import Texts, layout
from planner.base.geo import METRES_PER_DEGREE
from planner.base.name_index import NO_NAMES, WORD, NameIndex
from planner.kernels.streets.graph import ARC, EDGE, POINT, SEGMENT, Graph, Grid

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


KINDS = ("street", "path", "crossing", "steps", "platform", "lift")  # an edge's `kind` is an index into these


class Streets(NamedTuple):
    about: dict[str, Any]  # the maps' labels and version, and counts; empty without a map
    area: np.ndarray  # the squares to which the map was clipped
    graph: Graph
    grid: Grid
    points: np.ndarray
    names: Texts
    places: MapPlaces

    @property
    def exist(self) -> bool:
        return len(self.graph.edges) > 0


NO_STREETS = Streets(
    about={},
    area=np.empty(0, np.int64),
    graph=Graph(np.zeros(1, np.int32), np.empty(0, ARC), np.empty(0, EDGE), np.empty((0, 3))),
    grid=Grid(np.empty(0, np.int64), np.zeros(1, np.int32), np.empty(0, SEGMENT)),
    points=np.empty(0, POINT),
    names=Texts.of([]),
    places=NO_MAP_PLACES,
)


_SIDE = 0.02  # degrees
_ROW = 2**16  # squares


def squares_of(lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
    return np.floor(lat / _SIDE).astype(np.int64) * _ROW + np.floor((lon + 360) / _SIDE).astype(np.int64)


def area_around(lat: np.ndarray, lon: np.ndarray, metres: float) -> np.ndarray:
    """The squares that may hold a point within this distance of one of the positions."""
    placed = ~np.isnan(lat)
    squares = np.unique(squares_of(lat[placed], lon[placed]))
    rows = metres / METRES_PER_DEGREE / _SIDE
    narrowest = np.cos(np.radians(min(np.abs(lat[placed]).max(initial=0), 85)))
    north, east = int(np.ceil(rows)), int(np.ceil(rows / narrowest))
    squares = np.unique(np.add.outer(squares, np.arange(-east, east + 1)))
    return np.unique(np.add.outer(squares, np.arange(-north, north + 1) * _ROW))
