"""From a plan's numbers to the legs that a rider reads."""

from collections.abc import Sequence

import numpy as np

from planner.base.clock import local
from planner.base.geo import metres_along
from planner.journeys.results import Call, Change, Journey, Leg, Stop
from planner.kernels.network import NOBODY, NONE
from planner.live.alerts import find_alerts
from planner.routing.plan import SEATED, WAITED_FOR, Plan, Ride, count_transfers
from planner.routing.query import Query
from planner.timetable.directory import Directory
from planner.timetable.runs import describe_run, direction, run_times, scheduled_times, timetabled, trip_calls
from planner.timetable.tables import Timetable
from planner.walking.walker import Walk, shortest_walk, walk

_ARRANGEMENTS = {2: "phone_agency", 3: "tell_driver"}


def build_journey(query: Query, plans: Sequence[Plan]) -> Journey:
    """`plans` are the parts between the places that it goes by."""
    legs: list[Leg] = []
    for plan in plans:
        part = _legs(query, plan)
        if legs and part:
            legs[-1].via = True
            across = walk(legs[-1].destination, part[0].origin, query.options)
            leaves = int(part[0].departure.timestamp())
            legs += _walk_leg(query, across, leaves - across.seconds(query.options), leaves)
        legs += part
    first = legs[0].origin if legs else query.origin.place
    last = legs[-1].destination if legs else query.destination.place
    return Journey(
        local(plans[0].departure, first.timezone), local(plans[-1].arrival, last.timezone), count_transfers(plans), legs
    )


def terminals(query: Query, plan: Plan) -> tuple[Stop, Stop]:
    """The very stops or points at which a plan starts and ends."""
    legs = _legs(query, plan)
    return (
        (legs[0].origin, legs[-1].destination)
        if legs
        else shortest_walk(plan.origin.spots, plan.destination.spots, query.options)[2:]
    )


def _legs(query: Query, plan: Plan) -> list[Leg]:
    options, legs = query.options, []
    at, time = plan.origin.spots, plan.departure
    needs = [None, *plan.changes, None]
    for ride, need, next_need in zip(plan.rides, needs, needs[1:], strict=False):
        leg = ride_leg(query.timetable, query.gazetteer, ride, options.details, need == SEATED, next_need == SEATED)
        leaves = int(leg.departure.timestamp())
        if need is None:
            legs += _walk_leg(query, shortest_walk(at, [leg.origin], options), time, leaves)
        elif need != SEATED:
            between = walk(at[0], leg.origin, options)
            # transfers.txt may allow less than our estimate.
            legs += _walk_leg(query, between, time, min(time + between.seconds(options), leaves))
            leg.change = Change(leaves - time - max(need, 0), timed=need == WAITED_FOR)
        legs.append(leg)
        at, time = [leg.destination], int(leg.arrival.timestamp())
    return legs + _walk_leg(query, shortest_walk(at, plan.destination.spots, options), time, plan.arrival)


def _walk_leg(query: Query, walk: Walk, start: int, end: int) -> list[Leg]:
    """None from a stop to itself."""
    here, there = walk.origin, walk.destination
    if here.stop_id is not None and here.stop_id == there.stop_id:
        return []
    leg = Leg(
        here,
        there,
        local(start, here.timezone),
        local(end, there.timezone),
        round(walk.metres) if walk.measured else None,
    )
    if query.options.details:
        leg.geometry = _straight([here, there])
    return [leg]


