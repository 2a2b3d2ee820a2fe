"""What it costs to miss a change."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from planner.routing.passes import earliest_arrival
from planner.routing.plan import Plan, Ride
from planner.routing.query import Query
from planner.routing.via import first_to_end
from planner.timetable.direction import FORWARD

_LEAST_HOURS = 24  # to look ahead for another way


def missed_arrivals(query: Query, plans: Sequence[Plan]) -> list[dict[int, int]]:
    """For each plan, by the index of each leg that is entered by a change: the arrival of a rider who misses it.

    That rider is at the vehicle's stop a second after it has left, and takes the fastest way from there.
    """
    changes = [ride.departure for plan in plans for ride in plan.rides if ride.change]
    if not changes:
        return [{} for _ in plans]
    hours, first = max(query.options.within, _LEAST_HOURS), min(changes)
    later = _setting_out(query, first, hours + (max(changes) - first) / 3600 + 1)

    @cache  # options often share a change
    def arrival(stop: int, instant: int, vias_passed: int) -> int | None:
        onward = later.starting_from(query.gazetteer.of_stop(stop), query.via[vias_passed:])
        time = _earliest_arrival(onward.ending_by(instant - first + round(hours * 3600)), instant - first)
        return None if time is None else first + time

    def of_plan(plan: Plan) -> dict[int, int]:
        found = {
            index: arrival(leg.origin.stop, leg.departure + 1, bisect_right(plan.via_after, index))
            for index, leg in enumerate(plan.legs)
            if isinstance(leg, Ride) and leg.change
        }
        return {index: instant for index, instant in found.items() if instant is not None}

    return [of_plan(plan) for plan in plans]


def _setting_out(query: Query, instant: int, hours: float) -> Query:
    """For the same rider leaving at another time, with any number of transfers."""
    options = replace(query.options, via=(), max_transfers=None, within=hours, count=1, cursor=None, algorithm=None)
    return query.under(options, instant, FORWARD)


def _earliest_arrival(query: Query, start: int) -> int | None:
    if query.via:
        found = first_to_end(query, start)
        return found.arrival - query.instant if found else None
    on_foot = start + query.walk_alone.seconds if query.walk_alone else None
    by_vehicle = earliest_arrival(query, start, query.limit if on_foot is None else on_foot)
    return on_foot if by_vehicle is None else by_vehicle
