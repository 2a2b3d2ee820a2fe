"""Put the server under load, on loopback. docs/performance.md gives the method.

DATA is as for beside_peers.py. It needs the `bench` extra, and takes a quarter of an hour.
It exits with 1 if a check fails.
"""

import argparse
import gzip
import json
import select
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
import zipfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import osmium
from serving import Server, serving, status_of
from synthetic import trip_updates

from planner import Planner
from planner.web import create_app

Queries = list[dict[str, str]]
CLIENTS = 32
MOST_MEGABYTES = 200  # of a worker's private memory (USS)
MOST_GROWTH = 1.25  # of that memory, from the first half of a run to its end
MOST_CPU_RATIO = 3  # a request's CPU time over the library call's; generous, since other work on the machine adds noise
failures: list[str] = []


def check(passed: bool, claim: str) -> None:
    print(f"{'ok    ' if passed else 'FAILED'} {claim}", flush=True)
    if not passed:
        failures.append(claim)


def fetch_all(
    server: Server, paths: Sequence[str], clients: int, on_each: Callable[[int], None] | None = None
) -> list[bytes | None]:
    """Each path's body, or None where its request failed."""
    own = threading.local()

    def fetch(index: int) -> bytes | None:
        if on_each:
            on_each(index)
        try:
            own.connection = getattr(own, "connection", None) or server.connect()
            own.connection.request("GET", paths[index], headers={"Accept-Encoding": "gzip"})
            reply = own.connection.getresponse()
            return gzip.decompress(reply.read()) if reply.headers["Content-Encoding"] else reply.read()
        except (OSError, HTTPException):
            own.connection = None
            return None

    with ThreadPoolExecutor(clients) as pool:
        return list(pool.map(fetch, range(len(paths))))


def pipeline(server: Server, paths: Sequence[str]) -> None:
    """Pipelines all requests on one connection, so that the worker runs without pauses, as the library's loop does."""
    requests = [f"GET {path} HTTP/1.1\r\nHost: test\r\nAccept-Encoding: gzip\r\n\r\n" for path in paths]
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
        connection.sendall("".join(requests).removesuffix("\r\n").encode() + b"Connection: close\r\n\r\n")
        assert connection.makefile("rb").read().count(b"HTTP/1.1 200 OK") == len(paths)


def private_megabytes(server: Server) -> list[int]:
    return [round(worker.memory_full_info().uss / 1e6) for worker in server.workers()]


def speed(name: str, feed: Path, queries: Queries) -> None:
    paths, city = [f"/api/route?{urlencode(query)}" for query in queries], Planner.open(feed)
    with serving("--feed", feed, "--workers", 1) as server:
        fetch_all(server, paths, 1)
        (worker,), served, called = server.workers(), [], []
        for _ in range(9):  # alternate, so that both are measured under the same background load
            start = sum(worker.cpu_times()[:2])
            pipeline(server, paths)
            served.append(sum(worker.cpu_times()[:2]) - start)
            start = time.process_time()
            for query in queries:
                city.route(query["from"], query["to"], depart=query["depart"]).to_dict()
            called.append(time.process_time() - start)
    server_ms, library_ms = (min(times) * 1000 / len(paths) for times in (served, called))
    check(
        server_ms <= MOST_CPU_RATIO * library_ms,
        f"{name}: CPU a request {server_ms:.2f} ms, in the library {library_ms:.2f} ms",
    )
    with serving("--feed", feed, "--workers", 2) as server:
        fetch_all(server, paths, 8)
        start = time.perf_counter()
        bodies = fetch_all(server, paths * 10, 8)
        rate = 10 * len(paths) / (time.perf_counter() - start)
        memory = private_megabytes(server)
    check(None not in bodies, f"{name}: {rate:.0f} requests a second on two workers, with {bodies.count(None)} lost")
    check(max(memory) <= MOST_MEGABYTES, f"{name}: the workers' own memory is {memory} MB")


