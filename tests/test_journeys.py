"""What a rider is told: legs, changes, advice, reasons, boards and trips."""

import json

import pytest

from planner import InputError, Planner, UnknownPlace
from planner.base.clock import clock_text
from tests.reference.tables import write
from tests.support import MORNING, arrival, feed_tables, planner, write_feed

TWO_RIDES = ("1: A 8:00, B 8:10", "2: B 8:15, C 8:30", "2: B 8:45, C 9:00")


@pytest.fixture
def city(tmp_path):
    return lambda *trips, **more: Planner.open(write_feed(tmp_path, *trips, **more))


def test_a_slower_direct_ride_is_printed_beside_the_fastest(tmp_path):
    write_feed(tmp_path, *TWO_RIDES, "3: A 7:55, C 8:32")
    lines = planner(
        "route", "A", "C", "--feed", tmp_path, "--depart", MORNING, "--prefer", "fastest"
    ).stdout.splitlines()
    assert [line for line in lines if "transfer" in line] == [
        "08:00 - 08:30   30 min, 1 transfer   [arrives first]",
        "07:55 - 08:32   37 min, 0 transfers",
        "08:00 (Thu 5 Mar) - 08:30 (Thu 5 Mar)   30 min, 1 transfer",
    ]
    assert "           wait 5 min; 4 min to spare; if missed, arrive 09:00 (30 min later)" in lines


def test_a_fraction_of_hours_keeps_its_last_second(city):
    town, asked = city("1: A 12:00, B 12:06, C 12:30"), {"depart": "2026-03-04T08:00", "within": 4.1}
    assert len(town.route("A", "B", **asked).journeys) == 1
    assert len(town.departures("B", **asked).departures) == 1
    assert not town.route("A", "B", **asked | {"within": 4.0999}).journeys


def test_details_are_extra(city):
    plain, full = (city(*TWO_RIDES).route("A", "C", depart=MORNING, details=d).to_dict() for d in (False, True))
    assert plain["journeys"][0]["legs"][1]["change"] == {"spare": 240, "timed": False, "missed_arrival": None}
    assert full["journeys"][0]["legs"][1]["change"]["missed_arrival"] == "2026-03-04T09:00:00+02:00"
    assert "geometry" in full["journeys"][0]["legs"][0].keys() - plain["journeys"][0]["legs"][0].keys()


def test_geometry_is_cut_from_the_right_round_of_a_loop(tmp_path):
    stops = {"A": {"stop_lat": "60"}, "B": {"stop_lat": "60.02"}, "C": {"stop_lat": "59.98"}}
    tables = feed_tables("1: A 8:00, B 8:10, A 8:20, C 8:30", stops=stops)
    path = [(60, 25), (60.02, 25), (60.01, 25.02), (60, 25), (59.99, 24.99), (59.98, 25)]
    tables["shapes"] = [
        {"shape_id": "s", "shape_pt_lat": lat, "shape_pt_lon": lon, "shape_pt_sequence": n}
        for n, (lat, lon) in enumerate(path)
    ]
    tables["trips"][0]["shape_id"] = "s"
    done = planner("route", "B", "C", "--feed", write(tables, tmp_path), "--depart", MORNING, "--geojson")
    (feature,) = json.loads(done.stdout)["features"]
    assert list(dict.fromkeys((lat, lon) for lon, lat in feature["geometry"]["coordinates"])) == path[1:]
    assert [stop["stop_id"] for stop in feature["properties"]["stops"]] == ["A"]
    assert feature["properties"]["distance"] == pytest.approx(5630, abs=20)


def test_advice(city):
    close = city("1: A 8:00, B 8:10", stops={"B": {"stop_lat": "60.006"}})
    assert close.route("A", "B", depart="2026-03-04T08:01").advice == [
        "Nothing leaves until 08:00 on Thu 5 Mar 2026.",
        "Walking is quicker, if nothing is in the way: about 11 min for 670 m in a straight line.",
    ]
    assert close.route("A", "B", depart="2026-03-04T08:00").advice == []


