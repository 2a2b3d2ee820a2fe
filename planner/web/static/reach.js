// Where one can get to in some minutes.
import { linkTo, pick, RULES, WALKING } from "./address.js";
import { ask } from "./api.js";
import { $, announce, h, put } from "./dom.js";
import { places } from "./form.js";
import { duration, notes, placeName, plural } from "./format.js";
import * as map from "./map.js";

const SHADES = ["#f5b841", "#3fae8c", "#1565b8"]; // the largest area first

export async function showReach(query) {
  if (!query.from) {
    map.clear();
    return put($("#results"), h("p.small", "Choose a place, and see where you can get to from it."));
  }
  const asked = { minutes: query.minutes ?? 30, ...pick(query, "from", "depart", "arrive_by", RULES, WALKING) };
  const reach = await ask("view", "reach", asked);
  const { features, attribution } = await ask("view", "reach", { ...asked, format: "geojson", bands: SHADES.length });
  places.from.name(query.from, reach.from);

  map.clear();
  if (attribution) map.creditStreets();
  const [corners] = features.map((feature, band) =>
    map.area(feature, { color: SHADES[band], weight: 1.2, fillOpacity: 0.36 }),
  );
  map.pin(reach.from, map.START, placeName(reach.from));
  map.fit([...corners, map.position(reach.from)]);

  const key = ({ properties }, band) => {
    const count = reach.stops.filter((stop) => stop.travel_time <= properties.minutes * 60).length;
    return h(
      "li",
      h("span.swatch", { style: { background: SHADES[band] } }),
      h("b", `${Math.round(properties.minutes)} min`),
      ` ${plural(count, "stop")}`,
    );
  };
  const away = (stop) =>
    Math.hypot(stop.lat - reach.from.lat, (stop.lon - reach.from.lon) * Math.cos((stop.lat * Math.PI) / 180));
  const named = new Map(reach.stops.toReversed().map((stop) => [stop.name, stop]));
  const farthest = [...named.values()].filter((stop) => stop.lat != null).sort((a, b) => away(b) - away(a));
  const journey = (stop) =>
    linkTo({ view: null, ...(query.arrive_by ? { from: stop.stop_id, to: query.from } : { to: stop.stop_id }) });
  const row = (stop) =>
    h(
      "tr",
      h("td", h("a", journey(stop), stop.name)),
      h("td", duration(stop.travel_time)),
      h("td", String(stop.transfers)),
    );
  const title = `Within ${asked.minutes} minutes of ${placeName(reach.from)}`;
  put(
    $("#results"),
    h("h2", title),
    h("ul.key", features.map(key).reverse()),
    h(
      "table.board",
      h(
        "thead",
        h(
          "tr",
          ["Farthest stops", "Time", "Transfers"].map((text) => h("th", text)),
        ),
      ),
      h("tbody", farthest.slice(0, 10).map(row)),
    ),
    notes([
      "Times include the wait for the first vehicle.",
      attribution
        ? "Walks follow the streets. Off the street map they are estimated, and drawn as circles."
        : "Walks are estimated from straight lines, which may cross water.",
      ...reach.notes,
    ]),
  );
  announce(`${title}: ${plural(reach.stops.length, "stop")}.`);
}
