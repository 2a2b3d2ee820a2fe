"""A stop's timetable and its poster, boards for some lines, and departures near a point."""

import json
from datetime import date, datetime, time, timedelta

import pytest

from planner import InputError, Planner
from planner.web import create_app
from tests.live import closure, late, message, update
from tests.reference.tables import write
from tests.support import feed_tables, planner

DAY = "2026-03-04"
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
# Each trip with its service.
TRIPS = {
    "1: A 8:00, B 8:10, C 8:20, D 8:30": "weekdays",
    "1: A 8:30, B 8:40, C 8:50, D 9:00": "weekdays",
    "1: A 9:00, B 9:10, C 9:20": "weekdays",
    "1: A 9:30, B 9:40, D 10:00": "weekdays",
    "1: A 24:20, B 24:30, C 24:40, D 24:50": "fridays",
    "1: A 10:00, B 10:10, C 10:20, D 10:30": "saturdays",
    "1: A 11:00, B 11:10, C 11:20, D 11:30": "sundays",
    "1: D 8:00, C 8:10, B 8:20, A 8:30": "weekdays",
    "1: A 8:05, B 8:15, C 8:25, D 8:35": "summer",
    "2: B 6:00, E 6:10": "weekdays",
    "3: E 20:00, F 55:00, G 57:00": "fridays",
    "4: N1 8:00, N2 8:01, N3 8:02, D 8:30, N1 9:00, A 9:30": "weekdays",
    "5: N4 8:00, D 8:30": "weekdays",
    "night: H 1:35, G 1:50": "saturdays",
    "night: H 4:35, G 4:50": "saturdays",
    "early: H 4:00, G 4:15": "saturdays",
}
# These lie 110 m apart, and then 660 m.
NEAR = {f"N{number}": {"stop_lat": lat} for number, lat in enumerate(("62", "62.001", "62.002", "62.008"), 1)}


@pytest.fixture(scope="module")
def feed(tmp_path_factory):
    def service(name, days, first="20260101", last="20260531"):
        flags = {weekday: str(int(number in days)) for number, weekday in enumerate(WEEKDAYS)}
        return {"service_id": name, **flags, "start_date": first, "end_date": last}

    changes = [
        ("weekdays", "20260406", 2),
        ("sundays", "20260406", 1),
        ("saturdays", "20260404", 2),
        ("saturdays", "20260312", 1),
    ]
    tables = feed_tables(
        *TRIPS,
        stops=NEAR | {"B": {"stop_name": "<i>B</i>"}},
        frequencies=[{"trip_id": "t10", "start_time": "6:00:00", "end_time": "7:20:00", "headway_secs": "600"}],
        calendar=[
            *(
                service("weekdays", range(5)),
                service("fridays", [4]),
                service("saturdays", [5]),
                service("sundays", [6]),
            ),
            service("summer", range(7), "20260601", "20260831"),
        ],
        calendar_dates=[{"service_id": name, "date": day, "exception_type": str(kind)} for name, day, kind in changes],
    )
    for trip, name in zip(tables["trips"], TRIPS.values(), strict=True):
        trip["service_id"] = name
    return write(tables, tmp_path_factory.mktemp("timetables") / "feed")


@pytest.fixture(scope="module")
def city(feed):
    return Planner.open(feed)


def times(hours):
    return " ".join(f"{hour.hour}:{each.minute:02}{''.join(each.marks)}" for hour in hours for each in hour.departures)


def board_rows(city, stop, day, field="departures"):
    """The rows of a service day, from the pages of a board."""
    options = {"depart": datetime.combine(day, time()) - timedelta(hours=12), "count": 500}
    rows, cursor = [], None
    while True:
        board = city.departures(stop, cursor=cursor, within=48 + 24 * city.timetable.calendar.overhang, **options)
        rows += [row for row in getattr(board, field) if row.service_date == day]
        if not (cursor := board.later):
            return rows


