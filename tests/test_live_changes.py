"""Live data that changes more than times: platforms, extra runs, seats, detours, closures and vehicles."""

import time

import pytest

from planner import Planner
from planner.timetable import store
from planner.timetable.tables import Timetable
from planner.web import create_app
from tests.live import TRIPS, at, closure, late, message, timed, times, update
from tests.support import MORNING, arrival, feed_tables, write_feed, zipped

# B and B7 are platforms of station S, 222 m apart. No trip calls at B7, or at X, which is 111 m from E.
STOPS = {
    "S": {"stop_lat": "60.027", "location_type": "1"},
    "B": {"parent_station": "S", "platform_code": "1"},
    "B7": {"stop_lat": "60.029", "parent_station": "S", "platform_code": "7"},
    "X": {"stop_lat": "60.109"},
}
TO_SEVEN = {"stop_sequence": 2, "stop_time_properties": {"assigned_stop_id": "B7"}}


def station(**extra):
    return feed_tables(*TRIPS, stops=STOPS, **extra)


def counts(city):
    about = city.current(0).live.about
    return about["unmatched"] | about["not_applied"]


def board(city, stop="A", count=2):
    return [f"{each.departure:%H:%M}" for each in city.departures(stop, depart=MORNING, count=count).departures]


def stops(city, trip_id="t1"):
    return " ".join(call.stop_id for call in city.trip(trip_id, "2026-03-04").stops)


def motis_leg(city, origin="A", destination="D"):
    plan = create_app(city).test_client().get(f"/api/v6/plan?fromPlace={origin}&toPlace={destination}&time={MORNING}")
    return plan.json["itineraries"][0]["legs"][0]


def test_a_stop_that_an_early_vehicle_has_passed_is_not_offered(live):
    early = update("t1", timed("C", "08:08"))
    assert arrival(live(early, timestamp=at("08:06")), "B", "D") == "09:30"
    assert arrival(live(early, timestamp=at("07:55")), "B", "D") == "08:18"


@pytest.mark.parametrize(
    ("calls", "expected"),
    [
        ([timed("A", "08:03")], "08:03 08:13 08:23 08:33"),
        ([timed("A", "08:33")], "08:00 08:10 08:20 08:33"),
        ([timed("A", "08:20"), timed("B", "08:30")], "08:20 08:30 08:40 08:50"),
        ([timed("C", "08:20"), timed("A", "08:21")], "08:00 08:10 08:20 08:21"),
        ([late("A", 60)], "08:01 08:11 08:21 08:31"),
    ],
)
def test_a_stop_id_on_a_loop(live, calls, expected):
    assert times(live(update("t1", *calls), trips=["1: A 8:00, B 8:10, C 8:20, A 8:30"])) == expected


def test_a_changed_platform_is_shown_everywhere(live):
    city = live(update("t1", TO_SEVEN), tables=station())
    (departure,) = city.departures("S", depart=MORNING, count=1).departures
    leg = city.route("S", "D", depart=MORNING).to_dict()["journeys"][0]["legs"][0]
    assert (departure.stop.platform, departure.scheduled_stop.platform) == ("7", "1")
    assert (leg["from"]["platform"], leg["scheduled_from"]["platform"], leg["scheduled_to"]) == ("7", "1", None)
    printed = [city.departures("S", depart=MORNING), city.trip("t1", "2026-03-04")]
    printed += [city.route("S", "D", depart=MORNING), city.route("A", "S", depart=MORNING)]
    assert all("platform CHANGED to 7 from 1" in str(each) for each in printed)
    place = motis_leg(city, "A", "S")["to"]
    assert (place["track"], place["scheduledTrack"]) == ("7", "1")


