"""Puts messages into words."""

from string import Formatter
from typing import Any

from planner.base.messages import Message
from planner.base.printing import as_text
from planner.base.terminal import day_text, distance_text, duration_text, plural, printable
from planner.text.english import ENGLISH

_QUANTITIES: dict[str, Any] = {"day": day_text, "distance": distance_text, "duration": duration_text}
_SEPARATORS = {"and": " and ", "or": " or ", "commas": ", ", "semicolons": "; ", "sentences": " "}


class _Words(Formatter):
    """Python's formats, and those above; `count NOUN` for a number with its noun; and `lines` for an item a line."""

    def format_field(self, value: Any, format_spec: str) -> str:
        if format_spec in _QUANTITIES:
            return _QUANTITIES[format_spec](value)
        if format_spec in ("and", "or") and len(value) > 2:
            value = [", ".join(map(str, value[:-1])), value[-1]]
        if format_spec in _SEPARATORS:
            return _SEPARATORS[format_spec].join(map(str, value))
        if format_spec == "lines":
            return "".join(f"\n  {item}" for item in value)
        kind, _, noun = format_spec.partition(" ")
        return plural(value, noun) if kind == "count" else format(value, format_spec)


@as_text.register
def in_english(message: Message) -> str:
    return printable(_Words().format(ENGLISH[message.code], **message.values))
