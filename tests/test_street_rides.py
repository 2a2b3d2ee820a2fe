"""Journeys by bicycle, shared vehicle and car, on tiny towns. Their stops and streets are placed in metres."""

import json
import time
from datetime import datetime
from decimal import Decimal
from itertools import pairwise, permutations

import pytest
import shapely

from planner import InputError, Planner
from planner.web import create_app
from tests import gbfs, live
from tests.conftest import SHARED
from tests.maps import at, line, map_text, ring, stop_at, way
from tests.support import MORNING, feed_tables, planner
from tests.test_pathways import STAIRS, pathway

NOW = live.at("07:00")
ROAD = way(*((east, 0) for east in range(0, 12_001, 500)))
FAR = stop_at(0, -60_000)  # off the map
HOME = at(0, 0)
TRIPS = ("1: A 7:20, B 8:00",)
STOPS = {"A": stop_at(3000, 0), "B": FAR}
AT_HOME = {"A": stop_at(0, 0)}  # for a map that does not reach the usual A


@pytest.fixture
def town(tmp_path, shared_feed):
    """Opens a map under a feed. By default a bus leaves A, 3 km from home, for the distant B."""

    def open_town(*ways, trips=TRIPS, stops=None, system=(), nodes=None, turns=(), tables=None, **sources):
        (tmp_path / "map.osm").write_text(map_text(*ways or [ROAD], nodes=nodes, restrictions=turns), encoding="utf-8")
        feed = feed_tables(*trips, stops=STOPS | (stops or {}))
        if system:
            sources["shared"] = gbfs.write_system(tmp_path / "gbfs", *system, as_of=NOW)
        feed = shared_feed(feed | (tables(feed) if tables else {}))
        return Planner.open(feed, streets=tmp_path / "map.osm", **sources)

    return open_town


def modes(journey):
    return [leg.mode for leg in journey.legs]


def first_journey(city, origin=HOME, destination="B", **options):
    return city.route(origin, destination, **{"depart": MORNING} | options).journeys[0]


def reason(city, origin=HOME, destination="B", **options):
    return city.route(origin, destination, depart=MORNING, **options).reason


def dock(name, east, **status):
    return gbfs.dock(name, *at(east, 0), **status)


def ban(west, south, east, north, **rule):
    return gbfs.zone(gbfs.box(*at(west, south), *at(east, north)), **rule)


# A bicycle of one's own


@pytest.mark.parametrize(
    ("tags", "goes_round"),
    [
        ({"highway": "trunk"}, True),
        ({"highway": "primary"}, True),
        ({"highway": "primary", "cycleway": "lane"}, False),
        ({"highway": "tertiary"}, False),
        ({"highway": "track", "surface": "sand"}, True),
        ({"highway": "motorway"}, True),
    ],
)
def test_a_cyclist_goes_round_a_frightening_road(town, tags, goes_round):
    city = town(way((0, 0), (3000, 0), **tags), way((0, 0), (0, 600), (3000, 600), (3000, 0)))
    found = city.cycle(HOME, at(3000, 0))
    assert found.distance == pytest.approx(4200 if goes_round else 3000, abs=5)
    assert found.duration == pytest.approx(found.distance / 5, abs=2)  # the true time, and not the weighted one


@pytest.mark.parametrize("oneway", ["no", "yes"])
def test_a_private_road_that_is_open_to_bicycles_is_cycled_through(town, oneway):
    short_cut = way((0, 0), (200, 0), access="private", bicycle="yes", oneway=oneway)
    city = town(short_cut, way((-200, 0), (0, 0), (0, 1000), (200, 1000), (200, 0), (400, 0)), stops=AT_HOME)
    assert city.cycle(at(-100, 0), at(300, 0)).distance == 400