def test_changes_follow_a_platform(live):
    rule = {"from_stop_id": "B7", "to_stop_id": "B", "transfer_type": "2", "min_transfer_time": "600"}
    assert arrival(live(update("t1", late("A", 120)), tables=station()), "A", "E") == "08:25"
    assert arrival(live(update("t1", late("A", 120), TO_SEVEN), tables=station()), "A", "E") == "09:25"
    assert arrival(live(update("t1", TO_SEVEN), tables=station()), "A", "E") == "08:25"
    assert arrival(live(update("t1", TO_SEVEN), tables=station(transfers=[rule])), "A", "E") == "09:25"


def test_a_sequence_alone_moves_no_call_to_another_station(live):
    city = live(update("t1", TO_SEVEN | {"stop_sequence": 3, "arrival": {"delay": 60}}), tables=station())
    assert (stops(city), times(city)) == ("A B7 C D", "08:00 08:11 08:21 08:31")
    city = live(update("t1", {"stop_sequence": 3, "stop_time_properties": {"assigned_stop_id": "X"}}), tables=station())
    assert (stops(city), counts(city)) == ("A B C D", {"platform_elsewhere": 1})


def test_calls_that_are_dropped_are_counted(live):
    city = live(update("t1", late("A", 60), late("E", 600) | {"stop_sequence": 3}, {"stop_sequence": 9}))
    (note,) = city.route("A", "D", depart=MORNING).notes
    assert times(city) == "08:01 08:11 08:21 08:31"
    assert note.endswith("0 of 1 trip update applied in full, and 1 in part (2 x call that is not on its trip).")


def test_pickup_and_drop_off_types(live):
    def call(stop, **properties):
        return {"stop_id": stop, "stop_time_properties": properties}

    asked = call("A", pickup_type="PHONE_AGENCY", stop_headsign="Depot")
    city = live(update("t1", asked, call("B", pickup_type="NONE"), call("C", drop_off_type="NONE")))
    (leg,) = city.route("A", "B", depart=MORNING).journeys[0].legs
    assert (leg.pickup, leg.direction) == ("phone_agency", "Depot")
    assert (board(city, "B"), arrival(city, "A", "C")) == (["08:15", "09:10"], "09:20")


def test_a_run_that_is_cut_short_does_not_leave_its_last_stop(live):
    city = live(update("t1", {"stop_id": "D", "schedule_relationship": "SKIPPED"}))
    assert board(city, "C", 1) == ["09:20"]


def test_a_new_trip_to_a_stop_with_no_service(live):
    first = {"stop_id": "A", "departure": {"scheduled_time": at("07:10"), "time": at("07:12")}}
    last = {"stop_id": "X", "arrival": {"scheduled_time": at("07:30")}}
    city = live(update("new", first, last, schedule_relationship="NEW", route_id="1"), tables=station())
    (leg,) = city.route("A", "X", depart=MORNING).journeys[0].legs
    assert (leg.added, leg.delay, leg.arrival_delay, f"{leg.arrival:%H:%M}") == (True, 120, 120, "07:32")
    assert [arrival(city, "A", end) for end in ("E", "60.11,25")] == ["07:33", "07:33"]
    assert {row["stop_id"] for row in city.reach("A", depart=MORNING, minutes=40).to_dict()["stops"]} == {"A", "X", "E"}
    assert "extra run" in str(city.departures("A", depart=MORNING))
    assert (motis_leg(city, "A", "X")["scheduled"], motis_leg(city)["scheduled"]) == (False, True)


def test_a_new_trip_just_after_midnight_when_the_clocks_go_back(live):
    leaves = at("23:30", "2026-10-24")  # 00:30 in summer time
    calls = [{"stop_id": stop, "departure": {"time": leaves + 600 * n}} for n, stop in enumerate("AB")]
    city = live(update("new", *calls, schedule_relationship="NEW", route_id="1"), timestamp=leaves)
    (leg,) = city.route("A", "B", depart="2026-10-25T00:00").journeys[0].legs
    assert (leg.trip_start, city.trip(*leg.run).departure) == ("24:30:00", leg.departure)


