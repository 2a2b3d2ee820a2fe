// The run view: one run's stops and times.
import { ask } from "../api.js";
import { html } from "../html.js";
import { state } from "../state.js";
import { Run } from "./run.js";

export const load = ({ trip, date, start }, signal) => ask("trip", { id: trip, date, start }, signal);
export const holdsMap = () => false;
export const status = (answer) => answer.first.direction;
export const scene = () => (state.answer ? { subject: state.answer.first.trip_id, legs: [state.answer.first] } : {});
export function Results({ answer: { first: trip } }) {
  return html`<${Run} trip=${trip} from=${{ stop: trip.stops[0], departure: trip.stops[0].departure }} />`;
}
