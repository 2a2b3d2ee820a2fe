"""The meaning of a time as people say it, such as "friday 8.15" or "in 20 min". What is ambiguous is refused.

Each function takes `now` on the clock of the place concerned.
"""

from datetime import UTC, date, datetime, time, timedelta

from planner.base.conventions import is_twelve_hour
from planner.base.errors import InputError
from planner.base.language import asked_language, first_tag
from planner.base.messages import message
from planner.base.time_phrase import DAY_NAMES, MONTH_NAMES, Part, Phrase

_UNIT_SECONDS = {"hour": 3600, "minute": 60, "second": 1}
# The hours that each part of a day can have. Those from 24 on are on the next date.
_HOURS = {"morning": range(12), "afternoon": range(12, 22), "evening": range(16, 25), "night": range(18, 30)}
_NIGHT_ENDS = _HOURS["night"].stop - 24
_DOUBTFUL_HOURS = ("1", "2", "3", "4", "5", "6")  # "at 5" is more often 17:00 than 05:00, but it may be either
_YEARS_AHEAD = 9  # enough to reach the next 29 February
_DAY_PARTS = {"days", "weekday", "date"}


def moment_of(phrase: Phrase, now: datetime) -> datetime:
    """A time of day alone is today's, even if it is past."""
    parts = phrase.parts
    if "number" in parts:
        raise InputError(message("number_alone", text=phrase.text))
    if parts.keys() == {"duration"}:
        raise InputError(message("duration_alone", text=phrase.text))
    if parts.keys() == {"shift"}:
        return now.astimezone(UTC) + _shift(parts["shift"])  # in UTC, so that a clock change adds no hour
    if parts.keys() & {"shift", "duration"} or parts.keys() >= {"clock", "midnight"}:
        raise InputError(message("not_a_time", text=phrase.text))
    day = _day(phrase, now.date())
    if "clock" not in parts and "midnight" not in parts:
        raise InputError(message("day_without_time", text=phrase.text))
    since_midnight = timedelta(hours=24) if "midnight" in parts else _time_of_day(phrase)
    is_tonight = "part_of_day" in parts and day == now.date() and not parts.keys() & {"weekday", "date"}
    if is_tonight and since_midnight >= timedelta(hours=24) and now.hour < _NIGHT_ENDS:
        day -= timedelta(days=1)  # "tonight 2am", said at 00:30, is in the night that is under way
    return (datetime.combine(day, time()) + since_midnight).replace(tzinfo=now.tzinfo)


def day_of(phrase: Phrase, today: date) -> date:
    """The day of a phrase that has no time of day."""
    if not names_only_a_day(phrase):
        raise InputError(message("not_a_day", text=phrase.text))
    return _day(phrase, today)


def names_only_a_day(phrase: Phrase) -> bool:
    parts = phrase.parts
    names_a_day = bool(parts.keys() & _DAY_PARTS) or "this" in parts.get("part_of_day", {})
    return names_a_day and parts.keys() <= _DAY_PARTS | {"part_of_day"}


def days_ahead(phrase: Phrase) -> int:
    """1 for "tomorrow", -1 for "yesterday", and 0 if the phrase counts no days."""
    days = phrase.parts.get("days")
    if days is None:
        return 0
    return -int(days["count"]) if "ago" in days else int(days["count"])


def check_half_of_day(text: str, hour: str, minutes: int) -> None:
    """Refuses a time on a clock of twelve hours that may as well be in the afternoon. A leading zero settles it."""
    if hour in _DOUBTFUL_HOURS:
        early = datetime.min + timedelta(hours=int(hour), minutes=minutes)
        late = early + timedelta(hours=12)
        raise InputError(message("morning_or_afternoon", text=text, early=f"{early:%H:%M}", late=f"{late:%H:%M}"))


def _shift(shift: Part) -> timedelta:
    words = shift["amounts"].split()
    seconds = sum(float(amount) * _UNIT_SECONDS[unit] for amount, unit in zip(words[::2], words[1::2], strict=True))
    return timedelta(seconds=round(-seconds if "ago" in shift else seconds))


