"""The types that describe walks: the locations at their ends, footpaths, and the walks inside stations.

A *footpath* is a walk's length and usual time, before a rider's speed and limits apply. Where neither streets nor
pathways give it, it is an *estimate*: the straight line with a detour factor.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from planner.base.arrays import NONE, Float, Int8, Int32, Lists, Texts, layout, layout_of, records
from planner.base.geo import DETOUR, EARTH_RADIUS, METRES_PER_DEGREE, cartesian, distance, haversine, point_xyz
from planner.kernels.streets.graph import ESTIMATE, NO_PATH
from planner.kernels.transit.network import CUT_OFF, FAR
from planner.streets.pedestrian import USUAL_SPEED

SECONDS_PER_METRE = DETOUR / USUAL_SPEED  # of an estimated walk, per metre of straight line

# By the pathway_mode of pathways.txt.
MODES = {1: "walkway", 2: "stairs", 3: "moving_walkway", 4: "escalator", 5: "lift", 6: "fare_gate", 7: "exit_gate"}
PATHWAY_RECORD = layout(metres="f8", source="i4", target="i4", mode="i1")  # a row of pathways.txt, in one direction


class Location(NamedTuple):
    """A stop, or a point. A position that is not known is NaN."""

    stop: int  # NONE for a point
    lat: float
    lon: float
    station: int = NONE
    street: int = NONE  # for an address: its street, as an index into the names of the map's ways

    @property
    def is_point(self) -> bool:
        return self.stop == NONE

    @property
    def is_placed(self) -> bool:
        return not math.isnan(self.lat)


class _Sorted(NamedTuple):
    """An index of a column."""

    keys: np.ndarray  # the column's values, sorted
    order: np.ndarray  # the row that each key came from

    @classmethod
    def of(cls, column: np.ndarray) -> "_Sorted":
        order = column.argsort(kind="stable")
        return cls(column[order], order)

    def find(self, key: int) -> np.ndarray:
        return self.order[self.keys.searchsorted(key) : self.keys.searchsorted(key, "right")]


class Locations:
    """Many locations, as one array for each field."""

    def __init__(
        self,
        stop: np.ndarray,
        lat: np.ndarray,
        lon: np.ndarray,
        station: np.ndarray,
        street: np.ndarray | None = None,
        joins: np.ndarray | None = None,
    ) -> None:
        """`street` may be None if none is an address. `joins` is None until the joins have been looked up."""
        self.stop, self.lat, self.lon, self.station = stop, lat, lon, station
        self.street, self.joins = street, joins

    @classmethod
    def of(cls, locations: Sequence[Location]) -> "Locations":
        return cls(*map(np.array, zip(*locations, strict=True)))

    def __len__(self) -> int:
        return len(self.stop)

    def __getitem__(self, index: int) -> Location:
        street = NONE if self.street is None else self.street.item(index)
        return Location(
            self.stop.item(index), self.lat.item(index), self.lon.item(index), self.station.item(index), street
        )

    def take(self, indices: np.ndarray) -> "Locations":
        joins = None if self.joins is None else self.joins.take(indices)
        street = None if self.street is None else self.street[indices]
        return Locations(self.stop[indices], self.lat[indices], self.lon[indices], self.station[indices], street, joins)

    def followed_by(self, others: "Locations") -> "Locations":
        """These locations and then the others, without their streets and joins."""
        names = ("stop", "lat", "lon", "station")
        return Locations(*(np.concatenate([getattr(self, name), getattr(others, name)]) for name in names))

    @cached_property
    def xyz(self) -> np.ndarray:
        return cartesian(self.lat, self.lon)

    def nearest_to_each(self, lat: np.ndarray, lon: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each point, the straight metres to the nearest of these locations, and that location's index."""
        return self._tree.query(cartesian(lat, lon))

    @cached_property
    def _tree(self) -> Any:
        from scipy.spatial import cKDTree  # slow to import, and a journey does not need it

        return cKDTree(self.xyz)

    def within(self, lat: float, lon: float, metres: float) -> np.ndarray:
        """The indices of the locations within `metres` in a straight line, and perhaps of a few just beyond.

        They come from an index by latitude, so only the locations in a narrow band are looked at.
        """
        index, degrees = self._by_latitude, (metres + 1) / METRES_PER_DEGREE
        band = slice(*index.keys.searchsorted((lat - degrees, lat + degrees)).tolist())
        # The chord is never longer than the arc, and the square metre covers rounding.
        is_close = self._xyz_by_latitude[band].dot(point_xyz(lat, lon)) >= EARTH_RADIUS**2 - (metres**2 + 1) / 2
        found = index.order[band][is_close]
        found.sort()
        return found

    def together_with(self, stop: Location) -> np.ndarray:
        """The indices of the locations that are this stop or in its station."""
        found = self._by_stop.find(stop.stop)
        return found if stop.station == NONE else np.union1d(found, self._by_station.find(stop.station))

    @cached_property
    def _by_latitude(self) -> _Sorted:
        return _Sorted.of(self.lat)

    @cached_property
    def _xyz_by_latitude(self) -> np.ndarray:
        return self.xyz[self._by_latitude.order]

    @cached_property
    def _by_stop(self) -> _Sorted:
        return _Sorted.of(self.stop)

    @cached_property
    def _by_station(self) -> _Sorted:
        return _Sorted.of(self.station)


