"""Lists the calls that runs make at some stops, on any day, with one call for each layover or pass."""

from collections.abc import Mapping

import numpy as np

from planner.base.arrays import NONE, layout, ranges, records
from planner.base.geo import distance, haversine
from planner.kernels.transit.network import Vehicles
from planner.kernels.transit.rules import may_alight, may_board, may_ride
from planner.timetable.directory import Directory
from planner.timetable.entities import Stop
from planner.timetable.runs import (
    call_times,
    is_cancelled,
    is_closed,
    listed_calls,
    live_records,
    network_calls_at,
    run_pattern,
    run_stops,
)
from planner.timetable.tables import Timetable
from planner.timetable.under_way import call_counts

_SAME_PLACE_METRES = 150  # stops that are this close may be one place under two ids
_ONE_PASS = 15 * 60  # seconds. A run's calls that are no further apart belong to one pass of a point
# A run's call at one of the stops, on all the days of its service.
CALL_AT_STOP = layout(
    run="i8",
    position="i8",
    network_call="i8",  # an index into the network's calls
    stop_pattern="i4",
    stop="i4",
    line="i4",
    direction="i4",  # the trip's direction_id, or NONE
    time="i8",  # seconds of the service day
    service="i4",
    timezone="i4",
)


def calls_at(timetable: Timetable, stops: list[int], vehicles: Vehicles, arriving: bool) -> np.ndarray:
    """A CALL_AT_STOP record for each call at the stops at which riders may board, or get off."""
    network = timetable.forward
    call = network_calls_at(timetable, stops)
    pattern = network.patterns[network.calls["pattern"][call]]
    may_use = may_alight if arriving else may_board
    allowed = may_ride(vehicles, pattern) & may_use(vehicles, listed_calls(timetable, call))
    call, pattern = call[allowed], pattern[allowed]
    run = ranges(pattern["first_run"], pattern["runs"])
    trip, position = timetable.runs["trip"][run], np.repeat(call - pattern["first_call"], pattern["runs"])
    calls = records(
        CALL_AT_STOP,
        run=run,
        position=position,
        network_call=np.repeat(call, pattern["runs"]),
        stop_pattern=timetable.trips.stop_pattern[trip],
        line=np.repeat(pattern["line"], pattern["runs"]),
        direction=timetable.trips.direction[trip],
        time=call_times(timetable, run, position, arriving),
        service=network.run_service[run],
        timezone=np.repeat(pattern["timezone"], pattern["runs"]),
    )
    calls["stop"] = _stops_at(timetable, calls["stop_pattern"], position)
    is_listed = np.isin(calls["stop"], stops)  # other stops may share the stop group
    if len(timetable.live.runs):
        is_listed &= ~live_records(timetable, run)["seated_only"]
    return calls[is_listed]


def _stops_at(timetable: Timetable, stop_pattern: np.ndarray, position: np.ndarray) -> np.ndarray:
    """The stops at these positions. A position beyond an end gives the stop at that end."""
    calls = timetable.stop_patterns.calls
    first, end = calls.first[stop_pattern], calls.first[stop_pattern + 1]
    return calls.items["stop"][np.clip(first + position, first, end - 1)]


def nearest_of_each_pass(timetable: Timetable, calls: np.ndarray, walks: Mapping[int, int]) -> np.ndarray:
    """Of the calls that a run makes as it passes the stops, the one with the shortest walk that is not cancelled.

    A run that goes round a loop and comes back much later passes twice.
    """
    calls = calls[np.lexsort((calls["position"], calls["run"]))]
    is_new_pass = (np.diff(calls["run"], prepend=NONE) != 0) | (np.diff(calls["time"], prepend=0) > _ONE_PASS)
    passes, stops = is_new_pass.cumsum(), sorted(walks)
    seconds = np.array([walks[stop] for stop in stops], int)[np.searchsorted(stops, calls["stop"])]
    order = np.lexsort((seconds, is_closed(timetable.forward.calls[calls["network_call"]]), passes))
    return calls[order[np.unique(passes[order], return_index=True)[1]]]


def represent_layovers(timetable: Timetable, directory: Directory, calls: np.ndarray, arriving: bool) -> np.ndarray:
    """Marks the call to list for each layover: the last call for departures, or the first for arrivals.

    Most calls are in no layover, and are marked too. A layover at the end of a trip has no departure, and a layover at
    the start has no arrival.
    """
    # The runs that share a pattern's call and their stops are alike in this, so the first stands for them all.
    keys = calls["network_call"].astype(np.int64) << 32 | calls["stop_pattern"]
    _, first, kind = np.unique(keys, return_index=True, return_inverse=True)
    is_listed = np.ones(len(first), bool)
    for index in np.flatnonzero(_have_close_neighbours(timetable, calls[first])).tolist():
        run, position = calls[["run", "position"]].item(first[index])
        positions = _layover(timetable, directory, run, position)
        if len(positions) == 1:
            continue
        here = [each for each in sorted(calls["position"][calls["run"] == run].tolist()) if each in positions]
        made = [each for each in here if not is_cancelled(timetable, run, each)] or here
        is_at_end = (0 if arriving else run_pattern(timetable, run).calls - 1) in positions
        is_listed[index] = not is_at_end and position == (made[0] if arriving else made[-1])
    return is_listed[kind]


def _have_close_neighbours(timetable: Timetable, calls: np.ndarray) -> np.ndarray:
    """Marks the calls that may be in a layover, because the stop before or after is close or is in the same station."""
    stops, here, is_marked = timetable.stops, calls["stop"], np.zeros(len(calls), bool)
    lengths = call_counts(timetable, calls["run"])
    for position in (calls["position"] - 1, calls["position"] + 1):
        other = _stops_at(timetable, calls["stop_pattern"], position)
        is_close = haversine(stops.lat[here], stops.lon[here], stops.lat[other], stops.lon[other]) <= _SAME_PLACE_METRES
        is_in_station = (stops.parent[here] != NONE) & (stops.parent[here] == stops.parent[other])
        is_marked |= (position >= 0) & (position < lengths) & (is_close | is_in_station | (here == other))
    return is_marked


def _layover(timetable: Timetable, directory: Directory, run: int, call: int) -> range:
    """The positions of this call and of the calls next to it that are at the same place. Usually there is only one."""
    stops = run_stops(timetable, run)

    def goes_nowhere(position: int) -> bool:
        return _is_same_place(directory.stop(stops.item(position)), directory.stop(stops.item(position + 1)))

    first = last = call
    while first > 0 and goes_nowhere(first - 1):
        first -= 1
    while last < len(stops) - 1 and goes_nowhere(last):
        last += 1
    return range(first, last + 1)


def _is_same_place(one: Stop, other: Stop) -> bool:
    if one.stop_id == other.stop_id or (one.station is not None and one.station == other.station):
        return True
    return one.name == other.name and are_close(one, other)


def are_close(one: Stop, other: Stop) -> bool:
    if one.lat is None or one.lon is None or other.lat is None or other.lon is None:
        return False
    return distance(one.lat, one.lon, other.lat, other.lon) <= _SAME_PLACE_METRES
