"""Trips as runs, ready to be grouped into patterns."""

import numpy as np

from planner.base.arrays import NONE, ranges, records
from planner.base.columns import Lists
from planner.base.errors import FeedError
from planner.feeds.gtfs.schedule import Schedule
from planner.timetable.access import NO_SERVICE, access_by_mark, call_records, singled_berths
from planner.timetable.build.berths import Berths
from planner.timetable.networks import SOURCE_RUN, Layout


def build_runs(
    schedule: Schedule, stop_patterns: Lists, berths: Berths, departures: np.ndarray
) -> tuple[np.ndarray, list[Layout]]:
    trips, windows = schedule.trips, schedule.frequencies
    plain = np.flatnonzero(~trips.index.isin(windows["trip"]))
    repeated = windows.iloc[np.repeat(np.arange(len(windows)), windows["runs"])]
    starts = repeated["start"] + repeated["headway"] * ranges(np.zeros(len(windows), int), windows["runs"].to_numpy())
    trip = np.concatenate([plain, repeated["trip"]])
    if not len(trip):
        raise FeedError("No trip has a run: every window of frequencies.txt is empty.")
    first = trips["first"].to_numpy()[trip]
    trip_layout, layouts = _layouts(schedule, stop_patterns, berths)
    runs = records(SOURCE_RUN, trip=trip, first=first, layout=trip_layout[trip])
    runs["calls"], runs["service"] = trips["calls"].to_numpy()[trip], trips["service"].to_numpy()[trip]
    runs["shift"][len(plain) :] = starts - departures[first[len(plain) :]]
    runs["headway"][len(plain) :] = np.where(repeated["exact"], 0, repeated["headway"])
    return runs, layouts


def _layouts(schedule: Schedule, stop_patterns: Lists, berths: Berths) -> tuple[np.ndarray, list[Layout]]:
    trips, stop_berth = schedule.trips, berths.of_stop
    singled_trips = [trip for _, (_, trip) in berths.special]
    singled_lines = {line for _, (line, _) in berths.special}
    kinds = trips[["stop_pattern", "line"]].assign(
        access=access_by_mark(trips["wheelchair"]),
        trip=np.where(trips.index.isin(singled_trips), trips.index, NONE),
    )
    wheelchair = schedule.stops["wheelchair"].to_numpy()
    timezones = schedule.lines["timezone"].tolist()
    numbers: dict[Layout, int] = {}
    kind_layout = []
    for stop_pattern, line, access, trip in kinds.drop_duplicates().itertuples(index=False):
        calls = stop_patterns[stop_pattern]
        berth = stop_berth[calls["stop"]]
        if trip != NONE or line in singled_lines:
            berth = singled_berths(calls["stop"], berth, line, trip, berths.special)
        packed = call_records(
            berth, wheelchair[calls["stop"]], calls["pickup"] == NO_SERVICE, calls["drop_off"] == NO_SERVICE
        )
        layout = Layout(line, timezones[line], access, packed)
        kind_layout.append(numbers.setdefault(layout, len(numbers)))
    return np.array(kind_layout)[kinds.groupby(list(kinds), sort=False).ngroup()], list(numbers)
