"""Closures: reading them from NO_SERVICE alerts, and finding the calls that they close.

closed.py applies the result to a timetable.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from planner.base.arrays import NONE
from planner.base.clock import DAY_SECONDS
from planner.timetable.calendar import day_start
from planner.timetable.live.alerts import AlertFields, Period, alert_fields, impact_periods, period_between
from planner.timetable.live.runs import Sender, Tally
from planner.timetable.live.scopes import ScopeReader, Service
from planner.timetable.runs import call_times, live_records
from planner.timetable.tables import Timetable

# Bits, for what a closure does to a call.
NO_BOARDING, NO_ALIGHTING, NO_VEHICLE = 1, 2, 4
NO_BOARD_ROW = 8  # a board names the closure of a stop or line once, in place of each of its calls
_NO_CALL = NO_BOARDING | NO_ALIGHTING | NO_VEHICLE


class Closure(NamedTuple):
    """A closure closes the calls that match all its fields, where None matches anything.

    It is plain JSON, so that workers can share it.
    """

    periods: Sequence[Sequence[int]]  # pairs of instants: a start, and an end that is not included
    is_dated: bool  # the alert gives the periods; otherwise the closure lasts for a day from the message
    # The fields of its `Scope`:
    service: Service | None
    stop: int | None
    lines: list[int] | None
    trips: list[int] | None
    day: int | None
    start: int | None
    direction: int | None
    alert: AlertFields

    @property
    def names_runs(self) -> bool:
        return self.service == "run"

    def period_between(self, first: int, last: int) -> Period | None:
        return period_between(self.periods, first, last)


def closed_stops(timetable: Timetable, closure: Closure) -> np.ndarray:
    assert closure.stop is not None
    return timetable.stops.platforms[closure.stop]


class RunCalls:
    """The calls of some runs of one pattern, in arrays of [run, call]."""

    def __init__(self, timetable: Timetable, runs: np.ndarray) -> None:
        pattern = timetable.forward.pattern(timetable.runs["pattern"].item(runs.item(0)))
        self._timetable, self._line = timetable, pattern.line
        self._timezone = timetable.calendar.timezones[pattern.timezone]
        self._trips, self._starts = timetable.runs["trip"][runs], live_records(timetable, runs)["start"]
        positions, calls = np.arange(pattern.calls), timetable.stop_patterns.calls
        self._stops = calls.items["stop"][calls.first[timetable.trips.stop_pattern[self._trips], None] + positions]
        self._arrivals = call_times(timetable, runs[:, None], positions, arriving=True)
        self._departures = call_times(timetable, runs[:, None], positions)

    def closed_by(self, closures: Iterable[Closure], days: Sequence[int]) -> np.ndarray:
        """The bits of each call on each service day, as [day, run, call]."""
        marks = np.zeros((len(days), *self._stops.shape), np.uint8)
        day_starts = np.array([day_start(day, self._timezone) for day in days])[:, None, None]
        for closure in closures:
            named = self._named(closure, days)
            board_bit = 0 if closure.names_runs else NO_BOARD_ROW
            for start, end in closure.periods if named.any() else ():
                if closure.stop is None:
                    halted = named & self._halted(closure, start - day_starts, end - day_starts)
                    marks |= np.where(halted, np.uint8(_NO_CALL | board_bit), 0)
                else:
                    self._close_stop(marks, named, closure, start - day_starts, end - day_starts, board_bit)
        return marks

    def _named(self, closure: Closure, days: Sequence[int]) -> np.ndarray:
        """Whether the closure's lines, trips, start, direction and day match each run, as [day, run, 1]."""
        named = np.full((len(days), len(self._trips)), closure.lines is None or self._line in closure.lines)
        if closure.trips is not None:
            named &= np.isin(self._trips, closure.trips)
        if closure.start is not None:
            named &= (self._starts - closure.start) % DAY_SECONDS == 0
        if closure.direction is not None:
            named &= np.isin(self._timetable.trips.direction[self._trips], (closure.direction, NONE))
        if closure.day is not None:
            named &= np.equal(days, closure.day)[:, None]
        return named[:, :, None]

    def _close_stop(
        self, marks: np.ndarray, named: np.ndarray, closure: Closure, start: np.ndarray, end: np.ndarray, board_bit: int
    ) -> None:
        is_there = np.isin(self._stops, closed_stops(self._timetable, closure))
        at = np.flatnonzero(is_there.any(axis=0))
        for times, bit in ((self._departures[:, at], NO_BOARDING), (self._arrivals[:, at], NO_ALIGHTING)):
            is_closed = named & is_there[:, at] & (start <= times) & (times < end)
            marks[:, :, at] |= np.where(is_closed, np.uint8(bit | board_bit), 0)

    def _halted(self, closure: Closure, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """Which calls have no vehicle because of a closure from `start` to `end`.

        A run that the closure names is cancelled whole. On a closed line, a run loses its calls in that period, and a
        run that is under way when it begins loses all its later calls too.
        """
        leaves, arrives = self._departures[:, :1], self._arrivals[:, -1:]
        if closure.names_runs:
            return (start <= arrives) & (leaves < end)
        return (start <= self._departures) & ((self._departures < end) | (leaves < start))


def read_closures(reader: ScopeReader, alerts: Iterable[tuple[Any, Sender]], tally: Tally) -> list[Closure]:
    """The closures that NO_SERVICE alerts state."""
    closures = []
    for alert, sender in alerts:
        if alert.effect != alert.NO_SERVICE:
            continue
        fields, stated = alert_fields(alert, sender), impact_periods(alert)
        periods = stated or [(int(sender.as_of), int(sender.confirmed) + DAY_SECONDS)]
        for scope in reader.of_alert(alert, sender, tally.not_applied):
            if sender.is_hsl and scope.service == "line" and scope.stop is None:
                # HSL names the whole line when only a part of it is closed, and cancels the runs by trip updates.
                tally.not_applied["closure_of_hsl_line"] += 1
            else:
                closures.append(Closure(periods, bool(stated), *scope, fields))
    return closures
