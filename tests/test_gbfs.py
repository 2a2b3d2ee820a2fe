"""Reading GBFS, its zones, its sources, and polling on a loopback server."""

import json
import shutil
import subprocess
import sys
import threading
import time
from decimal import Decimal
from types import SimpleNamespace

import pytest
import shapely

from planner import InputError, Planner, Scenario
from planner.feeds import sources
from planner.feeds.gbfs import poller
from planner.feeds.gbfs.poller import SystemPoller, current_systems
from planner.feeds.gbfs.zones import banned_areas
from planner.feeds.urls import Url, linked_url
from planner.settings import Sources
from planner.web import create_app
from scripts.serving import until
from tests.conftest import SHARED
from tests.gbfs import box, dock, global_rule, plan, serve_system, vehicle, vehicle_type, write_system, zone
from tests.support import file_server, write_feed
from tests.test_host import Server, publish, without_threads

DOCK = dock("a", 50, 8)


def pollers_of(*places, headers=None):
    return [SystemPoller(source) for source in sources.shared_sources([], [], places, headers or {})]


def polled(place, headers=None):
    return current_systems(pollers_of(place, headers=headers))[0]


@pytest.fixture
def read(tmp_path):
    return lambda *parts, **about: polled(write_system(tmp_path / "gbfs", *parts, **about))


@pytest.fixture
def clock(monkeypatch):
    """Add to `clock.ahead` to let seconds pass for the pollers."""
    clock = SimpleNamespace(ahead=0, monotonic=lambda: time.monotonic() + clock.ahead)
    monkeypatch.setattr(poller, "time", clock)
    return clock


# Reading


@pytest.mark.parametrize(
    ("name", "docks", "vehicles", "zones", "skipped"),
    [
        ("almere-check", 0, 0, 14, {"other_vehicle": 4, "broken_zone": 2}),
        ("bay-wheels", 494, 720, 0, {}),
        ("helsinki-2021-cut", 5, 0, 0, {"broken_station": 5}),
        ("nyc-citibike", 829, 0, 0, {}),
        ("oslo-tier", 0, 0, 2, {}),
        ("paris-v3-fixture", 23, 7, 272, {}),
        ("porto-alegre", 88, 0, 0, {}),
        ("wolfsburg-tier", 0, 840, 0, {}),
    ],
)
def test_real_captures_read(name, docks, vehicles, zones, skipped):
    if not (SHARED / "gbfs").is_dir():
        pytest.skip("the real captures are absent")
    system = polled(SHARED / "gbfs" / name)
    assert (len(system.docks), len(system.vehicles), len(system.zones)) == (docks, vehicles, zones)
    assert (system.skipped, system.error) == (skipped, None)
    used = {each.type_id for each in system.vehicles}.union(*(each.vehicles or {} for each in system.docks))
    assert used <= {each.id for each in system.types}


def test_loose_spellings_and_the_names_of_version_3_read(tmp_path):
    named = {"name": [{"text": "Tori", "language": "fi"}]}
    station = dock(7, "50.5", "8", "3", information=named, is_renting="false", is_returning=1)
    folder = write_system(tmp_path, station, vehicle(50, 8), as_of="2027-01-01T02:00:00+02:00")
    (folder / "free_bike_status.json").rename(folder / "vehicle_status.json")
    status = folder / "station_status.json"
    status.write_text(status.read_text().replace("num_bikes", "num_vehicles"), encoding="utf-8-sig")
    system = polled(folder)
    [found] = system.docks
    assert (found.id, found.name, found.lat, found.vehicles) == ("7", "Tori", 50.5, {"": 3})
    assert (found.is_renting, found.is_returning, len(system.vehicles), system.as_of) == (False, True, 1, 1798761600)


