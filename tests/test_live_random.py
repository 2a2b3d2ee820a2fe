"""Random live data of every kind gives the answers of a feed that is rewritten to say the same."""

from datetime import UTC, datetime, timedelta
from random import Random

import pytest

from planner import Planner
from tests.lists import check_best
from tests.live import message
from tests.reference.live import Disturbance, with_unused_stops
from tests.reference.random_feeds import point_near, random_feed, random_options
from tests.reference.tables import write
from tests.support import seeds


def moment(instant):
    return datetime.fromtimestamp(instant, UTC).isoformat()


def open_disturbed(live, folder, **more):
    content = message(*live.updates, alerts=live.alerts, detours=live.detours, timestamp=live.now)
    (folder / "live.pb").write_bytes(content)
    return Planner.open(write(live.tables, folder / "disturbed"), realtime=folder / "live.pb", **more)


def queries(live, rng):
    """Along changed runs and over their seats, both ways in time; and from those to anywhere."""
    changed = [run for run in live.runs if not run.timetabled or live.closed(run)[0] != run.timetabled.calls]
    seated = [run for run in changed if run.onward]
    for run in [*rng.sample(changed, min(len(changed), 14)), *rng.sample(seated, min(len(seated), 6))]:
        first, last = rng.choice(run.calls[:-1]), rng.choice(run.onward or [run]).calls[-1]
        elsewhere = rng.choice(live.platforms)
        point = point_near(live.timetable.stops, last.stop, rng)
        options = (random_options(live.tables, rng) if rng.random() < 0.4 else {}) | {"within": rng.choice((3, 6, 30))}
        ends = rng.choice((last.stop, last.stop, elsewhere, point))
        yield first.stop, ends, options | {"depart": moment(first.departure - rng.choice((0, 900)))}
        starts = rng.choice((first.stop, elsewhere))
        yield starts, last.stop, options | {"arrive_by": moment(last.arrival + rng.choice((0, 2400)))}


@pytest.mark.parametrize("seed", seeds(300, 15))
def test_live_routing_equals_routing_on_a_rewritten_feed(seed, tmp_path, monkeypatch):
    monkeypatch.setattr("planner.timetable.build.bounds.FEWEST_STOP_GROUPS", 0)
    live = Disturbance(with_unused_stops(random_feed(seed), seed), seed)
    city, reference = open_disturbed(live, tmp_path), live.rewritten()
    about = city.current(0).live.about
    assert (about["matched"], about["unmatched"], about["not_applied"]) == (len(live.updates), {}, {})
    for number, (origin, destination, options) in enumerate(queries(live, Random(seed))):
        asked = origin, destination, options
        expected = reference.pareto_optimal(origin, destination, **options)[:2]
        journeys = city.route(origin, destination, count=2, **options).journeys
        assert [(each.departure, each.arrival, each.transfers) for each in journeys] == expected, asked
        if number % 5 == 0:
            check_best(city, reference, origin, destination, **options | {"within": min(options["within"], 6)})
        if "depart" in options and destination in live.platforms:
            rules = {name: value for name, value in options.items() if name != "within"}
            reached = city.reach(origin, minutes=180, **rules).listed().stops
            latest = datetime.fromisoformat(options["depart"]) + timedelta(hours=3)
            arrivals = [arrival for _, arrival, _ in expected[:1] if arrival <= latest]
            assert [each.arrival for each in reached if each.stop_id == destination] == arrivals, asked
