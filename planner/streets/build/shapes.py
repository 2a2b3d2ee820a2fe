"""Turns OpenStreetMap's ways into segments and polygons. A shape's x is its longitude and its y its latitude."""

import numpy as np
import pandas as pd
import shapely

from planner.base.arrays import records
from planner.base.geo import haversine
from planner.kernels.streets.graph import BARRIER, DEGREE
from planner.streets.build.osm import Ways

_LONGEST_SEGMENT = 50_000  # metres. A longer segment is taken to have a misplaced node


def metres_between(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """The metres between two arrays of records that have `lat` and `lon`."""
    return haversine(start["lat"] / DEGREE, start["lon"] / DEGREE, end["lat"] / DEGREE, end["lon"] / DEGREE)


def as_xy(positions: np.ndarray) -> np.ndarray:
    return np.stack([positions["lon"], positions["lat"]], axis=-1, dtype=float)


def segments_of(ways: Ways) -> np.ndarray:
    """The indices of the nodes from which a segment leads to the next node.

    A missing node cuts its way in two. So does the 180th meridian, at which OpenStreetMap's own ways end.
    """
    way, start, end = ways.way_of_nodes(), ways.nodes[:-1], ways.nodes[1:]
    is_known = (way[:-1] == way[1:]) & ~start["missing"] & ~end["missing"]
    is_known &= np.abs(start["lon"] / DEGREE - end["lon"] / DEGREE) < 180
    return np.flatnonzero(is_known & (metres_between(start, end) <= _LONGEST_SEGMENT))


def polygons(ways: Ways) -> pd.Series:
    """The area that the ways of each `row` enclose, by row. A row whose ways enclose nothing is left out."""
    ways = ways.only(ways.table["nodes"].to_numpy() > 1)
    if ways.table.empty:
        return pd.Series([], index=np.empty(0, int), dtype=object)
    lines = shapely.linestrings(as_xy(ways.nodes), indices=ways.way_of_nodes())
    rows, owner = np.unique(ways.table["row"], return_inverse=True)
    order = np.argsort(owner, kind="stable")
    # Noding cuts the lines where they touch or cross, which a ring on a real map sometimes does.
    areas = shapely.build_area(shapely.node(shapely.multilinestrings(lines[order], indices=owner[order])))
    west, _, east, _ = shapely.bounds(areas).T  # NaN for an empty area
    return pd.Series(areas, index=rows, dtype=object)[east - west < 180 * DEGREE]


def outlines(areas: np.ndarray, kind: int) -> tuple[np.ndarray, np.ndarray]:
    """The sides of the polygons as BARRIER records of this kind, and the index of the polygon that each belongs to."""
    parts, area = shapely.get_parts(areas, return_index=True)
    rings, part = shapely.get_rings(parts, return_index=True)
    xy, ring = shapely.get_coordinates(rings, return_index=True)
    (lon, lat), start = xy.round().T, np.flatnonzero(ring[:-1] == ring[1:])
    sides = records(BARRIER, lat=lat[start], lon=lon[start], to_lat=lat[start + 1], to_lon=lon[start + 1], kind=kind)
    return sides, area[part[ring[start]]]


def as_lines(barriers: np.ndarray) -> np.ndarray:
    corners = np.stack([barriers[name] for name in ("lon", "lat", "to_lon", "to_lat")], axis=1, dtype=float)
    return shapely.linestrings(corners.reshape(-1, 2, 2))
