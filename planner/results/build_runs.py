"""Builds what legs and boards say of a run, and of its calls."""

from datetime import datetime
from typing import Any, Literal

import numpy as np
from msgspec.structs import astuple, replace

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
    names, times = directory.names, run_times(timetable, run, day)
    stops, arrivals, departures = run_stops(timetable, run), times.arrivals, times.departures
    calls = []
    for position in positions:
        stop = names.stop(stops.item(position))
        arrival = local(times.day_start + arrivals.item(position), stop.timezone)
        departure = local(times.day_start + departures.item(position), stop.timezone)
        calls.append(Call(*astuple(stop), arrival=arrival, departure=departure))
    if run < timetable.first_live_run:
        return calls
    return [
        replace(call, **_live_fields(timetable, directory, run, times.day_start, position, call))
        for position, call in zip(positions, calls, strict=True)
    ]


def _live_fields(
    timetable: Timetable, directory: Directory, run: int, day_start: int, position: int, call: Call
) -> dict[str, Any]:
    """The fields that live data adds to a call of a live run, or changes in it."""
    fields: dict[str, Any] = {"cancelled": is_cancelled(timetable, run, position)}
    if (scheduled := scheduled_times(timetable, run)) is None:
        return fields
    planned_arrival = local(day_start + scheduled["arrival"].item(position), call.timezone)
    planned_departure = local(day_start + scheduled["departure"].item(position), call.timezone)
    fields["scheduled_stop"] = moved_from(directory, scheduled, position)
    if fields["cancelled"]:
        fields["arrival"], fields["departure"] = planned_arrival, planned_departure
    elif scheduled["predicted"].item(position):
        fields["departure"] = local(day_start + scheduled["expected_departure"].item(position), call.timezone)
        fields["scheduled_arrival"], fields["scheduled_departure"] = planned_arrival, planned_departure
        fields["arrival_delay"] = seconds_between(planned_arrival, call.arrival)
        fields["delay"] = seconds_between(planned_departure, fields["departure"])
    return fields


def moved_from(directory: Directory, scheduled: np.ndarray, position: int) -> Stop | None:
    """The timetabled platform of a call that live data has moved, or None if the call has not moved."""
    stop = scheduled["moved_from"].item(position)
    return None if stop == NONE else directory.stop(stop)


def seconds_between(start: datetime, end: datetime) -> int:
    return int((end - start).total_seconds())