def slow_request_and_stop(feed: Path, queries: Queries) -> None:
    """Checks that a slow request blocks no other and that SIGTERM loses none. One worker must answer them all."""
    paths = [f"/api/route?{urlencode(query)}" for query in queries[:100]]
    isochrones = {"minutes": 1440, "bands": 6, "max_access": 100, "format": "geojson"}
    slow_path = f"/api/reach?{urlencode({'from': queries[0]['from'], 'depart': queries[0]['depart']} | isochrones)}"
    with serving("--feed", feed, "--workers", 1) as server:
        slow, start, waits = server.send(slow_path), time.perf_counter(), []
        while not select.select([slow.sock], [], [], 0.05)[0]:
            for path in ("/health", paths[0]):
                asked = time.perf_counter()
                server.get(path)
                waits.append(time.perf_counter() - asked)
        seconds, longest = time.perf_counter() - start, max(waits, default=float("inf"))
        check(
            status_of(slow) in (200, 422) and longest < seconds / 2,
            f"beside a request of {seconds:.1f} s, {len(waits)} for /health and a route took {longest:.2f} s at most",
        )
        waiting = [server.send(slow_path), *server.stop_amid(paths)]
        unanswered = len(waiting) - len(select.select([each.sock for each in waiting], [], [], 0)[0])
        lost = sum(status_of(each) not in (200, 422, 503) for each in waiting)
        status = server.process.wait()
    check(
        unanswered > 0 and lost == 0 and status == 0,
        f"SIGTERM with {unanswered} requests unanswered: {lost} lost, and exit status {status}",
    )


def mixed(city: Planner, queries: Queries) -> list[str]:
    """Request paths for a mix of endpoints, made from queries between coordinates."""
    paths: list[str] = []
    for query in queries:
        origin, destination, time = query["from"], query["to"], query["depart"]
        stop = city.stops(origin)[0]
        asked: list[tuple[str, dict[str, Any]]] = [
            ("route", query),
            ("route", {"from": stop.id, "to": destination, "arrive_by": time}),
            ("walk", {"from": origin, "to": stop.id}),
            ("departures", {"stop": stop.id, "depart": time}),
            ("stops", {"q": stop.name[:6]}),
            ("route", {"from": stop.id, "to": f"nowhere{stop.id}"}),
        ]
        if len(paths) % 5 == 0:
            asked.append(("route", query | {"prefer": "best", "count": 5, "details": 1}))
            asked.append(("v6/plan", {"fromPlace": origin, "toPlace": destination, "time": time, "numItineraries": 2}))
        paths += [f"/api/{name}?{urlencode(values)}" for name, values in asked]
    return paths


def newer_versions(feed: Path, streets: Path) -> tuple[Path, Path]:
    """Copies of the feed and the map that count as new versions, but give the same answers."""
    newer_feed, newer_streets = Path(shutil.copy(feed, feed.with_name("newer.zip"))), streets.with_name("newer.osm.pbf")
    with zipfile.ZipFile(newer_feed, "a") as archive:
        archive.comment = b"Another version"
    with osmium.SimpleWriter(newer_streets) as writer:
        shop = osmium.osm.mutable.Node(id=1, location=(-3.0, 51.58), tags={"shop": "bakery", "name": "Qqq"})
        writer.add_node(shop)
        osmium.apply(streets, writer)
    return newer_feed, newer_streets


def without_notes(body: bytes) -> Any:
    answer = json.loads(body)
    return {key: value for key, value in answer.items() if key != "notes"} if isinstance(answer, dict) else answer


