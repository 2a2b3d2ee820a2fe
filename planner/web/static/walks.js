// Walks in words. An estimate is a straight line that may not be possible, and always says so.
import { h, svg } from "./dom.js";
import { distance, duration, icon, plural } from "./format.js";

const SHORTEST = 10; // metres that are worth a figure
const SYMBOLS = { steps: "stairs", stairs: "stairs", escalator: "stairs", lift: "lift", entrance: "entrance" };
const DEGREES = { sharp_left: -135, left: -90, slight_left: -45, slight_right: 45, right: 90, sharp_right: 135 };

export const isOnFoot = ({ legs }) => legs.length > 0 && legs.every((leg) => !leg.line);

/** All the walking of a journey, for the list. */
export function walkSummary(journey) {
  const walks = journey.legs.filter((leg) => !leg.line);
  const metres = walks.reduce((sum, leg) => sum + leg.distance, 0);
  const estimates = walks.filter((leg) => leg.estimated);
  const verb = isOnFoot(journey) ? "Walk all the way," : "walk";
  if (metres < SHORTEST) return estimates.length > 0 ? "a short walk (estimated)" : isOnFoot(journey) && "A short walk";
  if (estimates.length === 0) return `${verb} ${distance(metres)}`;
  if (estimates.length < walks.length) return `${verb} ${distance(metres)} (partly estimated)`;
  return `${verb} about ${distance(metres)} (estimated)`;
}

/** Walking all the way, beside the journeys. */
export function onFootLine(walk) {
  if (!walk?.duration) return null;
  const [time, length] = [duration(walk.duration), distance(walk.distance)];
  return walk.estimated
    ? `On foot: about ${time}, estimated from ${length} in a straight line. There may be no way.`
    : `On foot: ${time} for ${length}.`;
}

/** One walk of an opened journey. Its directions are folded, unless it is the whole journey. */
export function walkDetails(leg, journey) {
  const lifts = leg.steps.filter((step) => step.kind === "lift").length;
  const isInStation = leg.from.station && leg.from.station === leg.to.station;
  const remarks = [
    leg.exit && ["Leave by ", h("b", leg.exit.name)],
    leg.entrance && ["Enter by ", h("b", leg.entrance.name)],
    lifts > 0 && `Takes ${plural(lifts, "lift")}.`,
    leg.estimated && !isInStation && "Outdoors this is a straight line. The real way may be longer, or blocked.",
  ];
  return [
    h("span.walk", icon("walk"), h("span", headline(leg), " ", leg.estimated && h("span.flag", "estimated"))),
    remarks.filter(Boolean).map((remark) => h("small", remark)),
    leg.steps.length > 0 &&
      h(
        "details",
        { open: journey.legs.length === 1 && "" },
        h("summary", "Directions"),
        h("ol.directions", leg.steps.map(direction)),
      ),
  ];
}

function headline(leg) {
  const time = leg.duration < 60 ? "under a minute" : duration(leg.duration);
  if (leg.distance < SHORTEST) return `A short walk, ${time}`;
  return `Walk ${leg.estimated ? "about " : ""}${distance(leg.distance)}, ${time}`;
}

function direction(step) {
  const symbol = SYMBOLS[step.kind];
  const style = symbol ? {} : { rotate: `${DEGREES[step.turn] ?? 0}deg` };
  const picture = svg("use", { href: `static/icons.svg#${symbol ?? "ahead"}` });
  const text = step.text.replace(/(\d) /g, "$1\u00a0"); // a figure stays on the line of its unit
  return h("li", svg("svg", { "aria-hidden": "true", style }, picture), h("div", text));
}
