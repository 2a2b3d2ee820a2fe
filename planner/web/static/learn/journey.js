/* global L */
// A search of the timetable, on a map of the feed's own lines.
import { h } from "./dom.js";
import { branchesOf, marksOf, pairs } from "./marks.js";

const CREDIT = '© <a href="https://www.openstreetmap.org/copyright">OpenStreetMap contributors</a>';
const RADII = { closed: 3.5, forgotten: 3, open: 4, dropped: 4, new: 5, taken: 8 };
const WIDTHS = { tree: 1.2, new: 1.5, path: 4, route: 5 };
const flipped = ([lon, lat]) => [lat, lon];

/** Of a box round most of the stops. A few fast lines reach far beyond the rest. */
function corners(stops) {
  const sorted = (axis) => stops.map((stop) => stop[axis]).sort((a, b) => a - b);
  const corner = (share) => [1, 0].map((axis) => sorted(axis)[Math.floor(share * stops.length)]);
  return stops.length ? [corner(0.1), corner(0.9)] : [];
}

/** `explored` is the answer of /api/explore, and `network` that of /api/network. */
export function journeyPicture({ rule }, explored, network) {
  const element = h("div.map", { role: "group", "aria-label": "A map of the search" });
  const colour = (name) => getComputedStyle(element).getPropertyValue(`--${name}`);
  let map, drawing;

  /** Leaflet needs the element's size, which it has only once it is on the page. */
  function start() {
    const still = { zoomAnimation: false, fadeAnimation: false, scrollWheelZoom: false, dragging: !L.Browser.mobile };
    map = L.map(element, {
      preferCanvas: true,
      zoomSnap: 0.25,
      maxZoom: 18,
      attributionControl: false,
      zoomControl: false,
      ...still,
    });
    L.control.zoom({ position: "bottomleft" }).addTo(map);
    if (explored.streets) L.control.attribution({ prefix: CREDIT }).addTo(map);
    const legs = explored.journey.legs.map((leg) => leg.geometry.map(flipped));
    const ends = [explored.from, explored.to].filter((end) => end.lat != null);
    const points = [...legs.flat(), ...ends.map((end) => [end.lat, end.lon]), ...corners(explored.ucs.stops)];
    map.fitBounds(
      points.length
        ? L.latLngBounds(points).pad(0.15)
        : [
            [-60, -170],
            [70, 170],
          ],
    );
    const lines = network.lines.flatMap((line) => line.paths.map((path) => path.map(flipped)));
    L.polyline(lines, { color: colour("rule"), weight: 1.5, interactive: false }).addTo(map);
    L.polyline(legs, { color: colour("journey"), weight: 13, interactive: false }).addTo(map);
    for (const end of ends) {
      const label = { permanent: true, direction: "top", offset: [0, -4], content: h("span", end.name) };
      L.tooltip([end.lat, end.lon], label).addTo(map);
    }
    drawing = L.layerGroup().addTo(map);
  }

  function draw(frame) {
    if (!map) start();
    drawing.clearLayers();
    const way = frame.isSolved && !rule.backward ? frame.step.path.filter((node) => node.at) : [];
    const branches = [...branchesOf(frame, rule), ...pairs(way).map(([a, b]) => ["route", a.at, b.at])];
    const inks = { tree: "closed-edge", new: "new-edge", path: "taken", route: "route" };
    for (const [kind, weight] of Object.entries(WIDTHS)) {
      const lines = branches.filter(([each]) => each === kind).map(([, a, b]) => [flipped(a), flipped(b)]);
      L.polyline(lines, {
        color: colour(inks[kind]),
        weight,
        opacity: kind === "tree" ? 0.45 : 1,
        interactive: false,
      }).addTo(drawing);
    }
    if (frame.step?.open[0].at) map.panInside(flipped(frame.step.open[0].at), { padding: [20, 20], animate: false });
    const marks = [...marksOf(frame, rule).values()];
    for (const [kind, radius] of Object.entries(RADII)) {
      const style = {
        radius,
        weight: 1.2,
        color: colour(`${kind}-edge`),
        fillColor: colour(kind),
        fillOpacity: 1,
        interactive: false,
      };
      for (const mark of marks) if (mark.kind === kind) L.circleMarker(flipped(mark.at), style).addTo(drawing);
    }
  }
  return { element, draw, remove: () => map?.remove() };
}
