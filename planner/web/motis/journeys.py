"""MOTIS's plan, trip and one-to-all."""

import math
from datetime import timedelta

from flask import request
from msgspec.structs import asdict

from planner import InputError
from planner.base.parsing import Option
from planner.journeys.results import Journey, Leg, Reason, Result
from planner.options import OPTIONS, Options
from planner.places.gazetteer import End
from planner.web.motis import parameters
from planner.web.motis.objects import Translator
from planner.web.motis.parameters import CURSOR, LEGS, RULES, place
from planner.web.motis.results import Diagnosis, Plan, Reachable, ReachablePlace, TripItinerary
from planner.web.motis.serving import Values, serve

_END = "END"  # the cursor past the last page
_CODES = {
    "outside_service_period": "OUTSIDE_SERVICE_PERIOD",
    "no_stops_nearby": "NO_STOPS_IN_RANGE",
    "too_restrictive": "NO_TRANSIT_CONNECTION_IN_SEARCH_WINDOW",
    "no_connection": "NO_TRANSIT_CONNECTION",
}
_PLAN = {
    "fromPlace": place("The origin"),
    "toPlace": place("The destination"),
    **RULES,
    **LEGS,
    "pageCursor": CURSOR,
    "numItineraries": Option(int, "How many, up to 20.", 5, 0, 10**6),
    "maxItineraries": Option(int, "The most to give.", None, 1, 10**6),
    "maxTravelTime": Option(int, "Minutes.", None, 0, 10**6),
    "directModes": Option(tuple, "Only WALK gives anything.", ("WALK",), most=50),
    "maxDirectTime": Option(int, "Seconds.", 1800, 0, 10**6),
    "via": Option(tuple, "Up to two stop ids.", (), most=2),
    "viaMinimumStay": Option(tuple, "Minutes at each.", (), most=2),
    "bannedRoutes": Option(tuple, "Route ids to avoid.", (), most=200),
}


@serve("/api/v6/plan", _PLAN, Plan)
def plan(words: Translator, values: Values, warnings: list[str]) -> Plan:
    """Journeys between two places."""
    origin, destination = words.end(values["fromPlace"]), words.end(values["toPlace"])
    options = _plan_options(words, values, origin, destination, warnings)
    result = words.city.plan(origin.id, destination.id, Options.parse(options), missed=False)
    reason, cursor = result.reason, values["pageCursor"]
    if reason and reason.code == "outside_service_period" and not cursor:
        raise InputError(reason.message)

    riding = cursor != _END and options["modes"] != []
    rides = _rides(result, values["maxTravelTime"]) if riding else []
    direct = []
    if _wants_a_walk(values) and result.walk and result.walk.duration <= values["maxDirectTime"]:
        direct.append(_on_foot(result))
    if not (reason or rides or direct):
        reason = Reason("too_restrictive", "No journey fits transitModes and maxTravelTime.", {})
    joined, detailed = values["joinInterlinedLegs"], values["detailedLegs"]
    return Plan(
        origin=words.place(result.origin),
        destination=words.place(result.destination),
        direct=[words.itinerary(journey, joined, detailed) for journey in direct],
        itineraries=[words.itinerary(journey, joined, detailed) for journey in rides],
        previous_page_cursor=result.earlier if riding and result.earlier else _END,
        next_page_cursor=result.later if riding and result.later else _END,
        diagnosis=[Diagnosis(_CODES[reason.code], reason.message)] if reason else [],
        warnings=warnings,
    )