def test_a_day_has_a_table_for_each_line_and_direction(city):
    found = city.stop_timetable("B", "2026-03-06")
    assert [(each.line.name, each.headsign, times(each.hours)) for each in found.tables] == [
        ("1", "Stop A", "8:20"),
        ("1", "Stop D", "8:10 8:40 9:10a 9:40b 24:30"),
        ("2", "Stop E", "6:00~ 6:10~ 6:20~ 6:30~ 6:40~ 6:50~ 7:00~ 7:10~"),
    ]
    assert [each.text for each in found.tables[1].footnotes] == ["To Stop C.", "Does not call at Stop C."]
    assert [hour.headway for hour in found.tables[2].hours] == [600, None]
    assert found.departures == board_rows(city, "B", found.date) and len(found.departures) == 14
    assert "06  about every 10 min\n07  00 10\nThe times are approximate." in str(found)
    assert "2026-03-06,09:10,1,Stop D,<i>B</i>,B,To Stop C.,t3,\n" in found.to_csv()
    assert "<i>" not in found.to_html()


def test_a_run_of_several_days_is_in_the_table_of_the_date_when_it_comes(city):
    friday, sunday = (city.stop_timetable("F", day) for day in ("2026-03-06", "2026-03-08"))
    assert [f"{row.departure:%a %H:%M}" for row in friday.departures] == ["Sun 07:00"]
    assert (friday.tables, friday.nearest_date) == ([], sunday.date)
    assert [times(each.hours) for each in sunday.tables] == ["7:00"]
    assert [times(hours) for hours in city.poster("F", DAY).tables[0].columns] == ["", "", "7:00"]


def test_boards_and_timetables_keep_to_lines(city):
    assert {row.line for row in city.departures("B", depart=DAY, lines="1").departures} == {"1"}
    assert {row.line for row in city.stop_timetable("B", DAY, lines=["2"]).departures} == {"2"}
    assert "filters" in city.departures("B", depart=DAY, lines="3").message
    assert "filters" in city.stop_timetable("B", DAY, lines="3").message
    with pytest.raises(InputError, match="lines: the feed has no line '99'"):
        city.departures("B", lines="1,99")


def test_live_data_changes_the_rows_and_leaves_the_minutes(feed, tmp_path):
    updates = update("t1", late("B", 300)), update("t2", schedule_relationship="CANCELED")
    notice = {"informed_entity": [{"trip": {"trip_id": "t3"}}], "header_text": {"translation": [{"text": "Crowded"}]}}
    vehicle = {"trip": {"trip_id": "t4"}, "vehicle": {"label": "77"}}
    (tmp_path / "live.pb").write_bytes(message(*updates, alerts=[closure(route_id="2"), notice], vehicles=[vehicle]))
    city = Planner.open(feed, realtime=tmp_path / "live.pb")
    found = city.stop_timetable("B", DAY)
    assert found.departures == board_rows(city, "B", found.date) and 300 in [row.delay for row in found.departures]
    assert found.cancelled == board_rows(city, "B", found.date, "cancelled") and len(found.cancelled) == 1
    assert [(row.trip_id, bool(row.alerts)) for row in found.departures[-4:] if row.alerts or row.vehicle] == [
        ("t3", True),
        ("t4", False),
    ]
    assert "08  10 (40)" in str(found) and found.closures[0].message.startswith("Line 2 is closed")


def test_a_poster_has_the_usual_week_until_the_timetable_changes(city):
    poster = city.poster("B", DAY, lines="1", page="https://example.org/journeys")
    assert (poster.valid_from, poster.valid_until) == (date(2026, 3, 4), date(2026, 5, 31))
    assert [column.title for column in poster.columns] == ["Monday–Friday", "Saturday", "Sunday"]
    out = poster.tables[1]
    assert [times(hours) for hours in out.columns] == ["8:10 8:40 9:10a 9:40b 24:30c", "10:10", "11:10"]
    assert out.footnotes[-1].text == "Friday only."
    assert [each.text for each in poster.special_days] == [
        "Other times, so check before you travel: Thu 12 Mar.",
        "No departures: Sat 4 Apr.",
        "Times as on a Sunday: Mon 6 Apr.",
    ]
    assert poster.board_url == "https://example.org/journeys/?view=departures&from=B"
    assert "data:image/svg+xml" in poster.to_html() and "Saturday,10:10,1,Stop D" in poster.to_csv()


