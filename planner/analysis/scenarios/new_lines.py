"""A line that the feed does not have: its route, stops and trips."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from planner.analysis.scenarios import trips
from planner.analysis.scenarios.changes import AddLine
from planner.analysis.scenarios.days import Days
from planner.analysis.scenarios.draft import Draft
from planner.analysis.scenarios.keys import BadKey, Point
from planner.analysis.scenarios.names import Names, Row, Site
from planner.base import limits
from planner.base.geo import distance
from planner.feeds.gtfs.modes import route_type_of


class _Stop(NamedTuple):
    id: str
    point: Point | None


def add_line(names: Names, change: AddLine) -> None:
    """It joins the feed of its first stop, and runs from that feed's first day to its last."""
    sites = [Site(each, []) if isinstance(each, Point) else names.site("stops", each) for each in change.stops]
    draft = _feed_at(names, sites[0])
    days = Days(draft)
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


def _feed_at(names: Names, site: Site) -> Draft:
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


def _stop(names: Names, draft: Draft, site: Site, fallback_name: str) -> _Stop:
    """The feed's own, if just one platform is meant. Else a new one, from which riders walk to the others."""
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
    names.new_stops.append((Row(draft, stop_id), point))
    return _Stop(stop_id, point)


def _station_of(stop: Row) -> str:
    """Or the stop itself."""
    table = stop.draft.read("stops")
    return table.text("parent_station")[table.text("stop_id") == stop.id][0] or stop.id


def _local_columns(stop: Row) -> dict[str, str]:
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
