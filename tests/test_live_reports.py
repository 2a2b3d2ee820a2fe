"""Faults of live data that other planners' users have met, each on a tiny feed of its own."""

import json
from pathlib import Path

import pytest

from planner import Planner
from tests.test_answers import wrong_answers

REPORTS = sorted((Path(__file__).parent / "reports").glob("live-*"))


@pytest.mark.parametrize("folder", REPORTS, ids=lambda folder: folder.name)
def test_report(folder):
    report = json.loads((folder / "report.json").read_text(encoding="utf-8"))
    city = Planner.open(folder, realtime=folder / report["realtime"])
    assert report.get("queries") or report.get("boards")
    if "queries" in report:
        assert wrong_answers(city, folder / "report.json") == []
    for board in report.get("boards", ()):
        departures = city.departures(board["stop"], depart=board["depart"], count=len(board["times"])).departures
        assert [f"{each.departure:%H:%M}" for each in departures] == board["times"]
        assert departures[0].stop.platform == board.get("platform")
