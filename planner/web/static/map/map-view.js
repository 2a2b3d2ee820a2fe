// Starts the map, keeps it in step with the page's state, and chooses the part of the world that it shows.
import { conventions } from "../conventions.js";
import { state, update } from "../state.js";
import { language, wantedLanguage } from "../words.js";
import { baseMaps, startBaseMaps } from "./base-maps.js";
import { showControls, startControls } from "./controls.js";
import { startDocks } from "./docks.js";
import { corners } from "./geometry.js";
import { keepNetworkCurrent, startNetwork } from "./network.js";
import { closeOffer, isOffering, startOffers } from "./offer.js";
import { startPins } from "./pins.js";
import { drawScene, pointsToShow } from "./scene.js";
import { createMap, map, mapSize, setLook } from "./surface.js";
import { startVehicles } from "./vehicles.js";

const WORLD = [
  [-60, -170],
  [70, 170],
];
const CLOSEST_FIT = 15.5; // a zoom
// The pixels around a fitted scene. They keep it clear of the controls, and on a large map leave room for labels.
const SMALL_PADDING = { top: 30, right: 48, bottom: 34, left: 18 };
const LARGE_PADDING = { top: 80, right: 100, bottom: 80, left: 100 };
const darkTheme = matchMedia("(prefers-color-scheme: dark)");
let drawnFrom = []; // the parts of the state that the scene came from
let framed; // the scene's `subject`, the `bounds` to show, and the `view` that was last fitted to them

/** Returns whether the map could start. */
export function start(maplibre, container) {
  if (!createMap(maplibre, container)) return false;
  startBaseMaps();
  startControls();
  startNetwork();
  startOffers();
  startPins();
  startDocks();
  startVehicles();
  darkTheme.addEventListener("change", () => update());
  map.on("resize", fit);
  frame(undefined, firstView());
  return true;
}

/** The corners of the first view: the stops, or the part of them that the base map covers. Coaches go far beyond it. */
function firstView() {
  const [[south, west], [north, east]] = state.info.bounds ?? WORLD;
  const [left, bottom, right, top] = baseMaps().baseMap?.bounds ?? [west, south, east, north];
  const southWest = [Math.max(west, left), Math.max(south, bottom)];
  const northEast = [Math.min(east, right), Math.min(north, top)];
  const isOverlap = southWest[0] < northEast[0] && southWest[1] < northEast[1];
  return isOverlap ? [southWest, northEast] : [[west, south], [east, north]];
}

export const centre = () => map.getCenter().wrap();

/** The view moves only for a new subject, and not for a refresh. */
export function show(makeScene) {
  const bases = baseMaps();
  setLook({ isDark: darkTheme.matches, language: wantedLanguage(), ...bases });
  keepNetworkCurrent();
  const scene = makeScene();
  const { answer, query, places, vehicles, isNarrow } = state;
  const sources = [language(), conventions.units, bases, answer, query, places, vehicles, isNarrow, scene.ahead];
  if (sources.every((source, index) => source === drawnFrom[index])) return;
  drawnFrom = sources;

  showControls(scene, bases);
  drawScene(scene);
  if (scene.subject !== framed.subject) frame(scene.subject, scene.subject ? pointsToShow(scene) : []);
}

function frame(subject, points) {
  closeOffer();
  framed = { subject, bounds: corners(points), view: null };
  map.resize(); // the page may have just resized the map. This also fires "resize", which fits it
}

const presentView = () => [...map.getCenter().toArray(), map.getZoom()].map((each) => each.toFixed(5)).join();

/** Fits the view to the scene, unless the rider has since moved the map or is picking a point on it. */
function fit() {
  const { width, height } = mapSize();
  const padding = width < 520 || height < 400 ? SMALL_PADDING : LARGE_PADDING;
  const hasRoom = width > padding.left + padding.right && height > padding.top + padding.bottom;
  const isRidersView = isOffering() || (framed.view !== null && framed.view !== presentView());
  if (framed.bounds.length === 0 || !hasRoom || isRidersView) return;
  map.fitBounds(framed.bounds, { padding, maxZoom: CLOSEST_FIT, animate: false });
  framed.view = presentView();
}
