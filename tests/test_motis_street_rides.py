"""Bicycles, shared vehicles and cars in the MOTIS API, in the tiny towns of the reports."""

import json
import shutil
import subprocess
from functools import cache, partial

import pytest
from jsonschema import validate

from planner import Planner
from planner.web import create_app
from tests.conftest import NODE_PACKAGES, ROOT
from tests.reference.tables import write
from tests.support import MORNING, feed_tables, write_feed
from tests.test_reports import open_report
from tests.test_web import check

# Each town's origin, destination and time.
JOURNEYS = {
    "bicycle-to-stop": ("50.0,7.9580271", "T7", "2027-03-03T07:53"),
    "bicycle-on-board": ("50.0,7.9790136", "B", "2027-03-03T07:55"),
    "park-and-ride": ("50.0,8.0", "C", "2027-03-03T08:00"),
    "shared-docks": ("50.0,8.0", "50.0,8.0559638", "2027-03-03T08:00"),
    "shared-zones": ("50.0,8.0", "50.0,8.0419729", "2027-03-03T08:00"),
}
HOME = JOURNEYS["bicycle-to-stop"][0]


@cache
def served(town):
    client = create_app(open_report(ROOT / "tests" / "reports" / f"mode-{town}" / "report.json")).test_client()
    return client, client.get("/openapi.json").json


def ask(town, endpoint, **parameters):
    client, description = served(town)
    reply = client.get(f"/api/v6/{endpoint}", query_string=parameters)
    assert reply.status_code == 200, reply.text
    check(description, f"/api/v6/{endpoint}", reply.json)
    return reply.json


def plan(town, **more):
    asked = dict(zip(("fromPlace", "toPlace", "time"), JOURNEYS[town], strict=True))
    return ask(town, "plan", **asked | {"numItineraries": 1} | more)


def vehicles(itineraries):
    return [[leg["mode"] for leg in each["legs"] if leg["mode"] != "WALK"] for each in itineraries]


def test_a_bicycle_serves_either_end_if_that_is_a_point():
    answer = plan("bicycle-to-stop", preTransitModes="WALK,BIKE")
    assert (vehicles(answer["itineraries"]), answer["warnings"]) == ([["BIKE", "BUS"]], [])
    cycle = answer["itineraries"][0]["legs"][0]
    assert (cycle["distance"], cycle["steps"][0]["relativeDirection"]) == (pytest.approx(3000, abs=20), "DEPART")
    back = partial(plan, "bicycle-to-stop", fromPlace="T7", toPlace=HOME, time="2027-03-03T16:55")
    assert vehicles(back(postTransitModes="BIKE")["itineraries"]) == [["BUS", "BIKE"]]
    assert back(preTransitModes="BIKE")["itineraries"] == []


@pytest.mark.parametrize(("mode", "stop"), [("CAR_PARKING", "Birch"), ("CAR_DROPOFF", "Alder"), ("CAR", "Alder")])
def test_only_car_parking_needs_a_car_park(mode, stop):
    itineraries = plan("park-and-ride", preTransitModes=mode)["itineraries"]
    assert vehicles(itineraries) == [["CAR", "REGIONAL_RAIL"]]
    assert itineraries[0]["legs"][-1]["from"]["name"] == stop


def test_direct_has_each_mode_that_is_in_time_on_the_first_page_only():
    direct = partial(plan, "park-and-ride", toPlace="A", directModes="WALK,BIKE,CAR")
    walk, cycle, drive = all_three = direct(maxDirectTime=3600)["direct"]
    assert vehicles(all_three) == [[], ["BIKE"], ["CAR"]]
    assert walk["duration"] > cycle["duration"] > drive["duration"]
    assert direct(maxDirectTime=cycle["duration"])["direct"] == [cycle, drive]
    assert direct(maxDirectTime=cycle["duration"] - 1, transitModes="")["direct"] == [drive]
    assert {each["endTime"] for each in direct(arriveBy=True)["direct"]} == {"2027-03-03T08:00:00+01:00"}
    assert (
        direct(pageCursor="END")["direct"]
        == direct(toPlace=JOURNEYS["park-and-ride"][0], directModes="CAR")["direct"]
        == []
    )