def test_a_vehicle_can_be_closed_to_wheelchairs(live):
    city = live(update("t1") | {"vehicle": {"wheelchair_accessible": "WHEELCHAIR_INACCESSIBLE"}})
    assert (arrival(city), arrival(city, wheelchair=True)) == ("08:10", "09:10")


COPY = update("t1", schedule_relationship="DUPLICATED") | {
    "trip_properties": {"trip_id": "copy", "start_date": "20260304", "start_time": "08:02:00"}
}
LISTED = timed("A", "08:02"), timed("B", "08:12")


@pytest.mark.parametrize(
    ("updates", "expected"),
    [
        ([update("t1", schedule_relationship="ADDED", start_time="08:02:00"), COPY], "08:00 08:02 09:00"),
        ([COPY, update("copy", *LISTED, schedule_relationship="ADDED")], "08:00 08:02 09:00"),
        ([update("x", *LISTED, schedule_relationship=kind) for kind in ("ADDED", "NEW")], "08:00 08:02 09:00"),
        ([COPY, update("t1", schedule_relationship="ADDED", start_time="08:30:00")], "08:00 08:02 08:30"),
        ([update("copy", schedule_relationship="CANCELED"), COPY], "08:00 09:00 08:00"),
        ([COPY | {"trip": {"trip_id": "t1", "schedule_relationship": "CANCELED"}}], "08:00 09:00 08:00"),
        ([update("t1", schedule_relationship="CANCELED", start_time="08:02:00")], "08:00 09:00 08:00"),
        ([update("x", schedule_relationship="CANCELED", route_id="1", start_time="08:00:00")], "08:00 09:00 08:00"),
        ([update("", schedule_relationship="CANCELED", route_id="1", start_time="08:00:00")], "09:00 08:00 09:00"),
        (
            [
                update("x", schedule_relationship="CANCELED", route_id="1", start_time="08:00:00"),
                update("y", late("A", 60), route_id="1", start_time="09:00:00"),
            ],
            "09:01 08:00 09:00",
        ),
    ],
)
def test_an_extra_run_is_there_once_and_is_cancelled_alone(live, updates, expected):
    assert " ".join(board(live(*updates), count=3)) == expected


def one_block(*trips, **more):
    tables = feed_tables(*trips, **more)
    for trip in tables["trips"]:
        trip["block_id"] = "b"
    return tables


def test_a_late_vehicle_carries_its_riders_through_its_next_trips(live):
    tables = one_block("1: A 8:00, B 8:10", "2: B 8:12, C 8:20", "3: C 8:22, D 8:30")
    city = live(update("t1", late("A", 600)), tables=tables)
    assert [leg.delay for leg in city.route("A", "D", depart=MORNING).journeys[0].legs] == [600, 480, 360]
    assert (board(city, "B"), times(city, "t2"), arrival(city, "B", "D")) == (["08:12"] * 2, "08:20 08:28", "08:36")
    assert arrival(live(update("t1", late("A", 600)), update("t2", late("B", 540)), tables=tables), "A", "C") == "08:29"
    left = live(update("t1", late("A", 600)), update("t2", late("B", 0)), tables=tables)
    assert left.route("A", "C", depart=MORNING).journeys[0].arrival.day == 5


