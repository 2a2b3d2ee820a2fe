"""Builds the list of vehicles: those whose position live data reports, and the others, placed by their times."""

import math
from collections.abc import Iterator
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from planner.base.arrays import NONE
from planner.base.clock import local
from planner.base.effort import Effort
from planner.base.geo import METRES_PER_DEGREE, metres_along, path_between
from planner.base.messages import said
from planner.base.spelling import natural
from planner.feeds.realtime import STALE
from planner.results.build_runs import run_calls, run_fields
from planner.results.selection import Selection, lines_near
from planner.results.vehicles import MovingVehicle, Vehicles
from planner.streets.bus_roads import longest_drive
from planner.timetable.directory import Directory
from planner.timetable.live.alerts import find_alerts
from planner.timetable.road_paths import road_path
from planner.timetable.runs import describe_run, headsign, live_records, run_key
from planner.timetable.tables import Timetable
from planner.timetable.under_way import (
    DatedRuns,
    are_cancelled,
    arrivals,
    call_counts,
    calls_from,
    departures,
    made_calls,
    next_calls,
    patterns_of,
    runs_between,
    waypoints,
)

# Seconds for which a reported position holds. It may be STALE in its message, and the message may be STALE too.
_POSITION_HOLDS = 2 * STALE
_OFF_TIMETABLE = 2 * 3600  # seconds before its run starts or after it should end, within which a vehicle is looked for
_OFF_PATH = 500  # metres by which a stop may lie off its run's shape
_LOOK_AHEAD = 20  # metres of the path that give a vehicle's bearing
# Where a path passes a place twice, the time tells the passes apart: ten seconds off count as much as a metre off.
_METRES_PER_SECOND_OFF = 0.1


class _Placed(NamedTuple):
    run: int
    day: int
    next_call: int  # a position in the run
    lat: float
    lon: float
    bearing: float | None
    estimated: bool


def vehicles(
    timetable: Timetable, directory: Directory, asked: Selection, estimated: bool, effort: Effort, notes: list[str]
) -> Vehicles:
    patterns, positions = patterns_of(timetable, asked.lines, asked.stops), _positions_at(timetable, asked.instant)
    placed = _reported(timetable, patterns, positions, asked)
    if estimated:
        if asked.area:  # a reported position may be anywhere, but an estimated one lies on its run's path
            patterns = patterns[
                np.isin(timetable.forward.patterns["line"][patterns], lines_near(timetable, asked.area))
            ]
        placed += _estimated(timetable, directory, patterns, positions, asked, effort)
    found = list(_described(timetable, directory, placed, effort))
    line_order = {name: natural(name or "") for name in {each.line for each in found}}
    found.sort(key=lambda each: (line_order[each.line], each.line_id, each.direction_id or 0, each.trip_start))
    return Vehicles(
        time=local(asked.instant, asked.timezone),
        vehicles=found,
        message=None if found else _why_none(timetable, asked, is_known=estimated or bool(positions)),
        live=timetable.live.in_use,
        notes=notes,
    )


def _why_none(timetable: Timetable, asked: Selection, is_known: bool) -> str:
    time, calendar = local(asked.instant, asked.timezone), timetable.calendar
    if not is_known:
        return said("no_positions")
    return said("no_vehicles") if calendar.covers(time) else str(calendar.not_covering(time))


def _positions_at(timetable: Timetable, instant: int) -> dict[str, dict[str, Any]]:
    """The vehicles whose reported position holds at the instant, by `run_key`."""
    return {
        key: fields
        for key, fields in timetable.live.vehicles.items()
        if "lat" in fields and abs(fields["time"] - instant) <= _POSITION_HOLDS
    }


def _run_keys(timetable: Timetable, runs: DatedRuns) -> list[str]:
    trip_ids = map(timetable.trips.id.__getitem__, timetable.runs["trip"][runs.run].tolist())
    return list(map(run_key, trip_ids, runs.day.tolist(), live_records(timetable, runs.run)["start"].tolist()))


