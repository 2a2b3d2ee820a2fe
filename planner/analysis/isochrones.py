"""Isochrones as polygons: a band along the streets that are reached, and a disc round each stop off the street map."""

from typing import Any

import msgspec
import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

from planner.base.effort import Effort
from planner.base.geo import EARTH_RADIUS, METRES_PER_DEGREE, cartesian
from planner.streets.walker import WalkableArea

_ANGLES = np.linspace(0, 2 * np.pi, 24, endpoint=False)
_NEIGHBOURS = 8  # how many of the nearest discs are checked for containing a disc
_CELL = 25  # metres: the least side of a grid cell
_ROW = 2**22  # cells in a row of the grid, so that a cell's row and column make one number
_BLOCK = 30_000  # square metres. A smaller gap between streets is a block of houses, and is filled
_AT_ONCE = 300  # shapes in one union
_PRECISION = 1e-6  # degrees


def isochrone(reached: WalkableArea, effort: Effort) -> Any:
    """The reached area as a shapely geometry, which may be empty."""
    discs = _discs(reached.centres.lat, reached.centres.lon, reached.radii)
    return _union(np.concatenate([discs, _along_streets(reached.along_streets, reached.spacing, effort)]), effort)


def as_geojson(area: Any) -> dict[str, Any] | None:
    """The area as a GeoJSON geometry, or None if it is empty. Going by text is far quicker than shapely's `mapping`."""
    return None if area.is_empty else msgspec.json.decode(shapely.to_geojson(shapely.orient_polygons(area)))


def positions_within(area: Any, lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
    """The indices of the positions that are inside the area."""
    west, south, east, north = area.bounds
    in_box = np.flatnonzero((south <= lat) & (lat <= north) & (west <= lon) & (lon <= east))
    return in_box[shapely.contains_xy(area, lon[in_box], lat[in_box])]


def _along_streets(positions: np.ndarray, spacing: float, effort: Effort) -> np.ndarray:
    """Rasterise the positions on a grid, dilate the marked cells by one, and return them as smoothed polygons."""
    if not len(positions):
        return np.empty(0, object)
    side = max(_CELL, 2 * spacing) / METRES_PER_DEGREE
    size = np.array([side / np.cos(np.radians(round(positions[:, 1].mean()))), side])  # east and north
    column, row = np.floor(positions / size).astype(np.int64).T
    cells = np.unique(row * _ROW + column + _ROW // 2)
    for step in (1, _ROW):
        cells = np.unique(np.concatenate([cells - step, cells, cells + step]))
    # A box for each unbroken sequence of cells in a row.
    first = np.flatnonzero(np.diff(cells, prepend=cells[0] - 2) > 1)
    row, column = np.divmod(cells[first], _ROW)
    boxes = shapely.box(column, row, column + np.diff(first, append=len(cells)), row + 1)
    smallest_hole = _BLOCK / (side * METRES_PER_DEGREE) ** 2
    polygons = []
    for part in shapely.get_parts(_merged(boxes, effort)):
        holes = [ring for ring in part.interiors if shapely.Polygon(ring).area >= smallest_hole]
        polygons.append(shapely.Polygon(part.exterior, holes))
    effort.check()
    smooth = shapely.buffer(shapely.simplify(np.array(polygons), 0.8), 0)
    return shapely.transform(smooth, lambda corners: (corners - [_ROW // 2, 0]) * size)


def _discs(lat: np.ndarray, lon: np.ndarray, radius: np.ndarray) -> np.ndarray:
    if len(lat) > _NEIGHBOURS:  # many discs lie inside a neighbour's
        xyz = cartesian(lat, lon)
        apart, other = cKDTree(xyz).query(xyz, _NEIGHBOURS)
        own = ~(apart + radius[:, None] < radius[other]).any(axis=1)
        lat, lon, radius = lat[own], lon[own], radius[own]
    degrees = np.degrees(radius / EARTH_RADIUS)[:, None]
    east, north = degrees * np.cos(_ANGLES) / np.cos(np.radians(lat))[:, None], degrees * np.sin(_ANGLES)
    return shapely.polygons(np.stack([lon[:, None] + east, lat[:, None] + north], -1))


def _union(shapes: np.ndarray, effort: Effort) -> Any:
    """The union of the shapes, made for each group of touching shapes, so that no step outlasts the time limit."""
    touching = shapely.STRtree(shapes).query(shapes)
    graph = coo_array((np.ones(touching.shape[1], bool), touching), shape=(len(shapes), len(shapes)))
    group = connected_components(graph, directed=False)[1]
    groups = np.split(shapes[np.argsort(group, kind="stable")], np.cumsum(np.bincount(group))[:-1])
    parts = shapely.get_parts([shapely.set_precision(_merged(each, effort), _PRECISION) for each in groups])
    return shapely.multipolygons(parts) if len(parts) != 1 else parts[0]


def _merged(shapes: np.ndarray, effort: Effort) -> Any:
    """The union of the shapes, by divide and conquer, with a check of the time limit between steps."""
    effort.check()
    if len(shapes) <= _AT_ONCE:
        return shapely.union_all(shapes)
    corners = shapely.bounds(shapes)[:, :2]
    across = corners[:, np.ptp(corners, axis=0).argmax()]
    halves = [_merged(half, effort) for half in np.array_split(shapes[np.argsort(across)], 2)]
    effort.check()
    return shapely.union(*halves)
