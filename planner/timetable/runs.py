"""Reading runs and their times from the timetable."""

from datetime import date
from typing import NamedTuple

import numpy as np

from planner.base.arrays import take
from planner.base.clock import clock_text
from planner.kernels.network import NONE, Pattern
from planner.timetable.calendar import day_start
from planner.timetable.directory import Directory
from planner.timetable.entities import Run
from planner.timetable.tables import LiveRunRecord, RunRecord, Timetable


class RunTimes(NamedTuple):
    """Per call, in seconds from the start of the service day."""

    arrivals: np.ndarray
    departures: np.ndarray
    day_start: int  # an instant


def run_record(timetable: Timetable, run: int) -> RunRecord:
    return RunRecord._make(timetable.runs.item(run))


def run_pattern(timetable: Timetable, run: int) -> Pattern:
    return timetable.forward.pattern(timetable.runs["pattern"].item(run))


def live_record(timetable: Timetable, run: int) -> LiveRunRecord | None:
    index = run - timetable.first_live_run
    return LiveRunRecord._make(timetable.live.runs.item(index)) if index >= 0 else None


def describe_run(timetable: Timetable, directory: Directory, run: int, day: int, start: int) -> Run:
    """`start` is when it leaves its first stop."""
    trips, record, live = timetable.trips, run_record(timetable, run), live_record(timetable, run)
    direction_id = trips.direction.item(record.trip)
    return Run(
        line=directory.line(trips.line.item(record.trip)),
        trip_id=trips.id[record.trip],
        service_date=date.fromordinal(day),
        start=clock_text(timetable.live.scheduled["departure"].item(live.first) if live else start),
        headway=record.headway or None,
        short_name=trips.short_name[record.trip],
        direction_id=None if direction_id == NONE else direction_id,
        live=live is not None,
        cancelled=live is not None and live.cancelled,
    )


def trip_calls(timetable: Timetable, trip: int) -> np.ndarray:
    return timetable.stop_patterns.calls[timetable.trips.stop_pattern.item(trip)]


def run_stops(timetable: Timetable, run: int) -> np.ndarray:
    return trip_calls(timetable, timetable.runs["trip"].item(run))["stop"]


def headsign(timetable: Timetable, trip: int, position: int = 0) -> str:
    """That at a call, else the trip's, else the name of its last stop."""
    calls = trip_calls(timetable, trip)
    own = timetable.stop_patterns.headsigns[calls["headsign"].item(position)] or timetable.trips.headsign[trip]
    return own or timetable.stops.name[calls["stop"].item(-1)]


def scheduled_times(timetable: Timetable, run: int) -> np.ndarray | None:
    """For a live run: SCHEDULED_CALL records, from its first call on."""
    live = live_record(timetable, run)
    return timetable.live.scheduled[live.first :] if live else None


def timetabled(timetable: Timetable, runs: np.ndarray) -> np.ndarray:
    """For each live run, the timetabled one whose calls it has; for any other run, itself."""
    live, found = runs - timetable.first_live_run, runs.copy()
    found[live >= 0] = timetable.live.runs["like"][live[live >= 0]]
    return np.where(found == NONE, runs, found)


def run_times(timetable: Timetable, run: int, day: int) -> RunTimes:
    network, pattern = timetable.forward, run_pattern(timetable, run)
    arrivals, departures, first = network.arrivals, network.departures, pattern.first_time
    if first >= len(departures):
        arrivals, departures, first = network.live_arrivals, network.live_departures, first - len(departures)
    index = run - pattern.first_run
    return RunTimes(
        arrivals[first + index * pattern.calls : first + (index + 1) * pattern.calls],
        departures[first + index : first + pattern.calls * pattern.runs : pattern.runs],
        day_start(day, timetable.calendar.timezones[pattern.timezone]),
    )


def call_times(timetable: Timetable, run: np.ndarray, position: np.ndarray | int, arriving: bool = False) -> np.ndarray:
    """For many runs, the departure or the arrival at one call of each."""
    network = timetable.forward
    pattern = network.patterns[timetable.runs["pattern"][run]]
    first, index = pattern["first_time"], run - pattern["first_run"]
    if arriving:
        return take(network.arrivals, network.live_arrivals, first + index * pattern["calls"] + position)
    return take(network.departures, network.live_departures, first + position * pattern["runs"] + index)
