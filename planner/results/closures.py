"""What a rider is told about closures: advice on those that changed a journey, and notices on a board."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import datetime
from typing import NamedTuple

import numpy as np

from planner.base.arrays import NONE
from planner.base.clock import DAY_SECONDS, local
from planner.base.messages import Message, first_few, message, say
from planner.base.spelling import natural
from planner.places.ends import End
from planner.results.board import ClosureNotice
from planner.results.stop_events import ClosedCall
from planner.routing.pages import find_page
from planner.routing.plan import AnyRide, Plan
from planner.routing.router import Router
from planner.timetable.directory import Directory
from planner.timetable.live.alerts import Period, translated_alert
from planner.timetable.live.closed import without_closures
from planner.timetable.live.closures import (
    NO_ALIGHTING,
    NO_BOARDING,
    NO_VEHICLE,
    Closure,
    RunCalls,
    closed_stops,
)
from planner.timetable.tables import Timetable

_LONGEST_DATED = 366 * DAY_SECONDS  # an end that is further away than this means "until further notice"
_MOST_NAMED_LINES = 12


def avoided_closures(router: Router) -> list[Message]:
    """Advice on the closures that changed the answer. They are found by searching again with nothing closed."""
    request = router.request
    if request.cursor or not router.timetable.live.closures:
        return []
    closures = _closures_between(router.timetable, request.instant - request.limit, request.instant + request.limit)
    if not closures:
        return []
    open_router = Router(without_closures(router.timetable), router.gazetteer, request, router.effort)
    all_advice: list[Message] = []
    for plan in find_page(open_router).plans:
        for closure, ride in _blocking_closures(open_router, plan, closures):
            if (advice := _advice(router, closure, ride)) not in all_advice:
                all_advice.append(advice)
    return all_advice


def _blocking_closures(router: Router, plan: Plan, closures: list[Closure]) -> Iterator[tuple[Closure, AnyRide]]:
    """Each closure that keeps the rider from starting or ending one of the plan's rides, with that ride."""
    for ride, following in zip(plan.rides, [*plan.rides[1:], None], strict=False):
        relevant = [closure for closure in closures if _may_affect(ride, closure)]
        if not relevant:
            continue
        calls = RunCalls(router.timetable, np.array([ride.run]))
        to_board = NO_VEHICLE if ride.stay_seated else NO_BOARDING
        to_alight = NO_VEHICLE if following and following.stay_seated else NO_ALIGHTING
        for closure in relevant:
            ((marks,),) = calls.closed_by([closure], [ride.day])
            if marks[ride.board] & to_board or marks[ride.alight] & to_alight:
                yield closure, ride
    for on_demand in plan.on_demand_rides:
        for closure in closures:
            is_then = closure.period_between(on_demand.departure, on_demand.arrival) is not None
            if is_then and not closure.names_runs and _may_affect(on_demand, closure):
                yield closure, on_demand


def _may_affect(ride: AnyRide, closure: Closure) -> bool:
    ends = ride.origin.stop, ride.origin.station, ride.destination.stop, ride.destination.station
    return closure.stop in (None, *ends) and (closure.lines is None or ride.line in closure.lines)


def _advice(router: Router, closure: Closure, ride: AnyRide) -> Message:
    directory = router.gazetteer
    if closure.names_runs and closure.stop is None:
        line, boarded = directory.line(ride.line).name, directory.stop(ride.origin.stop)
        return message("avoided_run", line=line, stop=boarded.name, time=local(ride.departure, boarded.timezone))
    what = _what_is_closed(directory, [closure], {ride.line})
    period = closure.period_between(ride.departure, ride.arrival)
    if period is None or not _has_known_end(closure, period, router.request.instant):
        return message("avoided", what=what)
    boarded = router.request.origin.place if ride.origin.is_point else directory.stop(ride.origin.stop)
    return message("avoided_until", what=what, time=local(period.end, boarded.timezone))


class _ShownPeriod(NamedTuple):
    """A period as a `ClosureNotice` shows it."""

    start: datetime | None
    end: datetime | None


def closure_notices(
    timetable: Timetable,
    directory: Directory,
    place: End,
    closed_calls: Collection[ClosedCall],
    first: int,
    last: int,
) -> list[ClosureNotice]:
    """The notices for a page of a board that spans the instants `first` to `last`.

    They explain the `closed_calls`, for which the board has no rows.
    """
    by_period: dict[_ShownPeriod, list[Closure]] = defaultdict(list)
    for closure in _closures_between(timetable, first, last) if closed_calls else ():
        period = closure.period_between(first, last)
        if period and not closure.names_runs and _closed_lines(timetable, [closure], closed_calls):
            start = local(period.start, place.place.timezone) if period.start > first else None
            end = local(period.end, place.place.timezone) if _has_known_end(closure, period, first) else None
            by_period[_ShownPeriod(start, end)].append(closure)
    notices = []
    for when, closures in by_period.items():
        for what, alike in _by_subject(timetable, directory, place, closures, closed_calls):
            alerts = dict.fromkeys(translated_alert(closure.alert) for closure in alike)
            text = say(_closed_message(what, when))
            notices.append(ClosureNotice(text, when.start, when.end, [alert for alert in alerts if alert.header]))
    return notices


