// Puts each step of a search into sentences. `rule` says how the strategy chooses a node, and `problem` supplies the
// words for states and costs.
import { limitMet } from "./budget.js";
import { listed, number, plural } from "./format.js";
import { shownFigure } from "./marks.js";

const MOST_NAMED = 4; // a sentence names this many successors at most

export const figureText = (figure, value, problem) => (figure === "depth" ? number(value) : problem.figure(value));

export const headline = (step, rule, problem) =>
  `${rule.backward ? "Settle" : "Take"} ${problem.state(step.open[0].state)}`;

/** Why this node was taken, and not another open one. */
export function why(step, rule, problem) {
  const [taken, second] = step.open;
  const value = (node, figure = rule.figure) => figureText(figure, node[figure], problem);
  if (taken.parent === null) {
    return rule.backward ? "It is a goal, so nothing is left to pay: the table starts here." : "It is the start.";
  }
  let own = `${rule.figure} = ${value(taken)}`;
  if (rule.backward) own = `cost to go of ${value(taken)}`;
  else if (rule.figure === "depth") own = `depth ${value(taken)}`;
  else if (rule.figure === "f") own = `f = ${value(taken, "g")} + ${value(taken, "h")} = ${value(taken)}`;
  if (step.reason === "only") return `It is the only open node, with ${rule.backward ? "a " : ""}${own}.`;
  const other = problem.state(second.state);
  const best =
    rule.figure === "depth"
      ? `It is the ${rule.highest ? "deepest" : "shallowest"} open node, at ${own}`
      : `Its ${own} is the lowest of the open nodes`;
  return {
    best: `${best}. The runner-up is ${other}, with ${value(second)}.`,
    lower_h: `${best}. It ties with ${other}, and the lower h wins: ${value(taken, "h")} against ${value(second, "h")}.`,
    older: `${best}. It ties with ${other}, and was added first.`,
  }[step.reason];
}

/** For dynamic programming: how the settled state's cost to go adds up, which is Bellman's equation. */
export function entry({ open: [taken], path }, { figure, state }) {
  const next = path.at(-2);
  return (
    next &&
    `That is ${figure(taken.g - next.g)} to ${state(next.state)}, plus the table's ${figure(next.g)} from there.`
  );
}

/** What the step did with the node, and what became of its successors. */
export function what(step, rule, bound, problem) {
  if (step.ending === "goal") return "It is the goal, so the search stops.";
  if (step.ending === "at_limit") return `It is at the depth limit of ${bound}, so it is not expanded.`;
  if (step.ending === "cutoff") return "The budget is spent, so it is not expanded.";
  if (!step.successor_count) return "It leads nowhere.";

  const shown = shownFigure(rule);
  const named = (node) => problem.state(node.state);
  const valued = (node) =>
    shown === "depth"
      ? named(node)
      : `${named(node)} at ${rule.backward ? "" : `${shown} = `}${problem.figure(node[shown])}`;
  function sentence(fate, name, words) {
    const nodes = step.successors.filter((node) => node.fate === fate);
    const names =
      nodes.length > MOST_NAMED
        ? [...nodes.slice(0, MOST_NAMED - 1).map(name), `${nodes.length - MOST_NAMED + 1} more`]
        : nodes.map(name);
    return nodes.length > 0 && words(listed(names));
  }
  return [
    sentence("added", valued, (names) =>
      rule.backward ? `It gives a first entry to ${names}.` : `It opens ${names}.`,
    ),
    sentence("cheaper", valued, (names) => `It gives a cheaper way ${rule.backward ? "from" : "to"} ${names}.`),
    sentence("over_bound", valued, (names) => `Over the bound of ${problem.figure(bound)}, so dropped: ${names}.`),
    sentence("on_path", named, (names) => `Already on this path: ${names}.`),
    sentence("known", named, (names) => (rule.backward ? `No gain for ${names}.` : `Reached before: ${names}.`)),
    step.successor_count > step.successors.length && `It has ${step.successor_count} successors in all.`,
  ]
    .filter(Boolean)
    .join(" ");
}

export const boundText = (rule, bound, problem) =>
  rule.bound === "depth" ? `depth limit ${bound}` : `bound f ≤ ${problem.cost(bound)}`;

/** Why the search starts again. This is said at the first step of each round after the first. */
export function restart(result, round, problem) {
  const [before, now] = [result.rounds[round - 1].bound, result.rounds[round].bound];
  return result.rule.bound === "depth"
    ? `No goal lay within depth ${before}, so it forgets everything and starts again with a limit of ${now}.`
    : `No goal lay within f ≤ ${problem.figure(before)}, so it starts again. The new bound, ${problem.figure(now)}, is the lowest f that it dropped.`;
}

export function outcome(result, problem) {
  const { budget, rule } = result;
  const work = `${plural(result.expanded, "node")} expanded, and at most ${number(result.memory)} held at once.`;
  if (result.status === "solved") {
    const found = rule.backward ? "The table is complete. Following it from the start gives" : "Found";
    return `${found} ${problem.solution(result)}. ${work}`;
  }
  if (result.status === "exhausted") return `There is no route: nothing that can be reached is a goal. ${work}`;
  if (isTooShallow(result)) {
    return `No route within the depth limit of ${result.rounds[0].bound}. Some paths were cut off there, so a goal may lie deeper. ${work}`;
  }
  const stage = rule.backward ? "before its table was complete" : "before it found a route";
  return `Stopped ${stage}: it met ${limitMet(result.generated, budget)} that this server sets. ${work}`;
}

export const isTooShallow = (result) => result.status === "cutoff" && !result.budget.spent;

export const fateLabel = (node) =>
  ({
    added: "opened",
    cheaper: "cheaper way",
    known: "seen before",
    on_path: "on the path",
    over_bound: "over the bound",
  })[node.fate];
