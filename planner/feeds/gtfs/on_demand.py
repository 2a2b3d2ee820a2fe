"""Reads the on-demand service of stop_times.txt, which GTFS calls Flex.

An *on-demand trip* has a row with a time window, or can be hailed between its stops. Its *calls* are of three kinds,
which codes.py names. If it has two timed calls or more, it is a trip of the timetable as well.

The draft of Flex is read too. It names zones and groups in `stop_id`, and has durations in stop_times.txt.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from planner.base.arrays import NONE, offsets, ranges, spread
from planner.feeds.files import ZONES_FILE
from planner.feeds.gtfs import values
from planner.feeds.gtfs.calls import WINDOW_COLUMNS, Calls, are_timed, call_times, have_windows, in_service_area
from planner.feeds.gtfs.codes import HOP_CALL, NO_SERVICE, PHONE_AGENCY, TIMED_CALL, WINDOW_CALL
from planner.feeds.gtfs.routes import continuous_stopping
from planner.feeds.gtfs.services import read_frequencies, run_starts, window_end
from planner.feeds.gtfs.table import UNKNOWN, Table, Tables

# Without durations in the feed, a ride takes this many times as long as a car, and this many seconds more.
_USUAL_FACTOR, _USUAL_OFFSET = 1.3, 300
_MOST_FACTOR, _MOST_OFFSET = 100, 86_400
_CONTINUOUS = {"pickup": "continuous_pickup", "drop_off": "continuous_drop_off"}


@dataclass
class OnDemandSchedule:
    """The tables that a feed with on-demand service adds to its `Schedule`."""

    # id, line, service, headsign, wheelchair, bikes_allowed, calls; and its `trip` in the timetable, or NONE
    on_demand_trips: pd.DataFrame
    # kind, stop, group, earliest, latest, position, pickup, drop_off, pickup_rule, drop_off_rule, duration_factor,
    # duration_offset; in the order of the trips. timetable/on_demand.py explains them
    on_demand_calls: pd.DataFrame
    groups: pd.DataFrame  # id
    group_members: pd.DataFrame  # group, stop. The draft lets a zone be a member
    zones: pd.DataFrame  # stop, outline
    booking_rules: pd.DataFrame  # see booking_rules.py; with `service` in place of service_id


class StopTimes(NamedTuple):
    """The rows of stop_times.txt, divided by who reads them."""

    timetabled: Table
    on_demand: Table  # the rows with a window, and all the rows of a trip that has too few others for the timetable


def divide_stop_times(table: Table) -> StopTimes:
    has_window = have_windows(table)
    if not has_window.any():
        return StopTimes(table, table.only(has_window))
    trip = table.column("trip_id").codes
    windows, timed = (np.bincount(trip, rows)[trip] for rows in (has_window, are_timed(table) & ~has_window))
    is_on_demand = has_window | ((windows > 0) & (timed < 2))
    return StopTimes(table.only(~is_on_demand), table.only(is_on_demand))


def lines_of_oldest_draft(table: Table, trips: pd.DataFrame) -> np.ndarray:
    """The lines with rows that name a service area. The planner cannot use those, but can tell riders of the lines."""
    trip = table.only(in_service_area(table)).lookup("trip_id", trips["id"])
    return np.unique(trips["line"].to_numpy()[trip[trip >= 0]])


def may_be_hailed(table: Table, lines: pd.DataFrame) -> bool:
    """A quick test that spares most feeds the search for trips that can be hailed."""
    return any(name in table.frame or (lines[name] != NO_SERVICE).any() for name in _CONTINUOUS.values())


class OnDemandReader:
    def __init__(
        self, tables: Tables, lines: pd.DataFrame, stops: pd.DataFrame, zones: pd.DataFrame, rules: pd.DataFrame
    ) -> None:
        """`stops` must end with the `zones`."""
        self._tables, self._lines, self._stops, self._zones, self._rules = tables, lines, stops, zones, rules
        self._first_zone = len(stops) - len(zones)

    def read(
        self, stop_times: StopTimes, trips_table: Table, trips: pd.DataFrame, calls: Calls
    ) -> OnDemandSchedule | None:
        """`trips` has a row for each row of `trips_table`. None if no trip offers an on-demand ride."""
        groups, members = self._read_groups()
        own = self._own_calls(stop_times.on_demand, trips, groups["id"])
        found = pd.concat([own, *self._timetabled_calls(stop_times.timetabled, trips, calls, own["trip"])])
        found = found.sort_values(["trip", "sequence", "file_line", "kind"], ignore_index=True)
        timetabled = np.full(len(trips), NONE)
        timetabled[calls.trips] = np.arange(len(calls.trips))
        is_broken = np.isin(found["trip"], np.setdiff1d(calls.checked_trips, calls.trips))
        found = _with_rides(found[~is_broken], trips_table)
        if found.empty:
            return None
        is_timed = (found["kind"] == TIMED_CALL).astype(int)
        found["position"] = np.maximum(is_timed.groupby(found["trip"]).cumsum() - 1, 0)
        _settle_durations(found, trips_table)
        trip, counts = np.unique(found["trip"], return_counts=True)
        own_trips = trips.iloc[trip][["id", "line", "service", "headsign", "wheelchair", "bikes_allowed"]]
        return OnDemandSchedule(
            on_demand_trips=own_trips.assign(trip=timetabled[trip], calls=counts).reset_index(drop=True),
            on_demand_calls=found.drop(columns=["trip", "sequence", "file_line"]).reset_index(drop=True),
            groups=groups,
            group_members=members,
            zones=self._zones[["outline"]].assign(stop=np.arange(self._first_zone, len(self._stops))),
            booking_rules=self._rules,
        )

    def _read_groups(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The groups and their members. The draft lists the members in location_groups.txt itself."""
        listed = self._tables.read_or_ignore("location_groups", "location_group_id", "location_id")
        stops = self._tables.read_or_ignore("location_group_stops", "location_group_id stop_id")
        parts = []
        for table, column in ((listed.only(listed.given("location_id")), "location_id"), (stops, "stop_id")):
            table = table.skip(table.lookup(column, self._stops["id"]) < 0, "unknown member of a group", column)
            stop = table.lookup(column, self._stops["id"])
            parts.append(pd.DataFrame({"id": table.strings("location_group_id"), "stop": stop}))
        members = pd.concat(parts).drop_duplicates()
        group, ids = pd.factorize(members["id"])
        return pd.DataFrame({"id": ids}), pd.DataFrame({"group": group, "stop": members["stop"].to_numpy()})

    def _own_calls(self, table: Table, trips: pd.DataFrame, group_ids: pd.Series) -> pd.DataFrame:
        """The calls that the timetable does not have.

        Equal rows are all kept, since the draft offers a ride within a zone by repeating the zone's row.
        """
        table = table.skip(table.lookup("trip_id", trips["id"]) < 0, "call of an unknown or skipped trip", "trip_id")
        table = table.skip(np.isnan(_numbers(table, "stop_sequence")), "call with no stop_sequence", "trip_id")
        stop, group = self._areas(table, group_ids)
        is_window = have_windows(table)
        start, end = (_numbers(table, name, values.seconds) for name in WINDOW_COLUMNS)
        for row in np.flatnonzero(end < start):
            end[row] = window_end(end[row], start[row])
        arrival, departure = call_times(table.only(~is_window))
        start[~is_window], end[~is_window] = arrival, departure
        is_nowhere = (stop < 0) & (group < 0)
        cause = "" if "locations" in self._tables.files else f" (the feed has no {ZONES_FILE})"
        table.report(is_nowhere, f"on-demand call at an unknown stop, zone or group{cause}, skipped", "trip_id")
        has_no_time = ~((start >= 0) & (start <= end)) & ~is_nowhere
        table.report(has_no_time, "on-demand call with no usable window or time, skipped", "trip_id")
        calls = self._calls_of(table).assign(
            trip=table.lookup("trip_id", trips["id"]),
            sequence=_numbers(table, "stop_sequence"),
            kind=np.where(is_window, WINDOW_CALL, TIMED_CALL),
            stop=stop,
            group=group,
            earliest=np.nan_to_num(start).astype(int),
            latest=np.nan_to_num(end).astype(int),
        )
        for name in ("pickup", "drop_off"):
            kind = table.choice(f"{name}_type", 3)
            calls[name] = np.where(is_window & (kind == 0), PHONE_AGENCY, kind)  # nothing in a window is scheduled
        return calls[~is_nowhere & ~has_no_time]

    def _areas(self, table: Table, group_ids: pd.Series) -> tuple[np.ndarray, np.ndarray]:
        """Each row's stop or zone, and its group. At least one of the two is NONE."""
        zone = table.lookup("location_id", self._zones["id"])
        stop = np.where(zone >= 0, self._first_zone + zone, table.lookup("stop_id", self._stops["id"]))
        group = np.maximum(table.lookup("location_group_id", group_ids), table.lookup("stop_id", group_ids))
        return np.maximum(stop, NONE), np.where(stop >= 0, NONE, np.maximum(group, NONE))

    def _timetabled_calls(
        self, table: Table, trips: pd.DataFrame, calls: Calls, with_windows: pd.Series
    ) -> list[pd.DataFrame]:
        """The timed calls of the trips that have windows or can be hailed, and the hops on which they can."""
        trip = np.repeat(calls.trips, calls.counts)
        stopping = {}
        for name, column in _CONTINUOUS.items():
            own = pd.Series(continuous_stopping(table, column), table.frame.index).loc[calls.file_lines].to_numpy()
            of_lines = self._lines[column].to_numpy()[trips["line"].to_numpy()[trip]]
            stopping[name] = np.where(own == NONE, of_lines, own)
        is_hop = (stopping["pickup"] != NO_SERVICE) | (stopping["drop_off"] != NO_SERVICE)
        is_hop[offsets(calls.counts)[1:] - 1] = False
        faults = {
            "continuous stopping on a trip with windows, ignored": np.isin(trip, with_windows),
            "continuous stopping on a trip with no shape, ignored": trips["shape"].to_numpy()[trip] == NONE,
        }
        for kind, is_faulty in faults.items():
            table.report(table.frame.index.isin(calls.file_lines[is_hop & is_faulty]), kind, "trip_id")
            is_hop &= ~is_faulty

        wanted = np.flatnonzero(np.isin(calls.trips, np.union1d(with_windows, trip[is_hop])))
        rows = ranges(offsets(calls.counts)[wanted], calls.counts[wanted])
        frame = calls.frame.iloc[rows]
        timed = self._calls_of(Table(table.label, table.frame.loc[calls.file_lines[rows]], table.problems)).assign(
            trip=trip[rows],
            kind=TIMED_CALL,
            group=NONE,
            earliest=frame["arrival"].to_numpy(),
            latest=frame["departure"].to_numpy(),
            **{name: frame[name].to_numpy() for name in ("sequence", "stop", "pickup", "drop_off")},
        )
        hops = timed.assign(
            kind=HOP_CALL,
            stop=NONE,
            earliest=timed["latest"],
            latest=np.roll(timed["earliest"], -1),
            **{name: kinds[rows] for name, kinds in stopping.items()},
        )
        return [timed, hops[is_hop[rows]]]

    def _calls_of(self, table: Table) -> pd.DataFrame:
        """The columns that every kind of call reads alike: its booking rules, and the draft's durations."""
        calls = pd.DataFrame(
            {
                "file_line": table.frame.index,
                "duration_factor": _amounts(table, "safe_duration_factor", _MOST_FACTOR),
                "duration_offset": _amounts(table, "safe_duration_offset", _MOST_OFFSET) * 60,
            }
        )
        drop_off = "dropoff_booking_rule_id" if "dropoff_booking_rule_id" in table.frame else "drop_off_booking_rule_id"
        for name, column in (("pickup_rule", "pickup_booking_rule_id"), ("drop_off_rule", drop_off)):
            rule = table.lookup(column, self._rules["id"])
            table.report(rule == UNKNOWN, "unknown booking rule, ignored", column)
            calls[name] = np.maximum(rule, NONE)
        return calls


