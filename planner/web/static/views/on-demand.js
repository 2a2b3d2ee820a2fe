// On-demand service in words: how a ride is booked, who may use it, and its mention on a board.
import { clock, day, duration } from "../format.js";
import { html } from "../html.js";
import { isOtherDay, shownSeconds } from "../times.js";
import { t } from "../words.js";
import { Icon, ModeBadge } from "./lines.js";

const PHONE_NUMBER = /^(\+?[\d ().\-–]+(?:\/\d[\d ().\-–]*)?)(?:,? *(?:ext\.?|x) *(\d+))?$/i;
const [FEWEST_DIGITS, MOST_DIGITS] = [3, 15];

/** The sign before the time of an on-demand ride. It is nothing for any other leg, or for no leg. */
export const approximateMark = (leg) => (leg?.on_demand ? "~" : "");

/** What a rider must know of a journey's on-demand rides before choosing it, for the list. */
export function onDemandFlags({ legs, departure }) {
  const services = legs.map((leg) => leg.on_demand).filter(Boolean);
  const bookings = services.map((service) => service.booking).filter(Boolean);
  const deadlines = bookings.map((booking) => booking.deadline).filter(Boolean);
  const [deadline] = deadlines.sort((one, other) => new Date(one) - new Date(other));
  return [
    bookings.length > 0 &&
      html`<span class="must-book"><${Icon} name="phone" />${mustBookText(deadline, departure)}</span>`,
    services.some((service) => service.restricted) && html` <span class="flag">${t("Eligible riders only")}</span>`,
    legs.some((leg) => leg.pickup === "hail") && html` <span class="flag">${t("Hail it from the roadside")}</span>`,
  ].filter(Boolean);
}

function mustBookText(deadline, departure) {
  if (!deadline) return t("Must be booked");
  const values = { time: clock(deadline), day: day(deadline) };
  return isOtherDay(deadline, departure)
    ? t("Must be booked by {time} on {day}", values)
    : t("Must be booked by {time}", values);
}

/** What kind of ride a leg is, and about how long it takes. */
export function onDemandLength(leg) {
  const values = { duration: duration(shownSeconds(leg.departure, leg.arrival) || leg.duration) };
  if (leg.on_demand.kind === "flexible") return t("On demand, about {duration}", values);
  if (leg.on_demand.kind === "deviation") return t("Leaves its route on request, about {duration}", values);
  return t("About {duration}", values);
}

/** Who may use a service, and how to book it. The description and the booking's message are the feed's own words. */
export function Terms({ service: { booking, description, restricted } }) {
  if (!booking && !description && !restricted) return null;
  return html`
    <div class="terms">
      ${booking && html`<p><b>${booking.text}</b></p>`}
      ${restricted && html`<p><b>${t("Only eligible riders may use it.")}</b></p>`}
      ${booking && html`<${Contacts} booking=${booking} />`}
      ${booking?.message && html`<p>${booking.message}</p>`}
      ${description && description !== booking?.message && html`<p>${description}</p>`}
    </div>
  `;
}

function Contacts({ booking: { phone, url, info_url } }) {
  const call = phone && html`<${Icon} name="phone" />${t("Call {number}", { number: phone })}`;
  const callLink = phone && telLink(phone);
  return html`
    <div class="contacts">
      ${call && (callLink ? html`<a class="plain" href=${callLink}>${call}</a>` : html`<b>${call}</b>`)}
      ${url && html`<a class="plain" href=${url} rel="noopener">${t("Book online")}</a>`}
      ${info_url && info_url !== url && html`<a href=${info_url} rel="noopener">${t("Read more")}</a>`}
    </div>
  `;
}

/**
 * The link that dials a phone number, or null unless the text is exactly one number. A link made from a part of the
 * text, such as the digits of "555-RIDE", would dial a stranger.
 */
export function telLink(text) {
  const [, written, extension] = text.trim().match(PHONE_NUMBER) ?? [];
  if (!written) return null;
  // In "+49 (0)30 123", the 0 is dialled only without the country code.
  const number = (written.startsWith("+") ? written.replace("(0)", "") : written).replace(/[^+\d]/g, "");
  const digits = number.replace("+", "").length;
  if (digits < FEWEST_DIGITS || digits > MOST_DIGITS) return null;
  return extension ? `tel:${number};ext=${extension}` : `tel:${number}`;
}

/** A board's on-demand services. With `isFolded` their terms start out of sight, to leave room for the rest. */
export function Services({ services, isFolded }) {
  const item = (service) => {
    const terms = html`<${Terms} service=${service} />`;
    const label = service.booking ? t("How to book") : t("About this service");
    const hasTerms = service.booking || service.description || service.restricted;
    return html`
      <li key=${service.line_id}>
        <p><span aria-hidden="true"><${ModeBadge} mode="on_demand" /></span>${service.summary}</p>
        ${isFolded ? hasTerms && html`<details><summary>${label}</summary>${terms}</details>` : terms}
      </li>
    `;
  };
  return services.length > 0 && html`<ul class="services">${services.map(item)}</ul>`;
}

// The zones of legs and of a board's services, as the map takes them.
export const zonesOfLegs = (legs) =>
  legs.flatMap((leg) => leg.on_demand?.zones.map((zone) => ({ ...zone, line: leg })) ?? []);
export const zonesOfServices = (services) =>
  services.flatMap((service) => service.zones.map((zone) => ({ ...zone, line: { mode: "on_demand" } })));
