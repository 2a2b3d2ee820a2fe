"""The stands near stops and points, with the walks between them.

Each function is told whether the vehicle is being *taken*, so that the walk leads to the stand, or else left there.
The results depend only on the arguments, so those for a timetable's stops can be kept for later questions.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from planner.base.arrays import NONE
from planner.feeds.gbfs.system import Dock, LooseVehicle
from planner.kernels.streets.graph import DEGREE, MILLIMETRES, Join
from planner.streets.joins import are_on_ways, find_joins, join_queries
from planner.streets.pedestrian import LONGEST_WALK
from planner.streets.tables import Parking, Streets
from planner.streets.terrain import Terrain
from planner.streets.walker import pairs_from_fewer
from planner.streets.walks import FOOTPATH, NO_PATH, Footpath, Location, Locations

_BICYCLE_PARKING_RANGE = 150  # metres on foot from a stop
_BY_THE_ROAD = 30 * MILLIMETRES  # a place that is farther from every road gets a walk to the kerb


class ParkingPlace(NamedTuple):
    name: str  # may be empty


Facility = ParkingPlace | Dock | LooseVehicle | None  # what is at a stand. None for a door, a kerb or any other street


class Stand(NamedTuple):
    location: Location
    join: Join  # the vehicle's
    facility: Facility
    seconds: int  # that taking or leaving the vehicle takes


class Stands(NamedTuple):
    locations: Locations  # with a walker's joins
    joins: np.ndarray  # the vehicle's
    facilities: Sequence[Facility] | None = None  # None if no stand has one
    ranges: np.ndarray | None = None  # the metres that the vehicle at each stand can still go. None for no limit

    def ranges_of(self, stands: Sequence[int] | np.ndarray) -> np.ndarray:
        return np.full(len(stands), np.inf) if self.ranges is None else self.ranges[stands]


class Approaches(NamedTuple):
    """The walks between some locations, the *owners*, and their stands. There is a row for each, sorted by owner."""

    stands: Stands
    owner: np.ndarray
    stand: np.ndarray
    footpaths: np.ndarray  # FOOTPATH
    seconds: int = 0  # that taking or leaving the vehicle takes

    def only(self, rows: np.ndarray | slice) -> "Approaches":
        return self._replace(owner=self.owner[rows], stand=self.stand[rows], footpaths=self.footpaths[rows])

    def of_owner(self, owner: int) -> "Approaches":
        return self.only(slice(*self.owner.searchsorted((owner, owner + 1)).tolist()))

    def nearest(self, count: int) -> np.ndarray:
        """Mark each owner's first `count` rows. Those of `walks_to_points` are the nearest."""
        return np.arange(len(self.owner)) - self.owner.searchsorted(self.owner) < count

    def stand_at(self, row: int) -> Stand:
        stands, index = self.stands, self.stand.item(row)
        facility = None if stands.facilities is None else stands.facilities[index]
        return Stand(stands.locations[index], Join._make(stands.joins.item(index)), facility, self.seconds)

    def footpath_at(self, row: int) -> Footpath:
        return Footpath._make(self.footpaths.item(row))


def doors(terrain: Terrain, locations: Locations, taking: bool) -> Approaches:
    """Where a bicycle gets nearest to each location: the location itself, or the entrances of its station."""
    owner, outside = _doors_of(terrain, locations, taking)
    return _with_walks(terrain, locations, owner, Stands(outside, _joins(outside)), taking)


def doors_or_bicycle_parking(terrain: Terrain, stops: Locations, taking: bool) -> Approaches:
    """Like `doors`, but with the nearest bicycle parking in place of each door that has some close by."""
    owner, outside = _doors_of(terrain, stops, taking)
    parking = terrain.streets.bicycle_parking
    near = walks_to_points(terrain, outside, as_points(terrain, *_degrees(parking)), _BICYCLE_PARKING_RANGE, taking)
    near = near.only(near.nearest(1))
    facilities: list[Facility] = [None] * len(outside)
    for door, number in zip(near.owner.tolist(), near.stand.tolist(), strict=True):
        facilities[door] = ParkingPlace(parking.names[number])
    moved = _moved(outside, near.owner, near.stands.locations.take(near.stand))
    return _with_walks(terrain, stops, owner, Stands(moved, _joins(moved), facilities), taking)


