"""What it costs to miss a change."""

from dataclasses import replace

from planner.routing.pages import find_page
from planner.routing.plan import Plan, Ride
from planner.routing.query import Query
from planner.timetable.direction import FORWARD

_LEAST_HOURS = 24  # to look ahead for another way


def missed_arrivals(query: Query, plan: Plan) -> dict[int, int]:
    """By the index of each leg that is entered by a change, the arrival of a rider who misses it, if there is one.

    That rider is at the vehicle's stop a second after it has left, and takes the fastest way from there.
    """
    within = max(query.options.within, _LEAST_HOURS)
    options = replace(query.options.for_one_journey(), max_transfers=None, within=within)
    arrivals = {}
    for index, leg in enumerate(plan.legs):
        if not (isinstance(leg, Ride) and leg.change):
            continue
        via_ahead = [end for end, legs_before in zip(query.via, plan.via_after, strict=True) if legs_before > index]
        ends = [query.gazetteer.of_stop(leg.origin.stop), *via_ahead, query.destination]
        later = Query(query.timetable, query.gazetteer, ends, leg.departure + 1, FORWARD, options, query.effort)
        for other in find_page(later).plans:
            arrivals[index] = other.arrival
    return arrivals
