"""Seeded random feeds with random streets and pathways: every question against the brute-force reference."""

from itertools import islice, product
from random import Random

import pytest

from planner import Planner
from tests.lists import check_best
from tests.maps import at, map_text, stop_at, way
from tests.reference.brute import Reference, instant
from tests.reference.live import Disturbance, with_unused_stops
from tests.reference.random_feeds import random_queries
from tests.reference.random_streets import moved, random_town, write_map
from tests.reference.tables import write
from tests.reference.via import check_via_journey, fastest_via
from tests.support import MORNING, arrival, seeds, write_feed
from tests.test_heuristic import check_bounds
from tests.test_live_random import open_disturbed, queries
from tests.test_pages import check_fixes, summaries, with_vias
from tests.test_pathways import LIFT, WALKWAY, pathway
from tests.test_reach import cells


class Town:
    """By turns it has a map, pathways, or both."""

    def __init__(self, seed, folder):
        self.seed, self.folder = seed, folder
        self.tables, self.map = random_town(seed, has_map=seed % 3 != 1, has_pathways=seed % 3 != 0)
        self.feed = write(self.tables, folder / "feed")
        self.streets = write_map(self.map, folder / "map.osm") if self.map else "none"
        self.city, self.reference = Planner.open(self.feed, streets=self.streets), Reference(self.tables, self.map)
        stops = self.reference.timetable.stops
        self.platforms = [stop for stop in stops.rows if stops.kind(stop) == "0"]
        self.queries = list(self.random_queries(24))

    def random_queries(self, count):
        """More go by wheelchair than on plain feeds, and more have a limit that rules out walking all the way."""
        rng = Random(self.seed)
        places = [row for row in self.tables["stops"] if row["location_type"] in ("", "0", "1")]
        for origin, destination, options in random_queries(self.tables | {"stops": places}, self.seed, count, True):
            options["within"] = min(options["within"], 8)
            if rng.random() < 0.3:
                options["wheelchair"] = True
            if rng.random() < 0.4:
                options["max_walk_alone"] = rng.choice((0, 300, 1000))
            if self.map and rng.random() < 0.2:  # perhaps far from any stop
                point = "{},{}".format(*moved(rng.choice(list(self.map.nodes.values())), rng, rng.choice((50, 2000))))
                origin, destination = rng.choice(((point, destination), (origin, point)))
            yield origin, destination, options


