"""Isochrones, and the stops within them."""

from typing import TYPE_CHECKING, Any

import folium
import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from planner.results.maps.background import FindBackground
from planner.results.maps.drawing import Key, Layer, dots, draw
from planner.results.maps.frames import at_points, with_geometry
from planner.results.maps.shading import AMOUNTS

if TYPE_CHECKING:
    from planner.analysis.reach import Reach


def isochrones_frame(reach: "Reach", bands: int) -> gpd.GeoDataFrame:
    features = reach.to_geojson(bands)["features"]
    shapes = [each["geometry"] and shapely.geometry.shape(each["geometry"]) for each in features]
    return with_geometry(pd.DataFrame([each["properties"] for each in features]), shapes)


def reach_map(reach: "Reach", bands: int, find_background: FindBackground, **settings: Any) -> folium.Map:
    areas = isochrones_frame(reach, bands)
    inner = [*areas.geometry[1:], None]
    rings = [whole - part if whole and part else whole for whole, part in zip(areas.geometry, inner, strict=True)]
    colours = [AMOUNTS[shade] for shade in np.linspace(0, len(AMOUNTS) - 1, bands).round().astype(int)]
    styles = [{"color": colour, "weight": 1, "fillOpacity": 0.55} for colour in colours]
    stops = at_points(reach.to_frame())
    stops = stops[["name", "transfers", "geometry"]].assign(minutes=(stops["travel_time"] / 60).round(1))
    origin = at_points(pd.DataFrame([reach.origin.to_dict()]))[["name", "geometry"]]
    layers = [
        Layer(areas.set_geometry(rings), styles),
        dots(stops, ["white"] * len(stops), radius=2),
        dots(origin, ["#D55E00"], radius=7),
    ]
    keys = [Key(colour, f"{minutes:g} min") for colour, minutes in zip(colours, areas["minutes"], strict=True)]
    way = "From {} at {:%H:%M}" if reach.direction.is_forward else "To {} by {:%H:%M}"
    return draw(layers, way.format(reach.origin.name, reach.time), keys[::-1], reach.notes, find_background, **settings)
