"""Lines: finding one, its directions and variants, its table of runs, and the forms in which that is given."""

import csv
import io
import json
import random
from collections import Counter
from datetime import date

import pytest

from planner import AmbiguousLine, InputError, Planner, UnknownLine
from planner.base.arrays import NONE
from planner.results.timetables.diagram import Path, diagrams_of
from planner.web import create_app
from tests.live import closure, late, message, update
from tests.reference.tables import write
from tests.support import feed_tables, planner

DAY = "2026-03-04"
TRIPS = (
    # No trip has a direction_id. Line 5 has a branch to F, a short turn, an express, and a run past midnight.
    "5: A 8:00, B 8:10, C 8:20, D 8:30, E 8:40",
    "5: A 9:00, B 9:10, C 9:20, D 9:30, E 9:40",
    "5: A 8:30, B 8:40, C 8:50, F 9:00",
    "5: B 7:40, C 7:50, D 8:00",
    "5: A 10:00, E 10:25",
    "5: A 23:40, B 23:50, C 24:00, D 24:10, E 24:20",
    "5: E 8:00, D 8:10, C 8:20, B 8:30, A 8:40",
    "loop: A 8:00, B 8:10, C 8:20, B 8:30, A 8:40",
    "often: A 6:00, B 6:10",
    "tram: G 8:00, H 8:10",
    "train: P1 8:00, A 8:30, E 9:30",
    "train: P2 9:00, A 9:30, E 10:30",
    "old: G 9:00, H 9:10",
    "new: G 9:05, H 9:15",
    "7: G 12:00, H 12:10",
    "ring: G 8:00, I 8:10, J 8:20, G 8:30",
    "ring: G 8:00, J 8:10, I 8:20, G 8:30",
    "ring: G 8:00, J 8:10, I 8:20, G 8:30",
    "ring: G 9:00, J 9:10",
    "ring: G 10:00, J 10:10, I 10:20, G 10:30",
    "ring: G 11:00, J 11:10, I 11:20, G 11:30",
)
ROUTES = {
    "5": {"route_long_name": "Harbour - Airport", "route_url": "https://example.org/5"},
    "loop": {"route_short_name": "50", "route_long_name": "<b>Loop</b>", "route_url": "javascript:alert(1)"},
    "often": {"route_short_name": "7"},
    "tram": {"route_short_name": "50", "route_type": "0"},
    "train": {"route_short_name": "R", "route_type": "2"},
    "old": {"route_short_name": "9"},
    "new": {"route_short_name": "9"},
    "7": {"route_short_name": "=X"},
    "ring": {"route_short_name": "O"},
}


@pytest.fixture(scope="module")
def feed(tmp_path_factory):
    station = {"P": {"location_type": "1", "stop_lat": "61"}} | {each: {"parent_station": "P"} for each in ("P1", "P2")}
    headways = [{"trip_id": "t9", "start_time": "6:00:00", "end_time": "7:00:00", "headway_secs": "1200"}]
    tables = feed_tables(*TRIPS, stops=station | {"H": {"stop_name": "=1+1"}}, frequencies=headways)
    for route in tables["routes"]:
        route |= ROUTES[route["route_id"]]
    daily = tables["calendar"][0]
    tables["calendar"] += [
        daily | {"service_id": "old", "end_date": "20260531"},
        daily | {"service_id": "new", "start_date": "20260601"},
    ]
    for trip in tables["trips"]:
        if trip["route_id"] in ("old", "new"):
            trip["service_id"] = trip["route_id"]
    for call in tables["stop_times"]:
        if (call["trip_id"], call["stop_id"]) == ("t11", "A"):
            call |= {"departure_time": "8:45", "pickup_type": "1"}
        if (call["trip_id"], call["stop_id"]) == ("t16", "I"):
            call |= {"pickup_type": "1", "drop_off_type": "1"}
    return write(tables, tmp_path_factory.mktemp("lines") / "feed")


@pytest.fixture(scope="module")
def city(feed):
    return Planner.open(feed)


