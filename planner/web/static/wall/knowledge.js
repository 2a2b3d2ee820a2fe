// What the wall board knows, and the requests that keep it fresh. Each answer replaces the one before it, so the board
// holds no more after a year than after a minute.
import { ask } from "../api.js";
import { Failure, isRefusal } from "../fetching.js";
import { seconds } from "../times.js";

export const MOST_ROWS = 40; // more than any screen has room for
const STALE_AFTER = 90_000; // milliseconds without an answer, after which live times are no longer trusted
// The reserve is what the board counts down from during an outage. A busy stop's pages run out before its hours do.
const RESERVE = { hours: 24, rowsOnAPage: 500, mostPages: 4 };

export const known = {
  board: null, // the latest answer, with the next departures
  answeredAt: null, // when that answer came, by performance.now()
  reserve: [], // the pages of a much longer board, which is fetched less often
  info: null, // what the API's `info` says about the feed
  failure: null, // the `detail` of the latest request, if it failed
};

// The device's own clock may be wrong, or be set at any moment. So the board only measures the time since an answer.
const sinceAnswer = () => performance.now() - known.answeredAt;

/** The present instant by the server's clock. */
export const serverNow = () => new Date(Date.parse(known.board.time) + sinceAnswer());

export const isStale = () => sinceAnswer() > STALE_AFTER;

/** Whether the server is at work, but finds fault with the board's address, as when a new feed lacks the stop. */
export const isBadAddress = (detail) => isRefusal(detail) || /^(unknown|ambiguous)_/.test(detail.code);

export async function refreshBoard(question) {
  try {
    const board = await ask("departures", { ...question, count: MOST_ROWS });
    Object.assign(known, { board, answeredAt: performance.now(), failure: null });
  } catch (error) {
    if (error instanceof Failure) known.failure = error.detail;
    if (error instanceof Failure && isBadAddress(error.detail)) Object.assign(known, { board: null, reserve: [] });
    throw error;
  }
}

export async function refreshReserve(question) {
  known.info = await ask("info");
  const pages = [];
  let cursor = null;
  do {
    const page = await ask("departures", { ...question, count: RESERVE.rowsOnAPage, cursor });
    pages.push(page);
    const last = page.departures.at(-1);
    cursor = last && seconds(page.time, last.departure) < RESERVE.hours * 3600 ? page.cursors.later : null;
  } while (cursor && pages.length < RESERVE.mostPages);
  known.reserve = pages;
}