def test_broken_and_unusable_entries_are_counted_and_left_out(read):
    system = read(
        *(vehicle_type("b", "bicycle"), vehicle_type("c", "car")),
        vehicle_type("r", return_constraint="roundtrip_station"),
        *(DOCK, DOCK, dock("b", "NaN", 8), dock("c", 0, 0), dock("d", 50, 8, is_installed=0)),
        dock("e", 50, 8, vehicle_types_available=[{"vehicle_type_id": "c", "count": 2}]),
        dock("f", 50, 8, bicycles="many"),
        *(vehicle(50, 8, type_id) for type_id in "bcr?"),
        *(vehicle(None, None), vehicle(50, 8, is_disabled=1), vehicle(None, None, station_id="a")),
        zone([[8, 50]], ride_allowed=False),
    )
    assert [(each.id, each.vehicles, each.is_renting) for each in system.docks] == [
        ("a", {"b": 5}, True),
        ("f", None, False),
    ]
    assert len(system.vehicles) == 1
    assert system.skipped == {
        "broken_station": 3,
        "broken_status": 1,
        "broken_vehicle": 1,
        "broken_zone": 1,
        "other_vehicle": 3,
        "round_trip_vehicle": 1,
        "station_for_other_vehicles": 1,
        "vehicle_of_unknown_type": 1,
    }


@pytest.mark.parametrize(
    ("constraint", "ends"),
    [(None, [(True, False), (False, True)]), ("hybrid", [(True, True)]), ("any_station", [(True, False)])],
)
def test_a_type_is_split_only_if_its_docked_and_loose_vehicles_end_differently(read, constraint, ends):
    ban = zone(box(0, 0, 1, 1), vehicle_type_id=["s"], ride_allowed=False)
    system = read(vehicle_type("s", return_constraint=constraint), DOCK, vehicle(50, 8, "s"), ban)
    assert [(each.ends_at_dock, each.ends_on_street) for each in system.types] == ends
    assert system.vehicles[0].type_id == system.types[-1].id
    assert banned_areas(system, system.types[-1].id, 0).no_end.area == 1


def test_only_web_links_are_kept(read):
    links = {"web": "javascript:alert(1)", "android": "app://1", "ios": "https://example.com/1"}
    system = read(vehicle(50, 8, rental_uris=links), vehicle(50, 8, rental_uris="?"), url="file:///x")
    assert [system.url, *(each.url for each in system.vehicles)] == [None, "https://example.com/1", None]


@pytest.mark.parametrize(("seconds", "metres", "price"), [(60, 0, "1.28"), (61, 2000, "1.56"), (600, 9000, "7.30")])
def test_a_price_charges_each_interval_that_is_begun(read, seconds, metres, price):
    per_km = [{"start": 2, "rate": 0.5, "interval": 1, "end": 5}, {"start": 5, "rate": 2, "interval": 0}]
    scooter = vehicle_type("s", default_pricing_plan_id="p")
    system = read(plan("p", "1", 0.28, per_km_pricing=per_km), scooter, vehicle(50, 8, "s"))
    assert system.prices[system.vehicles[0].price_id].for_ride(seconds, metres) == Decimal(price)


@pytest.mark.parametrize("content", [b"", b"<html>", b"[]", b'{"data": {"stations": 1}}', b"[" * 10**5])
def test_a_garbled_file_is_the_systems_error_unless_it_holds_only_prices(tmp_path, content):
    folder = write_system(tmp_path / "city", DOCK)
    (folder / "system_pricing_plans.json").write_bytes(content)
    assert (polled(folder).error, polled(folder).skipped) == (None, {"broken_file": 1})
    (folder / "station_status.json").write_bytes(content)
    assert polled(folder).error == "station_status.json of city is not valid GBFS."


def test_a_file_in_another_encoding_is_read_or_its_fault_is_named(tmp_path):
    folder = write_system(tmp_path / "city", dock("a", 50, 8, information={"name": "Töölö"}))
    text = json.dumps(json.loads((folder / "station_information.json").read_text()), ensure_ascii=False)
    for encoding in ("utf-8-sig", "utf-16"):
        (folder / "station_information.json").write_text(text, encoding=encoding)
        assert polled(folder).docks[0].name == "Töölö"
    (folder / "station_information.json").write_text(text, encoding="cp1252")
    assert "is not in UTF-8" in polled(folder).error


