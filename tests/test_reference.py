"""The reference judges the planner, so it is tested too."""

import json
from datetime import datetime
from pathlib import Path

import pytest

from .reference.brute import Reference
from .reference.random_feeds import random_feed, random_queries
from .reference.tables import read, write

CASES = Path(__file__).parent / "cases"
WHEN = {"depart": "2026-03-04T07:55:00"}


@pytest.mark.parametrize("folder", sorted(path.parent for path in CASES.glob("*/cases.json")), ids=lambda p: p.name)
def test_expected_answers(folder):
    reference = Reference(read(folder))
    for case in json.loads((folder / "cases.json").read_text(encoding="utf-8"))["queries"]:
        options = {key: case[key] for key in ("depart", "arrive_by") if key in case} | case.get("options", {})
        expected = None
        if expect := case["expect"]:
            times = [datetime.fromisoformat(expect[key]) for key in ("departure", "arrival")]
            expected = (*times, expect["transfers"])
        assert reference.fastest(case["from"], case["to"], **options) == expected, case["why"]


@pytest.mark.parametrize("seed", range(10))
def test_answers_agree_on_a_random_feed_and_its_files(seed, tmp_path):
    tables = random_feed(seed)
    reference, reread = Reference(tables), Reference(read(write(tables, tmp_path)))
    for origin, destination, options in random_queries(tables, seed, 10, points=True):
        journeys = reference.pareto_optimal(origin, destination, **options)
        assert reread.fastest(origin, destination, **options) == (journeys[0] if journeys else None)
        for journey in journeys[:3]:
            assert reference.comfort(origin, destination, *journey, **options) is not None


def at(time):
    return f"2026-03-04T{time}+02:00"


def leg(trip, source, target, departure, arrival, seated=False):
    ends = {"from": {"stop_id": source}, "to": {"stop_id": target}}
    times = {"departure": at(departure), "arrival": at(arrival)}
    return {"mode": "bus" if trip else "walk", "trip_id": trip, "stay_seated": seated, **ends, **times}


def journey_of(transfers, *legs):
    departure, arrival = legs[0]["departure"], legs[-1]["arrival"]
    duration = (datetime.fromisoformat(arrival) - datetime.fromisoformat(departure)).total_seconds()
    return {
        "departure": departure,
        "arrival": arrival,
        "duration": duration,
        "transfers": transfers,
        "legs": legs,
    }


def town(**transfer):
    """Trip `in` runs from A to X, and `out` from Y to B five minutes later. X and Y are 100 m apart."""
    tables = read(CASES / "zero-minute-hops")
    service = tables["trips"][0]["service_id"]
    latitudes = {"A": "60.9", "X": "61", "Y": "61.000895", "B": "61.1"}
    calls = [("in", "A", "08:00"), ("in", "X", "08:10"), ("out", "Y", "08:15"), ("out", "B", "08:30")]
    tables["stops"] = [{"stop_id": stop, "stop_lat": lat, "stop_lon": "25"} for stop, lat in latitudes.items()]
    tables["routes"] = [{"route_id": "R", "route_type": "3"}]
    tables["trips"] = [{"route_id": "R", "service_id": service, "trip_id": trip} for trip in ("in", "out")]
    tables["stop_times"] = [
        {"trip_id": trip, "stop_id": stop, "arrival_time": f"{time}:00", "stop_sequence": str(i)}
        for i, (trip, stop, time) in enumerate(calls)
    ]
    pair = {"from_stop_id": "X", "to_stop_id": "Y", "from_trip_id": "in", "to_trip_id": "out"}
    tables["transfers"] = [pair | transfer] if transfer else []
    return Reference(tables)


IN = leg("in", "A", "X", "08:00:00", "08:10:00")
WALK = leg(None, "X", "Y", "08:10:00", "08:11:40")
OUT = leg("out", "Y", "B", "08:15:00", "08:30:00")
SEATED = OUT | {"stay_seated": True}


@pytest.mark.parametrize(
    ("transfer", "journey", "comfort"),
    [
        ({}, journey_of(1, IN, WALK, OUT), (100, 200)),
        ({"transfer_type": "1"}, journey_of(1, IN, WALK, OUT), (100, 600)),
        ({"transfer_type": "2", "min_transfer_time": "290"}, journey_of(1, IN, WALK, OUT), (100, 10)),
        ({"transfer_type": "4"}, journey_of(0, IN, SEATED), (0, 600)),
    ],
)
def test_check_and_comfort_measure_alike(transfer, journey, comfort):
    reference = town(**transfer)
    assert reference.check(journey, "A", "B", **WHEN) == comfort
    assert reference.comfort("A", "B", *reference.fastest("A", "B", **WHEN), **WHEN) == comfort


@pytest.mark.parametrize(
    ("journey", "options", "complaint"),
    [
        (journey_of(1, IN, OUT), {}, "do not meet"),
        (journey_of(0, IN, SEATED), {}, "no run"),
        (journey_of(0, IN, WALK, OUT), {}, "1 transfers"),
        (journey_of(1, IN, WALK, WALK, OUT), {}, "walks chain"),
        (journey_of(1, IN, WALK, OUT | {"arrival": at("08:29:00")}), {}, "no run"),
        (journey_of(1, IN, WALK, OUT), {"walk_speed": 2}, "takes 65 s"),
        (journey_of(1, IN, WALK, OUT), {"max_walk": 50}, "cannot be made"),
        (journey_of(1, IN, WALK, OUT), {"transfer_margin": 201}, "cannot be made"),
        (journey_of(1, IN, WALK, OUT), {"avoid_lines": ["R"]}, "filters"),
        (journey_of(1, IN, WALK, OUT), {"within": 0.5}, "window"),
    ],
)
def test_check_refuses(journey, options, complaint):
    with pytest.raises(AssertionError, match=complaint):
        town().check(journey, "A", "B", **WHEN, **options)


def test_a_walk_alone_is_listed_once():
    walk = (datetime.fromisoformat(at("07:55:00")), datetime.fromisoformat(at("07:56:40")), 0)
    assert town().pareto_optimal("X", "Y", **WHEN) == [walk]
