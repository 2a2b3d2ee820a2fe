// What a stop's board and its timetable share: the choice of lines, and the links to the stop's other forms.
import { apiUrl, withoutBlanks } from "../api.js";
import { conventions } from "../conventions.js";
import { html } from "../html.js";
import { go } from "../navigation.js";
import { known } from "../places.js";
import { inRegion, language, t } from "../words.js";
import { Fetched } from "./fetched.js";
import { Badge } from "./lines.js";

/** The place of a query, by its id where that is known, since a name may fit other stops in a later feed. */
export const askedPlace = ({ from }) => ({ id: known(from)?.id ?? from });

export const hasNamesake = (stop, stops) => stops.some((other) => other !== stop && other.name === stop.name);

/** A link to something that is not a view of this page. It opens in a tab of its own. */
export const SheetLink = ({ href, children }) => html`<a href=${href} target="_blank" rel="noopener">${children}</a>`;

export function PosterLink({ query, date }) {
  const page = new URL(".", location).href; // for the poster's QR code
  const parameters = { stop: askedPlace(query).id, date, lines: query.lines, page, format: "html" };
  return html`<${SheetLink} href=${apiUrl("poster", parameters)}>${t("Poster")}<//>`;
}

export function WallLink({ query }) {
  const { lines, modes } = query;
  const parameters = { stop: askedPlace(query).id, lines, modes, lang: inRegion(language()), clock: conventions.clock };
  return html`<${SheetLink} href="wall?${new URLSearchParams(withoutBlanks(parameters))}">${t("Wall board")}<//>`;
}

/** A button for each line that calls at the query's place. The pressed ones are the query's `lines`. */
export function LineChips({ query }) {
  const chosen = query.lines?.split(",").map((text) => text.trim()) ?? [];
  const show = ({ result, failure }) => {
    const groups = byBadge(result?.lines ?? []);
    // While the lines are awaited, the row is there already, so that the list below it does not move.
    if ((result || failure) && groups.length < 2 && chosen.length === 0) return null;
    return html`
      <div
        key=${groups.length}
        ref=${scrollToChosen}
        class="chips line-chips"
        role="group"
        aria-label=${t("Lines to show")}
      >
        <button type="button" class="chip" aria-pressed=${chosen.length === 0} onClick=${() => go({ lines: null })}>
          ${t("All lines")}
        </button>
        ${groups.map((lines) => html`<${LineChip} key=${lines[0].id} lines=${lines} chosen=${chosen} />`)}
      </div>
    `;
  };
  return html`<${Fetched} path="lines" parameters=${{ stop: query.from }} show=${show} />`;
}

function scrollToChosen(row) {
  const chip = row?.querySelector("[aria-pressed=true]");
  if (chip) row.scrollLeft = chip.offsetLeft - (row.clientWidth - chip.offsetWidth) / 2;
}

/** The lines in groups that a rider cannot tell apart by their badges. */
function byBadge(lines) {
  const groups = new Map();
  for (const line of lines) {
    const key = JSON.stringify([line.name, line.mode]);
    groups.set(key, [...(groups.get(key) ?? []), line]);
  }
  return [...groups.values()];
}

function LineChip({ lines, chosen }) {
  const others = chosen.filter((text) => !lines.some(({ id, name }) => text === id || text === name));
  const isChosen = others.length < chosen.length;
  const toggle = () => go({ lines: (isChosen ? others : [...others, ...lines.map((line) => line.id)]).join() });
  return html`
    <button type="button" class="chip" aria-pressed=${isChosen} title=${lines[0].long_name} onClick=${toggle}>
      <${Badge} line=${lines[0]} />
    </button>
  `;
}