def _time_of_day(phrase: Phrase) -> timedelta:
    """The time since the midnight that begins the phrase's day. Late in the night, it is over 24 hours."""
    clock, part_of_day = phrase.parts["clock"], phrase.parts.get("part_of_day")
    hour, minute, second = (int(clock.get(name, 0)) for name in ("hour", "minute", "second"))
    is_on_twelve_hour_clock = 1 <= hour <= 12
    if hour > 23 or minute > 59 or second > 59 or ("half" in clock and not is_on_twelve_hour_clock):
        raise InputError(message("no_such_time", text=phrase.text))
    minute += int(clock.get("past", 0)) - int(clock.get("before", 0))
    # "Half past 3" is said on a clock of twelve hours in every language.
    is_spoken_hour = "past" in clock or "before" in clock or (phrase.twelve_hours and "minute" not in clock)
    if "half" in clock:
        hours = [hour % 12 + (12 if clock["half"] == "pm" else 0)]
    elif part_of_day and is_on_twelve_hour_clock:
        hours = [hour % 12, hour % 12 + 12]
    else:
        if is_spoken_hour or is_twelve_hour():
            check_half_of_day(phrase.text, clock["hour"], minute)
        hours = [hour]
    if part_of_day:
        hours = [each for each in _HOURS[part_of_day["name"]] if each % 24 in hours]
    if not hours:
        raise InputError(message("no_such_time", text=phrase.text))
    return timedelta(hours=hours[0], minutes=minute, seconds=second)


def _day(phrase: Phrase, today: date) -> date:
    """The day that the phrase names, or else today. If it names the day in several ways, they must agree."""
    parts, weekday = phrase.parts, phrase.parts.get("weekday")
    days = set()
    if "days" in parts:
        days.add(today + timedelta(days=days_ahead(phrase)))
    if "date" in parts:
        days.add(_date(phrase, today))
    if not days:
        return _coming_weekday(phrase, today) if weekday else today
    if len(days) > 1:
        raise InputError(message("two_days", text=phrase.text, one=min(days), other=max(days)))
    day = days.pop()
    if weekday and DAY_NAMES[day.weekday()] != weekday["name"]:
        raise InputError(message("wrong_weekday", text=phrase.text, day=day))
    return day


def _coming_weekday(phrase: Phrase, today: date) -> date:
    """The next such day, today included.

    "Next Friday" is the coming Friday to some people, and the Friday of next week to others. It is refused where those
    differ, and where it would be tomorrow, which nobody calls so.
    """
    weekday = phrase.parts["weekday"]
    number = DAY_NAMES.index(weekday["name"])
    coming = today + timedelta(days=(number - today.weekday()) % 7)
    if "next" not in weekday:
        return coming
    week_later = coming + timedelta(weeks=1)
    if coming == today:
        return week_later
    if number > today.weekday() or coming == today + timedelta(days=1):
        raise InputError(message("two_days", text=phrase.text, one=coming, other=week_later))
    return coming


def _date(phrase: Phrase, today: date) -> date:
    """Two numbers are a day and a month in whichever order makes a date. If both orders do, the locale must choose."""
    written = phrase.parts["date"]
    if "month" in written:
        month = MONTH_NAMES.index(written["month"]) + 1 if written["month"] in MONTH_NAMES else int(written["month"])
        day_first = month_first = _coming_date(int(written["day"]), month, written.get("year"), today)
    else:
        one, other = int(written["one"]), int(written["other"])
        day_first = _coming_date(one, other, written.get("year"), today)
        month_first = _coming_date(other, one, written.get("year"), today)
    if day_first and month_first and day_first != month_first:
        is_day_first = _is_day_first(asked_language())
        if is_day_first is None:
            raise InputError(message("two_days", text=phrase.text, one=day_first, other=month_first))
        return day_first if is_day_first else month_first
    if only := day_first or month_first:
        return only
    raise InputError(message("no_such_date", text=phrase.text))


def _coming_date(day: int, month: int, year: str | None, today: date) -> date | None:
    """With no year, the next such date, today included. None if there is no such date."""
    for each in [int(year)] if year else range(today.year, today.year + _YEARS_AHEAD):
        try:
            found = date(each, month, day)
        except ValueError:
            continue
        if year or found >= today:
            return found
    return None


def _is_day_first(language: str | None) -> bool | None:
    """Whether the rider's locale writes the day before the month. None if that is not known, as for plain English."""
    from babel import Locale, UnknownLocaleError  # imported late, so that English answers do not wait for Babel

    if language is None or first_tag(language) == "en":
        return None
    try:
        pattern = Locale.parse(first_tag(language), sep="-").datetime_skeletons["Md"].pattern
    except (ValueError, UnknownLocaleError):
        return None
    return pattern.find("d") < pattern.find("M")