def test_a_position_that_is_not_a_number_loses_only_its_station(read):
    system = read(DOCK, dock("nowhere", float("nan"), 8))
    assert (len(system.docks), system.skipped) == (1, {"broken_station": 1})


@pytest.mark.parametrize(
    ("written", "as_of", "skipped"), [(1772604000_000, 1772604000, {}), ("yesterday", None, {"broken_time": 1})]
)
def test_the_datas_time_is_read_or_counted_as_broken(tmp_path, written, as_of, skipped):
    system = polled(write_system(tmp_path / "city", DOCK, as_of=written))
    assert (system.as_of, system.skipped) == (as_of, skipped)


@pytest.mark.parametrize(("charge", "metres"), [(0.25, 5000), (25, 5000)])
def test_a_range_may_be_given_as_a_charge(read, charge, metres):
    system = read(vehicle_type("s", max_range_meters=20_000), vehicle(50, 8, "s", current_fuel_percent=charge))
    assert system.vehicles[0].metres_left == metres


# Zones

LARGE, SMALL = box(0, 0, 4, 4), box(1, 1, 2, 2)
ALLOWS_ALL = {"ride_allowed": True, "ride_through_allowed": True}
GLOBE = 360 * 180


@pytest.mark.parametrize(
    ("parts", "areas"),
    [
        ([], (0, 0, 0)),
        ([zone(SMALL[::-1], ride_allowed=False)], (1, 1, 0)),
        ([zone(LARGE, **ALLOWS_ALL), zone(SMALL, ride_allowed=False)], (1, 1, 0)),
        ([zone(SMALL, **ALLOWS_ALL), zone(LARGE, ride_allowed=False)], (15, 15, 0)),
        ([zone(LARGE, **ALLOWS_ALL), zone(box(3, 3, 5, 5), ride_allowed=False)], (3, 3, 0)),
        ([zone(LARGE, ride_allowed=True, ride_through_allowed=False), zone(SMALL, ride_allowed=False)], (0, 0, 16)),
        ([zone(LARGE, ride_start_allowed=False), zone(SMALL, ride_through_allowed=False)], (16, 0, 1)),
        ([zone(LARGE, **ALLOWS_ALL), global_rule(ride_end_allowed=False)], (0, GLOBE - 16, 0)),
        ([zone(SMALL, station_parking=True, **ALLOWS_ALL)], (0, 1, 0)),
        ([zone(SMALL, vehicle_type_ids=["other"], ride_allowed=False)], (0, 0, 0)),
        ([zone(SMALL, start=50, end=150, ride_allowed=False), zone(LARGE, end=100, ride_allowed=False)], (1, 1, 0)),
        ([zone([[0, 0], [2, 2], [2, 0], [0, 2]], ride_allowed=False)], (2, 2, 0)),
        ([zone([[0, 0], [1, 1], [0, 0]], ride_allowed=False)], (0, 0, 0)),
    ],
)
def test_zones_ban_these_square_degrees(read, parts, areas):
    system = read(vehicle_type("s"), vehicle(50, 8, "s"), *parts)
    assert tuple(shapely.area(banned_areas(system, "s", 100))) == areas


def test_the_same_zones_give_the_same_areas_in_a_later_poll(read):
    ban = zone(SMALL, ride_allowed=False)
    assert banned_areas(read(vehicle(50, 8), ban), "", 0) is banned_areas(read(vehicle(51, 8), ban), "", 60)


# Sources