def _plan_options(words: Translator, values: Values, origin: End, destination: End, warnings: list[str]) -> Values:
    options = parameters.rules(values, warnings, from_point=origin.is_point, to_point=destination.is_point)
    count = min(max(values["numItineraries"], 1), values["maxItineraries"] or math.inf)
    most = int(OPTIONS["count"].most or 0)
    if count > most:
        warnings.append(f"numItineraries was taken as {most}.")
    stays = {OPTIONS["via_stay"].parse("viaMinimumStay", stay) * 60 for stay in values["viaMinimumStay"]}
    if len(stays) > 1:
        warnings.append("viaMinimumStay was taken as the longer of the two.")
    if set(values["directModes"]) - {"WALK"}:
        warnings.append("directModes other than WALK were ignored.")
    cursor = values["pageCursor"]
    if cursor not in (None, _END):  # it holds its own time, and clients send the time of each request beside it
        options |= {"depart": None, "arrive_by": None}
    return options | {
        "via": [words.end(stop).id for stop in values["via"]],
        "via_stay": max(stays, default=0),
        "avoid_lines": [words.untagged(line) for line in values["bannedRoutes"]],
        "count": min(count, most),
        "details": True,
        "cursor": None if cursor == _END else cursor,
    }


def _rides(result: Result, most_minutes: int | None) -> list[Journey]:
    """The journeys with a vehicle, in the order of time."""
    longest = math.inf if most_minutes is None else most_minutes * 60
    rides = [each for each in result.journeys if any(leg.run for leg in each.legs) and each.duration <= longest]
    if result.arrive_by:
        rides.reverse()
    return rides


def _wants_a_walk(values: Values) -> bool:
    if values["pageCursor"] or values["via"]:
        return False
    return "WALK" in values["directModes"] and request.args.get("directModes") != ""  # a blank list means none


def _on_foot(result: Result) -> Journey:
    assert result.walk
    length, ends = timedelta(seconds=result.walk.duration), (result.origin, result.destination)
    start = result.time - length if result.arrive_by else result.time
    line = [[end.lon, end.lat] for end in ends if end.lat is not None and end.lon is not None]
    leg = Leg(
        origin=result.origin,
        destination=result.destination,
        departure=start,
        arrival=start + length,
        duration=result.walk.duration,
        distance=result.walk.distance,
        geometry=line,
    )
    return _alone(leg)


def _alone(leg: Leg) -> Journey:
    return Journey(leg.departure, leg.arrival, leg.duration, transfers=0, legs=[leg])


@serve("/api/v6/trip", {"tripId": Option(str, "As a leg or stop time gives it.", required=True)} | LEGS, TripItinerary)
def trip(words: Translator, values: Values, warnings: list[str]) -> TripItinerary:
    """One run of a trip."""
    leg = words.trip(values["tripId"])
    leg.stops = (leg.stops or [])[1:-1]
    itinerary = words.itinerary(_alone(leg), joined=False, detailed=values["detailedLegs"])
    return TripItinerary(**asdict(itinerary), warnings=warnings)


_ONE_TO_ALL = {
    "one": place("The origin"),
    "maxTravelTime": Option(int, "Minutes.", None, 0, 24 * 60, required=True),
} | RULES


@serve("/api/v6/one-to-all", _ONE_TO_ALL, Reachable)
def one_to_all(words: Translator, values: Values, warnings: list[str]) -> Reachable:
    """The stops within some minutes of a place."""
    end, arrive_by = words.end(values["one"]), values["arriveBy"]
    options = parameters.rules(
        values, warnings, from_point=end.is_point and not arrive_by, to_point=end.is_point and arrive_by
    )
    found = words.city.reach(end.id, minutes=values["maxTravelTime"], **options)
    if not words.city.timetable.calendar.covers(found.time):
        raise InputError(words.city.timetable.calendar.not_covering(found.time))
    reached = []
    for each in found.stops:
        if each.by_vehicle and options["modes"] == []:
            continue
        length = timedelta(seconds=each.travel_time)
        if arrive_by:
            there = words.departure(each.stop, found.time - length)
        else:
            there = words.arrival(each.stop, found.time + length)
        vehicles = each.transfers + 1 if each.by_vehicle else 0
        reached.append(ReachablePlace(there, duration=math.ceil(each.travel_time / 60), k=vehicles))
    return Reachable(words.place(found.origin), reached, warnings)
