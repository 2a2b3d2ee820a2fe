"""Where feeds come from: URLs, the catalogue and its mirror, zips inside zips, and keys that must stay hidden."""

import gzip
import json
import logging
import threading
import time
import traceback
import zipfile
from contextlib import suppress
from datetime import date

import httpx
import pytest
from google.transit.gtfs_realtime_pb2 import FeedMessage

from planner import AmbiguousPlace, FeedError, InputError, LimitError, Planner, PlannerError
from planner.feeds.urls import Url
from planner.settings import Sources
from planner.timetable.calendar import Calendar
from tests.support import MORNING, arrival, feed_tables, file_server, planner, write_feed, zipped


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


def test_a_new_download_can_be_written_out_again(server, old, tmp_path):
    server.files["/feed"] = old
    Planner.open(f"{server.url}/feed").to_gtfs(tmp_path / "again.zip")
    assert arrival(Planner.open(tmp_path / "again.zip")) == "08:10"


def cut_short(handler):
    handler.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: 1000\r\n\r\nPK")


def silent(handler):
    time.sleep(0.3)


@pytest.mark.parametrize("failure", [503, cut_short, silent])
def test_a_passing_failure_is_tried_again(server, old, failure, monkeypatch):
    monkeypatch.setattr("planner.feeds.fetch.SILENCE", 0.2 if failure is silent else 20)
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
    monkeypatch.setattr("planner.base.limits.DOWNLOAD_BYTES", 100)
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
    monkeypatch.setattr("planner.feeds.sources.HSL", f"{server.url}/hsl.zip")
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


def raw(body, head=b""):
    return lambda handler: handler.wfile.write(b"HTTP/1.0 200 OK\r\n" + head + b"\r\n" + body)


def gzipped(packed):
    def answer(handler):
        if "gzip" in handler.headers["Accept-Encoding"]:
            raw(packed, b"Content-Encoding: gzip\r\n")(handler)
        else:
            handler.send_error(406)

    return answer


def test_gzip_is_asked_for_and_unpacked_within_the_limit(server, old, monkeypatch):
    monkeypatch.setattr("planner.base.limits.DOWNLOAD_BYTES", 100_000)
    server.files["/feed"] = gzipped(gzip.compress(old[:99]) + gzip.compress(old[99:]))
    server.files["/bomb"] = gzipped(gzip.compress(bytes(10**7)))
    server.files["/cut"] = gzipped(gzip.compress(old)[:-9])
    assert arrival(Planner.open(f"{server.url}/feed")) == "08:10"
    with pytest.raises(LimitError):
        Planner.open(f"{server.url}/bomb")
    with pytest.raises(FeedError, match="cut short"):
        Planner.open(f"{server.url}/cut")


def test_keys_follow_a_redirect_within_their_host_but_not_down_to_http(monkeypatch, old, cache):
    seen = []

    def answer(request):
        seen.append((request.headers.get("X-Key"), "Authorization" in request.headers))
        onward = ["https://feeds.invalid/b", "http://feeds.invalid/c"][len(seen) - 1 :]
        if onward:
            return httpx.Response(302, headers={"Location": onward[0]})
        return httpx.Response(200, content=iter([old]))

    client = httpx.Client(transport=httpx.MockTransport(answer))
    monkeypatch.setattr("planner.feeds.fetch._client", lambda silence: client)
    Planner.open("https://me:key@feeds.invalid/a", headers={"X-Key": "1"})
    assert seen == [("1", True), ("1", True), (None, False)]


def test_a_url_in_the_environment_may_hold_commas(server, old, tmp_path, monkeypatch):
    local = str(write_feed(tmp_path / "local", "1: A 8:00, B 8:10"))
    url = f"{server.url}/a,b/x.zip?ops=1,,2&key=c,d".replace("//", "//me:e,f@")
    listed = [url, local, url, url, "hsl", url, "mdb-1", "absent.zip", url]
    monkeypatch.setenv("PLANNER_FEED", ",".join(listed) + ",")
    live = [url, f"city={url}", f"city={local}/stops.txt"]
    monkeypatch.setenv("PLANNER_REALTIME", ", ".join(live))
    assert (Sources.of().feeds, Sources.of().realtime) == (listed, live)
    assert "key" not in repr(Sources.of())
    server.files["/a,b/x.zip"] = old
    assert arrival(Planner.open(url)) == "08:10"