def test_a_planner_polls_only_when_asked_and_keeps_its_systems_when_edited(server, tmp_path):
    folder, url = write_system(tmp_path / "gbfs", DOCK, name="Near"), serve_system(server, DOCK, name="Far")
    city = Planner.open(write_feed(tmp_path / "feed", "1: A 8:00, B 8:30"), shared=[folder, url])
    assert city.has_shared_sources and folder in city.input_paths and not server.seen
    assert [each.name for each in city.shared_systems()] == ["Near", "Far"]
    edited = city.edited(Scenario().set_headway("1", 40))
    assert edited.shared_systems()[1] is city.shared_systems()[1]


def test_a_folder_is_read_without_heavy_imports(tmp_path):
    code = "import sys, planner.feeds.gbfs.poller as p, pathlib; source = p.SharedSource(pathlib.Path(sys.argv[1]))\n"
    code += "assert p.current_systems([p.SystemPoller(source)])[0].zones\n"
    code += "print({'shapely', 'pandas', 'httpx'} & set(sys.modules))"
    folder = write_system(tmp_path, zone(SMALL, ride_allowed=False))
    assert subprocess.check_output([sys.executable, "-c", code, folder], text=True).strip() == "set()"


def test_hsl_brings_its_city_bikes_unless_told_otherwise(monkeypatch):
    hsl = sources.identify_feeds(["hsl"], {})
    [bikes] = sources.shared_sources(hsl, [], [], {"Key": "for the feed"})
    assert (bikes.place, bikes.takes_returns_when_full) == (Url(sources.HSL_BICYCLES), True)
    monkeypatch.setenv("PLANNER_SHARED", "none")
    assert sources.shared_sources(hsl, [], Sources.of().shared, {}) == []


@pytest.mark.parametrize("source", ["missing", "localhost/gbfs.json?key=secret", "", 3])
def test_a_source_that_is_no_folder_or_url_is_an_input_error(source):
    with pytest.raises(InputError, match="folder") as raised:
        Planner.open(shared=source)
    assert "secret" not in str(raised.value)


def listing(**urls):
    return json.dumps({"data": {"feeds": [{"name": name, "url": url} for name, url in urls.items()]}}).encode()


def test_a_key_goes_only_to_its_own_host(server):
    with file_server() as other:
        url, other_url = serve_system(server, DOCK), serve_system(other, DOCK)
        elsewhere = other_url.replace("gbfs.json", "station_status.json")
        server.files["/gbfs.json"] = listing(station_information="station_information.json", station_status=elsewhere)
        assert polled(url, {"Key": "secret"}).docks[0].vehicles == {"": 5}
        assert [headers["Key"] for _, headers in server.seen + other.seen] == ["secret", "secret", None]
        with pytest.raises(InputError, match="several hosts"):
            pollers_of(url, other_url, headers={"Key": "secret"})
    assert not linked_url(Url("https://localhost/", {"Key": "secret"}), "http://localhost/a", {}).headers


def test_a_gbfs_json_leads_neither_from_a_url_to_a_file_nor_from_a_folder_to_a_url(server, tmp_path):
    folder = write_system(tmp_path / "gbfs", DOCK)
    (folder / "gbfs.json").write_bytes(listing(free_bike_status=f"{server.url}/bikes.json"))
    assert polled(folder).docks and not server.seen
    server.files["/gbfs.json"] = listing(station_information=(folder / "station_information.json").as_uri())
    system = polled(f"{server.url}/gbfs.json?key=secret")
    assert not system.docks and "not a valid http" in system.error and "secret" not in repr(system)


# Polling


@pytest.mark.parametrize(("ttl", "wait"), [(0, 10), (60, 60), (10**9, 300)])
def test_counts_are_polled_by_their_ttl_and_stations_by_their_own(server, clock, ttl, wait):
    pollers = pollers_of(serve_system(server, DOCK, ttl=3600))
    slow_files = {path: content for path, content in server.files.items() if "status" not in path}

    def serve(bicycles):
        serve_system(server, dock("a", 50, 8, bicycles), ttl=ttl, as_of=1000)
        server.files |= slow_files

    serve(1)
    [first] = current_systems(pollers)
    server.seen.clear()
    clock.ahead += wait / 2
    assert current_systems(pollers)[0] is first and not server.seen
    clock.ahead += wait / 2
    assert current_systems(pollers)[0] is first and [status for status, _ in server.seen] == [304]
    serve(2)
    clock.ahead += wait
    assert current_systems(pollers)[0].docks[0].vehicles == {"": 2}


