"""Several unbeaten journeys, and the pages on either side of them."""

from itertools import islice, takewhile
from typing import NamedTuple

from planner.routing.fastest import fastest
from planner.routing.front import Cursor, Stair, Stairs, allows, raised, tidied
from planner.routing.passes import earliest_arrivals
from planner.routing.plan import Plan, count_transfers
from planner.routing.query import Query
from planner.routing.via import via_journeys

_MOST_PASSED = 300  # rides that are no quicker than walking, on one page


class Page(NamedTuple):
    journeys: list[list[Plan]]
    earlier: str | None
    later: str | None


def find_page(asked: Query, cursor: Cursor | None) -> Page:
    if asked.via:
        return _via_page(asked, cursor)
    query, first = _resume(asked, cursor)
    sign, count, on_foot = query.ahead.sign, query.options.count, query.walk_alone
    journeys: list[list[Plan]] = []
    stairs, passed, ended = first, 0, False
    while len(journeys) < count and passed < _MOST_PASSED and not ended:
        may_walk = on_foot is not None and sign == asked.ahead.sign and allows(stairs, 0, 0)
        if not (plan := fastest(query, stairs, query.limit, 0 if may_walk else None)):
            ended = True
            break
        near, far = query.span([plan])
        if on_foot is not None and far - near >= on_foot and not (may_walk and near == 0):
            # The walk can start at any time, so it beats this ride and all that leave as early.
            stairs, passed = raised(stairs, far - on_foot + 1, 0), passed + 1
            continue
        journeys.append([plan])
        stairs, ended = raised(stairs, near + 1, count_transfers([plan])), on_foot == 0
    onward = None if ended else str(Cursor(query.instant, asked.ahead.sign < 0, sign, stairs, turn=False))
    before = str(Cursor(query.instant, asked.ahead.sign < 0, sign, first, turn=True)) if journeys or cursor else None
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
    turned = [Stair(-query.limit, most)]
    for time, transfers in earliest_arrivals(query, stairs, query.limit):
        turned = raised(turned, 1 - time, transfers)
    return query.turned(), turned


def _via_page(query: Query, cursor: Cursor | None) -> Page:
    """Joined journeys can differ by the side that searches, so every page comes from one side."""
    count, start = query.options.count, max(cursor.stairs[0].time, -query.limit) if cursor else 0
    found: list[tuple[list[Plan], int]] = []
    if cursor and cursor.turn:
        end, span = start, 900
        while len(found) <= count and start > -query.limit:
            start, span = max(end - span, -query.limit), span * 3
            found = list(takewhile(lambda each: each[1] < end, via_journeys(query, start)))
        more = len(found) > count
        start, found, edges = found[-count - 1][1] + 1 if more else start, found[-count:], [more, True]
    else:
        found = list(islice(via_journeys(query, start), count))
        end, edges = found[-1][1] + 1 if found else start, [bool(found or cursor), len(found) == count]
    before, onward = (
        str(Cursor(query.instant, query.ahead.sign < 0, query.ahead.sign, [Stair(time, 0)], turn)) if exists else None
        for time, turn, exists in zip((start, end), (True, False), edges, strict=True)
    )
    return Page([plans for plans, _ in found], *(before, onward)[:: query.ahead.sign])
