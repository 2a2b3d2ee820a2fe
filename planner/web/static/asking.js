// Keeps the state's answer in step with its query. Each task aborts the previous task, so a slow reply never replaces a
// newer answer.
import { allowsTransit, isSameQuestion, link, tidy, timeName } from "./address.js";
import { fetchAnswer, isAskable, rowsOf, withNextPage, withRun } from "./answers.js";
import { ask } from "./api.js";
import { chooseConventions } from "./conventions.js";
import { Failure, isRefusal } from "./fetching.js";
import { lookUpPlaces, noteEnds } from "./places.js";
import { setQuery } from "./query.js";
import { state, update } from "./state.js";
import { VIEWS } from "./views/all.js";
import { findWays, forgetOtherWays, withAllowedStreetModes } from "./ways.js";
import { chooseLanguage, loadWords } from "./words.js";

export const REFRESH_EVERY = 30_000; // milliseconds
let currentTask = new AbortController();
let searching;

export const isCurrent = (answer) => answer !== null && isSameQuestion(answer.query, state.query);

/** Runs `task` for a new answer. If the task fails, the old answer stays, provided that it is to the same question. */
async function attempt(task, retry, isBusy = true) {
  currentTask.abort();
  currentTask = new AbortController();
  const { signal } = currentTask;
  update({ isBusy });
  try {
    const answer = await task(signal);
    if (!signal.aborted) update({ answer, failure: null, isBusy: false });
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const answer = isCurrent(state.answer) ? state.answer : null;
    if (!signal.aborted) update({ answer, failure: { detail: error.detail, retry }, isBusy: false });
  }
}

export function search() {
  if (state.answer?.query.view !== state.query.view) update({ answer: null });
  if (allowsTransit(state.query)) update({ transitModes: state.query.modes });
  chooseConventions(state.query);
  update({ failure: null });
  forgetOtherWays();
  searching = attempt(async (signal) => {
    const lang = chooseLanguage(state.query.lang);
    const [, info] = await Promise.all([
      loadWords(lang, signal),
      state.info?.lang === lang ? state.info : ask("info", {}, signal),
    ]);
    if (signal.aborted) return null;
    update({ info: { ...info, lang } });
    dropLackingStreetModes();
    const { query } = state;
    const placesLookedUp = lookUpPlaces(query);
    if (!isAskable(query)) return null;
    const [answer] = await Promise.all([fetchAsked(query, signal), placesLookedUp]);
    if (signal.aborted) return null;
    noteEnds(answer);
    showTimeOfCursor(answer);
    return answer;
  }, search);
  searching.then(() => state.query.view === "journey" && isCurrent(state.answer) && findWays());
}

/** A link may name a street mode that the data does not allow. Every search would fail if the query kept it. */
function dropLackingStreetModes() {
  const allowed = withAllowedStreetModes(state.query);
  const lacksStreetMode = link(allowed) !== link(state.query);
  if (lacksStreetMode) setQuery(allowed);
  update({ lacksStreetMode });
}

/** Fetches the page that the query's cursor names, or the first page if the API refuses the cursor. */
async function fetchAsked(query, signal) {
  try {
    return await fetchAnswer(query, query.cursor, [], signal);
  } catch (error) {
    if (!query.cursor || !(error instanceof Failure) || !isRefusal(error.detail) || signal.aborted) throw error;
    setQuery(tidy({ ...query, cursor: null }));
    return fetchAnswer(state.query, null, [], signal);
  }
}

/** Copies the answer's time into the query, where the address gave a cursor but no time. */
function showTimeOfCursor(answer) {
  const { query } = state;
  if (!query.cursor || timeName(query) || query.since) return;
  answer.query = tidy({ ...query, depart: answer.first.time });
  setQuery(answer.query);
}

/** Adds an earlier or later page to the newest search, after waiting for that search's answer. */
export async function turnPage(direction) {
  const { query } = state;
  await searching;
  if (!isSameQuestion(query, state.query) || !isCurrent(state.answer)) return;
  attempt(
    (signal) => withNextPage(state.answer, direction, signal),
    () => turnPage(direction),
  );
}

/** Shows the picked row. A departure's run must be fetched first; an option needs nothing more. */
export function showPicked() {
  const answer = { ...state.answer, lost: null };
  attempt((signal) => withRun(answer, state.query.pick, signal), showPicked, false);
}

/** Fetches all listed pages again. An open option that is no longer on them is kept as the answer's `lost` row. */
export function refresh() {
  const { answer: old, query } = state;
  if (document.hidden || state.isBusy || VIEWS[query.view].skipsRefresh?.(query)) return;
  if (!isCurrent(old)) return;
  const task = async (signal) => {
    const answer = await fetchAnswer(query, old.first.cursor, old.turns, signal);
    const isPicked = (row) => row.key === query.pick;
    if (query.view !== "journey" || rowsOf(answer).some(isPicked)) return answer;
    const row = rowsOf(old).find(isPicked);
    return { ...answer, lost: row ? { ...row, asOf: old.asOf } : old.lost };
  };
  // After a long pause, as with a phone in a pocket, the old list is shown as busy so that it does not look current.
  attempt(task, refresh, Date.now() - old.asOf > 3 * REFRESH_EVERY && !state.failure);
}
