"""A page of journeys: a slice of the list of best or of fastest journeys, with a cursor at either edge."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import NamedTuple

from planner.routing.best_list import BestList
from planner.routing.cursor import Cursor, ListPosition
from planner.routing.fastest_list import FastestList
from planner.routing.plan import Candidate, ListEntry, Plan, preferred
from planner.routing.router import Router


class Page(NamedTuple):
    plans: list[Plan]  # in the list's order, except that the first page leads with its preferred journey
    earlier: Cursor | None
    later: Cursor | None
    skipped: int  # if it is empty because it left out as many journeys as a page may, that many; else 0
    starts_at_asked_time: bool  # the list has no row between that time and this page


def find_page(router: Router) -> Page:
    """The one that the request's cursor names, or else the first."""
    request = router.request
    journeys = BestList(router) if router.options.prefers_best else FastestList(router)
    if cursor := request.cursor:
        entries = journeys.after(cursor.position) if cursor.is_onward else journeys.before(cursor.position)
    else:
        position, entries = journeys.first_page()
        cursor = Cursor(request.instant, request.direction, position, is_onward=True)
    rows, edge = _take(router, entries, journeys.most_skipped)
    if not cursor.is_onward:
        rows.reverse()
    if rows and not request.cursor:
        rows.insert(0, rows.pop(rows.index(preferred(rows))))
    ahead = cursor._replace(position=edge) if edge else None
    behind = cursor._replace(is_onward=not cursor.is_onward) if rows or request.cursor else None
    earlier, later = request.direction.ordered([behind, ahead] if cursor.is_onward else [ahead, behind])
    front, rows_passed, _ = cursor.position
    starts_at_asked_time = cursor.is_onward and front.earliest.time == 0 and rows_passed == 0
    skipped = journeys.most_skipped if edge and not rows else 0
    return Page([router.plan(row) for row in rows], earlier, later, skipped, starts_at_asked_time)


def _take(
    router: Router, entries: Iterator[ListEntry], most_skipped: int
) -> tuple[list[Candidate], ListPosition | None]:
    """The next rows, and the position beyond them; or no position, if the list has ended.

    A short page serves the rider better than an error, so the rows after the first are found only if time allows.
    """
    rows, skipped, edge = [], 0, None
    with ExitStack() as stack:
        for candidate, edge in entries:
            if candidate:
                rows.append(candidate)
            else:
                skipped += 1
            if edge is None or len(rows) == router.options.count or skipped == most_skipped:
                break
            if candidate and len(rows) == 1:
                stack.enter_context(router.effort.if_time_allows())
        else:
            edge = None
    return rows, edge
