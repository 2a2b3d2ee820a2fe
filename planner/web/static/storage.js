// What is kept in the browser. docs/page.md describes the format, which every later release must read.

const VERSION = 1;
const MOST_RECENT = 8;
const CLOSE = 0.005; // degrees, or a few hundred metres
const NO_PLACES = { version: VERSION, saved: [], recent: [] };
// Several planners may share an origin, each in a folder of its own.
const PREFIX = `planner:${new URL(".", location).pathname}:`;
let inMemory = NO_PLACES; // holds the places for this visit, if localStorage cannot be used

/** The stored text. It is null if there is none, and undefined if the browser allows no storage. */
function read(name) {
  try {
    return localStorage.getItem(PREFIX + name);
  } catch {
    return undefined;
  }
}

function write(name, text) {
  try {
    localStorage.setItem(PREFIX + name, text);
    return true;
  } catch {
    return false;
  }
}

export const savedLanguage = () => read("language");
export const saveLanguage = (code) => write("language", code);

/** `name` is units or clock. */
export const savedConvention = (name) => read(name);
export const saveConvention = (name, value) => write(name, value);

/**
 * The stored places, or null if this release cannot read them. A later release may have written such a value, so it is
 * never overwritten.
 */
function storedPlaces() {
  const text = read("places");
  if (text === null) return NO_PLACES;
  const isList = (list) => list.every((place) => typeof place.id === "string" && typeof place.name === "string");
  try {
    const value = JSON.parse(text);
    return value.version === VERSION && isList(value.saved) && isList(value.recent) ? value : null;
  } catch {
    return null;
  }
}

/** The rider's saved and recent places. They are read anew each time, since another tab may have changed them. */
export const ownPlaces = () => (inMemory === NO_PLACES ? (storedPlaces() ?? inMemory) : inMemory);

function change(lists) {
  const value = { ...ownPlaces(), ...lists };
  inMemory = storedPlaces() && write("places", JSON.stringify(value)) ? NO_PLACES : value;
}

const record = ({ id, name, kind, lat, lon }) => ({ id, name, kind, lat, lon });

/** Places also match by name and position, since one stop may be given by its platform's id or by its station's. */
const isSame = (one, other) =>
  one.id === other.id || (one.name === other.name && Math.hypot(one.lat - other.lat, one.lon - other.lon) < CLOSE);
const without = (list, place) => list.filter((each) => !isSame(each, place));

export const isSaved = (place) => ownPlaces().saved.some((each) => isSame(each, place));

export function toggleSaved(place) {
  const { saved } = ownPlaces();
  change({ saved: isSaved(place) ? without(saved, place) : [...saved, record(place)] });
}

export const addRecent = (place) =>
  change({ recent: [record(place), ...without(ownPlaces().recent, place)].slice(0, MOST_RECENT) });

export const clearRecent = () => change({ recent: [] });
export const recentPlaces = () => ownPlaces().recent.filter((place) => !isSaved(place));
