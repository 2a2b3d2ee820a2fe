"""Reads stop_times.txt into calls: in riding order, each with an arrival, a departure and a usable headsign."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from planner.base.arrays import NONE, offsets, ranges
from planner.base.clock import DAY_SECONDS
from planner.base.errors import FeedError
from planner.base.geo import haversine
from planner.feeds.gtfs import values
from planner.feeds.gtfs.codes import NO_SERVICE
from planner.feeds.gtfs.columns import decoded
from planner.feeds.gtfs.table import UNKNOWN, Table, Tables

_LONGEST_SLIP = 300  # seconds. A time at most this far before the previous one is raised to equal it
WINDOW_COLUMNS = ("start_pickup_drop_off_window", "end_pickup_drop_off_window")
_ON_DEMAND_COLUMNS = (
    *WINDOW_COLUMNS,
    *("location_id", "location_group_id", "continuous_pickup", "continuous_drop_off"),
    *("pickup_booking_rule_id", "drop_off_booking_rule_id", "dropoff_booking_rule_id"),
    *("safe_duration_factor", "safe_duration_offset", "start_service_area_id", "end_service_area_id"),
)
_NUMBER_AS_HEADSIGN = "headsign that is only a number, replaced by the terminus"
_TRAIN = r"(?i:train|tren|treno|trein|zug|juna|tåg|tog|vlak|trip|run|no|nr|n°)\.?"
# Matches 81234, 8301/8302, ICE 123 and Train 12, but not Pier 39, T2 or A40.
_NUMBER = rf"#?\d[\d\s/.-]*[A-Z]?|[A-Z]{{2,4}} ?\d{{3,6}}|[A-Z] ?\d{{4,6}}|{_TRAIN} ?#?\d+"


class Calls(NamedTuple):
    frame: pd.DataFrame  # the calls of the usable trips, grouped by trip
    trips: np.ndarray  # the usable trips, in the order of `frame`
    counts: np.ndarray  # how many calls each usable trip has
    checked_trips: np.ndarray  # the usable trips, and the trips that were reported as broken
    file_lines: pd.Index  # each call's line in the file


def read_stop_times(tables: Tables) -> Table:
    optional = "stop_id arrival_time departure_time pickup_type drop_off_type stop_headsign shape_dist_traveled "
    optional += " ".join(["timepoint", *_ON_DEMAND_COLUMNS])
    table = tables.read("stop_times", "trip_id stop_sequence", optional, needed=True)
    if not any(table.given(name).any() for name in ("arrival_time", "departure_time", *WINDOW_COLUMNS)):
        raise FeedError(f"{table.label} has no arrival_time and no departure_time.")
    return table


def are_timed(table: Table) -> np.ndarray:
    return table.given("arrival_time") | table.given("departure_time")


def have_windows(table: Table) -> np.ndarray:
    return table.given(WINDOW_COLUMNS[0]) | table.given(WINDOW_COLUMNS[1])


def in_service_area(table: Table) -> np.ndarray:
    """Marks the rows in the oldest draft of Flex. Such a row's time and stop only stand for its area's hours."""
    return table.given("start_service_area_id") | table.given("end_service_area_id")


def _without_service_areas(table: Table) -> Table:
    """Drops the trips that have only rows in service areas. On other trips, a rider may still get off at such a row."""
    in_area = in_service_area(table)
    if not in_area.any():
        return table
    table.report(in_area, "row in the unsupported oldest draft of Flex, not a departure", "trip_id")
    trip = table.column("trip_id").codes
    return table.only(np.isin(trip, trip[~in_area]))


def read_calls(table: Table, trip_of: np.ndarray, stops: pd.DataFrame) -> Calls:
    """Sorts and repairs the calls, and drops broken trips. `trip_of` maps each code of trip_id to a trip's row."""
    stop_of = table.positions("stop_id", stops["id"])
    table = table.skip(table.rows_with("trip_id", trip_of < 0), "call of an unknown or skipped trip", "trip_id")
    table = table.skip(table.rows_with("stop_id", stop_of < 0), "call at an unknown stop", "stop_id")
    table = _without_untimed_ends(_ordered(_without_service_areas(table)))
    arrival, departure = call_times(table)
    first = _trip_offsets(table)
    lengths = np.diff(first)
    stop = decoded(stop_of, table.column("stop_id").codes)
    faults = {}
    if len(table):
        unreadable = np.logical_or.reduceat((arrival == UNKNOWN) | (departure == UNKNOWN), first[:-1])
        backwards = _repair_times(table, first, arrival, departure)
        _interpolate(table, arrival, departure, stop, stops)
        faults = {
            "trip with a time that cannot be read": unreadable,
            "trip with under two calls": lengths < 2,
            "trip whose times run backwards": backwards,
            "trip with all its calls at one time": (lengths >= 5) & (arrival[first[:-1]] == departure[first[1:] - 1]),
        }
    broken = np.zeros(len(lengths), bool)
    for kind, trips in faults.items():
        table.report(_row_mask(table, first[:-1][trips & ~broken]), f"{kind}, skipped", "trip_id")
        broken |= trips
    columns = {
        "stop": stop,
        "arrival": arrival,
        "departure": departure,
        "sequence": table.parse("stop_sequence", values.whole, 0, np.uint32),
        "pickup": table.choice("pickup_type", 3),
        "drop_off": table.choice("drop_off_type", 3),
        "is_timepoint": are_timed(table) & ~table.rows_with("timepoint", table.column("timepoint").categories == "0"),
        "headsign": stop_headsigns(table, stops["name"]),
    }
    columns["pickup"][in_service_area(table)] = NO_SERVICE
    calls, file_lines = pd.DataFrame(columns, copy=False), table.frame.index
    if broken.any():
        is_kept = np.repeat(~broken, lengths)
        calls, file_lines = calls[is_kept].reset_index(drop=True), file_lines[is_kept]
    checked = trip_of[table.column("trip_id").codes[first[:-1]]]
    return Calls(calls, checked[~broken], lengths[~broken], checked, file_lines)


