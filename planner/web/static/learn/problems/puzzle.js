// The 8-puzzle tab: sliding tiles into place. The picture shows one board above its successors.
import { ask, Mistake } from "../api.js";
import { h, put } from "../dom.js";
import { input } from "../form.js";
import { plural } from "../format.js";
import { shownFigure, wayOf } from "../marks.js";
import { fateLabel } from "../narration.js";
import { pathLesson } from "../path-search.js";
import { STRATEGIES } from "../strategies.js";

const MOST_WRITTEN = 80; // a longer solution is cut short after this many moves

/** Writes a board row by row, such as "413/726/_58". */
function inRows(state) {
  const tiles = tilesOf(state).map((tile) => (tile === "0" ? "_" : tile));
  const size = Math.sqrt(tiles.length);
  return Array.from({ length: size }, (_, row) =>
    tiles.slice(row * size, (row + 1) * size).join(size > 3 ? "," : ""),
  ).join("/");
}

const route = ({ actions }) =>
  actions.length > 0 &&
  h(
    "p.written",
    `The blank goes ${actions.slice(0, MOST_WRITTEN).join(", ")}${actions.length > MOST_WRITTEN ? " and so on" : ""}.`,
  );

/** Has the server read one board, by solving the puzzle from that board to itself. `complaint` names the field. */
async function readBoard(text, complaint, fixes) {
  try {
    return (await ask("solve/puzzle", { tiles: text, goal: text })).path[0];
  } catch (error) {
    throw error instanceof Mistake ? new Mistake(`${complaint} ${error.message}`, fixes) : error;
  }
}

/** The server's refusal does not say which of the two boards is at fault, so each is checked by itself. */
async function explainRefusal(refusal, state) {
  if (!state.goal) return refusal;
  const usualGoal = { text: "Use the usual goal", changes: { goal: null } };
  const start = await readBoard(state.tiles, "The tiles are not a board.", []);
  const goal = await readBoard(state.goal, "The goal is not a board.", [usualGoal]);
  if (start.length !== goal.length) return new Mistake(refusal.message, [usualGoal]);
  if (!refusal.message.includes("unsolvable")) return refusal;

  const [first, second] = tilesOf(goal).filter((tile) => tile !== "0");
  const swaps = { [first]: second, [second]: first };
  const swapped = tilesOf(goal)
    .map((tile) => swaps[tile] ?? tile)
    .join(goal.includes(",") ? "," : "");
  return new Mistake(
    `No moves lead from ${inRows(start)} to the goal ${inRows(goal)}. Only half of all boards can be reached from any one, and swapping two tiles leads to the other half.`,
    [{ text: `Swap ${first} and ${second} in the goal`, changes: { goal: swapped } }, usualGoal],
  );
}

const HARDNESS = {
  states: "A 3 × 3 puzzle has 181,440 states, and a 4 × 4 puzzle about ten trillion.",
  paths: "Many orders of moves give the same board, and the number of paths nearly doubles with every move.",
  heuristic: "A better heuristic would help too: this one ignores that tiles stand in each other's way.",
  smaller: "use a board that is fewer moves from the goal, or a 2 × 2 board such as 3102",
};

export const puzzle = {
  title: "8-puzzle",
  strategies: STRATEGIES,
  defaults: { algorithm: "astar", tiles: "152306478", goal: null, limit: "8" },
  tries: {
    "What the heuristic saves": { algorithm: "bfs", versus: "astar" },
    "A* and IDA* on a harder board": { algorithm: "astar", versus: "idastar", tiles: "724506831" },
    "One of the two hardest: 31 moves": { algorithm: "idastar", tiles: "867254301" },
  },

  fields: (state) => [
    input("Tiles by row; 0 is blank", "tiles", state.tiles, { inputmode: "numeric" }),
    input("Goal", "goal", state.goal, { inputmode: "numeric", placeholder: "1, 2, 3 … 0" }),
  ],

  open: (state) =>
    pathLesson(
      {
        path: "solve/puzzle",
        parameters: { tiles: state.tiles, goal: state.goal },
        explainRefusal: (refusal) => explainRefusal(refusal, state),
        stateTitle: "board",
        hardness: HARDNESS,
        state: inRows,
        glyph: (state) => board(state),
        cell: (node) => board(node.state),
        cost: (cost) => plural(cost, "move"),
        solution: (result) => `a solution of ${plural(result.cost, "move")}`,
        route,
        picture: tilesPicture,
        key: () => h("p.small", "Below the board are its successors. Green tiles are at home."),
      },
      () => ({
        "The problem":
          "A state is a board. An action moves the blank up, down, left or right, and costs 1. From any 3 × 3 board, 181,440 can be reached: too many to draw, so the search makes them only as it needs them.",
        "The heuristic":
          "h adds up how many rows and columns each tile is from its home. A move shifts one tile by one square, so h never overestimates.",
      }),
    ),
};

const MOST_DRAWN = 40; // of a longer path, only this many boards are drawn

const tilesOf = (state) => (state.includes(",") ? state.split(",") : [...state]);

/** Draws a board. If `goal` is given, the tiles that are already in their places are marked. */
function board(state, goal = "") {
  const [tiles, homes] = [tilesOf(state), tilesOf(goal)];
  return h(
    "span.board",
    { role: "img", "aria-label": tiles.join(" "), style: { "--size": Math.sqrt(tiles.length) } },
    tiles.map((tile, at) => (tile === "0" ? h("span.blank") : h(tile === homes[at] ? "span.home" : "span", tile))),
  );
}

function tilesPicture(result) {
  const { picture, rule } = result;
  const element = h("div.family.tiles");
  const figure = shownFigure(rule);
  const card = (kind, state, ...caption) => h(`div.card.${kind}`, board(state, picture.goal), h("small", caption));
  const child = (node) =>
    card(node.fate, node.state, h("b", `blank ${node.action}`), `${figure} ${node[figure]}`, h("i", fateLabel(node)));

  function draw(frame) {
    const [step, { title, states }] = [frame.isReading ? null : frame.step, wayOf(frame, result)];
    const state = step?.open[0].state ?? picture.start;
    put(
      element,
      h(
        "div.parent",
        card("taken", state, h("b", step ? "taken now" : "the start")),
        card("aim", picture.goal, "the goal"),
      ),
      !frame.isSolved && h("div.children", step?.successors.map(child)),
      h(
        "div.way",
        h("small", title, states.length > MOST_DRAWN && `: its last ${MOST_DRAWN} boards`),
        h(
          "ol.strip",
          states.slice(-MOST_DRAWN).map((each) => h("li", board(each, picture.goal))),
        ),
      ),
    );
  }
  return { element, draw };
}
