"""Shapes on a folium map, with a legend. Whatever text they carry is shown as text."""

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
import shapely

from planner.base import limits
from planner.results.maps.background import Box, FindBackground, Script, own_background

_DIGITS = 6  # of a degree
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
    styles: Sequence[dict[str, Any]]  # Leaflet's, for each shape


class Key(NamedTuple):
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
    """`settings` are those of `folium.Map`. Without `tiles`, the map brings its own background."""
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
    """A file of the page's own Leaflet, as an address that needs no network."""
    path = next((Path(__file__).parents[2] / "web" / "static" / "vendor").glob(f"leaflet-*/{name}"))
    return f"data:{media_type};base64,{b64encode(path.read_bytes()).decode()}"


def _surroundings(box: Box) -> Box:
    """What a screen of any shape shows once it is fitted to the box."""
    # `stretch` degrees of longitude are as long as one of latitude.
    stretch = 1 / max(math.cos(math.radians(box.south)), 0.1)
    margin = max(box.north - box.south, (box.east - box.west) / stretch, _LEAST_MARGIN)
    return Box(box.west - margin * stretch, box.south - margin, box.east + margin * stretch, box.north + margin)


def with_text(drawn: folium.Map, text: str) -> str:
    """For a notebook."""
    return f"{drawn._repr_html_()}<pre>{escape(text)}</pre>"


def dots(shapes: gpd.GeoDataFrame, colours: Sequence[str], radius: float) -> Layer:
    rim = {"radius": radius, "color": "#333333", "weight": 1, "fillOpacity": 1}
    return Layer(shapes, [rim | {"fillColor": colour} for colour in colours])


def _features(shapes: gpd.GeoDataFrame) -> Any:
    rounded = shapely.transform(shapes.geometry.to_numpy(), lambda corners: corners.round(_DIGITS))
    return json.loads(shapes.reset_index(drop=True).set_geometry(rounded).to_json(default=str))
