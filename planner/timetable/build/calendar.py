"""Builds the calendar: each service's weekday bits per period, and the count of runs on each day beside the usual."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from planner.base import limits
from planner.base.arrays import NONE, layout, ranges, records
from planner.base.clock import DAY_SECONDS, weekday_bit, weekday_of
from planner.base.errors import FeedError
from planner.feeds.gtfs.schedule import Schedule
from planner.timetable.calendar import EVERY_DAY, Calendar
from planner.timetable.networks import Patterns
from planner.timetable.service_levels import LOW, ServiceLevels

_FULL_WEEK = 1 / 3  # a week is full if it has this share of the busiest week's runs
_EDGE_DAYS = 182  # of a long period, only this many days at each end are sampled
_LEAST_DAYS = 5  # a mode is regular only if its usual service spans this many days


class Services:
    """Each service's days as a bit set: an integer with a byte of weekday bits per period. `&` gives common days."""

    def __init__(self, schedule: Schedule) -> None:
        weeks, exceptions = schedule.weeks, schedule.exceptions
        edges = [[0], weeks["start"], weeks["end"] + 1, exceptions["day"], exceptions["day"] + 1]
        self._starts = starts = np.unique(np.concatenate(edges)).astype(np.int64)
        self._check(len(schedule.services))
        bits = np.zeros((len(schedule.services), len(starts)), np.uint8)
        firsts, ends = starts.searchsorted(weeks["start"]), starts.searchsorted(weeks["end"] + 1)
        for service, first, end, weekdays in zip(weeks["service"], firsts, ends, weeks["weekdays"], strict=True):
            bits[service, first:end] |= weekdays
        bits[exceptions["service"], starts.searchsorted(exceptions["day"])] = np.where(
            exceptions["added"], EVERY_DAY, 0
        )
        # A period shorter than a week lacks some weekdays.
        lengths = np.diff(starts, append=starts[-1])
        bits &= np.sum([np.where(day < lengths, weekday_bit(starts + day), 0) for day in range(7)], 0).astype(np.uint8)
        self.days = [int.from_bytes(row.tobytes(), "little") for row in bits]
        self._numbers = {days: number for number, days in reversed(list(enumerate(self.days)))}
        union = 0
        for service in np.union1d(schedule.trips["service"], _on_demand_only(schedule)["service"]):
            union |= self.days[service]
        if not union:
            raise FeedError("No trip runs on any date: see calendar.txt and calendar_dates.txt.")
        self.any_day = self.number(union)

    def number(self, days: int) -> int:
        """The service that runs on just these days. It is added if there is none."""
        if days not in self._numbers:
            self._check(len(self.days) + 1)
            self._numbers[days] = len(self.days)
            self.days.append(days)
        return self._numbers[days]

    def calendar(self, schedule: Schedule, timezones: list[str], patterns: Patterns) -> Calendar:
        rows = b"".join(days.to_bytes(len(self._starts), "little") for days in self.days)
        bits = np.frombuffer(rows, np.uint8).reshape(len(self.days), -1).T.copy()
        first, last = np.flatnonzero(bits[:, self.any_day])[[0, -1]]
        start, end = int(self._starts[first]), int(self._starts[last + 1])
        latest_on_demand = schedule.on_demand.on_demand_calls["latest"].max() if schedule.on_demand else 0
        return Calendar(
            period_start=self._starts,
            service_weekdays=bits,
            timezones=timezones,
            any_service=self.any_day,
            first_day=next(day for day in range(start, end) if bits[first, self.any_day] & weekday_bit(day)),
            last_day=next(day for day in range(end - 1, 0, -1) if bits[last, self.any_day] & weekday_bit(day)),
            overhang=int(max(patterns.forward_times.arrivals.max(initial=0), latest_on_demand)) // DAY_SECONDS,
            levels=build_service_levels(schedule, patterns.runs, self._starts, bits),
        )

    def _check(self, services: int) -> None:
        limits.check(services * len(self._starts), limits.CALENDAR_CELLS, "Services times dates in the calendar")


def _on_demand_only(schedule: Schedule) -> np.ndarray:
    """The `line` and `service` of each on-demand trip that is not a trip of the timetable too."""
    found = layout(line="i4", service="i4")
    if schedule.on_demand is None:
        return np.empty(0, found)
    trips = schedule.on_demand.on_demand_trips
    return records(found, line=trips["line"], service=trips["service"])[trips["trip"] == NONE]


class _Usual(NamedTuple):
    runs: np.ndarray  # per weekday
    first: int
    last: int
    is_regular: bool


