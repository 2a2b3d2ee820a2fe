/* global L */
// Draws the docks of shared vehicles. Only those in view are drawn, and with counts only if they are few, since each
// count is an element of the page and a city may have thousands of docks.
import { ask } from "../api.js";
import { colour, paint } from "../colours.js";
import { ignoreFailure } from "../fetching.js";
import { html } from "../html.js";
import { tn } from "../words.js";
import { element, position } from "./shapes.js";

const PIXELS_FOR_A_COUNT = 4000; // square pixels; with less room than this for each dock, all are drawn as dots
const MOST_COUNTS = 200;
const [STOCKED, EMPTY] = [{ mode: "city_bike" }, { colour: "#d5dbe1" }];
const layer = L.layerGroup();
const dots = L.canvas({ pane: "docks" });
let docks = [];
let fetchedFor; // the `asOf` of the latest request

export function startDocks(map) {
  layer.addTo(map);
  map.on("moveend", () => draw(map));
}

/**
 * Shows the docks, or with nothing `wanted` hides them. `wanted` has the `time` that was asked, and the `asOf` of its
 * answer, so that the counts are fetched once for each refresh of the list.
 */
export async function showDocks(map, wanted) {
  if (wanted?.asOf === fetchedFor) return;
  fetchedFor = wanted?.asOf;
  const reply = wanted && (await ask("docks", { time: wanted.time }).catch(ignoreFailure));
  if (wanted?.asOf !== fetchedFor) return;
  // A count that tells nothing of the asked time is not shown.
  const docksOf = (system) => (system.fresh ? system.docks : system.docks.map((dock) => ({ ...dock, vehicles: null })));
  docks = reply?.systems.flatMap(docksOf) ?? [];
  draw(map);
}

function draw(map) {
  layer.clearLayers();
  const [view, size] = [map.getBounds(), map.getSize()];
  const seen = docks.filter((dock) => view.contains(position(dock)));
  const hasRoom = seen.length <= Math.min((size.x * size.y) / PIXELS_FOR_A_COUNT, MOST_COUNTS);
  for (const dock of seen) (hasRoom && dock.vehicles !== null ? count(dock) : dot(dock)).addTo(layer);
}

const look = (dock) => (dock.vehicles === 0 ? EMPTY : STOCKED);

function count(dock) {
  const { name, vehicles } = dock;
  const label = tn("{name}: {count} vehicle", "{name}: {count} vehicles", vehicles, { name });
  const style = paint(look(dock));
  const picture = html`<span role="img" aria-label=${label} title=${label} style=${style}>${vehicles}</span>`;
  const icon = L.divIcon({ className: "dock", html: element(picture), iconSize: null });
  // A count lies over the journey's line, which would hide it, but under the journey's own markers.
  return L.marker(position(dock), { icon, zIndexOffset: -1000, keyboard: false, bubblingMouseEvents: true });
}

function dot(dock) {
  const style = { radius: 2.8, weight: 0.8, color: "#55626e", fillColor: colour(look(dock)), fillOpacity: 1 };
  return L.circleMarker(position(dock), { ...style, renderer: dots, interactive: false });
}
