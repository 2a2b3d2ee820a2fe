"""The list of best journeys: the candidates of the range search that no other makes pointless, in order of start.

docs/routing.md gives the rules under "The list". No rule looks at a page's edge, so pages can neither repeat nor skip a
journey. The asked time matters in only two ways: going all the way starts then, and it decides where to board a
vehicle that can be caught at several stops.
"""

from collections.abc import Iterator
from itertools import chain, groupby

import numpy as np

from planner.base.arrays import NEVER, NONE
from planner.kernels.streets.graph import MILLIMETRES
from planner.kernels.transit.cost import COMFORTABLE, total_cost
from planner.kernels.transit.network import END
from planner.routing.cursor import ListPosition, ParetoFront
from planner.routing.plan import JourneySummary, ListEntry, preferred
from planner.routing.range_search import NOTICEABLY_SOONER, Candidate, Merit, RangeSearch
from planner.routing.router import Router
from planner.streets.rides.search import StreetRide
from planner.timetable.runs import run_pattern, run_times

# A journey that starts NOTICEABLY_LATER than another may dominate it even with HARDLY_MORE_WALKING. Both are seconds.
NOTICEABLY_LATER, HARDLY_MORE_WALKING = 300, 120
FAR_QUICKER = 1800  # seconds; a journey or walk that is this much quicker makes another pointless
# A far quicker journey is looked for in the next STEPS_AHEAD steps of the range search. A step does not count if its
# best journey has LONG_WAITING seconds of waiting, or more.
STEPS_AHEAD, LONG_WAITING = 3, 3 * 3600


