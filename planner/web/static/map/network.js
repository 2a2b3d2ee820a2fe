// Fetches the feed's own lines, places and on-demand zones for the map. style.js says where each is shown.
// A large feed comes as an overview, and the rest of it area by area as the rider zooms in.
import { ask } from "../api.js";
import { colour, isPale } from "../colours.js";
import { ignoreFailure } from "../fetching.js";
import { wantedLanguage } from "../words.js";
import { feature, pointFeature, position } from "./geometry.js";
import { map, setFeatures } from "./surface.js";

const NEAR = 10; // pixels within which a click is on a stop
const RETRY_AFTER = 5000; // milliseconds
const AREAS_FROM_ZOOM = 10;
const SMALLEST_CELL = 1 / 32; // degrees
const NOTHING = { lines: [], places: [], zones: [] };
let overview = NOTHING;
let places = [];
let askedLanguage;
let askedArea = null;

export function startNetwork() {
  map.on("moveend", keepAreaCurrent);
}

/** Fetches the network, unless that has been done in the rider's present language. */
export function keepNetworkCurrent() {
  if (askedLanguage === wantedLanguage()) return;
  askedLanguage = wantedLanguage();
  fetchNetwork(askedLanguage);
}

async function fetchNetwork(language) {
  if (language !== askedLanguage) return;
  const network = await ask("network").catch(ignoreFailure);
  if (!network) setTimeout(fetchNetwork, RETRY_AFTER, language);
  if (!network || language !== askedLanguage) return;
  overview = network;
  askedArea = null;
  drawZones();
  drawNetwork(NOTHING);
  keepAreaCurrent();
}

/** Fetches what the overview lacks of the map's view. After a failure, the next move of the map tries again. */
async function keepAreaCurrent() {
  if (!overview.is_partial || map.getZoom() < AREAS_FROM_ZOOM) return;
  const area = areaAround(map.getBounds());
  if (area === askedArea) return;
  askedArea = area;
  const language = askedLanguage;
  const detail = await ask("network", { area }).catch(ignoreFailure);
  if (area !== askedArea || language !== askedLanguage) return;
  if (detail) drawNetwork(detail);
  else askedArea = null;
}

/** The cells of a grid that cover the view, as "south,west,north,east". So a small move needs no new request. */
function areaAround(view) {
  const cell = Math.max(2 ** Math.floor(Math.log2(view.getEast() - view.getWest())) / 2, SMALLEST_CELL);
  const down = (degrees) => Math.floor(degrees / cell) * cell;
  const up = (degrees) => Math.ceil(degrees / cell) * cell;
  return [down(view.getSouth()), down(view.getWest()), up(view.getNorth()), up(view.getEast())].join();
}

function drawZones() {
  // Where many zones overlap, their tints add up, so each is fainter the more there are.
  const opacity = Math.min(0.08, 0.4 / overview.zones.length);
  const zoneFeature = ({ geometry }) => feature(geometry, { opacity });
  setFeatures("zones", overview.zones.map(zoneFeature));
}

/** Draws the overview, and with it the `detail` of one area. */
function drawNetwork(detail) {
  places = eachOnce([...overview.places, ...detail.places]);
  const lines = eachOnce([...overview.lines, ...detail.lines]);
  const placeFeature = (place, rank) => pointFeature(position(place), { name: place.name, rank });
  setFeatures("places", places.map(placeFeature));
  setFeatures("network", lines.toReversed().map(lineFeature));
}

const eachOnce = (items) => [...new Map(items.map((item) => [item.id, item])).values()];

function lineFeature(line) {
  const look = ["bus", "coach"].includes(line.mode)
    ? { colour: "#7fa3c2", width: 1.5, isPale: false }
    : { colour: colour(line), width: 3, isPale: isPale(line) };
  return feature({ type: "MultiLineString", coordinates: line.paths }, look);
}

/** The place under a pixel of the map, if there is one. */
export function placeAt(pixel) {
  const pixelsTo = (place) => map.project(position(place)).dist(pixel);
  return places.filter((place) => pixelsTo(place) < NEAR).sort((a, b) => pixelsTo(a) - pixelsTo(b))[0];
}
