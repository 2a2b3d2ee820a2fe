"""Turns a schedule's trips into stop patterns, runs and links.

A *stop pattern* is the calls and shape that many trips share. Runs come from trips and from frequencies.txt. Links come
from blocks, from in-seat transfers (type 4 in transfers.txt) and from timed changes.
"""

from collections.abc import Iterator
from itertools import compress, pairwise

import numpy as np
import pandas as pd

from planner.base.arrays import NONE, Lists, offsets, records
from planner.base.errors import FeedError
from planner.base.geo import EARTH_RADIUS, haversine, metres_along
from planner.feeds.gtfs.codes import NO_SERVICE
from planner.feeds.gtfs.schedule import Schedule
from planner.feeds.gtfs.services import run_starts
from planner.kernels.transit.build import place_stops
from planner.kernels.transit.network import CALL, Times
from planner.timetable.build.boarding_points import BoardingPoints, TimedChange
from planner.timetable.build.calendar import Services
from planner.timetable.networks import SOURCE_LINK, SOURCE_RUN, Layout, Patterns
from planner.timetable.rules import accessibility_of, call_records, singled_boarding_points, takes_bicycles
from planner.timetable.tables import STOP_PATTERN_CALL

LONGEST_LAYOVER = 30 * 60  # the longest wait between two trips of a block through which a rider stays seated
_MISFIT = 200  # metres. A shape that is on average this far from the trip's stops is dropped
_MOST_CELLS = 20 * 10**6  # the largest table, of stops times shape points, for placing stops on a shape
_BATCH = 10_000  # trips


