"""The fleets of shared bicycles and scooters: which docks and vehicles a rider can use, and where the zones allow."""

from collections.abc import Sequence
from operator import call

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from planner.base.arrays import ranges, read_only
from planner.feeds.gbfs.system import Dock, LooseVehicle, System, VehicleType
from planner.feeds.gbfs.zones import banned_areas
from planner.kernels.streets.graph import DEGREE
from planner.streets.joins import are_on_ways, join_points
from planner.streets.rides import stands
from planner.streets.rides.fleets import Fleet, Offer, Remember, bicycle_profile
from planner.streets.rides.stands import Approaches
from planner.streets.terrain import Terrain
from planner.streets.walker import Walker
from planner.streets.walks import Locations

_SPEED = 4.0  # m/s
_TAKING, _RETURNING = 60, 30  # seconds
_NEAREST = 4  # stands that are tried for each place or stop. Riding is quicker than walking, so a far one seldom helps
# A vehicle that may not be left at a place is left where a street enters the ban. In degrees: up to 11 and 25 m.
_OUTSIDE_THE_BAN, _ALONG_THE_BAN = 0.0001, 0.00022
_FROM_THE_BORDER = 15  # metres within which a street counts as crossing the ban's border
_BATCH = 100_000  # edges that are made into shapes at a time


def shared_fleets(walker: Walker, remember: Remember, systems: Sequence[System], instant: int) -> list[Fleet]:
    """A fleet for each type of vehicle that can be had at this instant."""
    fleets: list[Fleet] = []
    for system in systems:
        types = system.types
        if not system.counts_hold_at(instant):  # any dock will do, so one type of each mode serves for all
            types = list({each.mode: each for each in reversed(types) if each.ends_at_dock}.values())
        fleets += [SharedFleet(walker, remember, system, each, instant) for each in types]
    return fleets


class SharedFleet(Fleet):
    """One type of vehicle in one system."""

    speed, seconds_on_street = _SPEED, _RETURNING

    def __init__(
        self, walker: Walker, remember: Remember, system: System, vehicle_type: VehicleType, instant: int
    ) -> None:
        super().__init__(walker, remember)
        self._system, self._type, self.mode = system, vehicle_type, vehicle_type.mode
        self._has_counts, self._bans = system.counts_hold_at(instant), banned_areas(system, vehicle_type.id, instant)
        self.offer = Offer(system, vehicle_type, self._has_counts)
        self.profile = remember(bicycle_profile, self.terrain, self.speed, walker.pedestrian.speed)
        if not self._bans.no_riding.is_empty:
            self.profile = self.profile._replace(is_pushed=remember(_edges_in, self.terrain, self._bans.no_riding))
        self._vehicles = [each for each in system.vehicles if self._has_counts and each.type_id == vehicle_type.id]

    def at_ends(self, ends: Locations, taking: bool) -> list[Approaches]:
        return self._approaches(ends, self.walker.pedestrian.max_access, taking, remember=call)

    def at_stops(self, stops: Locations, taking: bool) -> list[Approaches]:
        return self._approaches(stops, self.walker.pedestrian.max_walk, taking, self._remember)

    def goes_anywhere(self, taking: bool) -> bool:
        return self._type.ends_on_street and not taking

    @property
    def points(self) -> list[tuple[float, float]]:
        return [*_positions(self._system.docks), *_positions(self._vehicles)]

    def _approaches(self, owners: Locations, metres: int, taking: bool, remember: Remember) -> list[Approaches]:
        found = []
        if self._system.docks and (taking or self._type.ends_at_dock):
            docks = self._walks_to(self._system.docks, owners, metres, taking, remember)
            is_usable = np.array([self._is_usable(dock, taking) for dock in self._system.docks])
            docks = docks.only(is_usable[docks.stand])
            found.append(docks.only(docks.nearest(_NEAREST)))
        if taking and self._vehicles:
            found.append(self._loose_vehicles(owners, metres, remember))
        if not taking and self._type.ends_on_street:
            found += self._on_streets(owners, metres, remember)
        return [each._replace(seconds=_TAKING if taking else _RETURNING) for each in found]

    def _is_usable(self, dock: Dock, taking: bool) -> bool:
        if not self._has_counts:
            return True
        if taking:
            return dock.is_renting and (dock.vehicles or {}).get(self._type.id, 0) > 0
        return dock.is_returning and (dock.spaces_for(self._type) != 0 or self._system.takes_returns_when_full)

    def _loose_vehicles(self, owners: Locations, metres: int, remember: Remember) -> Approaches:
        """The nearest few, and any farther vehicle that can go farther than all that are nearer."""
        found = self._walks_to(self._vehicles, owners, metres, True, remember)
        is_banned = self._remember(_are_in, self._bans.no_start, found.stands.locations)
        found = found.only(~is_banned[found.stand])
        left = [self._type.most_metres if each.metres_left is None else each.metres_left for each in self._vehicles]
        metres_left = np.fmin(np.array(left, float), self.longest)  # None becomes NaN, which `fmin` passes over
        # With the owner's number as its high digits, one running maximum serves all the owners.
        by_owner = found.owner * (self.longest + 1) + metres_left[found.stand]
        goes_farther = np.diff(np.maximum.accumulate(by_owner), prepend=-1) > 0
        found = found.only(found.nearest(_NEAREST) | goes_farther)
        return found._replace(stands=found.stands._replace(ranges=metres_left))

    def _on_streets(self, owners: Locations, metres: int, remember: Remember) -> list[Approaches]:
        """Each owner's doors or, where the zones ban leaving a vehicle there, the nearest streets outside the ban."""
        doors, ban = remember(stands.doors, self.terrain, owners, False), self._bans.no_end
        is_banned = remember(_are_in, ban, doors.stands.locations)[doors.stand]
        if not is_banned.any():
            return [doors]
        border = self._remember(_border, self.terrain, ban)
        outside = remember(stands.walks_to_points, self.terrain, owners, border, metres, False)
        outside = outside.only(outside.nearest(_NEAREST) & np.isin(outside.owner, doors.owner[is_banned]))
        return [doors.only(~is_banned), outside]

    def _walks_to(
        self,
        facilities: Sequence[Dock | LooseVehicle],
        owners: Locations,
        metres: int,
        taking: bool,
        remember: Remember,
    ) -> Approaches:
        """The walks are kept by the positions alone, since docks stay where they are from one poll to the next."""
        positions = self._remember(_points_at, self.terrain, _positions(facilities))
        found = remember(stands.walks_to_points, self.terrain, owners, positions, metres, taking)
        return found._replace(stands=found.stands._replace(facilities=facilities))


