"""A scenario, as a user writes it in Python or names its file."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from planner.analysis.scenarios.changes import Step, Where, make_step
from planner.analysis.scenarios.toml_file import read_toml
from planner.base.errors import ScenarioError


@dataclass(frozen=True)
class Scenario:
    """Changes to a timetable, made in order. Each method returns a new scenario with one change more.

    Those about a line also take `days` and `direction`.
    """

    name: str = ""
    steps: tuple[Step, ...] = ()
    path: Path | None = field(default=None, compare=False)  # of the file that it was read from

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> "Scenario":
        """From a TOML file."""
        file = Path(os.path.expanduser(path))
        return cls(*read_toml(file), path=file.absolute())

    @classmethod
    def of(cls, given: Any) -> "Scenario":
        if isinstance(given, str | os.PathLike):
            return cls.read(given)
        if not isinstance(given, Scenario):
            raise ScenarioError(f"A scenario is a planner.Scenario or a TOML file's path, not {type(given).__name__}.")
        if not given.steps:
            raise ScenarioError("The scenario has no change. Its methods return a new scenario: keep what they return.")
        return given

    def remove_line(self, line: Any, **keys: Any) -> "Scenario":
        return self._then("remove_line", line=line, **keys)

    def remove_stop(self, stop: str, **keys: Any) -> "Scenario":
        """Vehicles pass it at the same times, and nobody gets on or off. With `line`, only that line's do."""
        return self._then("remove_stop", stop=stop, **keys)

    def set_headway(self, line: Any, minutes: float, **keys: Any) -> "Scenario":
        """A run every so many minutes in each direction, from `start` to `end`, or else from first to last."""
        return self._then("set_headway", line=line, minutes=minutes, **keys)

    def set_hours(self, line: Any, start: Any = None, end: Any = None, **keys: Any) -> "Scenario":
        """Runs outside these hours go, and a shorter day is lengthened to them."""
        return self._then("set_hours", line=line, start=start, end=end, **keys)

    def set_speed(self, line: Any, factor: float, **keys: Any) -> "Scenario":
        """Each run leaves as before, and goes this many times as fast."""
        return self._then("set_speed", line=line, factor=factor, **keys)

    def add_line(self, name: str, stops: Iterable[Any], **keys: Any) -> "Scenario":
        """Through stops or `(lat, lon)` points. It needs `headway_minutes`, and `speed_kmh` or `hop_minutes`."""
        return self._then("add_line", name=name, stops=stops, **keys)

    def _then(self, kind: str, /, **keys: Any) -> "Scenario":
        where = Where(f"Change {len(self.steps) + 1} of the scenario ({kind})")
        return replace(self, steps=(*self.steps, make_step(keys | {"type": kind}, where)))
