"""Draws shapes on a folium map with a legend: any layers with `draw`, and journeys with `journeys_map`.

Text from a feed is always shown as text, and never read as HTML.
"""

import json
import math
from base64 import b64encode
from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

import folium
import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from planner.base import limits
from planner.base.conventions import is_imperial
from planner.base.messages import distance_text, time_text
from planner.results.leg import Leg
from planner.results.maps.background import Box, FindBackground, Script, own_background
from planner.results.maps.frames import at_points, with_geometry
from planner.timetable.entities import Stop

_COLUMNS = ["journey", "mode", "line", "direction", "from", "to", "departure", "arrival", "duration", "distance"]
_ID_COLUMNS = ["from_stop_id", "to_stop_id", "trip_id"]
_WALK_COLOUR = "#555555"
# For lines that have no colour of their own.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#882255", "#999933")
_DIGITS = 6  # decimal places of a coordinate
_LEAST_MARGIN = 0.015  # degrees of latitude
_SCRIPT = """
{% macro script(this, kwargs) %}
(function (map, data) {
  function element(tag, text, parent) {
    const made = L.DomUtil.create(tag, "", parent);
    made.textContent = text;
    return made;
  }
  function popup(layer) {
    const table = element("table", "");
    for (const [name, value] of Object.entries(layer.feature.properties)) {
      if (value === null) continue;
      const row = element("tr", "", table);
      element("th", name, row).style.cssText = "text-align: left; padding-right: 1em";
      element("td", value.toLocaleString(), row);
    }
    return table;
  }
  for (const {features, styles} of data.layers) {
    L.geoJSON(features, {
      style: (feature) => styles[Number(feature.id)],
      pointToLayer: (feature, position) => L.circleMarker(position),
    }).bindPopup(popup).addTo(map);
  }
  const legend = L.control({position: "topright"});
  legend.onAdd = function () {
    const box = L.DomUtil.create("div", "legend");
    box.style.cssText = "background: white; padding: 8px 10px; max-width: 17em; font: 13px/1.5 sans-serif";
    element("b", data.title, box);
    for (const [colour, label] of data.keys) {
      const swatch = element("span", "", element("div", "", box));
      swatch.style.cssText = "display: inline-block; width: 1em; height: 1em; margin: 0 6px -2px 0";
      swatch.style.backgroundColor = colour;
      swatch.after(label);
    }
    for (const note of data.notes) element("div", note, box).style.cssText = "font-size: 11px; margin-top: 6px";
    return box;
  };
  legend.addTo(map);
})({{ this._parent.get_name() }}, JSON.parse({{ this.data }}));
{% endmacro %}
"""


class Layer(NamedTuple):
    shapes: gpd.GeoDataFrame  # in degrees. Its columns are what a click shows
    styles: Sequence[dict[str, Any]]  # Leaflet's path options, for each shape


class Key(NamedTuple):
    """An entry of the legend."""

    colour: str
    label: str


def draw(
    layers: Sequence[Layer],
    title: str,
    keys: Sequence[Key],
    notes: Sequence[str],
    find_background: FindBackground | None,
    **settings: Any,
) -> folium.Map:
    """A map of the layers. `settings` go to `folium.Map`; without `tiles`, the map brings its own background."""
    limits.check(sum(len(layer.shapes) for layer in layers), limits.MAP_SHAPES, "Shapes on a map")
    settings = {"prefer_canvas": True, "control_scale": True, "zoom_snap": 0.25, "tiles": None, **settings}
    drawn = folium.Map(**settings)
    drawn.default_js = [("leaflet", _embedded("leaflet.js", "text/javascript"))]
    drawn.default_css = [("leaflet_css", _embedded("leaflet.css", "text/css"))]
    box = Box(*shapely.total_bounds([each for layer in layers for each in layer.shapes.geometry]).tolist())
    has_shapes = not np.isnan(box.west)
    if has_shapes and "location" not in settings:
        drawn.fit_bounds([[box.south, box.west], [box.north, box.east]], padding=(20, 20), max_zoom=16)
    if has_shapes and find_background and settings["tiles"] is None:
        drawn.add_child(own_background(find_background(_surroundings(box))))
    content = [{"features": _features(layer.shapes), "styles": list(layer.styles)} for layer in layers]
    drawn.add_child(Script(_SCRIPT, {"layers": content, "title": title, "keys": keys, "notes": notes}))
    return drawn


def _embedded(name: str, media_type: str) -> str:
    """A file of the Leaflet that the web page bundles, as a data URL, so that the map needs no network."""
    path = next((Path(__file__).parents[2] / "web" / "static" / "vendor").glob(f"leaflet-*/{name}"))
    return f"data:{media_type};base64,{b64encode(path.read_bytes()).decode()}"


