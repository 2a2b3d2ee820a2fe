"""The one planning function behind the library, the command line and HTTP."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

from planner.errors import LimitError
from planner.options import MOST_VIA, Options
from planner.terminal import day_text, distance_text, duration_text
from planner.transit.clock import asked_instant, checked_instant, local
from planner.transit.journey import DirectWalk, Journey, Result
from planner.transit.legs import build_journey
from planner.transit.pages import find_page
from planner.transit.places import Gazetteer, Place
from planner.transit.query import Effort, Query
from planner.transit.reasons import find_reason
from planner.transit.stairs import Cursor
from planner.transit.timetable import Timetable

LONGEST_DIRECT_WALK = 2000  # metres


def make_query(
    timetable_at: Callable[[int], Timetable],
    gazetteer: Gazetteer,
    origin: Place,
    destination: Place,
    options: Options,
    seconds: float,
) -> Query:
    start, end, via = gazetteer.resolve(origin), gazetteer.resolve(destination), gazetteer.resolve_list(options.via)
    if len(via) > MOST_VIA:
        raise LimitError(f"via may list at most {MOST_VIA} places, not {len(via)}.")
    sign = 1 if options.arrive_by is None else -1
    if options.cursor:
        instant = checked_instant(Cursor.parse(options.cursor).instant)
    else:
        instant = asked_instant(options, (start if sign > 0 else end).place.zone)
    return Query(timetable_at(instant), gazetteer, [start, *via, end], instant, sign, options, Effort(seconds))


def route(query: Query, notes: list[str], missed: bool = True) -> Result:
    """Without `missed`, details leave out what a missed change costs."""
    options, departing = query.options, query.ahead.sign > 0
    page = find_page(query, Cursor.parse(options.cursor) if options.cursor else None)
    journeys, expanded = [build_journey(query, plans) for plans in page.journeys], query.effort.expanded
    if options.details and missed:
        for journey in journeys:
            _add_missed_arrivals(query, journey)
    time = local(query.instant, (query.origin if departing else query.destination).place.zone)
    walk = _direct_walk(query)
    return Result(
        origin=query.origin.place,
        destination=query.destination.place,
        time=time,
        arrive_by=not departing,
        wheelchair=options.wheelchair,
        journeys=journeys,
        reason=None if journeys else find_reason(query, time),
        walk=walk,
        advice=_advice(journeys[0], time, walk, departing) if journeys and not options.cursor else [],
        earlier=page.earlier,
        later=page.later,
        algorithm=options.algorithm or "astar",
        expanded=expanded,
        live=query.timetable.live.in_use,
        notes=notes + query.timetable.live.notes,
    )


def _add_missed_arrivals(query: Query, journey: Journey) -> None:
    """A rider who misses a vehicle is at its stop a second after it has left, and takes the fastest way from there."""
    options = replace(query.options, count=1, cursor=None, algorithm=None, details=False, max_transfers=None)
    via = query.via
    for leg in journey.legs:
        if leg.change:
            here = query.gazetteer.of_stop(query.gazetteer.stop_index[str(leg.origin.stop_id)])
            ends, instant = [here, *via, query.destination], int(leg.departure.timestamp()) + 1
            later = Query(
                query.timetable,
                query.gazetteer,
                ends,
                instant,
                1,
                replace(options, within=max(options.within, 24)),
                query.effort,
            )
            for plans in find_page(later, None).journeys:
                leg.change.missed_arrival = local(plans[-1].arrival, query.destination.place.zone)
        via = via[leg.via :]


def _direct_walk(query: Query) -> DirectWalk | None:
    walk = min((walk for walk in query.walks if walk.measured), key=lambda walk: walk.metres, default=None)
    if walk is None or walk.metres > LONGEST_DIRECT_WALK:
        return None
    return DirectWalk(round(walk.metres), walk.seconds(query.options))


def _advice(best: Journey, asked: datetime, walk: DirectWalk | None, departing: bool) -> list[str]:
    advice = []
    near, far = (best.departure, best.arrival) if departing else (best.arrival, best.departure)
    # A bus just after midnight is tonight's.
    if near.date() != asked.date() and abs((near - asked).total_seconds()) > 3600:
        lead = "Nothing leaves until" if departing else "The last journey that is in time arrives at"
        advice.append(f"{lead} {near:%H:%M} on {day_text(near)}.")
    by_vehicle = any(leg.run for leg in best.legs) and not any(leg.via for leg in best.legs)
    if walk and by_vehicle and walk.duration < abs((far - asked).total_seconds()):
        length = f"{duration_text(walk.duration)} for {distance_text(walk.distance)} in a straight line"
        advice.append(f"Walking is quicker, if nothing is in the way: about {length}.")
    return advice
