"""The one planning function behind the library, the command line and HTTP."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

from planner.base.clock import asked_instant, checked_instant, local, parse_instant
from planner.base.effort import Effort
from planner.base.terminal import day_text, distance_text, duration_text
from planner.errors import InputError, LimitError
from planner.journeys.legs import build_journey
from planner.journeys.results import DirectWalk, Journey, Result
from planner.options import MOST_VIA, Options
from planner.places.gazetteer import Gazetteer, Place
from planner.routing.front import Cursor
from planner.routing.pages import find_page
from planner.routing.plan import Plan
from planner.routing.query import Query
from planner.routing.reasons import find_reason
from planner.timetable.tables import Timetable

LONGEST_DIRECT_WALK = 2000  # metres


def make_query(
    timetable_at: Callable[[int], Timetable],
    gazetteer: Gazetteer,
    origin: Place,
    destination: Place,
    options: Options,
    effort: Effort,
) -> Query:
    start, end, via = gazetteer.resolve(origin), gazetteer.resolve(destination), gazetteer.resolve_list(options.via)
    if len(via) > MOST_VIA:
        raise LimitError(f"via may list at most {MOST_VIA} places, not {len(via)}.")
    cursor = Cursor.parse(options.cursor) if options.cursor else None
    arrive_by = cursor.arrive_by if cursor else options.arrive_by is not None
    timezone = (end if arrive_by else start).place.timezone
    instant = _cursor_instant(cursor, options, timezone) if cursor else asked_instant(options, timezone)
    return Query(timetable_at(instant), gazetteer, [start, *via, end], instant, -1 if arrive_by else 1, options, effort)


def _cursor_instant(cursor: Cursor, options: Options, timezone: str) -> int:
    """A cursor holds the time that was asked. That may be given again, but no other."""
    instant = checked_instant(cursor.instant)
    given = options.depart if options.arrive_by is None else options.arrive_by
    if given is None:
        return instant
    asked = local(instant, timezone)
    same_kind = cursor.arrive_by == (options.arrive_by is not None)
    if not same_kind or parse_instant(given, timezone, round_up=not cursor.arrive_by, now=asked) != instant:
        name = "arrive_by" if cursor.arrive_by else "depart"
        raise InputError(f"The cursor belongs to {name} {asked.isoformat()}. For another time, leave the cursor out.")
    return instant


def route(query: Query, notes: list[str], missed: bool = True) -> Result:
    """Without `missed`, details leave out what a missed change costs."""
    options, departing = query.options, query.ahead.sign > 0
    page = find_page(query, Cursor.parse(options.cursor) if options.cursor else None)
    journeys, expanded = [build_journey(query, plans) for plans in page.journeys], query.effort.expanded
    if options.details and missed:
        for journey, plans in zip(journeys, page.journeys, strict=True):
            _add_missed_arrivals(query, journey, plans)
    time = local(query.instant, (query.origin if departing else query.destination).place.timezone)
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


def _add_missed_arrivals(query: Query, journey: Journey, plans: list[Plan]) -> None:
    """A rider who misses a vehicle is at its stop a second after it has left, and takes the fastest way from there."""
    options = replace(query.options, count=1, cursor=None, algorithm=None, details=False, max_transfers=None)
    via_ahead = [query.via[part:] for part, plan in enumerate(plans) for _ in plan.rides]
    for leg, via in zip((leg for leg in journey.legs if leg.run), via_ahead, strict=True):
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
                leg.change.missed_arrival = local(plans[-1].arrival, query.destination.place.timezone)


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
