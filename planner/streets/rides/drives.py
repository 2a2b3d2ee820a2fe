"""How long a car takes between given locations, which sets the time of an on-demand ride. It needs no map."""

import numpy as np

from planner.base.arrays import NEVER
from planner.base.geo import DETOUR, haversine
from planner.kernels.streets.graph import MILLIMETRES, Join
from planner.streets.joins import are_on_ways
from planner.streets.paths import Path
from planner.streets.profiles import TOP_CAR_SPEED
from planner.streets.rides.fleets import car_profile
from planner.streets.rides.stands import car_joins
from planner.streets.search import find_path, street_durations
from planner.streets.walker import Walker
from planner.streets.walks import Location, Locations

_ESTIMATED_SPEED = 9  # m/s
_FARTHEST = 3 * 3600 * TOP_CAR_SPEED  # a search ends after three hours of driving


def driving_seconds(walker: Walker, starts: Locations, ends: Locations, inward: bool) -> np.ndarray:
    """The seconds from each start to its end or, if `inward`, from the end. Equal starts should be consecutive.

    Where the map has no way, the time is estimated from the straight line. It is NaN if a position is not known.
    """
    seconds = DETOUR * haversine(starts.lat, starts.lon, ends.lat, ends.lon) / _ESTIMATED_SPEED
    terrain, rows = walker.terrain, np.flatnonzero(~np.isnan(seconds))
    if not (terrain.has_map and len(rows)):
        return seconds
    here, there = car_joins(terrain, starts.take(rows)), car_joins(terrain, ends.take(rows))
    on_map = np.flatnonzero(are_on_ways(here) & are_on_ways(there))
    if len(on_map):
        graph, profile = terrain.streets.graph, car_profile(walker)
        durations = street_durations(graph, profile, here.take(on_map), there.take(on_map), _FARTHEST, inward)
        is_found = durations < NEVER
        seconds[rows[on_map[is_found]]] = durations[is_found] / (MILLIMETRES * TOP_CAR_SPEED)
    return seconds


def driving_path(walker: Walker, origin: Location, destination: Location) -> Path | None:
    """The path that `driving_seconds` has measured, or None if it gave an estimate."""
    terrain = walker.terrain
    if not terrain.has_map:
        return None
    joins = car_joins(terrain, Locations.of([origin, destination]))
    if not are_on_ways(joins).all():
        return None
    start, end = map(Join._make, joins.tolist())
    return find_path(terrain.streets.graph, car_profile(walker), start, end, _FARTHEST)[1]
