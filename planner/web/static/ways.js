// The ways to travel beside plain transit, such as cycling or park and ride: which of them the data allows, and a
// journey by each. `state.ways` has the `subject` that they were looked for with, and those `found` so far.
import { allowsTransit, isDayName, link, NO_MODES, question, tidy, timeName } from "./address.js";
import { askRoute, isRide, isStreetRide, isWalk } from "./answers.js";
import { ignoreFailure } from "./fetching.js";
import { state, update } from "./state.js";

const hasStreetRide = ({ legs }) => legs.some(isStreetRide);
const joinsTransit = ({ legs }) => legs.some(isStreetRide) && legs.some(isRide);

// Asking for a street mode adds to walking, so each way says which journeys `use` it.
const WAYS = [
  { id: "walk", options: { modes: NO_MODES }, use: ({ legs }) => legs.some(isWalk) },
  { id: "cycle", options: { first: "bicycle", modes: NO_MODES }, use: hasStreetRide },
  { id: "cycle_and_ride", options: { first: "bicycle" }, use: joinsTransit },
  { id: "shared", options: { first: "shared", last: "shared" }, use: hasStreetRide },
  { id: "park_and_ride", options: { first: "car" }, use: joinsTransit },
  { id: "drive", options: { first: "car", modes: NO_MODES }, use: hasStreetRide },
];
let finding = new AbortController();

/** The changes that turn the query into one for this way or, with no way, for plain transit. */
export const changesFor = (way) => ({
  first: null,
  last: null,
  bicycle_on_board: null,
  modes: state.transitModes,
  ...way?.options,
});

const queryFor = (way) => tidy({ ...state.query, ...changesFor(way) });

/** The way that the query asks for. It is undefined for plain transit, and for a mix of the rider's own. */
export const openWay = () => WAYS.find((way) => link(queryFor(way)) === link(state.query));

/** Whether the data allows a street mode in this query. */
function isAllowed(mode, query) {
  // Driving all the way needs no car park. It needs only the streets, as being dropped off does.
  const needed = mode === "car" && !allowsTransit(query) ? "drop_off" : mode;
  return state.info.street_modes.includes(needed);
}

export function withAllowedStreetModes(query) {
  const needs = { first: query.first, last: query.last, bicycle_on_board: "bicycle", bicycle_speed: "bicycle" };
  const lacking = Object.keys(needs).filter((name) => !isAllowed(needs[name], query));
  return tidy({ ...query, ...Object.fromEntries(lacking.map((name) => [name, null])) });
}

/** With no street map there are no ways, since even a walk is then only an estimate. */
export function allowedWays() {
  if (!state.info.streets) return [];
  const ways = WAYS.filter(({ options }) => isAllowed(options.first ?? "walk", options));
  // A way with no transit has no first or last journey.
  return isDayName(timeName(state.query)) ? ways.filter(({ options }) => allowsTransit(options)) : ways;
}

/** What the ways depend on. It stays the same as the rider turns pages, opens a row or opens another way. */
const subject = () => JSON.stringify([state.query.view, question(queryFor(null))]);

/** Forgets the ways, and stops looking for more, if the query is no longer about them. */
export function forgetOtherWays() {
  if (state.ways?.subject === subject()) return;
  finding.abort();
  update({ ways: null });
}

/**
 * Looks for a journey by each way, unless that has been done. The requests go one at a time, so that they leave the
 * server and the browser's connections free for the rider's next action, and each way joins the end of the row.
 */
export async function findWays() {
  if (state.ways) return;
  finding = new AbortController();
  const { signal } = finding;
  const searches = allowedWays().map((way) => ({ way, asked: question(queryFor(way)) }));
  update({ ways: { subject: subject(), found: [] } });
  for (const { way, asked } of searches) {
    const page = await askRoute(asked, signal).catch(ignoreFailure);
    if (signal.aborted) return;
    const journey = page?.journeys.find(way.use);
    if (journey) update({ ways: { ...state.ways, found: [...state.ways.found, { way, journey }] } });
  }
}
