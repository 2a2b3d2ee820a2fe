// What a rider does to the query: each action changes the state, writes the address, and searches if it must.
import { link, read, tidy } from "./address.js";
import { isCurrent, search, showPicked, turnPage } from "./asking.js";
import { pointText } from "./places.js";
import { setQuery } from "./query.js";
import { state, update } from "./state.js";
import { saveLanguage } from "./storage.js";
import { isWholeTime } from "./times.js";

const NOTHING_OPEN = { pick: null, cursor: null, since: null };
let lastEdit = null;

/** From the address. The journey to return to is kept in the history, so it outlasts a reload. */
export function arrive() {
  const journey =
    typeof history.state?.journey === "string"
      ? read(history.state.journey)
      : read(location.search, { view: "journey", ...NOTHING_OPEN });
  lastEdit = null;
  update({ query: read(location.search), journey, draft: {} });
  search();
}

/** The query as the form shows it, with these changes. */
export function changed(changes) {
  const typed = Object.entries(state.draft)
    .filter(([name, text]) => !["depart", "arrive_by"].includes(name) || isWholeTime(text))
    .map(([name, text]) => [name, text.trim()]);
  return tidy({ ...state.query, ...NOTHING_OPEN, ...Object.fromEntries(typed), ...changes });
}

/** Searches in a row with the same `edit`, such as each digit of a time, are one step back. */
function open(query, edit = null) {
  const isNewStep = link(query) !== link(state.query) && (edit === null || edit !== lastEdit);
  if (isNewStep) lastEdit = edit;
  setQuery(query, isNewStep);
  update({ draft: {} });
  search();
}

export const go = (changes, edit) => open(changed(changes), edit);

export function endEdit() {
  lastEdit = null;
}

/** Where a view's tab leads. */
export function queryFor(view) {
  if (view !== "journey" || state.query.view === "journey") return changed({ view });
  if (state.journey.from && state.journey.to) return tidy({ ...state.journey, lang: state.query.lang });
  return changed({ view, to: state.journey.to });
}

/** The attributes of a link that stays on the page. */
export function linkTo(query) {
  const onClick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    open(query);
    scrollTo(0, 0);
  };
  return { href: link(query), onClick };
}

export function turn(way) {
  if (Object.keys(state.draft).length > 0) go({});
  turnPage(way);
}

/** Opens a row of the list, or closes it. The address then leads to that row, at any later time. */
function toggle({ key, page }) {
  const { query, answer } = state;
  if (!isCurrent(answer)) return;
  const hasDate = isWholeTime(query.depart ?? query.arrive_by ?? "");
  const since = hasDate || query.view !== "journey" ? null : page.time;
  const cursor = query.view === "journey" || hasDate ? page.cursor : null;
  setQuery(tidy({ ...query, ...(query.pick === key ? NOTHING_OPEN : { pick: key, cursor, since }) }));
  showPicked();
}

/** On a phone, what opens would be out of sight. */
export function press({ currentTarget }, row) {
  toggle(row);
  if (state.isNarrow && state.query.pick) requestAnimationFrame(() => currentTarget.scrollIntoView());
}

export function setLanguage(lang) {
  saveLanguage(lang);
  setQuery(tidy({ ...state.query, lang }));
  search();
}

/** Starts from the rider's position. */
export function locate() {
  const found = ({ coords }) => {
    update({ position: pointText(coords.latitude, coords.longitude) });
    go({ from: state.position });
  };
  const failed = () => update({ failure: { detail: { code: "no_position" }, retry: locate } });
  navigator.geolocation.getCurrentPosition(found, failed, { timeout: 10_000, maximumAge: 30_000 });
}