class Footpath(NamedTuple):
    """A walk's length and usual time, whoever walks it."""

    metres: Float  # walked, or the straight line for an estimate. NaN if an end has no position
    walk_seconds: Float  # seconds on foot at the usual speed
    counted_metres: Int32  # the metres that count against a walking limit
    source: Int8
    lift_seconds: Int32 = 0  # seconds in lifts and on escalators
    first_inside: Int32 = NONE  # the walk along pathways with which it starts, as a row of `Pathways`
    last_inside: Int32 = NONE  # the walk along pathways with which it ends, after a part outdoors


FOOTPATH = layout_of(Footpath)
IMPOSSIBLE = Footpath(math.nan, 0.0, CUT_OFF, NO_PATH)


class InsideWalks(NamedTuple):
    """The quickest walk for each row of `Pathways`."""

    footpaths: np.ndarray  # FOOTPATH
    paths: Lists  # the pathways that each walk follows, as indices into `Pathways.table`


class Pathways(NamedTuple):
    """The walks inside stations, computed once: between platforms, and between platforms and entrances.

    There is a *row* for each pair of stops that pathways join, whether or not a wheelchair can use them.
    """

    pairs: np.ndarray  # sorted: the source times the number of stops, plus the target
    source: np.ndarray
    target: np.ndarray
    anyone: InsideWalks
    step_free: InsideWalks
    exits: Lists  # per stop: the rows from it to an entrance
    entrances: Lists  # per stop: the rows from an entrance to it
    on_street: np.ndarray  # per stop: by its stop_access, it is reached from the street and not through its station
    table: np.ndarray  # PATHWAY_RECORD
    signs: Texts  # per record of `table`

    @property
    def exist(self) -> bool:
        return len(self.pairs) > 0

    def inside(self, step_free: bool) -> InsideWalks:
        return self.step_free if step_free else self.anyone

    def rows(self, source: np.ndarray, target: np.ndarray) -> np.ndarray:
        """The row of each pair of stops, or NONE if pathways do not join them. A stop may be NONE, for a point."""
        pairs = source.astype(np.int64) * len(self.exits) + target
        rows = self.pairs.searchsorted(pairs)
        found = (self.pairs.take(rows, mode="clip") == pairs) & (source != NONE) & (target != NONE)
        return np.where(found, rows, NONE)


def are_together(origin: Location | Locations, destination: Location | Locations) -> np.ndarray | bool:
    """Whether the two are the same stop or in the same station. Such stops are within every walking limit."""
    same_stop = (origin.stop == destination.stop) & (origin.stop != NONE)
    return same_stop | ((origin.station == destination.station) & (origin.station != NONE))


def as_counted_metres(metres: np.ndarray) -> np.ndarray:
    return np.fmin(np.ceil(metres), FAR)


def estimates(origins: Locations, destinations: Locations, has_map: bool) -> np.ndarray:
    """Estimated FOOTPATH records. With a map, limits are on metres walked, so the detour counts against them."""
    metres = haversine(origins.lat, origins.lon, destinations.lat, destinations.lon)
    return records(
        FOOTPATH,
        metres=metres,
        walk_seconds=np.where(np.isnan(metres), 0, metres * SECONDS_PER_METRE),
        counted_metres=np.where(
            are_together(origins, destinations), 0, as_counted_metres(metres * DETOUR if has_map else metres)
        ),
        source=ESTIMATE,
        first_inside=NONE,
        last_inside=NONE,
    )


def estimate(origin: Location, destination: Location) -> Footpath:
    """Like `estimates`, for one pair and no map. It avoids numpy, whose overhead would slow down a short query."""
    together = are_together(origin, destination)
    if math.isnan(origin.lat) or math.isnan(destination.lat):
        return Footpath(math.nan, 0.0, 0 if together else FAR, ESTIMATE)
    metres = distance(origin.lat, origin.lon, destination.lat, destination.lon)
    return Footpath(metres, metres * SECONDS_PER_METRE, 0 if together else min(math.ceil(metres), FAR), ESTIMATE)
