// A stop's departure board.
import { pick, RULES } from "./address.js";
import { ask } from "./api.js";
import { $, announce, h, put } from "./dom.js";
import { places } from "./form.js";
import { alerts, badge, liveTime, notes, otherDay, placeName, platform, plural } from "./format.js";
import * as map from "./map.js";

export async function showDepartures(query, attempt) {
  if (!query.from) {
    map.clear();
    return put($("#results"), h("p.small", "Choose a stop: type its name, or click it on the map."));
  }
  const board = await ask("view", "departures", {
    stop: query.from,
    depart: query.depart ?? query.arrive_by,
    count: 25,
    ...pick(query, RULES),
  });
  places.from.name(query.from, board.stop);
  const listed = [...board.departures, ...board.cancelled].sort(
    (a, b) => new Date(a.departure) - new Date(b.departure),
  );
  const distinct = new Map(listed.flatMap((each) => each.alerts).map((alert) => [alert.header, alert]));

  async function drawRun(each) {
    const trip = await ask("view", "trip", { id: each.trip_id, date: each.service_date, start: each.trip_start });
    map.drawLegs([{ ...trip, stops: trip.stops.slice(1, -1) }]);
  }

  const row = (each) =>
    h(
      "tr",
      h(
        "td.at",
        each.headway && "~",
        liveTime(each.departure, each.scheduled_departure),
        h("small", otherDay(each.departure, board.time)),
      ),
      h(
        "td",
        h(
          "button.bare",
          { type: "button", title: "Show on the map", onclick: () => attempt(() => drawRun(each)) },
          badge(each),
        ),
      ),
      h(
        "td.towards",
        board.cancelled.includes(each) ? [h("s", each.direction), h("span.flag", "cancelled")] : each.direction,
        h("small", platform(each.stop)),
      ),
    );
  put(
    $("#results"),
    h("h2", placeName(board.stop)),
    alerts([...distinct.values()]),
    board.message
      ? h("p.note", board.message)
      : h(
          "table.board",
          h(
            "thead",
            h(
              "tr",
              ["Time", "Line", "Towards"].map((title) => h("th", title)),
            ),
          ),
          h("tbody", listed.map(row)),
        ),
    notes(board.notes),
  );
  announce(`${plural(board.departures.length, "departure")} from ${board.stop.name}.`);
  map.clear();
  map.pin(board.stop, map.START, placeName(board.stop));
  map.fit([board.stop, ...listed.map((each) => each.stop)].map(map.position));
}
