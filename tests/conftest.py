import functools
import gc
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
NODE_PACKAGES = ROOT / ".venv" / "node" / "node_modules"  # .ci/run installs them


def pytest_configure(config):
    """Before `planner` is imported, and for subprocesses too: every default address leads to a port that refuses."""
    closed = socket.socket()  # it never listens, and while it is bound nobody else can
    closed.bind(("127.0.0.1", 0))
    config.add_cleanup(closed.close)
    nowhere = f"http://127.0.0.1:{closed.getsockname()[1]}"
    os.environ["PLANNER_STREET_INDEX"] = f"{nowhere}/index-v1.json"
    os.environ["PLANNER_CATALOGUE"] = f"{nowhere}/feeds.csv"
    os.environ["PLANNER_HSL_MIRROR"] = nowhere
    os.environ["PLANNER_TILES"] = "none"
    os.environ["no_proxy"] = "127.0.0.1,localhost"  # noqa: SIM112  the lower-case name wins
    os.environ["LANGUAGE"] = "C"  # it comes before any other setting of the machine's locale
    for name in ("FEED", "HEADER", "REALTIME", "ENCODING", "STREETS", "SCENARIO", "SHARED"):
        os.environ.pop(f"PLANNER_{name}", None)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # its idle threads spin, and tests run on every core
    os.environ["NUMPY_MADVISE_HUGEPAGE"] = "0"  # a tiny feed uses little of a huge page, and clearing one is slow
    gc.set_threshold(50_000)  # with numba and thousands of tests loaded, each full collection takes long


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["PLANNER_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def sample(private_cache):
    from planner import Planner

    return Planner.open()


@pytest.fixture(scope="session")
def real_feed(tmp_path_factory, worker_id):
    """Gives the path of a real feed by its name. They are not in the repository."""
    if not (SHARED / "feeds").is_dir():
        pytest.skip("the real feeds are absent")
    folder = tmp_path_factory.getbasetemp()
    new_york = (folder if worker_id == "master" else folder.parent) / "nyc.zip"  # all workers share one copy

    def path(name):
        if name != "nyc":
            return SHARED / "feeds" / f"{name}.zip"
        with FileLock(new_york.with_suffix(".lock")):
            if not new_york.exists():
                subprocess.run([sys.executable, SHARED / "feeds" / "unpack-nyc", new_york], check=True)
        return new_york

    return path


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache folder."""
    monkeypatch.setenv("PLANNER_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def server(monkeypatch, cache):
    from tests.support import file_server

    monkeypatch.setattr("planner.feeds.fetch.PAUSES", (0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with file_server() as running:
        yield running


@pytest.fixture(scope="session")
def shared_feed(tmp_path_factory):
    """Writes a feed's tables. Tests with the same tables share one folder, so that the feed is compiled only once."""
    from tests.reference.tables import write

    folder_for = functools.cache(lambda text: tmp_path_factory.mktemp("shared") / "feed")
    return lambda tables: write(tables, folder_for(repr(tables)))


@pytest.fixture
def drawn_town(tmp_path, shared_feed):
    """Opens a map of the given ways, under a feed with one trip from stop A. See `maps.map_text`."""
    from planner import Planner
    from tests.maps import as_from_overpass, map_text, stop_at
    from tests.support import feed_tables

    def open_town(*ways, stops=None, route_type=3, overpass=False, **more):
        text = map_text(*ways, **more)
        (tmp_path / "map.osm").write_text(as_from_overpass(text) if overpass else text, encoding="utf-8")
        stops = {"A": stop_at(0, -50), "B": stop_at(0, -30_000)} | (stops or {})
        routes = [{"route_id": "1", "route_type": route_type}]
        feed = shared_feed(feed_tables("1: A 8:00, B 8:30", stops=stops, routes=routes))
        return Planner.open(feed, streets=tmp_path / "map.osm")

    return open_town


@pytest.fixture
def live(tmp_path, shared_feed):
    """Opens a tiny feed with one live message."""
    from planner import Planner
    from tests.live import TRIPS, message
    from tests.support import feed_tables

    def open_city(*updates, trips=TRIPS, tables=None, **about):
        (tmp_path / "live.pb").write_bytes(message(*updates, **about))
        return Planner.open(shared_feed(tables or feed_tables(*trips)), realtime=tmp_path / "live.pb")

    return open_city


@pytest.fixture(scope="module")
def browser():
    from tests.browsing import chromium

    with chromium() as running:
        yield running


@pytest.fixture(scope="module")
def sites(tmp_path_factory):
    from tests.browsing import hosting

    with hosting(tmp_path_factory) as running:
        yield running


@pytest.fixture(scope="module")
def home(sites, sample):
    """The address of the page on the sample."""
    return sites.of(sample)


@pytest.fixture
def visit(browser, sites):
    from tests.browsing import visits

    sites.is_down = False
    with visits(browser) as open_page:
        yield open_page


@pytest.fixture(scope="module")
def webgl_browser(browser):
    from tests.browsing import SOFTWARE_WEBGL, launch

    with launch(browser.browser_type, SOFTWARE_WEBGL) as running:
        yield running


@pytest.fixture
def visit_with_map(webgl_browser, sites):
    """Like `visit`, in a browser that can draw the map."""
    from tests.browsing import visits

    sites.is_down = False
    with visits(webgl_browser) as open_page:
        yield open_page
