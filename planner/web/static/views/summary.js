// An option in brief: its times, its warnings, and its legs as a bar. All bars in the list share one time scale.
import { allowsTransit, isDayName, timeName } from "../address.js";
import { isFlexible, isRide, isStreetRide, isWalk } from "../answers.js";
import { paint, shownMode } from "../colours.js";
import { anyOf, clock, day, duration, zoneName } from "../format.js";
import { html } from "../html.js";
import { isOtherClock, isOtherDay, seconds, shownSeconds } from "../times.js";
import { t, tc, tn } from "../words.js";
import { fareSummary } from "./fares.js";
import { ModeIcon } from "./lines.js";
import { lateness } from "./live.js";
import { approximateMark, onDemandFlags } from "./on-demand.js";
import { endsAtVia, LONG_WAIT } from "./steps.js";
import { streetRideSummaries } from "./street-rides.js";
import { walkSummary } from "./walks.js";

const LASTING_LABELS = ["best", "first", "last"];
const LONGEST_CHOICE = 10; // letters in a choice of lines, such as "M1 or M2". A longer choice is shown as "M1 +2"
const [LETTERS_ON_A_BAR, ICON_LETTERS] = [26, 3]; // letters that fit on a phone, and an icon's width in letters

export function Summary({ journey, answer, longest }) {
  const { departure, arrival, remark } = journey;
  const labels = {
    best: tc("option", "Best"),
    fastest: answer.first.arrive_by ? tc("option", "Leaves last") : tc("option", "Arrives first"),
    first: tc("option", "First"),
    last: tc("option", "Last"),
    fewest_transfers: tc("option", "Fewest transfers"),
    least_walking: tc("option", "Least walking"),
  };
  const label = (name) => html` <span class="label ${name}">${labels[name]}</span>`;
  // The other labels compare the rows of the first page, and may not hold beside those of further pages.
  const holding = journey.labels.filter((name) => LASTING_LABELS.includes(name) || answer.pages.length === 1);
  const shown = allowsTransit(answer.query) ? holding : []; // with no transit, there is nothing to compare with
  const flag = (text) => html` <span class="flag">${text}</span>`;
  const flags = [...onDemandFlags(journey), ...warnings(journey, answer).map(flag)];
  const rides = journey.legs.filter(isRide);
  return html`
    <span class="times">
      <b>${approximateMark(rides[0])}${clock(departure)} – ${approximateMark(rides.at(-1))}${clock(arrival)}</b>
      <span class="labels">${shown.map(label)}</span>
      <b class="length"> ${duration(shownSeconds(departure, arrival))}</b>
    </span>
    ${flags.length > 0 && html`<span class="flags">${flags}</span>`}
    <${Bar} journey=${journey} longest=${longest} />
    <small class="facts">${facts(journey).map((fact) => html` <span>${fact}</span>`)}</small>
    ${remark && html`<small>${remark}</small>`}
  `;
}

function warnings({ legs, departure, arrival }, { first, query }) {
  const rides = legs.filter(isRide);
  const waits = legs
    .slice(1)
    .map((leg, index) => (endsAtVia(legs[index]) ? 0 : seconds(legs[index].arrival, leg.departure)));
  const wait = Math.max(0, ...waits);
  const leavesLate = rides.length > 0 && lateness(rides[0].departure, rides[0].scheduled_departure);
  const arrivesLate = rides.length > 0 && lateness(rides.at(-1).arrival, rides.at(-1).scheduled_arrival);
  const hasLeft = rides.length > 0 && !isFlexible(rides[0]) && new Date(rides[0].departure) < Date.now();
  const isToday = isDayName(timeName(query)) && seconds(first.time, Date.now()) < 24 * 3600;
  return [
    (!timeName(query) || isToday) && hasLeft && t("Has left"),
    first.arrive_by &&
      seconds(first.time, arrival) > 0 &&
      t("{duration} too late", { duration: duration(shownSeconds(first.time, arrival) || seconds(first.time, arrival)) }),
    isOtherDay(departure, first.time) && day(departure),
    isOtherDay(arrival, departure) && t("Arrives {day}", { day: day(arrival) }),
    isOtherClock(arrival, departure) && t("Arrival in {zone}", { zone: zoneName(first.to.timezone, arrival) }),
    wait >= LONG_WAIT && t("{duration} wait", { duration: duration(wait) }),
    leavesLate && leavesLate !== arrivesLate && t("Leaves {duration} late", { duration: leavesLate }),
    arrivesLate && t("Arrives {duration} late", { duration: arrivesLate }),
    rides.some((ride) => ride.scheduled_from) && t("Platform changed"),
    rides.some((ride) => ride.alerts.length > 0) && t("Alert"),
  ].filter(Boolean);
}

function facts(journey) {
  const ride = journey.legs.find(isRide);
  const start = ride && startText(ride);
  return [
    ride?.scheduled_departure ? html`<span class="live">${start}</span>` : start,
    journey.legs.length === 0 && t("You are already there"),
    journey.transfers > 0 && tn("{count} transfer", "{count} transfers", journey.transfers),
    ...streetRideSummaries(journey),
    walkSummary(journey),
    fareSummary(journey),
  ].filter(Boolean);
}

function startText(ride) {
  const time = approximateMark(ride) + clock(ride.departure);
  const isAtPoint = ride.on_demand && !ride.from.stop_id;
  return isAtPoint ? t("Pickup at {time}", { time }) : t("{time} from {stop}", { time, stop: ride.from.name });
}

/** A bar of legs and waits, each as wide as it is long. Lines' names are never cut: the bar wraps if it must. */
function Bar({ journey: { legs, duration: length }, longest }) {
  const waitBefore = (index) => seconds(legs[index - 1].arrival, legs[index].departure);
  const part = (leg, index) => html`
    ${index > 0 && html`<span class="pause" style=${{ flexGrow: waitBefore(index) }}></span>`}
    ${
      isWalk(leg)
        ? html`<span class=${leg.estimated ? "foot estimated" : "foot"} style=${{ flexGrow: leg.duration }}>
          ${leg.duration > longest / 14 && html`<${ModeIcon} mode="walk" />`}
        </span>`
        : html`<span class=${isRide(leg) ? "ride" : "ride street"} style=${{ flexGrow: leg.duration, ...paint(leg) }}>
          <${ModeIcon} mode=${leg.submode ?? shownMode(leg)} />${isRide(leg) && html`<span>${lineNames(leg)}</span>`}
        </span>`
    }
  `;
  const letters = legs.filter(isRide).reduce((sum, ride) => sum + lineNames(ride).length + ICON_LETTERS, 0);
  const isCrowded = letters + legs.filter(isStreetRide).length * ICON_LETTERS > LETTERS_ON_A_BAR;
  const width = isCrowded ? "100%" : `${(100 * length) / longest}%`;
  return html`<span class=${isCrowded ? "bar crowded" : "bar"} style=${{ width }}>${legs.map(part)}</span>`;
}

function lineNames(ride) {
  const { line, other_lines: others } = ride;
  if (others.length === 0) return line;
  const names = anyOf([line, ...others]);
  return names.length <= LONGEST_CHOICE ? names : `${line} +${others.length}`;
}
