"""The first and the last journey of a rider's day."""

import random
from datetime import date, datetime, timedelta
from itertools import pairwise

import pytest

from planner import InputError, Planner
from planner.base.clock import local
from planner.options import Options
from tests.reference.tables import write
from tests.support import feed_tables, planner, write_feed
from tests.test_on_demand import HOME, SHOP, with_van, zones
from tests.test_on_demand import ZONE as ON_DEMAND_ZONE

FRIDAY = "2026-03-06"
ZONE = "Europe/Helsinki"
both_lists = pytest.mark.parametrize("prefer", ["fastest", "best"])
DAILY = [f"1: A {hour}:40, B {hour}:50" for hour in (5, 6, 12, 23, 24)]


@pytest.fixture
def city(shared_feed):
    return lambda *trips, **more: Planner.open(shared_feed(feed_tables(*trips, **more)))


def departures(result):
    return [f"{journey.departure:%a %H:%M}" for journey in result.journeys]


@both_lists
def test_the_day_runs_past_midnight(city, prefer):
    town = city(*DAILY)
    first = town.route("A", "B", first_on=FRIDAY, count=2, prefer=prefer)
    last = town.route("A", "B", last_on=FRIDAY, count=20, prefer=prefer)
    assert departures(first) == ["Fri 05:40", "Fri 06:40"]
    assert departures(last) == ["Sat 00:40", "Fri 23:40", "Fri 12:40", "Fri 06:40", "Fri 05:40"]
    assert (first.journeys[0].labels, last.journeys[0].labels) == (["first"], ["last"])
    assert (first.to_dict()["first_on"], last.to_dict()["last_on"]) == (FRIDAY, FRIDAY)


@both_lists
def test_the_first_leaves_as_late_as_it_can(city, prefer):
    town = city("1: A 3:10, B 3:20", "1: A 5:10, B 5:20", "2: B 5:30, C 5:40")
    assert departures(town.route("A", "C", first_on=FRIDAY, prefer=prefer)) == ["Fri 05:10"]


@both_lists
def test_a_slow_journey_can_be_the_first(city, prefer):
    town = city("slow: A 7:00, B 13:00", "quick: A 14:00, B 14:30")
    assert departures(town.route("A", "B", first_on=FRIDAY, count=3, prefer=prefer)) == ["Fri 07:00", "Fri 14:00"]


@both_lists
@pytest.mark.parametrize(
    ("late_trips", "last"),
    [
        (["1: A 23:00, B 23:10", "2: B 5:00, C 5:10"], "Fri 08:00"),
        (["1: A 25:50, B 26:00", "2: B 26:55, C 27:05"], "Sat 01:50"),
        (["1: A 22:00, B 30:00", "2: B 33:00, C 34:00"], "Fri 08:00"),
        (["1: A 12:00, B 12:10", "2: B 18:00, C 18:10"], "Fri 12:00"),
        (["3: A 22:00, C 30:00"], "Fri 22:00"),
    ],
    ids=["wait for the morning", "hourly night bus", "beaten by the next day's", "long wait by day", "night on board"],
)
def test_the_last_does_not_wait_through_the_night(city, prefer, late_trips, last):
    town = city("1: A 8:00, B 8:10", "2: B 8:20, C 8:30", *late_trips)
    assert departures(town.route("A", "C", last_on=FRIDAY, prefer=prefer)) == [last]


def test_a_stay_at_a_via_place_is_not_a_wait(city):
    town = city("1: A 23:00, B 23:10", "2: B 5:00, C 5:10")
    assert departures(town.route("A", "C", last_on=FRIDAY, via="B", via_stay=5 * 3600)) == ["Fri 23:00"]
    reason = town.route("A", "C", last_on=FRIDAY).reason
    assert "wait through the night" in reason.message
    assert reason.fix == {"last_on": None, "depart": f"{FRIDAY}T23:00+02:00"}


@both_lists
def test_a_walk_is_never_the_answer(city, prefer):
    town = city("1: A 8:00, B 8:10", stops={"B": {"stop_lat": "60.002"}})
    for name in ("first_on", "last_on"):
        result = town.route("A", "B", prefer=prefer, **{name: FRIDAY})
        assert departures(result) == ["Fri 08:00"] and result.walk.duration < 600
        assert town.route("A", "A", prefer=prefer, **{name: FRIDAY}).journeys == []


@both_lists
def test_pages_go_on_in_both_directions(city, prefer):
    town, asked = city(*DAILY), {"last_on": FRIDAY, "count": 2, "prefer": prefer}
    last = town.route("A", "B", **asked)
    assert departures(town.route("A", "B", cursor=last.earlier, **asked)) == ["Fri 06:40", "Fri 12:40"]
    later = town.route("A", "B", cursor=last.later, **asked)
    assert departures(later) == ["Sat 05:40", "Sat 06:40"] and "last journey" not in str(later)
    assert departures(town.route("A", "B", cursor=last.later, last_on="friday", prefer=prefer)) == ["Sat 05:40"]
    first = town.route("A", "B", first_on=FRIDAY, prefer=prefer)
    assert departures(town.route("A", "B", cursor=first.earlier, first_on=FRIDAY, prefer=prefer)) == ["Fri 00:40"]
    with pytest.raises(InputError, match=f"The cursor belongs to last_on {FRIDAY}"):
        town.route("A", "B", cursor=last.later, last_on="2026-03-07")


