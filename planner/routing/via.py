"""Journeys by way of other places: fastest or best journeys, joined end to end. Each of those is a *part*.

With no stay, a part may also go through a place, on a vehicle that calls there.
"First" and "next" follow the search, so with `arrive_by` the first part is the last in time.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from planner.kernels.network import NEVER
from planner.places.gazetteer import End
from planner.routing.best import best
from planner.routing.burden import SECOND, burden, burden_rank, order_of
from planner.routing.fastest import fastest, walk_all_the_way
from planner.routing.front import Corner, Front
from planner.routing.plan import OnFoot, Plan, Ride, on_foot
from planner.routing.query import Query
from planner.timetable.runs import run_stops


class ViaJourney(NamedTuple):
    plan: Plan
    latest_start: int  # of any journey that ends at the same time


def via_journeys(query: Query, start: int) -> Iterator[ViaJourney]:
    """One journey for each time of arrival."""
    while found := _Chain(query, query.limit).find(start):
        best, latest_start = _tightened(query, found)
        if query.span(best).start < latest_start:  # the later ones have more transfers, and may hide one that has not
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
        query = query.without_walks_alone()


def first_to_end(query: Query, start: int) -> Plan | None:
    return _Chain(query, query.limit).find(start)


def walk_only(query: Query, start: int) -> Plan | None:
    return _Chain(query, query.limit).find(start, boardings=0)


def fastest_ride(query: Query, start: int) -> Plan | None:
    """The fastest journey with a ride."""
    for each in _with_and_without_walking(query):
        if (found := _Chain(each, query.limit).find(start)) and found.rides:
            return _tightened(each, found).plan
    return None


def best_ride(query: Query, start: int, most: int) -> Plan | None:
    """The best journey with a ride, if its burden is at most `most`. Each part is the best by itself."""
    for each in _with_and_without_walking(query):
        found = _BestChain(each, min(query.limit, most // SECOND)).find(start)
        if found and found.rides:
            # Its first part may be able to start later.
            again = _BestChain(each.turned(), -start).find(-query.span(found).end)
            found = min(found, again if again and again.rides else found, key=partial(burden_rank, query))
            return found if burden(query, found) <= most else None
    return None


def _with_and_without_walking(query: Query) -> Iterator[Query]:
    yield query
    if walk_only(query, 0):
        yield query.without_walks_alone()


def _tightened(query: Query, plan: Plan) -> ViaJourney:
    """The best of the journeys that end when this one does, and start no earlier."""
    latest_start, end = query.span(plan)
    while later := _starting_later(query, latest_start, end):
        plan = min(plan, later, key=query.rank)
        latest_start = query.span(later).start
    return ViaJourney(plan, latest_start)


def _starting_later(query: Query, start: int, end: int) -> Plan | None:
    """A journey that starts after `start` and still ends by `end`."""
    chain = _Chain(query, end)
    # A search back from the end usually finds the latest start at once.
    if (guess := _Chain(query.turned(), -start - 1).find(-end)) and (plan := chain.find(query.span(guess).start)):
        return plan
    return chain.find(start + 1)


class _Chain:
    """Finds one part after another, all of which end by `limit`."""

    def __init__(self, query: Query, limit: int) -> None:
        self.query, self.limit = query, limit

    def find(self, start: int, boardings: int = NEVER) -> Plan | None:
        query = self.query
        places = query.direction.ordered(query.ends)
        return self._onward(places, start, min(query.max_transfers + 1, boardings), before=None)

    def _onward(self, places: list[End], start: int, boardings: int, before: Plan | None) -> Plan | None:
        """With at most these boardings. `before` is the last part with any legs."""
        found: list[Plan] = []
        for first_off in range(1, len(places)):
            found += self._getting_off(places[: first_off + 1], places[first_off + 1 :], start, boardings, before)
            if self.query.options.via_stay or places[first_off].is_point:
                break
        return min(found, key=self._rank, default=None)

    def _getting_off(
        self, places: list[End], further: list[End], start: int, boardings: int, before: Plan | None
    ) -> Iterator[Plan]:
        """The journeys whose first part leads from the first of `places` to the last."""
        here, *_, there = places
        allowed = boardings
        while allowed >= 0 and (part := self._part_after(before, places, start, allowed)):
            if not further:
                yield part
                return
            left = NEVER if boardings == NEVER else boardings - part.boardings
            # A rider who is at the via place from the outset is at one of the origin's own stops.
            onward = there if part.legs or before else there.shared_with(here)
            if rest := self._after_stay(part, [onward, *further], left, part if part.legs else before):
                first = part if part.legs or before else self._stay_before(rest, part)
                yield self._joined(*self.query.direction.ordered([first, rest]))
            if boardings == NEVER:
                return
            allowed = part.boardings - 1  # a slower part with fewer rides may leave enough for the rest

    def _after_stay(self, part: Plan, places: list[End], boardings: int, before: Plan | None) -> Plan | None:
        """The rest of the journey, from where this part ends."""
        return self._onward(places, self.query.span(part).end + self.query.options.via_stay, boardings, before)

    def _stay_before(self, rest: Plan, part: Plan) -> Plan:
        """A first part with no legs need start no sooner than the stay requires."""
        query = self.query
        instant = query.direction.instant(query.span(rest).start - query.options.via_stay, query.instant)
        return part._replace(departure=instant, arrival=instant)

    def _part_after(self, before: Plan | None, places: list[End], start: int, boardings: int) -> Plan | None:
        part = self._part(places, start, boardings)
        if before is None or part is None:
            return part
        earlier, later = self.query.direction.ordered([before, part])
        across = self.query.walker.shortest([earlier.destination], [later.origin])
        if part.legs and across and earlier.arrival + across.seconds <= later.departure:
            return part
        # A place may be wide. Where there is no time to cross it, or no leg to cross it for, go on from the very stop.
        reached = before.destination if self.query.direction.is_forward else before.origin
        return self._part([places[0].only(reached), *places[1:]], start, boardings)

    def _part(self, places: list[End], start: int, boardings: int) -> Plan | None:
        origin, *through, destination = self.query.direction.ordered(places)
        query = self.query.between(origin, destination, through)
        if boardings == 0:
            return walk_all_the_way(query, start, self.limit)
        part = self._search(query, Corner(start, NEVER if boardings == NEVER else boardings - 1))
        return _marked(query, part, through) if part else None

    def _search(self, query: Query, start: Corner) -> Plan | None:
        return fastest(query, Front([start]), self.limit, walk_start=start.time)

    def _rank(self, plan: Plan) -> tuple[int, ...]:
        return self.query.rank(plan)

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


class _BestChain(_Chain):
    def _search(self, query: Query, start: Corner) -> Plan | None:
        return best(query, start, self.limit)

    def _rank(self, plan: Plan) -> tuple[int, ...]:
        return burden_rank(self.query, plan)

    def _after_stay(self, part: Plan, places: list[End], boardings: int, before: Plan | None) -> Plan | None:
        """Getting off one vehicle and on to the next is a change, with a stay or without."""
        options = self.query.options
        change = options.transfer_time + options.transfer_margin + order_of(options).comfortable
        if not part.rides or change <= options.via_stay:
            return super()._after_stay(part, places, boardings, before)
        rest = self._onward(places, self.query.span(part).end + change, boardings, before)
        if rest and rest.rides:
            return rest
        return super()._after_stay(part, places, 0, before)  # going on by foot is no change


def _marked(query: Query, plan: Plan, through: list[End]) -> Plan:
    """With the calls at which it goes through these places."""
    spot = query.timetable.stops.spot
    ahead = [set(spot[place.platforms].tolist()) for place in through]
    legs, via_after = list(plan.legs), []
    for index, ride in enumerate(plan.legs):
        if not (ahead and isinstance(ride, Ride)):
            continue
        spots, on_board = spot[run_stops(query.timetable, ride.run)].tolist(), []
        for position in range(ride.board, ride.alight + 1):
            while ahead and spots[position] in ahead[0]:
                ahead.pop(0)
                via_after.append(index if position == ride.board else index + 1)
                if ride.board < position < ride.alight:
                    on_board.append(position)
        legs[index] = ride._replace(via_calls=tuple(on_board))
    return plan._replace(legs=legs, via_after=tuple(via_after))
