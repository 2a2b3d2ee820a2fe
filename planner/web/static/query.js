import { link } from "./address.js";
import { state, update } from "./state.js";

/** Sets the state's query and writes it to the address. No other function writes the address. */
export function setQuery(query, isNewStep = false) {
  const journey = query.view === "journey" ? query : state.journey;
  const historyState = { journey: link(journey) };
  if (isNewStep) history.pushState(historyState, "", link(query));
  else history.replaceState(historyState, "", link(query));
  update({ query, journey });
}
