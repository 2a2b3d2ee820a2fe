// How it searches: a strategy step by step on a toy problem, or the stops that A* expands for a journey.
import { pick } from "./address.js";
import { ask } from "./api.js";
import { $, announce, button, h, put, svg } from "./dom.js";
import { places } from "./form.js";
import { plural } from "./format.js";
import * as map from "./map.js";

const LISTED = 9;
const key = (...entries) =>
  h(
    "ul.key",
    entries.map(([kind, text]) => h("li", h(`span.swatch.${kind}`), text)),
  );

/** Controls for stepping through 0 to `last`. Playing stops once they have left the page. */
function player(last, pause, start, show) {
  let timer;
  const slider = h("input", {
    type: "range",
    min: 0,
    max: last,
    value: start,
    "aria-label": "Step",
    oninput: () => move(0),
  });
  const play = button("Play", () => (timer ? stop() : run()), "primary");
  function stop() {
    timer = clearInterval(timer);
    play.textContent = "Play";
  }
  function advance(by) {
    slider.valueAsNumber += by;
    show(slider.valueAsNumber);
  }
  function move(by) {
    stop();
    advance(by);
  }
  function run() {
    if (slider.valueAsNumber === last) advance(-last);
    play.textContent = "Pause";
    timer = setInterval(() => (slider.isConnected && slider.valueAsNumber < last ? advance(1) : stop()), pause);
  }
  show(start);
  return h(
    "div.player",
    button("Back", () => move(-1)),
    play,
    button("Step", () => move(1)),
    slider,
  );
}

export async function showSearch(query) {
  const problem = query.problem ?? "romania";
  const ends = problem === "romania" && { from: query.start, to: query.goal };
  const result = await ask("view", `solve/${encodeURIComponent(problem)}`, {
    ...ends,
    algorithm: query.algorithm,
    trace: true,
    steps: 400,
  });
  const { picture, shapes } = result.picture.rows ? drawMaze(result.picture) : drawGraph(result.picture);
  put($("#stage"), picture);
  for (const name of ends ? ["start", "goal"] : []) {
    const select = $("#query")[name];
    const chosen = select.value;
    put(
      select,
      [...new Set([select.options[0].value, ...[...shapes.keys()].sort()])].map((city) => h("option", city)),
    ).value = chosen;
  }
  const [lists, last] = [h("div"), result.trace.length - 1];
  const outcome =
    result.cost == null
      ? `No solution: ${result.status}.`
      : `Solved at a cost of ${result.cost}, with ${plural(result.expanded, "state")} expanded.`;

  function show(index) {
    const step = result.trace[index];
    const marks = [
      [
        "closed",
        step.closed_size > step.closed.length
          ? result.trace.slice(0, index).map(({ open }) => open[0].state)
          : step.closed,
      ],
      ["open", step.open.map(({ state }) => state)],
      ["path", index === last ? result.path : []],
      ["taken", [step.open[0].state]],
    ];
    const kinds = new Map(marks.flatMap(([kind, states]) => states.map((state) => [state, kind])));
    for (const [state, shape] of shapes) shape.setAttribute("class", `state ${kinds.get(state) ?? ""}`);
    const row = (entry) =>
      h(
        "tr",
        [entry.state, entry.g, entry.h, entry.f].map((cell) => h("td", String(cell))),
      );
    put(
      lists,
      h("h2", `Step ${index + 1} of ${last + 1}: take ${step.open[0].state}`),
      index === last &&
        h(
          "p.note",
          outcome,
          result.omitted_steps > 0 && ` ${plural(result.omitted_steps, "more step")} are not shown.`,
        ),
      h(
        "table.board",
        h(
          "thead",
          h(
            "tr",
            [`Open (${step.open_size})`, "g", "h", "f"].map((title) => h("th", title)),
          ),
        ),
        h("tbody", step.open.slice(0, LISTED).map(row)),
      ),
      h(
        "p",
        h("b", `Closed (${step.closed_size}): `),
        step.closed_size > 20 && "… ",
        step.closed.slice(-20).join(" · ") || "none",
      ),
    );
  }

  const legend = key(["taken", "taken"], ["open", "open"], ["closed", "closed"], ["path", "solution"]);
  put(
    $("#results"),
    player(last, last > 30 ? 120 : 800, 0, show),
    legend,
    lists,
    h("p.small", "g is the cost so far, h the estimate of what is left, and f their sum."),
  );
  announce(outcome);
}

