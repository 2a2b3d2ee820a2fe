"""The fastest journey by vehicle, in three passes of the compiled A*.

The fastest journey arrives first, then has the fewest transfers, then leaves last. One search under all three orders
would keep many labels at each stop. Three plain ones are quicker: each keeps to what the last found useful.
"""

from typing import NamedTuple

from planner.kernels.labels import ORIGIN, UNCOUNTED, Label, origin_label
from planner.kernels.network import NEVER
from planner.routing.engine import Engine, engines
from planner.routing.front import Front
from planner.routing.paths import ends_a_ride, read_plan
from planner.routing.plan import Plan
from planner.routing.query import Query
from planner.timetable.daytime import FIRST_HORIZON


class Outcome(NamedTuple):
    """The time at one end of a journey, and its transfers."""

    time: int
    transfers: int


def horizons(start: int, limit: int) -> list[int]:
    """A search that knows that it ends soon ignores the runs of other days, and may have tighter bounds."""
    return sorted({min(start + FIRST_HORIZON * 3600, limit), limit})


def fastest_plan(query: Query, front: Front, limit: int) -> Plan | None:
    """The fastest journey with a ride that the front leaves unbeaten and that ends by `limit`."""
    with engines() as (ahead, back):
        arrival = _earliest_arrival(ahead, query, front, limit)
        if arrival is None:
            return None
        departure = _latest_departure(back, query, front, arrival, guide=ahead)
        assert departure is not None
        goal = _most_comfortable(ahead, query, departure, arrival.time, guide=back)
        return read_plan(query, query.ahead, ahead.path(goal))


def search_everywhere(engine: Engine, query: Query, limit: int) -> None:
    """A first pass for any destination."""
    space = query.ahead._replace(last_walks=query.ahead.last_walks[:0], has_goal=False)
    start = origin_label(0, query.max_transfers)
    engine.search(space, [start], limit, query.effort, query.max_transfers)


def plan_ending_at(query: Query, end: int, guide: Engine) -> Plan | None:
    """The fastest journey with a ride, if none ends earlier than this. `guide` has searched everywhere."""
    with engines() as (ahead, back):
        front = Front.starting(0, query.max_transfers)
        departure = _latest_departure(back, query, front, Outcome(end, query.max_transfers), guide)
        if departure is None:
            return None
        return read_plan(query, query.ahead, ahead.path(_most_comfortable(ahead, query, departure, end, guide=back)))


def earliest_arrival(query: Query, start: int, limit: int) -> int | None:
    """By vehicle, and just its time."""
    with engines() as (engine, _):
        arrival = _earliest_arrival(engine, query, Front.starting(start, query.max_transfers), limit)
    return arrival.time if arrival else None


def _earliest_arrival(engine: Engine, query: Query, front: Front, limit: int) -> Outcome | None:
    """The first pass. Its transfers are enough for that arrival, but may not be the fewest."""
    # A search has one limit on transfers. If that is 3, a corner that allows only 1 starts as if it had made 2.
    most = max((corner.transfers for corner in front.corners if corner.transfers < NEVER), default=NEVER)
    starts = [
        Label(ORIGIN, corner.time, UNCOUNTED if corner.transfers == NEVER else most - corner.transfers)
        for corner in front.corners
    ]
    for horizon in horizons(front.latest.time, limit):
        space = query.ahead_between(front.earliest.time, horizon)
        if goals := engine.search(space, starts, horizon, query.effort, most):
            goal = min(goals, key=lambda goal: (goal.time, goal.transfers))
            rides = [label for label in engine.path(goal) if ends_a_ride(label)]
            return Outcome(goal.time, len(rides) - 1)
    return None


def _latest_departure(engine: Engine, query: Query, front: Front, arrival: Outcome, guide: Engine) -> Outcome | None:
    """The second pass runs back from the arrival, for the fewest transfers and with them the latest departure."""
    goals = engine.search(
        query.back,
        [Label(ORIGIN, -arrival.time, 0)],
        -front.earliest.time,
        query.effort,
        arrival.transfers,
        earliest_only=False,
        guide=guide.as_guide(),
    )
    departures = [Outcome(-goal.time, goal.transfers) for goal in goals]
    unbeaten = [each for each in departures if front.allows(each.time, each.transfers)]
    return min(unbeaten, key=lambda each: each.transfers, default=None)


def _most_comfortable(engine: Engine, query: Query, departure: Outcome, arrival: int, guide: Engine) -> Label:
    """The third pass settles ties: the least walking, then the safest change, then the least time on board."""
    goals = engine.search(
        query.ahead,
        [Label(ORIGIN, departure.time, 0)],
        arrival,
        query.effort,
        departure.transfers,
        comfort=True,
        guide=guide.as_guide(departure.transfers),
    )
    return min(goals, key=lambda goal: (goal.walk, -goal.spare, goal.aboard))


def earliest_arrivals(query: Query, front: Front, limit: int) -> list[Outcome]:
    """Among them is the earliest for each number of transfers."""
    goals = []
    with engines() as (engine, _):
        for corner in front.corners:
            starts = [Label(ORIGIN, corner.time, 0)]
            goals += engine.search(query.ahead, starts, limit, query.effort, corner.transfers, earliest_only=False)
    return [Outcome(goal.time, goal.transfers) for goal in goals]