class BestList:
    most_skipped = 40  # a page ends once it has left out this many departures

    def __init__(self, router: Router) -> None:
        self._router, self._request = router, router.request
        self._direct = router.all_the_way.summary if router.all_the_way else None
        self._max_walking = router.max_walking
        self._direct_rides = router.all_the_way.street_rides if router.all_the_way else []
        self._search = RangeSearch(router, router.weights, self._max_walking)

    def first_page(self) -> tuple[ListPosition, Iterator[ListEntry]]:
        """The position at which the first page starts, and the entries from there on.

        If time runs out while the first candidates are compared, the page begins with the journey of least cost.
        """
        position, ride = ListPosition(ParetoFront.starting(0)), self._search.least_cost(Merit.BEST, 0)
        if ride is None:
            return position, self.after(position)
        with self._router.effort.if_time_allows():
            position = self._first_position()
            return position, self.after(position)
        best = preferred(filter(None, [ride, self._direct]))
        onward = ListPosition(ParetoFront.starting(best.start + 1))
        return ListPosition(ParetoFront.starting(best.start)), chain([(best, onward)], self.after(onward))

    def _first_position(self) -> ListPosition:
        """The position at the asked time, or later if a page from there would end before the best journey."""
        rows: list[JourneySummary] = []
        positions = [ListPosition(ParetoFront.starting(0))]  # before each row
        for start in self._starts_from(0):
            for row, position in self._entries_at(start):
                if row and position:
                    rows.append(row)
                    positions.append(position)
            best = self._search.least_cost(Merit.BEST, start + 1)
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
        """The rows that start exactly at `start`, each with the position after it (before it, if not `is_onward`).

        If no row starts then, the only entry has None for its journey.
        """
        rows = [each.summary for each in self._search.candidates(start, start) if self._is_listed(each)]
        if start == 0 and self._direct and self._is_direct_listed(self._direct):
            rows.append(self._direct)
        rows.sort(key=lambda row: row.rank)
        front, next_front = ParetoFront.starting(start), ParetoFront.starting(start + 1)
        positions = [*(ListPosition(front, passed) for passed in range(max(len(rows), 1))), ListPosition(next_front)]
        if is_onward:  # the first position lies before the first row
            del positions[0]
        return list(zip(rows, positions, strict=False)) or [(None, positions[0])]

    def _starts_from(self, first: int, last: int = NEVER) -> Iterator[int]:
        """The times from `first` to `last` at which rows may start. Each is searched for only when it is needed."""
        if self._direct and first <= 0 <= last:
            yield from self._starts_from(first, -1)
            yield 0
            first = 1
        for start, _ in groupby(each.summary.start for each in self._search.candidates(first, last)):
            yield start

    def _is_direct_listed(self, direct: JourneySummary) -> bool:
        best = self._search.least_cost(Merit.BEST, 0)
        return best is None or direct.cost <= best.cost or direct.end <= best.end + FAR_QUICKER

    def _is_listed(self, candidate: Candidate) -> bool:
        """Whether the candidate is a row of the list.

        Of the useful journeys on the same vehicles, the list has only the least costly that the rider can still catch.
        """
        ride = candidate.summary
        first, last = self._starts_for_first_vehicle(ride)
        others = self._search.candidates(max(first, 0 if ride.start >= 0 else -self._request.limit), last)
        alike = (other for other in others if other.summary.vehicles == ride.vehicles)
        better = (other for other in alike if _preference(other) < _preference(candidate))
        return not any(map(self._is_useful, better)) and self._is_useful(candidate)

    def _is_useful(self, candidate: Candidate) -> bool:
        """Whether no journey on other vehicles does as well for the rider."""
        return (
            self._is_eligible(candidate)
            and not self._is_dominated(candidate)
            and not self._is_far_slower(candidate.summary)
        )

    def _is_eligible(self, candidate: Candidate) -> bool:
        """Whether the candidate may be listed, and may cause others to be left out.

        A fastest journey must end clearly before every other candidate that its rider can catch. There is one
        exception: another fastest journey is ignored if a third candidate ends nearly as soon as that one. The rule
        looks no deeper, or a frequent line would have to be followed to the end of the day to learn which of its runs
        are listed.
        """
        if candidate.summary.walking > self._max_walking or self._is_round_trip(candidate.summary):
            return False
        if self._only_joins_street_rides(candidate.summary) or self._is_on_demand_as_good(candidate.summary):
            return False
        if self._direct_rides and self._is_cycling_as_good(candidate):
            return False
        others = self._ending_nearly_as_soon(candidate.summary) if candidate.merit == Merit.FASTEST else ()
        return all(other.merit == Merit.FASTEST and any(self._ending_nearly_as_soon(other.summary)) for other in others)

    def _ending_nearly_as_soon(self, fastest: JourneySummary) -> Iterator[Candidate]:
        """The other candidates that a rider of `fastest` can catch, and that end at most `NOTICEABLY_SOONER` later."""
        latest = fastest.end + NOTICEABLY_SOONER
        for time, best in self._search.steps(fastest.start):
            sooner = self._search.least_cost(Merit.FASTEST, time)
            if (sooner.end if sooner else best.end - NOTICEABLY_SOONER) > latest:
                return  # from this step on, no journey ends so soon
            for other in self._search.candidates(time, best.start):
                is_itself = other.merit == Merit.FASTEST and other.summary.start == fastest.start
                if other.summary.end <= latest and not is_itself:
                    yield other

    def _is_cycling_as_good(self, candidate: Candidate) -> bool:
        """Whether the street ride all the way makes the candidate pointless.

        It does if the candidate cycles and walks as far, or has only its speed to offer and is hardly quicker.
        """
        assert self._direct
        ride, walk_speed = candidate.summary, self._request.options.walk_speed
        if candidate.merit == Merit.FASTEST and self._direct.duration <= ride.duration + NOTICEABLY_SOONER:
            return True

        def metres(walking: int, street_rides: list[StreetRide]) -> float:
            cycled = sum(each.duration for each in street_rides if each.fleet.mode != "car") / MILLIMETRES
            return walking * walk_speed + cycled

        own = metres(ride.walking, self._router.plan(ride).street_rides)
        return own >= metres(self._direct.walking, self._direct_rides)

    def _is_on_demand_as_good(self, ride: JourneySummary) -> bool:
        on_demand = self._router.on_demand
        return on_demand is not None and on_demand.is_needless(
            ride, NOTICEABLY_SOONER, ride.walking + HARDLY_MORE_WALKING
        )

    def _only_joins_street_rides(self, ride: JourneySummary) -> bool:
        """Whether transit comes back to where it began, so that the street rides at its ends go all the way."""
        options = self._request.options
        if self._request.via or "walk" in (options.first, options.last):
            return False
        plan = self._router.plan(ride)
        first, last = plan.all_rides[0].origin, plan.all_rides[-1].destination
        is_same_station = first.station != NONE and first.station == last.station
        is_back = first.stop == last.stop or is_same_station
        return is_back and len(plan.street_rides) == 2

    def _is_round_trip(self, ride: JourneySummary) -> bool:
        """Whether the rides take far longer than walking from the first stop to the last, with no less walking.

        Such a journey is found only because walking all the way is over the limit, as when a night coach goes to
        another town and back. An estimated walk may not be possible, so it rules nothing out.
        """
        router = self._router
        if self._request.via or not router.timetable.streets.exist or ride.duration - ride.walking < FAR_QUICKER:
            return False
        rides, walker = router.plan(ride).all_rides, router.walks.walker
        first, last = rides[0], rides[-1]
        most_seconds = min(ride.walking, last.arrival - first.departure - FAR_QUICKER)
        walks = walker.walks([first.origin], [last.destination], metres=max(most_seconds, 0) * walker.pedestrian.speed)
        return any(walk.seconds <= most_seconds and not walk.is_estimate for walk in walks)

    def _is_dominated(self, candidate: Candidate) -> bool:
        """Whether a candidate on other vehicles dominates this candidate.

        `worst` has the highest totals that a dominating journey can have. Costs only rise from step to step, so the
        search ends at the first step in which every journey costs more than that.
        """
        ride, merit = candidate
        shortfall = ride.transfers * (COMFORTABLE - ride.spare)
        worst = ride.found.totals._replace(walking=ride.walking + HARDLY_MORE_WALKING, shortfall=shortfall)
        for time, best in self._search.steps(ride.start):
            for each in (Merit.BEST, merit):
                weights, cheapest = self._search.weights[each], self._search.least_cost(each, time)
                if cheapest and cheapest.cost_under(weights) > total_cost(worst, weights):
                    return False
            if any(_dominates(rival, ride) for rival in self._rivals(ride, time, best)):
                return True
        return False

    def _is_far_slower(self, ride: JourneySummary) -> bool:
        """Whether a later journey is far quicker. Nobody should ride coaches all night to arrive a little sooner."""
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

    def _rivals(self, ride: JourneySummary, time: int, best: JourneySummary) -> Iterator[JourneySummary]:
        """The eligible candidates on other vehicles than `ride`, in the step from `time` to the start of `best`."""
        for other in self._search.candidates(time, best.start):
            if other.summary.vehicles != ride.vehicles and self._is_eligible(other):
                yield other.summary

    def _starts_for_first_vehicle(self, ride: JourneySummary) -> tuple[int, int]:
        """The earliest and the latest start of any journey that begins with the same vehicle as `ride`."""
        router, request = self._router, self._request
        vehicle, starts = request.direction.ordered(ride.vehicles)[0], [ride.start]
        if router.on_demand:
            starts += router.on_demand.starts_with(vehicle, ride.start - ride.duration, ride.end)
        if vehicle.run != NONE:
            starts += self._starts_for_run(vehicle.run, router.days[vehicle.day])
        return min(starts), max(starts)

    def _starts_for_run(self, run: int, day: int) -> list[int]:
        """For each way from the rider's place to a stop of the run, the latest start."""
        router, request = self._router, self._request
        times, pattern = run_times(router.timetable, run, day), run_pattern(router.timetable, run)
        boarding_points = router.timetable.forward.calls["boarding_point"][
            pattern.first_call : pattern.first_call + pattern.calls
        ]
        entries = router.ahead.entries
        if router.on_demand:
            entries = entries[entries["rides"] == 0]
        calls, rows = np.nonzero((boarding_points[:, None] == entries["boarding_point"]) & (entries["place"] == END))
        at_stops = (times.departures if request.direction.is_forward else times.arrivals)[calls].tolist()
        return [
            request.direction.time(times.day_start + at_stop, request.instant) - seconds
            for at_stop, seconds in zip(at_stops, entries["seconds"][rows].tolist(), strict=True)
        ]


