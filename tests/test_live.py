"""GTFS-Realtime: matching, times, alerts, and polling."""

import time

import pytest

from planner import FeedError, InputError, Planner
from planner.web import create_app
from scripts.serving import serving, until
from tests.conftest import SHARED
from tests.live import TRIPS, at, closure, late, message, times, update
from tests.support import MORNING, arrival, feed_tables, planner, write_feed, zipped


@pytest.mark.parametrize(
    ("calls", "expected"),
    [
        ([late("B", 300)], "08:00 08:15 08:25 08:35"),
        ([{"stop_sequence": 2, "departure": {"delay": 60, "time": at("08:14")}}], "08:00 08:14 08:24 08:34"),
        ([late("A", -120), late("C", 0)], "07:58 08:08 08:20 08:30"),
        ([late("A", 300), {"stop_id": "B", "schedule_relationship": "SKIPPED"}], "08:05 - 08:25 08:35"),
        ([late("A", 300), {"stop_id": "C", "schedule_relationship": "NO_DATA"}], "08:05 08:15 08:20 08:30"),
        ([late("A", 900), late("C", 0)], "08:15 08:20 08:20 08:30"),
        ([late("B", 900), late("C", 0)], "08:00 08:25 08:25 08:30"),
        ([late("C", -900)], "08:00 08:05 08:05 08:15"),
        ([late("C", 60), late("A", 120)], "08:02 08:12 08:21 08:31"),
    ],
)
def test_times(live, calls, expected):
    city = live(update("t1", *calls))
    assert times(city) == expected
    assert times(city, day="2026-03-05") == "08:00 08:10 08:20 08:30"


def test_a_matrix_is_on_live_data_and_says_so(live, tmp_path, shared_feed):
    live(update("t1", late("A", 360)))
    (tmp_path / "stops.csv").write_text("stop_id\nA\nD\n")
    sources = "--feed", shared_feed(feed_tables(*TRIPS)), "--realtime", tmp_path / "live.pb"
    when = "--depart", "2026-03-04T08:00", "--breakdown"
    done = planner("matrix", tmp_path / "stops.csv", "-o", tmp_path / "times.csv", *sources, *when)
    assert "Live data" in done.stderr
    assert "A,D,2160,0,360,1800,0" in (tmp_path / "times.csv").read_text().replace('"', "")


def test_a_broken_connection_is_not_offered_and_a_late_vehicle_is_caught(live):
    city = live(update("t1", late("A", 360)))
    assert arrival(city, "A", "E") == "09:25"
    leg = city.route("A", "D", depart="2026-03-04T08:05").to_dict()["journeys"][0]["legs"][0]
    assert (leg["departure"][11:16], leg["scheduled_departure"][11:16], leg["delay"]) == ("08:06", "08:00", 360)
    motis = create_app(city).test_client().get(f"/api/v6/plan?fromPlace=A&toPlace=D&time={MORNING}").json
    leg = motis["itineraries"][0]["legs"][0]
    assert (leg["realTime"], leg["startTime"][11:16], leg["scheduledStartTime"][11:16]) == (True, "08:06", "08:00")


@pytest.mark.parametrize(("kind", "shown"), [("CANCELED", ["t1"]), ("DELETED", [])])
def test_a_removed_run(live, kind, shown):
    city = live(update("t1", schedule_relationship=kind))
    board = city.departures("A", depart=MORNING, count=1)
    assert (arrival(city), board.departures[0].run.trip_id) == ("09:10", "t2")
    assert [each.run.trip_id for each in board.cancelled] == shown


def test_added_duplicated_and_replaced_trips(live):
    calls = [{"stop_id": stop, "departure": {"time": at(clock)}} for stop, clock in (("E", "07:30"), ("A", "07:31"))]
    copy = update("t1", late("B", 60), schedule_relationship="DUPLICATED")
    city = live(
        update("new", *calls, schedule_relationship="NEW", route_id="2"),
        copy | {"trip_properties": {"trip_id": "copy", "start_date": "20260304", "start_time": "07:40:00"}},
        update(
            "t3", *calls[1:], late("E", 0) | {"arrival": {"time": at("07:35")}}, schedule_relationship="REPLACEMENT"
        ),
    )
    assert [leg.trip_id for leg in city.route("E", "D", depart=MORNING).journeys[0].legs] == ["new", "copy"]
    assert [times(city, trip) for trip in ("copy", "t1", "t3")] == [
        "07:40 07:51 08:01 08:11",
        "08:00 08:10 08:20 08:30",
        "07:31 07:35",
    ]


