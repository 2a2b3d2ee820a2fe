"""Faults of live data that other planners' users have met, each on a tiny feed of its own."""

import json
from datetime import datetime
from pathlib import Path

import pytest

from planner import Planner

REPORTS = sorted((Path(__file__).parent / "reports").glob("live-*"))


@pytest.mark.parametrize("folder", REPORTS, ids=lambda folder: folder.name)
def test_report(folder):
    report = json.loads((folder / "report.json").read_text(encoding="utf-8"))
    city = Planner.open(folder, realtime=folder / report["realtime"])
    assert report.get("queries") or report.get("boards")
    for query in report.get("queries", ()):
        journeys = city.route(query["from"], query["to"], depart=query["depart"], **query["options"]).journeys
        if "arrival" in query:
            earliest, latest = map(datetime.fromisoformat, query["arrival"])
            assert earliest <= journeys[0].arrival <= latest
            continue
        expected = [
            (datetime.fromisoformat(each["departure"]), datetime.fromisoformat(each["arrival"]), each["transfers"])
            for each in filter(None, [query["expect"]])
        ]
        assert [(each.departure, each.arrival, each.transfers) for each in journeys] == expected
    for board in report.get("boards", ()):
        departures = city.departures(board["stop"], depart=board["depart"], count=len(board["times"])).departures
        assert [f"{each.departure:%H:%M}" for each in departures] == board["times"]
        assert departures[0].stop.platform == board.get("platform")
