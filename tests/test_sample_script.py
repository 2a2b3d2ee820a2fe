"""The committed sample feed matches its generator and is fit to plan on."""

import csv
import math
import subprocess
import sys
from collections import defaultdict
from itertools import combinations, pairwise
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SAMPLE = ROOT / "gtfs_samples" / "helsinki"

Row = dict[str, str]


def table(name: str) -> list[Row]:
    with (SAMPLE / f"{name}.txt").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def metres(a: Row, b: Row) -> float:
    north = float(a["stop_lat"]) - float(b["stop_lat"])
    east = (float(a["stop_lon"]) - float(b["stop_lon"])) * math.cos(math.radians(float(a["stop_lat"])))
    return 111_200 * math.hypot(north, east)


def hops() -> list[tuple[Row, Row]]:
    return [(a, b) for a, b in pairwise(table("stop_times")) if a["trip_id"] == b["trip_id"]]


def test_committed_files_equal_the_script_output(tmp_path: Path) -> None:
    subprocess.run([sys.executable, ROOT / "scripts" / "make_sample.py", tmp_path], check=True)
    assert sorted(p.name for p in tmp_path.iterdir()) == sorted(p.name for p in SAMPLE.glob("*.txt"))
    for path in tmp_path.iterdir():
        assert path.read_bytes() == (SAMPLE / path.name).read_bytes(), "run scripts/make_sample.py"


def test_stops_of_one_name_are_close() -> None:
    for a, b in combinations(table("stops"), 2):
        assert a["stop_name"] != b["stop_name"] or metres(a, b) <= 300


def test_every_hop_takes_time() -> None:
    assert all(a["departure_time"] < b["arrival_time"] for a, b in hops())


def test_every_stop_reaches_every_other() -> None:
    stops = [stop for stop in table("stops") if stop["location_type"] == "0"]
    walks = [(a, b) for a in stops for b in stops if metres(a, b) <= 400]
    edges = {(a["stop_id"], b["stop_id"]) for a, b in hops() + walks}
    # Strongly connected: one stop reaches all, both along the edges and against them.
    for directed in (edges, {(b, a) for a, b in edges}):
        neighbours = defaultdict(set)
        for source, target in directed:
            neighbours[source].add(target)
        seen: set[str] = set()
        frontier = {stops[0]["stop_id"]}
        while frontier:
            seen |= frontier
            frontier = {target for source in frontier for target in neighbours[source]} - seen
        assert seen == {stop["stop_id"] for stop in stops}
