"""A scenario: a list of changes to a timetable, built in Python or read from a TOML file."""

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

FORMAT = 1  # the latest file format. A file with no `format` key is of format 1

_HEADER = re.compile(r"""\s*\[\[\s*["']?change["']?\s*\]\]""")
_KEY = re.compile(r"""\s*(?:\[+\s*(?:change\.)?)?["']?([\w-]+)["']?\s*[=\].]""")


@dataclass(frozen=True)
class Scenario:
    """Changes to a timetable, made in order. Each method returns a new scenario with one more change.

    `remove_line`, `set_headway`, `set_hours` and `set_speed` also take `days` and `direction`.
    """

    name: str = ""
    steps: tuple[ScenarioStep, ...] = ()
    path: Path | None = field(default=None, compare=False)  # the file that it was read from, if any

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> "Scenario":
        """Read a scenario from a TOML file."""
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
        """Vehicles pass the stop at the same times, but nobody gets on or off. `line` limits this to one line."""
        return self._then("remove_stop", stop=stop, **keys)

    def set_headway(self, line: Any, minutes: float, **keys: Any) -> "Scenario":
        """Run every `minutes` in each direction, from `start` to `end`, or else from the first run to the last."""
        return self._then("set_headway", line=line, minutes=minutes, **keys)

    def set_hours(self, line: Any, start: Any = None, end: Any = None, **keys: Any) -> "Scenario":
        """Remove the runs outside these hours, and add runs if the line starts later or ends earlier."""
        return self._then("set_hours", line=line, start=start, end=end, **keys)

    def set_speed(self, line: Any, factor: float, **keys: Any) -> "Scenario":
        """Each run leaves at the same time as before, and goes `factor` times as fast."""
        return self._then("set_speed", line=line, factor=factor, **keys)

    def add_line(self, name: str, stops: Iterable[Any], **keys: Any) -> "Scenario":
        """Add a line via stops or `(lat, lon)` points. Give `headway_minutes`, and `speed_kmh` or `hop_minutes`."""
        return self._then("add_line", name=name, stops=stops, **keys)

    def _then(self, kind: str, /, **keys: Any) -> "Scenario":
        where = Where(f"Change {len(self.steps) + 1} of the scenario ({kind})")
        return replace(self, steps=(*self.steps, make_step(keys | {"type": kind}, where)))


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
        # The bad key may name a table, such as [[chnage]], below the first change. So search every section.
        raise next((each for each in (top, *sections) if fault.key in each.key_labels), top).error(fault) from None
    if len(sections) != len(changes):  # the changes are one inline list, with no [[change]] headers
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
    """Line numbers for messages, since tomllib keeps none: one `Where` for the top of the file, then one per change."""
    sections: list[tuple[str, dict[str, str]]] = [(name, {})]
    for number, line in enumerate(text.split("\n"), 1):
        if _HEADER.match(line):
            sections.append((f"{name} line {number}", {}))
        elif key := _KEY.match(line):
            sections[-1][1].setdefault(key[1], f"{name} line {number}")
    return [Where(*section) for section in sections]
