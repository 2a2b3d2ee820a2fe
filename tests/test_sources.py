import json
import logging
import time

import pytest

from planner import AmbiguousPlace, FeedError, InputError, LimitError, Planner
from tests.support import MORNING, arrival, file_server, planner, write_feed, zipped


@pytest.fixture
def old(tmp_path):
    return zipped(write_feed(tmp_path / "old", "1: A 8:00, B 8:10"))


@pytest.fixture
def new(tmp_path):
    return zipped(write_feed(tmp_path / "new", "1: A 8:00, B 8:20"))


def test_a_url_is_downloaded_again_only_when_it_has_changed(server, old, new):
    server.files |= {"/feed": "/moved", "/moved": [old, old, new]}
    assert [arrival(Planner.open(f"{server.url}/feed")) for _ in range(3)] == ["08:10", "08:10", "08:20"]
    assert [status for status, _ in server.seen] == [302, 200, 302, 304, 302, 200]


def cut_short(handler):
    handler.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: 1000\r\n\r\nPK")


def silent(handler):
    time.sleep(0.3)


@pytest.mark.parametrize("failure", [503, cut_short, silent])
def test_a_passing_failure_is_tried_again(server, old, failure, monkeypatch):
    monkeypatch.setattr("planner.gtfs.download.SILENCE", 0.2 if failure is silent else 20)
    server.files["/feed"] = [failure, old]
    assert arrival(Planner.open(f"{server.url}/feed")) == "08:10"


@pytest.mark.parametrize("failure", [500, 404, cut_short, b"<html>Sorry</html>", b"", "no trips", "file:///feed.zip"])
def test_a_bad_download_never_replaces_a_good_one(server, old, failure, tmp_path):
    if failure == "no trips":
        failure = zipped(write_feed(tmp_path / "broken", "1: A 8:00"))
    server.files["/feed"] = old
    Planner.open(f"{server.url}/feed")
    for answer in (failure, 500):
        server.files["/feed"] = answer
        city = Planner.open(f"{server.url}/feed")
        assert arrival(city) == "08:10"
        assert "last good copy, which is" in str(city.route("A", "B", depart=MORNING))


def test_without_a_good_copy_the_cause_is_named(server):
    with pytest.raises(FeedError, match=r"feed.zip at 127.0.0.1:\d+: HTTP 404"):
        Planner.open(f"{server.url}/feed.zip")


def test_a_download_past_the_limit_is_refused(server, old, monkeypatch):
    monkeypatch.setattr("planner.gtfs.limits.DOWNLOAD_BYTES", 100)
    server.files |= {"/stated": old, "/unstated": lambda h: h.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + old)}
    for path in server.files:
        with pytest.raises(LimitError):
            Planner.open(server.url + path)


def test_keys_reach_their_host_alone_and_are_never_shown(server, old, caplog, cache):
    caplog.set_level(logging.DEBUG)
    url = f"{server.url}/SECRET/feed.zip?key=SECRET".replace("//", "//me:SECRET@")
    with file_server() as other:
        other.files["/feed"] = old
        server.files["/SECRET/feed.zip"] = [f"{other.url}/feed", 403]
        runs = [planner("info", "--feed", url, "--header", "X-Key: SECRET") for _ in range(2)]
    assert [run.exit_code for run in runs] == [0, 0]
    assert server.seen[0][1]["X-Key"] == "SECRET"
    assert "Authorization" in server.seen[0][1]
    assert not {"X-Key", "Authorization"} & set(other.seen[0][1])
    assert "SECRET" not in runs[0].output + runs[1].output + caplog.text
    assert not any(b"SECRET" in path.read_bytes() for path in cache.rglob("*.*"))


def test_with_several_hosts_a_header_must_name_its_own(server, old, new):
    with file_server() as other:
        server.files["/a.zip"], other.files["/b.zip"] = old, new
        feeds = [f"{server.url}/a.zip", f"{other.url}/b.zip"]
        with pytest.raises(InputError, match="several hosts"):
            Planner.open(*feeds, headers={"X-Key": "1"})
        Planner.open(*feeds, headers={f"127.0.0.1:{other.server_port}": {"X-Key": "1"}})
    assert (server.seen[0][1]["X-Key"], other.seen[0][1]["X-Key"]) == (None, "1")


