"""From a plan's numbers to the legs that a rider reads."""

from collections.abc import Mapping
from typing import Literal

import numpy as np

from planner.base.arrays import NONE
from planner.base.clock import local
from planner.base.messages import Say, message
from planner.base.names import natural
from planner.results.calls import moved_from, run_calls, run_fields
from planner.results.journey import Journey
from planner.results.leg import Change, Leg
from planner.results.walks import described, entrances
from planner.routing.extras import other_lines
from planner.routing.plan import OnFoot, Plan, Ride
from planner.routing.router import Router
from planner.streets.profile import TOP_SPEED
from planner.timetable.access import ACCESSIBLE, NOT_ACCESSIBLE
from planner.timetable.directory import Directory
from planner.timetable.live.alerts import find_alerts
from planner.timetable.runs import describe_run, headsign, run_record, run_stops, run_times, scheduled_times, trip_calls
from planner.timetable.tables import Timetable

_ARRANGEMENTS: dict[int, Literal["phone_agency", "tell_driver"]] = {2: "phone_agency", 3: "tell_driver"}


def build_journey(router: Router, plan: Plan, missed_arrivals: Mapping[int, int], say: Say) -> Journey:
    """`missed_arrivals` are by the index of the leg."""
    directory, request = router.gazetteer, router.request
    legs: list[Leg] = []
    rides = [None, *plan.rides, None]
    neighbours = zip(rides, rides[2:], strict=False)
    for index, step in enumerate(plan.legs):
        if isinstance(step, OnFoot):
            leg = walk_leg(router, step, say)
        else:
            before, after = next(neighbours)
            leg = ride_leg(router.timetable, directory, step, router.options.details, bool(after and after.stay_seated))
            if before and step.change:
                leg.change = Change(_spare(before, plan.legs[index - 1], step, step.change.seconds), step.change.timed)
                if index in missed_arrivals:
                    leg.change.missed_arrival = local(missed_arrivals[index], request.destination.place.timezone)
            if router.options.prefers_best and (lines := other_lines(router, before, step, after)):
                leg.other_lines = _line_names(directory, step, lines, say)
            leg.via_stops = [
                directory.stop(run_stops(router.timetable, step.run).item(each)) for each in step.via_calls
            ]
        leg.via = bool(leg.via_stops) or (index + 1 < len(plan.legs) and index + 1 in plan.via_after)
        legs.append(leg)
    first = legs[0].origin if legs else request.origin.place
    last = legs[-1].destination if legs else request.destination.place
    departure, arrival = local(plan.departure, first.timezone), local(plan.arrival, last.timezone)
    return Journey(departure, arrival, plan.arrival - plan.departure, plan.candidate.transfers, legs)


def _spare(before: Ride, last_leg: Ride | OnFoot, ride: Ride, needs: int) -> int:
    """transfers.txt may ask for less time than the walk takes, but nobody has more to spare than they wait."""
    return ride.departure - max(before.arrival + needs, last_leg.arrival)


def _line_names(directory: Directory, ride: Ride, lines: set[int], say: Say) -> list[str]:
    """One of another mode is named as such: a tram or a trolleybus may have the number of a bus."""
    own, names = directory.line(ride.line), set()
    for line in map(directory.line, lines):
        if (line.mode, line.submode) == (own.mode, own.submode):
            names.add(line.name)
        else:
            names.add(say(message("line_of_mode", mode=line.submode or line.mode, line=line.name)))
    return sorted(names - {own.name}, key=natural)


def walk_leg(router: Router, step: OnFoot, say: Say) -> Leg:
    walk = step.walk
    here, there = router.place_at(walk.origin), router.place_at(walk.destination)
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
    leg.exit, leg.entrance = entrances(router.gazetteer, router.walks.walker.terrain, walk)
    if router.options.details:
        leg.stops = []
        leg.geometry, leg.steps = described(router.gazetteer, router.walks.walker.terrain, walk, say)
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
