"""Time planner beside ferrobus, nigiri and Valhalla, in one run. docs/performance.md gives the method.

DATA is a folder with the real feeds (feeds/), their queries (answers/), maps (walking/), rides on those (modes/)
and the peers' timing script (peers/).
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from synthetic import write_addresses, write_copies, write_map
from timing import OURS, PLANNER, ROOT, Figures, best_of, row, run, wall_time

NUMBA_ALONE = "import numba\n@numba.njit(cache=True)\ndef one(x):\n    return x + 1\none(1)\n"


def peer_python(data: Path) -> Path:
    """Install the peers in a virtual environment of their own, and return its Python."""
    python = ROOT / ".venv-peers" / "bin" / "python"
    if not python.exists():
        run(sys.executable, "-m", "venv", python.parents[1])
    run(python, "-m", "pip", "install", "--quiet", "-r", data / "peers" / "requirements.txt")
    return python


def valhalla_python() -> Path:
    """Like `peer_python`, for Valhalla, which needs a newer Python than the planner does."""
    python = ROOT / ".venv-valhalla" / "bin" / "python"
    if not python.exists():
        newer = sys.executable if sys.version_info >= (3, 12) else shutil.which("python3.12")
        run(newer or sys.exit("Valhalla needs python3.12 on the PATH."), "-m", "venv", python.parents[1])
    run(python, "-m", "pip", "install", "--quiet", "pyvalhalla==3.9.1")
    return python


def street_rides(data: Path, rounds: int) -> None:
    """Print the table's rows for bicycles and cars."""
    peer = valhalla_python(), ROOT / "scripts" / "valhalla_peer.py"
    for town, name in (("Newport", "newport-wales"), ("Porto Alegre", "porto-alegre-eptc"), ("Tampere", "tampere")):
        street_map, rides = data / "walking" / f"{name}.osm.pbf", data / "modes" / f"{name}.json"
        feed, doors = data / "feeds" / f"{name}.zip", data / "walking" / f"{name}-doors.json"
        jobs = job(*OURS, "street_rides", feed, doors, street_map, rides), job(*peer, rides, street_map)
        ours, valhalla = best_of(rounds, *jobs)
        for ride in ("cycle", "drive"):
            row(f"{town}, {ride}, median ms", ours[f"{ride}_ms"], "0.5 ×", "Valhalla", valhalla[f"{ride}_ms"])
        row(f"{town}, route with `first=bicycle`, median ms", ours["bicycle_ms"], "3 ×", "on foot", ours["walk_ms"])
        page = f"{town}, the page's request with `first=bicycle`, median ms"
        row(page, ours["bicycle_page_ms"], "3 ×", "on foot", ours["walk_page_ms"])


def job(*command: Any) -> Callable[[], Figures]:
    """A measure that runs the command, and reads the figures on its last line."""
    return lambda: json.loads(run(*command).splitlines()[-1])


def streets(data: Path, folder: Path, rounds: int, large: bool) -> None:
    """Print the table's rows for street maps. `folder` holds nyc.zip."""

    def measure(*arguments: Any, script: tuple[Any, ...] = OURS) -> Callable[[], Figures]:
        return job(*script, *arguments)

    feed, walking = data / "feeds" / "newport-wales.zip", data / "walking"
    newport = feed, walking / "newport-wales-doors.json", walking / "newport-wales.osm.pbf"
    peer = peer_python(data), data / "peers" / "time_peer.py"
    jobs = measure("doors", *newport), measure("matrix", *newport), measure("ferrobus", *newport, script=peer)
    ours, matrix, ferrobus = best_of(rounds, *jobs)
    row(
        "Newport, matrix on streets, ms an origin", matrix["one"], "0.4 ×", "ferrobus", ferrobus["matrix_ms_per_origin"]
    )
    row("Newport, door to door on streets, median ms", ours["route_ms"], "0.35 ×", "ferrobus", ferrobus["route_ms"])

    def generated(tiles: int) -> Path:
        # Another process writes the map, since the measured children would inherit this one's peak memory.
        with ProcessPoolExecutor(1) as worker:
            worker.submit(write_map, folder / "nyc.zip", folder / f"map-{tiles}.osm.pbf", tiles).result()
        return folder / f"map-{tiles}.osm.pbf"

    queries, million = data / "peers" / "nyc-queries.json", generated(1)
    once = measure("load_map", folder / "nyc.zip", queries, million)()
    row("New York on a million junctions, zip and map to ready, s", once["load_s"], "60")
    row("New York on a million junctions, peak MB", once["peak_mb"], "2,000")
    row("New York on a million junctions, a new feed, s", once["new_feed_s"], "", "the first", once["load_s"])
    command = warm_command(data, folder / "nyc.zip")
    mapped, plain = best_of(
        3 * rounds, lambda: {"s": wall_time(*command, "--streets", million)}, lambda: {"s": wall_time(*command)}
    )
    row("New York on a million junctions, a warm `planner route`, s", mapped["s"], "0.2 s more", "no map", plain["s"])
    cells = folder / "cells.gpkg"
    run(sys.executable, "-m", "planner", "grid", 50, "--feed", folder / "nyc.zip", "--streets", million, "-o", cells)
    access = measure("large_access", folder / "nyc.zip", queries, million, cells)()
    row("New York on a million junctions, access to a 50 m grid, s", access["s"], "")
    row("New York on a million junctions, access to a 50 m grid, peak MB", access["peak_mb"], "2,000")

    houses = folder / "addresses.osm.pbf"
    with ProcessPoolExecutor(1) as worker:
        worker.submit(write_addresses, folder / "nyc.zip", houses).result()
    (found,) = best_of(rounds, measure("addresses", folder / "nyc.zip", queries, houses))
    row("New York with a million addresses, look-up, p95 ms", found["name_p95_ms"], "5")
    mapped, plain = best_of(
        3 * rounds,
        lambda: {"s": wall_time(*command, "--streets", houses)},
        lambda: {"s": wall_time(*command, "--streets", "none")},
    )
    row("New York with a million addresses, a warm `planner route`, s", mapped["s"], "0.2 s more", "no map", plain["s"])
    if large:
        tenfold = measure("load_map", folder / "nyc.zip", queries, generated(10))()
        for work, name in (("to ready, s", "load_s"), ("peak MB", "peak_mb")):
            row(f"Ten million junctions, a tenth of them near, {work}", tenfold[name], "10 ×", "a million", once[name])


