/* global L */
// Draws a scene. Any of its parts may be missing:
//   subject  identifies the scene. The map is refitted when the subject changes, but not for a scene without one
//   areas    each a GeoJSON `feature` and its `shade`
//   legs     the legs of a journey, or one run
//   paths    the variants of a line, each a `geometry`, its `stops` and its `line`. One that `isFaint` lies below
//   zones    the zones of on-demand service, each a GeoJSON `geometry` and the `line` whose colour it has
//   stops    the stops to mark with a dot
//   pins     each a `stop`, which `end` it is (from or to), and perhaps a `text`
//   docks    which counts of the docks to show. docks.js draws them
//   vehicles those of /api/vehicles to show. vehicles.js draws them
import { isFlexible, isStreetRide, isWalk } from "../answers.js";
import { colour, ink, shownMode } from "../colours.js";
import { html } from "../html.js";
import { Badge, ModeBadge } from "../views/lines.js";
import { t } from "../words.js";
import { element, flipped, position } from "./shapes.js";

const END_COLOURS = { from: "#007f4e", to: "#c2185b" };
const STOP_DOT = { radius: 5, weight: 2.5, color: "#37434f", fillColor: "#fff" };
const LARGEST_ZONE_IN_VIEW = 4; // times as wide as the journey
const areaCanvas = L.canvas({ pane: "areas" });
const legLines = L.svg({ pane: "legs" }); // SVG, so that page.css can style the lines

/** Draws a scene on a layer, and returns the points that the map's view should include. */
export function drawScene({ areas = [], zones = [], legs = [], paths = [], stops = [], pins = [] }, layer) {
  const corners = areas.flatMap((area) => drawArea(area, layer));
  const zoneBounds = zones.map((zone) => drawZone(zone, layer));
  const rides = legs.filter((leg) => !isWalk(leg)); // on transit and on the streets
  for (const walk of legs.filter(isWalk)) drawWalk(walk, layer);
  for (const ride of rides) line(ride, { color: ink(ride), weight: 9, className: "ride-edge" }, layer);
  for (const ride of rides) drawRide(ride, layer);
  for (const ride of legs.filter((leg) => isStreetRide(leg) || isFlexible(leg))) drawModeBadge(ride, layer);
  drawPaths(paths, layer);
  for (const stop of stops) dot(stop, STOP_DOT, layer);
  for (const pin of pins) drawPin(pin, layer);
  for (const ride of rides.filter((each) => each.vehicle?.lat != null)) drawVehicle(ride, layer);
  const marked = [...stops, ...pins.map((pin) => pin.stop)].map(position).filter(Boolean);
  const path = [...legs, ...paths].flatMap(({ geometry }) => flipped(geometry));
  // A view of a whole county's zone would shrink a short ride to a dot.
  const fits = (bounds) => path.length === 0 || width(bounds) <= LARGEST_ZONE_IN_VIEW * width(L.latLngBounds(path));
  return [...corners, ...zoneBounds.filter(fits).flatMap(cornersOf), ...path, ...marked];
}

const cornersOf = (bounds) => [bounds.getSouthWest(), bounds.getNorthEast()];
const width = (bounds) => bounds.getSouthWest().distanceTo(bounds.getNorthEast());

function line(leg, style, layer) {
  const dashArray = isFlexible(leg) ? "8 13" : null; // the driver may take another way
  L.polyline(flipped(leg.geometry), { renderer: legLines, interactive: false, dashArray, ...style }).addTo(layer);
}

const dot = (stop, style, layer) =>
  position(stop) && L.circleMarker(position(stop), { fillOpacity: 1, interactive: false, ...style }).addTo(layer);

function drawArea({ feature, shade }, layer) {
  const style = { color: shade, weight: 1.2, fillOpacity: 0.36 };
  const area = L.geoJSON(feature, { style, renderer: areaCanvas, interactive: false }).addTo(layer);
  return feature.geometry ? cornersOf(area.getBounds()) : [];
}

/** Returns the zone's bounds. */
function drawZone({ geometry, line }, layer) {
  const style = { color: colour(line), weight: 2.5, fillOpacity: 0.14, className: "zone" };
  return L.geoJSON(geometry, { style, renderer: legLines, interactive: false }).addTo(layer).getBounds();
}

function drawWalk(walk, layer) {
  const kinds = walk.estimated ? ["estimated-walk"] : ["walk-edge", "real-walk"];
  for (const className of kinds) line(walk, { className }, layer);
  for (const door of [walk.exit, walk.entrance].filter(Boolean))
    dot(door, { radius: 4, weight: 2, color: "#fff", fillColor: "#37434f" }, layer);
}

function drawRide(ride, layer) {
  line(ride, { color: colour(ride), weight: 6, className: "ride-line" }, layer);
  for (const stop of ride.stops) dot(stop, { radius: 1.8, weight: 0, fillColor: ink(ride) }, layer);
  for (const stop of [ride.from, ...ride.via_stops, ride.to]) dot(stop, STOP_DOT, layer);
}

function drawPaths(paths, layer) {
  const strong = paths.filter((path) => !path.isFaint);
  for (const path of paths.filter((each) => each.isFaint)) line(path, { weight: 4, className: "faint-path" }, layer);
  for (const path of strong) line(path, { color: ink(path.line), weight: 8, className: "ride-edge" }, layer);
  for (const path of strong) line(path, { color: colour(path.line), weight: 5, className: "ride-line" }, layer);
  const smallDot = { ...STOP_DOT, radius: 3, weight: 1.5 };
  for (const stop of new Set(strong.flatMap((path) => path.stops))) dot(stop, smallDot, layer);
}

/** Marks the middle of a street ride or a flexible one with its icon, since a fixed line may have the same colour. */
function drawModeBadge(ride, layer) {
  const path = flipped(ride.geometry);
  const middle = path.length === 2 ? L.latLngBounds(path).getCenter() : path[Math.floor(path.length / 2)];
  if (middle) drawMarker(middle, "street-ride", html`<${ModeBadge} mode=${shownMode(ride)} />`, layer);
}

function drawPin({ stop, end, text }, layer) {
  const marker = dot(stop, { radius: 7, weight: 3.5, color: END_COLOURS[end], fillColor: "#fff" }, layer);
  if (text) marker?.bindTooltip(element(text), { permanent: true, direction: "top", offset: [0, -7] });
}

function drawVehicle(ride, layer) {
  const name = t("Line {line} is here now", { line: ride.line });
  const picture = html`<span role="img" aria-label=${name}><${Badge} line=${ride} /></span>`;
  drawMarker(position(ride.vehicle), "vehicle", picture, layer);
}

function drawMarker(at, className, content, layer) {
  const icon = L.divIcon({ className, html: element(content), iconSize: null });
  L.marker(at, { icon, interactive: false, keyboard: false }).addTo(layer);
}
