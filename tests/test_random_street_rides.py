"""Seeded random towns: journeys by bicycle, car and shared vehicle against the brute-force reference."""

from itertools import cycle, groupby, pairwise, permutations, product
from math import inf
from random import Random

import pytest
from shapely import Point

from planner import Planner
from tests.lists import pages, row
from tests.maps import at
from tests.reference.brute import instant
from tests.reference.random_rides import RideTown, write_system
from tests.reference.stops import haversine
from tests.reference.street_rides import RideReference, Way
from tests.reference.streets import map_node
from tests.reference.tables import write
from tests.test_reach import cells

SEEDS = range(4)
MODES = ("bicycle", "car", "drop_off", "shared")
WAYS_TO_TRAVEL = [
    *({end: mode} for end in ("first", "last") for mode in MODES),
    *({"first": mode, "modes": ["none"]} for mode in MODES),
    {"last": "shared", "modes": ["none"]},
    {"first": "shared", "last": "shared"},
    {"bicycle_on_board": True},
]


class Town:
    def __init__(self, seed, folder):
        self.seed, self.drawn = seed, RideTown(seed)
        (folder / "map.osm").write_text(self.drawn.map_text())
        systems = [write_system(system, folder) for system in self.drawn.systems]
        self.city = Planner.open(write(self.drawn.tables, folder / "feed"), streets=folder / "map.osm", shared=systems)
        self.reference = RideReference(self.drawn)
        self.points = ["{},{}".format(*at(*corner)) for corner in self.drawn.points]
        self.places = [*self.points, "S0", "S1", "S2", "Station"]

    def options(self, rng):
        """Options for each way to travel, and for a mixture of two, in both directions of time."""
        for when in ("depart", "arrive_by"):
            for how in [*WAYS_TO_TRAVEL, {"first": rng.choice(MODES), "last": rng.choice(MODES)}]:
                minute = rng.randrange(20) + (0 if when == "depart" else 25)
                options = how | {when: f"2026-03-04T08:{minute:02}", "within": 1.5}
                yield options | rng.choice(
                    ({}, {}, {"walk_speed": 0.9, "bicycle_speed": 3.5}, {"max_walk": 250, "max_access": 500})
                )

    def questions(self, places, repeats=1):
        """Most are between places that lie far apart, so that transit is of use."""
        rng, found = Random(self.seed), []
        for options in (each for _ in range(repeats) for each in self.options(rng)):
            ends = max((rng.sample(places, 2) for _ in range(rng.choice((1, 4, 8)))), key=self.metres_between)
            found.append((*ends, options))
        return found

    def metres_between(self, ends):
        stops = self.reference.timetable.stops
        return stops.distance(*(stops.locations(place)[0] for place in ends))

    def fastest(self, origin, destination, **options):
        """The fastest journey and its seconds from or to the asked time, or two Nones."""
        result = self.city.route(origin, destination, **options)
        if not result.journeys:
            return None, None
        journey = result.journeys[0]
        return journey, abs(instant(journey.departure if result.arrive_by else journey.arrival) - instant(result.time))


@pytest.fixture(scope="module")
def towns(tmp_path_factory):
    return {seed: Town(seed, tmp_path_factory.mktemp("town")) for seed in SEEDS}


@pytest.fixture(params=SEEDS)
def town(request, towns):
    return towns[request.param]


def position(place):
    return place.lat, place.lon


def is_by_a_ban(leg, query):
    """Whether the leg leaves a shared vehicle at the border of a parking ban, which the reference never does."""
    doors = {query.stops.position(each) for each in [*query.stops.rows, *query.targets]}
    return leg.rental and leg.destination.kind != "dock" and position(leg.destination) not in doors


@pytest.mark.parametrize("mode", ["bicycle", "car"])
def test_a_cycle_or_a_drive_takes_as_long_as_the_reference_s(town, mode):
    ride = town.city.cycle if mode == "bicycle" else town.city.drive
    for origin, destination in permutations(town.places, 2):
        query = town.reference.query(origin, destination, depart="2026-03-04")
        expected = min((each.seconds for each in query.by_street(mode, query.sources, query.targets)), default=None)
        found = ride(origin, destination)
        assert (found and found.duration) == expected, (origin, destination)


