"""MOTIS's endpoints for journeys and trips: `plan` and `trip`."""

import math
from dataclasses import replace
from typing import Any

from flask import request
from msgspec.structs import asdict

from planner import InputError, Planner
from planner.base.messages import say
from planner.base.parsing import Option
from planner.options import OPTIONS, Options
from planner.places.ends import End
from planner.results.build_legs import build_journey
from planner.results.build_street_rides import shared_cautions
from planner.results.journey import Journey, Reason, Result
from planner.results.leg import Leg
from planner.web.motis import parameters
from planner.web.motis.objects import Translator, as_leg, direct_walk
from planner.web.motis.parameters import CURSOR, LEGS, RULES, place
from planner.web.motis.results import Diagnosis, Plan, TripItinerary
from planner.web.motis.serving import Values, serve
from planner.web.motis.street_modes import DIRECT_MODES, asks_for_flex, direct_modes, flex_warnings

_END = "END"  # the cursor past the last page
_CODES = {
    "outside_service_period": "OUTSIDE_SERVICE_PERIOD",
    "no_stops_nearby": "NO_STOPS_IN_RANGE",
    "too_restrictive": "NO_TRANSIT_CONNECTION_IN_SEARCH_WINDOW",
    "no_connection": "NO_TRANSIT_CONNECTION",
}
_NOTHING_FITS = Reason("too_restrictive", "No journey fits transitModes and maxTravelTime.", {})
_PLAN = {
    "fromPlace": place("The origin"),
    "toPlace": place("The destination"),
    **RULES,
    **LEGS,
    "pageCursor": CURSOR,
    "numItineraries": Option(int, "How many journeys to give. More than 20 is taken as 20.", 5, 0, 10**6),
    "maxItineraries": Option(int, "The most journeys to give, whatever numItineraries says.", None, 1, 10**6),
    "maxTravelTime": Option(int, "The longest journey to give, in minutes.", None, 0, 10**6),
    "directModes": DIRECT_MODES,
    "maxDirectTime": Option(int, "The most seconds of going all the way without transit.", 1800, 0, 10**6),
    "via": Option(tuple, "Up to two stops to go by, as ids in order.", (), most=2),
    "viaMinimumStay": Option(tuple, "The least minutes to stay at each of those.", (), most=2),
    "bannedRoutes": Option(tuple, "Lines to avoid, by routeId.", (), most=200),
}


@serve("/api/v6/plan", _PLAN, Plan, older_version=5)
def plan(translator: Translator, values: Values, warnings: list[str]) -> Plan:
    """Journeys between two places."""
    origin, destination = translator.end(values["fromPlace"]), translator.end(values["toPlace"])
    given = _plan_options(translator, values, origin, destination, warnings)
    options, cursor, walk = Options.parse(given), values["pageCursor"], None
    vehicles = direct_modes(translator.city, values, warnings)
    wants_flex = asks_for_flex(translator.city, "directModes", values, warnings)
    if wants_flex and values["via"]:
        warnings.append("FLEX in directModes does not go with via, and was ignored.")
    if _wants_a_walk(values):
        walk = direct_walk(translator.city, origin, destination, options, values["maxDirectTime"])
    result = _page_of_rides(translator.city, origin, destination, options, walk_is_offered=walk is not None)

    riding = cursor != _END and given["modes"] != []
    rides = _rides(result, values["maxTravelTime"]) if riding else []
    direct = [_single_leg_journey(as_leg(walk, result.time, result.arrive_by))] if walk and not cursor else []
    for mode in [] if cursor else vehicles:
        if journey := _direct_ride(translator.city, origin, destination, options, mode, values["maxDirectTime"]):
            direct.append(journey)
    if wants_flex and not (cursor or values["via"]):
        direct += _direct_on_demand(translator.city, origin, destination, options, values["maxDirectTime"])
    reason, calendar = result.reason, translator.city.timetable.calendar
    if reason and reason.code == "outside_service_period" and not cursor:
        raise InputError(reason.message)
    if not (cursor or any(each.has_rides for each in result.journeys) or calendar.covers(result.time)):
        raise InputError(calendar.not_covering(result.time))
    if given["modes"] == [] and cursor != _END:
        reason = None if direct else _NOTHING_FITS
    elif not (reason or rides or direct):
        reason = _why_no_ride(result, is_past_the_end=cursor == _END)
    warnings += map(str, calendar.remarks_on(result.time))
    if options.rents or "shared" in vehicles:
        systems = translator.city.shared_systems()
        warnings += map(say, shared_cautions(systems, int(result.time.timestamp()), origin.place.timezone))
    joined, detailed = values["joinInterlinedLegs"], values["detailedLegs"]
    return Plan(
        origin=translator.place(result.origin),
        destination=translator.place(result.destination),
        direct=[translator.itinerary(journey, joined, detailed) for journey in direct],
        itineraries=[translator.itinerary(journey, joined, detailed) for journey in rides],
        previous_page_cursor=result.earlier if riding and result.earlier else _END,
        next_page_cursor=result.later if riding and result.later else _END,
        diagnosis=[Diagnosis(_CODES[reason.code], reason.message)] if reason else [],
        warnings=warnings,
        attribution=translator.attribution,
    )


