"""Figures per line for one service day, by gtfs-kit."""

from datetime import date

import numpy as np
import pandas as pd
from gtfs_kit.helpers import seconds_to_timestr
from gtfs_kit.routes import compute_route_stats_0

from planner.base.errors import InputError
from planner.base.messages import message
from planner.base.spelling import natural
from planner.timetable.directory import Directory
from planner.timetable.runs import call_times
from planner.timetable.tables import Timetable

_COLUMNS = {
    "num_trips": "trips",
    "start_time": "first_departure",
    "end_time": "last_arrival",
    "min_headway": "min_headway",
    "mean_headway": "mean_headway",
    "max_headway": "max_headway",
    "service_distance": "distance_km",
    "service_speed": "speed_kmh",
}


def line_stats(directory: Directory, day: date) -> pd.DataFrame:
    timetable = directory.timetable
    calendar = timetable.calendar
    if not calendar.covers(day):
        raise InputError(message("choose_a_date", cause=calendar.not_covering(day)))
    runs = _run_stats(timetable, day)
    stats = compute_route_stats_0(runs)
    # gtfs-kit was given a second for each run that takes no time, so these two come from the true times.
    by_line = runs.groupby("route_id")
    hours = stats["route_id"].map(by_line["seconds"].sum()) / 3600
    stats["end_time"] = stats["route_id"].map(by_line["last_arrival"].max()).map(seconds_to_timestr)
    stats["service_speed"] = stats["service_distance"] / hours.where(hours > 0)
    lines = [directory.line(line) for line in stats["route_id"].tolist()]
    names = {"line": "name", "route_id": "id", "mode": "mode"}
    frame = pd.DataFrame({column: [getattr(line, name) for line in lines] for column, name in names.items()})
    frame = frame.join(stats[list(_COLUMNS)].rename(columns=_COLUMNS)).round(1)
    frame["submode"] = [line.submode for line in lines]
    padded = [natural(line.name) for line in lines]
    return frame.assign(padded=padded).sort_values(["mode", "padded"], ignore_index=True).drop(columns="padded")


def _run_stats(timetable: Timetable, day: date) -> pd.DataFrame:
    """gtfs-kit's table of trip figures, but with a row for each run. gtfs-kit would count a headway trip once."""
    network, trips, stop_patterns = timetable.forward, timetable.trips, timetable.stop_patterns
    run = np.flatnonzero(timetable.calendar.running(day.toordinal(), network.run_service))
    trip, pattern = timetable.runs["trip"][run], network.patterns[timetable.runs["pattern"][run]]
    stop_pattern = trips.stop_pattern[trip]
    start, end = call_times(timetable, run, 0), call_times(timetable, run, pattern["calls"] - 1, arriving=True)
    padded_end = np.maximum(end, start + 1)  # gtfs-kit drops a run that takes no time, or fails on it
    first_call, last_call = stop_patterns.calls.first[stop_pattern], stop_patterns.calls.first[stop_pattern + 1] - 1
    metres = stop_patterns.metres[last_call] - stop_patterns.metres[first_call]
    # Where the feed gives no direction, a line's trips that head opposite ways get opposite ones.
    origin, terminus = stop_patterns.calls.items["stop"][first_call], stop_patterns.calls.items["stop"][last_call]
    heading = np.nan_to_num([axis[terminus] - axis[origin] for axis in (timetable.stops.lat, timetable.stops.lon)])
    first_of_line = pd.Series(np.arange(len(run))).groupby(trips.line[trip]).transform("first")
    opposite = (heading * heading[:, first_of_line]).sum(axis=0) < 0
    return pd.DataFrame(
        {
            "route_id": trips.line[trip],
            "direction_id": np.where(np.isin(trips.direction[trip], (0, 1)), trips.direction[trip], opposite),
            "stop_pattern_name": stop_pattern,
            "start_time": [seconds_to_timestr(time) for time in start.tolist()],
            "end_time": [seconds_to_timestr(time) for time in padded_end.tolist()],
            "duration": (padded_end - start) / 3600,
            "seconds": end - start,
            "last_arrival": end,
            "distance": metres / 1000,
        }
    ).assign(route_short_name="", route_type=0, is_loop=0)
