"""The rules of the street graph: which ways and gates can be passed, where places join, and how squares are crossed."""

from itertools import combinations, pairwise
from random import Random

import networkx as nx
import pytest
import shapely

from planner.streets.facts import Access, Road
from tests.maps import at, line, ring, stop_at, way
from tests.support import MORNING

# Two streets 200 m apart. With a short cut at their middle the walk across is 300 m, and without one it is 1,300 m.
WEST = way((0, -600), (0, 0), (0, 600), name="West Street")
EAST = way((200, -600), (200, 0), (200, 600), name="East Street")
STREETS = WEST, EAST, way((0, 600), (200, 600), name="North Street")
ACROSS, DIRECT, ROUND = (at(0, 50), at(200, 50)), 300, 1300


def metres(city, origin, destination, **options):
    walk = city.walk(origin, destination, **options)
    return walk and walk.distance


def tags_of(text):
    return dict(tag.split("=") for tag in text.split(" & "))


def passes(city):
    """Whether a walker takes the short cut, and whether a wheelchair user does."""
    found = [metres(city, *ACROSS, wheelchair=wheelchair) for wheelchair in (False, True)]
    return tuple({DIRECT: True, ROUND: False}[each] for each in found)


BOTH, WALKER, NEITHER = (True, True), (True, False), (False, False)


@pytest.mark.parametrize(
    ("tags", "who"),
    [
        ("highway=trunk_link", BOTH),
        ("highway=residential & oneway=-1", BOTH),
        ("highway=motorway", NEITHER),
        ("highway=motorway & access=yes", NEITHER),
        ("highway=motorway & foot=yes", BOTH),
        ("highway=trunk & motorroad=yes", NEITHER),
        ("highway=track & access=agricultural;forestry", NEITHER),
        ("highway=service & access=no & foot=designated", BOTH),
        ("highway=service & access=destination", BOTH),
        ("highway=service & tunnel=yes", BOTH),
        ("highway=service & tunnel=yes & access=destination", NEITHER),
        ("highway=primary & foot=use_sidepath", NEITHER),
        ("highway=construction & foot=yes", NEITHER),
        ("highway=track & ice_road=yes", NEITHER),
        ("highway=path & sac_scale=mountain_hiking", WALKER),
        ("highway=path & sac_scale=alpine_hiking", NEITHER),
        ("highway=via_ferrata & foot=yes", NEITHER),
        ("route=ferry & foot=yes", NEITHER),
        ("railway=rail & foot=yes", NEITHER),
        ("railway=platform", BOTH),
        ("man_made=pier", BOTH),
        ("indoor=corridor", BOTH),
        ("highway=service & access=private", NEITHER),
        ("highway=footway & opening_hours=Mo-Fr 08:00-18:00", NEITHER),
        ("highway=footway & opening_hours=24/7", BOTH),
        ("highway=footway & foot:conditional=no @ (22:00-06:00)", NEITHER),
        ("highway=residential & access:conditional=no @ (weight>7.5)", BOTH),
        ("highway=footway & oneway:foot=yes", BOTH),
        ("highway=footway & oneway:foot=-1", NEITHER),
        ("highway=steps & conveying=forward", WALKER),
        ("highway=steps & conveying=backward", NEITHER),
        ("highway=steps", WALKER),
        ("highway=steps & ramp=yes", WALKER),
        ("highway=steps & ramp:wheelchair=yes", BOTH),
        ("highway=path & wheelchair=no", WALKER),
        ("highway=path & incline=-12.5%", BOTH),
        ("highway=path & incline=8°", WALKER),
        ("highway=path & incline=1:5", WALKER),
        ("highway=path & incline=1:12", BOTH),
        ("highway=path & barrier=stile", WALKER),
        ("highway=elevator & opening_hours=05:00-24:00", BOTH),
        ("highway=path & incline=20% & wheelchair=yes", BOTH),
        ("highway=path & smoothness=horrible", WALKER),
        ("highway=path & surface=sand", WALKER),
        ("highway=path & surface=sett", BOTH),
    ],
)
def test_who_takes_a_way(drawn_town, tags, who):
    assert passes(drawn_town(*STREETS, line((0, 0), (200, 0), **tags_of(tags)))) == who


