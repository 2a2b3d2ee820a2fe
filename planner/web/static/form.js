// The form mirrors the address: it is filled from it, and a change goes to it.
import { current, go } from "./address.js";
import { $, announce, button, h, put } from "./dom.js";
import { distance, modeIcon, modeName } from "./format.js";
import { PlaceInput } from "./suggest.js";

const form = $("#query");
const WALK_LIMITS = ["max_access", "max_walk"];
const SETTINGS = ["modes", "wheelchair", "walk_speed", "transfer_margin", ...WALK_LIMITS, "via", "avoid_lines"];
// Options that only a link or a reason's fix can set.
const EXTRAS = {
  max_transfers: "Most transfers",
  max_walk_alone: "Longest walk all the way, m",
  within: "Hours ahead",
};
const fields = [...form.querySelectorAll("select[name], input[name=avoid_lines]")];
const modeBoxes = () => [...$("#modes").elements];
export const places = Object.fromEntries(
  ["from", "to", "via"].map((name) => [name, new PlaceInput($(`#${name}`), submit)]),
);

export function startForm(info) {
  const box = (mode) => h("label.check", h("input", { type: "checkbox", value: mode }), modeIcon(mode), modeName(mode));
  $("#modes").append(...Object.keys(info.modes).map(box));
  for (const name of WALK_LIMITS) form[name].options[0].text = `Usual, ${distance(info[name])}`;
  $("#walk-limits").textContent = info.streets
    ? "The longest walks, along the streets. The usual one at an end grows where no stop is that near."
    : "The longest walks, in a straight line: this planner has no street map.";
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    submit();
  });
  form.addEventListener("change", ({ target }) => {
    if (target.id === "when" && !$("#time").value) $("#time").value = nowIn(info.time_zones[0]);
    if (target.role !== "combobox" && (target.id !== "time" || target.value >= "1900")) submit();
  });
  $("#swap").addEventListener("click", () => {
    const [from, to] = [places.from, places.to].map((place) => [place.value, place.input.value]);
    places.from.set(...to);
    places.to.set(...from);
    submit();
  });
  $("#locate").addEventListener("click", locate);
}

export const nowIn = (timeZone) => new Date().toLocaleString("sv", { timeZone }).slice(0, 16).replace(" ", "T");

function submit() {
  const query = { depart: null, arrive_by: null, wheelchair: form.wheelchair.checked || null };
  for (const [name, place] of Object.entries(places)) query[name] = place.value;
  for (const field of fields) query[field.name] = field.selectedIndex === 0 ? null : field.value.trim();
  if ($("#when").value) query[$("#when").value] = $("#time").value;
  const chosen = modeBoxes().filter((box) => box.checked);
  go({ ...query, modes: chosen.length < modeBoxes().length ? chosen.map((box) => box.value).join() : null });
}

function locate() {
  const found = ({ coords }) => {
    places.from.set(`${coords.latitude.toFixed(5)},${coords.longitude.toFixed(5)}`, "My position");
    submit();
  };
  const failed = () => {
    const text = "Your position is not available. Allow it in the browser, or click on the map.";
    put($("#results"), h("p.note.warning", text));
    announce(text);
  };
  navigator.geolocation.getCurrentPosition(found, failed, { timeout: 10000 });
}

/** `parts` name the parts of the form to show. */
export function fillForm(parts) {
  const query = current();
  for (const part of form.querySelectorAll("[data-in]"))
    part.hidden = !part.dataset.in.split(" ").some((name) => parts.includes(name));
  for (const [name, place] of Object.entries(places)) place.set(query[name]);
  for (const field of fields) setField(field, query[field.name]);
  for (const box of modeBoxes()) box.checked = !query.modes || query.modes.split(",").includes(box.value);
  form.wheelchair.checked = query.wheelchair === "true";
  const when = ["depart", "arrive_by"].find((name) => query[name]) ?? "";
  $("#when").value = when;
  $("#time").hidden = !when;
  if (when && $("#time").value !== query[when].slice(0, 16)) $("#time").value = query[when].slice(0, 16);
  const extras = Object.keys(EXTRAS).filter((name) => query[name]);
  put(
    $("#extras"),
    extras.map((name) =>
      h(
        "p.small",
        `${EXTRAS[name]}: ${query[name]} `,
        button("Remove", () => go({ [name]: null })),
      ),
    ),
  );
  const changed = extras.length + SETTINGS.filter((name) => query[name]).length;
  $("#changed").textContent = changed ? `${changed} changed` : "";
}

function setField(field, value) {
  if (field.options && value && ![...field.options].some((option) => option.value === value))
    field.append(h("option", { value }, `${value} ${field.dataset.unit ?? ""}`));
  field.value = value ?? field.options?.[0].value ?? "";
}
