// The wall board as it looks at one instant.
import { paint } from "../colours.js";
import { clock, day, modeName } from "../format.js";
import { html } from "../html.js";
import { site } from "../site.js";
import { clockIn, isOtherDay } from "../times.js";
import { countdown } from "../views/countdown.js";
import { modeSymbol } from "../views/lines.js";
import { LiveTime, Platform } from "../views/live.js";
import { t } from "../words.js";
import { isBadAddress, isStale, known, serverNow } from "./knowledge.js";
import { rowsAt } from "./rows.js";

/** `room` is the number of rows that fit on the screen. */
export function Wall({ stop, room }) {
  const { board, info } = known;
  if (!board) return html`<${Header} name=${t("Departures")} /><main><${NoBoard} stop=${stop} /></main>`;
  const now = serverNow();
  const localTime = clockIn(board.stop.timezone, now);
  const rows = rowsAt(now).slice(0, room);
  return html`
    <${Header} name=${board.stop.name} platform=${board.stop.platform} localTime=${localTime} />
    <main>
      ${isStale() && html`<p class="outage" role="status">${outageText(localTime)}</p>`}
      ${
        rows.length > 0
          ? html`<${Departures} rows=${rows} room=${room} now=${now} localTime=${localTime} />`
          : html`<${NoDepartures} />`
      }
      <${Notices} now=${now} />
    </main>
    <footer>
      <${Source} />
      <span class="credits">${info?.credits.join(" ")}</span>
    </footer>
  `;
}

/** A line's badge. Its icon is one of those within wall.html, since the icons' file cannot be fetched in an outage. */
function Badge({ line }) {
  const mode = line.submode ?? line.mode;
  return html`
    <span class="badge" style=${paint(line)}>
      <svg role="img" aria-label=${modeName(mode)}><use href="#${modeSymbol(mode)}" /></svg><span>${line.line}</span>
    </span>
  `;
}

const Header = ({ name, platform, localTime }) => html`
  <header>
    ${site.hasLogo && html`<img src="logo" alt="" />`}
    <h1>${name} ${platform && html`<span>${t("Platform {platform}", { platform })}</span>`}</h1>
    ${localTime && html`<p class="today">${day(localTime)}</p>`}
    ${localTime && html`<time class="clock" datetime=${localTime}>${clock(localTime)}</time>`}
  </header>
`;

const Message = ({ title, children }) => html`<div class="message" role="status"><h2>${title}</h2>${children}</div>`;

function NoBoard({ stop }) {
  const { failure } = known;
  if (!stop) return html`<${Message} title=${t("Name a stop in the address, as in wall?stop=Central.")} />`;
  if (!failure) return html`<${Message} title=${t("Fetching the departures…")} />`;
  return html`
    <${Message} title=${t("Departures cannot be shown just now")}>
      <p>${isBadAddress(failure) ? failure.message : t("The planner cannot be reached. The board keeps trying.")}</p>
    <//>
  `;
}

function NoDepartures() {
  if (isStale()) return html`<${Message} title=${t("Departures cannot be shown just now")} />`;
  return html`<${Message} title=${t("No departures")}><p>${known.board.message}</p><//>`;
}

function outageText(localTime) {
  const { time } = known.board;
  const since = isOtherDay(time, localTime) ? `${day(time)} ${clock(time)}` : clock(time);
  return t("No fresh data since {time}. These are the timetable's times.", { time: since });
}

/** Says whether the times are live. */
function Source() {
  const { board, info } = known;
  if (info?.sample) return html`<b>${t("Sample timetable.")} ${t("The times are invented.")}</b>`;
  if (isStale()) return null;
  if (board.live) return html`<span class="live-key"><span class="pulse"></span>${t("Live time")}</span>`;
  const outage = t("Live data is not available just now, so these are the timetable's times.");
  return html`<span>${info?.live ? outage : t("Times are from the timetable.")}</span>`;
}

