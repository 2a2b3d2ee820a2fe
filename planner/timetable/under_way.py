"""Finds the runs that are under way at some time, and how far each has come. It works on many runs at once."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from planner.base.arrays import NONE, ranges, spread
from planner.timetable.runs import call_times, is_closed, listed_calls, live_records, network_calls_at
from planner.timetable.tables import Timetable


class DatedRuns(NamedTuple):
    """Some runs, each on one service day."""

    run: np.ndarray
    day: np.ndarray
    day_start: np.ndarray  # an instant

    def take(self, rows: np.ndarray) -> "DatedRuns":
        return DatedRuns(self.run[rows], self.day[rows], self.day_start[rows])


def patterns_of(timetable: Timetable, lines: Collection[int] | None, stops: np.ndarray | None = None) -> np.ndarray:
    """The patterns of these lines that may call at these stops. None stands for all."""
    network = timetable.forward
    patterns = np.arange(len(network.patterns))
    if stops is not None:
        patterns = np.unique(network.calls["pattern"][network_calls_at(timetable, stops)])
    return patterns if lines is None else patterns[np.isin(network.patterns["line"][patterns], list(lines))]


def runs_between(
    timetable: Timetable, patterns: np.ndarray, start: int, end: int, cancelled: bool = False
) -> DatedRuns:
    """The runs of these patterns that are under way at any time from `start` to `end`; or the `cancelled` ones.

    Each run is there once, since live data and closures take a run out of service on the days of its stand-in.
    """
    network, calendar = timetable.forward, timetable.calendar
    first_run, count, timezone = (network.patterns[name][patterns] for name in ("first_run", "runs", "timezone"))
    # No run of a pattern overtakes another, so its first and last runs span all its times.
    opens, closes = call_times(timetable, first_run, 0), last_arrivals(timetable, first_run + count - 1)
    found = []
    for day in calendar.service_days(start, end):
        day_start = calendar.starts(day)[timezone]
        is_open = (day_start + opens <= end) & (day_start + closes >= start)
        is_open &= calendar.running(day, network.patterns["service"][patterns])
        runs, day_start = ranges(first_run[is_open], count[is_open]), np.repeat(day_start[is_open], count[is_open])
        dated = DatedRuns(runs, np.full(len(runs), day), day_start)
        found.append(dated.take(calendar.running(day, network.run_service[runs])))
    dated = DatedRuns(*map(np.concatenate, zip(*found, strict=True)))
    dated = dated.take(dated.day_start + last_arrivals(timetable, dated.run) >= start)
    dated = dated.take(departures(timetable, dated, 0) <= end)
    live = live_records(timetable, dated.run)
    return dated.take((live["cancelled"] == cancelled) & ~live["seated_only"])


def call_counts(timetable: Timetable, runs: np.ndarray) -> np.ndarray:
    return timetable.forward.patterns["calls"][timetable.runs["pattern"][runs]]


def last_arrivals(timetable: Timetable, runs: np.ndarray) -> np.ndarray:
    return call_times(timetable, runs, call_counts(timetable, runs) - 1, arriving=True)


def arrivals(timetable: Timetable, runs: DatedRuns, position: np.ndarray) -> np.ndarray:
    """The instant at which each run arrives at one of its calls."""
    return runs.day_start + call_times(timetable, runs.run, position, arriving=True)


def departures(timetable: Timetable, runs: DatedRuns, position: np.ndarray | int) -> np.ndarray:
    """The instant at which each run is expected to leave one of its calls, which may be after the time to board by."""
    times = call_times(timetable, runs.run, position)
    rows, calls = _live_calls(timetable, runs.run, position)
    times[rows] = calls["expected_departure"]
    return runs.day_start + times


def timetabled_times(timetable: Timetable, runs: np.ndarray, position: np.ndarray | int, arriving: bool) -> np.ndarray:
    """`call_times` as the timetable has them, whatever live data predicts."""
    times = call_times(timetable, runs, position, arriving)
    rows, calls = _live_calls(timetable, runs, position)
    times[rows] = calls["arrival" if arriving else "departure"]
    return times


def _live_calls(timetable: Timetable, runs: np.ndarray, position: np.ndarray | int) -> tuple[np.ndarray, np.ndarray]:
    """The indices of those runs that have times of their own, and the SCHEDULED_CALL record of one call of each."""
    rows = np.flatnonzero(runs >= timetable.first_live_run)
    first = timetable.live.runs["first"][runs[rows] - timetable.first_live_run]
    rows, first = rows[first != NONE], first[first != NONE]
    return rows, timetable.live.scheduled[first + np.broadcast_to(position, len(runs))[rows]]


def next_calls(timetable: Timetable, runs: DatedRuns, instant: int) -> np.ndarray:
    """The position of the first call that each run has not left by the instant, or else of its last call."""
    low, high = np.zeros(len(runs.run), np.int64), call_counts(timetable, runs.run) - 1
    while (low < high).any():  # a binary search of all the runs together
        middle = (low + high) // 2
        has_left = (departures(timetable, runs, middle) < instant) & (low < high)
        low, high = np.where(has_left, middle + 1, low), np.where(has_left, high, middle)
    return low


def network_calls(timetable: Timetable, runs: np.ndarray, position: np.ndarray | int) -> np.ndarray:
    """The index of one call of each run, among the network's calls."""
    return timetable.forward.patterns["first_call"][timetable.runs["pattern"][runs]] + position


def are_cancelled(timetable: Timetable, runs: np.ndarray, position: np.ndarray) -> np.ndarray:
    """`is_cancelled`, for one call of each run."""
    calls = network_calls(timetable, runs, position)
    return is_closed(timetable.forward.calls[calls]) & ~is_closed(listed_calls(timetable, calls))


def made_calls(timetable: Timetable, runs: np.ndarray, position: np.ndarray, step: int) -> np.ndarray:
    """Each position, moved on by `step` until its call is not cancelled. It is NONE if the run has no such call."""
    position, count = position.copy(), call_counts(timetable, runs)
    moving = np.flatnonzero((runs >= timetable.first_live_run) & (position != NONE))
    while len(moving):
        moving = moving[are_cancelled(timetable, runs[moving], position[moving])]
        position[moving] += step
        moving = moving[(position[moving] >= 0) & (position[moving] < count[moving])]
    return np.where(position < count, position, NONE)


def calls_from(timetable: Timetable, runs: np.ndarray, first: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each run's calls from the position `first` on: for each call, its run's index in `runs`, and its position."""
    return spread(first, call_counts(timetable, runs))


class Waypoints(NamedTuple):
    """Where some calls are."""

    stop: np.ndarray
    lat: np.ndarray
    lon: np.ndarray
    metres: np.ndarray  # along the run's path
    shape: np.ndarray  # the run's shape, or NONE


def waypoints(timetable: Timetable, runs: np.ndarray, position: np.ndarray) -> Waypoints:
    """Where one call of each run is."""
    stop_patterns, stop_pattern = timetable.stop_patterns, timetable.trips.stop_pattern[timetable.runs["trip"][runs]]
    call = stop_patterns.calls.first[stop_pattern] + position
    stop, stops = stop_patterns.calls.items["stop"][call], timetable.stops
    return Waypoints(
        stop, stops.lat[stop], stops.lon[stop], stop_patterns.metres[call], stop_patterns.shape[stop_pattern]
    )
