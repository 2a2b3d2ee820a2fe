"""Boards: what is listed once, what it is called, arrivals, and pages."""

import json

import pytest

from planner import InputError, Planner
from planner.web import create_app
from tests.live import late, message, update
from tests.reference.random_feeds import random_feed
from tests.reference.tables import write
from tests.support import MORNING, feed_tables, planner, write_feed

STATION = {"S": {"location_type": "1"}, "B": {"parent_station": "S"}, "C": {"parent_station": "S"}}


def rows(city, stop, **options):
    board = city.departures(stop, **{"depart": MORNING, "within": 12} | options)
    return [f"{row.arrival if board.arrivals else row.departure:%H:%M} {row.trip_id}" for row in board.departures]


def with_live(folder, *feeds, updates):
    (folder / "live.pb").write_bytes(message(*updates))
    return Planner.open(*feeds, realtime=folder / "live.pb")


def test_a_layover_is_listed_once_and_a_loop_twice(tmp_path):
    trips = (
        "1: A 8:00, B 8:10, B 8:15, D 8:30",
        "1: A 9:00, B 9:10, B 9:15",
        "1: B 10:00, B 10:05, D 10:30",
        "2: A 11:00, B 11:10, D 11:20, B 11:30, A 11:40",
        "3: A 12:00, B 12:10, C 12:15, D 12:30",
        "3: A 13:00, B 13:10, C 13:15",
    )
    city = Planner.open(write_feed(tmp_path, *trips, stops=STATION))
    assert rows(city, "S") == ["08:15 t1", "10:05 t3", "11:10 t4", "11:30 t4", "12:15 t5"]
    assert rows(city, "B")[-1] == "12:10 t5"
    arrivals = ["08:10 t1", "09:10 t2", "11:10 t4", "11:30 t4", "12:10 t5", "13:10 t6"]
    assert rows(city, "S", arrivals=True) == arrivals


def test_a_layover_leaves_by_the_last_call_at_which_riders_may_board(tmp_path):
    tables = feed_tables(*(f"1: A {hour}:00, B {hour}:10, B {hour}:15, D {hour}:30" for hour in (8, 9)))
    tables["stop_times"][2]["pickup_type"] = "1"
    skipped = update("t2", {"stop_sequence": 3, "schedule_relationship": "SKIPPED"})
    city = with_live(tmp_path, write(tables, tmp_path / "feed"), updates=[skipped])
    assert rows(city, "B") == ["08:10 t1", "09:10 t2"]


def test_a_run_that_is_in_a_feed_twice_is_listed_once(tmp_path):
    same = "1: A 8:00, B 8:10, D 8:20"
    others = "1: A 8:00, C 8:10, D 8:20", "1: A 8:00, B 8:10", "1: A 8:00, B 8:10, D 8:25", "2: A 8:00, B 8:10, D 8:20"
    city = Planner.open(write_feed(tmp_path, same, same, *others, "1: A 24:10, B 24:20", "1: A 0:10, B 0:20"))
    assert rows(city, "A", within=20) == ["08:00 t1", *(f"08:00 t{number}" for number in (3, 4, 5, 6)), "00:10 t7"]
    assert rows(city, "B", arrivals=True) == ["08:10 t1", "08:10 t6"]


def test_a_run_in_two_feeds_is_listed_once_with_its_live_time(tmp_path):
    local = write_feed(tmp_path / "local", "1: A 8:00, B 8:10, C 8:20", "1: A 9:00, B 9:10, C 9:20")
    stops = {"C": {"stop_lat": "60.0541", "stop_name": "Town, C"}}
    tables = feed_tables("1: A 8:00, C 8:20", "1: A 9:00, C 9:20", stops=stops)
    for row in (*tables["trips"], *tables["stop_times"]):
        row["trip_id"] = row["trip_id"].replace("t", "n")
    national = write(tables, tmp_path / "national")
    assert rows(Planner.open(local, national), "Stop A") == ["08:00 local:t1", "09:00 local:t2"]
    updates = [update("n1", late("A", 300)), update("n2", schedule_relationship="CANCELED")]
    assert rows(with_live(tmp_path, local, national, updates=updates), "Stop A") == ["08:05 national:n1"]


def test_a_cancelled_run_does_not_hide_a_second_vehicle(tmp_path):
    feed = write_feed(tmp_path / "feed", "1: A 8:00, B 8:10", "1: A 8:00, B 8:10")
    assert rows(with_live(tmp_path, feed, updates=[update("t1", schedule_relationship="CANCELED")]), "A") == [
        "08:00 t2"
    ]


def test_a_headsign_that_is_only_a_number_gives_way_to_the_terminus(tmp_path):
    numbers, places = ["81234", "8301/8302", "ICE 123", "Train 12"], ["Pier 39", "T2", "Route 128", "1905"]
    trips = [f"1: A 8:0{minute}, B 9:0{minute}" for minute in range(9)]
    tables = feed_tables(*trips, stops={"X": {"stop_name": "1905"}})
    for trip, headsign in zip(tables["trips"], [*numbers, *places, "Harbour"], strict=True):
        trip["trip_headsign"] = headsign
    tables["stop_times"][-2]["stop_headsign"] = "4711"
    city = Planner.open(write(tables, tmp_path))
    listed = city.departures("A", depart=MORNING, count=9).departures
    assert [row.direction for row in listed] == [*["Stop B"] * 4, *places, "Harbour"]
    assert [row.trip_short_name for row in listed[:5]] == [*numbers, None]
    assert "bus 1 towards Stop B" in str(city.route("A", "B", depart=MORNING))


