"""Seeded random feeds: every engine against the brute-force reference."""

from itertools import product

import pytest

from planner import Planner
from tests.reference.brute import Reference
from tests.reference.random_feeds import miswrite_times, random_feed, random_queries
from tests.reference.tables import write
from tests.support import seeds


@pytest.fixture(scope="module", params=seeds(0, 21))
def world(request, tmp_path_factory):
    tables = random_feed(request.param)
    if request.param % 3 == 0:
        miswrite_times(tables, request.param)
    city = Planner.open(write(tables, tmp_path_factory.mktemp("feed")))
    return city, Reference(tables), random_queries(tables, request.param, 40)


def summary(journey):
    return journey.departure, journey.arrival, journey.transfers


def test_the_compiled_search_finds_the_best_journey(world):
    city, reference, queries = world
    for (origin, destination, options), heuristic in product(queries, ["landmarks", "line", "none"]):
        journeys = city.route(origin, destination, heuristic=heuristic, **options).journeys
        expected = reference.fastest(origin, destination, **options)
        assert [summary(j) for j in journeys] == [expected] * bool(expected), (origin, destination, options)


def test_equal_journeys_are_decided_by_walking_and_then_by_the_safer_change(world):
    city, reference, queries = world
    for origin, destination, options in queries:
        for journey in city.route(origin, destination, **options).journeys:
            comfort = reference.check(journey.to_dict(), origin, destination, **options)
            assert comfort == reference.comfort(origin, destination, *summary(journey), **options)


@pytest.mark.parametrize("algorithm", ["astar", "ucs"])
def test_optimal_strategies_of_the_core_agree(world, algorithm):
    city, reference, queries = world
    for origin, destination, options in queries[:15]:
        journeys = city.route(origin, destination, algorithm=algorithm, **options).journeys
        expected = reference.fastest(origin, destination, **options)
        assert [summary(j) for j in journeys] == [expected] * bool(expected), (origin, destination, options)
        for journey in journeys:
            reference.check(journey.to_dict(), origin, destination, **options)


@pytest.mark.parametrize("algorithm", ["bfs", "dfs", "greedy"])
def test_other_strategies_find_a_journey_that_can_be_ridden_whenever_there_is_one(world, algorithm):
    city, reference, queries = world
    for origin, destination, options in queries[:10]:
        journeys = city.route(origin, destination, algorithm=algorithm, **options).journeys
        expected = reference.fastest(origin, destination, **options)
        assert bool(journeys) == bool(expected), (origin, destination, options)
        for journey in journeys:
            reference.check(journey.to_dict(), origin, destination, **options)
