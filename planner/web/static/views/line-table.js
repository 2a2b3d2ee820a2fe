// A line's timetable for one day and one direction: a row for each stop, and a column for each run.
import { apiUrl } from "../api.js";
import { clock, date } from "../format.js";
import { Component, html } from "../html.js";
import { go } from "../navigation.js";
import { state } from "../state.js";
import { addDays, daysBetween, isDate, isOtherClock, seconds, today } from "../times.js";
import { runKey } from "../vehicles.js";
import { t, tc } from "../words.js";
import { Check, DayChooser } from "./controls.js";
import { Icon, modeSymbol } from "./lines.js";
import { RunLink, TimetableLink } from "./links.js";

// 400 runs by 80 stops would be 32,000 cells, so only the columns in sight are drawn, and a batch on either side.
const BATCH = 12; // columns

export function TableControls({ line, direction }) {
  const { query } = state;
  // The query's day is shown while its answer is awaited, so that quick steps from day to day add up.
  const day = state.isBusy && isDate(query.date) ? query.date : line.date;
  const shown = { id: line.id, date: line.date, direction: line.directions.indexOf(direction), stops: query.table };
  const file = (format) => apiUrl("line", { ...shown, format });
  return html`
    <${DayChooser} day=${day} />
    <${Check} isOn=${query.table === "all"} onChange=${(isOn) => go({ table: isOn ? "all" : "main" })}>
      ${t("All stops")}
    <//>
    <span class="files">
      <a href=${file("html")} target="_blank">${t("Print")}</a>
      <a href=${file("csv")} download>${t("CSV")}</a>
    </span>
  `;
}

const firstTime = (run) => run.times.find(Boolean);

/** Whether a line's next departures count from now, and not from the start of another day. */
export const isForToday = (line) => line.time.startsWith(today(state.info.time_zones[0]));

/** The column of the next run to start. It is -1 on another day, and after the last run has started. */
function nextColumn(line, runs) {
  const isUnderWay = state.query.depart || isForToday(line);
  return isUnderWay ? runs.findIndex((run) => !run.cancelled && seconds(line.time, firstTime(run)) >= 0) : -1;
}

/** The table's rows. A stop at which runs wait has two: one for the `arrival`, and one for the `departure`. */
function tableRows({ stops }, showsAllStops) {
  return stops.flatMap((stop, index) => {
    if (!showsAllStops && !stop.is_main) return [];
    const events = stop.waits ? ["arrival", "departure"] : [null];
    return events.map((event) => ({ stop, index, event, key: `${index} ${event}` }));
  });
}

export class LineTable extends Component {
  state = { from: 0, to: 0 }; // the columns that are drawn
  #scroller;

