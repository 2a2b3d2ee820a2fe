// What every tab but the game tree shares: fetching a search for a path, showing each of its steps with the open and
// closed lists, and comparing all the strategies.
import { change } from "./address.js";
import { ask, Mistake } from "./api.js";
import {
  limitMet,
  ranOutOfShare,
  shareOf,
  strategyToTry,
  usesHeuristic,
  whatToTry,
  whyBudgetRanOut,
} from "./budget.js";
import { button, h, legend, put, table } from "./dom.js";
import { number } from "./format.js";
import { keyOf, shownFigure } from "./marks.js";
import * as say from "./narration.js";
import { STRATEGIES } from "./strategies.js";

const PLAIN = { state: (text) => text, figure: number, stateTitle: "state" };

/** Makes the `key` of a picture that marks its states. `extra` adds entries to the legend. */
export const markedKey = (extra) => (rule, note) => [legend({ ...keyOf(rule), ...extra }), h("p.small", note)];

/**
 * Makes a tab's lesson. `about(result)` gives the paragraphs below the stage, and `own` describes the problem:
 *   path, parameters         the request that solves it
 *   picture(result, id), key its picture, and the legend under it
 *   state, cell, glyph       a state in a sentence, a node in a table, and a state in the closed list
 *   stateTitle               the heading of a column of states
 *   figure, cost             a cost in a table, and in a sentence with its unit
 *   solution, route          a solution in a few words, and in full
 *   hardness                 why a search of it may run out of budget; see budget.js
 *   trail, explainRefusal    optional: the path to the current node, and a clearer form of the server's error
 */
export function pathLesson(own, about) {
  const problem = { ...PLAIN, cell: (node) => problem.state(node.state), ...own };
  return {
    panel: (strategy, settings) => pathPanel(problem, strategy, settings),
    about: ([{ result }], limit) => ({ topics: about(result), comparison: comparison(problem, limit, result.budget) }),
  };
}

/** A fold-out table of every strategy's result, fetched when it is opened. `budget` is that of a single search. */
function comparison(problem, limit, budget) {
  const body = h("div", "Running them all…");
  async function ontoggle({ target }) {
    if (!target.open) return;
    try {
      const { comparison: trials } = await ask(problem.path, { ...problem.parameters, limit, compare: true });
      put(body, comparisonTable(trials, problem, limit, shareOf(budget, trials.length)));
    } catch (error) {
      put(body, error.message);
    }
  }
  return h("details", { ontoggle }, h("summary", "Compare all the strategies on this problem"), body);
}

function comparisonTable(trials, problem, limit, share) {
  const titles = ["strategy", "cost", "expanded", "held"];

  function whyCutOff(trial) {
    const { algorithm, generated } = trial;
    if (!ranOutOfShare(trial, share)) {
      return `No route lies within the depth limit of ${limit}. Choose this strategy above, and raise its limit.`;
    }
    function runAlone() {
      change({ algorithm, versus: "none", step: "last" });
      scrollTo(0, 0);
    }
    return [
      `It met ${limitMet(generated, share)}. ${whyBudgetRanOut(algorithm, problem)} `,
      button("Run alone", runAlone, { "aria-label": `Run alone: ${STRATEGIES[algorithm].name}` }),
    ];
  }

  function rowsOf(trial) {
    const cost = { cutoff: "cut off", exhausted: "no route" }[trial.status] ?? problem.figure(trial.cost);
    return h(
      "tbody",
      h(
        "tr",
        h("th", { scope: "row" }, STRATEGIES[trial.algorithm].name),
        trial.optimal ? h("td.cheapest", `${cost} ✓`) : h("td", cost),
        h("td", number(trial.expanded)),
        h("td", number(trial.memory)),
      ),
      trial.status === "cutoff" && h("tr.remark", h("td", { colspan: titles.length }, whyCutOff(trial))),
    );
  }

  const overBudget = trials.filter((trial) => ranOutOfShare(trial, share));
  return [
    h(
      "table.comparison",
      h(
        "caption",
        `✓ marks the cheapest. The ${trials.length} strategies share one budget, so each is cut off sooner than it would be alone.`,
      ),
      h(
        "thead",
        h(
          "tr",
          titles.map((title) => h("th", { scope: "col" }, title)),
        ),
      ),
      trials.map(rowsOf),
    ),
    overBudget.length > 0 &&
      h(
        "p",
        `Run a strategy alone to give it the whole budget. You can also ${problem.hardness.smaller}. `,
        overBudget.some((trial) => usesHeuristic(trial.algorithm)) && problem.hardness.heuristic,
      ),
  ];
}

