"""Why there is no journey, found by searching again with limits lifted."""

import math
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import product
from typing import Any

from planner.base.clock import parse_instant
from planner.base.terminal import day_text, distance_text, plural
from planner.journeys.legs import build_journey
from planner.journeys.results import Journey, Reason
from planner.options import OPTIONS, Options
from planner.places.gazetteer import End
from planner.routing.fastest import fastest
from planner.routing.front import Stair
from planner.routing.pages import find_page
from planner.routing.passes import earliest_arrivals
from planner.routing.query import Query
from planner.timetable.calendar import utc_day
from planner.walking.walker import end_walks, range_option, shortest_walk, walk

_USUAL = Options()
_FILTERS = {
    "wheelchair": "trips or stops that are not accessible",
    "avoid_lines": "the lines to avoid",
    "via": "no detour by the via places",
}
_RANGES = ("max_walk", "max_access", "within")
_MONTHS, _MONTH = 13, 28 * 86_400  # shorter than a search, so that a long journey fits in one


def find_reason(query: Query, asked: datetime) -> Reason:
    calendar, options = query.timetable.calendar, query.options
    if not calendar.covers(asked):
        message = f"The timetable covers {calendar.dates()}, and not {day_text(asked)}."
        return Reason("outside_service_period", message, _covered_time(query, asked))
    ends = [("from", query.origin), ("to", query.destination), *(("via", end) for end in query.via)]
    if reason := next(filter(None, (_cut_off(query, role, end) for role, end in ends)), None):
        return reason
    if options.cursor:
        return Reason("no_connection", f"There are no more journeys within {options.within:g} hours.")

    # The rider's own limits first, each alone and back to its default; then the defaults too; then all together.
    own = [name for name in ("max_transfers", "modes", *_FILTERS) if getattr(options, name) != getattr(_USUAL, name)]
    own += [name for name in _RANGES if getattr(options, name) < getattr(_USUAL, name)]
    usual = {name: getattr(_USUAL, name) for name in own}
    widest = {name: OPTIONS[name].kind(OPTIONS[name].most) for name in _RANGES}
    if all(end.platforms for _, end in ends):
        del widest["max_access"]
    tries = [{name: value} for name, value in usual.items()]
    if not (reason := _first_that_works(query, tries)) and (lifted := _first_that_works(query, [usual | widest])):
        tries = [usual] * (len(usual) > 1) + [{name: most} for name, most in widest.items()]
        reason = _first_that_works(query, tries) or lifted
    return reason or _unconnected(query, asked)


def _cut_off(query: Query, role: str, end: End) -> Reason | None:
    """For an end from which no stop with service can be reached on foot."""
    gazetteer, options, place = query.gazetteer, query.options, end.place
    if (end_walks(gazetteer, end, options)["radius"] <= options.max_walk).any():
        return None
    lead = f"No trip calls at {place.name}." if end.platforms else f"No stop is near {place.name}."
    nearest = None if place.lat is None or place.lon is None else gazetteer.nearest(place.lat, place.lon)
    if nearest is None:
        return Reason("no_stops_nearby", lead)
    _, metres, start, stop = shortest_walk(end.spots, [gazetteer.stop(nearest)], options)
    message, limit = f"{lead} The nearest stop is {distance_text(metres)} away: {stop.name}.", range_option(start, stop)
    if metres <= (OPTIONS[limit].most or 0):
        return Reason("no_stops_nearby", message, {limit: _rounded_up(metres)})
    instead = gazetteer.place_of(nearest).id
    if role == "via":
        return Reason("no_stops_nearby", message, {"via": [instead if each is end else each.id for each in query.via]})
    return Reason("no_stops_nearby", message, {role: instead})


def _first_that_works(query: Query, tries: list[dict[str, Any]]) -> Reason | None:
    for lifted in tries:
        wider = query.under(_plain(query, **lifted))
        if found := find_page(wider, None).journeys:
            journey = build_journey(wider, found[0])
            if "max_transfers" in lifted and not wider.via:
                journey = _with_fewest_transfers(wider, journey)
            needs = {name: need for name in lifted if (need := _need(name, query, wider, journey))}
            message = f"It is possible with {' and '.join(words for words, _ in needs.values()) or 'wider limits'}."
            return Reason("too_restrictive", message, {name: value for name, (_, value) in needs.items()} or lifted)
    return None


