// The line view: one line's stops.
import { ask } from "../api.js";
import { html } from "../html.js";
import { Badge } from "./lines.js";

export const load = ({ line, date }, signal) => ask("line", { id: line, date, runs: false }, signal);
export const holdsMap = () => false;
export const status = (answer) => answer.first.name;
export const scene = () => ({});
export const Results = ({ answer }) => html`<h2><${Badge} line=${answer.first} /> ${answer.first.long_name}</h2>`;