def test_a_rider_boards_a_late_vehicles_next_trip_on_time_and_arrives_late(live):
    tables = one_block("1: A 8:00, B 8:10", "2: B 8:12, C 8:16, D 8:20")
    more = feed_tables("1: A 8:00, B 8:10", "2: B 8:12, C 8:16, D 8:20", "3: D 8:25, E 8:35", "3: D 9:25, E 9:35")
    city = live(update("t1", late("A", 900)), tables=more | {"trips": tables["trips"] + more["trips"][2:]})
    result = city.route("C", "E", depart=MORNING, details=True)
    first, second = result.journeys[0].legs
    shown = [f"{time:%H:%M}" for time in (first.departure, first.expected_departure, first.arrival, second.departure)]
    assert shown == ["08:16", "08:29", "08:33", "09:25"]
    assert (first.delay, first.arrival_delay, "may leave as late as 08:29" in str(result)) == (None, 780, True)
    assert city.route("C", "D", depart="2026-03-04T08:17").journeys[0].departure.day == 5

    (row,) = city.departures("C", depart=MORNING, count=1).departures
    assert (row.arrival, row.departure, row.expected_departure) == (first.departure,) * 2 + (first.expected_departure,)
    (row,) = city.departures("D", depart=MORNING, count=1, arrivals=True).departures
    assert (row.arrival, row.arrival_delay) == (first.arrival, 780)


def test_a_matrix_lets_nobody_board_a_late_vehicle_after_its_timetabled_time(live):
    city = live(update("t1", late("A", 900)), tables=one_block("1: A 8:00, B 8:10", "2: B 8:12, C 8:16, D 8:20"))
    found = city.matrix(["B", "C"], ["D"], depart="2026-03-04T08:12", window=10, percentiles=[10, 100], threads=1)
    assert found["travel_time_p10"].tolist() == [21 * 60, 17 * 60]
    assert min(found["travel_time_p100"]) > 23 * 3600


@pytest.mark.parametrize(
    ("second_trip", "updates", "expected"),
    [
        ("2: E 8:12, C 8:20, D 8:30", [], "09:00 09:08 09:18"),  # it starts at another stop
        ("2: B 8:50, C 8:58, D 9:08", [], "09:00 09:08 09:18"),  # the layover is too long to stay seated
        ("2: B 9:10, C 9:18, D 9:28", [], "09:10 09:18 09:28"),  # the layover absorbs the delay
        ("2: B 8:05, C 8:20, D 8:30", [], "08:05 08:20 08:30"),  # one vehicle cannot make both
        ("2: B 8:12, C 8:20, D 8:30", [update("t2", late("D", 2100))], "09:00 09:05 09:05"),
        ("2: B 8:12, C 8:20, D 8:30", [update("t2", late("D", 60))], "08:12 08:20 08:31"),
    ],
)
def test_the_delay_that_a_block_carries(live, second_trip, updates, expected):
    city = live(update("t1", late("A", 3000)), *updates, tables=one_block("1: A 8:00, B 8:10", second_trip))
    assert times(city, "t2") == expected


def detour(*replacements, first="B", last="C", delay=120):
    modification = {
        "start_stop_selector": {"stop_id": first},
        "propagated_modification_delay": delay,
        "replacement_stops": list(replacements),
    } | ({"end_stop_selector": {"stop_id": last}} if last else {})
    return {"selected_trips": [{"trip_ids": ["t1"]}], "service_dates": ["20260304"], "modifications": [modification]}


def after(stop, seconds):
    return {"stop_id": stop, "travel_time_to_stop": seconds}


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        (detour(after("X", 300)), ("A X D", "08:00 08:05 08:32", {})),
        (detour({"stop_id": "X"}), ("A X D", "08:00 08:16 08:32", {})),
        (detour(after("X", 300), last=None), ("A X B C D", "08:00 08:05 08:12 08:22 08:32", {})),
        (detour(last=None), ("A B C D", "08:00 08:10 08:22 08:32", {})),
        (detour(first="A", last=None), ("A B C D", "08:00 08:12 08:22 08:32", {})),
        (detour(first="D", last=None), ("A B C D", "08:00 08:10 08:20 08:30", {})),
        (detour(after("X", -300), first="A", last="A"), ("X B C D", "07:55 08:12 08:22 08:32", {})),
        (detour({"stop_id": "X"}, first="D", last="D"), ("A B C X", "08:00 08:10 08:20 08:32", {})),
        (detour(after("new", 300)), ("A D", "08:00 08:32", {"call_at_unknown_stop": 1})),
        (detour(first="E"), ("A B C D", "08:00 08:10 08:20 08:30", {"detour_off_trip": 1})),
    ],
)
def test_a_detour(live, entry, expected):
    city = live(detours=[entry], tables=station())
    assert (stops(city), times(city), counts(city)) == expected
    assert times(city, day="2026-03-05") == "08:00 08:10 08:20 08:30"


