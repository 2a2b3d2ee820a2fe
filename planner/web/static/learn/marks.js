// Turns a frame (see `openRun` in path-search.js) into what the pictures draw: a mark for each state, the lines
// between states, and a legend.

/** Which number a picture writes on a state: "depth", "g", "h" or "f". IDA* orders by depth, but f tells more. */
export const shownFigure = (rule) => (rule.bound === "f" ? "f" : rule.figure);

/** Maps each position "x,y" to its mark: {kind, at, value}. A later mark replaces an earlier one at that position. */
export function marksOf({ step, footprints, isReading }, rule) {
  const marks = new Map();
  const mark = (kind) => (node) => marks.set(String(node.at), { kind, at: node.at, value: node[shownFigure(rule)] });
  for (const { at, value } of footprints) {
    // The strategies with a bound (depth-limited, iterative deepening and IDA*) keep no closed list.
    marks.set(String(at), rule.bound ? { kind: "forgotten", at } : { kind: "closed", at, value });
  }
  if (!step || isReading) return marks;
  const placed = (nodes) => nodes.filter((node) => node.at);
  // The open list is marked from its end, so that the best node at a position is the one that shows.
  placed(step.open).toReversed().forEach(mark("open"));
  if (rule.bound) placed(step.path).forEach(mark("closed"));
  const fated = (...fates) => placed(step.successors).filter((node) => fates.includes(node.fate));
  fated("over_bound").forEach(mark("dropped"));
  fated("added", "cheaper").forEach(mark("new"));
  placed(step.open.slice(0, 1)).forEach(mark("taken"));
  return marks;
}

/** The path to the node that this step takes, with a title for it. After the last step, it is the solution. */
export function wayOf({ step, isSolved }, { path, rule }) {
  if (isSolved) return { title: "The solution", states: path };
  const states = step?.path.map((node) => node.state) ?? [];
  return rule.backward
    ? { title: "The way on from here", states: states.reverse() }
    : { title: "The way here", states };
}

/** [a, b, c] gives [[a, b], [b, c]]. */
export const pairs = (items) => items.slice(1).map((item, index) => [items[index], item]);

/** The lines to draw, each as {kind, from, to}: the search tree, the newly opened nodes, and the path to this node. */
export function branchesOf({ step, footprints, isSolved }, rule) {
  const branches = [];
  if (!rule.bound) {
    for (const { parent_at, at } of footprints) branches.push({ kind: "tree", from: parent_at, to: at });
  }
  for (const { fate, at } of step?.successors ?? []) {
    if (fate === "added" || fate === "cheaper") branches.push({ kind: "new", from: step.open[0].at, to: at });
  }
  if (step && !isSolved) {
    for (const [parent, child] of pairs(step.path)) branches.push({ kind: "path", from: parent.at, to: child.at });
  }
  // The start has no parent, and a stop may have no position.
  return branches.filter(({ from, to }) => from && to);
}

/** The legend: each kind of mark that this strategy makes, with its meaning. */
export function keyOf(rule) {
  const common = { taken: rule.backward ? "settled now" : "taken now", new: "just opened", open: "open" };
  if (!rule.bound) return { ...common, closed: rule.backward ? "settled" : "closed", route: "route" };
  const dropped = rule.bound === "f" && { dropped: "over the bound" };
  return { ...common, closed: "on the path", ...dropped, forgotten: "seen and forgotten", route: "route" };
}
