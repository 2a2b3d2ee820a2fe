// The teaching page starts here. Whenever the address changes, `render` fills in the form, runs the searches and
// shows them.
//
// Each tab is a file in problems/, which exports an object with:
//   title, strategies  the tab's name, and the strategies that it offers
//   defaults           every parameter that it reads from the address, with its usual value
//   tries, kept        the links under "Things to try", and the parameters that those links leave as they are
//   fields(state)      its own part of the form
//   open(state)        a lesson: `panel` runs one strategy, and `about` gives the text below the stage
import { change, current, link, pick, visit } from "./address.js";
import { Mistake } from "./api.js";
import { $, button, h, put } from "./dom.js";
import { fillForm, numberInput, select } from "./form.js";
import { listed } from "./format.js";
import { clearStage, seek, showPanels, stopPlayer } from "./player.js";
import { game } from "./problems/game.js";
import { journey } from "./problems/journey.js";
import { maze } from "./problems/maze.js";
import { missionaries } from "./problems/missionaries.js";
import { puzzle } from "./problems/puzzle.js";
import { romania } from "./problems/romania.js";

const PROBLEMS = { romania, maze, puzzle, missionaries, game, journey };
// Every tab accepts these parameters. The page ignores `lang`, but links from the planner carry it.
const COMMON_PARAMETERS = ["problem", "versus", "step", "lang"];
const HOW_TO_READ =
  "A node is a state with the path that led to it. Open nodes wait their turn. Each step takes one, tests whether it is the goal, and otherwise expands it: its successors join the open list, and it is closed. Strategies differ in which node they take. A long search is fetched in parts, and every step of it can be shown; the fast pace skips some.";
let renders = 0; // counted, so that a slow answer for an earlier address can be ignored

/** `target()` gives the state to go to. It is called again at the click, when a field may just have been changed. */
function inPageLink(text, target, attributes = {}) {
  function onclick(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    visit(target());
    scrollTo(0, 0);
  }
  return h("a", { href: link(target()), onclick, ...attributes }, text);
}

/** Looks up `key`, the value of the parameter `name`, in `entries`. An unknown key is a mistake in the address. */
function chosen(name, key, entries) {
  if (Object.hasOwn(entries, key)) return { key, ...entries[key] };
  const message = `The address has ${name}=${key}, which is not one of ${Object.keys(entries).join(", ")}.`;
  throw new Mistake(message, [{ text: `Leave ${name} out`, changes: { [name]: null } }]);
}

function firstStep({ step = "1" }) {
  if (step === "last") return Infinity;
  if (/^[1-9]\d*$/.test(step)) return Number(step);
  throw new Mistake(`The address has step=${step}, but a step is a number from 1, or last.`, [
    { text: "Leave step out", changes: { step: null } },
  ]);
}

function strategyFields(problem, state) {
  const names = Object.fromEntries(Object.entries(problem.strategies).map(([key, { name }]) => [key, name]));
  return [
    select("Strategy", "algorithm", state.algorithm, names),
    select("Side by side with", "versus", state.versus, { none: "Nothing", ...names }),
    [state.algorithm, state.versus].includes("dls") &&
      state.limit &&
      numberInput("Depth limit", "limit", state.limit, 0),
  ];
}

function unusedNote(problem, given) {
  const unused = Object.keys(given).filter(
    (name) => !COMMON_PARAMETERS.includes(name) && !Object.hasOwn(problem.defaults, name),
  );
  return (
    unused.length > 0 &&
    h("p.note", `This problem does not use ${listed(unused.map((name) => `${name}=${given[name]}`))} from the address.`)
  );
}

function showFailure(error) {
  if (!(error instanceof Mistake)) console.error(error);
  const fixes = error.fixes?.map(({ text, changes }) => button(text, () => change(changes))) ?? [
    button("Try again", render),
  ];
  const message = error instanceof Mistake ? error.message : "The server did not answer.";
  put($("#messages"), h("div.note.mistake", h("p", message), fixes, button("Start afresh", startAfresh)));
  stopPlayer();
  clearStage();
  put($("#about"));
  $("#player").hidden = true;
  $("main").ariaBusy = false;
}

function startAfresh() {
  const { problem } = current();
  visit(Object.hasOwn(PROBLEMS, problem) ? { problem } : {});
}

function showAbout(problem, { topics, comparison }) {
  const kept = () => ({ problem: problem.key, ...pick(current(), problem.kept ?? []) });
  const tries = Object.entries(problem.tries).map(([text, changes]) =>
    h(
      "li",
      inPageLink(text, () => ({ ...kept(), ...changes })),
    ),
  );
  const all = { ...topics, "Things to try": h("ul.tries", tries) };
  // The game tree has neither an open list nor a comparison.
  if (comparison) all["How to read it"] = HOW_TO_READ;
  const topic = ([title, body]) => h("section", h("h2", title), typeof body === "string" ? h("p", body) : body);
  put($("#about"), Object.entries(all).map(topic), comparison);
}

async function showProblem(given, isCurrent) {
  const problem = chosen("problem", given.problem ?? "romania", PROBLEMS);
  const state = { versus: "none", ...problem.defaults, ...given };
  const fields = await problem.fields(state);
  if (!isCurrent()) return;
  document.title = `${problem.title} · How it searches`;
  fillForm($("#setup"), problem.key, [strategyFields(problem, state), fields]);

  const sides = state.versus === "none" ? ["algorithm"] : ["algorithm", "versus"];
  const strategies = sides.map((side) => chosen(side, state[side], problem.strategies));
  const step = firstStep(given);
  const lesson = await problem.open(state);
  const open = async (strategy, index) => ({
    strategy,
    ...(await lesson.panel(strategy, { limit: state.limit, seek, id: sides[index] })),
  });
  const panels = await Promise.all(strategies.map(open));
  if (!isCurrent()) return;
  put($("#messages"), unusedNote(problem, given));
  showAbout(problem, lesson.about(panels, state.limit));
  await showPanels(panels, step, isCurrent, (error) => isCurrent() && showFailure(error));
}

async function render() {
  const given = current();
  const thisRender = ++renders;
  const isCurrent = () => thisRender === renders;
  for (const key of Object.keys(PROBLEMS)) {
    $(`#tab-${key}`).ariaCurrent = key === (given.problem ?? "romania") ? "page" : null;
  }
  $("main").ariaBusy = true;
  stopPlayer();
  await showProblem(given, isCurrent).catch((error) => isCurrent() && showFailure(error));
}

const tab = ([key, { title }]) => inPageLink(title, () => ({ problem: key }), { id: `tab-${key}` });
put($("#problems"), Object.entries(PROBLEMS).map(tab));
$("#setup").onsubmit = (event) => event.preventDefault();
for (const event of ["popstate", "visit"]) addEventListener(event, render);
render();
