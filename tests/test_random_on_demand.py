"""Seeded random towns: journeys with on-demand rides against the brute-force reference."""

from datetime import datetime, timedelta
from functools import cached_property
from itertools import pairwise, product

import pytest

from planner import Planner
from tests.lists import row
from tests.reference.best import USUAL
from tests.reference.brute import Reference, instant
from tests.reference.calls import DAY, HOUR
from tests.reference.on_demand import HAIL_SLACK, ON_DEMAND_PENALTY, SAFE_SPARE, OnDemandReference
from tests.reference.random_on_demand import Town
from tests.test_reach import cells, travel_time

SEEDS = range(10)
QUERIES = 40  # for each seed
PAGES = 3  # on either side of the first


class World:
    def __init__(self, seed, folder):
        self.town = Town(seed)
        self.city = Planner.open(*self.town.write(folder), streets="none")
        self.reference = OnDemandReference(self.town.tables)
        self.queries = [
            (origin, destination, options | {"on_demand": True})
            for origin, destination, options in self.town.queries(QUERIES)
        ]

    @cached_property
    def results(self):
        return [self.city.route(origin, destination, **options) for origin, destination, options in self.queries]

    @cached_property
    def queries_on_demand(self):
        """The queries whose fastest journey has an on-demand ride."""
        answers = zip(self.queries, self.results, strict=True)
        return [query for query, result in answers if any(map(on_demand_legs, result.journeys))]

    def check(self, journey, origin, destination, options):
        """Assert that the journey can be made, on whichever side of the asked time. Return its on-demand rides."""
        rules = without(options, "depart", "arrive_by", "within")
        start = journey.departure - timedelta(minutes=1)
        window = {"depart": start.isoformat(), "within": (journey.duration + 120) / HOUR}
        try:
            return self.reference.query(origin, destination, **rules, **window).check(journey)
        except AssertionError as error:
            raise AssertionError(origin, destination, options, row(journey)) from error


@pytest.fixture(scope="module")
def worlds(tmp_path_factory):
    return {seed: World(seed, tmp_path_factory.mktemp("town")) for seed in SEEDS}


@pytest.fixture(params=SEEDS)
def world(request, worlds):
    return worlds[request.param]


def without(options, *names):
    return {name: value for name, value in options.items() if name not in names}


def on_demand_legs(journey):
    return [leg for leg in journey.legs if leg.on_demand]


def slack_of(journey):
    """The seconds by which the journey's times may differ from the reference's."""
    return HAIL_SLACK if any(leg.on_demand.kind == "hail" for leg in on_demand_legs(journey)) else 0


def test_the_fastest_journey_is_the_reference_s(world):
    for (origin, destination, options), result in zip(world.queries, world.results, strict=True):
        expected, asked = world.reference.query(origin, destination, **options).answer(), (origin, destination, options)
        assert len(result.journeys) == bool(expected), asked
        for journey in result.journeys:
            times = instant(journey.departure), instant(journey.arrival)
            assert times == pytest.approx((expected.departure, expected.arrival), abs=slack_of(journey), rel=0), asked
            assert journey.transfers == expected.transfers, asked
            world.check(journey, origin, destination, options)


def test_without_on_demand_the_answers_are_the_ordinary_reference_s(world):
    ordinary = Reference(world.town.tables)
    for origin, destination, options in world.queries_on_demand[:5]:
        journeys = world.city.route(origin, destination, **options | {"on_demand": False}).journeys
        expected = ordinary.fastest(origin, destination, **without(options, "on_demand", "booked_at"))
        found = [(journey.departure, journey.arrival, journey.transfers) for journey in journeys]
        assert found == [expected] * bool(expected), (origin, destination, options)


def test_the_fix_of_a_reason_gives_a_journey(world):
    switched_off = [(*ends, options | {"on_demand": False}) for *ends, options in world.queries_on_demand[:3]]
    answers = list(zip(world.queries, world.results, strict=True))
    for origin, destination, options in switched_off:
        result = world.city.route(origin, destination, **options)
        assert result.journeys or result.reason.fix, (origin, destination, options)
        answers.append(((origin, destination, options), result))
    for (origin, destination, options), result in answers:
        # The fix of no_stops_nearby leads to the nearest stop, and is not a promise of a journey from there.
        if result.reason and result.reason.fix and result.reason.code != "no_stops_nearby":
            fixed = {name: value for name, value in (options | result.reason.fix).items() if value is not None}
            assert world.city.route(origin, destination, **fixed).journeys, (origin, destination, options, fixed)


