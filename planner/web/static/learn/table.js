// The lists of a step as tables, with the figures that the strategy uses and no others.
import { h } from "./dom.js";
import { number } from "./format.js";
import { figureText } from "./narration.js";

const OPEN_ROWS = 8;
const SETTLED_ROWS = 20;
const CLOSED_NAMES = 12;
const MEANINGS = { depth: "steps", g: "so far", h: "estimate", f: "g + h" };

function figuresUsed(rule) {
  if (rule.figure === "f") return ["g", "h", "f"];
  return rule.bound === "f" ? ["depth", "g", "h", "f"] : [rule.figure];
}

const heading = (title, remark, kind = "") => h(`th.${kind}`, { scope: "col" }, title, remark && h("small", remark));

export const table = (caption, headings, rows, more = 0) =>
  h(
    "table",
    h("caption", caption),
    h("thead", h("tr", headings)),
    h("tbody", rows, more > 0 && h("tr.more", h("td", { colspan: headings.length }, `and ${number(more)} more`))),
  );

export function openList(step, rule, problem) {
  const figures = figuresUsed(rule);
  const role = (figure) => (figure === rule.figure ? "decides" : figure === rule.bound ? "bounded" : "");
  const nodes = step.open.slice(0, OPEN_ROWS);
  const row = (node, index) =>
    h(
      index ? "tr" : "tr.taken",
      h("th", { scope: "row" }, problem.cell(node)),
      figures.map((figure) => h(`td.${role(figure)}`, figureText(figure, node[figure], problem))),
    );
  const titles = figures.map((figure) => heading(figure, role(figure) || MEANINGS[figure], role(figure)));
  return table(
    `Open list (${number(step.open_size)}) as the step begins`,
    [heading(problem.stateTitle), ...titles],
    nodes.map(row),
    step.open_size - nodes.length,
  );
}

export function closedList(step, rule, problem) {
  const names = step.closed.slice(-CLOSED_NAMES).map(problem.glyph ?? problem.state);
  return h(
    "p.closed-list",
    h("b", `${rule.bound ? "Path so far" : "Closed"} (${number(step.closed_size)}): `),
    step.closed_size > names.length && "… ",
    names.length ? names.map((name, at) => [at > 0 && (rule.bound ? " → " : " · "), name]) : "none",
  );
}

/** Dynamic programming's table: the finished rows, and below them those that may yet fall. */
export function costTable(step, route, problem, { isFinished = false } = {}) {
  const row = (kind, remark) => (node) =>
    h(
      `tr.${route.includes(node.state) ? "route" : kind}`,
      h("th", { scope: "row" }, problem.cell(node)),
      h("td.decides", remark, problem.figure(node.g)),
      h("td.next", node.parent === null ? "the goal" : problem.state(node.parent)),
    );
  const [taken, ...earlier] = step.open;
  const changed = step.successors.filter((node) => node.fate !== "known");
  const unchanged = earlier.filter((node) => !changed.some((each) => each.state === node.state));
  const open = [...unchanged, ...changed].sort((a, b) => a.g - b.g);
  const openSize = step.open_size - 1 + changed.filter((node) => node.fate === "added").length;
  const [settled, waiting] = [step.settled.slice(1 - SETTLED_ROWS), open.slice(0, OPEN_ROWS)];
  return table(
    `The table: ${number(step.closed_size + 1)} settled${open.length ? `, and ${number(openSize)} that may yet fall (≤)` : ""}`,
    [
      heading(problem.stateTitle),
      heading("cost\u00a0to\u00a0go", "decides", "decides"),
      heading("go next to", "", "next"),
    ],
    [settled.map(row("settled")), row(isFinished ? "settled" : "taken")(taken), waiting.map(row("tentative", "≤ "))],
    openSize + step.closed_size - settled.length - waiting.length,
  );
}
