import { ask, once } from "../api.js";
import { h } from "../dom.js";
import { select } from "../fields.js";
import { number, plural } from "../format.js";
import { graphPicture } from "../graph.js";
import { pairs } from "../marks.js";
import { STRATEGIES } from "../strategies.js";
import { markedKey, pathLesson } from "./paths.js";

const SIDES = {
  Arad: "upperRight",
  Zerind: "right",
  Oradea: "right",
  Timisoara: "right",
  Lugoj: "right",
  Mehadia: "right",
  Drobeta: "below",
  Craiova: "below",
  Giurgiu: "below",
  Eforie: "below",
  "Rimnicu Vilcea": "right",
  Bucharest: "right",
  Vaslui: "left",
  Iasi: "right",
  Pitesti: "upperRight",
  Sibiu: "upperRight",
  Fagaras: "upperRight",
};
const cities = once(async () => Object.keys((await ask("solve/romania", { trace: true, steps: 1 })).picture.nodes));
const km = (cost) => `${number(cost)} km`;

function route({ path, picture }) {
  const length = (a, b) => picture.edges.find((edge) => edge.includes(a) && edge.includes(b))[2];
  return h(
    "p.written",
    h("b", path[0]),
    pairs(path).map(([a, b]) => [` → ${km(length(a, b))} → `, h("b", b)]),
  );
}

function heuristic({ picture: { start, goal, to_bucharest: line, h: estimates } }) {
  if (goal === "Bucharest") {
    return `h is the straight line to Bucharest, from the textbook's table: ${km(line[start])} from ${start}. No road is shorter than a straight line, so h never overestimates.`;
  }
  return `The textbook gives straight lines to Bucharest only. For ${goal}, h is the difference of two of them: h(${start}) = |${line[start]} − ${line[goal]}| = ${km(estimates[start])}. One side of a triangle is never shorter than the difference of the other two, so this never overestimates. But it is weak: a city that is as far from Bucharest as ${goal} gets an h near 0, wherever it lies.`;
}

export const romania = {
  title: "Romania",
  strategies: STRATEGIES,
  defaults: { algorithm: "astar", start: "Arad", goal: "Bucharest", limit: "3" },
  tries: {
    "Greedy beside A*: quicker, but 32 km longer": { algorithm: "greedy", versus: "astar" },
    "What the heuristic saves": { algorithm: "ucs", versus: "astar" },
    "Backward from the goal": { algorithm: "dp" },
    "IDA* with a weak heuristic": { algorithm: "idastar", goal: "Neamt" },
  },

  async fields(state) {
    const options = Object.fromEntries((await cities()).map((city) => [city, city]));
    const known = (name) => Object.keys(options).find((city) => city.toLowerCase() === name.trim().toLowerCase());
    return [select("Start", "start", known(state.start), options), select("Goal", "goal", known(state.goal), options)];
  },

  open: (state) =>
    pathLesson(
      {
        path: "solve/romania",
        parameters: { from: state.start, to: state.goal },
        stateTitle: "city",
        cost: km,
        solution: (result) => `a route of ${km(result.cost)}, over ${plural(result.actions.length, "road")}`,
        route,
        picture: (result) => graphPicture(result, SIDES),
        key: (rule, note) => markedKey()(rule, `${note.replace("Numbers", "Numbers in circles")} Roads are in km.`),
      },
      (result) => ({
        "The problem":
          "A state is a city, an action is a road, and its cost is the road's length in km. The map is that of Russell and Norvig's textbook.",
        "The heuristic": heuristic(result),
      }),
    ),
};
