// The page's one state is its address.

export const current = () =>
  Object.fromEntries([...new URLSearchParams(location.search)].filter(([, value]) => value !== ""));

export const pick = (state, names) => Object.fromEntries(names.map((name) => [name, state[name]]));

export function link(state) {
  const given = Object.entries(state).filter(([, value]) => value != null && value !== "");
  return `?${new URLSearchParams(given)}`.replace(/%3A|%2C|%2F/g, decodeURIComponent);
}

export function visit(state) {
  history.pushState(null, "", link(state));
  dispatchEvent(new Event("visit"));
}

/** Another search, which starts from its first step. */
export const change = (changes) => visit({ ...current(), step: null, ...changes });

export const noteStep = (step) => history.replaceState(null, "", link({ ...current(), step: step > 1 ? step : null }));
