"""`route`, the one planning function behind the library, the command line and HTTP.

It finds a page of journeys and builds the `Result`, with the journeys' labels and fares and any advice for the rider.
"""

from collections.abc import Sequence
from datetime import UTC, datetime

from msgspec import UNSET, structs

from planner.base.clock import local
from planner.base.geo import distance
from planner.base.memory import gc_paused
from planner.base.messages import Message, message, say
from planner.kernels.jit import is_compiling_in_background
from planner.kernels.transit.cost import COMFORTABLE
from planner.kernels.transit.warm_up import warm_up_best
from planner.results.build_legs import build_journey
from planner.results.build_street_rides import shared_cautions
from planner.results.closures import avoided_closures
from planner.results.fares.fare import Ticket
from planner.results.fares.offers import Ride
from planner.results.fares.pricing import NoFare, find_fare
from planner.results.fares.riders import Rider, find_riders
from planner.results.journey import DirectWalk, Journey, Reason, Result, agencies_of
from planner.results.leg import Search
from planner.results.on_vehicle import Cursors
from planner.routing.extras import last_good_journey, missed_arrivals
from planner.routing.on_demand_reasons import advice_on_demand
from planner.routing.pages import Page, find_page
from planner.routing.plan import AnyRide, JourneySummary, Plan, PlannedOnDemand
from planner.routing.reasons import find_cause
from planner.routing.request import Request
from planner.routing.router import Router
from planner.routing.street_reasons import why_no_street_ride
from planner.timetable.runs import run_stops
from planner.timetable.tables import Timetable

LONGEST_DIRECT_WALK = 2000  # metres in a straight line, up to which a result mentions walking all the way
_NOTICEABLE = 60  # seconds; a smaller difference in walking or in arrival is not worth a remark


def route(router: Router, notes: list[str], missed: bool = True) -> Result:
    """Answer the router's request. `missed=False` skips the searches for the arrival after a missed change."""
    request, options, day = router.request, router.options, router.request.day
    if options.prefers_best and is_compiling_in_background():
        warm_up_best()  # this process would otherwise sit idle until the search has been compiled
    page = find_page(router)
    search = Search(options.algorithm or "astar", router.effort.expanded)
    if options.details:
        arrivals = missed_arrivals(router, page.plans) if missed else [{} for _ in page.plans]
        with gc_paused():  # the details hold thousands of points
            journeys = [build_journey(router, plan, each) for plan, each in zip(page.plans, arrivals, strict=True)]
    else:
        journeys = [build_journey(router, plan, {}) for plan in page.plans]
    add_fares(router, page.plans, journeys)
    time, walk = local(request.instant, request.asked_end.place.timezone), _direct_walk(router)
    advice = avoided_closures(router)
    if journeys and day and not request.cursor:
        journeys[0].labels = ["last" if day.wants_last else "first"]
        advice += _advice_on_day(router, journeys[0])
    elif journeys and not request.cursor:
        add_labels(router, [plan.summary for plan in page.plans], journeys)
        advice += _advice_on_waiting(router, page, journeys, time) + _advice_on_walking(page, walk)
    cause = None if journeys else find_cause(router, time, page)
    if options.has_street_rides and not request.cursor:
        advice += [each for each in _advice_on_street_rides(router, page) if not cause or each != cause.message]
    if not request.cursor and (router.on_demand or router.gazetteer.lines_with_unread_service):
        with router.effort.if_time_allows():
            advice += advice_on_demand(router, page.plans)
    cautions = _service_cautions(router, time, journeys) if options.allows_transit else []
    if request.systems:
        cautions += map(say, shared_cautions(request.systems, request.instant, request.origin.place.timezone))
    return Result(
        origin=request.origin.place,
        destination=request.destination.place,
        time=time,
        arrive_by=not request.direction.is_forward,
        first_on=day.date if day and not day.wants_last else UNSET,
        last_on=day.date if day and day.wants_last else UNSET,
        wheelchair=options.wheelchair,
        journeys=journeys,
        reason=Reason(cause.code, say(cause.message), cause.fix) if cause else None,
        walk=walk,
        advice=list(map(say, advice)),
        cursors=Cursors(str(page.earlier) if page.earlier else None, str(page.later) if page.later else None),
        search=search,
        streets=router.timetable.streets.exist,
        live=router.timetable.live.in_use,
        cautions=cautions,
        notes=[*cautions, *notes],
    )


