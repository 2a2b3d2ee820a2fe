"""Builds the list of disruptions: the alerts and the cancelled runs that concern a line, a stop or an area."""

from collections import defaultdict
from datetime import date

import numpy as np
from msgspec.structs import asdict

from planner.base.arrays import NONE
from planner.base.clock import DAY_SECONDS, clock_text, local
from planner.base.messages import said
from planner.base.spelling import natural
from planner.feeds.gtfs.codes import PLATFORM, STATION
from planner.results.build_runs import run_fields
from planner.results.closures import ends_in_sight
from planner.results.disruptions import CancelledRun, DisruptedRun, Disruption, Disruptions, subject_order
from planner.results.lines import line_info
from planner.results.selection import Selection
from planner.timetable.directory import Directory
from planner.timetable.live.alerts import (
    Alert,
    Period,
    find_alerts,
    period_to_announce,
    stored_alerts,
    translated_alert,
)
from planner.timetable.live.scopes import Scope, lines_serving
from planner.timetable.runs import cancelled_by_closure, describe_run, headsign, run_record, run_stops, run_times
from planner.timetable.tables import Timetable
from planner.timetable.under_way import (
    DatedRuns,
    call_counts,
    calls_from,
    departures,
    network_calls,
    patterns_of,
    runs_between,
    waypoints,
)

_MOST_CANCELLED = 100
_CANCELLED_AHEAD = 7 * DAY_SECONDS  # an alert may cancel a trip on every day, with no end
_ALERTS_AHEAD = 10 * 366 * DAY_SECONDS  # a start that is further away is a mistake, such as a time in milliseconds


def listed_alerts(
    timetable: Timetable, directory: Directory, asked: Selection
) -> tuple[list[Disruption], list[Disruption]]:
    """The alerts in force, by their subjects, and those that are coming, the soonest first."""
    concern, time = _Concern(timetable, asked), local(asked.instant, asked.timezone)
    # Some producers send a copy of an alert for each of its lines, and two sources may send the same alert.
    alike: dict[tuple[Alert, Period], list[Scope]] = defaultdict(list)
    for stored in stored_alerts(timetable.live.alerts):
        if period := period_to_announce(stored, asked.instant, asked.instant + _ALERTS_AHEAD):
            alike[translated_alert(stored["fields"]), period] += map(Scope._make, stored["scopes"])
    listed = [
        _disruption(timetable, directory, alert, period, scopes, asked)
        for (alert, period), scopes in alike.items()
        if concern.is_for_everything or any(map(concern.includes, scopes))
    ]
    listed.sort(key=subject_order)
    coming = [each for each in listed if each.start and each.start > time]
    in_force = [each for each in listed if not each.start or each.start <= time]
    return in_force, sorted(coming, key=lambda each: each.start or time)


def disruptions(timetable: Timetable, directory: Directory, asked: Selection, notes: list[str]) -> Disruptions:
    in_force, coming = listed_alerts(timetable, directory, asked)
    cancelled = _cancelled_runs(timetable, _Concern(timetable, asked), asked.instant)
    first_cancelled = cancelled.take(np.arange(len(cancelled.run))[:_MOST_CANCELLED])
    why = None
    if not (in_force or coming or len(cancelled.run)):
        why = said("no_disruptions" if timetable.live.in_use else "disruptions_need_live_data")
    return Disruptions(
        time=local(asked.instant, asked.timezone),
        alerts=in_force,
        coming=coming,
        cancelled=[
            _cancelled_run(timetable, directory, run, day)
            for run, day in zip(first_cancelled.run.tolist(), first_cancelled.day.tolist(), strict=True)
        ],
        more_cancelled=len(cancelled.run) - len(first_cancelled.run),
        message=why,
        live=timetable.live.in_use,
        notes=notes,
    )


