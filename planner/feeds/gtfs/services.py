"""When trips run: calendar.txt, calendar_dates.txt and frequencies.txt."""

import numpy as np
import pandas as pd

from planner.base import limits
from planner.base.arrays import NONE, ranges
from planner.base.clock import DAY_SECONDS, WEEKDAYS
from planner.base.errors import FeedError
from planner.feeds.gtfs import values
from planner.feeds.gtfs.calls import past_midnight
from planner.feeds.gtfs.table import Table, Tables

_END_OF_NIGHT = 5 * 3600  # an end_time before this and before its start_time belongs to the next day


def read_calendar(tables: Tables, trips: Table, service_ids: np.ndarray) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Weekly ranges and exceptions. Days are ordinals, and `weekdays` has bit 0 for Monday."""
    weeks = tables.read("calendar", f"service_id start_date end_date {' '.join(WEEKDAYS)}").distinct()
    dates = tables.read("calendar_dates", "service_id date exception_type").distinct()
    if not len(weeks) + len(dates):
        raise FeedError(f"{weeks.label} and calendar_dates.txt are both missing or empty, so no trip has a date.")
    listed = np.concatenate([table.column("service_id").categories for table in (weeks, dates)])
    is_listed = trips.lookup("service_id", pd.unique(listed)) >= 0
    trips.report(~is_listed, "trip with no calendar, never run", "service_id")

    weeks = weeks.skip(~(weeks.given("start_date") & weeks.given("end_date")), "service with no dates", "service_id")
    weeks = weeks.only(weeks.lookup("service_id", service_ids) >= 0)
    start, end = weeks.parse("start_date", values.day, 0), weeks.parse("end_date", values.day, 0)
    weeks.report(end < start, "service that ends before it starts, skipped", "end_date")
    marks = np.array([weeks.parse(name, values.whole, 0) for name in WEEKDAYS])
    weeks.report(marks.max(axis=0) > 1, "weekday that is neither 0 nor 1, read as 0", "service_id")
    weekdays = sum((marks[bit] == 1) << bit for bit in range(len(WEEKDAYS)))
    ranges = {"service": weeks.lookup("service_id", service_ids), "start": start, "end": end, "weekdays": weekdays}

    dates = dates.skip(~dates.given("date"), "exception with no date", "service_id")
    unknown = ~np.isin(dates.parse("exception_type", values.whole, 0), (1, 2))
    dates = dates.skip(unknown, "unknown exception_type", "exception_type")
    dates = dates.only(dates.lookup("service_id", service_ids) >= 0)
    exceptions = pd.DataFrame(
        {
            "service": dates.lookup("service_id", service_ids),
            "day": dates.parse("date", values.day, 0),
            "added": dates.parse("exception_type", values.whole, 0) == 1,
        }
    )
    clash = exceptions.duplicated(["service", "day"], keep="last").to_numpy()
    dates.report(clash, "date given twice for a service, the later row used", "date")
    ranged, exceptions = pd.DataFrame(ranges)[end >= start], exceptions[~clash]
    dated = np.union1d(ranged["service"][ranged["weekdays"] != 0], exceptions["service"][exceptions["added"]])
    is_dated = np.isin(trips.lookup("service_id", service_ids), dated)
    trips.report(is_listed & ~is_dated, "trip whose calendar has no day, never run", "service_id")
    return ranged, exceptions


def window_end(end: int, start: int) -> int:
    """A headway's `end_time`, moved on a day if it has wrapped at midnight, as in a window from 05:00 to 01:00."""
    if end < min(start, _END_OF_NIGHT):
        end += DAY_SECONDS
    return past_midnight(end, start)


def read_frequencies(tables: Tables, trips: pd.DataFrame) -> pd.DataFrame:
    """A row for each headway window, with its number of `runs`.

    A window with no runs is kept, since it still marks its trip as a template, which does not run at its own times.
    """
    table = tables.read("frequencies", "trip_id start_time end_time headway_secs", "exact_times").distinct()
    table = table.skip(table.lookup("trip_id", trips["id"]) < 0, "headway of an unknown or skipped trip", "trip_id")
    trip, headway = table.lookup("trip_id", trips["id"]), table.parse("headway_secs", values.whole, 0)
    start, end = table.parse("start_time", values.seconds, NONE), table.parse("end_time", values.seconds, NONE)
    wrapped = np.zeros(len(table), bool)
    for row in np.flatnonzero((end != NONE) & (end < start)):
        later = window_end(end[row], start[row])
        wrapped[row], end[row] = later != end[row], later
    table.report(wrapped, "end_time wrapped at midnight, moved on a day", "end_time")
    empty = (headway == 0) | (start == NONE) | (end <= start)
    table.report(empty, "headway window with no run, skipped", "trip_id")
    runs = np.where(empty, 0, -((start - end) // np.maximum(headway, 1))).astype(np.int64)
    limits.check(runs.sum(), limits.FREQUENCY_RUNS, f"Runs made by {table.label}")
    limits.check(runs @ trips["calls"].to_numpy()[trip], limits.FREQUENCY_CALLS, f"Calls made by {table.label}")
    exact = table.choice("exact_times", 1) == 1
    return pd.DataFrame({"trip": trip, "start": start, "headway": headway, "runs": runs, "exact": exact})


def run_starts(windows: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """For each run that these headway windows make: its window, and its first departure."""
    counts = windows["runs"].to_numpy()
    repeated = windows.iloc[np.repeat(np.arange(len(windows)), counts)]
    return repeated, (repeated["start"] + repeated["headway"] * ranges(np.zeros(len(windows), int), counts)).to_numpy()
