// The stops and times of one run.
import { html } from "../html.js";
import { seconds } from "../times.js";
import { t, tn } from "../words.js";
import { LiveTime, Platform } from "./live.js";
import { ClockTags, Row, StopName } from "./steps.js";

/** Lists a run's stops. The stops before the board's own call, `from`, are folded. */
export function Run({ trip, from }) {
  const { stops } = trip;
  // A loop calls at a stop twice, so the board's call is the one at its stop that is nearest in time.
  const timeGap = (stop) =>
    stop.stop_id === from.stop.stop_id ? Math.abs(seconds(stop.departure, from.departure)) : Infinity;
  const here = stops.indexOf(stops.reduce((nearest, stop) => (timeGap(stop) < timeGap(nearest) ? stop : nearest)));
  const rows = stops.map((stop, index) => {
    const isLast = index === stops.length - 1;
    const marks = [index === 0 && "from", isLast && "to", index === here && "here"].filter(Boolean);
    const name = isLast ? "arrival" : "departure";
    const time = html`<${LiveTime} time=${stop[name]} scheduled=${stop[`scheduled_${name}`]} />`;
    return html`
      <${Row} kind="stop aboard ${marks.join(" ")}" line=${trip} time=${time}>
        <${StopName} stop=${stop} time=${stop[name]} />${" "}
        ${stop.cancelled && !trip.cancelled && html`<span class="flag">${t("Does not stop")}</span>`}
        ${(stop.platform || stop.scheduled_stop) && html`<${Platform} stop=${stop} scheduled=${stop.scheduled_stop} />`}
        <${ClockTags} stop=${stop} time=${stop[name]} known=${(stops[index - 1] ?? stop).departure} />
      <//>
    `;
  });
  return html`
    <div class="run">
      ${
        here > 0 &&
        html`
        <details open=${here === stops.length - 1}>
          <summary>${tn("{count} stop before", "{count} stops before", here)}</summary>
          <ol class="steps">${rows.slice(0, here)}</ol>
        </details>
      `
      }
      <ol class="steps">${rows.slice(here)}</ol>
    </div>
  `;
}
