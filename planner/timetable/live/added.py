"""Runs that the timetable does not have: copies of a trip, and trips that list their calls."""

from dataclasses import replace
from typing import Any

import numpy as np

from planner.base.arrays import NONE, records
from planner.base.clock import local
from planner.base.days import DAY_SECONDS
from planner.timetable.live.calls import SKIPPED, CallReader
from planner.timetable.live.finder import Finder, parse_day, parse_start
from planner.timetable.live.runs import LiveRun, Sender, as_timetabled
from planner.timetable.live.tally import Unmatched
from planner.timetable.tables import STOP_PATTERN_CALL

_FARTHEST = 7 * DAY_SECONDS  # from its message, that a listed time may be


def copied_run(finder: Finder, sender: Sender, update: Any) -> LiveRun:
    """A timetabled trip at another start, as yet without predictions."""
    properties, trip = update.trip_properties, finder.trips.get(sender.full_id(update.trip.trip_id))
    start = parse_start(properties.start_time or update.trip.start_time)
    if trip is None or start is None or not len(finder.trip_runs[trip]):
        raise Unmatched("nothing_to_copy")
    day = parse_day(properties.start_date or update.trip.start_date)
    day = day or _day(finder, sender.as_of - start + DAY_SECONDS // 2, finder.timetable.trips.line.item(trip))
    run = as_timetabled(finder.timetable, finder.trip_runs[trip].item(0), day)
    own = {"id": sender.full_id(properties.trip_id)} if properties.trip_id else {}
    return replace(run, scheduled=run.scheduled + start - run.start, start=start, replaces=NONE, own=own)


def listed_run(finder: Finder, sender: Sender, update: Any, replaced: LiveRun | None) -> tuple[LiveRun, list[str]]:
    """A trip that lists its calls, with absolute times; and the codes of what is left out of it."""
    calls, stops, left_out = [], [], []
    for call in update.stop_time_update:
        stop = finder.platform(sender.full_id(call.stop_id or call.stop_time_properties.assigned_stop_id))
        if stop is not None and any(_scheduled(call)):
            calls.append(call)
            stops.append(stop)
        elif call.schedule_relationship != SKIPPED:
            left_out.append("call_at_unknown_stop" if stop is None else "call_without_time")
    instants = [instant for call in calls for instant in _scheduled(call)]
    served = [call for call in calls if call.schedule_relationship != SKIPPED]
    if len(served) < 2 or max(abs(instant - sender.as_of) for instant in instants) > _FARTHEST:
        raise Unmatched("too_few_calls")
    if replaced:
        run = _replacement(finder, replaced, stops, instants)
    else:
        run = _new_run(finder, sender, update.trip, stops, instants)
    reader = CallReader(finder, sender, run, finder.index_calls(run.calls))
    for position, call in enumerate(calls):
        reader.read_properties(call, position)
        reader.read_times(call, position)
        if not (call.arrival.scheduled_time or call.departure.scheduled_time):  # there is nothing to be late for
            run.delays[2 * position] = run.delays[2 * position + 1] = None
    reader.check_delays()
    return run, left_out + reader.left_out


def _scheduled(call: Any) -> tuple[int, int]:
    """Its arrival and departure as planned, or else as predicted."""
    arrival, departure = call.arrival.scheduled_time, call.departure.scheduled_time
    if not (arrival or departure):
        arrival, departure = call.arrival.time, call.departure.time
    return arrival or departure, departure or arrival


def _new_run(finder: Finder, sender: Sender, trip: Any, stops: list[int], instants: list[int]) -> LiveRun:
    line = finder.lines.get(sender.full_id(trip.route_id))
    line = finder.line_through(stops) if line is None else line
    day = _day(finder, instants[1], line)
    # When the clocks go back, a service day starts an hour after midnight.
    if parse_day(trip.start_date) == day - 1 or instants[1] < finder.day_start(day, line):
        day -= 1
    scheduled = np.array(instants) - finder.day_start(day, line)
    direction = trip.direction_id if trip.HasField("direction_id") and trip.direction_id < 2 else NONE
    own = {"id": sender.full_id(trip.trip_id), "direction": direction}
    return LiveRun(NONE, line, day, plain_calls(stops), scheduled, scheduled.item(1), own=own)


def _replacement(finder: Finder, replaced: LiveRun, stops: list[int], instants: list[int]) -> LiveRun:
    """A call at a station of the replaced run is that call still, perhaps at another platform."""
    calls, origins, last = plain_calls(stops), [], NONE
    by_station = finder.trip_index(replaced.trip).by_station
    for position, stop in enumerate(stops):
        origins.append(next((each for each in by_station.get(finder.station(stop), ()) if each > last), NONE))
        if origins[-1] != NONE:
            last = origins[-1]
            calls["stop"][position] = replaced.calls["stop"][last]
    scheduled = np.array(instants) - finder.day_start(replaced.day, replaced.line)
    return replace(replaced, calls=calls, scheduled=scheduled, origins=origins)


def plain_calls(stops: list[int]) -> np.ndarray:
    """Open to all, and with no headsigns of their own."""
    return records(STOP_PATTERN_CALL, stop=stops, sequence=np.arange(len(stops)) + 1, headsign=NONE)


def _day(finder: Finder, instant: float, line: int) -> int:
    return local(int(instant), finder.timezone(line)).toordinal()
