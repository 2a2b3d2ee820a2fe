"""Known answers: a tiny feed for each rule, and queries on real feeds."""

import json
from datetime import datetime

import pytest

from planner import Planner
from tests.conftest import ROOT, SHARED

CASES = sorted(path.parent for path in (ROOT / "tests" / "cases").glob("*/cases.json"))
REAL = sorted(path.stem for path in (SHARED / "answers").glob("*.json"))


def is_as_expected(journeys, query):
    """A query has the journey to `expect`, or else the earliest and the latest right `arrival`."""
    if "arrival" in query:
        earliest, latest = map(datetime.fromisoformat, query["arrival"])
        return earliest <= journeys[0].arrival <= latest
    return [(j.departure, j.arrival, j.transfers) for j in journeys] == [
        (datetime.fromisoformat(e["departure"]), datetime.fromisoformat(e["arrival"]), e["transfers"])
        for e in filter(None, [query["expect"]])
    ]


def wrong_answers(city, path, **engine):
    wrong = []
    for query in json.loads(path.read_text(encoding="utf-8"))["queries"]:
        when = {key: query[key] for key in ("depart", "arrive_by") if key in query}
        result = city.route(query["from"], query["to"], **when, **query.get("options", {}), **engine)
        if not is_as_expected(result.journeys, query):
            wrong.append(f"{query}\n{result}")
    return wrong


@pytest.mark.parametrize("algorithm", [None, "astar", "ucs"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_rule(case, algorithm):
    assert wrong_answers(Planner.open(case), case / "cases.json", algorithm=algorithm) == []


@pytest.mark.parametrize("name", REAL)
def test_real_feed(name, real_feed):
    assert wrong_answers(Planner.open(real_feed(name)), SHARED / "answers" / f"{name}.json") == []
