"""Which feed a server serves, and what it does in its folder. Most tests run its threads' steps by hand."""

import gc
import math
import os
import shutil
import threading
import time
from datetime import date, timedelta

import psutil
import pytest

from planner import FeedError, InputError, Planner
from planner.base.messages import message
from planner.settings import Sources
from planner.timetable.calendar import Calendar
from planner.web import create_app
from planner.web.server import updates
from scripts.serving import until
from tests.live import message as live_message
from tests.maps import map_text, way
from tests.reference.tables import write
from tests.support import feed_tables, zipped

TODAY = date(2030, 6, 12)
NEXT_MONTH = TODAY + timedelta(30)


def publish(path, arrival, first=date(2020, 1, 1), last=date(2099, 12, 31), also=None):
    tables = feed_tables(f"1: A 8:00, B {arrival}")
    service = tables["calendar"][0]
    service |= {"start_date": f"{first:%Y%m%d}", "end_date": f"{last:%Y%m%d}"}
    if also:
        tables["calendar_dates"] = [
            {"service_id": service["service_id"], "date": f"{also:%Y%m%d}", "exception_type": "1"}
        ]
    folder = path.with_name("tables")
    path.with_name("new").write_bytes(zipped(write(tables, folder)))
    shutil.rmtree(folder)
    os.replace(path.with_name("new"), path)


class Server:
    """An app whose threads are not started. A second one on the same feed is a standby, until the first stops."""

    def __init__(self, feed, refresh=0, **more):
        self.sources = Sources([str(feed)], **more)
        app = create_app(self.sources, state=str(feed.parent), refresh=refresh)
        self.host, self.supervisor = app.extensions["planner"], app.extensions["supervisor"]
        self.client, self.folder = app.test_client(), self.supervisor.folder.path

    def refresh(self):
        rebuild_in_process(self.supervisor, self.sources)
        self.step()

    def step(self):
        self.supervisor.step()
        self.host.catch_up()
        return self

    def stop(self):
        self.supervisor.resign()
        return self

    @property
    def health(self):
        return self.client.get("/health").json

    @property
    def arrival(self):
        return self.client.get(f"/api/route?from=A&to=B&depart={NEXT_MONTH}T07:55").json["journeys"][0]["arrival"][
            11:16
        ]


def without_threads(monkeypatch):
    monkeypatch.setattr("planner.web.server.supervisor.Supervisor.start", lambda self: None)
    monkeypatch.setattr("planner.web.server.host.UpdatingHost.start", lambda self: None)


def rebuild_in_process(supervisor, sources):
    """A child process would not see the test's patches."""
    updates.rebuild(sources, supervisor.folder)
    supervisor._adopt(supervisor.folder.take("rebuilt"))


@pytest.fixture
def feed(tmp_path, monkeypatch):
    monkeypatch.setattr(Calendar, "today", lambda self: TODAY)
    without_threads(monkeypatch)
    publish(tmp_path / "feed-2026.zip", "8:10")
    return tmp_path / "feed-2026.zip"


def test_the_callers_planner_is_left_as_it_was(feed):
    city = Planner.open(feed)
    served = create_app(city, time_limit=1).extensions["planner"].city
    assert (city.time_limit, served.time_limit) == (math.inf, 1)


@pytest.mark.parametrize("stray_date", [None, TODAY - timedelta(90)])
def test_a_feed_waits_for_its_day_even_over_a_restart(feed, stray_date, monkeypatch):
    server = Server(feed)
    publish(feed, "8:20", first=NEXT_MONTH, also=stray_date)
    server.refresh()
    server.stop()
    restarted = Server(feed)
    for each in (server, restarted):
        assert (each.arrival, each.health["status"]) == ("08:10", "degraded")
        assert "no service today" in each.health["refresh"]["error"]
    monkeypatch.setattr(Calendar, "today", lambda self: NEXT_MONTH)
    restarted.refresh()
    assert (restarted.arrival, restarted.health["status"]) == ("08:20", "ok")


def test_a_broken_feed_gives_way_to_the_kept_one_at_a_restart(feed):
    Server(feed).stop()
    feed.write_bytes(b"")
    server = Server(feed)
    assert (server.arrival, server.health["status"]) == ("08:10", "degraded")
    with pytest.raises(FeedError):
        Server(feed.rename(feed.with_name("another.zip")))


@pytest.mark.parametrize("fault", ["gone", "damaged"])
def test_new_feeds_go_on_the_old_streets_while_the_map_cannot_be_read(feed, fault):
    streets, text = feed.with_name("map.osm"), map_text(way((0, 0), (500, 1500), (0, 3000)))
    streets.write_text(text)
    server = Server(feed, streets=str(streets))
    on_streets = server.host.city.walk("A", "B").distance
    streets.unlink() if fault == "gone" else streets.write_text(text[:100])
    for arrival in ("08:20", "08:30"):
        publish(feed, arrival)
        server.refresh()
        assert (server.arrival, server.host.city.walk("A", "B").distance) == (arrival, on_streets)
    assert "map.osm" in server.health["refresh"]["error"] and "OpenStreetMap" in server.health["feed"]["notes"][0]
    server.stop()
    publish(feed, "8:35")
    restarted = Server(feed, streets=str(streets))
    assert (restarted.arrival, restarted.host.city.walk("A", "B").distance) == ("08:35", on_streets)
    streets.write_text(text)
    restarted.refresh()
    assert (restarted.arrival, restarted.health["status"]) == ("08:35", "ok")


