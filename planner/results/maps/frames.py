"""Plain values as GeoDataFrames in degrees."""

from typing import Any

import geopandas as gpd
import pandas as pd
import shapely

from planner.base.geo import FeatureCollection

DEGREES = "EPSG:4326"


def with_geometry(frame: pd.DataFrame, geometry: Any) -> gpd.GeoDataFrame:
    return gpd.GeoDataFrame(pd.DataFrame(frame), geometry=gpd.array.from_shapely(geometry), crs=DEGREES)


def point_at(lat: float | None, lon: float | None) -> shapely.Point | None:
    return None if pd.isna(lat) or pd.isna(lon) else shapely.Point(lon, lat)


def at_points(frame: pd.DataFrame) -> gpd.GeoDataFrame:
    """The frame with a point for each row, from its columns `lat` and `lon`."""
    return with_geometry(frame, list(map(point_at, frame["lat"], frame["lon"])))


def of_features(collection: FeatureCollection) -> gpd.GeoDataFrame:
    features = collection["features"]
    shapes = [each["geometry"] and shapely.geometry.shape(each["geometry"]) for each in features]
    return with_geometry(pd.DataFrame([each["properties"] for each in features]), shapes)