def nodes_driven(town, leg):
    """The map's nodes along a car's leg, with the far ends of the segments that it starts and ends on."""
    driving, passed = town.reference.driving(1.3), []
    for lon, lat in leg.geometry:
        passed += [node for node, (y, x) in town.drawn.map.nodes.items() if abs(lat - y) + abs(lon - x) < 2e-6]
    passed = [node for node, _ in groupby(passed)]
    if not passed:
        return []
    first, last = (set(map(map_node, driving.join(position(end)).segment[:2])) for end in (leg.origin, leg.destination))
    return [*first - {passed[0]}, *passed, *last - {passed[-1]}]


def test_a_drive_makes_no_forbidden_turn(town):
    driving = town.reference.driving(1.3)
    open_to_cars = {(map_node(a), map_node(b)) for a in driving.arcs for b in driving.arcs[a]}
    for origin, destination in permutations(town.points, 2):
        asked = {"depart": "2026-03-04T08:00", "first": "car", "modes": ["none"], "details": True}
        legs = [leg for journey in town.city.route(origin, destination, **asked).journeys for leg in journey.legs]
        for nodes in (nodes_driven(town, leg) for leg in legs if leg.mode == "car"):
            assert set(pairwise(nodes)) <= open_to_cars, (origin, destination)
            for end in range(3, len(nodes) + 1):
                before, node, after = nodes[end - 3 : end]
                assert not driving.breaks_restriction(tuple(nodes[:end])), (origin, destination)
                if before == after and not {before, node} & set(town.drawn.map.gates):
                    assert driving.may_turn_round(before, node), (origin, destination)


def test_the_fastest_journey_is_the_reference_s(town):
    for origin, destination, options in town.questions(town.places, repeats=3):
        query = town.reference.query(origin, destination, **options)
        (journey, seconds), expected = town.fastest(origin, destination, **options), query.travel_time()
        if journey and any(is_by_a_ban(leg, query) for leg in journey.legs):
            assert expected is None or seconds <= expected, (origin, destination, options)
        else:
            assert seconds == expected, (origin, destination, options)


def test_legs_chain_in_place_and_time(town):
    for (origin, destination, options), prefer in zip(town.questions(town.places), cycle(("fastest", "best", "best"))):
        query, asked = town.reference.query(origin, destination, **options), (origin, destination, options, prefer)
        for journey in town.city.route(origin, destination, count=2, prefer=prefer, details=True, **options).journeys:
            legs = journey.legs
            assert position(legs[0].origin) in map(query.stops.position, query.sources), asked
            assert position(legs[-1].destination) in map(query.stops.position, query.targets), asked
            assert (legs[0].departure, legs[-1].arrival) == (journey.departure, journey.arrival), asked
            for leg, following in pairwise(legs):
                assert position(leg.destination) == position(following.origin), asked
                assert leg.arrival <= following.departure, asked
            for leg in legs:
                assert instant(leg.arrival) - instant(leg.departure) == leg.duration, asked
                assert haversine(leg.geometry[0][::-1], position(leg.origin)) < 1, asked
                assert haversine(leg.geometry[-1][::-1], position(leg.destination)) < 1, asked
                if leg.run:
                    assert query.allows(leg.trip_id), asked
                if leg.rental:
                    check_rental(leg, query, asked)


def check_rental(leg, query, asked):
    system = query.reference.systems[leg.rental.system]
    roads = query.reference.cycling(4, query.walk_speed, system.name)
    path = roads.between(*(query.walks.join(position(end)) for end in (leg.origin, leg.destination)))
    assert (leg.duration, leg.distance) == (60 + roads.seconds(path) + 30, round(path.length / 1000)), asked
    if leg.destination.kind != "dock":
        degrees_from_ban = system.bans["end"].distance(Point(position(leg.destination)))
        assert 0 < degrees_from_ban < (0.0005 if is_by_a_ban(leg, query) else inf), asked


def test_a_matrix_and_its_breakdown_equal_route(town):
    rng = Random(town.seed)
    for options in list(town.options(rng))[town.seed % 2 :: 2]:
        origins, destinations = rng.sample(town.places, 2), rng.sample(town.places, 2)
        found = [town.fastest(*ends, **options) for ends in product(origins, destinations)]
        matrix, asked = town.city.matrix(origins, destinations, breakdown=True, **options), (origins, destinations)
        assert cells(matrix) == [seconds for _, seconds in found], (asked, options)
        parts = zip(*(cells(matrix, name) for name in ("walk_time", "ride_time", "transfers")), strict=True)
        assert list(parts) == [breakdown(journey) for journey, _ in found], (asked, options)