def _preference(candidate: Candidate) -> tuple[bool, tuple[int, ...], Merit]:
    """A sort key for journeys on the same vehicles. The journey with the lowest key is listed."""
    has_left = candidate.summary.start < 0
    return has_left, candidate.summary.rank, candidate.merit


def _dominates(one: JourneySummary, other: JourneySummary) -> bool:
    """Pareto dominance. If each journey is as good as the other, the lower rank wins, so that exactly one is kept."""
    if _is_as_good(one, other) and _is_as_good(other, one):
        return (one.rank, one.vehicles) < (other.rank, other.vehicles)
    return _is_as_good(one, other)


def _is_as_good(one: JourneySummary, other: JourneySummary) -> bool:
    if one.transfers > other.transfers or one.spare < other.spare or one.end > other.end:
        return False
    if one.found.totals.surcharge > other.found.totals.surcharge:
        return False
    if one.start >= other.start + NOTICEABLY_LATER:
        return one.walking <= other.walking + HARDLY_MORE_WALKING
    return one.start >= other.start and one.walking <= other.walking


def _is_far_quicker(one: JourneySummary, other: JourneySummary) -> bool:
    """Whether `one` starts later than `other`, and is shorter by `FAR_QUICKER` plus any delay in its end."""
    delay = max(one.end - other.end, 0)
    return one.start > other.start and other.duration - one.duration >= delay + FAR_QUICKER