@pytest.mark.parametrize("failure", [500, 404, b"<html>"])
def test_a_failing_system_keeps_its_last_good_data_and_recovers(server, clock, failure):
    pollers = pollers_of(serve_system(server, DOCK))
    [good] = current_systems(pollers)
    server.files["/station_status.json"] = [failure, server.files["/station_status.json"]]
    clock.ahead += 60
    [failing] = current_systems(pollers)
    assert failing.error and failing.docks == good.docks
    clock.ahead += poller.RETRY_SECONDS
    assert current_systems(pollers) == [good]


def test_a_listed_file_may_be_absent_but_not_too_large(server, monkeypatch):
    url = serve_system(server, DOCK, vehicle(50, 8))
    del server.files["/free_bike_status.json"]
    assert (len(polled(url).docks), polled(url).error) == (1, None)
    monkeypatch.setattr("planner.base.limits.GBFS_BYTES", 10)
    assert "past the limit" in polled(url).error


@pytest.fixture
def silent_url(server):
    """The address of a system that does not answer."""
    done = threading.Event()
    server.files["/silent/gbfs.json"] = lambda request: done.wait()
    yield f"{server.url}/silent/gbfs.json"
    done.set()


def test_a_silent_system_costs_the_others_nothing(server, silent_url):
    silent, working = current_systems(pollers_of(silent_url, serve_system(server, DOCK)), patience=1)
    assert "no answer in time" in silent.error and working.docks


# The server


def test_a_server_polls_once_for_all_its_workers(server, silent_url, tmp_path):
    url = serve_system(server, DOCK, vehicle(50, 8), vehicle(99, 8), as_of=int(time.time()) - 1000, ttl=300)
    given = Sources([str(write_feed(tmp_path / "feed", "1: A 8:00, B 8:30"))], shared=[silent_url, url])
    apps = [create_app(given, state=str(tmp_path), refresh=0) for _ in range(2)]
    try:
        for client in (app.test_client() for app in apps):
            until(lambda client=client: client.get("/health").json["shared"][1]["docks"])
            health = client.get("/health").json
            silent, working = health["shared"]
            assert health["status"] == "degraded" and silent["error"] and silent["age"] is None
            assert working.pop("age") >= 1000
            counts = {"docks": 1, "vehicles": 6, "skipped": {"broken_vehicle": 1}}
            assert working == {"name": "Example Wheels", "error": None} | counts
            assert 'planner_shared_age_seconds{source="2",system="Example Wheels"}' in client.get("/metrics").text
        assert len(server.seen) == 5  # gbfs.json, and the four files that it lists
        folder = apps[0].extensions["supervisor"].folder
        shutil.rmtree(folder.path)
        until(folder.read_systems)
    finally:
        for app in reversed(apps):
            app.extensions["supervisor"].stop()


def test_a_worker_keeps_its_systems_over_a_feed_swap(tmp_path, monkeypatch):
    without_threads(monkeypatch)
    monkeypatch.setattr("planner.web.server.supervisor.Supervisor._manage_poller", lambda self: None)
    publish(tmp_path / "feed.zip", "8:10")
    served = Server(tmp_path / "feed.zip", shared=[str(write_system(tmp_path / "gbfs", DOCK))])
    [system] = served.host.city.shared_systems()
    served.supervisor.folder.write_systems([system])
    publish(tmp_path / "feed.zip", "8:20")
    served.refresh()
    assert served.host.city.shared_systems()[0] is system
    assert (served.arrival, served.health["status"]) == ("08:20", "ok")
    served.stop()