def test_a_trolleybus_is_told_from_the_bus_of_its_number(tmp_path):
    tables = feed_tables("a: A 8:00, B 8:10", "b: A 8:00, B 8:10", "c: A 8:05, C 8:10")
    for route, route_type in zip(tables["routes"], ("3", "11", "800"), strict=True):
        route |= {"route_short_name": "5", "route_type": route_type}
    city = Planner.open(write(tables, tmp_path))
    board = city.departures("A", depart=MORNING, modes=["bus"], count=3)
    assert [(row.mode, row.submode) for row in board.departures] == [("bus", None), *[("bus", "trolleybus")] * 2]
    assert [line.split()[1:3] for line in str(board).splitlines()[3:5]] == [["bus", "5"], ["trolleybus", "5"]]
    assert "trolleybus 5 towards Stop C" in str(city.route("A", "C", depart=MORNING, modes=["bus"]))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("arrivals", [False, True])
def test_pages_have_no_gaps_and_no_repeats(seed, arrivals, tmp_path):
    tables = random_feed(seed)
    city = Planner.open(write(tables, tmp_path))
    day = city.info().first_date.toordinal() + 4
    asked, start = (f"{city.info().first_date.fromordinal(day - back)}T08:00+02:00" for back in (0, 1))
    stop = tables["stop_times"][0]["stop_id"]
    whole = city.departures(stop, depart=start, within=48, count=500, arrivals=arrivals)
    assert whole.later is None

    def page(cursor=None):
        return city.departures(stop, depart=asked, within=24, count=seed % 3 + 1, arrivals=arrivals, cursor=cursor)

    pages = [page()]
    while pages[-1].later:
        pages.append(page(pages[-1].later))
    while pages[0].earlier:
        pages.insert(0, page(pages[0].earlier))
    assert [row for each in pages for row in each.departures] == whole.departures
    for before, after in zip(pages, pages[1:], strict=False):
        if after.departures:
            assert page(before.later).departures[0] == after.departures[0]
        if before.departures:
            assert page(after.earlier).departures[-1] == before.departures[-1]


def test_a_page_may_end_within_a_second(tmp_path):
    city = Planner.open(write_feed(tmp_path, *(f"{line}: A 8:00, B 8:10" for line in (10, 9, 8, 7, 6))))
    first = city.departures("A", depart=MORNING, count=2)
    second = city.departures("A", count=2, cursor=first.later)
    back = city.departures("A", count=3, cursor=second.earlier)
    assert [[row.line for row in each.departures] for each in (first, second, back)] == [
        ["6", "7"],
        ["8", "9"],
        ["10", "6", "7"],
    ]
    for wrong in (
        {"cursor": "x"},
        {"cursor": first.later, "depart": "09:00"},
        {"cursor": first.later, "arrivals": True},
    ):
        with pytest.raises(InputError, match="cursor"):
            city.departures("A", **wrong)


def test_the_command_and_http_give_the_same_arrivals(tmp_path):
    city = Planner.open(write_feed(tmp_path, "1: A 8:00, B 8:10", "2: C 8:20, B 8:30", "3: B 8:00, A 8:10"))
    first = city.departures("B", depart=MORNING, arrivals=True, count=1)
    second = city.departures("B", cursor=first.later, count=1).to_dict()
    assert (second["arrivals"], second["departures"][0]["origin"]["name"]) == (True, "Stop C")
    asked = "departures", "B", "--feed", tmp_path, "--count", 1, "--arrivals"
    assert json.loads(planner(*asked, "--cursor", first.later, "--json").stdout) == second
    assert create_app(city).test_client().get(f"/api/departures?stop=B&count=1&cursor={first.later}").json == second
    printed = planner(*asked, "--depart", MORNING).stdout
    assert printed.startswith("Arrivals at Stop B, from 07:00 on Wed 4 Mar 2026")
    assert "08:10  bus 1  Stop A" in printed
    assert f"Later: --cursor {first.later}" in printed


def test_a_points_rows_name_their_stops_and_open_their_trips(sample):
    board = sample.departures((60.1699, 24.9384), depart=MORNING)
    assert len({row.stop.name for row in board.departures}) > 1
    for row, line in zip(board.departures, str(board).splitlines()[3:], strict=False):
        assert row.stop.name in line
        calls = sample.trip(*row.run).stops
        assert (row.stop.stop_id, row.departure) in [(call.stop_id, call.departure) for call in calls]


def test_a_printed_row_has_what_opens_its_run_and_tells_like_named_stops_apart(tmp_path):
    stops = {"A": {"stop_name": "Long Street"}, "B": {"stop_name": "Long Street", "stop_lat": "60.003"}}
    city = Planner.open(write_feed(tmp_path, "1: A 24:10, B 24:12, C 24:30", stops=stops))
    printed = str(city.departures("Long Street", depart="2026-03-04T00:00", count=2))
    assert printed.splitlines()[2:5] == [
        "time   line   towards  from    trip  date        start",
        "00:10  bus 1  Stop C   stop A  t1    2026-03-03  24:10",
        "00:12  bus 1  Stop C   stop B  t1    2026-03-03  24:10",
    ]


def test_motis_lists_the_same_and_falls_back_on_center(tmp_path):
    trip = "1: A 8:00, B 8:10, B 8:15, C 8:30"
    client = create_app(Planner.open(write_feed(tmp_path, trip, trip))).test_client()

    def ask(where):
        return client.get(f"/api/v6/stoptimes?{where}&window=7200&time={MORNING}")

    center = "center=60.0271,25"
    for where in ("stopId=B", center, f"stopId=gone&{center}", f"stopId=gone&{center}&radius=50"):
        assert [each["place"]["departure"][11:16] for each in ask(where).json["stopTimes"]] == ["08:15"]
    assert ask(f"stopId=A&{center}").json["place"]["name"] == "Stop A"
    assert ask("stopId=gone").status_code == 404
