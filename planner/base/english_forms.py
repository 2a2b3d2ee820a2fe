"""How the values in a message are written in English."""

from datetime import date
from decimal import Decimal
from string import Formatter
from typing import Any

from planner.base.amounts import distance_text, duration_text, plural
from planner.base.english import ENGLISH
from planner.base.messages import said

_SEPARATORS = {"commas": ", ", "semicolons": "; ", "sentences": " "}


class EnglishForms(Formatter):
    """Python's formats, and these.

    `day`, `short_day` and `date`; `distance` of metres and `duration` of seconds; `money` of an amount and a currency;
    `mode` and `modes`; `count NOUN` for a number with its noun; and for lists `and`, `or`, `lines` and those above.
    """

    def template(self, code: str) -> str:
        return ENGLISH[code]

    def format_field(self, value: Any, format_spec: str) -> str:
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
        if format_spec and isinstance(value, int | float | Decimal):
            return self.number(value, format_spec)
        return format(value, format_spec)

    def day(self, day: date, form: str) -> str:
        if form == "date":
            return f"{day:%Y-%m-%d}"
        return f"{day:%a} {day.day} {day:%b %Y}" if form == "day" else f"{day:%a} {day.day} {day:%b}"

    def money(self, amount: Any, currency: str) -> str:
        return f"{amount} {currency}"

    def counted(self, count: int, noun: str) -> str:
        return plural(count, noun)

    def number(self, number: float | Decimal, form: str) -> str:
        return format(number, form)