def breakdown(journey):
    if journey is None:
        return None, None, None
    walking = sum(leg.duration for leg in journey.legs if leg.mode == "walk")
    return walking, sum(leg.duration for leg in journey.legs) - walking, journey.transfers


def test_reach_equals_route(town):
    for place, _, options in town.questions(town.places)[town.seed % 4 :: 4]:
        rules = {name: value for name, value in options.items() if name != "within"}
        expected = {}
        for stop in town.drawn.stops:
            ends = (place, stop) if "depart" in options else (stop, place)
            journey, seconds = town.fastest(*ends, within=0.5, **rules)
            if journey:
                expected[stop] = seconds, journey.transfers
        reach = town.city.reach(place, minutes=30, **rules)
        found = {each.stop.stop_id: (each.travel_time, each.transfers) for each in reach.stops}
        assert found == expected, (place, options)


def burden(journey, seconds, query):
    """Of a journey with no change of vehicle, which ends this long after the asked time."""
    found, mode = 10 * seconds, query.first
    for leg in journey.legs:
        if leg.run:
            found, mode = found + 3000, query.last
        elif leg.mode == "walk":
            found += query.penalty(Way(leg.duration, leg.duration))
        else:
            found += query.penalty(Way(leg.duration, 0, leg.duration, mode="shared" if leg.rental else mode))
    return found


def is_pointless(ways, query):
    """Whether a journey on transit walks as long as the walk all the way, or cycles as far as a ride all the way."""

    def effort(way):
        return way.walking * query.walk_speed + (0 if way.mode in ("car", "drop_off") else way.metres)

    whole_walk, whole_ways = query.whole_walk(), filter(query.is_worth_renting, query.whole_ways())
    whole = min(whole_ways, key=lambda way: 10 * way.seconds + query.penalty(way), default=None)
    walks_as_long = whole_walk is not None and sum(way.walking for way in ways) >= whole_walk
    return walks_as_long or (whole and whole.mode != "walk" and sum(map(effort, ways)) >= effort(whole))


def test_the_best_journey_with_no_change_has_the_least_burden(town):
    for origin, destination, options in town.questions(town.points):
        query, asked = town.reference.query(origin, destination, **options), (origin, destination, options)
        least, ways = min(query.burdens(), default=(None, []))
        journey, seconds = town.fastest(origin, destination, prefer="best", count=1, max_transfers=0, **options)
        is_beyond_reference = journey and any(is_by_a_ban(leg, query) for leg in journey.legs)
        if not is_beyond_reference and not (len(ways) == 2 and is_pointless(ways, query)):
            assert (journey and burden(journey, seconds, query)) == least, asked


def test_pages_neither_repeat_nor_skip(town):
    for origin, destination, options in town.questions(town.places)[town.seed % 4 :: 4]:
        lists = []
        for count in (1, 4):
            _, found = pages(town.city, origin, destination, prefer="best", count=count, **options)
            journeys = [journey for page in found for journey in page.journeys]
            vehicles = [tuple(leg.run for leg in journey.legs if leg.run) for journey in journeys]
            assert len(set(vehicles)) == len(vehicles), (origin, destination, options)
            lists.append(sorted(map(row, journeys)))
        assert lists[0] == lists[1], (origin, destination, options)


def test_the_towns_use_each_way_to_travel(towns):
    used = set()
    for town in towns.values():
        for origin, destination, options in town.questions(town.places, repeats=3):
            journey, _ = town.fastest(origin, destination, **options)
            legs = journey.legs if journey else []
            part = "first" if any(leg.run for leg in legs) else "whole"
            for leg in legs:
                if leg.run:
                    part = "last"
                elif leg.mode != "walk":
                    how = "shared" if leg.rental else "on board" if "bicycle_on_board" in options else leg.mode
                    used |= {(part, how), (leg.mode, leg.origin.kind), (leg.mode, leg.destination.kind)}
    assert used >= set(product(("first", "last", "whole"), ("bicycle", "on board", "car", "shared")))
    assert used >= {
        ("bicycle", "parking"),
        ("car", "parking"),
        ("car", "stop"),
        ("bicycle", "dock"),
        ("scooter", "point"),
    }


def test_turn_restrictions_change_drives_in_the_towns(towns):
    changed = 0
    for town in towns.values():
        restricted, free = town.reference.driving(1.3), town.drawn.driving
        joins = [join for corner in town.drawn.points if (join := free.join(at(*corner)))]
        changed += sum(restricted.between(*ends) != free.between(*ends) for ends in permutations(joins, 2))
    assert changed >= 10
