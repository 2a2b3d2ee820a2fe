"""The part of MOTIS's API that existing apps need, as an adapter over the library."""

import re
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from itertools import groupby
from typing import Any

import numpy as np
from apiflask import APIBlueprint
from flask import request

from planner import InputError, LimitError, PlannerError
from planner.options import OPTIONS, Options
from planner.parsing import Option, with_defaults
from planner.transit.boards import Departure, calls_at
from planner.transit.clock import checked_instant, local, parse_instant
from planner.transit.journey import Journey, Leg, Reason, Result
from planner.transit.router import route
from planner.web.endpoints import STATUS, View, city, endpoint
from planner.web.motis import parameters
from planner.web.motis.objects import Json, Translator, coordinates, mode
from planner.web.motis.parameters import CURSOR, LEGS, MODE_LIST, RULES, WHEN, place, point
from planner.web.shapes import shape

blueprint = APIBlueprint("motis", __name__, tag="MOTIS")
_END = "END"  # the cursor past the last page
_MOST_STOP_TIMES, _MOST_STOPS = 2000, 20_000
_CODES = {
    "outside_service_period": "OUTSIDE_SERVICE_PERIOD",
    "no_stops_nearby": "NO_STOPS_IN_RANGE",
    "too_restrictive": "NO_TRANSIT_CONNECTION_IN_SEARCH_WINDOW",
    "no_connection": "NO_TRANSIT_CONNECTION",
}
_PLACE = {"name": str, "lat": float, "lon": float}
_ITINERARY = {
    "id": str,
    "duration": int,
    "startTime": datetime,
    "endTime": datetime,
    "transfers": int,
    "legs": [object],
}
_PAGE = {"previousPageCursor": str, "nextPageCursor": str, "warnings": [str]}
_MATCHES = [_PLACE | {"type": str, "id": str, "score": float}]
_RESULTS = {
    "numResults": Option(int, "How many.", 10, 1, 100),
    "type": Option(tuple, "Only STOP finds anything.", most=10),
}


def _serve(path: str, table: Mapping[str, Option], answer: Any) -> Callable[[View], View]:
    """The view gets a translator, every value of the table, and a list of warnings to add to."""

    def declare(view: View) -> View:
        def respond(given: Json) -> Any:
            warnings = parameters.ignored(table)
            body = view(Translator(city()), with_defaults(table, given), warnings)
            if isinstance(body, dict):
                return body | {"warnings": warnings}
            # A bare list has no room for them.
            return body, {
                "X-Warnings": re.sub(r"[^\w .,]", "?", " ".join(warnings), flags=re.ASCII)[:1000]
            } if warnings else {}

        respond.__doc__ = view.__doc__
        return endpoint(blueprint, path, table, shape(answer), shape({"error": str, "code": str}), strict=False)(
            respond
        )

    return declare


@blueprint.errorhandler(PlannerError)
def _refusal(error: PlannerError) -> tuple[Json, int]:
    return {"error": str(error), "code": error.code}, STATUS.get(type(error), 400)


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


@_serve(
    "/api/v6/plan", _PLAN, {"from": _PLACE, "to": _PLACE, "direct": [_ITINERARY], "itineraries": [_ITINERARY]} | _PAGE
)
def plan(words: Translator, values: Json, warnings: list[str]) -> Json:
    """Journeys between two places."""
    origin, destination = words.end(values["fromPlace"]), words.end(values["toPlace"])
    options = parameters.rules(values, (not origin.platforms, not destination.platforms), warnings)
    count, most = (
        min(max(values["numItineraries"], 1), values["maxItineraries"] or 10**6),
        int(OPTIONS["count"].most or 0),
    )
    stays = [OPTIONS["via_stay"].parse("viaMinimumStay", stay) * 60 for stay in values["viaMinimumStay"]]
    warnings += [f"numItineraries was taken as {most}."] * (count > most)
    warnings += ["viaMinimumStay was taken as the longer of the two."] * (len(set(stays)) > 1)
    warnings += ["directModes other than WALK were ignored."] * bool(set(values["directModes"]) - {"WALK"})
    cursor = values["pageCursor"]
    options |= {"via": [words.end(stop).id for stop in values["via"]], "via_stay": max(stays, default=0)}
    options |= {"avoid_lines": map(words.untagged, values["bannedRoutes"]), "count": min(count, most), "details": True}
    query = words.city.query(origin.id, destination.id, **options, cursor=None if cursor == _END else cursor)
    result = route(query, [], missed=False)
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
        reason = Reason("too_restrictive", "No journey fits transitModes and maxTravelTime.")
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
    return Journey(start, start + length, 0, [Leg(*ends, start, start + length, result.walk.distance, geometry=line)])


