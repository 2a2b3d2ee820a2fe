"""Several unbeaten journeys, and the pages on either side of them."""

from typing import NamedTuple

from planner.transit.fastest import fastest
from planner.transit.passes import earliest_arrivals
from planner.transit.plan import Plan, count_transfers
from planner.transit.query import Query
from planner.transit.stairs import Cursor, Stair, Stairs, allows, raised, tidied

_MOST_PASSED = 300  # rides that are no quicker than walking, on one page


class Page(NamedTuple):
    journeys: list[list[Plan]]
    earlier: str | None
    later: str | None


def find_page(asked: Query, cursor: Cursor | None) -> Page:
    query, first = _resume(asked, cursor)
    sign, count, on_foot = query.ahead.sign, query.options.count, None if query.via else query.walk_alone
    journeys: list[list[Plan]] = []
    stairs, passed, ended = first, 0, False
    while len(journeys) < count and passed < _MOST_PASSED and not ended:
        may_walk = sign == asked.ahead.sign and allows(stairs, 0, 0)
        plans = fastest(query, stairs, 0 if may_walk else None)
        if not plans:
            ended = True
            break
        near, far = query.span(plans)
        if on_foot is not None and far - near >= on_foot and not (may_walk and near == 0):
            # The walk can start at any time, so it beats this ride and all that leave as early.
            stairs, passed = raised(stairs, far - on_foot + 1, 0), passed + 1
            continue
        journeys.append(plans)
        stairs = raised(stairs, near + 1, 0 if query.via else count_transfers(plans))
        ended = on_foot == 0 or (bool(query.via) and not any(plan.rides for plan in plans))
    onward = None if ended else str(Cursor(query.instant, sign, stairs, turn=False))
    before = str(Cursor(query.instant, sign, first, turn=True)) if journeys or cursor else None
    return Page(journeys[:: sign * asked.ahead.sign], *(before, onward)[::sign])


def _resume(query: Query, cursor: Cursor | None) -> tuple[Query, Stairs]:
    """The side that searches, and its stairs."""
    most = query.most_transfers
    if cursor is None:
        return query, [Stair(0, most)]
    query = query if cursor.sign == query.ahead.sign else query.turned()
    stairs = tidied([Stair(max(time, -query.limit), min(transfers, most)) for time, transfers in cursor.stairs])
    if not cursor.turn:
        return query, stairs
    # What comes before the stairs is what arrives before anything that they allow.
    if query.via:
        plans = fastest(query, stairs, None)
        arrivals = [(query.span(plans)[1], 0)] if plans else []
    else:
        arrivals = earliest_arrivals(query, stairs, query.limit)
    stairs = [Stair(-query.limit, most)]
    for time, transfers in arrivals:
        stairs = raised(stairs, 1 - time, transfers)
    return query.turned(), stairs
