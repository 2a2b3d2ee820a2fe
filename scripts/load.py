"""Put the server under load, on loopback. docs/performance.md gives the method.

DATA is as for benchmark.py. It needs the `bench` extra, and takes a few minutes. It exits with 1 if a check fails.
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
from http.client import HTTPException
from pathlib import Path
from urllib.parse import urlencode

from serving import Server, serving, status_of

from planner import Planner
from planner.web import create_app

Queries = list[dict[str, str]]
CLIENTS = 32
MOST_MEGABYTES = 200  # of a worker's own
MOST_CPU_RATIO = 3  # of a request to the library's call: wide, since the machine's other work moves it
failures: list[str] = []


def check(passed: bool, claim: str) -> None:
    print(f"{'ok    ' if passed else 'FAILED'} {claim}", flush=True)
    if not passed:
        failures.append(claim)


def fetch_all(
    server: Server, paths: Sequence[str], clients: int, on_each: Callable[[int], None] | None = None
) -> list[bytes | None]:
    """None where a request failed."""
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
    """All at once on one connection, so that the worker runs as undisturbed as the library's loop."""
    requests = [f"GET {path} HTTP/1.1\r\nHost: test\r\nAccept-Encoding: gzip\r\n\r\n" for path in paths]
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
        connection.sendall("".join(requests).removesuffix("\r\n").encode() + b"Connection: close\r\n\r\n")
        assert connection.makefile("rb").read().count(b"HTTP/1.1 200 OK") == len(paths)


def own_megabytes(server: Server) -> list[int]:
    return [round(worker.memory_full_info().uss / 1e6) for worker in server.workers()]


def speed(name: str, feed: Path, queries: Queries) -> None:
    paths, city = [f"/api/route?{urlencode(query)}" for query in queries], Planner.open(feed)
    with serving("--feed", feed, "--workers", 1) as server:
        fetch_all(server, paths, 1)
        (worker,), served, called = server.workers(), [], []
        for _ in range(9):  # in turn, so that both meet the same machine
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
        memory = own_megabytes(server)
    check(None not in bodies, f"{name}: {rate:.0f} requests a second on two workers, with {bodies.count(None)} lost")
    check(max(memory) <= MOST_MEGABYTES, f"{name}: the workers' own memory is {memory} MB")


def slow_request_and_stop(feed: Path, queries: Queries) -> None:
    """On one worker, so that no other can answer in its place."""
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
        lost = sum(status_of(each) not in (200, 422) for each in waiting)
        status = server.process.wait()
    check(
        unanswered > 0 and lost == 0 and status == 0,
        f"SIGTERM with {unanswered} requests unanswered: {lost} lost, and exit status {status}",
    )


def mixed(queries: Queries) -> list[str]:
    paths = []
    for query in queries:
        stop, time = query["from"], query["depart"]
        paths += [
            f"/api/route?{urlencode(query)}",
            f"/api/route?{urlencode({'from': stop, 'to': query['to'], 'arrive_by': time, 'count': 2, 'details': 1})}",
            f"/api/v6/plan?{urlencode({'fromPlace': stop, 'toPlace': query['to'], 'time': time, 'numItineraries': 2})}",
            f"/api/departures?{urlencode({'stop': stop, 'depart': time})}",
            f"/api/stops?q={stop}",
            f"/api/route?from={stop}&to=nowhere{stop}",
        ]
    return paths


def endurance(source: Path, queries: Queries, folder: Path, requests: int = 20_000) -> None:
    feed, newer = (Path(shutil.copy(source, folder / name)) for name in ("feed.zip", "newer.zip"))
    with zipfile.ZipFile(newer, "a") as archive:
        archive.comment = b"Another version with the same answers"
    kinds, client = mixed(queries), create_app(Planner.open(feed)).test_client()
    expected = {path: client.get(path).data for path in kinds}
    paths = [kinds[index % len(kinds)] for index in range(requests)]
    with serving("--feed", feed, "--refresh", 2) as server:
        version, memory = server.get("/health")["feed"]["version"], []
        stalled = [socket.create_connection(("127.0.0.1", server.port)) for _ in range(200)]
        for connection in stalled[::2]:
            connection.sendall(b"GET /health HTTP/1.1\r\nHost: slo")

        def disturb(index: int) -> None:
            if index == requests // 4:
                newer.replace(feed)
            if index == requests // 2:
                server.workers()[0].kill()
            if index % (requests // 5) == requests // 5 - 1:
                memory.append(own_megabytes(server))

        start = time.perf_counter()
        bodies = fetch_all(server, paths, CLIENTS, disturb)
        seconds, swapped = time.perf_counter() - start, server.get("/health")["feed"]["version"] != version
        workers = len(server.workers())
        for connection in stalled:
            connection.close()
    failed = [index for index, body in enumerate(bodies) if body is None]
    wrong = sum(body not in (None, expected[path]) for path, body in zip(paths, bodies, strict=True))
    check(
        wrong == 0,
        f"{requests:,} mixed requests from {CLIENTS} clients, beside 200 idle or slow ones, in {seconds:.0f} s: "
        f"{wrong} wrong",
    )
    check(swapped, "the feed is swapped")
    check(workers == 2, "the killed worker is replaced")
    # Each client may lose its connection to the killed worker, and one that it makes while that worker dies.
    near_kill = all(abs(index - requests // 2) < requests // 20 for index in failed)
    check(len(failed) <= 2 * CLIENTS and near_kill, f"{len(failed)} are lost, and may be only at the kill")
    check(max(map(max, memory)) <= MOST_MEGABYTES, f"the workers' own MB at each fifth: {memory}")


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


def main(data: Path, folder: Path) -> None:
    feeds = {"helsinki": data / "feeds" / "helsinki-hsl-2022-central.zip", "nyc": folder / "nyc.zip"}
    subprocess.run([sys.executable, data / "feeds" / "unpack-nyc", feeds["nyc"]], check=True, capture_output=True)
    queries = {name: json.loads((data / "peers" / f"{name}-queries.json").read_text())["queries"] for name in feeds}
    for name, feed in feeds.items():
        speed(name, feed, queries[name])
    slow_request_and_stop(feeds["nyc"], queries["nyc"])
    endurance(feeds["helsinki"], queries["helsinki"], folder)
    conformance(folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", metavar="DATA", nargs="?", type=Path, default=Path(__file__).parents[2] / "shared")
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args().data, Path(scratch))
    sys.exit(1 if failures else 0)
