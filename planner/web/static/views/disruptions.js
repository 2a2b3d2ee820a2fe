// The disruptions view: the alerts of live data, and the runs that it cancels.
import { ask } from "../api.js";
import { html } from "../html.js";
import { Alert } from "./live.js";

export const load = ({ line, from }, signal) => ask("alerts", { line, stop: from }, signal);
export const holdsMap = () => false;
export const status = (answer) => answer.first.message;
export const scene = () => ({});
export const Results = ({ answer }) => answer.first.alerts.map((alert) => html`<${Alert} alert=${alert} />`);
