"""On-demand rides in the MOTIS API, which calls them FLEX."""

import shutil

import pytest

from planner import Planner
from planner.web import create_app
from tests.conftest import ROOT
from tests.test_motis_street_rides import plan as plan_without_service
from tests.test_motis_street_rides import vehicles
from tests.test_web import check

HOME = "50.0,8.0"  # in a zone, from which a ride goes to stop A. A train goes on from there to B
TIME = "2026-03-04T08:00"  # in the past, so that no ride is too late to book
BOTH_ENDS = {"preTransitModes": "WALK,FLEX", "postTransitModes": "WALK,FLEX"}


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    feed = shutil.copytree(ROOT / "tests" / "reports" / "demand-feeder", tmp_path_factory.mktemp("feeder") / "feed")
    (feed / "calendar.txt").write_text((feed / "calendar.txt").read_text().replace("2027", "2026"))
    client = create_app(Planner.open(feed), time_limit=60).test_client()
    description = client.get("/openapi.json").json

    def ask(endpoint, **parameters):
        reply = client.get(f"/api/v6/{endpoint}", query_string={"time": TIME} | parameters)
        assert reply.status_code == 200, reply.text
        check(description, f"/api/v6/{endpoint}", reply.json)
        return reply.json

    return ask


def test_flex_takes_the_rider_to_a_train(ask):
    answer = ask("plan", fromPlace=HOME, toPlace="B", numItineraries=1, **BOTH_ENDS)
    assert (vehicles(answer["itineraries"]), answer["warnings"]) == ([["FLEX", "REGIONAL_RAIL"]], [])
    ride = answer["itineraries"][0]["legs"][0]
    assert (ride["displayName"], ride["reservation"]) == ("Dial", "COMPULSORY")
    assert ride["booking"] == "It must be booked.\nPhone: 555 0100"
    assert ride["from"]["flexStartPickupDropOffWindow"] == "2026-03-04T07:00:00+01:00"
    assert "tripId" not in ride


@pytest.mark.parametrize("asked", [{}, {"transitModes": "TRANSIT,FLEX,ODM"}, {"postTransitModes": "FLEX"}])
def test_nothing_else_asks_for_a_ride(ask, asked):
    answer = ask("plan", fromPlace=HOME, toPlace="B", **asked)
    assert answer["itineraries"] == answer["direct"] == []


def test_a_ride_alone_is_direct(ask):
    asked = {"fromPlace": HOME, "toPlace": "A", "directModes": "FLEX", "transitModes": ""}
    answer = ask("plan", **asked)
    assert (vehicles(answer["direct"]), answer["itineraries"], answer["diagnosis"]) == ([["FLEX"]], [], [])
    assert ask("plan", **asked, maxDirectTime=600)["direct"] == []


def test_what_cannot_be_followed_gets_a_warning(ask):
    assert ask("plan", fromPlace=HOME, toPlace="B", preTransitModes="FLEX", maxPreTransitTime=60)["warnings"] == [
        "maxPreTransitTime does not limit a ride by FLEX.",
        "FLEX applies to both ends, so it was added to postTransitModes.",
    ]
    assert plan_without_service("bicycle-to-stop", directModes="FLEX")["warnings"] == [
        "FLEX in directModes needs a feed with on-demand service, and was ignored."
    ]


def test_one_to_all_takes_flex(ask):
    def reached(**more):
        return [each["place"]["name"] for each in ask("one-to-all", one=HOME, maxTravelTime=90, **more)["all"]]

    assert (reached(), reached(preTransitModes="FLEX")) == ([], ["Alder", "Birch"])
