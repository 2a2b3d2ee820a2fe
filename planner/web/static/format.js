// Formats values in the page's language and the rider's conventions. A time is shown in its stop's time zone, wherever
// the browser is.
import { conventions } from "./conventions.js";
import { language, locale, t, tc } from "./words.js";

const formats = new Map();

/** An Intl formatter. Formatters are cached, since making one takes far longer than using it. */
function format(Kind, options) {
  const key = JSON.stringify([Kind.name, locale(), options]);
  if (!formats.has(key)) formats.set(key, new Kind(locale(), options));
  return formats.get(key);
}

const CLOCKS = {
  12: { hour: "numeric", minute: "2-digit", hourCycle: "h12" },
  24: { hour: "2-digit", minute: "2-digit", hourCycle: "h23" },
};
const [METRES_IN_A_FOOT, METRES_IN_A_MILE] = [0.3048, 1609.344];
const DAY = { weekday: "short", day: "numeric", month: "short" };
const formatAsUtc = (time, options) =>
  format(Intl.DateTimeFormat, { ...options, timeZone: "UTC" }).format(new Date(time));
/** Puts a no-break space between a number and its unit. */
export const unbroken = (text) => text.replace(/(\d) /g, "$1\u00a0");

function timeOfDay(instant, options) {
  const text = format(Intl.DateTimeFormat, { ...CLOCKS[conventions.clock], ...options }).format(instant);
  // English has am and pm in lower case, as the API's sentences do.
  return (language().startsWith("en") ? text.toLowerCase() : text).replace(/\s/g, "\u00a0");
}

export const clock = (time) => timeOfDay(new Date(`${time.slice(0, 16)}Z`), { timeZone: "UTC" });
export const day = (time) => formatAsUtc(time.slice(0, 10), DAY);
export const date = (time) => formatAsUtc(time.slice(0, 10), { ...DAY, year: "numeric" }).replace(",", "");

export const moment = (instant, timeZone) => timeOfDay(instant, { second: "2-digit", timeZone });

export const zoneName = (timeZone, time) =>
  format(Intl.DateTimeFormat, { timeZone, timeZoneName: "long" })
    .formatToParts(new Date(time))
    .find((part) => part.type === "timeZoneName").value;

export function duration(seconds) {
  const minutes = Math.round(seconds / 60);
  if (seconds > 0 && seconds < 60) return unbroken(t("{seconds} s", { seconds }));
  if (minutes < 60) return unbroken(t("{minutes} min", { minutes }));
  if (minutes % 60 === 0) return unbroken(t("{hours} h", { hours: minutes / 60 }));
  return unbroken(t("{hours} h {minutes} min", { hours: Math.floor(minutes / 60), minutes: minutes % 60 }));
}

const tenths = (value) =>
  format(Intl.NumberFormat, { minimumFractionDigits: 1, maximumFractionDigits: 1 }).format(value);

export function distance(metres) {
  if (conventions.units === "imperial") {
    const feet = metres / METRES_IN_A_FOOT;
    if (feet >= 995) return unbroken(t("{miles} mi", { miles: tenths(metres / METRES_IN_A_MILE) }));
    return unbroken(t("{feet} ft", { feet: Math.round(feet / 10) * 10 }));
  }
  if (metres >= 995) return unbroken(t("{kilometres} km", { kilometres: tenths(metres / 1000) }));
  return unbroken(t("{metres} m", { metres: Math.round(metres / 10) * 10 }));
}

export function speed(metresASecond) {
  const metresAnHour = metresASecond * 3600;
  if (conventions.units === "imperial") {
    return unbroken(t("{speed} mph", { speed: tenths(metresAnHour / METRES_IN_A_MILE) }));
  }
  return unbroken(t("{speed} km/h", { speed: tenths(metresAnHour / 1000) }));
}

/** The amount is passed on as the API's decimal text, so it is never rounded to a float. */
export const money = ({ amount, currency }) =>
  format(Intl.NumberFormat, { style: "currency", currency, currencyDisplay: "narrowSymbol" }).format(amount);

export const allOf = (texts) => format(Intl.ListFormat, { type: "conjunction" }).format(texts);
export const anyOf = (texts) => format(Intl.ListFormat, { type: "disjunction" }).format(texts);

export function modeName(mode) {
  const names = {
    walk: tc("mode", "walk"),
    bicycle: tc("mode", "bicycle"),
    city_bike: tc("mode", "city bike"),
    scooter: tc("mode", "scooter"),
    car: tc("mode", "car"),
    bus: tc("mode", "bus"),
    trolleybus: tc("mode", "trolleybus"),
    coach: tc("mode", "coach"),
    tram: tc("mode", "tram"),
    subway: tc("mode", "metro"),
    rail: tc("mode", "train"),
    ferry: tc("mode", "ferry"),
    air: tc("mode", "plane"),
    lift: tc("mode", "cable car"),
    funicular: tc("mode", "funicular"),
    on_demand: tc("mode", "on demand"),
    other: tc("mode", "other"),
  };
  return names[mode] ?? mode;
}