def burden(journey, query):
    """In tenths of a second."""
    elapsed = instant(journey.arrival) - query.start if query.rules.depart else query.end - instant(journey.departure)
    vehicles = [leg for leg in journey.legs if leg.trip_id]
    # The leg of a change's walk is cut short where transfers.txt allows less time, but the whole walk counts.
    walking = sum(leg.duration for n, leg in enumerate(journey.legs) if not leg.trip_id and is_end(n, journey))
    penalty = USUAL.boarding * bool(vehicles) + ON_DEMAND_PENALTY * len(on_demand_legs(journey))
    for leg, onward in pairwise(vehicles):
        if onward.stay_seated:
            continue
        a, b = leg.destination.stop_id, onward.origin.stop_id
        walking += query.rules.walk(a, b)
        penalty += USUAL.boarding
        if not leg.on_demand and not onward.on_demand:
            gap = instant(onward.departure) - instant(leg.arrival)
            spare = query.rules.spare(leg.trip_id, a, onward.trip_id, b, gap)
            penalty += USUAL.shortfall * max(0, SAFE_SPARE - spare)
    return 10 * elapsed + USUAL.walking * walking + penalty


def is_end(leg_number, journey):
    return leg_number in (0, len(journey.legs) - 1)


def test_the_best_journey_has_the_least_burden(world):
    for origin, destination, options in world.queries_on_demand[:8] + world.queries[:3]:
        options = options | {"prefer": "best", "count": 1}
        query, asked = world.reference.query(origin, destination, **options), (origin, destination, options)
        least, journeys = query.answer(), world.city.route(origin, destination, **options).journeys
        assert len(journeys) == bool(least), asked
        for journey in journeys:
            world.check(journey, origin, destination, options)
            excess, slack = burden(journey, query) - query.burden(least), (10 + USUAL.walking) * slack_of(journey)
            assert excess >= -slack, asked
            if excess > slack:
                listed = world.city.route(origin, destination, **options | {"count": 5}).journeys
                assert any(leaves_out(each, least, query) for each in listed), asked


def leaves_out(journey, least, query):
    """Whether a listed journey is so much quicker that it may keep the one of least burden off the list."""
    departure, arrival, transfers = row(journey)
    saved = (least.arrival - least.departure) - (arrival - departure)
    delay = arrival - least.arrival if query.rules.depart else least.departure - departure
    needed = 1800 + delay if delay > 0 else 300
    return transfers <= least.transfers and saved >= needed


def identity(journey):
    return *row(journey), tuple(leg.trip_id for leg in journey.legs if leg.trip_id)


def rows_of(page):
    """Sorted, since a first page leads with its preferred journey."""
    return sorted(map(row, page.journeys))


def has_overtaking(journeys):
    """Whether the journeys' order by departure may differ from that by arrival."""
    by_departure = sorted(journeys, key=row)
    return any(a.departure == b.departure or a.arrival >= b.arrival for a, b in pairwise(by_departure))


def turn_pages(city, origin, destination, options, page, way):
    """Up to PAGES pages, `later` or `earlier` than this one, the nearest first."""
    found = []
    while len(found) < PAGES and (cursor := getattr(page, way)):
        page = city.route(origin, destination, cursor=cursor, **options)
        found.append(page)
    return found


@pytest.mark.parametrize("prefer", ["fastest", "best"])
def test_pages_do_not_repeat_and_turn_back_to_the_same_rows(world, prefer):
    for number, (origin, destination, options) in enumerate(world.queries_on_demand[:2]):
        options = options | {"prefer": prefer, "count": 2 + number % 2}
        asked = origin, destination, options
        first = world.city.route(origin, destination, **options)
        later, earlier = (turn_pages(world.city, *asked, first, way) for way in ("later", "earlier"))
        journeys = [journey for page in (first, *later, *earlier) for journey in page.journeys]
        assert len(set(map(identity, journeys))) == len(journeys), asked
        for journey in journeys:
            world.check(journey, *asked)
        # The fastest list is cut into pages by arrival one way and by departure the other, on any feed.
        if prefer == "best" or not has_overtaking(journeys):
            check_turning_back(world.city, *asked, [first, *later], "earlier")
            check_turning_back(world.city, *asked, [first, *earlier], "later")


def check_turning_back(city, origin, destination, options, pages, way):
    for page, following in pairwise(pages):
        # A walk alone appears only once, so a page that had it is not the same on the way back.
        rides = [journey for journey in page.journeys if journey.has_rides]
        if len(rides) == options["count"] and following.journeys:
            again = city.route(origin, destination, cursor=getattr(following, way), **options)
            assert rows_of(again) == rows_of(page), (origin, destination, options, way)


def breakdown(result):
    """A matrix's travel, walk, wait and ride times, and transfers."""
    if not result.journeys:
        return (None,) * 5
    journey = result.journeys[0]
    seconds = abs(instant(journey.departure if result.arrive_by else journey.arrival) - instant(result.time))
    walking = sum(leg.duration for leg in journey.legs if not leg.trip_id)
    riding = sum(leg.duration for leg in journey.legs if leg.trip_id)
    return seconds, walking, seconds - walking - riding, riding, journey.transfers


