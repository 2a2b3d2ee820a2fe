"""Put the server under load, on loopback. docs/performance.md gives the method.

DATA is as for beside_peers.py. It needs Linux and the `bench` extra, and takes twenty minutes.
It exits with 1 if a check fails.
"""

import argparse
import json
import os
import select
import socket
import subprocess
import sys
import tempfile
import threading
import time
import zipfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import pandas as pd
from endurance import CLIENTS, IDLE_CLIENTS, Length, Memory, Outcome, endure, own_megabytes, write_editions
from measures import PAGE
from serving import Client, Server, serving, status_of
from synthetic import write_map

from planner import Planner

Queries = list[dict[str, str]]
PARTS = ("cities", "town", "country", "schemas")
MOST_MEGABYTES = 200  # of a worker's own memory, in a town or a city
MOST_GROWTH = 1.25  # of memory, from the first half of a run to the second
SLACK_MEGABYTES = 10  # of growth beyond that, since a small figure varies by more than a quarter
MOST_REPLACEMENT_SECONDS = 30  # a worker counts as frozen after ten
TRIP_UPDATES = {"town": 300, "country": 5000}
QUERIES = 40  # of a long run, each of which is asked in many ways
CAPITAL_DEGREES = 0.04  # from the middle of the country's street map to its edge
MOST_CPU_RATIO = 3  # a request's CPU time over the library call's; generous, since other work on the machine adds noise
failures: list[str] = []


def check(passed: bool, claim: str) -> None:
    print(f"{'ok    ' if passed else 'FAILED'} {claim}", flush=True)
    if not passed:
        failures.append(claim)


def fetch_all(server: Server, paths: Sequence[str], clients: int) -> list[bytes | None]:
    """Each path's body, or None where its request failed."""
    own = threading.local()

    def fetch(path: str) -> bytes | None:
        own.client = getattr(own, "client", None) or Client(server)
        return own.client.fetch(path)

    with ThreadPoolExecutor(clients) as pool:
        return list(pool.map(fetch, paths))


def pipeline(server: Server, paths: Sequence[str]) -> None:
    """Pipelines all requests on one connection, so that the worker runs without pauses, as the library's loop does."""
    requests = [f"GET {path} HTTP/1.1\r\nHost: test\r\nAccept-Encoding: gzip\r\n\r\n" for path in paths]
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
        connection.sendall("".join(requests).removesuffix("\r\n").encode() + b"Connection: close\r\n\r\n")
        assert connection.makefile("rb").read().count(b"HTTP/1.1 200 OK") == len(paths)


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
        memory = [own_megabytes(worker) for worker in server.workers()]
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
    paths = ["/api/docks"]
    for number, query in enumerate(queries):
        origin, destination, time = query["from"], query["to"], query["depart"]
        stop = city.stops(origin)[0]
        asked: list[tuple[str, dict[str, Any]]] = [
            ("route", query),
            ("route", query | PAGE),
            ("route", query | {"first": "shared", "last": "shared"}),
            ("route", {"from": stop.id, "to": destination, "arrive_by": time}),
            ("walk", {"from": origin, "to": stop.id}),
            ("departures", {"stop": stop.id, "depart": time}),
            ("stops", {"q": stop.name[:6]}),
            ("route", {"from": stop.id, "to": f"nowhere{stop.id}"}),
        ]
        if number % 5 == 0:
            asked.append(("route", query | PAGE | {"first": "shared"}))
            asked.append(("v6/plan", {"fromPlace": origin, "toPlace": destination, "time": time, "numItineraries": 2}))
        paths += [f"/api/{name}?{urlencode(values)}" for name, values in asked]
    return paths


def check_endurance(name: str, feed: Path, streets: Path, queries: Queries, folder: Path, length: Length) -> Outcome:
    day = date.fromisoformat(queries[0]["depart"][:10])
    city = write_editions(feed, streets, day, TRIP_UPDATES[name], folder / name)
    outcome = endure(folder / name, mixed(city, queries), length)
    tally = outcome.tally
    check(
        not tally.wrong,
        f"{name}: {tally.requests:,} mixed requests from {CLIENTS} clients, beside {IDLE_CLIENTS} idle or slow ones, "
        f"in {outcome.seconds:.0f} s: {len(tally.wrong)} wrong {tally.wrong[:3] or ''}",
    )
    check(all(outcome.changed_by.values()), f"each swap changes the answers to some requests: {outcome.changed_by}")
    check(tally.with_rental > 0, f"{tally.with_rental:,} answers have a shared bicycle")
    check(
        tally.without_live_data < tally.requests / 4,
        f"the feed is swapped in {outcome.swap_seconds} s, with {tally.without_live_data} answers without live data",
    )
    check(
        max(outcome.replacement_seconds.values()) <= MOST_REPLACEMENT_SECONDS,
        f"seconds until a worker is replaced: {outcome.replacement_seconds}",
    )
    # At each of the two failures, a client may lose its connection, and one that it makes while the worker dies.
    check(
        tally.lost_at_failures <= 4 * CLIENTS and not tally.lost_otherwise,
        f"{tally.lost_at_failures} are lost with those workers, and {tally.lost_otherwise} at other times",
    )
    for field, sizes in zip(Memory._fields, zip(*outcome.memory, strict=True), strict=True):
        half = len(sizes) // 2
        is_level = max(sizes[half:]) <= MOST_GROWTH * max(sizes[:half]) + SLACK_MEGABYTES
        check(is_level, f"{field.replace('_', ' ')}, MB after each swap: {list(sizes)}")
    return outcome


