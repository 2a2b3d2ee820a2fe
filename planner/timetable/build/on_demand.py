"""Builds the tables of on-demand service: numbers the areas, and finds the stops and the paths that they cover."""

import numpy as np
import pandas as pd
import shapely

from planner.base.arrays import NONE, Lists, Texts, offsets, records
from planner.base.geo import metres_along, path_between
from planner.feeds.gtfs.codes import HOP_CALL, TIMED_CALL, WINDOW_CALL, ZONE
from planner.feeds.gtfs.on_demand import OnDemandSchedule
from planner.feeds.gtfs.schedule import Schedule
from planner.timetable.on_demand import (
    BOOKING_RULE,
    CHANGE_STOP,
    HOP,
    NO_ON_DEMAND,
    ON_DEMAND_CALL,
    ON_DEMAND_TRIP,
    ZONE_RECORD,
    BookingRules,
    OnDemand,
)
from planner.timetable.rules import takes_bicycles
from planner.timetable.tables import StopPatterns

_AREA_KEY = ["stop", "group", "shape", "start", "end"]  # the calls that agree in these columns serve one area
_BOUNDS = ("west", "south", "east", "north")


def build_on_demand(schedule: Schedule, stop_patterns: StopPatterns, served: np.ndarray) -> OnDemand:
    """`served` marks the stops at which trips of the timetable call."""
    source = schedule.on_demand
    if source is None:
        return NO_ON_DEMAND
    trips = source.on_demand_trips
    calls = source.on_demand_calls.assign(trip=np.repeat(trips.index, trips["calls"]))
    calls = _with_paths_of_hops(calls, trips["trip"].to_numpy(), schedule.trips["stop_pattern"], stop_patterns)
    calls["area"] = calls.groupby(_AREA_KEY, sort=False).ngroup()
    departures = calls["latest"].where(calls["kind"] == TIMED_CALL).groupby([calls["trip"], calls["position"]])
    calls["position_departure"] = departures.transform("first").fillna(0)
    areas = calls.drop_duplicates("area")
    in_groups = areas[["area", "group"]].merge(source.group_members)
    members = pd.concat([areas[areas["stop"] != NONE], in_groups])[["area", "stop"]]
    zones = source.zones[source.zones["stop"].isin(members["stop"])]
    outlines = shapely.to_wkb(zones["outline"].to_numpy()).tolist()
    rules = source.booking_rules
    return OnDemand(
        trips=_trips(source, calls, schedule.lines),
        trip_id=Texts.of(trips["id"].tolist()),
        headsign=Texts.of(trips["headsign"].tolist()),
        calls=_records_of(ON_DEMAND_CALL, calls),
        calls_in=Lists.of(calls["area"].to_numpy(), np.arange(len(calls), dtype=np.int32), len(areas)),
        areas_of=Lists.of(members["stop"].to_numpy(), members["area"].to_numpy(np.int32), len(schedule.stops)),
        change_stops=_change_stops(members, zones, schedule.stops, served),
        zones=_records_of(ZONE_RECORD, _with_bounds(zones, shapely.bounds(zones["outline"].to_numpy()))),
        outlines=Lists(np.frombuffer(b"".join(outlines), np.uint8), offsets([len(each) for each in outlines])),
        hops=_hops(areas[areas["shape"] != NONE], stop_patterns.shapes),
        booking_rules=BookingRules(
            _records_of(BOOKING_RULE, rules), *(Texts.of(rules[name].tolist()) for name in BookingRules._fields[1:])
        ),
    )


def _with_paths_of_hops(
    calls: pd.DataFrame, timetabled: np.ndarray, stop_pattern_of: pd.Series, stop_patterns: StopPatterns
) -> pd.DataFrame:
    """Adds each hop's `shape`, and its `start` and `end` along that. A hop whose shape does not fit serves nowhere."""
    shape, start, end = np.full(len(calls), NONE), np.zeros(len(calls)), np.zeros(len(calls))
    hops = np.flatnonzero(calls["kind"] == HOP_CALL)
    stop_pattern = stop_pattern_of.to_numpy()[timetabled[calls["trip"].to_numpy()[hops]]]
    call = stop_patterns.calls.first[stop_pattern] + calls["position"].to_numpy()[hops]
    start[hops], end[hops] = stop_patterns.metres[call], stop_patterns.metres[call + 1]
    shape[hops] = np.where(start[hops] < end[hops], stop_patterns.shape[stop_pattern], NONE)
    return calls.assign(shape=shape, start=start, end=end)


def _trips(source: OnDemandSchedule, calls: pd.DataFrame, lines: pd.DataFrame) -> np.ndarray:
    trips = source.on_demand_trips
    first_call = offsets(trips["calls"])
    trips = trips.assign(
        first_call=first_call[:-1],
        end_call=first_call[1:],
        takes_bicycles=takes_bicycles(trips["bikes_allowed"], lines["mode"].to_numpy()[trips["line"]]),
        has_windows=trips.index.isin(calls["trip"][calls["kind"] == WINDOW_CALL]),
        is_scheduled=trips.index.isin(calls["trip"][calls["kind"] == TIMED_CALL]),
    )
    return _records_of(ON_DEMAND_TRIP, trips)


def _change_stops(members: pd.DataFrame, zones: pd.DataFrame, stops: pd.DataFrame, served: np.ndarray) -> np.ndarray:
    """Each area's own stops, and the stops with timetabled service that lie in its zones."""
    members = members.rename(columns={"stop": "member"})
    own = members[stops["kind"].to_numpy()[members["member"]] != ZONE]
    candidates = np.flatnonzero(served & stops["lat"].notna())
    points = shapely.points(stops[["lon", "lat"]].to_numpy()[candidates])
    zone, point = shapely.STRtree(points).query(zones["outline"].to_numpy(), "intersects")
    inside = pd.DataFrame({"member": zones["stop"].to_numpy()[zone], "stop": candidates[point]})
    found = pd.concat([own.assign(stop=own["member"]), members.merge(inside)]).drop_duplicates(["area", "stop"])
    return _records_of(CHANGE_STOP, found.sort_values(["area", "stop"]))


def _hops(areas: pd.DataFrame, shapes: Lists) -> np.ndarray:
    along = {shape: metres_along(shapes[shape]) for shape in areas["shape"].unique().tolist()}
    bounds = np.empty((len(areas), len(_BOUNDS)))
    for row, (shape, start, end) in zip(bounds, areas[["shape", "start", "end"]].itertuples(index=False), strict=True):
        path = path_between(shapes[shape], along[shape], start, end)
        row[:] = *path.min(axis=0), *path.max(axis=0)
    return _records_of(HOP, _with_bounds(areas, bounds))


def _with_bounds(frame: pd.DataFrame, bounds: np.ndarray) -> pd.DataFrame:
    return frame.assign(**dict(zip(_BOUNDS, bounds.T, strict=True)))


def _records_of(dtype: np.dtype, frame: pd.DataFrame) -> np.ndarray:
    return records(dtype, **{name: frame[name] for name in dtype.names or ()})
