"""Parses and converts times and dates.

Inside the planner, an *instant* is a Unix time in whole seconds, and a *day* is a date's ordinal (or an array of them).
"""

import math
import re
from datetime import UTC, date, datetime, time
from datetime import timezone as fixed_offset
from functools import cache, lru_cache
from typing import Any
from zoneinfo import ZoneInfo

from planner.base.errors import InputError
from planner.base.messages import message

DAY_SECONDS = 86_400
UNIX_EPOCH = date(1970, 1, 1).toordinal()
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

_CLOCK = re.compile(r"(\d\d?)[:.](\d\d)(?:[:.](\d\d))?")
_PLAIN_ISO = re.compile(r"[\d-]{10}T\d\d[\d:]*")
_YEARS = range(1900, 9999)
_YEAR_SECONDS = 31_556_952  # the mean Gregorian year

_zone, _fixed = cache(ZoneInfo), cache(fixed_offset)


def parse_instant(value: str | date | None, timezone: str, round_up: bool = True, now: datetime | None = None) -> int:
    """A time without an offset is local to `timezone`. "now" and "08:05" are read as of `now`."""
    moment = value if isinstance(value, date) else _parse("now" if value is None else value.strip(), timezone, now)
    if not isinstance(moment, datetime):
        moment = datetime.combine(moment, time())
    if moment.year not in _YEARS:
        raise InputError(message("wrong_year", first=_YEARS[0], last=_YEARS[-1], year=moment.year))
    seconds = (moment if moment.tzinfo else moment.replace(tzinfo=ZoneInfo(timezone))).timestamp()
    return math.ceil(seconds) if round_up else math.floor(seconds)


def checked_instant(instant: int) -> int:
    if not (_YEARS[0] - 1970) * _YEAR_SECONDS < instant < (_YEARS[-1] - 1970) * _YEAR_SECONDS:
        raise InputError(message("year_out_of_range", first=_YEARS[0], last=_YEARS[-1]))
    return instant


def parse_clock(text: str) -> int:
    """Reads H:MM or H:MM:SS as seconds of a service day, which may pass 24:00."""
    if not (clock := re.fullmatch(r"(\d{1,3}):([0-5]\d)(?::([0-5]\d))?", text.strip())):
        raise InputError(message("not_a_service_time", text=text))
    hours, minutes, seconds = map(int, clock.groups("0"))
    return hours * 3600 + minutes * 60 + seconds


def clock_text(seconds: int) -> str:
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def parse_date(value: str | date | None, timezone: str) -> date:
    return local(parse_instant(value, timezone), timezone).date()


def _parse(text: str, timezone: str, now: datetime | None) -> datetime:
    try:
        if _PLAIN_ISO.fullmatch(text):
            return datetime.fromisoformat(text)
        now = (now or datetime.now(UTC)).astimezone(ZoneInfo(timezone)).replace(microsecond=0)
        if text.lower() == "now":
            return now
        if clock := _CLOCK.fullmatch(text):
            hour, minute, second = (int(part) for part in clock.groups("0"))
            return now.replace(hour=hour, minute=minute, second=second, fold=0)
        padded = re.sub(r"^([\d-]{10})[Tt ](\d:)", r"\1T0\2", text.upper())
        # In a URL, an offset's plus sign turns into a space.
        return datetime.fromisoformat(re.sub(r"(:\d\d(?:\.\d+)?) (\d\d:?\d\d)$", r"\1+\2", padded))
    except ValueError:
        raise InputError(message("not_a_time", text=text)) from None


@lru_cache(1024)  # a leg mostly starts when the one before it ends
def local(instant: int, timezone: str) -> datetime:
    """The instant as a local time with a fixed UTC offset.

    Python subtracts and compares times that share a ZoneInfo by the wall clock, which is wrong across a clock change.
    """
    return datetime.fromtimestamp(instant, _fixed(datetime.fromtimestamp(instant, _zone(timezone)).utcoffset()))


def weekday_of(day: Any) -> Any:
    """The day of the week, with 0 for Monday."""
    return (day - 1) % 7


def weekday_bit(day: Any) -> Any:
    return 1 << weekday_of(day)
