"""MOTIS's plan, trip and one-to-all."""

from datetime import datetime, timedelta

import numpy as np
from flask import request

from planner import InputError
from planner.base.parsing import Option
from planner.journeys.results import Journey, Leg, Reason, Result
from planner.options import OPTIONS, Options
from planner.web.motis import parameters
from planner.web.motis.objects import Json, Translator
from planner.web.motis.parameters import CURSOR, LEGS, RULES, place
from planner.web.motis.serving import PAGE, PLACE, serve

_END = "END"  # the cursor past the last page
_CODES = {
    "outside_service_period": "OUTSIDE_SERVICE_PERIOD",
    "no_stops_nearby": "NO_STOPS_IN_RANGE",
    "too_restrictive": "NO_TRANSIT_CONNECTION_IN_SEARCH_WINDOW",
    "no_connection": "NO_TRANSIT_CONNECTION",
}
_ITINERARY = {
    "id": str,
    "duration": int,
    "startTime": datetime,
    "endTime": datetime,
    "transfers": int,
    "legs": [object],
}
_PLAN = {
    **{"fromPlace": place("The origin"), "toPlace": place("The destination"), **RULES, **LEGS, "pageCursor": CURSOR},
    "numItineraries": Option(int, "How many, up to 20.", 5, 0, 10**6),
    "maxItineraries": Option(int, "The most to give.", None, 1, 10**6),
    "maxTravelTime": Option(int, "Minutes.", None, 0, 10**6),
    "directModes": Option(tuple, "Only WALK gives anything.", ("WALK",), most=50),
    "maxDirectTime": Option(int, "Seconds.", 1800, 0, 10**6),
    "via": Option(tuple, "Up to two stop ids.", (), most=2),
    "viaMinimumStay": Option(tuple, "Minutes at each.", (), most=2),
    "bannedRoutes": Option(tuple, "Route ids to avoid.", (), most=200),
}


@serve("/api/v6/plan", _PLAN, {"from": PLACE, "to": PLACE, "direct": [_ITINERARY], "itineraries": [_ITINERARY]} | PAGE)
def plan(words: Translator, values: Json, warnings: list[str]) -> Json:
    """Journeys between two places."""
    origin, destination = words.end(values["fromPlace"]), words.end(values["toPlace"])
    options = parameters.rules(values, (not origin.platforms, not destination.platforms), warnings)
    count = min(max(values["numItineraries"], 1), values["maxItineraries"] or 10**6)
    most = int(OPTIONS["count"].most or 0)
    stays = [OPTIONS["via_stay"].parse("viaMinimumStay", stay) * 60 for stay in values["viaMinimumStay"]]
    warnings += [f"numItineraries was taken as {most}."] * (count > most)
    warnings += ["viaMinimumStay was taken as the longer of the two."] * (len(set(stays)) > 1)
    warnings += ["directModes other than WALK were ignored."] * bool(set(values["directModes"]) - {"WALK"})
    cursor = values["pageCursor"]
    options |= {"via": [words.end(stop).id for stop in values["via"]], "via_stay": max(stays, default=0)}
    options |= {"avoid_lines": map(words.untagged, values["bannedRoutes"]), "count": min(count, most), "details": True}
    if cursor not in (None, _END):  # it holds its own time, and clients send the time of each request beside it
        options |= {"depart": None, "arrive_by": None}
    asked = Options.parse(options | {"cursor": None if cursor == _END else cursor})
    result = words.city.plan(origin.id, destination.id, asked, missed=False)
    if result.reason and result.reason.code == "outside_service_period" and not cursor:
        raise InputError(result.reason.message)

    riding = cursor != _END and options["modes"] != []
    longest = 60 * values["maxTravelTime"] if values["maxTravelTime"] is not None else np.inf
    rides = [
        each for each in result.journeys if riding and any(leg.run for leg in each.legs) and each.duration <= longest
    ]
    walking = (
        not cursor and not values["via"] and "WALK" in values["directModes"] and request.args.get("directModes") != ""
    )
    direct = [_on_foot(result)] if walking and result.walk and result.walk.duration <= values["maxDirectTime"] else []
    reason = result.reason
    if not (reason or rides or direct):
        reason = Reason("too_restrictive", "No journey fits transitModes and maxTravelTime.", {})
    style = values["joinInterlinedLegs"], values["detailedLegs"]
    return {
        **{
            "requestParameters": {},
            "debugOutput": {},
            "from": words.place(result.origin),
            "to": words.place(result.destination),
        },
        "direct": [words.itinerary(journey, *style) for journey in direct],
        "itineraries": [words.itinerary(each, *style) for each in rides[:: -1 if result.arrive_by else 1]],
        "previousPageCursor": (riding and result.earlier) or _END,
        "nextPageCursor": (riding and result.later) or _END,
        "diagnosis": [{"code": _CODES[reason.code], "message": reason.message}] if reason else [],
    }


def _on_foot(result: Result) -> Journey:
    assert result.walk
    length, ends = timedelta(seconds=result.walk.duration), (result.origin, result.destination)
    start = result.time - length * result.arrive_by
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
    return Journey(leg.departure, leg.arrival, leg.duration, 0, [leg])


@serve("/api/v6/trip", {"tripId": Option(str, "As a leg or stop time gives it.", required=True)} | LEGS, _ITINERARY)
def trip(words: Translator, values: Json, warnings: list[str]) -> Json:
    """One run of a trip."""
    leg = words.trip(values["tripId"])
    leg.stops = (leg.stops or [])[1:-1]
    return words.itinerary(Journey(leg.departure, leg.arrival, leg.duration, 0, [leg]), False, values["detailedLegs"])


_ONE_TO_ALL = {
    "one": place("The origin"),
    "maxTravelTime": Option(int, "Minutes.", None, 0, 24 * 60, required=True),
} | RULES


@serve("/api/v6/one-to-all", _ONE_TO_ALL, {"one": PLACE, "all": [{"place": PLACE, "duration": int, "k": int}]})
def one_to_all(words: Translator, values: Json, warnings: list[str]) -> Json:
    """The stops within some minutes of a place."""
    end = words.end(values["one"])
    is_point = not end.platforms
    options = parameters.rules(values, (is_point and not values["arriveBy"], is_point and values["arriveBy"]), warnings)
    found = words.city.reach(end.id, minutes=values["maxTravelTime"], **options)
    if not words.city.timetable.calendar.covers(found.time):
        raise InputError(words.city.timetable.calendar.not_covering(found.time))
    name, sign = ("departure", -1) if values["arriveBy"] else ("arrival", 1)
    reached = [
        {
            "place": words.place(stop, **{name: (found.time + sign * timedelta(seconds=seconds), None)}),
            "duration": -(-seconds // 60),
            "k": transfers + by_vehicle,
        }
        for stop, seconds, transfers, by_vehicle in found.stops
        if options["modes"] != [] or not by_vehicle
    ]
    return {"one": words.place(found.origin), "all": reached}
