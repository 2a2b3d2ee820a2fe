"""From a plan's numbers to the legs that a rider reads."""

import math
from datetime import date

import numpy as np

from planner.transit.clock import local
from planner.transit.journey import Journey, Leg, Stop
from planner.transit.places import Gazetteer
from planner.transit.plan import SEATED, Plan, Ride
from planner.transit.query import Query
from planner.transit.runs import direction, line_name, run_times, trip_calls
from planner.transit.timetable import Timetable
from planner.transit.walks import Walk, distances, shortest_walk, walk_seconds

_ARRANGEMENTS = {2: "phone_agency", 3: "tell_driver"}


def build_journey(query: Query, plan: Plan) -> Journey:
    stops, options, gazetteer = query.timetable.stops, query.options, query.gazetteer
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
    line, course = trips.line.item(trip), trip_calls(timetable, trip)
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
