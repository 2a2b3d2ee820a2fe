"""The options on a page of best journeys.

After the best, each is the least burdensome journey that does without some line of every option before it. Lines that
share a stretch count as one. The fastest journey is always listed, and without a street map one by the nearest stops.
"""

import heapq
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count
from typing import NamedTuple

from planner.routing import via
from planner.routing.best import best_ride, survey
from planner.routing.burden import SECOND, burden, burden_rank
from planner.routing.ends import nearest_berths
from planner.routing.fastest import fastest, walk_all_the_way
from planner.routing.front import Corner, Front
from planner.routing.narrowing import only_by, without_lines
from planner.routing.plan import Plan
from planner.routing.query import Query
from planner.routing.stretches import LOOK_AHEAD, with_later_departures, with_shared_lines

NEARLY_AS_GOOD = 600 * SECOND  # of burden. Worse options are listed only where the best one runs seldom
_BESIDE_A_WALK = 1800  # seconds by which a ride may end later than the walk alone, and still be listed
_SEARCHES, _STATES = 10, 20_000  # that may be spent on each option that is asked for

# The best journey by vehicle for a query that allows no more than the page's own.
Find = Callable[[Query], Plan | None]


class Listing(NamedTuple):
    plans: list[Plan]  # the least burdensome first
    last_start: int  # of those that it covers


