import { fetchJson } from "./fetching.js";
import { wantedLanguage } from "./words.js";

export const withoutBlanks = (parameters) =>
  Object.fromEntries(Object.entries(parameters).filter(([, value]) => value != null && value !== ""));

/** Calls the API in the rider's language. All of the page's API requests go through here. */
export const ask = (path, parameters = {}, signal = undefined) =>
  fetchJson(`api/${path}?${new URLSearchParams(withoutBlanks({ ...parameters, lang: wantedLanguage() }))}`, signal);
