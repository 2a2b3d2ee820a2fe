"""The area within a time: a disc round each stop, as far as the rest of the time allows one to walk."""

from typing import Any

import numpy as np
import shapely
from scipy.spatial import cKDTree

from planner.geo import EARTH_RADIUS, cartesian
from planner.options import Options

_ANGLES = np.linspace(0, 2 * np.pi, 24, endpoint=False)
_NEIGHBOURS = 8


def isochrones(walks_from: np.ndarray, minutes: list[float], options: Options) -> dict[str, Any]:
    lat, lon, seconds = walks_from[~np.isnan(walks_from[:, 0])].T
    features = []
    for most in minutes:
        radius = np.minimum((most * 60 - seconds) / options.pace, options.max_access)
        area = _union(*(column[radius >= 1] for column in (lat, lon, radius)))
        geometry = None if area.is_empty else shapely.geometry.mapping(shapely.orient_polygons(area))
        features.append({"type": "Feature", "geometry": geometry, "properties": {"minutes": round(most, 3)}})
    return {"type": "FeatureCollection", "features": features}


def _union(lat: np.ndarray, lon: np.ndarray, radius: np.ndarray) -> Any:
    if len(lat) > _NEIGHBOURS:  # many discs lie inside a neighbour's
        xyz = cartesian(lat, lon)
        apart, other = cKDTree(xyz).query(xyz, _NEIGHBOURS)
        own = ~(apart + radius[:, None] < radius[other]).any(axis=1)
        lat, lon, radius = lat[own], lon[own], radius[own]
    degrees = np.degrees(radius / EARTH_RADIUS)[:, None]
    east, north = degrees * np.cos(_ANGLES) / np.cos(np.radians(lat))[:, None], degrees * np.sin(_ANGLES)
    discs = shapely.polygons(np.stack([lon[:, None] + east, lat[:, None] + north], -1))
    return shapely.set_precision(shapely.union_all(discs), 1e-6)