function Departures({ rows, room, now, localTime }) {
  const { board } = known;
  // The columns follow the whole answer, so that they do not come and go with the rows on the screen.
  const calls = [...board.departures, ...board.cancelled];
  const hasPlatforms = calls.some(({ stop }) => stop.platform && stop.platform !== board.stop.platform);
  const namesStops = calls.some(({ stop }) => stop.name !== calls[0].stop.name) || board.nearby.length > 0;
  const marksAlerts = calls.some(({ alerts }) => alerts.length === 0); // a mark on every row would say nothing
  const shared = { now, localTime, hasPlatforms, namesStops, marksAlerts };
  return html`
    <div class="departures" role="table" aria-label=${t("Departures")} style=${{ "--room": room }}>
      <div class="titles" role="row">
        <span role="columnheader">${t("Line")}</span>
        <span role="columnheader">${t("Destination")}</span>
        <span role="columnheader" class="platform">${hasPlatforms && t("Platform")}</span>
        <span role="columnheader" class="leaves">${t("Leaves")}</span>
      </div>
      ${rows.map((row) => html`<${Row} ...${row} ...${shared} />`)}
    </div>
  `;
}

const AlertMark = () => html`<span class="alert-mark" role="img" aria-label=${t("Alert")}>!</span>`;
const LiveMark = () => html`<span class="pulse" role="img" aria-label=${t("Live time")}></span>`;

function Row({ call, isCancelled, now, localTime, hasPlatforms, namesStops, marksAlerts }) {
  const { departure, scheduled_departure: scheduled, expected_departure: expected, stop, direction } = call;
  const otherDay = isOtherDay(departure, localTime) && html`<small>${day(departure)}</small>`;
  const wait = countdown(departure, now) ?? otherDay;
  const remarks = [
    namesStops && html`<span>${stop.name}</span>`,
    call.scheduled_stop && html`<${Platform} stop=${stop} scheduled=${call.scheduled_stop} />`,
    expected && html`<span class="flag">${t("May leave at {time}", { time: clock(expected) })}</span>`,
  ].filter(Boolean);
  return html`
    <div class=${isCancelled ? "departure cancelled" : "departure"} role="row">
      <span role="cell" class="line"><${Badge} line=${call} /></span>
      <span role="cell" class="destination">
        <span class="headsign">
          ${marksAlerts && call.alerts.length > 0 && html`<${AlertMark} />`}
          ${direction}
        </span>
        ${remarks.length > 0 && html`<span class="remarks">${remarks}</span>`}
      </span>
      <span role="cell" class=${call.scheduled_stop ? "platform changed" : "platform"}>
        ${hasPlatforms && !isCancelled && stop.platform && html`<b>${stop.platform}</b>`}
      </span>
      <span role="cell" class="leaves">
        <span class="at">
          ${call.headway && "~"}<${LiveTime} time=${departure} scheduled=${isCancelled ? null : scheduled} />
        </span>
        <b class="wait">
          ${wait && scheduled && !isCancelled && html`<${LiveMark} />`}
          ${isCancelled ? t("Cancelled") : wait}
        </b>
      </span>
    </div>
  `;
}

/** Closures, cautions, alerts with their lines, and on-demand services. main.js turns them a page at a time. */
function Notices({ now }) {
  const { board } = known;
  const closures = board.closures.filter(({ end }) => !end || Date.parse(end) > now);
  const alerts = new Map();
  const note = (alert, call) => {
    const key = JSON.stringify(alert);
    if (!alerts.has(key)) alerts.set(key, { alert, lines: new Map() });
    if (call) alerts.get(key).lines.set(call.line, call);
  };
  for (const closure of closures) for (const alert of closure.alerts) note(alert);
  for (const call of [...board.departures, ...board.cancelled]) for (const alert of call.alerts) note(alert, call);
  const alertText = ({ alert, lines }) => html`
    ${[...lines.values()].map((line) => html`<${Badge} line=${line} />${" "}`)}<b>${alert.header}</b>
    ${alert.description && ` ${alert.description}`}
  `;
  const notices = [
    ...closures.map(({ message }) => html`<b>${message}</b>`),
    ...board.cautions,
    ...[...alerts.values()].map(alertText),
    ...board.on_demand.map((service) => service.summary),
  ];
  if (notices.length === 0) return null;
  return html`
    <section class="notices" aria-label=${t("Notices")}>
      <${AlertMark} />
      <div class="pages">${notices.map((notice) => html`<p>${notice}</p>`)}</div>
    </section>
  `;
}
