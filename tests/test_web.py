import gzip
from datetime import datetime
from functools import partial

import pytest
from jsonschema import ValidationError, validate

from planner import Planner
from planner.base.effort import Effort
from planner.base.errors import Overloaded
from planner.base.parsing import Option
from planner.options import OPTIONS
from planner.web import create_app
from planner.web.motis.results import polyline
from planner.web.server.host import Admission
from tests.reference.tables import write
from tests.riverside import BY_BRIDGE, BY_STEPS, EAST, EAST_STREET, ISLAND, NEARER, OFF_THE_MAP, WEST, write_town
from tests.support import MORNING, feed_tables, write_feed


@pytest.fixture(scope="module")
def client(sample):
    return create_app(sample, tiles="none").test_client()


def test_route_is_the_librarys(client, sample):
    reply = client.get("/api/route?from=Kamppi&to=Pasila&depart=2027-03-03T08:00+02:00&modes=tram,bus&wheelchair=true")
    expected = sample.route("Kamppi", "Pasila", depart="2027-03-03T08:00", modes=["tram", "bus"], wheelchair=True)
    assert expected.journeys
    assert reply.json == expected.to_dict()


def test_no_journey_is_no_error(client):
    reply = client.get("/api/route?from=Kamppi&to=Pasila&depart=2010-01-01T08:00")
    assert (reply.status_code, reply.json["reason"]["code"]) == (200, "outside_service_period")


@pytest.mark.parametrize(
    ("query", "status", "word"),
    [
        ("from=Kamppi", 400, "to"),
        ("from=Kamppi&to=Xyzzy", 404, "Xyzzy"),
        ("from=Kamppi&to=Pasila&depart=soon", 400, "soon"),
        ("from=Kamppi&to=Pasila&max_tranfers=1", 400, "max_tranfers"),
        ("from=Kamppi&to=Pasila&max_walk=5000", 422, "max_walk"),
    ],
)
def test_errors(client, query, status, word):
    reply = client.get(f"/api/route?{query}")
    assert reply.status_code == status
    assert word in reply.json["error"]["message"]


def test_of_several_unknown_parameters_every_worker_names_the_same(client):
    unknown = "&".join(f"{letter}{letter}=1" for letter in "zyxwvutsrqponmlkjihgfedcba")
    assert "'aa'" in client.get(f"/api/route?from=Kamppi&to=Pasila&{unknown}").json["error"]["message"]


def test_a_large_network_is_given_as_an_overview_and_by_area(tmp_path, monkeypatch):
    trips = "1: A 8:00, B 8:10", "1: A 9:00, B 9:10", "2: B 8:00, C 8:10", "3: D 8:00, E 8:10"
    city = Planner.open(write_feed(tmp_path / "feed", *trips))

    def shown(query=""):
        found = create_app(city, tiles="none").test_client().get(f"/api/network?{query}").json
        return [line["id"] for line in found["lines"]], [place["id"] for place in found["places"]], found["is_partial"]

    assert shown() == (["1", "2", "3"], ["B", "A", "C", "D", "E"], False)
    for name, most in {"_MOST_PLACES": 4, "_BUSIEST_PLACES": 2, "_BUSIEST_LINES": 2}.items():
        monkeypatch.setattr(f"planner.analysis.outline.{name}", most)
    assert shown() == (["1", "2"], ["B", "A"], True)
    assert shown("area=60.05,24,60.1,26") == (["2", "3"], ["C", "D"], False)
    assert shown("area=0,0,1,1") == ([], [], False)


def test_romania(client):
    result = client.get("/api/solve/romania?from=Arad&to=Bucharest&algorithm=astar").json
    assert (result["cost"], result["expanded"], result["path"][2]) == (418, 5, "Rimnicu Vilcea")