def list_options(query: Query, start: int, may_walk: bool) -> Listing:
    """Of the journeys that start no earlier than `start`."""
    walking = _walking(query, start) if may_walk else None
    is_sure = walking is not None and not any(map(query.walker.is_doubtful, walking.walks))
    if walking and not walking.legs:
        return Listing([walking], query.limit)
    if walking and is_sure:
        query = query.ending_by(burden(query, walking) // SECOND + _BESIDE_A_WALK)
    usual = query.with_usual_ends()
    quickest = fastest_ride(usual, start)
    any_ride = quickest or (fastest_ride(query, start) if usual is not query else None)
    if any_ride is None:
        # Beside a sure walk, only the rides that end soon were looked for. All others are left to the next page.
        return Listing([walking] if walking else [], start - 1 if is_sure else query.limit)
    known = _best_by_via(query, start, any_ride) if query.via else any_ride

    def listed(slack: int) -> list[Plan]:
        with _finder(query, start, burden(query, known) + slack, slack) as find:
            best = known if query.via else _least_burdensome(query, find(query), known)
            options = _Options(query, find, best, walking, is_sure)
            options.add_fastest(quickest)
            if not query.timetable.streets.exist and not query.via:
                options.add_by_nearest_stops(start)
            options.fill(slack)
        return sorted(options.plans, key=partial(burden_rank, query))

    def folded(plan: Plan) -> Plan:
        return with_later_departures(query, plan, _best_ride)

    slack = NEARLY_AS_GOOD if query.options.count > 1 else 0
    if query.via and query.options.count > 1 and not walking:
        # Each option is then a long search. So they are listed once, with all the slack that may be needed below.
        slack = max(slack, _gap(query, folded(with_shared_lines(query, known))))
    plans = [folded(plan) for plan in listed(slack)]
    covered = list(plans)
    first_ride = next((plan for plan in plans if plan.rides), None)
    if first_ride and len(plans) < query.options.count:
        # There is room for all the ways that lead there before the best one's later departures do.
        if (gap := _gap(query, first_ride)) > slack:
            plans = [folded(plan) for plan in listed(gap)]
        covered = [*plans, *(first_ride.also if len(plans) < query.options.count else ())]
    starts = [query.span(plan).start for plan in covered if plan.rides]
    return Listing(plans, max(starts, default=start - 1))


def _best_by_via(query: Query, start: int, known: Plan) -> Plan:
    """No survey serves a query with via places, so its best is found once, before its options."""
    found = via.best_ride(query, start, burden(query, known) + NEARLY_AS_GOOD)
    return _least_burdensome(query, found, known)


def _least_burdensome(query: Query, found: Plan | None, known: Plan) -> Plan:
    return min(found or known, known, key=partial(burden_rank, query))


def _gap(query: Query, option: Plan) -> int:
    """How much more burden the last of its later departures has."""
    return burden(query, option.also[-1]) - burden(query, option) if option.also else LOOK_AHEAD * SECOND


class _Candidate(NamedTuple):
    rank: tuple[int, ...]
    serial: int  # of two that tie, the one found first comes first
    left_out: frozenset[int]  # the lines without which it is the best
    plan: Plan


class _Options:
    """The options of one page, as they are gathered."""

    def __init__(self, query: Query, find: Find, best: Plan, walking: Plan | None, is_walk_sure: bool) -> None:
        self._query, self._find = query, find
        self._walk_seconds = walking.walking if walking and is_walk_sure else None
        self._best_ride = with_shared_lines(query, best)
        self._walking = walking
        self.plans = [min(filter(None, [self._best_ride, walking]), key=self._rank)]
        if walking and not is_walk_sure:  # it may cross water, so it must hide no ride
            self._add(self._best_ride)

    def add_fastest(self, riding: Plan | None) -> None:
        quickest = min(filter(None, [self._best_ride, self._walking, riding]), key=self._end)
        if self._end(quickest) < min(map(self._end, self.plans)):
            self._add(quickest)

    def add_by_nearest_stops(self, start: int) -> None:
        """A long estimated walk may cross water."""
        query = self._query
        first, last = nearest_berths(query.forward.first_walks), nearest_berths(query.forward.last_walks)
        berth = query.timetable.stops.berth
        for plan in self.plans:
            rides = plan.rides
            if rides and berth[rides[0].origin.stop] in first and berth[rides[-1].destination.stop] in last:
                return
        if self._has_room() and self._walk_seconds is None:
            nearest = only_by(query, first, last)
            if found := self._find(nearest) or fastest_ride(nearest, start):
                self._add(found)

    def fill(self, slack: int) -> None:
        """Each candidate is the best without some lines. Leaving out each of its own in turn gives the next ones."""
        serial = count()
        most = burden(self._query, self._best_ride) + slack
        first = [self._best_ride]
        if self._walking and burden(self._query, self._walking) <= most:
            first.append(self._walking)
        candidates = [_Candidate(self._rank(plan), next(serial), frozenset(), plan) for plan in first]
        heapq.heapify(candidates)
        tried: set[frozenset[int]] = set()
        effort, wanted = self._query.effort, self._query.options.count
        most_expanded = effort.expanded + _STATES * wanted
        while candidates and self._has_room():
            candidate = heapq.heappop(candidates)
            plan = next((each for each in self.plans if _has_lines_of(candidate.plan, each)), None)
            if plan is None:
                plan = self._with_lines(candidate.plan)
                if not self._is_pointless(plan):
                    self._add(plan)
            for ride in plan.rides:
                without = candidate.left_out | ride.lines
                is_spent = len(tried) >= _SEARCHES * wanted or effort.expanded > most_expanded
                if without in tried or is_spent or not self._has_room():
                    continue
                tried.add(without)
                if found := self._find(without_lines(self._query, without)):
                    heapq.heappush(candidates, _Candidate(self._rank(found), next(serial), without, found))

    def _is_pointless(self, plan: Plan) -> bool:
        """It walks as far as all the way; or it is far worse than an option that leaves later, with fewer changes."""
        if plan.rides and self._walk_seconds is not None and plan.walking >= self._walk_seconds:
            return True
        query = self._query
        start = query.span(plan).start
        return any(
            query.span(other).start >= start
            and other.boardings < plan.boardings
            and burden(query, other) + NEARLY_AS_GOOD < burden(query, plan)
            for other in self.plans
            if other.rides
        )

    def _add(self, plan: Plan) -> None:
        stops = _stops(plan)
        is_listed = any(stops == _stops(each) and self._rank(plan) == self._rank(each) for each in self.plans)
        if self._has_room() and not is_listed:
            self.plans.append(self._with_lines(plan))

    def _with_lines(self, plan: Plan) -> Plan:
        return plan if all(ride.lines for ride in plan.rides) else with_shared_lines(self._query, plan)

    def _has_room(self) -> bool:
        return len(self.plans) < self._query.options.count

    def _rank(self, plan: Plan) -> tuple[int, ...]:
        return burden_rank(self._query, plan)

    def _end(self, plan: Plan) -> int:
        return self._query.span(plan).end


def _stops(plan: Plan) -> list[tuple[int, int]]:
    return [(ride.origin.stop, ride.destination.stop) for ride in plan.rides]


def _has_lines_of(plan: Plan, option: Plan) -> bool:
    """Whether it rides some line of each of the option's stretches."""
    lines = {ride.line for ride in plan.rides}
    return bool(option.rides) and all(ride.lines & lines for ride in option.rides)


@contextmanager
def _finder(query: Query, start: int, most: int, slack: int) -> Iterator[Find]:
    if query.via:
        yield lambda narrower: via.best_ride(narrower, start, most)
        return
    with survey(query, Corner(start, query.max_transfers), query.limit, most, slack) as surveyed:
        yield surveyed.best


def _best_ride(query: Query, start: int, most: int) -> Plan | None:
    if query.via:
        return via.best_ride(query, start, most)
    return best_ride(query, Corner(start, query.max_transfers), query.limit, most)


def fastest_ride(query: Query, start: int) -> Plan | None:
    """By way of the via places, if there are any."""
    if query.via:
        return via.fastest_ride(query, start)
    return fastest(query, Front.starting(start, query.max_transfers), query.limit, walk_start=None)


def _walking(query: Query, start: int) -> Plan | None:
    return via.walk_only(query, start) if query.via else walk_all_the_way(query, start, query.limit)