class _Concern:
    """Says whether an alert's scope concerns the asked lines and stops. An area stands for the stops in it."""

    def __init__(self, timetable: Timetable, asked: Selection) -> None:
        self._timetable, self.lines, self.stops = timetable, asked.lines, asked.stops
        if asked.area:
            inside = np.flatnonzero(asked.area.holds(timetable.stops.lat, timetable.stops.lon))
            self.stops = inside if self.stops is None else np.intersect1d(inside, self.stops)
        self.is_for_everything = self.lines is None and self.stops is None
        self._stop_set = set() if self.stops is None else set(self.stops.tolist())
        self._lines_at_stops = set() if self.stops is None else lines_serving(timetable, self.stops)

    def includes(self, scope: Scope) -> bool:
        if self.lines is not None:
            lines = self.lines if scope.lines is None else self.lines.intersection(scope.lines)
            if not lines:
                return False
            scope = scope._replace(lines=list(lines))
        if scope.stop is None:
            return self.stops is None or self._serves_the_stops(scope, self.stops)
        stops, stop = self._timetable.stops, scope.stop
        if stops.kind.item(stop) not in (PLATFORM, STATION) and stops.parent.item(stop) != NONE:
            stop = stops.parent.item(stop)  # a closed entrance or a broken lift concerns its whole station
        platforms = stops.platforms[stop]
        if self.stops is not None and self._stop_set.isdisjoint([scope.stop, *platforms.tolist()]):
            return False
        # An alert that names the line is about it even at a stop where it does not usually call, as on a detour.
        return self.lines is None or scope.service in ("run", "line") or scope.calls_at(self._timetable, platforms)

    def _serves_the_stops(self, scope: Scope, stops: np.ndarray) -> bool:
        if scope.trips is not None:
            return scope.calls_at(self._timetable, stops)
        lines = self._lines_at_stops.intersection(scope.lines or ())
        if not lines or scope.direction is None:
            return bool(lines)
        trips, calls = self._timetable.trips, self._timetable.stop_patterns.calls
        its_trips = np.flatnonzero(np.isin(trips.line, list(lines)))
        its_trips = its_trips[np.isin(trips.direction[its_trips], (scope.direction, NONE))]
        return bool(np.isin(calls.joined(np.unique(trips.stop_pattern[its_trips]))["stop"], stops).any())


def _disruption(
    timetable: Timetable, directory: Directory, alert: Alert, period: Period, scopes: list[Scope], asked: Selection
) -> Disruption:
    def lines_of(*services: str) -> list[int]:
        return sorted({line for scope in scopes if scope.service in services for line in scope.lines or ()})

    named_lines = sorted(map(directory.line, lines_of("run", "line")), key=lambda line: natural(line.name))
    runs = dict.fromkeys((timetable.trips.id[each.trips[0]], each.day, each.start) for each in scopes if each.trips)
    return Disruption(
        **asdict(alert),
        start=local(period.start, asked.timezone) if period.start else None,
        end=local(period.end, asked.timezone) if ends_in_sight(period, max(period.start, asked.instant)) else None,
        lines=list(map(line_info, named_lines)),
        stops=list(dict.fromkeys(directory.stop(each.stop) for each in scopes if each.stop is not None)),
        runs=[
            DisruptedRun(trip_id, date.fromordinal(day) if day else None, None if start is None else clock_text(start))
            for trip_id, day, start in runs
        ],
        agencies=sorted({directory.line(line).agency.name for line in lines_of("agency")}),
        modes=sorted({directory.line(line).mode for line in lines_of("mode")}),
    )


def _cancelled_runs(timetable: Timetable, concern: _Concern, now: int) -> DatedRuns:
    """The cancelled runs that have not yet ended, in order of departure."""
    patterns = patterns_of(timetable, concern.lines, concern.stops)
    with_cancelled = timetable.runs["pattern"][timetable.first_live_run :][timetable.live.runs["cancelled"]]
    runs = runs_between(
        timetable, np.intersect1d(patterns, with_cancelled), now, now + _CANCELLED_AHEAD, cancelled=True
    )
    # As on a board, the alert that closes a whole line stands in place of each of its runs.
    first, last = (network_calls(timetable, runs.run, each) for each in (0, call_counts(timetable, runs.run) - 1))
    runs = runs.take(~(cancelled_by_closure(timetable, first) & cancelled_by_closure(timetable, last)))
    if concern.stops is not None:
        row, position = calls_from(timetable, runs.run, np.zeros_like(runs.run))
        runs = runs.take(np.unique(row[np.isin(waypoints(timetable, runs.run[row], position).stop, concern.stops)]))
    return runs.take(np.lexsort((timetable.runs["trip"][runs.run], departures(timetable, runs, 0))))


def _cancelled_run(timetable: Timetable, directory: Directory, run: int, day: int) -> CancelledRun:
    times, stops = run_times(timetable, run, day), run_stops(timetable, run)
    described = describe_run(timetable, directory, run, day, times.departures.item(0))
    origin, terminus = directory.stop(stops.item(0)), directory.stop(stops.item(-1))
    departure = local(times.day_start + times.departures.item(0), origin.timezone)
    arrival = local(times.day_start + times.arrivals.item(-1), terminus.timezone)
    return CancelledRun(
        **run_fields(described),
        direction=headsign(directory, timetable, run_record(timetable, run).trip),
        alerts=find_alerts(timetable.live.alerts, described, (), departure, arrival),
        origin=origin,
        terminus=terminus,
        departure=departure,
    )