def build_stop_patterns(trips: pd.DataFrame, calls: pd.DataFrame) -> tuple[np.ndarray, Lists, np.ndarray]:
    """Each trip's stop pattern, the stop patterns' calls, and their shapes."""
    columns = {name: calls[name].to_numpy() for name in ("stop", "sequence", "pickup", "drop_off", "is_timepoint")}
    columns["headsign"] = calls["headsign"].array.codes
    first, shapes = offsets(trips["calls"]), trips["shape"].tolist()
    numbers: dict[tuple[bytes, int], int] = {}
    stop_pattern = []
    for start in range(0, len(trips), _BATCH):
        rows = first[start : start + _BATCH + 1]
        data = records(
            STOP_PATTERN_CALL, **{name: column[rows[0] : rows[-1]] for name, column in columns.items()}
        ).tobytes()
        edges = ((rows - rows[0]) * STOP_PATTERN_CALL.itemsize).tolist()
        for a, b, shape in zip(edges, edges[1:], shapes[start : start + _BATCH], strict=False):
            stop_pattern.append(numbers.setdefault((data[a:b], shape), len(numbers)))
    packed, pattern_shapes = [calls for calls, _ in numbers], [shape for _, shape in numbers]
    lengths = [len(each) // STOP_PATTERN_CALL.itemsize for each in packed]
    lists = Lists(np.frombuffer(b"".join(packed), STOP_PATTERN_CALL), offsets(lengths))
    return np.array(stop_pattern, np.int32), lists, np.array(pattern_shapes, np.int32)


def measure_stop_patterns(
    stop_patterns: Lists, pattern_shapes: np.ndarray, shapes: Lists, stops: pd.DataFrame
) -> tuple[np.ndarray, np.ndarray]:
    """Each stop pattern's shape, or NONE if it does not fit; and each call's distance from the start in metres.

    The distance is along the shape if there is one, and otherwise in straight lines from stop to stop.
    """
    positions = stops[["lat", "lon"]].to_numpy()
    metres, fitting = np.empty(len(stop_patterns.items)), np.full(len(stop_patterns), NONE, np.int32)
    scratch = np.empty(3 * _MOST_CELLS, np.float32)
    for stop_pattern in np.flatnonzero(pattern_shapes != NONE).tolist():
        calls, shape = positions[stop_patterns[stop_pattern]["stop"]], pattern_shapes[stop_pattern]
        own_metres = metres[stop_patterns.first[stop_pattern] : stop_patterns.first[stop_pattern + 1]]
        points = shapes[shape]
        if len(points) > 1 and len(points) * len(calls) <= _MOST_CELLS and not np.isnan(calls).any():
            scale = np.radians(EARTH_RADIUS) * np.array([1, np.cos(np.radians(calls[0, 0]))])
            work = scratch[: 3 * len(calls) * len(points)].reshape(3, len(calls), -1)
            stop_xy, shape_xy = (np.ascontiguousarray((each - calls[0]) * scale) for each in (calls, points))
            if place_stops(stop_xy, shape_xy, metres_along(points), work, own_metres) < _MISFIT * len(calls):
                fitting[stop_pattern] = shape

    lat, lon = positions[stop_patterns.items["stop"]].T
    to_next = np.nan_to_num(haversine(lat[:-1], lon[:-1], lat[1:], lon[1:]))
    for first, end in compress(pairwise(stop_patterns.first.tolist()), fitting == NONE):
        metres[first] = 0
        to_next[first : end - 1].cumsum(out=metres[first + 1 : end])
    return fitting, metres


def trips_of_runs(schedule: Schedule) -> np.ndarray:
    """The trip of each run. A trip has one run, or one per departure if it is in frequencies.txt. Those come last."""
    plain = np.flatnonzero(~schedule.trips.index.isin(schedule.frequencies["trip"]))
    repeated, _ = run_starts(schedule.frequencies)
    trip = np.concatenate([plain, repeated["trip"]])
    if not len(trip) and schedule.on_demand is None:
        raise FeedError("No trip has a run: every window of frequencies.txt is empty.")
    return trip


def build_runs(
    schedule: Schedule, trip: np.ndarray, stop_patterns: Lists, boarding_points: BoardingPoints, departures: np.ndarray
) -> tuple[np.ndarray, list[Layout]]:
    """SOURCE_RUN records and their layouts. `trip` is from `trips_of_runs`."""
    trips = schedule.trips
    repeated, starts = run_starts(schedule.frequencies)
    plain_runs = len(trip) - len(starts)
    first = trips["first"].to_numpy()[trip]
    trip_layout, layouts = _layouts(schedule, stop_patterns, boarding_points)
    runs = records(SOURCE_RUN, trip=trip, first=first, layout=trip_layout[trip])
    runs["calls"], runs["service"] = trips["calls"].to_numpy()[trip], trips["service"].to_numpy()[trip]
    runs["shift"][plain_runs:] = starts - departures[first[plain_runs:]]
    runs["headway"][plain_runs:] = np.where(repeated["exact"], 0, repeated["headway"])
    return runs, layouts


def _layouts(
    schedule: Schedule, stop_patterns: Lists, boarding_points: BoardingPoints
) -> tuple[np.ndarray, list[Layout]]:
    """The number of each trip's layout, and the distinct layouts."""
    trips = schedule.trips
    singled_trips = [trip for _, (_, trip) in boarding_points.singled]
    singled_lines = {line for _, (line, _) in boarding_points.singled}
    kinds = trips[["stop_pattern", "line"]].assign(
        accessibility=accessibility_of(trips["wheelchair"]),
        bicycles=takes_bicycles(trips["bikes_allowed"], schedule.lines["mode"].to_numpy(str)[trips["line"]]),
        trip=np.where(trips.index.isin(singled_trips), trips.index, NONE),
    )
    timezones = schedule.lines["timezone"].tolist()
    usual, edges = (
        _call_records(schedule, stop_patterns, boarding_points),
        (stop_patterns.first * CALL.itemsize).tolist(),
    )
    numbers: dict[Layout, int] = {}
    kind_layout = []
    for stop_pattern, line, accessibility, bicycles, trip in kinds.drop_duplicates().itertuples(index=False):
        packed = usual[edges[stop_pattern] : edges[stop_pattern + 1]]
        if trip != NONE or line in singled_lines:
            calls, stops = np.frombuffer(bytearray(packed), CALL), stop_patterns[stop_pattern]["stop"]
            own = singled_boarding_points(stops, calls["boarding_point"], line, trip, boarding_points.singled)
            calls["boarding_point"] = own
            packed = calls.tobytes()
        layout = Layout(line, timezones[line], accessibility, bicycles, packed)
        kind_layout.append(numbers.setdefault(layout, len(numbers)))
    return np.array(kind_layout, int)[kinds.groupby(list(kinds), sort=False).ngroup()], list(numbers)


def _call_records(schedule: Schedule, stop_patterns: Lists, boarding_points: BoardingPoints) -> bytes:
    """The CALL records of all the stop patterns, end to end, at their stops' usual boarding points."""
    calls, stops = stop_patterns.items, stop_patterns.items["stop"]
    if not len(calls):
        return b""
    no_pickup, no_drop_off = calls["pickup"] == NO_SERVICE, calls["drop_off"] == NO_SERVICE
    no_pickup[stop_patterns.first[1:] - 1] = no_drop_off[stop_patterns.first[:-1]] = True
    wheelchair = schedule.stops["wheelchair"].to_numpy()
    return call_records(boarding_points.of_stop[stops], wheelchair[stops], no_pickup, no_drop_off)


def block_numbers(schedule: Schedule) -> np.ndarray:
    """The number of each trip's block, or NONE. Trips in frequencies.txt form no blocks."""
    trips = schedule.trips
    has_block = (trips["block"] != "") & ~trips.index.isin(schedule.frequencies["trip"])
    return np.where(has_block, pd.factorize(trips["block"])[0], NONE).astype(np.int32)


def build_links(
    schedule: Schedule,
    stop_patterns: Lists,
    services: Services,
    timed: list[TimedChange],
    patterns: Patterns,
    times: Times,
) -> np.ndarray:
    """SOURCE_LINK records for all in-seat transfers and timed changes."""
    trips, rows = schedule.trips, schedule.transfers
    first_call = stop_patterns.first[trips["stop_pattern"]]
    ends = trips[["block_number", "service"]].assign(
        leaves=times.departures[trips["first"]],
        arrives=times.arrivals[trips["first"] + trips["calls"] - 1],
        origin=stop_patterns.items["stop"][first_call],
        terminus=stop_patterns.items["stop"][first_call + trips["calls"] - 1],
    )
    stated, denied = (
        {(a, b) for a, b in rows.loc[rows["type"] == kind, ["from_trip", "to_trip"]].to_numpy().tolist()}
        for kind in (4, 5)
    )
    seats = [(a, b, services.any_day) for a, b in sorted(stated)]
    seats += _in_seat_transfers_of_blocks(ends[ends["block_number"] != NONE], services, stated | denied)
    trip, onward, service = np.array(seats, np.int64).reshape(-1, 3).T
    next_day = ends["leaves"].to_numpy()[onward] < ends["arrives"].to_numpy()[trip]

    timed_trip, position, timed_onward, to_position = np.array(timed, np.int64).reshape(-1, 4).T

    run = np.full(len(trips), NONE)
    run[patterns.runs["trip"]] = np.arange(len(patterns.runs))
    last = trips["calls"].to_numpy()[trip] - 1
    seated = records(
        SOURCE_LINK, run=run[trip], position=last, to_run=run[onward], service=service, next_day=next_day, seated=True
    )
    changed = records(
        SOURCE_LINK,
        run=run[timed_trip],
        position=position,
        to_run=run[timed_onward],
        to_position=to_position,
        service=services.any_day,
    )
    return np.concatenate([seated, changed])


def _in_seat_transfers_of_blocks(
    ends: pd.DataFrame, services: Services, in_transfers_txt: set[tuple[int, int]]
) -> Iterator[tuple[int, int, int]]:
    """Yields a trip, the next trip of its block, and the service of the days on which that trip is the next.

    Pairs that transfers.txt allows or forbids by itself are left out.
    """
    ends = ends.sort_values(["block_number", "leaves", "arrives"], kind="stable")
    trip = ends.index.tolist()
    block, service, leaves, arrives, origin, terminus = (ends[column].tolist() for column in ends)
    for a in range(len(trip)):
        days, b = services.days[service[a]], a + 1
        while days and b < len(trip) and block[b] == block[a] and leaves[b] - arrives[a] <= LONGEST_LAYOVER:
            if common := days & services.days[service[b]]:
                days ^= common
                if leaves[b] >= arrives[a] and origin[b] == terminus[a] and (trip[a], trip[b]) not in in_transfers_txt:
                    yield trip[a], trip[b], services.number(common)
            b += 1