@pytest.mark.parametrize(
    ("tags", "by_bicycle", "by_car"),
    [
        ({"oneway": "-1", "cycleway:left": "lane", "cycleway:left:oneway": "yes"}, 400, 2400),
        ({"oneway:motor_vehicle": "-1"}, 400, 2400),
        ({"highway": "service", "service": "emergency_access"}, 400, 2400),
        ({"highway": "busway", "bicycle": "yes"}, 400, 2400),
        ({"highway": "motorway", "bicycle": "yes"}, 2400, 400),
    ],
)
def test_a_short_cut_may_be_only_for_bicycles_or_only_for_cars(town, tags, by_bicycle, by_car):
    round_about = way((-200, 0), (0, 0), (0, 1000), (200, 1000), (200, 0), (400, 0))
    city = town(way((0, 0), (200, 0), **tags), round_about, stops=AT_HOME)
    cycle, drive = city.cycle(at(-100, 0), at(300, 0)), city.drive(at(-100, 0), at(300, 0))
    assert (cycle.distance, cycle.pushed, drive.distance) == (by_bicycle, 0, by_car)


def test_pushing_and_carrying_stay_in_the_leg_and_are_said(town):
    city = town(
        way((0, 0), (1000, 0), name="Mill Road"),
        way((1130, 0), (1000, 0), name="One Way", oneway="yes"),
        way((1130, 0), (1150, 0), highway="steps"),
        way((1150, 0), (3000, 0), name="Mill Road"),
    )
    (leg,) = first_journey(city, destination=at(3000, 0), first="bicycle", details=True).legs
    assert (leg.mode, leg.pushed) == ("bicycle", 150)
    assert leg.duration == pytest.approx(2850 / 5 + 130 / 1.3 + 20 / 0.5, abs=2)
    assert [step.pushed for step in leg.steps] == [False, True, True, False]
    assert leg.advice == ["push it for 150 m of the way"]
    assert city.cycle(at(3000, 0), HOME).pushed == 20
    assert city.cycle(HOME, at(1000, 0), bicycle_speed=10).duration == pytest.approx(100, abs=1)


@pytest.mark.parametrize(("east", "left_at"), [(2900, "Station racks"), (2800, "Stop A")])
def test_a_bicycle_is_locked_at_parking_close_to_the_stop(town, east, left_at):
    city = town(nodes={(east, 5): {"amenity": "bicycle_parking", "name": "Station racks"}})
    journey = first_journey(city, first="bicycle")
    assert journey.legs[0].destination.name == left_at and journey.transfers == 0
    assert journey.legs[0].advice == [f"lock the bicycle at {left_at}, 1 min included"]
    assert modes(journey) == (["bicycle", "bus"] if left_at == "Stop A" else ["bicycle", "walk", "bus"])


def test_a_stop_next_door_is_still_walked_to(town):
    assert modes(first_journey(town(), at(2950, 0), first="bicycle")) == ["walk", "bus"]


def test_a_bicycle_is_left_at_the_entrance_of_a_station(town):
    stops = {
        "S": stop_at(3000, 50, location_type="1"),
        "A": stop_at(3000, 50, parent_station="S"),
        "DOOR": stop_at(3000, 0, parent_station="S", location_type="2"),
    }
    city = town(stops=stops, tables=lambda _: {"pathways": [pathway("DOOR", "A", STAIRS, 200) | {"pathway_id": "p"}]})
    for mode in ("bicycle", "drop_off"):
        ride, walk, _ = first_journey(city, first=mode).legs
        assert (ride.destination.stop_id, walk.duration) == ("DOOR", 200)


def test_an_empty_bikes_allowed_hides_no_bus_from_a_rider_who_parks(town):
    city = town()
    assert modes(first_journey(city, first="bicycle")) == ["bicycle", "bus"]
    result = city.route(HOME, "B", depart=MORNING, bicycle_on_board=True)
    assert result.reason.fix == {"bicycle_on_board": None, "first": "bicycle"}
    assert "the timetable does not say that they take bicycles" in str(result)


def test_a_train_takes_a_bicycle_and_the_leg_says_to_check(town):
    city = town(tables=lambda feed: {"routes": [feed["routes"][0] | {"route_type": "2"}]})
    cycle, train = first_journey(city, bicycle_on_board=True).legs
    assert cycle.duration == pytest.approx(600, abs=1)  # nothing is locked
    assert (train.bicycles, train.advice) == ("unknown", ["check with the operator that it takes bicycles"])


def test_a_late_run_keeps_taking_bicycles_and_can_then_be_caught(town, tmp_path):
    (tmp_path / "live.pb").write_bytes(live.message(live.update("t1", live.late("A", 300)), timestamp=NOW))
    city = town(
        tables=lambda feed: {"trips": [feed["trips"][0] | {"bikes_allowed": "1"}]}, realtime=tmp_path / "live.pb"
    )
    journey = first_journey(city, depart="2026-03-04T07:14", bicycle_on_board=True)
    assert (f"{journey.arrival:%d %H:%M}", journey.legs[1].delay) == ("04 08:05", 300)


