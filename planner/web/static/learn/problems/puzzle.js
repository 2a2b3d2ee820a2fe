import { h } from "../dom.js";
import { input } from "../fields.js";
import { plural } from "../format.js";
import { STRATEGIES } from "../strategies.js";
import { board, tilesOf, tilesPicture } from "../tiles.js";
import { pathLesson } from "./paths.js";

const MOST_WRITTEN = 80; // moves

/** Row by row, as "413/726/_58". */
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

export const puzzle = {
  title: "8-puzzle",
  strategies: STRATEGIES,
  defaults: { algorithm: "astar", tiles: "152306478", limit: "8" },
  tries: {
    "What the heuristic saves": { algorithm: "bfs", versus: "astar" },
    "A* and IDA* on a harder board": { algorithm: "astar", versus: "idastar", tiles: "724506831" },
    "One of the two hardest: 31 moves": { algorithm: "idastar", tiles: "867254301" },
  },

  fields: (state) => input("Tiles by row; 0 is blank", "tiles", state.tiles, { inputmode: "numeric" }),

  open: (state) =>
    pathLesson(
      {
        path: "solve/puzzle",
        parameters: { tiles: state.tiles },
        stateTitle: "board",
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