@pytest.mark.parametrize("variable", ["PLANNER_FEED", "PLANNER_REALTIME"])
@pytest.mark.parametrize(
    "typo",
    [
        *("http://HOST/x.zip?a=1,SECRET", "http://HOST/x?a=1, b&key=SECRET", "http://HOST/x&key=SECRET&f=a.zip"),
        *("me:SECRET@HOST/x.zip", "SECRET,a@HOST/x.zip", "HOST/SECRET/x.zip", "http:/HOST/SECRET", "http//HOST/SECRET"),
        *("htp://me:SECRET@HOST/", "http://HOST&key=SECRET", "http://me:SECRET/a@HOST/", "x=http://HOST/?k=SECRET"),
        *("http://HOST/x?key=SECRET\x01", "http://HOST/feed#key=SECRET", "http://HOST/on", "http://HOST/x,HOST/SECRET"),
    ],
)
def test_no_typo_shows_a_key(server, old, tmp_path, variable, typo, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    server.files |= {"/feed": old, "/on": "http://[SECRET"}
    monkeypatch.setenv("PLANNER_FEED", str(tmp_path / "old"))
    monkeypatch.setenv(variable, typo.replace("HOST", f"127.0.0.1:{server.server_port}"))
    try:
        said = str(Sources.of().open().route("A", "B", depart=MORNING))
        assert "no live data" in said
    except PlannerError as error:
        said = "".join(traceback.format_exception(error))
    assert "secret" not in (said + caplog.text).lower()


def test_a_login_with_a_slash_is_not_shown_as_the_host():
    assert "secret" not in str(Url("https://secret/rest@feeds.invalid/x.zip"))


def dripping(start):
    def answer(handler):
        with suppress(OSError):
            handler.wfile.write(start)
            for _ in range(500):
                handler.wfile.write(b"x")
                time.sleep(0.02)
            return
        handler.server.hung_up.release()

    return answer


def test_live_sources_share_one_wait_and_a_dripping_one_is_hung_up_on(server, old, tmp_path, monkeypatch):
    monkeypatch.setattr("planner.feeds.realtime.PATIENCE", 1)
    message = FeedMessage(header={"gtfs_realtime_version": "2.0"}).SerializeToString()
    all_asked, server.hung_up = threading.Barrier(3), threading.Semaphore(0)

    def together(answer):
        return lambda handler: (all_asked.wait(5), answer(handler))

    server.files["/headers"] = together(dripping(b"HTTP/1.0 200 OK\r\nName: "))
    server.files["/body"] = together(dripping(b"HTTP/1.0 200 OK\r\n\r\n"))
    server.files["/sound"] = together(gzipped(gzip.compress(message)))
    city = Planner.open(tmp_path / "old", realtime=[server.url + path for path in server.files])
    live = city.poller.poll().live
    assert live.in_use
    assert ["no answer in time" in error for error in live.about["errors"]] == [True, True]
    assert all(server.hung_up.acquire(timeout=5) for _ in range(2))


@pytest.fixture
def catalogue(server, monkeypatch):
    monkeypatch.setenv("PLANNER_CATALOGUE", f"{server.url}/feeds.csv")
    server.files["/feeds.csv"] = f"""id,data_type,provider,redirect.id,urls.direct_download,urls.latest
mdb-1,gtfs,Both,2|mdb-3,,
mdb-2,gtfs,Buses,,{server.url}/feed,{server.url}/mirror
mdb-3,gtfs,Trams,,{server.url}/gtfs.zip#7/google_transit.zip,{server.url}/mirror
mdb-4,gtfs,Oldest,1,,
""".encode()


@pytest.mark.parametrize("failure", [404, b"<html>We have moved</html>"])
def test_the_mirror_stands_in_and_is_refreshed(server, catalogue, old, new, failure):
    server.files |= {"/feed": failure, "/mirror": [old, old, new, 404]}
    cities = [Planner.open("mdb-2", streets="none") for _ in range(4)]
    assert [arrival(city) for city in cities] == ["08:10", "08:10", "08:20", "08:20"]
    assert ["Using the catalogue's mirror" in city.notes[0] for city in cities] == [True, True, True, False]
    assert 304 in (status for status, _ in server.seen)
    server.files["/feed"] = old
    city = Planner.open("mdb-2", streets="none")
    assert (arrival(city), city.notes) == ("08:10", [])


def test_a_mirror_that_lags_does_not_displace_a_later_copy(server, catalogue, old, new):
    def mirror(handler):
        if handler.headers["If-Modified-Since"]:
            handler.wfile.write(b"HTTP/1.0 304 Not Modified\r\n\r\n")
        else:
            raw(old)(handler)

    server.files |= {"/feed": [new, 404], "/mirror": mirror}
    assert [arrival(Planner.open("mdb-2")) for _ in range(2)] == ["08:20", "08:20"]


@pytest.mark.parametrize("feed_id", ["mdb-1", "mdb-4"])
def test_several_successors_are_listed(catalogue, feed_id):
    with pytest.raises(FeedError, match=r"mdb-2 \(Buses\), mdb-3 \(Trams\)"):
        Planner.open(feed_id)


def test_a_zip_or_folder_inside_a_zip_is_named_after_a_hash(server, catalogue, old, new, tmp_path, monkeypatch):
    outer = tmp_path / "gtfs.zip"
    with zipfile.ZipFile(outer, "w") as archive:
        archive.writestr("7/google_transit.zip", old)
        archive.writestr("8/google_transit.zip", new)
        for path in (tmp_path / "new").iterdir():
            archive.write(path, f"9/{path.name}")
    server.files |= {"/gtfs.zip": outer.read_bytes(), "/mirror": new}
    parts = ["7/google_transit.zip", "8/google_transit.zip", "9"]
    for place in (outer, f"{server.url}/gtfs.zip"):
        assert [arrival(Planner.open(f"{place}#{part}")) for part in parts] == ["08:10", "08:20", "08:20"]
        assert len(Planner.open([f"{place}#{part}" for part in parts]).timetable.about["feeds"]) == 3
        with pytest.raises(FeedError, match="holds no zip or folder 6"):
            Planner.open(f"{place}#6")
    assert arrival(Planner.open("mdb-3")) == "08:10"
    server.files["/gtfs.zip"] = 404
    assert arrival(Planner.open("mdb-3")) == "08:20"
    for limit in ("DOWNLOAD_BYTES", "UNPACKED_BYTES"):
        with monkeypatch.context() as patch, pytest.raises(LimitError):
            patch.setattr(f"planner.base.limits.{limit}", 100)
            Planner.open(f"{outer.rename(tmp_path / limit)}#{parts[0]}")
        outer = tmp_path / limit


@pytest.mark.parametrize(
    ("given", "agency_url", "edited", "seated"),
    [
        ("hsl", "https://example.org", False, True),
        ("url", "http://www.hsl.fi/", False, True),
        ("file", "http://www.hsl.fi/", False, True),
        ("file", "http://www.hsl.fi/", True, False),
        ("file", "https://example.org", False, False),
    ],
)
def test_hsl_s_block_ids_keep_a_rider_seated(server, tmp_path, monkeypatch, given, agency_url, edited, seated):
    trips = ("1: A 8:00, B 8:10", "2: B 8:10, C 8:20", "2: B 8:30, C 8:40")
    tables = feed_tables(*trips)
    more = {
        "agency": [tables["agency"][0] | {"agency_url": agency_url}],
        "trips": [trip | {"trip_headsign": "Edited" if edited else "C"} for trip in tables["trips"]],
        "trips2": [trip | {"trip_headsign": "C", "block_id": "b"} for trip in tables["trips"]],
    }
    server.files["/hsl.zip"] = server.files["/other.zip"] = zipped(write_feed(tmp_path / "feed", *trips, **more))
    (tmp_path / "saved.zip").write_bytes(server.files["/hsl.zip"])
    monkeypatch.setattr("planner.feeds.sources.HSL", f"{server.url}/hsl.zip")
    feed = {"hsl": "hsl", "url": f"{server.url}/other.zip", "file": tmp_path / "saved.zip"}[given]
    city = Planner.open(feed, realtime="none")
    assert bool(city.route("A", "C", depart=MORNING, max_transfers=0).journeys) == seated
    assert ("trips2.txt" in planner("info", "--feed", feed, "--realtime", "none").stdout) != seated


@pytest.fixture
def running(tmp_path, monkeypatch):
    """A function that makes a feed that runs between two dates. Today is 4 March."""
    monkeypatch.setattr(Calendar, "today", lambda self: date(2026, 3, 4))

    def feed(first, last, arrives):
        trip = f"1: A 8:00, B {arrives}"
        week = feed_tables(trip)["calendar"][0] | {"start_date": first, "end_date": last}
        return zipped(write_feed(tmp_path / first, trip, calendar=[week]))

    return feed


@pytest.mark.parametrize("beside_another", [False, True])
def test_a_download_that_starts_later_waits_for_its_day(server, old, running, tmp_path, monkeypatch, beside_another):
    feeds = [f"{server.url}/feed.zip"]
    if beside_another:
        feeds.append(write_feed(tmp_path / "other", "9: X 9:00, Y 9:10"))
    server.files["/feed.zip"] = [old, running("20260401", "20261231", "8:20")]
    Planner.open(feeds)
    Planner.open(feeds)
    monkeypatch.setattr("planner.timetable.build.build_timetable", lambda *arguments: pytest.fail("compiled again"))
    city = Planner.open(feeds)
    assert arrival(city) == "08:10"
    assert city.messages[0].code == "older_copy"
    assert "no service until 2026-04-01" in city.notes[0]
    monkeypatch.setattr(Calendar, "today", lambda self: date(2026, 4, 1))
    city = Planner.open(feeds)
    assert (arrival(city, depart="2026-04-01T07:00"), city.notes) == ("08:20", [])
    assert [status for status, _ in server.seen] == [200, 200, 304, 304]
    assert len(list(tmp_path.rglob("*.download"))) == 1


def test_a_first_download_is_used_and_one_that_is_over_replaces_none(server, running):
    server.files["/feed"] = [running("20260401", "20261231", "8:20"), running("20260101", "20260101", "8:30")]
    first, second = (Planner.open(f"{server.url}/feed") for _ in range(2))
    assert (first.notes, second.version) == ([], first.version)
    assert "no service from today on" in second.notes[0]