@pytest.mark.parametrize(
    ("tags", "who"),
    [
        ("barrier=gate", BOTH),
        ("barrier=bollard & locked=yes", BOTH),
        ("barrier=gate & locked=yes", NEITHER),
        ("barrier=gate & access=no", NEITHER),
        ("barrier=gate & access=no & foot=yes", BOTH),
        ("barrier=gate & access=private", NEITHER),
        ("barrier=gate & opening_hours=sunrise-sunset", NEITHER),
        ("barrier=fence", NEITHER),
        ("entrance=emergency", NEITHER),
        ("barrier=stile", WALKER),
        ("barrier=step", WALKER),
        ("barrier=turnstile", WALKER),
        ("barrier=turnstile & wheelchair=yes", BOTH),
        ("barrier=kerb & kerb=raised", WALKER),
        ("barrier=kerb & kerb=lowered", BOTH),
        ("highway=elevator & wheelchair=no", WALKER),
        ("highway=bus_stop & wheelchair=no", BOTH),
    ],
)
def test_who_passes_a_node(drawn_town, tags, who):
    short_cut = way((0, 0), (100, 0), (200, 0), highway="footway")
    assert passes(drawn_town(*STREETS, short_cut, nodes={(100, 0): tags_of(tags)})) == who


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ("highway=motorway & maxspeed=70 mph", {"car_forward": Access.OPEN, "car_backward": 0, "max_speed": 113}),
        ("highway=motorway", {"bicycle_forward": Access.CLOSED, "road": Road.MOTORWAY}),
        ("highway=residential & oneway=yes & oneway:bicycle=no", {"bicycle_backward": 1, "car_backward": 0}),
        ("highway=footway", {"bicycle_forward": Access.CLOSED, "car_forward": Access.CLOSED}),
        ("highway=primary & cycleway:right=lane & motor_vehicle=no", {"has_cycle_lane": True, "car_forward": 0}),
    ],
)
def test_the_graph_keeps_what_bicycles_and_cars_need(drawn_town, tags, expected):
    streets = drawn_town(
        way((0, 0), (0, 500), highway="path"), line((0, 0), (200, 0), **tags_of(tags))
    ).timetable.streets
    facts = streets.facts[streets.graph.edges["facts"][streets.graph.edges["length"].argmin()]]
    assert {name: facts[name] for name in expected} == expected


def test_a_main_road_with_no_pavement_is_taken_only_if_it_saves_much(drawn_town):
    main_road = way((0, 0), (200, 0), highway="primary", sidewalk="no")
    ends = at(0, 0), at(200, 0)
    assert metres(drawn_town(*STREETS, main_road, way((0, 0), (100, 75), (200, 0))), *ends) == 250
    assert metres(drawn_town(*STREETS, main_road, way((0, 0), (100, 100), (200, 0))), *ends) == 200


def test_private_ground_is_used_at_both_ends_and_never_cut_through(drawn_town):
    drives = [way((x, 0), (x + side, 0), highway="service", access="private") for x, side in ((0, -300), (200, 300))]
    estate = way((0, 0), (50, 0), (150, 0), (200, 0))
    gates = dict.fromkeys([(50, 0), (150, 0)], {"barrier": "gate", "access": "private"})
    city = drawn_town(*STREETS, *drives, estate, nodes=gates)
    walk = city.walk(at(-300, 0), at(500, 0))
    assert (walk.distance, ["private" in step.text for step in walk.steps]) == (2000, [True, False, False, False, True])
    assert [metres(city, at(100, 0), at(x, 100)) for x in (0, 200)] == [200, 200]  # the estate is left by either gate