def test_cycling_speed_is_kept_within_its_bounds():
    cycle = partial(plan, "bicycle-to-stop", toPlace="S7", directModes="BIKE")
    usual, slow, too_slow = cycle(), cycle(cyclingSpeed=2), cycle(cyclingSpeed=1)
    assert slow["direct"][0]["duration"] > 2 * usual["direct"][0]["duration"]
    assert (too_slow["direct"], too_slow["warnings"]) == (slow["direct"], ["cyclingSpeed was taken as 2."])


@pytest.mark.parametrize(("direct_modes", "direct"), [("WALK", []), ("BIKE", [["BIKE"]])])
def test_a_quicker_cycle_all_the_way_hides_no_ride(direct_modes, direct):
    """The only bus leaves at 05:00, from a stop beyond the destination."""
    asked = {"toPlace": "W2", "preTransitModes": "BIKE", "directModes": direct_modes, "maxDirectTime": 600}
    answer = plan("shared-docks", **asked)
    assert (vehicles(answer["itineraries"]), vehicles(answer["direct"])) == ([["BIKE", "BUS"]], direct)


def rental_leg(town):
    (itinerary,) = plan(town, directModes="RENTAL")["direct"]
    (leg,) = (leg for leg in itinerary["legs"] if leg["mode"] == "RENTAL")
    return leg


@pytest.mark.parametrize(
    ("town", "form", "docks", "vertex"),
    [
        ("shared-docks", "BICYCLE", ("Dock next", "Dock short"), "BIKESHARE"),
        ("shared-zones", "SCOOTER_STANDING", ("", ""), "NORMAL"),
    ],
)
def test_a_rental_names_its_vehicle_and_docks(town, form, docks, vertex):
    leg = rental_leg(town)
    rental = leg["rental"]
    assert (rental["formFactor"], (rental["fromStationName"], rental["toStationName"])) == (form, docks)
    assert leg["from"]["vertexType"] == leg["to"]["vertexType"] == vertex


def test_a_rental_leads_to_a_stop_by_a_dock(tmp_path):
    town = ROOT / "tests" / "reports" / "mode-shared-docks"
    stops = {"A": {"stop_lat": 50, "stop_lon": 8.052}, "B": {"stop_lat": 50.3, "stop_lon": 8}}
    feed = write_feed(tmp_path, "1: A 8:00, B 8:30", stops=stops)
    client = create_app(Planner.open(feed, streets=town / "streets.osm", shared=town / "gbfs")).test_client()
    answer = client.get(f"/api/v6/plan?fromPlace=50,8&toPlace=B&time={MORNING}&preTransitModes=RENTAL").json
    assert vehicles(answer["itineraries"])[0] == ["RENTAL", "BUS"]


def test_a_rental_at_another_time_warns_that_the_counts_do_not_hold():
    (warning,) = plan("shared-docks", directModes="RENTAL", time="2027-03-04T08:00")["warnings"]
    assert "Example Wheels" in warning


def test_a_bicycle_goes_only_on_trips_that_allow_it():
    def bus(**more):
        answer = plan("bicycle-on-board", **more)
        (leg,) = (leg for leg in answer["itineraries"][0]["legs"] if "tripId" in leg)
        return leg["startTime"][11:16], leg["bikesAllowed"], answer["warnings"]

    assert bus(preTransitModes="BIKE") == ("08:05", False, [])
    assert bus(preTransitModes="BIKE", requireBikeTransport=True) == ("08:25", True, [])
    warning = "preTransitModes was taken as BIKE, because of requireBikeTransport."
    assert bus(preTransitModes="CAR", requireBikeTransport=True) == ("08:25", True, [warning])


def test_stop_times_and_trips_agree_on_bicycles():
    """The bus that says no, the train that does not say, the bus that does not say, and the bus that says yes."""
    times = ask("bicycle-on-board", "stoptimes", stopId="A", n=4, time="2027-03-03T08:00")["stopTimes"]
    legs = [ask("bicycle-on-board", "trip", tripId=each["tripId"])["legs"][0] for each in times]
    assert (
        [each["bikesAllowed"] for each in times] == [leg["bikesAllowed"] for leg in legs] == [False, True, False, True]
    )


