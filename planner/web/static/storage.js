// What is kept in the browser. docs/page.md describes the format, which every later release must read.

const VERSION = 1;
const MOST_RECENT = 8;
const CLOSE = 0.005; // degrees, or a few hundred metres
const NO_PLACES = { version: VERSION, saved: [], recent: [] };
// Several planners may share an origin, each in a folder of its own.
const PREFIX = `planner:${new URL(".", location).pathname}:`;
let unkept = NO_PLACES; // stands in for this visit, where the browser's value cannot be used

/** Null if there is none, and undefined if the browser allows no storage. */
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

/** Null where there is a value that this release cannot read. It may be a later one's, so it is left alone. */
function kept() {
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

/** Read anew each time, since another tab may have changed them. */
export const ownPlaces = () => (unkept === NO_PLACES ? (kept() ?? unkept) : unkept);

function change(lists) {
  const value = { ...ownPlaces(), ...lists };
  unkept = kept() && write("places", JSON.stringify(value)) ? NO_PLACES : value;
}

const record = ({ id, name, kind, lat, lon }) => ({ id, name, kind, lat, lon });

/** A stop may come by its platform's id one day, and by its station's the next. */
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
