"""The one planning function behind the library, the command line and HTTP."""

from datetime import datetime

from planner.base.clock import local
from planner.base.collector import no_collections
from planner.base.messages import Message, Say, message
from planner.journeys.closures import avoided_closures
from planner.journeys.fares import add_fares
from planner.journeys.labels import add_labels
from planner.journeys.legs import build_journey
from planner.journeys.results import Cursors, DirectWalk, Journey, Reason, Result, Search
from planner.routing.missed import missed_arrivals
from planner.routing.pages import find_page
from planner.routing.query import Query
from planner.routing.reasons import find_cause
from planner.walking.estimates import estimate

LONGEST_DIRECT_WALK = 2000  # metres in a straight line


def route(query: Query, notes: list[str], say: Say, missed: bool = True) -> Result:
    """Without `missed`, details leave out what a missed change costs."""
    options = query.options
    page = find_page(query)
    search = Search(options.algorithm or "astar", query.effort.expanded)
    arrivals = missed_arrivals(query, page.plans) if options.details and missed else [{} for _ in page.plans]
    with no_collections():  # the details hold thousands of points
        journeys = [build_journey(query, plan, each, say) for plan, each in zip(page.plans, arrivals, strict=True)]
    add_fares(query, page.plans, journeys, say)
    if journeys and not options.cursor:
        add_labels(query, page.plans, journeys, say)
    time = local(query.instant, query.asked_end.place.timezone)
    walk = _direct_walk(query)
    cause = None if journeys else find_cause(query.with_usual_ends(), time, page)
    unlisted = walk if all(plan.rides for plan in page.plans) else None
    advice = _advice(journeys[0], time, unlisted, query.direction.is_forward) if journeys and not options.cursor else []
    cautions = _remarks_on_days(query, time, journeys, say)
    return Result(
        origin=query.origin.place,
        destination=query.destination.place,
        time=time,
        arrive_by=not query.direction.is_forward,
        wheelchair=options.wheelchair,
        journeys=journeys,
        reason=Reason(cause.code, say(cause.message), cause.fix) if cause else None,
        walk=walk,
        advice=[say(each) for each in (*avoided_closures(query), *advice)],
        cursors=Cursors(str(page.earlier) if page.earlier else None, str(page.later) if page.later else None),
        search=search,
        streets=query.timetable.streets.exist,
        live=query.timetable.live.in_use,
        cautions=cautions,
        notes=[*cautions, *notes],
    )


def _remarks_on_days(query: Query, asked: datetime, journeys: list[Journey], say: Say) -> list[str]:
    """On the day that was asked; or if that is a usual one, on the day when the first journey leaves."""
    calendar, modes = query.timetable.calendar, query.options.mode_names
    if journeys and not calendar.covers(asked) and not any(journey.has_rides for journey in journeys):
        return [say(calendar.not_covering(asked))]  # else the walk would pass for the best that the city has
    remarks = calendar.remarks_on(asked, modes)
    if not remarks and journeys and journeys[0].departure.date() != asked.date():
        remarks = calendar.remarks_on(journeys[0].departure, modes)
    return [say(each) for each in remarks]


def _direct_walk(query: Query) -> DirectWalk | None:
    walk = query.walker.quickest([walk for walk in query.direct_walks if walk.metres is not None])
    if walk is None or walk.metres is None or estimate(walk.origin, walk.destination).metres > LONGEST_DIRECT_WALK:
        return None
    return DirectWalk(round(walk.metres), walk.seconds, walk.is_estimate)


def _advice(best: Journey, asked: datetime, walk: DirectWalk | None, departing: bool) -> list[Message]:
    advice = []
    start, end = (best.departure, best.arrival) if departing else (best.arrival, best.departure)
    # A bus just after midnight is tonight's.
    if start.date() != asked.date() and abs((start - asked).total_seconds()) > 3600:
        advice.append(message("nothing_leaves_until" if departing else "last_in_time", time=start))
    by_vehicle = best.has_rides and not any(leg.via for leg in best.legs)
    if walk and by_vehicle and walk.duration < abs((end - asked).total_seconds()):
        code = "walking_may_be_quicker" if walk.estimated else "walking_is_quicker"
        advice.append(message(code, seconds=walk.duration, metres=walk.distance))
    return advice
