"""The list of best journeys: the contenders of the range search that no other makes pointless, in order of start.

No rule here looks at a page's edge, so pages can neither repeat nor skip a journey. The asked time only places the walk
all the way, and chooses where to board a vehicle that can be caught at several stops.
"""

from collections.abc import Iterator
from itertools import chain, groupby

import numpy as np

from planner.base.arrays import NEVER
from planner.kernels.transit.cost import COMFORTABLE, total_cost
from planner.kernels.transit.network import END
from planner.routing.cursor import ListPosition, ParetoFront
from planner.routing.plan import Candidate, ListEntry, preferred
from planner.routing.range_search import NOTICEABLY_SOONER, Contender, Merit, RangeSearch
from planner.routing.router import Router
from planner.timetable.runs import run_pattern, run_times

# All in seconds.
NOTICEABLY_LATER, HARDLY_MORE_WALKING = 300, 120  # for a journey to beat one that walks less
FAR_QUICKER = 1800  # for a journey, or a walk, to leave out one that ends sooner or walks less
# A far quicker journey is looked for in so many steps. Those whose best journey waits so long do not count.
STEPS_AHEAD, LONG_WAITING = 3, 3 * 3600


class BestList:
    most_skipped = 40

    def __init__(self, router: Router) -> None:
        self._router, self._request, self._walk = router, router.request, router.walk_all_the_way()
        # A ride that walks as far as the walk all the way is pointless, unless that walk may not be possible.
        is_estimate = any(walk.is_estimate and walk.seconds > 0 for walk in router.walks_all_the_way)
        self._max_walking = self._walk.walking - 1 if self._walk and not is_estimate else NEVER
        self._search = RangeSearch(router, self._max_walking)

    def first_page(self) -> tuple[ListPosition, Iterator[ListEntry]]:
        """With no time to judge the first journeys, the page begins with the least costly one as it was found."""
        position, ride = ListPosition(ParetoFront.starting(0)), self._search.least(Merit.BEST, 0)
        if ride is None:
            return position, self.after(position)
        with self._router.effort.if_time_allows():
            position = self._first_position()
            return position, self.after(position)
        best = preferred(filter(None, [ride, self._walk]))
        onward = ListPosition(ParetoFront.starting(best.start + 1))
        return ListPosition(ParetoFront.starting(best.start)), chain([(best, onward)], self.after(onward))

    def _first_position(self) -> ListPosition:
        """The asked time; or later, if a page from there would end before the best journey."""
        rows: list[Candidate] = []
        positions = [ListPosition(ParetoFront.starting(0))]  # before each row
        for start in self._starts_from(0):
            for row, position in self._entries_at(start):
                if row and position:
                    rows.append(row)
                    positions.append(position)
            best = self._search.least(Merit.BEST, start + 1)
            if best is None or any(row.cost < best.cost for row in rows):
                break  # no later row costs as little
        best_index = min(range(len(rows)), key=lambda index: rows[index].rank, default=0)
        return positions[max(best_index + 1 - self._request.options.count, 0)]

    def after(self, position: ListPosition) -> Iterator[ListEntry]:
        time = self._time_of(position)
        for start in self._starts_from(time):
            yield from self._entries_at(start)[position.rows_passed if start == time else 0 :]

    def before(self, position: ListPosition) -> Iterator[ListEntry]:
        time = self._time_of(position)
        if position.rows_passed:
            yield from reversed(self._entries_at(time, is_onward=False)[: position.rows_passed])
        while time > -self._request.limit:
            previous = self._search.best_before(time)
            first = previous.start if previous else -self._request.limit
            for start in reversed(list(self._starts_from(first, time - 1))):
                yield from reversed(self._entries_at(start, is_onward=False))
            time = first

    def _time_of(self, position: ListPosition) -> int:
        return max(position.front.latest.time, -self._request.limit)

    def _entries_at(self, start: int, is_onward: bool = True) -> list[ListEntry]:
        """The rows that start at this very time, each with the position after it, or else with the one before it."""
        rows = [each.candidate for each in self._search.contenders(start, start) if self._is_listed(each)]
        if start == 0 and self._walk and self._is_walk_listed(self._walk):
            rows.append(self._walk)
        rows.sort(key=lambda row: row.rank)
        front, next_front = ParetoFront.starting(start), ParetoFront.starting(start + 1)
        positions = [*(ListPosition(front, passed) for passed in range(max(len(rows), 1))), ListPosition(next_front)]
        if is_onward:  # the first position lies before the first row
            del positions[0]
        return list(zip(rows, positions, strict=False)) or [(None, positions[0])]

    def _starts_from(self, first: int, last: int = NEVER) -> Iterator[int]:
        """The times at which rows may start. Later ones are searched for only when they are asked for."""
        if self._walk and first <= 0 <= last:
            yield from self._starts_from(first, -1)
            yield 0
            first = 1
        for start, _ in groupby(each.candidate.start for each in self._search.contenders(first, last)):
            yield start

    def _is_walk_listed(self, walk: Candidate) -> bool:
        best = self._search.least(Merit.BEST, 0)
        return best is None or walk.cost <= best.cost or walk.end <= best.end + FAR_QUICKER

    def _is_listed(self, contender: Contender) -> bool:
        """Of the journeys on the same vehicles, the list has the one of least cost that the rider can still catch."""
        ride = contender.candidate
        first, last = self._starts_for_first_vehicle(ride)
        others = self._search.contenders(max(first, 0 if ride.start >= 0 else -self._request.limit), last)
        alike = (other for other in others if other.candidate.vehicles == ride.vehicles)
        better = (other for other in alike if _preference(other) < _preference(contender))
        return not any(map(self._is_useful, better)) and self._is_useful(contender)

    def _is_useful(self, contender: Contender) -> bool:
        """Whether no journey on other vehicles does as well for the rider."""
        return (
            self._is_eligible(contender)
            and not self._is_beaten(contender)
            and not self._is_far_slower(contender.candidate)
        )

    def _is_eligible(self, contender: Contender) -> bool:
        """Whether the contender may be listed, and may leave out others. The fastest must end clearly before the rest.

        Another fastest one rules it out only if nothing in turn ends nearly as soon as that. Otherwise a frequent line
        would have to be followed to the end of the day, to learn which of its runs are listed.
        """
        if contender.candidate.walking > self._max_walking or self._is_round_trip(contender.candidate):
            return False
        others = self._nearly_as_soon(contender.candidate) if contender.merit == Merit.FASTEST else ()
        return all(other.merit == Merit.FASTEST and any(self._nearly_as_soon(other.candidate)) for other in others)

    def _nearly_as_soon(self, fastest: Candidate) -> Iterator[Contender]:
        """The others that its rider can catch, and that end at most `NOTICEABLY_SOONER` after it."""
        latest = fastest.end + NOTICEABLY_SOONER
        for time, best in self._search.steps(fastest.start):
            sooner = self._search.least(Merit.FASTEST, time)
            if (sooner.end if sooner else best.end - NOTICEABLY_SOONER) > latest:
                return  # from this step on, no journey ends so soon
            for other in self._search.contenders(time, best.start):
                is_itself = other.merit == Merit.FASTEST and other.candidate.start == fastest.start
                if other.candidate.end <= latest and not is_itself:
                    yield other

    def _is_round_trip(self, ride: Candidate) -> bool:
        """Whether its vehicles take far longer than a walk from its first stop to its last, which it could well make.

        Such a journey exists only because the walk all the way is too long to be one, as when a night coach goes to
        another town and back. An estimated walk may not be possible, so it rules nothing out.
        """
        router = self._router
        if self._request.via or not router.timetable.streets.exist or ride.duration - ride.walking < FAR_QUICKER:
            return False
        rides, walker = router.plan(ride).rides, router.walks.walker
        first, last = rides[0], rides[-1]
        most_seconds = min(ride.walking, last.arrival - first.departure - FAR_QUICKER)
        walks = walker.walks([first.origin], [last.destination], metres=max(most_seconds, 0) * walker.pedestrian.speed)
        return any(walk.seconds <= most_seconds and not walk.is_estimate for walk in walks)

    def _is_beaten(self, contender: Contender) -> bool:
        """A journey that is as good costs at most `worst`, so the search ends at the first step that has none such."""
        ride, merit = contender
        shortfall = ride.transfers * (COMFORTABLE - ride.spare)
        worst = ride.found.totals._replace(walking=ride.walking + HARDLY_MORE_WALKING, shortfall=shortfall)
        for time, best in self._search.steps(ride.start):
            for each in (Merit.BEST, merit):
                weights, least = self._search.weights[each], self._search.least(each, time)
                if least and least.cost_under(weights) > total_cost(worst, weights):
                    return False
            if any(_beats(rival, ride) for rival in self._rivals(ride, time, best)):
                return True
        return False

    def _is_far_slower(self, ride: Candidate) -> bool:
        """So that nobody rides coaches all night to beat the first bus by a little."""
        if ride.duration - ride.found.least_time < FAR_QUICKER:
            return False
        steps_left = STEPS_AHEAD
        for time, best in self._search.steps(ride.start, last=ride.end + ride.duration):
            rivals = self._rivals(ride, time, best) if _is_far_quicker(best, ride) else ()
            if any(_is_far_quicker(rival, ride) and rival.transfers <= ride.transfers for rival in rivals):
                return True
            if time > ride.start and best.duration - best.walking - best.found.totals.aboard < LONG_WAITING:
                steps_left -= 1
            if steps_left == 0:
                break
        return False

    def _rivals(self, ride: Candidate, time: int, best: Candidate) -> Iterator[Candidate]:
        """The journeys of one step that are on other vehicles."""
        for other in self._search.contenders(time, best.start):
            if other.candidate.vehicles != ride.vehicles and self._is_eligible(other):
                yield other.candidate

    def _starts_for_first_vehicle(self, ride: Candidate) -> tuple[int, int]:
        """The earliest and the latest start of any journey that takes its first vehicle first."""
        router, request = self._router, self._request
        run, day = request.direction.ordered(ride.vehicles)[0]
        times, pattern = run_times(router.timetable, run, router.days[day]), run_pattern(router.timetable, run)
        boarding_points = router.timetable.forward.calls["boarding_point"][
            pattern.first_call : pattern.first_call + pattern.calls
        ]
        entries = router.ahead.entries
        calls, rows = np.nonzero((boarding_points[:, None] == entries["boarding_point"]) & (entries["place"] == END))
        at_stops = (times.departures if request.direction.is_forward else times.arrivals)[calls].tolist()
        starts = [
            request.direction.time(times.day_start + at_stop, request.instant) - seconds
            for at_stop, seconds in zip(at_stops, entries["seconds"][rows].tolist(), strict=True)
        ]
        return min(ride.start, *starts), max(starts)


def _preference(contender: Contender) -> tuple[bool, tuple[int, ...], Merit]:
    """Among journeys on the same vehicles, the least is listed."""
    has_left = contender.candidate.start < 0
    return has_left, contender.candidate.rank, contender.merit


def _beats(one: Candidate, other: Candidate) -> bool:
    """Of two that are as good as each other, the one of the lower rank wins."""
    if _is_as_good(one, other) and _is_as_good(other, one):
        return (one.rank, one.vehicles) < (other.rank, other.vehicles)
    return _is_as_good(one, other)


def _is_as_good(one: Candidate, other: Candidate) -> bool:
    if one.transfers > other.transfers or one.spare < other.spare or one.end > other.end:
        return False
    if one.found.totals.surcharge > other.found.totals.surcharge:
        return False
    if one.start >= other.start + NOTICEABLY_LATER:
        return one.walking <= other.walking + HARDLY_MORE_WALKING
    return one.start >= other.start and one.walking <= other.walking


def _is_far_quicker(one: Candidate, other: Candidate) -> bool:
    delay = max(one.end - other.end, 0)
    return one.start > other.start and other.duration - one.duration >= delay + FAR_QUICKER