def test_a_matrix_and_its_breakdown_equal_route(world):
    for query, other in pairwise(world.queries_on_demand[:3]):
        (origin, destination, options), (other_origin, other_destination, _) = query, other
        ends = list({origin: 1, other_origin: 1}), list({destination: 1, other_destination: 1})
        expected = [breakdown(world.city.route(*pair, **options)) for pair in product(*ends)]
        assert cells(world.city.matrix(*ends, **options)) == [each[0] for each in expected], (ends, options)
        matrix = world.city.matrix(*ends, breakdown=True, **options)
        columns = ("travel_time", "walk_time", "wait_time", "ride_time", "transfers")
        assert list(zip(*(cells(matrix, name) for name in columns), strict=True)) == expected, (ends, options)


def test_a_matrix_with_a_window_equals_route_at_each_minute(world):
    for origin, destination, options in world.queries_on_demand[:2]:
        when, step = ("depart", 60) if "depart" in options else ("arrive_by", -60)
        asked = datetime.fromisoformat(options[when])
        times = [
            travel_time(world.city, origin, destination, **options | {when: asked + timedelta(seconds=n * step)})[0]
            for n in range(4)
        ]
        matrix = world.city.matrix([origin], [destination], window=4, percentiles=[25, 75, 100], **options)
        columns = ("travel_time_p25", "travel_time", "travel_time_p75", "travel_time_p100")
        expected = sorted(times, key=lambda time: (time is None, time))
        assert [cells(matrix, name)[0] for name in columns] == expected, (origin, destination, options)


def test_reach_equals_route(world):
    stops = [each["stop_id"] for each in world.town.tables["stops"] if each.get("location_type") != "1"]
    stops = stops[:: 1 + len(stops) // 12]  # each takes a search of its own
    for origin, destination, options in world.queries_on_demand[:1]:
        place = origin if "depart" in options else destination
        rules, expected = without(options, "within"), {}
        for stop in stops:
            ends = (place, stop) if "depart" in options else (stop, place)
            seconds, transfers = travel_time(world.city, *ends, within=3, **rules)
            if seconds is not None:
                expected[stop] = seconds, transfers
        reach = world.city.reach(place, minutes=180, **rules)
        found = {each.stop.stop_id: (each.travel_time, each.transfers) for each in reach.stops}
        assert {stop: found[stop] for stop in stops if stop in found} == expected, (place, options)


def features(ride):
    """What an on-demand ride puts to the test."""
    trip = ride.trip
    found = {f"{min(len(trip.calls), 2)} timed calls"}
    for side, meeting, access in (
        ("pickup", ride.pickup, ride.pickup.row.pickup),
        ("drop-off", ride.drop_off, ride.drop_off.row.drop_off),
    ):
        found.add(f"{side} at a {meeting.row.kind}")
        if meeting.walk and meeting.row.kind == "zone":
            found.add(f"{side} in a zone, with a walk")
        if access.rule:
            found.add(f"booking type {access.rule['booking_type']}")
    is_used = {
        "headway": len(trip.shifts()) > 1,
        "past 24:00": ride.drop_off.end > DAY,
        "the draft's durations": trip.stop_times[0].get("safe_duration_offset"),
        "one hop": ride.pickup.row is ride.drop_off.row,
    }
    return found | {name for name in is_used if is_used[name]}


def place_in_journey(journey):
    """Where the on-demand rides are, beside the ordinary ones."""
    vehicles = [leg for leg in journey.legs if leg.trip_id]
    if len(vehicles) == 1:
        return "alone"
    if vehicles[0].on_demand and vehicles[-1].on_demand:
        return "before and after"
    return "before" if vehicles[0].on_demand else "after"


def test_the_towns_use_each_kind_of_ride(worlds):
    used = set()
    for world in worlds.values():
        for (origin, destination, options), result in zip(world.queries, world.results, strict=True):
            for journey in filter(on_demand_legs, result.journeys):
                used |= {place_in_journey(journey), "arrive_by" if result.arrive_by else "depart"}
                used.add(" and ".join(world.town.layouts))
                for ride in world.check(journey, origin, destination, options):
                    used |= features(ride)
    kinds = ("call", "stop", "group", "zone", "hop")
    assert used >= {f"{side} at a {kind}" for side in ("pickup", "drop-off") for kind in kinds}
    assert used >= {"pickup in a zone, with a walk", "drop-off in a zone, with a walk", "one hop"}
    assert used >= {"alone", "before", "after", "before and after", "depart", "arrive_by"}
    assert used >= {"0 timed calls", "1 timed calls", "2 timed calls", "headway", "past 24:00"}
    assert used >= {"booking type 0", "booking type 1", "booking type 2", "the draft's durations"}
    assert used >= {"mixed", "stops", "zones", "mixed and zones", "stops and mixed", "mixed and mixed"}
