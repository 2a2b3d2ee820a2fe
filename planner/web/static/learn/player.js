// The stage shows one strategy, or two side by side. The player's buttons and keys move them through their steps.
import { noteStep } from "./address.js";
import { $, announce, h, keepingFocus, put } from "./dom.js";
import { number } from "./format.js";

const REASONS_HEIGHT = 110; // pixels
let staged = [];

const chooses = (strategy) => h("p.chooses", strategy.chooses, " ", h("i", strategy.promise));

/** Scrolls the step's reasons out from under the player, as far as that leaves the picture in view. */
function revealReasons() {
  const box = (selector) => $(selector).getBoundingClientRect();
  const hidden = Math.min(box(".headline").bottom + REASONS_HEIGHT - box("#player").top, box(".picture").top - 4);
  if (hidden > 0) scrollBy(0, hidden);
}

export function clearStage() {
  for (const panel of staged) panel.picture.remove?.();
  staged = [];
  put($("#stage"));
}

/** Each panel has its `strategy`. `isCurrent()` says whether the address is still the one that they are for. */
export function showPanels(panels, firstStep, isCurrent, onFailure) {
  const parts = panels.map(() => ({ headline: h("p.headline"), account: h("div") }));
  const figure = ({ strategy, picture, key }) =>
    h(
      "section.figure",
      { "aria-label": strategy.name },
      h("h2", strategy.name),
      chooses(strategy),
      h("div.picture", picture.element),
      h("div.key", key),
    );
  const account = ({ strategy }, index) =>
    h(
      "section.account",
      { "aria-label": `The step of ${strategy.name}` },
      panels.length > 1 && h("div.again", h("h2", strategy.name), chooses(strategy)),
      parts[index].headline,
      parts[index].account,
    );
  let latest;
  let isRevealed = false;

  /** Two runs are drawn together, once both have their step. */
  async function show(step, isPlaying) {
    latest = step;
    $("main").ariaBusy = true;
    try {
      const views = await Promise.all(panels.map((panel) => panel.view(step)));
      if (latest !== step || !isCurrent()) return;
      keepingFocus(() => {
        if (staged !== panels) mount();
        else if (!isRevealed) reveal();
        for (const [index, view] of views.entries()) {
          view.draw();
          put(parts[index].headline, view.headline);
          put(parts[index].account, view.account);
        }
      });
      if (!isPlaying) noteStep(step);
      const spoken = (view, index) => `${panels[index].strategy.name}. ${isPlaying ? view.headline : view.spoken}`;
      announce(views.map(spoken).join(" "));
    } catch (error) {
      onFailure(error);
    }
    $("main").ariaBusy = false;
  }

  /** Only once, so that the student can scroll away while it plays. */
  function reveal() {
    isRevealed = true;
    revealReasons();
  }

  function mount() {
    clearStage();
    staged = panels;
    put($("#stage"), panels.map(figure), panels.map(account)).className = panels.length > 1 ? "pair" : "single";
  }

  return startPlayer(Math.max(1, ...panels.map((panel) => panel.length)), firstStep, show);
}

const KEYS = { ArrowLeft: "#back", ArrowRight: "#next", Home: "#first", End: "#last" };
const MOST_FRAMES = 400; // of a whole run at the fastest pace, which skips steps to keep to that
let [step, length, show, timer, isPlaying] = [1, 1, null, null, false];

/** `onStep(step, isPlaying)` draws a step, and resolves when it has. */
function startPlayer(steps, first, onStep) {
  [length, show] = [steps, onStep];
  $("#slider").max = length;
  $("#player").hidden = false;
  return seek(first);
}

export function stopPlayer() {
  setPlaying(false);
  show = null;
}

export function seek(wanted) {
  setPlaying(false);
  return moveTo(wanted);
}

function moveTo(wanted) {
  step = Math.max(1, Math.min(wanted, length));
  $("#slider").value = step;
  $("#count").textContent = `${number(step)} / ${number(length)}`;
  if (step === length) setPlaying(false);
  return show?.(step, isPlaying);
}

function setPlaying(playing) {
  clearTimeout(timer);
  isPlaying = playing;
  $("#play").textContent = playing ? "Pause" : "Play";
}

async function playFrom(wanted) {
  await moveTo(wanted);
  const pace = $("#pace");
  const stride = pace.selectedIndex === pace.length - 1 ? Math.ceil(length / MOST_FRAMES) : 1;
  clearTimeout(timer);
  if (isPlaying) timer = setTimeout(() => playFrom(step + stride), Number(pace.value));
}

$("#play").onclick = () => {
  if (isPlaying) return seek(step);
  setPlaying(true);
  playFrom(step === length ? 1 : step + 1);
};
$("#first").onclick = () => seek(1);
$("#back").onclick = () => seek(step - 1);
$("#next").onclick = () => seek(step + 1);
$("#last").onclick = () => seek(length);
$("#slider").oninput = (event) => seek(event.target.valueAsNumber);

addEventListener("keydown", (event) => {
  const isTaken = event.target.closest("input, select, [tabindex]") || event.altKey || event.ctrlKey || event.metaKey;
  if (isTaken || !(event.key in KEYS) || !show) return;
  event.preventDefault();
  $(KEYS[event.key]).click();
});
