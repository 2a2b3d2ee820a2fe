// The stage shows one strategy, or two side by side. The player's buttons and keys move them through their steps.
import { noteStep } from "./address.js";
import { $, announce, h, keepingFocus, put } from "./dom.js";
import { number } from "./format.js";

const REASONS_HEIGHT = 110; // the pixels that a step's explanation needs below its headline
let staged = []; // the panels that are on the page

const chooses = (strategy) => h("p.chooses", strategy.chooses, " ", h("i", strategy.promise));

/** The player may cover the step's explanation. This scrolls it into view, but never past the top of the picture. */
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

/**
 * Puts one or two panels on the stage, at `firstStep`. A panel is one strategy's search: its `strategy`, `picture`,
 * `key`, `length` in steps, and `view(step)`. `isCurrent()` turns false once the address names another search.
 */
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

  /** Waits until every panel has fetched the step, so that two searches are never shown at different steps. */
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

  /** The page scrolls by itself only once, so that the student can scroll elsewhere while the search plays. */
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
const MOST_FRAMES = 400; // the fastest pace skips steps, so that it plays any search in this many frames
let step = 1;
let length = 1;
let show = null; // draws a step; null while a search is being fetched
let timer = null;
let isPlaying = false;

/** `onStep(step, isPlaying)` must draw a step, and return a promise that resolves once it is drawn. */
function startPlayer(steps, first, onStep) {
  length = steps;
  show = onStep;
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
  // Fields, the maze and browser shortcuts have their own uses for these keys.
  const isTaken = event.target.closest("input, select, [tabindex]") || event.altKey || event.ctrlKey || event.metaKey;
  if (isTaken || !(event.key in KEYS) || !show) return;
  event.preventDefault();
  $(KEYS[event.key]).click();
});
