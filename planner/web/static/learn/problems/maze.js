import { change } from "../address.js";
import { Mistake } from "../api.js";
import { button, h } from "../dom.js";
import { number, plural } from "../format.js";
import { mazePicture } from "../maze.js";
import { STRATEGIES } from "../strategies.js";
import { markedKey, pathLesson } from "./paths.js";

// The mud lies on the shortest way, and the goal's direction leads into dead ends. It has few loops, since a search
// in rounds tries every path.
const MAZE = [
  "...............",
  ".###.###.###.#.",
  "...#...#.......",
  "##.###.#.#.#.##",
  ".#S....#..5555.",
  ".#.#.#.###.#.#.",
  "...#.#.....#.#G",
  ".#####.#.###.#.",
  "...#.....#...#.",
  ".#.#####.#####.",
  ".#.............",
].join("/");
const MOST_CELLS = 24; // across or down
const BRUSHES = { "#": "Wall", 5: "Mud", S: "Start", G: "Goal" };
let brush = "#";

/** "right, right, up" becomes "right 2, up 1". */
function moves(actions) {
  const runs = [];
  for (const action of actions) {
    if (runs.at(-1)?.action === action) runs.at(-1).count += 1;
    else runs.push({ action, count: 1 });
  }
  return runs.map(({ action, count }) => `${action} ${count}`).join(", ");
}

export const maze = {
  title: "Maze",
  strategies: STRATEGIES,
  defaults: { algorithm: "astar", maze: MAZE, limit: "15" },
  tries: {
    "Greedy is fooled, and A* is not": { algorithm: "greedy", versus: "astar" },
    "Fewest steps against lowest cost": { algorithm: "bfs", versus: "ucs" },
    "Broad against deep": { algorithm: "bfs", versus: "dfs" },
    "Iterative deepening repeats itself": { algorithm: "ids" },
  },

  fields(state) {
    const choice = (mark) =>
      h(
        "label",
        h("input", {
          type: "radio",
          name: "brush",
          id: `brush-${BRUSHES[mark]}`,
          checked: mark === brush,
          onchange: () => (brush = mark),
        }),
        BRUSHES[mark],
      );
    return h(
      "fieldset",
      h("legend", "Draw on the maze"),
      [..."#5SG"].map(choice),
      h(
        "span",
        button("Clear", () => change({ maze: state.maze.replace(/[^SG/]/gi, ".") }), { id: "clear" }),
        " ",
        button("Reset", () => change({ maze: null }), { id: "reset" }),
      ),
    );
  },

  open(state) {
    const rows = state.maze.split("/");
    if (rows.length > MOST_CELLS || rows.some((row) => row.length > MOST_CELLS || !/^[^\s]+$/.test(row))) {
      throw new Mistake(
        `A maze here has up to ${MOST_CELLS} rows of 1 to ${MOST_CELLS} cells, with / between the rows and no spaces.`,
      );
    }
    const onDrawn = (drawn) => change({ maze: drawn.join("/"), step: "last" });
    return pathLesson(
      {
        path: "solve/maze",
        parameters: { maze: rows.join("\n") },
        stateTitle: "cell (x,y)",
        state: (text) => `(${text})`,
        cost: number,
        solution: (result) => `a route of ${plural(result.actions.length, "step")} that costs ${number(result.cost)}`,
        route: (result) => h("p.written", `From S: ${moves(result.actions)}.`),
        picture: (result, id) => mazePicture(result, rows, { id: `${id}-maze`, brush: () => brush, onDrawn }),
        key: markedKey({ mud: "mud, which costs 5" }),
      },
      () => ({
        "The problem":
          "A state is a cell, counted from (0,0) at the top left. An action is a step up, down, left or right. It costs 1, or 5 into mud. Click or drag on the maze to draw, and again to rub out.",
        "The heuristic":
          "h is the Manhattan distance: the steps to the goal if there were no walls and no mud. Those can only add to the cost, so h never overestimates.",
      }),
    );
  },
};
