"""The list of disruptions."""

import json

import pytest

from planner import InputError, Planner
from planner.web import create_app
from tests.live import TRIPS, at, message, update
from tests.reference.tables import write
from tests.support import feed_tables, planner

NOW = "2026-03-04T08:00"
STOPS = {"S": {"location_type": "1", "stop_lat": "60.027"}, "B": {"parent_station": "S"}}
STOPS["lift"] = {"location_type": "2", "stop_lat": "60.027", "parent_station": "S"}


def alert(header, *selectors, **more):
    return {"header_text": {"translation": [{"text": header}]}, "informed_entity": list(selectors), **more}


def period(start=None, end=None):
    return {name: at(clock) for name, clock in (("start", start), ("end", end)) if clock}


def headers(alerts):
    return {each.header for each in alerts}


@pytest.fixture(scope="module")
def feed(tmp_path_factory):
    """Line 1 is a bus by A, B, C and D, and line 2 a tram from B to E. B is a platform of the station S."""
    tables = feed_tables(*TRIPS, stops=STOPS)
    tables["routes"][1]["route_type"] = "0"
    tables["trips"] = [trip | {"direction_id": "0"} for trip in tables["trips"]]
    return write(tables, tmp_path_factory.mktemp("disruptions") / "town")


@pytest.fixture
def opened(feed, tmp_path):
    def open_city(*alerts, updates=()):
        (tmp_path / "live.pb").write_bytes(message(*updates, alerts=alerts))
        return Planner.open(feed, realtime=tmp_path / "live.pb")

    return open_city


def test_which_alerts_concern_a_line_a_stop_and_an_area(opened):
    city = opened(
        alert("line 1", {"route_id": "1"}),
        alert("other way", {"route_id": "1", "direction_id": 1}),
        alert("1 at C", {"route_id": "1", "stop_id": "C"}),
        alert("trip", {"trip": {"trip_id": "t3"}}),
        alert("trams", {"route_type": 0}),
        alert("agency", {"agency_id": "any"}),
        alert("station", {"stop_id": "S"}),
        alert("E", {"stop_id": "E"}),
        alert("D closed", {"stop_id": "D"}, {"route_id": "1"}, effect="NO_SERVICE"),
        alert("unknown", {"route_id": "99"}, {"stop_id": "Z"}),
    )

    def found(**options):
        return headers(city.alerts(time=NOW, **options).alerts) - {"agency"}

    assert len(city.alerts(time=NOW).alerts) == 10
    assert found(line="1") == {"line 1", "other way", "1 at C", "station", "D closed"}
    assert found(line="2") == {"trip", "trams", "station", "E"}
    assert found(stop="B") == found(stop="S") == {"line 1", "trip", "trams", "station"}
    assert found(stop="C") == found(area="60.05,24.9,60.06,25.1") == {"line 1", "1 at C"}
    assert found(stop="B", line="2") == {"trip", "trams", "station"}
    assert "agency" in headers(city.alerts(time=NOW, stop="E", line="2").alerts)
    assert city.alerts(time=NOW, area=(0, 0, 1, 1)).message == "No disruptions are reported."


def test_an_alert_on_an_entrance_concerns_its_station_and_the_lines_there(opened):
    city = opened(alert("Broken", {"stop_id": "lift"}))
    assert [len(city.alerts(**asked).alerts) for asked in ({"stop": "S"}, {"line": "2"}, {"stop": "A"})] == [1, 1, 0]


def test_an_alert_is_listed_once_with_all_that_it_names(opened):
    run = {"trip": {"trip_id": "t2", "start_date": "20260304"}}
    first = alert("Works", {"route_id": "2"}, {"route_id": "2", "stop_id": "E"}, {"stop_id": "Z"}, run)
    first["url"] = {"translation": [{"text": "javascript:alert(1)"}]}
    first["header_text"]["translation"].append({"text": "Työmaa", "language": "fi"})
    city = opened(first, alert("Works", {"stop_id": "A"}))
    (found,) = city.alerts(time=NOW).to_dict()["alerts"]
    assert [line["id"] for line in found["lines"]] == ["1", "2"]
    assert [stop["stop_id"] for stop in found["stops"]] == ["E", "A"]
    assert found["runs"] == [{"trip_id": "t2", "service_date": "2026-03-04", "trip_start": None}]
    assert (found["url"], found["start"], found["end"]) == ("", None, None)
    assert headers(city.alerts(time=NOW, line="2", lang="fi").alerts) == {"Työmaa"}


