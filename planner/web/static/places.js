// What the ids, names and points of a query stand for.
import { ask } from "./api.js";
import { ignoreFailure } from "./fetching.js";
import { state, update } from "./state.js";
import { addRecent } from "./storage.js";
import { t } from "./words.js";

const POINT = /^\s*(-?\d+(?:\.\d+)?)\s*,\s*(-?\d+(?:\.\d+)?)\s*$/;

export const pointText = (lat, lon) => `${lat.toFixed(5)},${lon.toFixed(5)}`;

export const know = (text, place) => update({ places: { ...state.places, [text]: place } });
export const known = (text) => (Object.hasOwn(state.places, text) ? state.places[text] : null);

/** Splits the via field into places at its commas, except those within a point or a known id. */
const viaParts = (text) => (known(text) ? [text] : (text.match(/-?\d+\.\d+,\s*-?\d+\.\d+|[^,]+/g) ?? []));

/** Records what a text stands for. A name gets only a `likely` match, until an answer says which place it meant. */
async function lookUp(text) {
  if (known(text)?.timezone) return;
  const [match] = (await ask("stops", { q: text, count: 1 }).catch(ignoreFailure))?.stops ?? [];
  if (!match || known(text)?.timezone) return;
  const [, lat, lon] = text.match(POINT) ?? [];
  if (match.id === text || match.stop_id === text) know(text, { ...match, id: text });
  else if (lat) know(text, { id: text, name: text, kind: "point", lat: +lat, lon: +lon, timezone: match.timezone });
  else know(text, { name: text, timezone: match.timezone, likely: match });
}

export const lookUpPlaces = ({ from, to, via = "" }) =>
  Promise.all([from, to, ...viaParts(via)].filter(Boolean).map(lookUp));

/**
 * Records the places that an answer matched, and adds them to the recent places. A point is not added, since it may be
 * the rider's position.
 */
export function noteEnds({ query, first }) {
  for (const [text, stop] of [
    [query.from, first.from ?? first.stop],
    [query.to, first.to],
  ]) {
    if (!text || !stop) continue;
    const { id, likely } = known(text) ?? {};
    const isLikely = likely && likely.name === stop.name && likely.lat === stop.lat;
    know(text, { ...stop, id: id ?? (isLikely ? likely.id : text) });
    if (stop.kind !== "point") addRecent(known(text));
  }
}

/** A point with no address close by has only its coordinates for a name. */
const isNameless = (stop) => stop.kind === "point" && POINT.test(stop.name);

export function placeName(stop) {
  if (stop.kind === "point" && pointText(stop.lat, stop.lon) === state.position) return t("My position");
  return isNameless(stop) ? t("Point on the map") : stop.name;
}

/** What a field shows for its part of the query. */
export function fieldText(name) {
  const text = state.query[name] ?? "";
  const nameOf = (part) => (part === state.position ? t("My position") : (known(part)?.name ?? part));
  return state.draft[name] ?? (name === "via" ? viaParts(text).map(nameOf).join(", ") : nameOf(text));
}

/** The time zone in which a time with no offset is read: the origin's, or for an arrival the destination's. */
export function timezoneOf(query) {
  const end = query.view === "journey" && query.arrive_by ? query.to : query.from;
  return known(end)?.timezone ?? state.info.time_zones[0];
}
