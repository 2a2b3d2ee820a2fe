"""Messages for riders, and their formatting in the rider's language.

A message stays a code and its values until it is shown. Its template is in `english.py`, or in a catalogue of
translations.
"""

from dataclasses import dataclass, field
from datetime import date, datetime, time
from decimal import Decimal
from functools import lru_cache
from string import Formatter
from typing import TYPE_CHECKING, Any

from planner.base.catalogues import MESSAGE, NOUN, Catalogue, Key, Plural, current_catalogues
from planner.base.conventions import is_imperial, is_twelve_hour
from planner.base.english import ENGLISH
from planner.base.language import asked_language
from planner.base.regions import locale_in, region_of
from planner.base.terminal import printable

if TYPE_CHECKING:
    from babel import Locale

_SEPARATORS = {"commas": ", ", "semicolons": "; ", "sentences": " "}
_SKELETONS = {"day": "yMMMEd", "short_day": "MMMEd", "date": "yMd"}  # CLDR date skeletons
_METRES_IN_A_FOOT, _FEET_IN_A_MILE = 0.3048, 5280
_WIDEST_TIME = time(22)  # it has two digits for the hour on either clock


@dataclass(frozen=True)
class Message:
    code: str
    values: dict[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        return say(self)


def message(code: str, /, **values: Any) -> Message:
    return Message(code, values)


def said(code: str, /, **values: Any) -> str:
    """The text of the message with this code and these values, in the language that was asked for."""
    return str(Message(code, values))


def say(message: Message) -> str:
    return printable(_current_formatter().fill_in(message))


@lru_cache(4096)
def _parts_of(template: str) -> list[tuple[str, str | None, str | None, str | None]]:
    return list(Formatter().parse(template))


class EnglishFormatter(Formatter):
    """Fills in a catalogue's templates, with dates and numbers in English. A template that it lacks stays English.

    Besides Python's formats, a field such as `{metres:distance}` may have these:

    - `day`, `short_day` or `date`, for a date
    - `clock` or `clock_with_seconds`, for a time of day
    - `distance` for metres, `duration` for seconds, and `money` for an (amount, currency) pair
    - `mode` or `modes`, for the names of modes of transport
    - `count NOUN`, for a number with its noun: "2 stops"
    - `and`, `or`, `lines`, `commas`, `semicolons` or `sentences`, to join a list
    """

    def __init__(self, catalogue: Catalogue) -> None:
        self._entries = catalogue.entries
        self._templates = {
            code: str(catalogue.entries.get(Key(MESSAGE + code, english), english)) for code, english in ENGLISH.items()
        }

    def fill_in(self, message: Message) -> str:
        """Like `format`, which takes three times as long. A walk's directions have dozens of messages."""
        text = ""
        for literal, name, format_spec, conversion in _parts_of(self._templates[message.code]):
            # A value such as "8:05 a.m." or the Finnish date "26.2." may already have ended the sentence.
            text += literal.removeprefix(".") if text.endswith(".") else literal
            if name:
                value = self.convert_field(message.values[name], conversion) if conversion else message.values[name]
                text += self.format_field(value, format_spec) if format_spec else format(value)
        return text

    def format_field(self, value: Any, format_spec: str) -> str:
        if not format_spec:
            return format(value)
        match format_spec.partition(" "):
            case ("day" | "short_day" | "date", _, _):
                return self.day(value, format_spec)
            case ("clock" | "clock_with_seconds", _, _):
                return self.clock(value, has_seconds=format_spec == "clock_with_seconds")
            case ("distance", _, _):
                return distance_text(value)
            case ("duration", _, _):
                return duration_text(value)
            case ("money", _, _):
                return self.money(*value)
            case ("count", _, noun):
                return self.counted(value, noun)
            case ("mode", _, _):
                return said(f"mode_{value}")
            case ("modes", _, _):
                return self.format_field([said(f"mode_{mode}") for mode in value], "and")
            case ("and" | "or", _, _) if len(value) > 1:
                return said(f"list_{format_spec}", first=", ".join(map(str, value[:-1])), last=value[-1])
            case ("and" | "or", _, _):
                return "".join(map(str, value))
            case ("lines", _, _):
                return "".join(f"\n  {item}" for item in value)
        if format_spec in _SEPARATORS:
            return _SEPARATORS[format_spec].join(map(str, value))
        if isinstance(value, int | float | Decimal):
            return self.number(value, format_spec)
        return format(value, format_spec)

    def day(self, day: date, form: str) -> str:
        if form == "date":
            return f"{day:%Y-%m-%d}"
        return f"{day:%a} {day.day} {day:%b %Y}" if form == "day" else f"{day:%a} {day.day} {day:%b}"

    def clock(self, moment: datetime | time, has_seconds: bool = False) -> str:
        if is_twelve_hour():
            return self.twelve_hour_clock(moment, has_seconds)
        return f"{moment:%H:%M:%S}" if has_seconds else f"{moment:%H:%M}"

    def twelve_hour_clock(self, moment: datetime | time, has_seconds: bool) -> str:
        past_the_hour = f"{moment:%M:%S}" if has_seconds else f"{moment:%M}"
        return f"{moment.hour % 12 or 12}:{past_the_hour} {'am' if moment.hour < 12 else 'pm'}"

    def money(self, amount: Any, currency: str) -> str:
        return f"{amount} {currency}"

    def counted(self, count: int, noun: str) -> str:
        translation = self._entries.get(Key(NOUN, f"{{count}} {noun}"))
        if isinstance(translation, Plural):
            return translation.form_for(round(count)).format(count=self.number(count, ","))
        return plural(count, noun)

    def number(self, number: float | Decimal, form: str) -> str:
        return format(number, form)


class LocalFormatter(EnglishFormatter):
    """Fills in a catalogue's templates, with dates, numbers and money as a locale writes them."""

    def __init__(self, catalogue: Catalogue, locale: "Locale") -> None:
        from babel import numbers

        super().__init__(catalogue)
        self._locale = locale
        marks = {",": numbers.get_group_symbol(self._locale), ".": numbers.get_decimal_symbol(self._locale)}
        self._marks = str.maketrans(marks)

    def day(self, day: date, form: str) -> str:
        from babel import dates

        skeleton = _SKELETONS[form]
        if form == "date" and self._locale.language == "en":
            skeleton = "yMMMd"  # readers of English disagree on what 1/8/2027 means
        return dates.format_skeleton(skeleton, date(day.year, day.month, day.day), locale=self._locale)

    def twelve_hour_clock(self, moment: datetime | time, has_seconds: bool) -> str:
        from babel import dates

        if self._locale.language == "en":
            return super().twelve_hour_clock(moment, has_seconds)
        wall_clock = time(moment.hour, moment.minute, moment.second)
        text = dates.format_skeleton("hms" if has_seconds else "hm", wall_clock, locale=self._locale)
        return " ".join(text.split())  # CLDR's narrow spaces are missing from many terminals' fonts

    def money(self, amount: Any, currency: str) -> str:
        from babel import numbers

        return numbers.format_currency(Decimal(str(amount)), currency, locale=self._locale, decimal_quantization=False)

    def number(self, number: float | Decimal, form: str) -> str:
        return format(number, form).translate(self._marks)


def _current_formatter() -> EnglishFormatter:
    language = asked_language()
    return _formatter(current_catalogues().for_language(language), region_of(language))


@lru_cache(64)
def _formatter(catalogue: Catalogue, region: str | None) -> EnglishFormatter:
    """A formatter for the catalogue's language as the rider's region writes it, unless the catalogue has a region."""
    if region and not region_of(catalogue.code) and (locale := locale_in(catalogue.code, region)):
        return LocalFormatter(catalogue, locale)
    if catalogue.code == "en":
        return EnglishFormatter(catalogue)
    from babel import Locale  # imported late, so that plain English answers do not wait for Babel

    return LocalFormatter(catalogue, Locale.parse(catalogue.code, sep="-"))


def time_text(moment: datetime | time) -> str:
    """The time of day on the rider's clock."""
    return _current_formatter().clock(moment)


def time_column_width() -> int:
    return len(_current_formatter().clock(_WIDEST_TIME))


def time_in_column(moment: datetime, mark: str = "") -> str:
    """The time after its mark, padded so that 9:55 am lines up with 10:05 am."""
    return (mark + time_text(moment)).rjust(len(mark) + time_column_width())


def duration_text(seconds: float) -> str:
    if 0 < seconds < 60:
        return said("seconds", seconds=seconds)
    hours, minutes = divmod(round(seconds / 60), 60)
    if hours >= 72:
        return said("days_and_hours", days=hours // 24, hours=hours % 24)
    return said("hours_and_minutes", hours=hours, minutes=minutes) if hours else said("minutes", minutes=minutes)


def distance_text(metres: float) -> str:
    if is_imperial():
        feet = metres / _METRES_IN_A_FOOT
        if feet >= 995:
            return said("miles", miles=feet / _FEET_IN_A_MILE)
        return said("feet", feet=_rounded(feet))
    if metres >= 995:
        return said("kilometres", kilometres=metres / 1000)
    return said("metres", metres=_rounded(metres))


def _rounded(length: float) -> float:
    """A length to the nearest ten, since no walk is known more exactly. Under ten, that could make it nothing."""
    return round(length, -1 if length >= 10 else 0)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def number_text(number: float) -> str:
    return f"{number:.4f}".rstrip("0").rstrip(".")


def first_few(names: list[str], count: int) -> list[str]:
    return [*names[:count], "..."] if len(names) > count else names
