// What a view shows before there is a search: the rider's saved places and lines, and the recent places.
import { views } from "../address.js";
import { html } from "../html.js";
import { changed, go, linkTo, locate } from "../navigation.js";
import { known, placeName } from "../places.js";
import { state, update } from "../state.js";
import { clearRecent, ownPlaces, recentPlaces } from "../storage.js";
import { t } from "../words.js";
import { Button, choosePlace } from "./controls.js";
import { Icon } from "./lines.js";
import { NextAtStop, SavedLines } from "./saved.js";
import { Star } from "./star.js";

export function Start() {
  const invitations = {
    journey: t("Choose where you start and where you go: type a name, or pick a point on the map."),
    departures: t("Choose a stop: type its name, or pick it on the map."),
    timetable: t("Choose a stop: type its name, or pick it on the map."),
    reach: t("Choose a place, and see where you can get to from it."),
  };
  const [saved, recent] = [ownPlaces().saved, recentPlaces()];
  const isTravelling = state.query.view !== "reach";
  const hasDepartures = isTravelling && views.includes("departures");
  const nearMe = () => {
    go({ view: "departures", from: null });
    locate();
  };
  const forget = () => {
    clearRecent();
    update();
  };
  return html`
    <p class="small">${invitations[state.query.view]}</p>
    ${
      hasDepartures &&
      html`
      <${Button} kind="plain wide" onClick=${nearMe}><${Icon} name="locate" />${t("Departures near me")}<//>
    `
    }
    ${
      saved.length > 0 &&
      html`<h2>${t("Saved places")}</h2><${OwnPlaces} places=${saved} showsNext=${hasDepartures} />`
    }
    ${isTravelling && views.includes("line") && html`<${SavedLines} />`}
    ${
      recent.length > 0 &&
      html`
      <div class="heading">
        <h2>${t("Recent places")}</h2>
        <${Button} kind="quiet" onClick=${forget}>${t("Clear recent places")}<//>
      </div>
      <${OwnPlaces} places=${recent} />
    `
    }
  `;
}

function OwnPlaces({ places, showsNext }) {
  const choose = (place) => choosePlace(changed({}).from && state.query.view === "journey" ? "to" : "from", place);
  const hasBoards = state.query.view === "journey" && views.includes("departures");
  const row = (place) => html`
    <li key=${place.id}>
      <${Button} kind="own-place" onClick=${() => choose(place)}>${place.name}<//>
      ${
        hasBoards &&
        html`<a
        class="round"
        aria-label=${t("Departures from {place}", { place: place.name })}
        title=${t("Departures")}
        ...${linkTo(changed({ view: "departures", from: place.id }))}
      ><${Icon} name="board" /></a>`
      }
      <${Star} place=${place} />
      ${showsNext && place.kind === "stop" && html`<${NextAtStop} place=${place} />`}
    </li>
  `;
  return html`<ul class="own-places">${places.map(row)}</ul>`;
}

/** With no answer, the map marks the ends that are chosen so far. */
export function startScene() {
  const pin = (end) => ({ end, stop: known(state.query[end]) });
  const pins = ["from", "to"].map(pin).filter(({ stop }) => stop?.lat != null);
  return { pins: pins.map((each) => ({ ...each, text: placeName(each.stop) })) };
}