def _plan_options(translator: Translator, values: Values, origin: End, destination: End, warnings: list[str]) -> Values:
    options = parameters.rules(
        translator.city, values, warnings, from_point=origin.is_point, to_point=destination.is_point
    )
    if options["on_demand"]:
        warnings += flex_warnings(values)
    count = min(max(values["numItineraries"], 1), values["maxItineraries"] or math.inf)
    most = int(OPTIONS["count"].most or 0)
    if count > most:
        warnings.append(f"numItineraries was taken as {most}.")
    stays = {OPTIONS["via_stay"].parse("viaMinimumStay", stay) * 60 for stay in values["viaMinimumStay"]}
    if len(stays) > 1:
        warnings.append("viaMinimumStay was taken as the longer of the two.")
    cursor = values["pageCursor"]
    if cursor not in (None, _END):  # a cursor holds its own time, so ignore the time that clients send with it
        options |= {"depart": None, "arrive_by": None}
    return options | {
        "via": [translator.end(stop).id for stop in values["via"]],
        "via_stay": max(stays, default=0),
        "avoid_lines": [translator.untagged(line) for line in values["bannedRoutes"]],
        "count": min(count, most),
        "details": True,
        "cursor": None if cursor == _END else cursor,
    }


def _page_of_rides(city: Planner, origin: End, destination: End, options: Options, walk_is_offered: bool) -> Result:
    """Plan a page of journeys that have a ride, since MOTIS never lists a walk among its itineraries.

    A walk all the way may hide slower rides only if it is short and is offered in `direct`. A longer walk must not,
    since some clients ignore `direct`, and nor must a street ride all the way.
    """
    options = replace(options, allows_ride_all_the_way=False)
    short = options.pedestrian(city.timetable.streets.exist).max_walk

    def page(**changes: Any) -> Result:
        return city.plan(origin.id, destination.id, replace(options, **changes), missed=False)

    if options.via:
        # A part to or from a via stop may be walked. If every part is, plan again with the longest walk forbidden.
        result = page(max_walk_alone=options.max_access or short)
        walked = [leg.distance or 0 for each in result.journeys if not each.has_rides for leg in each.legs]
        return page(max_walk_alone=max(max(walked) - 1, 0)) if walked else result
    if not walk_is_offered:
        return page(max_walk_alone=0)
    result = page(max_walk_alone=short)
    if len(result.journeys) == options.count and not all(each.has_rides for each in result.journeys):
        return page(max_walk_alone=short, count=options.count + 1)
    return result


def _direct_ride(
    city: Planner, origin: End, destination: End, options: Options, mode: str, most_seconds: int
) -> Journey | None:
    """The journey all the way by a street mode, or None if there is none within `most_seconds`."""
    alone = replace(options, modes=(), first=mode, last="walk", bicycle_on_board=False)
    alone = replace(alone, max_walk_alone=0, max_access=None, within=most_seconds / 3600)
    # `city.plan` would go on to search for the reason why there is none, which is slow and is not shown.
    router = city.router(origin.id, destination.id, alone)
    way = router.all_the_way
    return build_journey(router, router.plan(way.summary), {}) if way and way.street_rides else None


def _direct_on_demand(
    city: Planner, origin: End, destination: End, options: Options, most_seconds: int
) -> list[Journey]:
    """The fastest journey that is only an on-demand ride, if it takes at most `most_seconds` once it has started."""
    alone = replace(options, modes=None, on_demand=True, first="walk", last="walk", bicycle_on_board=False)
    router = city.router(origin.id, destination.id, alone)
    summary = router.on_demand_alone()
    if summary is None or summary.end - summary.start > most_seconds:
        return []
    return [build_journey(router, router.plan(summary), {})]


def _why_no_ride(result: Result, is_past_the_end: bool) -> Reason:
    """The reason to give when the planner found journeys, but none of them can be listed as an itinerary."""
    if is_past_the_end:
        return Reason("no_connection", "There are no more journeys.", {})
    if not any(each.has_rides for each in result.journeys):
        return Reason("no_connection", "These places are too close together for a ride.", {})
    return _NOTHING_FITS


def _rides(result: Result, most_minutes: int | None) -> list[Journey]:
    """The journeys by transit, in the order of time."""
    longest = math.inf if most_minutes is None else most_minutes * 60
    rides = [each for each in result.journeys if each.has_rides and each.duration <= longest]
    if result.arrive_by:
        rides.reverse()
    return rides


def _wants_a_walk(values: Values) -> bool:
    if values["via"]:
        return False
    return "WALK" in values["directModes"] and request.args.get("directModes") != ""  # a blank list means none


def _single_leg_journey(leg: Leg) -> Journey:
    return Journey(leg.departure, leg.arrival, leg.duration, transfers=0, legs=[leg])


@serve(
    "/api/v6/trip",
    {"tripId": Option(str, "The run, as a leg or a stop time gives it.", required=True)} | LEGS,
    TripItinerary,
    older_version=5,
)
def trip(translator: Translator, values: Values, warnings: list[str]) -> TripItinerary:
    """One run of a trip."""
    leg = translator.trip(values["tripId"])
    leg.stops = (leg.stops or [])[1:-1]
    itinerary = translator.itinerary(_single_leg_journey(leg), joined=False, detailed=values["detailedLegs"])
    return TripItinerary(**asdict(itinerary), warnings=warnings)
