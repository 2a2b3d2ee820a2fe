// The Game tree tab: minimax and alpha-beta, with the values that they back up and the branches that they cut.
import { ask } from "../api.js";
import { h, legend, put, segment, svg, table } from "../dom.js";
import { input, select } from "../form.js";
import { listed, plural } from "../format.js";

export const game = {
  title: "Game tree",
  strategies: {
    minimax: {
      name: "Minimax",
      chooses:
        "Goes depth-first to every leaf. MAX's positions take the highest value below them, and MIN's the lowest.",
      promise: "Finds the best move against the best reply.",
    },
    alphabeta: {
      name: "Alpha-beta",
      chooses:
        "Is minimax, but leaves a position as soon as it is no better for a player than a choice that the player already has.",
      promise: "Finds the same move, from fewer leaves.",
    },
  },
  defaults: { algorithm: "alphabeta", leaves: "3,12,8,2,4,6,14,5,2", branching: "3" },
  tries: {
    "What the cuts save": { algorithm: "minimax", versus: "alphabeta" },
    "The best replies first: more cuts": { leaves: "3,12,8,2,4,6,2,5,14" },
    "The worst moves first: no cuts": { leaves: "14,5,2,6,4,3,12,8,7" },
    "A deeper tree": { leaves: "6,9,4,8,7,9,2,5,3,1,5,8,9,7,4,6", branching: 2 },
  },

  fields: (state) => [
    input("Leaves", "leaves", state.leaves),
    select("Moves", "branching", state.branching, { 2: "2", 3: "3", 4: "4", 5: "5" }),
  ],

  open: ({ leaves, branching }) => ({
    panel: (strategy) => gamePanel({ leaves, branching, algorithm: strategy.key }),
    about: () => ({
      topics: {
        "The problem":
          "Two players move in turn. A leaf's number is what MAX gains and MIN loses. MAX moves first, and must allow for MIN's best reply.",
        "α and β":
          "α is the most that MAX is sure of by the choices on the path so far, and β the least that MIN can hold MAX to. Once α ≥ β, one of them would never let the game come here, and the other moves are cut. The sooner good moves are tried, the more is cut.",
      },
    }),
  }),
};

const KEY = { taken: "here now", open: "on the path", closed: "finished", dropped: "cut: never looked at" };

async function gamePanel(parameters) {
  const result = await ask("game-tree", parameters);
  const { trace } = result;
  const [names, picture] = [namesOf(result), treePicture(result)];
  const name = (moves) => names.get(String(moves));
  const bounds = ({ alpha, beta }) => [alpha ?? "−∞", beta ?? "+∞"];
  const prunes = parameters.algorithm === "alphabeta";

  // Each of the next three functions gives a step's title, followed by its sentences.
  function entering(step) {
    const aim =
      step.player === "max"
        ? "MAX moves here, and wants the highest value."
        : "MIN moves here, and wants the lowest value.";
    const [alpha, beta] = bounds(step);
    return [
      `Enter ${name(step.moves)}`,
      aim,
      prunes && `It inherits α = ${alpha} and β = ${beta}: only a value between them can matter.`,
    ];
  }

  function backingUp(step) {
    const [here, isMax, [alpha, beta]] = [name(step.moves), step.player === "max", bounds(step)];
    const gain = step.improved
      ? `That is the ${isMax ? "highest" : "lowest"} so far, so ${step.player.toUpperCase()} keeps it.`
      : `${step.player.toUpperCase()} keeps ${step.value}, which is no ${isMax ? "lower" : "higher"}.`;
    const refuted = isMax
      ? `${here} is worth at least ${step.value}, but MIN can already hold MAX to β = ${beta} elsewhere, so will not come here.`
      : `${here} is worth at most ${step.value}, but MAX is already sure of α = ${alpha} elsewhere, so will not come here.`;
    const worth = { exact: "exactly", at_least: "at least", at_most: "at most" }[step.relation];
    const end = step.cut.length
      ? `Cut: ${refuted} That saves searching ${plural(step.cut.length, "move")}.`
      : worth && `${here} has no more moves, and is worth ${worth} ${step.value}.`;
    return [
      step.cut.length ? `Cut at ${here}` : `Back up to ${here}`,
      `The move just searched gives ${step.offered}. ${gain}`,
      end,
    ];
  }

  const scoring = (step) => ["Score a leaf", `The game ends here, and MAX gains ${step.value}.`];

  function pathTable(steps) {
    const { moves } = steps.at(-1);
    const latest = new Map(steps.map((step) => [String(step.moves), step]));
    const path = [[], ...moves.map((_, at) => moves.slice(0, at + 1))]
      .filter(name)
      .map((each) => latest.get(String(each)));
    const titles = ["position", "player", "best so far", ...(prunes ? ["α", "β"] : [])];
    const row = (step) =>
      h(
        step === steps.at(-1) ? "tr.taken" : "tr",
        h("th", { scope: "row" }, name(step.moves)),
        [step.player.toUpperCase(), valueText(step) || "none", ...(prunes ? bounds(step) : [])].map((cell) =>
          h("td", String(cell)),
        ),
      );
    return table(
      "The path from the root",
      titles.map((title) => h("th", { scope: "col" }, title)),
      path.map(row),
    );
  }

  const scored = trace.filter((step) => step.event === "leaf").length;
  const target = name([result.move]) ?? "a leaf";
  const outcome = `MAX's best is move ${result.move}, to ${target}, worth ${result.value}. ${listed([
    `It scored ${scored} of the ${result.leaves.length} leaves`,
    `visited ${plural(result.nodes, "position")}`,
  ])}.`;

  async function view(wanted) {
    const steps = trace.slice(0, wanted);
    const [step, isLast] = [steps.at(-1), wanted >= trace.length];
    const describe = { enter: entering, leaf: scoring, back_up: backingUp }[step.event];
    const [title, ...sentences] = describe(step).filter(Boolean);
    const headline = `Step ${steps.length}: ${title}`;
    return {
      draw: () => picture.draw(steps),
      headline,
      spoken: [`${headline}.`, ...sentences, isLast ? outcome : ""].join(" "),
      account: [
        isLast && h("div.outcome.solved", h("p", outcome)),
        h(
          "div.why",
          sentences.map((text) => h("p", text)),
        ),
        pathTable(steps),
      ],
    };
  }
  return { length: trace.length, picture, key: [legend(KEY), h("p.small", "▲ is MAX's move, and ▼ MIN's.")], view };
}

