"""Puts fares on finished journeys."""

from collections.abc import Sequence

from planner.base.messages import Message, Say, message
from planner.results.fares.pricing import NoFare, find_fare
from planner.results.fares.riders import Rider, find_riders
from planner.results.fares.rides import Ride
from planner.results.types import Journey
from planner.routing.plan import Plan
from planner.routing.router import Router
from planner.timetable.runs import run_stops
from planner.timetable.tables import Timetable


def add_fares(router: Router, plans: Sequence[Plan], journeys: Sequence[Journey], say: Say) -> None:
    """If the options ask for them."""
    options = router.options
    if not (options.fares or options.details or options.rider_category or options.fare_media):
        return
    riders = find_riders(router.gazetteer.tariffs, options.rider_category or None, options.fare_media or None)
    for plan, journey in zip(plans, journeys, strict=True):
        journey.fare = journey.fare_note = None
        if not riders:
            continue
        rides = _rides(router, plan, journey)
        found = find_fare(riders, rides)
        if not isinstance(found, NoFare):
            journey.fare = found
        elif rides:
            journey.fare_note = say(_why(found, journey, [riders.get(ride.feed) for ride in rides]))


def _rides(router: Router, plan: Plan, journey: Journey) -> list[Ride]:
    timetable, rides = router.timetable, list[Ride]()
    ridden = [(index, leg) for index, leg in enumerate(journey.legs) if leg.trip_id is not None]
    for step, (index, leg) in zip(plan.rides, ridden, strict=True):
        line = router.gazetteer.line(step.line)
        feed, prefix = _feed_of(timetable, line.id)
        passed = run_stops(timetable, step.run)[step.board + 1 : step.alight].tolist()
        ends = step.origin.stop, step.destination.stop
        stops = [timetable.stops.id[stop].removeprefix(prefix) for stop in (ends[0], *passed, ends[1])]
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
            stay_seated=step.stay_seated,
            follows_on=follows_on,
        )
        rides.append(ride)
    return rides


def _feed_of(timetable: Timetable, line_id: str) -> tuple[str, str]:
    """Its name, and what stands before its ids."""
    names = [feed["name"] for feed in timetable.about["feeds"]]
    if len(names) == 1:
        return names[0], ""
    name = max((name for name in names if line_id.startswith(f"{name}:")), key=len)
    return name, f"{name}:"


def _why(found: NoFare, journey: Journey, riders: list[Rider | None]) -> Message:
    if found.currencies:
        return message("fare_in_currencies", currencies=found.currencies)
    if all(rider and rider.needs_category for rider in riders):
        return message("fare_needs_category")
    legs = [journey.legs[index] for index in found.unpriced_legs]
    rides = [
        message("fare_ride", line=leg.line, origin=leg.origin.name, destination=leg.destination.name) for leg in legs
    ]
    return message("fare_not_known", rides=rides)
