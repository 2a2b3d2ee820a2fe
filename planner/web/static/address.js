// The address holds the whole query, under the API's own names.

export const RULES = ["modes", "wheelchair", "avoid_lines"];
export const WALKING = ["walk_speed", "transfer_margin", "max_transfers", "max_walk", "max_access", "max_walk_alone"];

export const current = () => Object.fromEntries(new URLSearchParams(location.search));

export const pick = (query, ...names) => Object.fromEntries(names.flat().map((name) => [name, query[name]]));

export function link(changes) {
  const query = { ...current(), cursor: null, pick: null, ...changes };
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  return `?${new URLSearchParams(given)}`.replaceAll("%3A", ":").replaceAll("%2C", ",");
}

export function go(changes) {
  const next = link(changes);
  if (next !== (location.search || "?")) history.pushState(null, "", next);
  dispatchEvent(new Event("query"));
}

/** Notes a choice within the view, without asking again. */
export const remember = (changes) => history.replaceState(null, "", link(changes));

/** The attributes of a link that stays on the page. */
export function linkTo(changes) {
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(changes);
  };
  return { href: link(changes), onclick };
}