def read_headways(tables: Tables, trips: pd.DataFrame, on_demand: OnDemandSchedule) -> pd.DataFrame:
    """`read_frequencies` for the timetable's `trips`.

    An on-demand trip with a single timed call has no runs to repeat. So if it has a headway, it is replaced by a copy
    for each departure from that call.
    """
    own, calls = on_demand.on_demand_trips, on_demand.on_demand_calls
    first_call, is_timed = offsets(own["calls"]), calls["kind"] == TIMED_CALL
    departure = calls["latest"][is_timed].groupby(np.repeat(own.index, own["calls"])[is_timed]).first()
    single = departure.index[own["trip"][departure.index] == NONE]
    windows = read_frequencies(tables, pd.concat([trips[["id", "calls"]], own.loc[single, ["id", "calls"]]]))
    repeated, starts = run_starts(windows[windows["trip"] >= len(trips)])
    templates = single[windows["trip"][windows["trip"] >= len(trips)] - len(trips)]
    copied = single[repeated["trip"] - len(trips)]
    trip = np.append(own.index.difference(templates), copied).astype(int)
    shift = np.append(np.zeros(len(trip) - len(copied), int), starts - departure[copied].to_numpy())
    owner, call = spread(first_call[trip], first_call[trip + 1])
    calls = calls.iloc[call].reset_index(drop=True)
    on_demand.on_demand_trips = own.iloc[trip].reset_index(drop=True)
    on_demand.on_demand_calls = calls.assign(
        earliest=calls["earliest"] + shift[owner], latest=calls["latest"] + shift[owner]
    )
    return windows[windows["trip"] < len(trips)]


