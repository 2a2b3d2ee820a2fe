// The next departures of the rider's saved stops and lines, for the start view.
import { clock, day } from "../format.js";
import { html } from "../html.js";
import { state } from "../state.js";
import { isClose, isSaved, savedLines } from "../storage.js";
import { clockIn, isOtherDay, seconds } from "../times.js";
import { t } from "../words.js";
import { countdown } from "./countdown.js";
import { Fetched } from "./fetched.js";
import { Badge } from "./lines.js";
import { LineLink, RunLink } from "./links.js";
import { LiveTime } from "./live.js";
import { LineStar } from "./star.js";

const ROWS_OF_A_STOP = 3;

const Remark = ({ children }) => html`<p class="small next">${children}</p>`;

/** Whether a failure says that the timetable has no such place or line. Other failures are not worth a word here. */
const isLacking = (failure) => /^(unknown|ambiguous)_/.test(failure?.code);

/** One departure, as a link to its run. `now` is the present time on the clock of its stop. */
function Next({ call, now, isCancelled, children }) {
  const { departure, scheduled_departure: scheduled } = call;
  const wait = countdown(departure) ?? (isOtherDay(departure, now) && day(departure));
  const time = html`<${LiveTime} time=${departure} scheduled=${scheduled} />`;
  return html`
    <li>
      <${RunLink} run=${call} class="next-call">
        <span class="at">${call.headway && "~"}${isCancelled ? html`<del>${clock(departure)}</del>` : time}</span>
        <span class="towards">${children}</span>
        ${isCancelled ? html`<span class="flag">${t("Cancelled")}</span>` : html`<b class="countdown">${wait}</b>`}
      <//>
    </li>
  `;
}

export function NextAtStop({ place }) {
  const show = ({ result: board, failure }) => {
    // A new feed may give the saved id to another stop, or have a stop whose name resembles the id.
    const isAnotherStop = board && !isClose(place, board.stop) && board.stop.name !== place.name;
    if (isLacking(failure) || isAnotherStop)
      return html`<${Remark}>${t("This stop is not in the present timetable.")}<//>`;
    if (!board) return null;
    const calls = [...board.departures, ...board.cancelled];
    calls.sort((one, other) => seconds(other.departure, one.departure));
    if (calls.length === 0) return html`<${Remark}>${board.on_demand[0]?.summary ?? t("No departures")}<//>`;
    const row = (call) => html`
      <${Next} call=${call} now=${board.time} isCancelled=${board.cancelled.includes(call)}>
        <${Badge} line=${call} /> ${call.direction}
        ${call.alerts.length > 0 && html` <span class="flag">${t("Alert")}</span>`}
      <//>
    `;
    return html`<ol class="next">${calls.slice(0, ROWS_OF_A_STOP).map(row)}</ol>`;
  };
  const parameters = { stop: place.id, count: ROWS_OF_A_STOP };
  return html`<${Fetched} path="departures" parameters=${parameters} refreshes show=${show} />`;
}

export function SavedLines() {
  const row = (line) => html`
    <li key=${line.id}>
      <${LineLink} line=${line} class="own-line">
        <${Badge} line=${line} /> ${line.long_name !== line.name && line.long_name}
      <//>
      <${LineStar} line=${line} />
      <${NextOfLine} saved=${line} />
    </li>
  `;
  const lines = savedLines();
  return lines.length > 0 && html`<h2>${t("Saved lines")}</h2><ul class="own-places own-lines">${lines.map(row)}</ul>`;
}

function NextOfLine({ saved }) {
  const show = ({ result: line, failure }) => {
    if (isLacking(failure) || (line && line.id !== saved.id && line.name !== saved.name))
      return html`<${Remark}>${t("This line is not in the present timetable.")}<//>`;
    if (!line) return null;
    const stops = line.directions.map(ridersStop).filter(Boolean);
    if (stops.length === 0) return html`<${Remark}>${line.message ?? t("No departures")}<//>`;
    const row = ({ name, timezone, next_departure: call }) => html`
      <${Next} call=${call} now=${clockIn(timezone)}>
        ${call.headsign}<small>${t("from {place}", { place: name })}</small>
      <//>
    `;
    return html`<ol class="next">${stops.map(row)}</ol>`;
  };
  return html`<${Fetched} path="line" parameters=${{ id: saved.id, runs: false }} refreshes show=${show} />`;
}

/** Where the rider is likely to board in a direction: the nearest stop, else a saved stop, else the first. */
function ridersStop(direction) {
  // If the timetable has ended, the API gives the departures of its last day.
  const isToCome = (call) => call && seconds(Date.now(), call.departure) > -60;
  const stops = direction.stops.filter((stop) => isToCome(stop.next_departure));
  if (!state.position) return stops.find(isSaved) ?? stops[0];
  const [lat, lon] = state.position.split(",").map(Number);
  const degreesAway = (stop) => Math.hypot(stop.lat - lat, (stop.lon - lon) * Math.cos((lat * Math.PI) / 180));
  return stops.sort((one, other) => degreesAway(one) - degreesAway(other))[0];
}
