"""Why on-demand service gives no ride between two places, whatever the time; and what a rider should know of it."""

from collections.abc import Iterator

import numpy as np

from planner.base.clock import local
from planner.base.geo import haversine
from planner.base.messages import Message, first_few, message
from planner.base.spelling import natural
from planner.feeds.gtfs.codes import ZONE
from planner.places.gazetteer import End
from planner.routing.pages import find_page
from planner.routing.plan import Plan
from planner.routing.router import Router
from planner.timetable.tables import BACKWARD, FORWARD

_MOST_NAMED_LINES = 4
_FAR_SOONER = 600  # seconds that a ride which is too late to book must have saved, to be worth a mention
_LONG_WALK, _LONG_WAIT = 20 * 60, 3 * 3600  # seconds. With either, a rider may do better on demand


def why_not_on_demand(router: Router) -> Message | None:
    """The cause, if it lies in where the service goes. None if the service has nothing to do with these places."""
    assert router.on_demand
    request, service = router.request, router.on_demand
    ends = (request.origin, service.meeting_points[FORWARD]), (request.destination, service.meeting_points[BACKWARD])
    unserved = [end for end, meeting_points in ends if not len(meeting_points)]
    if not unserved:
        if service.exist:
            return None
        return message(
            "no_on_demand_between", origin=request.origin.place.name, destination=request.destination.place.name
        )
    if len(unserved) == len(ends) and len(router.timetable.runs):
        return None
    return _beyond_the_service(router, unserved[0])


def _beyond_the_service(router: Router, end: End) -> Message | None:
    """How far the place is from the nearest zone or stop that has a time window."""
    assert router.on_demand
    service, stops, here = router.timetable.on_demand, router.timetable.stops, end.locations[0]
    members = service.members[~np.isnan(stops.lat[service.members])]
    if not (here.is_placed and len(members) and service.trips["has_windows"].any()):
        return None
    lat, lon = stops.lat[members], stops.lon[members]
    is_zone = stops.kind[members] == ZONE
    lon[is_zone], lat[is_zone] = router.on_demand.finder.areas.nearest_in_zones(here).T
    metres = haversine(here.lat, here.lon, lat, lon)
    # A stop of a deviating trip may be nearer than its zone, but the zone is what the rider has to know of.
    if is_zone.any():
        metres[~is_zone] = np.inf
    nearest = int(metres.argmin())
    member = members.item(nearest)
    return message(
        "outside_zone" if is_zone[nearest] else "no_on_demand_stop_near",
        place=end.place.name,
        metres=metres[nearest],
        lines=_line_names(router, service.lines_at([member])),
        stop=router.gazetteer.stop_name(member),
    )


def on_demand_lines(router: Router, plan: Plan) -> list[str]:
    return _line_names(router, {ride.line for ride in plan.on_demand_rides})


def _line_names(router: Router, lines: set[int]) -> list[str]:
    return first_few(sorted({router.gazetteer.line(line).name for line in lines}, key=natural), _MOST_NAMED_LINES)


def too_late_to_book(router: Router) -> Plan | None:
    """The journey that the rider could have made by booking sooner, if it has an on-demand ride; else None."""
    if not (router.on_demand and router.on_demand.finder.has_missed_deadlines):
        return None
    options = router.options.for_one_journey()
    plans = find_page(router.for_request(router.request._replace(options=options, booked_at=None))).plans
    return plans[0] if plans and plans[0].on_demand_rides else None


def too_late_message(router: Router, missed: Plan) -> Message:
    time = local(missed.departure, router.request.origin.place.timezone)
    return message("too_late_to_book", lines=on_demand_lines(router, missed), time=time)


def advice_on_demand(router: Router, plans: list[Plan]) -> Iterator[Message]:
    """Advice for a first page: that a far earlier ride can no longer be booked, or of service that is not planned."""
    if router.request.day and plans:
        return  # a rider who asks for the first or the last journey is not waiting from the start of the day
    soonest = min((plan.summary.end for plan in plans), default=None)
    if soonest is not None and (missed := too_late_to_book(router)) and missed.summary.end + _FAR_SOONER <= soonest:
        yield too_late_message(router, missed)
    if not plans or plans[0].summary.walking >= _LONG_WALK or plans[0].summary.start >= _LONG_WAIT:
        yield from _unread_services(router)


def _unread_services(router: Router) -> Iterator[Message]:
    """A mention of each nearby operator's on-demand lines that the planner cannot read."""
    timetable, gazetteer = router.timetable, router.gazetteer
    lines = gazetteer.lines_with_unread_service
    position = router.request.origin.position
    if not (lines and position and router.options.allows_transit) or (stop := gazetteer.nearest(*position)) is None:
        return
    feeds = set(map(gazetteer.feed_of, timetable.stops.lines_at([stop])))
    lines = [line for line in lines if gazetteer.feed_of(line) in feeds]
    for agency in dict.fromkeys(gazetteer.line(line).agency for line in lines):
        names = _line_names(router, {line for line in lines if gazetteer.line(line).agency == agency})
        code = "unread_service_with_contact" if agency.phone or agency.url else "unread_service"
        yield message(code, agency=agency.name, lines=names, contact=agency.phone or agency.url)