def kerbs(terrain: Terrain, locations: Locations, taking: bool) -> Approaches:
    """Where a car gets nearest to each location's doors."""
    owner, outside = _doors_of(terrain, locations, taking)
    joins = car_joins(terrain.streets, outside)
    far = np.flatnonzero(are_on_ways(joins) & (joins["off"] > _BY_THE_ROAD))
    if len(far):
        outside = _moved(outside, far, as_points(terrain, joins["lat"][far] / DEGREE, joins["lon"][far] / DEGREE))
        joins["off"][far] = 0
    return _with_walks(terrain, locations, owner, Stands(outside, joins), taking)


def park_and_rides(terrain: Terrain, stops: Locations, metres: int, taking: bool) -> Approaches:
    """The park-and-ride car parks within this walk of each stop."""
    parking = terrain.streets.park_and_ride
    locations = as_points(terrain, *_degrees(parking))
    stands = Stands(locations, car_joins(terrain.streets, locations), list(map(ParkingPlace, parking.names.all())))
    found = walks_to_points(terrain, stops, locations, metres, taking)._replace(stands=stands)
    return found.only(are_on_ways(stands.joins)[found.stand])


def walks_to_points(terrain: Terrain, owners: Locations, points: Locations, metres: int, taking: bool) -> Approaches:
    """The points within this walk of each owner, as stands for a bicycle. Each owner has its nearest first."""
    stands = Stands(points, _joins(points))
    owner, stand, footpaths = pairs_from_fewer(terrain, owners, points, metres, inward=not taking)
    order = np.lexsort((stand, footpaths["walk_seconds"], owner))
    return Approaches(stands, owner, stand, footpaths).only(order[are_on_ways(stands.joins)[stand[order]]])


def _doors_of(terrain: Terrain, locations: Locations, taking: bool) -> tuple[np.ndarray, Locations]:
    """Each door's owner, and the doors."""
    if not terrain.pathways.exist:  # the usual case, which this makes far quicker
        return np.arange(len(locations)), terrain.joined(locations)
    found = terrain.doors(locations, leaving=taking)
    return np.repeat(np.arange(len(locations)), np.diff(found.first)), found.outside


def _with_walks(terrain: Terrain, locations: Locations, owner: np.ndarray, stands: Stands, taking: bool) -> Approaches:
    """A row for each stand that is on a way, and can be walked to. `owner` has each stand's location."""
    own, rows = locations.take(owner), np.arange(len(owner))
    is_elsewhere = (
        (own.stop != stands.locations.stop) | (own.lat != stands.locations.lat) | (own.lon != stands.locations.lon)
    )
    footpaths, is_usable = np.zeros(len(owner), FOOTPATH), are_on_ways(stands.joins)
    if len(walked := np.flatnonzero(is_elsewhere & is_usable)):
        found = terrain.footpaths(own.take(walked), stands.locations.take(walked), LONGEST_WALK, inward=not taking)
        footpaths[walked], is_usable[walked] = found, found["source"] != NO_PATH
    return Approaches(stands, owner, rows, footpaths).only(is_usable)


def _moved(locations: Locations, rows: np.ndarray, points: Locations) -> Locations:
    """The locations, with these rows replaced by the points."""
    moved = locations.take(np.arange(len(locations)))
    moved.stop[rows] = moved.station[rows] = NONE
    moved.lat[rows], moved.lon[rows], _joins(moved)[rows] = points.lat, points.lon, points.joins
    if moved.street is not None:
        moved.street[rows] = NONE
    return moved


def as_points(terrain: Terrain, lat: np.ndarray, lon: np.ndarray) -> Locations:
    none = np.full(len(lat), NONE)
    return terrain.joined(Locations(none, lat, lon, none))


def _degrees(parking: Parking) -> tuple[np.ndarray, np.ndarray]:
    return parking.positions["lat"] / DEGREE, parking.positions["lon"] / DEGREE


def _joins(locations: Locations) -> np.ndarray:
    assert locations.joins is not None  # street rides need a map
    return locations.joins


def car_joins(streets: Streets, locations: Locations) -> np.ndarray:
    street = NONE if locations.street is None else locations.street
    queries = join_queries(locations.lat, locations.lon, street=street)
    return find_joins(streets.way_index, streets.graph.squares, streets.car_join_rules, queries)