def test_runs_are_matched_as_helsinki_names_them(live):
    tables = feed_tables("1: A 8:00, B 8:10", "1: B 8:20, A 8:30")
    tables["frequencies"] = [
        {"trip_id": "t1", "start_time": "8:00", "end_time": "9:00", "headway_secs": "1200", "exact_times": "1"}
    ]
    for direction, trip in enumerate(tables["trips"]):
        trip["direction_id"] = direction
    named = {"route_id": "1", "start_date": "20260304", "start_time": "08:20:00"}
    city = live(
        update("", late("A", 60), direction_id=0, **named),
        update("", late("A", 60), **named),
        update("t1", late("A", 60)),
        update("t9", late("A", 60)),
        update("t2", late("A", 10**6)),
        tables=tables,
    )
    assert [f"{each.departure:%H:%M}" for each in city.departures("A", depart=MORNING, count=3).departures] == [
        "08:00",
        "08:21",
        "08:40",
    ]
    about = city.current(0).live.about
    assert (about["matched"], len(about["unmatched"]), about["unmatched"]["several_runs"]) == (1, 4, 1)


def test_an_update_just_after_midnight_finds_yesterdays_run(live):
    city = live(update("t1", late("A", 300)), trips=["1: A 24:30, B 24:40"], timestamp=at("00:10", "2026-03-05"))
    assert (times(city), times(city, day="2026-03-05")) == ("00:35 00:45", "00:30 00:40")


def test_alerts_go_with_their_lines_stops_and_periods(live):
    def alert(text, *periods, **selector):
        header = {"translation": [{"text": "Häiriö", "language": "fi"}, {"text": text, "language": "en"}]}
        return {"header_text": header, "informed_entity": [selector], "active_period": list(periods)}

    alerts = [alert("line", route_id="2"), alert("stop", stop_id="A"), alert("both", route_id="1", stop_id="E")]
    city = live(alerts=[*alerts, alert("over", {"end": at("07:00")}, route_id="1"), alert("buses", route_type=3)])
    legs = city.route("A", "E", depart=MORNING).journeys[0].legs
    assert [[each.header for each in leg.alerts] for leg in legs] == [["stop", "buses"], ["line", "buses"]]


def test_a_source_belongs_to_one_of_several_feeds(tmp_path):
    feeds = [write_feed(tmp_path / name, "1: A 8:00, B 8:10") for name in ("fi", "se")]
    (tmp_path / "live.pb").write_bytes(message(update("t1", late("A", 60))))
    told, untold = (Planner.open(feeds, realtime=f"{name}{tmp_path / 'live.pb'}") for name in ("se=", ""))
    assert [times(told, "fi:t1"), times(told, "se:t1"), times(untold, "se:t1")] == [
        "08:00 08:10",
        "08:01 08:11",
        "08:00 08:10",
    ]
    with pytest.raises(FeedError, match="no file"):
        Planner.open(feeds, realtime="missing.pb")


@pytest.mark.parametrize(
    ("answer", "cause"),
    [(b"<html>", "not a GTFS-Realtime"), (500, "HTTP 500"), (message(update("t1", late("A", 60))), "old")],
)
def test_a_bad_or_stale_source_leaves_the_timetable(answer, cause, server, tmp_path):
    server.files["/live"] = answer
    result = Planner.open(write_feed(tmp_path, *TRIPS), realtime=f"{server.url}/live").route("A", "B", depart=MORNING)
    assert (result.live, f"{result.journeys[0].arrival:%H:%M}") == (False, "08:10")
    assert result.notes[0].startswith("Timetable only")
    assert cause in result.notes[0]


def test_polled_data_outlives_a_failure_but_not_five_minutes(server, tmp_path, monkeypatch):
    monkeypatch.setattr("planner.timetable.live.poller.INTERVAL", 0)
    now = time.time()
    server.files["/live"] = [message(update("t1", late("A", 60), start_date="20260304"), timestamp=int(now)), 500]
    city = Planner.open(write_feed(tmp_path, *TRIPS), realtime=f"{server.url}/live")
    assert [arrival(city), arrival(city)] == ["08:11", "08:11"]
    monkeypatch.setattr(time, "time", lambda: now + 301)
    assert arrival(city) == "08:10"


