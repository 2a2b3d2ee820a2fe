"""The long-distance layer changes no journey, and saves work."""

from itertools import product
from random import Random

import pytest

from planner import Planner
from planner.kernels.transit.cost import USUAL
from planner.kernels.transit.cost_bounds import fill_hops
from planner.kernels.transit.journey import COST_PASS, find_journey
from planner.kernels.transit.layer_scan import (
    arrange_crossings,
    fill_heuristics,
    list_crossings,
    scan_crossings,
    sort_keys,
)
from planner.options import Options
from planner.routing.cursor import ParetoFront
from planner.routing.long_distance import warm_up_layer
from tests.live import late, message, timed, update
from tests.reference.random_feeds import clock, random_feed, random_queries
from tests.reference.tables import write
from tests.support import feed_tables, seeds

KINDS = {}, {"count": 3}, {"prefer": "best", "count": 3, "details": True}


@pytest.fixture(autouse=True)
def small_feeds_count(monkeypatch):
    monkeypatch.setattr("planner.timetable.build.cells.FEWEST_STOP_GROUPS", 0)


@pytest.fixture
def any_feed_has_a_layer(monkeypatch, cache):
    monkeypatch.setattr("planner.timetable.build.cells.FEWEST_CELLS", 0)
    monkeypatch.setattr("planner.timetable.build.cells.LARGEST_SHARE", 1)
    monkeypatch.setattr("planner.routing.long_distance.LONG_WAY", 0)


def compare(city, queries, monkeypatch):
    """Checks that each answer is the one without the layer. Returns the states expanded with it and without."""
    with_layer = without = 0
    for origin, destination, options in queries:
        ours = city.route(origin, destination, **options).to_dict()
        with monkeypatch.context() as patch:
            patch.setattr("planner.routing.long_distance.borders_of", lambda *arguments: None)
            plain = city.route(origin, destination, **options).to_dict()
        with_layer += ours.pop("search")["expanded"]
        without += plain.pop("search")["expanded"]
        assert ours == plain, (origin, destination, options)
    return with_layer, without


def of_each_kind(queries, tables):
    """The queries, as a journey, a list and a page in turn. Every fourth has via places."""
    served = sorted({call["stop_id"] for call in tables["stop_times"]})
    for number, (origin, destination, options) in enumerate(queries):
        rng = Random(f"{number} {options}")
        via = {"via": rng.sample(served, rng.choice((1, 1, 2))), "via_stay": rng.choice((0, 0, 600))}
        yield origin, destination, options | KINDS[number % 3] | (via if number % 4 == 3 else {})


@pytest.mark.parametrize("seed", seeds(300, 6))
def test_the_layer_changes_no_answer_on_a_random_feed(seed, tmp_path, monkeypatch, any_feed_has_a_layer):
    tables = random_feed(seed)
    city = Planner.open(write(tables, tmp_path / "feed"))
    compare(city, of_each_kind(random_queries(tables, seed, 18, points=True), tables), monkeypatch)


def country_tables(rng, side=5):
    """A grid of towns, each with a local line. Coaches run along the rows and columns, past two villages a hop."""
    stops, trips = {"unserved": {"stop_lat": "60.001", "stop_lon": "25"}}, []

    def add_stop(name, north, east):
        stops[name] = {"stop_lat": str(60 + north / 111_195), "stop_lon": str(25 + 2 * east / 111_195)}
        return name

    def add_line(path, hop, headway):
        for way in (path, path[::-1]):
            for start in range(7 * 3600 + 60 * rng.randrange(60), 19 * 3600, 60 * headway):
                calls = (f"{stop} {clock(start + 60 * hop * number)}" for number, stop in enumerate(way))
                trips.append(f"{path[0]}-{path[-1]}: {', '.join(calls)}")

    for row, column in product(range(side), repeat=2):
        local = [(f"{row}.{column}.{n}", 12_000 * row + 400 * n, 12_000 * column + 400 * n) for n in range(-3, 4)]
        add_line([add_stop(*each) for each in local], hop=2, headway=60)
    for line, is_row in product(range(side), (True, False)):
        path = []
        for step in range(3 * side - 2):
            north, east = (3 * line, step) if is_row else (step, 3 * line)
            name = f"v{north}.{east}" if step % 3 else f"{north // 3}.{east // 3}.0"
            path.append(add_stop(name, 4000 * north, 4000 * east))
        add_line(path, hop=rng.choice((5, 6, 7)), headway=rng.choice((60, 120)))
    return feed_tables(*trips, stops=stops)


@pytest.fixture(scope="module")
def country(tmp_path_factory):
    tables = country_tables(Random(1))
    return tables, write(tables, tmp_path_factory.mktemp("country"))