def test_after_a_missed_change_the_bicycle_is_no_longer_at_hand(town):
    trips = "1: A 7:20, C 7:30", "2: C 7:35, D 7:45", "2: C 9:35, D 9:45"
    city = town(trips=trips, stops={"C": stop_at(6000, 0), "D": stop_at(12_000, 0)})
    journey = first_journey(city, destination="D", first="bicycle", bicycle_speed=3, details=True)
    assert f"{journey.legs[-1].change.missed_arrival:%H:%M}" == "09:45"


@pytest.mark.parametrize(("metres", "is_journey"), [(29_900, True), (30_100, False)])
def test_the_limit_for_cycling_all_the_way_is_in_metres(town, metres, is_journey):
    ways = way((-15_000, 0), (-14_000, 0), highway="footway"), way(*((east, 0) for east in range(-14_000, 16_001, 500)))
    result = town(*ways).route(at(-15_000, 0), at(metres - 15_000, 0), depart=MORNING, first="bicycle", modes="none")
    assert bool(result.journeys) == is_journey


def test_cycling_all_the_way_is_one_row_and_goes_by_a_via_place(town):
    trips = [f"1: A 7:{minute}, C 7:{minute + 8}" for minute in (15, 30, 45)]
    city = town(trips=trips, stops={"C": stop_at(6000, 0)})
    rows = city.route(HOME, "C", depart=MORNING, first="bicycle", prefer="best", count=4).journeys
    assert [modes(row) for row in rows] == [["bicycle"], *[["bicycle", "bus"]] * 3]
    journey = first_journey(city, destination=at(500, 0), first="bicycle", via=["60.0,25.018"], via_stay=60)
    assert modes(journey) == ["bicycle", "bicycle"] and journey.duration == pytest.approx(360, abs=3)


# A car


def test_a_drive_follows_the_speed_limit_and_a_place_far_from_the_road_is_walked_to(town):
    city = town(way((0, 0), (2000, 0), (3000, 0), maxspeed="30 mph"), way((2000, 0), (2000, 260), highway="footway"))
    journey = first_journey(city, destination=at(2000, 260), first="car", modes="none")
    assert modes(journey) == ["car", "walk"] and journey.legs[0].approximate
    assert journey.duration == pytest.approx(2000 / (0.8 * 48 / 3.6) + 200, abs=2)
    assert city.drive(HOME, at(2000, 260)).duration == journey.duration
    assert modes(first_journey(city, destination=at(2000, 260), first="car")) == ["walk"]


ARMS = {end: way(end, (0, 0)) for end in ((-600, 0), (600, 0), (0, -600), (0, 600))}  # of a crossroads


@pytest.mark.parametrize(
    ("tags", "metres"),
    [
        ({"restriction": "no_left_turn"}, 1800),
        ({"restriction:motorcar": "no_left_turn"}, 1800),
        ({"restriction": "no_left_turn", "except": "psv"}, 1800),
        ({"restriction:conditional": "no_left_turn @ (Mo-Fr 07:00-09:00)"}, 1800),
        ({"restriction": "no_left_turn", "except": "bicycle;motorcar"}, 600),
        ({"restriction:hgv": "no_left_turn"}, 600),
        ({"restriction": "no_left_turn_on_red"}, 600),
    ],
)
def test_a_car_obeys_the_turn_restrictions_that_are_meant_for_it(town, tags, metres):
    city = town(*ARMS.values(), stops=AT_HOME, turns=[(tags, ARMS[-600, 0], (0, 0), ARMS[0, 600])])
    assert city.drive(at(-300, 0), at(0, 300)).distance == metres
    assert city.cycle(at(-300, 0), at(0, 300)).distance == 600


def test_a_car_does_not_turn_round_at_a_dead_end_where_that_is_banned(town):
    south, west, north = ARMS[0, -600], ARMS[-600, 0], ARMS[0, 600]
    turns = [
        ({"restriction": "no_left_turn"}, south, (0, 0), west),
        ({"restriction": "no_u_turn"}, north, (0, 600), north),
    ]
    assert town(south, west, north, stops=AT_HOME, turns=turns).drive(at(0, -300), at(-300, 0)) is None


