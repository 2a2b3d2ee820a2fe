"""The parts of a result that take further searches: missed changes, other lines, and the day's last good journey.

Each search is made only if its answer will be shown.
"""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from planner.base.arrays import NEVER
from planner.base.clock import DAY_BEGINS, local, riders_day
from planner.kernels.transit.cost import COMFORTABLE, cost_of
from planner.kernels.transit.journey import COST_PASS
from planner.kernels.transit.runs import OTHER_RUN, RideWindow, fill_other_runs
from planner.places.gazetteer import End
from planner.routing.cursor import Cursor, ListPosition, ParetoFront
from planner.routing.pages import find_page
from planner.routing.plan import AnyRide, Plan, PlannedRide
from planner.routing.request import Request
from planner.routing.router import Router
from planner.timetable.runs import run_pattern, run_stops
from planner.timetable.tables import FORWARD

_LEAST_HOURS = 24  # after a missed change, another journey is looked for at least this far ahead
# The last good journey is mentioned only if the best journey, with the wait for it, takes this many seconds longer.
_LONG_DELAY = 3600
_HARDLY_SLOWER = 1800  # seconds beyond the quickest journey's duration, up to which a journey is good
_ROWS_BEFORE = 4  # the last good journey is looked for in this many rows before the asked time
_HOURS_BEFORE = 12  # those rows are looked for at least this far back


class _Miss(NamedTuple):
    """When and where a rider is left behind."""

    instant: int
    stop: int
    vias_passed: int


def missed_arrivals(router: Router, plans: Sequence[Plan]) -> list[dict[int, int]]:
    """For each plan, by the index of each leg that is entered by a change: the arrival of a rider who misses it.

    That rider is at the vehicle's stop a second after it has left, and takes the fastest way from there.
    """
    request, hours = router.request, max(router.options.within, _LEAST_HOURS)
    options = replace(router.options, max_transfers=None, within=hours, algorithm=None)
    if not options.bicycle_on_board:  # the vehicle that brought the rider to the first stop is no longer at hand
        options = replace(options, first="walk")

    def arrival(instant: int, stop: int, vias_passed: int) -> int | None:
        first, *further = *request.via[vias_passed:], request.destination
        part = Request(router.gazetteer.of_stop(stop), first, instant, FORWARD, options)
        part = part._replace(systems=request.systems, booked_at=request.booked_at)
        return _earliest_arrival(router, part, further)

    def misses(plan: Plan) -> dict[int, _Miss]:
        return {
            index: _Miss(leg.departure + 1, leg.origin.stop, bisect_right(plan.via_after, index))
            for index, leg in enumerate(plan.legs)
            if isinstance(leg, AnyRide) and leg.change
        }

    # Journeys often share a change. The earliest comes first, since its long-distance bounds serve the later ones.
    of_plans = [misses(plan) for plan in plans]
    found = {miss: arrival(*miss) for miss in sorted({miss for each in of_plans for miss in each.values()})}
    return [{index: end for index, miss in each.items() if (end := found[miss]) is not None} for each in of_plans]


def _earliest_arrival(router: Router, request: Request, further: list[End]) -> int | None:
    """The earliest arrival at the request's destination or, by way of it, at the last of the `further` places.

    Searching for one part after another is far quicker than one search with via places.
    """
    # The vehicle of `last` waits only for the part that ends at the destination.
    options = replace(request.options, last="walk") if further else request.options
    part = router.for_request(request._replace(options=options))
    direct = part.all_the_way.summary if part.all_the_way else None
    max_cost = cost_of(direct.end, 0) if direct else NEVER
    first = part.find(ParetoFront.starting(0), max_cost=max_cost, last_pass=COST_PASS) or direct
    if first is None:
        return None
    if not further:
        return request.instant + first.end
    plan, via = part.plan(first), request.destination
    here = via._replace(locations=[plan.legs[-1].destination]) if plan.legs else request.origin
    onward = request._replace(origin=here, destination=further[0], instant=plan.arrival, via=(via,))
    return _earliest_arrival(router, onward, further[1:])


def other_lines(router: Router, before: AnyRide | None, ride: PlannedRide, after: AnyRide | None) -> set[int]:
    """The other lines that the rider could take for this ride: between the same stops, with no tighter change.

    There are none if the ride is tied to its vehicle by a timed change or by staying seated, or if a via place lies at
    or along the ride.
    """
    changes = ([ride.change] if before else []) + ([after.change] if after else [])
    if ride.via_calls or not all(change and not change.timed for change in changes):
        return set()
    earliest, latest = ride.departure, ride.arrival
    if before and ride.change:
        earliest = min(earliest, before.arrival + ride.change.seconds + COMFORTABLE)
    if after and after.change:
        latest = max(latest, after.departure - after.change.seconds - COMFORTABLE)
    timetable, instant = router.timetable, router.request.instant
    network, first_call = timetable.forward, run_pattern(timetable, ride.run).first_call
    origin, destination = (
        network.calls["boarding_point"].item(first_call + each) for each in (ride.board, ride.alight)
    )
    found = np.empty(network.first_boarding.item(origin + 1) - network.first_boarding.item(origin), OTHER_RUN)
    count = fill_other_runs(
        network, router.rules, RideWindow(origin, destination, earliest - instant, latest - instant), found
    )
    lines = set()
    for run, board, alight in found[:count].tolist():
        line = run_pattern(timetable, run).line
        if line != ride.line:
            stops = run_stops(timetable, run)  # the stops of a stop group may share a boarding point
            if (stops.item(board), stops.item(alight)) == (ride.origin.stop, ride.destination.stop):
                lines.add(line)
    return lines


def last_good_journey(router: Router, plans: Sequence[Plan]) -> Plan | None:
    """The day's last good journey, if it left before the asked time; else None. `plans` are the first page's.

    A journey is *good* if it takes at most `_HARDLY_SLOWER` longer than the quickest.
    """
    request, timezone = router.request, router.request.origin.place.timezone
    best = next((plan for plan in plans if plan.all_rides), plans[0])
    asked = local(request.instant, timezone)
    is_overnight = asked.time() < DAY_BEGINS or local(best.arrival, timezone).date() > asked.date()
    if not is_overnight or best.summary.end < best.summary.found.least_time + _LONG_DELAY:
        return None
    options = replace(router.options, count=_ROWS_BEFORE, within=max(_HOURS_BEFORE, best.summary.end / 3600))
    cursor = Cursor(request.instant, request.direction, ListPosition(ParetoFront.starting(0)), is_onward=False)
    rows = [*find_page(router.for_request(request._replace(options=options, cursor=cursor))).plans, *plans]
    quickest = min(rows, key=lambda plan: plan.summary.duration)
    good = [
        plan
        for plan in rows
        if plan.summary.duration <= quickest.summary.duration + _HARDLY_SLOWER
        and plan.all_rides
        and riders_day(plan.departure, timezone) == riders_day(request.instant, timezone)
    ]
    last = max(good, key=lambda plan: plan.departure, default=None)
    if last is None or last.departure >= request.instant or not quickest.all_rides:
        return None
    return last if best.summary.end >= last.summary.duration + _LONG_DELAY else None
