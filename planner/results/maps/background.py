"""What lies under a map's shapes: tiles from a server, or else streets, lines and names that the map itself holds.

A saved map is opened from a file, and then sends no Referer, without which OpenStreetMap's servers refuse their tiles.
So by default a map brings its own background, and calls no host at all.
"""

import json
from collections.abc import Callable
from html import escape
from typing import Any, NamedTuple

import folium
from branca.element import MacroElement
from jinja2 import Template

from planner.base.errors import InputError

_STREETS_CREDIT = '© <a href="https://www.openstreetmap.org/copyright">OpenStreetMap</a> contributors'
_SCRIPT = """
{% macro script(this, kwargs) %}
(function (map, data) {
  map.getContainer().style.background = "#f3f1ec";
  map.createPane("background").style.zIndex = 200;
  map.createPane("names").style.cssText = "z-index: 450; pointer-events: none";
  const under = {renderer: L.canvas({pane: "background"}), interactive: false};
  L.polyline(data.paths, {...under, color: "#d9d5cc", weight: 1}).addTo(map);
  L.polyline(data.streets, {...under, color: "#c2bdb2", weight: 1.5}).addTo(map);
  L.polyline(data.lines, {...under, color: "#9db6cc", weight: 1.5}).addTo(map);
  if (data.credit) map.attributionControl?.addAttribution(data.credit);

  // The busiest places in view get their names, as far as there is room.
  const names = L.layerGroup().addTo(map);
  function drawNames() {
    names.clearLayers();
    const [view, taken] = [map.getBounds(), []];
    for (const [name, lat, lon] of data.places.filter(([, lat, lon]) => view.contains([lat, lon]))) {
      const at = map.latLngToContainerPoint([lat, lon]);
      if (taken.some((other) => Math.abs(other.x - at.x) < 170 && Math.abs(other.y - at.y) < 70)) continue;
      taken.push(at);
      const label = L.DomUtil.create("span");
      label.textContent = name;
      label.style.cssText = "font: 11px sans-serif; color: #333; white-space: nowrap; text-shadow: 0 0 3px white";
      const icon = L.divIcon({className: "place-name", html: label, iconSize: null, iconAnchor: [-4, 8]});
      L.marker([lat, lon], {icon, pane: "names", interactive: false, keyboard: false}).addTo(names);
    }
  }
  map.on("moveend", drawNames).whenReady(drawNames);
})({{ this._parent.get_name() }}, JSON.parse({{ this.data }}));
{% endmacro %}
"""

Line = list[list[float]]  # a polyline, as latitudes and longitudes


class Box(NamedTuple):
    """A bounding box, in degrees."""

    west: float
    south: float
    east: float
    north: float


class Background(NamedTuple):
    streets: list[Line]
    paths: list[Line]  # the ways that are only for walking
    lines: list[Line]  # the paths of the timetable's lines
    places: list[tuple[str, float, float]]  # name, latitude and longitude; the busiest first


FindBackground = Callable[[Box], Background]


class Script(MacroElement):
    """JavaScript for a map, with its data. The data is escaped, so that a feed's text can never run as code."""

    def __init__(self, script: str, data: dict[str, Any]) -> None:
        super().__init__()
        self._template = Template(script)
        # "<" could end the script element. "{" is escaped too, since folium renders its output as a template again.
        self.data = json.dumps(json.dumps(data, separators=(",", ":"))).replace("<", "\\u003c").replace("{", "\\u007b")


def own_background(background: Background) -> Script:
    """A script that draws the background from data in the page, with no tiles."""
    credit = _STREETS_CREDIT if background.streets or background.paths else None
    return Script(_SCRIPT, background._asdict() | {"credit": credit})


def tile_settings(tiles: str | None, attribution: str | None) -> dict[str, Any]:
    """Check the `--tiles` and `--attribution` options, and turn them into arguments of `folium.Map`."""
    if tiles is None or tiles.lower() == "none":
        if attribution:
            raise InputError("--attribution is the credit for tiles: give --tiles too.")
        return {}
    is_address = all(part in tiles for part in ("://", "{z}", "{x}"))
    credit = escape(attribution) if attribution else None
    if is_address:
        return {"tiles": tiles, "attr": credit or _STREETS_CREDIT}
    try:
        folium.TileLayer(tiles)
    except ValueError:
        raise InputError(
            f"There are no tiles named {tiles!r} that need no key. Give an address with {{z}}, {{x}} and {{y}}, "
            "a provider such as OpenTopoMap, or none."
        ) from None
    return {"tiles": tiles, "attr": credit}
