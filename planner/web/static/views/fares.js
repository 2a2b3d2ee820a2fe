// A journey's price, and the tickets to buy.
import { isRide } from "../answers.js";
import { allOf, duration, money } from "../format.js";
import { html } from "../html.js";
import { t, tn } from "../words.js";
import { agenciesOf } from "./lines.js";

const price = (fare) => (Number(fare.amount) === 0 ? t("Free") : money(fare));

export const fareSummary = ({ fare }) => fare?.tickets.length > 0 && price(fare);

export function Tickets({ journey }) {
  const { fare, fare_note, legs } = journey;
  if (fare_note && legs.some(isRide))
    return html`<p class="tickets small">${t("The fare is not known for this journey.")}</p>`;
  if (!fare?.tickets.length) return null;
  const isSeveral = fare.tickets.length > 1;
  const row = (ticket) => {
    const rides = ticket.legs.map((index) => legs[index]);
    const lines = [...new Set(rides.map((ride) => ride.line))];
    const title = [isSeveral && price(ticket), ticketName(ticket)].filter(Boolean).join(" · ");
    const terms = [
      agenciesOf(legs).length > 1 && allOf(agenciesOf(rides)),
      isSeveral && t("For {lines}", { lines: allOf(lines) }),
      zones(ticket),
      ticket.transfer_duration && t("Changes within {duration}", { duration: duration(ticket.transfer_duration) }),
      ticket.rider_category,
      ticket.fare_media,
    ];
    return html`<li>${title}<small>${terms.filter(Boolean).join(" · ")}</small></li>`;
  };
  return html`
    <div class="tickets">
      <b>${t("Fare: {price}", { price: price(fare) })}</b>
      <ul>${fare.tickets.map(row)}</ul>
    </div>
  `;
}

function ticketName({ id, name }) {
  if (name !== id) return name;
  return /^\d+$/.test(id) ? null : t("Ticket {name}", { name }); // a bare number means nothing to a rider
}

function zones({ zones: passed, valid_zones }) {
  if (passed.length === 0) return null;
  if (valid_zones.length === 0 && passed.length > 1) return passed.join(" → ");
  return tn("Zone {zones}", "Zones {zones}", passed.length, { zones: allOf(passed) });
}
