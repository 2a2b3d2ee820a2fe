// An answer: the API's results for a query, and the rows that they give.
//   query  that it answers          first   the result that was asked for first
//   pages  all results, by time     turns   the ways, earlier or later, in which they were added
//   asOf   when it was fetched      run     the trip of a board's open row
import { NO_MODES, question } from "./address.js";
import { ask } from "./api.js";

export const USUAL_MINUTES = "30";
const REACH_BANDS = 3;
const OPTIONS_ON_A_PAGE = 5;
const DEPARTURES_ON_A_PAGE = 25;

export const isAskable = (query) =>
  Boolean(query.from && (query.to || query.view !== "journey") && query.modes !== NO_MODES);

export async function fetchAnswer(query, cursor, turns, signal) {
  const asOf = new Date();
  const first = await (query.view === "reach" ? fetchReach(query, signal) : fetchPage(query, cursor, signal));
  let answer = { query, first, pages: [first], turns: [], asOf };
  for (const way of turns) answer = await withNextPage(answer, way, signal);
  return withRun(answer, query.pick, signal);
}

async function fetchPage(query, cursor, signal) {
  const { from, ...asked } = { ...question(query), cursor };
  if (query.since) asked[query.arrive_by ? "arrive_by" : "depart"] = query.since;
  const page =
    query.view === "journey"
      ? await ask("route", { from, prefer: "best", ...asked, count: OPTIONS_ON_A_PAGE, details: true }, signal)
      : await ask("departures", { stop: from, ...asked, count: DEPARTURES_ON_A_PAGE }, signal);
  return { ...page, cursor };
}

async function fetchReach(query, signal) {
  const asked = { minutes: USUAL_MINUTES, ...question(query) };
  const [stops, isochrones] = await Promise.all([
    ask("reach", asked, signal),
    ask("reach", { ...asked, format: "geojson", bands: REACH_BANDS }, signal),
  ]);
  return { ...stops, isochrones };
}

export const nextCursor = ({ pages }, way) => pages.at(way === "later" ? -1 : 0).cursors?.[way];

export async function withNextPage(answer, way, signal) {
  const cursor = nextCursor(answer, way);
  if (!cursor) return answer;
  const page = await fetchPage({ ...answer.query, since: null }, cursor, signal); // the cursor holds the time
  const pages = way === "later" ? [...answer.pages, page] : [page, ...answer.pages];
  return { ...answer, pages, turns: [...answer.turns, way] };
}

export async function withRun(answer, pick, signal) {
  const call = rowsOf(answer).find((row) => row.key === pick)?.call;
  if (!call) return answer;
  const trip = await ask("trip", { id: call.trip_id, date: call.service_date, start: call.trip_start }, signal);
  return { ...answer, run: { key: pick, trip } };
}

/** Each has a `key` and its `page`; and a `journey`, or a board's `call`. They come in the API's order. */
export function rowsOf({ query, pages }) {
  if (query.view === "reach") return [];
  const rows = pages.flatMap(query.view === "journey" ? optionRows : boardRows);
  return [...new Map(rows.map((row) => [row.key, row])).values()];
}

// A key holds nothing that live data or the language may change: no time, platform or name.
const runOf = (ride) => [ride.trip_id, ride.service_date, ride.trip_start];
const stationOf = (stop) => stop.station ?? stop.stop_id;

function optionRows(page) {
  const rideOf = (leg) => [runOf(leg), stationOf(leg.from), stationOf(leg.to)];
  return page.journeys.map((journey) => ({ key: keyOf(journey.legs.filter(isRide).map(rideOf)), page, journey }));
}

function boardRows(page) {
  const row = (call, isCancelled) => {
    // A loop calls at one stop twice.
    const key = keyOf([runOf(call), stationOf(call.stop), call.scheduled_departure ?? call.departure]);
    return { key, page, call, isCancelled };
  };
  return [...page.departures.map((call) => row(call, false)), ...page.cancelled.map((call) => row(call, true))];
}

export const isRide = (leg) => leg.trip_id !== null;

/** Short. Shared addresses hold these, so the sum must stay as it is: 32-bit FNV-1a. */
function keyOf(facts) {
  let sum = 0x811c9dc5;
  for (const letter of JSON.stringify(facts)) sum = Math.imul(sum ^ letter.codePointAt(0), 0x01000193);
  return `k${(sum >>> 0).toString(36)}`;
}
