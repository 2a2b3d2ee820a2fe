"""The one planning function behind the library, the command line and HTTP."""

from datetime import datetime

from planner.base.clock import local
from planner.base.collector import no_collections
from planner.base.messages import Message, Say, message
from planner.kernels.aside import is_compiling
from planner.kernels.transit.engine import warm_up_best
from planner.results.closures import avoided_closures
from planner.results.fares.on_journeys import add_fares
from planner.results.labels import add_labels
from planner.results.legs import build_journey
from planner.results.types import Cursors, DirectWalk, Journey, Reason, Result, Search
from planner.routing.extras import last_good_journey, missed_arrivals
from planner.routing.pages import Page, find_page
from planner.routing.reasons import find_cause
from planner.routing.router import Router
from planner.streets.estimates import estimate

LONGEST_DIRECT_WALK = 2000  # metres in a straight line


def route(router: Router, notes: list[str], say: Say, missed: bool = True) -> Result:
    """Without `missed`, details leave out what a missed change costs."""
    request, options = router.request, router.options
    if options.prefers_best and is_compiling():  # rather than only wait for the search to be compiled
        warm_up_best(router.ahead)
    page = find_page(router)
    search = Search(options.algorithm or "astar", router.effort.expanded)
    arrivals = missed_arrivals(router, page.plans) if options.details and missed else [{} for _ in page.plans]
    with no_collections():  # the details hold thousands of points
        journeys = [build_journey(router, plan, each, say) for plan, each in zip(page.plans, arrivals, strict=True)]
    add_fares(router, page.plans, journeys, say)
    time, walk = local(request.instant, request.asked_end.place.timezone), _direct_walk(router)
    advice = avoided_closures(router)
    if journeys and not request.cursor:
        add_labels(router, [plan.candidate for plan in page.plans], journeys, say)
        advice += _on_waiting(router, page, journeys, time) + _on_walking(page, walk)
    cause = None if journeys else find_cause(router, time, page)
    cautions = _remarks_on_days(router, time, journeys, say)
    return Result(
        origin=request.origin.place,
        destination=request.destination.place,
        time=time,
        arrive_by=not request.direction.is_forward,
        wheelchair=options.wheelchair,
        journeys=journeys,
        reason=Reason(cause.code, say(cause.message), cause.fix) if cause else None,
        walk=walk,
        advice=[say(each) for each in advice],
        cursors=Cursors(str(page.earlier) if page.earlier else None, str(page.later) if page.later else None),
        search=search,
        streets=router.timetable.streets.exist,
        live=router.timetable.live.in_use,
        cautions=cautions,
        notes=[*cautions, *notes],
    )


def _remarks_on_days(router: Router, asked: datetime, journeys: list[Journey], say: Say) -> list[str]:
    """On the day that was asked; or if that is a usual one, on the day when the first journey leaves."""
    calendar, modes = router.timetable.calendar, router.options.mode_names
    if journeys and not calendar.covers(asked) and not any(journey.has_rides for journey in journeys):
        return [say(calendar.not_covering(asked))]  # else the walk would pass for the best that the city has
    remarks = calendar.remarks_on(asked, modes)
    if not remarks and journeys and journeys[0].departure.date() != asked.date():
        remarks = calendar.remarks_on(journeys[0].departure, modes)
    return [say(each) for each in remarks]


def _direct_walk(router: Router) -> DirectWalk | None:
    walk = router.walks.walker.quickest([walk for walk in router.direct_walks if walk.metres is not None])
    if walk is None or walk.metres is None or estimate(walk.origin, walk.destination).metres > LONGEST_DIRECT_WALK:
        return None
    return DirectWalk(round(walk.metres), walk.seconds, walk.is_estimate)


def _on_waiting(router: Router, page: Page, journeys: list[Journey], asked: datetime) -> list[Message]:
    advice, is_departing = [], router.request.direction.is_forward
    if is_departing and router.options.prefers_best:
        with router.effort.if_time_allows():
            if last := last_good_journey(router, page.plans):
                time = local(last.departure, router.request.origin.place.timezone)
                advice.append(message("last_good_has_left", time=time))
    start = min(each.departure for each in journeys) if is_departing else max(each.arrival for each in journeys)
    # A bus just after midnight is tonight's.
    if page.starts_at_asked_time and start.date() != asked.date() and abs((start - asked).total_seconds()) > 3600:
        advice.append(message("nothing_leaves_until" if is_departing else "last_in_time", time=start))
    return advice


def _on_walking(page: Page, walk: DirectWalk | None) -> list[Message]:
    """For a walk that is quicker than the first journey, and is not listed itself."""
    if walk is None or any(plan.via_after or not plan.rides for plan in page.plans):
        return []
    code = "walking_may_be_quicker" if walk.estimated else "walking_is_quicker"
    is_quicker = walk.duration < page.plans[0].candidate.end
    return [message(code, seconds=walk.duration, metres=walk.distance)] if is_quicker else []