def test_updates_of_a_detoured_run(live):
    about = {"detours": [detour(after("X", 300))], "tables": station()}
    plain = update("t1", {"stop_sequence": 4, "arrival": {"delay": 300}})
    exact = update("", {"stop_sequence": 2, "arrival": {"delay": 60}}, modified_trip={"affected_trip_id": "t1"})
    assert times(live(plain, **about)) == "08:00 08:05 08:35"
    assert times(live(exact, plain, **about)) == "08:00 08:06 08:33"


MORNING_ONLY = {"start": at("07:00"), "end": at("08:45")}


@pytest.mark.parametrize(
    ("selector", "said"),
    [
        ({"stop_id": "S"}, "Stop S is closed until 08:45 on Wed 4 Mar 2026, and is avoided."),
        ({"stop_id": "B"}, "Platform 1 of Stop B is closed until"),
        ({"stop_id": "S", "route_id": "2"}, "Stop S, for line 2, is closed until"),
        ({"route_id": "1"}, "Line 1 is closed until"),
        ({"trip": {"trip_id": "t1"}}, "The 08:00 departure of line 1 from Stop A does not run"),
        ({"trip": {"route_id": "2", "start_time": "08:15:00"}}, "The 08:15 departure of line 2"),
    ],
)
@pytest.mark.parametrize("prefer", ["fastest", "best"])
def test_a_closure_is_avoided_and_the_rider_is_told(live, selector, said, prefer):
    city = live(alerts=[closure(MORNING_ONLY, **selector)], tables=station())
    result = city.route("A", "E", depart=MORNING, prefer=prefer)
    assert f"{result.journeys[0].arrival:%H:%M}" == "09:25"
    assert [each.startswith(said) for each in result.advice] == [True]
    assert city.route("A", "E", depart="2026-03-04T08:50", prefer=prefer).advice == []


def test_a_closed_stop_is_passed_without_a_word(live):
    city = live(alerts=[closure(MORNING_ONLY, stop_id="B")])
    result = city.route("A", "D", depart=MORNING)
    assert (f"{result.journeys[0].arrival:%H:%M}", result.advice, times(city)) == ("08:30", [], "08:00 - 08:20 08:30")
    assert motis_leg(live(alerts=[closure(stop_id="A") | {"effect": "DETOUR"}]))["alerts"][0]["effect"] == "DETOUR"


UNTIL = "is closed until 08:45 on Wed 4 Mar 2026."


@pytest.mark.parametrize(
    ("selectors", "said", "first_row"),
    [
        ([{"stop_id": "S"}], [f"Stop S {UNTIL}"], "t2"),
        ([{"stop_id": "B"}, {"stop_id": "B7"}], [f"Stop S {UNTIL}"], "t2"),
        ([{"stop_id": "B"}, {"route_id": "1"}, {"route_id": "2"}], [f"Stop S {UNTIL}"], "t2"),
        ([{"stop_id": "B"}, {"route_id": "1"}], [f"Platform 1 of Stop B, for line 1, {UNTIL}"], "t3"),
        ([{"route_id": "1"}], [f"Line 1 {UNTIL}"], "t3"),
        ([{"route_id": "1", "direction_id": 0}], [f"Line 1 in one direction {UNTIL}"], "t3"),
        ([{"route_id": "1"}, {"route_id": "2"}], [f"The service of lines 1, 2 {UNTIL}"], "t2"),
        ([{"route_type": 3}], [f"The bus service {UNTIL}"], "t2"),
        ([{"stop_id": "C"}], [], "t1"),
    ],
)
def test_a_board_names_a_closure_once_in_place_of_its_rows(live, selectors, said, first_row):
    board = live(alerts=[closure_of(*selectors)], tables=station()).departures("S", depart=MORNING, count=2)
    assert [each.message for each in board.closures] == said
    assert (board.cancelled, board.departures[0].trip_id) == ([], first_row)
    assert [str(board).count(text) for text in said] == [1] * len(said)


