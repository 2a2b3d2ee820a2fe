"""Messages for riders, and their formatting in the rider's language.

A message stays a code and its values until it is shown. Its template is in `english.py`, or in a catalogue of
translations.
"""

from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import lru_cache
from string import Formatter
from typing import Any

from planner.base.catalogues import MESSAGE, NOUN, Catalogue, Key, Plural, current_catalogues
from planner.base.english import ENGLISH
from planner.base.language import asked_language
from planner.base.terminal import printable

_SEPARATORS = {"commas": ", ", "semicolons": "; ", "sentences": " "}
_SKELETONS = {"day": "yMMMEd", "short_day": "MMMEd", "date": "yMd"}  # CLDR date skeletons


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
    catalogue = current_catalogues().for_language(asked_language())
    return printable(_formatter(catalogue).fill_in(message))


class EnglishFormatter(Formatter):
    """Fills in a catalogue's templates, with dates and numbers in English. A template that it lacks stays English.

    Besides Python's formats, a field such as `{metres:distance}` may have these:

    - `day`, `short_day` or `date`, for a date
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
        for literal, name, format_spec, conversion in self.parse(self._templates[message.code]):
            text += literal
            if name:
                text += self.format_field(self.convert_field(message.values[name], conversion), format_spec or "")
        return text

    def format_field(self, value: Any, format_spec: str) -> str:
        if not format_spec:
            return format(value)
        match format_spec.partition(" "):
            case ("day" | "short_day" | "date", _, _):
                return self.day(value, format_spec)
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
    """Fills in a catalogue's templates, with dates, numbers and money as its language writes them."""

    def __init__(self, catalogue: Catalogue) -> None:
        from babel import Locale, numbers  # imported late, so that English answers do not wait for Babel

        super().__init__(catalogue)
        self._locale = Locale.parse(catalogue.code, sep="-")
        marks = {",": numbers.get_group_symbol(self._locale), ".": numbers.get_decimal_symbol(self._locale)}
        self._marks = str.maketrans(marks)

    def day(self, day: date, form: str) -> str:
        from babel import dates

        return dates.format_skeleton(_SKELETONS[form], date(day.year, day.month, day.day), locale=self._locale)

    def money(self, amount: Any, currency: str) -> str:
        from babel import numbers

        return numbers.format_currency(Decimal(str(amount)), currency, locale=self._locale, decimal_quantization=False)

    def number(self, number: float | Decimal, form: str) -> str:
        return format(number, form).translate(self._marks)


@lru_cache(64)
def _formatter(catalogue: Catalogue) -> EnglishFormatter:
    if catalogue.code == "en":
        return EnglishFormatter(catalogue)
    return LocalFormatter(catalogue)


def duration_text(seconds: float) -> str:
    if 0 < seconds < 60:
        return said("seconds", seconds=seconds)
    hours, minutes = divmod(round(seconds / 60), 60)
    if hours >= 72:
        return said("days_and_hours", days=hours // 24, hours=hours % 24)
    return said("hours_and_minutes", hours=hours, minutes=minutes) if hours else said("minutes", minutes=minutes)


def distance_text(metres: float) -> str:
    if metres >= 995:
        return said("kilometres", kilometres=metres / 1000)
    return said("metres", metres=round(metres, -1 if metres >= 10 else 0))


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def number_text(number: float) -> str:
    return f"{number:.4f}".rstrip("0").rstrip(".")


def first_few(names: list[str], count: int) -> list[str]:
    return [*names[:count], "..."] if len(names) > count else names
