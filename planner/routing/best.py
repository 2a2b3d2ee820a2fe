"""The journey of least burden, in two passes of the compiled A*.

The first pass is a *survey*: it meets every state through which a journey passes that is nearly as good as the best.
The second runs back from the goal. The survey tells it just what each state still costs, so it wastes next to nothing,
and can be run again and again, without some line, for the next best journeys.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from planner.kernels.labels import NO_OUTLOOK, ORIGIN, Label, origin_label
from planner.routing.burden import SECOND, burden, burden_rank, order_of
from planner.routing.engine import Engine, engines
from planner.routing.fastest import fastest, walk_all_the_way
from planner.routing.front import Corner, Front
from planner.routing.paths import read_plan
from planner.routing.plan import Plan
from planner.routing.query import Query


class Survey:
    """Of the journeys by vehicle that start no earlier than `start`, end by `limit`, and have at most `most` burden."""

    def __init__(
        self, pair: tuple[Engine, Engine], query: Query, start: Corner, limit: int, most: int, slack: int
    ) -> None:
        """It leaves out those whose burden exceeds the best one's by more than `slack`."""
        ahead, self._back = pair
        self._query, self._start, self._order = query, start, order_of(query.options)
        limit = min(limit, (most - self._order.boarding) // SECOND)
        keeps_to_few_stops = len(query.ahead.usable) > 0  # then an outlook would cost more than the search
        outlook = NO_OUTLOOK if keeps_to_few_stops else self._back.outlook(query.back, self._order, start.time, limit)
        goals = ahead.search(
            query.ahead_between(start.time, limit),
            [origin_label(start.time, start.transfers)],
            limit,
            query.effort,
            start.transfers,
            order=self._order,
            most=most,
            slack=slack,
            outlook=outlook,
        )
        self._guide, self._is_empty = ahead.as_guide(start.transfers), not goals
        self._most = min([most, *(goal.priority + slack for goal in goals)])
        self._last_end = min(limit, (self._most - self._order.boarding) // SECOND)

    def best(self, query: Query) -> Plan | None:
        """`query` is the surveyed one, or one that allows less. Only for the first are all ties settled."""
        if self._is_empty:
            return None
        # The time of arrival is a penalty here, which shrinks as this search chooses to start later.
        goals = self._back.search(
            query.back,
            [Label(ORIGIN, -self._last_end, 0, penalty=SECOND * self._last_end)],
            -self._start.time,
            query.effort,
            self._start.transfers,
            comfort=query is self._query,
            guide=self._guide,
            order=self._order._replace(second=0, early_start=SECOND),
            most=self._most,
        )
        return read_plan(query, query.back, self._back.path(min(goals, key=_rank))) if goals else None


def _rank(goal: Label) -> tuple[int, ...]:
    """Of a label of the second pass: the least burden, and then as for the fastest journey."""
    return goal.penalty, -goal.start, goal.transfers, goal.time, goal.walk, -goal.spare, goal.aboard


@contextmanager
def survey(query: Query, start: Corner, limit: int, most: int, slack: int = 0) -> Iterator[Survey]:
    with engines() as pair:
        yield Survey(pair, query, start, limit, most, slack)


def best_ride(query: Query, start: Corner, limit: int, most: int) -> Plan | None:
    with survey(query, start, limit, most) as surveyed:
        return surveyed.best(query)


def best(query: Query, start: Corner, limit: int) -> Plan | None:
    """By vehicle or on foot."""
    known = fastest(query, Front([start]), limit, walk_start=start.time)
    if known is None:
        return None
    found = known, walk_all_the_way(query, start.time, limit), best_ride(query, start, limit, burden(query, known))
    return min(filter(None, found), key=lambda plan: burden_rank(query, plan))
