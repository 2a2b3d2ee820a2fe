"""What is asked of a latitude and a longitude that a user wrote."""

import math

import numpy as np

from planner.base.errors import InputError
from planner.base.geo import haversine
from planner.gtfs.table import Table
from planner.timetable.directory import Directory


def check_degrees(table: Table, lat: np.ndarray, lon: np.ndarray, rows: np.ndarray | bool = True) -> None:
    """`rows` marks those that must have a position."""
    for name, degrees, most in (("lat", lat, 90), ("lon", lon, 180)):
        if (outside := ~(np.abs(degrees) <= most) & rows).any():
            raise InputError(f"{table.describe(outside, name)} must be degrees of WGS 84, from -{most} to {most}.")


def metres_to_a_stop(directory: Directory, lat: float, lon: float) -> float:
    """To the nearest with service. Infinite if there is none, or if the position is off the globe."""
    on_globe = abs(lat) <= 90 and abs(lon) <= 180
    if not on_globe or (nearest := directory.nearest(lat, lon)) is None:
        return math.inf
    stops = directory.timetable.stops
    return float(haversine(lat, lon, stops.lat[nearest], stops.lon[nearest]))
