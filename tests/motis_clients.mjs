// The published MOTIS clients against a server with the sample, checked by MOTIS's own schemas.
// Arguments: the server's address, and the folder in which the npm packages are installed.
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";

const [baseUrl, folder] = process.argv.slice(2);
process.env.MOTIS_BASE_URL = baseUrl; // else the second client calls a public server
const load = (path) => import(pathToFileURL(`${folder}/node_modules/${path}`));
const motis = await load("@motis-project/motis-client/dist/index.js");
const schemas = await load("@motis-project/motis-client/dist/schemas.gen.js");
const { default: Ajv } = await load("ajv/dist/ajv.js");

const named = Object.entries(schemas).map(([name, schema]) => [name.replace(/Schema$/, ""), schema]);
const components = { schemas: Object.fromEntries(named) };
const ajv = new Ajv({ strict: false, validateFormats: false, validateSchema: false });
function conform(name, values) {
  const valid = ajv.compile({
    components,
    type: "array",
    minItems: 1,
    items: { $ref: `#/components/schemas/${name}` },
  });
  assert.ok(valid(values), `${name}: ${ajv.errorsText(valid.errors)}`);
}
const ask = async (call, query) => (await motis[call]({ baseUrl, query, throwOnError: true })).data;
const time = "2027-03-03T06:00:00.000Z";

const [from] = await ask("geocode", { text: "lauttasaari" });
const near = await ask("reverseGeocode", { place: "60.2035,24.9660" });
conform("Match", [from, ...near]);

const trip = { fromPlace: from.id, toPlace: near[0].id, time, transitModes: ["BUS", "TRAM", "SUBWAY"] };
const ten = await ask("plan", { ...trip, numItineraries: 10 });
conform("Itinerary", ten.itineraries);
assert.deepEqual(ten.warnings, []);
const first = await ask("plan", trip);
const second = await ask("plan", { ...trip, pageCursor: first.nextPageCursor });
assert.deepEqual([...first.itineraries, ...second.itineraries], ten.itineraries);
const earlier = await ask("plan", { ...trip, pageCursor: first.previousPageCursor });
assert.ok(earlier.itineraries.length && earlier.itineraries.every((each) => new Date(each.startTime) < new Date(time)));
assert.match((await ask("plan", { ...trip, requireBikeTransport: true })).warnings[0], /requireBikeTransport/);
conform("Itinerary", (await ask("plan", { fromPlace: "60.17,24.94,0", toPlace: "60.175,24.94", time })).direct);

const board = { stopId: from.id, time, n: 6 };
const page = await ask("stoptimes", board);
conform("StopTime", page.stopTimes);
const next = await ask("stoptimes", { ...board, pageCursor: page.nextPageCursor });
const both = [...page.stopTimes, ...next.stopTimes];
assert.deepEqual((await ask("stoptimes", { ...board, n: both.length })).stopTimes, both);
const back = await ask("stoptimes", { ...board, n: page.stopTimes.length, pageCursor: next.previousPageCursor });
assert.deepEqual(new Set(back.stopTimes), new Set(page.stopTimes));

const ride = first.itineraries[0].legs.find((leg) => leg.tripId);
const run = await ask("trip", { tripId: ride.tripId });
conform("Itinerary", [run]);
assert.ok([run.legs[0].from, ...run.legs[0].intermediateStops].some((call) => call.departure === ride.startTime));
conform("Place", await ask("stops", { min: "60.16,24.96", max: "60.18,24.92" }));
conform("ReachablePlace", (await ask("oneToAll", { one: from.id, maxTravelTime: 20, time })).all);

const span = { startTime: time, endTime: "2027-03-03T06:01:00.000Z" };
const map = { min: "60.15,25.0", max: "60.22,24.85", zoom: 13, ...span };
const segments = await ask("trips", map);
conform("TripSegment", segments);
const [moving] = (await ask("trip", { tripId: segments[0].trips[0].tripId })).legs;
assert.ok([moving.from, ...moving.intermediateStops].some((call) => call.departure === segments[0].departure));

// A client of v5 is this client with older paths. It needs every place to have a level.
const OLDER = { "one-to-all": "v1", "map/stops": "v1" };
const asV5 = (request) => new Request(request.url.replace(/v6\/([^?]+)/, (_, path) => `${OLDER[path] ?? "v5"}/${path}`));
motis.client.interceptors.request.use(asV5);
const places = [
  (await ask("plan", trip)).itineraries[0].legs[0].to,
  (await ask("stoptimes", board)).stopTimes[0].place,
  (await ask("trip", { tripId: ride.tripId })).legs[0].intermediateStops[0],
  (await ask("trips", map))[0].from,
  (await ask("stops", map))[0],
  (await ask("oneToAll", { one: from.id, maxTravelTime: 20, time })).all[0].place,
];
conform("Place", places);
assert.ok(places.every((place) => place.level === 0) && segments[0].from.level === undefined);
motis.client.interceptors.request.eject(asV5);

const { createClient } = await load("@motis-project/motis-fptf-client/index.js");
const { profile } = await load("@motis-project/motis-fptf-client/p/transitous/index.js");
const client = createClient({ ...profile, baseUrl, timezone: "Europe/Helsinki" }, "test", { enrichStations: false });
const [kamppi] = await client.locations("Kamppi");
assert.ok((await client.journeys(kamppi.id, from.id, { departure: new Date(time) })).journeys.length);
assert.ok((await client.departures(kamppi.id, { when: new Date(time) })).departures.length);
assert.equal((await client.stop(kamppi.id)).name, "Kamppi");
