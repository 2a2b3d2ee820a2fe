// Boards of a sliding puzzle.
import { h, put } from "./dom.js";
import { shownFigure, wayOf } from "./marks.js";
import { fateLabel } from "./narration.js";

const MOST_DRAWN = 40; // boards of a way

export const tilesOf = (state) => (state.includes(",") ? state.split(",") : [...state]);

/** With a goal, the tiles that are at home are marked. */
export function board(state, goal = "") {
  const [tiles, homes] = [tilesOf(state), tilesOf(goal)];
  return h(
    "span.board",
    { role: "img", "aria-label": tiles.join(" "), style: { "--size": Math.sqrt(tiles.length) } },
    tiles.map((tile, at) => (tile === "0" ? h("span.blank") : h(tile === homes[at] ? "span.home" : "span", tile))),
  );
}

export function tilesPicture(result) {
  const { picture, rule } = result;
  const element = h("div.family.tiles");
  const figure = shownFigure(rule);
  const card = (kind, state, ...caption) => h(`div.card.${kind}`, board(state, picture.goal), h("small", caption));
  const child = (node) =>
    card(node.fate, node.state, h("b", `blank ${node.action}`), `${figure} ${node[figure]}`, h("i", fateLabel(node)));

  function draw(frame) {
    const [step, { title, states }] = [frame.isReading ? null : frame.step, wayOf(frame, result)];
    const state = step?.open[0].state ?? picture.start;
    put(
      element,
      h(
        "div.parent",
        card("taken", state, h("b", step ? "taken now" : "the start")),
        card("aim", picture.goal, "the goal"),
      ),
      !frame.isSolved && h("div.children", step?.successors.map(child)),
      h(
        "div.way",
        h("small", title, states.length > MOST_DRAWN && `: its last ${MOST_DRAWN} boards`),
        h(
          "ol.strip",
          states.slice(-MOST_DRAWN).map((each) => h("li", board(each, picture.goal))),
        ),
      ),
    );
  }
  return { element, draw };
}
