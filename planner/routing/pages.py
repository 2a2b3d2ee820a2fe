"""Several unbeaten journeys, and the pages on either side of them."""

from itertools import islice, takewhile
from typing import NamedTuple

from planner.routing.cursor import Cursor
from planner.routing.fastest import fastest
from planner.routing.front import Corner, Front
from planner.routing.passes import earliest_arrivals
from planner.routing.plan import Plan
from planner.routing.query import Query
from planner.routing.via import ViaJourney, via_journeys
from planner.timetable.direction import Direction

MOST_SKIPPED = 300  # rides that are no quicker than walking, on one page
_FIRST_LOOK_BACK = 900  # seconds


class Page(NamedTuple):
    plans: list[Plan]
    earlier: Cursor | None
    later: Cursor | None


def find_page(query: Query) -> Page:
    """The one that the query's cursor names, or else the first."""
    cursor = Cursor.parse(query.options.cursor) if query.options.cursor else None
    return _via_page(query, cursor) if query.via else _direct_page(query, cursor)


def _direct_page(query: Query, cursor: Cursor | None) -> Page:
    """A page on the far side of the asked time is found by searching the other way."""
    searching, front = _resume(query, cursor) if cursor else (query, Front.starting(0, query.max_transfers))
    is_asked_way = searching.direction == query.direction
    plans, rest = _unbeaten(searching, front, may_walk=is_asked_way)
    if not is_asked_way:
        plans.reverse()
    return _page(query, searching.direction, plans, behind=front if plans or cursor else None, beyond=rest)


def _unbeaten(query: Query, front: Front, may_walk: bool) -> tuple[list[Plan], Front | None]:
    """The next `count` journeys, and the front after them; or no front, if there are no more."""
    walk = query.walk_alone
    plans: list[Plan] = []
    skipped = 0
    while len(plans) < query.options.count and skipped < MOST_SKIPPED:
        # A walk alone is listed once, as starting at the asked time.
        walk_is_due = may_walk and front.allows(0, 0)
        plan = fastest(query, front, query.limit, walk_start=0 if walk_is_due else None)
        if plan is None:
            return plans, None
        span = plan.span(query.direction, query.instant)
        takes_its_place = walk_is_due and span.start == 0
        if walk and span.end - span.start >= walk.seconds and not takes_its_place:
            # The walk could start at any time, so it beats this ride and all that leave as early.
            front = front.after(span.end - walk.seconds, 0)
            skipped += 1
            continue
        plans.append(plan)
        if walk and walk.seconds == 0:
            return plans, None
        front = front.after(span.start, plan.transfers)
    return plans, front


def _resume(query: Query, cursor: Cursor) -> tuple[Query, Front]:
    """The query in the direction that finds the cursor's page, and the front to go on from."""
    searching = query if cursor.searching == query.direction else query.turned()
    front = Front(
        Corner(max(corner.time, -query.limit), min(corner.transfers, query.max_transfers))
        for corner in cursor.front.corners
    )
    if not cursor.turns_back:
        return searching, front
    # The journeys that came before a front are those that arrive before any that it still allows.
    turned = Front.starting(-query.limit, query.max_transfers)
    for arrival in earliest_arrivals(searching, front, query.limit):
        turned = turned.after(-arrival.time, arrival.transfers)
    return searching.turned(), turned


def _via_page(query: Query, cursor: Cursor | None) -> Page:
    """Joined journeys can differ by the direction that searches, so every page comes from the asked one."""
    edge = max(cursor.front.earliest.time, -query.limit) if cursor else 0
    if cursor and cursor.turns_back:
        return _via_page_before(query, edge)
    found = list(islice(via_journeys(query, edge), query.options.count))
    behind = Front.starting(edge, 0) if found or cursor else None
    beyond = Front.starting(found[-1].latest_start + 1, 0) if len(found) == query.options.count else None
    return _page(query, query.direction, [each.plan for each in found], behind, beyond)


def _via_page_before(query: Query, end: int) -> Page:
    """Looks back ever further, until it has seen one journey more than the page holds."""
    count = query.options.count
    found: list[ViaJourney] = []
    start, look_back = end, _FIRST_LOOK_BACK
    while len(found) <= count and start > -query.limit:
        start = max(end - look_back, -query.limit)
        found = list(takewhile(lambda each: each.latest_start < end, via_journeys(query, start)))
        look_back *= 3
    left_out, shown = found[:-count], found[-count:]
    behind = Front.starting(left_out[-1].latest_start + 1, 0) if left_out else None
    return _page(query, query.direction, [each.plan for each in shown], behind, Front.starting(end, 0))


def _page(query: Query, searching: Direction, plans: list[Plan], behind: Front | None, beyond: Front | None) -> Page:
    """`behind` is the front from which the search started, and `beyond` that at which it stopped."""
    back = Cursor(query.instant, query.direction, searching, behind, turns_back=True) if behind else None
    onward = Cursor(query.instant, query.direction, searching, beyond, turns_back=False) if beyond else None
    if searching.is_forward:
        return Page(plans, earlier=back, later=onward)
    return Page(plans, earlier=onward, later=back)