def test_a_board_names_the_closures_of_its_own_page(live):
    works = {"header_text": {"translation": [{"text": "Track works"}]}}
    city = live(alerts=[closure({"start": at("08:30"), "end": at("09:30")}, stop_id="A") | works])
    first = city.departures("A", depart=MORNING, count=1)
    second = city.departures("A", cursor=first.later, count=1)
    (notice,) = second.closures
    assert notice.message == "Stop A is closed from 08:30 on Wed 4 Mar 2026 until 09:30 on Wed 4 Mar 2026."
    assert (f"{notice.start:%H:%M}", f"{notice.end:%H:%M}", "! Track works" in str(second)) == ("08:30", "09:30", True)
    assert first.closures == city.departures("A", cursor=second.later, count=1).closures == []
    assert city.departures("A", cursor=second.earlier, count=1).closures == [notice]


def test_the_board_of_a_stop_that_is_closed_for_good(live):
    board = live(alerts=[closure({"start": at("06:00")}, stop_id="A")]).departures("A", depart=MORNING)
    assert [(each.message, each.end) for each in board.closures] == [("Stop A is closed until further notice.", None)]
    assert (board.departures, board.cancelled, board.later) == ([], [], None)


def test_a_board_lists_a_bounded_number_of_cancelled_runs(live):
    trips = [f"1: A 8:{minute:02}, B 9:{minute:02}" for minute in range(40)]
    cancelled = [update(f"t{number}", schedule_relationship="CANCELED") for number in range(2, 31)]
    city = live(*cancelled, alerts=[closure(MORNING_ONLY, trip={"trip_id": "t1"})], trips=trips)
    board = city.departures("A", depart=MORNING, count=2)
    assert [each.trip_id for each in board.cancelled] == [f"t{number}" for number in range(1, 21)]
    assert ([each.trip_id for each in board.departures], board.more_cancelled) == (["t31", "t32"], 10)
    assert "Cancelled too, and not listed: 10 runs." in str(board)
    assert city.departures("A", depart=MORNING, count=30).more_cancelled == 0


def test_how_long_a_closure_lasts(live):
    def first_day(alert):
        journeys = live(alerts=[alert]).route("A", "B", depart=MORNING, within=700).journeys
        return [journey.departure.day for journey in journeys]

    assert first_day(closure(route_id="1")) == [5]
    assert first_day(closure({"end": at("00:00", "2026-03-25")}, route_id="1")) == [25]
    assert first_day(closure({"start": at("10:00")}, route_id="1")) == [4]
    assert first_day(closure({"start": 1}, route_id="1") | {"impact_period": [{"start": at("10:00")}]}) == [4]
    result = live(alerts=[closure({"start": at("07:00")}, route_id="1")]).route("A", "B", depart=MORNING)
    assert (result.journeys, result.advice) == ([], ["Line 1 is closed, and is avoided."])


def test_closures_that_are_not_applied_are_counted(live):
    alerts = [closure(direction_id=0), closure(stop_id="nowhere"), closure(route_type=4)]
    city = live(alerts=alerts, stops=[{"stop_id": "new"}])
    assert arrival(city) == "08:10"
    assert counts(city) == {"closure_of_nothing": 1, "closure_of_unknown": 2, "new_stop": 1}


