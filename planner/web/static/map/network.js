/* global L */
// Draws the feed's own lines and stops, which serve as the map where there are no tiles, and its on-demand zones.
import { ask } from "../api.js";
import { colour, isPale } from "../colours.js";
import { ignoreFailure } from "../fetching.js";
import { wantedLanguage } from "../words.js";
import { element, flipped, position } from "./shapes.js";

const NEAR = 9; // pixels within which a click is on a stop
const PIXELS_FOR_A_DOT = 1700; // square pixels; with less room than this for each dot, the dots blur together
let places = [];
let namesLanguage, relabel;

export async function drawNetwork(map) {
  namesLanguage = wantedLanguage();
  const network = await ask("network").catch(ignoreFailure);
  if (!network) return;
  drawZones(network.zones, map);
  const renderer = L.canvas({ pane: "network" });
  for (const line of network.lines.toReversed()) {
    const draw = (style) => L.polyline(line.paths.map(flipped), { ...style, renderer, interactive: false }).addTo(map);
    if (["bus", "coach"].includes(line.mode)) {
      draw({ color: "#7fa3c2", weight: 1.5 });
    } else {
      if (isPale(line)) draw({ color: "#55626e", weight: 4.5 });
      draw({ color: colour(line), weight: 3 });
    }
  }
  places = network.places;
  const [names, dots] = [L.layerGroup().addTo(map), L.canvas({ pane: "stops" })];
  relabel = () => label(map, names, dots);
  map.on("moveend", relabel);
  relabel();
}

/** The zones stay in sight over tiles, which cannot show where on-demand service goes. */
function drawZones(zones, map) {
  const renderer = L.canvas({ pane: "zones" });
  // Where many zones overlap, their tints add up, so each is fainter the more there are.
  const fillOpacity = Math.min(0.08, 0.4 / zones.length);
  const style = { color: colour({ mode: "on_demand" }), weight: 1.2, dashArray: "5 4", fillOpacity };
  for (const { geometry } of zones) L.geoJSON(geometry, { style, renderer, interactive: false }).addTo(map);
}

/** Fetches the places' names again if the language has changed. */
export async function renamePlaces() {
  if (!relabel || namesLanguage === wantedLanguage()) return;
  const language = (namesLanguage = wantedLanguage());
  const network = await ask("network").catch(ignoreFailure);
  if (!network || language !== namesLanguage) return;
  places = network.places;
  relabel();
}

export function placeAt(map, point) {
  const pixelsTo = (place) => map.latLngToContainerPoint(position(place)).distanceTo(point);
  return places.filter((place) => pixelsTo(place) < NEAR).sort((a, b) => pixelsTo(a) - pixelsTo(b))[0];
}

/** Draws dots for the places in view, and names for as many of the busiest as there is room for. */
function label(map, layer, renderer) {
  layer.clearLayers();
  const [view, taken] = [map.getBounds(), []];
  const seen = places.filter((place) => view.contains(position(place)));
  const mostDots = (map.getSize().x * map.getSize().y) / PIXELS_FOR_A_DOT;
  for (const [rank, place] of seen.entries()) {
    const at = map.latLngToContainerPoint(position(place));
    const isNamed =
      taken.length < 45 &&
      rank < 1500 &&
      taken.every((other) => Math.abs(other.x - at.x) > 135 || Math.abs(other.y - at.y) > 42);
    if (isNamed) {
      taken.push(at);
      const name = Object.assign(element(place.name), { ariaHidden: "true" });
      const icon = L.divIcon({ className: "name", html: name, iconSize: null, iconAnchor: [-6, 8] });
      L.marker(position(place), { icon, pane: "stops", interactive: false, keyboard: false }).addTo(layer);
    }
    if (isNamed || seen.length < mostDots) {
      const look = isNamed ? { radius: 3.5, color: "#55626e" } : { radius: 2.5, color: "#8795a3" };
      const style = { ...look, weight: 1.2, fillColor: "#fff", fillOpacity: 1, renderer, interactive: false };
      L.circleMarker(position(place), style).addTo(layer);
    }
  }
}
