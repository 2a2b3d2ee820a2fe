// Minimax or alpha-beta on a game's tree: its picture, and its account of each step.
import { ask } from "./api.js";
import { h, legend } from "./dom.js";
import { listed, plural } from "./format.js";
import { namesOf, treePicture, valueText } from "./game-tree.js";
import { table } from "./table.js";

const KEY = { taken: "here now", open: "on the path", closed: "finished", dropped: "cut: never looked at" };

export async function gamePanel(parameters) {
  const result = await ask("game-tree", parameters);
  const { trace } = result;
  const [names, picture] = [namesOf(result), treePicture(result)];
  const name = (moves) => names.get(String(moves));
  const bounds = ({ alpha, beta }) => [alpha ?? "−∞", beta ?? "+∞"];
  const prunes = parameters.algorithm === "alphabeta";

  function entering(step) {
    const aim =
      step.player === "max"
        ? "MAX moves here, and wants the highest value."
        : "MIN moves here, and wants the lowest value.";
    const [alpha, beta] = bounds(step);
    return [
      `Enter ${name(step.moves)}`,
      aim,
      prunes && `It inherits α = ${alpha} and β = ${beta}: only a value between them can matter.`,
    ];
  }

  function backingUp(step) {
    const [here, isMax, [alpha, beta]] = [name(step.moves), step.player === "max", bounds(step)];
    const gain = step.improved
      ? `That is the ${isMax ? "highest" : "lowest"} so far, so ${step.player.toUpperCase()} keeps it.`
      : `${step.player.toUpperCase()} keeps ${step.value}, which is no ${isMax ? "lower" : "higher"}.`;
    const refuted = isMax
      ? `${here} is worth at least ${step.value}, but MIN can already hold MAX to β = ${beta} elsewhere, so will not come here.`
      : `${here} is worth at most ${step.value}, but MAX is already sure of α = ${alpha} elsewhere, so will not come here.`;
    const worth = { exact: "exactly", at_least: "at least", at_most: "at most" }[step.relation];
    const end = step.cut.length
      ? `Cut: ${refuted} That saves searching ${plural(step.cut.length, "move")}.`
      : worth && `${here} has no more moves, and is worth ${worth} ${step.value}.`;
    return [
      step.cut.length ? `Cut at ${here}` : `Back up to ${here}`,
      `The move just searched gives ${step.offered}. ${gain}`,
      end,
    ];
  }

  const scoring = (step) => ["Score a leaf", `The game ends here, and MAX gains ${step.value}.`];

  function pathTable(steps) {
    const { moves } = steps.at(-1);
    const latest = new Map(steps.map((step) => [String(step.moves), step]));
    const path = [[], ...moves.map((_, at) => moves.slice(0, at + 1))]
      .filter(name)
      .map((each) => latest.get(String(each)));
    const titles = ["position", "player", "best so far", ...(prunes ? ["α", "β"] : [])];
    const row = (step) =>
      h(
        step === steps.at(-1) ? "tr.taken" : "tr",
        h("th", { scope: "row" }, name(step.moves)),
        [step.player.toUpperCase(), valueText(step) || "none", ...(prunes ? bounds(step) : [])].map((cell) =>
          h("td", String(cell)),
        ),
      );
    return table(
      "The path from the root",
      titles.map((title) => h("th", { scope: "col" }, title)),
      path.map(row),
    );
  }

  const scored = trace.filter((step) => step.event === "leaf").length;
  const target = name([result.move]) ?? "a leaf";
  const outcome = `MAX's best is move ${result.move}, to ${target}, worth ${result.value}. ${listed([
    `It scored ${scored} of the ${result.leaves.length} leaves`,
    `visited ${plural(result.nodes, "position")}`,
  ])}.`;

  async function view(wanted) {
    const steps = trace.slice(0, wanted);
    const [step, isLast] = [steps.at(-1), wanted >= trace.length];
    const [title, ...sentences] = { enter: entering, leaf: scoring, back_up: backingUp }
      [step.event](step)
      .filter(Boolean);
    const headline = `Step ${steps.length}: ${title}`;
    return {
      draw: () => picture.draw(steps),
      headline,
      spoken: [`${headline}.`, ...sentences, isLast ? outcome : ""].join(" "),
      account: [
        isLast && h("div.outcome.solved", h("p", outcome)),
        h(
          "div.why",
          sentences.map((text) => h("p", text)),
        ),
        pathTable(steps),
      ],
    };
  }
  return { length: trace.length, picture, key: [legend(KEY), h("p.small", "▲ is MAX's move, and ▼ MIN's.")], view };
}
