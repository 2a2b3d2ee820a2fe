"""Reading lines, trips and runs from the timetable."""

import numpy as np

from planner.transit.calendar import day_start
from planner.transit.timetable import Timetable


def line_name(timetable: Timetable, line: int) -> str:
    lines = timetable.lines
    return lines.short_name[line] or lines.long_name[line] or lines.id[line]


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
