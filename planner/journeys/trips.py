"""One run of a trip, from end to end."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np

from planner.base.clock import parse_clock, parse_date
from planner.base.terminal import day_text
from planner.errors import AmbiguousPlace, InputError, UnknownPlace
from planner.journeys.legs import ride_leg, run_calls
from planner.journeys.results import Call, Leg, Run
from planner.routing.plan import Ride
from planner.text import journeys as text
from planner.timetable.directory import Directory
from planner.timetable.runs import call_times, run_times, scheduled_times
from planner.timetable.tables import Timetable


@dataclass(slots=True)
class Trip:
    run: Run
    leg: Leg  # from end to end
    calls: list[Call]
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        calls = [call.to_dict() for call in self.calls]
        return self.leg.to_dict() | {"stops": calls, "cancelled": self.run.cancelled, "notes": self.notes}

    def __str__(self) -> str:
        return text.trip_text(self)


def find_trip(
    timetable: Timetable,
    directory: Directory,
    trip_id: str,
    day: str | date | None,
    start: str | None,
    notes: list[str],
) -> Trip:
    """On a service day: by default today, or the nearest on which it runs. `start` picks a run of a headway trip."""
    calendar, find = timetable.calendar, timetable.trips.id.find
    trips = find(trip_id) or [trip for full in directory.full_ids(trip_id) for trip in find(full)]
    if not trips:
        raise UnknownPlace(f"The feed has no trip {trip_id!r}.", suggestions=[])
    if len(ids := {timetable.trips.id[trip] for trip in trips}) > 1:
        raise AmbiguousPlace(f"Several feeds have that trip: {', '.join(sorted(ids))}.", candidates=[])
    runs = np.flatnonzero(np.isin(timetable.runs["trip"], trips))
    services = timetable.forward.run_service[runs]
    asked = parse_date(day, calendar.timezones[timetable.lines.timezone[timetable.trips.line[trips[0]]]])
    nearest = calendar.nearest_service(asked, np.unique(services))
    if nearest is None or (day is not None and nearest != asked):
        hint = f" The nearest day on which it does is {nearest}." if nearest else ""
        raise InputError(f"Trip {trip_id!r} does not run on {day_text(asked)}.{hint}")
    runs = runs[calendar.running(nearest.toordinal())[services]]
    leaves = call_times(timetable, runs, 0)
    for index, run in enumerate(runs.tolist()):
        if (scheduled := scheduled_times(timetable, run)) is not None:
            leaves[index] = scheduled[0, 1]
    run = runs.item(np.abs(leaves - (parse_clock(start) if start else 0)).argmin())
    length = len(run_times(timetable, run, nearest.toordinal())[0])
    leg = ride_leg(timetable, directory, Ride(run, nearest.toordinal(), 0, length - 1), details=True)
    assert leg.run
    return Trip(
        leg.run,
        leg,
        run_calls(timetable, directory, run, nearest.toordinal(), range(length)),
        notes + timetable.live.notes,
    )
