// The round mark of a vehicle, on the map and beside a list of stops.
import { paint } from "../colours.js";
import { duration } from "../format.js";
import { html } from "../html.js";
import { t } from "../words.js";
import { Icon, modeSymbol } from "./lines.js";
import { RunLink } from "./links.js";

const sourceText = ({ estimated }) => (estimated ? t("Estimated position") : t("Reported position"));

function vehicleText(vehicle) {
  const { direction: headsign, delay, next_stop: next } = vehicle;
  return [
    `${sourceText(vehicle)}.`,
    t("Towards {headsign}.", { headsign }),
    next && t("Next stop: {stop}.", { stop: next.name }),
    delay >= 60 && t("It is {duration} late.", { duration: duration(delay) }),
  ]
    .filter(Boolean)
    .join(" ");
}

/** A reported vehicle is solid. An estimated one is hollow, with a dashed edge. */
function Disc({ vehicle, bearing }) {
  return html`
    <span class="vehicle-disc ${vehicle.estimated ? "estimated" : "reported"}" style=${paint(vehicle)}>
      ${bearing != null && html`<span class="bearing" style=${{ rotate: `${bearing}deg` }}></span>`}
      <${Icon} name=${modeSymbol(vehicle.submode ?? vehicle.mode)} />
    </span>
  `;
}

/** A link to the vehicle's run. On the map it points the way, and the keyboard skips it, since the list has it too. */
export function VehicleMark({ vehicle, isOnMap }) {
  const text = vehicleText(vehicle);
  return html`
    <${RunLink} run=${vehicle} class="vehicle-mark" title=${text} aria-label=${text} tabindex=${isOnMap ? -1 : null}>
      <${Disc} vehicle=${vehicle} bearing=${isOnMap ? vehicle.bearing : null} />
    <//>
  `;
}

/** Explains each kind of mark that these vehicles have. */
export function VehicleKey({ vehicles }) {
  const examples = [vehicles.find((each) => !each.estimated), vehicles.find((each) => each.estimated)].filter(Boolean);
  const item = (vehicle) => html`<li><${Disc} vehicle=${vehicle} />${sourceText(vehicle)}</li>`;
  return examples.length > 0 && html`<ul class="vehicle-key">${examples.map(item)}</ul>`;
}
