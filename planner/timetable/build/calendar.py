"""calendar.txt and its exceptions as weekday bits per period."""

import numpy as np

from planner.base import limits
from planner.base.days import DAY_SECONDS, weekday_bit
from planner.base.errors import FeedError
from planner.feeds.gtfs.schedule import Schedule
from planner.timetable.build.service_levels import build_service_levels
from planner.timetable.calendar import EVERY_DAY, Calendar
from planner.timetable.networks import Patterns


class Services:
    """Sets of days, each one an integer with a byte per period, so that `&` gives the days in common."""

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
        for service in np.unique(schedule.trips["service"]):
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
        return Calendar(
            period_start=self._starts,
            service_weekdays=bits,
            timezones=timezones,
            any_service=self.any_day,
            first_day=next(day for day in range(start, end) if bits[first, self.any_day] & weekday_bit(day)),
            last_day=next(day for day in range(end - 1, 0, -1) if bits[last, self.any_day] & weekday_bit(day)),
            overhang=int(patterns.forward_times.arrivals.max()) // DAY_SECONDS,
            levels=build_service_levels(schedule, patterns.runs, self._starts, bits),
        )

    def _check(self, services: int) -> None:
        limits.check(services * len(self._starts), limits.CALENDAR_CELLS, "Services times dates in the calendar")
