// Elements are built and never parsed, so text from a feed or an address stays text.
import { number } from "./format.js";

export const $ = (selector) => document.querySelector(selector);

/** Replaces the children. Lists are flattened, and what is false or null is left out. */
export function put(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

const builder =
  (create) =>
  (selector, ...children) => {
    const [tag, ...classes] = selector.split(".");
    const element = create(tag);
    const attributes = children[0]?.constructor === Object ? children.shift() : {};
    for (const [name, value] of Object.entries(attributes)) {
      if (name === "style") for (const [key, each] of Object.entries(value)) element.style.setProperty(key, each);
      else if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
      else if (value != null && value !== false) element.setAttribute(name, value);
    }
    element.classList.add(...classes.filter(Boolean));
    return put(element, children);
  };

/** h("p.note", {title: "..."}, child, ...), where the attributes may be left out. */
export const h = builder((tag) => document.createElement(tag));
export const svg = builder((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));

export const button = (text, onclick, attributes = {}) => h("button", { type: "button", onclick, ...attributes }, text);

/** Pictures are laid out in percentages, so that their text keeps its size on any screen. */
export const segment = (kind, [x1, y1], [x2, y2]) =>
  svg(`line.${kind}`, { x1: `${x1}%`, y1: `${y1}%`, x2: `${x2}%`, y2: `${y2}%` });

export const table = (caption, headings, rows, more = 0) =>
  h(
    "table",
    h("caption", caption),
    h("thead", h("tr", headings)),
    h("tbody", rows, more > 0 && h("tr.more", h("td", { colspan: headings.length }, `and ${number(more)} more`))),
  );

export const legend = (entries) =>
  h(
    "ul.legend",
    Object.entries(entries).map(([kind, text]) => h("li", h(`span.swatch.${kind}`), text)),
  );

/** Redraws, and gives the focus back to the control that takes the place of the one that had it. */
export function keepingFocus(redraw) {
  const focused = document.activeElement;
  redraw();
  // A control that kept the focus is left alone: focusing a date field again would jump back to its first part.
  if (focused.id && focused !== document.activeElement) {
    document.getElementById(focused.id)?.focus({ preventScroll: true });
  }
}

export function announce(text) {
  $("#status").textContent = text;
}
