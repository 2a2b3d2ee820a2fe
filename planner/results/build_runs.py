"""Builds what legs and boards say of a run, and of its calls."""

from datetime import datetime
from typing import Any, Literal

import numpy as np
from msgspec.structs import astuple

from planner.base.arrays import NONE
from planner.base.clock import local
from planner.results.on_vehicle import Call
from planner.timetable.directory import Directory
from planner.timetable.entities import Run, Stop
from planner.timetable.rules import ACCESSIBLE, NOT_ACCESSIBLE
from planner.timetable.runs import is_cancelled, run_stops, run_times, scheduled_times
from planner.timetable.tables import Timetable

Answer = Literal["yes", "no", "unknown"]
BICYCLES: tuple[Answer, ...] = ("unknown", "yes", "no")  # by bikes_allowed


def wheelchair_access(marks: set[int]) -> Answer:
    """Whether a wheelchair can make a ride whose trip and stops have these marks."""
    if NOT_ACCESSIBLE in marks:
        return "no"
    return "yes" if marks == {ACCESSIBLE} else "unknown"


def run_fields(run: Run) -> dict[str, Any]:
    """The fields of `OnVehicle` that are the same at every call of the run."""
    line = run.line
    return {
        "mode": line.mode,
        "submode": line.submode,
        "line": line.name,
        "line_short_name": line.short_name or None,
        "line_long_name": line.long_name or None,
        "line_id": line.id,
        "direction_id": run.direction_id,
        "colour": line.colour,
        "text_colour": line.text_colour,
        "agency": line.agency.name,
        "agency_phone": line.agency.phone or None,
        "trip_id": run.trip_id,
        "trip_short_name": run.short_name or None,
        "service_date": run.service_date,
        "trip_start": run.start,
        "headway": run.headway,
        "live": run.live,
        "added": run.added,
        "vehicle": run.vehicle,
    }


def run_calls(timetable: Timetable, directory: Directory, run: int, day: int, positions: range) -> list[Call]:
    """The run's calls at these positions in its trip, with any live data."""
    stops, times, scheduled = run_stops(timetable, run), run_times(timetable, run, day), scheduled_times(timetable, run)
    calls = []
    for position in positions:
        stop = directory.stop(stops.item(position))
        arrival = local(times.day_start + times.arrivals.item(position), stop.timezone)
        departure = local(times.day_start + times.departures.item(position), stop.timezone)
        fields: dict[str, Any] = {"arrival": arrival, "departure": departure}
        if is_cancelled(timetable, run, position):
            fields["cancelled"] = True
        if scheduled is not None:
            planned_arrival = local(times.day_start + scheduled["arrival"].item(position), stop.timezone)
            planned_departure = local(times.day_start + scheduled["departure"].item(position), stop.timezone)
            fields["scheduled_stop"] = moved_from(directory, scheduled, position)
            if "cancelled" in fields:
                fields["arrival"], fields["departure"] = planned_arrival, planned_departure
            elif scheduled["predicted"].item(position):
                departure = local(times.day_start + scheduled["expected_departure"].item(position), stop.timezone)
                fields["departure"] = departure
                fields["scheduled_arrival"], fields["scheduled_departure"] = planned_arrival, planned_departure
                fields["arrival_delay"] = seconds_between(planned_arrival, arrival)
                fields["delay"] = seconds_between(planned_departure, departure)
        calls.append(Call(*astuple(stop), **fields))
    return calls


def moved_from(directory: Directory, scheduled: np.ndarray, position: int) -> Stop | None:
    """The timetabled platform of a call that live data has moved, or None if the call has not moved."""
    stop = scheduled["moved_from"].item(position)
    return None if stop == NONE else directory.stop(stop)


def seconds_between(start: datetime, end: datetime) -> int:
    return int((end - start).total_seconds())