def test_a_request_gives_a_maze_as_text_and_never_as_a_file(client, tmp_path):
    (tmp_path / "maze").write_text("S.G")
    assert client.get("/api/solve/maze", query_string={"maze": "S.G", "trace": "true"}).json["cost"] == 2
    assert client.get("/api/solve/maze", query_string={"maze": str(tmp_path / "maze")}).status_code == 400


def test_a_request_cannot_raise_its_budget(client):
    assert client.get("/api/solve/romania?algorithm=dfs&tree=true").json["status"] == "cutoff"
    assert client.get("/api/solve/romania?max_nodes=99999999").status_code == 400


DAY = "2027-03-03T08:00"
STATUSES = {
    "/api/route?from=60.16,24.88&to=kumpula&via=Hakaniemi&count=3&details=true&depart=": 200,
    "/api/route?from=Kamppi&to=Pasila&format=geojson": 200,
    "/api/route?from=Kamppi&to=Pasila&modes=ferry": 200,
    "/api/route?from=Kamppi&to=k": 400,
    "/api/route?from=Kamppi&to=Pasilla+xx": 404,
    "/api/route?from=Kamppi&to=Pasila&count=21": 422,
    "/api/walk?from=Kamppi&to=60.17,24.94&wheelchair=true&walk_speed=1": 200,
    "/api/walk?from=Kamppi&to=Pasila&algorithm=bfs": 400,
    "/api/cycle?from=Kamppi&to=Pasila": 400,
    "/api/drive?from=Kamppi&to=Pasila": 400,
    "/api/docks": 200,
    "/api/stops?q=60.17,24.94": 200,
    "/api/departures?stop=Kamppi&modes=tram&modes=bus": 200,
    "/api/trip?id={trip}": 200,
    "/api/trip?id=none": 404,
    "/api/reach?from=Kamppi": 200,
    f"/api/reach?from=Kamppi&arrive_by={DAY}": 200,
    "/api/reach?from=Kamppi&format=geojson&bands=2": 200,
    "/api/solve/romania?trace=true": 200,
    "/api/solve/romania?to=Kiev": 404,
    "/api/solve/vacuum?compare=true": 200,
    "/api/solve/graph?graph=from,to%0Aa,b&from=a&to=b&check=true": 200,
    "/api/solve/graph?graph=from,to,cost%0Aa,b,1e30&from=a&to=b": 200,
    "/api/solve/maze?junctions=true&trace=true": 200,
    "/api/solve/puzzle?tiles=123456708": 200,
    "/api/solve/sudoku?digits=1...............": 200,
    "/api/solve/missionaries?missionaries=4&cannibals=4": 200,
    f"/api/v6/plan?fromPlace=60.17,24.94&toPlace=60.2,24.93&time={DAY}": 200,
    f"/api/v6/plan?fromPlace=60.17,24.94&toPlace=60.171,24.94&time={DAY}&transitModes=": 200,
    "/api/v6/plan?fromPlace=Kamppi&toPlace=60.2,24.93": 404,
    "/api/v6/plan?toPlace=60.2,24.93": 400,
    "/api/v6/trip?tripId={motis_trip}": 200,
    f"/api/v6/one-to-all?one=60.17,24.94&maxTravelTime=20&time={DAY}": 200,
    f"/api/v6/stoptimes?center=60.17,24.94&radius=500&n=5&time={DAY}": 200,
    "/api/v6/map/stops?min=60,24&max=61,26": 200,
    f"/api/v6/map/trips?min=60,24&max=61,26&zoom=12&startTime={DAY}&endTime={DAY}": 200,
    f"/api/v5/map/trips?min=60,24&max=61,26&zoom=9&startTime={DAY}&endTime={DAY}": 200,
    f"/api/v5/plan?fromPlace=60.17,24.94&toPlace=60.2,24.93&time={DAY}": 200,
    "/api/v5/trip?tripId={motis_trip}": 200,
    f"/api/v5/stoptimes?center=60.17,24.94&n=5&time={DAY}": 200,
    f"/api/v1/one-to-all?one=60.17,24.94&maxTravelTime=10&time={DAY}": 200,
    "/api/v1/map/stops?min=60.16,24.9&max=60.18,25": 200,
    "/api/lines?q=m": 200,
    "/api/line?id=M1&direction=0": 200,
    "/api/line?id=9&format=csv": 200,
    "/api/line?id=M": 404,
    "/api/timetable?stop=Seurasaari": 200,
    "/api/poster?stop=Seurasaari": 200,
    "/api/poster?stop=Seurasaari&format=html": 200,
    "/api/alerts?line=4": 200,
    f"/api/vehicles?line=4&estimated=true&time={DAY}": 200,
    "/api/v1/geocode?text=Kamppi": 200,
    "/api/v1/reverse-geocode?place=60.17,24.94": 200,
    f"/api/solve/journey?from=Kamppi&to=Pasila&arrive_by={DAY}&trace=true&steps=3": 200,
    "/api/solve/romania?algorithm=dp&trace=true": 200,
    "/api/solve/romania?algorithm=idastar&trace=true&first_step=3": 200,
    "/api/game-tree": 200,
    "/api/game-tree?leaves=1,2,3,4,5": 400,
    "/api/example": 200,
    "/api/explore?from=Kamppi&to=Pasila&modes=ferry": 200,
    "/api/info": 200,
    "/api/network": 200,
    "/api/network?area=60.16,24.9,60.18,25": 200,
    "/api/network?area=60.16,24.9": 400,
    "/api/explore?from=Kamppi&to=Pasila": 200,
    "/health": 200,
    "/metrics": 200,
}
NEED_A_MAP = ("/api/cycle", "/api/drive")


