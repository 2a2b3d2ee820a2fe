"""What is skipped or repaired is counted, and what is past a limit is refused before it costs anything."""

import zipfile

import pytest

from planner import LimitError, Planner
from tests.reference.tables import write
from tests.support import arrival, feed_tables, planner, write_feed, zipped


def window(**changes):
    return [{"trip_id": "t1", "start_time": "8:00:00", "end_time": "9:00:00", "headway_secs": "600"} | changes]


@pytest.mark.parametrize(
    ("table", "row", "changes", "kind", "line"),
    [
        ("stop_times", 3, {"stop_id": "X"}, "call at an unknown stop, skipped", 5),
        ("stop_times", 3, {"trip_id": "X"}, "call of an unknown or skipped trip, skipped", 5),
        ("stop_times", 3, {"arrival_time": "", "departure_time": ""}, "untimed call, interpolated", 5),
        ("stop_times", 3, {"arrival_time": "8:30", "departure_time": "8:30"}, "trip whose times run backwards", 4),
        ("stop_times", 3, {"arrival_time": "soon"}, "arrival_time cannot be read", 5),
        ("stop_times", 3, {"arrival_time": "8:55", "departure_time": "8:55"}, "time just before the previous one", 5),
        ("stop_times", 3, {"departure_time": "9:09"}, "time just before the previous one", 5),
        ("stop_times", 3, {"arrival_time": "8:54:59"}, "trip whose times run backwards", 4),
        ("stop_times", 3, {"pickup_type": "7"}, "unknown pickup_type", 5),
        ("stop_times", 3, {"stop_headsign": "4711"}, "headsign that is only a number", 5),
        ("trips", 1, {"shape_id": "X"}, "trip with an unknown shape", 3),
        ("routes", 1, {"route_type": ""}, "route with no route_type", 3),
        ("routes", 1, {"route_color": "red"}, "route_color that is not six hex digits", 3),
        ("calendar", 0, {"sunday": "2"}, "weekday that is neither 0 nor 1", 2),
        ("trips", 1, {"route_id": "X"}, "trip of an unknown route, skipped", 3),
        ("trips", 1, {"service_id": "X"}, "trip with no calendar", 3),
        ("stops", 2, {"stop_lat": "600"}, "position off the globe", 4),
    ],
)
def test_a_fault_is_counted_and_the_rest_works(table, row, changes, kind, line, tmp_path):
    tables = feed_tables("1: A 8:00, B 8:10", "2: A 9:00, C 9:10, B 9:20")
    tables[table][row] |= changes
    city = Planner.open(write(tables, tmp_path))
    problem = next(problem for problem in city.info().problems if problem.kind.startswith(kind))
    assert (problem.count, problem.file, problem.line) == (1, f"{table}.txt", line)
    assert arrival(city) == "08:10"
    assert f"1 x {kind}" in planner("load", "--feed", tmp_path).stdout


def test_every_trip_that_never_runs_is_counted_once(tmp_path):
    tables = feed_tables("1: A 8:00, B 8:10", "1: A 9:00, B 9:10", "1: X 9:00, Y 9:10", "1: A 9:00, B 8:00")
    tables["stops"] = tables["stops"][:2]
    tables["trips"] += [tables["trips"][0] | {"trip_id": f"empty{number}"} for number in range(6)]
    tables["trips"][1]["service_id"] = "never"
    tables["calendar"].append({"service_id": "never", "start_date": "20260101", "end_date": "20261231"})
    assert [str(each) for each in Planner.open(write(tables, tmp_path)).info().problems if each.kind[:4] == "trip"] == [
        "1 x trip whose times run backwards, skipped (stop_times.txt line 8: trip_id 't4')",
        "1 x trip whose calendar has no day, never run (trips.txt line 3: service_id 'never')",
        "6 x trip with no stop times, skipped (trips.txt line 6: trip_id 'empty0'; also 7, 8, 9, 10, ...)",
        "1 x trip whose stop times were all skipped, never run (trips.txt line 4: trip_id 't3')",
    ]


@pytest.mark.parametrize(
    ("start", "end", "runs", "kind"),
    [
        ("22:00", "1:00", 18, "end_time wrapped at midnight"),
        ("23:00", "0:00", 6, "end_time wrapped at midnight"),
        ("22:00", "21:00", 0, "headway window with no run"),
        ("5:00", "1:00", 120, "end_time wrapped at midnight"),
        ("4:30", "0:30", 120, "end_time wrapped at midnight"),
        ("9:00", "5:00", 0, "headway window with no run"),
        ("22:00", "", 0, "headway window with no run"),
    ],
)
def test_a_headway_that_ends_before_it_starts(start, end, runs, kind, tmp_path):
    frequencies = window(start_time=start, end_time=end)
    info = Planner.open(write_feed(tmp_path, "1: A 8:00, B 8:10", "2: A 8:00, B 8:10", frequencies=frequencies)).info()
    assert (info.counts["runs"], [each.kind.split(",")[0] for each in info.problems]) == (runs + 1, [kind])