def country(data: Path, folder: Path, rounds: int) -> None:
    """Print the table's rows for the generated country."""
    feed, python = folder / "country.zip", peer_python(data)
    run(sys.executable, data / "feeds" / "make-country", feed)
    files = feed, feed.with_suffix(".json")
    peer = job(python, data / "peers" / "time_peer.py", "nigiri", *files)
    ours, page, nigiri = best_of(rounds, job(*OURS, "load", *files), job(*OURS, "page", *files), peer)
    row("The country, route, median ms", ours["route_ms"], "0.25 ×", "nigiri", nigiri["route_ms"])
    row("The country, route, p95 ms", ours["route_p95_ms"], "", "nigiri", nigiri["route_p95_ms"])
    row("The country, route, median states expanded", page["states"], "")
    row("The country, the page's request, median ms", page["page_ms"], "2 ×", "nigiri, one journey", nigiri["route_ms"])
    row("The country, the page's request, p95 ms", page["page_p95_ms"], "")
    row("The country, zip to ready, s", ours["load_s"], "1 ×", "nigiri", nigiri["load_s"])
    row("The country, zip to ready, peak MB", ours["peak_mb"], "", "nigiri", nigiri["peak_mb"])


def warm_command(data: Path, feed: Path) -> tuple[Any, ...]:
    query = json.loads((data / "peers" / "nyc-queries.json").read_text())["queries"][0]
    return *PLANNER, "route", query["from"], query["to"], "--depart", query["depart"], "--feed", feed


