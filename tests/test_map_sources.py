"""Where street maps come from: files, URLs, the index, the cache, and a question at a terminal."""

import json
import os
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
import shapely

from planner import InputError, LimitError, MapError, Planner
from planner.base import limits
from planner.feeds import sources
from planner.feeds.cache_folder import DAY, HOUR, WEEK
from planner.feeds.catalogue import CATALOGUE
from planner.feeds.map_downloads import Positions
from planner.feeds.street_index import INDEX, choose_extracts
from planner.settings import Sources
from planner.web import create_app
from tests.maps import map_text, stop_at, way
from tests.support import MORNING, planner, write_feed, zipped
from tests.test_host import rebuild_in_process, without_threads

CREDIT = "Streets: © OpenStreetMap contributors, ODbL."
# The stops are 400 m apart, and each map joins them by a detour of its own.
DETOUR = (0, 0), (0, 400), (400, 400), (400, 0)
OLD = map_text(way(*DETOUR)).encode()
NEW = map_text(way((0, 0), (0, 500), (400, 500), (400, 0))).encode()
ELSEWHERE = map_text(way((0, 90_000), (2000, 90_000))).encode()
BROKEN = [b"", OLD[:150], ELSEWHERE, b"<html>Sign in first</html>"]
ON_OLD, ON_NEW, ESTIMATE = 1200, 1400, None


def walk(city):
    found = city.walk("A", "B")
    return ESTIMATE if found.estimated else round(found.distance, -1)


def write_town(folder, east=0):
    return write_feed(folder, "1: A 8:00, B 8:01", stops={"A": stop_at(east, 0), "B": stop_at(east + 400, 0)})


def index_of(url, **boxes):
    """Each box is west, south, east, north."""
    features = [
        {
            "properties": {"id": name, "name": name.title(), "urls": {"pbf": f"{url}/{name}.osm"}},
            "geometry": shapely.geometry.mapping(shapely.box(*box)),
        }
        for name, box in boxes.items()
    ]
    return json.dumps({"type": "FeatureCollection", "features": features}).encode()


@pytest.fixture
def town(tmp_path):
    return write_town(tmp_path / "town")


@pytest.fixture
def web(server, town, monkeypatch):
    """A catalogue, HSL, an index and its maps. `asked` lists the requests about streets."""
    monkeypatch.setenv("PLANNER_CATALOGUE", f"{server.url}/feeds.csv")
    monkeypatch.setenv("PLANNER_STREET_INDEX", f"{server.url}/index.json")
    monkeypatch.setattr("planner.feeds.sources.HSL", f"{server.url}/hsl.zip")
    monkeypatch.setattr("planner.feeds.map_choice.HSL_STREETS", f"{server.url}/hsl.osm")
    server.files |= {
        "/feeds.csv": f"id,data_type,urls.direct_download\nmdb-1,gtfs,{server.url}/town.zip\n".encode(),
        "/index.json": index_of(server.url, country=(20, 55, 30, 65), region=(24, 59, 26, 61), far=(0, 0, 1, 1)),
        **dict.fromkeys(["/town.zip", "/hsl.zip"], zipped(town)),
        **dict.fromkeys(["/region.osm", "/hsl.osm"], OLD),
    }
    server.asked, server.map = [], f"{server.url}/region.osm"

    def log_request(handler, status):
        if handler.path.endswith((".osm", ".json")):
            server.asked.append(f"{handler.command} {handler.path} {status}")

    monkeypatch.setattr(server.RequestHandlerClass, "log_request", log_request)
    return server


@pytest.fixture
def wait(monkeypatch):
    """A function that puts the clock forward."""

    def forward(seconds):
        now = time.time
        monkeypatch.setattr(time, "time", lambda: now() + seconds + 1)

    return forward


@pytest.fixture
def terminal(monkeypatch):
    monkeypatch.setattr("planner.cli.arguments.is_attended", lambda: True)


FIRST_USE = ["GET /index.json 200", "HEAD /region.osm 200", "GET /region.osm 200"]


def test_every_default_address_is_on_loopback_in_this_suite():
    moved = [os.environ.get("PLANNER_STREET_INDEX", INDEX), os.environ.get("PLANNER_CATALOGUE", CATALOGUE)]
    for url in [*moved, sources.HSL, sources.HSL_STREETS, *sources.HSL_LIVE]:
        assert url.startswith("http://127.0.0.1:")


