"""Parses and converts times and dates.

Inside the planner, an *instant* is a Unix time in whole seconds, and a *day* is a date's ordinal (or an array of them).
"""

import math
import re
from datetime import UTC, date, datetime, time, timedelta
from datetime import timezone as fixed_offset
from functools import cache, lru_cache
from typing import Any
from zoneinfo import ZoneInfo

from planner.base.conventions import is_twelve_hour
from planner.base.errors import InputError
from planner.base.language import asked_language
from planner.base.messages import message, said
from planner.base.spoken_time import check_half_of_day, day_of, days_ahead, moment_of, names_only_a_day
from planner.base.time_phrase import LONGEST_PHRASE, Phrase, read_phrase

DAY_SECONDS = 86_400
UNIX_EPOCH = date(1970, 1, 1).toordinal()
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
DAY_BEGINS = time(3)  # a rider's day runs from this time to the same time on the next date

_CLOCK = re.compile(r"(\d\d?)[:.](\d\d)(?:[:.](\d\d))?")
_PLAIN_ISO = re.compile(r"[\d-]{10}T\d\d[\d:]*")
_YEARS = range(1900, 9999)
_YEAR_SECONDS = 31_556_952  # the mean Gregorian year

_zone, _fixed = cache(ZoneInfo), cache(fixed_offset)


def parse_instant(value: str | date | None, timezone: str, round_up: bool = True, now: datetime | None = None) -> int:
    """A time without an offset is local to `timezone`. "08:05" and "in 20 min" are read as of `now`."""
    moment = value if isinstance(value, date) else _parse("now" if value is None else value.strip(), timezone, now)
    if not isinstance(moment, datetime):
        moment = datetime.combine(moment, time())
    if moment.year not in _YEARS:
        raise InputError(message("wrong_year", first=_YEARS[0], last=_YEARS[-1], year=moment.year))
    seconds = (moment if moment.tzinfo else moment.replace(tzinfo=_zone(timezone))).timestamp()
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
    """The date of a day such as "friday", or of a time."""
    if isinstance(value, str) and (phrase := _phrase_in(value)) and names_only_a_day(phrase):
        value = day_of(phrase, _now_in(timezone, None).date())
    return local(parse_instant(value, timezone), timezone).date()


def parse_day(value: str | date, today: date) -> date:
    """A day with no time of day. Unlike `parse_date`, this refuses "8.01", which would be a time of today."""
    if isinstance(value, datetime):
        raise InputError(message("not_a_day", text=value.isoformat()))
    if isinstance(value, date):
        return value
    try:
        return date.fromisoformat(value.strip())
    except ValueError:
        pass
    try:
        phrase = read_phrase(value.strip(), asked_language())
    except InputError as error:
        raise InputError(message("not_a_day", text=value.strip()[:LONGEST_PHRASE])) from error
    return day_of(phrase, today)


def riders_day(instant: int, timezone: str) -> date:
    """The rider's day of an instant. The small hours belong to the day before."""
    return (local(instant, timezone) - timedelta(hours=DAY_BEGINS.hour)).date()


def start_of_riders_day(day: date, timezone: str) -> int:
    return parse_instant(datetime.combine(day, DAY_BEGINS), timezone)


def is_iso(text: str) -> bool:
    """Whether the text is ISO 8601, and so means the same whenever it is read."""
    return _from_iso(text.strip()) is not None


def is_spoken(text: str) -> bool:
    """Whether the text must be read as people say it, since it is not ISO 8601, HH:MM or "now"."""
    text = text.strip()
    return not (text.lower() == "now" or _CLOCK.fullmatch(text) or is_iso(text))


def counts_from_now(value: str | date | None) -> bool:
    """Whether the time moves with every second, as "now" and "in 20 min" do."""
    if not isinstance(value, str):
        return value is None
    phrase = _phrase_in(value)
    return phrase.parts.keys() == {"shift"} if phrase else value.strip().lower() == "now"


def times_of_asking(value: str | date, meant: datetime) -> list[datetime]:
    """A time on each day on which `value` could have been said to mean `meant`: for "tomorrow 8am", the day before."""
    phrase = _phrase_in(value) if isinstance(value, str) else None
    if phrase is None:
        return [meant]
    midday = meant.replace(hour=12)  # which no change of the clocks can move to another day
    # "Next Friday" is said up to a week before, and "midnight" on the date before.
    return [midday - timedelta(days=days_ahead(phrase) + days) for days in range(9)]