def _reported(
    timetable: Timetable, patterns: np.ndarray, positions: dict[str, dict[str, Any]], asked: Selection
) -> list[_Placed]:
    """The vehicles that live data places. One may be on the road though its times say that its run is not."""
    if asked.area and positions:
        lat, lon = (np.array([each[name] for each in positions.values()]) for name in ("lat", "lon"))
        positions = dict(compress(positions.items(), asked.area.holds(lat, lon).tolist()))
    if not positions:
        return []
    runs = runs_between(timetable, patterns, asked.instant - _OFF_TIMETABLE, asked.instant + _OFF_TIMETABLE)
    # A key has the run's start as its second word. Picking by that first spares making the keys of most runs.
    starts = [int(key.split(" ")[1]) for key in positions]
    runs = runs.take(np.isin(live_records(timetable, runs.run)["start"], starts))
    reports = [positions.get(key) for key in _run_keys(timetable, runs)]
    runs, found = runs.take(np.flatnonzero([bool(each) for each in reports])), list(filter(None, reports))
    lat, lon = (np.array([each[name] for each in found]) for name in ("lat", "lon"))

    ahead = next_calls(timetable, runs, asked.instant)
    # With no prediction, the timetable cannot say how far a vehicle has come, but its position can.
    unpredicted = np.flatnonzero(live_records(timetable, runs.run)["first"] == NONE)
    ahead[unpredicted] = _calls_ahead_of(
        timetable, runs.take(unpredicted), lat[unpredicted], lon[unpredicted], asked.instant, ahead[unpredicted]
    )
    ahead = made_calls(timetable, runs.run, ahead, step=1)
    return [
        _Placed(
            *(runs.run.item(row), runs.day.item(row), ahead.item(row)),
            *(lat.item(row), lon.item(row), found[row].get("bearing")),
            estimated=False,
        )
        for row in _still_to_call(timetable, runs, ahead, asked.stops).tolist()
    ]


def _calls_ahead_of(
    timetable: Timetable, runs: DatedRuns, lat: np.ndarray, lon: np.ndarray, instant: int, by_time: np.ndarray
) -> np.ndarray:
    """The next call of a vehicle at each position: the end of the nearest straight hop between two of its stops."""
    row, position = calls_from(timetable, runs.run, np.ones_like(runs.run))
    hops = runs.take(row)
    # Positions are complex numbers here: the metres east and north of the vehicle.
    start, end = (
        ((each.lon - lon[row]) * np.cos(np.radians(lat))[row] + 1j * (each.lat - lat[row])) * METRES_PER_DEGREE
        for each in (waypoints(timetable, hops.run, position - 1), waypoints(timetable, hops.run, position))
    )
    hop = end - start
    share = np.clip((-start * hop.conj()).real / np.maximum(np.abs(hop) ** 2, 1), 0, 1)
    seconds_off = np.abs(arrivals(timetable, hops, position) - instant)
    misfit = np.nan_to_num(np.abs(start + share * hop), nan=np.inf) + _METRES_PER_SECOND_OFF * seconds_off
    first_hop = np.flatnonzero(position == 1)
    best = np.flatnonzero(misfit == np.minimum.reduceat(misfit, first_hop)[row])
    ahead = np.zeros_like(by_time)
    ahead[row[best]] = position[best]
    return np.where(by_time == 0, 0, ahead)  # a vehicle whose run is not yet due to leave is making for its first stop


def _still_to_call(timetable: Timetable, runs: DatedRuns, ahead: np.ndarray, stops: np.ndarray | None) -> np.ndarray:
    """The indices of the runs that have a call left to make, from the position `ahead` on: at the stops, if given."""
    rows = np.flatnonzero(ahead != NONE)
    if stops is None:
        return rows
    row, position = calls_from(timetable, runs.run[rows], ahead[rows])
    run = runs.run[rows[row]]
    is_made = np.isin(waypoints(timetable, run, position).stop, stops) & ~are_cancelled(timetable, run, position)
    return rows[np.unique(row[is_made])]


