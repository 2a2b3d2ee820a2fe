// The Maze tab: walking from S to G, in a maze that the student can draw on by pointer or keyboard.
import { change, current } from "../address.js";
import { Mistake } from "../api.js";
import { announce, button, h, put, segment, svg } from "../dom.js";
import { number, plural } from "../format.js";
import { branchesOf, marksOf, pairs } from "../marks.js";
import { markedKey, pathLesson } from "../path-search.js";
import { STRATEGIES } from "../strategies.js";

// This maze is made to tell the strategies apart. Mud lies on the shortest route, and heading straight for the goal
// leads into dead ends. It has few loops, because iterative deepening and IDA* try every path.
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
const MOST_CELLS = 24; // in a row or a column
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

const HARDNESS = {
  states: "A maze has few cells, so the server was probably busy.",
  paths: "In a maze, open ground has a great many paths to each cell, and their number multiplies with every step.",
  heuristic: "A better heuristic would help too: this one knows nothing of walls or mud.",
  smaller: "draw more walls or move S nearer to G",
};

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
    return pathLesson(
      {
        path: "solve/maze",
        parameters: { maze: rows.join("\n") },
        stateTitle: "cell (x,y)",
        hardness: HARDNESS,
        state: (text) => `(${text})`,
        cost: number,
        solution: (result) => `a route of ${plural(result.actions.length, "step")} that costs ${number(result.cost)}`,
        route: (result) => h("p.written", `From S: ${moves(result.actions)}.`),
        picture: (result, id) => mazePicture(result, `${id}-maze`),
        key: markedKey({ mud: "mud, which costs 5" }),
      },
      () => ({
        "The problem":
          "A state is a cell, counted from (0,0) at the top left. An action is a step up, down, left or right. It costs 1, or 5 into mud. Click or drag on the maze to draw, and again to rub out. Drag S or G to move it.",
        "The heuristic":
          "h is the Manhattan distance: the steps to the goal if there were no walls and no mud. Those can only add to the cost, so h never overestimates.",
      }),
    );
  },
};

// Drawing on the maze. A cell is [x, y], and its ground is the character that the address has for it.
//
// Every answer from the server replaces the pictures, even in the middle of a stroke. So the pictures hold no ground
// of their own: they show the stroke's grid while there is a stroke, and the address's maze otherwise.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const shownPictures = new Set();
let stroke = null; // the drag, tap or key press in progress
let cursor = [0, 0]; // the cell that the keyboard draws on

const isStartOrGoal = (ground) => ground === "S" || ground === "G";

function kindOf(ground) {
  if (/[2-9]/.test(ground)) return "mud";
  return /[.1SG]/.test(ground) ? "clear" : "wall";
}

/** The address's maze as grid[y][x]. Short rows are filled up with walls, as the server does. */
function gridInAddress() {
  const rows = mazeInAddress()
    .replace(/[sg]/g, (letter) => letter.toUpperCase())
    .split("/");
  const width = Math.max(...rows.map((row) => row.length));
  return rows.map((row) => [...row.padEnd(width, "#")]);
}

const shownGrid = () => stroke?.grid ?? gridInAddress();
const gridText = (grid) => grid.map((row) => row.join("")).join("/");

function nearestCell(x, y) {
  const grid = shownGrid();
  const clamp = (value, size) => Math.max(0, Math.min(Math.floor(value), size - 1));
  return [clamp(x, grid[0].length), clamp(y, grid.length)];
}

function cellUnder({ clientX, clientY }, mazeElement) {
  const grid = shownGrid();
  const box = mazeElement.querySelector("svg").getBoundingClientRect(); // the maze without its border
  return nearestCell(((clientX - box.x) / box.width) * grid[0].length, ((clientY - box.y) / box.height) * grid.length);
}

/** The cells of the straight line from one cell to another, without the first. Each shares a side with the last. */
function cellsBetween([fromX, fromY], [toX, toY]) {
  const [width, height] = [Math.abs(toX - fromX), Math.abs(toY - fromY)];
  const cells = [];
  let [across, down] = [0, 0];
  while (across < width || down < height) {
    // Step over whichever side of the cell the line crosses first.
    if ((across + 0.5) * height < (down + 0.5) * width) across += 1;
    else down += 1;
    cells.push([fromX + across * Math.sign(toX - fromX), fromY + down * Math.sign(toY - fromY)]);
  }
  return cells;
}

/** A stroke that begins on S or G moves it. One that begins on the brush's own ground rubs out. */
function beginStroke([x, y], pointer = {}) {
  const grid = gridInAddress();
  let ink = brush;
  if (isStartOrGoal(grid[y][x])) ink = grid[y][x];
  else if (grid[y][x] === brush) ink = ".";
  stroke = { grid, ink, before: gridInAddress(), lastCell: [x, y], ...pointer };
  paint([x, y]);
  drawGround();
}

/** A quick pointer skips cells between two events, so those are painted too. */
function extendStroke(cell) {
  cellsBetween(stroke.lastCell, cell).forEach(paint);
  stroke.lastCell = cell;
}

