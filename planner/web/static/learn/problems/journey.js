/* global L */
// The Journey tab: a search of the timetable, drawn on a map of the feed's lines.
import { change, current, pick } from "../address.js";
import { ask, Mistake, once } from "../api.js";
import { button, h, table } from "../dom.js";
import { input, timeInput } from "../form.js";
import { clock, duration, minutes, number, plural } from "../format.js";
import { branchesOf, marksOf, pairs } from "../marks.js";
import { markedKey, pathLesson } from "../path-search.js";
import { STRATEGIES } from "../strategies.js";

const RULES = [
  "modes",
  "wheelchair",
  "avoid_lines",
  "walk_speed",
  "transfer_time",
  "transfer_margin",
  "max_transfers",
  "max_walk",
  "max_access",
  "max_walk_alone",
  "within",
];
const ASKED = ["from", "to", "depart", "arrive_by", ...RULES];
const BOUNDS = { astar: "Landmarks", line: "Straight line", ucs: "None" };
const MOST_SUGGESTED = 2000; // at most this many places are offered under From and To
const ONLY_ON_DEMAND =
  "These searches use only the timetable, and it has no journey here. The planner may offer an on-demand ride.";
const example = once(() => ask("example"));
const network = once(() => ask("network"));

/** The journey to search for. If the address names no place, it is the feed's example journey. */
async function question(state) {
  if (state.from || state.to) return pick(state, ASKED);
  const { from, to, depart } = await example();
  return { ...pick(state, ASKED), from, to, depart: state.arrive_by ? state.depart : (state.depart ?? depart) };
}

/** What a field shows for a place. An id is shown as the place's name, and any other text as it was typed. */
async function nameOf(text, places) {
  const withId = (matches) => matches.find(({ id }) => id === text);
  const lookUp = () =>
    ask("stops", { q: text, count: 1 }).then(
      ({ stops }) => withId(stops),
      () => null,
    );
  return text && ((withId(places) ?? (await lookUp()))?.name ?? text);
}

/** The whole question is written, because the other fields may show the example, which is not in the address yet. */
async function sendPlace(name, text) {
  change({ ...(await question(current())), [name]: text });
}

async function sendTime(time, isSameEdit = false) {
  const asked = await question(current());
  change({ ...asked, [asked.arrive_by ? "arrive_by" : "depart"]: time }, { replace: isSameEdit });
}

function timeField({ depart, arrive_by }) {
  let label = "Leave now, or at";
  if (arrive_by) label = "Arrive by";
  else if (depart) label = "Leave at";
  const time = arrive_by ?? depart ?? "";
  // An address may hold a time such as "08:00", which only a text field can show.
  const hasDate = /^\d{4}-\d\d-\d\dT/.test(time);
  if (time && !hasDate) return input(label, "time", time, { send: sendTime });
  return timeInput(label, "time", time.slice(0, 16), sendTime);
}

async function explore(asked) {
  if (!asked.from || !asked.to)
    throw new Mistake(`A journey needs two places. Fill in “${asked.from ? "To" : "From"}”.`);
  const explored = await ask("explore", asked).catch((error) => {
    const { text, candidates, suggestions } = error.detail ?? {};
    const end = ["from", "to"].find((name) => asked[name] === text);
    const label = (match) => (match.near ? `${match.name}, near ${match.near}` : match.name);
    if (end)
      error.fixes = (candidates ?? suggestions).map((match) => ({ text: label(match), changes: { [end]: match.id } }));
    if (end && candidates) error.message = `Which “${text}” do you mean?`;
    throw error;
  });
  const { journey, reason } = explored;
  if (!journey && reason.fix.on_demand) throw new Mistake(ONLY_ON_DEMAND);
  if (!journey) {
    const fix = Object.entries(reason.fix);
    const label = fix.map(([name, value]) => (value == null ? `any ${name}` : `${name} = ${value}`)).join(" and ");
    const fixes = fix.length ? [{ text: `Search with ${label}`, changes: reason.fix }] : [];
    throw new Mistake(`There is no journey, so no search finds one. ${reason.message}`, fixes);
  }
  return explored;
}

/** "Pasila 08:00:00, to board" becomes "(Pasila, 08:00:00) to board". */
const asPair = (state) => state.replace(/^(.*) (\d\d:\d\d:\d\d),?/s, "($1, $2)");

const transition = (action) => h("span.transition", action === "walk" ? "walk, or change" : action);

/** A list of states, with the transition that leads to each. */
const chain = (states, actions) =>
  h(
    "ol.chain",
    states.map((state, at) => h("li", at > 0 && transition(actions[at - 1]), h("b", asPair(state)))),
  );

function journeyCard({ journey }) {
  const leg = (each) =>
    h(
      "li",
      h("b", `${clock(each.departure)} ${each.from.name}`),
      " → ",
      h("b", `${clock(each.arrival)} ${each.to.name}`),
      h("span.transition", each.line ? `${each.mode} ${each.line} towards ${each.direction}` : "walk"),
    );
  return [
    h(
      "p",
      `The planner's answer takes ${duration(journey.duration)}, with ${plural(journey.transfers, "change")}. Of the journeys that are equally fast it prefers fewer changes, so its way may differ from a search's above.`,
    ),
    h("ol.legs", journey.legs.map(leg)),
  ];
}

