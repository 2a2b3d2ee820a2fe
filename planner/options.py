"""Each option of a query, defined once for the library, the command line and HTTP."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields
from datetime import date
from difflib import get_close_matches
from typing import Any

from planner import walking
from planner.errors import InputError, LimitError
from planner.gtfs.modes import MODES, SYNONYMS
from planner.search import STRATEGIES

_TRUTH = {"true": True, "1": True, "yes": True, "on": True, "false": False, "0": False, "no": False, "off": False}


@dataclass(frozen=True)
class Option:
    """`kind` is int, float, bool, str, tuple (a list of text) or date (a time)."""

    kind: type
    help: str
    least: float | None = None
    most: float | None = None  # for a list, its length
    choices: tuple[str, ...] = ()

    def parse(self, name: str, value: Any) -> Any:
        """The checked value, from a Python value or its text."""
        if self.kind is tuple:
            return self._list(name, value)
        if self.kind is bool and str(value).lower() in _TRUTH:
            return _TRUTH[str(value).lower()]
        if self.kind is date and isinstance(value, str | date):
            return value
        if self.kind is str and isinstance(value, str):
            return self._choice(name, value)
        if self.kind in (int, float):
            return self._number(name, value)
        expected = {bool: "true or false", date: "a time", str: "text"}[self.kind]
        raise InputError(f"{name} must be {expected}, not {value!r}.")

    def _number(self, name: str, value: Any) -> float:
        try:
            number = math.nan if isinstance(value, bool) else float(value)
        except (TypeError, ValueError, OverflowError):
            number = math.nan
        if math.isnan(number) or (self.kind is int and not number.is_integer()):
            raise InputError(f"{name} must be a {'whole ' * (self.kind is int)}number, not {value!r}.")
        if self.least is not None and number < self.least:
            raise InputError(f"{name} must be at least {self.least:g}, not {number:g}.")
        if self.most is not None and number > self.most:
            raise LimitError(f"{name} may be at most {self.most:g}, not {number:g}.")
        return self.kind(number)

    def _list(self, name: str, value: Any) -> tuple[str, ...]:
        items = value.split(",") if isinstance(value, str) else value if isinstance(value, Iterable) else [value]
        texts = tuple(self._choice(name, text) for item in items if (text := str(item).strip()))
        if self.most is not None and len(texts) > self.most:
            raise LimitError(f"{name} may list at most {self.most:g}, not {len(texts)}.")
        return texts

    def _choice(self, name: str, text: str) -> str:
        if self.choices and text.lower() not in self.choices:
            raise InputError(f"{name} has no {text!r}. Choose from {', '.join(self.choices)}.")
        return text.lower() if self.choices else text


def option(default: Any, kind: type, help: str, *bounds: float | None, choices: Iterable[str] = ()) -> Any:
    least, most = bounds or (None, None)
    return field(default=default, metadata={"option": Option(kind, help, least, most, tuple(choices))})


@dataclass(frozen=True)
class Options:
    depart: str | date | None = option(
        None, date, "Leave at or after this time: ISO 8601, or HH:MM for today. Default: now."
    )
    arrive_by: str | date | None = option(None, date, "Arrive at or before this time.")
    within: float = option(168, float, "Hours from the asked time within which the whole journey lies.", 0, 744)
    max_transfers: int | None = option(None, int, "The most changes of vehicle. Default: no limit.", 0, 1000)
    transfer_time: int = option(walking.USUAL_TRANSFER_TIME, int, "The least seconds for a usual change.", 0, 86_400)
    transfer_margin: int = option(0, int, "Seconds added to every change but a timed one.", 0, 86_400)
    max_walk: int = option(
        walking.USUAL_WALK, int, "The longest walk between stops, in metres.", 0, walking.LONGEST_WALK
    )
    walk_speed: float = option(walking.USUAL_SPEED, float, "Walking speed in m/s.", 0.5, walking.TOP_SPEED)
    modes: tuple[str, ...] = option((), tuple, "Use only these modes.", None, 50, choices=(*MODES, *SYNONYMS))
    wheelchair: bool = option(False, bool, "Avoid trips and stops marked as not accessible.")
    avoid_lines: tuple[str, ...] = option((), tuple, "Lines to avoid, by short name or id.", None, 200)
    algorithm: str | None = option(
        None, str, "Run this strategy of the general search core instead of the compiled A*.", choices=STRATEGIES
    )
    heuristic: str = option(
        "landmarks", str, "A*'s bound. It changes the effort, never the answer.", choices=("landmarks", "line", "none")
    )

    @classmethod
    def parse(cls, given: Mapping[str, Any], names: Collection[str] | None = None) -> "Options":
        """None stands for the default. `names` are the options that apply, if not all do."""
        for name in given.keys() - (names or OPTIONS.keys()):
            close = get_close_matches(name, names or OPTIONS, 1)
            raise InputError(f"There is no option {name!r}." + (f" Did you mean {close[0]}?" if close else ""))
        options = cls(**{name: OPTIONS[name].parse(name, value) for name, value in given.items() if value is not None})
        if options.depart is not None and options.arrive_by is not None:
            raise InputError("Give depart or arrive_by, not both.")
        return options

    @property
    def pace(self) -> float:
        """Seconds per metre of straight line."""
        return walking.DETOUR / self.walk_speed


OPTIONS: dict[str, Option] = {each.name: each.metadata["option"] for each in fields(Options)}
# Those that say what a rider may do, whatever the question.
RULE_OPTIONS = ("transfer_time", "transfer_margin", "max_walk", "walk_speed", "modes", "wheelchair", "avoid_lines")