def _surroundings(box: Box) -> Box:
    """The box with a margin, wide enough to fill a screen of any shape that is zoomed to the box."""
    # At this latitude, `lon_per_lat` degrees of longitude are as long as one degree of latitude.
    lon_per_lat = 1 / max(math.cos(math.radians(box.south)), 0.1)
    margin = max(box.north - box.south, (box.east - box.west) / lon_per_lat, _LEAST_MARGIN)
    return Box(box.west - margin * lon_per_lat, box.south - margin, box.east + margin * lon_per_lat, box.north + margin)


def _features(shapes: gpd.GeoDataFrame) -> Any:
    rounded = shapely.transform(shapes.geometry.to_numpy(), lambda coordinates: coordinates.round(_DIGITS))
    return json.loads(shapes.reset_index(drop=True).set_geometry(rounded).to_json(default=str))


def dots(shapes: gpd.GeoDataFrame, colours: Sequence[str], radius: float) -> Layer:
    rim = {"radius": radius, "color": "#333333", "weight": 1, "fillOpacity": 1}
    return Layer(shapes, [rim | {"fillColor": colour} for colour in colours])


def with_text(drawn: folium.Map, text: str) -> str:
    """HTML for a notebook: the map, with the text below it."""
    return f"{drawn._repr_html_()}<pre>{escape(text)}</pre>"


def legs_frame(journeys: Sequence[Sequence[Leg]], timezone: str) -> gpd.GeoDataFrame:
    legs = _numbered(journeys)
    rows = [
        [
            *(number, leg.mode, leg.line, leg.direction, leg.origin.name, leg.destination.name),
            *(leg.departure, leg.arrival, leg.duration, leg.distance),
            *(leg.origin.stop_id, leg.destination.stop_id, leg.trip_id),
        ]
        for number, leg in legs
    ]
    frame = pd.DataFrame(rows, columns=[*_COLUMNS, *_ID_COLUMNS])
    for name in ("departure", "arrival"):
        frame[name] = pd.to_datetime(frame[name], utc=True).dt.tz_convert(timezone)
    return with_geometry(frame, [_path(leg) for _, leg in legs])


def journeys_map(
    origin: Stop,
    destination: Stop,
    journeys: Sequence[Sequence[Leg]],
    notes: list[str],
    find_background: FindBackground | None,
    **settings: Any,
) -> folium.Map:
    """The first journey is drawn boldly, over the others."""
    legs, colours, styles = _numbered(journeys), dict[str, str](), []
    for number, leg in legs:
        label = f"{leg.mode} {leg.line or ''}".strip()
        is_walk = leg.mode == "walk"
        own = _WALK_COLOUR if is_walk else leg.colour or _COLOURS[len(colours) % len(_COLOURS)]
        weight = {"weight": 6, "opacity": 1} if number == 0 else {"weight": 3, "opacity": 0.6}
        dashes = {"dashArray": "1 8", "weight": 4} if is_walk else {}
        styles.append({"color": colours.setdefault(label, own)} | weight | dashes)
    lines = legs_frame(journeys, origin.timezone).drop(columns=_ID_COLUMNS)
    lines = lines.assign(**{name: list(map(time_text, lines[name])) for name in ("departure", "arrival")})
    if is_imperial():  # a bare number is in metres
        lines["distance"] = [None if leg.distance is None else distance_text(leg.distance) for _, leg in legs]
    stops = [origin, destination, *(end for _, leg in legs for end in (leg.origin, leg.destination))]
    ends = pd.DataFrame([(each.name, each.lat, each.lon) for each in stops], columns=["name", "lat", "lon"])
    points = at_points(ends.drop_duplicates())
    layers = [_zones(legs, styles), Layer(lines[::-1], styles[::-1]), dots(points, ["white"] * len(points), radius=5)]
    keys = [Key(colour, label) for label, colour in colours.items()]
    return draw(layers, f"{origin.name} → {destination.name}", keys, notes, find_background, **settings)


def _zones(legs: list[tuple[int, Leg]], styles: list[dict[str, Any]]) -> Layer:
    """The zones of the on-demand legs, each once and in its leg's colour."""
    found = {}
    for (_, leg), style in zip(legs, styles, strict=True):
        for zone in leg.on_demand.zones if leg.on_demand else ():
            if isinstance(zone.geometry, dict):
                found[shapely.geometry.shape(zone.geometry)] = leg.line, zone.name, style["color"]
    frame = pd.DataFrame(found.values(), columns=["line", "zone", "colour"])
    zone_styles = [{"color": colour, "weight": 1, "fillOpacity": 0.1} for colour in frame.pop("colour")]
    return Layer(with_geometry(frame, list(found)), zone_styles)


def _numbered(journeys: Sequence[Sequence[Leg]]) -> list[tuple[int, Leg]]:
    """Every leg, with the number of its journey."""
    return [(number, leg) for number, legs in enumerate(journeys) for leg in legs]


def _path(leg: Leg) -> shapely.LineString | None:
    ends = [[end.lon, end.lat] for end in (leg.origin, leg.destination) if end.lat is not None]
    coordinates = leg.geometry if isinstance(leg.geometry, list) else ends
    return shapely.LineString(coordinates) if len(coordinates) > 1 else None
