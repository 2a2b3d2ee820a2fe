// Rides by bicycle, scooter and car in words.
import { isStreetRide } from "../answers.js";
import { shownMode } from "../colours.js";
import { distance, duration, unbroken } from "../format.js";
import { html } from "../html.js";
import { shownSeconds } from "../times.js";
import { t, tc } from "../words.js";
import { ModeBadge } from "./lines.js";
import { Directions } from "./walks.js";

/** The name of a value of the options `first` and `last`. */
export function streetModeName(mode) {
  const names = {
    walk: tc("way", "Walk"),
    bicycle: tc("street mode", "Own bicycle"),
    shared: tc("street mode", "City bike or scooter"),
    car: tc("street mode", "Own car"),
    drop_off: tc("street mode", "A lift by car"),
  };
  return names[mode] ?? mode;
}

/** How far a journey goes by each kind of vehicle, for the list. */
export function streetRideSummaries({ legs }) {
  const metres = {};
  for (const leg of legs.filter(isStreetRide)) metres[leg.mode] = (metres[leg.mode] ?? 0) + leg.distance;
  return Object.entries(metres).map(([mode, sum]) => rideText(mode, sum));
}

function rideText(mode, metres) {
  const values = { distance: distance(metres) };
  if (mode === "car") return t("by car {distance}", values);
  return mode === "scooter" ? t("by scooter {distance}", values) : t("cycle {distance}", values);
}

/** One street ride of an open journey. */
export function StreetRideDetails({ leg, isAll }) {
  const { rental } = leg;
  const length = duration(shownSeconds(leg.departure, leg.arrival) || leg.duration);
  return html`
    <span class="walk">
      <${ModeBadge} mode=${shownMode(leg)} />
      <span class="sentence">${rideText(leg.mode, leg.distance)}, ${length}</span>
    </span>
    ${leg.approximate && html`<small>${t("The time is approximate: it assumes no traffic.")}</small>`}
    <${Advice} leg=${leg} />
    ${
      rental?.url &&
      html`<a class="rent" href=${rental.url} rel="noopener">${t("Rent from {system}", { system: rental.system })}</a>`
    }
    <${Directions} leg=${leg} isAll=${isAll} />
  `;
}

/** What the API says to do about the bicycle, scooter or car on a leg. A ride on transit may have such advice too. */
export const Advice = ({ leg }) => leg.advice.map((text) => html`<small class="sentence">${unbroken(text)}.</small>`);
