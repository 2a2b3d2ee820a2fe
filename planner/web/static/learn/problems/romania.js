// The Romania tab: driving between two cities, drawn on the textbook's road map.
import { ask, once } from "../api.js";
import { h, put, segment, svg } from "../dom.js";
import { select } from "../form.js";
import { number, plural } from "../format.js";
import { branchesOf, marksOf, pairs } from "../marks.js";
import { markedKey, pathLesson } from "../path-search.js";
import { STRATEGIES } from "../strategies.js";

// A name goes above its city, except for these, where it would run into a road or another name.
const NAME_SIDES = {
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

const HARDNESS = {
  states: "This map has only 20 cities, so the server was probably busy.",
  paths: "The roads form loops, so several paths lead to each city.",
  heuristic: "A better heuristic would help too: h is nearest to the truth when the goal is Bucharest.",
  smaller: "choose two cities that are closer together",
};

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
        hardness: HARDNESS,
        cost: km,
        solution: (result) => `a route of ${km(result.cost)}, over ${plural(result.actions.length, "road")}`,
        route,
        picture: (result) => graphPicture(result, NAME_SIDES),
        key: (rule, note) => markedKey()(rule, `${note.replace("Numbers", "Numbers in circles")} Roads are in km.`),
      },
      (result) => ({
        "The problem":
          "A state is a city, an action is a road, and its cost is the road's length in km. The map is that of Russell and Norvig's textbook.",
        "The heuristic": heuristic(result),
      }),
    ),
};

const NAME_OFFSETS = {
  above: { dy: -19 },
  below: { dy: 28 },
  right: { dx: 19, dy: 4, "text-anchor": "start" },
  upperRight: { dx: 13, dy: -12, "text-anchor": "start" },
  left: { dx: -19, dy: 4, "text-anchor": "end" },
};

/** The road map. `sides` says on which side of a city its name goes; the default is above. */
function graphPicture({ picture, rule, path }, sides) {
  const { nodes, edges } = picture;
  const spread = (axis, from, to) => {
    const values = Object.values(nodes).map((at) => at[axis]);
    const [least, most] = [Math.min(...values), Math.max(...values)];
    return (value) => from + ((value - least) / (most - least)) * (to - from);
  };
  const [x, y] = [spread(0, 6, 92), spread(1, 92, 8)];
  const place = (at) => [x(at[0]), y(at[1])];
  const text = (kind, [left, top], content, offset) =>
    svg(`text.${kind}`, { x: `${left}%`, y: `${top}%`, ...offset }, content);

  const roads = edges.map(([a, b]) => segment("road", place(nodes[a]), place(nodes[b])));
  const lengths = edges.map(([a, b, cost]) => {
    const middle = [0, 1].map((axis) => (nodes[a][axis] + nodes[b][axis]) / 2);
    return text("length", place(middle), String(cost), { dy: 4 });
  });
  const names = Object.entries(nodes).map(([name, at]) =>
    text(
      [picture.start, picture.goal].includes(name) ? "name.end" : "name",
      place(at),
      name,
      NAME_OFFSETS[sides[name] ?? "above"],
    ),
  );
  const element = svg("svg.graph", {
    role: "img",
    "aria-label": `A road map, from ${picture.start} to ${picture.goal}`,
  });

  function draw(frame) {
    const marks = marksOf(frame, rule);
    const route = frame.isSolved ? path : [];
    const city = ([name, at]) => {
      const [mark, [left, top]] = [marks.get(String(at)), place(at)];
      const hasValue = mark?.value != null;
      return svg(
        `g.state.${route.includes(name) ? "route" : (mark?.kind ?? "")}`,
        name === picture.goal && svg("circle.goal", { cx: `${left}%`, cy: `${top}%`, r: hasValue ? 18 : 11 }),
        svg("circle", { cx: `${left}%`, cy: `${top}%`, r: hasValue ? 14.5 : 7 }),
        hasValue && text("value", [left, top], number(mark.value).replace(",", ""), { dy: 4 }),
      );
    };
    put(
      element,
      roads,
      branchesOf(frame, rule).map(({ kind, from, to }) => segment(kind, place(from), place(to))),
      pairs(route).map(([a, b]) => segment("route", place(nodes[a]), place(nodes[b]))),
      lengths,
      Object.entries(nodes).map(city),
      names,
    );
  }
  return { element, draw };
}
