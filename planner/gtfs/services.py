"""When trips run: calendar.txt, calendar_dates.txt and frequencies.txt."""

import numpy as np
import pandas as pd

from planner.base import limits
from planner.base.errors import FeedError
from planner.gtfs import values
from planner.gtfs.table import NONE, Table, Tables

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


def read_calendar(tables: Tables, trips: Table, service_ids: np.ndarray) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Weekly ranges and exceptions. Days are ordinals, and `weekdays` has bit 0 for Monday."""
    weeks = tables.read("calendar", f"service_id start_date end_date {' '.join(WEEKDAYS)}").distinct()
    dates = tables.read("calendar_dates", "service_id date exception_type").distinct()
    if not len(weeks) + len(dates):
        raise FeedError(f"{weeks.label} and calendar_dates.txt are both missing or empty, so no trip has a date.")
    listed = np.concatenate([table.column("service_id").categories for table in (weeks, dates)])
    trips.report(trips.lookup("service_id", pd.unique(listed)) < 0, "trip with no calendar, never run", "service_id")

    weeks = weeks.skip(~(weeks.given("start_date") & weeks.given("end_date")), "service with no dates", "service_id")
    weeks = weeks.only(weeks.lookup("service_id", service_ids) >= 0)
    start, end = weeks.parse("start_date", values.day, 0), weeks.parse("end_date", values.day, 0)
    weeks.report(end < start, "service that ends before it starts, skipped", "end_date")
    weekdays = sum((weeks.parse(name, values.whole, 0) == 1) << bit for bit, name in enumerate(WEEKDAYS))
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
    return pd.DataFrame(ranges)[end >= start], exceptions[~clash]


def read_frequencies(tables: Tables, trips: pd.DataFrame) -> pd.DataFrame:
    """Windows of `runs` departures. A window with none still makes its trip a template."""
    table = tables.read("frequencies", "trip_id start_time end_time headway_secs", "exact_times").distinct()
    table = table.skip(table.lookup("trip_id", trips["id"]) < 0, "headway of an unknown or skipped trip", "trip_id")
    trip, headway = table.lookup("trip_id", trips["id"]), table.parse("headway_secs", values.whole, 0)
    start, end = table.parse("start_time", values.seconds, NONE), table.parse("end_time", values.seconds, NONE)
    empty = (headway == 0) | (start == NONE) | (end <= start)
    table.report(empty, "headway window with no run, skipped", "trip_id")
    runs = np.where(empty, 0, -((start - end) // np.maximum(headway, 1))).astype(np.int64)
    limits.check(runs.sum(), limits.FREQUENCY_RUNS, f"Runs made by {table.label}")
    limits.check(runs @ trips["calls"].to_numpy()[trip], limits.FREQUENCY_CALLS, f"Calls made by {table.label}")
    exact = table.flag("exact_times") == 1
    return pd.DataFrame({"trip": trip, "start": start, "headway": headway, "runs": runs, "exact": exact})
