"""A page of journeys: a slice of a list, with a cursor at either edge.

There are two lists with the same methods: `BestList` in best_list.py, and `FastestList` here.
"""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import NamedTuple

from planner.base.arrays import NEVER
from planner.kernels.transit.journey import COST_PASS
from planner.routing.best_list import BestList
from planner.routing.cursor import Cursor, ListPosition, ParetoFront, ParetoPoint
from planner.routing.day_list import day_entries, position_at
from planner.routing.plan import JourneySummary, ListEntry, Plan, preferred
from planner.routing.problem import core_journey
from planner.routing.request import AskedDay
from planner.routing.router import Router


class Page(NamedTuple):
    plans: list[Plan]  # in the list's order, except that the first page leads with its preferred journey
    earlier: Cursor | None
    later: Cursor | None
    skipped: int  # the number of journeys left out, if the page is empty because it reached `most_skipped`; else 0
    starts_at_asked_time: bool  # the list has no row between that time and this page


def find_page(router: Router) -> Page:
    """The page that the request's cursor names, or else the first page."""
    request = router.request
    if request.day and not request.cursor:
        return _page_of_day(router, request.day)
    journeys = BestList(router) if router.options.prefers_best else FastestList(router)
    if cursor := request.cursor:
        entries = journeys.after(cursor.position) if cursor.is_onward else journeys.before(cursor.position)
    else:
        position, entries = journeys.first_page()
        cursor = Cursor(request.instant, request.direction, position, is_onward=True)
    rows, edge = _take_rows(router, entries, journeys.most_skipped)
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


def _page_of_day(router: Router, day: AskedDay) -> Page:
    """The day's first journeys in order, or its last journeys with the very last first."""
    rows, edge = _take_rows(router, day_entries(router, day), most_skipped=NEVER)
    if not rows:
        return Page([], None, None, skipped=0, starts_at_asked_time=False)
    if day.wants_last:
        start, end = edge or position_at(rows[-1].start), position_at(rows[0].start + 1)
    else:
        start, end = position_at(rows[0].start), edge or position_at(rows[-1].start + 1)
    earlier = Cursor(router.request.instant, router.request.direction, start, is_onward=False)
    later = earlier._replace(position=end, is_onward=True)
    return Page([router.plan(row) for row in rows], earlier, later, skipped=0, starts_at_asked_time=False)


def _take_rows(
    router: Router, entries: Iterator[ListEntry], most_skipped: int
) -> tuple[list[JourneySummary], ListPosition | None]:
    """The next rows, and the position beyond them; or no position, if the list has ended.

    A short page serves the rider better than an error, so the rows after the first are found only if time allows.
    """
    rows, skipped, edge = [], 0, None
    with ExitStack() as stack:
        for summary, edge in entries:
            if summary:
                rows.append(summary)
            else:
                skipped += 1
            if edge is None or len(rows) == router.options.count or skipped == most_skipped:
                break
            if summary and len(rows) == 1:
                stack.enter_context(router.effort.if_time_allows())
        else:
            edge = None
    return rows, edge


