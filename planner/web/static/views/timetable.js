// The timetable view: a stop's departures for a whole day.
import { ask } from "../api.js";
import { html } from "../html.js";
import { placeName } from "../places.js";

export { startScene as scene } from "./start.js";

export const load = ({ from, date, lines }, signal) => ask("timetable", { stop: from, date, lines, rows: false }, signal);
export const holdsMap = () => false;
export const status = (answer) => placeName(answer.first.stop);
export const Results = ({ answer }) => html`<h2>${status(answer)}</h2>`;