@pytest.mark.parametrize(
    "dates",
    [{"first": TODAY + timedelta(1)}, {"last": TODAY - timedelta(1)}, {"first": NEXT_MONTH, "also": date(2020, 1, 1)}],
)
def test_a_feed_out_of_service_is_degraded(feed, dates):
    publish(feed, "8:10", **dates)
    assert Server(feed).health["status"] == "degraded"


def test_an_older_download_shows_in_health(feed):
    city = Planner.open(feed)
    city.messages += [message("older_copy", causes="It is down.", age=600, checked="then"), message("hsl_credit")]
    health = create_app(city).test_client().get("/health").json
    error = "It is down. Using the last good copy, which is 10 min old (then)."
    assert (health["status"], health["refresh"]["error"]) == ("degraded", error)


def test_a_users_files_in_the_state_folder_stay(feed):
    theirs = [feed.with_name(name) for name in ("feed.json", "live.json", "feed-1", "live-2.pb", "feed.lock")]
    for path in theirs:
        path.write_text("mine")
    server = Server(feed)
    theirs.append(server.folder / "feed-mine.timetable")
    theirs[-1].write_text("mine")
    publish(feed, "8:20")
    server.refresh()
    assert (server.arrival, feed.exists()) == ("08:20", True)
    assert {path.read_text() for path in theirs} == {"mine"}
    assert len(list(server.folder.glob("*.timetable"))) == 2  # theirs, and the one that is served


@pytest.mark.parametrize("fault", ["other code", "*.timetable", "*.manifest"])
def test_a_folder_of_other_code_or_with_damage_is_not_used(feed, fault, monkeypatch):
    folder = Server(feed).stop().folder
    if fault == "other code":
        monkeypatch.setattr("planner.web.server.shared_folder.code_version", lambda *modules: "another")
        own = Server(feed).stop().folder
        shutil.rmtree(own)
        shutil.copytree(folder, own)
    else:
        (path,) = folder.glob(fault)
        path.write_bytes(path.read_bytes().replace(b"version", b"versi\xffn"))
    publish(feed, "8:20", first=NEXT_MONTH)
    server = Server(feed)
    server.step()
    assert server.arrival == "08:20"


def test_a_removed_folder_gets_the_newest_feed_back(feed):
    ahead, behind = Server(feed), Server(feed)
    publish(feed, "8:20")
    ahead.refresh()
    shutil.rmtree(ahead.folder)
    for server in (behind, ahead, behind):
        server.step()
    assert (behind.arrival, ahead.arrival, ahead.health["status"]) == ("08:20", "08:20", "ok")


@pytest.mark.parametrize("in_place", [False, True])
def test_a_damaged_timetable_is_written_again(feed, in_place):
    server = Server(feed)
    publish(feed, "8:20")
    server.refresh()
    (path,) = server.folder.glob("*.timetable")
    if not in_place:
        path.unlink()
    path.write_bytes(b"damaged" * 10)
    assert server.step().arrival == ("08:10" if in_place else "08:20")  # damage in place spoils every mapping too
    server.refresh()
    assert (server.arrival, server.health["status"]) == ("08:20", "ok")


def test_a_standby_writes_nothing_until_it_takes_over(feed):
    first = Server(feed)
    publish(feed, "8:20")
    standby = Server(feed)
    assert [each.step().arrival for each in (standby, first)] == ["08:10", "08:10"]
    first.stop()
    assert [each.step().arrival for each in (standby, first)] == ["08:20", "08:20"]


def test_a_supervisor_that_has_stopped_writing_shows(feed, monkeypatch):
    server, now = Server(feed), time.time
    monkeypatch.setattr(time, "time", lambda: now() + 60)
    server.host.catch_up()
    assert "no longer being written" in server.health["refresh"]["error"]
    assert server.step().health["status"] == "ok"


def test_a_folder_that_cannot_be_written_shows(feed):
    server = Server(feed)
    shutil.rmtree(server.folder)
    server.folder.write_text("in the way")
    server.step()
    assert (server.arrival, server.health["status"]) == ("08:10", "degraded")
    with pytest.raises(InputError, match="--state"):
        Server(feed)
    server.folder.unlink()
    server.step().step()  # the first step repairs the folder, and the second reports that it could
    assert server.health["status"] == "ok"


def test_no_rebuild_of_other_code_writes_for_a_running_server(feed, monkeypatch):
    server = Server(feed, refresh=0.1)
    monkeypatch.setattr("planner.web.server.supervisor.code_id", lambda: "the one before an upgrade")
    publish(feed, "8:20")
    until(lambda: server.step().health["refresh"]["checked"])
    server.stop()
    assert (server.arrival, server.health["status"]) == ("08:10", "degraded")


def test_a_killed_rebuild_shows_even_if_its_exit_status_is_lost(feed):
    server = Server(feed, refresh=0.1)
    child = until(lambda: server.step().supervisor._rebuild)
    psutil.Process(child.pid).kill()
    os.waitpid(child.pid, 0)  # as gunicorn's master does
    assert "The rebuild ended unexpectedly." in until(lambda: server.step().health["refresh"]["error"])
    server.stop()


def test_a_discarded_app_leaves_no_thread_or_process(tmp_path):
    def running():
        return {*threading.enumerate(), *psutil.Process().children()}

    publish(tmp_path / "feed.zip", "8:10")
    (tmp_path / "live.pb").write_bytes(live_message())
    app = create_app(Sources([str(tmp_path / "feed.zip")], realtime=[str(tmp_path / "live.pb")]), poll=0.5)
    supervisor, before = app.extensions["supervisor"], running()
    app.test_client().get("/health")
    until(lambda: supervisor._poller)
    own = running() - before | {supervisor._thread, psutil.Process(supervisor._poller.pid)}
    del app
    until(lambda: gc.collect() >= 0 and not own & running(), 30)