class FastestList:
    """The Pareto-optimal journeys by start, end and transfers, in the order of their ends.

    Each journey that is found narrows a `ParetoFront`: the remaining journeys must start later, or have fewer
    transfers. The journey all the way, on foot or by a street ride, is called `direct` here.
    """

    most_skipped = 300  # a page ends once it has left out this many journeys

    def __init__(self, router: Router) -> None:
        way = router.all_the_way
        self._router, self._direct = router, way.summary if way else None
        # A walk that may not be possible is still listed, but dominates no journey.
        is_doubtful = way and any(map(router.walks.walker.is_doubtful, way.walks))
        self._sure_direct = None if is_doubtful else self._direct

    def first_page(self) -> tuple[ListPosition, Iterator[ListEntry]]:
        position = ListPosition(ParetoFront.starting(0))
        return position, self.after(position)

    def after(self, position: ListPosition) -> Iterator[ListEntry]:
        front, is_direct_passed = self._front_of(position), position.is_direct_passed
        while True:
            direct = self._direct if front.allows(0, 0) and not is_direct_passed else None
            found = self._fastest(front, direct)
            if found is None:
                return
            if self._is_dominated_by_direct(found) and not (direct and found.start == 0):
                front = self._past_direct(front, found)
                yield None, ListPosition(front, is_direct_passed=is_direct_passed)
                continue
            if found.vehicles or self._sure_direct:
                front = front.after(found.start, found.transfers)
            is_direct_passed = is_direct_passed or not found.vehicles
            is_already_there = self._sure_direct is not None and self._sure_direct.duration == 0
            onward = None if is_already_there else ListPosition(front, is_direct_passed=is_direct_passed)
            yield None if self._is_needless(found) else found, onward

    def before(self, position: ListPosition) -> Iterator[ListEntry]:
        """The entries before the position, the nearest first. They are found by searching the opposite way in time."""
        front, opposite_router = self._front_of(position), self._router.opposite()
        opposite_front = self._opposite_front(front)
        while found := opposite_router.find(opposite_front):
            journey = found.turned()
            front = ParetoFront(
                [*front.points, ParetoPoint(journey.start, journey.transfers), ParetoPoint(journey.start + 1, NEVER)]
            )
            if self._is_dominated_by_direct(found):
                opposite_front = self._past_direct(opposite_front, found)
                yield None, position._replace(front=front)
            else:
                opposite_front = opposite_front.after(found.start, found.transfers)
                yield None if self._is_needless(journey) else journey, position._replace(front=front)

    def _fastest(self, front: ParetoFront, direct: JourneySummary | None) -> JourneySummary | None:
        router = self._router
        if router.options.algorithm:
            ride = core_journey(router, front.latest, direct.end if direct else router.request.limit)
            if alone := router.on_demand_alone():
                ride = preferred([ride, alone]) if ride else alone
        else:
            ride = router.find(front, max_cost=direct.cost if direct else NEVER)
        return preferred([ride, direct]) if ride and direct else ride or direct

    def _is_needless(self, journey: JourneySummary) -> bool:
        return self._router.on_demand is not None and self._router.on_demand.is_needless(journey)

    def _is_dominated_by_direct(self, ride: JourneySummary) -> bool:
        """Going all the way can start at any time, so it dominates every journey that takes at least as long."""
        return self._sure_direct is not None and ride.duration >= self._sure_direct.duration

    def _past_direct(self, front: ParetoFront, dominated: JourneySummary) -> ParetoFront:
        """Narrow the front past a ride that the direct journey dominates.

        A direct journey that ends with that ride also dominates every remaining ride that does not start later.
        """
        assert self._sure_direct is not None
        return front.after(dominated.end - self._sure_direct.duration, 0)

    def _front_of(self, position: ListPosition) -> ParetoFront:
        """The position's front, cut down to the request's limits on time and transfers.

        A cursor from the best list may stand among rows that start at the same second. All those rows count as passed.
        """
        request, past = self._router.request, 1 if position.rows_passed else 0
        return ParetoFront(
            ParetoPoint(max(point.time + past, -request.limit), min(point.transfers, request.max_transfers))
            for point in position.front.points
        )

    def _opposite_front(self, front: ParetoFront) -> ParetoFront:
        """The front for a search the opposite way in time, which allows the journeys that are listed before `front`.

        Such a journey ends sooner, or has fewer transfers, than each journey that `front` allows.
        """
        request = self._router.request
        turned = ParetoFront.starting(-request.limit, request.max_transfers)
        for time, transfers in front.points:
            while transfers >= 0 and (
                found := self._router.find(ParetoFront.starting(time, transfers), last_pass=COST_PASS)
            ):
                turned = turned.after(-found.end, found.transfers)
                transfers = found.transfers - 1
        return turned
