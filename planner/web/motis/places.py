"""MOTIS's endpoints that list places: by name, near a point, in a box, and within a travel time (one-to-all)."""

import math
from datetime import timedelta
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec.structs import asdict

from planner import InputError, LimitError
from planner.base.parsing import Option
from planner.routing.street_rides import LONGEST_END
from planner.web.motis import parameters
from planner.web.motis.objects import MATCH_TYPES, Translator, coordinates, mode
from planner.web.motis.parameters import CORNERS, MODE_LIST, RULES, place, point
from planner.web.motis.results import GeocodeMatch, MapStop, Reachable, ReachablePlace
from planner.web.motis.serving import Values, serve

if TYPE_CHECKING:
    from planner.analysis.reach import Reached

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
_MOST_STOPS = 20_000
_BOX = CORNERS | {"modes": MODE_LIST}
_ONE_TO_ALL = {
    "one": place("The origin"),
    "maxTravelTime": Option(int, "The longest travel time, in minutes.", None, 0, 24 * 60, required=True),
} | RULES


@serve("/api/v1/geocode", _GEOCODE, list[GeocodeMatch])
def geocode(translator: Translator, values: Values, warnings: list[str]) -> list[GeocodeMatch]:
    """Stops, addresses and other places by name."""
    near = coordinates(values["place"]) if values["place"] else None
    return _matches(translator, values["text"], values, parameters.modes("mode", values, warnings), near)


@serve("/api/v1/reverse-geocode", {"place": point("The point to look round")} | _RESULTS, list[GeocodeMatch])
def reverse_geocode(translator: Translator, values: Values, warnings: list[str]) -> list[GeocodeMatch]:
    """Stops, addresses and other places near a point."""
    return _matches(translator, coordinates(values["place"]), values, None)


def _matches(
    translator: Translator, text: Any, values: Values, modes: list[str] | None, near: tuple[float, float] | None = None
) -> list[GeocodeMatch]:
    """The places that fit a name or lie near a point. `modes` filters the stops, and no other kind of place."""
    kinds = [kind for kind, name in MATCH_TYPES.items() if not values["type"] or name in values["type"]]
    if not kinds:
        return []
    found = translator.city.gazetteer.search(text, 100 if modes else values["numResults"], near, kinds)
    found = [match for match in found if not modes or match.kind != "stop" or set(modes) & set(match.modes)]
    found = found[: values["numResults"]]
    return [translator.match(match, rank) for rank, match in enumerate(found)]


@serve(
    "/api/v6/map/stops",
    _BOX | {"grouped": Option(bool, "Give one stop for each place, and not each platform.", False)},
    list[MapStop],
    older_version=1,
)
def map_stops(translator: Translator, values: Values, warnings: list[str]) -> list[MapStop]:
    """The stops in a box."""
    gazetteer, stops = translator.city.gazetteer, translator.city.timetable.stops
    inside = parameters.box(values).holds(stops.lat, stops.lon)
    found = np.flatnonzero(inside & (gazetteer.line_counts > 0)).tolist()
    modes = parameters.modes("modes", values, warnings)
    if len(found) > _MOST_STOPS:
        raise LimitError(f"The box has {len(found):,} stops, and may have {_MOST_STOPS:,}.")
    places: dict[str, MapStop] = {}
    effort = translator.city.effort()
    for stop in found:
        effort.check()
        lines = [gazetteer.line(line) for line in stops.lines[stop].tolist()]
        if modes is None or any(line.mode in modes for line in lines):
            end = gazetteer.hub_of(stop) if values["grouped"] else gazetteer.of_stop(stop)
            if end.id not in places:
                places[end.id] = MapStop(**asdict(translator.place(end.place)), modes=[])
                places[end.id].stop_id = translator.tagged(end.id)
            known = places[end.id]
            known.modes = sorted({*known.modes, *(mode(line, translator.version) for line in lines)})
    return list(places.values())


@serve("/api/v6/one-to-all", _ONE_TO_ALL, Reachable, older_version=1)
def one_to_all(translator: Translator, values: Values, warnings: list[str]) -> Reachable:
    """The stops within some minutes of a place."""
    end, arrive_by = translator.end(values["one"]), values["arriveBy"]
    options = parameters.rules(
        translator.city,
        values,
        warnings,
        from_point=end.is_point and not arrive_by,
        to_point=end.is_point and arrive_by,
    )
    found = translator.city.reach(end.id, minutes=values["maxTravelTime"], **options)
    calendar = translator.city.timetable.calendar
    if not calendar.covers(found.time):
        raise InputError(calendar.not_covering(found.time))
    warnings += map(str, calendar.remarks_on(found.time))
    stops = found.stops
    if (street_mode := options.get("last" if arrive_by else "first")) in ("bicycle", "drop_off"):
        # MOTIS also lists the stops that the vehicle alone reaches. `reach` leaves them out for a car, and for `last`.
        alone: Values = options | {"modes": [], "first": street_mode, "last": "walk"}
        without_transit = translator.city.reach(end.id, minutes=min(values["maxTravelTime"], LONGEST_END / 60), **alone)
        stops = _quickest_to_each([*without_transit.stops, *stops])
    reached = []
    for each in stops:
        length = timedelta(seconds=each.travel_time)
        if arrive_by:
            there = translator.departure(each.stop, found.time - length)
        else:
            there = translator.arrival(each.stop, found.time + length)
        vehicles = each.transfers + 1 if each.by_vehicle else 0
        reached.append(ReachablePlace(there, duration=math.ceil(each.travel_time / 60), k=vehicles))
    return Reachable(translator.place(found.origin), reached, warnings, translator.attribution)


def _quickest_to_each(reached: list["Reached"]) -> list["Reached"]:
    quickest: dict[str | None, Reached] = {}
    for each in sorted(reached, key=lambda each: each.travel_time):
        quickest.setdefault(each.stop.stop_id, each)
    return list(quickest.values())
