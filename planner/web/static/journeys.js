// The options for a journey, as bars on one time scale.
import { go, pick, remember, RULES, WALKING } from "./address.js";
import { ask } from "./api.js";
import { $, announce, button, h, put } from "./dom.js";
import { places } from "./form.js";
import { between, clock, day, duration, icon, notes, otherDay, paint, plural, seconds } from "./format.js";
import * as map from "./map.js";
import { LONG_WAIT, steps } from "./steps.js";
import { isOnFoot, onFootLine, walkSummary } from "./walks.js";

export async function showJourneys(query, attempt) {
  if (!query.from || !query.to) return invite(query);
  const asked = {
    ...pick(query, "from", "to", "via", "depart", "arrive_by", "within", RULES, WALKING),
    count: 5,
    details: true,
  };
  const first = await ask("view", "route", { ...asked, cursor: query.cursor });
  places.from.name(query.from, first.from);
  places.to.name(query.to, first.to);
  const via = first.journeys[0]?.legs.find((leg) => leg.via);
  if (via && !query.via.includes(",")) places.via.name(query.via, via.to);
  if (first.streets) map.creditStreets();
  if (first.reason) return explain(first);

  // Arriving by a time, the best is the last to leave. The list always runs forward in time.
  const entries = (page, cursor) => {
    const listed = page.journeys.map((journey, index) => ({ journey, cursor, index }));
    return query.arrive_by ? listed.reverse() : listed;
  };
  const cursors = { ...first.cursors };
  let listed = entries(first, query.cursor);
  let chosen = listed.find(({ index }) => index === Number(query.pick ?? 0)) ?? listed[0];
  let open = "pick" in query;

  function choose(entry) {
    open = entry !== chosen || !open;
    chosen = entry;
    remember({ cursor: entry.cursor, pick: open ? entry.index : null });
    render(entry);
  }

  async function turn(way) {
    const page = await ask("view", "route", { ...asked, cursor: cursors[way] });
    const more = entries(page, cursors[way]);
    listed = way === "later" ? [...listed, ...more] : [...more, ...listed];
    cursors[way] = more.length ? page.cursors[way] : null;
    announce(`${plural(more.length, `${way} journey`)}.`);
    render((way === "later" ? more[0] : more.at(-1)) ?? chosen);
  }

  function render(focused) {
    const longest = Math.max(...listed.map(({ journey }) => journey.duration), 1);
    const item = (entry) => {
      const expanded = entry === chosen && open;
      const head = h(
        "button.option",
        { type: "button", "aria-expanded": String(expanded), onclick: () => choose(entry) },
        summary(entry.journey, first.time),
        bar(entry.journey, longest),
      );
      entry.head = head;
      return h(entry === chosen ? "li.chosen" : "li", head, expanded && steps(entry.journey, query));
    };
    const pager = (way, text) => cursors[way] && button(text, () => attempt(() => turn(way)), "pager");
    const onFoot = !listed.some(({ journey }) => isOnFoot(journey)) && onFootLine(first.walk);
    put(
      $("#results"),
      h("h2.unseen", "Journeys"),
      first.advice.map((text) => h("p.note", text)),
      pager("earlier", "↑ Earlier"),
      h("ol.options", listed.map(item)),
      pager("later", "↓ Later"),
      notes([onFoot, ...first.notes].filter(Boolean)),
    );
    focused?.head.focus();
    map.drawLegs(chosen.journey.legs);
  }

  render();
  announce(`${plural(listed.length, "journey")} from ${first.from.name} to ${first.to.name}.`);
}

function summary(journey, asked) {
  const { legs, departure, arrival } = journey;
  const ride = legs.find((leg) => leg.line);
  const wait = Math.max(
    0,
    ...legs.slice(1).map((leg, index) => (legs[index].via ? 0 : seconds(legs[index].arrival, leg.departure))),
  );
  const flags = [
    otherDay(departure, asked),
    otherDay(arrival, departure) && `arrives ${day(arrival)}`,
    wait >= LONG_WAIT && `${duration(wait)} wait`,
    ride?.delay >= 60 && `${duration(ride.delay)} late`,
    legs.some((leg) => leg.alerts.length) && "alert",
  ];
  const facts = [
    ride && [h(ride.scheduled_departure ? "span.live" : "span", clock(ride.departure)), ` from ${ride.from.name}`],
    legs.length === 0 && "You are already there",
    journey.transfers > 0 && plural(journey.transfers, "transfer"),
    walkSummary(journey),
  ];
  return [
    h(
      "span.times",
      h("b", `${clock(departure)} – ${clock(arrival)}`),
      flags.filter(Boolean).map((text) => h("span.flag", text)),
      h("b.length", between(departure, arrival)),
    ),
    h(
      "small",
      facts.filter(Boolean).map((fact, index) => [index > 0 && " · ", h("span.fact", fact)]),
    ),
  ];
}

/** Legs and waits are as wide as they are long, but a line's name always fits. */
function bar({ legs, duration: length }, longest) {
  const part = (kind, span, style, ...content) =>
    h(`span.${kind}`, { style: { "flex-grow": span, ...style } }, content);
  const parts = legs.map((leg, index) => [
    index > 0 && part("pause", seconds(legs[index - 1].arrival, leg.departure)),
    leg.line
      ? part("ride", leg.duration, paint(leg), icon(leg.mode), h("span", leg.line))
      : part(leg.estimated ? "foot.estimated" : "foot", leg.duration, {}, leg.duration > longest / 16 && icon("walk")),
  ]);
  return h("span.bar", { style: { width: `${(100 * length) / longest}%` } }, parts);
}

function explain({ reason, from, to, walk }) {
  const fix = Object.fromEntries(
    Object.entries(reason.fix).map(([name, value]) => [name, Array.isArray(value) ? value.join() : value]),
  );
  put(
    $("#results"),
    h(
      "div.empty",
      h("h2", "No journey"),
      h("p", reason.message),
      Object.keys(fix).length > 0 && button(fixLabel(fix), () => go(fix), "primary"),
    ),
    notes([onFootLine(walk)].filter(Boolean)),
  );
  announce(`No journey. ${reason.message}`);
  mark([from, to]);
}

function fixLabel(fix) {
  const time = fix.depart ?? fix.arrive_by;
  if (time) return `Plan for ${day(time, true)} at ${clock(time)}`;
  if (fix.from || fix.to || fix.via) return "Use that stop";
  // The walk may be an estimate, even beside a map, so the button promises nothing.
  if ("max_walk" in fix || "max_access" in fix) return "Try with a longer walk";
  return "Allow that, and search again";
}

async function invite(query) {
  put($("#results"), h("p.small", "Choose where you start and where you go: type a stop's name, or click on the map."));
  map.clear();
  const name = ["from", "to"].find((end) => query[end]);
  if (!name) return;
  const [lat, lon] = query[name].split(",").map(Number);
  const stop = Number.isFinite(lat + lon)
    ? { lat, lon }
    : (await ask("view", "stops", { q: query[name], count: 1 })).stops[0];
  if (stop?.id === query[name]) places[name].name(stop.id, stop);
  if (stop) map.pin(stop, name === "from" ? map.START : map.END);
}

function mark(ends) {
  map.clear();
  ends.forEach((stop, index) => map.pin(stop, [map.START, map.END][index]));
  map.fit(ends.map(map.position));
}
