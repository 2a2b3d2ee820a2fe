"""Folium maps of reach, access and comparisons, and the background that a saved map carries in place of tiles."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import folium
import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from planner.analysis.outline import network_outline
from planner.base.arrays import ranges
from planner.kernels.streets.graph import DEGREE
from planner.places.gazetteer import Gazetteer
from planner.results.maps.background import Background, Box, FindBackground, Line
from planner.results.maps.drawing import Key, Layer, dots, draw
from planner.results.maps.frames import at_points
from planner.streets.facts import Kind
from planner.streets.tables import Streets
from planner.timetable.entities import Stop

_NOT_DRAWN = (Kind.SQUARE, Kind.GATE, Kind.ESTIMATE)  # their edges are not lines on the ground
_MOST_EDGES = 60_000  # this many take about 3 MB of the saved map
_TOLERANCE = 3e-5  # degrees by which a simplified street may stray
_DIGITS = 5  # decimals of a degree

# Palettes that colour-blind readers can tell apart.
AMOUNTS = ("#FDE725", "#7AD151", "#22A884", "#2A788E", "#414487")
_GAINS = ("#B3D7EA", "#4F9BCB", "#0B4C8C")
_LOSSES = ("#FBC9A0", "#EF8436", "#A63603")
_NOTHING = "#ABABAB"


def reach_map(
    place: Stop,
    areas: gpd.GeoDataFrame,
    stops: gpd.GeoDataFrame,
    title: str,
    notes: list[str],
    find_background: FindBackground,
    **settings: Any,
) -> folium.Map:
    """Isochrones and the stops within them. `areas` are the isochrones round the place, the largest first."""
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


def amounts_map(
    shapes: gpd.GeoDataFrame,
    values: pd.Series,
    title: str,
    notes: Sequence[str],
    find_background: FindBackground | None,
    **settings: Any,
) -> folium.Map:
    """A choropleth map: each place is coloured by the class of its value."""
    numbers = values.to_numpy(float, na_value=np.nan)
    colours = np.full(len(numbers), _NOTHING)
    keys = _classify(numbers, _limits(numbers, len(AMOUNTS)), AMOUNTS, colours, "")[::-1]
    if (colours == _NOTHING).any():
        keys.append(Key(_NOTHING, "none"))
    return draw([_shaded(shapes, colours)], title, keys, notes, find_background, **settings)


def changes_map(
    shapes: gpd.GeoDataFrame,
    gains: np.ndarray,
    title: str,
    notes: Sequence[str],
    find_background: FindBackground | None,
    **settings: Any,
) -> folium.Map:
    """A choropleth map of gains and losses. Both use the same class limits, so equal shades mean equal amounts."""
    colours, limits = np.full(len(gains), _NOTHING), _limits(np.abs(gains), len(_GAINS))
    better = _classify(gains, limits, _GAINS, colours, "gains ")
    worse = _classify(-gains, limits, _LOSSES, colours, "loses ")
    keys = [*better[::-1], Key(_NOTHING, "no change"), *worse]
    return draw([_shaded(shapes, colours)], title, keys, notes, find_background, **settings)


def _shaded(shapes: gpd.GeoDataFrame, colours: np.ndarray) -> Layer:
    if (shapes.geom_type.dropna() == "Point").all():
        return dots(shapes, colours.tolist(), radius=6)
    styles = [{"color": each, "weight": 0.5, "fillOpacity": 0.25 if each == _NOTHING else 0.75} for each in colours]
    return Layer(shapes, styles)


def _limits(numbers: np.ndarray, classes: int) -> list[float]:
    """The limits between classes of the positive numbers.

    Classes widen quadratically, so that small values are told apart and large values stand out. The scale ends at the
    98th percentile, so that a few outliers do not stretch it.
    """
    positive = numbers[(numbers > 0) & np.isfinite(numbers)]
    if not len(positive):
        return []
    return (np.quantile(positive, 0.98) * (np.arange(1, classes) / classes) ** 2).tolist()


def _classify(
    numbers: np.ndarray, limits: list[float], palette: Sequence[str], colours: np.ndarray, prefix: str
) -> list[Key]:
    """Fill in `colours` for the positive numbers, and return a legend key for each class that is not empty."""
    shades, keys = np.linspace(len(palette) - 1, 0, len(limits) + 1).round().astype(int)[::-1], []
    for shade, (low, high) in zip(shades, pairwise([0, *limits, math.inf]), strict=True):
        if (members := (low < numbers) & (numbers <= high)).any():
            colours[members] = palette[shade]
            keys.append(Key(palette[shade], prefix + _span(numbers[members])))
    return keys


def _span(numbers: np.ndarray) -> str:
    ends = dict.fromkeys(map(_number, (numbers.min(), numbers.max())))
    return " to ".join(ends)


def _number(number: float) -> str:
    if math.isinf(number):
        return "a way there"
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


def background_in(gazetteer: Gazetteer, box: Box) -> Background:
    """The place names in the box, with its streets; or with the transit lines if it has no streets."""
    outline, streets = network_outline(gazetteer), gazetteer.timetable.streets
    places = [(each.name, each.lat, each.lon) for each in outline.places if _are_in(box, each.lat, each.lon)]
    edges = _main_edges(streets, box)
    if not len(edges):
        # Transit lines are only a fallback: a feed with no shapes has straight lines, which would clutter streets.
        paths = np.array([shapely.LineString(path) for line in outline.lines for path in line.paths if path], object)
        lines = _as_lines(shapely.get_parts(shapely.clip_by_rect(paths, *box)))
        return Background(streets=[], paths=[], lines=lines, places=places)
    is_street = streets.facts["kind"][edges["facts"]] == Kind.STREET
    return Background(
        streets=_edge_lines(streets, edges[is_street]),
        paths=_edge_lines(streets, edges[~is_street]),
        lines=[],
        places=places,
    )


def _main_edges(streets: Streets, box: Box) -> np.ndarray:
    """The edges that start in the box. If there are too many, the edges of the longest named streets are kept."""
    starts = streets.graph.junctions[streets.graph.edges["source"]]
    edges = streets.graph.edges[_are_in(box, starts["lat"] / DEGREE, starts["lon"] / DEGREE)]
    edges = edges[~np.isin(streets.facts["kind"][edges["facts"]], _NOT_DRAWN)]
    if len(edges) <= _MOST_EDGES:
        return edges
    street_lengths = np.bincount(edges["name"], edges["length"], len(streets.names))
    street_lengths[streets.names.find("")] = 0
    return edges[np.argsort(-street_lengths[edges["name"]], kind="stable")[:_MOST_EDGES]]


def _are_in(box: Box, lat: float | np.ndarray, lon: float | np.ndarray) -> bool | np.ndarray:
    return (box.south <= lat) & (lat <= box.north) & (box.west <= lon) & (lon <= box.east)


def _edge_lines(streets: Streets, edges: np.ndarray) -> list[Line]:
    if not len(edges):
        return []
    counts = edges["end_point"] - edges["first_point"]
    points = streets.way_index.points[ranges(edges["first_point"], counts)]
    edge = np.repeat(np.arange(len(edges)), counts)
    lines = shapely.linestrings(points["lon"] / DEGREE, points["lat"] / DEGREE, indices=edge)
    return _as_lines(shapely.simplify(lines, _TOLERANCE))


def _as_lines(shapes: np.ndarray) -> list[Line]:
    return [np.fliplr(shapely.get_coordinates(shape)).round(_DIGITS).tolist() for shape in shapes]
