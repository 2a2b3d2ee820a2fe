"""Walks as straight lines with a detour factor."""

import math

import numpy as np

from planner.base.arrays import NONE, records
from planner.base.geo import distance, haversine
from planner.kernels.transit.network import FAR
from planner.streets.locations import Location, Locations
from planner.streets.profile import DETOUR, USUAL_SPEED
from planner.streets.ways import ESTIMATE, WAY, Way

SECONDS_PER_METRE = DETOUR / USUAL_SPEED  # of straight line


def are_together(origin: Location | Locations, destination: Location | Locations) -> np.ndarray | bool:
    """A stop is near itself and the others of its station, at any distance and with no position."""
    same_stop = (origin.stop == destination.stop) & (origin.stop != NONE)
    return same_stop | ((origin.station == destination.station) & (origin.station != NONE))


def radius_of(metres: np.ndarray) -> np.ndarray:
    return np.fmin(np.ceil(metres), FAR)


def estimates(origins: Locations, destinations: Locations, has_map: bool) -> np.ndarray:
    """WAY records. Beside a map, limits are on metres walked, so the detour counts against them."""
    metres = haversine(origins.lat, origins.lon, destinations.lat, destinations.lon)
    return records(
        WAY,
        metres=metres,
        foot=np.where(np.isnan(metres), 0, metres * SECONDS_PER_METRE),
        radius=np.where(are_together(origins, destinations), 0, radius_of(metres * DETOUR if has_map else metres)),
        source=ESTIMATE,
        first_inside=NONE,
        last_inside=NONE,
    )


def estimate(origin: Location, destination: Location) -> Way:
    """`estimates` for one pair and no map, without numpy's cost, which would be much of a short query's."""
    together = are_together(origin, destination)
    if not (origin.is_placed and destination.is_placed):
        return Way(math.nan, 0.0, 0 if together else FAR, ESTIMATE)
    metres = distance(origin.lat, origin.lon, destination.lat, destination.lon)
    return Way(metres, metres * SECONDS_PER_METRE, 0 if together else min(math.ceil(metres), FAR), ESTIMATE)
