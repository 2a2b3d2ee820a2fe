"""One question in the kernels' terms, for both directions of time."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from planner import walking
from planner.errors import InputError
from planner.gtfs.modes import SYNONYMS
from planner.options import Options
from planner.transit.calendar import utc_day
from planner.transit.kernel.network import EVERYBODY, ON_FOOT, Bounds, Network, Rules
from planner.transit.places import End, Gazetteer
from planner.transit.timetable import Timetable
from planner.transit.walks import end_walks


class Side(NamedTuple):
    """A direction of time. Its times are `sign` x seconds from the asked time."""

    sign: int
    net: Network
    rules: Rules
    entries: np.ndarray
    exits: np.ndarray


class Query:
    """`ahead` runs away from the asked time, which is its 0, and `back` runs towards it."""

    def __init__(self, gazetteer: Gazetteer, origin: End, destination: End, instant: int, options: Options) -> None:
        self.gazetteer, self.origin, self.destination = gazetteer, origin, destination
        self.timetable = timetable = gazetteer.timetable
        self.instant, self.options = instant, options
        self.limit = math.floor(options.within * 3600)
        departing = options.arrive_by is None
        earliest = instant if departing else instant - self.limit
        span = service_days(timetable, earliest, earliest + self.limit)
        self.first_day, rules = span.start, make_rules(timetable, options, span, instant)
        mirrored = rules.days[:, ::-1].copy()
        mirrored["start"] *= -1
        first, last = end_walks(timetable, origin), end_walks(timetable, destination)
        forward = Side(1, timetable.forward, rules, first, last)
        backward = Side(-1, timetable.backward, rules._replace(days=mirrored), last, first)
        self.ahead, self.back = (forward, backward) if departing else (backward, forward)

    @cached_property
    def bounds(self) -> Bounds:
        options = self.options
        usual = (
            options.max_walk <= walking.USUAL_WALK
            and options.walk_speed <= walking.USUAL_SPEED
            and options.transfer_time >= walking.USUAL_TRANSFER_TIME
        )
        return weakened(self.timetable.usual_bounds if usual else self.timetable.any_bounds, options.heuristic)


def service_days(timetable: Timetable, start: int, end: int) -> range:
    """The days whose runs may be under way between two instants. Each starts within a day of its midnight in UTC."""
    return range(utc_day(start) - timetable.calendar.overhang - 2, utc_day(end) + 2)


def make_rules(timetable: Timetable, options: Options, days: range, epoch: int) -> Rules:
    return Rules(
        timetable.calendar.days(days, epoch),
        timetable.calendar.service_weekdays,
        allowed_lines(timetable, options),
        EVERYBODY if options.wheelchair else ON_FOOT,
        options.max_walk,
        options.pace,
        options.transfer_time,
        options.transfer_margin,
    )


def weakened(bounds: Bounds, heuristic: str) -> Bounds:
    if heuristic == "landmarks":
        return bounds
    positions = bounds.positions if heuristic == "line" else np.zeros_like(bounds.positions)
    potentials = np.empty((len(positions), 0), np.int32)
    potentials.flags.writeable = positions.flags.writeable = False  # else numba would compile for them again
    return Bounds(potentials, positions)


def allowed_lines(timetable: Timetable, options: Options) -> np.ndarray:
    lines = timetable.lines
    allowed = np.ones(len(lines.id), bool)
    if options.modes:
        allowed &= np.isin(lines.mode.all(), [SYNONYMS.get(mode, mode) for mode in options.modes])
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
