"""A day with next to no service is called so, and is never the one that is offered."""

from datetime import date

import pytest

from planner import Planner
from planner.timetable.calendar import Calendar
from planner.web import create_app
from tests.reference.tables import write
from tests.reference.timetable import WEEKDAYS
from tests.support import MORNING, feed_tables, planner, write_feed, zipped


def service(name, weekdays="1111111", start="20260302", end="20260329"):
    return {"service_id": name, **dict(zip(WEEKDAYS, weekdays, strict=True)), "start_date": start, "end_date": end}


def feed(folder, *services, changes=(), route_types=None):
    """Each service, given with its number of trips, has a line of its name."""
    trips = [f"{row['service_id']}: A 8:{n:02}, B 9:{n:02}" for row, count in services for n in range(count)]
    tables = feed_tables(*trips, calendar=[row for row, _ in services])
    tables["calendar_dates"] = [
        dict(zip(("service_id", "date", "exception_type"), each, strict=True)) for each in changes
    ]
    for trip in tables["trips"]:
        trip["service_id"] = trip["route_id"]
    for route in tables["routes"]:
        route["route_type"] = (route_types or {}).get(route["route_id"], "3")
    return write(tables, folder)


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    """March has the usual service, with a holiday and a closure. One bus begins sooner, and runs on for years."""
    services = (service("week", "1111100"), 40), (service("end", "0000011"), 5)
    lone = service("lone", start="20260201", end="20991231"), 1
    changes = [
        ("week", "20260311", "2"),
        ("end", "20260311", "1"),
        ("week", "20260318", "2"),
        ("lone", "20260318", "2"),
    ]
    return feed(tmp_path_factory.mktemp("town"), *services, lone, changes=changes)


def notes_on(city, day):
    return city.route("A", "B", depart=f"{day}T07:00").notes


def test_sundays_and_holidays_are_not_thin(town):
    city = Planner.open(town)
    assert [day for day in range(2, 30) if notes_on(city, f"2026-03-{day:02}")] == [18]
    assert notes_on(city, "2026-03-18") == [
        "The timetable has no service on Wed 18 Mar 2026, against a usual 41 runs. "
        "A day with the usual service is Thu 19 Mar 2026."
    ]
    assert all(notes_on(city, day) for day in ("2026-02-27", "2026-03-30", "2026-04-05", "2080-06-05"))


def test_a_town_with_nothing_on_sundays_may_have_nothing_on_a_holiday(tmp_path):
    away = [("week", f"202603{day}", "2") for day in ("04", *range(16, 28))]
    city = Planner.open(feed(tmp_path, (service("week", "1111100", end="20260410"), 9), changes=away))
    levels = city.timetable.calendar.levels
    thin = [day for day in range(2, 32) if levels.is_thin(date(2026, 3, day).toordinal())]
    assert thin == [16, 17, 18, 19, 20, 23, 24, 25, 26, 27]


def test_every_result_says_so(town, caplog):
    city, when = Planner.open(town), "2026-04-01T07:00"
    said = "The timetable has next to no service on Wed 1 Apr 2026: 1 run, against a usual 41."
    client = create_app(city).test_client()
    city.matrix(["A"], ["B"], depart=when)
    for notes in (
        city.route("A", "B", depart=when).notes,
        city.route("A", "B", depart=when, within=0.1).notes,
        city.departures("A", depart=when).notes,
        client.get(f"/api/v6/stoptimes?stopId=A&n=1&time={when}").json["warnings"],
        city.reach("A", depart=when).notes,
        city.stats("2026-04-01").attrs["notes"],
        [record.message for record in caplog.records if record.levelname == "WARNING"][-1:],
        planner("stats", "--feed", town, "--date", "2026-04-01").stderr.splitlines(),
        client.get(f"/api/v6/plan?fromPlace=A&toPlace=B&time={when}").json["warnings"],
    ):
        assert notes[0].startswith(said)


def test_the_dates_that_are_offered_are_usual(town):
    city = Planner.open(town)
    assert city.route("A", "B", depart="2025-06-01T07:00").reason.fix == {"depart": "2026-03-02T07:00"}
    assert city.timetable.calendar.usual_day(date(2050, 1, 1)) == date(2026, 3, 29)
    offered = create_app(city).test_client().get("/api/info").json["nearest_date"]
    assert offered == city.stats().attrs["date"]
    assert notes_on(city, offered) == []