def _by_subject(
    timetable: Timetable,
    directory: Directory,
    place: End,
    closures: list[Closure],
    closed_calls: Collection[ClosedCall],
) -> Iterator[tuple[Message, list[Closure]]]:
    """Group the closures of one period by the subject of their notice: the whole place, one stop, or some lines."""
    served = [stop for stop in place.platforms if directory.line_counts[stop]]
    if served and all(_is_closed_for_all_lines(timetable, closures, stop) for stop in served):
        yield message("closed_stop", stop=place.place.name), closures
        return
    groups: dict[object, list[Closure]] = defaultdict(list)
    for closure in closures:
        if closure.stop is None and closure.service != "line":  # each mode or agency gets its own sentence
            groups[closure.service, tuple(closure.lines or ())].append(closure)
        else:
            groups[closure.stop, closure.direction].append(closure)
    for alike in groups.values():
        yield _what_is_closed(directory, alike, _closed_lines(timetable, alike, closed_calls)), alike


def _closed_message(what: Message, period: _ShownPeriod) -> Message:
    if period.start and period.end:
        return message("closed_between", what=what, start=period.start, end=period.end)
    if period.start:
        return message("closed_from", what=what, start=period.start)
    return message("closed_until", what=what, end=period.end) if period.end else message("closed", what=what)


def _closed_lines(timetable: Timetable, closures: list[Closure], closed_calls: Collection[ClosedCall]) -> set[int]:
    """The lines of the `closed_calls` to which any of these closures applies."""
    return {
        call.line
        for closure in closures
        for call in closed_calls
        if (closure.lines is None or call.line in closure.lines)
        and (closure.direction is None or call.direction in (closure.direction, NONE))
        and (closure.stop is None or call.stop in closed_stops(timetable, closure))
    }


def _is_closed_for_all_lines(timetable: Timetable, closures: list[Closure], platform: int) -> bool:
    """Whether these closures together close the platform for every line that calls there."""
    open_lines = timetable.stops.lines_at([platform])
    for closure in closures:
        is_for_all_runs = not closure.names_runs and closure.direction is None
        if is_for_all_runs and closure.stop is not None and platform in closed_stops(timetable, closure):
            if closure.lines is None:
                return True
            open_lines.difference_update(closure.lines)
    return not open_lines


def _what_is_closed(directory: Directory, alike: list[Closure], lines: set[int]) -> Message:
    """The subject of a sentence about closures that differ only in their lines. It names only the given `lines`."""
    closure, timetable = alike[0], directory.timetable
    if closure.stop is None and closure.service == "mode":
        return message("closed_mode", mode=directory.line(min(lines)).mode)
    if closure.stop is None and closure.service == "agency":
        return message("closed_agency", agency=directory.line(min(lines)).agency.name)
    names = sorted({directory.line(line).name for line in lines}, key=natural)
    listed: str | Message = ", ".join(first_few(names, _MOST_NAMED_LINES))
    if closure.direction is not None:
        listed = message("in_one_direction", lines=listed)
    if closure.stop is None:
        return message("closed_line", line=listed) if len(names) == 1 else message("closed_lines", lines=listed)
    stop = directory.stop(closure.stop)
    name: str | Message = f"{stop.name} ({stop.code})" if stop.code else stop.name
    if stop.platform:
        name = message("platform_of", stop=stop.name, platform=stop.platform)
    if all(_is_closed_for_all_lines(timetable, alike, each) for each in closed_stops(timetable, closure).tolist()):
        return message("closed_stop", stop=name)
    if len(names) == 1:
        return message("closed_line_at_stop", stop=name, line=listed)
    return message("closed_lines_at_stop", stop=name, lines=listed)


def _closures_between(timetable: Timetable, first: int, last: int) -> list[Closure]:
    closures = (Closure(*fields) for fields in timetable.live.closures)
    return [closure for closure in closures if closure.period_between(first, last)]


def _has_known_end(closure: Closure, period: Period, asked: int) -> bool:
    return closure.is_dated and ends_in_sight(period, asked)


def ends_in_sight(period: Period, asked: int) -> bool:
    """Whether the period's end is near enough to tell a rider."""
    return period.end <= asked + _LONGEST_DATED
