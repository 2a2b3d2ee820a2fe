"""The kinds of change. Their names, keys and defaults are a stored format: add to them, and alter none."""

from collections.abc import Mapping
from dataclasses import MISSING, dataclass, fields
from typing import Any, NamedTuple

from planner.analysis.scenarios import keys
from planner.analysis.scenarios.keys import EVERY_DAY, BadKey, Call
from planner.base.clock import clock_text
from planner.base.errors import ScenarioError


@dataclass(frozen=True, kw_only=True)
class OfLine:
    """A change to the trips of a line."""

    line: tuple[str, ...]
    days: tuple[int, ...] = EVERY_DAY  # 0 is Monday
    direction: int | None = None


@dataclass(frozen=True, kw_only=True)
class RemoveLine(OfLine):
    pass


@dataclass(frozen=True, kw_only=True)
class SetSpeed(OfLine):
    factor: float


@dataclass(frozen=True, kw_only=True)
class OfHours(OfLine):
    """A change to the runs that leave their first stop from `start` until before `end`, in service-day seconds."""

    start: int | None = None
    end: int | None = None


@dataclass(frozen=True, kw_only=True)
class SetHeadway(OfHours):
    minutes: float


@dataclass(frozen=True, kw_only=True)
class SetHours(OfHours):
    def __post_init__(self) -> None:
        if self.start is None and self.end is None:
            raise BadKey("type", "set_hours needs start, end or both.")


@dataclass(frozen=True, kw_only=True)
class RemoveStop:
    stop: str
    line: tuple[str, ...] = ()  # empty means every line


@dataclass(frozen=True, kw_only=True)
class AddLine:
    name: str
    stops: tuple[Call, ...]
    headway_minutes: float
    speed_kmh: float | None = None
    hop_minutes: tuple[float, ...] | None = None
    dwell_seconds: int = 0
    start: int = 5 * 3600
    end: int = 24 * 3600
    days: tuple[int, ...] = EVERY_DAY
    mode: str = "bus"
    both_ways: bool = True
    colour: str = ""

    def __post_init__(self) -> None:
        if (self.speed_kmh is None) == (self.hop_minutes is None):
            raise BadKey("speed_kmh", "add_line needs either speed_kmh or hop_minutes.")
        hops = len(self.stops) - 1
        if self.hop_minutes is not None and len(self.hop_minutes) != hops:
            cause = f"hop_minutes needs a number for each hop between stops: {hops}, not {len(self.hop_minutes)}."
            raise BadKey("hop_minutes", cause)


Change = RemoveLine | RemoveStop | SetHeadway | SetHours | SetSpeed | AddLine
TYPES: dict[str, Any] = {
    "remove_line": RemoveLine,
    "remove_stop": RemoveStop,
    "set_headway": SetHeadway,
    "set_hours": SetHours,
    "set_speed": SetSpeed,
    "add_line": AddLine,
}


class Where(NamedTuple):
    """Where a change was written, for messages."""

    label: str
    key_labels: Mapping[str, str] = {}

    def error(self, fault: BadKey) -> ScenarioError:
        return ScenarioError(f"{self.key_labels.get(fault.key, self.label)}: {fault}")


class ScenarioStep(NamedTuple):
    change: Change
    where: Where


def make_step(given: Mapping[str, Any], where: Where) -> ScenarioStep:
    """Check and parse a change, given as its `type` and its other keys."""
    try:
        return ScenarioStep(_change(dict(given)), where)
    except BadKey as fault:
        raise where.error(fault) from None


def _change(given: dict[str, Any]) -> Change:
    name = given.pop("type", None)
    if not isinstance(name, str) or name not in TYPES:
        lead = "A change needs a type." if name is None else f"There is no type {name!r}."
        raise BadKey("type", f"{lead} Choose from {', '.join(TYPES)}.")
    defaults = {field.name: field.default for field in fields(TYPES[name])}
    keys.check_known(given, list(defaults), name)
    values = {key: keys.parse(key, value) for key, value in given.items() if value is not None}
    if missing := [key for key, default in defaults.items() if default is MISSING and key not in values]:
        raise BadKey("type", f"{name} needs {' and '.join(missing)}.")
    start, end = (values.get(key, defaults.get(key)) for key in ("start", "end"))
    if start is not None and end is not None and end <= start:
        cause = f"end ({clock_text(end)}) must be after start ({clock_text(start)}). Write 01:30 at night as 25:30."
        raise BadKey("end", cause)
    return TYPES[name](**values)
