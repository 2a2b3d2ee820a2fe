// A text field that suggests places. It holds only the suggestions: its parent owns the text and the chosen place.
import { ask } from "../api.js";
import { ignoreFailure } from "../fetching.js";
import { distance } from "../format.js";
import { Component, html } from "../html.js";
import { t, tc } from "../words.js";
import { Icon, ModeBadge } from "./lines.js";

const PAUSE = 80; // milliseconds after a key, before asking
const NONE = -1;

/** One suggestion: a place that the API matched, or a saved or recent place with its `symbol`. */
export function PlaceRow({ place }) {
  const kinds = {
    address: tc("kind of place", "Address"),
    street: tc("kind of place", "Street"),
    landmark: tc("kind of place", "Landmark"),
    area: tc("kind of place", "Area"),
  };
  const near = place.near && t("near {place}", { place: place.near });
  const terminus = place.headsign && t("last stop towards {headsign}", { headsign: place.headsign });
  const away = place.distance != null && t("{distance} away", { distance: distance(place.distance) });
  const lines = place.lines?.slice(0, 8).join(", ");
  const about = [kinds[place.kind], place.town, terminus, away, near, lines].filter(Boolean);
  return html`
    <span><b>${place.name}</b><small>${about.join(" · ")}</small></span>
    <span class="modes">
      ${place.modes?.slice(0, 3).map((mode) => html`<${ModeBadge} mode=${mode} />`)}
      ${place.symbol && html`<${Icon} name=${place.symbol} />`}
    </span>
  `;
}

/** The prop `own()` gives the places to offer while the field is empty. Places close to `near()` are offered first. */
export class PlaceField extends Component {
  state = { places: [], active: NONE };
  #asking = new AbortController();
  #timer;

  componentWillUnmount() {
    this.#stopAsking();
  }

  render({ name, label, text, placeholder }, { places, active }) {
    const option = (place, index) => html`
      <li
        id="${name}-option-${index}"
        class="match"
        role="option"
        aria-selected=${index === active}
        onClick=${() => this.#choose(place)}
      >
        <${PlaceRow} place=${place} />
      </li>
    `;
    return html`
      <div class="place ${name}">
        <label for=${name}>${label}</label>
        <input
          id=${name}
          value=${text}
          placeholder=${placeholder}
          role="combobox"
          spellcheck=${false}
          enterkeyhint="search"
          aria-autocomplete="list"
          aria-controls="${name}-list"
          aria-expanded=${places.length > 0}
          aria-activedescendant=${active === NONE ? null : `${name}-option-${active}`}
          onInput=${({ target }) => this.#typed(target.value)}
          onKeyDown=${(event) => this.#pressed(event)}
          onFocus=${({ target }) => target.select()}
          onClick=${() => text || this.#suggest("")}
          onBlur=${() => this.#close()}
        />
        <ul
          id="${name}-list"
          class="suggestions"
          role="listbox"
          aria-label=${t("Places")}
          hidden=${places.length === 0}
          onMouseDown=${(event) => event.preventDefault() /* keeps the focus in the field */}
        >
          ${places.map(option)}
        </ul>
      </div>
    `;
  }

  #typed(text) {
    this.props.onType(text);
    this.#stopAsking();
    this.setState({ places: this.state.places.filter((place) => !place.symbol), active: NONE });
    this.#timer = setTimeout(() => this.#suggest(text), PAUSE);
  }

  async #suggest(text, active = NONE) {
    const { own, near, count = 7 } = this.props;
    this.#stopAsking();
    const { signal } = this.#asking;
    let places = own?.().slice(0, count) ?? [];
    if (text.trim()) {
      // If this fails, a search will say what is wrong.
      const found = await ask("stops", { q: text.trim(), count, near: near?.() }, signal).catch(ignoreFailure);
      places = found?.stops ?? [];
    }
    if (!signal.aborted) this.setState({ places, active: places.length > 0 ? active : NONE });
  }

  #pressed(event) {
    const { places, active } = this.state;
    const { key } = event;
    if (event.isComposing) return;
    if (key === "ArrowDown" || key === "ArrowUp") {
      event.preventDefault();
      if (places.length === 0) this.#suggest(this.props.text, 0);
      else if (key === "ArrowDown") this.setState({ active: (active + 1) % places.length });
      else this.setState({ active: active > 0 ? active - 1 : places.length - 1 });
    } else if ((key === "Enter" || key === "Tab") && active !== NONE) {
      if (key === "Enter") event.preventDefault();
      this.#choose(places[active]);
    } else if (key === "Enter" || key === "Escape") {
      this.#close();
    }
  }

  #choose(place) {
    this.#close();
    this.props.onChoose(place);
  }

  #close() {
    this.#stopAsking();
    this.setState({ places: [], active: NONE });
  }

  #stopAsking() {
    clearTimeout(this.#timer);
    this.#asking.abort();
    this.#asking = new AbortController();
  }
}
