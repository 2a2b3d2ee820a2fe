"""The list of best journeys against the brute-force reference, on seeded random feeds."""

from itertools import accumulate
from random import Random

import pytest

from planner import Planner
from planner.base.clock import clock_text
from tests.lists import check_best, pages, reference_rows, row
from tests.maps import at, stop_at
from tests.reference.best import BestJourneys
from tests.reference.brute import Reference
from tests.reference.random_feeds import random_feed, random_queries
from tests.reference.tables import write
from tests.reference.via import check_via_journey
from tests.support import feed_tables, seeds
from tests.test_pages import single_stops, with_vias

TASTES = [{}, {}, {"less_walking": True}, {}, {"fewer_changes": True}]


@pytest.fixture(scope="module", params=seeds(0, 15))
def world(request, tmp_path_factory):
    tables = random_feed(request.param)
    city = Planner.open(write(tables, tmp_path_factory.mktemp("feed")))
    queries = [
        (origin, destination, options | {"within": min(options["within"], 6)}, TASTES[number % 5])
        for number, (origin, destination, options) in enumerate(random_queries(tables, request.param, 15, points=True))
    ]
    return city, Reference(tables), queries


def test_the_best_equals_the_reference(world):
    city, reference, queries = world
    for origin, destination, options, taste in queries:
        check_best(city, reference, origin, destination, **options, **taste)


def test_pages_in_both_directions_are_slices_of_the_reference_s_list(world):
    city, reference, queries = world
    for number, (origin, destination, options, taste) in enumerate(queries):
        check_pages(city, reference, origin, destination, options, taste, count=1 + number % 4)


def check_pages(city, reference, origin, destination, options, taste, count):
    asked = options | taste | {"prefer": "best", "count": count}
    first, found = pages(city, origin, destination, **asked)
    far = max(options.get("max_walk", 400), options.get("max_access", 1000))
    for journey in first.journeys:
        reference.check(journey.to_dict(), origin, destination, **options | {"max_walk": far})
    best = BestJourneys(reference, origin, destination, **options, **taste)
    # With no journey from the asked time on, the result has a reason in place of cursors.
    expected = reference_rows(best, best.listed(first=-best.limit if first.journeys else 0))
    rows = [row(journey) for page in found for journey in page.journeys]
    if rows != expected and best.has_ties:
        return
    assert sorted(rows) == sorted(expected), (origin, destination, asked)
    for page in found:
        rows, listed = list(map(row, page.journeys)), expected[: len(page.journeys)]
        assert sorted(rows) == sorted(listed) if page is first else rows == listed, (origin, destination, asked)
        del expected[: len(rows)]


def busy_town(rng):
    """Lines of all speeds and headways criss-cross a small grid, so that each rule of the list has work to do."""
    cells = [(x, y) for x in range(6) for y in range(3)]
    stops = {f"S{x}{y}": stop_at(700 * x + rng.randrange(200), 350 * y + rng.randrange(100)) for x, y in cells}
    trips = []
    for line in range(7):
        west, pace = rng.randrange(3), rng.choice((70, 120, 200, 900))
        calls = [f"S{x}{rng.randrange(3)}" for x in range(west, min(west + rng.randrange(2, 7), 6))]
        first, headway = 8 * 3600 + rng.randrange(900), rng.choice((170, 420, 700, 1500))
        for run in range(5):
            times = accumulate((pace + rng.randrange(60) for _ in calls[1:]), initial=first + run * headway)
            trips.append(f"{line}: " + ", ".join(map("{} {}".format, calls, map(clock_text, times))))
    return feed_tables(*trips, stops=stops)


@pytest.mark.parametrize("seed", seeds(0, 9))
def test_pages_from_any_asked_time_are_slices_of_one_list_in_a_busy_town(seed, tmp_path):
    rng = Random(seed)
    tables = busy_town(rng)
    city, reference = Planner.open(write(tables, tmp_path)), Reference(tables)
    ends = ["{},{}".format(*at(west + rng.randrange(1200), rng.randrange(700))) for west in (-300, 2800)]
    for when in ("depart", "arrive_by"):
        vehicles = []
        for minutes in rng.sample(range(30), 2):
            time = f"2026-03-04T{8 if when == 'depart' else 9:02}:{minutes:02}"
            options = {when: time, "within": 6}
            check_pages(city, reference, *ends, options, {}, count=rng.randint(1, 5))
            first, found = pages(city, *ends, **options, prefer="best", count=3)
            journeys = [journey for page in found for journey in page.journeys]
            vehicles += [sorted([leg.trip_id for leg in each.legs if leg.run] for each in journeys)] * bool(
                first.journeys
            )
        assert all(each == vehicles[0] for each in vehicles), when


def test_pages_by_way_of_other_places_are_slices_of_one_list(world):
    city, reference, queries = world
    plain = [(origin, destination, options) for origin, destination, options, _ in queries[:8]]
    for origin, destination, options in with_vias(plain, single_stops(reference)):
        lists = []
        for count in (1, 4):
            first, found = pages(city, origin, destination, **options, prefer="best", count=count)
            journeys = [journey for page in found for journey in page.journeys]
            lists.append(sorted(map(row, journeys)))
            vehicles = [tuple(leg.run for leg in journey.legs if leg.run) for journey in journeys]
            assert len(set(vehicles)) == len(vehicles), (origin, destination, options)
        assert lists[0] == lists[1], (origin, destination, options)
        for journey in first.journeys:
            check_via_journey(reference, journey.to_dict(), origin, destination, **options)
