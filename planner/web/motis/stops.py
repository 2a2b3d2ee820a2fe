"""MOTIS's geocoding, stop times and stops on a map."""

import re
from itertools import groupby
from typing import Any

import numpy as np

from planner import InputError, LimitError
from planner.base.clock import checked_instant, local, parse_instant
from planner.base.parsing import Option
from planner.journeys.boards import StopEvent, stop_events
from planner.options import Options
from planner.timetable.direction import Direction
from planner.web.motis import parameters
from planner.web.motis.objects import Json, Translator, coordinates, mode
from planner.web.motis.parameters import CURSOR, MODE_LIST, WHEN, place, point
from planner.web.motis.serving import PAGE, PLACE, serve

_MOST_STOP_TIMES, _MOST_STOPS = 2000, 20_000
_MATCHES = [PLACE | {"type": str, "id": str, "score": float}]
_RESULTS = {
    "numResults": Option(int, "How many.", 10, 1, 100),
    "type": Option(tuple, "Only STOP finds anything.", most=10),
}


@serve(
    "/api/v1/geocode", {"text": Option(str, "What to look for.", required=True), "mode": MODE_LIST} | _RESULTS, _MATCHES
)
def geocode(words: Translator, values: Json, warnings: list[str]) -> list[Json]:
    """Stops by name."""
    return _matches(words, values["text"], values, parameters.modes("mode", values, warnings))


@serve("/api/v1/reverse-geocode", {"place": point("Where")} | _RESULTS, _MATCHES)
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


@serve("/api/v6/stoptimes", _STOP_TIMES, {"stopTimes": [{"place": PLACE}], "place": PLACE} | PAGE)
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
        values["pageCursor"] or f"{direction}|{parse_instant(values['time'], here.timezone)}",
    )
    if not asked:
        raise InputError("direction is EARLIER or LATER, and pageCursor one that an answer gave.")
    sign, start = 1 if asked[1] == "LATER" else -1, checked_instant(int(asked[2]))
    modes = parameters.modes("mode", values, warnings)
    found = stop_events(
        words.city.current(start),
        gazetteer,
        [] if modes == [] else sorted(stops),
        start,
        Options(modes=tuple(modes or ())),
        words.city.effort(),
        values["arriveBy"],
        Direction(sign > 0),
    )
    taken: list[StopEvent] = []
    reached = start + sign * ((values["window"] or 0) - 1)
    for moment, group in groupby(found, lambda each: each.call.arrival if values["arriveBy"] else each.call.departure):
        if len(taken) >= (values["n"] or 0) and sign * (moment.timestamp() - reached) > 0:
            break
        taken += group
        reached = sign * max(sign * reached, sign * int(moment.timestamp()))
        if len(taken) > _MOST_STOP_TIMES:
            raise LimitError(f"The window has over {_MOST_STOP_TIMES} stop times.")
    calendar = words.city.timetable.calendar
    if values["n"] != 0 and not (taken or values["pageCursor"] or calendar.covers(local(start, here.timezone))):
        raise InputError(calendar.covering())
    first, last = (start, reached)[::sign]
    times = [words.stop_time(each) for each in taken[::sign]]
    return {
        "stopTimes": times,
        "place": words.place(here),
        "previousPageCursor": f"EARLIER|{first - 1}",
        "nextPageCursor": f"LATER|{last + 1}",
    }


_BOX = {"min": point("A corner"), "max": point("The opposite corner"), "modes": MODE_LIST}


@serve("/api/v6/map/stops", _BOX | {"grouped": Option(bool, "One for each place.", False)}, [PLACE])
def map_stops(words: Translator, values: Json, warnings: list[str]) -> list[Json]:
    """The stops in a box."""
    gazetteer, stops = words.city.gazetteer, words.city.timetable.stops
    (south, west), (north, east) = np.sort([coordinates(values["min"]), coordinates(values["max"])], axis=0)
    inside = (stops.lat >= south) & (stops.lat <= north) & (stops.lon >= west) & (stops.lon <= east)
    found = np.flatnonzero(inside & (gazetteer.line_counts > 0)).tolist()
    modes = parameters.modes("modes", values, warnings)
    if len(found) > _MOST_STOPS:
        raise LimitError(f"The box has {len(found):,} stops, and may have {_MOST_STOPS:,}.")
    places: dict[str, Json] = {}
    effort = words.city.effort()
    for stop in found:
        effort.check()
        lines = [gazetteer.line(line) for line in stops.lines[stop].tolist()]
        if modes is None or any(line.mode in modes for line in lines):
            end = gazetteer.place_of(stop) if values["grouped"] else gazetteer.of_stop(stop)
            known = places.setdefault(end.id, words.place(end.place) | {"stopId": words.tagged(end.id), "modes": []})
            known["modes"] = sorted({*known["modes"], *map(mode, lines)})
    return list(places.values())
