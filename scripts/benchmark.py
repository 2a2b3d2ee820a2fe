"""Time planner on a feed, or on a generated city if no feed is given. docs/performance.md gives the method."""

import argparse
import json
import os
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from synthetic import write_city
from timing import OURS, PLANNER, Figures, best_of, run, wall_time


def main(feed: Path | None, streets: Path | None, rounds: int, folder: Path) -> None:
    os.environ["PLANNER_CACHE"] = str(folder / "cache")
    if feed is None:
        feed = folder / "generated.zip"
        # Another process writes the feed, since the measured children would inherit this one's peak memory.
        with ProcessPoolExecutor(1) as worker:
            worker.submit(write_city, feed).result()
    sources, queries = ("--feed", feed, "--streets", streets or "none"), folder / "queries.json"
    print(run(*PLANNER, "load", *sources))
    queries.write_text('{"queries": []}')
    queries.write_text(run(*OURS, "random_queries", feed, queries, streets or "none"))

    def measure(job: str) -> Callable[[], Figures]:
        return lambda: json.loads(run(*OURS, job, feed, queries, streets or "none"))

    first = json.loads(queries.read_text())["queries"][0]
    command = *PLANNER, "stops", first["from"], *sources
    load, routes, tables, matrix = best_of(rounds, *map(measure, ("load", "variety", "timetables", "matrix")))
    figures = {
        "From the files to ready, s": load["load_s"],
        "Peak of memory meanwhile, MB": load["peak_mb"],
        "A warm command, whole process, s": min(wall_time(*command) for _ in range(3)),
        "The fastest journey, median ms": routes["route_ms"],
        "The fastest journey, p95 ms": routes["route_p95_ms"],
        "Arrive-by, median ms": routes["arrive_by_ms"],
        "The page's request, median ms": routes["page_ms"],
        "A name's look-up, p95 ms": routes["name_p95_ms"],
        "A line with its runs over HTTP, p95 ms": tables["line_p95_ms"],
        "A stop's timetable over HTTP, p95 ms": tables["timetable_p95_ms"],
        "A stop's poster over HTTP, p95 ms": tables["poster_p95_ms"],
        "A 300 × 300 matrix, ms an origin": matrix["one"],
        "The same over 60 minutes, ms an origin": matrix["window"],
    }
    print("| Work | planner |\n|---|---|")
    for work, figure in figures.items():
        print(f"| {work} | {figure:,.2f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("feed", metavar="FEED", nargs="?", type=Path, help="a GTFS zip or folder")
    parser.add_argument("--streets", metavar="MAP", type=Path, help="an OpenStreetMap file")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(arguments.feed, arguments.streets, max(arguments.rounds, 1), Path(scratch))