def _with_fewest_transfers(query: Query, known: Journey) -> Journey:
    arrivals = earliest_arrivals(query, [Stair(0, known.transfers)], query.limit)
    fewest = min((transfers for _, transfers in arrivals), default=known.transfers)
    plan = fastest(query, [Stair(0, fewest)], query.limit, 0) if fewest < known.transfers else None
    return build_journey(query, [plan]) if plan else known


def _need(name: str, query: Query, wider: Query, journey: Journey) -> tuple[str, Any] | None:
    """What the journey needs of a limit, in words and as the option's value; None if it keeps to the limit."""
    limit, legs = getattr(query.options, name), journey.legs
    if name in _FILTERS:
        return _FILTERS[name], None
    if name == "modes":
        modes = sorted({leg.mode for leg in legs if leg.run} - set(query.options.mode_names))
        return (f"{' and '.join(modes)} too", [*limit, *modes]) if modes else None
    if name == "max_transfers":
        return (plural(journey.transfers, "transfer"), journey.transfers) if journey.transfers > limit else None
    if name == "within":
        far = journey.arrival if query.ahead.sign > 0 else journey.departure
        hours = math.ceil(abs(far.timestamp() - query.instant) / 3600)
        words = f"a window of {plural(hours, 'hour')}: the journey leaves at {journey.departure:%H:%M} on "
        return (words + day_text(journey.departure), hours) if hours > limit else None
    walks = (walk(leg.origin, leg.destination, query.options) for leg in legs if not leg.run)
    metres = max((each.metres for each in walks if range_option(each.origin, each.destination) == name), default=0)
    needed = min(_rounded_up(metres), getattr(wider.options, name))
    return (f"a walk of {distance_text(metres)}", needed) if metres > limit else None


def _covered_time(query: Query, asked: datetime) -> dict[str, Any]:
    """The same time on the nearest day with service, or else that of the nearest journey."""
    time = f"{query.timetable.calendar.nearest_service(asked.date())}T{asked:%H:%M}"
    moved = query.under(_plain(query), parse_instant(time, query.origin.place.timezone))
    if find_page(moved, None).journeys:
        return {_when(query): time}
    return _time_of(query, journey) if (journey := _nearest_journey(moved)) else {}


def _unconnected(query: Query, asked: datetime) -> Reason:
    """No limit is to blame. Perhaps the service has not begun, or is over."""
    calendar = query.timetable.calendar
    if not (journey := _nearest_journey(query)):
        return Reason("no_connection", "Nothing in the timetable connects these places in the year before or after.")
    which = "last" if journey.departure < asked else "next" if query.ahead.sign > 0 else "first"
    message = f"The {which} one leaves at {journey.departure:%H:%M} on {day_text(journey.departure)}."
    edge = calendar.last_day if query.ahead.sign > 0 else calendar.first_day
    code = "outside_service_period" if abs(edge - asked.toordinal()) <= 1 else "no_connection"
    return Reason(code, f"{message} The timetable covers {calendar.dates()}.", _time_of(query, journey))


def _nearest_journey(query: Query) -> Journey | None:
    """Month by month, in both directions."""
    calendar, options = query.timetable.calendar, _plain(query, within=OPTIONS["within"].most)
    for month, sign in product(range(_MONTHS), (-query.ahead.sign, query.ahead.sign)):
        instant = query.instant + sign * month * _MONTH
        if calendar.first_day - 1 <= utc_day(instant) if sign < 0 else utc_day(instant) <= calendar.last_day + 1:
            moved = query.under(options, instant, sign)
            if found := find_page(moved, None).journeys:
                return build_journey(moved, found[0])
    return None


def _plain(query: Query, **changes: Any) -> Options:
    return replace(query.options, count=1, algorithm=None, details=False, cursor=None, **changes)


def _time_of(query: Query, journey: Journey) -> dict[str, Any]:
    """To the minute, as a form holds it."""
    time = journey.departure if query.ahead.sign > 0 else journey.arrival + timedelta(seconds=59)
    hours = math.ceil((journey.duration + 60) / 3600)
    wider = {"within": hours} if hours > query.options.within else {}
    return {_when(query): time.isoformat(timespec="minutes"), **wider}


def _when(query: Query) -> str:
    return "depart" if query.ahead.sign > 0 else "arrive_by"


def _rounded_up(metres: float) -> int:
    return math.ceil(metres / 50) * 50
