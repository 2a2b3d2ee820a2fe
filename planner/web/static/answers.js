// An answer: the API's results for a query, and the rows that they give.
//   query  the query that it answers    first  the page of results that was fetched first
//   pages  all pages, in time order     turns  "earlier" or "later" for each page added since the first
//   asOf   when it was fetched          run    the trip of a board's open row
// Journeys and boards have pages and rows. Every other view fetches its one result itself, with its `load`.
import { allowsTransit, question, sinceName } from "./address.js";
import { ask } from "./api.js";
import { state } from "./state.js";
import { VIEWS } from "./views/all.js";

export const USUAL_MINUTES = "30";
const OPTIONS_ON_A_PAGE = 5;
const DEPARTURES_ON_A_PAGE = 25;
const NEEDED_PLACES = { journey: ["from", "to"], departures: ["from"], reach: ["from"], timetable: ["from"] };

/** Whether a query leaves no way to travel. With no transit, one goes all the way by `first`, along a street map. */
export const lacksModes = (query) => !allowsTransit(query) && (query.view === "departures" || !state.info.streets);

export const isAskable = (query) => (NEEDED_PLACES[query.view] ?? []).every((end) => query[end]) && !lacksModes(query);

export const hasOnDemand = () => state.info.on_demand.length > 0;

/** The page uses on-demand rides unless the rider turns them off. The API's default does so only for the best list. */
export const usualOnDemand = () => (hasOnDemand() ? { on_demand: true } : {});

/** Asks for one page of journeys. */
export const askRoute = (asked, signal) =>
  ask("route", { prefer: "best", ...usualOnDemand(), ...asked, count: OPTIONS_ON_A_PAGE }, signal);

/** Fetches the page at `cursor`, and then one more page for each of `turns`. */
export async function fetchAnswer(query, cursor, turns, signal) {
  const asOf = new Date();
  const { load } = VIEWS[query.view];
  const first = await (load ? load(query, signal) : fetchPage(query, cursor, signal));
  let answer = { query, first, pages: [first], turns: [], asOf };
  for (const direction of turns) answer = await withNextPage(answer, direction, signal);
  return withRun(answer, query.pick, signal);
}

async function fetchPage(query, cursor, signal) {
  const { from, ...asked } = { ...question(query), cursor };
  if (query.since) asked[sinceName(query)] = query.since;
  const page =
    query.view === "journey"
      ? await askRoute({ from, ...asked, details: true }, signal)
      : await ask("departures", { stop: from, ...asked, count: DEPARTURES_ON_A_PAGE }, signal);
  return { ...page, cursor };
}

export const nextCursor = ({ pages }, direction) => pages.at(direction === "later" ? -1 : 0).cursors?.[direction];

export async function withNextPage(answer, direction, signal) {
  const cursor = nextCursor(answer, direction);
  if (!cursor) return answer;
  const page = await fetchPage({ ...answer.query, since: null }, cursor, signal); // the cursor holds the time
  const pages = direction === "later" ? [...answer.pages, page] : [page, ...answer.pages];
  return { ...answer, pages, turns: [...answer.turns, direction] };
}

/** The answer with the trip of the picked row added, if that row is a board's. */
export async function withRun(answer, pick, signal) {
  const call = rowsOf(answer).find((row) => row.key === pick)?.call;
  if (!call) return answer;
  const trip = await ask("trip", { id: call.trip_id, date: call.service_date, start: call.trip_start }, signal);
  return { ...answer, run: { key: pick, trip } };
}

/** The rows of an answer, in the API's order. Each has a `key`, its `page`, and a `journey` or a board's `call`. */
export function rowsOf({ query, pages }) {
  if (VIEWS[query.view].load) return [];
  const rows = pages.flatMap(query.view === "journey" ? optionRows : boardRows);
  return [...new Map(rows.map((row) => [row.key, row])).values()];
}

// A key holds nothing that live data or the language may change, such as a live time, a platform or a name.
const runOf = (ride) => [ride.trip_id, ride.service_date, ride.trip_start];
const stationOf = (stop) => stop.station ?? stop.stop_id;

function optionRows(page) {
  // A flexible trip has no start, so the end of its window tells its rides of one day apart.
  const windowOf = (leg) => (isFlexible(leg) ? [leg.on_demand.hours[0].end] : []);
  const factsOf = (leg) =>
    isRide(leg) ? [runOf(leg), stationOf(leg.from), stationOf(leg.to), ...windowOf(leg)] : leg.mode;
  const key = ({ legs }) => keyOf(legs.filter((leg) => !isWalk(leg)).map(factsOf));
  return page.journeys.map((journey) => ({ key: key(journey), page, journey }));
}

function boardRows(page) {
  const row = (call, isCancelled) => {
    // The key includes the timetabled time, since a loop calls at one stop twice.
    const key = keyOf([runOf(call), stationOf(call.stop), call.scheduled_departure ?? call.departure]);
    return { key, page, call, isCancelled };
  };
  return [...page.departures.map((call) => row(call, false)), ...page.cancelled.map((call) => row(call, true))];
}

// A leg is one of three things: a ride on transit, a walk, or a street ride by bicycle, scooter or car.
export const isRide = (leg) => leg.trip_id !== null;
export const isWalk = (leg) => leg.mode === "walk";
export const isStreetRide = (leg) => !isRide(leg) && !isWalk(leg);

/** Whether a leg is an on-demand ride with no route or times of its own: the vehicle comes when it is asked for. */
export const isFlexible = (leg) => leg.on_demand?.kind === "flexible";

/** A short key: the 32-bit FNV-1a hash of the facts. Shared addresses hold these keys, so the hash must not change. */
function keyOf(facts) {
  let hash = 0x811c9dc5;
  for (const letter of JSON.stringify(facts)) hash = Math.imul(hash ^ letter.codePointAt(0), 0x01000193);
  return `k${(hash >>> 0).toString(36)}`;
}
