// A game's tree, with the values that have been backed up and the branches that were cut.
import { put, segment, svg } from "./dom.js";

const SIGNS = { at_least: "≥", at_most: "≤" };
export const valueText = ({ value, relation }) => `${SIGNS[relation] ?? ""}${value ?? ""}`.replace("-", "−");

/** Each position as its moves from the root, a level at a time. */
function positionsOf({ branching, depth }) {
  const levels = [[[]]];
  const moves = Array.from({ length: branching }, (_, index) => String(index + 1));
  while (levels.length <= depth) levels.push(levels.at(-1).flatMap((before) => moves.map((move) => [...before, move])));
  return levels;
}

/** A, B, C and so on, as in the textbooks. Leaves have no names. */
export function namesOf(result) {
  const inner = positionsOf(result).slice(0, -1).flat();
  return new Map(inner.map((moves, at) => [String(moves), at < 26 ? String.fromCharCode(65 + at) : `Z${at - 25}`]));
}

export function treePicture(result) {
  const [levels, names] = [positionsOf(result), namesOf(result)];
  const places = new Map(
    levels.flatMap((level, depth) =>
      level.map((moves, at) => [String(moves), [((at + 0.5) / level.length) * 100, 12 + (depth / result.depth) * 80]]),
    ),
  );
  const element = svg("svg.game-tree", {
    role: "img",
    "aria-label": `A game tree whose leaves are ${result.leaves.join(", ")}`,
    style: { "--leaves": result.leaves.length },
  });

  function draw(steps) {
    const now = steps.at(-1);
    const latest = new Map(steps.map((step) => [String(step.moves), step]));
    const cuts = steps.flatMap((step) => step.cut.map((move) => [...step.moves, move]));
    const leadsTo = (moves, later) => moves.every((move, at) => move === later[at]);
    const isCut = (moves) => cuts.some((cut) => leadsTo(cut, moves));
    const isOver = steps.length === result.trace.length;

    function branch(moves) {
      const ends = [places.get(String(moves.slice(0, -1))), places.get(String(moves))];
      if (isOver && String(moves) === String(result.move)) return segment("route", ...ends);
      if (leadsTo(moves, now.moves)) return segment("path", ...ends);
      if (!isCut(moves)) return segment(latest.has(String(moves)) ? "tree" : "road", ...ends);
      const [x, y] = [0, 1].map((axis) => `${(ends[0][axis] + 2 * ends[1][axis]) / 3}%`);
      return [segment("cut", ...ends), !isCut(moves.slice(0, -1)) && svg("text.cross", { x, y, dy: 6 }, "✕")];
    }

    function position(moves, at) {
      const [step, [x, y]] = [latest.get(String(moves)), places.get(String(moves))];
      const isLeft = step && step.relation !== "so_far";
      const kind = step === now ? "taken" : isLeft ? "closed" : step ? "open" : isCut(moves) ? "dropped" : "";
      const frame = (...parts) => svg(`svg.state.${kind}`, { x: `${x}%`, y: `${y}%` }, parts);
      if (moves.length === result.depth) {
        const box = svg("rect", { x: -10, y: -12, width: 20, height: 24, rx: 3 });
        return frame(box, svg("text.value", { dy: 4 }, valueText({ value: result.leaves[at] })));
      }
      const isMax = moves.length % 2 === 0;
      return frame(
        svg("polygon", { points: isMax ? "0,-24 21,12 -21,12" : "0,24 21,-12 -21,-12" }),
        step && svg("text.value", { dy: isMax ? 7 : 2 }, valueText(step)),
        svg("text.name", { x: isMax ? -15 : -14, y: isMax ? -10 : 20 }, names.get(String(moves))),
      );
    }

    put(
      element,
      levels.slice(1).flat().map(branch),
      levels.map((level) => level.map(position)),
    );
  }
  return { element, draw };
}