def past_midnight(time: int, previous: int) -> int:
    """`time`, moved on by whole days while it is over 12 hours before `previous`: 00:10 after 23:50 is 24:10."""
    while time < previous - DAY_SECONDS // 2:
        time += DAY_SECONDS
    return time


def _row_mask(table: Table, rows: np.ndarray) -> np.ndarray:
    marks = np.zeros(len(table), bool)
    marks[rows] = True
    return marks


def _trip_offsets(table: Table) -> np.ndarray:
    """CSR offsets: the row at which each trip starts, and then the number of rows."""
    trip = table.column("trip_id").codes
    return np.flatnonzero(np.concatenate([[True], trip[1:] != trip[:-1], [len(trip) > 0]]))


def _ordered(table: Table) -> Table:
    """The rows sorted by trip and stop_sequence, without duplicates."""
    table = table.skip(~table.given("stop_sequence"), "call with no stop_sequence", "trip_id")
    trip, sequence = table.column("trip_id").codes, table.parse("stop_sequence", values.whole, 0, np.uint32)
    same = trip[1:] == trip[:-1]
    if (trip[1:] < trip[:-1]).any() or (same & (sequence[1:] < sequence[:-1])).any():
        order = np.lexsort((sequence, trip))
        table = Table(table.label, table.frame.iloc[order], table.problems)
        trip = trip[order]
        sequence = sequence[order]
    ties = np.flatnonzero((trip[1:] == trip[:-1]) & (sequence[1:] == sequence[:-1]))
    tied = np.union1d(ties, ties + 1)
    repeats = tied[table.frame.iloc[tied].duplicated().to_numpy()]
    table.report(
        _row_mask(table, np.setdiff1d(ties + 1, repeats)), "repeated stop_sequence, kept in file order", "trip_id"
    )
    return table.skip(_row_mask(table, repeats), "duplicate row", "trip_id")


def _without_untimed_ends(table: Table) -> Table:
    """Drops the calls before a trip's first time and after its last, since they cannot be interpolated."""
    timed = are_timed(table)
    if timed.all():
        return table
    first = _trip_offsets(table)
    seen = offsets(timed).astype(np.int32)
    before = seen[1:] - np.repeat(seen[first[:-1]], np.diff(first))
    after = np.repeat(seen[first[1:]], np.diff(first)) - seen[:-1]
    return table.skip((before == 0) | (after == 0), "untimed call at a trip's end", "trip_id")


def call_times(table: Table) -> tuple[np.ndarray, np.ndarray]:
    """The arrivals and departures. Where a row has only one of the two, it stands for both."""
    arrival, departure = (table.parse(c, values.seconds, NONE, bad=UNKNOWN) for c in ("arrival_time", "departure_time"))
    np.copyto(arrival, departure, where=arrival == NONE)
    np.copyto(departure, arrival, where=departure == NONE)
    return arrival, departure