def clock(times):
    return " ".join(f"{time:%H:%M}" if time else "-" for time in times)


def towards(line, stop_id):
    return next(each for each in line.directions if each.stops[each.variants[0].stops[-1]].stop_id == stop_id)


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        (None, ["5", "often", "old", "new", "loop", "tram", "7", "ring", "train"]),
        ("5", ["5", "loop", "tram"]),
        ("tram 50", ["tram"]),
        ("airp", ["5"]),
        ("r", ["train"]),
        ("xyzzy", []),
    ],
)
def test_lines_are_found_by_number_or_name(city, text, ids):
    assert [line.id for line in city.lines(text)] == ids


def test_lines_can_keep_to_a_stop_or_a_mode(city):
    assert [line.id for line in city.lines(stop="F")] == ["5"]
    assert [(line.id, line.ends) for line in city.lines(modes="train")] == [("train", ["Stop P1", "Stop E"])]


def test_only_a_web_link_is_passed_on(city):
    assert [city.line(line, DAY).url for line in ("5", "loop")] == ["https://example.org/5", None]


def test_lines_that_share_a_number_are_told_apart(city):
    with pytest.raises(AmbiguousLine) as refused:
        city.line(50, DAY)
    assert [each["id"] for each in refused.value.extra["candidates"]] == ["loop", "tram"]
    assert city.line("tram 50", DAY).id == "tram"
    assert [each.id for each in city.line("loop", DAY).namesakes] == ["tram"]
    assert [city.line("9", day).id for day in (DAY, "2026-07-01")] == ["old", "new"]
    by_id = city.line("7", DAY)
    assert by_id.name == "=X" and by_id.notes[0].endswith(": often")
    with pytest.raises(UnknownLine, match="Harbor") as unknown:
        city.line("Harbor - Airport")
    assert [each["id"] for each in unknown.value.extra["suggestions"]] == ["5"]


def test_a_direction_has_every_run_beside_its_stops(city):
    line = city.line("5", DAY)
    out, back = towards(line, "E"), towards(line, "A")
    assert len(line.directions) == 2 and [run.trip_id for run in back.runs] == ["t7"]
    assert [(stop.stop_id, bool(stop.branch)) for stop in out.stops] == [(each, each == "F") for each in "ABCFDE"]
    assert [clock(run.times) for run in out.runs] == [
        "- 07:40 07:50 - 08:00 -",
        "08:00 08:10 08:20 - 08:30 08:40",
        "08:30 08:40 08:50 09:00 - -",
        "09:00 09:10 09:20 - 09:30 09:40",
        "10:00 - - - - 10:25",
        "23:40 23:50 00:00 - 00:10 00:20",
    ]
    assert out.runs[-1].times[-1].date() == date(2026, 3, 5)
    assert {each.kind: (each.runs, each.description) for each in out.variants} == {
        "main": (3, "From Stop A to Stop E."),
        "branch": (1, "From Stop A to Stop F."),
        "short_turn": (1, "From Stop B to Stop D."),
        "limited_stop": (1, "From Stop A to Stop E. Does not call at Stop B, Stop C and Stop D."),
    }
    assert len(out.geometry) == 5


def test_loops_headways_platforms_and_waits(city):
    (loop,) = city.line("loop", DAY, depart=f"{DAY}T08:15").directions
    assert [stop.stop_id for stop in loop.stops] == list("ABCBA")
    leaves = [stop.next_departure and f"{stop.next_departure.departure:%d %H:%M}" for stop in loop.stops]
    assert leaves == ["05 08:00", "05 08:10", "04 08:20", "04 08:30", None]

    (often,) = city.line("often", DAY).directions
    assert [(run.trip_start, run.headway) for run in often.runs] == [(f"06:{m}0:00", 1200) for m in (0, 2, 4)]

    (train,) = city.line("R", DAY).directions
    assert [(stop.id, stop.waits) for stop in train.stops] == [("P", False), ("A", True), ("E", False)]
    first, second = train.runs
    assert (clock(first.times), clock(first.arrivals), first.no_boarding) == ("08:00 08:45 09:30", "- 08:30 -", [1])
    assert (second.arrivals, second.no_boarding) == (None, [])