@pytest.mark.parametrize(
    ("tags", "km_per_hour"), [({"maxspeed": "30 MPH"}, 48), ({"maxspeed:forward": "50"}, 50), ({"maxspeed": "walk"}, 7)]
)
def test_speed_limits_as_people_write_them(town, tags, km_per_hour):
    drive = town(way((0, 0), (3000, 0), **tags)).drive(HOME, "A")
    assert drive.duration == pytest.approx(3000 / (0.8 * km_per_hour / 3.6), abs=1.5)


def test_a_drive_that_starts_or_ends_at_a_junction_makes_no_turn_there(town):
    turns = [({"restriction": "only_straight_on"}, ARMS[x, y], (0, 0), ARMS[-x, -y]) for x, y in ARMS]
    city = town(*ARMS.values(), stops=AT_HOME, turns=turns)
    drives = [city.drive(*ends) for end in ARMS for ends in permutations([at(*end), at(0, 0)])]
    assert [drive.distance for drive in drives] == [600] * 8


def test_a_car_park_may_be_an_area_and_the_car_is_fetched_on_the_way_home(town):
    car_park = line(*ring(2900, 10, 2960, 40), amenity="parking", park_ride="bus")
    city = town(ROAD, car_park, trips=["1: B 7:20, A 8:00"])
    _, walk, drive = first_journey(city, "B", HOME, last="car").legs
    assert walk.destination == drive.origin and drive.origin.kind == "parking"
    assert drive.advice == ["fetch the car from Park-and-ride car park, 2 min included"]


def test_without_a_park_and_ride_the_reason_offers_a_drop_off(town):
    found = reason(town(), first="car", max_access=1000)
    assert (found.message, found.fix) == ("The street map has no park-and-ride car park.", {"first": "drop_off"})


def test_nobody_drives_nearly_all_the_way_to_ride_one_stop(town):
    stops = {"C": stop_at(11_000, 0), "B": stop_at(12_000, 0)}
    city = town(trips=["1: C 7:30, B 7:32", "2: A 7:40, B 8:20"], stops=stops)
    assert first_journey(city, first="drop_off").legs[0].destination.name == "Stop C"  # it is the fastest
    rows = city.route(HOME, "B", depart=MORNING, first="drop_off", prefer="best", count=5).journeys
    assert {row.legs[0].destination.name for row in rows} == {"Stop A"}


def test_nobody_rides_there_and_back_between_two_drives(town):
    trips = [f"1: A {hour}:00, B {hour}:05" for hour in range(6, 22)]
    trips += [f"2: B {hour}:10, A {hour}:15" for hour in range(6, 22)]
    city = town(trips=trips, nodes={(3000, 10): {"amenity": "parking", "park_ride": "yes"}})
    found = reason(city, HOME, at(6000, 0), first="car", last="car", prefer="best", max_access=400)
    assert "most of the way by bicycle or car" in found.message


def test_a_long_drive_to_a_short_ferry_is_fine_where_no_road_leads_on(town):
    island = way((12_400, 0), (13_500, 0))
    city = town(ROAD, island, trips=["1: C 7:40, B 7:45"], stops={"C": stop_at(12_000, 0), "B": stop_at(12_400, 0)})
    assert modes(first_journey(city, first="drop_off", prefer="best")) == ["car", "bus"]


# Shared vehicles


def test_a_docked_bicycle_is_never_left_in_the_street_or_at_another_systems_dock(town, tmp_path):
    own = gbfs.write_system(tmp_path / "own", dock("home", 50), dock("mid", 2500), as_of=NOW)
    other = gbfs.write_system(tmp_path / "other", dock("door", 3000, bicycles=0), name="Other", as_of=NOW)
    journey = first_journey(town(shared=[own, other]), destination=at(3000, 0), first="shared")
    assert modes(journey) == ["walk", "bicycle", "walk"]
    assert journey.legs[1].destination.name == "Dock mid"
    assert all(before.destination == after.origin for before, after in pairwise(journey.legs))


