"""Reading lines, trips and runs from the timetable."""

from datetime import date

import numpy as np

from planner.transit.calendar import day_start
from planner.transit.clock import clock_text
from planner.transit.directory import Directory
from planner.transit.journey import Run
from planner.transit.kernel.network import NONE
from planner.transit.timetable import Timetable


def describe_run(timetable: Timetable, directory: Directory, run: int, day: int, start: int) -> Run:
    trips, (trip, _, headway) = timetable.trips, timetable.runs.item(run)
    line, direction_id = directory.line(trips.line.item(trip)), trips.direction.item(trip)
    return Run(
        line=line,
        trip_id=trips.id[trip],
        service_date=date.fromordinal(day),
        start=clock_text(start),
        headway=headway or None,
        short_name=trips.short_name[trip],
        direction_id=None if direction_id == NONE else direction_id,
    )


def trip_calls(timetable: Timetable, trip: int) -> np.ndarray:
    return timetable.courses.calls[timetable.trips.course.item(trip)]


def direction(timetable: Timetable, trip: int, position: int = 0) -> str:
    """The headsign at a call, else the trip's, else the name of its last stop."""
    calls = trip_calls(timetable, trip)
    headsign = timetable.courses.headsigns[calls["headsign"].item(position)] or timetable.trips.headsign[trip]
    return headsign or timetable.stops.name[calls["stop"].item(-1)]


def run_times(timetable: Timetable, run: int, day: int) -> tuple[np.ndarray, np.ndarray, int]:
    """A run's arrivals and departures, and the instant from which they count."""
    net = timetable.forward
    first, _, calls, first_run, runs, _, _, zone, _ = net.patterns.item(timetable.runs.item(run)[1])
    index = run - first_run
    arrivals = net.arrivals[first + index * calls : first + (index + 1) * calls]
    departures = net.departures[first + index : first + calls * runs : runs]
    return arrivals, departures, day_start(day, timetable.calendar.zones[zone])


def call_times(timetable: Timetable, run: np.ndarray, position: np.ndarray | int, arriving: bool = False) -> np.ndarray:
    """For many runs, the departure or the arrival at one call of each."""
    net = timetable.forward
    pattern = net.patterns[timetable.runs["pattern"][run]]
    index = run - pattern["first_run"]
    if arriving:
        return net.arrivals[pattern["first_time"] + index * pattern["calls"] + position]
    return net.departures[pattern["first_time"] + position * pattern["runs"] + index]
