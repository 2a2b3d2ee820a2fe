/* global L */
import { go } from "./address.js";
import { ask } from "./api.js";
import { $, button, h } from "./dom.js";
import { colour } from "./format.js";

const map = L.map("map", {
  preferCanvas: true,
  zoomControl: false,
  zoomSnap: 0.25,
  minZoom: 3,
  maxZoom: 18,
  zoomAnimation: false,
});
const drawing = L.layerGroup().addTo(map);
const names = L.layerGroup().addTo(map);
const lineCanvas = L.canvas({ pane: paneAt("network", 250) });
const stopCanvas = L.canvas({ pane: paneAt("stops", 260) });
const walkLines = L.svg({ pane: paneAt("walks", 390) }); // beneath the rides, and styled by page.css
const estimateKey = Object.assign(L.control({ position: "topleft" }), {
  onAdd: () => h("div.map-key", h("span"), "Estimated walk, not a real path"),
});
const credits = { streets: null, tiles: null };
let shownCredits = [];
let places = [];

const STREETS_CREDIT = "© OpenStreetMap contributors";
export const [START, END] = ["#007f4e", "#c2185b"];

function paneAt(name, order) {
  map.createPane(name).style.zIndex = order;
  return name;
}

export const position = (stop) => (stop.lat == null ? null : [stop.lat, stop.lon]);

/** Rounded, so that a small move of the map keeps the same suggestions. */
export const centre = () => [map.getCenter().lat, map.getCenter().wrap().lng].map((each) => each.toFixed(2)).join(",");

export async function startMap(info) {
  map.fitBounds(
    info.bounds ?? [
      [-60, -170],
      [70, 170],
    ],
  );
  map.attributionControl.setPrefix(false);
  L.control.zoom({ position: "topright" }).addTo(map);
  map.on("click", offer).on("moveend", label);
  new ResizeObserver(() => map.invalidateSize()).observe($("#map"));
  if (info.streets) creditStreets();
  if (info.tiles) {
    // The feed's own network is the map until a tile has come.
    const tiles = L.tileLayer(info.tiles.url, { maxZoom: 18 }).addTo(map);
    tiles.once("tileload", () => {
      credits.tiles = info.tiles.attribution;
      showCredits();
      $("#map").classList.add("tiled");
    });
  }
  const network = await ask("network", "network");
  for (const line of network.lines.toReversed()) {
    const minor = line.mode === "bus" || line.mode === "coach";
    const style = { color: minor ? "#a9c3d9" : colour(line), weight: minor ? 1.5 : 3, opacity: minor ? 1 : 0.75 };
    L.polyline(line.paths.map(flipped), { ...style, renderer: lineCanvas, interactive: false }).addTo(map);
  }
  places = network.places;
  label();
}

export function creditStreets() {
  credits.streets = STREETS_CREDIT;
  showCredits();
}

/** The tiles' credit stands for that of the streets too, where it holds the same words. */
function showCredits() {
  const texts = credits.tiles?.includes(STREETS_CREDIT) ? [credits.tiles] : [credits.tiles, credits.streets];
  const link = (text) => (text.includes("OpenStreetMap") ? { href: "https://www.openstreetmap.org/copyright" } : {});
  for (const html of shownCredits) map.attributionControl.removeAttribution(html);
  shownCredits = texts.filter(Boolean).map((text) => h("a", link(text), text).outerHTML);
  for (const html of shownCredits) map.attributionControl.addAttribution(html);
}

const flipped = (path) => path.map(([lon, lat]) => [lat, lon]);

/** Dots for the places in view, and names for as many of the busiest as have room. */
function label() {
  names.clearLayers();
  const [view, taken] = [map.getBounds(), []];
  const seen = places.filter((place) => view.contains(position(place)));
  for (const [rank, place] of seen.entries()) {
    const at = map.latLngToContainerPoint(position(place));
    const named =
      taken.length < 45 &&
      rank < 1500 &&
      taken.every((other) => Math.abs(other.x - at.x) > 135 || Math.abs(other.y - at.y) > 42);
    if (named) {
      taken.push(at);
      const icon = L.divIcon({
        className: "name",
        html: h("span", { "aria-hidden": "true" }, place.name),
        iconSize: null,
        iconAnchor: [-6, 8],
      });
      L.marker(position(place), { icon, pane: "stops", interactive: false, keyboard: false }).addTo(names);
    }
    if (named || seen.length < 400) {
      const style = {
        radius: named ? 3.5 : 2.5,
        color: named ? "#55626e" : "#a3afba",
        weight: 1.2,
        fillColor: "#fff",
        fillOpacity: 1,
      };
      L.circleMarker(position(place), { ...style, renderer: stopCanvas, interactive: false }).addTo(names);
    }
  }
}

