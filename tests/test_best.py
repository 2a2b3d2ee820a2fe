"""The list of best journeys: a tiny timetable for each of its rules."""

import json
from functools import partial
from statistics import mean

import pytest

from planner import InputError, Planner
from tests.conftest import SHARED
from tests.lists import pages
from tests.maps import at, map_text, stop_at, way
from tests.reference.tables import write
from tests.support import feed_tables, write_feed

BOTH_WAYS = [{"depart": "2026-03-04T07:55"}, {"arrive_by": "2026-03-04T09:00"}]


def ways(result):
    return [" ".join(leg.line or "walk" for leg in journey.legs) for journey in result.journeys]


def clock(moment):
    return f"{moment:%H:%M}"


def best(city, origin="A", destination="C", **options):
    """Within a few hours, since these timetables run again the next day."""
    when = {} if {"arrive_by", "cursor"} & set(options) else {"depart": "2026-03-04T07:55"}
    return city.route(origin, destination, **{"prefer": "best", "count": 3, "within": 5} | when | options)


def test_a_change_that_gains_little_is_the_fastest_and_not_the_best(tmp_path):
    city = Planner.open(write_feed(tmp_path, "1: A 8:00, B 8:10, C 8:24", "2: B 8:11:10, C 8:20"))
    result = best(city)
    assert ways(result) == ["1", "1 2"]
    assert [journey.labels for journey in result.journeys] == [["best"], ["fastest"]]
    said = "Arrives 4 min sooner, but with 1 transfer more and only 10 s to spare at a change."
    assert result.journeys[1].remark == said and said in str(result)
    assert "[arrives first]" in str(result)
    assert ways(city.route("A", "C", depart="2026-03-04T07:55")) == ["1 2"]


@pytest.mark.parametrize(("arrival", "listed"), [("8:23:00", ["1"]), ("8:23:01", ["1", "1 2"])])
def test_the_fastest_is_listed_only_if_it_gains_over_three_minutes(arrival, listed, tmp_path):
    city = Planner.open(write_feed(tmp_path, f"1: A 8:00, B 8:10, C {arrival}", "2: B 8:11:10, C 8:20"))
    assert ways(best(city)) == listed


def test_with_arrive_by_the_fastest_is_said_to_leave_last(tmp_path):
    city = Planner.open(write_feed(tmp_path, "1: A 8:00, B 8:14, C 8:24", "2: A 8:04, B 8:12:50"))
    result = best(city, arrive_by="2026-03-04T08:30")
    assert ways(result) == ["1", "2 1"] and "[leaves last]" in str(result)


def test_rows_for_fewer_changes_and_less_walking_stand_beside_the_best(tmp_path):
    stops = {"A": stop_at(0, 0), "N": stop_at(400, 0), "B": stop_at(0, 4000), "C": stop_at(0, 9000)}
    trips = "1: N 8:07, B 8:10", "2: B 8:13, C 8:20", "3: N 8:06, C 8:31", "4: A 7:58, B 8:20", "2: B 8:23, C 8:30"
    result = best(Planner.open(write_feed(tmp_path, *trips, stops=stops)))
    assert ways(result) == ["walk 1 2", "4 2", "walk 3"]
    assert [each.labels for each in result.journeys] == [["best", "fastest"], ["least_walking"], ["fewest_transfers"]]


def test_a_bus_is_listed_once_and_at_a_stop_where_the_rider_can_still_catch_it(tmp_path):
    stops = {"A": stop_at(0, 0), "N": stop_at(0, 300), "C": stop_at(0, 9000)}
    city = Planner.open(write_feed(tmp_path, "1: A 8:00, N 8:08, C 8:30", stops=stops))
    for time, way_taken in (("07:55", "1"), ("08:01", "walk 1")):
        _, found = pages(city, "A", "C", depart=f"2026-03-04T{time}", prefer="best", within=5)
        assert [each for page in found for each in ways(page)] == [way_taken]


def test_a_journey_is_left_out_for_one_that_leaves_later_and_walks_hardly_more(tmp_path):
    stops = {"A": stop_at(0, 0), "N": stop_at(100, 0), "C": stop_at(0, 9000)}
    for leaves, listed in (("8:07", ["walk 2"]), ("8:06", ["1", "walk 2"])):
        feed = write_feed(tmp_path / leaves[-1], "1: A 8:00, C 8:30", f"2: N {leaves}, C 8:30", stops=stops)
        assert ways(best(Planner.open(feed))) == listed


def test_nobody_waits_out_the_night_to_beat_the_first_bus_by_a_little(tmp_path):
    evening = [f"{line}: A 22:{line}0, B{line} 22:{line}5" for line in range(5)]
    morning = [f"1{line}: B{line} 5:3{line}, C 5:4{line}" for line in range(5)]
    city = Planner.open(write_feed(tmp_path, *evening, *morning, "9: A 5:30, B 5:40", "8: B 5:45, C 6:00"))
    assert ways(best(city, depart="2026-03-04T21:55", within=9)) == ["9 8"]


