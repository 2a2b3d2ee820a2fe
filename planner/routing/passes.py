"""The best journey, by passes of the compiled A*. Each keeps to the states that the one before found useful."""

from planner.kernels.labels import ALIGHTED, AT_LINK, ORIGIN, UNCOUNTED, Label
from planner.kernels.network import NEVER
from planner.routing.engine import Engine, engines
from planner.routing.front import Stairs, allows
from planner.routing.plan import Plan, read_plan
from planner.routing.query import Query

# Most journeys end within this, and a search that knows so ignores the runs of other days.
FIRST_HORIZON = 4 * 3600


def horizons(start: int, limit: int) -> list[int]:
    return sorted({min(start + FIRST_HORIZON, limit), limit})


def best_plan(query: Query, stairs: Stairs, limit: int) -> Plan | None:
    """The best journey with a ride that the stairs allow and that ends by `limit`."""
    bounds = query.bounds
    with engines() as (one, other):
        first = _earliest(one, query, stairs, limit)
        if first is None:
            return None
        rides = sum(label.kind in (ALIGHTED, AT_LINK) for label in one.path(first))

        # Back from there: the fewest transfers, and with them the latest departure.
        end = Label(ORIGIN, -first.time, 0)
        goals = other.search(query.back, bounds, [end], -stairs[0].time, rides - 1, earliest_only=False, guide=one)
        best = min((goal for goal in goals if allows(stairs, -goal.time, goal.transfers)), key=lambda g: g.transfers)

        # Among the journeys equal in all three: the least walking, then the safest change.
        start, transfers = Label(ORIGIN, -best.time, 0), best.transfers
        goals = one.search(
            query.ahead, bounds, [start], first.time, transfers, comfort=True, guide=other, guide_transfers=transfers
        )
        query.effort.add(other.expanded + one.expanded)
        goal = min(goals, key=lambda goal: (goal.walk, -goal.spare, goal.aboard))
        return read_plan(query, query.ahead, one.path(goal))


def earliest_arrivals(query: Query, stairs: Stairs, limit: int) -> list[tuple[int, int]]:
    """Arrivals and their transfers, among them the earliest for each number of those."""
    found = []
    with engines() as (engine, _):
        for time, transfers in stairs:
            seeds = [Label(ORIGIN, time, 0)]
            found += engine.search(query.ahead, query.bounds, seeds, limit, transfers, earliest_only=False)
            query.effort.add(engine.expanded)
    return [(goal.time, goal.transfers) for goal in found]


def _earliest(engine: Engine, query: Query, stairs: Stairs, limit: int) -> Label | None:
    # One limit on transfers serves every stair, if those with fewer to spend start as if they had made some.
    most = max((transfers for _, transfers in stairs if transfers < NEVER), default=NEVER)
    seeds = [Label(ORIGIN, time, UNCOUNTED if transfers == NEVER else most - transfers) for time, transfers in stairs]
    for horizon in horizons(stairs[-1].time, limit):
        goals = engine.search(query.ahead, query.bounds, seeds, horizon, most)
        query.effort.add(engine.expanded)
        if goals:
            return min(goals, key=lambda goal: (goal.time, goal.transfers))
    return None
