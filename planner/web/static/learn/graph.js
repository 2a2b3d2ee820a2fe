// A road map.
import { put, segment, svg } from "./dom.js";
import { number } from "./format.js";
import { branchesOf, marksOf, pairs } from "./marks.js";

const SIDES = {
  above: { dy: -19 },
  below: { dy: 28 },
  right: { dx: 19, dy: 4, "text-anchor": "start" },
  upperRight: { dx: 13, dy: -12, "text-anchor": "start" },
  left: { dx: -19, dy: 4, "text-anchor": "end" },
};

/** `sides` says where a name goes, if not above its node. */
export function graphPicture({ picture, rule, path }, sides) {
  const { nodes, edges } = picture;
  const spread = (axis, from, to) => {
    const values = Object.values(nodes).map((at) => at[axis]);
    const [least, most] = [Math.min(...values), Math.max(...values)];
    return (value) => from + ((value - least) / (most - least)) * (to - from);
  };
  const [x, y] = [spread(0, 6, 92), spread(1, 92, 8)];
  const place = (at) => [x(at[0]), y(at[1])];
  const text = (kind, [left, top], content, offset) =>
    svg(`text.${kind}`, { x: `${left}%`, y: `${top}%`, ...offset }, content);

  const roads = edges.map(([a, b]) => segment("road", place(nodes[a]), place(nodes[b])));
  const lengths = edges.map(([a, b, cost]) => {
    const middle = [0, 1].map((axis) => (nodes[a][axis] + nodes[b][axis]) / 2);
    return text("length", place(middle), String(cost), { dy: 4 });
  });
  const names = Object.entries(nodes).map(([name, at]) =>
    text(
      [picture.start, picture.goal].includes(name) ? "name.end" : "name",
      place(at),
      name,
      SIDES[sides[name] ?? "above"],
    ),
  );
  const element = svg("svg.graph", {
    role: "img",
    "aria-label": `A road map, from ${picture.start} to ${picture.goal}`,
  });

  function draw(frame) {
    const marks = marksOf(frame, rule);
    const route = frame.isSolved ? path : [];
    const city = ([name, at]) => {
      const [mark, [left, top]] = [marks.get(String(at)), place(at)];
      const hasValue = mark?.value != null;
      return svg(
        `g.state.${route.includes(name) ? "route" : (mark?.kind ?? "")}`,
        name === picture.goal && svg("circle.goal", { cx: `${left}%`, cy: `${top}%`, r: hasValue ? 18 : 11 }),
        svg("circle", { cx: `${left}%`, cy: `${top}%`, r: hasValue ? 14.5 : 7 }),
        hasValue && text("value", [left, top], number(mark.value).replace(",", ""), { dy: 4 }),
      );
    };
    put(
      element,
      roads,
      branchesOf(frame, rule).map(([kind, a, b]) => segment(kind, place(a), place(b))),
      pairs(route).map(([a, b]) => segment("route", place(nodes[a]), place(nodes[b]))),
      lengths,
      Object.entries(nodes).map(city),
      names,
    );
  }
  return { element, draw };
}