function boundsTable(explored) {
  const row = ([name, title]) => {
    const { estimate, cost, expanded } = explored[name];
    const cells = [...[estimate, cost].map((each) => (each == null ? "none" : minutes(each))), number(expanded)];
    return h(
      "tr",
      h("th", { scope: "row" }, title),
      cells.map((cell) => h("td", cell)),
    );
  };
  const titles = ["bound", "first estimate", "true time", "states expanded"].map((title) =>
    h("th", { scope: "col" }, title),
  );
  return [
    h(
      "p",
      "The straight line is the distance left, at the speed of the feed's fastest vehicle. Landmarks are a few stops whose least times to and from all others are worked out ahead; by the triangle inequality, the difference of two such times is a bound too. Neither overestimates, and the nearer the estimate is to the truth, the less is searched.",
    ),
    table(
      "The planner's compiled A* under each bound. It prunes and breaks ties in its own way, so its counts may differ from those above.",
      titles,
      Object.entries(BOUNDS).map(row),
    ),
  ];
}

const HARDNESS = {
  states: "A timetable has a state for every stop at every time that it can be reached.",
  paths: "One stop may lead to dozens of others, and many mixes of rides and walks reach the same stop.",
  heuristic:
    "The heuristic matters too: landmarks rule out more than the straight line does, but neither foresees a wait.",
  smaller: "choose two places that are closer together",
};

export const journey = {
  title: "Journey",
  strategies: {
    astar: { ...STRATEGIES.astar, name: "A*, landmarks" },
    "astar-line": {
      ...STRATEGIES.astar,
      name: "A*, straight line",
      parameters: { algorithm: "astar", heuristic: "line" },
      instead: "astar",
    },
    ...Object.fromEntries(Object.entries(STRATEGIES).filter(([key]) => key !== "astar")),
  },
  defaults: { algorithm: "astar", versus: "ucs", limit: "4", ...Object.fromEntries(ASKED.map((name) => [name, null])) },
  tries: {
    "Landmarks beside the straight line": { algorithm: "astar", versus: "astar-line" },
    "Landmarks beside no bound": { algorithm: "astar", versus: "ucs" },
    "Greedy may arrive later": { algorithm: "greedy", versus: "astar" },
  },
  kept: ASKED,

  async fields(state) {
    const [asked, { places }] = await Promise.all([question(state), network()]);
    const [from, to] = await Promise.all([nameOf(asked.from, places), nameOf(asked.to, places)]);
    const placeInput = (label, name, value) =>
      input(label, name, value, { list: "places", send: (text) => sendPlace(name, text) });
    const suggestions = [...new Set(places.slice(0, MOST_SUGGESTED).map(({ name }) => name))];
    const removeButton = (name) =>
      button(`${name} = ${state[name]} ✕`, () => change({ [name]: null }), {
        "aria-label": `Remove ${name} = ${state[name]}`,
      });
    const rules = RULES.filter((name) => state[name]);
    return [
      placeInput("From", "from", from),
      placeInput("To", "to", to),
      timeField(asked),
      h(
        "datalist",
        { id: "places" },
        suggestions.map((value) => h("option", { value })),
      ),
      rules.length > 0 && h("fieldset", { id: "rules" }, h("legend", "The search keeps to"), rules.map(removeButton)),
    ];
  },

  async open(state) {
    const [asked, lines] = await Promise.all([question(state), network()]);
    if (lines.lines.length === 0) throw new Mistake(ONLY_ON_DEMAND);
    const explored = await explore(asked);
    const { cost } = explored.astar;
    if (cost == null) throw new Mistake("These places are a walk apart. Choose two that need a ride.");
    // Each page of steps is a new search. They all get the same fixed time, since "now" would move on between them.
    const time = { [asked.arrive_by ? "arrive_by" : "depart"]: explored.time };
    const within = asked.within ?? Math.min(Math.ceil(cost / 3600) + 2, 168);
    const backward = asked.arrive_by
      ? " With a time to arrive by, the search runs back in time from the destination."
      : "";
    return pathLesson(
      {
        path: "solve/journey",
        parameters: { ...asked, ...time, within },
        stateTitle: "(stop, time), and the transition to it",
        state: asPair,
        hardness: HARDNESS,
        cell: (node) => [asPair(node.state), node.action && transition(node.action)],
        figure: minutes,
        cost: duration,
        solution: (result) =>
          `a way that ${asked.arrive_by ? "leaves" : "arrives"} ${duration(result.cost)} ${asked.arrive_by ? "before" : "after"} ${clock(explored.time)}`,
        route: (result) => chain(result.path, result.actions),
        trail: ({ path }, { isSolved }) =>
          !isSolved &&
          path.length > 1 &&
          h(
            "div.trail",
            h("b", "The way here"),
            chain(
              path.map((node) => node.state),
              path.slice(1).map((node) => node.action),
            ),
          ),
        picture: (result) => journeyPicture(result, explored, lines),
        key: (rule) =>
          markedKey({ journey: "the planner's journey" })(rule, "A dot is a stop, and a straight line a transition."),
      },
      () => ({
        "The problem": `A state is a stop and a time. A transition is a line and its direction, ridden to any later stop, or a walk. Its cost is the time that passes, waiting included. Having alighted and being ready to board are different states, since a change takes time.${backward}`,
        "The journey": journeyCard(explored),
        "The heuristics": boundsTable(explored),
      }),
    );
  },
};

