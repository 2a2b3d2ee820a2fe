// What a frame says of each state, for the pictures that show many states at once.

/** The figure that is written beside a state. */
export const shownFigure = (rule) => (rule.bound === "f" ? "f" : rule.figure);

/** By point, as "x,y": its `kind`, the figure to write there, and the point of its parent. */
export function marksOf({ step, footprints, isReading }, rule) {
  const marks = new Map();
  const mark = (kind) => (node) => marks.set(String(node.at), { kind, at: node.at, value: node[shownFigure(rule)] });
  // A search in rounds forgets where it has been.
  for (const { at, value } of footprints)
    marks.set(String(at), rule.bound ? { kind: "forgotten", at } : { kind: "closed", at, value });
  if (!step || isReading) return marks;
  const placed = (nodes) => nodes.filter((node) => node.at);
  placed(step.open).toReversed().forEach(mark("open"));
  if (rule.bound) placed(step.path).forEach(mark("closed"));
  const fated = (...fates) => placed(step.successors).filter((node) => fates.includes(node.fate));
  fated("over_bound").forEach(mark("dropped"));
  fated("added", "cheaper").forEach(mark("new"));
  placed(step.open.slice(0, 1)).forEach(mark("taken"));
  return marks;
}

/** The states that lead to the one that is taken; at the end, the solution's. */
export function wayOf({ step, isSolved }, { path, rule }) {
  if (isSolved) return { title: "The solution", states: path };
  const states = step?.path.map((node) => node.state) ?? [];
  return rule.backward
    ? { title: "The way on from here", states: states.reverse() }
    : { title: "The way here", states };
}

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

export function keyOf(rule) {
  const common = { taken: rule.backward ? "settled now" : "taken now", new: "just opened", open: "open" };
  if (!rule.bound) return { ...common, closed: rule.backward ? "settled" : "closed", route: "route" };
  const dropped = rule.bound === "f" && { dropped: "over the bound" };
  return { ...common, closed: "on the path", ...dropped, forgotten: "seen and forgotten", route: "route" };
}
