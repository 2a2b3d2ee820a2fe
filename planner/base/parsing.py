"""Parses and checks options, whether they come as Python values or as text."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

from planner.base.errors import InputError, LimitError, PlannerError
from planner.base.messages import message

LONGEST_TEXT = 500
LARGEST_DOCUMENT = 100 * 10**6  # bytes
_TRUTH = {"true": True, "1": True, "yes": True, "on": True, "false": False, "0": False, "no": False, "off": False}


class Document(NamedTuple):
    """A small file's name and content. Only a `Path` is opened: a string, as from a request, is the content."""

    name: str
    content: bytes

    @classmethod
    def of(cls, name: str, value: Path | str) -> "Document":
        if not isinstance(value, Path):
            return cls(name, value.encode(errors="replace"))
        try:
            with value.open("rb") as file:
                content = file.read(LARGEST_DOCUMENT + 1)
        except OSError as error:
            raise InputError(f"Cannot read {value}: {error.strerror}.") from None
        if len(content) > LARGEST_DOCUMENT:
            raise LimitError(f"{value} is past the limit of {LARGEST_DOCUMENT:,} bytes.")
        return cls(value.name, content)


@dataclass(frozen=True)
class Option:
    """An option's type, help and bounds.

    `kind` is int, float, bool, str, tuple (a list of text), date (a time) or Document.
    """

    kind: type
    help: str
    default: Any = None
    least: float | None = None
    most: float | None = None  # for a list, the greatest length
    choices: tuple[str, ...] = ()
    required: bool = False

    def parse(self, name: str, value: Any) -> Any:
        """The checked value, from a Python value or its text."""
        try:
            return self._checked(name, value)
        except PlannerError as error:
            error.extra["option"] = name
            raise

    def _checked(self, name: str, value: Any) -> Any:
        if self.kind is Document:
            return Document.of(name, value)
        if self.kind is tuple:
            is_blank = isinstance(value, str) and not value.strip()  # a web form sends an untouched field as blank
            return self.default if is_blank else self._list(name, value)
        if self.kind is bool and str(value).lower() in _TRUTH:
            return _TRUTH[str(value).lower()]
        if self.kind is date and isinstance(value, str | date):
            return value
        if self.kind is str and isinstance(value, str):
            return self._choice(name, value)
        if self.kind in (int, float):
            return self._number(name, value)
        code = {bool: "must_be_truth", date: "must_be_time", str: "must_be_text"}[self.kind]
        raise InputError(message(code, name=name, value=value))

    def _number(self, name: str, value: Any) -> float:
        try:
            number = math.nan if isinstance(value, bool) else float(value)
        except (TypeError, ValueError, OverflowError):
            number = math.nan
        if math.isnan(number) or (self.kind is int and not number.is_integer()):
            raise InputError(message("must_be_whole" if self.kind is int else "must_be_number", name=name, value=value))
        if self.choices:
            self._choice(name, f"{number:g}")
        if self.least is not None and number < self.least:
            raise InputError(message("too_small", name=name, least=self.least, number=number))
        if self.most is not None and number > self.most:
            raise LimitError(message("too_large", name=name, most=self.most, number=number))
        return self.kind(number)

    def _list(self, name: str, value: Any) -> tuple[str, ...]:
        if isinstance(value, str):
            value = value.split(",")
        items = value if isinstance(value, Iterable) else [value]
        texts = tuple(self._choice(name, text) for item in items if (text := str(item).strip()))
        if self.most is not None and len(texts) > self.most:
            raise LimitError(message("too_many", name=name, most=self.most, count=len(texts)))
        return texts

    def _choice(self, name: str, text: str) -> str:
        if len(text) > LONGEST_TEXT:
            raise LimitError(message("too_long", name=name, most=LONGEST_TEXT))
        if self.choices and text.lower() not in self.choices:
            raise InputError(message("unknown_choice", name=name, text=text, choices=self.choices))
        return text.lower() if self.choices else text


def check_names(options: Mapping[str, Option], given: Mapping[str, Any]) -> None:
    _check_known(options, given)
    if missing := [name for name, option in options.items() if option.required and given.get(name) is None]:
        raise InputError(message("missing_options", names=missing))


def _check_known(options: Mapping[str, Option], given: Mapping[str, Any]) -> None:
    if unknown := [name for name in given if name not in options]:
        name = min(unknown)
        close = get_close_matches(name, options, 1)
        raise InputError(message("misspelt_option" if close else "unknown_option", name=name, close=close))


def parse_options(options: Mapping[str, Option], given: Mapping[str, Any]) -> dict[str, Any]:
    """The checked values of the options that are given. An option given as None is left out, to get its default."""
    _check_known(options, given)
    return {name: options[name].parse(name, value) for name, value in given.items() if value is not None}


def with_defaults(options: Mapping[str, Option], given: Mapping[str, Any]) -> dict[str, Any]:
    """The value of every option. Those that are required must be given."""
    check_names(options, given)
    return {name: option.default for name, option in options.items()} | parse_options(options, given)
