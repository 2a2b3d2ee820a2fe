// Which departures the wall board lists at an instant.
import { isStale, known } from "./knowledge.js";

/** The rows that have not left by `now`, the next first. Each has a `key`, a board's `call`, and `isCancelled`. */
export function rowsAt(now) {
  const { board, reserve } = known;
  const latest = rowsOf(board);
  const rows = [...(isStale() ? latest.map(timetabled) : latest), ...reserveAfter(board, reserve)];
  return rows.filter((row) => instantOf(row) >= now).sort((one, other) => instantOf(one) - instantOf(other));
}

const instantOf = ({ call }) => Date.parse(call.departure);

function rowsOf(page) {
  const row = (call, isCancelled) => {
    // The key includes the timetabled time, since a loop calls at one stop twice.
    const station = call.stop.station ?? call.stop.stop_id;
    const key = [call.trip_id, call.service_date, station, call.scheduled_departure ?? call.departure].join();
    return { key, call, isCancelled };
  };
  return [...page.departures.map((call) => row(call, false)), ...page.cancelled.map((call) => row(call, true))];
}

/** The row without its prediction. A cancellation or a changed platform stays, since those are seldom taken back. */
function timetabled(row) {
  const departure = row.call.scheduled_departure ?? row.call.departure;
  return { ...row, call: { ...row.call, departure, scheduled_departure: null, expected_departure: null } };
}

/** The reserve's rows that follow those of the latest answer. The reserve is too old for its live times to count. */
function reserveAfter(board, reserve) {
  if (!board.cursors.later) return [];
  const listed = new Set(rowsOf(board).map((row) => row.key));
  const end = Date.parse(board.departures.at(-1)?.departure ?? board.time);
  return reserve
    .flatMap(rowsOf)
    .filter((row) => instantOf(row) >= end && !listed.has(row.key))
    .map(timetabled);
}
