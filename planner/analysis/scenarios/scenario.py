"""A scenario, as a user writes it in Python or names its file.

A scenario's TOML file.
"""

import os
import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from planner.analysis.scenarios import keys
from planner.analysis.scenarios.changes import ScenarioStep, Where, make_step
from planner.analysis.scenarios.keys import BadKey
from planner.base import limits
from planner.base.errors import ScenarioError
from planner.base.parsing import Document


@dataclass(frozen=True)
class Scenario:
    """Changes to a timetable, made in order. Each method returns a new scenario with one change more.

    Those about a line also take `days` and `direction`.
    """

    name: str = ""
    steps: tuple[ScenarioStep, ...] = ()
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


FORMAT = 1  # the latest. A file that does not say is of format 1

_HEADER = re.compile(r"""\s*\[\[\s*["']?change["']?\s*\]\]""")
_KEY = re.compile(r"""\s*(?:\[+\s*(?:change\.)?)?["']?([\w-]+)["']?\s*[=\].]""")


def read_toml(path: Path) -> tuple[str, tuple[ScenarioStep, ...]]:
    """The scenario's name, and its changes."""
    file = Document.of("scenario", path)
    limits.check(len(file.content), limits.SCENARIO_BYTES, f"Bytes in {file.name}")
    text = _text(file)
    content = _content(file.name, text)
    top, *sections = _sections(file.name, text)
    try:
        _check_format(content.get("format", 1))
        keys.check_known(content, ("format", "name", "change"), "A scenario")
        name = keys.parse("name", content.get("name", path.stem))
        changes = content.get("change")
        if not changes or not isinstance(changes, list) or not all(isinstance(each, dict) for each in changes):
            raise BadKey("change", "A scenario needs a change. Start each with a line that says [[change]].")
    except BadKey as fault:
        # A table of another name stands among the changes.
        raise next((each for each in (top, *sections) if fault.key in each.key_labels), top).error(fault) from None
    if len(sections) != len(changes):  # they are written as one list
        sections = [Where(f"{top.key_labels.get('change', top.label)}, change {n + 1}") for n in range(len(changes))]
    return name, tuple(map(make_step, changes, sections))


def _text(file: Document) -> str:
    try:
        return file.content.decode("utf-8-sig")
    except UnicodeError as error:
        line = file.content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise ScenarioError(f"{file.name} line {line}: this is not UTF-8. Save the file as UTF-8.") from None


def _content(name: str, text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        cause, _, place = str(error).partition(" (at ")
        line = match[1] if (match := re.match(r"line (\d+)", place)) else text.rstrip().count("\n") + 1
        raise ScenarioError(f'{name} line {line}: this is not TOML. {cause}. Text and times go in "quotes".') from None


def _check_format(number: Any) -> None:
    if type(number) is not int or number < 1:
        raise BadKey("format", f"format must be a whole number from 1, not {number!r}.")
    if number > FORMAT:
        raise BadKey("format", f"Format {number} needs a later release of planner. This one reads up to {FORMAT}.")


def _sections(name: str, text: str) -> list[Where]:
    """The lines of the keys above the first change, and then of each change's. tomllib keeps no positions."""
    sections: list[tuple[str, dict[str, str]]] = [(name, {})]
    for number, line in enumerate(text.split("\n"), 1):
        if _HEADER.match(line):
            sections.append((f"{name} line {number}", {}))
        elif key := _KEY.match(line):
            sections[-1][1].setdefault(key[1], f"{name} line {number}")
    return [Where(*section) for section in sections]