def test_coaches_to_another_town_and_back_do_not_stand_in_for_a_short_walk(tmp_path):
    stops = {"Q": stop_at(3000, 0), "K": stop_at(3700, 0), "T": stop_at(0, 40_000), "A": stop_at(0, 0)}
    trips = "1: Q 1:40, T 2:35", "2: T 2:45, K 3:25", "3: A 6:30, K 6:40"
    (tmp_path / "map.osm").write_text(map_text(way(*((east, 0) for east in range(0, 7000, 100)))))
    city = Planner.open(write_feed(tmp_path / "feed", *trips, stops=stops), streets=tmp_path / "map.osm")
    options = {"depart": "2026-03-04T00:30", "max_access": 3100, "within": 9}
    assert ways(city.route(at(0, 0), at(6700, 0), **options)) == ["walk 1 2 walk"]
    assert ways(best(city, at(0, 0), at(6700, 0), **options)) == ["walk 3 walk"]


def test_the_result_says_when_the_last_good_journey_left(tmp_path):
    city = Planner.open(write_feed(tmp_path, "1: A 6:03, C 6:20", "1: A 12:00, C 12:17", "1: A 23:10, C 23:27"))
    gone = "The last good journey of the day has gone. It left at 23:10 on Wed 4 Mar 2026."
    advice = {
        time: best(city, depart=f"2026-03-{time}", within=24).advice
        for time in ("04T23:11", "05T00:30", "04T23:10", "04T12:01", "05T04:30")
    }
    assert advice.pop("04T23:11") == [gone, "Nothing leaves until 06:03 on Thu 5 Mar 2026."]
    assert advice.pop("05T00:30") == [gone]
    assert not any(advice.values())


def test_nothing_is_said_to_leave_before_the_first_row(tmp_path):
    trips = "1: A 6:03, C 6:24", "2: A 5:53, B 6:05", "3: B 6:06, C 6:20"
    result = best(Planner.open(write_feed(tmp_path, *trips)), depart="2026-03-04T22:00", within=10)
    assert (ways(result), result.advice) == (["1", "2 3"], ["Nothing leaves until 05:53 on Thu 5 Mar 2026."])


def test_a_change_never_has_more_to_spare_than_its_wait(tmp_path):
    stops = {"B": stop_at(0, 4000), "N": stop_at(180, 4000)}
    tables = feed_tables("1: A 8:00, B 8:10", "2: N 8:14, C 8:30", stops=stops)
    tables["transfers"] = [{"from_stop_id": "B", "to_stop_id": "N", "transfer_type": "2", "min_transfer_time": "120"}]
    _, walk, ride = best(Planner.open(write(tables, tmp_path))).journeys[0].legs
    assert ride.change.spare == (ride.departure - walk.arrival).seconds == 60


def test_a_few_minutes_later_and_far_less_on_foot_is_found(tmp_path):
    stops = {"A": stop_at(0, 0), "B": stop_at(0, 5000), "C": stop_at(0, 5600)}
    city = Planner.open(write_feed(tmp_path, "1: A 8:00, B 8:10", "2: A 8:00, C 8:24", stops=stops))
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


def test_the_first_walk_from_a_stop_may_be_as_long_as_from_a_point(tmp_path):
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


def test_each_departure_is_a_row_of_its_own(metro):
    result = best(metro)
    assert [(clock(each.departure), each.legs[0].line) for each in result.journeys] == [
        ("08:00", "M1"),
        ("08:05", "M2"),
        ("08:10", "M1"),
    ]
    assert "also" not in result.to_dict()["journeys"][0]
    backward = best(metro, arrive_by="2026-03-04T08:30")
    assert [clock(each.departure) for each in backward.journeys] == ["08:20", "08:15", "08:10"]


def test_other_lines_are_those_that_make_the_same_journey(tmp_path):
    stops = {"B": stop_at(0, 4000), "B2": stop_at(0, 4000), "A": stop_at(0, 0), "D": stop_at(0, 8000)}
    middle = "2: B 8:13, D 8:20", "3: B 8:16, D 8:24", "late: B 8:30, D 8:37", "stand: B2 8:14, D 8:22"
    feed = write_feed(tmp_path, "1: A 8:00, B 8:10", *middle, "tight: B 8:20, D 8:28", "4: D 8:30, C 8:40", stops=stops)
    rides = best(Planner.open(feed), avoid_lines=["stand"]).journeys[0].legs
    assert [sorted([leg.line, *leg.other_lines]) for leg in rides] == [["1"], ["2", "3"], ["4"]]
    for leg in best(Planner.open(feed)).journeys[0].legs:
        assert "stand" not in leg.other_lines and not (leg.line == "stand" and leg.other_lines)


