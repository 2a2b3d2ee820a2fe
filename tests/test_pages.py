"""Several journeys, pages, points and via, against the brute-force reference on seeded random feeds."""

from datetime import timedelta
from functools import partial
from itertools import product
from random import Random

import pytest

from planner import Planner
from tests.reference.brute import Reference
from tests.reference.query import Query
from tests.reference.random_feeds import random_feed, random_queries
from tests.reference.tables import write
from tests.reference.via import check_via_journey, fastest_via
from tests.support import seeds


@pytest.fixture(scope="module", params=seeds(200, 15))
def world(request, tmp_path_factory):
    tables = random_feed(request.param)
    city = Planner.open(write(tables, tmp_path_factory.mktemp("feed")))
    queries = random_queries(tables, request.param, 20, points=True)
    return (
        city,
        Reference(tables),
        [(a, b, options | {"within": min(options["within"], 8)}) for a, b, options in queries],
    )


def summaries(result):
    return [(journey.departure, journey.arrival, journey.transfers) for journey in result.journeys]


def test_count_gives_the_unbeaten_journeys_that_come_first(world):
    city, reference, queries = world
    for origin, destination, options in queries:
        result = city.route(origin, destination, count=7, **options)
        assert summaries(result) == reference.pareto_optimal(origin, destination, **options)[:7], (
            origin,
            destination,
            options,
        )
        for journey in result.journeys:
            reference.check(journey.to_dict(), origin, destination, **options)


def test_pages_have_no_gaps_and_no_repeats(world):
    city, reference, queries = world
    for origin, destination, options in queries[:8]:
        first = city.route(origin, destination, count=2, **options)
        if not first.journeys:
            continue
        seen = summaries(first)
        for way in ("earlier", "later"):
            page = first
            while cursor := getattr(page, way):
                page = city.route(origin, destination, count=3, cursor=cursor, **options)
                seen += summaries(page)
        # The same journeys, asked for in one window that is twice as wide.
        when, sign = ("depart", -1) if "depart" in options else ("arrive_by", 1)
        wide = {
            when: (first.time + sign * timedelta(hours=options["within"])).isoformat(),
            "within": 2 * options["within"],
        }
        expected = reference.pareto_optimal(origin, destination, **options | wide)
        if at_asked := reference.on_foot(origin, destination, **options):
            # The walk is listed at the asked time, not at the wide window's edge.
            at_edge = reference.on_foot(origin, destination, **options | wide)
            expected = [each for each in expected if each not in (at_edge, at_asked)]
            expected += [each for each in reference.pareto_optimal(origin, destination, **options) if each == at_asked]
        assert sorted(seen) == sorted(expected), (origin, destination, options)


def test_turning_back_from_any_page_gives_all_that_came_before(world):
    city, _, queries = world
    for origin, destination, options in queries[:8]:
        first = city.route(origin, destination, count=3, **options)
        onward, back = ("later", "earlier")[:: 1 if "depart" in options else -1]
        if getattr(first, onward) and all(leg.run for leg in first.journeys[0].legs):
            second = city.route(origin, destination, cursor=getattr(first, onward), **options)
            before = summaries(city.route(origin, destination, count=20, cursor=getattr(second, back), **options))
            rides = [
                each for each, journey in zip(summaries(first), first.journeys, strict=True) if journey.legs[0].run
            ]
            assert set(rides) <= set(before) or len(before) == 20
            assert not set(summaries(second)) & set(before)


def with_vias(queries, places):
    """Each query by way of one or two of the places."""
    for origin, destination, options in queries:
        rng = Random(f"{origin} {destination} {options}")
        via = rng.sample(places, rng.choice((1, 1, 2)))
        yield origin, destination, options | {"via": via, "via_stay": rng.choice((0, 300))}


def single_stops(reference):
    """Those that share no position, since a vehicle that calls at one such stop is at the other too."""
    stops = reference.timetable.stops
    singles = [stop for stop, row in stops.rows.items() if row.get("location_type") != "1"]
    return [a for a in singles if all(stops.distance(a, b) for b in singles if b != a and stops.distance(b, b) == 0)]


def test_no_via_journey_with_as_few_transfers_is_shorter(world):
    city, reference, queries = world
    for origin, destination, options in with_vias(queries, single_stops(reference)):
        for journey in city.route(origin, destination, **options).journeys:
            back = {key: value for key, value in options.items() if key not in ("depart", "arrive_by")}
            if "depart" in options:
                back["arrive_by"], ours = journey.arrival.isoformat(), journey.departure
            else:
                back["depart"], ours = journey.departure.isoformat(), journey.arrival
            expected = fastest_via(reference, origin, destination, **back | {"max_transfers": journey.transfers})
            assert ours.timestamp() == expected, (origin, destination, options)