def test_a_rental_gives_its_counts_link_and_price(town):
    link = {"rental_uris": {"web": "https://example.org/rent"}}
    system = [
        gbfs.vehicle_type("b", "bicycle", default_pricing_plan_id="p"),
        gbfs.plan("p", 1, per_minute=0.1),
        dock("home", 0, bicycles=3, information=link),
        dock("stop", 3000, spaces=7),
    ]
    leg = first_journey(town(system=system), first="shared").legs[0]
    rental = leg.rental
    assert leg.duration == pytest.approx(60 + 750 + 30, abs=1)
    assert (rental.system, rental.vehicles, rental.spaces) == ("Example Wheels", 3, 7)
    assert (rental.url, rental.amount, rental.currency) == ("https://example.org/rent", Decimal("2.5"), "EUR")


def test_far_from_the_datas_time_any_dock_will_do_and_no_loose_vehicle(town):
    city = town(system=[dock("home", 100, bicycles=0), dock("stop", 3000, spaces=0), gbfs.vehicle(*HOME)])
    assert first_journey(city, first="shared").legs[0].origin.name == "Shared bicycle"
    result = city.route(HOME, "B", depart="2026-03-05T07:00", first="shared")
    leg = result.journeys[0].legs[1]
    assert (leg.origin.name, leg.rental.vehicles, leg.rental.as_of) == ("Dock home", None, None)
    assert "if it has any then" in leg.advice[0] and "a dock may be empty or full" in result.cautions[0]


def test_nobody_rents_for_two_minutes_and_then_walks_far(town):
    city, end = town(system=[dock("home", 0), dock("near", 480)]), at(1900, 0)
    assert modes(first_journey(city, destination=end, first="shared")) == ["bicycle", "walk"]  # it is the fastest
    rows = city.route(HOME, end, depart=MORNING, first="shared", prefer="best", count=5).journeys
    assert [modes(row) for row in rows] == [["walk"]]


def test_a_scooter_keeps_to_its_zones(town):
    streets = way((0, 0), (1000, 0), (2000, 0), (3000, 0)), way((1000, 0), (1000, 400), (2000, 400), (2000, 0))
    system = [
        gbfs.vehicle_type("s"),
        gbfs.vehicle(*HOME, "s"),
        gbfs.vehicle(*at(200, 0), "s"),
        ban(-50, -50, 50, 50, ride_start_allowed=False),
        ban(1400, -50, 1600, 50, ride_through_allowed=False),
        ban(2700, -50, 3300, 50, ride_end_allowed=False),
    ]
    walk, ride, walk_on, _ = first_journey(
        town(*streets, system=system, trips=["1: A 7:40, B 8:00"]), first="shared"
    ).legs
    assert (ride.mode, ride.pushed, walk.distance) == ("scooter", 0, 200)
    assert ride.distance == pytest.approx(2500 + 800, abs=20) and 300 < walk_on.distance < 320


@pytest.mark.parametrize(("metres_left", "expected"), [(1001, ["walk", "scooter"]), (999, ["walk"])])
def test_a_range_is_in_metres_even_where_the_scooter_is_pushed(town, metres_left, expected):
    system = gbfs.vehicle_type("scooter"), gbfs.vehicle(*at(10, 0), "scooter", current_range_meters=metres_left)
    ways = way((0, 0), (500, 0)), way((500, 0), (600, 0), highway="footway"), way((600, 0), (1200, 0))
    city = town(*ways, system=system, stops=AT_HOME)
    assert modes(first_journey(city, HOME, at(1010, 0), first="shared", modes="none")) == expected


def test_a_scooter_is_left_in_a_small_parking_bay(town):
    zones = ban(2894, -3, 2906, 3, ride_allowed=True), ban(1400, -900, 5000, 900, ride_allowed=False)
    city = town(system=[gbfs.vehicle_type("scooter"), gbfs.vehicle(*at(100, 0), "scooter"), *zones])
    legs = first_journey(city, HOME, at(3000, 0), first="shared", modes="none").legs
    assert [(leg.mode, leg.distance) for leg in legs] == [("walk", 100), ("scooter", 2800), ("walk", 100)]


