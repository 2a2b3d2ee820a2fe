"""The first or the last journeys of a rider's day. docs/journeys.md gives the rules."""

from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from planner.base.clock import local
from planner.kernels.transit.cost import FASTEST
from planner.routing.best_list import BestList
from planner.routing.cursor import ListPosition, ParetoFront
from planner.routing.plan import JourneySummary, ListEntry, Plan
from planner.routing.range_search import Merit, RangeSearch
from planner.routing.request import AskedDay
from planner.routing.router import Router

# A rider *waits through the night* if one wait is longer than this, and part of it lies in these hours of the clock.
_LONGEST_NIGHT_WAIT = 3600  # seconds. Night buses often run once an hour
_DEAD_OF_NIGHT = range(2, 5)
_HARDLY_DIFFERENT = 180  # seconds


class _Row(NamedTuple):
    journey: JourneySummary
    onward: ListPosition  # from which the list goes on


def day_entries(router: Router, day: AskedDay) -> Iterator[ListEntry]:
    """The entries of the asked day: from its first journey onward, or from its last journey backward."""
    fastest = _rows_of_day(router, day, _EarliestArrivals(router))
    if not router.options.prefers_best:
        return fastest
    best = _rows_of_day(router, day, BestList(router))
    outermost = next(fastest, None)
    return _led_by(outermost, best, day) if outermost else best


def _led_by(outermost: _Row, best: Iterator[_Row], day: AskedDay) -> Iterator[_Row]:
    """The best rows, led by the day's very first or last journey, or by a best row that is nearly the same.

    The best list alone will not do, since it leaves out a journey that is far slower than a later one.
    """
    for row in best:
        if _can_stand_in(row.journey, outermost.journey, day):
            return chain([row], best)
        if day.wants_last or row.journey.start > outermost.journey.start:
            return chain([outermost, row], best)
        # This row leaves before the first journey and gains nothing by it, so it is left to the earlier page.
    return iter([outermost])


def _can_stand_in(journey: JourneySummary, outermost: JourneySummary, day: AskedDay) -> bool:
    leaves_nearly_as_late = journey.start >= outermost.start - _HARDLY_DIFFERENT
    return leaves_nearly_as_late and (day.wants_last or journey.end <= outermost.end + _HARDLY_DIFFERENT)


def _rows_of_day(router: Router, day: AskedDay, journeys: "BestList | _EarliestArrivals") -> Iterator[_Row]:
    entries = journeys.before(position_at(day.seconds)) if day.wants_last else journeys.after(position_at(0))
    for journey, position in entries:
        assert position
        start = journey.start if journey else position.front.latest.time
        if not 0 <= start < day.seconds:
            return
        if journey is None or journey.walking > router.max_walking:
            continue
        if router.on_demand and router.on_demand.is_needless(journey):
            continue
        if not (day.wants_last and waits_through_the_night(router, router.plan(journey))):
            yield _Row(journey, position)


def position_at(time: int) -> ListPosition:
    return ListPosition(ParetoFront.starting(time))


def waits_through_the_night(router: Router, plan: Plan) -> bool:
    """A night on board is no wait, and neither is the stay that the rider asked for at a via place."""
    for legs_before, (before, leg) in enumerate(pairwise(plan.legs), start=1):
        stay = router.options.via_stay * plan.via_after.count(legs_before)
        wait = range(before.arrival + stay, leg.departure)
        if len(wait) > _LONGEST_NIGHT_WAIT:
            place = router.request.origin.place if leg.origin.is_point else router.gazetteer.stop(leg.origin.stop)
            instants = [*wait[::3600], wait[-1]]
            if any(local(instant, place.timezone).hour in _DEAD_OF_NIGHT for instant in instants):
                return True
    return False


class _EarliestArrivals:
    """The journeys that `depart` gives at some time or other, in the order of their starts.

    `FastestList` is in the order of ends, so it cannot tell which journey is the last to leave.
    """

    def __init__(self, router: Router) -> None:
        self._search = RangeSearch(router, FASTEST, router.max_walking)

    def after(self, position: ListPosition) -> Iterator[_Row]:
        time = position.front.latest.time
        while journey := self._search.least_cost(Merit.BEST, time):
            time = journey.start + 1
            yield _Row(journey, position_at(time))

    def before(self, position: ListPosition) -> Iterator[_Row]:
        time = position.front.latest.time
        while journey := self._search.best_before(time):
            time = journey.start
            yield _Row(journey, position_at(time))