def test_a_via_place_that_holds_the_origin_is_crossed_on_foot(city):
    stops = {"A": {"stop_name": "Hub", "stop_lat": "61"}, "B": {"stop_name": "Hub", "stop_lat": "61.003"}}
    hub = city("1: B 8:00, C 8:10", "1: B 8:30, C 8:40", "2: C 9:00, A 9:10", stops=stops)
    (journey,) = hub.route("A", "C", depart="2026-03-04T07:59", via="Hub").journeys
    assert (journey.legs[0].origin.stop_id, f"{journey.arrival:%H:%M}") == ("A", "08:40")


def test_via_spends_its_transfers_where_they_are_needed(city):
    both = city(*TWO_RIDES, "3: A 7:55, C 8:40", "4: C 8:35, D 8:50", "4: C 8:45, D 9:00")
    found = [both.route("A", "D", depart=MORNING, via="C", max_transfers=most).journeys[0] for most in (None, 1)]
    assert [(f"{j.arrival:%H:%M}", j.transfers) for j in found] == [("08:50", 2), ("09:00", 1)]


def test_a_rider_does_not_wait_at_a_via_place_for_nothing(city):
    town = city("1: A 8:00, B 8:30", "2: A 8:00, X 8:05", "3: X 8:10, B 8:15", stops={"C": {"stop_lat": "60.029"}})
    (journey,) = town.route("A", "C", arrive_by="2026-03-04T12:00", via="B").journeys
    assert f"{journey.arrival:%H:%M}" == "08:33"


def test_via_leaves_time_to_cross_a_wide_place(city):
    stops = {"B": {"stop_name": "Hub", "stop_lat": "61"}, "C": {"stop_name": "Hub", "stop_lat": "61.003"}}
    hub = city("1: A 8:00, B 8:10", "2: C 8:11, D 8:20", "2: C 8:21, D 8:30", stops=stops)
    assert f"{hub.route('A', 'D', depart=MORNING, via='Hub').journeys[0].arrival:%H:%M}" == "08:30"


@pytest.mark.parametrize(
    ("ends", "options", "code", "words", "fix"),
    [
        ("A C", {"max_transfers": 0}, "too_restrictive", "possible with 1 transfer", {"max_transfers": 1}),
        ("A C", {"modes": "tram"}, "too_restrictive", "bus too", {"modes": ["tram", "bus"]}),
        ("A C", {"avoid_lines": "2"}, "too_restrictive", "lines to avoid", {"avoid_lines": None}),
        ("A C", {"within": 1}, "too_restrictive", "2 hours", {"within": 2}),
        ("A E", {}, "too_restrictive", "a walk of 670 m", {"max_walk": 700}),
        ("59.9874,25 C", {}, "no_stops_nearby", "nearest stop is 1.4 km away", {"max_access": 1450}),
        ("X C", {}, "no_stops_nearby", "No trip calls at Stop X", {"from": "A"}),
        ("C A", {}, "no_connection", "Nothing in the timetable", {}),
        (
            "A C",
            {"depart": "2027-03-01T07:00"},
            "outside_service_period",
            "to 2026-12-31",
            {"depart": "2026-12-31T07:00"},
        ),
        (
            "A C",
            {"depart": "2026-12-31T09:00"},
            "outside_service_period",
            "last one leaves at 08:00",
            {"depart": "2026-12-31T08:00+02:00"},
        ),
    ],
)
def test_the_reason_names_the_fix(city, ends, options, code, words, fix):
    stops = {"D": {"stop_lat": "60.06"}, "X": {"stop_lat": "59"}}
    reason = (
        city(*TWO_RIDES, "3: D 9:30, E 9:40", stops=stops).route(*ends.split(), **{"depart": MORNING} | options).reason
    )
    assert (reason.code, reason.fix) == (code, fix)
    assert words in reason.message


