import { fetchJson } from "./fetching.js";

export const withoutBlanks = (parameters) =>
  Object.fromEntries(Object.entries(parameters).filter(([, value]) => value != null && value !== ""));

/** Every call of the API. */
export const ask = (path, parameters = {}, signal = undefined) =>
  fetchJson(`api/${path}?${new URLSearchParams(withoutBlanks(parameters))}`, signal);
