// Helpers that build elements. None of them parses HTML, so text from a feed or an address always stays text.
import { number } from "./format.js";

export const $ = (selector) => document.querySelector(selector);

/** Replaces an element's children. Nested arrays are flattened, and a child that is false or null is left out. */
export function put(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

function build(namespace, selector, children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElementNS(namespace, tag);
  const hasAttributes = children[0]?.constructor === Object;
  const attributes = hasAttributes ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "style") {
      for (const [property, setting] of Object.entries(value)) element.style.setProperty(property, setting);
    } else if (name.startsWith("on")) {
      element.addEventListener(name.slice(2), value);
    } else if (value != null && value !== false) {
      element.setAttribute(name, value);
    }
  }
  element.classList.add(...classes.filter(Boolean));
  return put(element, children);
}

/** Builds an HTML element, as in h("p.note", { title: "..." }, child, ...). The attributes may be left out. */
export const h = (selector, ...children) => build("http://www.w3.org/1999/xhtml", selector, children);
export const svg = (selector, ...children) => build("http://www.w3.org/2000/svg", selector, children);

export const button = (text, onclick, attributes = {}) => h("button", { type: "button", onclick, ...attributes }, text);

/** A line between two points, given in percent. Pictures stretch without scaling, so their text keeps its size. */
export const segment = (kind, [x1, y1], [x2, y2]) =>
  svg(`line.${kind}`, { x1: `${x1}%`, y1: `${y1}%`, x2: `${x2}%`, y2: `${y2}%` });

/** `more` is the number of rows that were left out, which a last row then mentions. */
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

/** Calls `redraw`. If that replaces the focused control, the new control with the same id gets the focus. */
export function keepingFocus(redraw) {
  const focused = document.activeElement;
  redraw();
  // A control that kept the focus is left alone: focusing a date field again would jump back to its first part.
  if (focused.id && focused !== document.activeElement) {
    document.getElementById(focused.id)?.focus({ preventScroll: true });
  }
}

/** Has a screen reader say `text`. */
export function announce(text) {
  $("#status").textContent = text;
}
