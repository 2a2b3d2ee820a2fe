// Times are cut from the feed's own ISO text, so they are local to it wherever the browser is.
import { h, svg } from "./dom.js";

const COLOURS = {
  bus: "#0a6fba",
  coach: "#0a5596",
  tram: "#007f4e",
  subway: "#c93f00",
  rail: "#8c4799",
  ferry: "#00758f",
};

export const clock = (time) => time.slice(11, 16);
export const seconds = (from, to) => (new Date(to) - new Date(from)) / 1000;
export const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const distance = (metres) =>
  metres >= 995 ? `${(metres / 1000).toFixed(1)}\u00a0km` : `${Math.round(metres / 10) * 10}\u00a0m`;
export const modeName = (mode) => ({ subway: "metro", rail: "train" })[mode] ?? mode;

export function day(time, year) {
  const style = { weekday: "short", day: "numeric", month: "short", year: year && "numeric", timeZone: "UTC" };
  return new Date(time.slice(0, 10)).toLocaleDateString("en-GB", style).replace(",", "");
}

export const otherDay = (time, known) => time.slice(0, 10) !== known.slice(0, 10) && day(time);

export function duration(length) {
  const minutes = Math.round(length / 60);
  if (length > 0 && length < 60) return `${length} s`;
  return minutes < 60 ? `${minutes}\u00a0min` : `${Math.floor(minutes / 60)}\u00a0h ${minutes % 60}\u00a0min`;
}

/** As the shown times have it, which drop their seconds. */
export const between = (from, to) =>
  duration((Math.floor(new Date(to) / 60000) - Math.floor(new Date(from) / 60000)) * 60);

export const colour = (line) => line.colour ?? COLOURS[line.mode] ?? "#55626e";

/** A line's colour, with whichever of black and white reads on it. */
export function paint(line) {
  const [r, g, b] = [1, 3, 5].map(
    (at) => ((parseInt(colour(line).slice(at, at + 2), 16) / 255 + 0.055) / 1.055) ** 2.4,
  );
  return { "--line": colour(line), "--ink": 0.2126 * r + 0.7152 * g + 0.0722 * b > 0.18 ? "#000" : "#fff" };
}

export function icon(mode) {
  const name = mode === "coach" ? "bus" : mode in COLOURS || mode === "walk" ? mode : "other";
  return svg("svg", { role: "img", "aria-label": modeName(mode) }, svg("use", { href: `static/icons.svg#${name}` }));
}

export const modeIcon = (mode) => h("span.mode", { style: paint({ mode }) }, icon(mode));
export const badge = (line) => h("span.badge", { style: paint(line) }, icon(line.mode), h("span", line.line));
export const platform = (stop) => (stop.platform ? `Platform ${stop.platform}` : stop.code);
/** A point with no address close by has only its coordinates for a name. */
export const placeName = (stop) =>
  stop.kind === "point" && /^[-\d.,]+$/.test(stop.name) ? "Point on the map" : stop.name;

/** A time, with the timetable's struck out beside it where they differ. */
export function liveTime(time, scheduled) {
  if (!scheduled) return h("time", clock(time));
  const moved = clock(time) !== clock(scheduled);
  return [
    h(`time.live${moved ? ".moved" : ""}`, { title: "Live time" }, clock(time)),
    moved && h("s", { title: "Timetable" }, clock(scheduled)),
  ];
}

export const alerts = (list) =>
  list.map((alert) =>
    h(
      "p.note.warning",
      h("b", alert.header),
      alert.description && ` ${alert.description} `,
      alert.url && h("a", { href: alert.url, rel: "noopener" }, "More"),
    ),
  );

let bannered = [];

/** The sample has a banner in place of its feed's note, which speaks of the command line. */
export function startNotes(info) {
  bannered = info.sample ? info.notes : [];
}

export const notes = (list) => list.filter((note) => !bannered.includes(note)).map((note) => h("p.small", note));
