"""Several unbeaten journeys, and the pages on either side of them.

A page is the journeys between two fronts. One of its cursors holds the front at which it stopped, and goes on from
there. The other holds the front at which it started and *turns back*: its journeys are searched for the other way.
"""

from functools import partial
from itertools import islice, takewhile
from typing import NamedTuple

from planner.kernels.aside import is_compiling
from planner.kernels.network import NEVER
from planner.routing.alternatives import fastest_ride, list_options
from planner.routing.burden import burden_rank
from planner.routing.cursor import Cursor
from planner.routing.fastest import fastest
from planner.routing.front import Corner, Front
from planner.routing.passes import earliest_arrivals
from planner.routing.plan import Plan
from planner.routing.query import Query
from planner.routing.via import ViaJourney, via_journeys
from planner.routing.warm_up import warm_up_best
from planner.timetable.direction import Direction

MOST_SKIPPED = 300  # rides that are no quicker than walking, on one page
_FIRST_LOOK_BACK = 900  # seconds


class Page(NamedTuple):
    plans: list[Plan]
    earlier: Cursor | None
    later: Cursor | None
    is_cut_short: bool = False  # it is empty only because it skipped MOST_SKIPPED rides


def find_page(query: Query) -> Page:
    """The one that the query's cursor names, or else the first."""
    if query.options.prefers_best:
        return _best_page(query, query.cursor)
    return _via_page(query, query.cursor) if query.via else _direct_page(query, query.cursor)


def _best_page(query: Query, cursor: Cursor | None) -> Page:
    """The next page starts after this one's journeys start. The one before it ends before they end."""
    if is_compiling():  # rather than only wait for A*
        warm_up_best(query)
    searching, start = (_searching(query, cursor), _start(query, cursor)) if cursor else (query, 0)
    if cursor and cursor.turns_back:  # it is from a page of fastest journeys
        searching, start = searching.turned(), _turning_point(searching, start)
    plans, last_start = list_options(searching, start, may_walk=cursor is None)
    ends = [searching.span(plan).end for plan in plans if plan.rides]

    def from_time(direction: Direction, time: int) -> Cursor:
        return Cursor(query.instant, query.direction, direction, Front.starting(time, NEVER), turns_back=False)

    onward = from_time(searching.direction, last_start + 1) if last_start < query.limit else None
    back = from_time(searching.direction.opposite, 1 - min(ends, default=start)) if ends or cursor else None
    earlier, later = searching.direction.ordered([back, onward])
    return Page(sorted(plans, key=partial(burden_rank, query)), earlier, later)


def _direct_page(query: Query, cursor: Cursor | None) -> Page:
    """A page on the far side of the asked time is found by searching the other way."""
    searching, front = _resume(query, cursor) if cursor else (query, Front.starting(0, query.max_transfers))
    is_asked_way = searching.direction == query.direction
    was_walked = cursor is not None and cursor.walked
    plans, rest = _unbeaten(searching, front, may_walk=is_asked_way and not was_walked)
    if not is_asked_way:
        plans.reverse()
    is_walked = was_walked or any(not plan.rides for plan in plans)
    page = _page(query, searching.direction, plans, front if plans or cursor else None, rest, is_walked)
    return page._replace(is_cut_short=not plans and rest is not None)


def _unbeaten(query: Query, front: Front, may_walk: bool) -> tuple[list[Plan], Front | None]:
    """The next `count` journeys, and the front after them; or no front, if there are no more."""
    walk = query.walk_alone
    # A walk that may not be possible is listed in its place, and beats nothing.
    sure_walk = None if walk is None or query.walker.is_doubtful(walk) else walk
    plans: list[Plan] = []
    skipped = 0
    while len(plans) < query.options.count and skipped < MOST_SKIPPED:
        # A walk alone is listed once, as starting at the asked time.
        walk_is_due = may_walk and front.allows(0, 0)
        plan = fastest(query, front, query.limit, walk_start=0 if walk_is_due else None)
        if plan is None:
            return plans, None
        span = query.span(plan)
        is_the_walk_or_its_equal = walk_is_due and span.start == 0
        if sure_walk and span.end - span.start >= sure_walk.seconds and not is_the_walk_or_its_equal:
            # The walk could start at any time, so it beats this ride and all that leave as early.
            front = front.after(span.end - sure_walk.seconds, 0)
            skipped += 1
            continue
        plans.append(plan)
        if sure_walk and sure_walk.seconds == 0:
            return plans, None
        if plan.rides or sure_walk:
            front = front.after(span.start, plan.transfers)
        else:
            may_walk = False
    return plans, front


def _resume(query: Query, cursor: Cursor) -> tuple[Query, Front]:
    """The query in the direction that finds the cursor's page, and the front to go on from."""
    searching = _searching(query, cursor)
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
    edge = _start(query, cursor) if cursor else 0
    if cursor and cursor.searching != query.direction:  # it is from a page of best journeys
        return _via_page_before(query, _turning_point(query.turned(), edge))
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


def _searching(query: Query, cursor: Cursor) -> Query:
    return query if cursor.searching == query.direction else query.turned()


def _start(query: Query, cursor: Cursor) -> int:
    """For a search that has one start, and no front."""
    return max(cursor.front.latest.time, -query.limit)


def _turning_point(query: Query, start: int) -> int:
    """From where a search the other way finds the rides that come before those from `start` on."""
    first = fastest_ride(query, start)
    return 1 - query.span(first).end if first else -query.limit


def _page(
    query: Query,
    searching: Direction,
    plans: list[Plan],
    behind: Front | None,
    beyond: Front | None,
    walked: bool = False,
) -> Page:
    """`behind` is the front from which the search started, and `beyond` that at which it stopped."""
    back = Cursor(query.instant, query.direction, searching, behind, turns_back=True) if behind else None
    onward = (
        Cursor(query.instant, query.direction, searching, beyond, turns_back=False, walked=walked) if beyond else None
    )
    if searching.is_forward:
        return Page(plans, earlier=back, later=onward)
    return Page(plans, earlier=onward, later=back)