@pytest.mark.parametrize("when", ["depart", "arrive_by"])
@pytest.mark.parametrize("via", [[], ["B"]])
def test_pages_give_each_departure_once(metro, when, via):
    rules = {"via": via, "within": 2, "avoid_lines": ["7"]}
    _, found = pages(metro, "A", "C", prefer="best", count=3, **{when: "2026-03-04T08:22"}, **rules)
    listed = [journey for page in found for journey in page.journeys]
    assert sorted(clock(each.departure) for each in listed) == [f"08:{5 * n:02}" for n in range(10)]


@pytest.mark.parametrize("prefer", ["fastest", "best"])
@pytest.mark.parametrize("when", BOTH_WAYS)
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


@pytest.mark.parametrize("when", BOTH_WAYS)
@pytest.mark.parametrize("metres", [-200, 5200])
def test_a_via_on_the_first_or_last_walk_costs_no_time_for_a_change(metres, when, tmp_path):
    stops = {"A": stop_at(0, 0), "C": stop_at(0, 5000)}
    city = Planner.open(write_feed(tmp_path, "1: A 8:10, C 8:20", stops=stops))
    ask = partial(city.route, at(0, -400), at(0, 5400), via=[at(0, metres)], **when)
    assert ask(prefer="best").journeys[0].legs == ask().journeys[0].legs


def test_the_walk_all_the_way_is_one_row_beside_the_rides(tmp_path):
    stops = {"A": stop_at(0, 0), "C": stop_at(0, 700)}
    city = Planner.open(
        write_feed(tmp_path, "1: A 7:30, C 7:32", "1: A 7:56, C 7:58", "1: A 8:20, C 8:50", stops=stops)
    )
    first, found = pages(city, "A", "C", depart="2026-03-04T07:55", prefer="best", within=3)
    assert ways(first) == ["1"]
    assert [each for page in found for each in ways(page)] == ["1", "walk", "1", "1"]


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


def test_a_trolleybus_is_told_from_the_bus_of_its_number(tmp_path):
    tables = feed_tables("5: A 8:00, C 8:10", "T: A 8:00, C 8:10")
    tables["routes"][1] |= {"route_short_name": "5", "route_type": "11"}
    city = Planner.open(write(tables, tmp_path))
    (leg,) = best(city).journeys[0].legs
    assert leg.other_lines == ["bus 5" if leg.submode else "trolleybus 5"]


def test_a_line_of_another_mode_is_named_with_it(tmp_path):
    tables = feed_tables("71: A 8:00, C 8:10", "6: A 8:00, C 8:10")
    tables["routes"][1] |= {"route_type": "0"}
    result = best(Planner.open(write(tables, tmp_path)))
    assert "bus 71 towards Stop C (or tram 6)" in str(result) or "tram 6 towards Stop C (or bus 71)" in str(result)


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
        listed = [[leg.run for leg in each.legs if leg.run] for each in journeys]
        assert all(listed.count(way) == 1 for way in listed), query
        lateness += [(journeys[0].arrival - fastest.arrival).total_seconds() for fastest in ask().journeys]
        if journeys and (first := journeys[0]).transfers:
            changing += 1
            tight += any(leg.change and not leg.change.timed and leg.change.spare < 30 for leg in first.legs)
            simpler = ask(max_transfers=first.transfers - 1).journeys
            needless += any((other.arrival - first.arrival).total_seconds() <= 120 for other in simpler)
    assert tight <= 0.12 * changing and needless <= 0.03 * changing and mean(lateness) <= 150


@pytest.mark.parametrize("prefer", ["best", "fastest"])
def test_a_page_that_runs_short_of_time_ends_early_and_the_next_goes_on(prefer, metro, monkeypatch):
    whole = best(metro, count=4, prefer=prefer).journeys
    with monkeypatch.context() as patch:
        patch.setattr("planner.base.effort.Effort.seconds_left", 0)
        first = best(metro, count=4, prefer=prefer)
    rest = best(metro, count=3, prefer=prefer, cursor=first.later)
    assert [each.departure for each in first.journeys + rest.journeys] == [each.departure for each in whole]


def test_the_rows_before_a_hurried_first_page_are_on_the_earlier_one(tmp_path, monkeypatch):
    city = Planner.open(write_feed(tmp_path, "1: A 8:03, C 8:24", "2: A 7:56, B 8:05", "3: B 8:06, C 8:20"))
    with monkeypatch.context() as patch:
        patch.setattr("planner.base.effort.Effort.seconds_left", 0)
        first = best(city)
    assert (ways(first), ways(best(city, cursor=first.earlier))) == (["1"], ["2 3"])
