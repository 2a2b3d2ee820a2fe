"""What it costs to miss a change."""

from planner.routing.passes import earliest_arrival
from planner.routing.plan import Plan, Ride
from planner.routing.query import Query
from planner.routing.via import via_journeys

_LEAST_HOURS = 24  # to look ahead for another way


def missed_arrivals(query: Query, plan: Plan) -> dict[int, int]:
    """By the index of each leg that is entered by a change, the arrival of a rider who misses it, if there is one.

    That rider is at the vehicle's stop a second after it has left, and takes the fastest way from there.
    """
    arrivals = {}
    for index, leg in enumerate(plan.legs):
        if not (isinstance(leg, Ride) and leg.change):
            continue
        via_ahead = [end for end, legs_before in zip(query.via, plan.via_after, strict=True) if legs_before > index]
        ends = [query.gazetteer.of_stop(leg.origin.stop), *via_ahead, query.destination]
        later = query.setting_out(ends, leg.departure + 1, max(query.options.within, _LEAST_HOURS))
        if (arrival := _earliest_arrival(later)) is not None:
            arrivals[index] = later.instant + arrival
    return arrivals


def _earliest_arrival(query: Query) -> int | None:
    if query.via:
        found = next(via_journeys(query, 0), None)
        return found.plan.arrival - query.instant if found else None
    on_foot = query.walk_alone.seconds if query.walk_alone else None
    by_vehicle = earliest_arrival(query, query.limit if on_foot is None else on_foot)
    return on_foot if by_vehicle is None else by_vehicle
