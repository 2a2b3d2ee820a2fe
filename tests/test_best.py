"""The best journey: exact against the reference, and the options round it."""

import json
from functools import partial
from statistics import mean

import pytest

from planner import InputError, Planner
from planner.options import Options
from planner.routing.burden import burden
from planner.routing.pages import find_page
from planner.routing.via import best_ride
from tests.conftest import SHARED
from tests.maps import at, stop_at
from tests.reference.best import Weights, least_burden
from tests.reference.brute import Reference
from tests.reference.random_feeds import random_feed, random_queries
from tests.reference.tables import write
from tests.support import feed_tables, write_feed

TASTES = [
    ({}, Weights()),
    ({"less_walking": True}, Weights(walking=30)),
    ({"fewer_changes": True}, Weights(boarding=9000)),
]


@pytest.mark.parametrize("seed", range(40))
def test_the_best_equals_the_reference_on_random_feeds(seed, tmp_path):
    tables = random_feed(seed)
    city, reference = Planner.open(write(tables, tmp_path)), Reference(tables)
    for number, (origin, destination, options) in enumerate(random_queries(tables, seed, 24)):
        taste, weights = TASTES[max(number % 6 - 3, 0)]
        asked = options | taste | {"prefer": "best", "count": 1 + number % 4}
        query = city.query(origin, destination, Options.parse(asked))
        found = [(burden(query, plan), plan.departure, plan.arrival, plan.transfers) for plan in find_page(query).plans]
        expected = least_burden(reference, origin, destination, weights, **options)
        assert found[:1] == [expected] * bool(expected), (origin, destination, asked)

        journeys = city.route(origin, destination, **asked).journeys
        far = max(options.get("max_walk", 400), options.get("max_access", 1000))
        for journey in journeys:
            reference.check(journey.to_dict(), origin, destination, **options | {"max_walk": far})
        if asked["count"] > 2 and (fastest := reference.fastest(origin, destination, **options)):
            (labelled,) = [journey for journey in journeys if "fastest" in journey.labels]
            assert labelled.arrival <= fastest[1] if "depart" in options else labelled.departure >= fastest[0]


def ways(result):
    return [" ".join(leg.line or "walk" for leg in journey.legs) for journey in result.journeys]


def clock(moment):
    return f"{moment:%H:%M}"


def best(city, origin="A", destination="C", **options):
    when = {} if {"arrive_by", "cursor"} & set(options) else {"depart": "2026-03-04T07:55"}
    return city.route(origin, destination, **{"prefer": "best", "count": 3} | when | options)


def test_a_change_that_gains_little_is_the_fastest_and_not_the_best(tmp_path):
    city = Planner.open(write_feed(tmp_path, "1: A 8:00, B 8:10, C 8:22", "2: B 8:11:10, C 8:20"))
    result = best(city)
    assert ways(result) == ["1", "1 2"]
    assert [journey.labels for journey in result.journeys] == [["best"], ["fastest"]]
    said = "Arrives 2 min sooner, but with 1 transfer more and only 10 s to spare at a change."
    assert result.journeys[1].remark == said and said in str(result)
    assert ways(city.route("A", "C", depart="2026-03-04T07:55")) == ["1 2"]


def test_a_minute_later_and_far_less_on_foot_is_found(tmp_path):
    stops = {"A": stop_at(0, 0), "B": stop_at(0, 5000), "C": stop_at(0, 5600)}
    city = Planner.open(write_feed(tmp_path, "1: A 8:00, B 8:10", "2: A 8:00, C 8:21", stops=stops))
    result = best(city, destination=at(0, 5600))
    assert (ways(result), result.journeys[1].labels) == (["2 walk", "1 walk"], ["fastest"])


def test_settings_for_fewer_changes_and_less_walking(tmp_path):
    stops = {"A": stop_at(0, 0), "N": stop_at(300, 0), "B": stop_at(0, 4000), "C": stop_at(0, 9000)}
    trips = "1: A 8:00, B 8:05", "2: B 8:08, C 8:15", "3: N 8:01, C 8:20", "4: A 8:00, C 8:40"
    city = Planner.open(write_feed(tmp_path, *trips, stops=stops))
    assert ways(best(city))[0] == "1 2"
    assert ways(best(city, fewer_changes=True))[0] == "walk 3"
    assert ways(best(city, fewer_changes=True, less_walking=True))[0] == "1 2"
    with pytest.raises(InputError, match="weigh the best"):
        best(city, prefer="fastest", less_walking=True)


def test_a_long_first_walk_from_a_stop_comes_with_a_way_by_the_nearest(tmp_path):
    stops = {"A": stop_at(0, 0), "S": stop_at(590, 0), "C": stop_at(0, 9000)}
    city = Planner.open(write_feed(tmp_path, "R: S 8:06, C 8:15", "1: A 8:30, C 9:30", stops=stops))
    assert ways(best(city, count=2)) == ["walk R", "1"]