def ride_leg(
    timetable: Timetable, directory: Directory, ride: Ride, details: bool, seated: bool = False, stays: bool = False
) -> Leg:
    """`seated` and `stays` say that the rider is on board before it, and after it."""
    trips, stop_patterns = timetable.trips, timetable.stop_patterns
    trip = timetable.runs.item(ride.run)[0]
    calls, first = trip_calls(timetable, trip), stop_patterns.calls.first.item(trips.stop_pattern.item(trip))
    (board, _, _, pickup, _), (alight, _, _, _, drop_off) = calls.item(ride.board), calls.item(ride.alight)
    arrivals, departures, start = run_times(timetable, ride.run, ride.day)
    here, there = directory.stop(board), directory.stop(alight)
    used = [stop for stop, aboard in ((board, seated), (alight, stays)) if not aboard]
    marks = {trips.wheelchair.item(trip), *(timetable.stops.wheelchair.item(stop) for stop in used)}
    metres = stop_patterns.metres.item(first + ride.board), stop_patterns.metres.item(first + ride.alight)
    run = describe_run(timetable, directory, ride.run, ride.day, departures.item(0))
    leg = Leg(
        origin=here,
        destination=there,
        departure=local(start + departures.item(ride.board), here.timezone),
        arrival=local(start + arrivals.item(ride.alight), there.timezone),
        distance=None if here.lat is None or there.lat is None else round(metres[1] - metres[0]),
        run=run,
        direction=direction(timetable, trip, ride.board),
        stay_seated=seated,
        stop_count=ride.alight - ride.board,
        pickup=None if seated else _ARRANGEMENTS.get(pickup),
        drop_off=None if stays else _ARRANGEMENTS.get(drop_off),
        wheelchair="no" if 2 in marks else "yes" if marks == {1} else "unknown",
    )
    if (scheduled := scheduled_times(timetable, ride.run)) is not None:
        (_, leaves, known), (arrives, _, also_known) = scheduled[[ride.board, ride.alight]].tolist()
        leg.scheduled_departure = local(start + leaves, here.timezone) if known else None
        leg.scheduled_arrival = local(start + arrives, there.timezone) if also_known else None
    if timetable.live.alerts:
        leg.alerts = find_alerts(timetable.live.alerts, run, (here, there), leg.departure, leg.arrival)
    if details:
        leg.stops = run_calls(timetable, directory, ride.run, ride.day, range(ride.board + 1, ride.alight))
        shape = stop_patterns.shape.item(trips.stop_pattern.item(trip))
        stops = [here, *(call.stop for call in leg.stops), there]
        leg.geometry = _straight(stops) if shape == NONE else _cut(stop_patterns.shapes[shape], *metres)
    return leg


def run_calls(timetable: Timetable, directory: Directory, run: int, day: int, positions: range) -> list[Call]:
    stops = trip_calls(timetable, timetable.runs.item(run)[0])["stop"]
    arrivals, departures, start = run_times(timetable, run, day)
    scheduled, calls = scheduled_times(timetable, run), []
    for position in positions:
        stop = directory.stop(stops.item(position))
        arrival, departure = (local(start + times.item(position), stop.timezone) for times in (arrivals, departures))
        call = Call(stop, arrival, departure)
        if scheduled is not None:
            planned = [local(start + time, stop.timezone) for time in scheduled[position, :2].tolist()]
            like = timetabled(timetable, np.array([run])).item()
            if _is_closed(timetable, run, position) and not _is_closed(timetable, like, position):
                call = Call(stop, planned[0], planned[1], cancelled=True)
            elif scheduled[position, 2]:
                call.scheduled_arrival, call.scheduled_departure = planned
        calls.append(call)
    return calls


def _is_closed(timetable: Timetable, run: int, position: int) -> bool:
    network = timetable.forward
    *_, board, alight = network.calls.item(network.patterns["first_call"].item(timetable.runs.item(run)[1]) + position)
    return board == alight == NOBODY


def _straight(stops: Sequence[Stop]) -> list[list[float]]:
    return [[stop.lon, stop.lat] for stop in stops if stop.lat is not None and stop.lon is not None]


def _cut(shape: np.ndarray, start: float, end: float) -> list[list[float]]:
    along = metres_along(shape)
    marks = np.concatenate([[start], along[(along > start) & (along < end)], [end]])
    return np.stack([np.interp(marks, along, shape[:, axis]) for axis in (1, 0)], 1).round(6).tolist()
