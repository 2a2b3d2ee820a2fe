"""A range search (also called a profile query), which finds the candidates for the list of best journeys.

The best journey from some time is also the best for every rider who is ready between that time and the journey's start.
That span is one *step*, and the next step begins a second later. For example, if the best journey from 08:00 leaves at
08:09, one step is 08:00:00 to 08:09:00, and the next begins at 08:09:01. In each step, the search also finds the
alternatives: the fastest journey, and those with fewer changes or less walking.

The search jumps from one useful departure to the next, and goes only as far as it is asked to. Trying every departure
would take very long where a frequent line leads to a rare one.
"""

from collections import defaultdict
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from planner.base.arrays import NEVER
from planner.kernels.transit.cost import FASTEST, Weights, cost_of, with_fewer_changes, with_less_walking
from planner.routing.cursor import ParetoFront
from planner.routing.plan import JourneySummary
from planner.routing.router import Router

NOTICEABLY_SOONER = 180  # seconds; the fastest journey is listed only if it gains more than this on the others
NOTICEABLY_LESS_WALKING = 300  # seconds on foot that an alternative must save, to be listed for less walking
_FIRST_LOOK_BACK = 600  # seconds


class Merit(IntEnum):
    """Why a journey is considered for the list."""

    BEST = 0
    FEWER_CHANGES = 1
    LESS_WALKING = 2
    FASTEST = 3


class Candidate(NamedTuple):
    """A journey that is considered for the list, and why."""

    summary: JourneySummary
    merit: Merit


class _CachedSearch(NamedTuple):
    """A search's result, which is the same for every rider who is ready from `first` to `last`."""

    first: int
    last: int
    summary: JourneySummary | None


class RangeSearch:
    def __init__(self, router: Router, weights: Weights, max_walking: int) -> None:
        """`weights` say which journey is the best.

        If the shortest walks to and from the stops add up to more than `max_walking`, the search finds nothing.
        """
        self._router, self._request, self._cache = router, router.request, defaultdict[Merit, list[_CachedSearch]](list)
        self.weights = {Merit.BEST: weights, Merit.FASTEST: FASTEST}
        if len(self._request.via) < 2:  # with two, each further search may cover the whole network twice
            self.weights[Merit.FEWER_CHANGES] = with_fewer_changes(weights)
            self.weights[Merit.LESS_WALKING] = with_less_walking(weights)
        self._least_walking = router.least_walking
        if self._least_walking > max_walking:
            self._cache[Merit.BEST].append(_CachedSearch(-NEVER, NEVER, None))

    def steps(self, first: int, last: int = NEVER) -> Iterator[tuple[int, JourneySummary]]:
        """The steps that cover the times from `first` to `last`: when each begins, and its best journey."""
        while first <= last and (best := self.least_cost(Merit.BEST, first)):
            yield first, best
            first = best.start + 1

    def candidates(self, first: int, last: int) -> Iterator[Candidate]:
        """The candidates that start from `first` to `last`, in the order of their starts."""
        for begins, best in self.steps(first, last):
            found, ends = [], min(last, best.start)
            for merit in self.weights:
                time = begins
                while time <= ends and (each := self.least_cost(merit, time)) and each.start <= ends:
                    if _has_merit(each, merit, best):
                        found.append(Candidate(each, merit))
                    time = each.start + 1
            yield from sorted(found, key=lambda each: each.summary.start)

    def least_cost(self, merit: Merit, time: int) -> JourneySummary | None:
        """The journey of least cost under the merit's weights, for a rider who is ready at `time`.

        None if there is no journey, or no alternative that improves on the best journey in the merit's respect.
        """
        for cached in self._cache[merit]:
            if cached.first <= time <= cached.last:
                return cached.summary
        if merit == Merit.BEST:
            found = best = self._router.find(
                ParetoFront.starting(time, self._request.max_transfers), self.weights[merit]
            )
        else:
            best = self.least_cost(Merit.BEST, time)
            found = self._alternative_to(best, merit, time) if best else None
        journey = found or best
        valid_until = journey.start if journey else NEVER
        self._cache[merit].append(_CachedSearch(time, valid_until, found))
        return found

    def _alternative_to(self, best: JourneySummary, merit: Merit, time: int) -> JourneySummary | None:
        """Search for a journey that improves on `best` in the merit's respect. That bound keeps the search small."""
        weights, max_transfers, max_walking = self.weights[merit], self._request.max_transfers, NEVER
        max_cost = best.cost_under(weights) - 1
        if merit == Merit.FASTEST:
            max_cost -= cost_of(NOTICEABLY_SOONER, 0)
        elif merit == Merit.FEWER_CHANGES:
            max_transfers = best.transfers - 1
        elif best.walking - NOTICEABLY_LESS_WALKING >= self._least_walking:
            max_walking = best.walking - 1
        else:
            return None
        if weights == self.weights[Merit.BEST] or max_transfers < 0:
            return None
        return self._router.find(ParetoFront.starting(time, max_transfers), weights, max_cost, max_walking)

    def best_before(self, time: int) -> JourneySummary | None:
        """The last best journey that starts before `time`, by exponential search backward and then bisection."""

        def first_from(ready: int) -> JourneySummary | None:
            best = self.least_cost(Merit.BEST, ready)
            return best if best and best.start < time else None

        found, none_from, look_back = None, time, _FIRST_LOOK_BACK
        while found is None and none_from > -self._request.limit:
            ready = max(time - look_back, -self._request.limit)
            if not (found := first_from(ready)):
                none_from, look_back = ready, 3 * look_back
        while found and (following := first_from(found.start + 1)):
            middle = (following.start + none_from) // 2
            if not (found := first_from(middle)):
                found, none_from = following, middle
        return found


def _has_merit(summary: JourneySummary, merit: Merit, best: JourneySummary) -> bool:
    """Whether the journey improves on the step's best journey by enough to be a candidate."""
    if merit == Merit.FASTEST:
        return summary.end < best.end - NOTICEABLY_SOONER
    if merit == Merit.FEWER_CHANGES:
        return summary.transfers < best.transfers
    return merit == Merit.BEST or summary.walking <= best.walking - NOTICEABLY_LESS_WALKING