def test_where_walking_wins_it_comes_first(tmp_path):
    stops = {"A": stop_at(0, 0), "C": stop_at(0, 300)}
    assert ways(best(Planner.open(write_feed(tmp_path, "1: A 7:59, C 8:00", stops=stops)))) == ["walk", "1"]


@pytest.fixture(scope="module")
def metro(tmp_path_factory):
    """M1 and M2 take turns every five minutes, and a slow bus runs once."""
    trips = [f"M{1 + n % 2}: A 8:{5 * n:02}, B 8:{5 * n + 4:02}, C 8:{5 * n + 9:02}" for n in range(10)]
    return Planner.open(write_feed(tmp_path_factory.mktemp("feed"), *trips, "7: A 8:01, C 8:17"))


def test_later_departures_and_lines_that_share_a_stretch_fold_under_one_option(metro):
    result = best(metro)
    assert ways(result) == ["M1", "7"]
    first = result.journeys[0]
    assert first.legs[0].other_lines == ["M2"]
    assert [(clock(each.departure), each.lines) for each in first.also] == [("08:05", ["M2"]), ("08:10", ["M1"])]
    assert "(or M2)" in str(result) and "Also at 08:05 (M2) and 08:10." in str(result)
    backward = best(metro, arrive_by="2026-03-04T08:30").journeys[0]
    assert [clock(each.departure) for each in (backward, *backward.also)] == ["08:20", "08:15", "08:10"]


@pytest.mark.parametrize("when", ["depart", "arrive_by"])
@pytest.mark.parametrize("via", [[], ["B"]])
def test_pages_give_each_departure_once(metro, when, via):
    rules = {"via": via, "within": 2, "avoid_lines": ["7"]}
    first = metro.route("A", "C", prefer="best", count=3, **{when: "2026-03-04T08:22"}, **rules)
    results = [first]
    for side in ("earlier", "later"):
        result = first
        while result.journeys and getattr(result, side):
            results.append(result := best(metro, cursor=getattr(result, side), **rules))
    listed = [each for result in results for journey in result.journeys for each in (journey, *journey.also)]
    assert sorted(clock(each.departure) for each in listed) == [f"08:{5 * n:02}" for n in range(10)]


@pytest.mark.parametrize("prefer", ["fastest", "best"])
@pytest.mark.parametrize("when", [{"depart": "2026-03-04T07:55"}, {"arrive_by": "2026-03-04T09:00"}])
def test_a_via_with_no_stay_is_ridden_through(prefer, when, tmp_path):
    tables = feed_tables("1: A 8:00, B 8:10, C 8:15, D 8:20", "2: A 8:01, B 8:05", "3: A 8:02, D 8:12")
    tables["stop_times"][2] |= {"pickup_type": "1", "drop_off_type": "1"}
    city = Planner.open(write(tables, tmp_path))
    result = city.route("A", "D", via=["B", "C"], prefer=prefer, max_transfers=0, **when)
    (leg,) = result.journeys[0].legs
    assert (leg.line, leg.via, [stop.stop_id for stop in leg.via_stops]) == ("1", True, ["B", "C"])
    assert "stay on board through Stop B" in str(result)
    assert not city.route("A", "D", via=["C", "B"], prefer=prefer, within=3, **when).journeys
    stayed = city.route("A", "D", via=["B"], via_stay=120, prefer=prefer, **when)
    assert ways(stayed) == ["2 1"]


@pytest.mark.parametrize("when", [{"depart": "2026-03-04T07:55"}, {"arrive_by": "2026-03-04T09:00"}])
@pytest.mark.parametrize("metres", [-200, 5200])
def test_a_via_on_the_first_or_last_walk_costs_no_time_for_a_change(metres, when, tmp_path):
    stops = {"A": stop_at(0, 0), "C": stop_at(0, 5000)}
    city = Planner.open(write_feed(tmp_path, "1: A 8:10, C 8:20", stops=stops))
    ask = partial(city.route, at(0, -400), at(0, 5400), via=[at(0, metres)], **when)
    assert ask(prefer="best").journeys[0].legs == ask().journeys[0].legs


def test_the_page_after_a_walk_has_the_slow_ride_that_left_meanwhile(tmp_path):
    stops = {"A": stop_at(0, 0), "C": stop_at(0, 300)}
    city = Planner.open(write_feed(tmp_path, "1: A 8:20, C 8:50", stops=stops))
    first = best(city, within=3)
    assert (ways(first), ways(best(city, within=3, cursor=first.later))) == (["walk"], ["1"])


@pytest.mark.parametrize("when", ["depart", "arrive_by"])
@pytest.mark.parametrize("via", [[], ["B"]])
@pytest.mark.parametrize(("giver", "taker"), [("fastest", "best"), ("best", "fastest")])
def test_a_cursor_of_one_preference_leads_the_other_to_the_next_departure(metro, when, via, giver, taker):
    ask = partial(metro.route, "A", "C", via=via, within=2, avoid_lines=["7"])
    first = ask(prefer=giver, **{when: "2026-03-04T08:20" if when == "depart" else "2026-03-04T08:29"})
    around = [ask(prefer=taker, cursor=first.earlier), first, ask(prefer=taker, cursor=first.later)]
    assert [clock(result.journeys[0].departure) for result in around] == ["08:15", "08:20", "08:25"]


