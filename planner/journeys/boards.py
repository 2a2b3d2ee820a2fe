"""A place's departures."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from planner.base.arrays import layout, ranges, records
from planner.base.clock import local
from planner.base.effort import Effort
from planner.base.messages import Message, Say, message
from planner.journeys.calls import run_calls, run_fields
from planner.journeys.results import Board, Call, Departure
from planner.kernels.network import SHORTEST_DAY, Vehicles
from planner.kernels.rules import may_alight, may_board, may_ride
from planner.live.alerts import Alert, find_alerts
from planner.options import Options
from planner.places.gazetteer import End
from planner.timetable.access import ACCESSIBLE
from planner.timetable.direction import FORWARD, Direction
from planner.timetable.directory import Directory
from planner.timetable.entities import Run, Stop
from planner.timetable.rules import allowed_vehicles
from planner.timetable.runs import (
    call_times,
    describe_run,
    headsign,
    listed_calls,
    live_records,
    run_record,
    run_stops,
    run_times,
)
from planner.timetable.tables import Timetable

_AROUND_A_POINT = 400  # metres
_DUE = layout(time="i8", run="i8", day="i8", position="i8")


class StopEvent(NamedTuple):
    """A run at one stop."""

    stop: Stop
    call: Call
    run: Run
    headsign: str
    origin: Stop  # of the trip
    terminus: Stop
    wheelchair: bool  # marked as accessible
    alerts: list[Alert]


def board(
    timetable: Timetable,
    directory: Directory,
    end: End,
    instant: int,
    options: Options,
    effort: Effort,
    notes: list[str],
    say: Say,
) -> Board:
    stops, directory = end.platforms, directory.under(timetable)
    if end.is_point:
        point = end.locations[0]
        stops = directory.around(point.lat, point.lon, _AROUND_A_POINT).stops.tolist()
    departures: list[Departure] = []
    cancelled: list[Departure] = []
    for event in stop_events(timetable, directory, stops, instant, options, effort):
        (cancelled if event.call.cancelled else departures).append(_departure(event))
        if len(departures) == options.count:
            break
    time = local(instant, end.place.timezone)
    why = None
    if not departures:
        is_served = bool(directory.line_counts[stops].any())
        why = say(_why_empty(timetable, options, is_served, timetable.calendar.covers(time)))
    return Board(end.place, time, departures, cancelled, why, timetable.live.in_use, notes)


def _why_empty(timetable: Timetable, options: Options, is_served: bool, is_covered: bool) -> Message:
    if not is_served:
        return message("no_trip_calls_here")
    if is_covered and (options.modes or options.avoid_lines or options.wheelchair):
        return message("nothing_allowed_leaves", hours=options.within)
    return message("nothing_leaves", hours=options.within, covers=timetable.calendar.covering())


def _departure(event: StopEvent) -> Departure:
    return Departure(
        **run_fields(event.run),
        direction=event.headsign,
        alerts=event.alerts,
        stop=event.stop,
        departure=event.call.departure,
        scheduled_departure=event.call.scheduled_departure,
        delay=event.call.delay,
        scheduled_stop=event.call.scheduled_stop,
    )


def stop_events(
    timetable: Timetable,
    directory: Directory,
    stops: list[int],
    instant: int,
    options: Options,
    effort: Effort,
    arriving: bool = False,
    direction: Direction = FORWARD,
) -> Iterator[StopEvent]:
    """Departures, or arrivals, one after another from an instant on; or back from it."""
    calendar, limit = timetable.calendar, int(options.within * 3600)
    run, position = _runs_at(timetable, stops, allowed_vehicles(timetable, options), arriving)
    if not len(run):
        return
    times, service = call_times(timetable, run, position, arriving), timetable.forward.run_service[run]
    timezone = timetable.forward.patterns["timezone"][timetable.runs["pattern"][run]]
    days = direction.ordered(calendar.service_days(*sorted((instant, direction.instant(limit, instant)))))
    waiting = np.empty(0, _DUE)
    for day in days:
        effort.check()
        time = np.asarray(direction.time(calendar.starts(day)[timezone] + times, instant))
        is_due = calendar.running(day, service) & (time >= 0) & (time <= limit)
        waiting = np.sort(np.append(waiting, records(_DUE, time=time, run=run, day=day, position=position)[is_due]))
        # What comes before the next service day's earliest time is in its final order.
        settled = len(waiting) if day == days[-1] else waiting["time"].searchsorted(time.min() + SHORTEST_DAY)
        for due in waiting[:settled]:
            yield _event(timetable, directory, int(due["run"]), int(due["day"]), int(due["position"]))
        waiting = waiting[settled:]


def _runs_at(
    timetable: Timetable, stops: list[int], vehicles: Vehicles, arriving: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Each run that riders may board, or leave, at the stops, and the position of that call."""
    network, stop_pattern_calls = timetable.forward, timetable.stop_patterns.calls
    is_here = np.isin(timetable.spots.of_berth(), timetable.stops.spot[stops])
    call = np.flatnonzero(is_here[network.calls["berth"]])
    pattern = network.patterns[network.calls["pattern"][call]]
    run = ranges(pattern["first_run"], pattern["runs"])
    position = np.repeat(call - pattern["first_call"], pattern["runs"])
    pattern = network.patterns[timetable.runs["pattern"][run]]
    may_use = may_alight if arriving else may_board
    allowed = may_ride(vehicles, pattern) & may_use(vehicles, listed_calls(timetable, pattern["first_call"] + position))
    allowed &= ~live_records(timetable, run)["carried"]
    # Other stops may share the spot.
    stop_pattern = timetable.trips.stop_pattern[timetable.runs["trip"][run]]
    allowed &= np.isin(stop_pattern_calls.items["stop"][stop_pattern_calls.first[stop_pattern] + position], stops)
    return run[allowed], position[allowed]


def _event(timetable: Timetable, directory: Directory, run: int, day: int, position: int) -> StopEvent:
    trip, stops = run_record(timetable, run).trip, run_stops(timetable, run)
    (call,) = run_calls(timetable, directory, run, day, range(position, position + 1))
    described = describe_run(timetable, directory, run, day, run_times(timetable, run, day).departures.item(0))
    return StopEvent(
        stop=directory.stop(stops.item(position)),
        call=call,
        run=described,
        headsign=headsign(timetable, trip, position),
        origin=directory.stop(stops.item(0)),
        terminus=directory.stop(stops.item(-1)),
        wheelchair=timetable.trips.wheelchair.item(trip) == ACCESSIBLE,
        alerts=find_alerts(timetable.live.alerts, described, [call], call.departure, call.departure),
    )
