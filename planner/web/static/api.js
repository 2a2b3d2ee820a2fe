import { fetchJson } from "./fetching.js";
import { wantedLanguage } from "./words.js";

export const withoutBlanks = (parameters) =>
  Object.fromEntries(Object.entries(parameters).filter(([, value]) => value != null && value !== ""));

/** Every call of the API. */
export const ask = (path, parameters = {}, signal = undefined) =>
  fetchJson(`api/${path}?${new URLSearchParams(withoutBlanks({ ...parameters, lang: wantedLanguage() }))}`, signal);