def _with_rides(calls: pd.DataFrame, trips: Table) -> pd.DataFrame:
    """The calls of the trips on which some call picks up, and a later one sets down. A hop can do both."""
    order = pd.Series(np.arange(len(calls)), calls.index)
    first_pickup = order.where(calls["pickup"] != NO_SERVICE).groupby(calls["trip"]).transform("min")
    drop_off_order = order.mask(calls["kind"] == HOP_CALL, order + 1)  # a hop sets down after it has picked up
    last_drop_off = drop_off_order.where(calls["drop_off"] != NO_SERVICE)
    has_ride = first_pickup < last_drop_off.groupby(calls["trip"]).transform("max")
    has_none = np.isin(np.arange(len(trips)), calls["trip"][~has_ride])
    trips.report(has_none, "on-demand trip with no drop-off after a pickup, skipped", "trip_id")
    return calls[has_ride]


def _settle_durations(calls: pd.DataFrame, trips: Table) -> None:
    """Gives every call its durations: those of trips.txt, else its own or its trip's in the draft, else the usual."""
    factor = _amounts(trips, "safe_duration_factor", _MOST_FACTOR)
    offset = _amounts(trips, "safe_duration_offset", _MOST_OFFSET)
    is_below_mean = factor < _amounts(trips, "mean_duration_factor", _MOST_FACTOR)
    trips.report(is_below_mean, "safe duration below the mean one, so rides may take longer", "safe_duration_factor")
    names = ["duration_factor", "duration_offset"]
    durations = calls[names].fillna(calls[names].groupby(calls["trip"]).transform("first")).to_numpy(copy=True)
    of_trips = np.c_[factor, offset][calls["trip"]]
    is_in_trips = ~np.isnan(of_trips).all(axis=1)
    durations[is_in_trips] = of_trips[is_in_trips]
    durations[np.isnan(durations).all(axis=1)] = _USUAL_FACTOR, _USUAL_OFFSET
    calls[names] = np.where(np.isnan(durations), (1, 0), durations)


def _numbers(table: Table, name: str, parser: values.Parser = values.number) -> np.ndarray:
    """A column with NaN for what is empty or unreadable. Unlike `Table.parse`, this never refuses the whole feed."""
    column = table.column(name)
    return parser(column.categories)[column.codes]


def _amounts(table: Table, name: str, most: int) -> np.ndarray:
    numbers = _numbers(table, name)
    is_usable = (numbers >= 0) & (numbers <= most)
    table.report(table.given(name) & ~is_usable, f"{name} that cannot be used, ignored", name)
    return np.where(is_usable, numbers, np.nan)