def test_a_circular_line_has_a_direction_for_each_way_round(city):
    line = city.line("ring", DAY)
    one, other = sorted(line.directions, key=lambda each: each.headsign)
    assert [one.headsign, other.headsign] == ["Stop G via Stop I", "Stop G via Stop J"]
    assert [(run.trip_id, run.is_duplicate) for run in other.runs[:3]] == [
        ("t17", False),
        ("t18", True),
        ("t19", False),
    ]
    assert [(each.runs, each.description) for each in other.variants][1] == (1, "From Stop G to Stop J.")
    assert "Stop G  08:00\nStop J  08:20" in str(line) and "Stop J  08:10  09:10" in str(line)
    tables = city.stop_timetable("G", DAY, lines="O").tables
    assert [each.headsign for each in tables] == ["Stop G via Stop I", "Stop G via Stop J"]
    assert [each.text for each in tables[1].footnotes] == ["To Stop J."]


def test_the_next_departure_may_be_of_yesterdays_service(city):
    out = towards(city.line("5", depart=f"{DAY}T00:05"), "E")
    assert [stop.next_departure.service_date.day for stop in out.stops if stop.next_departure] == [4, 4, 4, 3]


def test_a_day_without_runs_keeps_the_stops_and_names_a_day_with_runs(city):
    line = city.line("new", DAY)
    (direction,) = line.directions
    assert (len(direction.stops), direction.runs, line.nearest_date) == (2, [], date(2026, 6, 1))
    assert line.message == "The line does not run on Wed 4 Mar 2026. It next runs on Mon 1 Jun 2026."
    with pytest.raises(InputError, match="has 1 direction"):
        city.line("new", DAY, direction=1)


def test_live_data_moves_the_next_departures_and_marks_cancelled_runs(feed, tmp_path):
    updates = update("t1", late("B", 300)), update("t3", schedule_relationship="CANCELED")
    (tmp_path / "live.pb").write_bytes(message(*updates, alerts=[closure(stop_id="D")]))
    line = Planner.open(feed, realtime=tmp_path / "live.pb").line("5", depart=f"{DAY}T08:12")
    out = towards(line, "E")
    assert out.runs[1].cancelled_calls == [4] and out.stops[4].next_departure.service_date.day == 5
    assert (
        [stop.stop_id for stop in line.alerts[0].stops] == ["D"]
        and "08:30✕" in str(line)
        and "08:30 ✕" in line.to_csv()
    )
    assert [(stop.next_departure.trip_id, stop.next_departure.delay) for stop in out.stops[:2]] == [
        ("t2", None),
        ("t1", 300),
    ]
    assert [run.trip_id for run in out.runs if run.cancelled] == ["t3"]
    assert clock(out.runs[1].times) == "08:00 08:10 08:20 - 08:30 08:40"


def test_main_stops_are_the_timepoints_or_else_a_choice(tmp_path):
    calls = ", ".join(f"S{n:02} 8:{n * 2:02}" for n in range(30))
    tables = feed_tables(f"marked: {calls}", f"plain: {calls}")
    for call in tables["stop_times"]:
        call["timepoint"] = "0" if call["trip_id"] == "t1" and call["stop_id"] not in ("S10", "S17") else "1"
    city = Planner.open(write(tables, tmp_path))
    marked, plain = (
        [s.stop_id for s in city.line(each, DAY).directions[0].stops if s.is_main] for each in ("marked", "plain")
    )
    assert marked == ["S00", "S10", "S17", "S29"]
    assert 8 <= len(plain) <= 16 and (plain[0], plain[-1]) == ("S00", "S29")
    assert [len(city.line("marked", DAY).to_csv(stops).splitlines()) for stops in ("main", "all")] == [5, 31]


