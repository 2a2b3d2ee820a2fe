import { Mistake } from "../api.js";
import { h } from "../dom.js";
import { count } from "../fields.js";
import { plural } from "../format.js";
import { inWords, river, riverPicture } from "../river.js";
import { STRATEGIES } from "../strategies.js";
import { pathLesson } from "./paths.js";

const MOST = 6; // of each that fit the picture

const route = ({ actions }) => h("p.written", actions.join("; "));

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
    count("Missionaries", "missionaries", state.missionaries, 0, MOST),
    count("Cannibals", "cannibals", state.cannibals, 0, MOST),
    count("Seats", "boat", state.boat, 1, MOST),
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
