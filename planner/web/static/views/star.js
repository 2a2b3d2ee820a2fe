// The button that saves a place, or forgets it.
import { html } from "../html.js";
import { known } from "../places.js";
import { state, update } from "../state.js";
import { isSaved, toggleSaved } from "../storage.js";
import { t } from "../words.js";
import { Icon } from "./lines.js";

export function Star({ place, showsName }) {
  const toggle = () => {
    toggleSaved(place);
    update();
  };
  const label = t("Save {place}", { place: place.name });
  return html`
    <button
      type="button"
      class=${showsName ? "star chip" : "star round"}
      aria-label=${label}
      title=${label}
      aria-pressed=${isSaved(place)}
      onClick=${toggle}
    >
      <${Icon} name="saved" />${showsName && place.name}
    </button>
  `;
}

/** The ends of a query that can be saved. The rider's current position is left out. */
export const endsToSave = ({ from, to }) =>
  [from, to]
    .filter((text) => text !== state.position)
    .map(known)
    .filter((place) => place?.id);
