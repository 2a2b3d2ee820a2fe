// One journey, step by step.
import { linkTo } from "./address.js";
import { h } from "./dom.js";
import {
  alerts,
  badge,
  between,
  clock,
  duration,
  liveTime,
  otherDay,
  paint,
  placeName,
  platform,
  plural,
  seconds,
} from "./format.js";
import { walkDetails } from "./walks.js";

export const LONG_WAIT = 1800;
const TIGHT = 60; // seconds to spare
const ARRANGEMENTS = { phone_agency: "phone the operator ahead", tell_driver: "tell the driver" };

export function steps(journey, query) {
  const rows = journey.legs.map((leg, index, legs) => {
    const [before, after] = [legs[index - 1], legs[index + 1]];
    if (!leg.line) {
      return [
        !before && stopRow(leg, "from", journey),
        row("foot", {}, null, walkDetails(leg, journey)),
        (!after || leg.via) && stopRow(leg, "to", journey),
      ];
    }
    return [
      before && pause(before, leg, journey),
      stopRow(leg, "from", journey),
      ride(leg, query),
      stopRow(leg, "to", journey),
    ];
  });
  return h("ol.steps", rows);
}

const row = (kind, style, time, ...content) =>
  h(`li.${kind}`, { style }, h("span.at", time), h("span.rail"), h("div", content));

function stopRow(leg, end, journey) {
  const [stop, name] = [leg[end], end === "from" ? "departure" : "arrival"];
  const board = linkTo({ view: "departures", from: stop.stop_id, depart: leg[name].slice(0, 16), arrive_by: null });
  const tags = [platform(stop), otherDay(leg[name], journey.departure)]
    .filter(Boolean)
    .map((text) => h("span.tag", text));
  const title = stop.stop_id ? h("a", { ...board, title: "Departures" }, stop.name) : h("b", placeName(stop));
  return row(
    `stop.${end}.${leg.line ? "aboard" : "afoot"}`,
    leg.line ? paint(leg) : {},
    liveTime(leg[name], leg[`scheduled_${name}`]),
    title,
    tags,
  );
}

function ride(leg, query) {
  const length = `${plural(leg.stop_count, "stop")}, ${between(leg.departure, leg.arrival)}`;
  const passed = leg.stops.map((stop) =>
    h("li", h("time", clock(stop.departure)), stop.cancelled ? h("s", stop.name) : stop.name),
  );
  const remarks = [
    leg.headway && `Times are approximate: it runs every ${duration(leg.headway)}.`,
    leg.pickup && `To board, ${ARRANGEMENTS[leg.pickup]}.`,
    leg.drop_off && `To get off, ${ARRANGEMENTS[leg.drop_off]}.`,
    query.wheelchair && leg.wheelchair === "unknown" && "Wheelchair access is unknown.",
  ];
  return row(
    "aboard",
    paint(leg),
    null,
    h("p", badge(leg), ` ${leg.direction}`),
    passed.length ? h("details", h("summary", length), h("ol.passed", passed)) : h("small", length),
    remarks.filter(Boolean).map((text) => h("small", text)),
    alerts(leg.alerts),
  );
}

function pause(before, leg, journey) {
  if (leg.stay_seated) return row("aboard", paint(leg), null, h("b", "Stay on board"));
  const [wait, change] = [seconds(before.arrival, leg.departure), leg.change];
  const waiting =
    wait >= 60 &&
    h(wait >= LONG_WAIT && !before.via ? "b.tight" : "span", `${before.via ? "Stay" : "Wait"} ${duration(wait)}. `);
  if (!change) return waiting && row("foot", {}, null, h("small", waiting));
  if (change.timed) return row("foot", {}, null, h("small", waiting, "The next vehicle waits for this one."));
  const missed = change.missed_arrival;
  const when = missed && [clock(missed), otherDay(missed, journey.arrival)].filter(Boolean).join(" on ");
  const cost = !missed
    ? "there is no later way"
    : seconds(journey.arrival, missed) > 0
      ? `you arrive at ${when}, ${between(journey.arrival, missed)} later`
      : "you lose no time";
  const spare =
    change.spare < TIGHT &&
    h("b.tight", change.spare ? `Only ${duration(change.spare)} to spare. ` : "No time to spare. ");
  return row("foot", {}, null, h("small", spare || waiting, `If you miss it, ${cost}.`));
}
