import random
from functools import partial
from itertools import product

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from planner import Planner
from planner.base.arrays import NEVER, NONE
from planner.kernels.transit.cost import FASTEST, USUAL
from planner.kernels.transit.engine import CostBoundsCache, Engine, first_pass
from planner.kernels.transit.labels import AT_LINK, AT_VIA, GOAL, LABEL, NO_COST_BOUNDS, Label
from planner.options import Options
from planner.routing.cursor import ParetoFront
from planner.routing.router import bounds_for_heuristic
from planner.timetable.hops import UNREACHABLE, make_hops, reversed_hops, times_to
from tests.live import late, message, update
from tests.reference.random_feeds import random_feed, random_queries
from tests.reference.tables import write
from tests.support import feed_tables, seeds


@pytest.mark.parametrize("seed", seeds(100, 12))
def test_the_bound_never_exceeds_the_time_left(seed, tmp_path):
    tables = random_feed(seed)
    check_bounds(Planner.open(write(tables, tmp_path)), random_queries(tables, seed, 15, points=True))


@pytest.mark.parametrize("seed", seeds(100, 8))
def test_the_bound_holds_on_the_way_through_other_places(seed, tmp_path):
    tables, pick = random_feed(seed), random.Random(seed)
    served = sorted({call["stop_id"] for call in tables["stop_times"]})
    queries = [
        (origin, destination, options | {"via": pick.sample(served, pick.choice([1, 2]))})
        for origin, destination, options in random_queries(tables, seed, 15)
    ]
    check_bounds(Planner.open(write(tables, tmp_path)), queries)