def time_as_read(asked: datetime, arrive_by: bool) -> str:
    """A note for an answer that has no heading to say it, such as a table."""
    return said("asked_to_arrive" if arrive_by else "asked_to_leave", time=asked)


def _phrase_in(text: str) -> Phrase | None:
    return read_phrase(text.strip(), asked_language()) if is_spoken(text) else None


def _now_in(timezone: str, now: datetime | None) -> datetime:
    return (now or datetime.now(UTC)).astimezone(ZoneInfo(timezone)).replace(microsecond=0)


def _parse(text: str, timezone: str, now: datetime | None) -> datetime:
    if moment := _from_iso(text):
        return moment
    now = _now_in(timezone, now)
    if text.lower() == "now":
        return now
    if clock := _CLOCK.fullmatch(text):
        hour, minute, second = (int(part) for part in clock.groups("0"))
        try:
            moment = now.replace(hour=hour, minute=minute, second=second, fold=0)
        except ValueError:
            raise InputError(message("not_a_time", text=text)) from None
        if is_twelve_hour():
            check_half_of_day(text, clock[1], minute)
        return moment
    try:
        return moment_of(read_phrase(text, asked_language()), now)
    except OverflowError:  # the midnight that ends the year 9999
        raise InputError(message("year_out_of_range", first=_YEARS[0], last=_YEARS[-1])) from None


def _from_iso(text: str) -> datetime | None:
    if not _PLAIN_ISO.fullmatch(text):
        text = re.sub(r"^([\d-]{10})[T ](\d:|\d\.\d\d$)", r"\1T0\2", text.upper())
        # Python would read the minutes of 08.15 as a fraction of a second.
        text = re.sub(r"^([\d-]{10}[T ]\d\d)\.(\d\d)$", r"\1:\2", text)
        # In a URL, an offset's plus sign turns into a space.
        text = re.sub(r"(:\d\d(?:\.\d+)?) (\d\d:?\d\d)$", r"\1+\2", text)
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return None


@lru_cache(1024)  # a leg mostly starts when the one before it ends
def local(instant: int, timezone: str) -> datetime:
    """The instant as a local time with a fixed UTC offset.

    Python subtracts and compares times that share a ZoneInfo by the wall clock, which is wrong across a clock change.
    """
    return datetime.fromtimestamp(instant, _fixed(datetime.fromtimestamp(instant, _zone(timezone)).utcoffset()))


def utc_offset(instant: int, timezone: str) -> int:
    """The seconds by which the zone's clock is ahead of UTC."""
    return int((datetime.fromtimestamp(instant, _zone(timezone)).utcoffset() or timedelta()).total_seconds())


def utc_offsets(instants: Any, timezone: str) -> Any:
    """`utc_offset` for each instant of an array that spans at most a few days, and so at most one clock change."""
    offsets = instants.copy()
    at_ends = {utc_offset(int(each), timezone) for each in (instants.min(), instants.max())} if len(instants) else set()
    offsets[:] = at_ends.pop() if len(at_ends) == 1 else [utc_offset(each, timezone) for each in instants.tolist()]
    return offsets


def local_times(instants: Any, timezones: Any, is_wanted: Any = True) -> Any:
    """`local` for an array of instants that spans at most a few days. Making them together is several times quicker.

    `timezones` has a zone for each instant, or for each column. The result has None where `is_wanted` is false.
    """
    times = instants.astype(object)
    times[:] = None
    for timezone in set(timezones.tolist()):
        is_there = (timezones == timezone) & is_wanted
        offsets = utc_offsets(instants[is_there], timezone).tolist()
        zones = {offset: _fixed(timedelta(seconds=offset)) for offset in set(offsets)}
        times[is_there] = list(map(datetime.fromtimestamp, instants[is_there].tolist(), map(zones.get, offsets)))
    return times


def weekday_of(day: Any) -> Any:
    """The day of the week, with 0 for Monday."""
    return (day - 1) % 7


def weekday_bit(day: Any) -> Any:
    return 1 << weekday_of(day)
