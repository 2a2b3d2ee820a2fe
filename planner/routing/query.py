"""One question in the kernels' terms, for both directions of time."""

import math
from collections.abc import Callable, Sequence
from copy import copy

import numpy as np

from planner.base.arrays import read_only
from planner.base.clock import checked_instant, local
from planner.base.effort import Effort
from planner.base.errors import InputError, LimitError
from planner.kernels.network import NEVER, Bounds, Space
from planner.options import MOST_VIA, Options
from planner.places.gazetteer import End, Gazetteer, Place
from planner.routing.cursor import Cursor
from planner.routing.ends import end_walks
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
        self.timetable, self.gazetteer, self.options, self.effort = timetable, gazetteer, options, effort
        self.instant, self.direction, self.cursor = instant, direction, cursor
        self.limit = math.floor(options.within * 3600)
        self.max_transfers = NEVER if options.max_transfers is None else options.max_transfers
        self.walker = gazetteer.walker(options)
        earliest = -self.limit if cursor else 0  # pages lie on both sides of the asked time
        window = direction.ordered(direction.instant(time, instant) for time in (earliest, self.limit))
        self.days = timetable.calendar.service_days(*window)
        self._forward_rules = make_rules(timetable, options, self.days, instant)
        self._backward_rules = mirrored(self._forward_rules)
        self._bounds = weakened(self._tightest_bounds(), options.heuristic)
        self._set_ends(ends)

    @property
    def ahead(self) -> Space:
        return self._forward if self.direction.is_forward else self._backward

    @property
    def back(self) -> Space:
        return self._backward if self.direction.is_forward else self._forward

    @property
    def asked_end(self) -> End:
        """The place at which the asked time applies."""
        return self.origin if self.direction.is_forward else self.destination

    def place_at(self, location: Location) -> Stop:
        if not location.is_point:
            return self.gazetteer.stop(location.stop)
        return next(end.place for end in (self.origin, *self.via, self.destination) if location in end.locations)

    def between(self, origin: End, destination: End) -> "Query":
        query = copy(self)
        query._set_ends([origin, destination])
        return query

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

    def _set_ends(self, ends: Sequence[End]) -> None:
        self.origin, *self.via, self.destination = ends
        timetable, changes = self.timetable, self.timetable.walks.footing(self.options.wheelchair).changes
        first = end_walks(self.gazetteer, self.walker, self.origin, FORWARD)
        last = end_walks(self.gazetteer, self.walker, self.destination, BACKWARD)
        self._forward = Space(timetable.forward, changes.forward, self._forward_rules, self._bounds, first, last, True)
        self._backward = Space(
            timetable.backward, changes.backward, self._backward_rules, self._bounds, last, first, False
        )
        metres = max(self.walker.longest_alone, LONGEST_ALONE)
        self.direct_walks = self.walker.walks(self.origin.locations, self.destination.locations, metres)
        self.walk_alone = self.walker.alone(self.direct_walks)  # all the way, where that is a journey

    def _tightest_bounds(self) -> Bounds:
        own, usual = self._forward_rules.changing, usual_rider(self.timetable.streets.exist)
        is_usual = (
            own.max_walk <= usual.max_walk and own.pace >= usual.pace and own.transfer_time >= usual.transfer_time
        )
        return self.timetable.walks.usual_bounds if is_usual else self.timetable.walks.any_bounds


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
    start, end, via = gazetteer.resolve(origin), gazetteer.resolve(destination), gazetteer.resolve_list(options.via)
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
