"""Journeys by way of other places: fastest journeys, joined end to end. Each of those is a *part*.

"First" and "next" follow the search, so with `arrive_by` the first part is the last in time.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from planner.kernels.network import NEVER
from planner.places.gazetteer import End
from planner.routing.fastest import fastest, walk_all_the_way
from planner.routing.front import Front
from planner.routing.plan import OnFoot, Plan, Ride, Span, on_foot
from planner.routing.query import Query


class ViaJourney(NamedTuple):
    plan: Plan
    latest_start: int  # of any journey that ends at the same time


def via_journeys(query: Query, start: int) -> Iterator[ViaJourney]:
    """One journey for each time of arrival."""
    while found := _Chain(query, query.limit).find(start):
        best, latest_start = _tightened(query, found)
        if _span(query, best).start < latest_start:  # the later ones have more transfers, and may hide one that has not
            best = _tightened(query.under(replace(query.options, max_transfers=best.transfers)), best).plan
        if best.rides:
            yield ViaJourney(best, latest_start)
            start = latest_start + 1
            continue
        # The walk could start at any time, so it beats all that follow, unless it may not be possible.
        is_doubtful = any(map(query.walker.is_doubtful, best.walks))
        if start == 0 or not is_doubtful:
            yield ViaJourney(best, latest_start)
        if not is_doubtful or query.options.max_walk_alone == 0:
            return
        query = query.under(replace(query.options, max_walk_alone=0))


def _tightened(query: Query, plan: Plan) -> ViaJourney:
    """The best of the journeys that end when this one does, and start no earlier."""
    latest_start, end = _span(query, plan)
    while later := _starting_later(query, latest_start, end):
        plan = min(plan, later, key=lambda each: each.rank(query.direction, query.instant))
        latest_start = _span(query, later).start
    return ViaJourney(plan, latest_start)


def _starting_later(query: Query, start: int, end: int) -> Plan | None:
    """A journey that starts after `start` and still ends by `end`."""
    chain = _Chain(query, end)
    # A search back from the end usually finds the latest start at once.
    if (guess := _Chain(query.turned(), -start - 1).find(-end)) and (plan := chain.find(_span(query, guess).start)):
        return plan
    return chain.find(start + 1)


class _Chain:
    """Finds one part after another, all of which end by `limit`."""

    def __init__(self, query: Query, limit: int) -> None:
        self.query, self.limit = query, limit

    def find(self, start: int) -> Plan | None:
        query = self.query
        places = query.direction.ordered([query.origin, *query.via, query.destination])
        return self._through(places, start, min(query.max_transfers + 1, NEVER), before=None)

    def _through(self, places: list[End], start: int, boardings: int, before: Plan | None) -> Plan | None:
        """With at most these boardings. `before` is the last part with any legs."""
        here, there, *further = places
        if not further:
            return self._part_after(before, here, there, start, boardings)
        found = []
        allowed = boardings
        while allowed >= 0 and (part := self._part_after(before, here, there, start, allowed)):
            leaves = _span(self.query, part).end + self.query.options.via_stay
            left = NEVER if boardings == NEVER else boardings - part.boardings
            # A rider who is at the via place from the outset is at one of the origin's own stops.
            onward = there if part.legs or before else there.shared_with(here)
            if rest := self._through([onward, *further], leaves, left, part if part.legs else before):
                found.append(self._joined(*self.query.direction.ordered([part, rest])))
            if boardings == NEVER:
                break
            allowed = part.boardings - 1  # a slower part with fewer rides may leave enough for the rest
        return min(found, key=lambda plan: plan.rank(self.query.direction, self.query.instant), default=None)

    def _part_after(self, before: Plan | None, here: End, there: End, start: int, boardings: int) -> Plan | None:
        part = self._part(here, there, start, boardings)
        if before is None or part is None:
            return part
        earlier, later = self.query.direction.ordered([before, part])
        across = self.query.walker.shortest([earlier.destination], [later.origin])
        if part.legs and across and earlier.arrival + across.seconds <= later.departure:
            return part
        # A place may be wide. Where there is no time to cross it, or no leg to cross it for, go on from the very stop.
        reached = before.destination if self.query.direction.is_forward else before.origin
        return self._part(here.only(reached), there, start, boardings)

    def _part(self, here: End, there: End, start: int, boardings: int) -> Plan | None:
        query = self.query.between(*self.query.direction.ordered([here, there]))
        if boardings == 0:
            return walk_all_the_way(query, start, self.limit)
        transfers = NEVER if boardings == NEVER else boardings - 1
        return fastest(query, Front.starting(start, transfers), self.limit, walk_start=start)

    def _joined(self, earlier: Plan, later: Plan) -> Plan:
        """With the walk across the via place, just before the later part leaves."""
        across: list[Ride | OnFoot] = []
        if earlier.legs and later.legs:
            walk, leaves = self.query.walker.known([earlier.destination], [later.origin]), later.legs[0].departure
            across = on_foot(walk, leaves - walk.seconds, leaves)
        via_after = [*earlier.via_after, len(earlier.legs)]
        for count in later.via_after:
            # A via place with no leg of `later` before it is where `earlier` ends.
            via_after.append(len(earlier.legs) + (len(across) + count if count else 0))
        return Plan(
            origin=earlier.origin if earlier.legs else later.origin,
            destination=later.destination if later.legs else earlier.destination,
            departure=earlier.departure,
            arrival=later.arrival,
            legs=earlier.legs + across + later.legs,
            via_after=tuple(via_after),
        )


def _span(query: Query, plan: Plan) -> Span:
    return plan.span(query.direction, query.instant)
