"""From a plan's numbers to the legs that a rider reads."""

from collections.abc import Mapping
from typing import Literal

import numpy as np

from planner.base.clock import local
from planner.base.messages import Say, message
from planner.base.names import natural
from planner.journeys.calls import moved_from, run_calls, run_fields
from planner.journeys.results import Also, Change, Journey, Leg
from planner.journeys.walks import described, entrances
from planner.kernels.network import NONE
from planner.live.alerts import find_alerts
from planner.routing.plan import OnFoot, Plan, Ride
from planner.routing.query import Query
from planner.timetable.access import ACCESSIBLE, NOT_ACCESSIBLE
from planner.timetable.directory import Directory
from planner.timetable.runs import describe_run, headsign, run_record, run_stops, run_times, scheduled_times, trip_calls
from planner.timetable.tables import Timetable
from planner.walking.pedestrian import TOP_SPEED

_ARRANGEMENTS: dict[int, Literal["phone_agency", "tell_driver"]] = {2: "phone_agency", 3: "tell_driver"}


def build_journey(query: Query, plan: Plan, missed_arrivals: Mapping[int, int], say: Say) -> Journey:
    """`missed_arrivals` are by the index of the leg."""
    legs, got_off, line, stop = [], plan.departure, query.gazetteer.line, query.gazetteer.stop
    for index, (step, following) in enumerate(zip(plan.legs, [*plan.legs[1:], None], strict=False)):
        if isinstance(step, OnFoot):
            leg = walk_leg(query, step, say)
        else:
            stays_on = isinstance(following, Ride) and following.stay_seated
            leg = ride_leg(query.timetable, query.gazetteer, step, query.options.details, stays_on)
            if step.change:
                leg.change = Change(step.departure - got_off - step.change.seconds, step.change.timed)
                if index in missed_arrivals:
                    leg.change.missed_arrival = local(missed_arrivals[index], query.destination.place.timezone)
            got_off = step.arrival
            leg.other_lines = _other_lines(query.gazetteer, step, say)
            leg.via_stops = [stop(run_stops(query.timetable, step.run).item(each)) for each in step.via_calls]
        leg.via = bool(leg.via_stops) or (following is not None and index + 1 in plan.via_after)
        legs.append(leg)
    first = legs[0].origin if legs else query.origin.place
    last = legs[-1].destination if legs else query.destination.place
    departure, arrival = local(plan.departure, first.timezone), local(plan.arrival, last.timezone)
    also = [
        Also(
            local(other.departure, first.timezone),
            local(other.arrival, last.timezone),
            [line(ride.line).name for ride in other.rides],
        )
        for other in plan.also
    ]
    return Journey(departure, arrival, plan.arrival - plan.departure, plan.transfers, legs, also=also)


def _other_lines(directory: Directory, ride: Ride, say: Say) -> list[str]:
    """One of another mode is named as such: a tram or a trolleybus may have the number of a bus."""
    if len(ride.lines) < 2:
        return []
    own, names = directory.line(ride.line), set()
    for line in map(directory.line, ride.lines):
        if (line.mode, line.submode) == (own.mode, own.submode):
            names.add(line.name)
        else:
            names.add(say(message("line_of_mode", mode=line.submode or line.mode, line=line.name)))
    return sorted(names - {own.name}, key=natural)


def walk_leg(query: Query, step: OnFoot, say: Say) -> Leg:
    walk = step.walk
    here, there = query.place_at(walk.origin), query.place_at(walk.destination)
    seconds = step.arrival - step.departure
    distance = None if walk.metres is None else round(walk.metres)
    if distance and distance > seconds * TOP_SPEED:  # transfers.txt allows less time than anyone needs for so far
        distance = None
    leg = Leg(
        origin=here,
        destination=there,
        departure=local(step.departure, here.timezone),
        arrival=local(step.arrival, there.timezone),
        duration=seconds,
        distance=distance,
        estimated=walk.is_estimate,
    )
    leg.exit, leg.entrance = entrances(query.gazetteer, query.walker.terrain, walk)
    if query.options.details:
        leg.stops = []
        leg.geometry, leg.steps = described(query.gazetteer, query.walker.terrain, walk, say)
    return leg


