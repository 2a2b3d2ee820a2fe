"""After a full warm-up, as a server makes, no rider's question waits for the compiler."""

import json
import subprocess
import sys
from types import SimpleNamespace

from planner import Planner
from planner.kernels import jit
from planner.kernels.transit.journey import find_journey
from planner.kernels.transit.warm_up import start_compiling, warm_up_search
from tests.conftest import ROOT
from tests.riverside import EAST, WEST, write_town
from tests.support import MORNING, write_feed


def kernels_in_use():
    modules = [module for name, module in list(sys.modules.items()) if name.startswith("planner.kernels.")]
    return {
        (name, signature)
        for module in modules
        for name, value in vars(module).items()
        if isinstance(value, jit.Marked)
        for signature in getattr(value.compiled, "signatures", [])
    }


def kernels_loaded_late(feed, streets):
    city = Planner.open(feed, streets=streets)
    city.warm_up(fully=True)
    ready = kernels_in_use()
    for options in ({"depart": MORNING}, {"arrive_by": MORNING, "wheelchair": True}, {"depart": MORNING, "via": ["B"]}):
        city.route(WEST, "A", count=5, prefer="best", details=True, **options)
    city.route("B", "A", depart=MORNING, algorithm="astar")
    city.walk(WEST, EAST)
    city.stops("bridge")
    city.departures("B", depart=MORNING)
    city.reach(WEST, depart=MORNING)
    return {"ready": len(ready), "late": sorted(name for name, _ in kernels_in_use() - ready)}


def test_questions_need_no_further_kernel_though_the_first_stop_is_off_the_map(tmp_path):
    _, streets = write_town(tmp_path)
    # So many stops near the origin that the walks to them are found by a flood.
    street = {f"N{number}": (60.0001 + number / 10_000, 25) for number in range(10)}
    stops = {"A": (60.1, 25), "B": (60, 25.006), **street}
    feed = write_feed(
        tmp_path / "feed",
        *(f"1: {stop} 8:00, B 8:05, A 8:30" for stop in street),
        stops={stop: {"stop_lat": str(lat), "stop_lon": str(lon)} for stop, (lat, lon) in stops.items()},
    )
    Planner.open(feed, streets=streets)  # so that the next process builds nothing
    program = f"import json, sys, {__name__} as test; print(json.dumps(test.kernels_loaded_late(*sys.argv[1:])))"
    done = subprocess.run([sys.executable, "-c", program, feed, streets], cwd=ROOT, stdout=subprocess.PIPE, check=True)
    kernels = json.loads(done.stdout)
    assert kernels["ready"] > 0
    assert kernels["late"] == []


def test_the_empty_network_compiles_the_very_search_that_a_real_one_needs(sample):
    warm_up_search()
    sample.route("Kamppi", "Kumpula", depart="08:00")
    assert len(find_journey.compiled.signatures) == 1


def test_the_background_compiler_succeeds(monkeypatch, tmp_path):
    """Its output is hidden, so nobody would see it fail."""
    uncompiled = SimpleNamespace(stats=SimpleNamespace(cache_path=tmp_path), signatures=[], __qualname__="search")
    monkeypatch.setattr(jit, "_background", [])
    monkeypatch.setattr("planner.kernels.transit.warm_up.find_journey", SimpleNamespace(compiled=uncompiled))
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    start_compiling()
    jit.wait_for_background_compiler()
    assert [compiler.returncode for compiler in jit._background] == [0]
    assert not jit.is_compiling_in_background()