@pytest.mark.parametrize("end", [-400, -1200])
def test_a_place_behind_a_locked_gate_has_no_walk(drawn_town, end):
    city = drawn_town(WEST, way((0, 0), (-50, 0), (end, 0)), nodes={(-50, 0): {"barrier": "gate", "locked": "yes"}})
    assert (metres(city, at(-300, 0), at(0, 0)), metres(city, at(-300, 0), at(-200, 0))) == (None, 100)


def test_a_park_with_opening_hours_is_not_cut_through(drawn_town):
    park = line(*ring(10, -100, 190, 100), leisure="park", opening_hours="08:00-20:00")
    city = drawn_town(*STREETS, park, way((0, 0), (200, 0), highway="footway"))
    assert (passes(city), metres(city, at(100, 0), at(0, 0))) == (NEITHER, 100)


@pytest.mark.parametrize("tags", ["tunnel=yes", "bridge=yes", "level=-1"])
def test_a_point_joins_its_own_level_and_a_stop_the_way_that_it_lies_in(drawn_town, tags):
    other_level = way((0, 600), (30, 600), (30, 0), highway="footway", **tags_of(tags))
    city = drawn_town(WEST, other_level, stops={"A": stop_at(30, 100)})
    assert (metres(city, at(28, 100), at(0, 0)), metres(city, "A", at(0, 0))) == (128, 1130)


@pytest.mark.parametrize(("route_type", "expected"), [(3, 102), (1, 1102)])
def test_by_a_tunnel_under_the_street_a_bus_stops_above_and_a_metro_below(drawn_town, route_type, expected):
    tunnel = way((0, 600), (2, 600), (2, 0), highway="footway", tunnel="yes")
    city = drawn_town(WEST, tunnel, stops={"A": stop_at(2, 100)}, route_type=route_type)
    assert metres(city, "A", at(0, 0)) == expected


def test_a_scrap_of_way_cuts_no_point_off(drawn_town):
    assert metres(drawn_town(WEST, way((-300, 0), (-300, 100))), at(-300, 50), at(0, 0)) == 350


def test_an_address_joins_its_own_street(drawn_town):
    house = {"addr:street": "West Street", "addr:housenumber": "7"}
    city = drawn_town(WEST, way((0, 600), (50, 600), (50, 0), name="Back Lane"), nodes={(30, 100): house})
    assert (metres(city, "7 West Street", at(0, 0)), metres(city, at(30, 100), at(0, 0))) == (130, 1170)


@pytest.mark.parametrize(
    "between",
    [
        line((180, -300), (180, 300), barrier="fence"),
        line((180, -300), (180, 300), waterway="river"),
        line((180, -300), (180, 300), natural="coastline"),
        line(*ring(170, -300, 190, 300), natural="water"),
    ],
)
def test_a_join_crosses_no_fence_or_water(drawn_town, between):
    assert metres(drawn_town(*STREETS, between), at(140, 0), at(0, 0)) == 140


def test_a_point_on_a_bridge_joins_it(drawn_town):
    river, bridge = line(*ring(20, -300, 180, 300), natural="water"), way((0, 0), (200, 0), bridge="yes")
    assert metres(drawn_town(*STREETS, river, bridge), at(40, 0), at(200, 0)) == 160


def test_a_walled_garden_is_left_by_an_estimate(drawn_town):
    walk = drawn_town(WEST, line(*ring(-60, -20, -10, 20), barrier="wall")).walk(at(-50, 0), at(0, 100))
    assert [(step.kind, step.distance) for step in walk.steps] == [("estimate", 65), ("street", 100)]


def test_an_island_with_no_ways_has_no_walk_to_the_shore(drawn_town):
    lake = {"natural": "water"}, ring(-900, -900, -10, 900), ring(-400, -100, -200, 100)
    city = drawn_town(WEST, multipolygons=[lake])
    assert (metres(city, at(-250, 0), at(0, 0)), city.walk(at(-250, 0), at(-350, 0)).estimated) == (None, True)
    assert not city.route(at(-250, 0), "B", depart=MORNING).journeys


