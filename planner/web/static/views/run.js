// The stops and times of one run.
import { duration } from "../format.js";
import { html } from "../html.js";
import { seconds, shownSeconds, waitsAt } from "../times.js";
import { t, tn } from "../words.js";
import { LiveTime, Platform } from "./live.js";
import { ClockTags, Row, StopName } from "./steps.js";
import { VehicleMark } from "./vehicle-mark.js";

/** The index of a run's call at a stop. A loop calls at a stop twice, so it is the call that is nearest in time. */
function callIndex(stops, stopId, departure) {
  const timeGap = (stop) => (stop.stop_id === stopId ? Math.abs(seconds(stop.departure, departure)) : Infinity);
  return stops.indexOf(stops.reduce((nearest, stop) => (timeGap(stop) < timeGap(nearest) ? stop : nearest)));
}

/**
 * Lists a run's stops. If a board's own call is given as `from`, the stops before it are folded. If the run's `vehicle`
 * is given, it is marked before its next stop.
 */
export function Run({ trip, from, vehicle }) {
  const { stops } = trip;
  const here = from ? callIndex(stops, from.stop.stop_id, from.departure) : -1;
  const next = vehicle?.next_stop ? callIndex(stops, vehicle.next_stop.stop_id, vehicle.next_stop.departure) : -1;
  const row = (_, index) =>
    html`<${Call} trip=${trip} index=${index} isHere=${index === here} vehicle=${index === next && vehicle} />`;
  const rows = stops.map(row);
  return html`
    <div class=${trip.headway ? "run approximate" : "run"}>
      ${
        here > 0 &&
        html`
        <details open=${here === stops.length - 1}>
          <summary>${tn("{count} stop before", "{count} stops before", here)}</summary>
          <ol class="steps">${rows.slice(0, here)}</ol>
        </details>
      `
      }
      <ol class="steps">${rows.slice(Math.max(here, 0))}</ol>
    </div>
  `;
}

/** One row for a call, or two where the run waits: its arrival, and then its departure. */
function Call({ trip, index, isHere, vehicle }) {
  const stop = trip.stops[index];
  const [isFirst, isLast] = [index === 0, index === trip.stops.length - 1];
  const wait = shownSeconds(stop.arrival, stop.departure);
  // A board may have shown either time of its own call, so even a short wait is shown there.
  const waits = !isFirst && !isLast && !stop.cancelled && (waitsAt(stop) || (isHere && wait > 0));
  const event = isLast || waits ? "arrival" : "departure";
  const time = (name) =>
    html`${trip.headway && "~"}<${LiveTime} time=${stop[name]} scheduled=${stop[`scheduled_${name}`]} />`;
  const marks = [isFirst && "from", isLast && "to", isHere && "here"].filter(Boolean).join(" ");
  return html`
    <${Row} kind="stop aboard ${marks}" line=${trip} time=${time(event)}>
      ${vehicle && html`<span class="approaching"><${VehicleMark} vehicle=${vehicle} /></span>`}
      <${StopName} stop=${stop} time=${stop[event]} />${" "}
      ${stop.cancelled && !trip.cancelled && html`<span class="flag">${t("Does not stop")}</span>`}
      ${(stop.platform || stop.scheduled_stop) && html`<${Platform} stop=${stop} scheduled=${stop.scheduled_stop} />`}
      <${ClockTags} stop=${stop} time=${stop[event]} known=${(trip.stops[index - 1] ?? stop).departure} />
    <//>
    ${
      waits &&
      html`
      <${Row} kind="aboard leaves ${marks}" line=${trip} time=${time("departure")}>
        <span class="small">${t("Leaves after a wait of {duration}", { duration: duration(wait) })}</span>
        <${ClockTags} stop=${stop} time=${stop.departure} known=${stop.arrival} />
      <//>
    `
    }
  `;
}