const CREDIT = '© <a href="https://www.openstreetmap.org/copyright">OpenStreetMap contributors</a>';
const RADII = { closed: 3.5, forgotten: 3, open: 4, dropped: 4, new: 5, taken: 8 };
const WIDTHS = { tree: 1.2, new: 1.5, path: 4, route: 5 };
// The API gives [lon, lat], and Leaflet wants [lat, lon].
const flipped = ([lon, lat]) => [lat, lon];

/** Two corners of a box round most of the stops. The outermost are left out, or a few would zoom the map far out. */
function corners(stops) {
  const sorted = (axis) => stops.map((stop) => stop[axis]).sort((a, b) => a - b);
  const corner = (share) => [1, 0].map((axis) => sorted(axis)[Math.floor(share * stops.length)]);
  return stops.length ? [corner(0.1), corner(0.9)] : [];
}

/** `explored` is the answer of /api/explore, and `network` that of /api/network. */
function journeyPicture({ rule }, explored, network) {
  const element = h("div.map", { role: "group", "aria-label": "A map of the search" });
  const colour = (name) => getComputedStyle(element).getPropertyValue(`--${name}`);
  let map, drawing;

  /** The map is made at the first draw, because Leaflet must measure an element that is already on the page. */
  function start() {
    const still = { zoomAnimation: false, fadeAnimation: false, scrollWheelZoom: false, dragging: !L.Browser.mobile };
    map = L.map(element, {
      preferCanvas: true,
      zoomSnap: 0.25,
      maxZoom: 18,
      attributionControl: false,
      zoomControl: false,
      ...still,
    });
    L.control.zoom({ position: "bottomleft" }).addTo(map);
    if (explored.streets) L.control.attribution({ prefix: CREDIT }).addTo(map);
    const legs = explored.journey.legs.map((leg) => leg.geometry.map(flipped));
    const ends = [explored.from, explored.to].filter((end) => end.lat != null);
    const points = [...legs.flat(), ...ends.map((end) => [end.lat, end.lon]), ...corners(explored.ucs.stops)];
    map.fitBounds(
      points.length
        ? L.latLngBounds(points).pad(0.15)
        : [
            [-60, -170],
            [70, 170],
          ],
    );
    const lines = network.lines.flatMap((line) => line.paths.map((path) => path.map(flipped)));
    L.polyline(lines, { color: colour("rule"), weight: 1.5, interactive: false }).addTo(map);
    L.polyline(legs, { color: colour("journey"), weight: 13, interactive: false }).addTo(map);
    for (const end of ends) {
      const label = { permanent: true, direction: "top", offset: [0, -4], content: h("span", end.name) };
      L.tooltip([end.lat, end.lon], label).addTo(map);
    }
    drawing = L.layerGroup().addTo(map);
  }

  function draw(frame) {
    if (!map) start();
    drawing.clearLayers();
    const way = frame.isSolved && !rule.backward ? frame.step.path.filter((node) => node.at) : [];
    const branches = [
      ...branchesOf(frame, rule),
      ...pairs(way).map(([a, b]) => ({ kind: "route", from: a.at, to: b.at })),
    ];
    const inks = { tree: "closed-edge", new: "new-edge", path: "taken", route: "route" };
    for (const [kind, weight] of Object.entries(WIDTHS)) {
      const lines = branches
        .filter((branch) => branch.kind === kind)
        .map(({ from, to }) => [flipped(from), flipped(to)]);
      L.polyline(lines, {
        color: colour(inks[kind]),
        weight,
        opacity: kind === "tree" ? 0.45 : 1,
        interactive: false,
      }).addTo(drawing);
    }
    if (frame.step?.open[0].at) map.panInside(flipped(frame.step.open[0].at), { padding: [20, 20], animate: false });
    const marks = [...marksOf(frame, rule).values()];
    for (const [kind, radius] of Object.entries(RADII)) {
      const style = {
        radius,
        weight: 1.2,
        color: colour(`${kind}-edge`),
        fillColor: colour(kind),
        fillOpacity: 1,
        interactive: false,
      };
      for (const mark of marks) if (mark.kind === kind) L.circleMarker(flipped(mark.at), style).addTo(drawing);
    }
  }
  return { element, draw, remove: () => map?.remove() };
}
