"""MOTIS's departures and arrivals at a stop."""

import re
from collections.abc import Iterable

from planner import InputError, LimitError, UnknownPlace
from planner.base.clock import checked_instant, local, parse_instant
from planner.base.parsing import Option
from planner.options import Options
from planner.places.ends import End
from planner.places.gazetteer import Gazetteer
from planner.results.build_board import modes_at
from planner.results.coverage import stops_at
from planner.results.stop_events import CallsAtInstant, DatedCall, StopEvents
from planner.timetable.tables import BACKWARD, FORWARD, Direction
from planner.web.motis import parameters
from planner.web.motis.objects import Translator
from planner.web.motis.parameters import CURSOR, MODE_LIST, WHEN, asked_time, place, point
from planner.web.motis.results import StopTimes
from planner.web.motis.serving import Values, serve

_MOST_STOP_TIMES = 2000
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


@serve("/api/v6/stoptimes", _STOP_TIMES, StopTimes, older_version=5)
def stop_times(translator: Translator, values: Values, warnings: list[str]) -> StopTimes:
    """Departures or arrivals at a stop."""
    if not (values["stopId"] or values["center"]) or (values["n"] is None and values["window"] is None):
        raise InputError("Give stopId or center, and n or window.")
    end = _stop_or_center(translator, values)
    here = end.place
    direction, start = _page_start(values, here.timezone)
    timetable = translator.city.current(start)
    gazetteer, calendar = translator.city.gazetteer.under(timetable), timetable.calendar
    modes = parameters.modes("mode", values, warnings)
    stops, options = _stops_meant(gazetteer, end, values), Options.parse({"modes": modes})
    events = StopEvents(
        timetable, gazetteer, stops, options, translator.city.effort(), values["arriveBy"], lists_closed=True
    )
    seconds = events.by_instant(start, direction.instant(options.within_seconds, start), direction)
    taken, reached = _page(seconds, direction, start, values)
    day = local(start, here.timezone)
    if values["n"] != 0 and not (taken or values["pageCursor"] or calendar.covers(day)):
        raise InputError(calendar.covering())
    warnings += map(str, calendar.remarks_on(day, modes_at(gazetteer, stops)))
    first, last = direction.ordered((start, reached))
    return StopTimes(
        stop_times=[translator.stop_time(events.event(due)) for due in taken],
        place=translator.place(here),
        previous_page_cursor=f"EARLIER|{first - 1}",
        next_page_cursor=f"LATER|{last + 1}",
        warnings=warnings,
    )


def _stop_or_center(translator: Translator, values: Values) -> End:
    """The stop, or `center` if the stop is unknown: a client may have kept an id from an older feed."""
    try:
        return translator.end(values["stopId"] or values["center"])
    except UnknownPlace:
        if not values["center"]:
            raise
        return translator.end(values["center"])


def _stops_meant(gazetteer: Gazetteer, end: End, values: Values) -> list[int]:
    if end.is_point and not values["radius"]:
        return stops_at(gazetteer, end)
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
    """The direction of time in which the page runs, and the instant at which it starts."""
    side = values["direction"] or ("EARLIER" if values["arriveBy"] else "LATER")
    cursor = values["pageCursor"] or f"{side}|{parse_instant(asked_time(values), timezone)}"
    asked = re.fullmatch(r"(?P<side>EARLIER|LATER)\|(?P<instant>-?\d{1,12})", cursor)
    if not asked:
        raise InputError("direction is EARLIER or LATER, and pageCursor one that an answer gave.")
    return FORWARD if asked["side"] == "LATER" else BACKWARD, checked_instant(int(asked["instant"]))


def _page(
    seconds: Iterable[CallsAtInstant], direction: Direction, start: int, values: Values
) -> tuple[list[DatedCall], int]:
    """The calls of one page, and the last instant that the page covers.

    A page has every call in the window, and at least `n` calls. Calls in the same second are never split between pages.
    """
    taken: list[DatedCall] = []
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