def test_what_is_in_force_and_what_is_coming(opened):
    line, evening = {"route_id": "1"}, [period("18:00", "19:00")]
    city = opened(
        alert("over", line, active_period=[period(end="08:00")]),
        alert("joined", line, active_period=[period("09:00", "10:00"), period("07:00", "09:00"), *evening]),
        alert("again", line, active_period=[period("06:00", "07:00"), period("12:00")]),
        alert("for years", line, active_period=[{"end": 2**40}]),
        alert("milliseconds", line, active_period=[{"start": at("07:00") * 1000}]),
        alert("announced", line, communication_period=[period("07:00", "09:00")], impact_period=evening),
        alert("not announced", line, communication_period=[period("17:00")], impact_period=evening),
    )

    def spans(alerts):
        return [(each.header, *(time and time.hour for time in (each.start, each.end))) for each in alerts]

    found = city.alerts(time=NOW)
    assert spans(found.alerts) == [("joined", 7, 10), ("for years", None, None)]
    assert spans(found.coming) == [("again", 12, None), ("announced", 18, 19)]
    assert headers(city.alerts(time="2026-03-04T18:30").alerts) >= {"announced", "not announced", "joined"}


def test_cancelled_runs_are_listed_until_they_end_but_not_those_of_a_closed_line(opened):
    day = [period("00:00", "23:00")]
    city = opened(
        alert("No driver", {"trip": {"trip_id": "t2"}}, effect="NO_SERVICE", active_period=day),
        alert("No trams", {"route_id": "2"}, effect="NO_SERVICE", active_period=day),
        updates=[update("t1", schedule_relationship="CANCELED")],
    )

    def cancelled(time=NOW, **options):
        return [run.trip_id for run in city.alerts(time=time, **options).cancelled]

    assert cancelled() == cancelled(stop="C") == ["t1", "t2"]
    assert cancelled("2026-03-04T08:31") == ["t2"]
    assert cancelled(line="2") == cancelled(stop="E") == []
    assert headers(city.alerts(time=NOW).cancelled[1].alerts) == {"No driver"}


def test_an_alert_keeps_to_its_own_feed(feed, tmp_path):
    other = write(feed_tables("1: A 8:00, B 8:10"), tmp_path / "other")
    (tmp_path / "live.pb").write_bytes(
        message(alerts=[alert("Buses", {"route_type": 3}), alert("A", {"stop_id": "A"})])
    )
    city = Planner.open(feed, other, realtime=f"other={tmp_path / 'live.pb'}")
    assert headers(city.alerts(time=NOW, line="other:1").alerts) == {"Buses", "A"}
    assert city.alerts(time=NOW, line="town:1").alerts == city.alerts(time=NOW, stop="town:A").alerts == []


def test_the_command_and_the_api(feed, opened, tmp_path):
    city = opened(alert("Moved\x1b[2J", {"route_id": "1", "stop_id": "C"}, active_period=[period(end="09:00")]))
    arguments = ["alerts", "--feed", feed, "--realtime", tmp_path / "live.pb", "--time", NOW]
    assert "  bus 1: Stop C\n    ! Moved\ufffd[2J\n      Until 09:00 on Wed 4 Mar 2026." in planner(*arguments).stdout
    client = create_app(city, tiles="none").test_client()
    assert client.get(f"/api/alerts?time={NOW}").json == json.loads(planner(*arguments, "--json").stdout)
    assert client.get("/api/alerts?line=xyzzy").status_code == 404


def test_with_no_live_source_the_list_is_empty_and_says_why(sample):
    found = sample.alerts()
    assert (found.alerts, found.coming, found.cancelled, found.live) == ([], [], [], False)
    assert "no live data" in found.message


@pytest.mark.parametrize("area", ["1,2,3", "61,24,60,25", "a,b,c,d", "nan,0,1,1", "0,0,1,inf"])
def test_a_bad_area_is_refused(sample, area):
    with pytest.raises(InputError, match="is not an area"):
        sample.alerts(area=area)
