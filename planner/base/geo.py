"""Geometry on the globe: distances, and GeoJSON features as plain dictionaries.

An unknown position is NaN, and so is any distance from it.
"""

import math
from typing import Annotated, Any, Literal, NotRequired, TypedDict

import numpy as np

from planner.base.declared import about

EARTH_RADIUS = 6_371_000.0
METRES_PER_DEGREE = math.radians(EARTH_RADIUS)  # of latitude
DETOUR = 1.3  # an estimated walk is this many times as long as the straight line
STREETS_CREDIT = "© OpenStreetMap contributors, ODbL"


def haversine(lat1: Any, lon1: Any, lat2: Any, lon2: Any) -> Any:
    """Metres between positions in degrees: numbers or arrays."""
    half = np.pi / 360
    across = np.cos(lat1 * 2 * half) * np.cos(lat2 * 2 * half) * np.sin((lon2 - lon1) * half) ** 2
    return 2 * EARTH_RADIUS * np.arcsin(np.sqrt(np.minimum(np.sin((lat2 - lat1) * half) ** 2 + across, 1.0)))


def distance(lat1: float, lon1: float, lat2: float, lon2: float) -> float:
    """`haversine` for two known positions, without the cost of numpy."""
    half = math.pi / 360
    across = math.cos(lat1 * 2 * half) * math.cos(lat2 * 2 * half) * math.sin((lon2 - lon1) * half) ** 2
    return 2 * EARTH_RADIUS * math.asin(math.sqrt(min(math.sin((lat2 - lat1) * half) ** 2 + across, 1.0)))


def cartesian(lat: Any, lon: Any) -> np.ndarray:
    """Rows of x, y and z in metres. The straight line between two points is never longer than their haversine."""
    lat, lon = np.radians(lat), np.radians(lon)
    across, xyz = EARTH_RADIUS * np.cos(lat), np.empty((*np.shape(lat), 3))
    xyz[..., 0], xyz[..., 1], xyz[..., 2] = across * np.cos(lon), across * np.sin(lon), EARTH_RADIUS * np.sin(lat)
    return xyz


def point_xyz(lat: float, lon: float) -> tuple[float, float, float]:
    """`cartesian` for one position, without the cost of numpy."""
    lat, lon = math.radians(lat), math.radians(lon)
    across = EARTH_RADIUS * math.cos(lat)
    return across * math.cos(lon), across * math.sin(lon), EARTH_RADIUS * math.sin(lat)


def metres_along(points: np.ndarray) -> np.ndarray:
    """The metres from a path's start to each of its (lat, lon) points. A hop of unknown length counts as 0."""
    lat, lon = points.T
    return np.concatenate([[0], np.nancumsum(haversine(lat[:-1], lon[:-1], lat[1:], lon[1:]))])


def path_between(shape: np.ndarray, along: np.ndarray, start: float, end: float) -> np.ndarray:
    """The part of a shape between `start` and `end` metres along it, as rows of longitude and latitude.

    `shape` has latitudes and longitudes, and `along` has the metres from its beginning to each point.
    """
    first, last = int(along.searchsorted(start, "right")), int(along.searchsorted(end))
    near = slice(max(min(first, last) - 1, 0), max(first, last) + 1)
    line = np.empty((max(last - first, 0) + 2, 2))
    for axis, degrees in zip((1, 0), shape[near].T, strict=True):
        line[0, axis], line[-1, axis] = np.interp((start, end), along[near], degrees)
    line[1:-1] = shape[first:last, ::-1]
    return line


class Feature(TypedDict):
    """A leg of a journey, or an isochrone."""

    type: Annotated[Literal["Feature"], about("Always Feature.")]
    geometry: Annotated[
        dict[str, Any] | None,
        about("A GeoJSON geometry, in degrees of longitude and latitude. Null where there is none."),
    ]
    properties: Annotated[
        dict[str, Any], about("Of a leg, its fields and its journey's number from 0. Of an isochrone, its minutes.")
    ]


class FeatureCollection(TypedDict):
    """The answer with format=geojson."""

    type: Annotated[Literal["FeatureCollection"], about("Always FeatureCollection.")]
    features: Annotated[list[Feature], about("A line for each leg, or an area for each band of time.")]
    time: NotRequired[Annotated[str, about("The time that was asked, in ISO 8601.")]]
    attribution: NotRequired[Annotated[str, about("The credit to show for the streets, where walks follow a map.")]]


def feature(geometry: dict[str, Any] | None, properties: dict[str, Any]) -> Feature:
    return {"type": "Feature", "geometry": geometry, "properties": properties}


def feature_collection(features: list[Feature]) -> FeatureCollection:
    return {"type": "FeatureCollection", "features": features}
