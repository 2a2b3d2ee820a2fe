// The whole page.
import { isAskable, lacksModes } from "../answers.js";
import { html } from "../html.js";
import { MapSlot } from "../map/map.js";
import { state } from "../state.js";
import { t } from "../words.js";
import * as departures from "./board.js";
import { Failed, failureText } from "./failure.js";
import { Form } from "./form.js";
import { Banners, Footer, Header } from "./frame.js";
import { NoModes } from "./no-journey.js";
import * as journey from "./options.js";
import * as reach from "./reach.js";
import { Start } from "./start.js";

// Each view exports `Results`, a `status` for screen readers, the map's `scene`, and `holdsMap`, which says whether on
// a phone the view shows the map within its results.
export const VIEWS = { journey, departures, reach };

export function Page() {
  const { info, query, answer, failure, isBusy } = state;
  const view = VIEWS[query.view];
  const isMapInList = state.isNarrow && answer && view.holdsMap(answer);
  const status = failure ? failureText(failure.detail) : answer && view.status(answer);
  return html`
    <${Header} />
    <main>
      ${info && html`<${Banners} /><${Form} />`}
      <p id="status" role="status" class="unseen">${status}</p>
      <div id="results" aria-busy=${isBusy}>
        ${failure && html`<${Failed} ...${failure} />`}
        ${
          state.lacksStreetMode &&
          html`<p class="note warning">${t("This planner has no data for that way to travel, so it is left out.")}</p>`
        }
        ${answer && html`<${view.Results} answer=${answer} />`}
        ${info && !answer && !isAskable(query) && (lacksModes(query) ? html`<${NoModes} />` : html`<${Start} />`)}
      </div>
      ${info && !isMapInList && html`<${MapSlot} />`}
    </main>
    <${Footer} />
  `;
}