def two_agencies(url="https://example.org"):
    """North runs the bus 1 and the tram 2, and South the bus 3."""
    tables = feed_tables("1: A 8:00, B 8:10, C 8:20", "2: B 8:15, E 8:25", "3: E 8:30, F 8:40", "1: A 8:30, C 8:40")
    tables["agency"] = [
        tables["agency"][0] | {"agency_id": name, "agency_name": name, "agency_url": url} for name in ("North", "South")
    ]
    for route, agency, route_type in zip(tables["routes"], ("North", "North", "South"), "303", strict=True):
        route |= {"agency_id": agency, "route_type": route_type}
    return tables


def cancelled_calls(city):
    trips = {trip_id: city.trip(trip_id, "2026-03-04") for trip_id in ("t1", "t2", "t3", "t4")}
    calls = {name: "".join(call.stop_id for call in trip.stops if call.cancelled) for name, trip in trips.items()}
    return " ".join(f"{name}:{stops}" for name, stops in calls.items() if stops)


def closure_of(*selectors):
    return closure(MORNING_ONLY) | {"informed_entity": list(selectors)}


LINE_1, LINE_3, STOP_B, NORTH = {"route_id": "1"}, {"route_id": "3"}, {"stop_id": "B"}, {"agency_id": "North"}
BUSES, FIRST_TRIP = {"route_type": 3}, {"trip": {"trip_id": "t1"}}


@pytest.mark.parametrize(
    ("selectors", "expected"),
    [
        ([BUSES], "t1:ABC t3:EF t4:AC"),
        ([NORTH], "t1:ABC t2:BE t4:AC"),
        ([NORTH | BUSES], "t1:ABC t4:AC"),
        ([LINE_1, STOP_B], "t1:B"),
        ([STOP_B, LINE_1, {"route_id": "2"}, {"stop_id": "C"}], "t1:BC t2:B t4:C"),
        ([LINE_3, STOP_B], "t1:B t2:B t3:EF"),
        ([LINE_1, LINE_3, STOP_B], "t1:B t3:EF"),
        ([LINE_1, LINE_1 | STOP_B], "t1:B"),
        ([NORTH, STOP_B], "t1:B t2:B"),
        ([NORTH, LINE_1], "t1:ABC t4:AC"),
        ([NORTH, LINE_1, STOP_B], "t1:B"),
        ([{"route_type": 0}, LINE_3], "t2:BE t3:EF"),
        ([LINE_1, FIRST_TRIP], "t1:ABC"),
        ([FIRST_TRIP, STOP_B], "t1:B"),
        ([LINE_1, {"stop_id": "nowhere"}], ""),
        ([NORTH, {"route_id": "none"}], ""),
        ([LINE_3, {"route_id": "none"}], "t3:EF"),
    ],
)
def test_what_the_selectors_of_one_closure_mean(live, selectors, expected):
    assert cancelled_calls(live(alerts=[closure_of(*selectors)], tables=two_agencies())) == expected


@pytest.mark.parametrize(("selector", "what"), [(BUSES, "The bus service"), (NORTH, "The service of North")])
def test_a_closed_mode_or_agency_is_named(live, selector, what):
    result = live(alerts=[closure_of(selector)], tables=two_agencies()).route("A", "C", depart=MORNING, prefer="best")
    assert result.journeys[0].departure.day == 5
    assert result.advice[0] == f"{what} is closed until 08:45 on Wed 4 Mar 2026, and is avoided."


def test_a_closed_mode_is_that_of_its_own_feed(tmp_path):
    feeds = [write_feed(tmp_path / name, *TRIPS) for name in ("fi", "se")]
    (tmp_path / "live.pb").write_bytes(message(alerts=[closure_of(BUSES)]))
    city = Planner.open(feeds, realtime=f"se={tmp_path / 'live.pb'}")
    assert [city.trip(trip_id, "2026-03-04").cancelled for trip_id in ("fi:t1", "se:t1")] == [False, True]


