// The controls that move through the steps. They keep their places whatever a step shows.
import { $ } from "./dom.js";
import { number } from "./format.js";

const KEYS = { ArrowLeft: "#back", ArrowRight: "#next", Home: "#first", End: "#last" };
const MOST_FRAMES = 400; // of a whole run at the fastest pace, which skips steps to keep to that
let [step, length, show, timer, isPlaying] = [1, 1, null, null, false];

/** `onStep(step, isPlaying)` draws a step, and resolves when it has. */
export function startPlayer(steps, first, onStep) {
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
