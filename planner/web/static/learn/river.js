// Missionaries and cannibals on the banks of a river.
import { h, put } from "./dom.js";
import { shownFigure, wayOf } from "./marks.js";
import { fateLabel } from "./narration.js";

/** A state reads "3M 1C B~~ 0M 2C": the first bank, the boat's side, and the far bank. */
function parse(state) {
  const [m, c, farM, farC] = state.match(/\d+/g).map(Number);
  return { near: [m, c], far: [farM, farC], isBoatNear: state.includes("B~~") };
}

export function inWords(state) {
  const { far, isBoatNear } = parse(state);
  return `“${far[0]}M ${far[1]}C across, boat ${isBoatNear ? "left" : "right"}”`;
}

export function river(state) {
  const { near, far, isBoatNear } = parse(state);
  const people = (count, letter) =>
    h(
      "span",
      Array.from({ length: count }, () => h(`span.person.${letter}`, letter)),
    );
  const bank = ([m, c]) => h("span.bank", people(m, "M"), people(c, "C"));
  return h(
    "span.river",
    { role: "img", "aria-label": inWords(state) },
    bank(near),
    h(isBoatNear ? "span.water" : "span.water.far", h("span.boat")),
    bank(far),
  );
}

export function riverPicture(result) {
  const element = h("div.family.rivers");
  const figure = shownFigure(result.rule);
  const card = (kind, state, ...caption) => h(`div.card.${kind}`, river(state), h("small", caption));
  const child = (node) =>
    card(node.fate, node.state, h("b", node.action), `${figure} ${node[figure]}`, h("i", fateLabel(node)));

  function draw(frame) {
    if (!frame.step) return;
    const { open, successors } = frame.step;
    const { title, states } = wayOf(frame, result);
    put(
      element,
      !frame.isReading && h("div.parent", card("taken", open[0].state, h("b", "taken now"))),
      !frame.isSolved && h("div.children", successors.map(child)),
      h(
        "div.way",
        h("small", title),
        h(
          "ol.strip",
          states.map((state) => h("li", river(state))),
        ),
      ),
    );
  }
  return { element, draw };
}