def test_departures_cross_midnight_and_leave_out_trips_that_end(city):
    night = city("1: B 24:40, C 25:00", "2: B 0:20, C 0:30", "3: A 23:50, B 24:00", "4: A 23:40, B 23:58, C 24:10")
    board = night.departures("B", depart="2026-03-04T23:55", count=4)
    assert [(f"{d.departure:%d %H:%M}", d.line) for d in board.departures] == [
        ("04 23:58", "4"),
        ("05 00:20", "2"),
        ("05 00:40", "1"),
        ("05 23:58", "4"),
    ]
    assert "00:20 (Thu 5 Mar)  bus 2  Stop C" in str(board)
    assert "covers 2026-01-01" in night.departures("B", depart="2030-01-01").message


def test_a_trip_is_found_from_its_leg(city):
    window = {"trip_id": "t1", "start_time": "8:00", "end_time": "9:00", "headway_secs": "600"}
    often = city("1: A 8:00, B 8:10, C 8:20", frequencies=[window])
    leg = often.route("B", "C", depart="2026-03-04T08:25").to_dict()["journeys"][0]["legs"][0]
    trip = often.trip(leg["trip_id"], leg["service_date"], leg["trip_start"])
    assert [f"{call.departure:%H:%M}" for call in trip.stops] == ["08:20", "08:30", "08:40"]
    assert "every 10 min" in str(trip)
    with pytest.raises(InputError, match="nearest day on which it does is 2026-12-31"):
        often.trip("t1", "2027-05-05")
    with pytest.raises(UnknownPlace):
        often.trip("1")


def test_a_journey_months_away_is_found_and_offered(tmp_path):
    tables = feed_tables("1: A 8:00, B 8:10", "2: C 8:00, D 8:10")
    tables["trips"][0]["service_id"] = "once"
    tables["calendar_dates"] = [{"service_id": "once", "date": "20260303", "exception_type": "1"}]
    city = Planner.open(write(tables, tmp_path))
    for asked in ("2026-09-01T08:00", "2028-01-01T08:00", "2026-01-01T08:00"):
        assert city.route("A", "B", depart=asked).reason.fix == {"depart": "2026-03-03T08:00+02:00"}


def test_a_page_that_ends_early_does_not_say_that_there_are_no_more_journeys(city):
    every_minute = {"trip_id": "t1", "start_time": "8:00", "end_time": "19:00", "headway_secs": "60"}
    stops = {"B": {"stop_lat": "60.002"}}
    town = city("1: A 8:00, B 8:04", "2: A 20:00, B 20:01", stops=stops, frequencies=[every_minute])
    asked = {"depart": MORNING, "count": 2, "within": 14}
    empty = town.route("A", "B", cursor=town.route("A", "B", **asked).later, **asked)
    assert (empty.journeys, len(town.route("A", "B", cursor=empty.later, **asked).journeys)) == ([], 1)
    assert "no more journeys" not in empty.reason.message


def test_a_cursor_goes_with_its_own_time_only(city):
    town = city(*TWO_RIDES)
    cursor = town.route("B", "C", depart=MORNING).later
    for same in (None, MORNING, "2026-03-04T05:00Z", "07:00"):
        assert f"{town.route('B', 'C', depart=same, cursor=cursor).journeys[0].departure:%d %H:%M}" == "04 08:45"
    for other in ({"depart": "2026-03-05T07:00"}, {"depart": "07:01"}, {"arrive_by": MORNING}):
        with pytest.raises(InputError, match="belongs to depart 2026-03-04T07:00"):
            town.route("B", "C", cursor=cursor, **other)
    earlier = town.route("B", "C", cursor=town.route("B", "C", arrive_by="2026-03-04T09:00").earlier)
    assert (earlier.arrive_by, f"{earlier.journeys[0].arrival:%H:%M}") == (True, "08:30")


