// The lines view: all lines, by mode.
import { ask } from "../api.js";
import { html } from "../html.js";
import { Badge } from "./lines.js";
import { LineLink } from "./links.js";

export const load = (query, signal) => ask("lines", {}, signal);
export const holdsMap = () => false;
export const status = () => null;
export const scene = () => ({});
export const Results = ({ answer }) =>
  answer.first.lines.map((line) => html`<${LineLink} line=${line}><${Badge} line=${line} /><//> `);