def test_a_day_with_no_journey_says_why(city):
    calendar = [feed_tables(*DAILY)["calendar"][0] | {"sunday": "0"}]
    town = city("1: A 8:00, B 8:10", "2: B 8:20, C 8:30", calendar=calendar)
    sunday = town.route("A", "B", last_on="2026-03-08")
    assert sunday.reason.fix == {"last_on": "2026-03-09"}
    assert "last journey on Sun 8 Mar 2026" in str(sunday) and "None leaves on that day" in str(sunday)
    assert town.route("A", "C", first_on=FRIDAY, max_transfers=0).reason.fix == {"max_transfers": 1}
    outside = town.route("A", "B", first_on="2030-01-01").reason
    assert outside.code == "outside_service_period"
    assert town.route("A", "B", **outside.fix).journeys


@pytest.mark.parametrize("saturday", ["2026-03-28", "2026-10-24"])
def test_the_clocks_may_change_in_the_night(city, saturday):
    town = city("1: A 26:50, B 26:55", "1: A 12:00, B 12:05")
    assert departures(town.route("A", "B", last_on=saturday)) == ["Sun 02:50"]


@both_lists
def test_a_flexible_ride_leaves_at_either_end_of_its_hours(tmp_path, prefer):
    folder = write(with_van(), tmp_path)
    (folder / "locations.geojson").write_text(zones(east=ON_DEMAND_ZONE))
    town, asked = Planner.open(folder), {"on_demand": True, "prefer": prefer}
    assert departures(town.route(HOME, SHOP, first_on=FRIDAY, **asked)) == ["Fri 09:00"]
    last = town.route(HOME, SHOP, last_on=FRIDAY, **asked).journeys[0]
    at_that_time = town.route(HOME, SHOP, depart=last.departure, **asked).journeys[0]
    too_late = town.route(HOME, SHOP, depart=last.departure + timedelta(seconds=1), **asked).journeys[0]
    assert at_that_time.departure == last.departure
    assert (f"{last.departure:%a %H}", f"{too_late.departure:%a %H}") == ("Fri 14", "Sat 09")


def test_a_cursor_for_tomorrow_holds_when_the_clocks_change():
    options, zone = Options(last_on="tomorrow"), "America/New_York"
    instant = options.instant(zone, now=datetime.fromisoformat("2026-03-07T12:00-05:00"))
    assert options.instant_of_cursor(instant, False, zone) == instant


def test_today_in_the_small_hours():
    now = datetime.fromisoformat("2027-01-09T00:30+02:00")

    def day(**options):
        return local(Options(**options).instant(ZONE, now), ZONE).date()

    assert day(last_on="today") == day(last_on="tonight") == day(last_on="friday") == date(2027, 1, 8)
    assert day(first_on="today") == date(2027, 1, 9)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"first_on": FRIDAY, "last_on": FRIDAY}, "only one of first_on and last_on"),
        ({"depart": "08:00", "last_on": FRIDAY}, "only one of depart and last_on"),
        ({"arrive_by": "08:00", "first_on": FRIDAY}, "only one of arrive_by and first_on"),
        ({"last_on": FRIDAY, "modes": "none"}, "modes=none"),
        ({"last_on": "8.01"}, "is not a day"),
        ({"last_on": "friday 8am"}, "is not a day"),
        ({"last_on": "9999-12-31"}, "The year must be"),
    ],
)
def test_refusals(city, options, cause):
    with pytest.raises(InputError, match=cause):
        city(*DAILY).route("A", "B", **options)


def test_the_command(tmp_path):
    printed = planner("route", "A", "B", "--feed", write_feed(tmp_path, *DAILY), "--first-on", "6 March 2026").stdout
    assert printed.startswith("Stop A to Stop B, first journey on Fri 6 Mar 2026\n\n05:40 - 05:50")


def waits_through_the_night(journey):
    for before, leg in pairwise(journey.legs):
        minutes = int((leg.departure - before.arrival).total_seconds() // 60)
        if minutes > 60 and any(2 <= (before.arrival + timedelta(minutes=n)).hour < 5 for n in range(minutes)):
            return True
    return False


@pytest.mark.parametrize("seed", range(8))
def test_against_a_sweep_of_ordinary_questions(city, seed):
    chance, trips = random.Random(seed), []
    for line, (one, other) in enumerate(["AB", "BC", "CD", "AC", "BD"]):
        for start in chance.sample(range(28 * 60), chance.randint(1, 5)):
            end = start + chance.randint(5, 120)
            trips.append(f"{line}: {one} {start // 60}:{start % 60:02}, {other} {end // 60}:{end % 60:02}")
    town, swept = city(*trips), []
    ready = datetime.fromisoformat(f"{FRIDAY}T03:00+02:00")
    day_end = ready + timedelta(days=1)
    while (journey := town.route("A", "D", depart=ready).journeys[0]).departure < day_end:
        swept.append(journey)
        ready = journey.departure + timedelta(seconds=1)
    first, last = (town.route("A", "D", count=20, **{name: FRIDAY}).journeys for name in ("first_on", "last_on"))
    assert [each.departure for each in first] == [each.departure for each in swept]
    assert [each.departure for each in last] == [
        each.departure for each in reversed(swept) if not waits_through_the_night(each)
    ]
