"""Finds the lines and stops that a scenario names, and adds new lines with their routes, stops and trips."""

from difflib import get_close_matches
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from planner.analysis.scenarios import trips
from planner.analysis.scenarios.changes import AddLine
from planner.analysis.scenarios.draft import Draft, DraftDays
from planner.analysis.scenarios.keys import BadKey, Point
from planner.base import limits
from planner.base.errors import PlannerError
from planner.base.geo import distance
from planner.base.messages import first_few
from planner.feeds.gtfs.codes import route_type_of
from planner.feeds.gtfs.table import Table
from planner.places.gazetteer import Gazetteer
from planner.places.own_file import metres_to_a_stop

_BY_ID = "id:"  # a prefix for a route_id that could be mistaken for a line's name
# Metres to the nearest stop. A point is refused if it is beyond _ASTRAY, but within _NEAR with lat and lon swapped.
_ASTRAY, _NEAR = 500_000, 50_000


class DraftRow(NamedTuple):
    """A line or a stop in one feed's draft."""

    draft: Draft
    id: str  # in its own feed


class StopSite(NamedTuple):
    """The position and the platforms that a stop's name, a stop's id or a point stands for."""

    point: Point | None  # None if the feed does not say
    platforms: list[DraftRow]


class _Stop(NamedTuple):
    id: str
    point: Point | None


class DraftNames:
    """Looks up lines and stops in the drafts of all the feeds, including those that earlier changes added."""

    def __init__(self, drafts: list[Draft], gazetteer: Gazetteer) -> None:
        self.drafts, self._gazetteer = drafts, gazetteer
        self.new_stops: list[tuple[DraftRow, Point]] = []  # added by the scenario, so not in the gazetteer

    def line(self, text: str) -> DraftRow:
        """Find a line by short name, else by id, else by long name. A name that fits several lines is refused."""
        routes = [(draft, draft.read("routes")) for draft in self.drafts]
        route_id = text.removeprefix(_BY_ID)
        tests = [
            lambda draft, table: table.text("route_short_name") == text,
            lambda draft, table: np.isin(table.text("route_id"), [route_id, route_id.removeprefix(f"{draft.name}:")]),
            lambda draft, table: _folded(table, "route_short_name") == text.casefold(),
            lambda draft, table: _folded(table, "route_long_name") == text.casefold(),
        ]
        for test in tests:
            found = [
                DraftRow(draft, each) for draft, table in routes for each in table.text("route_id")[test(draft, table)]
            ]
            found = [each for each in found if _has_trips(each)] or found  # a new line may take a removed one's name
            if len(found) == 1:
                return found[0]
            if found:
                ids = ", ".join(first_few([f'"{_BY_ID}{self._full_id(each)}"' for each in found], 10))
                raise BadKey("line", f"{len(found)} lines go by {text!r}. Give one of these, or a list: {ids}.")
        known = {name for _, table in routes for name in table.text("route_short_name")}
        close = get_close_matches(text, sorted(known), 3)
        advice = f" Did you mean {' or '.join(close)}?" if close else ""
        raise BadKey("line", f"The feed has no line {text!r}.{advice}")

    def site(self, key: str, text: str) -> StopSite:
        """Find a stop by id or exact name, including stops that the scenario added. `key` is blamed in an error."""
        new = [(row, point) for row, point in self.new_stops if text in (point.name, row.id, self._full_id(row))]
        try:
            end = self._gazetteer.resolve(text, exactly=True)
        except PlannerError as error:
            if not new:
                raise BadKey(key, str(error)) from None
            return StopSite(new[0][1], [row for row, _ in new])
        point = end.position and Point(*end.position, "" if end.is_point else end.place.name)
        return StopSite(point, [*map(self._stop, end.platforms), *(row for row, _ in new)])

    def nearest_stop(self, point: Point) -> DraftRow | None:
        gazetteer, lat, lon = self._gazetteer, point.lat, point.lon
        as_given, swapped = metres_to_a_stop(gazetteer, np.array([lat, lon]), np.array([lon, lat]))
        if as_given > _ASTRAY and swapped < _NEAR:
            raise BadKey("stops", f"Latitude and longitude look swapped: no stop is near lat {lat}, lon {lon}.")
        stop = gazetteer.nearest(lat, lon)
        return None if stop is None else self._stop(stop)

    def _stop(self, stop: int) -> DraftRow:
        full_id = self._gazetteer.timetable.stops.id[stop]
        if len(self.drafts) == 1:
            return DraftRow(self.drafts[0], full_id)
        feed, _, stop_id = full_id.partition(":")
        return DraftRow(next(draft for draft in self.drafts if draft.name == feed), stop_id)

    def _full_id(self, row: DraftRow) -> str:
        return f"{row.draft.name}:{row.id}" if len(self.drafts) > 1 else row.id


def _has_trips(line: DraftRow) -> bool:
    return bool((line.draft.read("trips").lookup("route_id", [line.id]) >= 0).any())


def _folded(table: Table, column: str) -> np.ndarray:
    return np.array([text.casefold() for text in table.text(column)], object)


