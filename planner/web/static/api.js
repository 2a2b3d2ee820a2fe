import { conventions } from "./conventions.js";
import { fetchJson } from "./fetching.js";
import { inRegion, wantedLanguage } from "./words.js";

export const withoutBlanks = (parameters) =>
  Object.fromEntries(Object.entries(parameters).filter(([, value]) => value != null && value !== ""));

/** Calls the API in the rider's language, units and clock. All of the page's API requests go through here. */
export function ask(path, parameters = {}, signal = undefined) {
  const wording = { lang: inRegion(wantedLanguage()), units: conventions.units, clock: conventions.clock };
  return fetchJson(`api/${path}?${new URLSearchParams(withoutBlanks({ ...parameters, ...wording }))}`, signal);
}