def add_labels(router: Router, rows: list[JourneySummary], journeys: list[Journey]) -> None:
    """Label the first page's journeys as best, fastest and so on. The preferred journey must be the first."""
    if not router.options.prefers_best:
        journeys[0].labels = [] if router.options.algorithm else ["fastest"]
        return
    request, best, indices = router.request, rows[0], range(len(rows))
    journeys[0].labels.append("best")
    if router.options.count == 1:  # there are no other journeys to compare with
        return
    # Times are shown to the minute, so a few seconds must not take the label from the best journey.
    fastest = min(indices, key=lambda index: request.direction.time(_end_minute(request, rows[index]), request.instant))
    journeys[fastest].labels.append("fastest")
    if rows[fastest].end + _NOTICEABLE <= best.end:
        journeys[fastest].remark = say(_trade_off(rows[fastest], best, request.direction.is_forward))
    rides = [index for index in indices if rows[index].vehicles] or [0]
    fewest = min(rides, key=lambda index: (rows[index].transfers, rows[index].cost))
    if rows[fewest].transfers < best.transfers:
        journeys[fewest].labels.append("fewest_transfers")
    least = min(rides, key=lambda index: (rows[index].walking, rows[index].cost))
    if rows[least].walking + _NOTICEABLE <= best.walking:
        journeys[least].labels.append("least_walking")


def _end_minute(request: Request, row: JourneySummary) -> int:
    """The instant at which the journey ends, rounded down to the minute as it is printed."""
    return request.direction.instant(row.end, request.instant) // 60 * 60


def _trade_off(fastest: JourneySummary, best: JourneySummary, is_departing: bool) -> Message:
    """What the fastest journey gains over the best, and its drawbacks: more transfers, more walking, a tight change."""
    drawbacks = []
    if fastest.transfers > best.transfers:
        drawbacks.append(message("more_transfers", count=fastest.transfers - best.transfers))
    elif not best.vehicles:
        drawbacks.append(message("a_ride"))
    if fastest.walking >= best.walking + _NOTICEABLE:
        drawbacks.append(message("more_walking", seconds=fastest.walking - best.walking))
    if fastest.spare < COMFORTABLE:
        drawbacks.append(message("little_to_spare" if fastest.spare else "nothing_to_spare", seconds=fastest.spare))
    gain = message("arrives_sooner" if is_departing else "leaves_later", seconds=best.end - fastest.end)
    return message("gain_at_a_cost", gain=gain, costs=drawbacks) if drawbacks else message("gain", gain=gain)


def add_fares(router: Router, plans: Sequence[Plan], journeys: Sequence[Journey]) -> None:
    """Set each journey's `fare` and `fare_note`, if the options ask for fares."""
    options = router.options
    if not (options.fares or options.details or options.rider_category or options.fare_media):
        return
    riders = find_riders(router.gazetteer.tariffs, options.rider_category or None, options.fare_media or None)
    for plan, journey in zip(plans, journeys, strict=True):
        journey.fare = journey.fare_note = None
        if not riders:
            continue
        rides = _fare_rides(router, plan, journey)
        found = find_fare(riders, rides)
        if not isinstance(found, NoFare):
            found.tickets = [_with_agency(ticket, journey) for ticket in found.tickets]
            journey.fare = found
        elif rides:
            journey.fare_note = say(_why_no_fare(found, journey, [riders.get(ride.feed) for ride in rides]))


def _with_agency(ticket: Ticket, journey: Journey) -> Ticket:
    agencies = agencies_of(journey.legs[index] for index in ticket.legs)
    return structs.replace(ticket, agency=agencies[0] if len(agencies) == 1 else None)


def _fare_rides(router: Router, plan: Plan, journey: Journey) -> list[Ride]:
    """The journey's rides as the fare rules see them, with each feed's own ids."""
    timetable, rides = router.timetable, list[Ride]()
    ridden = [(index, leg) for index, leg in enumerate(journey.legs) if leg.trip_id is not None]
    for step, (index, leg) in zip(plan.all_rides, ridden, strict=True):
        line = router.gazetteer.line(step.line)
        feed, prefix = _feed_of(timetable, line.id)
        stops = [timetable.stops.id[stop].removeprefix(prefix) for stop in _stops_of(timetable, step)]
        follows_on = bool(rides) and rides[-1].feed == feed
        if follows_on and router.options.via_stay:
            follows_on = not any(each.via for each in journey.legs[rides[-1].leg : index])
        ride = Ride(
            leg=index,
            feed=feed,
            line=line.id.removeprefix(prefix),
            agency=line.agency.id.removeprefix(prefix),
            stops=stops,
            from_station=(leg.origin.station or "").removeprefix(prefix) or stops[0],
            to_station=(leg.destination.station or "").removeprefix(prefix) or stops[-1],
            departure=step.departure,
            arrival=step.arrival,
            scheduled_departure=leg.scheduled_departure or leg.departure,
            scheduled_arrival=leg.scheduled_arrival or leg.arrival,
            stay_seated=leg.stay_seated,
            follows_on=follows_on,
        )
        rides.append(ride)
    return rides


