// The form: where, and when.
import { SETTINGS, timeName } from "../address.js";
import { USUAL_MINUTES } from "../answers.js";
import { isCurrent } from "../asking.js";
import { zoneName } from "../format.js";
import { html } from "../html.js";
import { changed, endEdit, go, locate } from "../navigation.js";
import { lookUpPlaces, timezoneOf } from "../places.js";
import { edit, state, update } from "../state.js";
import { clockIn, formTime, isWholeTime } from "../times.js";
import { t, tc, tn } from "../words.js";
import { Place, Select } from "./controls.js";
import { Icon } from "./lines.js";
import { Settings } from "./settings.js";

export function Form() {
  const { query, showsSettings } = state;
  const changes = SETTINGS[query.view].filter((name) => query[name]).length;
  const changesText = tn("{count} is changed", "{count} are changed", changes);
  const submit = (event) => {
    event.preventDefault();
    if (state.isNarrow) update({ showsSettings: false }); // the settings would hide the answer
    go({});
  };
  return html`
    <form id="query" autocomplete="off" novalidate onSubmit=${submit}>
      <${Ends} />
      <div class="when">
        <${When} />
        <button
          type="button"
          id="settings-switch"
          aria-expanded=${showsSettings}
          aria-controls="settings"
          onClick=${() => update({ showsSettings: !showsSettings })}
        >
          ${t("Settings")}${" "}
          ${changes > 0 && html`<span class="count" role="img" aria-label=${changesText}>${changes}</span>`}
        </button>
        <button class="primary">${t("Search")}</button>
      </div>
      <div id="settings" hidden=${!showsSettings}><${Settings} /></div>
    </form>
  `;
}

function Ends() {
  const { view, arrive_by } = state.query;
  const isDestination = view === "reach" && arrive_by;
  const swap = () => {
    const { from, to } = changed({});
    go({ from: to, to: from });
  };
  const round = (id, label, onClick) =>
    html`<button type="button" id=${id} class="round" aria-label=${label} title=${label} onClick=${onClick}>
      <${Icon} name=${id} />
    </button>`;
  return html`
    <div class="ends ${view}">
      <${Place}
        name="from"
        label=${isDestination ? tc("field", "To") : tc("field", "From")}
        placeholder=${state.info.streets ? t("Address, place or stop") : t("Stop or station")}
      />
      ${view === "reach" && html`<${Minutes} />`}
      ${round("locate", t("Start from my position"), locate)}
      ${view === "journey" && html`<${Place} name="to" label=${tc("field", "To")} placeholder=${t("Where to?")} />`}
      ${view === "journey" && round("swap", t("Swap from and to"), swap)}
    </div>
  `;
}

/** The query's time in the time zone of its place, whichever format the address used. */
export function askedTime() {
  const { query, answer } = state;
  const name = timeName(query);
  if (!name) return clockIn(timezoneOf(query));
  return formTime(query[name], timezoneOf(query)) ?? (isCurrent(answer) ? answer.first.time.slice(0, 16) : "");
}

async function chooseWhen(name) {
  if (!name) return go({ depart: null, arrive_by: null });
  const time = timeName(state.query) && askedTime();
  if (!time) await lookUpPlaces(changed({}));
  const now = clockIn(timezoneOf(changed({ [name]: "00:00" })));
  go({ depart: null, arrive_by: null, [name]: time || now });
}

function When() {
  const { query, draft, info } = state;
  const name = timeName(query);
  const time = draft[name] ?? askedTime();
  const typed = ({ target }) =>
    isWholeTime(target.value) ? go({ [name]: target.value }, "time") : edit({ [name]: target.value });
  const hasOtherZones = info.time_zones.some((each) => each !== timezoneOf(query));
  const zone = hasOtherZones && isWholeTime(time) && zoneName(timezoneOf(query), `${time}Z`);
  return html`
    <select id="when" aria-label=${t("When")} value=${name ?? ""} onChange=${({ target }) => chooseWhen(target.value)}>
      <option value="">${t("Now")}</option>
      <option value="depart">${query.arrivals ? t("Arrive after") : t("Depart at")}</option>
      ${query.view !== "departures" && html`<option value="arrive_by">${t("Arrive by")}</option>`}
    </select>
    ${
      name &&
      html`
      <div class="time">
        <input
          id="time"
          type="datetime-local"
          max="9998-12-31T23:59"
          aria-label=${t("Date and time")}
          value=${time}
          onInput=${typed}
          onBlur=${endEdit}
        />
        ${zone && html`<small>${zone}</small>`}
      </div>
    `
    }
  `;
}

const Minutes = () => html`
  <${Select}
    name="minutes"
    label=${t("Travel time")}
    hidesLabel
    usual=${USUAL_MINUTES}
    values=${[15, 30, 45, 60]}
    text=${(minutes) => t("{minutes} min", { minutes })}
  />
`;
