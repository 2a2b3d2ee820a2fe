import { link } from "./address.js";
import { state, update } from "./state.js";

/** The only writer of the address. */
export function setQuery(query, isNewStep = false) {
  const journey = query.view === "journey" ? query : state.journey;
  const kept = { journey: link(journey) };
  if (isNewStep) history.pushState(kept, "", link(query));
  else history.replaceState(kept, "", link(query));
  update({ query, journey });
}