def _stops_of(timetable: Timetable, step: AnyRide) -> list[int]:
    if isinstance(step, PlannedOnDemand):
        from planner.results.build_on_demand import fare_stops  # it needs shapely, which is slow to import

        return fare_stops(timetable, step.ride)
    passed = run_stops(timetable, step.run)[step.board + 1 : step.alight].tolist()
    return [step.origin.stop, *passed, step.destination.stop]


def _feed_of(timetable: Timetable, line_id: str) -> tuple[str, str]:
    """The name of the line's feed, and the prefix of that feed's ids. A timetable of one feed has no prefixes."""
    names = [feed["name"] for feed in timetable.about["feeds"]]
    if len(names) == 1:
        return names[0], ""
    name = max((name for name in names if line_id.startswith(f"{name}:")), key=len)
    return name, f"{name}:"


def _why_no_fare(found: NoFare, journey: Journey, riders: list[Rider | None]) -> Message:
    if found.currencies:
        return message("fare_in_currencies", currencies=found.currencies)
    if all(rider and rider.needs_category for rider in riders):
        return message("fare_needs_category")
    legs = [journey.legs[index] for index in found.unpriced_legs]
    rides = [
        message("fare_ride", line=leg.line, origin=leg.origin.name, destination=leg.destination.name) for leg in legs
    ]
    return message("fare_not_known", rides=rides)


def _direct_walk(router: Router) -> DirectWalk | None:
    walk = router.walks.walker.quickest([walk for walk in router.direct_walks if walk.metres is not None])
    if walk is None or walk.metres is None:
        return None
    if distance(walk.origin.lat, walk.origin.lon, walk.destination.lat, walk.destination.lon) > LONGEST_DIRECT_WALK:
        return None
    return DirectWalk(round(walk.metres), walk.seconds, walk.is_estimate)


def _advice_on_waiting(router: Router, page: Page, journeys: list[Journey], asked: datetime) -> list[Message]:
    """Advice that the day's last good journey has left, or that the nearest journey is on another day."""
    advice, is_departing = [], router.request.direction.is_forward
    if is_departing and router.options.prefers_best:
        with router.effort.if_time_allows():
            if last := last_good_journey(router, page.plans):
                time = local(last.departure, router.request.origin.place.timezone)
                advice.append(message("last_good_has_left", time=time))
    start = min(each.departure for each in journeys) if is_departing else max(each.arrival for each in journeys)
    # A bus within an hour of the asked time needs no warning, even if it is on the other side of midnight.
    if page.starts_at_asked_time and start.date() != asked.date() and abs((start - asked).total_seconds()) > 3600:
        advice.append(message("nothing_leaves_until" if is_departing else "last_in_time", time=start))
    return advice


def _advice_on_day(router: Router, journey: Journey) -> list[Message]:
    """Advice that the first or last journey of the day under way has gone."""
    request, now = router.request, datetime.now(UTC)
    assert request.day
    has_gone = journey.departure < now and now.timestamp() < request.instant + request.day.seconds
    return [message("last_has_left" if request.day.wants_last else "first_has_left")] if has_gone else []


def _advice_on_walking(page: Page, walk: DirectWalk | None) -> list[Message]:
    """Advice to walk, if walking all the way is quicker than the first journey and is not on the page."""
    if walk is None or any(plan.via_after or not plan.all_rides for plan in page.plans):
        return []
    code = "walking_may_be_quicker" if walk.estimated else "walking_is_quicker"
    is_quicker = walk.duration < page.plans[0].summary.end
    return [message(code, seconds=walk.duration, metres=walk.distance)] if is_quicker else []


def _advice_on_street_rides(router: Router, page: Page) -> list[Message]:
    """Why the page has none of the street rides that were asked for, and which trips a bicycle on board rules out."""
    advice, options = [], router.options
    if not any(plan.street_rides for plan in page.plans):
        advice += why_no_street_ride(router) or ([message("better_without_street_rides")] if page.plans else [])
    if options.bicycle_on_board and options.allows_transit and (modes := router.gazetteer.modes_silent_on_bicycles):
        advice.append(message("silent_on_bicycles", modes=modes))
    return advice


def _service_cautions(router: Router, asked: datetime, journeys: list[Journey]) -> list[str]:
    """Warnings of unusual service on the asked day or, if there are none, on the day when the first journey leaves."""
    calendar, modes = router.timetable.calendar, tuple(router.options.mode_names)
    if journeys and not calendar.covers(asked) and not any(journey.has_rides for journey in journeys):
        # The timetable does not cover the day. Without a warning, walking would seem to be the best way to go.
        return [say(calendar.not_covering(asked))]
    remarks = router.gazetteer.remarks_on(asked.date(), modes)
    if not remarks and journeys and journeys[0].departure.date() != asked.date():
        remarks = router.gazetteer.remarks_on(journeys[0].departure.date(), modes)
    return list(map(say, remarks))
