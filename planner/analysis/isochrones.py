"""The area within a time: a disc round each stop, as far as the rest of the time allows one to walk."""

from typing import Any

import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

from planner.base.effort import Effort
from planner.base.geo import EARTH_RADIUS, cartesian
from planner.options import Options

_ANGLES = np.linspace(0, 2 * np.pi, 24, endpoint=False)
_NEIGHBOURS = 8
_AT_ONCE = 300  # shapes in one union
_PRECISION = 1e-6  # degrees


def isochrones(walks_from: np.ndarray, minutes: list[float], options: Options, effort: Effort) -> dict[str, Any]:
    lat, lon, seconds = walks_from[~np.isnan(walks_from[:, 0])].T
    features = []
    for most in minutes:
        radius = np.minimum((most * 60 - seconds) / options.pace, options.max_access)
        kept = radius >= 1
        area = _union(_discs(lat[kept], lon[kept], radius[kept]), effort)
        geometry = None if area.is_empty else shapely.geometry.mapping(shapely.orient_polygons(area))
        features.append({"type": "Feature", "geometry": geometry, "properties": {"minutes": round(most, 3)}})
    return {"type": "FeatureCollection", "features": features}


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
    """Group by group of shapes that touch, and a large group in halves, so that no step outlasts the time limit."""
    touching = shapely.STRtree(shapes).query(shapes)
    graph = coo_array((np.ones(touching.shape[1], bool), touching), shape=(len(shapes), len(shapes)))
    group = connected_components(graph, directed=False)[1]
    groups = np.split(shapes[np.argsort(group, kind="stable")], np.cumsum(np.bincount(group))[:-1])
    parts = shapely.get_parts([shapely.set_precision(_merged(each, effort), _PRECISION) for each in groups])
    return shapely.multipolygons(parts) if len(parts) != 1 else parts[0]


def _merged(shapes: np.ndarray, effort: Effort) -> Any:
    effort.check()
    if len(shapes) <= _AT_ONCE:
        return shapely.union_all(shapes)
    corners = shapely.bounds(shapes)[:, :2]
    across = corners[:, np.ptp(corners, axis=0).argmax()]
    halves = [_merged(half, effort) for half in np.array_split(shapes[np.argsort(across)], 2)]
    effort.check()
    return shapely.union(*halves)
