"""Isochrones, and the stops within them."""

from typing import Any

import folium
import geopandas as gpd
import numpy as np
import pandas as pd

from planner.results.maps.background import FindBackground
from planner.results.maps.drawing import Key, Layer, dots, draw
from planner.results.maps.frames import at_points
from planner.results.maps.shading import AMOUNTS
from planner.timetable.entities import Stop


def reach_map(
    place: Stop,
    areas: gpd.GeoDataFrame,
    stops: gpd.GeoDataFrame,
    title: str,
    notes: list[str],
    find_background: FindBackground,
    **settings: Any,
) -> folium.Map:
    """`areas` are the isochrones round the place, the largest first."""
    inner = [*areas.geometry[1:], None]
    rings = [whole - part if whole and part else whole for whole, part in zip(areas.geometry, inner, strict=True)]
    colours = [AMOUNTS[shade] for shade in np.linspace(0, len(AMOUNTS) - 1, len(areas)).round().astype(int)]
    styles = [{"color": colour, "weight": 1, "fillOpacity": 0.55} for colour in colours]
    stops = stops[["name", "transfers", "geometry"]].assign(minutes=(stops["travel_time"] / 60).round(1))
    origin = at_points(pd.DataFrame([place.to_dict()]))[["name", "geometry"]]
    layers = [
        Layer(areas.set_geometry(rings), styles),
        dots(stops, ["white"] * len(stops), radius=2),
        dots(origin, ["#D55E00"], radius=7),
    ]
    keys = [Key(colour, f"{minutes:g} min") for colour, minutes in zip(colours, areas["minutes"], strict=True)]
    return draw(layers, title, keys[::-1], notes, find_background, **settings)