def test_the_bound_counts_the_detour_through_each_place(tmp_path):
    trips = "1: A 8:00, D 8:05", "2: A 8:00, B 8:10, C 8:30, D 9:00", "3: D 9:00, A 9:05"
    city, bounds = Planner.open(write(feed_tables(*trips), tmp_path)), []
    for via in ([], ["B", "C"]):
        router = city.router("A", "D", Options.parse({"depart": "2026-03-04T08:00", "via": via}))
        bounds.append(router.find(ParetoFront.starting(0)).found.least_time // 60)
    assert bounds == [5, 60]


@pytest.mark.parametrize(("origin", "destination"), [("A", "Y"), ("X", "C"), ("X", "Q")])
def test_no_stop_is_searched_between_networks_that_nothing_joins(origin, destination, tmp_path):
    trips = (
        "1: A 8:00, B 8:10, C 8:20",
        "1: C 9:00, B 9:10, A 9:20",
        "2: X 8:00, Y 8:10, X 8:20",
        "3: P 8:00, Q 8:10, P 8:20",
    )
    result = Planner.open(write(feed_tables(*trips), tmp_path)).route(origin, destination, depart="2026-03-04T07:00")
    assert result.reason.code == "no_connection"
    assert result.search.expanded <= 2  # the start of each search


def check_bounds(city, queries):
    """From every state that an uninformed search reaches, another one finds the true arrival.

    The informed search must find it too with not a second to spare, so a bound that is too high cuts it off.
    """
    engine, checked = Engine(), 0
    for origin, destination, options in queries:
        router = city.router(origin, destination, Options.parse(options))
        informed, blind = router.ahead, router.ahead._replace(bounds=bounds_for_heuristic(router.ahead.bounds, "none"))
        question = first_pass([(0, NEVER)], router.request.limit)
        engine.search(informed, router.back, question, router.effort)
        bounds = {(state.kind, state.at, state.vias): state.heuristic for state in reached(engine)}
        engine.search(blind, router.back, question, router.effort)
        for state in (state for state in reached(engine) if state.kind != GOAL):
            start = state._replace(heuristic=0, parent=NONE, dominated=False)
            from_there = question._replace(starts=np.array([start], LABEL))
            if found := engine.search(blind, router.back, from_there, router.effort):
                end = found.totals.end
                again = engine.search(informed, router.back, from_there._replace(limit=end), router.effort)
                assert again and again.totals.end == end, (origin, destination, options)
                assert bounds.get((state.kind, state.at, state.vias), 0) <= end - state.time
                checked += 1
    assert checked


def reached(engine):
    return list(map(Label._make, engine.labels().tolist()))


def effort(city, depart, journeys=20, **options):
    served = np.flatnonzero(np.diff(city.timetable.stops.lines.first)).tolist()
    pairs = [random.Random(seed).sample(served, 2) for seed in range(journeys)]
    ids = city.timetable.stops.id
    return sum(city.route(ids[a], ids[b], depart=depart, **options).search.expanded for a, b in pairs)


def assert_bounds_save_work(city, depart):
    none, line, landmarks = (effort(city, depart, heuristic=name) for name in ("none", "line", "landmarks"))
    assert landmarks * 1.5 < line < none
    in_core = partial(effort, city, depart, journeys=5)  # which is far slower
    assert in_core(algorithm="astar", heuristic="line") < in_core(algorithm="ucs")


def test_bounds_save_work_on_the_sample(sample):
    assert_bounds_save_work(sample, "2027-03-03T08:00")


def test_bounds_save_work_in_helsinki(real_feed):
    assert_bounds_save_work(Planner.open(real_feed("helsinki-hsl-2022-central")), "2022-02-22T08:00")


def use_cost_bounds(monkeypatch, quick_states=0, is_full=False):
    monkeypatch.setattr("planner.kernels.transit.engine.quick_bounds_states", lambda space: quick_states)
    monkeypatch.setattr("planner.kernels.transit.engine.full_bounds_expansions", lambda space: -1 if is_full else NEVER)


def best_paths(city, queries, weights=USUAL):
    """The labels on the way to each goal of a first pass."""
    engine = Engine()
    for origin, destination, options in queries:
        router = city.router(origin, destination, Options.parse(options))
        cost_bounds = CostBoundsCache(router.back).for_search(engine, weights, 0, router.request.limit)
        question = first_pass([(0, NEVER)], router.request.limit)._replace(weights=weights, cost_bounds=cost_bounds)
        engine.search(router.ahead, router.back, question, router.effort)
        labels = reached(engine)
        for path in ([label] for label in labels if label.kind == GOAL):
            while path[0].parent != NONE:
                path.insert(0, labels[path[0].parent])
            yield path


def with_some_vias(tables, queries):
    served = sorted({call["stop_id"] for call in tables["stop_times"]})
    for number, (origin, destination, options) in enumerate(queries):
        yield origin, destination, options | {"via": random.Random(number).sample(served, max(number % 4 - 1, 0))}


@pytest.fixture(scope="module")
def random_cities(tmp_path_factory):
    feeds = {seed: random_feed(seed) for seed in range(175, 200)}
    return [(seed, each, Planner.open(write(each, tmp_path_factory.mktemp("feed")))) for seed, each in feeds.items()]


@pytest.mark.parametrize(("weights", "is_full"), [(USUAL, False), (USUAL, True), (FASTEST, True)])
def test_cost_bounds_never_exceed_the_cost_left(weights, is_full, random_cities, monkeypatch):
    use_cost_bounds(monkeypatch, quick_states=10**6, is_full=is_full)
    kinds = set()
    for seed, tables, city in random_cities:
        for path in best_paths(city, with_some_vias(tables, random_queries(tables, seed, 30, points=True)), weights):
            assert max(label.priority for label in path) == path[-1].priority, seed
            kinds |= {label.kind for label in path}
    assert {AT_LINK, AT_VIA} <= kinds


@pytest.mark.parametrize("is_full", [False, True])
@pytest.mark.parametrize(
    "rule",
    [
        {"transfer_type": "4", "from_trip_id": "t1", "to_trip_id": "t2"},
        {"transfer_type": "1", "from_trip_id": "t1", "to_trip_id": "t2"},
        {"transfer_type": "1"},
    ],
    ids=["seated", "timed trips", "timed stop"],
)
def test_cost_bounds_are_exact_where_nobody_waits(rule, is_full, tmp_path, monkeypatch):
    use_cost_bounds(monkeypatch, quick_states=10**6, is_full=is_full)
    tables = feed_tables("1: A 8:00, B 8:10", "2: B 8:10, C 8:20")
    tables["transfers"] = [{"from_stop_id": "B", "to_stop_id": "B"} | rule]
    (path,) = best_paths(Planner.open(write(tables, tmp_path)), [("A", "C", {"depart": "2026-03-04T08:00"})])
    assert path[1].priority == path[-1].priority


def best_journeys(city, queries):
    """With the states that they took."""
    results = [city.route(origin, end, **options, prefer="best", count=4) for origin, end, options in queries]
    return [result.to_dict()["journeys"] for result in results], sum(result.search.expanded for result in results)


@pytest.mark.parametrize("seed", seeds(150, 8))
def test_cost_bounds_change_no_option_however_far_they_go(seed, tmp_path, monkeypatch):
    tables = random_feed(seed)
    city, queries = Planner.open(write(tables, tmp_path)), list(random_queries(tables, seed, 12, points=True))
    found = []
    for form in ({"quick_states": 0}, {"quick_states": 8}, {"quick_states": 10**6}, {"is_full": True}):
        use_cost_bounds(monkeypatch, **form)
        found.append(best_journeys(city, queries)[0])
    assert found[0] == found[1] == found[2] == found[3]


def test_cost_bounds_save_work(sample, monkeypatch):
    ids = sample.timetable.stops.id.all()
    queries = [(*random.Random(seed).sample(ids, 2), {"depart": "2027-03-03T08:00"}) for seed in range(20)]
    states = []
    for form in ({"quick_states": 0}, {"quick_states": 200}, {"is_full": True}):
        use_cost_bounds(monkeypatch, **form)
        states.append(best_journeys(sample, queries)[1])
    assert states[2] < 0.9 * states[1] < 0.81 * states[0]


def test_full_cost_bounds_change_no_journey_by_way_of_other_places(tmp_path, monkeypatch):
    for seed in range(162, 170):
        tables = random_feed(seed)
        city = Planner.open(write(tables, tmp_path / str(seed)))
        queries = list(with_some_vias(tables, random_queries(tables, seed, 12, points=True)))
        with monkeypatch.context() as patch:
            patch.setattr(CostBoundsCache, "for_search", lambda *arguments: NO_COST_BOUNDS)
            blind, _ = best_journeys(city, queries)
        assert best_journeys(city, queries)[0] == blind, seed


def test_landmarks_by_region_change_no_answer(sample, cache, monkeypatch):
    monkeypatch.setattr("planner.timetable.build.bounds._REGION", 40)
    divided, ids = Planner.open(), sample.timetable.stops.id.all()
    assert (
        divided.timetable.walks.usual_bounds.potentials.shape[1]
        > sample.timetable.walks.usual_bounds.potentials.shape[1]
    )
    for ends in (random.Random(seed).sample(ids, 2) for seed in range(100)):
        ours, theirs = (city.route(*ends, depart="2027-03-03T08:00").journeys[0] for city in (divided, sample))
        assert (ours.departure, ours.arrival, ours.transfers) == (theirs.departure, theirs.arrival, theirs.transfers)


@pytest.mark.parametrize("seed", seeds(125, 10))
def test_bounds_that_know_the_hour_change_no_answer(seed, tmp_path, monkeypatch):
    monkeypatch.setattr("planner.timetable.build.bounds.FEWEST_STOP_GROUPS", 0)
    tables = random_feed(seed)
    city = Planner.open(write(tables, tmp_path))
    for (origin, destination, options), prefer in product(random_queries(tables, seed, 40), ("fastest", "best")):
        ours, blind = (city.route(origin, destination, prefer=prefer, heuristic=name, **options) for name in BOUNDS)
        assert times(ours) == times(blind), (origin, destination, options)


BOUNDS = "landmarks", "none"


def times(result):
    return [(journey.departure, journey.arrival, journey.transfers) for journey in result.journeys]


def bound_from_a_to_b(city, depart):
    """In minutes."""
    potentials = city.router("A", "B", Options.parse({"depart": depart})).ahead_between(0, 3600).bounds.potentials
    return (potentials[0] - potentials[1]).max() // 60


def test_a_vehicle_that_makes_up_time_lowers_the_hour_s_bounds(tmp_path, monkeypatch):
    monkeypatch.setattr("planner.timetable.build.bounds.FEWEST_STOP_GROUPS", 0)
    feed = write(feed_tables("1: A 8:00, B 8:40", "1: A 3:00, B 3:10"), tmp_path / "feed")
    (tmp_path / "live.pb").write_bytes(message(update("t1", late("A", 600), late("B", -300))))
    assert bound_from_a_to_b(Planner.open(feed), "2026-03-04T07:55") == 40
    assert bound_from_a_to_b(Planner.open(feed, realtime=tmp_path / "live.pb"), "2026-03-04T07:55") == 25


def test_the_hour_tightens_the_bounds_on_a_weekday_alone(tmp_path, monkeypatch):
    monkeypatch.setattr("planner.timetable.build.bounds.FEWEST_STOP_GROUPS", 0)
    tables = feed_tables("1: A 3:00, B 3:10", "1: A 12:00, B 12:40", "1: A 12:00, B 12:05", "2: A 37:00, B 37:30")
    weekend = dict.fromkeys(["monday", "tuesday", "wednesday", "thursday", "friday"], "0")
    tables["calendar"].append(tables["calendar"][0] | weekend | {"service_id": "weekend"})
    tables["trips"][2]["service_id"] = "weekend"
    city = Planner.open(write(tables, tmp_path))
    times = "2026-03-04T12:00", "2026-03-07T12:00", "2026-03-04T02:30"
    assert [bound_from_a_to_b(city, time) for time in times] == [30, 5, 5]


def test_times_to_landmarks_are_shortest_however_long_the_hops():
    draw, count = np.random.default_rng(1), 300
    source, target = draw.integers(count, size=(2, 900))
    hops = make_hops(source, target, draw.choice([0, 1, 31, 600, 200_000], 900), count)
    landmarks = np.array([3, 200])
    for graph in (hops, reversed_hops(hops)):
        backward = csr_array((graph.seconds, graph.source, graph.first), shape=(count, count))
        expected = dijkstra(backward, indices=landmarks, min_only=True).clip(max=UNREACHABLE)
        assert times_to(landmarks, graph).tolist() == expected.tolist()
