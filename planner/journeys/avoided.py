"""The closures that changed an answer, found by asking again without them."""

from collections.abc import Iterator

import numpy as np

from planner.base.clock import local
from planner.base.days import DAY_SECONDS
from planner.base.messages import Message, message
from planner.live.closed import without_closures
from planner.live.closures import NO_ALIGHTING, NO_BOARDING, NO_VEHICLE, Closure, RunCalls
from planner.routing.pages import find_page
from planner.routing.plan import Plan, Ride
from planner.routing.query import Query

_LONGEST_DATED = 366 * DAY_SECONDS  # beyond which an end only stands for "until further notice"


def avoided_closures(query: Query) -> list[Message]:
    closures = [Closure(*fields) for fields in query.timetable.live.closures]
    earliest, latest = query.instant - query.limit, query.instant + query.limit
    closures = [each for each in closures if any(start <= latest and earliest < end for start, end in each.periods)]
    if not closures or query.cursor:
        return []
    ends, timetable = query.ends, without_closures(query.timetable)
    unhindered = Query(timetable, query.gazetteer, ends, query.instant, query.direction, query.options, query.effort)
    said: list[Message] = []
    for plan in find_page(unhindered).plans:
        for closure, ride in _in_the_way(unhindered, plan, closures):
            if (advice := _advice(query, closure, ride)) not in said:
                said.append(advice)
    return said


def _in_the_way(query: Query, plan: Plan, closures: list[Closure]) -> Iterator[tuple[Closure, Ride]]:
    for ride, following in zip(plan.rides, [*plan.rides[1:], None], strict=False):
        near = [closure for closure in closures if _may_bear_on(ride, closure)]
        if not near:
            continue
        calls = RunCalls(query.timetable, np.array([ride.run]))
        to_board = NO_VEHICLE if ride.stay_seated else NO_BOARDING
        to_alight = NO_VEHICLE if following and following.stay_seated else NO_ALIGHTING
        for closure in near:
            ((marks,),) = calls.closed_by([closure], [ride.day])
            if marks[ride.board] & to_board or marks[ride.alight] & to_alight:
                yield closure, ride


def _may_bear_on(ride: Ride, closure: Closure) -> bool:
    ends = ride.origin.stop, ride.origin.station, ride.destination.stop, ride.destination.station
    return closure.stop in (None, *ends) and (closure.lines is None or ride.line in closure.lines)


def _advice(query: Query, closure: Closure, ride: Ride) -> Message:
    line, boarded = query.gazetteer.line(ride.line).name, query.gazetteer.stop(ride.origin.stop)
    if closure.stop is not None:
        stop = query.gazetteer.stop(closure.stop)
        name = message("platform_of", stop=stop.name, platform=stop.platform) if stop.platform else stop.name
        if closure.lines is None and not closure.names_runs:
            what = message("closed_stop", stop=name)
        else:
            what = message("closed_line_at_stop", stop=name, line=line)
    elif closure.names_runs:
        return message("avoided_run", line=line, stop=boarded.name, time=local(ride.departure, boarded.timezone))
    elif closure.service == "mode":
        what = message("closed_mode", mode=query.gazetteer.line(ride.line).mode)
    elif closure.service == "agency":
        what = message("closed_agency", agency=query.gazetteer.line(ride.line).agency.name)
    else:
        what = message("closed_line", line=line)
    until = ride.departure
    for start, end in sorted(map(tuple, closure.periods)):
        if start <= max(until, ride.arrival):
            until = max(until, end)
    if not closure.is_dated or until <= ride.departure or until > query.instant + _LONGEST_DATED:
        return message("avoided", what=what)
    return message("avoided_until", what=what, time=local(until, boarded.timezone))
