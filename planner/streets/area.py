"""The part of the world that a feed needs of a map, as a sorted array of squares."""

import numpy as np

from planner.base.geo import METRES_PER_DEGREE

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
