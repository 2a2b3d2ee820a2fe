"""Each option of a query, defined once for the library, the command line and HTTP."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields
from datetime import date
from typing import Any

from planner import walking
from planner.errors import InputError
from planner.gtfs.modes import MODES, SYNONYMS
from planner.parsing import Option, parse_options
from planner.search import STRATEGIES


def option(default: Any, kind: type, help: str, *bounds: float | None, choices: Iterable[str] = ()) -> Any:
    least, most = bounds or (None, None)
    return field(default=default, metadata={"option": Option(kind, help, default, least, most, tuple(choices))})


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
        options = cls(**parse_options(OPTIONS if names is None else pick(names), given))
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
PROBLEM_OPTIONS = ("depart", "within", "max_transfers", *RULE_OPTIONS, "heuristic")


def pick(names: Iterable[str]) -> dict[str, Option]:
    return {name: OPTIONS[name] for name in names}