function paint([x, y]) {
  const { ink, before } = stroke;
  cursor = [x, y];
  if (isStartOrGoal(ink)) {
    const isOtherEnd = isStartOrGoal(before[y][x]) && before[y][x] !== ink;
    if (isOtherEnd || kindOf(before[y][x]) === "wall") return;
    // Starting again from the maze before the stroke gives back any mud that S or G has passed over.
    stroke.grid = before.map((row) => row.map((ground) => (ground === ink ? "." : ground)));
    stroke.grid[y][x] = ink;
  } else if (!isStartOrGoal(before[y][x])) {
    stroke.grid[y][x] = ink;
  }
}

function endStroke() {
  const [drawn, before] = [gridText(stroke.grid), gridText(stroke.before)];
  stroke = null;
  if (drawn !== before) change({ maze: drawn, step: "last" });
  drawGround();
}

function drawGround() {
  for (const picture of shownPictures) picture.drawCells();
}

function onPointerDown(event) {
  if (event.button !== 0 || !event.isPrimary) return;
  const maze = event.currentTarget;
  // A finger draws only by tapping, so that dragging can still scroll the page.
  const isTap = event.pointerType === "touch";
  beginStroke(cellUnder(event, maze), { pointerId: event.pointerId, mazeId: maze.id, isTap });
}

function onKeyDown(event) {
  if (event.key in ARROWS) {
    const [stepX, stepY] = ARROWS[event.key];
    cursor = nearestCell(cursor[0] + stepX, cursor[1] + stepY);
    const [x, y] = cursor;
    const ground = shownGrid()[y][x];
    announce(`${x},${y}: ${{ S: "the start", G: "the goal" }[ground] ?? kindOf(ground)}`);
    drawGround();
    event.preventDefault();
  } else if (event.key === " " || event.key === "Enter") {
    beginStroke(nearestCell(...cursor));
    endStroke();
    event.preventDefault();
  }
}

// The window follows the rest of a stroke, because the picture that it began on may be gone by then.
const isStrokeOf = (event) => stroke?.pointerId === event.pointerId;

addEventListener("pointermove", (event) => {
  if (!isStrokeOf(event) || stroke.isTap) return;
  if (event.buttons === 0) return endStroke(); // the release was missed, as when a menu opens over the page
  const maze = document.getElementById(stroke.mazeId);
  if (!maze) return;
  // The browser merges the moves of one frame into one event. Following each of them keeps the corners of a curve.
  for (const move of [...(event.getCoalescedEvents?.() ?? []), event]) extendStroke(cellUnder(move, maze));
  drawGround();
});
addEventListener("pointerup", (event) => {
  if (isStrokeOf(event)) endStroke();
});
addEventListener("pointercancel", (event) => {
  if (!isStrokeOf(event)) return;
  stroke = null;
  drawGround();
});

/** The maze, with one search's marks on its cells and the search's path on top. */
function mazePicture({ rule, path }, id) {
  const lines = svg("svg");
  const element = h("div.maze", {
    id,
    tabindex: 0,
    role: "application",
    "aria-label": "The maze. The arrow keys move over it, and Space draws.",
    onpointerdown: onPointerDown,
    onkeydown: onKeyDown,
  });
  let cells = []; // the elements, as cells[y][x]
  let marks = new Map();
  let route = [];

  function layOut(grid) {
    cells = grid.map((row) => row.map(() => h("div")));
    element.style.setProperty("--columns", grid[0].length);
    element.style.setProperty("--rows", grid.length);
    put(element, cells, lines);
  }

  function drawCells() {
    const grid = shownGrid();
    if (cells.length !== grid.length || cells[0].length !== grid[0].length) layOut(grid);
    for (const [y, row] of grid.entries()) {
      for (const [x, ground] of row.entries()) {
        const mark = marks.get(`${x},${y}`);
        const state = route.includes(`${x},${y}`) ? "route" : mark?.kind;
        const isCursor = x === cursor[0] && y === cursor[1];
        const classes = ["cell", kindOf(ground), state, isStartOrGoal(ground) && "end", isCursor && "cursor"];
        cells[y][x].className = classes.filter(Boolean).join(" ");
        if (isStartOrGoal(ground)) put(cells[y][x], h("span", ground));
        else if (mark?.value != null) put(cells[y][x], h("span", number(mark.value)));
        else put(cells[y][x]);
      }
    }
  }

  function draw(frame) {
    shownPictures.add(picture);
    marks = marksOf(frame, rule);
    route = frame.isSolved ? path : [];
    drawCells();
    const centre = ([x, y]) => [((x + 0.5) / cells[0].length) * 100, ((y + 0.5) / cells.length) * 100];
    const trail = branchesOf(frame, rule).filter(({ kind }) => kind === "path");
    const routeCells = route.map((state) => state.split(",").map(Number));
    put(
      lines,
      trail.map(({ from, to }) => segment("path", centre(from), centre(to))),
      pairs(routeCells).map(([from, to]) => segment("route", centre(from), centre(to))),
    );
  }

  const picture = { element, draw, drawCells, remove: () => shownPictures.delete(picture) };
  return picture;
}
