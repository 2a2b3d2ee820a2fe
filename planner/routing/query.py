"""One question in the kernels' terms, for both directions of time."""

import math
from collections.abc import Callable, Collection, Sequence
from copy import copy
from dataclasses import replace

import numpy as np

from planner.base.arrays import read_only
from planner.base.clock import checked_instant, local
from planner.base.effort import Effort
from planner.base.errors import InputError, LimitError
from planner.kernels.network import NEVER, Bounds, Space
from planner.options import MOST_VIA, Options
from planner.places.gazetteer import End, Gazetteer, Place
from planner.routing.cursor import Cursor
from planner.routing.ends import berth_table, end_walks, long_end_walks
from planner.timetable.daytime import NO_DAYTIME, daytime_bounds
from planner.timetable.direction import BACKWARD, FORWARD, Direction
from planner.timetable.entities import Stop
from planner.timetable.rules import make_rules, mirrored
from planner.timetable.tables import Timetable, usual_rider
from planner.walking.locations import Location
from planner.walking.pedestrian import LONGEST_ALONE


class Query:
    """Its searches count time from the asked `instant`. `ahead` runs in its `direction`, and `back` the other way."""

    def __init__(
        self,
        timetable: Timetable,
        gazetteer: Gazetteer,
        ends: Sequence[End],
        instant: int,
        direction: Direction,
        options: Options,
        effort: Effort,
        cursor: Cursor | None = None,
    ) -> None:
        """`ends` are the origin, the places to go by, and the destination."""
        gazetteer = gazetteer.under(timetable)
        self.timetable, self.gazetteer, self.options, self.effort = timetable, gazetteer, options, effort
        self.instant, self.direction, self.cursor = instant, direction, cursor
        self.limit = math.floor(options.within * 3600)
        self.max_transfers = NEVER if options.max_transfers is None else options.max_transfers
        self.walker = self.end_walker = gazetteer.walker(options)  # the second is for the first and the last walk
        if options.prefers_best:
            self.end_walker = self.walker.far_from_stops()
        earliest = -self.limit if cursor else 0  # pages lie on both sides of the asked time
        window = direction.ordered(direction.instant(time, instant) for time in (earliest, self.limit))
        self.days = timetable.calendar.service_days(*window)
        self._forward_rules = make_rules(timetable, options, self.days, instant)
        self._backward_rules = mirrored(self._forward_rules)
        walks, is_usual = timetable.walks, self._is_usual_rider()
        self._bounds = weakened(walks.usual_bounds if is_usual else walks.any_bounds, options.heuristic)
        self._daytime = walks.daytime if is_usual and options.heuristic == "landmarks" else NO_DAYTIME
        self._set_ends(ends)

    @property
    def ahead(self) -> Space:
        return self.forward if self.direction.is_forward else self.backward

    @property
    def back(self) -> Space:
        return self.backward if self.direction.is_forward else self.forward

    @property
    def asked_end(self) -> End:
        """The place at which the asked time applies."""
        return self.origin if self.direction.is_forward else self.destination

    def ahead_between(self, start: int, limit: int) -> Space:
        """For a search that keeps between these times, and so may have tighter bounds."""
        first, last = sorted(self.direction.instant(time, self.instant) for time in (start, limit))
        bounds = daytime_bounds(self._daytime, self.timetable.calendar, first, last)
        return self.ahead._replace(bounds=bounds) if bounds else self.ahead

    def place_at(self, location: Location) -> Stop:
        if not location.is_point:
            return self.gazetteer.stop(location.stop)
        return next(end.place for end in (self.origin, *self.via, self.destination) if location in end.locations)

    def between(self, origin: End, destination: End, through: Sequence[End] = ()) -> "Query":
        """A vehicle must call at each place `through`, with the rider on board or boarding."""
        query = copy(self)
        query._set_ends([origin, destination], through)
        return query

    def with_usual_ends(self) -> "Query":
        """With the first and last walks of the fastest journey."""
        if self.end_walker is self.walker or all(end.is_point for end in (self.origin, *self.via, self.destination)):
            return self
        query = copy(self)
        query.end_walker = self.walker
        query._set_ends([self.origin, *self.via, self.destination])
        return query

    def without_walks_alone(self) -> "Query":
        query = self.under(replace(self.options, max_walk_alone=0))
        return query._with_lines(self._forward_rules.vehicles.line_allowed).ending_by(self.limit)

    def ending_by(self, limit: int) -> "Query":
        query = copy(self)
        query.limit = min(self.limit, limit)
        return query

    def only_by(self, first_berths: Sequence[int], last_berths: Sequence[int]) -> "Query":
        """The first ride starts at one of the spots with these first berths, and the last ends at one of those."""
        query, space = copy(self), self.forward
        first, last = _leading_to(space.first_walks, first_berths), _leading_to(space.last_walks, last_berths)
        query.forward = space._replace(first_walks=first, last_walks=last)
        query.backward = self.backward._replace(first_walks=last, last_walks=first)
        return query

    def only_at(self, stops: Sequence[int]) -> "Query":
        """Riders get on and off at these alone."""
        usable, first = np.zeros(self.timetable.forward.berth_count, bool), self.timetable.spots.first_berth
        for spot in self.timetable.stops.spot[stops].tolist():
            usable[first.item(spot) : first.item(spot + 1)] = True
        query = copy(self)
        query.forward = self.forward._replace(usable=read_only(usable))
        query.backward = self.backward._replace(usable=usable)
        return query

    def only_lines(self, lines: Collection[int]) -> "Query":
        allowed = np.zeros_like(self._forward_rules.vehicles.line_allowed)
        allowed[list(lines)] = True
        return self._with_lines(allowed)

    def without_lines(self, lines: Collection[int]) -> "Query":
        allowed = self._forward_rules.vehicles.line_allowed.copy()
        allowed[list(lines)] = False
        return self._with_lines(allowed)

    def turned(self) -> "Query":
        """With the same days, searching the other way."""
        query = copy(self)
        query.direction = self.direction.opposite
        return query

    def under(self, options: Options, instant: int | None = None, direction: Direction | None = None) -> "Query":
        """Between the same places."""
        ends = [self.origin, *(self.via if options.via else ()), self.destination]
        instant = self.instant if instant is None else instant
        direction, cursor = direction or self.direction, self.cursor if options.cursor else None
        return Query(self.timetable, self.gazetteer, ends, instant, direction, options, self.effort, cursor)

    def setting_out(self, instant: int, hours: float) -> "Query":
        """For the same rider leaving at another time, with any number of transfers."""
        options = replace(self.options, max_transfers=None, within=hours, count=1, cursor=None, algorithm=None)
        ends = [self.origin, self.destination]
        return Query(self.timetable, self.gazetteer, ends, instant, FORWARD, options, self.effort)

    def starting_from(self, origin: End, via: Sequence[End]) -> "Query":
        """The last walks stay, which may have been a long search."""
        query = copy(self)
        query._set_ends([origin, *via, self.destination], last=self.forward.last_walks)
        return query

    def _with_lines(self, allowed: np.ndarray) -> "Query":
        query, vehicles = copy(self), self._forward_rules.vehicles._replace(line_allowed=allowed)
        query._forward_rules = self._forward_rules._replace(vehicles=vehicles)
        query._backward_rules = self._backward_rules._replace(vehicles=vehicles)
        query.forward = self.forward._replace(rules=query._forward_rules)
        query.backward = self.backward._replace(rules=query._backward_rules)
        return query

    def _set_ends(self, ends: Sequence[End], through: Sequence[End] = (), last: np.ndarray | None = None) -> None:
        self.origin, *self.via, self.destination = ends
        timetable, walker, bounds = self.timetable, self.end_walker, self._bounds
        changes = timetable.walks.footing(self.options.wheelchair).changes
        walks_of = end_walks if walker is self.walker else long_end_walks
        first = walks_of(self.gazetteer, walker, self.origin, FORWARD)
        if last is None:
            last = walks_of(self.gazetteer, walker, self.destination, BACKWARD)
        in_order, reverse = berth_table(timetable, through), berth_table(timetable, through[::-1])
        self.forward = Space(
            timetable.forward, changes.forward, self._forward_rules, bounds, first, last, True, in_order
        )
        self.backward = Space(
            timetable.backward, changes.backward, self._backward_rules, bounds, last, first, False, reverse
        )
        metres = max(walker.longest_alone, LONGEST_ALONE)
        self.direct_walks = [] if through else walker.walks(self.origin.locations, self.destination.locations, metres)
        self.walk_alone = walker.alone(self.direct_walks)  # all the way, where that is a journey

    def _is_usual_rider(self) -> bool:
        own, usual = self._forward_rules.changing, usual_rider(self.timetable.streets.exist)
        return own.max_walk <= usual.max_walk and own.pace >= usual.pace and own.transfer_time >= usual.transfer_time


