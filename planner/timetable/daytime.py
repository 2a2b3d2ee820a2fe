"""Bounds that know the hour. Buses are far slower on a weekday than at night, so these are tighter."""

from typing import NamedTuple

import numpy as np

from planner.base.arrays import read_only
from planner.base.days import weekday_bit
from planner.kernels.network import Bounds, Hops
from planner.timetable.calendar import Calendar, day_start, utc_day

# Of a service day. Each overlaps the next by as long as a search first looks ahead.
HOURS = ((6, 14), (10, 18), (14, 22))


class Window(NamedTuple):
    bounds: Bounds  # for the usual rider, on journeys that lie within its hours
    hops: Hops  # behind those


class Daytime(NamedTuple):
    period_start: np.ndarray  # as the calendar's; empty if there are no such bounds
    other_days: np.ndarray  # per period: the bits of the days on which some service runs that is not a weekday's
    morning: Window
    midday: Window
    afternoon: Window

    @property
    def windows(self) -> tuple[Window, ...]:
        """In the order of HOURS."""
        return self.morning, self.midday, self.afternoon


_EMPTY = read_only(np.empty(0, np.int32))
_NO_WINDOW = Window(Bounds(_EMPTY, _EMPTY), Hops(_EMPTY, _EMPTY, _EMPTY))
NO_DAYTIME = Daytime(_EMPTY, _EMPTY, _NO_WINDOW, _NO_WINDOW, _NO_WINDOW)


def daytime_bounds(daytime: Daytime, calendar: Calendar, start: int, end: int) -> Bounds | None:
    """Some that hold between two instants, if any do."""
    if not len(daytime.period_start):
        return None
    for day in range(utc_day(start) - 1, utc_day(start) + 2):
        midnight = day_start(day, calendar.timezones[0])
        for (first, last), window in zip(HOURS, daytime.windows, strict=True):
            if midnight + first * 3600 <= start and end <= midnight + last * 3600:
                if daytime.other_days.item(daytime.period_start.searchsorted(day, "right") - 1) & weekday_bit(day):
                    return None
                return window.bounds
    return None
