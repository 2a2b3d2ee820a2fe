"""Time planner beside ferrobus and nigiri, in one run. docs/performance.md gives the method.

DATA is a folder with the real feeds (feeds/) and the peers' timing script and queries (peers/).
"""

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
Figures = dict[str, Any]


def timed(name: str, ask: Callable[[Any], Any], queries: Sequence[Any]) -> Figures:
    """CPU milliseconds a query, after one to warm up, as the peers are timed."""
    ask(queries[0])
    times = []
    for query in queries:
        start = time.process_time()
        ask(query)
        times.append((time.process_time() - start) * 1000)
    return {f"{name}_ms": statistics.median(times), f"{name}_p95_ms": sorted(times)[len(times) * 95 // 100]}


def measure(feed: str, queries_path: str) -> Figures:
    """Our own figures. This runs in a process of its own, with an empty timetable cache."""
    start = time.perf_counter()
    from planner import Planner

    city = Planner.open(feed)
    city.warm_up()
    figures = {
        "load_s": time.perf_counter() - start,
        "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
    }
    queries = json.loads(Path(queries_path).read_text())["queries"]

    def route(query: dict[str, str], when: str = "depart", **options: Any) -> dict[str, Any]:
        return city.route(query["from"], query["to"], **{when: query["depart"]}, **options).to_dict()

    figures |= timed("route", route, queries)
    figures |= timed("arrive_by", lambda query: route(query, "arrive_by"), queries)
    for heuristic in ("none", "line", "landmarks"):
        counts = [route(query, heuristic=heuristic)["search"]["expanded"] for query in queries]
        figures[f"expanded_{heuristic}"] = statistics.median(counts)
    return figures


def run(*command: Any, **environment: Any) -> str:
    done = subprocess.run(list(map(str, command)), env=os.environ | environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr[-2000:]}")
    return done.stdout


def wall_time(*command: Any, **environment: Any) -> float:
    start = time.perf_counter()
    run(*command, **environment)
    return time.perf_counter() - start


def peer_python(data: Path) -> Path:
    python = ROOT / ".venv-peers" / "bin" / "python"
    if not python.exists():
        run(sys.executable, "-m", "venv", python.parents[1])
    run(python, "-m", "pip", "install", "--quiet", "-r", data / "peers" / "requirements.txt")
    return python


def row(work: str, ours: float, peer: str = "", theirs: float | None = None) -> None:
    beside = f"{peer} {theirs:,.2f} | {ours / theirs:.2f}" if theirs else " | "
    print(f"| {work} | {ours:,.2f} | {beside} |", flush=True)


def main(data: Path, folder: Path) -> None:
    os.environ |= {"PLANNER_CACHE": str(folder / "cache"), "NUMBA_CACHE_DIR": str(folder / "kernels")}
    feeds = {"nyc": folder / "nyc.zip", "helsinki": data / "feeds" / "helsinki-hsl-2022-central.zip"}
    run(sys.executable, data / "feeds" / "unpack-nyc", feeds["nyc"])
    python = peer_python(data)

    def figures(planner: str, city: str) -> Figures:
        command = (
            (sys.executable, __file__, "--measure")
            if planner == "ours"
            else (python, data / "peers" / "time_peer.py", planner)
        )
        return json.loads(run(*command, feeds[city], data / "peers" / f"{city}-queries.json").splitlines()[-1])

    print("| Work | planner | Beside | Ratio |\n|---|---|---|---|")
    row("First run on the sample, with compilation, s", wall_time(sys.executable, "-m", "planner", "load"))
    ours, ferrobus, nigiri = (figures(planner, "nyc") for planner in ("ours", "ferrobus", "nigiri"))
    row("New York, route, median ms", ours["route_ms"], "ferrobus", ferrobus["route_ms"])
    row("New York, route, p95 ms", ours["route_p95_ms"], "ferrobus", ferrobus["route_p95_ms"])
    row("New York, arrive-by, median ms", ours["arrive_by_ms"], "depart", ours["route_ms"])
    row("New York, zip to ready, s", ours["load_s"], "nigiri", nigiri["load_s"])
    row("New York, zip to ready, peak MB", ours["peak_mb"], "nigiri", nigiri["peak_mb"])
    for heuristic in ("line", "landmarks"):
        row(f"New York, states expanded, {heuristic}", ours[f"expanded_{heuristic}"], "none", ours["expanded_none"])
    ours, nigiri = (figures(planner, "helsinki") for planner in ("ours", "nigiri"))
    row("Helsinki, route, median ms", ours["route_ms"], "nigiri", nigiri["route_ms"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", metavar="DATA", nargs="?", type=Path, default=ROOT.parent / "shared")
    parser.add_argument("--measure", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.measure:
        print(json.dumps(measure(*arguments.measure)))
    elif not (arguments.data / "peers").is_dir():
        parser.error(f"{arguments.data} has no peers folder")
    else:
        with tempfile.TemporaryDirectory() as scratch:
            main(arguments.data, Path(scratch))