def test_hsl_is_credited(server, old, monkeypatch):
    monkeypatch.setattr("planner.gtfs.sources.HSL", f"{server.url}/hsl.zip")
    server.files["/hsl.zip"] = old
    assert "HSL, CC BY 4.0" in planner("route", "A", "B", "--feed", "hsl", "--depart", MORNING).stdout


def test_the_catalogue_is_searched_and_its_ids_are_opened(server, old, new, monkeypatch):
    monkeypatch.setenv("PLANNER_CATALOGUE", f"{server.url}/feeds.csv")
    catalogue = f"""id,data_type,location.municipality,provider,status,redirect.id,urls.direct_download,urls.latest
mdb-1,gtfs,Jyväskylä,Old Linkki,deprecated,mdb-2,{server.url}/gone,
mdb-2,gtfs,Jyväskylä,Linkki,active,,{server.url}/old,
mdb-3,gtfs_rt,Jyväskylä,Linkki,active,,{server.url}/live,
mdb-4,gtfs,Oulu,OSL,active,,{server.url}/gone,{server.url}/mirror
"""
    server.files |= {"/feeds.csv": catalogue.encode(), "/old": old, "/mirror": new}
    assert [feed["id"] for feed in json.loads(planner("feeds", "jyvaskyla", "--json").stdout)["feeds"]] == ["mdb-2"]
    assert "OSL" in planner("feeds", "oulu").stdout
    assert planner("feeds", "atlantis").exit_code == 1
    assert [arrival(Planner.open(feed)) for feed in ("mdb-1", "mdb-2", "mdb-4")] == ["08:10", "08:10", "08:20"]
    with pytest.raises(FeedError, match="mdb-9"):
        Planner.open("mdb-9")


def test_feeds_with_clashing_ids_and_different_zones_join_by_a_walk(tmp_path):
    finland = write_feed(tmp_path / "fi", "1: A 8:00, B 8:10")
    stops = {"A": {"stop_lat": "60.028"}, "C": {"stop_lat": "61"}}
    sweden = write_feed(tmp_path / "se", "1: A 7:11, C 7:21", "1: A 7:15, C 7:25", stops=stops, zone="Europe/Stockholm")
    city = Planner.open(finland, sweden)
    (journey,) = city.route("fi:A", "C", depart=MORNING).journeys
    assert [leg.trip_id for leg in journey.legs] == ["fi:t1", None, "se:t2"]
    assert journey.arrival.isoformat() == "2026-03-04T07:25:00+01:00"
    assert not city.route("fi:A", "C", depart=MORNING, avoid_lines="se:1").journeys
    with pytest.raises(AmbiguousPlace, match=r"(?s)fi:A.*se:A"):
        city.route("A", "C")


def test_the_environment_can_list_feeds(tmp_path):
    feeds = [write_feed(tmp_path / folder / "my feed", "1: A 8:00, B 8:10") for folder in "ab"]
    about = json.loads(planner("info", "--json", env={"PLANNER_FEED": ",".join(map(str, feeds))}).stdout)
    assert [feed["name"] for feed in about["feeds"]] == ["my_feed", "my_feed-2"]


def test_a_gtfs_kit_feed_is_a_source(tmp_path):
    import gtfs_kit

    feed = gtfs_kit.read_feed(write_feed(tmp_path / "feed", "1: A 8:00:00, B 8:10:00"), dist_units="km")
    assert arrival(Planner.open(feed)) == "08:10"
    feed.stop_times.loc[1, ["arrival_time", "departure_time"]] = "08:30:00"
    assert arrival(Planner.open(feed)) == "08:30"


def test_a_feed_with_only_flex_says_so(real_feed):
    with pytest.raises(FeedError, match="only on-demand"):
        Planner.open(real_feed("ctran-flex"))