def test_a_file_is_read_again_when_it_changes(town, tmp_path, cache):
    path = tmp_path / "town.osm"
    path.write_bytes(OLD)
    assert walk(Planner.open(town, streets=path)) == ON_OLD
    path.write_bytes(NEW)
    assert walk(Planner.open(town, streets=path)) == ON_NEW


def test_load_says_what_streets_it_has(web, town):
    given = {"PLANNER_STREETS": web.map}
    loaded = planner("load", "--feed", town, env=given)
    assert "Streets: region.osm at 127.0.0.1" in loaded.stdout
    assert CREDIT in loaded.stderr
    assert "Streets: none, so" in planner("load", "--feed", town, "--streets", "none", env=given).stdout


@pytest.mark.parametrize(
    ("streets", "error", "words"),
    [("absent.osm", MapError, "no file absent.osm"), ("ftp://x/y", MapError, "not a valid"), (7, InputError, "int")],
)
def test_a_mistake_shows_before_the_feed_is_fetched(web, streets, error, words):
    with pytest.raises(error, match=words):
        Planner.open("mdb-1", streets=streets)
    assert not web.seen


def test_a_map_past_the_limit_is_refused(web, town, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAP_BYTES", 100)
    (tmp_path / "town.osm").write_bytes(OLD)
    with pytest.raises(LimitError, match=r"town\.osm"):
        Planner.open(town, streets=tmp_path / "town.osm")
    assert "past the limit" in Planner.open(town, streets="auto").notes[0]
    assert "GET /region.osm 200" not in web.asked


def test_hsl_brings_its_own_extract(web):
    city = Planner.open("hsl", realtime="none")
    assert (walk(city), city.notes[-1], web.asked) == (ON_OLD, CREDIT, ["GET /hsl.osm 200"])


def test_a_catalogue_id_brings_the_smallest_extract_and_checks_it_weekly(web, wait):
    assert (walk(Planner.open("mdb-1", streets="none")), web.asked) == (ESTIMATE, [])
    assert (walk(Planner.open("mdb-1")), web.asked) == (ON_OLD, FIRST_USE)
    web.files["/region.osm"] = NEW
    wait(6 * DAY)
    assert (walk(Planner.open("mdb-1")), web.asked) == (ON_OLD, FIRST_USE)
    wait(DAY)
    assert walk(Planner.open("mdb-1")) == ON_NEW
    wait(WEEK)
    assert [walk(Planner.open("mdb-1")) for _ in range(2)] == [ON_NEW, ON_NEW]
    assert web.asked[6:] == ["GET /index.json 304", "HEAD /region.osm 200", "GET /region.osm 304"]


@pytest.mark.parametrize("tells_size", [True, False])
def test_a_large_download_waits_to_be_asked_for(web, monkeypatch, tells_size):
    monkeypatch.setattr(limits, "DEFAULT_MAP_BYTES", 100)
    if not tells_size:
        web.files["/region.osm"] = [405, OLD]
    city = Planner.open("mdb-1")
    assert (walk(city), "--streets" in city.notes[0]) == (ESTIMATE, True)
    assert walk(Planner.open("mdb-1", streets="auto")) == ON_OLD


def test_the_index_may_be_a_file(web, town, tmp_path, monkeypatch):
    path = tmp_path / "index.json"
    monkeypatch.setenv("PLANNER_STREET_INDEX", str(path))
    assert "There is no file" in Planner.open(town, streets="auto").notes[0]
    for content, words in [(b"[]", "not an index"), (index_of(web.url, far=(0, 0, 1, 1)), "none that covers")]:
        path.write_bytes(content)
        assert words in Planner.open(town, streets="auto").notes[0]
    path.write_bytes(web.files["/index.json"])
    assert (walk(Planner.open(town, streets="auto")), web.asked) == (ON_OLD, FIRST_USE[1:])


@pytest.mark.parametrize(
    ("groups", "names"),
    [
        ({24.5: 100}, ["City"]),
        ({24.5: 100, 24.1: 30}, ["West"]),  # the city lies within it
        ({24.2: 100, 25.5: 50}, ["East", "West"]),
        ({24.5: 100, 0.5: 1, 28: 3}, ["City"]),  # strays
        ({24.5: 100, 28: 50}, ["Country"]),
        ({25.99: 100, 26.01: 2}, ["East"]),  # two stops over the border are not worth a country
    ],
)
def test_the_smallest_extracts_are_chosen(web, groups, names):
    boxes = {"country": (20, 55, 30, 65), "west": (24, 59, 25, 61), "east": (25, 59, 26, 61), "far": (0, 59, 1, 61)}
    web.files["/index.json"] = index_of(web.url, city=(24.4, 59.9, 24.6, 60.1), **boxes)
    lon = np.repeat(list(groups), list(groups.values())).astype(float)
    chosen = choose_extracts(Positions(np.full(len(lon), 60.0), lon), {}, is_requested=True)
    assert sorted(each.name for each in chosen) == names


def test_one_of_two_extracts_serves_while_the_other_cannot_be_had(web, tmp_path):
    stops = {"A": stop_at(0, 0), "B": stop_at(400, 0), "C": stop_at(0, 90_000), "D": stop_at(400, 90_000)}
    feed = write_feed(tmp_path / "two", "1: A 8:00, B 8:01, C 9:00, D 9:01", stops=stops)
    web.files["/index.json"] = index_of(web.url, region=(24, 59, 26, 60.5), north=(24, 60.5, 26, 62))
    city = Planner.open(feed, streets="auto")
    assert (walk(city), city.walk("C", "D").estimated) == (ON_OLD, True)
    assert "HTTP 404. Walks in its area are estimates" in city.notes[0]
    web.files["/north.osm"] = map_text(way(*DETOUR), way((0, 90_000), (2000, 90_000))).encode()  # extracts overlap
    city = Planner.open(feed, streets="auto")
    assert (walk(city), city.walk("C", "D").estimated, city.notes) == (ON_OLD, False, [CREDIT])


def test_a_program_that_gave_only_a_file_or_url_fetches_no_streets(web, town):
    for feed in (town, f"{web.url}/town.zip", f"{web.url}/hsl.zip"):
        city = Planner.open(feed, realtime="none")
        assert (walk(city), [note for note in city.notes if "HSL" not in note]) == (ESTIMATE, [])
        assert planner("walk", "A", "B", "--feed", feed, "--realtime", "none").exit_code == 0
    assert web.asked == []


@pytest.mark.parametrize("source", ["auto", "url"])
def test_a_cached_map_serves_the_feeds_that_it_covers(web, town, tmp_path, wait, source):
    Planner.open("mdb-1", streets=web.map if source == "url" else source)
    web.asked.clear()
    wait(2 * WEEK)
    assert walk(Planner.open(town)) == ON_OLD
    distant = Planner.open(write_town(tmp_path / "distant", east=200_000))
    assert (walk(distant), distant.notes, web.asked) == (ESTIMATE, [], [])


@pytest.mark.parametrize(("answer", "metres", "asked"), [("y", ON_OLD, FIRST_USE), ("n", ESTIMATE, FIRST_USE[:2])])
def test_a_terminal_is_asked_once(web, town, terminal, answer, metres, asked):
    first, second = (planner("walk", "A", "B", "--feed", town, "--json", input=f"{answer}\n") for _ in range(2))
    assert "Region (1 MB)?" in first.stderr
    assert "Region" not in second.stderr
    assert json.loads(second.stdout)["estimated"] == (metres is ESTIMATE)
    assert (walk(Planner.open(town)), web.asked) == (metres, asked)
    assert walk(Planner.open(town, streets="auto")) == ON_OLD


def test_a_terminal_is_not_asked_without_need_or_without_a_map_to_offer(web, town, terminal, wait):
    assert "Download" not in planner("load").stderr
    index, web.files["/index.json"] = web.files["/index.json"], 503
    assert [planner("load", "--feed", town).stderr for _ in range(2)] == ["", ""]
    assert web.asked == ["GET /index.json 503"]
    web.files["/index.json"] = index
    wait(HOUR)
    Planner.open("mdb-1")
    assert planner("load", "--feed", town).stderr.strip() == CREDIT


@pytest.mark.parametrize("failure", [404, *BROKEN])
def test_the_last_good_copy_serves(web, town, wait, failure):
    Planner.open(town, streets=web.map)
    web.files["/region.osm"] = failure
    wait(WEEK)
    for _ in range(2):
        city = Planner.open(town, streets=web.map)
        assert (walk(city), "last good copy of the street map" in city.notes[0]) == (ON_OLD, True)
    assert len(web.asked) == 2
    web.files["/region.osm"] = NEW
    wait(DAY)
    city = Planner.open(town, streets=web.map)
    assert (walk(city), city.notes) == (ON_NEW, [CREDIT])


@pytest.mark.parametrize("failure", [404, *BROKEN])
def test_with_no_copy_walks_are_estimates_and_the_result_says_so(web, wait, failure):
    web.files["/hsl.osm"] = failure
    for _ in range(2):
        result = planner("route", "A", "B", "--feed", "hsl", "--realtime", "none", "--depart", MORNING)
        assert (result.exit_code, "With no street map, walks are estimates" in result.stdout) == (0, True)
    assert len(web.asked) == 1
    web.files["/hsl.osm"] = OLD
    wait(HOUR)
    assert walk(Planner.open("hsl", realtime="none")) == ON_OLD


def test_a_map_that_is_named_is_tried_again_at_once(web, town):
    web.files["/region.osm"] = [404, OLD[:150], OLD]
    assert [walk(Planner.open(town, streets=web.map)) for _ in range(3)] == [ESTIMATE, ESTIMATE, ON_OLD]


@pytest.mark.parametrize("path", ["/index.json", "/region.osm"])
@pytest.mark.parametrize("second", [404, b"<html>Sign in again</html>"])
def test_an_unusable_copy_does_not_lengthen_the_pause(web, town, path, second):
    good = web.files[path]
    for answer, metres in [(b"<html>Sign in first</html>", ESTIMATE), (second, ESTIMATE), (good, ON_OLD)]:
        web.files[path] = answer
        assert walk(Planner.open(town, streets="auto")) == metres


def test_the_cache_stands_in_for_the_index(web, wait, monkeypatch):
    Planner.open("mdb-1")
    web.files["/index.json"] = b"<html>Sign in first</html>"
    wait(WEEK)
    assert Planner.open("mdb-1").notes == [CREDIT]
    monkeypatch.setenv("PLANNER_STREET_INDEX", f"{web.url}/moved.json")
    city = Planner.open("mdb-1")
    assert (walk(city), "downloaded earlier" in city.notes[0]) == (ON_OLD, True)


def test_a_damaged_copy_is_downloaded_again(web, town, cache):
    Planner.open(town, streets=web.map)
    shutil.rmtree(cache / "streets")
    next((cache / "maps").glob("*.download")).write_bytes(OLD[:150])
    assert [walk(Planner.open(town, streets=web.map)) for _ in range(2)] == [ESTIMATE, ON_OLD]


def test_keys_stay_with_their_host_and_out_of_the_cache(web, cache):
    city = Planner.open(f"{web.url}/town.zip", headers={"X-Key": "1"}, streets=f"{web.map}?key=secret")
    assert (walk(city), [headers["X-Key"] for _, headers in web.seen]) == (ON_OLD, ["1", None])
    assert not [path for path in cache.rglob("*") if path.is_file() and b"secret" in path.read_bytes()]


def test_a_warm_start_needs_no_client_and_reads_no_map(web, town, cache):
    for streets in (web.map, "auto", None):
        Planner.open(town, streets=streets)
    next((cache / "maps").glob("*.download")).write_bytes(b"nobody reads this")
    program = f"""import sys, planner
for streets in ({web.map!r}, "auto", None):
    assert planner.Planner.open({str(town)!r}, streets=streets).notes == [{CREDIT!a}]
print(sorted({{"httpx", "shapely", "scipy.spatial", "osmium", "pandas"}} & set(sys.modules)))"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "[]\n"


def test_a_server_swaps_its_map_and_keeps_it_if_it_is_lost(web, town, tmp_path, cache, wait, monkeypatch):
    without_threads(monkeypatch)
    sources = Sources([str(town)], streets=web.map)
    app = create_app(sources, state=str(tmp_path), refresh=0)
    host, client = app.extensions["planner"], app.test_client()

    def refreshed():
        rebuild_in_process(app.extensions["supervisor"], sources)
        app.extensions["supervisor"].step()
        host.catch_up()
        return walk(host.city), client.get("/health").json["refresh"]["error"]

    web.files["/region.osm"] = NEW
    assert refreshed() == (ON_OLD, None)
    wait(WEEK)
    assert refreshed() == (ON_NEW, None)
    web.files["/region.osm"] = 404
    shutil.rmtree(cache)
    assert refreshed() == (ON_NEW, "The street map cannot be loaded again. The old one is still served.")
    web.files["/region.osm"] = NEW
    assert refreshed() == (ON_NEW, None)
