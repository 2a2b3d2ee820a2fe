"""Finds the next departure at each stop of a line, with live data."""

from datetime import date, timedelta

import numpy as np

from planner.base.arrays import NEVER, NONE, layout, records
from planner.base.clock import local
from planner.kernels.transit.network import NOBODY
from planner.places.ends import Ends
from planner.results.stop_events import DatedCall, stop_event
from planner.results.timetables.diagram import Diagram, best_fit
from planner.results.timetables.direction_table import grouped_runs
from planner.results.timetables.line import NextDeparture
from planner.timetable.calendar import day_start
from planner.timetable.runs import (
    call_times,
    nearest_day_of_line,
    run_pattern,
    run_times,
    runs_of_line_on,
    timezone_of_line,
)
from planner.timetable.tables import Timetable
from planner.timetable.under_way import call_counts

_NEXT = layout(wait="i8", run="i8", day="i8", position="i8")  # `wait` is in seconds from the asked instant


def next_departures(
    live: Timetable, ends: Ends, diagrams: list[Diagram], line: int, instant: int, day: date
) -> dict[Diagram, dict[int, NextDeparture]]:
    """The next departure at each row of the diagrams of a service `day`. It may be a run of another service day."""
    own = {path: diagram for diagram in diagrams for path in diagram.paths}
    soonest = {diagram: records(_NEXT, wait=np.full(len(diagram.places), NEVER)) for diagram in diagrams}
    for service_day, runs in _runs_to_come(live, line, instant, day).items():
        for group in grouped_runs(live, runs):
            if diagram := own.get(group.path) or best_fit(diagrams, group.path):
                rows = np.array(diagram.rows_of(group.path))
                for run in group.runs.tolist():
                    _note_departures(live, run, service_day, instant, rows, soonest[diagram])
    return {
        diagram: {
            row: _next_departure(live, ends, DatedCall(*call))
            for row, (wait, *call) in enumerate(soonest[diagram].tolist())
            if wait != NEVER
        }
        for diagram in diagrams
    }


def _note_departures(live: Timetable, run: int, day: int, instant: int, rows: np.ndarray, soonest: np.ndarray) -> None:
    """Puts the run's calls into `soonest`, at each of their `rows` where riders can board it before any other."""
    pattern, times = run_pattern(live, run), run_times(live, run, day)
    waits = times.day_start - instant + times.departures.astype(np.int64)
    may_board = live.forward.calls["board"][pattern.first_call : pattern.first_call + pattern.calls] != NOBODY
    sooner = np.flatnonzero(may_board & (rows != NONE) & (waits >= 0) & (waits < soonest["wait"][rows]))
    soonest[rows[sooner]] = records(_NEXT, wait=waits[sooner], run=run, day=day, position=sooner)


def _runs_to_come(live: Timetable, line: int, instant: int, asked: date) -> dict[int, np.ndarray]:
    """By service day: the runs that are under way, and of each pattern the first run that has not yet started."""
    timezone = timezone_of_line(live, line)
    today = local(instant, timezone).date()
    days = set(range(today.toordinal() - live.calendar.overhang - 1, today.toordinal() + 1)) | {asked.toordinal()}
    if following := nearest_day_of_line(live, line, today + timedelta(days=1)):
        days.add(following.toordinal())
    found = {}
    for day in sorted(days):
        runs, now = runs_of_line_on(live, line, date.fromordinal(day)), instant - day_start(day, timezone)
        patterns = live.runs["pattern"][runs]
        has_started = call_times(live, runs, 0) < now
        has_ended = call_times(live, runs, call_counts(live, runs) - 1) < now
        _, first = np.unique(patterns[~has_started], return_index=True)  # a pattern's runs are in the order of time
        found[day] = np.concatenate([runs[has_started & ~has_ended], runs[~has_started][first]])
    return found


def _next_departure(live: Timetable, ends: Ends, due: DatedCall) -> NextDeparture:
    event = stop_event(live, ends, due, arriving=False)
    return NextDeparture(
        departure=event.call.departure,
        scheduled_departure=event.call.scheduled_departure,
        delay=event.call.delay,
        headsign=event.headsign,
        headway=event.run.headway,
        trip_id=event.run.trip_id,
        service_date=event.run.service_date,
        trip_start=event.run.start,
    )
