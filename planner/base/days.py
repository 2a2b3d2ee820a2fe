"""Days and weekdays. A *day* is a date's ordinal, or an array of those."""

from datetime import date
from typing import Any

DAY_SECONDS = 86_400
UNIX_EPOCH = date(1970, 1, 1).toordinal()
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


def weekday_of(day: Any) -> Any:
    """0 for Monday."""
    return (day - 1) % 7


def weekday_bit(day: Any) -> Any:
    return 1 << weekday_of(day)