def main(data: Path, folder: Path, rounds: int, large: bool) -> None:
    os.environ |= {"PLANNER_CACHE": str(folder / "cache"), "NUMBA_CACHE_DIR": str(folder / "kernels")}
    feeds = {"nyc": folder / "nyc.zip", "helsinki": data / "feeds" / "helsinki-hsl-2022-central.zip"}
    run(sys.executable, data / "feeds" / "unpack-nyc", feeds["nyc"])
    python = peer_python(data)

    def measure(name: str, city: str = "nyc", feed: Path | None = None) -> Callable[[], Figures]:
        peer = name in ("ferrobus", "nigiri")
        script = (python, data / "peers" / "time_peer.py") if peer else OURS
        queries = data / ("answers/nyc.json" if name == "no_journey" else f"peers/{city}-queries.json")
        return job(*script, name, feed or feeds[city], queries)

    print("| Work | planner | Beside | Ratio | Aim |\n|---|---|---|---|---|")
    compiling = wall_time(*PLANNER, "load")
    row("First run on the sample, with compilation, s", compiling, "30")
    fresh = {"PLANNER_CACHE": str(folder / "fresh"), "NUMBA_CACHE_DIR": str(folder / "fresh-kernels")}
    first = wall_time(*warm_command(data, feeds["nyc"]), **fresh)
    row("New York, the first journey after installing, s", first, "a little over 1 ×", "the sample's", compiling)
    jobs = ("load", "nigiri", "variety", "ferrobus", "via", "matrix", "no_journey", "live", "grids")
    load, nigiri, ours, ferrobus, via, matrix, none, live, grids = best_of(rounds, *map(measure, jobs))
    row("New York, route, median ms", ours["route_ms"], "0.2 ×", "ferrobus", ferrobus["route_ms"])
    row("New York, route, p95 ms", ours["route_p95_ms"], "1 ×", "ferrobus", ferrobus["route_p95_ms"])
    row("New York, arrive-by, median ms", ours["arrive_by_ms"], "1.3 ×", "depart", ours["route_ms"])
    hour = "ferrobus, an hour's range", ferrobus["hour_ms"]
    row("New York, five fastest, median ms", ours["five_ms"], "1 ×", *hour)
    row("New York, the page's request, median ms", ours["page_ms"], "0.3 ×", *hour)
    row("New York, the page's request, p95 ms", ours["page_p95_ms"], "", hour[0], ferrobus["hour_p95_ms"])
    row("New York, the page's request with a random via, median ms", via["via_ms"], "")
    row("New York, the page's request with two, median ms", via["vias_ms"], "")
    row("New York, the page's request with two, p95 ms", via["vias_p95_ms"], "3,000")
    row("New York, no journey with its reason, slowest ms", none["slowest_ms"], "10 ×", "p95", ours["route_p95_ms"])
    row("New York, name look-up, p95 ms", ours["name_p95_ms"], "10")
    (tables,) = best_of(rounds, measure("timetables"))
    for work, name in (("a line with its runs", "line"), ("a stop's timetable", "timetable"), ("a poster", "poster")):
        row(f"New York, {work} over HTTP, p95 ms", tables[f"{name}_p95_ms"], "50")
    for heuristic in ("line", "landmarks"):
        row(f"New York, median states expanded, heuristic `{heuristic}`", ours[heuristic], "", "`none`", ours["none"])
    row("New York, zip to ready, s", load["load_s"], "1 ×", "nigiri", nigiri["load_s"])
    row("New York, zip to ready, peak MB", load["peak_mb"], "1,000", "nigiri", nigiri["peak_mb"])
    row("New York, 5,000 trip updates applied, s", live["apply_s"], "1")
    row("New York, route on those, median ms", live["live_ms"], "1.3 ×", "without", live["plain_ms"])
    row("New York, matrix, ms an origin", matrix["one"], "0.4 ×", "ferrobus", ferrobus["matrix_ms_per_origin"])
    row("New York, matrix over 60 minutes, within 3 hours, ms an origin", matrix["window"], "25")
    row("New York, matrix with its breakdown, ms an origin", matrix["breakdown"], "10 ×", "plain", matrix["one"])
    large_matrix = measure("large_matrix")()
    row("New York, 10,000 × 10,000 points to Parquet, s", large_matrix["s"], "120")
    row("New York, 10,000 × 10,000 points to Parquet, peak MB", large_matrix["peak_mb"], "2,000")

    (folder / "alone.py").write_text(NUMBA_ALONE)
    command = warm_command(data, feeds["nyc"])
    warm, alone = best_of(
        3 * rounds, lambda: {"s": wall_time(*command)}, lambda: {"s": wall_time(sys.executable, folder / "alone.py")}
    )
    row("New York, a warm `planner route`, whole process, s", warm["s"], "0.4 s more", "numba alone", alone["s"])
    small, nigiri = best_of(3 * rounds, measure("load", "helsinki"), measure("nigiri", "helsinki"))
    row("Helsinki, route, median ms", small["route_ms"], "0.5 ×", "nigiri", nigiri["route_ms"])
    for name in ("straight", "diagonal"):
        row(f"A* on a 400 × 400 grid, {name} steps, ms", grids[name], "1 ×", "networkx", grids[f"{name}_networkx"])
    country(data, folder, rounds)
    streets(data, folder, rounds, large)
    street_rides(data, rounds)
    if large:
        with ProcessPoolExecutor(1) as worker:
            worker.submit(write_copies, feeds["nyc"], folder / "large.zip", 10).result()
        tenfold, load = best_of(1, measure("load", feed=folder / "large.zip"), measure("load"))
        for work, name, aim in (
            ("zip to ready, s", "load_s", 12),
            ("peak MB", "peak_mb", 12),
            ("local route, median ms", "route_ms", 2),
        ):
            row(f"Ten times New York, {work}", tenfold[name], f"{aim} ×", "once", load[name])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", metavar="DATA", nargs="?", type=Path, default=ROOT.parent / "shared")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--large", action="store_true", help="also ten times New York, which needs 10 GB of memory")
    arguments = parser.parse_args()
    if not (arguments.data / "peers").is_dir():
        parser.error(f"{arguments.data} has no peers folder")
    with tempfile.TemporaryDirectory() as scratch:
        main(arguments.data, Path(scratch), arguments.rounds, arguments.large)