@pytest.fixture(scope="module")
def description(client):
    """As it is published, but allowing no field that it does not name."""
    published = client.get("/openapi.json").json
    for schema in published["components"]["schemas"].values():
        schema["additionalProperties"] = False
    return published


@pytest.fixture(scope="module")
def trip_ids(client):
    board = client.get(f"/api/departures?stop=Kamppi&depart={DAY}").json
    times = client.get(f"/api/v6/stoptimes?center=60.17,24.94&radius=500&n=1&time={DAY}").json
    return {"trip": board["departures"][0]["trip_id"], "motis_trip": times["stopTimes"][0]["tripId"]}


def check(description, path, body, status=200, media_type="application/json"):
    schema = description["paths"][path]["get"]["responses"][str(status)]["content"][media_type]["schema"]
    validate(body, schema | {"components": description["components"]})


@pytest.mark.parametrize(("url", "status"), STATUSES.items())
def test_answers_are_as_the_description_says(client, description, trip_ids, url, status):
    reply = client.get(url.format(**trip_ids))
    assert reply.status_code == status
    check(description, url.partition("?")[0], reply.json if reply.is_json else reply.text, status, reply.mimetype)


def test_every_endpoint_is_described_and_its_answer_checked(client, description):
    checked = {url.partition("?")[0] for url, status in STATUSES.items() if status == 200}
    rules = client.application.url_map.iter_rules()
    served = {rule.rule for rule in rules if not rule.endpoint.startswith(("page.", "tiles."))}
    checked |= set(NEED_A_MAP)
    assert checked == description["paths"].keys() == served - {"/docs", "/openapi.json", "/static/<path:filename>"}


@pytest.mark.parametrize("spoil", [lambda stop: stop.update(height=3), lambda stop: stop.pop("platform")])
def test_a_field_too_many_or_too_few_fails_the_check(client, description, spoil):
    board = client.get("/api/departures?stop=Kamppi").json
    spoil(board["departures"][0]["stop"])
    with pytest.raises(ValidationError):
        check(description, "/api/departures", board)