@_serve(
    "/api/v1/geocode", {"text": Option(str, "What to look for.", required=True), "mode": MODE_LIST} | _RESULTS, _MATCHES
)
def geocode(words: Translator, values: Json, warnings: list[str]) -> list[Json]:
    """Stops by name."""
    return _matches(words, values["text"], values, parameters.modes("mode", values, warnings))


@_serve("/api/v1/reverse-geocode", {"place": point("Where")} | _RESULTS, _MATCHES)
def reverse_geocode(words: Translator, values: Json, warnings: list[str]) -> list[Json]:
    """Stops near a point."""
    return _matches(words, coordinates(values["place"]), values, None)


def _matches(words: Translator, text: Any, values: Json, modes: list[str] | None) -> list[Json]:
    if values["type"] and "STOP" not in values["type"]:
        return []
    found = words.city.stops(text, count=100 if modes else values["numResults"])
    found = [match for match in found if not modes or set(modes) & set(match.modes)][: values["numResults"]]
    return [words.match(match, rank) for rank, match in enumerate(found)]


_STOP_TIMES = {
    **{"stopId": place("The stop", False), "center": point("In place of a stop", False), **WHEN, "mode": MODE_LIST},
    "n": Option(int, "The least number to give.", None, 0, 1000),
    "window": Option(int, "Seconds for which to give all.", None, 0, 86_400),
    "direction": Option(str, "EARLIER or LATER."),
    "radius": Option(int, "Metres within which other stops count.", 0, 0, 5000),
    "exactRadius": Option(bool, "Leave out the other stops of its name and station.", False),
    "pageCursor": CURSOR,
}


@_serve("/api/v6/stoptimes", _STOP_TIMES, {"stopTimes": [{"place": _PLACE}], "place": _PLACE} | _PAGE)
def stop_times(words: Translator, values: Json, warnings: list[str]) -> Json:
    """Departures or arrivals at a stop."""
    if not (values["stopId"] or values["center"]) or (values["n"] is None and values["window"] is None):
        raise InputError("Give stopId or center, and n or window.")
    gazetteer, end = words.city.gazetteer, words.end(values["stopId"] or values["center"])
    stops, here = set(end.platforms), end.place
    if not values["exactRadius"]:
        stations = [gazetteer.stop_index[here.station]] if here.station else []
        stops.update(*(gazetteer.place_of(stop).platforms for stop in (*end.platforms[:1], *stations)))
    if values["radius"] and here.lat is not None and here.lon is not None:
        stops.update(gazetteer.around(here.lat, here.lon, values["radius"])[0].tolist())

    direction = values["direction"] or ("EARLIER" if values["arriveBy"] else "LATER")
    asked = re.fullmatch(
        r"(EARLIER|LATER)\|(-?\d{1,12})",
        values["pageCursor"] or f"{direction}|{parse_instant(values['time'], here.zone)}",
    )
    if not asked:
        raise InputError("direction is EARLIER or LATER, and pageCursor one that an answer gave.")
    sign, start = 1 if asked[1] == "LATER" else -1, checked_instant(int(asked[2]))
    modes = parameters.modes("mode", values, warnings)
    found = calls_at(
        words.city.current(start),
        gazetteer,
        [] if modes == [] else sorted(stops),
        start,
        Options(modes=tuple(modes or ())),
        values["arriveBy"],
        sign,
    )
    taken: list[Departure] = []
    reached = start + sign * ((values["window"] or 0) - 1)
    for moment, group in groupby(found, lambda each: each.call.arrival if values["arriveBy"] else each.call.departure):
        if len(taken) >= (values["n"] or 0) and sign * (moment.timestamp() - reached) > 0:
            break
        taken += group
        reached = sign * max(sign * reached, sign * int(moment.timestamp()))
        if len(taken) > _MOST_STOP_TIMES:
            raise LimitError(f"The window has over {_MOST_STOP_TIMES} stop times.")
    calendar = words.city.timetable.calendar
    if values["n"] != 0 and not (taken or values["pageCursor"] or calendar.covers(local(start, here.zone))):
        raise InputError(f"The timetable covers {calendar.dates()}.")
    first, last = (start, reached)[::sign]
    times = [words.stop_time(each) for each in taken[::sign]]
    return {
        "stopTimes": times,
        "place": words.place(here),
        "previousPageCursor": f"EARLIER|{first - 1}",
        "nextPageCursor": f"LATER|{last + 1}",
    }


