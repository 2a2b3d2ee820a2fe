"""Decides which runs are drawn along the roads, and gives their paths. No time, distance or fare depends on these."""

from functools import partial

import numpy as np

from planner.base.arrays import NEVER, NONE
from planner.base.effort import Effort
from planner.timetable.directory import Directory
from planner.timetable.runs import call_times, run_stops
from planner.timetable.tables import Timetable

_ROAD_MODES = ("bus", "coach")  # a trolleybus has the mode of a bus
_CONTEXT = 3  # hops before and after those that are asked for. They show which roads the stops at the ends are on
_SHARE_OF_TIME_LIMIT = 1 / 3  # once a request has taken this much of its time, it searches no more roads


class _OutOfTime(Exception):
    pass


def road_path(
    timetable: Timetable, directory: Directory, run: int, first: int, last: int, effort: Effort
) -> np.ndarray | None:
    """A run's path between the calls at two positions, as rows of longitude and latitude.

    It is None unless the run is a bus with no shape, and at least one of these hops can be drawn along the roads.
    """
    trip = timetable.runs["trip"].item(run)
    stop_pattern, line = timetable.trips.stop_pattern.item(trip), timetable.trips.line.item(trip)
    has_shape = timetable.stop_patterns.shape.item(stop_pattern) != NONE
    if has_shape or not timetable.streets.exist or timetable.lines.mode[line] not in _ROAD_MODES:
        return None
    start = max(first - _CONTEXT, 0)
    stops = run_stops(timetable, run)[start : last + _CONTEXT + 1]
    # One run's times stand for those of its stop pattern, so that a delay or a rounded minute changes no path.
    first_runs = directory.run_of_stop_pattern
    is_timetabled = stop_pattern < len(first_runs) and first_runs[stop_pattern] != NEVER
    timed_run = first_runs.item(stop_pattern) if is_timetabled else run
    departures = call_times(timetable, np.array([timed_run]), np.arange(start, start + len(stops)))
    positions = np.column_stack([timetable.stops.lat[stops], timetable.stops.lon[stops]])
    try:
        hops = range(first - start, last - start)
        return directory.bus_roads.path(positions, np.diff(departures), hops, partial(_check_time, effort))
    except _OutOfTime:  # the hops that were searched are kept, so the next request gets farther
        return None


def _check_time(effort: Effort) -> None:
    if effort.seconds_left < (1 - _SHARE_OF_TIME_LIMIT) * effort.seconds:
        raise _OutOfTime
