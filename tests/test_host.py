"""Which feed a host serves, and what it does in its folder. The tests do by hand what a worker's threads repeat."""

import math
import os
import shutil
from datetime import date, timedelta

import pytest

from planner import FeedError, InputError, Planner
from planner.base.messages import message
from planner.settings import Sources
from planner.timetable.calendar import Calendar
from planner.web import create_app
from planner.web.server import keeper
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


class Worker:
    def __init__(self, feed, **more):
        self.sources = Sources([str(feed)], **more)
        app = create_app(self.sources, state=str(feed.parent), refresh=0)
        self.host, self.client = app.extensions["planner"], app.test_client()
        self.folder = self.host.folder.path

    def refresh(self):
        keeper.refresh(self.sources, self.host.folder)
        self.catch_up()

    def catch_up(self):
        self.host._attempt("Loading", self.host._catch_up)

    @property
    def health(self):
        return self.client.get("/health").json

    @property
    def arrival(self):
        return self.client.get(f"/api/route?from=A&to=B&depart={NEXT_MONTH}T07:55").json["journeys"][0]["arrival"][
            11:16
        ]


@pytest.fixture
def feed(tmp_path, monkeypatch):
    monkeypatch.setattr(Calendar, "today", lambda self: TODAY)
    monkeypatch.setattr("planner.web.server.host.UpdatingHost.start", lambda self: None)
    publish(tmp_path / "feed-2026.zip", "8:10")
    return tmp_path / "feed-2026.zip"


def test_the_callers_planner_is_left_as_it_was(feed):
    city = Planner.open(feed)
    served = create_app(city, time_limit=1).extensions["planner"].city
    assert (city.time_limit, served.time_limit) == (math.inf, 1)


@pytest.mark.parametrize("stray_date", [None, TODAY - timedelta(90)])
def test_a_feed_waits_for_its_day_even_over_a_restart(feed, stray_date, monkeypatch):
    worker = Worker(feed)
    publish(feed, "8:20", first=NEXT_MONTH, also=stray_date)
    worker.refresh()
    for each in (worker, Worker(feed)):
        assert (each.arrival, each.health["status"]) == ("08:10", "degraded")
        assert "no service today" in each.health["refresh"]["error"]
    monkeypatch.setattr(Calendar, "today", lambda self: NEXT_MONTH)
    worker.refresh()
    assert (worker.arrival, worker.health["status"]) == ("08:20", "ok")


def test_a_broken_feed_gives_way_to_the_kept_one_at_a_restart(feed):
    Worker(feed)
    feed.write_bytes(b"")
    worker = Worker(feed)
    assert (worker.arrival, worker.health["status"]) == ("08:10", "degraded")
    with pytest.raises(FeedError):
        Worker(feed.rename(feed.with_name("another.zip")))


@pytest.mark.parametrize("fault", ["gone", "damaged"])
def test_new_feeds_go_on_the_old_streets_while_the_map_cannot_be_read(feed, fault):
    streets, text = feed.with_name("map.osm"), map_text(way((0, 0), (500, 1500), (0, 3000)))
    streets.write_text(text)
    worker = Worker(feed, streets=str(streets))
    on_streets = worker.host.city.walk("A", "B").distance
    streets.unlink() if fault == "gone" else streets.write_text(text[:100])
    for arrival in ("08:20", "08:30"):
        publish(feed, arrival)
        worker.refresh()
        assert (worker.arrival, worker.host.city.walk("A", "B").distance) == (arrival, on_streets)
    assert "map.osm" in worker.health["refresh"]["error"] and "OpenStreetMap" in worker.health["feed"]["notes"][0]
    publish(feed, "8:35")
    restarted = Worker(feed, streets=str(streets))
    assert (restarted.arrival, restarted.host.city.walk("A", "B").distance) == ("08:35", on_streets)
    streets.write_text(text)
    worker.refresh()
    assert (worker.arrival, worker.health["status"]) == ("08:35", "ok")


@pytest.mark.parametrize(
    "dates",
    [{"first": TODAY + timedelta(1)}, {"last": TODAY - timedelta(1)}, {"first": NEXT_MONTH, "also": date(2020, 1, 1)}],
)
def test_a_feed_out_of_service_is_degraded(feed, dates):
    publish(feed, "8:10", **dates)
    assert Worker(feed).health["status"] == "degraded"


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
    worker = Worker(feed)
    theirs.append(worker.folder / "feed-mine.timetable")
    theirs[-1].write_text("mine")
    publish(feed, "8:20")
    worker.refresh()
    assert (worker.arrival, feed.exists()) == ("08:20", True)
    assert {path.read_text() for path in theirs} == {"mine"}
    assert len(list(worker.folder.glob("*.timetable"))) == 2  # theirs, and the one that is served


@pytest.mark.parametrize("fault", ["other code", "*.timetable", "*.notice"])
def test_a_folder_of_other_code_or_with_damage_is_not_used(feed, fault, monkeypatch):
    folder = Worker(feed).folder
    if fault == "other code":
        monkeypatch.setattr("planner.web.server.shared_folder.code_version", lambda *modules: "another")
        own = Worker(feed).folder
        shutil.rmtree(own)
        shutil.copytree(folder, own)
    else:
        (path,) = folder.glob(fault)
        path.write_bytes(path.read_bytes().replace(b"version", b"versi\xffn"))
    publish(feed, "8:20", first=NEXT_MONTH)
    worker = Worker(feed)
    worker.catch_up()
    assert worker.arrival == "08:20"


def test_a_removed_folder_gets_the_newest_feed_back(feed):
    behind, ahead = Worker(feed), Worker(feed)
    publish(feed, "8:20")
    ahead.refresh()
    shutil.rmtree(ahead.folder)
    for worker in (behind, ahead, behind):
        worker.catch_up()
    assert (behind.arrival, ahead.arrival, ahead.health["status"]) == ("08:20", "08:20", "ok")


def test_a_folder_that_cannot_be_written_shows(feed):
    worker = Worker(feed)
    shutil.rmtree(worker.folder)
    worker.folder.write_text("in the way")
    worker.catch_up()
    assert (worker.arrival, worker.health["status"]) == ("08:10", "degraded")
    with pytest.raises(InputError, match="--state"):
        Worker(feed)
    worker.folder.unlink()
    worker.catch_up()
    assert worker.health["status"] == "ok"


def test_no_keeper_of_other_code_writes_for_a_running_server(feed, monkeypatch):
    worker = Worker(feed)
    monkeypatch.setattr("planner.web.server.keeper.code_version", lambda *modules: "the one before an upgrade")
    publish(feed, "8:20")
    worker.host._keep_feed()
    worker.catch_up()
    assert (worker.arrival, worker.health["status"]) == ("08:10", "degraded")
