// The form: where, and when.
import { allowsTransit, isDayName, NOW, SETTINGS, timeName } from "../address.js";
import { USUAL_MINUTES } from "../answers.js";
import { isCurrent } from "../asking.js";
import { zoneName } from "../format.js";
import { html } from "../html.js";
import { changed, endEdit, go, locate } from "../navigation.js";
import { lookUpPlaces, timezoneOf } from "../places.js";
import { edit, state, update } from "../state.js";
import { clockIn, formTime, isWholeTime, ridersDay } from "../times.js";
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

/** Switches to another kind of time, and keeps the day that the form shows. */
async function chooseWhen(name) {
  if (!name) return go(NOW);
  const before = timeName(state.query);
  const time = before && askedTime();
  if (!time) await lookUpPlaces(changed({}));
  const now = clockIn(timezoneOf(changed({ ...NOW, [name]: "00:00" })));
  // A day has no time of its own, so the time of day starts from the clock's.
  const dated = time && isDayName(before) ? time.slice(0, 10) + now.slice(10) : time || now;
  if (!isDayName(name)) return go({ ...NOW, [name]: dated });
  const wantsNightUnderWay = name === "last_on" && !isDayName(before);
  go({ ...NOW, [name]: wantsNightUnderWay ? ridersDay(dated) : dated.slice(0, 10) });
}

function When() {
  const { query, draft, info } = state;
  const name = timeName(query);
  const isDay = isDayName(name);
  const time = draft[name] ?? (isDay ? askedTime().slice(0, 10) : askedTime());
  const typed = ({ target }) =>
    isWholeTime(target.value) ? go({ [name]: target.value }, "time") : edit({ [name]: target.value });
  const hasOtherZones = info.time_zones.some((each) => each !== timezoneOf(query));
  const zone = hasOtherZones && !isDay && isWholeTime(time) && zoneName(timezoneOf(query), `${time}Z`);
  return html`
    <select id="when" aria-label=${t("When")} value=${name ?? ""} onChange=${({ target }) => chooseWhen(target.value)}>
      <option value="">${t("Now")}</option>
      <option value="depart">${query.arrivals ? t("Arrive after") : t("Depart at")}</option>
      ${query.view !== "departures" && html`<option value="arrive_by">${t("Arrive by")}</option>`}
      ${
        query.view === "journey" &&
        allowsTransit(query) &&
        html`
        <option value="first_on">${t("First journey")}</option>
        <option value="last_on">${t("Last journey")}</option>
      `
      }
    </select>
    ${
      name &&
      html`
      <div class="time">
        <input
          id="time"
          key=${isDay}
          type=${isDay ? "date" : "datetime-local"}
          max=${isDay ? "9998-12-30" : "9998-12-31T23:59"}
          aria-label=${isDay ? t("Date") : t("Date and time")}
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