const PAGE = 50; // steps in one request
const PAGES_KEPT = 4; // on either side of the current page

/** Runs one search on the server. Its steps are fetched a page at a time, as the player reaches them. */
async function openRun(path, parameters) {
  const pages = new Map();

  function page(index) {
    if (!pages.has(index)) {
      const pending = ask(path, { ...parameters, trace: true, steps: PAGE, first_step: index * PAGE + 1 });
      pending.catch(() => pages.delete(index));
      pages.set(index, pending);
    }
    for (const kept of pages.keys()) {
      if (Math.abs(kept - index) > PAGES_KEPT) pages.delete(kept);
    }
    return pages.get(index);
  }

  const result = await page(0);
  const total = result.total_steps;
  // Dynamic programming ends when its table is full, not at the goal. So the page adds a last step of its own, which
  // reads the route from the table.
  const hasReading = result.rule.backward && total > 0 && !result.budget.spent;
  const length = hasReading ? total + 1 : total;

  /**
   * A frame is all that a picture needs to draw one step. A step past the end gives the last one, since the search
   * beside this one may be longer. `step` is undefined if the search stopped before it.
   */
  async function frame(wanted) {
    const number = Math.min(wanted, total);
    const index = Math.floor(Math.max(number - 1, 0) / PAGE);
    const { trace, footprints } = await page(index);
    // Past the middle of a page, the next one is fetched ahead, so that playing does not pause.
    if (number % PAGE > PAGE / 2 && (index + 1) * PAGE < total) page(index + 1);
    const isLast = wanted >= length;
    return {
      step: trace.find((each) => each.number === number),
      isLast,
      isReading: isLast && hasReading,
      isSolved: isLast && result.status === "solved",
      round: result.rounds.findLastIndex((round) => round.first_step <= number),
      footprints: footprints.filter((each) => each.step <= number),
    };
  }

  return { result, length, frame };
}

const MOST_ROUNDS = 60; // at most this many rounds get a button

/** One strategy's picture and its account of each step. `id` is its parameter: "algorithm" or "versus". */
async function pathPanel(problem, strategy, { limit, seek, id }) {
  const parameters = { ...problem.parameters, algorithm: strategy.key, limit, ...strategy.parameters };
  const run = await openRun(problem.path, parameters).catch(async (error) => {
    if (error instanceof Mistake && problem.explainRefusal) throw await problem.explainRefusal(error);
    throw error;
  });
  const { result } = run;
  const { rule, rounds } = result;
  const picture = problem.picture(result, id);

  function roundButtons(round) {
    const first = Math.max(0, Math.min(round - MOST_ROUNDS / 2, rounds.length - MOST_ROUNDS));
    const chip = ({ bound, first_step }, offset) =>
      button(say.figureText(rule.bound, bound, problem), () => seek(first_step), {
        id: `${id}-round-${first + offset}`,
        "aria-current": first + offset === round && "step",
        "aria-label": `Round ${first + offset + 1}, ${say.boundText(rule, bound, problem)}`,
      });
    return [
      h("p.small", "Go to the round with the bound:"),
      h("div.rounds", rounds.slice(first, first + MOST_ROUNDS).map(chip)),
    ];
  }

  const roundText = (round) =>
    `Round ${round + 1} of ${rounds.length}, with ${say.boundText(rule, rounds[round].bound, problem)}`;

  const { algorithm } = result;
  const outcomeSentences = [say.outcome(result, problem)];
  if (result.budget.spent) outcomeSentences.push(whyBudgetRanOut(algorithm, problem), whatToTry(algorithm, problem));
  const spokenOutcome = outcomeSentences.join(" ");

  function tryInsteadButton() {
    // The Journey tab offers A* with a weaker heuristic too. The remedy for that one is the better heuristic.
    const other = strategy.instead ?? strategyToTry(algorithm);
    const text = strategy.instead ? "Try the better heuristic" : `Try ${STRATEGIES[other].name}`;
    return button(text, () => change({ [id]: other, step: "last" }), { id: `${id}-instead` });
  }

  function ending() {
    const deeper = rounds[0]?.bound + 1;
    return h(
      result.status === "solved" ? "div.outcome.solved" : "div.outcome",
      outcomeSentences.map((text) => h("p", text)),
      result.status === "solved" && problem.route(result),
      result.budget.spent && tryInsteadButton(),
      say.isTooShallow(result) &&
        button(`Raise the limit to ${deeper}`, () => change({ limit: deeper, step: "last" }), { id: `${id}-deeper` }),
    );
  }

  /** Few students would reach the last of many thousand steps, so the earlier steps warn of the ending too. */
  const budgetWarning = () =>
    h(
      "p.note",
      `This search runs out of its budget at step ${number(run.length)}. `,
      button("See why", () => seek(run.length), { id: `${id}-why` }),
    );

  /** Each page of steps is a new search, which the time limit may stop sooner than it stopped the first. */
  function missingStep(isLast) {
    if (isLast) return { spoken: spokenOutcome, account: ending() };
    const text = `This time the search met the server's time limit before this step. Go back some steps. You can also ${problem.hardness.smaller}.`;
    return { spoken: text, account: h("div.outcome", h("p", text)) };
  }

  async function view(wanted) {
    const frame = await run.frame(wanted);
    const { step, round, isLast } = frame;
    const draw = () => picture.draw(frame);
    if (!step) return { draw, headline: "No step to show", ...missingStep(isLast) };
    if (frame.isReading) {
      const headline = `Step ${number(run.length)}: Follow the table from the start`;
      const account = [ending(), costTable(step, result.path, problem, { isFinished: true })];
      return { draw, headline, spoken: `${headline}. ${spokenOutcome}`, account };
    }
    const isRestart = round > 0 && rounds[round].first_step === step.number;
    const sentences = [
      isRestart && say.restart(result, round, problem),
      say.why(step, rule, problem),
      rule.backward && say.entry(step, problem),
      say.what(step, rule, rounds[round]?.bound, problem),
    ].filter(Boolean);
    const lists = rule.backward
      ? costTable(step, [], problem)
      : [openList(step, rule, problem), closedList(step, rule, problem)];
    const headline = `Step ${number(step.number)}: ${say.headline(step, rule, problem)}`;
    return {
      draw,
      headline,
      spoken: [`${headline}.`, ...sentences, isLast ? spokenOutcome : ""].join(" "),
      account: [
        isLast && ending(),
        h(
          "div.why",
          sentences.map((text) => h("p", text)),
        ),
        !isLast && result.budget.spent && budgetWarning(),
        round >= 0 && h("p.round", roundText(round)),
        problem.trail?.(step, frame),
        lists,
        rounds.length > 1 && roundButtons(round),
      ],
    };
  }

  const meanings = { depth: "depths", g: "g, the cost so far", h: "h, the estimate", f: "f = g + h" };
  const note = `Numbers are ${rule.backward ? "costs to go" : meanings[shownFigure(rule)]}.`;
  return { length: run.length, picture, key: problem.key?.(rule, note), result, view };
}

