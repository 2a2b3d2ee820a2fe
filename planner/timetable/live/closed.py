"""Applies closures, which may last for years, to a timetable.

For each distinct set of calls that closures take from a pattern, the pattern gets a copy that shares its times and has
those calls closed. A run's days with that set of closed calls move from the original run to its copy.
"""

from collections import defaultdict
from itertools import pairwise

import numpy as np

from planner.base.arrays import NONE
from planner.kernels.transit.network import CALL, NOBODY
from planner.timetable.calendar import Calendar
from planner.timetable.live.closures import (
    NO_ALIGHTING,
    NO_BOARD_ROW,
    NO_BOARDING,
    NO_VEHICLE,
    Closure,
    RunCalls,
    closed_stops,
)
from planner.timetable.live.layouts import MoreServices, Span, StandIn, listing, with_run_service, with_stand_ins
from planner.timetable.networks import source_links, with_patterns
from planner.timetable.runs import is_closed, listed_calls, live_records
from planner.timetable.tables import LIVE_RUN, Timetable
from planner.timetable.under_way import patterns_of


def with_closures(timetable: Timetable, closures: list[Closure]) -> Timetable:
    copies = _Copies(timetable)
    for pattern, its_closures in _by_pattern(timetable, closures).items():
        copies.close(pattern, its_closures)
    return copies.timetable(closures)


def without_closures(timetable: Timetable) -> Timetable:
    """The timetable with each run back on the days that it would have if nothing were closed."""
    reopened = with_run_service(timetable, timetable.live.open_service)
    return reopened._replace(live=reopened.live._replace(closures=[]))


def _by_pattern(timetable: Timetable, closures: list[Closure]) -> dict[int, list[Closure]]:
    """For each pattern, the closures that may affect it."""
    found = defaultdict(list)
    for closure in closures:
        stops = None if closure.stop is None else closed_stops(timetable, closure)
        patterns = patterns_of(timetable, closure.lines, stops)
        if closure.trips is not None:
            patterns = np.intersect1d(
                patterns, timetable.runs["pattern"][np.isin(timetable.runs["trip"], closure.trips)]
            )
        for pattern in patterns.tolist():
            found[pattern].append(closure)
    return found


def _spans(calendar: Calendar, closures: list[Closure]) -> list[Span]:
    """Splits the calendar into spans of days that these closures treat alike.

    A day that a closure names, or that is near a closure's start or end, is a span by itself.
    """
    first, end = calendar.period_start.item(1), calendar.period_start.item(-1)
    days = {closure.day for closure in closures if closure.day}
    for instant in {instant for closure in closures for period in closure.periods for instant in period}:
        days.update(calendar.service_days(instant, instant))
    edges = {edge for day in days for edge in (day, day + 1) if first < edge < end}
    return list(pairwise([first, *sorted(edges), end]))


class _Copies:
    """Collects the copies of patterns, and then builds the timetable that has them."""

    def __init__(self, timetable: Timetable) -> None:
        self._timetable, self._services = timetable, MoreServices(timetable.calendar)
        # Per original run: a service of the days on which no closure affects it.
        self._own_service = timetable.forward.run_service.copy()
        self._patterns: list[int] = []  # the original of each copied pattern
        self._calls: list[np.ndarray] = []
        self._listed: list[np.ndarray] = []
        self._closed_calls: list[np.ndarray] = []
        self._runs: list[int] = []  # the original of each copied run
        self._run_service: list[int] = []
        self._cancelled: list[bool] = []
        self._stand_ins: dict[int, list[StandIn]] = defaultdict(list)

    def close(self, index: int, closures: list[Closure]) -> None:
        timetable, pattern = self._timetable, self._timetable.forward.pattern(index)
        calendar, runs = timetable.calendar, np.arange(pattern.first_run, pattern.first_run + pattern.runs)
        spans = [span for span in _spans(calendar, closures) if _may_run(calendar, pattern.service, span)]
        if not spans:
            return
        marks = RunCalls(timetable, runs).closed_by(closures, [first for first, _ in spans])
        spans_by_marks: dict[bytes, dict[int, list[Span]]] = defaultdict(lambda: defaultdict(list))
        lost = defaultdict(list)
        for span, offset in np.argwhere(marks.any(axis=2)).tolist():
            spans_by_marks[marks[span, offset].tobytes()][pattern.first_run + offset].append(spans[span])
            lost[pattern.first_run + offset].append(spans[span])
        for packed_marks, days in spans_by_marks.items():
            self._copy(index, np.frombuffer(packed_marks, np.uint8), days)
        for run, its_spans in lost.items():
            self._own_service[run] = self._services.outside(self._own_service.item(run), its_spans)

    def _copy(self, index: int, marks: np.ndarray, days: dict[int, list[Span]]) -> None:
        network, pattern = self._timetable.forward, self._timetable.forward.pattern(index)
        numbers = np.arange(pattern.first_call, pattern.first_call + pattern.calls)
        calls, is_halted = network.calls[numbers], (marks & NO_VEHICLE > 0).tolist()
        calls["board"][marks & NO_BOARDING > 0] = calls["alight"][marks & NO_ALIGHTING > 0] = NOBODY
        self._patterns.append(index)
        self._calls.append(calls)
        self._listed.append(listing(listed_calls(self._timetable, numbers), calls))
        self._closed_calls.append(((marks & NO_BOARD_ROW) > 0) & is_closed(calls))
        last, never = NONE if is_halted[-1] else pattern.calls - 1, self._services.within(NONE, ())
        for run in range(pattern.first_run, pattern.first_run + pattern.runs):
            service = never
            if run in days:
                service = self._services.within(network.run_service.item(run), days[run])
                number = len(network.run_service) + len(self._runs)
                self._stand_ins[run].append(StandIn(number, last, takes_seated=not is_halted[0]))
            self._runs.append(run)
            self._run_service.append(service)
        self._cancelled += [all(is_halted)] * pattern.runs

    def timetable(self, closures: list[Closure]) -> Timetable:
        old = self._timetable
        if not self._patterns and not old.on_demand.exists:
            return old
        if not self._patterns:  # the closures may still apply to on-demand trips, which have no pattern
            return old._replace(live=old.live._replace(open_service=old.forward.run_service, closures=closures))
        patterns, runs = old.forward.patterns[self._patterns], np.array(self._runs)
        forward, backward = with_patterns(
            old.forward,
            old.backward,
            patterns,
            np.concatenate(self._calls, dtype=CALL),
            np.append(self._own_service, np.array(self._run_service, np.int32)),
            with_stand_ins(source_links(old.forward), self._stand_ins),
        )
        added, live_rows = old.runs[runs], live_records(old, runs)
        added["pattern"] = len(old.forward.patterns) + np.repeat(np.arange(len(patterns)), patterns["runs"])
        live_rows["cancelled"] |= self._cancelled
        never = np.full(len(runs), self._services.within(NONE, ()), np.int32)
        live = old.live._replace(
            runs=np.concatenate([old.live.runs, live_rows], dtype=LIVE_RUN),
            listed=np.concatenate([old.live.listed, *self._listed], dtype=CALL),
            closed_calls=np.concatenate(self._closed_calls),
            open_service=np.append(old.forward.run_service, never),
            closures=closures,
        )
        runs, calendar = np.concatenate([old.runs, added]), self._services.calendar()
        return old._replace(calendar=calendar, runs=runs, forward=forward, backward=backward, live=live)


def _may_run(calendar: Calendar, service: int, span: Span) -> bool:
    """Whether the service may run in the span. Only a span of one day is checked."""
    first, end = span
    return end - first > 1 or bool(calendar.running(first, service))
