"""Reading lines, trips and runs from the timetable."""

from datetime import date

import numpy as np

from planner.base.arrays import take
from planner.base.clock import clock_text
from planner.journeys.results import Run
from planner.kernels.network import NONE, Network
from planner.timetable.calendar import day_start
from planner.timetable.directory import Directory
from planner.timetable.tables import Timetable


def describe_run(timetable: Timetable, directory: Directory, run: int, day: int, start: int) -> Run:
    """`start` is when it leaves its first stop."""
    trips, (trip, _, headway) = timetable.trips, timetable.runs.item(run)
    live = run - timetable.first_live_run
    first, _, cancelled = timetable.live.runs.item(live) if live >= 0 else (0, NONE, False)
    line, direction_id = directory.line(trips.line.item(trip)), trips.direction.item(trip)
    return Run(
        line=line,
        trip_id=trips.id[trip],
        service_date=date.fromordinal(day),
        start=clock_text(timetable.live.scheduled.item(first, 1) if live >= 0 else start),
        headway=headway or None,
        short_name=trips.short_name[trip],
        direction_id=None if direction_id == NONE else direction_id,
        live=live >= 0,
        cancelled=cancelled,
    )


def trip_calls(timetable: Timetable, trip: int) -> np.ndarray:
    return timetable.stop_patterns.calls[timetable.trips.stop_pattern.item(trip)]


def direction(timetable: Timetable, trip: int, position: int = 0) -> str:
    """The headsign at a call, else the trip's, else the name of its last stop."""
    calls = trip_calls(timetable, trip)
    headsign = timetable.stop_patterns.headsigns[calls["headsign"].item(position)] or timetable.trips.headsign[trip]
    return headsign or timetable.stops.name[calls["stop"].item(-1)]


def time_blocks(network: Network, first_time: int) -> tuple[np.ndarray, np.ndarray, int]:
    """The departures and arrivals that hold a pattern's times, and where in them those start."""
    if first_time < len(network.departures):
        return network.departures, network.arrivals, first_time
    return network.live_departures, network.live_arrivals, first_time - len(network.departures)


def scheduled_times(timetable: Timetable, run: int) -> np.ndarray | None:
    """For a live run: rows of `Live.scheduled`, from its first call on."""
    live = run - timetable.first_live_run
    return timetable.live.scheduled[timetable.live.runs.item(live)[0] :] if live >= 0 else None


def timetabled(timetable: Timetable, runs: np.ndarray) -> np.ndarray:
    """For each live run, the timetabled one whose calls it has; for any other run, itself."""
    live, found = runs - timetable.first_live_run, runs.copy()
    found[live >= 0] = timetable.live.runs["like"][live[live >= 0]]
    return np.where(found == NONE, runs, found)


def run_times(timetable: Timetable, run: int, day: int) -> tuple[np.ndarray, np.ndarray, int]:
    """A run's arrivals and departures, and the instant from which they count."""
    network = timetable.forward
    first, _, calls, first_run, runs, _, _, timezone, _ = network.patterns.item(timetable.runs.item(run)[1])
    index, (departures, arrivals, first) = run - first_run, time_blocks(network, first)
    arrivals = arrivals[first + index * calls : first + (index + 1) * calls]
    departures = departures[first + index : first + calls * runs : runs]
    return arrivals, departures, day_start(day, timetable.calendar.timezones[timezone])


def call_times(timetable: Timetable, run: np.ndarray, position: np.ndarray | int, arriving: bool = False) -> np.ndarray:
    """For many runs, the departure or the arrival at one call of each."""
    network = timetable.forward
    pattern = network.patterns[timetable.runs["pattern"][run]]
    index = run - pattern["first_run"]
    if arriving:
        return take(
            network.arrivals, network.live_arrivals, pattern["first_time"] + index * pattern["calls"] + position
        )
    return take(network.departures, network.live_departures, pattern["first_time"] + position * pattern["runs"] + index)
