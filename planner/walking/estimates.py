"""Walks as straight lines with a detour factor."""

import math
from typing import NamedTuple

import numpy as np

from planner.base.arrays import Float, Int32, layout_of, records
from planner.base.geo import distance, haversine
from planner.kernels.network import NEVER, NONE
from planner.walking.locations import Location, Locations
from planner.walking.pedestrian import DETOUR, USUAL_SPEED

SECONDS_PER_METRE = DETOUR / USUAL_SPEED  # of straight line


class Way(NamedTuple):
    """A walk as it is for anyone."""

    metres: Float  # NaN without a position
    foot: Float  # seconds at the usual speed
    radius: Int32  # the least limit in metres that allows it


WAY = layout_of(Way)


def are_together(origin: Location | Locations, destination: Location | Locations) -> np.ndarray | bool:
    """A stop is near itself and the others of its station, at any distance and with no position."""
    same_stop = (origin.stop == destination.stop) & (origin.stop != NONE)
    return same_stop | ((origin.station == destination.station) & (origin.station != NONE))


def estimate(origin: Location, destination: Location) -> Way:
    together = are_together(origin, destination)
    if not (origin.is_placed and destination.is_placed):
        return Way(math.nan, 0.0, 0 if together else NEVER)
    metres = distance(origin.lat, origin.lon, destination.lat, destination.lon)
    return Way(metres, metres * SECONDS_PER_METRE, 0 if together else math.ceil(metres))


def estimates(origins: Location | Locations, destinations: Locations) -> np.ndarray:
    """`estimate` for many pairs at once, as WAY records."""
    metres = haversine(origins.lat, origins.lon, destinations.lat, destinations.lon)
    unknown = np.isnan(metres)
    radius = np.where(are_together(origins, destinations), 0, np.where(unknown, NEVER, np.ceil(metres)))
    return records(WAY, metres=metres, foot=np.where(unknown, 0, metres * SECONDS_PER_METRE), radius=radius)
