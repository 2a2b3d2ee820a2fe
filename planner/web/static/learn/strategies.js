// The description of each strategy: how it `chooses` a node, and what it promises about the route that it finds.

export const STRATEGIES = {
  bfs: {
    name: "Breadth-first",
    chooses: "Takes the shallowest node, so it finishes one depth before the next. It counts steps and ignores costs.",
    promise: "Finds the fewest steps, which need not be the lowest cost.",
  },
  dfs: {
    name: "Depth-first",
    chooses: "Takes the deepest node, so it follows one path as far as it goes and backs up only at a dead end.",
    promise: "Finds some route, often a long one.",
  },
  dls: {
    name: "Depth-limited",
    chooses: "Takes the deepest node, but never expands one at the depth limit. It remembers only the path it is on.",
    promise: "Misses every goal that lies deeper than the limit.",
  },
  ids: {
    name: "Iterative deepening",
    chooses: "Searches depth-first with a depth limit of 0, then 1, then 2, and starts afresh in each round.",
    promise: "Finds the fewest steps in little memory, and pays by repeating its work.",
  },
  ucs: {
    name: "Uniform-cost",
    chooses:
      "Takes the node with the lowest cost so far, g. It has no idea where the goal is, so it spreads all round.",
    promise: "Finds the cheapest route.",
  },
  greedy: {
    name: "Greedy best-first",
    chooses: "Takes the node that looks nearest to the goal: the lowest estimate h. It ignores what the way has cost.",
    promise: "Often quick, and easily fooled.",
  },
  astar: {
    name: "A*",
    chooses: "Takes the node with the lowest f = g + h: the cost so far plus an estimate of the rest.",
    promise: "Finds the cheapest route, as long as h never overestimates.",
  },
  idastar: {
    name: "IDA*",
    chooses:
      "Searches depth-first, and drops each node whose f = g + h is over a bound. The next round starts afresh, with the lowest dropped f as its bound.",
    promise: "Finds the cheapest route like A*, in little memory.",
  },
  dp: {
    name: "Dynamic programming",
    chooses:
      "Lists every state, then fills a table of costs to go, backward from the goal: a state's entry is the least of a step's cost plus the entry where that step leads.",
    promise: "Gives the cheapest route from every state at once.",
  },
};
