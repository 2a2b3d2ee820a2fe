// Keeps the state's answer in step with its query. Each task ends the last, so a slow reply never wins.
import { isSameQuestion, tidy } from "./address.js";
import { fetchAnswer, isAskable, rowsOf, withNextPage, withRun } from "./answers.js";
import { ask } from "./api.js";
import { Failure, isRefusal } from "./fetching.js";
import { lookUpPlaces, noteEnds } from "./places.js";
import { setQuery } from "./query.js";
import { state, update } from "./state.js";
import { chooseLanguage, loadWords } from "./words.js";

export const REFRESH_EVERY = 30_000; // milliseconds
let running = new AbortController();
let searching;

export const isCurrent = (answer) => answer !== null && isSameQuestion(answer.query, state.query);

/** `task` gives the new answer. If it fails, the old one stays for as long as it is to the same question. */
async function attempt(task, retry, isBusy = true) {
  running.abort();
  running = new AbortController();
  const { signal } = running;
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
  update({ failure: null });
  searching = attempt(async (signal) => {
    const { query } = state;
    const lang = chooseLanguage(query.lang);
    const [, info] = await Promise.all([
      loadWords(lang, signal),
      state.info?.lang === lang ? state.info : ask("info", {}, signal),
    ]);
    update({ info: { ...info, lang } });
    const naming = lookUpPlaces(query);
    if (!isAskable(query)) return null;
    const [answer] = await Promise.all([fetchAsked(query, signal), naming]);
    if (signal.aborted) return null;
    noteEnds(answer);
    showTimeOfCursor(answer);
    return answer;
  }, search);
}

/** The page that the query's cursor names. If the API refuses that, the first page. */
async function fetchAsked(query, signal) {
  try {
    return await fetchAnswer(query, query.cursor, [], signal);
  } catch (error) {
    if (!query.cursor || !(error instanceof Failure) || !isRefusal(error.detail) || signal.aborted) throw error;
    setQuery(tidy({ ...query, cursor: null }));
    return fetchAnswer(state.query, null, [], signal);
  }
}

/** An address may leave the time out, since its cursor holds it. */
function showTimeOfCursor(answer) {
  const { query } = state;
  if (!query.cursor || query.depart || query.arrive_by || query.since) return;
  answer.query = tidy({ ...query, depart: answer.first.time });
  setQuery(answer.query);
}

/** Of the newest search, even if its answer has yet to come. */
export async function turnPage(way) {
  const { query } = state;
  await searching;
  if (!isSameQuestion(query, state.query) || !isCurrent(state.answer)) return;
  attempt(
    (signal) => withNextPage(state.answer, way, signal),
    () => turnPage(way),
  );
}

/** An option has all that it shows. A departure needs its run. */
export function showPicked() {
  const answer = { ...state.answer, lost: null };
  attempt((signal) => withRun(answer, state.query.pick, signal), showPicked, false);
}

/** Asks again for all that is listed. An open option that is no longer among them is kept, and marked as `lost`. */
export function refresh() {
  const { answer: old, query } = state;
  if (document.hidden || state.isBusy || query.view === "reach") return;
  if (!isCurrent(old)) return;
  const task = async (signal) => {
    const answer = await fetchAnswer(query, old.first.cursor, old.turns, signal);
    const isPicked = (row) => row.key === query.pick;
    if (query.view !== "journey" || rowsOf(answer).some(isPicked)) return answer;
    const row = rowsOf(old).find(isPicked);
    return { ...answer, lost: row ? { ...row, asOf: old.asOf } : old.lost };
  };
  // After a long pause, such as in a pocket, the old list must not look current while the new one is awaited.
  attempt(task, refresh, Date.now() - old.asOf > 3 * REFRESH_EVERY && !state.failure);
}