@pytest.mark.parametrize(
    ("asked", "warning"),
    [
        ({"preTransitModes": "RENTAL,BIKE"}, "RENTAL in preTransitModes needs a system"),
        ({"preTransitModes": "CAR_PARKING,BIKE"}, "CAR_PARKING in preTransitModes needs a park-and-ride"),
        ({"preTransitModes": "ODM,BIKE"}, "ODM in preTransitModes is not supported"),
        ({"preTransitModes": "BIKE,CAR"}, "so CAR was ignored"),
        ({"maxPreTransitTime": 300}, "maxPreTransitTime limits only walks"),
        ({"directModes": "CAR_PARKING"}, "CAR_PARKING in directModes is not supported"),
    ],
)
def test_what_cannot_be_honoured_gets_a_warning_and_the_rest_is_done(asked, warning):
    answer = plan("bicycle-to-stop", **{"preTransitModes": "BIKE"} | asked)
    (said,) = answer["warnings"]
    assert warning in said and vehicles(answer["itineraries"]) == [["BIKE", "BUS"]]


def test_without_a_map_vehicles_are_ignored_and_a_joined_leg_takes_bicycles_only_if_all_of_it_does(tmp_path):
    tables = feed_tables("1: A 8:00, B 8:10", "2: B 8:12, C 8:20")
    for trip, bikes_allowed in zip(tables["trips"], (1, 2), strict=True):
        trip |= {"block_id": "b", "bikes_allowed": bikes_allowed}
    client = create_app(Planner.open(write(tables, tmp_path / "town"))).test_client()
    answer = client.get(
        f"/api/v6/plan?fromPlace=A&toPlace=C&time={MORNING}&directModes=CAR&requireBikeTransport=1"
    ).json
    assert [leg["bikesAllowed"] for leg in answer["itineraries"][0]["legs"]] == [False]
    assert ["needs a street map" in each for each in answer["warnings"]] == [True, True]


@pytest.mark.parametrize(
    "asked",
    [
        {"time": "2027-03-03T07:53", "preTransitModes": "BIKE"},
        {"time": "2027-03-03T07:53", "preTransitModes": "CAR_DROPOFF"},
        {"time": "2027-03-03T17:27", "postTransitModes": "BIKE", "arriveBy": True},
    ],
)
def test_one_to_all_has_the_stops_by_the_vehicle_alone_and_those_beyond(asked):
    answer = ask("bicycle-to-stop", "one-to-all", one=HOME, maxTravelTime=30, **asked)
    assert [(each["place"]["name"], each["k"]) for each in answer["all"]] == [("Tarn Halt 7", 0), ("Ulver Cross 7", 1)]


@pytest.mark.skipif(not (shutil.which("node") and NODE_PACKAGES.is_dir()), reason="the npm packages are not installed")
def test_street_rides_are_valid_by_the_schemas_of_motis():
    module = NODE_PACKAGES / "@motis-project" / "motis-client" / "dist" / "schemas.gen.js"
    script = "import(process.argv[1]).then((all) => console.log(JSON.stringify(all)))"
    published = json.loads(subprocess.check_output(["node", "-e", script, module.as_uri()]))
    schemas = {name.removesuffix("Schema"): schema for name, schema in published.items()}
    itineraries = [
        *plan("shared-docks", directModes="BIKE,CAR,RENTAL")["direct"],
        *plan("shared-zones", directModes="RENTAL")["direct"],
        *plan("park-and-ride", preTransitModes="CAR_PARKING")["itineraries"],
    ]
    assert vehicles(itineraries) == [["BIKE"], ["CAR"], ["RENTAL"], ["RENTAL"], ["CAR", "REGIONAL_RAIL"]]
    validate(itineraries, {"items": {"$ref": "#/components/schemas/Itinerary"}, "components": {"schemas": schemas}})
