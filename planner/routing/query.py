"""One question in the kernels' terms, for both directions of time."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from planner.base.arrays import read_only
from planner.base.effort import Effort
from planner.base.errors import LimitError
from planner.base.messages import message
from planner.kernels.network import EVERYWHERE, NEVER, Bounds, Space
from planner.options import MOST_VIA, Options
from planner.places.gazetteer import End, Gazetteer, Place
from planner.routing.cursor import Cursor
from planner.routing.ends import EndWalks, berth_table
from planner.routing.plan import Plan, Span
from planner.timetable.daytime import NO_DAYTIME, daytime_potentials
from planner.timetable.direction import BACKWARD, FORWARD, Direction, asked_direction
from planner.timetable.entities import Stop
from planner.timetable.rules import make_rules, mirrored
from planner.timetable.tables import Timetable, usual_rider
from planner.walking.locations import Location
from planner.walking.walker import Walker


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
        self.walker = gazetteer.walker(options)
        self._end_walks = EndWalks(gazetteer, self.walker, are_long=options.prefers_best)
        earliest = -self.limit if cursor else 0  # pages lie on both sides of the asked time
        window = direction.ordered(direction.instant(time, instant) for time in (earliest, self.limit))
        self.days = timetable.calendar.service_days(*window)
        self._forward_rules = make_rules(timetable, options, self.days, instant)
        self._backward_rules = mirrored(self._forward_rules)
        walks, is_usual = timetable.walks, self._is_usual_rider()
        self._bounds = weakened(walks.usual_bounds if is_usual else walks.any_bounds, options.heuristic)
        self._daytime = walks.daytime if is_usual and options.heuristic == "landmarks" else NO_DAYTIME
        self._usable = EVERYWHERE
        self._set_ends(ends)

    @property
    def ahead(self) -> Space:
        return self.forward if self.direction.is_forward else self.backward

    @property
    def back(self) -> Space:
        return self.backward if self.direction.is_forward else self.forward

    @property
    def end_walker(self) -> Walker:
        """For the first and the last walk."""
        return self._end_walks.walker

    @property
    def ends(self) -> list[End]:
        return [self.origin, *self.via, self.destination]

    @property
    def asked_end(self) -> End:
        """The place at which the asked time applies."""
        return self.origin if self.direction.is_forward else self.destination

    def ahead_between(self, start: int, limit: int) -> Space:
        """For a search that keeps between these times, and so may have tighter bounds."""
        first, last = sorted(self.direction.instant(time, self.instant) for time in (start, limit))
        potentials = daytime_potentials(self._daytime, self.timetable.calendar, first, last)
        if potentials is None:
            return self.ahead
        return self.ahead._replace(bounds=Bounds(potentials, self._bounds.positions))

    def span(self, plan: Plan) -> Span:
        return plan.span(self.direction, self.instant)

    def rank(self, plan: Plan) -> tuple[int, int, int]:
        """The least is the fastest: it ends first, then has the fewest transfers, then starts last."""
        span = self.span(plan)
        return span.end, plan.transfers, -span.start

    def place_at(self, location: Location) -> Stop:
        if not location.is_point:
            return self.gazetteer.stop(location.stop)
        return next(end.place for end in self.ends if location in end.locations)

    def copy(self) -> "Query":
        """A shallow one. A page needs dozens, and `copy.copy` takes several times as long."""
        query = object.__new__(Query)
        vars(query).update(vars(self))
        return query

    def between(self, origin: End, destination: End, through: Sequence[End] = ()) -> "Query":
        """A vehicle must call at each place `through`, with the rider on board or boarding."""
        query = self.copy()
        query._set_ends([origin, destination], through)
        return query

    def with_usual_ends(self) -> "Query":
        """With the first and last walks of the fastest journey."""
        if not self._end_walks.are_long or all(end.is_point for end in self.ends):
            return self
        query = self.copy()
        query._end_walks = EndWalks(self.gazetteer, self.walker, are_long=False)
        query._set_ends(self.ends)
        return query

    def without_walks_alone(self) -> "Query":
        query = self.copy()
        query.options = replace(self.options, max_walk_alone=0)
        query.walker = self.gazetteer.walker(query.options)
        query._end_walks = EndWalks(self.gazetteer, query.walker, self._end_walks.are_long)
        query._set_ends(self.ends)
        return query

    def ending_by(self, limit: int) -> "Query":
        query = self.copy()
        query.limit = min(self.limit, limit)
        return query

    def allowing_lines(self, allowed: np.ndarray) -> "Query":
        """`allowed` is per line."""
        query, vehicles = self.copy(), self.forward.rules.vehicles._replace(line_allowed=allowed)
        query._forward_rules = self._forward_rules._replace(vehicles=vehicles)
        query._backward_rules = self._backward_rules._replace(vehicles=vehicles)
        query.forward = self.forward._replace(rules=query._forward_rules)
        query.backward = self.backward._replace(rules=query._backward_rules)
        return query

    def allowing_berths(self, usable: np.ndarray) -> "Query":
        """`usable` is per berth."""
        query = self.copy()
        query._usable = usable
        query.forward, query.backward = self.forward._replace(usable=usable), self.backward._replace(usable=usable)
        return query

    def turned(self) -> "Query":
        """With the same days, searching the other way."""
        query = self.copy()
        query.direction = self.direction.opposite
        return query

    def under(self, options: Options, instant: int | None = None, direction: Direction | None = None) -> "Query":
        """Between the same places."""
        ends = [self.origin, *(self.via if options.via else ()), self.destination]
        instant = self.instant if instant is None else instant
        direction, cursor = direction or self.direction, self.cursor if options.cursor else None
        return Query(self.timetable, self.gazetteer, ends, instant, direction, options, self.effort, cursor)

    def starting_from(self, origin: End, via: Sequence[End]) -> "Query":
        query = self.copy()
        query._set_ends([origin, *via, self.destination])
        return query

    def _set_ends(self, ends: Sequence[End], through: Sequence[End] = ()) -> None:
        self.origin, *self.via, self.destination = ends
        timetable, walks = self.timetable, self._end_walks
        changes = timetable.walks.footing(self.options.wheelchair).changes
        first, last = walks.of(self.origin, FORWARD), walks.of(self.destination, BACKWARD)
        self.forward = Space(
            network=timetable.forward,
            changes=changes.forward,
            rules=self._forward_rules,
            bounds=self._bounds,
            first_walks=first,
            last_walks=last,
            is_forward=True,
            through=berth_table(timetable, through),
            usable=self._usable,
        )
        self.backward = self.forward._replace(
            network=timetable.backward,
            changes=changes.backward,
            rules=self._backward_rules,
            first_walks=last,
            last_walks=first,
            is_forward=False,
            through=berth_table(timetable, through[::-1]),
        )
        self.direct_walks = [] if through else walks.direct(self.origin, self.destination)
        self.walk_alone = self.end_walker.alone(self.direct_walks)  # all the way, where that is a journey

    def _is_usual_rider(self) -> bool:
        own, usual = self._forward_rules.changing, usual_rider(self.timetable.streets.exist)
        return own.max_walk <= usual.max_walk and own.pace >= usual.pace and own.transfer_time >= usual.transfer_time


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
        raise LimitError(message("too_many_vias", most=MOST_VIA, count=len(via)))
    cursor = Cursor.parse(options.cursor) if options.cursor else None
    direction = cursor.asked if cursor else asked_direction(options)
    timezone = (start if direction.is_forward else end).place.timezone
    if cursor:
        instant = options.instant_of_cursor(cursor.instant, not direction.is_forward, timezone)
    else:
        instant = options.instant(timezone)
    return Query(timetable_at(instant), gazetteer, [start, *via, end], instant, direction, options, effort, cursor)