@_serve("/api/v6/trip", {"tripId": Option(str, "As a leg or stop time gives it.", required=True)} | LEGS, _ITINERARY)
def trip(words: Translator, values: Json, warnings: list[str]) -> Json:
    """One run of a trip."""
    leg = words.trip(values["tripId"]).leg
    return words.itinerary(Journey(leg.departure, leg.arrival, 0, [leg]), False, values["detailedLegs"])


_ONE_TO_ALL = {
    "one": place("The origin"),
    "maxTravelTime": Option(int, "Minutes.", None, 0, 24 * 60, required=True),
} | RULES


@_serve("/api/v6/one-to-all", _ONE_TO_ALL, {"one": _PLACE, "all": [{"place": _PLACE, "duration": int, "k": int}]})
def one_to_all(words: Translator, values: Json, warnings: list[str]) -> Json:
    """The stops within some minutes of a place."""
    end = words.end(values["one"])
    is_point = not end.platforms
    options = parameters.rules(values, (is_point and not values["arriveBy"], is_point and values["arriveBy"]), warnings)
    found = words.city.reach(end.id, minutes=values["maxTravelTime"], **options)
    if not words.city.timetable.calendar.covers(found.time):
        raise InputError(found.notes[0])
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


_BOX = {"min": point("A corner"), "max": point("The opposite corner"), "modes": MODE_LIST}


@_serve("/api/v6/map/stops", _BOX | {"grouped": Option(bool, "One for each place.", False)}, [_PLACE])
def map_stops(words: Translator, values: Json, warnings: list[str]) -> list[Json]:
    """The stops in a box."""
    gazetteer, stops = words.city.gazetteer, words.city.timetable.stops
    (south, west), (north, east) = np.sort([coordinates(values["min"]), coordinates(values["max"])], axis=0)
    inside = (stops.lat >= south) & (stops.lat <= north) & (stops.lon >= west) & (stops.lon <= east)
    found, modes = (
        np.flatnonzero(inside & (gazetteer.line_counts > 0)).tolist(),
        parameters.modes("modes", values, warnings),
    )
    if len(found) > _MOST_STOPS:
        raise LimitError(f"The box has {len(found):,} stops, and may have {_MOST_STOPS:,}.")
    places: dict[str, Json] = {}
    for stop in found:
        lines = [gazetteer.line(line) for line in stops.lines[stop].tolist()]
        if modes is None or any(line.mode in modes for line in lines):
            end = gazetteer.place_of(stop) if values["grouped"] else gazetteer.of_stop(stop)
            known = places.setdefault(end.id, words.place(end.place) | {"stopId": words.tagged(end.id), "modes": []})
            known["modes"] = sorted({*known["modes"], *map(mode, lines)})
    return list(places.values())
