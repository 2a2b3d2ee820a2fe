"""Faults that riders have met in other planners, each as a tiny feed with the right answer."""

import json
from datetime import datetime

import pytest

from planner import AmbiguousPlace, Planner, UnknownPlace
from planner.base.geo import distance
from tests.conftest import ROOT
from tests.test_answers import wrong_answers

REPORTS = [
    path
    for kind in ("feed", "board", "via", "fare", "street", "mode", "demand", "address")
    for path in sorted((ROOT / "tests" / "reports").glob(f"{kind}-*/report.json"))
]


def reports_with(key):
    found = [path for path in REPORTS if key in json.loads(path.read_bytes())]
    assert found
    return pytest.mark.parametrize("path", found, ids=lambda path: path.parent.name)


def open_report(path):
    streets, shared = path.parent / "streets.osm", path.parent / "gbfs"
    return Planner.open(
        path.parent, streets=streets if streets.exists() else "none", shared=shared if shared.exists() else ()
    )


@reports_with("queries")
def test_journeys(path):
    city, queries = open_report(path), json.loads(path.read_bytes())["queries"]
    if "arrival" not in queries[0]:
        assert wrong_answers(city, path) == []
        return
    for query in queries:
        result = city.route(query["from"], query["to"], depart=query["depart"], **query["options"])
        if query["arrival"] is None:
            assert not result.journeys, query
            continue
        earliest, latest = map(datetime.fromisoformat, query["arrival"])
        assert earliest <= result.journeys[0].arrival <= latest, query
        modes = [leg.mode for leg in result.journeys[0].legs if leg.mode != "walk"]
        assert modes == query.get("modes", modes) and query.get("shows", "") in str(result), query


@reports_with("places")
def test_places(path):
    city = open_report(path)
    first_stop = city.timetable.stops.id[0]
    for place in json.loads(path.read_bytes())["places"]:
        if place.get("asks"):
            with pytest.raises((AmbiguousPlace, UnknownPlace)):
                city.route(place["typed"], first_stop)
        else:
            origin = city.route(place["typed"], first_stop).origin
            assert distance(origin.lat, origin.lon, place["lat"], place["lon"]) <= place["within"], place


@reports_with("walks")
def test_walks(path):
    city = open_report(path)
    for expected in json.loads(path.read_bytes())["walks"]:
        walk = city.walk(expected["from"], expected["to"], **expected["options"])
        least, most = expected["metres"]
        assert least <= walk.distance <= most and not walk.estimated, expected
        assert sum(step.distance for step in walk.steps) == walk.distance


@reports_with("cycles")
def test_cycles(path):
    check_street_rides(open_report(path).cycle, json.loads(path.read_bytes())["cycles"])


@reports_with("drives")
def test_drives(path):
    check_street_rides(open_report(path).drive, json.loads(path.read_bytes())["drives"])


def check_street_rides(find, all_expected):
    for expected in all_expected:
        least, most = expected["metres"]
        assert least <= find(expected["from"], expected["to"]).distance <= most, expected


@reports_with("fares")
def test_fares(path):
    city = Planner.open(path.parent)
    for asked in json.loads(path.read_bytes())["fares"]:
        result = city.route(asked["from"], asked["to"], depart=asked["depart"], fares=True, **asked["options"])
        assert str(result.journeys[0].fare.amount) == asked["amount"]


@reports_with("problems")
def test_problems(path):
    problems = Planner.open(path.parent).info().problems
    assert [problem.count for problem in problems] == json.loads(path.read_bytes())["problems"]


@reports_with("boards")
def test_boards(path):
    city = Planner.open(path.parent)
    for expected in json.loads(path.read_bytes())["boards"]:
        board = city.departures(expected["stop"], depart=expected["depart"], count=len(expected["times"]))
        assert [f"{row.departure:%H:%M}" for row in board.departures] == expected["times"]
        if "shows" in expected:
            assert expected["shows"] == board.departures[0].direction
