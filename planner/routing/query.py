"""One question in the kernels' terms, for both directions of time."""

import math
from collections.abc import Sequence
from copy import copy
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from planner.base.arrays import read_only
from planner.base.effort import Effort
from planner.errors import InputError
from planner.kernels.network import EVERYBODY, NEVER, ON_FOOT, Bounds, Network, Rules
from planner.options import Options
from planner.places.gazetteer import End, Gazetteer
from planner.timetable.calendar import utc_day
from planner.timetable.tables import Timetable
from planner.walking import pedestrian as walking
from planner.walking.walker import end_walks, walks

if TYPE_CHECKING:
    from planner.routing.plan import Plan


class Side(NamedTuple):
    """A direction of time. Its times are `sign` x seconds from the asked time."""

    sign: int
    network: Network
    rules: Rules
    entries: np.ndarray
    exits: np.ndarray


class Query:
    """`ahead` runs away from the asked time, which is its 0, and `back` runs towards it."""

    def __init__(
        self,
        timetable: Timetable,
        gazetteer: Gazetteer,
        ends: Sequence[End],
        instant: int,
        sign: int,
        options: Options,
        effort: Effort,
    ) -> None:
        """`ends` are the origin, the places to go by, and the destination. `sign` is -1 to arrive by the instant."""
        self.timetable, self.gazetteer, self.instant, self.options = timetable, gazetteer, instant, options
        self.limit, self.effort = math.floor(options.within * 3600), effort
        self.most_transfers = NEVER if options.max_transfers is None else options.max_transfers
        reach = (instant - sign * self.limit * bool(options.cursor), instant + sign * self.limit)
        span = service_days(timetable, min(reach), max(reach))
        self.first_day, rules = span.start, make_rules(timetable, options, span, instant)
        self._rules, self.bounds = (rules, mirrored(rules)), _bounds(timetable, options)
        self._place(ends, sign)

    def _place(self, ends: Sequence[End], sign: int) -> None:
        self.origin, *self.via, self.destination = ends
        first, last = (end_walks(self.gazetteer, end, self.options) for end in (self.origin, self.destination))
        forward = Side(1, self.timetable.forward, self._rules[0], first, last)
        backward = Side(-1, self.timetable.backward, self._rules[1], last, first)
        self.ahead, self.back = (forward, backward)[::sign]
        self.walks = list(walks(self.origin.spots, self.destination.spots, self.options))
        self.walk_alone = min((walk.seconds(self.options) for walk in self.walks if not walk.far), default=None)

    def between(self, origin: End, destination: End) -> "Query":
        query = copy(self)
        query._place([origin, destination], self.ahead.sign)
        return query

    def turned(self) -> "Query":
        """With the same days, searching the other way."""
        query = copy(self)
        query.ahead, query.back = self.back, self.ahead
        return query

    def under(self, options: Options, instant: int | None = None, sign: int | None = None) -> "Query":
        """Between the same places."""
        ends = [self.origin, *(self.via if options.via else ()), self.destination]
        instant = self.instant if instant is None else instant
        return Query(self.timetable, self.gazetteer, ends, instant, sign or self.ahead.sign, options, self.effort)

    def span(self, plans: Sequence["Plan"]) -> tuple[int, int]:
        """When a journey starts and ends for `ahead`."""
        start, end = plans[0].departure - self.instant, plans[-1].arrival - self.instant
        return (start, end) if self.ahead.sign > 0 else (-end, -start)


def _bounds(timetable: Timetable, options: Options) -> Bounds:
    usual = (
        options.max_walk <= walking.USUAL_WALK
        and options.walk_speed <= walking.USUAL_SPEED
        and options.transfer_time >= walking.USUAL_TRANSFER_TIME
    )
    return weakened(timetable.usual_bounds if usual else timetable.any_bounds, options.heuristic)


def service_days(timetable: Timetable, start: int, end: int) -> range:
    """The days whose runs may be under way between two instants. Each starts within a day of its midnight in UTC."""
    return range(utc_day(start) - timetable.calendar.overhang - 2, utc_day(end) + 2)


def make_rules(timetable: Timetable, options: Options, days: range, epoch: int) -> Rules:
    return Rules(
        timetable.calendar.days(days, epoch),
        timetable.calendar.service_weekdays,
        allowed_lines(timetable, options),
        needed_access(options),
        options.max_walk,
        options.pace,
        options.transfer_time,
        options.transfer_margin,
    )


def mirrored(rules: Rules) -> Rules:
    days = rules.days.take(np.arange(rules.days.shape[1] - 1, -1, -1), axis=1)  # far quicker than a copy of records
    days["start"] *= -1
    return Rules(days, *rules[1:])


def needed_access(options: Options) -> int:
    return EVERYBODY if options.wheelchair else ON_FOOT


def weakened(bounds: Bounds, heuristic: str) -> Bounds:
    if heuristic == "landmarks":
        return bounds
    positions = bounds.positions if heuristic == "line" else np.zeros_like(bounds.positions)
    return Bounds(read_only(np.empty((len(positions), 0), np.int32)), read_only(positions))


def allowed_lines(timetable: Timetable, options: Options) -> np.ndarray:
    lines = timetable.lines
    allowed = np.ones(len(lines.id), bool)
    if options.modes:
        allowed &= np.isin(lines.mode.all(), options.mode_names)
    if options.avoid_lines:
        ids, names = np.array(lines.id.all()), np.array(lines.short_name.all())
        for text in options.avoid_lines:
            named = (ids == text) | (names == text)
            if len(timetable.about["feeds"]) > 1:
                named |= np.strings.partition(ids, ":")[2] == text
            if not named.any():
                named = np.strings.lower(names) == text.lower()
            if not named.any():
                raise InputError(f"avoid_lines: the feed has no line {text!r}.")
            allowed &= ~named
    return allowed