/** What can be done with a clicked point, or with the stop under it. */
function offer({ latlng, containerPoint }) {
  const away = (place) => map.latLngToContainerPoint(position(place)).distanceTo(containerPoint);
  const [stop] = places.filter((place) => away(place) < 9).sort((a, b) => away(a) - away(b));
  const id = stop?.id ?? `${latlng.lat.toFixed(5)},${latlng.wrap().lng.toFixed(5)}`;
  const choice = (text, changes) =>
    button(text, () => {
      map.closePopup();
      go(changes);
    });
  const toView = $("#to").offsetParent ? {} : { view: null };
  const content = h(
    "div.offer",
    stop && h("b", stop.name),
    choice("From here", { from: id }),
    choice("To here", { to: id, ...toView }),
    stop && choice("Departures", { view: "departures", from: id }),
  );
  L.popup({ closeButton: false })
    .setLatLng(stop ? position(stop) : latlng)
    .setContent(content)
    .openOn(map);
}

/** Empties the drawing. While there is one, the network fades. */
export function clear(faded = false) {
  drawing.clearLayers();
  estimateKey.remove();
  $("#map").classList.toggle("faded", faded);
}

export function fit(points) {
  const known = points.filter(Boolean);
  map.invalidateSize();
  if (known.length) map.fitBounds(known, { padding: [45, 35], maxZoom: 16.5, animate: false });
}

export function dot(at, style) {
  return (
    at && L.circleMarker(at, { radius: 3, weight: 0, fillOpacity: 1, interactive: false, ...style }).addTo(drawing)
  );
}

export function pin(stop, tint, text) {
  const marker = dot(position(stop), { radius: 7, weight: 3.5, color: tint, fillColor: "#fff" });
  if (text) marker?.bindTooltip(h("span", text), { permanent: true, direction: "top", offset: [0, -7] });
}

export function area(feature, style) {
  const layer = L.geoJSON(feature, { style, interactive: false }).addTo(drawing);
  return layer.getLayers().length ? [layer.getBounds().getSouthWest(), layer.getBounds().getNorthEast()] : [];
}

export function drawLegs(legs) {
  clear(true);
  const line = (leg, style) => L.polyline(flipped(leg.geometry), { interactive: false, ...style }).addTo(drawing);
  const rides = legs.filter((leg) => leg.line);
  for (const leg of rides) line(leg, { color: "#fff", weight: 10 });
  for (const leg of rides) line(leg, { color: colour(leg), weight: 6 });
  for (const leg of legs.filter((each) => !each.line)) {
    if (leg.estimated) {
      line(leg, { renderer: walkLines, className: "estimated-walk" });
      estimateKey.addTo(map);
    } else {
      line(leg, { renderer: walkLines, className: "walk-edge" });
      line(leg, { renderer: walkLines, className: "real-walk" });
    }
    for (const door of [leg.exit, leg.entrance].filter(Boolean))
      dot(position(door), { radius: 4, weight: 2, color: "#fff", fillColor: "#37434f" });
  }
  for (const leg of rides) {
    for (const stop of leg.stops) dot(position(stop), { radius: 2, fillColor: "#fff" });
    for (const stop of [leg.from, leg.to])
      dot(position(stop), { radius: 5, weight: 3, color: colour(leg), fillColor: "#fff" });
  }
  const ends = [legs[0]?.from, legs.at(-1)?.to].filter(Boolean);
  ends.forEach((stop, index) => pin(stop, [START, END][index], stop.stop_id && stop.name));
  fit(legs.flatMap((leg) => flipped(leg.geometry)));
}
