/* global L */
// Draws a line's vehicles. Each run keeps its marker from one position to the next, so that lines.css can glide it.
import { html, render } from "../html.js";
import { runKey } from "../vehicles.js";
import { VehicleMark } from "../views/vehicle-mark.js";
import { position } from "./shapes.js";

const MARK_WIDTH = 26; // pixels
const markers = new Map(); // by the run's key

export function startVehicles(map) {
  // A zoom moves every marker too, and must do so at once.
  map.on("zoomstart viewprereset", () => map.getContainer().classList.remove("gliding"));
  map.on("zoomend", () => shrinkIfCrowded(map));
}

export function showVehicles(map, vehicles = []) {
  const shown = new Map(vehicles.map((vehicle) => [runKey(vehicle), vehicle]));
  for (const [key, marker] of markers) {
    if (shown.has(key)) continue;
    marker.remove();
    markers.delete(key);
  }
  for (const [key, vehicle] of shown) {
    if (!markers.has(key)) markers.set(key, newMarker(vehicle).addTo(map));
    const marker = markers.get(key);
    render(html`<${VehicleMark} vehicle=${vehicle} isOnMap />`, marker.getIcon().options.html);
    if (marker.getLatLng().equals(position(vehicle))) continue;
    map.getContainer().classList.add("gliding");
    marker.setLatLng(position(vehicle));
  }
  shrinkIfCrowded(map);
}

/** The marks are small while many of them overlap, since they would hide the line. */
function shrinkIfCrowded(map) {
  const points = [...markers.values()].map((marker) => map.latLngToLayerPoint(marker.getLatLng()));
  const overlaps = (point) => points.some((other) => other !== point && other.distanceTo(point) < MARK_WIDTH);
  map.getContainer().classList.toggle("many-vehicles", points.filter(overlaps).length > Math.max(points.length / 3, 2));
}

function newMarker(vehicle) {
  const holder = document.createElement("div");
  L.DomEvent.disableClickPropagation(holder); // the map would offer a search from the point
  const icon = L.divIcon({ className: "moving-vehicle", html: holder, iconSize: [0, 0] });
  return L.marker(position(vehicle), { icon, keyboard: false });
}
