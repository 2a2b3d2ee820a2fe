"""Walks inside stations."""

import pytest

from planner import Planner
from tests.conftest import SHARED
from tests.maps import at, stop_at
from tests.support import MORNING, arrival, write_feed
from tests.test_answers import wrong_answers

TRIPS = ("1: A 8:00, UP 8:10", *(f"2: DOWN 8:{minute}, B 8:{minute + 20}" for minute in (11, 13, 16, 30)))
STOPS = {
    "S": stop_at(0, 0, location_type="1"),
    **{name: stop_at(0, 0, parent_station="S") for name in ("UP", "DOWN")},  # one above the other
    "WEST": stop_at(-50, 0, parent_station="S", location_type="2"),
    "EAST": stop_at(50, 0, parent_station="S", location_type="2"),
    "A": stop_at(0, 9000),
    "B": stop_at(0, -9000),
}
WALKWAY, STAIRS, ESCALATOR, LIFT = 1, 2, 4, 5


def pathway(a, b, mode, seconds, both_ways=1):
    return {
        "from_stop_id": a,
        "to_stop_id": b,
        "pathway_mode": mode,
        "is_bidirectional": both_ways,
        "traversal_time": seconds,
    }


PATHWAYS = [
    pathway("UP", "DOWN", STAIRS, 150),
    pathway("UP", "DOWN", LIFT, 300),
    pathway("WEST", "UP", WALKWAY, 60),
    pathway("EAST", "DOWN", ESCALATOR, 30, both_ways=0),
]


@pytest.fixture
def city(tmp_path):
    return lambda pathways=PATHWAYS, **more: Planner.open(
        write_feed(tmp_path, *TRIPS, stops=STOPS, pathways=pathways, **more)
    )


def test_a_change_takes_the_true_time_and_a_wheelchair_the_lift(city):
    station = city()
    assert [arrival(station, **options) for options in ({}, {"walk_speed": 0.5}, {"wheelchair": True})] == [
        "08:33",
        "08:50",
        "08:36",
    ]
    walk = station.route("A", "B", depart=MORNING, wheelchair=True, walk_speed=0.5, details=True).journeys[0].legs[1]
    assert (walk.duration, walk.estimated, [step.kind for step in walk.steps]) == (300, False, ["lift"])


@pytest.mark.parametrize(
    "row",
    [
        {"transfer_type": 2, "min_transfer_time": 30},
        {"transfer_type": 1},
        {"transfer_type": 1, "from_trip_id": "t1", "to_trip_id": "t2"},
    ],
)
def test_a_rule_shortens_a_change_but_not_for_a_wheelchair(city, row):
    transfers = [{"from_stop_id": "UP", "to_stop_id": "DOWN"} | row]
    assert [arrival(city(transfers=transfers), wheelchair=wheelchair) for wheelchair in (False, True)] == [
        "08:31",
        "08:36",
    ]
    no_lift = city([PATHWAYS[0], *PATHWAYS[2:]], transfers=transfers)
    assert not no_lift.route("A", "B", depart=MORNING, wheelchair=True).journeys


def test_the_entrance_is_named_and_one_way_is_one_way(city):
    station, outside = city(), at(150, 0)
    down, up = station.walk(outside, "DOWN"), station.walk("DOWN", outside)
    assert (down.entrance.stop_id, down.duration in (130, 131), down.estimated) == ("EAST", True, True)
    assert (up.exit.stop_id, up.duration in (410, 411)) == ("WEST", True)
    assert station.walk(outside, "DOWN", wheelchair=True).entrance.stop_id == "WEST"
    assert "enter by Stop EAST" in str(station.route(outside, "B", depart=MORNING))


def test_a_platform_that_nobody_can_reach_is_estimated_and_counted(city):
    broken = city([PATHWAYS[2], pathway("UP", "NOWHERE", WALKWAY, 5)])
    assert arrival(broken) == arrival(broken, wheelchair=True) == "08:31"
    assert [(problem.count, problem.example) for problem in broken.info().problems] == [
        (1, "to_stop_id 'NOWHERE'"),
        (1, "stop_id 'DOWN'"),
    ]