  componentDidMount() {
    const { line, direction } = this.props;
    // The run before the next is in sight too, since it may still be on its way.
    const column = Math.max(nextColumn(line, direction.runs) - 1, 0);
    const sign = getComputedStyle(this.#scroller).direction === "rtl" ? -1 : 1;
    this.#scroller.scrollLeft = sign * column * this.#columnWidth();
    this.#drawColumnsInSight();
  }

  #columnWidth() {
    const [table, corner] = ["table", "th"].map((tag) => this.#scroller.querySelector(tag).getBoundingClientRect());
    return (table.width - corner.width) / this.props.direction.runs.length;
  }

  #drawColumnsInSight() {
    const batchAt = (pixels) => Math.floor(pixels / this.#columnWidth() / BATCH);
    const scrolled = Math.abs(this.#scroller.scrollLeft);
    const from = Math.max(batchAt(scrolled) - 1, 0) * BATCH;
    // The screen's width is used, so that the window can grow without a gap at the table's side.
    const to = (batchAt(scrolled + Math.max(screen.width, innerWidth)) + 2) * BATCH;
    if (from !== this.state.from || to !== this.state.to) this.setState({ from, to });
  }

  render({ line, direction, showsAllStops }, { from, to }) {
    const { runs } = direction;
    const next = nextColumn(line, runs);
    const columns = runs.slice(from, to).map((run, offset) => ({
      run,
      key: runKey(run),
      number: from + offset + 2, // as aria-colindex counts: from 1, with the stops' column
      kind: run.cancelled ? "cancelled" : from + offset === next ? "next-run" : null,
      firstRow: run.times.findIndex(Boolean),
      lastRow: run.times.findLastIndex(Boolean),
    }));
    const gap = (count) => count > 0 && html`<td class="gap" style=${{ "--runs": count }} aria-hidden="true"></td>`;
    const [before, after] = [from, runs.length - to];
    const bodyRow = (row) => html`
      <tr key=${row.key} class=${row.event}>
        <${StopHeader} row=${row} line=${line} showsAllStops=${showsAllStops} />
        ${gap(before)}${columns.map((column) => timeCell(column, row, line.date))}${gap(after)}
      </tr>
    `;
    const caption = `${t("To {headsign}", direction)}, ${date(line.date)}`;
    return html`
      <div
        class="line-table"
        role="region"
        aria-label=${caption}
        tabindex="0"
        ref=${(element) => (this.#scroller = element ?? this.#scroller)}
        onScroll=${() => this.#drawColumnsInSight()}
      >
        <table style=${{ "--runs": runs.length }} aria-colcount=${runs.length + 1}>
          <thead>
            <tr>
              <th scope="col">${date(line.date)}</th>
              ${gap(before)}
              ${columns.map((column) => html`<${RunHeader} key=${column.key} column=${column} line=${line} />`)}
              ${gap(after)}
            </tr>
          </thead>
          <tbody>${tableRows(direction, showsAllStops).map(bodyRow)}</tbody>
        </table>
      </div>
      <${TableKey} line=${line} runs=${runs} />
    `;
  }
}

function StopHeader({ row: { stop, event }, line, showsAllStops }) {
  const events = { arrival: tc("short for arrival", "arr."), departure: tc("short for departure", "dep.") };
  const name = html`<${TimetableLink} stop=${stop} date=${line.date} lines=${line.id}>${stop.name}<//>`;
  return html`
    <th scope="row" class=${showsAllStops && stop.is_main ? "main" : null}>
      <div>
        ${event === "departure" ? html`<span class="unseen">${stop.name}</span>` : html`<span>${name}</span>`}
        ${event && html` <small>${events[event]}</small>`}
      </div>
    </th>
  `;
}

function RunHeader({ column: { run, kind, number }, line }) {
  const start = t("The {time} to {headsign}", { time: clock(firstTime(run)), headsign: run.headsign });
  const notes = { cancelled: t("Cancelled"), "next-run": tc("run", "Next") };
  // Riders know a train by its number. Other modes' feeds often put an internal code in that field.
  const name = line.mode === "rail" && run.trip_short_name;
  return html`
    <th scope="col" class=${kind} aria-colindex=${number}>
      <${RunLink} run=${run} title=${start} aria-label=${[name, start, notes[kind]].filter(Boolean).join(", ")}>
        ${name ? html`<span>${name}</span>` : html`<${Icon} name=${modeSymbol(line.submode ?? line.mode)} />`}
        ${kind && html`<small>${notes[kind]}</small>`}
      <//>
    </th>
  `;
}

/** This is a function and not a component, since a table has thousands of cells. */
function timeCell({ run, key, kind, number, firstRow, lastRow }, { index, event }, serviceDate) {
  const cell = (content) => html`<td key=${key} class=${kind} aria-colindex=${number}>${content}</td>`;
  if (index < firstRow || index > lastRow) return cell(null);
  const isPassed = !run.times[index] || (run.no_boarding.includes(index) && run.no_alighting.includes(index));
  if (isPassed) return cell(html`<span class="passes" role="img" aria-label=${t("Does not stop")}></span>`);
  if ((event === "arrival" && index === firstRow) || (event === "departure" && index === lastRow)) return cell(null);
  const time = (event === "arrival" && run.arrivals?.[index]) || run.times[index];
  const days = daysBetween(serviceDate, time);
  const limit = run.no_boarding.includes(index) ? "↓" : run.no_alighting.includes(index) ? "↑" : "";
  const text = `${limit}${run.headway ? "~" : ""}${clock(time)}`;
  const shown = run.cancelled_calls.includes(index) ? html`<s title=${t("Does not stop")}>${text}</s>` : text;
  return cell([shown, days !== 0 && html`<sup>${days > 0 && "+"}${days}</sup>`]);
}

/** Explains the marks that the table has. */
function TableKey({ line, runs }) {
  const ends = runs.map((run) => [firstTime(run), run.times.findLast(Boolean)]);
  const texts = [
    ends.some(([, last]) => daysBetween(line.date, last) > 0) &&
      t("+1 marks a time after midnight, on {day}.", { day: date(addDays(line.date, 1)) }),
    runs.some((run) => run.headway) && t("~ marks an approximate time."),
    runs.some((run) => run.no_boarding.length > 0) && t("↓ marks a stop only for getting off."),
    runs.some((run) => run.no_alighting.length > 0) && t("↑ marks a stop only for boarding."),
    runs.some((run) => run.cancelled) && t("A cancelled run is struck out."),
    runs.some((run) => run.cancelled_calls.length > 0) && t("A cancelled call is struck out."),
    ends.some(([first, last]) => isOtherClock(first, last)) && t("Each time is local to its stop."),
    line.live && t("These are the timetable's times. Open a run to see its live times."),
  ];
  return html`<p class="small">${texts.filter(Boolean).join(" ")}</p>`;
}
