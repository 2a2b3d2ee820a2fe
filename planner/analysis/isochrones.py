"""The area within a time: a disc round each stop, as far as the rest of the time allows one to walk."""

from typing import Any

import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

from planner.base.effort import Effort
from planner.base.geo import EARTH_RADIUS, cartesian
from planner.base.geojson import FeatureCollection, feature, feature_collection
from planner.walking.locations import Locations
from planner.walking.walker import Walker

_ANGLES = np.linspace(0, 2 * np.pi, 24, endpoint=False)
_NEIGHBOURS = 8
_AT_ONCE = 300  # shapes in one union
_PRECISION = 1e-6  # degrees


def isochrones(
    starts: Locations, seconds: np.ndarray, walker: Walker, minutes: list[float], effort: Effort
) -> FeatureCollection:
    """A last walk may begin at each of `starts`, after its `seconds`."""
    lat, lon, features = starts.lat, starts.lon, []
    for most in minutes:
        radius = walker.range(most * 60 - seconds)
        kept = (radius >= 1) & ~np.isnan(lat)
        area = _union(_discs(lat[kept], lon[kept], radius[kept]), effort)
        geometry = None if area.is_empty else shapely.geometry.mapping(shapely.orient_polygons(area))
        features.append(feature(geometry, {"minutes": round(most, 3)}))
    return feature_collection(features)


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
