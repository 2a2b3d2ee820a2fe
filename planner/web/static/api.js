import { conventions } from "./conventions.js";
import { fetchJson } from "./fetching.js";
import { inRegion, wantedLanguage } from "./words.js";

export const withoutBlanks = (parameters) =>
  Object.fromEntries(Object.entries(parameters).filter(([, value]) => value != null && value !== ""));

/** The URL of an API request in the rider's language, units and clock. */
export function apiUrl(path, parameters) {
  const wording = { lang: inRegion(wantedLanguage()), units: conventions.units, clock: conventions.clock };
  return `api/${path}?${new URLSearchParams(withoutBlanks({ ...parameters, ...wording }))}`;
}

/** Calls the API. All of the page's API requests go through here. */
export const ask = (path, parameters = {}, signal = undefined) => fetchJson(apiUrl(path, parameters), signal);
