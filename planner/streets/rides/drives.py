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


def driving_seconds(
    walker: Walker, origins: Locations, destinations: Locations, origin: np.ndarray, destination: np.ndarray
) -> np.ndarray:
    """The seconds for each pair of indices, `origin` and `destination`. The locations' `joins` are `car_joins`.

    Where the map has no way, the time is estimated from the straight line. It is NaN if a position is not known.
    """
    metres = haversine(
        origins.lat[origin], origins.lon[origin], destinations.lat[destination], destinations.lon[destination]
    )
    seconds = DETOUR * metres / _ESTIMATED_SPEED
    if origins.joins is None or destinations.joins is None:
        return seconds
    pairs = np.flatnonzero(are_on_ways(origins.joins)[origin] & are_on_ways(destinations.joins)[destination])
    if not len(pairs):
        return seconds
    # One search serves all the pairs that share an end, so the searches start from the side that has fewer ends.
    inward = len(np.unique(destination[pairs])) < len(np.unique(origin[pairs]))
    pairs = pairs[(destination if inward else origin)[pairs].argsort(kind="stable")]
    here, there = origins.joins.take(origin[pairs]), destinations.joins.take(destination[pairs])
    starts, targets = (there, here) if inward else (here, there)
    durations = street_durations(walker.terrain.streets.graph, car_profile(walker), starts, targets, _FARTHEST, inward)
    is_found = durations < NEVER
    seconds[pairs[is_found]] = durations[is_found] / (MILLIMETRES * TOP_CAR_SPEED)
    return seconds


def driving_path(walker: Walker, origin: Location, destination: Location) -> Path | None:
    """The path that `driving_seconds` has measured, or None if it gave an estimate."""
    terrain = walker.terrain
    if not terrain.has_map:
        return None
    joins = car_joins(terrain.streets, Locations.of([origin, destination]))
    if not are_on_ways(joins).all():
        return None
    start, end = map(Join._make, joins.tolist())
    return find_path(terrain.streets.graph, car_profile(walker), start, end, _FARTHEST)[1]