@pytest.mark.parametrize("via", ["S100", "S085"])
def test_a_via_at_an_end_adds_no_idle_time(via, sample):
    rules = {"via": [via], "count": 5}
    first = sample.route("S100", "S085", prefer="best", depart="2027-01-13T17:35", **rules)
    for journey in first.journeys + best(sample, "S100", "S085", cursor=first.earlier, **rules).journeys:
        assert (journey.departure, journey.arrival) == (journey.legs[0].departure, journey.legs[-1].arrival)


def test_a_page_by_way_of_a_place_searches_for_each_option_once(tmp_path, monkeypatch):
    trips = "1: A 8:00, B 8:10, C 8:20", "2: A 8:00, B 8:25, C 8:50"  # the second is far worse, but the first runs once
    city, searched = Planner.open(write_feed(tmp_path, *trips)), []

    def noted(query, start, most):
        if not len(query.ahead.usable):  # else it is for an option's later departures
            searched.append(tuple(query.ahead.rules.vehicles.line_allowed))
        return best_ride(query, start, most)

    monkeypatch.setattr("planner.routing.via.best_ride", noted)
    assert ways(best(city, via=["B"])) == ["1", "2"]
    assert len(searched) == len(set(searched)) == 3


def test_a_trolleybus_is_told_from_the_bus_of_its_number(tmp_path):
    tables = feed_tables("5: A 8:00, C 8:10", "T: A 8:05, C 8:15")
    tables["routes"][1] |= {"route_short_name": "5", "route_type": "11"}
    city = Planner.open(write(tables, tmp_path))
    assert best(city).journeys[0].legs[0].other_lines == ["trolleybus 5"]
    assert best(city, arrive_by="2026-03-04T08:15").journeys[0].legs[0].other_lines == ["bus 5"]


def test_a_line_of_another_mode_is_named_with_it(tmp_path):
    tables = feed_tables("71: A 8:00, C 8:10", "6: A 8:05, C 8:15")
    tables["routes"][1] |= {"route_type": "0"}
    assert best(Planner.open(write(tables, tmp_path))).journeys[0].legs[0].other_lines == ["tram 6"]


def test_later_departures_keep_to_the_way_though_a_walk_could_replace_its_first_ride(tmp_path):
    feeder = [f"1: A 8:{minute:02}, B 8:{minute + 1:02}" for minute in (0, 20, 40)]
    onward = [f"2: B 8:{minute:02}, C 8:{minute + 10:02}" for minute in (4, 24, 44)]
    stops = {"A": stop_at(0, 0), "B": stop_at(800, 0), "C": stop_at(9000, 0)}
    first = best(Planner.open(write_feed(tmp_path, *feeder, *onward, stops=stops))).journeys[0]
    assert [leg.line for leg in first.legs] == ["1", "2"]
    assert [(clock(each.departure), each.lines) for each in first.also] == [
        ("08:20", ["1", "2"]),
        ("08:40", ["1", "2"]),
    ]


def test_a_walk_alone_says_when_the_timetable_has_ended(tmp_path):
    city = Planner.open(write_feed(tmp_path, "1: A 8:00, B 8:01", stops={"A": stop_at(0, 0), "B": stop_at(331, 0)}))
    result = city.route("A", "B", depart="2027-03-04T08:00")
    assert ways(result) == ["walk"]
    assert result.cautions == [city.route("A", "B", depart="2027-03-04T08:00", max_walk=0).reason.message]
    assert "6 min, on foot" in str(result) and "5 min" not in str(result)
    assert city.route("A", "B", depart="2026-03-04T09:00").cautions == []


def test_first_options_on_helsinki_are_ones_that_a_rider_would_take(real_feed):
    city = Planner.open(real_feed("helsinki-hsl-2022-central"))
    changing, tight, needless, lateness = 0, 0, 0, []
    for query in json.loads((SHARED / "peers" / "helsinki-queries.json").read_text())["queries"][:200]:
        ask = partial(city.route, query["from"], query["to"], depart=query["depart"])
        journeys = ask(prefer="best", count=3).journeys
        listed = [[(leg.line, leg.origin, leg.destination) for leg in each.legs if leg.run] for each in journeys]
        assert all(listed.count(way) == 1 for way in listed), query
        lateness += [(journeys[0].arrival - fastest.arrival).total_seconds() for fastest in ask().journeys]
        if journeys and (first := journeys[0]).transfers:
            changing += 1
            tight += any(leg.change and not leg.change.timed and leg.change.spare < 30 for leg in first.legs)
            simpler = ask(max_transfers=first.transfers - 1).journeys
            needless += any((other.arrival - first.arrival).total_seconds() <= 120 for other in simpler)
    assert tight <= 0.12 * changing and needless <= 0.03 * changing and mean(lateness) <= 150
