"""One run of a trip, from end to end."""

from datetime import date

import numpy as np
from msgspec.structs import asdict

from planner.base.clock import parse_clock, parse_date
from planner.base.errors import AmbiguousPlace, InputError, UnknownPlace
from planner.base.messages import message
from planner.results.calls import run_calls
from planner.results.leg import Trip
from planner.results.legs import ride_leg
from planner.routing.plan import make_ride
from planner.timetable.directory import Directory
from planner.timetable.runs import live_record, live_records, run_pattern
from planner.timetable.tables import Timetable


def find_trip(
    timetable: Timetable,
    directory: Directory,
    trip_id: str,
    day: str | date | None,
    start: str | None,
    notes: list[str],
) -> Trip:
    """On a service day: by default today, or the nearest on which it runs. `start` picks a run of a headway trip."""
    calendar, trips = timetable.calendar, _trips_named(timetable, directory, trip_id)
    runs = np.flatnonzero(np.isin(timetable.runs["trip"], trips))
    runs = runs[~live_records(timetable, runs)["seated_only"]]
    services = timetable.forward.run_service[runs]
    asked = parse_date(day, calendar.timezones[timetable.lines.timezone[timetable.trips.line[trips[0]]]])
    nearest = calendar.nearest_service(asked, np.unique(services))
    if nearest is None:
        raise InputError(message("trip_never_runs", trip=trip_id, day=asked))
    if day is not None and nearest != asked:
        raise InputError(message("trip_runs_another_day", trip=trip_id, day=asked, nearest=nearest))
    service_day = nearest.toordinal()
    run = _starting_nearest(
        timetable, runs[calendar.running(service_day, services)], parse_clock(start) if start else 0
    )
    calls, live = run_pattern(timetable, run).calls, live_record(timetable, run)
    leg = ride_leg(timetable, directory, make_ride(timetable, directory, run, service_day, 0, calls - 1), details=True)
    leg.stops = run_calls(timetable, directory, run, service_day, range(calls))
    return Trip(**asdict(leg), cancelled=live is not None and live.cancelled, notes=notes)


def _trips_named(timetable: Timetable, directory: Directory, trip_id: str) -> list[int]:
    find = timetable.trips.id.find
    trips = find(trip_id) or [trip for full in directory.full_ids(trip_id) for trip in find(full)]
    if not trips:
        raise UnknownPlace(message("unknown_trip", trip=trip_id), suggestions=[])
    if len(ids := {timetable.trips.id[trip] for trip in trips}) > 1:
        raise AmbiguousPlace(message("ambiguous_trip", ids=sorted(ids)), candidates=[])
    return trips


def _starting_nearest(timetable: Timetable, runs: np.ndarray, start: int) -> int:
    """By the timetable, whatever the delays."""
    starts = live_records(timetable, runs)["start"]
    return runs.item(np.abs(starts - start).argmin())