def town(data: Path, folder: Path, length: Length) -> None:
    queries = json.loads((data / "walking" / "newport-wales-doors.json").read_text())["queries"]
    queries = [{name: query[name] for name in ("from", "to", "depart")} for query in queries[:QUERIES]]
    feed, streets = data / "feeds" / "newport-wales.zip", data / "walking" / "newport-wales.osm.pbf"
    outcome = check_endurance("town", feed, streets, queries, folder, length)
    largest = max(memory.largest_worker for memory in outcome.memory)
    check(largest <= MOST_MEGABYTES, f"a worker's own memory is at most {largest} MB")


def country(data: Path, folder: Path, length: Length, towns: int) -> None:
    """Only the middle of the largest town has streets. Every other query starts there, to rent a bicycle."""
    feed, streets = folder / "country.zip", folder / "capital.osm.pbf"
    subprocess.run([sys.executable, data / "feeds" / "make-country", feed, "1", str(towns)], check=True)
    with zipfile.ZipFile(feed) as archive:
        stops = pd.read_csv(archive.open("stops.txt"), dtype={"stop_id": str}, index_col="stop_id")
    positions = stops[["stop_lat", "stop_lon"]]
    capital = positions[((positions - positions.iloc[0]).abs() < CAPITAL_DEGREES).all(axis="columns")]
    with zipfile.ZipFile(folder / "capital.zip", "w") as archive:
        archive.writestr("stops.txt", capital.to_csv())
    write_map(folder / "capital.zip", streets, tiles=1, side=100)
    queries = json.loads(feed.with_suffix(".json").read_text())["queries"][:QUERIES]
    for query, stop in zip(queries[::2], capital.sample(QUERIES, random_state=1).index, strict=False):
        query["from"] = stop
    for query in queries:
        for end in ("from", "to"):
            lat, lon = positions.loc[query[end]]
            query[end] = f"{lat + 0.001:.5f},{lon:.5f}"  # about 100 m from the stop
    check_endurance("country", feed, streets, queries, folder, length)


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


def cities(data: Path, folder: Path) -> None:
    feeds = {"helsinki": data / "feeds" / "helsinki-hsl-2022-central.zip", "nyc": folder / "nyc.zip"}
    subprocess.run([sys.executable, data / "feeds" / "unpack-nyc", feeds["nyc"]], check=True, capture_output=True)
    queries = {name: json.loads((data / "peers" / f"{name}-queries.json").read_text())["queries"] for name in feeds}
    for name, feed in feeds.items():
        speed(name, feed, queries[name])
    slow_request_and_stop(feeds["nyc"], queries["nyc"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", metavar="DATA", nargs="?", type=Path, default=Path(__file__).parents[2] / "shared")
    parser.add_argument("--only", choices=PARTS, help="run just this part")
    parser.add_argument("--swaps", type=int, choices=(3, 5, 7, 9), default=5, help="of the feed, in a long run")
    parser.add_argument("--pause", type=float, default=60, help="seconds of requests after each swap of the feed")
    parser.add_argument("--towns", type=int, default=900, help="the size of the country")
    arguments = parser.parse_args()
    parts = [arguments.only] if arguments.only else PARTS
    length = Length(arguments.swaps, arguments.pause)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["PLANNER_CACHE"] = str(folder / "cache")  # the feeds of a run would crowd out the user's own
        if "cities" in parts:
            cities(arguments.data, folder)
        if "town" in parts:
            town(arguments.data, folder, length)
        if "country" in parts:
            country(arguments.data, folder, length, arguments.towns)
        if "schemas" in parts:
            conformance(folder)
    sys.exit(1 if failures else 0)


if __name__ == "__main__":
    main()