def _leading_to(walks: np.ndarray, berths: Sequence[int]) -> np.ndarray:
    wanted = set(berths)
    return read_only(walks.take([index for index, berth in enumerate(walks["berth"].tolist()) if berth in wanted]))


def weakened(bounds: Bounds, heuristic: str) -> Bounds:
    if heuristic == "landmarks":
        return bounds
    positions = bounds.positions if heuristic == "line" else np.zeros_like(bounds.positions)
    return Bounds(read_only(np.empty((len(positions), 0), np.int32)), read_only(positions))


def make_query(
    timetable_at: Callable[[int], Timetable],
    gazetteer: Gazetteer,
    origin: Place,
    destination: Place,
    options: Options,
    effort: Effort,
) -> Query:
    (start, end), via = gazetteer.resolve_ends(origin, destination), gazetteer.resolve_list(options.via)
    if len(via) > MOST_VIA:
        raise LimitError(f"via may list at most {MOST_VIA} places, not {len(via)}.")
    cursor = Cursor.parse(options.cursor) if options.cursor else None
    direction = cursor.asked if cursor else Direction(options.arrive_by is None)
    timezone = (start if direction.is_forward else end).place.timezone
    instant = _cursor_instant(cursor, options, timezone) if cursor else options.instant(timezone)
    return Query(timetable_at(instant), gazetteer, [start, *via, end], instant, direction, options, effort, cursor)


def _cursor_instant(cursor: Cursor, options: Options, timezone: str) -> int:
    """A cursor holds the time that was asked. That may be given again, but no other."""
    instant = checked_instant(cursor.instant)
    if options.depart is None and options.arrive_by is None:
        return instant
    asked = local(instant, timezone)
    if cursor.asked != Direction(options.arrive_by is None) or options.instant(timezone, now=asked) != instant:
        name = "depart" if cursor.asked.is_forward else "arrive_by"
        raise InputError(f"The cursor belongs to {name} {asked.isoformat()}. For another time, leave the cursor out.")
    return instant