@pytest.mark.parametrize(
    "url", ["/api/route?from=Kamppi&to=Pasila", "/api/departures?stop=Kamppi", "/api/reach?from=Kamppi"]
)
def test_a_parameter_is_parsed_once(client, monkeypatch, url):
    parsed, parse = [], Option.parse
    monkeypatch.setattr(Option, "parse", lambda option, name, value: parsed.append(name) or parse(option, name, value))
    assert client.get(f"{url}&modes=tram").status_code == 200
    assert parsed.count("modes") == 1


def test_unknown_paths_and_methods_get_errors_in_json(client):
    assert client.get("/api/none").json == {"error": {"code": "not_found", "message": "Not Found"}}
    reply = client.post("/health")
    assert (reply.status_code, reply.json["error"]["code"], "GET" in reply.allow) == (405, "method_not_allowed", True)


def test_every_option_is_described(client):
    described = {each["name"] for each in client.get("/openapi.json").json["paths"]["/api/route"]["get"]["parameters"]}
    assert described >= OPTIONS.keys()


def test_headers(client):
    fixed = client.get(
        "/api/route?from=Kamppi&to=Pasila&depart=2027-03-03T08:00&count=3", headers={"Accept-Encoding": "gzip"}
    )
    assert b"journeys" in gzip.decompress(fixed.data)
    assert (fixed.headers["Cache-Control"], fixed.headers["Access-Control-Allow-Origin"]) == (
        "private, max-age=60",
        "*",
    )
    assert client.get("/api/route?from=Kamppi&to=Pasila").headers["Cache-Control"] == "no-store"


@pytest.mark.parametrize(
    "url",
    [
        "/api/route?from=Kamppi&to=Pasila",
        "/api/explore?from=Kamppi&to=Pasila",
        "/api/departures?stop=Kamppi",
        "/api/reach?from=Kamppi&format=geojson",
        "/api/v6/plan?fromPlace=60.17,24.94&toPlace=60.2,24.93",
        "/api/v6/one-to-all?one=60.17,24.94&maxTravelTime=30",
        "/api/v6/stoptimes?center=60.17,24.94&radius=500&n=5",
        "/api/v6/map/stops?min=60,24&max=61,26",
    ],
)
def test_the_time_limit_holds(url, sample):
    reply = create_app(Planner.open(), time_limit=0).test_client().get(url)
    assert (reply.status_code, "past_limit" in reply.text) == (422, True)


def test_a_request_that_waited_away_its_time_is_not_blamed(monkeypatch):
    readings = iter([100, 102])
    monkeypatch.setattr("time.monotonic", lambda: next(readings, 104))
    with pytest.raises(Overloaded), Admission(time_limit=3).turn("/api/route", at_once=1):
        Effort(3).check()


def test_the_time_limit_cuts_a_classic_problem_off():
    reply = create_app(Planner.open(), time_limit=0).test_client().get("/api/solve/puzzle?tiles=867254301")
    assert reply.json["status"] == "cutoff"


@pytest.mark.parametrize("rules", ["depart={}&modes=tram", "depart={}&max_transfers=0", "arrive_by={}"])
def test_every_bound_and_the_core_find_the_planners_journey(client, rules):
    query = f"from=Hakaniemi&to=Pasila&{rules.format(DAY)}"
    found = client.get(f"/api/explore?{query}").json
    end = found["journey"]["departure" if "arrive_by" in rules else "arrival"]
    seconds = abs((datetime.fromisoformat(end) - datetime.fromisoformat(found["time"])).total_seconds())
    landmarks, line, none = found["astar"], found["line"], found["ucs"]
    assert landmarks["cost"] == line["cost"] == none["cost"] == seconds
    assert none["estimate"] < line["estimate"] <= landmarks["estimate"] <= seconds
    assert client.get(f"/api/solve/journey?{query}").json["cost"] == seconds


def test_bands_need_isochrones(client):
    assert "format=geojson" in client.get("/api/reach?from=Kamppi&bands=2").json["error"]["message"]


