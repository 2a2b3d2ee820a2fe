// One strategy, or two side by side, at the player's step.
import { noteStep } from "./address.js";
import { $, announce, h, keepingFocus, put } from "./dom.js";
import { startPlayer } from "./player.js";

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
