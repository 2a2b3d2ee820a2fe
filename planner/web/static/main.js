import { current, go, link } from "./address.js";
import { ask, cancel, Refusal, wasCancelled } from "./api.js";
import { showDepartures } from "./departures.js";
import { $, announce, button, h, put } from "./dom.js";
import { fillForm, nowIn, places, startForm } from "./form.js";
import { day, startNotes } from "./format.js";
import { showJourneys } from "./journeys.js";
import * as map from "./map.js";
import { showReach } from "./reach.js";
import { showExpanded, showSearch } from "./search.js";
import { matchRow } from "./suggest.js";

const VIEWS = { journey: showJourneys, departures: showDepartures, reach: showReach, search: showSearch };
const tabs = [...document.querySelectorAll("nav a")];
const tabQuery = (tab) => ({ view: tab.dataset.view === "journey" ? null : tab.dataset.view });
let attempts = 0;

/** Runs what asks the server, and shows it if that fails. */
async function attempt(action) {
  const number = ++attempts;
  $("#results").ariaBusy = true;
  try {
    await action();
  } catch (error) {
    if (!wasCancelled(error)) showFailure(error);
  }
  if (number === attempts) $("#results").ariaBusy = false;
}

function showFailure(error) {
  const { text, candidates, suggestions } = error.detail ?? {};
  const name = Object.keys(places).find((each) => current()[each] === text);
  const matches = (text && name && (candidates ?? suggestions)) || [];
  const choice = (match) =>
    h("li", h("button.match", { type: "button", onclick: () => go({ [name]: match.id }) }, matchRow(match)));
  const message = candidates
    ? `Which “${text}” do you mean?`
    : error instanceof Refusal
      ? error.message
      : "The planner cannot be reached.";
  const retry = !(error instanceof Refusal) && button("Try again", () => location.reload());
  put($("#results"), h("p.note.warning", message, " ", retry), h("ul.choices", matches.map(choice)));
  announce(message);
  map.clear();
}

function showBanners(info, query, timetabled) {
  const now = nowIn(info.time_zones[0]);
  const uncovered =
    timetabled &&
    !query.depart &&
    !query.arrive_by &&
    (now.slice(0, 10) < info.first_date || now.slice(0, 10) > info.last_date);
  const offer = button(`Plan for ${day(info.nearest_date, true)}`, () => go({ depart: `${info.nearest_date}T08:00` }));
  put(
    $("#banners"),
    info.sample &&
      timetabled &&
      h("p.banner", h("b", "Sample timetable."), " The places are real, but the times are invented."),
    uncovered &&
      h(
        "p.banner",
        h("b", "This timetable does not cover today."),
        ` It covers ${[...new Set([info.first_date, info.last_date])].map((date) => day(date, true)).join(" to ")}. `,
        offer,
      ),
  );
}

function render(info) {
  const query = current();
  const view = Object.hasOwn(VIEWS, query.view) ? query.view : "journey";
  const problem = view === "search" && (query.problem === "journey" ? "explore" : (query.problem ?? "romania"));
  const onMap = !problem || problem === "explore";
  for (const tab of tabs)
    Object.assign(tab, { ariaCurrent: tab.dataset.view === view ? "page" : null, href: link(tabQuery(tab)) });
  [$("#map").hidden, $("#stage").hidden] = [!onMap, onMap];
  showBanners(info, query, onMap);
  fillForm([view, problem]);
  cancel("view");
  attempt(() => (problem === "explore" ? showExpanded : VIEWS[view])(query, attempt));
}

attempt(async () => {
  const info = await ask("info", "info");
  $("#feed").textContent =
    info.agencies.length === 1 ? info.agencies[0] : info.feeds.map((feed) => feed.publisher || feed.name).join(", ");
  startForm(info);
  startNotes(info);
  map.startMap(info).catch(() => {}); // journeys need no network drawn
  for (const tab of tabs) {
    tab.addEventListener("click", (event) => {
      event.preventDefault();
      go(tabQuery(tab));
    });
  }
  for (const event of ["popstate", "query"]) addEventListener(event, () => render(info));
  render(info);
});
