// Keeps the state's `vehicles` up to date for the line that a view follows.
import { ask } from "./api.js";
import { ignoreFailure } from "./fetching.js";
import { state, update } from "./state.js";

const ASK_EVERY = 10_000; // milliseconds
let followed = null; // the parameters for /api/vehicles
let asking = new AbortController();
let timer;

/** Follows the vehicles of the `line` that `wanted` names, at its `time` or else now. With null, follows none. */
export function followVehicles(wanted) {
  if (JSON.stringify(wanted) === JSON.stringify(followed)) return;
  followed = wanted;
  if (state.vehicles.length > 0) update({ vehicles: [] });
  askForVehicles();
}

/** The requests pause while the page is hidden. Call this again when it comes back into sight. */
export async function askForVehicles() {
  clearTimeout(timer);
  asking.abort();
  asking = new AbortController();
  const { signal } = asking;
  if (!followed || document.hidden) return;
  const reply = await ask("vehicles", { ...followed, estimated: true }, signal).catch(ignoreFailure);
  if (signal.aborted) return;
  // After a failure no vehicle is shown, since an old position would look like a present one.
  update({ vehicles: reply?.vehicles ?? [] });
  timer = setTimeout(askForVehicles, ASK_EVERY);
}

/** A text that is the same for everything of one run: a vehicle, a departure, or a column of a timetable. */
export const runKey = (run) => JSON.stringify([run.trip_id, run.service_date, run.trip_start]);
