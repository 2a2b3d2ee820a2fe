"""The search over the range of departures, which gives the contenders for the list of best journeys.

From any time it finds the best journey, which is then the best for every rider who is ready until it starts. That span
is one *step*, and the next begins a second later. In each step it also finds the journeys that suit other riders.

It jumps from one useful departure to the next, and searches only as far as it is asked to. Trying every departure
would take very long where a frequent line leads to a rare one.
"""

from collections import defaultdict
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from planner.base.arrays import NEVER
from planner.kernels.transit.cost import FASTEST, cost_of, with_fewer_changes, with_less_walking
from planner.routing.cursor import ParetoFront
from planner.routing.plan import Candidate
from planner.routing.router import Router

NOTICEABLY_SOONER = 180  # seconds by which the fastest journey must beat the others, to be listed
NOTICEABLY_LESS_WALKING = 300  # seconds
_FIRST_LOOK_BACK = 600


class Merit(IntEnum):
    """Why a journey is considered for the list."""

    BEST = 0
    FEWER_CHANGES = 1
    LESS_WALKING = 2
    FASTEST = 3


class Contender(NamedTuple):
    candidate: Candidate
    merit: Merit


class _Answer(NamedTuple):
    """What a search found, which is the same for every rider who is ready between two times."""

    first: int
    last: int
    candidate: Candidate | None


class RangeSearch:
    def __init__(self, router: Router, max_walking: int) -> None:
        """If every ride must walk more than `max_walking`, it finds none."""
        self._router, self._request, self._answers = router, router.request, defaultdict[Merit, list[_Answer]](list)
        self.weights = {Merit.BEST: router.weights, Merit.FASTEST: FASTEST}
        if len(self._request.via) < 2:  # with two, each further search may cover the whole network twice
            self.weights[Merit.FEWER_CHANGES] = with_fewer_changes(router.weights)
            self.weights[Merit.LESS_WALKING] = with_less_walking(router.weights)
        ends = router.access.to_stops, router.access.from_stops
        self._least_walking = sum(int(rows.records["walking"].min(initial=NEVER)) for rows in ends)
        if self._least_walking > max_walking:
            self._answers[Merit.BEST].append(_Answer(-NEVER, NEVER, None))

    def steps(self, first: int, last: int = NEVER) -> Iterator[tuple[int, Candidate]]:
        """For the riders who are ready between two times: when each step begins, and its best journey."""
        while first <= last and (best := self.least(Merit.BEST, first)):
            yield first, best
            first = best.start + 1

    def contenders(self, first: int, last: int) -> Iterator[Contender]:
        """Those that start between two times, in the order of their starts."""
        for begins, best in self.steps(first, last):
            found, ends = [], min(last, best.start)
            for merit in self.weights:
                time = begins
                while time <= ends and (each := self.least(merit, time)) and each.start <= ends:
                    if _has_merit(each, merit, best):
                        found.append(Contender(each, merit))
                    time = each.start + 1
            yield from sorted(found, key=lambda each: each.candidate.start)

    def least(self, merit: Merit, time: int) -> Candidate | None:
        """The journey of least cost under the merit's weights; or None, where it cannot have that merit."""
        for answer in self._answers[merit]:
            if answer.first <= time <= answer.last:
                return answer.candidate
        if merit == Merit.BEST:
            found = best = self._router.find(
                ParetoFront.starting(time, self._request.max_transfers), self._router.weights
            )
        else:
            best = self.least(Merit.BEST, time)
            found = best and self._beside(best, merit, time)
        holds_for = found or best
        self._answers[merit].append(_Answer(time, holds_for.start if holds_for else NEVER, found))
        return found

    def _beside(self, best: Candidate, merit: Merit, time: int) -> Candidate | None:
        """The journey must do better than the best one in its own respect, which keeps its search small."""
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
        if weights == self._router.weights or max_transfers < 0:
            return None
        return self._router.find(ParetoFront.starting(time, max_transfers), weights, max_cost, max_walking)

    def best_before(self, time: int) -> Candidate | None:
        """The last best journey to start before this time. It looks back ever further, and then bisects."""

        def first_from(ready: int) -> Candidate | None:
            best = self.least(Merit.BEST, ready)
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


def _has_merit(candidate: Candidate, merit: Merit, best: Candidate) -> bool:
    if merit == Merit.FASTEST:
        return candidate.end < best.end - NOTICEABLY_SOONER
    if merit == Merit.FEWER_CHANGES:
        return candidate.transfers < best.transfers
    return merit == Merit.BEST or candidate.walking <= best.walking - NOTICEABLY_LESS_WALKING
