// The wall board's entry point. Nobody attends to the board, so every task here repeats for ever, whatever fails.
import { chooseConventions } from "../conventions.js";
import { ignoreFailure } from "../fetching.js";
import { html, render } from "../html.js";
import { chooseLanguage, loadWords } from "../words.js";
import { known, MOST_ROWS, refreshBoard, refreshReserve } from "./knowledge.js";
import { Wall } from "./view.js";

// Milliseconds
const DRAW_EVERY = 1000;
const BOARD_EVERY = 30_000;
const RESERVE_EVERY = 20 * 60_000;
const RETRY_AFTER = 10_000;
const NOTICE_LASTS = 10_000;

const asked = Object.fromEntries(new URLSearchParams(location.search));
const question = { stop: asked.stop, lines: asked.lines, modes: asked.modes };
const root = document.querySelector("#page");
let room = MOST_ROWS;
let wakeLock = null;

function draw() {
  const show = () => render(html`<${Wall} stop=${question.stop} room=${room} />`, root);
  show();
  const shownRoom = room;
  room = measuredRoom() ?? room;
  if (room !== shownRoom) show();
  shrinkLongNames();
  turnNotices();
  if (known.board) document.title = known.board.stop.name;
}

/** How many rows fit below the titles, at the least height that wall.css gives a row. */
function measuredRoom() {
  const [table, titles, row] = [".departures", ".titles", ".departure"].map((each) => root.querySelector(each));
  if (!table) return null;
  const fitting = (table.clientHeight - titles.offsetHeight) / parseFloat(getComputedStyle(row).minHeight);
  return Math.min(Math.max(Math.floor(fitting), 1), MOST_ROWS);
}

/** Gives smaller type and one more line to each headsign or line's name that is cut short. */
function shrinkLongNames() {
  const names = [...root.querySelectorAll(".headsign, .line .badge span")];
  for (const name of names) name.classList.remove("long");
  // A hidden line adds half to the height at least, while a tall letter adds far less.
  const isCutShort = (name) => name.scrollHeight > 1.25 * name.clientHeight || name.scrollWidth > name.clientWidth;
  for (const name of names.filter(isCutShort)) name.classList.add("long");
}

/** wall.css lays the notices out as columns, each as wide as their box. This shows each column in its turn. */
function turnNotices() {
  const box = root.querySelector(".pages");
  if (!box) return;
  const { width } = box.getBoundingClientRect();
  const count = Math.round(box.scrollWidth / width);
  const page = Math.floor(performance.now() / NOTICE_LASTS) % count;
  box.scrollLeft = page * width * (root.dir === "rtl" ? -1 : 1);
  box.parentElement.dataset.page = count > 1 ? `${page + 1}/${count}` : "";
}

/** Runs `task` now, and then again after `pause`, or sooner if it failed. */
async function repeat(task, pause) {
  let nextAfter = RETRY_AFTER;
  try {
    await task();
    nextAfter = pause;
  } catch (error) {
    ignoreFailure(error);
  } finally {
    setTimeout(() => repeat(task, pause), nextAfter);
    draw();
  }
}

/** A browser may refuse the lock, and takes it back whenever the page is hidden. */
async function keepScreenAwake() {
  if (wakeLock && !wakeLock.released) return;
  wakeLock = await navigator.wakeLock?.request("screen").catch(() => null);
}

chooseConventions(asked);
const language = chooseLanguage(asked.lang);
// The words come first, since they set the language of the other requests. They are fetched only until they arrive.
repeat(() => loadWords(language), RESERVE_EVERY);
repeat(keepScreenAwake, BOARD_EVERY);
if (question.stop) {
  repeat(() => refreshBoard(question), BOARD_EVERY);
  repeat(() => refreshReserve(question), RESERVE_EVERY);
}
setInterval(draw, DRAW_EVERY);
addEventListener("resize", draw);
// A browser allows full screen only in answer to a click or a tap.
addEventListener("click", () => document.documentElement.requestFullscreen?.().catch(() => {}));
