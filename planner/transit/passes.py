"""The best journey, by passes of the compiled A*. Each keeps to the states that the one before found useful."""

from planner.transit.engine import engines
from planner.transit.kernel.labels import ALIGHTED, AT_LINK, ORIGIN, UNCOUNTED, Label
from planner.transit.kernel.network import NEVER
from planner.transit.plan import Plan, read_plan
from planner.transit.query import Query

# Most journeys end within this, and a search that knows so ignores the runs of other days.
FIRST_HORIZON = 4 * 3600


def horizons(limit: int) -> list[int]:
    return sorted({min(FIRST_HORIZON, limit), limit})


def best_plan(query: Query, limit: int) -> tuple[Plan | None, int]:
    """The best journey with a ride that ends by `limit`, and the states expanded to find it."""
    most, bounds, expanded = query.options.max_transfers, query.bounds, 0
    start = Label(ORIGIN, 0, UNCOUNTED if most is None else 0)
    with engines() as (one, other):
        # The earliest arrival.
        for horizon in horizons(limit):
            goals = one.search(query.ahead, bounds, [start], horizon, NEVER if most is None else most)
            expanded += one.expanded
            if goals:
                break
        else:
            return None, expanded
        first = min(goals, key=lambda goal: (goal.time, goal.transfers))
        rides = sum(label.kind in (ALIGHTED, AT_LINK) for label in one.path(first))

        # Back from there: the fewest transfers, and with them the latest departure.
        end = Label(ORIGIN, -first.time, 0)
        goals = other.search(query.back, bounds, [end], 0, rides - 1, earliest_only=False, guide=one)
        best = min(goals, key=lambda goal: goal.transfers)

        # Among the journeys equal in all three: the least walking, then the safest change.
        start, transfers = Label(ORIGIN, -best.time, 0), best.transfers
        goals = one.search(
            query.ahead, bounds, [start], first.time, transfers, comfort=True, guide=other, guide_transfers=transfers
        )
        goal = min(goals, key=lambda goal: (goal.walk, -goal.spare, goal.aboard))
        return read_plan(query, query.ahead, one.path(goal)), expanded + other.expanded + one.expanded