@pytest.fixture(scope="module", params=seeds(0, 12))
def town(request, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("planner.timetable.build.bounds.FEWEST_STOP_GROUPS", 0)
        return Town(request.param, tmp_path_factory.mktemp("town"))


def test_a_walk_is_the_quickest(town):
    for origin, destination, options in town.queries:
        rider = {name: options[name] for name in ("wheelchair", "walk_speed") if name in options}
        expected = town.reference.walk(origin, destination, **rider)
        walk = town.city.walk(origin, destination, **rider)
        assert (walk and (walk.duration, walk.estimated and walk.duration > 0)) == expected, (
            origin,
            destination,
            rider,
        )
        if walk and any(step.turn == "start" and step.kind != "estimate" for step in walk.steps):  # along streets
            for algorithm in ("astar", "ucs"):
                found = town.city.walk(origin, destination, algorithm=algorithm, **rider)
                assert found.duration == walk.duration, (origin, destination, rider, algorithm)


def test_count_gives_the_unbeaten_journeys_that_come_first(town):
    for origin, destination, options in town.queries:
        expected = town.reference.pareto_optimal(origin, destination, **options)[:4]
        for heuristic in ("landmarks", "line", "none"):
            result = town.city.route(origin, destination, count=4, heuristic=heuristic, **options)
            assert summaries(result) == expected, (origin, destination, options, heuristic)


def test_journeys_can_be_made_and_walk_the_least(town):
    for origin, destination, options in town.queries:
        result = town.city.route(origin, destination, details=True, **options)
        for journey, summary in zip(result.journeys, summaries(result), strict=True):
            comfort = town.reference.check(journey.to_dict(), origin, destination, **options)
            assert comfort == town.reference.comfort(origin, destination, *summary, **options), (
                origin,
                destination,
                options,
            )


def test_the_strategies_of_the_core_find_a_journey_and_the_optimal_ones_the_best(town):
    for origin, destination, options in town.queries[:8]:
        expected = town.reference.pareto_optimal(origin, destination, **options)[:1]
        for algorithm in ("astar", "ucs", "bfs", "dfs", "greedy"):
            result = town.city.route(origin, destination, algorithm=algorithm, **options)
            asked = (origin, destination, options, algorithm)
            assert len(result.journeys) == len(expected), asked
            assert algorithm not in ("astar", "ucs") or summaries(result) == expected, asked
            for journey in result.journeys:
                town.reference.check(journey.to_dict(), origin, destination, **options)


def test_each_fix_gives_a_journey(town):
    check_fixes(town.city, town.queries)


def test_via_joins_fastest_journeys(town):
    for origin, destination, options in with_vias(town.queries[:10], town.platforms):
        journeys = town.city.route(origin, destination, **options).journeys
        found = [instant(journey.arrival if "depart" in options else journey.departure) for journey in journeys]
        expected = fastest_via(town.reference, origin, destination, **options)
        assert found == ([expected] if expected else []), (origin, destination, options)
        for journey in journeys:
            check_via_journey(town.reference, journey.to_dict(), origin, destination, **options)


def travel_time(reference, origin, destination, time, when, **options):
    """(seconds from or to the asked time, transfers), or None."""
    journey = reference.fastest(origin, destination, **options | {when: time.isoformat()})
    if journey is None:
        return None
    departure, arrival, transfers = journey
    return abs(instant(arrival if when == "depart" else departure) - instant(time)), transfers


def test_reach_has_the_fastest_journey_to_each_stop(town):
    for place, _, options in town.queries[:8]:
        when = "depart" if "depart" in options else "arrive_by"
        rules = {name: value for name, value in options.items() if name != "within"}
        reach = town.city.reach(place, minutes=90, **rules)
        expected = {}
        for stop in town.platforms:
            ends = (place, stop) if when == "depart" else (stop, place)
            if answer := travel_time(town.reference, *ends, reach.time, when, within=1.5, **rules):
                expected[stop] = answer
        found = {each.stop.stop_id: (each.travel_time, each.transfers) for each in reach.stops}
        assert found == expected, (place, options)


def test_a_matrix_has_the_fastest_journey_in_each_cell(town, monkeypatch):
    if town.seed % 2:  # search from several starts at once, as a large matrix does
        monkeypatch.setattr("planner.streets.search._MANY_SEARCHES", 0)
    places = list(dict.fromkeys(place for query in town.queries[:3] for place in query[:2]))
    for origin, _, options in town.queries[3:7]:
        rules = {name: value for name, value in options.items() if name not in ("depart", "arrive_by")}
        start = town.city.route(origin, origin, depart=options.get("depart") or options["arrive_by"]).time
        origins = list(dict.fromkeys([origin, places[0]]))
        answers = [travel_time(town.reference, *ends, start, "depart", **rules) for ends in product(origins, places)]
        matrix = town.city.matrix(origins, places, depart=start, **rules)
        assert cells(matrix) == [answer and answer[0] for answer in answers], f"{origins} {places} {start} {rules}"


def test_the_bound_never_exceeds_the_time_left(town):
    check_bounds(town.city, town.queries[:12])


def test_live_routing_equals_the_reference_on_a_rewritten_feed(town):
    live = Disturbance(with_unused_stops(town.tables, town.seed), town.seed)
    city, reference = open_disturbed(live, town.folder, streets=town.streets), live.rewritten(town.map)
    for number, (origin, destination, options) in enumerate(islice(queries(live, Random(town.seed)), 20)):
        options["wheelchair"] = number % 3 == 0
        result = city.route(origin, destination, count=2, **options)
        assert summaries(result) == reference.pareto_optimal(origin, destination, **options)[:2], (
            origin,
            destination,
            options,
        )


# What random towns brought to light, each in a town of its own.

TRIPS = ("1: A 8:00, X 8:10", "2: Y 8:12, B 8:32", "2: Y 8:30, B 8:50")
FAR_ENDS = {"A": stop_at(0, 9000), "B": stop_at(0, -9000)}
QUICK_CHANGE = [{"from_stop_id": "X", "to_stop_id": "Y", "transfer_type": 2, "min_transfer_time": 30}]
WEST_BANK, EAST_BANK = way((0, 0), (0, 500), (0, 1100)), way((200, 0), (200, 500), (200, 1100))


def open_town(folder, ways, trips=TRIPS, **tables):
    (folder / "map.osm").write_text(map_text(*ways))
    return Planner.open(write_feed(folder / "feed", *trips, **tables), streets=folder / "map.osm")


@pytest.mark.parametrize(
    ("bridges", "by_wheelchair"),
    [
        ([way((0, 0), (200, 0))], ["08:32"]),
        ([], ["08:32"]),  # the feed knows a way that the map lacks
        ([way((0, 0), (200, 0), highway="steps"), way((0, 500), (200, 500))], ["08:50"]),
        ([way((0, 0), (200, 0), highway="steps")], []),
    ],
)
def test_a_rule_sends_no_wheelchair_over_steps(bridges, by_wheelchair, tmp_path):
    stops = FAR_ENDS | {"X": stop_at(0, 0), "Y": stop_at(200, 0)}
    city = open_town(tmp_path, [WEST_BANK, EAST_BANK, *bridges], stops=stops, transfers=QUICK_CHANGE)
    assert arrival(city) == "08:32"
    journeys = city.route("A", "B", depart=MORNING, wheelchair=True).journeys
    assert [f"{journey.arrival:%H:%M}" for journey in journeys] == by_wheelchair


def test_a_change_with_no_way_on_the_map_still_counts_as_walking(tmp_path):
    stops = FAR_ENDS | {"X": stop_at(0, 0), "Y": stop_at(200, 0)}
    trips = ("1: A 8:00, X 8:10", "2: X 8:12, Y 8:20, B 8:32")
    city = open_town(tmp_path, [WEST_BANK, EAST_BANK], trips, stops=stops, transfers=QUICK_CHANGE)
    assert [leg.origin.stop_id for leg in city.route("A", "B", depart=MORNING).journeys[0].legs] == ["A", "X"]


def station(platform, *pathways):
    """Y lies behind the entrance E."""
    inside = {"Y": platform, "E": stop_at(0, 100, location_type="2")}
    stops = {name: row | {"parent_station": "S"} for name, row in inside.items()}
    return {"stops": FAR_ENDS | {"S": stop_at(0, 100, location_type="1")} | stops, "pathways": list(pathways)}


def test_a_wheelchair_may_change_by_a_rule_from_a_stop_with_no_position(tmp_path):
    tables = station(stop_at(0, 100), pathway("E", "Y", LIFT, 90))
    tables["stops"]["X"] = {"stop_lat": "", "stop_lon": ""}
    city = open_town(tmp_path, [WEST_BANK], **tables, transfers=QUICK_CHANGE)
    assert arrival(city, wheelchair=True) == "08:32"


@pytest.mark.parametrize(("limit", "is_near"), [(300, False), (500, True)])
def test_pathways_with_no_length_bring_nothing_nearer_than_the_straight_line(limit, is_near, tmp_path):
    tables = station(stop_at(0, 400), pathway("E", "HALL", WALKWAY, 100), pathway("HALL", "Y", WALKWAY, 100))
    tables["stops"] |= {"X": stop_at(0, 0), "HALL": {"location_type": "3", "parent_station": "S", "stop_lon": ""}}
    city = open_town(tmp_path, [WEST_BANK], **tables)
    asked = {"depart": MORNING, "max_access": limit, "max_walk": limit, "max_walk_alone": limit}
    for origin in ("X", at(0, 0)):
        assert bool(city.route(origin, "Y", **asked).journeys) == is_near
        assert ("Y" in [each.stop.stop_id for each in city.reach(origin, **asked).stops]) == is_near


def test_the_best_journey_has_the_least_burden(town):
    for origin, destination, options in town.queries[:8]:
        check_best(town.city, town.reference, origin, destination, **options | {"within": min(options["within"], 6)})
