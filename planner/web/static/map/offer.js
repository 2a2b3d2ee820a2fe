/* global L */
// The popup that offers to search from or to a clicked point, or the stop under it.
import { views } from "../address.js";
import { html } from "../html.js";
import { go } from "../navigation.js";
import { know, pointText } from "../places.js";
import { t } from "../words.js";
import { placeAt } from "./network.js";
import { element, position } from "./shapes.js";

export function offerChoices(map, { latlng, containerPoint }) {
  const stop = placeAt(map, containerPoint);
  const id = stop?.id ?? pointText(latlng.lat, latlng.wrap().lng);
  const choice = (text, changes) => {
    const choose = () => {
      map.closePopup();
      if (stop) know(id, stop);
      go(changes);
      scrollTo(0, 0);
    };
    return html`<button type="button" class="plain" onClick=${choose}>${text}</button>`;
  };
  const content = html`
    <div class="offer">
      ${stop && html`<b>${stop.name}</b>`} ${choice(t("From here"), { from: id })}
      ${views.includes("journey") && choice(t("To here"), { view: "journey", to: id })}
      ${views.includes("departures") && choice(t("Departures"), { view: "departures", from: id })}
    </div>
  `;
  L.popup({ closeButton: false })
    .setLatLng(stop ? position(stop) : latlng)
    .setContent(element(content, "div"))
    .openOn(map);
}
