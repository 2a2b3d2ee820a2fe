"""measures.py JOB FEED QUERIES [MAP]: run the function JOB and print its figures as a line of JSON.

The benchmarks start a fresh process for each job.
"""

import gc
import json
import os
import resource
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

Figures = dict[str, float]
Queries = list[dict[str, Any]]
PAGE: dict[str, Any] = {"count": 5, "prefer": "best", "details": True}  # what the web page asks for


def timed(name: str, ask: Callable[[Any], Any], queries: Sequence[Any]) -> Figures:
    """The median and p95 CPU milliseconds of a query, after one query to warm up. The peers are timed likewise."""
    ask(queries[0])
    times = sorted(seconds(partial(ask, query), time.process_time) * 1000 for query in queries)
    return {f"{name}_ms": statistics.median(times), f"{name}_p95_ms": times[len(times) * 95 // 100]}


def seconds(action: Callable[[], Any], clock: Callable[[], float] = time.perf_counter) -> float:
    start = clock()
    action()
    return clock() - start


def open_city(feed: str, **sources: Any) -> Any:
    from planner import Planner  # imported here, so that a load's time includes the import

    return Planner.open(feed, **sources)


def route(city: Any, query: dict[str, Any], when: str = "depart", **options: Any) -> dict[str, Any]:
    return city.route(query["from"], query["to"], **{when: query["depart"]}, **options).to_dict()


def load(feed: str, queries: Queries, streets: str = "none") -> Figures:
    """Time a load from an empty cache, and then plain journey searches."""
    with tempfile.TemporaryDirectory() as os.environ["PLANNER_CACHE"]:
        start = time.perf_counter()
        (city := open_city(feed, streets=streets)).warm_up()
        figures = {
            "load_s": time.perf_counter() - start,
            "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
        }
        return figures | timed("route", partial(route, city), queries)


def variety(feed: str, queries: Queries, streets: str = "none") -> Figures:
    """Time each kind of journey search and name look-ups, and count the states that each heuristic expands."""
    city = open_city(feed, streets=streets)
    figures = timed("route", partial(route, city), queries) | timed(
        "arrive_by", partial(route, city, when="arrive_by"), queries
    )
    figures |= timed("page", partial(route, city, **PAGE), queries[:100])
    figures |= timed("five", partial(route, city, count=5), queries[:100])
    figures |= timed("name", city.stops, typed_stops(city, queries))
    for heuristic in ("none", "line", "landmarks"):
        figures[heuristic] = statistics.median(
            route(city, query, heuristic=heuristic)["search"]["expanded"] for query in queries
        )
    return figures


def page(feed: str, queries: Queries) -> Figures:
    """Time the page's request, and count the states of the fastest journey."""
    city = open_city(feed)
    states = statistics.median(route(city, query)["search"]["expanded"] for query in queries)
    return timed("page", partial(route, city, **PAGE), queries[:100]) | {"states": states}


def timetables(feed: str, queries: Queries, streets: str = "none") -> Figures:
    """Time HTTP requests, with their compression, for every line and for the timetable and poster of some stops."""
    from planner.web import create_app

    city, day = open_city(feed, streets=streets), queries[0]["depart"][:10]
    client = create_app(city, tiles="none").test_client()
    gc.freeze()  # as a server's workers do

    def get(path: str, name: str, value: str, **more: str) -> None:
        parameters = {name: value, "date": day, **more}
        assert client.get(path, query_string=parameters, headers={"Accept-Encoding": "gzip"}).status_code == 200

    stops = [query["from"] for query in queries[:100]]
    figures = timed("line", partial(get, "/api/line", "id"), [line.id for line in city.lines(count=500)])
    figures |= timed("timetable", partial(get, "/api/timetable", "stop"), stops)
    return figures | timed("poster", partial(get, "/api/poster", "stop", format="html"), stops)


def via(feed: str, queries: Queries) -> Figures:
    """Time the page's request with one via place and with two, which are the ends of another query."""
    city = open_city(feed)
    pairs = list(zip(queries[:30], queries[-30:], strict=True))
    one = timed("via", lambda pair: route(city, pair[0], via=[pair[1]["from"]], **PAGE), pairs)
    return one | timed("vias", lambda pair: route(city, pair[0], via=[pair[1]["from"], pair[1]["to"]], **PAGE), pairs)


def as_typed(name: str) -> tuple[str, ...]:
    """A name as a rider might type it: just begun, half typed, with two letters swapped, and whole."""
    return name[:3], name[:9], name[1] + name[0] + name[2:], name.lower()


def typed_stops(city: Any, queries: Queries) -> list[str]:
    return [text for query in queries[:100] for text in as_typed(city.stops(query["from"])[0].name)]


def addresses(feed: str, queries: Queries, streets: str) -> Figures:
    """Time look-ups of stops, streets and addresses, on the map that `synthetic.write_addresses` makes."""
    from synthetic import street_name

    city = open_city(feed, streets=streets)
    texts = typed_stops(city, queries)
    for street in range(0, 20_000, 199):
        number, town = street % 50 + 1, street_name(street % 10 * 2005).split()[0]
        texts += [f"{number} {text}" for text in as_typed(street_name(street))]
        texts += [street_name(street), f"{street_name(street)} {number}, {town}"]
        texts += [f"Flat 2, {number} {street_name(street)}, {10_000 + street // 20} {town}"]
        texts += [f"{street_name(street).split()[0]} Bakery, {street_name(street)}"]
    return timed("name", city.stops, texts)


def no_journey(feed: str, queries: Queries) -> Figures:
    def ask(query: dict[str, Any]) -> Any:
        when = {name: query[name] for name in ("depart", "arrive_by") if name in query}
        return city.route(query["from"], query["to"], **when, **query["options"]).to_dict()

    (city := open_city(feed)).warm_up()
    return {"slowest_ms": 1000 * max(seconds(partial(ask, query)) for query in queries if not query["expect"])}


def matrix(feed: str, queries: Queries, streets: str = "none") -> Figures:
    """Time three kinds of travel-time matrix, in milliseconds per origin."""
    places, city = [query["from"] for query in queries], open_city(feed, streets=streets)
    ask = partial(city.matrix, destinations=places, depart=queries[0]["depart"][:10] + "T08:00", threads=1)
    ask(places)
    ask(places[:2], breakdown=True)
    jobs: dict[str, tuple[list[str], dict[str, Any]]] = {
        "one": (places, {}),
        "window": (places[:68], {"window": 60, "within": 3}),
        "breakdown": (places, {"breakdown": True}),
    }
    return {
        name: seconds(partial(ask, origins, **more)) * 1000 / len(origins) for name, (origins, more) in jobs.items()
    }


def large_matrix(feed: str, queries: Queries) -> Figures:
    """Time a matrix between 10,000 points scattered round the stops, written to Parquet, on all cores."""
    import numpy as np
    import pandas as pd

    city, rng = open_city(feed), np.random.default_rng(0)
    stops = city.gazetteer.served.take(rng.choice(len(city.gazetteer.served), 10_000))
    points = pd.DataFrame({"lat": rng.normal(stops.lat, 0.002), "lon": rng.normal(stops.lon, 0.002)})
    with tempfile.TemporaryDirectory() as folder:
        points.to_csv(Path(folder) / "points.csv", index_label="id")
        ask = partial(city.matrix, Path(folder) / "points.csv", depart=queries[0]["depart"][:10] + "T08:00")
        taken = seconds(partial(ask, output=Path(folder) / "times.parquet"))
    return {"s": taken, "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024}


def large_access(feed: str, queries: Queries, streets: str, cells: str) -> Figures:
    """Time `access` from 100 stops to the cells in a grid file, on all cores."""
    city, origins = open_city(feed, streets=streets), [query["from"] for query in queries[:100]]
    taken = seconds(partial(city.access, origins, cells, depart=queries[0]["depart"][:10] + "T08:00"))
    return {"s": taken, "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024}


def live(feed: str, queries: Queries) -> Figures:
    from synthetic import trip_updates

    with tempfile.TemporaryDirectory() as folder:
        path, plain = Path(folder) / "live.pb", open_city(feed)
        path.write_bytes(trip_updates(plain, date.fromisoformat(queries[0]["depart"][:10]), 5000))
        city = open_city(feed, realtime=path)
        city.poller.poll()
        path.touch()
        figures = {"apply_s": seconds(city.poller.poll)}
        return figures | timed("plain", partial(route, plain), queries) | timed("live", partial(route, city), queries)


def doors(feed: str, queries: Queries, streets: str) -> Figures:
    return timed("route", partial(route, open_city(feed, streets=streets)), queries)


def street_rides(feed: str, queries: Queries, streets: str, rides: str) -> Figures:
    """Time the cycles and drives in the file `rides`, and the queries on foot and with a bicycle."""
    city, asked = open_city(feed, streets=streets), json.loads(Path(rides).read_text())
    figures = timed("cycle", lambda ride: city.cycle(ride["from"], ride["to"]).to_dict(), asked["cycles"])
    figures |= timed("drive", lambda ride: city.drive(ride["from"], ride["to"]).to_dict(), asked["drives"])
    for first in ("walk", "bicycle"):
        figures |= timed(first, partial(route, city, first=first), queries)
        figures |= timed(f"{first}_page", partial(route, city, first=first, **PAGE), queries)
    return figures


def load_map(feed: str, queries: Queries, streets: str) -> Figures:
    """Time a load of feed and map from an empty cache, and then of a renamed feed, which must reuse the cached map."""
    with tempfile.TemporaryDirectory() as os.environ["PLANNER_CACHE"]:
        figures = {"load_s": seconds(lambda: open_city(feed, streets=streets).warm_up())}
        figures["peak_mb"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        renamed = shutil.copy(feed, Path(os.environ["PLANNER_CACHE"]) / "renamed.zip")
        with patch("planner.streets.build.osm.open_osm", side_effect=AssertionError("the map was read again")):
            return figures | {"new_feed_s": seconds(lambda: open_city(str(renamed), streets=streets))}


def grids(feed: str, queries: Queries) -> Figures:
    import networkx as nx
    from synthetic import grid

    from planner.search import solve
    from planner.toys.mazes import Maze

    figures: Figures = {}
    for name in ("straight", "diagonal"):
        maze = Maze(grid(400, name == "diagonal"), (0, 0), (399, 399))
        cells = [(x, y) for y, row in enumerate(maze.rows) for x, mark in enumerate(row) if mark == "."]
        graph = nx.Graph((cell, other, {"weight": cost}) for cell in cells for _, other, cost in maze.successors(cell))
        gc.freeze()  # so that garbage collection does not scan networkx's graph while we are timed
        theirs = partial(
            nx.astar_path, graph, maze.start, maze.goal, lambda cell, goal, maze=maze: maze.heuristic(cell)
        )
        figures |= {name: seconds(partial(solve, maze)) * 1000, f"{name}_networkx": seconds(theirs) * 1000}
    return figures


if __name__ == "__main__":
    job, source, path, *streets = sys.argv[1:]
    print(json.dumps(globals()[job](source, json.loads(Path(path).read_text())["queries"], *streets)))
