"""From a plan's numbers to the legs that a rider reads."""

import math
from datetime import date

import numpy as np

from planner.transit.calendar import day_start
from planner.transit.clock import local
from planner.transit.journey import Journey, Leg, Stop
from planner.transit.places import Gazetteer
from planner.transit.plan import SEATED, Plan, Ride
from planner.transit.query import Query
from planner.transit.timetable import Timetable
from planner.transit.walks import Walk, distances, shortest_walk, walk_seconds

_ARRANGEMENTS = {2: "phone_agency", 3: "tell_driver"}


def line_name(timetable: Timetable, line: int) -> str:
    lines = timetable.lines
    return lines.short_name[line] or lines.long_name[line] or lines.id[line]


def direction(timetable: Timetable, trip: int, position: int = 0) -> str:
    """The headsign at a call, else the trip's, else the name of its last stop."""
    course = timetable.courses[timetable.trips.course.item(trip)]
    headsign = timetable.headsigns[course["headsign"].item(position)] or timetable.trips.headsign[trip]
    return headsign or timetable.stops.name[course["stop"].item(-1)]


def run_times(timetable: Timetable, run: int, day: int) -> tuple[np.ndarray, np.ndarray, int]:
    """A run's arrivals and departures, and the instant from which they count."""
    net = timetable.forward
    first, _, calls, first_run, runs, _, _, zone, _ = net.patterns.item(timetable.runs.item(run)[1])
    index = run - first_run
    arrivals = net.arrivals[first + index * calls : first + (index + 1) * calls]
    departures = net.departures[first + index : first + calls * runs : runs]
    return arrivals, departures, day_start(day, timetable.calendar.zones[zone])


def build_journey(query: Query, gazetteer: Gazetteer, plan: Plan) -> Journey:
    stops, options = query.timetable.stops, query.options
    legs: list[Leg] = []

    def add_walk(walk: Walk | None, start: int, end: int) -> None:
        assert walk, "the search walks only between near stops"
        if walk.origin != walk.destination:
            here, there = gazetteer.stop(walk.origin), gazetteer.stop(walk.destination)
            metres = None if math.isnan(walk.metres) else round(walk.metres)
            legs.append(Leg("walk", here, there, local(start, here.zone), local(end, there.zone), metres))

    at, time = query.origin.platforms, plan.departure
    for index, ride in enumerate(plan.rides):
        seated = index > 0 and plan.changes[index - 1] == SEATED
        stays = index < len(plan.changes) and plan.changes[index] == SEATED
        leg, board, alight = _ride_leg(query.timetable, gazetteer, ride, seated, stays)
        leaves = int(leg.departure.timestamp())
        if index == 0:
            add_walk(shortest_walk(stops, at, np.array([board]), options), time, leaves)
        elif not seated and at[0] != board:
            metres = distances(stops, at, np.array([board])).item()
            walk = Walk(at.item(), board, metres, walk_seconds(metres, options))
            add_walk(walk, time, min(time + walk.seconds, leaves))  # transfers.txt may allow less than our estimate
        legs.append(leg)
        at, time = np.array([alight]), int(leg.arrival.timestamp())
    add_walk(shortest_walk(stops, at, query.destination.platforms, options), time, plan.arrival)
    first: Stop = legs[0].origin if legs else query.origin.place
    last: Stop = legs[-1].destination if legs else query.destination.place
    return Journey(local(plan.departure, first.zone), local(plan.arrival, last.zone), plan.transfers, legs)


def _ride_leg(
    timetable: Timetable, gazetteer: Gazetteer, ride: Ride, seated: bool, stays: bool
) -> tuple[Leg, int, int]:
    """The leg, and its two stops."""
    trips = timetable.trips
    trip, _, headway = timetable.runs.item(ride.run)
    line, course = trips.line.item(trip), timetable.courses[trips.course.item(trip)]
    (board, _, _, pickup, _), (alight, _, _, _, drop_off) = course.item(ride.board), course.item(ride.alight)
    arrivals, departures, start = run_times(timetable, ride.run, ride.day)
    here, there = gazetteer.stop(board), gazetteer.stop(alight)
    used = [stop for stop, aboard in ((board, seated), (alight, stays)) if not aboard]
    marks = {trips.wheelchair.item(trip), *(timetable.stops.wheelchair.item(stop) for stop in used)}
    leg = Leg(
        mode=timetable.lines.mode[line],
        origin=here,
        destination=there,
        departure=local(start + departures.item(ride.board), here.zone),
        arrival=local(start + arrivals.item(ride.alight), there.zone),
        line=line_name(timetable, line),
        direction=direction(timetable, trip, ride.board),
        trip_id=trips.id[trip],
        service_date=date.fromordinal(ride.day),
        stay_seated=seated,
        stop_count=ride.alight - ride.board,
        headway=headway or None,
        pickup=None if seated else _ARRANGEMENTS.get(pickup),
        drop_off=None if stays else _ARRANGEMENTS.get(drop_off),
        wheelchair="no" if 2 in marks else "yes" if marks == {1} else "unknown",
    )
    return leg, board, alight
