"""Which run an update means."""

from collections import defaultdict
from collections.abc import Callable
from datetime import date
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from planner.base.clock import parse_clock
from planner.base.columns import Lists
from planner.base.errors import InputError
from planner.kernels.network import NONE
from planner.timetable.calendar import DAY_SECONDS, day_start
from planner.timetable.directory import Directory
from planner.timetable.runs import call_times, run_record

_FARTHEST = DAY_SECONDS // 2  # from its run, that an update with no date may be


class Unmatched(Exception):
    """Its text is the cause, under which the update is counted."""


class _Candidate(NamedTuple):
    seconds_off: float
    run: int
    day: int


class Finder:
    """Indexes of one timetable, kept from poll to poll. Ids come with their feed's prefix."""

    def __init__(self, directory: Directory) -> None:
        self.directory, self.timetable = directory, directory.timetable
        timetable, network = self.timetable, self.timetable.forward
        self.trips = dict(zip(timetable.trips.id.all(), range(len(timetable.trips.id)), strict=True))
        self.lines = directory.line_index
        run, pattern = np.arange(len(timetable.runs)), timetable.runs["pattern"]
        self.starts = call_times(timetable, run, 0)
        self._ends = call_times(timetable, run, network.patterns["calls"][pattern] - 1, arriving=True)
        self.trip_runs = Lists.of(timetable.runs["trip"], run, len(self.trips))
        self._is_running: Callable[[int, int], bool] = lru_cache(4096)(timetable.calendar.running)
        self.positions = cache(self._positions)

    def find(self, trip: Any, prefix: str, moment: float) -> tuple[int, int]:
        """The run and service day of a TripDescriptor. Without a date, it is the run that is nearest to `moment`."""
        start, day = parse_start(trip.start_time), parse_day(trip.start_date)
        if (known := self.trips.get(prefix + trip.trip_id)) is not None:
            runs = self.trip_runs[known]
            if len(runs) > 1 and start is None:
                raise Unmatched("headway trip with no start time")
            runs, wrapped = (runs, runs[:0]) if len(runs) == 1 else self._starting(runs, start)
        elif start is not None and (line := self.lines.get(prefix + trip.route_id)) is not None:
            runs = self._line_runs[line]
            if trip.HasField("direction_id"):
                runs = runs[
                    np.isin(
                        self.timetable.trips.direction[self.timetable.runs["trip"][runs]], (trip.direction_id, NONE)
                    )
                ]
            runs, wrapped = self._starting(runs, start)
        else:
            raise Unmatched("unknown trip")
        if day is None:
            return self._nearest(
                [*runs, *wrapped], self.timetable.calendar.service_days(int(moment), int(moment)), moment
            )
        found = [(run, day) for run in runs.tolist() if self._runs_on(run, day)]
        if len(found) > 1:
            raise Unmatched("several runs fit")
        # Some write a start of 24:30 as 00:30, on either of its dates.
        return found[0] if found else self._nearest(wrapped.tolist(), range(day - 1, day + 1), moment)

    def timezone(self, line: int) -> str:
        return self.timetable.calendar.timezones[self.timetable.lines.timezone.item(line)]

    def line_through(self, stops: list[int]) -> int:
        """The one line that calls at these stops in this order."""
        timetable, found = self.timetable, []
        for line in set.intersection(*({*timetable.stops.lines[stop].tolist()} for stop in stops)):
            stop_patterns = np.unique(timetable.trips.stop_pattern[timetable.trips.line == line]).tolist()
            orders = (
                iter(timetable.stop_patterns.calls[stop_pattern]["stop"].tolist()) for stop_pattern in stop_patterns
            )
            if any(all(stop in order for stop in stops) for order in orders):
                found.append(line)
        if len(found) != 1:
            raise Unmatched("added trip with no known route")
        return found[0]

    def _positions(self, stop_pattern: int) -> tuple[dict[int, int], dict[str, list[int]]]:
        """By stop_sequence, and by stop id."""
        calls, by_stop = self.timetable.stop_patterns.calls[stop_pattern], defaultdict(list)
        for position, stop in enumerate(calls["stop"].tolist()):
            by_stop[self._stop_ids[stop]].append(position)
        return {sequence: position for position, sequence in enumerate(calls["sequence"].tolist())}, dict(by_stop)

    def _starting(self, runs: np.ndarray, start: int | None) -> tuple[np.ndarray, np.ndarray]:
        late = self.starts[runs] - (start or 0)
        return runs[late == 0], runs[late == DAY_SECONDS]

    def _runs_on(self, run: int, day: int) -> bool:
        return self._is_running(day, self.timetable.forward.run_service.item(run))

    def _nearest(self, runs: list[int], days: range, moment: float) -> tuple[int, int]:
        found = []
        for run in runs:
            timezone = self.timezone(self.timetable.trips.line.item(run_record(self.timetable, run).trip))
            for day in (day for day in days if self._runs_on(run, day)):
                time = moment - day_start(day, timezone)
                seconds_off = max(self.starts.item(run) - time, time - self._ends.item(run), 0)
                if seconds_off <= _FARTHEST:
                    found.append(_Candidate(seconds_off, int(run), day))
        if not found:
            raise Unmatched("no such run on that day")
        best, *others = sorted(found)
        if others and others[0].seconds_off == best.seconds_off:
            raise Unmatched("several runs fit")
        return best.run, best.day

    @cached_property
    def _line_runs(self) -> Lists:
        lines = self.timetable.trips.line[self.timetable.runs["trip"]]
        return Lists.of(lines, np.arange(len(lines)), len(self.lines))

    @cached_property
    def _stop_ids(self) -> list[str]:
        """Without their feeds' prefixes."""
        ids = self.timetable.stops.id.all()
        return [each.partition(":")[2] for each in ids] if len(self.timetable.about["feeds"]) > 1 else ids


def parse_start(text: str) -> int | None:
    try:
        return parse_clock(text) if text else None
    except InputError:
        raise Unmatched("start time that cannot be read") from None


@lru_cache(64)
def parse_day(text: str) -> int | None:
    try:
        day = date.fromisoformat(text) if text else None
    except ValueError:
        day = date.min
    if day and not 1900 <= day.year < 9999:
        raise Unmatched("start date that cannot be read")
    return day.toordinal() if day else None
