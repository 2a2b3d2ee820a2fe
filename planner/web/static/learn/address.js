// The address holds all of the page's state, so a link or the Back button shows exactly the same search.
// To change anything, the page writes a new address and redraws from it.

/** The address's parameters as an object, without the empty ones. */
export const current = () =>
  Object.fromEntries([...new URLSearchParams(location.search)].filter(([, value]) => value !== ""));

export const pick = (state, names) => Object.fromEntries(names.map((name) => [name, state[name]]));

/** The query string for `state`. Colons, commas and slashes stay unescaped, so that people can read it. */
export function link(state) {
  const given = Object.entries(state).filter(([, value]) => value != null && value !== "");
  return `?${new URLSearchParams(given)}`.replace(/%3A|%2C|%2F/g, decodeURIComponent);
}

/** Goes to `state`, and has the page redrawn. With `replace`, the browser's history gets no new entry. */
export function visit(state, { replace = false } = {}) {
  if (replace) history.replaceState(null, "", link(state));
  else history.pushState(null, "", link(state));
  dispatchEvent(new Event("visit"));
}

/** Changes some parameters. That makes a new search, so it starts at step 1 unless `changes` has a step. */
export const change = (changes, options) => visit({ ...current(), step: null, ...changes }, options);

/** Writes the step to the address without a redraw, so that a copied link opens at the same step. */
export const noteStep = (step) => history.replaceState(null, "", link({ ...current(), step: step > 1 ? step : null }));
