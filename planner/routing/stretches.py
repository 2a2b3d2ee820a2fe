"""What folds under one option: the lines that share its stretches, and its later departures."""

from collections.abc import Callable

import numpy as np

from planner.kernels.network import NONE
from planner.kernels.stretches import Stretch, mark_lines
from planner.routing.burden import SECOND, burden
from planner.routing.narrowing import only_at, only_by, only_lines
from planner.routing.plan import Plan, Ride
from planner.routing.query import Query
from planner.timetable.runs import run_stops
from planner.walking.estimates import are_together
from planner.walking.locations import Location

LATER_DEPARTURES = 2  # of one option
LOOK_AHEAD = 2 * 3600  # seconds, for those
_SOON = 30 * 60  # within which another line must leave, to share a stretch
_SLOWER_BY_SHARE, _SLOWER_BY_SECONDS = 0.1, 120  # that it may be

# The best journey by vehicle, given a query, the earliest start and the most burden.
FindRide = Callable[[Query, int, int], Plan | None]


def with_shared_lines(query: Query, plan: Plan) -> Plan:
    """Each ride gets the lines that would do as well. One that the rider stays on from or into has only its own."""
    legs = list(plan.legs)
    for index, (leg, following) in enumerate(zip(legs, [*legs[1:], None], strict=False)):
        if isinstance(leg, Ride):
            is_joined = leg.stay_seated or (isinstance(following, Ride) and following.stay_seated)
            others = () if is_joined else _sharing(query, leg)
            legs[index] = leg._replace(lines=frozenset([leg.line, *others]))
    return plan._replace(legs=legs)


def _sharing(query: Query, ride: Ride) -> list[int]:
    """They also call at the via places that it passes."""
    timetable, seconds = query.timetable, ride.arrival - ride.departure
    start, end = query.direction.ordered([ride.origin.stop, ride.destination.stop])
    leaves = query.direction.time(ride.departure if query.direction.is_forward else ride.arrival, query.instant)
    longest = round(seconds * (1 + _SLOWER_BY_SHARE)) + _SLOWER_BY_SECONDS
    berth = timetable.stops.berth

    def lines_to(stop: int) -> np.ndarray:
        return lines_of(query, Stretch(berth.item(start), berth.item(stop), leaves, leaves + _SOON, longest))

    marks = lines_to(end)
    for position in ride.via_calls:
        marks &= lines_to(run_stops(timetable, ride.run).item(position))
    return marks.nonzero()[0].tolist()


def lines_of(query: Query, stretch: Stretch) -> np.ndarray:
    """Per line: whether it serves the stretch."""
    marks = np.zeros(len(query.timetable.lines.id), bool)
    mark_lines(query.ahead, stretch, marks)
    return marks


def with_later_departures(query: Query, plan: Plan, find_ride: FindRide) -> Plan:
    """With `arrive_by` they are earlier, since that is how its search runs."""
    rides = plan.rides
    if not rides:
        return plan
    stops = [stop for ride in rides for end in (ride.origin, ride.destination) for stop in _beside(query, end)]
    same = only_at(only_lines(query, {line for ride in rides for line in ride.lines}), stops)
    same = only_by(same, _berths_beside(query, rides[0].origin), _berths_beside(query, rides[-1].destination))
    most = burden(query, plan) + LOOK_AHEAD * SECOND
    found: list[Plan] = []
    start, end = query.span(plan)
    while len(found) < LATER_DEPARTURES and (later := find_ride(same, start + 1, most)):
        if not _is_same_way(plan, later):
            break
        span = query.span(later)
        if span.end > end:  # else it only cuts the same connection finer
            found.append(later)
        start, end = span.start, max(end, span.end)
    return plan._replace(also=tuple(found))


def _beside(query: Query, location: Location) -> list[int]:
    """The stop, and the others of its station."""
    if location.station == NONE:
        return [location.stop]
    return [location.stop, *query.timetable.stops.platforms[location.station].tolist()]


def _berths_beside(query: Query, location: Location) -> list[int]:
    return query.timetable.stops.berth[_beside(query, location)].tolist()


def _is_same_way(plan: Plan, other: Plan) -> bool:
    rides, others = plan.rides, other.rides
    return len(rides) == len(others) and all(
        later.line in ride.lines and are_together(ride.origin, later.origin)
        for ride, later in zip(rides, others, strict=True)
    )
