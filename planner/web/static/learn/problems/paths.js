// What the problems of paths share: their strategies, and a table that compares them all.
import { ask } from "../api.js";
import { h, legend, put } from "../dom.js";
import { number } from "../format.js";
import { keyOf } from "../marks.js";
import { pathPanel } from "../panel.js";
import { STRATEGIES } from "../strategies.js";
import { table } from "../table.js";

const PLAIN = { state: (text) => text, figure: number, stateTitle: "state" };

export const markedKey = (extra) => (rule, note) => [legend({ ...keyOf(rule), ...extra }), h("p.small", note)];

/** A lesson, from a problem's request, picture and words. `about` gives its paragraphs from a result. */
export function pathLesson(own, about) {
  const problem = { ...PLAIN, cell: (node) => problem.state(node.state), ...own };
  return {
    panel: (strategy, settings) => pathPanel(problem, strategy, settings),
    about: ([{ result }], limit) => [about(result), comparison(problem, limit)],
  };
}

function comparison(problem, limit) {
  const body = h("div", "Running them all…");
  const row = (trial) =>
    h(
      "tr",
      h("th", { scope: "row" }, STRATEGIES[trial.algorithm].name),
      h(
        trial.optimal ? "td.cheapest" : "td",
        trial.cost == null ? { cutoff: "cut off", exhausted: "no route" }[trial.status] : problem.figure(trial.cost),
        trial.optimal && " ✓",
      ),
      h("td", number(trial.expanded)),
      h("td", number(trial.memory)),
    );
  async function ontoggle({ target }) {
    if (!target.open) return;
    try {
      const { comparison: trials } = await ask(problem.path, { ...problem.parameters, limit, compare: true });
      const titles = ["strategy", "cost", "expanded", "held"].map((title) => h("th", { scope: "col" }, title));
      put(
        body,
        table("✓ marks the cheapest. Here they share one budget, so each is cut off sooner.", titles, trials.map(row)),
      );
    } catch (error) {
      put(body, error.message);
    }
  }
  return h("details", { ontoggle }, h("summary", "Compare all the strategies on this problem"), body);
}