def build_service_levels(
    schedule: Schedule, runs: np.ndarray, period_start: np.ndarray, service_weekdays: np.ndarray
) -> ServiceLevels:
    """Counts the runs of each part on each day, and finds what is usual. `runs` are SOURCE_RUN records.

    An on-demand trip with no timetable counts as one run.
    """
    on_demand = _on_demand_only(schedule)
    run_line = np.append(schedule.trips["line"].to_numpy()[runs["trip"]], on_demand["line"])
    run_service = np.append(runs["service"], on_demand["service"])
    days = _sample_days(period_start)
    period, weekday = period_start.searchsorted(days, "right") - 1, weekday_of(days)
    names, levels, usuals = [], [], []
    for (feed, mode), has_line in _parts(schedule, np.unique(run_line)).items():
        services, counts = np.unique(run_service[has_line[run_line]], return_counts=True)
        bits = service_weekdays[:, services]
        level = np.stack(
            [np.einsum("ps,s->p", bits >> bit & 1, counts) for bit in range(7)], axis=1
        )  # [period, weekday]
        if level.any():
            usual = _usual(days, level[period, weekday])
            if usual.is_regular or not mode:
                names.append((feed, mode))
                levels.append(level)
                usuals.append(usual)
    return ServiceLevels(
        period_start=period_start,
        runs=np.stack(levels, axis=-1).astype(np.int32),
        usual=np.stack([usual.runs for usual in usuals], axis=-1),
        first_usual=[usual.first for usual in usuals],
        last_usual=[usual.last for usual in usuals],
        feed=[feed for feed, _ in names],
        mode=[mode for _, mode in names],
    )


def _parts(schedule: Schedule, used_lines: np.ndarray) -> dict[tuple[str, str], np.ndarray]:
    """Which lines each part has, by its feed and mode. The whole comes first."""
    lines = schedule.lines
    feeds = {"": np.ones(len(lines), bool)}
    parts = {("", ""): feeds[""]}
    if len(schedule.feeds) > 1:
        feeds = {feed["name"]: lines["id"].str.startswith(f"{feed['name']}:").to_numpy() for feed in schedule.feeds}
    for feed, has_line in feeds.items():
        parts[feed, ""] = has_line
        modes = lines["mode"].iloc[used_lines[has_line[used_lines]]].unique()
        if len(modes) > 1:
            parts |= {(feed, mode): has_line & (lines["mode"] == mode).to_numpy() for mode in modes}
    return parts


def _sample_days(period_start: np.ndarray) -> np.ndarray:
    """Every day of the calendar, except those in the middle of a period that is longer than a year."""
    starts, ends = period_start[1:-1], period_start[2:]
    lengths = np.minimum(ends - starts, _EDGE_DAYS)
    return np.union1d(ranges(starts, lengths), ranges(ends - lengths, lengths))


def _usual(days: np.ndarray, runs: np.ndarray) -> _Usual:
    """The median runs of each weekday, and the first and last day of usual service. `runs` is a count per day.

    Only full weeks count towards the median, so that a few trips which run on for years do not set it.
    """
    start, end = np.flatnonzero(runs)[[0, -1]]
    days, runs = days[start : end + 1], runs[start : end + 1]
    _, week = np.unique((days - 1) // 7, return_inverse=True)
    totals = np.bincount(week, runs)
    is_full_week = totals >= _FULL_WEEK * totals.max()
    by_weekday = pd.Series(runs).groupby(weekday_of(days))
    in_full_weeks = pd.Series(runs[is_full_week[week]]).groupby(weekday_of(days[is_full_week[week]]))
    # A short timetable may have a weekday in no full week.
    usual = in_full_weeks.quantile(0.5, "higher").combine_first(by_weekday.max())
    usual = usual.reindex(range(7), fill_value=0).to_numpy(np.int32)

    is_low = runs < LOW * usual[weekday_of(days)]
    first, last = np.flatnonzero(runs >= LOW * usual.max())[[0, -1]]
    is_regular = (
        days[last] - days[first] + 1 >= _LEAST_DAYS and is_full_week[week[first] : week[last] + 1].mean() >= 0.5
    )
    # A quiet weekend at either end is usual too.
    quiet = np.flatnonzero((runs > 0) & ~is_low)
    before = [each for each in quiet[(quiet < first) & (quiet >= first - 2)] if not is_low[each:first].any()]
    after = [each for each in quiet[(quiet > last) & (quiet <= last + 2)] if not is_low[last:each].any()]
    return _Usual(usual, int(days[min([first, *before])]), int(days[max([last, *after])]), bool(is_regular))
