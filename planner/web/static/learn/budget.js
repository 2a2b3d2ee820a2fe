// Explains a search that ran out of its budget: which limit it met, why its strategy meets that limit on this
// problem, and what to try instead.
//
// Each problem supplies `hardness`, whose sentences say what is particular to it:
//   states     why it has many states
//   paths      why many paths lead to the same state
//   heuristic  what its h leaves out, and what a better one would do
//   smaller    how to make it easier, worded to follow "You can also"
import { number, plural } from "./format.js";
import { STRATEGIES } from "./strategies.js";

// For each strategy: why it spends so much, which part of `hardness` makes that worse, and which strategy to try.
const CAUSES = {
  bfs: {
    why: "It has no heuristic, so it expands every state that is fewer steps away than the goal.",
    worsenedBy: "states",
    instead: "astar",
  },
  ucs: {
    why: "It has no heuristic, so it expands every state that is cheaper to reach than the goal.",
    worsenedBy: "states",
    instead: "astar",
  },
  dfs: {
    why: "It follows one path as far as it goes, and nothing steers that path towards the goal.",
    worsenedBy: "states",
    instead: "astar",
  },
  dp: {
    why: "It must list every state before it can fill in its table, however near the goal is.",
    worsenedBy: "states",
    instead: "astar",
  },
  dls: {
    why: "It remembers only its current path, so it expands a state again for every path that leads there.",
    worsenedBy: "paths",
    instead: "astar",
  },
  ids: {
    why: "It remembers only its current path, so it expands a state again for every path that leads there, and again in every round.",
    worsenedBy: "paths",
    instead: "astar",
  },
  idastar: {
    why: "It remembers only its current path, so it expands a state again for every path within the bound, and again each time the bound rises.",
    worsenedBy: "paths",
    instead: "astar",
  },
  astar: {
    why: "It must expand every state whose f is below the cheapest route's cost. Here h is too far below the true cost to rule out enough of them.",
    worsenedBy: "states",
    instead: "greedy",
  },
  greedy: {
    why: "It trusts h alone, and here h leads it among many states that only look near the goal.",
    worsenedBy: "states",
    instead: "astar",
  },
};
const WHY_INSTEAD = {
  astar: "which remembers where it has been and weighs the cost so far against a heuristic",
  greedy: "which is often far quicker but may find a dearer route",
};

/** Names the limit that was met. `budget` has `nodes` and `seconds`, and null stands for no limit. */
export function limitMet(generated, budget) {
  if (budget.nodes !== null && generated >= budget.nodes) {
    return `the limit of ${number(Math.round(budget.nodes))} generated nodes`;
  }
  return `the time limit of ${plural(Number(budget.seconds.toPrecision(2)), "second")}`;
}

export function whyBudgetRanOut(algorithm, problem) {
  const { why, worsenedBy } = CAUSES[algorithm];
  return `${why} ${problem.hardness[worsenedBy]}`;
}

export const usesHeuristic = (algorithm) => ["astar", "idastar", "greedy"].includes(algorithm);

export const strategyToTry = (algorithm) => CAUSES[algorithm].instead;

export function whatToTry(algorithm, problem) {
  const other = strategyToTry(algorithm);
  const advice = `Try ${STRATEGIES[other].name}, ${WHY_INSTEAD[other]}. You can also ${problem.hardness.smaller}.`;
  return usesHeuristic(algorithm) ? `${advice} ${problem.hardness.heuristic}` : advice;
}

/** In a comparison the server splits one search's budget evenly between the strategies. */
export function shareOf(budget, strategyCount) {
  const share = (limit) => (limit === null ? null : limit / strategyCount);
  return { nodes: share(budget.nodes), seconds: share(budget.seconds) };
}

/**
 * Whether a row of a comparison ran out of its `share`. The row says only "cutoff", which for depth-limited search
 * may also mean the depth limit, so there its counts decide. The share of time is known only roughly, since it comes
 * from another request.
 */
export function ranOutOfShare(trial, share) {
  if (trial.status !== "cutoff") return false;
  if (trial.algorithm !== "dls") return true;
  return trial.generated >= (share.nodes ?? Infinity) || trial.seconds >= 0.9 * (share.seconds ?? Infinity);
}