@pytest.mark.parametrize(
    ("between", "expected"),
    [([], 252), ([line((-20, -900), (-20, 900), waterway="canal")], None)],
)
def test_a_gap_is_linked_if_nothing_lies_between(drawn_town, between, expected):
    walk = drawn_town(WEST, way((-40, 0), (-1100, 0)), *between).walk(at(-140, 0), at(0, 100))
    assert (walk and walk.distance) == expected
    assert not walk or [step.distance for step in walk.steps if step.kind == "estimate"] == [52]


@pytest.mark.parametrize("gap", [0, 5])
def test_a_wheelchair_has_no_walk_to_a_platform_that_only_steps_reach(drawn_town, gap):
    platform = line((-20, 0), (-20, 100), railway="platform")
    city = drawn_town(WEST, way((-gap, 0), (-20, 0), highway="steps"), platform, stops={"A": stop_at(-20, 50)})
    assert metres(city, at(0, 100), "A") == pytest.approx(170, abs=2)
    assert metres(city, at(0, 100), "A", wheelchair=True) is None


@pytest.mark.parametrize("overpass", [False, True])
def test_a_multipolygon_is_crossed_round_its_holes(drawn_town, overpass):
    halves = ((0, 0), (0, -100), (200, -100), (200, 0)), ((0, 0), (0, 100), (200, 100), (200, 0))
    plaza = {"highway": "pedestrian"}, *halves, ring(80, -60, 120, 60)
    assert metres(drawn_town(*TO_THE_SQUARE, multipolygons=[plaza], overpass=overpass), at(-100, 0), at(300, 0)) == 440


def square(*corners):
    return way(*corners, corners[0], highway="pedestrian", area="yes")


TO_THE_SQUARE = way((-600, 0), (0, 0)), way((200, 0), (800, 0))


@pytest.mark.parametrize(
    "obstacle",
    [
        line((100, -30), (100, 30), barrier="wall"),
        line((97, 0), (100, -30), (103, 0), (100, 30), (97, 0), natural="water"),
    ],
)
def test_a_walk_goes_closely_round_what_stands_in_a_square(drawn_town, obstacle):
    city = drawn_town(*TO_THE_SQUARE, square((0, 0), (0, -90), (200, -90), (200, 0), (200, 90), (0, 90)), obstacle)
    assert metres(city, at(-100, 0), at(300, 0)) == pytest.approx(409, abs=1.5)
    assert metres(city, at(60, 0), at(140, 0)) == pytest.approx(100, abs=4)


def test_a_walk_passes_between_two_squares_anywhere_on_their_shared_side(drawn_town):
    halves = (square((x, 0), (x, -90), (100, -90), (100, 90), (x, 90)) for x in (0, 200))
    assert metres(drawn_town(*TO_THE_SQUARE, *halves), at(-100, 0), at(300, 0)) <= 402


def test_a_square_whose_outline_crosses_itself_is_still_walked(drawn_town):
    bow_tie = way((0, 0), (200, 100), (200, 0), (0, 100), (0, 0), highway="pedestrian", area="yes")
    assert (
        400
        <= metres(drawn_town(way((-600, 0), (0, 0)), way((200, 0), (800, 0)), bow_tie), at(-100, 0), at(300, 0))
        <= 525
    )


def shortest_inside(polygon, start, goal):
    """By brute force: the shortest path over every straight line between two corners that stays in the polygon."""
    corners, roomy = [start, goal, *map(tuple, shapely.get_coordinates(polygon).tolist())], polygon.buffer(0.01)
    lines = [shapely.LineString(pair) for pair in combinations(corners, 2)]
    graph = nx.Graph((*each.coords, {"weight": each.length}) for each in lines if roomy.covers(each))
    return nx.shortest_path_length(graph, start, goal, "weight")