function drawGraph({ nodes, edges }) {
  const [xs, ys] = [0, 1].map((axis) => Object.values(nodes).map((at) => at[axis]));
  const scale = 760 / (Math.max(...xs) - Math.min(...xs));
  const at = (name) => [(nodes[name][0] - Math.min(...xs)) * scale, (Math.max(...ys) - nodes[name][1]) * scale];
  const road = ([a, b, cost]) => {
    const [[x1, y1], [x2, y2]] = [at(a), at(b)];
    return [
      svg("line", { x1, y1, x2, y2 }),
      svg("text", { x: (x1 + x2) / 2, y: (y1 + y2) / 2 + 4, class: "cost" }, String(cost)),
    ];
  };
  const shapes = new Map(
    Object.keys(nodes).map((name) => [name, svg("circle", { cx: at(name)[0], cy: at(name)[1], r: 10 })]),
  );
  const names = Object.keys(nodes).map((name) => svg("text", { x: at(name)[0], y: at(name)[1] - 16 }, name));
  const viewBox = `-55 -40 870 ${(Math.max(...ys) - Math.min(...ys)) * scale + 65}`;
  return {
    shapes,
    picture: svg(
      "svg",
      { viewBox, role: "img", "aria-label": "The road map" },
      edges.map(road),
      [...shapes.values()],
      names,
    ),
  };
}

function drawMaze({ rows }) {
  const cells = rows.flatMap((row, y) => [...row].map((mark, x) => ({ x, y, mark })));
  const square = ({ x, y, mark }) =>
    svg("rect", { x: x * 30, y: y * 30, width: 30, height: 30, class: mark === "#" && "wall" });
  const shapes = new Map(cells.filter(({ mark }) => mark !== "#").map((cell) => [`${cell.x},${cell.y}`, square(cell)]));
  const ends = cells
    .filter(({ mark }) => "SG".includes(mark))
    .map(({ x, y, mark }) => svg("text", { x: x * 30 + 15, y: y * 30 + 21 }, mark));
  const walls = cells.filter(({ mark }) => mark === "#").map(square);
  const viewBox = `0 0 ${rows[0].length * 30} ${rows.length * 30}`;
  return {
    shapes,
    picture: svg("svg", { viewBox, role: "img", "aria-label": "The maze" }, [...shapes.values()], walls, ends),
  };
}

export async function showExpanded(query) {
  map.clear();
  if (!query.from || !query.to)
    return put($("#results"), h("p.small", "Choose a journey, and see which stops each search has to look at."));
  const found = await ask("view", "explore", pick(query, "from", "to", "depart", "arrive_by"));
  places.from.name(query.from, found.from);
  places.to.name(query.to, found.to);
  const frames = 40;
  const most = Math.max(found.ucs.stops.length, 1);

  function show(frame) {
    map.clear(true);
    for (const [name, style] of [
      ["ucs", { radius: 4.5, fillColor: "#f5b841" }],
      ["astar", { radius: 3, fillColor: "#1565b8" }],
    ]) {
      for (const [lon, lat] of found[name].stops.slice(0, Math.ceil((most * frame) / frames)))
        map.dot([lat, lon], style);
    }
    map.pin(found.from, map.START, found.from.name);
    map.pin(found.to, map.END, found.to.name);
  }

  const count = (name) => `${plural(found[name].expanded, "state")} at ${plural(found[name].stops.length, "stop")}`;
  put(
    $("#results"),
    player(frames, 150, frames, show),
    key(["open", `Uniform cost: ${count("ucs")}`], ["path", `A*: ${count("astar")}`]),
    h(
      "p",
      "Both find the same earliest arrival. Uniform-cost search spreads in every direction. A* adds a lower bound on the time that is left, and so keeps to the stops that could be on the way.",
    ),
  );
  announce(`A* expands ${count("astar")}; uniform-cost search, ${count("ucs")}.`);
  map.fit([map.position(found.from), map.position(found.to), ...found.ucs.stops.map(([lon, lat]) => [lat, lon])]);
}
