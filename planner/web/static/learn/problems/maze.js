// The Maze tab: walking from S to G, in a maze that the student can draw on by pointer or keyboard.
import { change, current } from "../address.js";
import { Mistake } from "../api.js";
import { announce, button, h, put, segment, svg } from "../dom.js";
import { number, plural } from "../format.js";
import { branchesOf, marksOf, pairs } from "../marks.js";
import { markedKey, pathLesson } from "../path-search.js";
import { STRATEGIES } from "../strategies.js";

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
const BRUSHES = [
  { ground: "#", name: "Wall" },
  { ground: "5", name: "Mud" },
  { ground: "S", name: "Start" },
  { ground: "G", name: "Goal" },
];
let brush = "#";

const mazeInAddress = () => current().maze ?? MAZE;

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

  fields() {
    function brushChoice({ ground, name }) {
      const radio = h("input", { type: "radio", name: "brush", id: `brush-${name}`, onchange: () => (brush = ground) });
      radio.checked = ground === brush;
      return h("label", radio, name);
    }
    const clear = () => change({ maze: mazeInAddress().replace(/[^SG/]/gi, ".") });
    return h(
      "fieldset",
      { id: "brushes" },
      h("legend", "Draw on the maze"),
      BRUSHES.map(brushChoice),
      h(
        "span",
        button("Clear", clear, { id: "clear" }),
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

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const isEnd = (ground) => /[SG]/i.test(ground);
const kindOf = (ground) => (/[2-9]/.test(ground) ? "mud" : /[.1SG ]/i.test(ground) ? "" : "wall");
let cursor = [0, 0]; // it outlives the picture, which each stroke replaces

/** `brush()` gives the character to draw with, and `onDrawn` gets the new rows. */
function mazePicture({ rule, path }, rows, { id, brush, onDrawn }) {
  const width = Math.max(...rows.map((row) => row.length));
  const grid = rows.map((row) => [...row.padEnd(width, "#")]);
  const cells = grid.map((row) => row.map(() => h("div")));
  const lines = svg("svg");
  const element = h(
    "div.maze",
    {
      id,
      tabindex: 0,
      role: "application",
      "aria-label": "The maze. The arrow keys move over it, and Space draws.",
      style: { "--columns": width, "--rows": grid.length },
    },
    cells,
    lines,
  );
  let [marks, route, ink] = [new Map(), [], null];

  function drawCells() {
    for (const [y, row] of grid.entries()) {
      for (const [x, ground] of row.entries()) {
        const mark = marks.get(`${x},${y}`);
        const state = route.includes(`${x},${y}`) ? "route" : mark?.kind;
        const isCursor = x === cursor[0] && y === cursor[1];
        cells[y][x].className = ["cell", kindOf(ground), state, isEnd(ground) && "end", isCursor && "cursor"]
          .filter(Boolean)
          .join(" ");
        const text = isEnd(ground) ? ground.toUpperCase() : mark?.value != null && number(mark.value);
        put(cells[y][x], text && h("span", text));
      }
    }
  }

  function draw(frame) {
    marks = marksOf(frame, rule);
    route = frame.isSolved ? path : [];
    const centre = ([x, y]) => [((+x + 0.5) / width) * 100, ((+y + 0.5) / grid.length) * 100];
    const trail = branchesOf(frame, rule).filter(([kind]) => kind === "path");
    const found = pairs(route).map(([a, b]) => ["route", a.split(","), b.split(",")]);
    put(
      lines,
      [...trail, ...found].map(([kind, a, b]) => segment(kind, centre(a), centre(b))),
    );
    drawCells();
  }

  /** A stroke that starts on its own kind of ground rubs it out. */
  function startStroke([x, y]) {
    ink = grid[y][x] === brush() && !isEnd(brush()) ? "." : brush();
  }

  function paint([x, y]) {
    cursor = [x, y];
    if (!isEnd(grid[y][x])) {
      if (isEnd(ink))
        for (const row of grid) row.forEach((ground, at) => ground.toUpperCase() === ink && (row[at] = "."));
      grid[y][x] = ink;
    }
    drawCells();
  }

  function endStroke() {
    if (ink) onDrawn(grid.map((row) => row.join("")));
    ink = null;
  }

  const inside = ([x, y]) => [Math.max(0, Math.min(x, width - 1)), Math.max(0, Math.min(y, grid.length - 1))];
  function cellAt({ clientX, clientY }) {
    const box = element.getBoundingClientRect();
    return inside(
      [((clientX - box.x) / box.width) * width, ((clientY - box.y) / box.height) * grid.length].map(Math.floor),
    );
  }

  // A finger draws by tapping, so that it can still scroll the page.
  element.onpointerdown = (event) => {
    if (event.button !== 0) return;
    element.setPointerCapture(event.pointerId);
    startStroke(cellAt(event));
    if (event.pointerType !== "touch") paint(cellAt(event));
  };
  element.onpointermove = (event) => {
    if (ink && event.pointerType !== "touch") paint(cellAt(event));
  };
  element.onpointerup = (event) => {
    if (ink) paint(cellAt(event));
    endStroke();
  };
  element.onpointercancel = () => {
    ink = null;
  };
  element.onkeydown = (event) => {
    if (event.key in ARROWS) {
      const [x, y] = (cursor = inside(cursor.map((at, axis) => at + ARROWS[event.key][axis])));
      announce(`${x},${y}: ${{ S: "the start", G: "the goal" }[grid[y][x]] ?? (kindOf(grid[y][x]) || "clear")}`);
      drawCells();
    } else if (event.key === " " || event.key === "Enter") {
      startStroke(inside(cursor));
      paint(inside(cursor));
      endStroke();
    } else return;
    event.preventDefault();
  };
  return { element, draw };
}