def ride_leg(timetable: Timetable, directory: Directory, ride: Ride, details: bool, stays_on: bool = False) -> Leg:
    """`stays_on` says that the rider remains on board after it."""
    trip = run_record(timetable, ride.run).trip
    calls, times = trip_calls(timetable, trip), run_times(timetable, ride.run, ride.day)
    run = describe_run(timetable, directory, ride.run, ride.day, times.departures.item(0))
    here, there = directory.stop(ride.origin.stop), directory.stop(ride.destination.stop)
    stop_pattern = timetable.trips.stop_pattern.item(trip)
    along = timetable.stop_patterns.metres_of(stop_pattern)
    start, end = along.item(ride.board), along.item(ride.alight)
    leg = Leg(
        **run_fields(run),
        direction=headsign(directory, timetable, trip, ride.board),
        origin=here,
        destination=there,
        departure=local(ride.departure, here.timezone),
        arrival=local(ride.arrival, there.timezone),
        duration=ride.arrival - ride.departure,
        distance=None if here.lat is None or there.lat is None else round(end - start),
        stay_seated=ride.stay_seated,
        stop_count=ride.alight - ride.board,
        pickup=None if ride.stay_seated else _ARRANGEMENTS.get(calls["pickup"].item(ride.board)),
        drop_off=None if stays_on else _ARRANGEMENTS.get(calls["drop_off"].item(ride.alight)),
        wheelchair=_wheelchair(timetable, trip, ride, stays_on),
    )
    if (scheduled := scheduled_times(timetable, ride.run)) is not None:
        leg.scheduled_origin = moved_from(directory, scheduled, ride.board)
        leg.scheduled_destination = moved_from(directory, scheduled, ride.alight)
        expected = times.day_start + scheduled["expected_departure"].item(ride.board)
        if expected > ride.departure:
            leg.expected_departure = local(expected, here.timezone)
        elif scheduled["predicted"].item(ride.board):
            planned = times.day_start + scheduled["departure"].item(ride.board)
            leg.scheduled_departure, leg.delay = local(planned, here.timezone), ride.departure - planned
        if scheduled["predicted"].item(ride.alight):
            planned = times.day_start + scheduled["arrival"].item(ride.alight)
            leg.scheduled_arrival, leg.arrival_delay = local(planned, there.timezone), ride.arrival - planned
    if timetable.live.alerts:
        leg.alerts = find_alerts(timetable.live.alerts, run, (here, there), leg.departure, leg.arrival)
    if details:
        leg.stops = run_calls(timetable, directory, ride.run, ride.day, range(ride.board + 1, ride.alight))
        shape = timetable.stop_patterns.shape.item(stop_pattern)
        if shape == NONE:
            stops = [here, *leg.stops, there]
            leg.geometry = [[stop.lon, stop.lat] for stop in stops if stop.lat is not None and stop.lon is not None]
        else:
            leg.geometry = _cut(timetable.stop_patterns.shapes[shape], directory.along_shape(shape), start, end)
    return leg


def _wheelchair(timetable: Timetable, trip: int, ride: Ride, stays_on: bool) -> Literal["yes", "no", "unknown"]:
    marks = {timetable.trips.wheelchair.item(trip)}
    if not ride.stay_seated:
        marks.add(timetable.stops.wheelchair.item(ride.origin.stop))
    if not stays_on:
        marks.add(timetable.stops.wheelchair.item(ride.destination.stop))
    if NOT_ACCESSIBLE in marks:
        return "no"
    return "yes" if marks == {ACCESSIBLE} else "unknown"


def _cut(shape: np.ndarray, along: np.ndarray, start: float, end: float) -> list[list[float]]:
    """`along` has the metres to each of the shape's points."""
    first, last = int(along.searchsorted(start, "right")), int(along.searchsorted(end))
    near = slice(max(min(first, last) - 1, 0), max(first, last) + 1)
    line = np.empty((max(last - first, 0) + 2, 2))
    for axis, degrees in zip((1, 0), shape[near].T, strict=True):
        line[0, axis], line[-1, axis] = np.interp((start, end), along[near], degrees)
    line[1:-1] = shape[first:last, ::-1]
    return line.round(6).tolist()
