// Converts between a query and the page's address (its URL). The parameters are the API's, plus these:
//   view   one of the keys of QUESTIONS
//   pick   the key of the open option or departure. `cursor` then names the page that the row is on
//   since  the full time or date that "now" or "friday" meant, while an option is open. The address shows it instead
// A line's id is `line` and a run's is `trip`. `table` opens a line's timetable. DISPLAYS has the rest.
import { withoutBlanks } from "./api.js";
import { WORDING } from "./conventions.js";
import { site } from "./site.js";

export const NO_MODES = "none";
const TIMES = ["depart", "arrive_by"];
const DAYS = ["first_on", "last_on"];
const RULES = ["modes", "wheelchair", "avoid_lines"];
const LIMITS = ["walk_speed", "transfer_margin", "max_transfers", "max_walk", "max_access", "max_walk_alone"];
const PREFERENCES = ["prefer", "fewer_changes", "less_walking"];
const STREET_RIDES = ["first", "last", "bicycle_on_board", "bicycle_speed"];
const RIDES = [...STREET_RIDES, "on_demand"];
const FARES = ["rider_category", "fare_media"];

export const SETTINGS = {
  journey: [...PREFERENCES, ...RULES, ...LIMITS, ...RIDES, "via", "via_stay", "within", ...FARES],
  departures: RULES,
  reach: [...RULES, ...LIMITS, ...RIDES],
};
const QUESTIONS = {
  journey: ["from", "to", ...TIMES, ...DAYS, ...SETTINGS.journey],
  departures: ["from", "depart", "arrivals", "lines", ...SETTINGS.departures],
  reach: ["from", "depart", "arrive_by", "minutes", ...SETTINGS.reach],
  lines: [],
  line: ["line", "table", "date", "depart"],
  run: ["trip", "date", "start"],
  timetable: ["from", "date", "lines"],
  disruptions: ["line", "from"],
};
// The parameters that choose which part of an answer to display. Changing one needs no new answer.
const DISPLAYS = { lines: ["q"], line: ["direction", "variant"] };
// The views with no tab of their own, and the tab that each belongs to. A run belongs to none, and is always there.
const PARENT_TABS = { line: "lines", timetable: "departures" };
const SWITCHES = ["wheelchair", "fewer_changes", "less_walking", "arrivals", "bicycle_on_board"];
const MODE_SYNONYMS = { metro: "subway", train: "rail" };

export const tabOf = (view) => PARENT_TABS[view] ?? view;

/** The views that the site has. The first is the one that the page opens with. */
export const views = [
  ...site.views.filter((view) => view in QUESTIONS),
  ...Object.keys(PARENT_TABS).filter((view) => site.views.includes(tabOf(view))),
  "run",
];

const pickParameters = (query, names) => withoutBlanks(Object.fromEntries(names.map((name) => [name, query[name]])));

/** What the query asks of the API. */
export const question = (query) => pickParameters(query, QUESTIONS[query.view]);

export const allowsTransit = (query) => query.modes !== NO_MODES;
export const hasStreetRides = (query) => Boolean(query.first || query.last || query.bicycle_on_board);

export const isSameQuestion = (one, other) =>
  one.view === other.view && JSON.stringify(question(one)) === JSON.stringify(question(other));

/** The query without the parameters that its view cannot show, and with each value spelled as the form spells it. */
export function tidy(given) {
  const query = withoutBlanks(given);
  if (query.view === "line" && !query.line) query.view = "lines";
  if (query.view === "run" && !query.trip) query.view = null;
  if (!views.includes(query.view)) query.view = query.to && views.includes("journey") ? "journey" : views[0];
  if (query.depart?.toLowerCase() === "now") query.depart = null;
  if (query.view === "departures") query.depart ??= query.arrive_by;
  // With no transit, a journey can start at any time, so no journey is the first or the last.
  if (!allowsTransit(query)) for (const name of DAYS) query[name] = null;
  for (const name of [...TIMES, ...DAYS]) if (name !== timeName(query)) query[name] = null;
  for (const name of SWITCHES) query[name] = /^(true|1|yes|on)$/i.test(query[name]) ? "true" : null;
  query.on_demand = /^(false|0|no|off)$/i.test(query.on_demand) ? "false" : null; // on the page it is on by default
  if (query.prefer !== "fastest" || query.fewer_changes || query.less_walking) query.prefer = null;
  // A bicycle on board means cycling at both ends, so it leaves nothing to choose there.
  for (const end of ["first", "last"]) if (query[end] === "walk" || query.bicycle_on_board) query[end] = null;
  if (!query.via) query.via_stay = null;
  if (query.table && query.table !== "all") query.table = "main";
  const modes = query.modes?.toLowerCase().match(/[^\s,]+/g) ?? [];
  query.modes = [...new Set(modes.map((mode) => MODE_SYNONYMS[mode] ?? mode))].join();
  const own = [...QUESTIONS[query.view], ...(DISPLAYS[query.view] ?? [])];
  return pickParameters(query, ["view", ...own, "pick", "cursor", "since", ...WORDING]);
}

/** The name of the parameter that holds the query's time or day, or undefined for "now". */
export const timeName = (query) => [...TIMES, ...DAYS].find((name) => query[name]);

export const isTimeName = (name) => [...TIMES, ...DAYS].includes(name);
export const isDayName = (name) => DAYS.includes(name);

/** The changes that take any time or day out of a query. */
export const NOW = Object.fromEntries([...TIMES, ...DAYS].map((name) => [name, null]));

/** The name of the parameter that `since` stands in for. */
export const sinceName = (query) => timeName(query) ?? "depart";

/** Whether a pick has the form that `keyOf` in answers.js gives to keys. */
const isKey = (pick) => /^k[0-9a-z]+$/.test(pick);

/** The query in a URL's search part. If its `pick` is malformed, the query is for the first page of its search. */
export function read(search, changes = {}) {
  const given = { ...Object.fromEntries(new URLSearchParams(search)), since: null, ...changes };
  if (given.pick && !isKey(given.pick)) return tidy({ ...given, pick: null, cursor: null });
  return tidy(given);
}

/** The relative URL of a query, such as `?from=A&to=B`. */
export function link({ since, ...query }) {
  const isUsualView = query.view === "journey" && views[0] === "journey";
  const shown = withoutBlanks({ ...query, view: isUsualView ? null : query.view });
  if (since) shown[sinceName(query)] = since;
  return `?${new URLSearchParams(shown)}`.replaceAll("%3A", ":").replaceAll("%2C", ",");
}