def test_a_dock_must_have_room_for_the_vehicles_own_type(town):
    spaces = [{"vehicle_type_ids": ["scooter"], "count": 5}, {"vehicle_type_ids": ["bicycle"], "count": 0}]
    docks = dock("West", 100), dock("Farther", 2700), dock("East", 2900, vehicle_docks_available=spaces)
    city = town(system=[gbfs.vehicle_type("bicycle", "bicycle"), gbfs.vehicle_type("scooter"), *docks])
    assert first_journey(city, first="shared").legs[1].destination.name == "Dock Farther"


def test_a_ride_long_after_the_asked_time_promises_no_vehicle(town):
    trips, scooter = ["1: A 20:00, B 20:30"], gbfs.vehicle(*at(10, 0), "scooter")
    docked = first_journey(town(trips=trips, system=[dock("West", 100), dock("East", 2900)]), first="shared").legs[1]
    assert (docked.rental.vehicles, docked.rental.spaces) == (None, None)
    assert docked.advice[0].endswith("if it has any then")
    loose = first_journey(town(trips=trips, system=[gbfs.vehicle_type("scooter"), scooter]), first="shared").legs[1]
    assert loose.advice[0].endswith("may well be gone by then")


def test_a_far_scooter_is_taken_if_the_near_ones_lack_the_range(town):
    flat = [gbfs.vehicle(*at(10 * number, 0), "s", current_range_meters=900 - number) for number in range(1, 9)]
    system = [gbfs.vehicle_type("s"), *flat, gbfs.vehicle(*at(200, 0), "s", current_range_meters=5000)]
    assert first_journey(town(system=system), first="shared").legs[1].rental.range == 5000


@pytest.mark.parametrize("answer", [503, b"<html>"])
def test_a_system_that_is_down_or_garbled_stops_no_journey(town, server, answer):
    server.files["/gbfs.json"] = answer
    result = town(shared=f"{server.url}/gbfs.json").route(at(2500, 0), "B", depart=MORNING, first="shared")
    assert modes(result.journeys[0]) == ["walk", "bus"]
    assert "is left out" in result.cautions[0] and result.advice == ["No shared vehicles are known for that time."]


def test_a_system_that_hangs_does_not_use_up_a_requests_time(town, server):
    server.files["/gbfs.json"] = lambda handler: time.sleep(2.5)
    client = create_app(town(shared=f"{server.url}/gbfs.json"), time_limit=2).test_client()
    answer = client.get(f"/api/route?from=A&to=B&depart={MORNING}&first=shared")
    assert answer.status_code == 200 and "no answer in time" in answer.json["cautions"][0]


# Reasons and errors


def test_the_reason_names_the_limit_or_the_missing_data(town):
    city = town(way((-10_000, 0), (0, 0), (15_000, 0), (22_000, 0)), system=[dock("stop", 3000)])
    remote = at(-10_000, 0)
    assert "within 30 min of" in reason(city, remote, first="bicycle").message
    assert "No shared vehicle can be taken within 1.5 km" in reason(city, remote, first="shared").message
    assert "no way for this vehicle near" in reason(city, at(0, 9000), first="drop_off").message
    assert "over 30.0 km apart" in reason(city, remote, at(22_000, 0), first="bicycle", modes="none").message
    assert city.cycle(remote, at(22_000, 0)).distance == pytest.approx(32_000, abs=20)
    assert city.drive(HOME, "B") is None and city.drive(HOME, HOME).distance == 0


@pytest.mark.parametrize(
    ("east", "options", "said", "fix"),
    [
        (6020, {}, "It is possible with a walk of 6.0 km.", {"max_walk_alone": 6050}),
        (11_000, {}, "No way on foot joins these places within the limit of 10.0 km.", {}),
        (12_000, {"first": "bicycle", "bicycle_speed": 2, "within": 1}, "a window of 2 hours", {"within": 2}),
    ],
)
def test_without_transit_the_reason_names_the_limit(town, east, options, said, fix):
    found = reason(town(), HOME, at(east, 0), modes="none", **options)
    assert said in found.message
    assert found.fix == fix


def test_a_walk_in_place_of_a_rental_says_why(town):
    city = town(system=[dock("West", 500), dock("East", 3000)])
    result = city.route(HOME, at(3000, 0), depart=MORNING, first="shared", modes="none", max_access=300)
    assert modes(result.journeys[0]) == ["walk"]
    assert result.advice[0].startswith("No shared vehicle can be taken within 300 m")