@pytest.mark.parametrize(
    ("agency_ids", "given", "credited"),
    [
        (["a", "b"], "b", "Agency b"),
        (["a", "b"], "x", "Unknown agency"),
        (["a", "b"], "", "Unknown agency"),
        (["a"], "x", "Unknown agency"),
        (["a"], "", "Agency a"),
        ([""], "x", "Agency"),
    ],
)
def test_a_route_is_credited_to_no_wrong_agency(agency_ids, given, credited, tmp_path):
    tables = feed_tables("1: A 8:00, B 8:10")
    tables["agency"] = [tables["agency"][0] | {"agency_id": id, "agency_name": f"Agency {id}"} for id in agency_ids]
    tables["routes"][0]["agency_id"] = given
    city = Planner.open(write(tables, tmp_path))
    assert city.info().agencies == [credited]
    counted = ["route of an unknown agency, credited to none"] if credited == "Unknown agency" else []
    assert [problem.kind for problem in city.info().problems] == counted
    assert arrival(city) == "08:10"


def test_a_load_says_which_encoding_it_read(tmp_path):
    stops = write_feed(tmp_path, "1: A 8:00, B 8:10", stops={"A": {"stop_name": "München"}}) / "stops.txt"
    stops.write_bytes(stops.read_text(encoding="utf-8").encode("cp1252"))
    assert "Read stops.txt as cp1252" in planner("load", "--feed", tmp_path).stdout
    assert (
        "as cp1251 (stops.txt line 2: stop_name 'Mьnchen')"
        in planner("info", "--feed", tmp_path, "--encoding", "cp1251").stdout
    )


@pytest.mark.parametrize("name", ["shapes", "translations", "feed_info"])
def test_a_broken_file_that_decides_no_journey_is_counted(name, tmp_path):
    (write_feed(tmp_path, "1: A 8:00, B 8:10") / f"{name}.txt").write_text("<html>\n<p>Not found\n")
    city = Planner.open(tmp_path)
    assert [problem.file for problem in city.info().problems] == [f"{name}.txt"]
    assert arrival(city) == "08:10"


@pytest.mark.parametrize(
    ("trip", "extra", "message"),
    [
        ("1: A 8:00, B 9999:00", {}, "past the limit of 720 hours"),
        (
            "1: A 8:00, B 8:10",
            {"frequencies": [w for n in range(5) for w in window(end_time=f"70{n}:00:00", headway_secs="1")]},
            "Runs made by frequencies.txt",
        ),
        ("1: A 8:00, B 8:10", {"stops": {"A": {"stop_name": "x" * 1_100_000}}}, "past the limit of 1,000,000"),
    ],
)
def test_limits(trip, extra, message, tmp_path):
    with pytest.raises(LimitError, match=message):
        Planner.open(write_feed(tmp_path, trip, **extra))


def test_a_zip_bomb_is_refused(tmp_path):
    path = tmp_path / "bomb.zip"
    path.write_bytes(zipped(write_feed(tmp_path / "feed", "1: A 8:00, B 8:10")))
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("shapes.txt", b"\n" * 60_000_000)
    with pytest.raises(LimitError, match="shapes.txt grows"):
        Planner.open(path)


def test_thousands_of_stops_at_one_position_share_a_boarding_point(tmp_path):
    crowd = {f"S{number}": {"stop_lat": "60", "stop_name": "Crowd"} for number in range(5000)}
    city = Planner.open(write_feed(tmp_path, "1: A 8:00, B 8:10", stops=crowd))
    assert city.timetable.forward.boarding_point_count == 2
    assert arrival(city, "Crowd") == arrival(city, "S4999") == "08:10"


def test_a_calendar_to_9999_takes_three_periods(tmp_path):
    tables = feed_tables("1: A 8:00, B 8:10")
    tables["calendar"][0]["end_date"] = "99991231"
    city = Planner.open(write(tables, tmp_path))
    assert len(city.timetable.calendar.period_start) == 3
    assert arrival(city, depart="9000-01-01T07:00") == "08:10"


def test_an_unreadable_location_type_is_counted_once(tmp_path):
    stops = {"A": {"location_type": "stop"}, "B": {"location_type": "0"}, "C": {"location_type": "0"}}
    info = Planner.open(write_feed(tmp_path, "1: A 8:00, B 8:10, C 8:20", stops=stops)).info()
    assert [each.kind for each in info.problems] == ["location_type cannot be read"]


def test_an_ignored_file_is_named_with_its_feed(tmp_path):
    feeds = [write_feed(tmp_path / name, "1: A 8:00, B 8:10") for name in ("north", "south")]
    (tmp_path / "south" / "shapes.txt").write_text("a,b\n1,2\n")
    assert [each.file for each in Planner.open(feeds).info().problems] == ["south/shapes.txt"]