const SIGNS = { at_least: "≥", at_most: "≤" };
const valueText = ({ value, relation }) => `${SIGNS[relation] ?? ""}${value ?? ""}`.replace("-", "−");

/** The tree's positions, level by level. A position is the list of moves that leads to it from the root. */
function positionsOf({ branching, depth }) {
  const levels = [[[]]];
  const moves = Array.from({ length: branching }, (_, index) => String(index + 1));
  while (levels.length <= depth) levels.push(levels.at(-1).flatMap((before) => moves.map((move) => [...before, move])));
  return levels;
}

/** Names the inner positions A, B, C and so on, as textbooks do. Leaves get no names. */
function namesOf(result) {
  const inner = positionsOf(result).slice(0, -1).flat();
  return new Map(inner.map((moves, at) => [String(moves), at < 26 ? String.fromCharCode(65 + at) : `Z${at - 25}`]));
}

function treePicture(result) {
  const [levels, names] = [positionsOf(result), namesOf(result)];
  const places = new Map(
    levels.flatMap((level, depth) =>
      level.map((moves, at) => [String(moves), [((at + 0.5) / level.length) * 100, 12 + (depth / result.depth) * 80]]),
    ),
  );
  const element = svg("svg.game-tree", {
    role: "img",
    "aria-label": `A game tree whose leaves are ${result.leaves.join(", ")}`,
    style: { "--leaves": result.leaves.length },
  });

  function draw(steps) {
    const now = steps.at(-1);
    const latest = new Map(steps.map((step) => [String(step.moves), step]));
    const cuts = steps.flatMap((step) => step.cut.map((move) => [...step.moves, move]));
    const leadsTo = (moves, later) => moves.every((move, at) => move === later[at]);
    const isCut = (moves) => cuts.some((cut) => leadsTo(cut, moves));
    const isOver = steps.length === result.trace.length;

    function branch(moves) {
      const ends = [places.get(String(moves.slice(0, -1))), places.get(String(moves))];
      if (isOver && String(moves) === String(result.move)) return segment("route", ...ends);
      if (leadsTo(moves, now.moves)) return segment("path", ...ends);
      if (!isCut(moves)) return segment(latest.has(String(moves)) ? "tree" : "road", ...ends);
      const [x, y] = [0, 1].map((axis) => `${(ends[0][axis] + 2 * ends[1][axis]) / 3}%`);
      return [segment("cut", ...ends), !isCut(moves.slice(0, -1)) && svg("text.cross", { x, y, dy: 6 }, "✕")];
    }

    function position(moves, at) {
      const [step, [x, y]] = [latest.get(String(moves)), places.get(String(moves))];
      let kind = "";
      if (step === now) kind = "taken";
      else if (step) kind = step.relation === "so_far" ? "open" : "closed";
      else if (isCut(moves)) kind = "dropped";
      const frame = (...parts) => svg(`svg.state.${kind}`, { x: `${x}%`, y: `${y}%` }, parts);
      if (moves.length === result.depth) {
        const box = svg("rect", { x: -10, y: -12, width: 20, height: 24, rx: 3 });
        return frame(box, svg("text.value", { dy: 4 }, valueText({ value: result.leaves[at] })));
      }
      const isMax = moves.length % 2 === 0;
      return frame(
        svg("polygon", { points: isMax ? "0,-24 21,12 -21,12" : "0,24 21,-12 -21,-12" }),
        step && svg("text.value", { dy: isMax ? 7 : 2 }, valueText(step)),
        svg("text.name", { x: isMax ? -15 : -14, y: isMax ? -10 : 20 }, names.get(String(moves))),
      );
    }

    put(
      element,
      levels.slice(1).flat().map(branch),
      levels.map((level) => level.map(position)),
    );
  }
  return { element, draw };
}
