"""Bounds that know the hour. Buses are far slower on a weekday than at night, so these are tighter."""

from typing import NamedTuple

import numpy as np

from planner.base.arrays import read_only
from planner.base.days import weekday_bit
from planner.timetable.calendar import Calendar, day_start, utc_day

FIRST_HORIZON = 3  # hours. Most journeys end within this, so a search first looks no further
# The hours of a service day that have bounds of their own. Each *window* overlaps the next by the first horizon.
WINDOWS = tuple((first, first + 2 + FIRST_HORIZON) for first in range(7, 19, 2))


class Daytime(NamedTuple):
    """For the usual rider, on journeys that lie within a window."""

    period_start: np.ndarray  # as the calendar's; empty if there are no such bounds
    other_days: np.ndarray  # per period: the bits of the days on which some service runs that is not a weekday's
    potentials: np.ndarray  # [window, berth, k], as in `Bounds`
    seconds: np.ndarray  # [window, hop]: the usual hops' own in that window, or NEVER


NO_DAYTIME = Daytime(*[read_only(np.empty(0, np.int32))] * 4)


def daytime_potentials(daytime: Daytime, calendar: Calendar, start: int, end: int) -> np.ndarray | None:
    """Some that hold between two instants, if any do."""
    if not len(daytime.period_start):
        return None
    for day in range(utc_day(start) - 1, utc_day(start) + 2):
        midnight = day_start(day, calendar.timezones[0])
        earliest, latest = (start - midnight) / 3600, (end - midnight) / 3600
        for window, (first, last) in enumerate(WINDOWS):
            if first <= earliest and latest <= last:
                if daytime.other_days.item(daytime.period_start.searchsorted(day, "right") - 1) & weekday_bit(day):
                    return None
                return daytime.potentials[window]
    return None