def test_csv_text_and_html(city):
    rows = list(csv.reader(io.StringIO(city.line("5", DAY).to_csv())))
    assert ["Stop E", "E", "Stop E", "arrival", "", "08:40", "", "09:40", "10:25", "24:20"] in rows
    assert len({len(row) for row in rows}) == 1
    assert "'=1+1" in city.line("7", DAY).to_csv()
    text = str(city.line("R", DAY))
    assert "Stop A arr.  08:30↓  09:30\nStop A dep.  08:45↓  09:30" in text and "only for getting off" in text
    page = city.line("loop", DAY, lang="fi").to_html()
    assert "&lt;b&gt;Loop" in page and "javascript" not in page and '<html lang="fi">' in page


def test_commands(feed, tmp_path):
    assert json.loads(planner("lines", "tram", "50", "--feed", feed, "--json").stdout)["lines"][0]["id"] == "tram"
    assert planner("lines", "xyzzy", "--feed", feed).exit_code == 1
    assert [planner("line", each, "--date", DAY, "--feed", feed).exit_code for each in ("5", "new", "50")] == [0, 1, 2]
    assert "08:45" not in planner("line", "R", "--date", DAY, "--no-runs", "--feed", feed).stdout
    for name in ("5.html", "5.csv"):
        assert planner("line", "5", "--date", DAY, "--feed", feed, "-o", tmp_path / name).exit_code == 0
        assert "10:25" in (tmp_path / name).read_text(encoding="utf-8")
    assert "must end in" in planner("line", "5", "--feed", feed, "-o", tmp_path / "5.pdf").stderr


def test_http(city):
    get = create_app(city, tiles="none").test_client().get
    assert get(f"/api/line?id=5&date={DAY}").json == city.line("5", DAY).to_dict()
    assert [
        (reply.status_code, reply.json["error"]["code"]) for reply in map(get, ("/api/line?id=50", "/api/line?id=zz"))
    ] == [
        (400, "ambiguous_line"),
        (404, "unknown_line"),
    ]
    assert {line["id"] for line in get("/api/network").json["lines"]} == {
        line["id"] for line in get("/api/lines").json["lines"]
    }
    file = get(f"/api/line?id=7&date={DAY}&format=csv")
    assert file.headers["Content-Disposition"] == "attachment; filename=X-2026-03-04.csv"
    assert file.data.decode("utf-8-sig") == city.line("7", DAY).to_csv()
    assert "default-src 'none'" in get(f"/api/line?id=5&date={DAY}&format=html").headers["Content-Security-Policy"]


@pytest.mark.parametrize("seed", range(5))
def test_every_path_follows_its_diagrams_rows(seed):
    rng = random.Random(seed)
    for _ in range(100):
        paths = {Path(tuple(rng.choices(range(8), k=rng.randint(2, 9))), rng.choice([NONE, 0, 1])) for _ in range(6)}
        diagrams = diagrams_of(dict.fromkeys(paths, 1))
        assert Counter(path for diagram in diagrams for path in diagram.paths) == Counter(paths)
        for diagram in diagrams:
            for path in diagram.paths:
                rows = diagram.rows_of(path)
                assert rows == sorted(set(rows)) and tuple(diagram.places[row] for row in rows) == path.places


@pytest.mark.parametrize("direction_id", [NONE, 0])
def test_runs_that_skip_stops_make_one_row_for_each_stop_in_each_direction(direction_id):
    rng = random.Random(1)
    for _ in range(100):
        out = [(0, *sorted(rng.sample(range(1, 15), 5)), 15) for _ in range(6)]
        diagrams = diagrams_of({Path(places, direction_id): 1 for each in out for places in (each, each[::-1])})
        assert [sorted(diagram.places) for diagram in diagrams] == [sorted(set().union(*out))] * 2


def test_the_way_back_round_a_one_way_loop_is_another_direction():
    out, back = Path((0, 1, 2, 3, 4, 1, 5, 6), NONE), Path((6, 5, 1, 2, 3, 4, 1, 0), NONE)
    assert len(diagrams_of({out: 1, back: 1})) == 2