def _positions(facilities: Sequence[Dock | LooseVehicle]) -> tuple[tuple[float, float], ...]:
    return tuple((each.lat, each.lon) for each in facilities)


def _points_at(terrain: Terrain, positions: tuple[tuple[float, float], ...]) -> Locations:
    lat, lon = np.array(positions).T
    return stands.as_points(terrain, lat, lon)


def _touch(area: BaseGeometry, shapes: np.ndarray) -> np.ndarray:
    """Mark the shapes that touch the area. A tree prepares its own copy of the area, so threads can share that."""
    marks = np.zeros(len(shapes), bool)
    marks[shapely.STRtree(shapes).query(area, "intersects")] = True
    return marks


def _are_in(area: BaseGeometry, locations: Locations) -> np.ndarray:
    return _touch(area, shapely.points(locations.lon, locations.lat))


def _edges_in(terrain: Terrain, area: BaseGeometry) -> np.ndarray:
    """Mark the edges that touch the area."""
    index, marks = terrain.streets.way_index, []
    for first in range(0, len(index.edges), _BATCH):
        edges = index.edges[first : first + _BATCH]
        counts = edges["end_point"] - edges["first_point"]
        points = index.points[ranges(edges["first_point"], counts)]
        edge = np.repeat(np.arange(len(edges)), counts)
        marks.append(_touch(area, shapely.linestrings(points["lon"] / DEGREE, points["lat"] / DEGREE, indices=edge)))
    return read_only(np.concatenate(marks))


def _border(terrain: Terrain, ban: BaseGeometry) -> Locations:
    """Points on the streets just outside a ban, and in the middle of each parking bay that the ban leaves free."""
    lon, lat = (terrain.streets.graph.junctions[axis] / DEGREE for axis in ("lon", "lat"))
    mapped = shapely.box(lon.min(), lat.min(), lon.max(), lat.max()).buffer(2 * _ALONG_THE_BAN)
    line = shapely.boundary(ban.buffer(_OUTSIDE_THE_BAN, join_style="bevel")).intersection(mapped)
    lon, lat = shapely.get_coordinates(shapely.segmentize(line, _ALONG_THE_BAN)).T
    joins = join_points(terrain.streets, lat, lon, radius=_FROM_THE_BORDER)
    joins = np.unique(joins[["lat", "lon"]][are_on_ways(joins)])
    free = shapely.get_parts(mapped.difference(ban))
    bays = free[shapely.is_empty(shapely.buffer(free, -2 * _OUTSIDE_THE_BAN)) & ~shapely.is_empty(free)]
    lon, lat = shapely.get_coordinates(shapely.point_on_surface(bays)).T
    found = stands.as_points(terrain, np.append(joins["lat"] / DEGREE, lat), np.append(joins["lon"] / DEGREE, lon))
    return found.take(np.flatnonzero(~_are_in(ban, found)))