def test_motis_ids_errors_and_joined_legs(tmp_path):
    tables = feed_tables("1: A 8:00, B 8:10", "2: B 8:12, C 8:20")
    for trip in tables["trips"]:
        trip["block_id"] = "b"
    city = Planner.open(write(tables, tmp_path / "my_town"), write_feed(tmp_path / "other", "1: X 8:00, Y 8:10"))
    get, plan = create_app(city).test_client().get, "/api/v6/plan?fromPlace=my-town_A&toPlace=my-town_C"
    (leg,) = get(f"{plan}&time={MORNING}").json["itineraries"][0]["legs"]
    assert (leg["tripId"], leg["intermediateStops"][0]["stopId"]) == ("20260304_08:00_my-town_t1", "my-town_B")
    assert get(f"/api/v6/trip?tripId={leg['tripId']}").json["endTime"] == "2026-03-04T08:10:00+02:00"
    assert len(get(f"{plan}&time={MORNING}&joinInterlinedLegs=false").json["itineraries"][0]["legs"]) == 2
    assert get(f"{plan}&time={MORNING}&transitModes=").json["itineraries"] == []
    assert "covers 2026-01-01" in get(f"{plan}&time=2030-01-01T08:00").json["error"]
    assert get("/api/v6/plan?fromPlace=Stop%20A&toPlace=my-town_C").status_code == 404


def test_polylines_are_googles():
    assert polyline([[-12.02, 3.85], [-12.095, 4.07], [-12.6453, 4.3252]]).points == "_p~iF~ps|U_ulLnnqC_mqNvxq`@"


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    feed, streets = write_town(tmp_path_factory.mktemp("town"))
    return Planner.open(feed, streets=streets)


@pytest.fixture(scope="module")
def ask(town, description):
    """Gives an answer from the town, which it checks against the description."""
    client = create_app(town).test_client()

    def answer(path, **parameters):
        reply = client.get(path, query_string=parameters)
        assert reply.status_code == 200, reply.text
        check(description, path, reply.json)
        return reply.json

    return answer


@pytest.mark.parametrize("path", NEED_A_MAP)
def test_a_street_ride_is_as_the_description_says(ask, path):
    assert ask(path, **{"from": WEST, "to": EAST})["steps"]


@pytest.fixture(scope="module")
def plan(ask):
    return lambda **more: ask("/api/v6/plan", **{"fromPlace": WEST, "toPlace": EAST, "time": MORNING} | more)


def lines_of(answer):
    return [[leg["routeShortName"] for leg in each["legs"] if "tripId" in leg] for each in answer["itineraries"]]


def test_a_walk_is_the_librarys_and_no_way_is_null(ask, town):
    walk = ask("/api/walk", **{"from": WEST, "to": EAST, "wheelchair": "true"})
    assert walk == town.walk(WEST, EAST, wheelchair=True).to_dict()
    assert walk["distance"] == pytest.approx(BY_BRIDGE, abs=3)
    assert ask("/api/walk", **{"from": WEST, "to": ISLAND}) is None


def test_motis_direct_is_the_real_walk_with_its_steps(plan):
    answer = plan()
    ((leg,),) = (each["legs"] for each in answer["direct"])
    assert (leg["distance"], leg["estimated"]) == (pytest.approx(BY_STEPS, abs=2), False)
    corners = [[25, 60.0005], [25, 60.002], [25.006, 60.002], [25.006, 60.0005]]
    assert leg["legGeometry"]["points"] == polyline(corners).points
    assert [(step["relativeDirection"], step["streetName"], step["polyline"]["points"]) for step in leg["steps"]] == [
        ("DEPART", "West Street", polyline(corners[:2]).points),
        ("STAIRS", "Ford Steps", polyline(corners[1:3]).points),
        ("RIGHT", EAST_STREET, polyline(corners[2:]).points),
    ]
    assert "OpenStreetMap" in answer["attribution"]
    assert "steps" not in plan(detailedLegs="false")["direct"][0]["legs"][0]
    assert plan(arriveBy="true")["direct"][0]["endTime"] == "2026-03-04T07:00:00+02:00"