def add_line(names: DraftNames, change: AddLine) -> None:
    """Add the line to the feed of its first stop. It runs from that feed's first day to its last."""
    sites = [StopSite(each, []) if isinstance(each, Point) else names.site("stops", each) for each in change.stops]
    draft = _feed_at(names, sites[0])
    days = DraftDays(draft)
    if not days.on(change.days).any():
        raise BadKey("days", "The feed's calendar has none of these days.")
    stops = [_stop(names, draft, site, f"{change.name} {number}") for number, site in enumerate(sites, 1)]
    hops = _hop_seconds(change, stops)
    route_id, (service_id,) = _add_route(draft, change), days.services_for([days.on(change.days)])
    starts = np.arange(change.start, change.end, round(change.headway_minutes * 60))
    limits.check(2 * len(starts) * len(stops), limits.SCENARIO_CALLS, "Calls to add")
    directions = [(stops, hops), (stops[::-1], hops[::-1])] if change.both_ways else [(stops, hops)]
    for direction, (called, seconds) in enumerate(directions):
        ids, terminus = trips.new_trip_ids(draft, len(starts)), called[-1].point
        about = {"trip_headsign": terminus.name if terminus else "", "direction_id": direction}
        draft.add("trips", {"route_id": route_id, "service_id": service_id, "trip_id": ids, **about})
        dwells = np.array([0, *[change.dwell_seconds] * (len(called) - 2), 0])
        departures = starts[:, None] + np.cumsum([0, *seconds] + dwells)
        limits.check(departures.max() / 3600, limits.HOURS, "Hours of a trip's times")
        calls = {
            "trip_id": np.repeat(ids, len(called)),
            "arrival_time": trips.clocks((departures - dwells).ravel()),
            "departure_time": trips.clocks(departures.ravel()),
            "stop_id": [stop.id for stop in called] * len(ids),
            "stop_sequence": np.tile(np.arange(1, len(called) + 1), len(ids)),
        }
        draft.add("stop_times", calls)


def _feed_at(names: DraftNames, site: StopSite) -> Draft:
    if site.platforms:
        return site.platforms[0].draft
    nearest = names.nearest_stop(site.point) if site.point else None
    return nearest.draft if nearest else names.drafts[0]


def _add_route(draft: Draft, change: AddLine) -> str:
    (route_id,) = draft.new_ids("scenario", 1, ("routes", "route_id"), ("trips", "route_id"))
    row = {"route_id": route_id, "route_short_name": change.name, "route_type": route_type_of(change.mode)}
    optional = {"agency_id": draft.read("agency").text("agency_id")[0], "route_color": change.colour}
    draft.add("routes", [row | {column: text for column, text in optional.items() if text}])
    return route_id


def _stop(names: DraftNames, draft: Draft, site: StopSite, fallback_name: str) -> _Stop:
    """The stop for a new line to call at: the feed's own if the site is one platform, and otherwise a new stop.

    Riders walk between the new stop and the site's platforms.
    """
    if len(site.platforms) == 1 and site.platforms[0].draft is draft:
        return _Stop(site.platforms[0].id, site.point)
    if not site.point:
        raise BadKey("stops", f"The feed gives no position for the stop {site.platforms[0].id!r}. Give a point.")
    for row, point in names.new_stops:  # a loop or another new line calls there too
        if row.draft is draft and site.point in (point, point._replace(name="")):
            return _Stop(row.id, point)
    point = site.point._replace(name=site.point.name or fallback_name)
    (stop_id,) = draft.new_ids("scenario", 1, ("stops", "stop_id"), ("stop_times", "stop_id"))
    new = {"stop_id": stop_id, "stop_name": point.name, "stop_lat": f"{point.lat:.7f}", "stop_lon": f"{point.lon:.7f}"}
    neighbour = names.nearest_stop(site.point)
    if neighbour and neighbour.draft is draft:
        new |= _local_columns(neighbour)
        is_shared = draft.read("stop_areas").lookup("stop_id", [neighbour.id, _station_of(neighbour)]) >= 0
        draft.add("stop_areas", draft.copy_of("stop_areas", is_shared).assign(stop_id=stop_id).drop_duplicates())
    draft.add("stops", [new])
    names.new_stops.append((DraftRow(draft, stop_id), point))
    return _Stop(stop_id, point)


def _station_of(stop: DraftRow) -> str:
    """The id of the stop's parent station, or the stop's own id if it has none."""
    table = stop.draft.read("stops")
    return table.text("parent_station")[table.text("stop_id") == stop.id][0] or stop.id


def _local_columns(stop: DraftRow) -> dict[str, str]:
    """The fare zone and time zone of a stop, or else of its station."""
    table, found = stop.draft.read("stops"), {}
    for stop_id in (_station_of(stop), stop.id):
        for column in ("zone_id", "stop_timezone"):
            if text := "".join(table.text(column)[table.text("stop_id") == stop_id]):
                found[column] = text
    return found


def _hop_seconds(change: AddLine, stops: list[_Stop]) -> list[int]:
    for number, (here, there) in enumerate(pairwise(stops), 1):
        if here.id == there.id:
            raise BadKey("stops", f"Stops {number} and {number + 1} of the line are the same.")
    if change.hop_minutes is not None:
        return [round(minutes * 60) for minutes in change.hop_minutes]
    assert change.speed_kmh
    points = [stop.point for stop in stops if stop.point]
    if unplaced := [stop.id for stop in stops if not stop.point]:
        raise BadKey("stops", f"The feed gives no position for the stop {unplaced[0]!r}. Give hop_minutes.")
    metres = [distance(here.lat, here.lon, there.lat, there.lon) for here, there in pairwise(points)]
    return [max(round(each * 3.6 / change.speed_kmh), 1) for each in metres]