def test_info_shows_service_by_week(town):
    info = Planner.open(town).info()
    assert info.service.usual_runs == [41, 41, 41, 41, 41, 6, 6]
    lines = [" ".join(line.split()) for line in str(info).splitlines()]
    assert lines[lines.index("2026-03-02 to 2026-03-29 with the usual service") + 3 :][:7] == [
        "2026-01-26 to 2026-02-01 1!",
        "2026-02-02 to 2026-03-01 1! 1! 1! 1! 1! 1! 1!",
        "2026-03-02 to 2026-03-08 41 41 41 41 41 6 6",
        "2026-03-09 to 2026-03-15 41 41 6 41 41 6 6",
        "2026-03-16 to 2026-03-22 41 41 0! 41 41 6 6",
        "2026-03-23 to 2026-03-29 41 41 41 41 41 6 6",
        "2026-03-30 to 2099-12-27 1! 1! 1! 1! 1! 1! 1!",
    ]


def test_a_mode_that_has_ended_or_not_begun(tmp_path):
    metro = service("metro", "1111100", "20260309", "20260320"), 5
    city = Planner.open(feed(tmp_path, (service("bus"), 30), metro, route_types={"metro": "1"}))
    assert [day for day in range(2, 30) if notes_on(city, f"2026-03-{day:02}")] == [2, 3, 4, 5, 6, 23, 24, 25, 26, 27]
    assert notes_on(city, "2026-03-24") == [
        "The usual subway service ends on 2026-03-20 in this timetable. On Tue 24 Mar 2026 it has 0 runs, "
        "against a usual 5."
    ]
    assert city.timetable.calendar.usual_day(date(2026, 1, 1)) == date(2026, 3, 9)
    assert "2026-03-09 to 2026-03-20 for subway" in str(city.info())


def test_one_of_several_feeds_that_has_not_begun(tmp_path):
    later = feed(tmp_path / "later", (service("bus", start="20260316"), 5))
    city = Planner.open(feed(tmp_path / "sooner", (service("bus"), 30)), later)
    (note,) = city.route("sooner:A", "sooner:B", depart="2026-03-04T07:00").notes
    assert note.startswith("The usual service of later begins on 2026-03-16")


def test_tampere(real_feed):
    calendar = Planner.open(real_feed("tampere")).timetable.calendar
    (remark,) = calendar.remarks_on(date(2021, 10, 13))
    assert (remark.code, remark.values["runs"], remark.values["nearest"]) == ("thin_day", 72, date(2021, 12, 12))
    assert calendar.remarks_on(date(2022, 1, 6)) == calendar.remarks_on(date(2022, 1, 9)) == []


@pytest.mark.parametrize("beside_another", [False, True])
def test_a_download_with_a_few_early_runs_waits_for_its_usual_service(server, tmp_path, monkeypatch, beside_another):
    monkeypatch.setattr(Calendar, "today", lambda self: date(2026, 3, 4))
    old = feed(tmp_path / "old", (service("old"), 9))
    new = feed(tmp_path / "new", (service("new", start="20260330", end="20260430"), 9), (service("lone"), 1))
    feeds = [f"{server.url}/feed.zip"]
    if beside_another:
        feeds.append(feed(tmp_path / "other", (service("other"), 30)))
    server.files["/feed.zip"] = [zipped(old), zipped(new)]
    first, second = Planner.open(feeds), Planner.open(feeds)
    assert second.version == first.version
    assert "has next to no service until 2026-03-30" in second.notes[0]
    monkeypatch.setattr(Calendar, "today", lambda self: date(2026, 3, 30))
    assert Planner.open(feeds).version != first.version


@pytest.mark.parametrize(
    ("first", "last", "said"),
    [
        ("20260101", "20260130", "The timetable of metro ended on 2026-01-30."),
        ("20200101", "20200130", "The timetable of metro ended on 2020-01-30."),
        ("20260601", "20261231", "The timetable of metro begins only on 2026-06-01."),
    ],
)
def test_the_reason_names_the_one_feed_that_does_not_cover_the_day(tmp_path, first, last, said):
    metro = feed_tables(*(f"1: A {hour}:00, B {hour}:10" for hour in range(8, 18)))
    metro["calendar"][0] |= {"start_date": first, "end_date": last}
    far_off = {"C": {"stop_lat": "61"}, "D": {"stop_lat": "61.1"}}
    city = Planner.open(
        write(metro, tmp_path / "metro"), write_feed(tmp_path / "rail", "2: C 8:00, D 8:10", stops=far_off)
    )
    for origin in ("A", "60.001,25"):
        reason = city.route(origin, "B", depart=MORNING).reason
        assert (reason.code, said in reason.message, "covers" in reason.message) == (
            "outside_service_period",
            True,
            False,
        )
    assert city.departures("A", depart=MORNING).message == f"Nothing leaves within 168 hours. {said}"
    assert "metro" in city.route("C", "D", depart=MORNING).cautions[0]
    assert city.route("D", "C", depart=MORNING).reason.code == "no_connection"