def test_motis_direct_by_wheelchair_goes_round_if_there_is_time(plan):
    assert plan(pedestrianProfile="WHEELCHAIR")["direct"] == []
    (direct,) = plan(pedestrianProfile="WHEELCHAIR", maxDirectTime=1900)["direct"]
    assert direct["legs"][0]["distance"] == pytest.approx(BY_BRIDGE, abs=3)


def test_motis_blames_transit_modes_only_where_they_are_the_cause(plan):
    def said(**parameters):
        (diagnosis,) = plan(directModes="", **parameters)["diagnosis"]
        return diagnosis["message"]

    assert "too close together" in said(toPlace=WEST)
    assert "no more" in said(pageCursor="END")
    assert "transitModes" in said(transitModes="")


def test_motis_a_long_direct_walk_hides_no_ride(plan):
    answer = plan(numItineraries=2)
    assert (len(answer["direct"]), lines_of(answer)) == (1, [["1"], ["2"]])


@pytest.mark.parametrize("unwanted", [{"directModes": ""}, {"maxDirectTime": 400}, {"via": "town_B"}])
def test_motis_a_walk_that_is_not_offered_hides_no_ride(plan, unwanted):
    answer = plan(toPlace=NEARER, numItineraries=2, **unwanted)
    assert (answer["direct"], lines_of(answer)) == ([], [["1"], ["2"]])


def test_motis_a_short_direct_walk_beats_slower_rides_on_every_page_and_is_no_itinerary(plan):
    plan = partial(plan, toPlace=NEARER)
    first = plan(numItineraries=2)
    second = plan(numItineraries=2, pageCursor=first["nextPageCursor"])
    assert lines_of(first) == lines_of(second) == [["2"], ["2"]]
    assert second["direct"] == []
    assert first["itineraries"] + second["itineraries"] == plan(numItineraries=4)["itineraries"]


def test_motis_a_walk_does_not_excuse_a_time_outside_the_timetable(town):
    reply = create_app(town).test_client().get(f"/api/v6/plan?fromPlace={WEST}&toPlace={EAST}&time=2030-01-01T08:00")
    assert (reply.status_code, "covers 2026-01-01" in reply.text) == (400, True)


@pytest.mark.parametrize(("seconds", "found"), [(44, True), (42, False)])
def test_motis_limits_on_a_map_have_no_detour_factor(plan, seconds, found):
    """The 56 m to the stop take 43 s."""
    assert bool(plan(toPlace="town_C", maxPreTransitTime=seconds)["itineraries"]) == found


def test_motis_marks_estimates_and_credits_only_a_map(plan, client):
    legs = plan(toPlace=OFF_THE_MAP)["itineraries"][0]["legs"]
    assert (legs[0]["estimated"], legs[-1]["estimated"]) == (False, True)
    answer = client.get(f"/api/v6/plan?fromPlace=60.17,24.94&toPlace=60.175,24.94&time={DAY}").json
    assert (answer["direct"][0]["legs"][0]["estimated"], "attribution" in answer) == (True, False)


def test_motis_one_to_all_is_reach(ask, town):
    asked = {"one": WEST, "time": "2026-03-04T08:59", "maxTravelTime": 40}
    answer, reach = ask("/api/v6/one-to-all", **asked), town.reach(WEST, depart=asked["time"], minutes=40).to_dict()
    assert [each["place"]["arrival"] for each in answer["all"]] == [stop["arrival"] for stop in reach["stops"]]
    assert [each["k"] for each in answer["all"]] == [0, 1, 1]
    assert "OpenStreetMap" in answer["attribution"]
    on_foot = ask("/api/v6/one-to-all", **asked, transitModes="")["all"]
    assert [(each["place"]["stopId"], each["duration"], each["k"]) for each in on_foot] == [
        ("town_A", 1, 0),
        ("town_B", 10, 0),
    ]