def untimed(a, b, mode=WALKWAY, **more):
    return pathway(a, b, mode, "") | more


def station_with(tmp_path, pathways, **stops):
    nodes = {name: {"stop_lat": "", "stop_lon": "", "parent_station": "S", "location_type": "3"} for name in "MNO"}
    return Planner.open(write_feed(tmp_path, *TRIPS, stops=STOPS | nodes | stops, pathways=pathways))


@pytest.mark.parametrize(
    ("pathways", "metres", "seconds"),
    [
        ([untimed("WEST", "M"), untimed("M", "N"), untimed("N", "UP")], 50, 50),
        ([untimed("WEST", "M"), untimed("M", "UP"), untimed("N", "O")], 50, 50),
        ([untimed("WEST", "M", STAIRS, stair_count=-40), untimed("M", "UP")], 50, 90),
        ([untimed("WEST", "UP", STAIRS, stair_count=40, length=13)], 13, 50),
        ([pathway("WEST", "UP", STAIRS, 30) | {"stair_count": 40}], 50, 30),
        ([pathway("WEST", "UP", WALKWAY, 100) | {"length": 750}], 130, 100),
    ],
)
def test_the_length_and_time_of_a_pathway(tmp_path, pathways, metres, seconds):
    walk = station_with(tmp_path, pathways).walk("WEST", "UP")
    assert (walk.distance, walk.duration) == (metres, pytest.approx(seconds, abs=1))


def test_a_platform_on_the_street_is_no_fault_and_is_left_for_an_entrance(tmp_path):
    on_street = stop_at(-80, 0, parent_station="S", stop_access="1")
    city = station_with(tmp_path, [pathway("WEST", "DOWN", STAIRS, 200)], UP=on_street)
    assert city.info().problems == []
    change = city.walk("UP", "DOWN")
    assert (change.entrance.stop_id, change.duration) == ("WEST", pytest.approx(230, abs=1))
    assert city.walk(at(-90, 0), "UP").entrance is city.walk("UP", "DOWN", wheelchair=True) is None


def test_a_change_has_no_distance_that_its_time_rules_out(tmp_path):
    transfers = [{"from_stop_id": "UP", "to_stop_id": "DOWN", "transfer_type": "2", "min_transfer_time": "60"}]
    feed = write_feed(tmp_path, *TRIPS, stops=STOPS | {"DOWN": stop_at(300, 0)}, transfers=transfers)
    result = Planner.open(feed).route("A", "B", depart=MORNING)
    walk = result.journeys[0].legs[1]
    assert (walk.duration, walk.distance, "300 m" in str(result)) == (60, None, False)


def test_washingtons_lengths_are_read_as_feet(real_feed):
    city = Planner.open(real_feed("washington-wmata"))
    assert "read as feet" in str(city.info())
    (change,) = city.route("Bethesda", "Pentagon", depart="2026-05-13T08:00", prefer="best").journeys[0].legs[1:-1]
    assert (change.distance, change.duration) == (pytest.approx(230, abs=5), pytest.approx(180, abs=20))


def test_washington(real_feed):
    assert (
        wrong_answers(Planner.open(real_feed("washington-wmata")), SHARED / "walking" / "washington-wmata.json") == []
    )


def test_a_change_from_a_station_to_a_stop_with_no_position_has_directions(tmp_path):
    stops = STOPS | {"X": {"stop_lat": "", "stop_lon": ""}}
    transfers = [{"from_stop_id": "UP", "to_stop_id": "X", "transfer_type": "2", "min_transfer_time": "120"}]
    feed = write_feed(tmp_path, TRIPS[0], "2: X 8:20, B 8:40", stops=stops, pathways=PATHWAYS, transfers=transfers)
    (journey,) = Planner.open(feed).route("A", "B", depart=MORNING, details=True).journeys
    assert [step.kind for step in journey.legs[1].steps] == ["walkway", "entrance"]