def test_what_cannot_be_planned_is_refused_with_its_remedy(sample, town):
    with pytest.raises(InputError, match="--streets"):
        sample.route("Kamppi", "Pasila", last="bicycle")
    with pytest.raises(InputError, match="--streets"):
        sample.drive("Kamppi", "Pasila")
    with pytest.raises(InputError, match="--shared"):
        town().route("A", "B", first="shared")
    with pytest.raises(InputError, match="leave out first and last"):
        sample.route("Kamppi", "Pasila", first="car", bicycle_on_board=True)


# The other ways in


def test_commands_and_endpoints_give_the_librarys_answers(town, tmp_path, shared_feed):
    city, ends, feed = town(), ("60.0,25.0", "A"), shared_feed(feed_tables(*TRIPS, stops=STOPS))
    client, sources = create_app(city).test_client(), ("--feed", feed, "--streets", tmp_path / "map.osm")
    for name in ("cycle", "drive"):
        expected = getattr(city, name)(*ends).to_dict()
        assert expected["distance"] == 3000
        assert json.loads(planner(name, *ends, *sources, "--json").stdout) == expected
        assert client.get(f"/api/{name}?from={ends[0]}&to=A").json == expected
    assert planner("drive", "A", "B", *sources).exit_code == 1
    printed = planner("route", ends[0], "B", *sources, "--depart", MORNING, "--first", "bicycle").stdout
    assert "cycle 3.0 km, 11 min" in printed


@pytest.mark.parametrize(
    ("options", "reached", "missed"),
    [
        ({"first": "bicycle", "modes": "none"}, 5900, 6200),
        ({"first": "car", "modes": "none"}, 8200, 8500),
        ({"first": "shared", "modes": "none"}, 4100, 4400),  # to the dock, and on by foot
    ],
)
def test_an_isochrone_follows_the_street_mode(town, options, reached, missed):
    city = town(system=[dock("home", 0), dock("far", 4000)])
    (area,) = city.reach(HOME, depart=MORNING, minutes=20, **options).to_geojson()["features"]
    shape = shapely.geometry.shape(area["geometry"])
    assert [shape.contains(shapely.Point(at(east, 0)[::-1])) for east in (reached, missed)] == [True, False]


def test_reach_counts_the_fewer_transfers_where_a_street_ride_ties(town):
    stops = {"A": stop_at(0, 9000), "X": stop_at(0, 5000), "Y": stop_at(0, 0), "Z": stop_at(998, 0)}
    trips = "1: A 8:00, Y 8:10", "2: A 8:00, X 8:05", "3: X 8:08, Z 8:14:20"  # cycling from Y to Z takes 260 s
    city, asked = town(trips=trips, stops=stops), {"depart": "2026-03-04T08:00", "last": "bicycle"}
    journey = first_journey(city, "A", "Z", **asked)
    (reached,) = (each for each in city.reach("A", **asked).stops if each.stop.stop_id == "Z")
    assert (reached.travel_time, reached.transfers) == (journey.duration, journey.transfers) == (860, 0)


def test_access_gives_baselines_without_transit_on_any_day(town):
    city, places = town(), [at(east, 0) for east in (1000, 4000, 8000, 12_000)]
    asked = {"minutes": 20, "modes": "none", "depart": datetime(2030, 1, 1)}
    counts = [city.access([HOME], places, first=first, **asked).iloc[0, 1] for first in ("walk", "bicycle", "car")]
    assert counts == [1, 2, 3]


@pytest.mark.parametrize("name", ["newport-wales", "porto-alegre-eptc", "tampere"])
def test_real_cycles_and_drives(name, real_feed):
    """Valhalla and OSRM agree on the metres of these rides, and each gives its own seconds."""
    city = Planner.open(real_feed(name), streets=SHARED / "walking" / f"{name}.osm.pbf")
    rides = json.loads((SHARED / "modes" / f"{name}.json").read_text())
    for find, expected in ((city.cycle, rides["cycles"]), (city.drive, rides["drives"])):
        close = [
            abs(ours.distance - ride["metres"]) <= 0.1 * ride["metres"] + 30
            and 0.7 * min(ride["seconds"]) <= ours.duration <= 1.3 * max(ride["seconds"])
            for ride in expected
            for ours in [find(ride["from"], ride["to"])]
        ]
        assert sum(close) >= 0.92 * len(expected)
