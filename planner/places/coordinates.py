"""What is asked of a latitude and a longitude that a user wrote."""

import numpy as np

from planner.base.errors import InputError
from planner.feeds.gtfs.table import Table
from planner.timetable.directory import Directory


def check_degrees(table: Table, lat: np.ndarray, lon: np.ndarray, rows: np.ndarray | bool = True) -> None:
    """`rows` marks those that must have a position."""
    for name, degrees, most in (("lat", lat, 90), ("lon", lon, 180)):
        if (outside := ~(np.abs(degrees) <= most) & rows).any():
            raise InputError(f"{table.describe(outside, name)} must be degrees of WGS 84, from -{most} to {most}.")


def metres_to_a_stop(directory: Directory, lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
    """From each point to the nearest stop with service. Infinite if there is none, or the point is off the globe."""
    metres, on_globe = np.full(len(lat), np.inf), (np.abs(lat) <= 90) & (np.abs(lon) <= 180)
    if on_globe.any():
        metres[on_globe], _ = directory.served.nearest_to_each(lat[on_globe], lon[on_globe])
    return metres
