// One strategy on a problem of paths: its picture, and its account of each step.
import { change } from "./address.js";
import { button, h } from "./dom.js";
import { number } from "./format.js";
import { shownFigure } from "./marks.js";
import * as say from "./narration.js";
import { openRun } from "./run.js";
import { closedList, costTable, openList } from "./table.js";

const MOST_ROUNDS = 60; // to offer as buttons

/** `problem` has the request, the picture and the words for its states and costs. */
export async function pathPanel(problem, strategy, { limit, seek, id }) {
  const parameters = { ...problem.parameters, algorithm: strategy.key, limit, ...strategy.parameters };
  const run = await openRun(problem.path, parameters);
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

  function ending() {
    const deeper = rounds[0]?.bound + 1;
    return h(
      result.status === "solved" ? "div.outcome.solved" : "div.outcome",
      h("p", say.outcome(result, problem)),
      result.status === "solved" && problem.route(result),
      say.isTooShallow(result) &&
        button(`Raise the limit to ${deeper}`, () => change({ limit: deeper, step: "last" }), { id: `${id}-deeper` }),
    );
  }

  async function view(wanted) {
    const frame = await run.frame(wanted);
    const { step, round, isLast } = frame;
    const draw = () => picture.draw(frame);
    if (!step) {
      const text = isLast ? say.outcome(result, problem) : "This time the server's budget ran out before this step.";
      return { draw, headline: "No step to show", spoken: text, account: h("div.outcome", h("p", text)) };
    }
    if (frame.isReading) {
      const headline = `Step ${number(run.length)}: Follow the table from the start`;
      const account = [ending(), costTable(step, result.path, problem, { isFinished: true })];
      return { draw, headline, spoken: `${headline}. ${say.outcome(result, problem)}`, account };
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
      spoken: [`${headline}.`, ...sentences, isLast ? say.outcome(result, problem) : ""].join(" "),
      account: [
        isLast && ending(),
        h(
          "div.why",
          sentences.map((text) => h("p", text)),
        ),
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
