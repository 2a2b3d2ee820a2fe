"""Trips as courses, and as runs ready to be grouped into patterns."""

import numpy as np

from planner.base.arrays import ranges, records
from planner.errors import FeedError
from planner.gtfs.schedule import Schedule
from planner.kernels.network import EVERYBODY, NOBODY, NONE, ON_FOOT
from planner.timetable.build.berths import Berths
from planner.timetable.networks import SOURCE_RUN, Layout, call_records
from planner.timetable.tables import Lists

_NO_WHEELCHAIR = 2
_NO_SERVICE = 1  # as pickup_type or drop_off_type


def build_runs(
    schedule: Schedule, stop_patterns: Lists, berths: Berths, times: tuple[np.ndarray, np.ndarray]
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
    runs["shift"][len(plain) :] = starts - times[1][first[len(plain) :]]
    runs["headway"][len(plain) :] = repeated["headway"] * ~repeated["exact"]
    return runs, layouts


def _layouts(schedule: Schedule, stop_patterns: Lists, berths: Berths) -> tuple[np.ndarray, list[Layout]]:
    trips, stop_berth = schedule.trips, berths.of_stop
    singled_trips = [trip for _, (_, trip) in berths.special]
    singled_lines = {line for _, (line, _) in berths.special}
    kinds = trips[["stop_pattern", "line"]].assign(
        access=np.where(trips["wheelchair"] == _NO_WHEELCHAIR, ON_FOOT, EVERYBODY),
        trip=np.where(trips.index.isin(singled_trips), trips.index, NONE),
    )
    stop_access = np.where(schedule.stops["wheelchair"] == _NO_WHEELCHAIR, ON_FOOT, EVERYBODY)
    timezones = schedule.lines["timezone"].tolist()
    numbers: dict[Layout, int] = {}
    kind_layout = []
    for stop_pattern, line, access, trip in kinds.drop_duplicates().itertuples(index=False):
        calls = stop_patterns[stop_pattern]
        berth = stop_berth[calls["stop"]]
        if trip != NONE or line in singled_lines:
            for position, stop in enumerate(calls["stop"].tolist()):
                for who in ((line, NONE), (NONE, trip)):
                    berth[position] = berths.special.get((stop, who), berth[position])
        board, alight = (
            np.where(calls[flag] == _NO_SERVICE, NOBODY, stop_access[calls["stop"]]) for flag in ("pickup", "drop_off")
        )
        board[-1] = alight[0] = NOBODY
        layout = Layout(line, timezones[line], access, call_records(berth, board, alight))
        kind_layout.append(numbers.setdefault(layout, len(numbers)))
    return np.array(kind_layout)[kinds.groupby(list(kinds), sort=False).ngroup()], list(numbers)