def _estimated(
    timetable: Timetable,
    directory: Directory,
    patterns: np.ndarray,
    reported: dict[str, Any],
    asked: Selection,
    effort: Effort,
) -> list[_Placed]:
    """The runs under way with no reported position. Each goes at an even speed from one call to the next."""
    now = asked.instant
    runs = runs_between(timetable, patterns, now, now)
    ahead = made_calls(timetable, runs.run, next_calls(timetable, runs, now), step=1)
    rows = _still_to_call(timetable, runs, ahead, asked.stops)
    runs, ahead = runs.take(rows), ahead[rows]
    arrives = arrivals(timetable, runs, ahead)
    behind = np.where(arrives <= now, ahead, made_calls(timetable, runs.run, ahead - 1, step=-1))
    rows = np.flatnonzero(behind != NONE)  # a run whose first calls are cancelled starts at the first that it makes
    runs, ahead, behind, arrives = runs.take(rows), ahead[rows], behind[rows], arrives[rows]

    left = departures(timetable, runs, behind)
    share = np.clip((now - left) / np.maximum(arrives - left, 1), 0, 1)
    # A vehicle that stands at a stop faces the next one.
    towards = np.minimum(np.maximum(ahead, behind + 1), call_counts(timetable, runs.run) - 1)
    start, end = waypoints(timetable, runs.run, behind), waypoints(timetable, runs.run, towards)
    share[ahead == behind] = 0
    travelled = share * (end.metres - start.metres)
    rows = np.arange(len(share))
    if asked.area:  # this spares following the shapes of vehicles that are far away
        without_shape = np.maximum(travelled, longest_drive(travelled))  # in a straight line, or along the roads
        farthest = np.where(start.shape == NONE, without_shape, travelled) + _OFF_PATH
        rows = np.flatnonzero(asked.area.holds(start.lat, start.lon, farthest))
    if reported:
        rows = rows[np.array([key not in reported for key in _run_keys(timetable, runs.take(rows))], bool)]

    # Each vehicle's way, as two points of longitude and latitude: where it is, and where it is heading.
    here, there = np.c_[start.lon, start.lat], np.c_[end.lon, end.lat]
    ways = np.stack([here + share[:, None] * (there - here), there], axis=1)[rows]
    shapes, metres = start.shape[rows], (start.metres + travelled)[rows]
    for index in np.flatnonzero(shapes != NONE).tolist():
        path = directory.along(shapes.item(index), metres.item(index), metres.item(index) + _LOOK_AHEAD)
        ways[index, 0], ways[index, 1] = path[0], path[-1]
    for index in np.flatnonzero(shapes == NONE).tolist():
        row = rows.item(index)
        hop = road_path(timetable, directory, runs.run.item(row), behind.item(row), towards.item(row), effort)
        if hop is not None:
            ways[index] = _way_along(hop, share.item(row))
    (lon, lat), (east, north) = ways[:, 0].T, (ways[:, 1] - ways[:, 0]).T
    bearings = np.degrees(np.arctan2(east * np.cos(np.radians(lat)), north)).round() % 360
    bearings[(east == 0) & (north == 0)] = np.nan
    is_shown = asked.area.holds(lat, lon) if asked.area else ~np.isnan(lat)
    columns = (runs.run[rows], runs.day[rows], ahead[rows], lat.round(6), lon.round(6), bearings)
    return [
        _Placed(run, day, call, lat, lon, None if math.isnan(bearing) else bearing, estimated=True)
        for run, day, call, lat, lon, bearing in zip(*(each[is_shown].tolist() for each in columns), strict=True)
    ]


def _way_along(path: np.ndarray, share: float) -> np.ndarray:
    """The point at this share of a path's length, and a point just ahead of it. All have longitude and latitude."""
    points = np.fliplr(path)
    along = metres_along(points)
    metres = share * along.item(-1)
    return path_between(points, along, metres, metres + _LOOK_AHEAD)[[0, -1]]


def _described(
    timetable: Timetable, directory: Directory, placed: list[_Placed], effort: Effort
) -> Iterator[MovingVehicle]:
    runs = np.array([each.run for each in placed], np.int64)
    trips, starts = timetable.runs["trip"][runs].tolist(), live_records(timetable, runs)["start"].tolist()
    for each, trip, start in zip(placed, trips, starts, strict=True):
        effort.check()
        run = describe_run(timetable, directory, each.run, each.day, start)
        (call,) = run_calls(timetable, directory, each.run, each.day, range(each.next_call, each.next_call + 1))
        yield MovingVehicle(
            **run_fields(run),
            direction=headsign(directory, timetable, trip, each.next_call),
            alerts=find_alerts(timetable.live.alerts, run, [call], call.arrival, call.departure),
            lat=each.lat,
            lon=each.lon,
            bearing=each.bearing,
            estimated=each.estimated,
            delay=call.arrival_delay,
            next_stop=call,
        )
