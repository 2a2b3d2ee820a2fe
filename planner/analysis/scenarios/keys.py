"""Checking the value of each key of a change. A key means the same in every change that has it."""

import datetime
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from difflib import get_close_matches
from numbers import Integral
from typing import Any, NamedTuple

from planner.base.clock import WEEKDAYS
from planner.base.errors import InputError, PlannerError
from planner.base.parsing import Option
from planner.feeds.gtfs.codes import MODES, SYNONYMS
from planner.places.ids import as_pair

EVERY_DAY = (0, 1, 2, 3, 4, 5, 6)
_DAYS = {"weekdays": (0, 1, 2, 3, 4), "weekends": (5, 6), **{name: (day,) for day, name in enumerate(WEEKDAYS)}}
_MOST_ITEMS = 1000  # in a key's list


class BadKey(Exception):
    """A fault in one key of a change. `Where.error` later adds the place where the key was written."""

    def __init__(self, key: str, cause: str) -> None:
        super().__init__(cause)
        self.key = key


class Point(NamedTuple):
    """A new stop."""

    lat: float
    lon: float
    name: str = ""


Call = str | Point  # a stop of a new line: an existing stop's id or name, or a point


def parse(key: str, value: Any) -> Any:
    try:
        return _PARSERS[key](key, value)
    except PlannerError as error:
        raise BadKey(key, str(error)) from None


def check_known(given: Iterable[str], known: Sequence[str], owner: str) -> None:
    for key in given:
        if key not in known:
            close = [each for each in known if key in each.split("_")] or get_close_matches(key, known, 1)
            advice = f"Did you mean {close[0]}?" if close else f"It takes {', '.join(known)}."
            raise BadKey(key, f"{owner} has no key {key!r}. {advice}")


def _number(least: float, most: float, kind: type = float) -> Callable[[str, Any], Any]:
    return Option(kind, "", None, least, most).parse


def _text(key: str, value: Any) -> str:
    if isinstance(value, Integral) and not isinstance(value, bool):  # so that line = 9 needs no quotes
        value = str(value)
    text = Option(str, "").parse(key, value).strip()
    if not text or re.search("[\x00-\x1f\ud800-\udfff]", text):
        raise InputError(f"{key} must be one line of text, and not empty.")
    return text


def _items(key: str, value: Any, least: int = 1) -> list[Any]:
    items = list(value) if isinstance(value, Iterable) and not isinstance(value, str | Mapping) else [value]
    if not least <= len(items) <= _MOST_ITEMS:
        raise InputError(f"{key} must list from {least} to {_MOST_ITEMS:,}, not {len(items):,}.")
    return items


def _time(key: str, value: Any) -> int:
    text = value.isoformat() if isinstance(value, datetime.time) else str(value)
    match = re.fullmatch(r"([0-9]{1,2}):([0-5][0-9])(?::([0-5][0-9]))?", text.strip())
    if not match:
        raise InputError(f'{key} must be a time such as "06:30", or "25:30" after midnight, not {value!r}.')
    return int(match[1]) * 3600 + int(match[2]) * 60 + int(match[3] or 0)


def _days(key: str, value: Any) -> tuple[int, ...]:
    names = Option(tuple, "", choices=tuple(_DAYS)).parse(key, [_text(key, each) for each in _items(key, value)])
    return tuple(sorted({day for name in names for day in _DAYS[name]}))


def _mode(key: str, value: Any) -> str:
    mode = Option(str, "", choices=(*MODES, *SYNONYMS)).parse(key, value)
    return SYNONYMS.get(mode, mode)


def _colour(key: str, value: Any) -> str:
    if not isinstance(value, str) or not re.fullmatch("#?[0-9a-fA-F]{6}", value):
        raise InputError(f'{key} must be six hexadecimal digits, such as "#007AC9", not {value!r}.')
    return value.removeprefix("#").upper()


def _call(key: str, value: Any) -> Call:
    value = as_pair(value)
    if isinstance(value, tuple | list) and len(value) == 2:
        value = {"lat": value[0], "lon": value[1]}
    if isinstance(value, str | Integral):
        return _text(key, value)
    if not isinstance(value, Mapping) or not {"lat", "lon"} <= value.keys() <= {"lat", "lon", "name"}:
        raise InputError(f"Each of the {key} is an id, a name, [lat, lon] or {{name, lat, lon}}, not {value!r}.")
    name = _text("name", value["name"]) if "name" in value else ""
    return Point(_number(-90, 90)("lat", value["lat"]), _number(-180, 180)("lon", value["lon"]), name)


_PARSERS: dict[str, Callable[[str, Any], Any]] = {
    "line": lambda key, value: tuple(_text(key, each) for each in _items(key, value)),
    "stop": _text,
    "name": _text,
    "days": _days,
    "direction": _number(0, 1, int),
    "start": _time,
    "end": _time,
    "minutes": _number(0.5, 1440),
    "headway_minutes": _number(0.5, 1440),
    "factor": _number(0.1, 10),
    "stops": lambda key, value: tuple(_call(key, each) for each in _items(key, value, least=2)),
    "speed_kmh": _number(1, 1000),
    "hop_minutes": lambda key, value: tuple(_number(0.1, 1440)(key, each) for each in _items(key, value)),
    "dwell_seconds": _number(0, 3600, int),
    "mode": _mode,
    "both_ways": Option(bool, "").parse,
    "colour": _colour,
}
