"""When an on-demand ride can be booked. Times here are instants, and `day` is a ride's service day."""

import numpy as np

from planner.base.arrays import NONE
from planner.timetable.calendar import Calendar, day_start
from planner.timetable.on_demand import BookingRule

TOO_LATE = 2**62  # stands for the earliest start of a ride that can no longer be booked
_FARTHEST_BACK = 2 * 366  # days


def deadline(rule: BookingRule, calendar: Calendar, timezone: str, day: int, start: int | None) -> int | None:
    """The last moment to book a ride that begins at `start`, or with None any ride of the day. None if it has none."""
    moments = []
    if rule.last_day != NONE:
        moments.append(day_start(_days_before(calendar, rule.service, day, rule.last_day), timezone) + rule.last_time)
    if rule.least_notice > 0 and start is not None:
        moments.append(start - rule.least_notice)
    return min(moments, default=None)


def opening(rule: BookingRule, calendar: Calendar, timezone: str, day: int, start: int | None) -> int | None:
    """The first moment to book, where `deadline` gives the last."""
    moments = []
    if rule.start_day != NONE:
        moments.append(day_start(_days_before(calendar, rule.service, day, rule.start_day), timezone) + rule.start_time)
    if rule.most_notice > 0 and start is not None:
        moments.append(start - rule.most_notice)
    return max(moments, default=None)


def earliest_start(rule: BookingRule, calendar: Calendar, timezone: str, day: int, booked_at: int) -> int:
    """The earliest start of a ride that is booked at `booked_at`, or TOO_LATE."""
    start = booked_at + max(rule.least_notice, 0)
    last_moment = deadline(rule, calendar, timezone, day, start)
    return start if last_moment is None or booked_at <= last_moment else TOO_LATE


def _days_before(calendar: Calendar, service: int, day: int, count: int) -> int:
    """The day `count` days before, counting only the service's days, such as working days, if it has that many."""
    if service != NONE and count > 0:
        earlier = np.arange(day - 1, max(day - _FARTHEST_BACK, 0), -1)
        counted = earlier[calendar.running(earlier, service)]
        if count <= len(counted):
            return counted.item(count - 1)
    return day - count