def test_helsinki_brings_its_live_feeds_near_now(server, tmp_path, monkeypatch):
    server.files |= {
        "/hsl.zip": zipped(write_feed(tmp_path / "feed", *TRIPS)),
        "/live": message(timestamp=int(time.time())),
    }
    monkeypatch.setattr("planner.feeds.sources.HSL", f"{server.url}/hsl.zip")
    monkeypatch.setattr("planner.feeds.sources.HSL_LIVE", [f"{server.url}/live"])
    city = Planner.open("hsl")
    assert (city.route("A", "B", depart="2020-01-01").live, len(server.seen)) == (False, 1)
    assert city.route("A", "B").live
    assert not Planner.open("hsl", realtime="none").route("A", "B").live
    with pytest.raises(InputError, match="several hosts"):
        Planner.open(
            f"{server.url}/hsl.zip", realtime=f"http://localhost:{server.server_port}/live", headers={"Key": "1"}
        )


def test_the_server_polls_once_for_all_its_workers(server, tmp_path):
    def publish(delay):
        server.files["/live"] = message(
            update("t1", late("A", delay), start_date="20260304"), timestamp=int(time.time())
        )

    def arrivals():
        return {
            ours.get(f"/api/route?from=A&to=B&depart={MORNING}")["journeys"][0]["arrival"][11:16] for _ in range(20)
        }

    publish(60)
    with serving(
        "--feed",
        write_feed(tmp_path / "feed", *TRIPS),
        "--realtime",
        f"{server.url}/live",
        "--poll",
        0.5,
        "--workers",
        3,
    ) as ours:
        assert arrivals() == {"08:11"}
        publish(120)
        until(lambda: arrivals() == {"08:12"})
        before, start = len(server.seen), time.monotonic()
        until(lambda: len(server.seen) >= before + 4)
        assert time.monotonic() - start > 1.4  # four polls at once would not be half a second apart
        assert ours.get("/health")["live"]["match_rate"] == 1
        server.files["/live"] = b"garbage"
        until(lambda: ours.get("/health")["status"] == "degraded")
        assert arrivals() == {"08:12"}


def test_caltrains_late_train_is_caught(real_feed):
    city = Planner.open(real_feed("caltrain-2023"), realtime=SHARED / "realtime" / "ct-trip-updates.pb")
    (leg,) = city.route("70062", "70082", depart="2023-11-07T17:06").journeys[0].legs
    assert (leg.trip_id, f"{leg.scheduled_departure:%T} {leg.departure:%T} {leg.arrival:%T}") == (
        "126",
        "17:02:00 17:10:54 17:14:02",
    )


def test_a_call_with_no_prediction_is_not_called_on_time(live):
    city = live(update("t1", late("B", 300), {"stop_id": "D", "schedule_relationship": "NO_DATA"}))
    assert [stop["delay"] for stop in city.trip("t1", "2026-03-04").to_dict()["stops"]] == [None, 300, 300, None]
    assert "live: arrives 5 min late" in str(city.route("A", "C", depart=MORNING))


def test_text_that_is_not_utf_8_fails_no_query(tmp_path):
    alert = {"header_text": {"translation": [{"text": "a??"}]}, "informed_entity": [{"route_id": "1"}]}
    updates = [
        update("t??"),
        update("t1", start_date="2026??"),
        update("t1", start_time="??"),
        update("t1", late("A", 60)),
    ]
    (tmp_path / "live.pb").write_bytes(message(*updates, alerts=[alert]).replace(b"??", b"\xf6\xf6"))
    city = Planner.open(write_feed(tmp_path / "feed", *TRIPS), realtime=tmp_path / "live.pb")
    (leg,) = city.route("A", "B", depart=MORNING).journeys[0].legs
    assert (f"{leg.arrival:%H:%M}", leg.alerts[0].header) == ("08:11", "a\ufffd\ufffd")


def test_a_trip_added_on_a_holiday_brings_no_other_to_life(live):
    tables = feed_tables(*TRIPS, calendar_dates=[{"service_id": "daily", "date": "20260304", "exception_type": "2"}])
    calls = [{"stop_id": stop, "departure": {"time": at(clock)}} for stop, clock in (("A", "10:00"), ("B", "10:10"))]
    assert arrival(live(update("extra", *calls, schedule_relationship="NEW", route_id="1"), tables=tables)) == "10:10"


def test_a_closure_with_no_period_holds_while_it_is_served(server, tmp_path, monkeypatch):
    monkeypatch.setattr("planner.timetable.live.poller.INTERVAL", 0)
    server.files["/live"] = message(alerts=[closure(stop_id="B")], timestamp=at("06:00", "2026-03-01"))
    city = Planner.open(write_feed(tmp_path, *TRIPS), realtime=f"{server.url}/live")
    for day in ("2026-03-04", "2026-03-06"):
        monkeypatch.setattr(time, "time", lambda day=day: at("07:00", day))
        assert not city.route("A", "B", depart=f"{day}T07:00", within=3).journeys
    assert [status for status, _ in server.seen][-1] == 304