@pytest.mark.parametrize("seed", range(8))
def test_a_square_is_crossed_by_the_shortest_line_inside_it(drawn_town, seed):
    rng = Random(seed)
    cloud = shapely.MultiPoint([(rng.randrange(300), rng.randrange(300)) for _ in range(30)])
    polygon = shapely.concave_hull(cloud, 0.1)
    outline = [(round(x), round(y)) for x, y in polygon.exterior.coords]
    west, east = min(outline), max(outline)
    streets = way(west, (-900, west[1])), way(east, (900, east[1]))
    city = drawn_town(*streets, way(*outline, highway="pedestrian", area="yes"), stops={"A": stop_at(*west)})
    points = [(rng.randrange(300), rng.randrange(300)) for _ in range(40)]
    inside = [point for point in points if polygon.buffer(-1).contains(shapely.Point(point))]
    for start, goal in pairwise([west, east, *dict.fromkeys(inside)]):
        assert metres(city, at(*start), at(*goal)) == pytest.approx(shortest_inside(polygon, start, goal), abs=1)


def random_lakeside(rng):
    """Streets, steps and stiles on a broken grid, with lakes that only bridges cross. Returns the map's parts."""
    lakes = shapely.union_all(
        [shapely.Point(rng.randrange(800), rng.randrange(800)).buffer(rng.randrange(40, 130), 2) for _ in range(5)]
    )
    lakes = shapely.set_precision(lakes, 1)
    corner = {(x, y): (x * 100 + rng.randrange(40), y * 100 + rng.randrange(40)) for x in range(9) for y in range(9)}
    odd = [
        "highway=steps",
        "highway=path & surface=mud",
        "highway=path & access=private",
        "highway=path & oneway:foot=yes",
    ]
    ways, bridges = [], []
    for (x, y), start in corner.items():
        for end in filter(None, (corner.get((x + 1, y)), corner.get((x, y + 1)))):
            if not lakes.intersects(shapely.LineString([start, end])):
                ways += [line(start, end, **tags_of(rng.choice(odd + ["highway=path"] * 6)))] * (rng.random() < 0.55)
            elif rng.random() < 0.15:
                ways.append(way(start, end, bridge="yes"))
                bridges.append(shapely.LineString([start, end]))
    water = [
        ({"natural": "water"}, *(tuple(each.coords) for each in (lake.exterior, *lake.interiors)))
        for lake in shapely.get_parts(lakes)
    ]
    stiles = dict.fromkeys(rng.sample(list(corner.values()), 6), {"barrier": "stile"})
    return ways, {"multipolygons": water, "nodes": stiles}, lakes.difference(shapely.MultiLineString(bridges).buffer(1))


@pytest.mark.parametrize("seed", range(12))
def test_a_wheelchair_never_has_a_shorter_walk_and_no_walk_crosses_water(drawn_town, seed):
    rng = Random(seed)
    ways, more, open_water = random_lakeside(rng)
    city, walked = drawn_town(*ways, **more, stops={"A": stop_at(*ways[0][0][0])}), 0
    points = [(rng.randrange(840), rng.randrange(840)) for _ in range(60)]
    water = shapely.transform(open_water.buffer(-1), lambda xy: [at(*each)[::-1] for each in xy.tolist()] or xy)
    for start, goal in pairwise(point for point in points if open_water.distance(shapely.Point(point)) > 2):
        on_foot, by_wheelchair = (city.walk(at(*start), at(*goal), wheelchair=each) for each in (False, True))
        assert by_wheelchair is None or by_wheelchair.distance >= on_foot.distance, (start, goal)
        for walk in filter(None, (on_foot, by_wheelchair)):
            assert not water.intersects(shapely.LineString(walk.geometry)), (start, goal)
            walked += 1
    assert walked > 10
