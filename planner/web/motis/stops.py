"""MOTIS's geocoding, stop times and stops on a map."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
from msgspec.structs import asdict

from planner import InputError, LimitError, UnknownPlace
from planner.base.clock import checked_instant, local, parse_instant
from planner.base.parsing import Option
from planner.journeys.boards import board_stops, modes_at
from planner.journeys.repeats import Due
from planner.journeys.stop_events import Second, StopEvents
from planner.options import Options
from planner.places.gazetteer import End, Gazetteer
from planner.timetable.direction import BACKWARD, FORWARD, Direction
from planner.web.motis import parameters
from planner.web.motis.objects import MATCH_TYPES, Translator, coordinates, mode
from planner.web.motis.parameters import CURSOR, MODE_LIST, WHEN, place, point
from planner.web.motis.results import GeocodeMatch, MapStop, StopTimes
from planner.web.motis.serving import Values, serve

_MOST_STOP_TIMES, _MOST_STOPS = 2000, 20_000
_RESULTS = {
    "numResults": Option(int, "How many places to give.", 10, 1, 100),
    "type": Option(tuple, "The kinds of place to give: any of STOP, ADDRESS and PLACE.", most=10),
}
_GEOCODE = {
    "text": Option(str, "What to look for.", required=True),
    "mode": MODE_LIST,
    "place": point("Matches near it come sooner", required=False),
    **_RESULTS,
}


@serve("/api/v1/geocode", _GEOCODE, list[GeocodeMatch])
def geocode(words: Translator, values: Values, warnings: list[str]) -> list[GeocodeMatch]:
    """Stops, addresses and other places by name."""
    near = coordinates(values["place"]) if values["place"] else None
    return _matches(words, values["text"], values, parameters.modes("mode", values, warnings), near)


@serve("/api/v1/reverse-geocode", {"place": point("The point to look round")} | _RESULTS, list[GeocodeMatch])
def reverse_geocode(words: Translator, values: Values, warnings: list[str]) -> list[GeocodeMatch]:
    """Stops, addresses and other places near a point."""
    return _matches(words, coordinates(values["place"]), values, None)


def _matches(
    words: Translator, text: Any, values: Values, modes: list[str] | None, near: tuple[float, float] | None = None
) -> list[GeocodeMatch]:
    """`modes` narrows only the stops."""
    kinds = [kind for kind, name in MATCH_TYPES.items() if not values["type"] or name in values["type"]]
    if not kinds:
        return []
    found = words.city.gazetteer.search(text, 100 if modes else values["numResults"], near, kinds)
    found = [match for match in found if not modes or match.kind != "stop" or set(modes) & set(match.modes)]
    found = found[: values["numResults"]]
    return [words.match(match, rank) for rank, match in enumerate(found)]


_STOP_TIMES = {
    "stopId": place("The stop", required=False),
    "center": point("In place of a stop, or of one that is unknown", required=False),
    **WHEN,
    "mode": MODE_LIST,
    "n": Option(int, "The least number of stop times to give. Give this or window.", None, 0, 1000),
    "window": Option(int, "Seconds from the time, for which to give every stop time.", None, 0, 86_400),
    "direction": Option(str, "EARLIER or LATER: on which side of the time to look."),
    "radius": Option(int, "Metres within which other stops count.", 0, 0, 5000),
    "exactRadius": Option(bool, "Leave out the other stops of its name and station.", False),
    "pageCursor": CURSOR,
}


@serve("/api/v6/stoptimes", _STOP_TIMES, StopTimes)
def stop_times(words: Translator, values: Values, warnings: list[str]) -> StopTimes:
    """Departures or arrivals at a stop."""
    if not (values["stopId"] or values["center"]) or (values["n"] is None and values["window"] is None):
        raise InputError("Give stopId or center, and n or window.")
    end = _stop_or_center(words, values)
    here = end.place
    direction, start = _page_start(values, here.timezone)
    timetable = words.city.current(start)
    gazetteer, calendar = words.city.gazetteer.under(timetable), timetable.calendar
    modes = parameters.modes("mode", values, warnings)
    stops = [] if modes == [] else _stops_meant(gazetteer, end, values)
    options = Options(modes=tuple(modes or ()))
    events = StopEvents(timetable, gazetteer, stops, options, words.city.effort(), values["arriveBy"])
    seconds = events.seconds(start, direction.instant(int(options.within * 3600), start), direction)
    taken, reached = _page(seconds, direction, start, values)
    day = local(start, here.timezone)
    if values["n"] != 0 and not (taken or values["pageCursor"] or calendar.covers(day)):
        raise InputError(calendar.covering())
    warnings += map(str, calendar.remarks_on(day, modes_at(gazetteer, stops)))
    first, last = direction.ordered((start, reached))
    return StopTimes(
        stop_times=[words.stop_time(events.event(due)) for due in taken],
        place=words.place(here),
        previous_page_cursor=f"EARLIER|{first - 1}",
        next_page_cursor=f"LATER|{last + 1}",
        warnings=warnings,
    )


def _stop_or_center(words: Translator, values: Values) -> End:
    """A client that has kept an id from an older feed sends the stop's position too."""
    try:
        return words.end(values["stopId"] or values["center"])
    except UnknownPlace:
        if not values["center"]:
            raise
        return words.end(values["center"])