def endurance(data: Path, folder: Path, requests: int) -> None:
    """Checks every answer on Newport's streets while the feed and the map are swapped and a worker is killed.

    Just after a swap there is no live data, so an answer from the timetable alone is right too.
    """
    queries = json.loads((data / "walking" / "newport-wales-doors.json").read_text())["queries"]
    queries = [{name: query[name] for name in ("from", "to", "depart")} for query in queries]
    feed = Path(shutil.copyfile(data / "feeds" / "newport-wales.zip", folder / "feed.zip"))
    streets = Path(shutil.copyfile(data / "walking" / "newport-wales.osm.pbf", folder / "streets.build.osm.pbf"))
    newer_feed, newer_streets = newer_versions(feed, streets)
    plain, live = Planner.open(feed, streets=streets), folder / "live.pb"
    live.write_bytes(trip_updates(plain, date.fromisoformat(queries[0]["depart"][:10]), 300))
    kinds = mixed(plain, queries)
    clients = [create_app(city).test_client() for city in (Planner.open(feed, streets=streets, realtime=live), plain)]
    expected, timetabled = ({path: client.get(path).data for path in kinds} for client in clients)
    paths = [kinds[index % len(kinds)] for index in range(requests)]
    with serving("--feed", feed, "--streets", streets, "--realtime", live, "--refresh", 10, "--poll", 5) as server:
        versions, memory = [], []
        stalled = [socket.create_connection(("127.0.0.1", server.port)) for _ in range(200)]
        for connection in stalled[::2]:
            connection.sendall(b"GET /health HTTP/1.1\r\nHost: slo")

        def disturb(index: int) -> None:
            if index % (requests // 10) == requests // 20:
                memory.append(private_megabytes(server))
            if index in (requests // 10, 4 * requests // 10, requests - 1):
                versions.append(server.get("/health")["feed"]["version"])
            if index == requests // 10:
                newer_feed.replace(feed)
            if index == 4 * requests // 10:
                newer_streets.replace(streets)
            if index == 7 * requests // 10:
                server.workers()[0].kill()

        start = time.perf_counter()
        bodies = fetch_all(server, paths, CLIENTS, disturb)
        seconds, workers = time.perf_counter() - start, len(server.workers())
        for connection in stalled:
            connection.close()
    failed = [index for index, body in enumerate(bodies) if body is None]
    others = [(path, body) for path, body in zip(paths, bodies, strict=True) if body and body != expected[path]]
    wrong = [path for path, body in others if without_notes(body) != without_notes(timetabled[path])]
    check(
        not wrong,
        f"{requests:,} mixed requests from {CLIENTS} clients, beside 200 idle or slow ones, in {seconds:.0f} s: "
        f"{len(wrong)} wrong {wrong[:3] or ''}",
    )
    check(len(others) < requests / 10, f"{len(others)} were answered from the timetable alone")
    check(len(set(versions)) == 3, "the feed is swapped, and then the map")
    check(workers == 2, "the killed worker is replaced")
    # Each client may lose its connection to the killed worker, and one that it makes while that worker dies.
    near_kill = all(abs(index - 7 * requests // 10) < requests // 20 for index in failed)
    check(len(failed) <= 2 * CLIENTS and near_kill, f"{len(failed)} are lost, and may be only at the kill")
    peaks = [max(each) for each in memory]
    is_level = max(peaks) <= MOST_MEGABYTES and peaks[-1] <= MOST_GROWTH * max(peaks[:5])
    check(is_level, f"the largest worker's own MB at each tenth: {peaks}")


def conformance(folder: Path) -> None:
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    with serving() as server:
        command = [
            Path(sys.executable).with_name("schemathesis"),
            "run",
            f"{server.url}/openapi.json",
            "--checks",
            checks,
        ]
        done = subprocess.run([*map(str, command), "--max-examples", "100"], cwd=folder, capture_output=True, text=True)
    if done.returncode:
        print(done.stdout[-6000:], done.stderr)
    check(done.returncode == 0, "schemathesis finds no 500 and no breach of the schemas")


def main(data: Path, folder: Path, requests: int) -> None:
    feeds = {"helsinki": data / "feeds" / "helsinki-hsl-2022-central.zip", "nyc": folder / "nyc.zip"}
    subprocess.run([sys.executable, data / "feeds" / "unpack-nyc", feeds["nyc"]], check=True, capture_output=True)
    queries = {name: json.loads((data / "peers" / f"{name}-queries.json").read_text())["queries"] for name in feeds}
    for name, feed in feeds.items():
        speed(name, feed, queries[name])
    slow_request_and_stop(feeds["nyc"], queries["nyc"])
    endurance(data, folder, requests)
    conformance(folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", metavar="DATA", nargs="?", type=Path, default=Path(__file__).parents[2] / "shared")
    parser.add_argument("--requests", type=int, default=200_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(arguments.data, Path(scratch), arguments.requests)
    sys.exit(1 if failures else 0)
