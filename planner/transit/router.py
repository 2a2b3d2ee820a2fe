"""The one planning function behind the library, the command line and HTTP."""

from datetime import date

import numpy as np

from planner.options import Options
from planner.transit.clock import local, parse_instant
from planner.transit.journey import DirectWalk, Reason, Result
from planner.transit.legs import build_journey
from planner.transit.passes import best_plan
from planner.transit.places import Gazetteer
from planner.transit.plan import Plan
from planner.transit.problem import core_plan
from planner.transit.query import Query
from planner.transit.text import day_text
from planner.transit.walks import distances, shortest_walk, walk_seconds

LONGEST_DIRECT_WALK = 2000  # metres


def make_query(gazetteer: Gazetteer, origin: str, destination: str, options: Options) -> Query:
    start, end = gazetteer.resolve(origin), gazetteer.resolve(destination)
    if options.arrive_by is None:
        instant = parse_instant(options.depart, start.place.zone)
    else:
        instant = parse_instant(options.arrive_by, end.place.zone, round_up=False)
    return Query(gazetteer, start, end, instant, options)


def route(query: Query, notes: list[str]) -> Result:
    options = query.options
    plan, expanded = _fastest(query)
    time = local(query.instant, (query.origin if options.arrive_by is None else query.destination).place.zone)
    return Result(
        origin=query.origin.place,
        destination=query.destination.place,
        time=time,
        arrive_by=options.arrive_by is not None,
        wheelchair=options.wheelchair,
        journeys=[build_journey(query, plan)] if plan else [],
        reason=None if plan else _reason(query, time.date()),
        walk=_direct_walk(query),
        algorithm=options.algorithm or "astar",
        expanded=expanded,
        notes=notes,
    )


def _fastest(query: Query) -> tuple[Plan | None, int]:
    options, limit, alone = query.options, query.limit, None
    walk = shortest_walk(query.timetable.stops, query.origin.platforms, query.destination.platforms, options)
    if walk and walk.seconds <= limit:
        limit = walk.seconds
        other = query.instant + query.ahead.sign * limit
        alone = Plan(min(query.instant, other), max(query.instant, other), [], [])
    plan, expanded = core_plan(query, limit, options.algorithm) if options.algorithm else best_plan(query, limit)

    def rank(plan: Plan) -> tuple[int, int, int]:
        near, far = sorted(abs(instant - query.instant) for instant in (plan.departure, plan.arrival))
        return far, plan.transfers, -near

    return min(filter(None, (alone, plan)), key=rank, default=None), expanded


def _direct_walk(query: Query) -> DirectWalk | None:
    metres = float(
        np.fmin.reduce(distances(query.timetable.stops, query.origin.platforms, query.destination.platforms), None)
    )
    return DirectWalk(round(metres), walk_seconds(metres, query.options)) if metres <= LONGEST_DIRECT_WALK else None


def _reason(query: Query, asked: date) -> Reason:
    calendar = query.timetable.calendar
    first, last = date.fromordinal(calendar.first_day), date.fromordinal(calendar.last_day)
    if not first <= asked <= last:
        return Reason("outside_service_period", f"The timetable covers {first} to {last}, and not {day_text(asked)}.")
    return Reason("no_connection", f"Nothing connects these places within {query.options.within:g} hours.")