def _stops_meant(gazetteer: Gazetteer, end: End, values: Values) -> list[int]:
    if end.is_point and not values["radius"]:
        return board_stops(gazetteer, end)
    stops, here = set(end.platforms), end.place
    if not values["exactRadius"]:
        if end.platforms:
            stops.update(gazetteer.place_of(end.platforms[0]).platforms)
        if here.station:
            stops.update(gazetteer.place_of(gazetteer.stop_index[here.station]).platforms)
    if values["radius"] and here.lat is not None and here.lon is not None:
        near, _ = gazetteer.around(here.lat, here.lon, values["radius"])
        stops.update(near.tolist())
    return sorted(stops)


def _page_start(values: Values, timezone: str) -> tuple[Direction, int]:
    """Which way the page runs, and from which instant."""
    way = values["direction"] or ("EARLIER" if values["arriveBy"] else "LATER")
    cursor = values["pageCursor"] or f"{way}|{parse_instant(values['time'], timezone)}"
    asked = re.fullmatch(r"(?P<way>EARLIER|LATER)\|(?P<instant>-?\d{1,12})", cursor)
    if not asked:
        raise InputError("direction is EARLIER or LATER, and pageCursor one that an answer gave.")
    return FORWARD if asked["way"] == "LATER" else BACKWARD, checked_instant(int(asked["instant"]))


def _page(seconds: Iterable[Second], direction: Direction, start: int, values: Values) -> tuple[list[Due], int]:
    """All of the window and at least `n`, never parting those of one second; and the last instant that they cover."""
    taken: list[Due] = []
    covered = (values["window"] or 0) - 1
    for instant, calls in seconds:
        time = direction.time(instant, start)
        if len(taken) >= (values["n"] or 0) and time > covered:
            break
        taken += direction.ordered(calls)
        covered = max(covered, time)
        if len(taken) > _MOST_STOP_TIMES:
            raise LimitError(f"The window has over {_MOST_STOP_TIMES} stop times.")
    return direction.ordered(taken), direction.instant(covered, start)


_BOX = {"min": point("A corner of the box"), "max": point("The opposite corner"), "modes": MODE_LIST}


@serve(
    "/api/v6/map/stops",
    _BOX | {"grouped": Option(bool, "Give one stop for each place, and not each platform.", False)},
    list[MapStop],
)
def map_stops(words: Translator, values: Values, warnings: list[str]) -> list[MapStop]:
    """The stops in a box."""
    gazetteer, stops = words.city.gazetteer, words.city.timetable.stops
    (south, west), (north, east) = np.sort([coordinates(values["min"]), coordinates(values["max"])], axis=0)
    inside = (stops.lat >= south) & (stops.lat <= north) & (stops.lon >= west) & (stops.lon <= east)
    found = np.flatnonzero(inside & (gazetteer.line_counts > 0)).tolist()
    modes = parameters.modes("modes", values, warnings)
    if len(found) > _MOST_STOPS:
        raise LimitError(f"The box has {len(found):,} stops, and may have {_MOST_STOPS:,}.")
    places: dict[str, MapStop] = {}
    effort = words.city.effort()
    for stop in found:
        effort.check()
        lines = [gazetteer.line(line) for line in stops.lines[stop].tolist()]
        if modes is None or any(line.mode in modes for line in lines):
            end = gazetteer.hub_of(stop) if values["grouped"] else gazetteer.of_stop(stop)
            if end.id not in places:
                places[end.id] = MapStop(**asdict(words.place(end.place)), modes=[])
                places[end.id].stop_id = words.tagged(end.id)
            known = places[end.id]
            known.modes = sorted({*known.modes, *map(mode, lines)})
    return list(places.values())
