import { ask, cancel } from "./api.js";
import { h, put } from "./dom.js";
import { modeIcon } from "./format.js";
import { centre } from "./map.js";

const KINDS = { address: "Address", street: "Street", landmark: "Landmark", area: "Area" };

export function matchRow(match) {
  const about = [KINDS[match.kind], match.town, match.near && `near ${match.near}`, match.lines.slice(0, 8).join(" ")];
  return [
    h("span.modes", match.modes.slice(0, 3).map(modeIcon)),
    h("span", h("b", match.name), h("small", about.filter(Boolean).join(" · "))),
  ];
}

/** An input that suggests places. It shows a name, and stands for an id. */
export class PlaceInput {
  #id = "";
  #matches = [];
  #active = -1;
  #timer;

  constructor(input, onchoose) {
    this.input = input;
    this.onchoose = onchoose;
    this.list = h("ul.suggestions", { id: `${input.id}-list`, role: "listbox", "aria-label": "Places", hidden: "" });
    input.after(this.list);
    const roles = {
      role: "combobox",
      "aria-autocomplete": "list",
      "aria-controls": this.list.id,
      "aria-expanded": false,
      spellcheck: false,
    };
    for (const [name, value] of Object.entries(roles)) input.setAttribute(name, value);
    input.addEventListener("input", () => this.#typed());
    input.addEventListener("keydown", (event) => this.#pressed(event));
    input.addEventListener("focus", () => input.select());
    input.addEventListener("blur", () => this.close());
    this.list.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the focus
  }

  get value() {
    return this.#id || this.input.value.trim();
  }

  set(id = "", name = id) {
    if (id !== this.value || name !== id) this.input.value = name;
    this.#id = id;
  }

  /** Shows the name that the server matched, unless the rider has typed on. */
  name(id, stop) {
    if (stop.kind !== "point" && id === this.#id) this.input.value = stop.name;
  }

  close() {
    clearTimeout(this.#timer);
    cancel(this.list.id);
    this.#show([]);
  }

  #typed() {
    this.#id = "";
    if (!this.value) return this.close();
    clearTimeout(this.#timer);
    const look = async () =>
      this.#show((await ask(this.list.id, "stops", { q: this.value, count: 7, near: centre() })).stops);
    this.#timer = setTimeout(() => look().catch(() => {}), 80); // a search will say what is wrong
  }

  #pressed(event) {
    const [step, count] = [{ ArrowDown: 1, ArrowUp: -1 }[event.key], this.#matches.length];
    if (step && count) this.#show(this.#matches, (Math.max(this.#active, step > 0 ? -1 : 0) + step + count) % count);
    else if (event.key === "Enter" && this.#active >= 0) this.#choose(this.#matches[this.#active]);
    else return void (["Escape", "Enter"].includes(event.key) && this.close());
    event.preventDefault();
  }

  #choose(match) {
    this.set(match.id, match.name);
    this.close();
    this.onchoose();
  }

  #show(matches, active = -1) {
    [this.#matches, this.#active] = [matches, active];
    const option = (match, index) =>
      h(
        "li.match",
        {
          id: `${this.list.id}-${index}`,
          role: "option",
          "aria-selected": String(index === active),
          onclick: () => this.#choose(match),
        },
        matchRow(match),
      );
    put(this.list, matches.map(option)).hidden = !matches.length;
    this.input.setAttribute("aria-expanded", matches.length > 0);
    this.input.setAttribute("aria-activedescendant", active < 0 ? "" : `${this.list.id}-${active}`);
  }
}