def test_via_arrives_first_or_leaves_last_as_fastest_journeys_end_to_end_do(world):
    city, reference, queries = world
    for origin, destination, options in with_vias(queries, single_stops(reference)):
        journeys = city.route(origin, destination, **options).journeys
        found = [(journey.arrival if "depart" in options else journey.departure).timestamp() for journey in journeys]
        expected = fastest_via(reference, origin, destination, **options)
        assert found == ([expected] if expected else []), (origin, destination, options)


def test_the_general_core_finds_the_same_journey_by_way_of_other_places(world):
    city, reference, queries = world
    for origin, destination, options in with_vias(queries[:8], single_stops(reference)):
        by_core = city.route(origin, destination, algorithm="astar", **options)
        assert summaries(by_core) == summaries(city.route(origin, destination, **options)), (
            origin,
            destination,
            options,
        )


def test_the_legs_of_a_via_journey_meet_and_never_overlap(world):
    city, reference, queries = world
    for origin, destination, options in with_vias(queries, list(reference.timetable.stops.rows)):
        for journey in city.route(origin, destination, count=2, **options).journeys:
            check_via_journey(reference, journey.to_dict(), origin, destination, **options)


TIGHT_RULES = [{}, {"max_transfers": 0}, {"within": 0.1}, {"modes": ["ferry"]}]


def test_each_fix_gives_a_journey(world):
    city, _, queries = world
    check_fixes(city, queries)


def check_fixes(city, queries):
    """Each query is also asked under rules so tight that they leave some with no journey."""
    checked = 0
    for (origin, destination, given), rules in product(queries, TIGHT_RULES):
        options = given | rules
        reason = city.route(origin, destination, **options).reason
        if reason and reason.fix and reason.code != "no_stops_nearby":
            fixed = city.route(origin, destination, **options | reason.fix)
            assert fixed.journeys, (origin, destination, options, reason)
            checked += 1
    assert checked


def cut_off_ends(reference, origin, destination, options):
    """Those from which no stop with service is a walk away."""
    query = Query(reference.timetable, origin, destination, **options)
    served = {call.stop for calls in reference.timetable.calls.values() for call in calls}
    walks = {"from": query.first_walk, "to": query.last_walk}
    return [end for end, walk in walks.items() if all(walk(stop) is None for stop in served)]


def test_the_fix_for_no_stops_nearby_brings_that_end_to_a_stop(world):
    """It promises no journey: the other end may be cut off too, or nothing may run between them."""
    city, reference, queries = world
    for origin, destination, options in queries:
        reason = city.route(origin, destination, **options).reason
        if not reason or reason.code != "no_stops_nearby":
            continue
        end, *_ = cut_off_ends(reference, origin, destination, options)
        if not reason.fix:
            place = origin if end == "from" else destination
            assert reference.timetable.stops.position(place) is None, (
                "only a place with no position has no nearest stop"
            )
            continue
        fixed = {"from": origin, "to": destination} | options | reason.fix
        origin, destination = fixed.pop("from"), fixed.pop("to")
        still_cut_off = cut_off_ends(reference, origin, destination, fixed)
        assert end not in still_cut_off, (origin, destination, options, reason)
        after = city.route(origin, destination, **fixed).reason
        assert still_cut_off or not after or after.code != "no_stops_nearby", (origin, destination, options, after)


@pytest.mark.parametrize("when", ["depart", "arrive_by"])
@pytest.mark.parametrize("via", ["Hakaniemi", "Rautatientori", "Kamppi"])
def test_via_pages_by_a_wide_place(via, when, real_feed):
    city = Planner.open(real_feed("helsinki-hsl-2022-central"))
    ask = partial(city.route, "Kamppi", "Pasila", via=[via], count=3, **{when: "2022-02-22T08:00"})
    first, (onward, back) = ask(), ("later", "earlier")[:: 1 if when == "depart" else -1]
    second = ask(cursor=getattr(first, onward))
    far = [
        [each[when == "depart"] for each in summaries(page)]
        for page in (first, second, ask(cursor=getattr(second, back)))
    ]
    assert far[0] == far[2]
    assert len({*summaries(first), *summaries(second)}) == 6
    assert via != "Kamppi" or far[0][0] == summaries(ask(via=None))[0][when == "depart"]