@pytest.mark.parametrize(
    ("selectors", "expected"),
    [([LINE_1], ""), ([NORTH, LINE_1], ""), ([LINE_1, LINE_3, STOP_B], "t1:B"), ([STOP_B], "t1:B t2:B")],
)
def test_hsl_closes_no_line_as_a_whole(live, selectors, expected):
    city = live(alerts=[closure_of(*selectors)], tables=two_agencies("http://www.hsl.fi/"))
    assert cancelled_calls(city) == expected


def test_a_closed_line_of_the_feed_named_hsl_is_shown_and_ridden(server, tmp_path, monkeypatch):
    server.files["/hsl.zip"] = zipped(write_feed(tmp_path / "feed", *TRIPS))
    monkeypatch.setattr("planner.feeds.sources.HSL", f"{server.url}/hsl.zip")
    (tmp_path / "live.pb").write_bytes(message(alerts=[closure_of(LINE_1)]))
    city = Planner.open("hsl", realtime=tmp_path / "live.pb", streets="none")
    (leg,) = city.route("A", "B", depart=MORNING).journeys[0].legs
    assert (leg.trip_id, leg.alerts[0].effect, counts(city)) == ("t1", "no_service", {"closure_of_hsl_line": 1})


def test_workers_can_share_an_overlay(live, tmp_path):
    vehicles = [{"trip": {"trip_id": "t2"}, "vehicle": {"label": "42"}}]
    city = live(
        update("t1", TO_SEVEN), alerts=[closure(MORNING_ONLY, stop_id="E")], vehicles=vehicles, tables=station()
    )
    with (tmp_path / "shared").open("wb") as file:
        store.write(city.current(0), file, city.timetable)
    worker = Planner(city.timetable, [])
    worker.overlay = store.open_mapped(Timetable, tmp_path / "shared", city.timetable)
    for end in ("E", "B7"):
        assert worker.route("A", end, depart=MORNING).to_dict() == city.route("A", end, depart=MORNING).to_dict()


def test_a_ride_and_a_departure_have_their_vehicle(live):
    seen = {
        "trip": {"route_id": "1", "start_time": "08:00:00"},
        "vehicle": {"label": "42"},
        "position": {"latitude": 60.5, "longitude": 25.25, "bearing": 90},
        "occupancy_status": "FEW_SEATS_AVAILABLE",
        "timestamp": at("07:54"),
    }
    second_bus = seen | {"trip": seen["trip"] | {"schedule_relationship": "ADDED"}, "vehicle": {"label": "43"}}
    old = seen | {"timestamp": at("07:00")}
    city = live(COPY, vehicles=[seen, second_bus, old, {"trip": {"trip_id": "copy"}, "occupancy_percentage": 80}])
    result = city.route("A", "B", depart=MORNING)
    assert result.to_dict()["journeys"][0]["legs"][0]["vehicle"] == {
        "label": "42",
        "lat": 60.5,
        "lon": 25.25,
        "bearing": 90,
        "occupancy": "few_seats_available",
        "occupancy_percent": None,
        "time": "2026-03-04T07:54:00+02:00",
    }
    assert "vehicle 42, few seats available, seen at 60.50000,25.25000 at 07:54" in str(result)
    departures = city.departures("A", depart=MORNING, count=4).departures
    assert [each.vehicle and each.vehicle.occupancy_percent for each in departures] == [None, 80, None, None]
    assert departures[3].vehicle is None
    assert counts(city) == {"vehicle_without_run": 1, "vehicle_stale": 1}


@pytest.mark.parametrize(("ahead", "expected"), [(60, "08:11"), (3 * 86_400, "08:10")])
def test_polled_data_that_is_dated_ahead_is_not_used(server, tmp_path, ahead, expected):
    delayed = update("t1", late("A", 60), start_date="20260304")
    server.files["/live"] = message(delayed, timestamp=int(time.time()) + ahead)
    assert arrival(Planner.open(write_feed(tmp_path, *TRIPS), realtime=f"{server.url}/live")) == expected