const OPEN_ROWS = 8;
const SETTLED_ROWS = 20;
const CLOSED_NAMES = 12;
const MEANINGS = { depth: "steps", g: "so far", h: "estimate", f: "g + h" };

/** The open list has a column only for the numbers that this strategy looks at. */
function figuresUsed(rule) {
  if (rule.figure === "f") return ["g", "h", "f"];
  return rule.bound === "f" ? ["depth", "g", "h", "f"] : [rule.figure];
}

const heading = (title, remark, kind = "") => h(`th.${kind}`, { scope: "col" }, title, remark && h("small", remark));

function openList(step, rule, problem) {
  const figures = figuresUsed(rule);
  function role(figure) {
    if (figure === rule.figure) return "decides";
    return figure === rule.bound ? "bounded" : "";
  }
  const nodes = step.open.slice(0, OPEN_ROWS);
  const row = (node, index) =>
    h(
      index ? "tr" : "tr.taken",
      h("th", { scope: "row" }, problem.cell(node)),
      figures.map((figure) => h(`td.${role(figure)}`, say.figureText(figure, node[figure], problem))),
    );
  const titles = figures.map((figure) => heading(figure, role(figure) || MEANINGS[figure], role(figure)));
  return table(
    `Open list (${number(step.open_size)}) as the step begins`,
    [heading(problem.stateTitle), ...titles],
    nodes.map(row),
    step.open_size - nodes.length,
  );
}

function closedList(step, rule, problem) {
  const names = step.closed.slice(-CLOSED_NAMES).map(problem.glyph ?? problem.state);
  return h(
    "p.closed-list",
    h("b", `${rule.bound ? "Path so far" : "Closed"} (${number(step.closed_size)}): `),
    step.closed_size > names.length && "… ",
    names.length ? names.map((name, at) => [at > 0 && (rule.bound ? " → " : " · "), name]) : "none",
  );
}

/** Dynamic programming's table. The settled states come first, and then those whose cost to go may still fall. */
function costTable(step, route, problem, { isFinished = false } = {}) {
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