@pytest.mark.parametrize(
    ("asked", "first", "last", "monday"),
    [
        ("2026-04-06", "2026-04-06", "2026-05-31", "8:00 8:30 9:00a 9:30b 24:20c"),  # a holiday is not the rule
        ("2026-05-25", "2026-05-25", "2026-05-31", "8:00 8:30 9:00a 9:30b 24:20c"),  # the last week before a change
        ("2026-06-01", "2026-06-01", "2026-08-31", "8:05"),
        ("2027-01-01", "2026-08-25", "2026-08-31", "8:05"),  # after the feed's end
    ],
)
def test_a_poster_is_for_the_timetable_of_its_date(city, asked, first, last, monday):
    poster = city.poster("A", asked, lines="1")
    assert (str(poster.valid_from), str(poster.valid_until), times(poster.tables[0].columns[0])) == (
        first,
        last,
        monday,
    )


def test_a_poster_keeps_a_night_lines_night_together_and_says_if_its_dates_are_not_those_asked(city):
    poster = city.poster("H", DAY)
    assert [column.title for column in poster.columns] == ["Monday–Thursday", "Friday", "Saturday", "Sunday"]
    early, night = ([times(hours) for hours in table.columns] for table in poster.tables)
    assert (early, night) == (["", "", "4:00", ""], ["", "25:35 28:35", "", ""])
    assert not poster.cautions and "for other dates" in city.poster("H", "2027-01-01").to_html()


def test_a_point_lists_its_nearest_stops_and_each_vehicle_once_for_each_pass(city):
    board = city.departures("62.0012,25", depart=f"{DAY}T07:00", within=5)
    assert [stop.stop_id for stop in board.nearby] == ["N2", "N3", "N1"] and 20 <= board.nearby[0].distance <= 35
    assert [(f"{row.departure:%H:%M}", row.stop.stop_id) for row in board.departures] == [
        ("08:01", "N2"),
        ("09:00", "N1"),
    ]
    assert [stop.stop_id for stop in city.departures("62.0012,25", depart=DAY, lines="5").nearby] == ["N4"]


def test_a_point_reaches_past_400_metres_and_else_names_the_nearest_stop(city):
    board = city.departures("62.0117,25", depart=f"{DAY}T07:00", count=1)
    assert [row.stop.stop_id for row in board.departures] == ["N4"] and "walk" in str(board)
    assert city.departures("62.05,25", depart=DAY).message.endswith("The nearest is Stop N4, 4.7 km away.")


def test_commands_and_http(city, feed, tmp_path):
    printed = planner("timetable", "B", "--date", DAY, "--feed", feed, "--json").stdout
    get = create_app(city, tiles="none").test_client().get
    assert (
        json.loads(printed) == get(f"/api/timetable?stop=B&date={DAY}").json == city.stop_timetable("B", DAY).to_dict()
    )
    assert planner("timetable", "E", "--date", DAY, "--feed", feed).exit_code == 1
    assert (
        planner("timetable", "B", "--date", DAY, "--feed", feed, "--csv").stdout
        == city.stop_timetable("B", DAY).to_csv()
    )
    written = planner("poster", "B", "--date", DAY, "--feed", feed, "-o", tmp_path / "b.html")
    assert "--page" in written.stderr and "Saturday" in (tmp_path / "b.html").read_text(encoding="utf-8")
    assert "http://localhost/?view=departures&amp;from=B" in get(f"/api/poster?stop=B&date={DAY}&format=html").text
    assert get("/api/poster?stop=B&page=javascript:alert(1)").status_code == 400