def across(tables, seed, count):
    rng, stops = Random(seed), [stop["stop_id"] for stop in tables["stops"]]
    times = ({rng.choice(("depart", "arrive_by")): f"2026-03-04T{rng.randrange(8, 20):02}:10"} for _ in range(count))
    return of_each_kind([(*rng.sample(stops, 2), time) for time in times], tables)


@pytest.mark.parametrize("seed", seeds(0, 1))
def test_the_layer_saves_most_states_across_a_country(seed, country, monkeypatch):
    tables, feed = country
    with_layer, without = compare(Planner.open(feed), across(tables, seed, 18), monkeypatch)
    assert with_layer < without / 2


@pytest.mark.parametrize("seed", seeds(0, 1))
def test_the_layer_holds_with_live_data(seed, country, tmp_path, monkeypatch):
    (tables, feed), rng = country, Random(seed)
    calls = {call["trip_id"]: call for call in rng.sample(tables["stop_times"], 300)}
    updates = [update(trip, late(call["stop_id"], rng.randrange(-600, 1800))) for trip, call in calls.items()]
    added = {"route_id": tables["routes"][0]["route_id"], "schedule_relationship": "ADDED"}
    updates.append(update("extra", timed("unserved", "08:20"), timed("4.4.3", "08:30"), **added))
    (tmp_path / "live.pb").write_bytes(message(*updates))
    city = Planner.open(feed, realtime=tmp_path / "live.pb")
    assert f"{city.route('0.0.0', '4.4.3', depart='2026-03-04T08:00').journeys[0].arrival:%H:%M}" == "08:30"
    with_layer, without = compare(city, across(tables, seed, 12), monkeypatch)
    assert with_layer < without


def town_of(names):
    """Stops in a row, close enough together to be one cell."""
    return {stop: {"stop_lat": "60.5", "stop_lon": str(25 + 0.01 * n)} for n, stop in enumerate(names)}


def test_a_search_passes_over_a_town_in_which_it_must_wait(tmp_path, any_feed_has_a_layer):
    """The rider waits an hour at B, which is time enough to ride its local line out and back."""
    town = town_of("BWXYZ")
    trips = [
        "in: A 8:00, B 8:30",
        "out: B 9:30, C 10:00",
        "local: B 8:40, W 8:41, X 8:42, Y 8:43, Z 8:44",
        "local: Z 8:50, Y 8:51, X 8:52, W 8:53, B 8:54",
    ]
    city = Planner.open(write(feed_tables(*trips, stops=town), tmp_path / "feed"))
    expanded = {}
    for heuristic in ("line", "landmarks"):
        router = city.router("A", "C", Options.parse({"depart": "2026-03-04T08:00", "heuristic": heuristic}))
        assert router.find(ParetoFront.starting(0), last_pass=COST_PASS).end == 2 * 3600
        expanded[heuristic] = router.effort.expanded
    assert expanded["landmarks"] <= 5 < expanded["line"]


def test_the_layer_counts_the_local_vehicle_that_a_rider_needs_to_leave_a_town(tmp_path, any_feed_has_a_layer):
    """Only B has a way out of the town, so a rider who changes at any other stop needs two more vehicles."""
    town = town_of("BAWXYZ")
    trips = [
        "east: A 8:00, W 8:01, X 8:02",
        "further: X 8:10, Y 8:11, Z 8:12",
        "back: Z 8:20, Y 8:21, X 8:22, W 8:23, A 8:24",
        "west: A 8:30, B 8:31",
        "out: B 9:30, C 10:00",
    ]
    city = Planner.open(write(feed_tables(*trips, stops=town), tmp_path / "feed"))
    router = city.router("A", "C", Options.parse({"depart": "2026-03-04T08:00", "prefer": "best"}))
    assert router.find(ParetoFront.starting(0), USUAL, last_pass=COST_PASS).transfers == 1
    assert router.effort.expanded == 7  # the start, boarding at A and B, and alighting at W, X, B and C


@pytest.mark.parametrize("limit", ["_MOST_CROSSINGS", "_LONGEST_WINDOW"])
def test_a_window_that_is_too_large_leaves_the_plain_search(limit, country, monkeypatch):
    tables, feed = country
    monkeypatch.setattr(f"planner.routing.long_distance.{limit}", 1)
    with_layer, without = compare(Planner.open(feed), across(tables, 0, 3), monkeypatch)
    assert with_layer == without


def test_the_warm_up_compiles_the_very_kernels_that_a_scan_needs(country):
    city = Planner.open(country[1])
    warm_up_layer()
    for options in ({"depart": "2026-03-04T08:00"}, {"arrive_by": "2026-03-04T18:00", "via": ["0.4.1"]}):
        assert city.route("0.0.1", "4.4.1", prefer="best", **options).journeys
    kernels = fill_heuristics, list_crossings, sort_keys, arrange_crossings, scan_crossings, fill_hops, find_journey
    assert [len(kernel.compiled.signatures) for kernel in kernels] == [1] * len(kernels)