@pytest.mark.parametrize(
    ("when", "onward", "quick"),
    [
        ({"depart": MORNING}, "later", "2: A 15:00, B 15:01"),
        ({"arrive_by": "2026-03-04T16:00"}, "earlier", "2: A 7:00, B 7:01"),
    ],
)
@pytest.mark.parametrize(("slow_rides", "pages"), [(299, [["walk", "2"]]), (300, [["walk"], ["2"]])])
def test_a_page_ends_after_300_rides_no_quicker_than_walking(city, when, onward, quick, slow_rides, pages):
    last = clock_text(8 * 3600 + 60 * slow_rides)
    every_minute = {"trip_id": "t1", "start_time": "8:00", "end_time": last, "headway_secs": "60"}
    town = city("1: A 8:00, B 8:04", quick, stops={"B": {"stop_lat": "60.002"}}, frequencies=[every_minute])
    cursor = None
    for lines in pages:
        page = town.route("A", "B", count=2, within=10, cursor=cursor, **when)
        assert [leg.line or "walk" for journey in page.journeys for leg in journey.legs] == lines
        cursor = getattr(page, onward)


@pytest.mark.parametrize(("end", "place"), [("from", "X"), ("to", "Y"), ("from", "59.9874,25"), ("to", "60.0666,25")])
def test_the_fix_for_an_end_far_from_any_stop_gives_a_journey(city, end, place):
    town = city(*TWO_RIDES, stops={"X": {"stop_lat": "59"}, "Y": {"stop_lat": "61"}})
    asked = {"from": "A", "to": "C", end: place}
    reason = town.route(asked["from"], asked["to"], depart=MORNING).reason
    assert reason.code == "no_stops_nearby"
    fixed = asked | reason.fix
    (journey,) = town.route(fixed.pop("from"), fixed.pop("to"), depart=MORNING, **fixed).journeys
    assert [leg.line for leg in journey.legs if leg.line] == ["1", "2"]


def test_the_fix_for_an_unserved_via_keeps_the_other(city):
    town = city(*TWO_RIDES, stops={"X": {"stop_lat": "59"}})
    fix = town.route("A", "C", depart=MORNING, via=["X", "B"]).reason.fix
    assert fix == {"via": ["A", "B"]}
    assert town.route("A", "C", depart=MORNING, **fix).journeys


@pytest.mark.parametrize("via", [["A"], ["A", "A"], ["C"], ["A", "C"]])
def test_a_missed_change_does_not_go_back_to_a_via_that_is_behind(city, via):
    (journey,) = city(*TWO_RIDES).route("A", "C", depart=MORNING, via=via, details=True).journeys
    assert f"{journey.legs[1].change.missed_arrival:%d %H:%M}" == "04 09:00"


@pytest.mark.parametrize("algorithm", ["bfs", "dfs", "greedy"])
def test_any_strategy_goes_on_from_an_earlier_arrival_that_it_finds_later(city, algorithm):
    town = city("1: A 8:00, B 9:00", "2: A 8:00, C 8:05", "3: C 8:10, B 8:15", "4: B 8:20, D 8:30")
    (journey,) = town.route("A", "D", depart=MORNING, within=3, algorithm=algorithm).journeys
    assert f"{journey.arrival:%H:%M}" == "08:30"


def test_a_rule_holds_among_more_stops_than_their_pairs_can_be_numbered_in_32_bits(tmp_path):
    idle = {
        f"idle{n}": {"stop_lat": str(n // 250 * 0.1 + 1), "stop_lon": str(n % 250 * 0.1 + 1)} for n in range(47_000)
    }
    tables = feed_tables("1: A 8:00, B 8:10", "2: C 8:12, D 8:20", "2: C 8:30, D 8:40", stops=idle)
    tables["stops"].sort(key=lambda stop: stop["stop_id"] in "ABCD")
    tables["transfers"] = [{"from_stop_id": "B", "to_stop_id": "C", "transfer_type": "2", "min_transfer_time": "300"}]
    assert arrival(Planner.open(write(tables, tmp_path)), "A", "D") == "08:40"
