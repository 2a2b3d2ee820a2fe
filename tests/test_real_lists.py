"""Lists of best journeys on real feeds: no repeat, and next to no gap or beaten row. They are judged from outside."""

import json
from collections import Counter
from datetime import datetime, timedelta
from functools import partial
from itertools import permutations
from random import Random
from typing import NamedTuple

import pytest

from planner import Planner
from tests.conftest import SHARED
from tests.live import late, message, update


class Row(NamedTuple):
    """With `arrive_by` its times are negated, so that one set of tests serves both directions."""

    start: float
    end: float
    transfers: int
    walking: int
    spare: int
    vehicles: tuple


def row_of(journey, sign):
    times = sorted(sign * time.timestamp() for time in (journey.departure, journey.arrival))
    spares = [leg.change.spare for leg in journey.legs if leg.change and not leg.change.timed]
    walking = sum(leg.duration for leg in journey.legs if not leg.run)
    return Row(
        *times, journey.transfers, walking, min([90, *spares]), tuple(leg.run for leg in journey.legs if leg.run)
    )


def beats(one, other):
    if one.transfers > other.transfers:
        return False
    saved, delay = (other.end - other.start) - (one.end - one.start), max(one.end - other.end, 0)
    if one.start > other.start and saved >= delay + 1800:
        return True
    more_walking = 120 if one.start >= other.start + 300 else 0
    is_no_worse = one.spare >= other.spare and one.end <= other.end and one.walking <= other.walking + more_walking
    return is_no_worse and one.start >= other.start


def faults(city, origin, destination, when, time):
    """Of the first page and one on either side. A row may leave earlier than the same vehicles can still be caught,
    so what is looked for on those three may also be on the next page out.
    """
    sign, route = 1 if when == "depart" else -1, partial(city.route, origin, destination)
    first = route(prefer="best", count=5, **{when: time})
    inner, outer = [first], []
    for side in ("earlier", "later"):
        page = first
        for pages in (inner, outer):
            if cursor := getattr(page, side):
                pages.append(page := route(prefer="best", count=5, cursor=cursor))
    rows = [row_of(journey, sign) for page in inner + outer for journey in page.journeys]
    rides = [row_of(journey, sign) for page in inner for journey in page.journeys if journey.has_rides]
    found = {"repeat"} if len({row.vehicles for row in rows}) < len(rows) else set()
    if any(beats(one, other) for one, other in permutations(rides, 2)):
        found.add("beaten")
    starts = sorted({row.start for row in rides})
    for ready in (start + 1 for start in starts[:-1]):
        asked = {when: datetime.fromtimestamp(sign * ready, first.time.tzinfo)}
        best, fastest = (
            [row_of(journey, sign) for journey in route(prefer=prefer, **asked).journeys]
            for prefer in ("best", "fastest")
        )
        # The list has the best journey's vehicles once, though this rider may have to board them elsewhere.
        for wanted, offered in [(each, rows) for each in best] + [(each, rows + best) for each in fastest]:
            if wanted.vehicles and wanted.start < starts[-1] and not is_offered(wanted, ready, offered):
                found.add("gap")
    return found


def is_offered(wanted, ready, rows):
    """Or a row does as well for the rider who is ready then. The walk all the way can start at any time."""
    return any(
        row.vehicles == wanted.vehicles
        or (row.vehicles and row.start >= ready and (row.end <= wanted.end + 180 or beats(row, wanted)))
        or (not row.vehicles and row.walking <= wanted.walking)
        for row in rows
    )


def count_faults(city, queries):
    found = Counter()
    for number, query in enumerate(queries):
        found.update(faults(city, query["from"], query["to"], ("depart", "arrive_by")[number % 2], query["depart"]))
    return found


def with_delays(feed, streets, queries, folder):
    """Every other trip that these queries ride is late by up to ten minutes."""
    city, rng = Planner.open(feed, streets=streets), Random(1)
    results = [city.route(query["from"], query["to"], depart=query["depart"], count=5) for query in queries]
    rides = {leg.trip_id: leg for result in results for each in result.journeys for leg in each.legs if leg.run}
    updates = [
        update(trip, late(leg.origin.stop_id, rng.randrange(600)), start_date=f"{leg.service_date:%Y%m%d}")
        for trip, leg in list(rides.items())[::2]
    ]
    (folder / "live.pb").write_bytes(message(*updates))
    return Planner.open(feed, streets=streets, realtime=folder / "live.pb")


@pytest.mark.parametrize(
    ("name", "queries", "streets", "is_live"),
    [
        ("helsinki-hsl-2022-central", "peers/helsinki-queries.json", None, False),
        ("newport-wales", "walking/newport-wales-doors.json", "walking/newport-wales.osm.pbf", False),
        ("newport-wales", "walking/newport-wales-doors.json", "walking/newport-wales.osm.pbf", True),
    ],
)
def test_real_lists_have_no_repeat_and_few_gaps_or_beaten_rows(name, queries, streets, is_live, real_feed, tmp_path):
    feed, streets = real_feed(name), SHARED / streets if streets else "none"
    queries = json.loads((SHARED / queries).read_text())["queries"][:40]
    city = with_delays(feed, streets, queries, tmp_path) if is_live else Planner.open(feed, streets=streets)
    found = count_faults(city, queries)
    assert found["repeat"] == 0 and found["gap"] + found["beaten"] <= 0.03 * len(queries), found


def test_nobody_is_sent_to_bristol_and_back_to_cross_newport_at_night(real_feed):
    city = Planner.open(real_feed("newport-wales"), streets=SHARED / "walking" / "newport-wales.osm.pbf")
    result = city.route(
        "13 Scott Close", "119 Somerton Road", depart="2023-06-15T00:30", max_access=3000, prefer="best"
    )
    assert result.journeys[0].arrival - result.journeys[0].departure < timedelta(hours=1)
    assert result.advice == ["The last good journey of the day has gone. It left at 22:33 on Wed 14 Jun 2023."]