def _repair_times(table: Table, first: np.ndarray, arrival: np.ndarray, departure: np.ndarray) -> np.ndarray:
    """Undoes wraps at midnight and small slips, in place. Returns a mask of the trips that still run backwards."""
    timed = slice(None) if arrival.min() >= 0 else arrival >= 0
    trip, arrives, leaves = table.column("trip_id").codes[timed], arrival[timed], departure[timed]
    falls = leaves < arrives
    falls[1:] |= (arrives[1:] < leaves[:-1]) & (trip[1:] == trip[:-1])
    backwards, wrapped, raised = np.zeros(len(first) - 1, bool), [], []
    for index in np.flatnonzero(np.isin(table.column("trip_id").codes[first[:-1]], trip[falls])):
        previous, slips = 0, []
        for row in range(first[index], first[index + 1]):
            if min(arrival[row], departure[row]) < 0:  # untimed, or unreadable
                continue
            for times in (arrival, departure):
                time = past_midnight(times[row], previous)
                if time != times[row]:
                    wrapped.append(row)
                if previous - _LONGEST_SLIP <= time < previous:
                    slips.append(row)
                    time = previous
                backwards[index] |= time < previous
                previous = times[row] = time
        if not backwards[index]:
            raised += slips
    table.report(_row_mask(table, np.array(wrapped, int)), "time wrapped at midnight, moved on a day", "arrival_time")
    table.report(_row_mask(table, np.array(raised, int)), "time just before the previous one, raised to it", "trip_id")
    return backwards


def _interpolate(
    table: Table, arrival: np.ndarray, departure: np.ndarray, stop: np.ndarray, stops: pd.DataFrame
) -> None:
    """Fills in untimed calls in place, spaced by shape distance, else by straight-line distance, else evenly."""
    untimed = arrival == NONE
    if not untimed.any():
        return
    table.report(untimed, "untimed call, interpolated", "trip_id")
    start, end = np.flatnonzero(untimed[1:] & ~untimed[:-1]), np.flatnonzero(untimed[:-1] & ~untimed[1:]) + 1
    rows = ranges(start + 1, end - start)  # for each hop in a gap of untimed calls, the row at which it ends
    gap, last = np.repeat(np.arange(len(start)), end - start), offsets(end - start)[1:] - 1
    shape = table.parse("shape_dist_traveled", values.number, np.nan, float, bad=np.nan)
    lat, lon, here, there = stops["lat"].to_numpy(), stops["lon"].to_numpy(), stop[rows - 1], stop[rows]
    share = (rows - start[gap]) / (end - start)[gap]
    for hops in (haversine(lat[here], lon[here], lat[there], lon[there]), shape[rows] - shape[rows - 1]):
        along = pd.Series(hops).groupby(gap).cumsum().to_numpy()
        usable = (np.bincount(gap, ~(hops >= 0)) == 0) & (along[last] > 0)
        np.divide(along, along[last][gap], out=share, where=usable[gap])
    # The 1e-9 keeps floating-point error from rounding an exact half down.
    times = departure[start][gap] + np.floor((arrival[end] - departure[start])[gap] * share + 0.5 + 1e-9)
    inner = untimed[rows]
    arrival[rows[inner]] = departure[rows[inner]] = times[inner]


def trip_headsigns(trips: Table, stop_names: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Each trip's headsign and short name.

    A headsign that is only a number names no place, so it is emptied and riders see the trip's last stop. The number
    becomes the trip's short name if the trip has none.
    """
    column = trips.column("trip_headsign")
    is_number = _are_numbers(column.categories, stop_names)[column.codes]
    trips.report(is_number, _NUMBER_AS_HEADSIGN, "trip_headsign")
    headsigns, short_names = (pd.Series(trips.strings(name)) for name in ("trip_headsign", "trip_short_name"))
    if not is_number.any():
        return headsigns, short_names
    return headsigns.mask(is_number, ""), short_names.mask(is_number & (short_names == ""), headsigns)


def stop_headsigns(calls: Table, stop_names: pd.Series) -> pd.Categorical:
    """Each call's headsign, emptied where it is only a number."""
    column = calls.column("stop_headsign")
    is_number = _are_numbers(column.categories, stop_names)
    if not is_number.any():
        return column
    calls.report(is_number[column.codes], _NUMBER_AS_HEADSIGN, "stop_headsign")
    codes, texts = pd.factorize(column.categories.where(~is_number, ""))
    return pd.Categorical.from_codes(codes.astype(column.codes.dtype)[column.codes], texts)


def _are_numbers(headsigns: pd.Index, stop_names: pd.Series) -> np.ndarray:
    is_number = np.array(headsigns.str.fullmatch(_NUMBER), bool)
    if is_number.any():  # a number that is also a stop's name does name a place
        is_number &= ~headsigns.str.lower().isin(stop_names.str.lower())
    return is_number
