// The Missionaries tab: ferrying everyone over a river. The picture shows one state above its successors.
import { Mistake } from "../api.js";
import { h, put } from "../dom.js";
import { numberInput } from "../form.js";
import { plural } from "../format.js";
import { shownFigure, wayOf } from "../marks.js";
import { fateLabel } from "../narration.js";
import { pathLesson } from "../path-search.js";
import { STRATEGIES } from "../strategies.js";

const MOST = 6; // the picture has room for this many missionaries, and as many cannibals

const route = ({ actions }) => h("p.written", actions.join("; "));

const HARDNESS = {
  states: "This problem has few states, so the server was probably busy.",
  paths: "The same people can be ferried over and back in many orders, and a larger boat adds more.",
  heuristic: "A better heuristic would help too: this one forgets that someone must row back.",
  smaller: "ferry fewer people",
};

export const missionaries = {
  title: "Missionaries",
  strategies: STRATEGIES,
  defaults: { algorithm: "bfs", missionaries: "3", cannibals: "3", boat: "2", limit: "11" },
  tries: {
    "A heuristic that hardly helps": { algorithm: "bfs", versus: "astar" },
    "Four of each cannot cross": { missionaries: 4, cannibals: 4 },
    "Five of each, with three seats": { missionaries: 5, cannibals: 5, boat: 3 },
  },

  fields: (state) => [
    numberInput("Missionaries", "missionaries", state.missionaries, 0, MOST),
    numberInput("Cannibals", "cannibals", state.cannibals, 0, MOST),
    numberInput("Seats", "boat", state.boat, 1, MOST),
  ],

  open({ missionaries, cannibals, boat }) {
    const parameters = { missionaries, cannibals, boat };
    for (const [name, value] of Object.entries(parameters)) {
      if (value > MOST) throw new Mistake(`${name} may be at most ${MOST} in this picture, not ${value}.`);
    }
    return pathLesson(
      {
        path: "solve/missionaries",
        parameters,
        stateTitle: "banks",
        hardness: HARDNESS,
        state: inWords,
        glyph: river,
        cell: (node) => river(node.state),
        cost: (cost) => plural(cost, "crossing"),
        solution: (result) => `a solution of ${plural(result.cost, "crossing")}`,
        route,
        picture: riverPicture,
        key: () => h("p.small", "Below the river are its successors. M is a missionary, and C a cannibal."),
      },
      () => ({
        "The problem":
          "Everyone must cross from left to right, and cannibals may never outnumber the missionaries beside them. A state says who is on each bank, and where the boat is. An action is one crossing, and costs 1. Unsafe states are never made.",
        "The heuristic":
          "h is the number of boatloads still on the left bank. It forgets that someone must row back, so it never overestimates, and it guides very little.",
      }),
    );
  },
};

/** The server writes a state as "3M 1C B~~ 0M 2C": the near bank, the boat's side of the river, and the far bank. */
function parse(state) {
  const [m, c, farM, farC] = state.match(/\d+/g).map(Number);
  return { near: [m, c], far: [farM, farC], isBoatNear: state.includes("B~~") };
}

function inWords(state) {
  const { far, isBoatNear } = parse(state);
  return `“${far[0]}M ${far[1]}C across, boat ${isBoatNear ? "left" : "right"}”`;
}

function river(state) {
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

function riverPicture(result) {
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
