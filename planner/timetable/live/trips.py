"""Rows for the trips and stop patterns that live data adds or changes."""

from typing import Any

import numpy as np

from planner.base.arrays import NONE, offsets
from planner.base.columns import Lists, Texts
from planner.base.geo import metres_along
from planner.timetable.live.runs import LiveRun
from planner.timetable.tables import StopPatterns, Timetable, Trips


def with_live_trips(base: Timetable, runs: list[LiveRun]) -> tuple[Timetable, list[int]]:
    """And the trip of each run."""
    stop_patterns, rows, numbers = _MoreStopPatterns(base), list[dict[str, Any]](), []
    for run in runs:
        has_own_calls = run.trip == NONE or run.origins is not None or run.edits
        if not (run.own or has_own_calls):
            numbers.append(run.trip)
            continue
        numbers.append(len(base.trips.id) + len(rows))
        row = _row(base.trips, run.trip) | run.own | {"line": run.line}
        rows.append(row | {"stop_pattern": stop_patterns.number(run)} if has_own_calls else row)
    if not rows:
        return base, numbers
    columns = {name: _extended(column, [row[name] for row in rows]) for name, column in base.trips._asdict().items()}
    return base._replace(trips=Trips(**columns), stop_patterns=stop_patterns.table()), numbers


def _row(trips: Trips, trip: int) -> dict[str, Any]:
    if trip == NONE:
        return {name: "" if isinstance(column, Texts) else 0 for name, column in trips._asdict().items()}
    return {name: column[trip] for name, column in trips._asdict().items()}


def _extended(column: Any, values: list[Any]) -> Any:
    return column.extended(values) if isinstance(column, Texts) else np.append(column, np.array(values, column.dtype))


class _MoreStopPatterns:
    def __init__(self, base: Timetable) -> None:
        self._base, self._old = base, base.stop_patterns
        self._numbers: dict[tuple[int, bytes], int] = {}
        self._headsigns: dict[str, int] = {}
        self._calls: list[np.ndarray] = []
        self._metres: list[np.ndarray] = []
        self._shapes: list[int] = []

    def number(self, run: LiveRun) -> int:
        """It keeps its trip's shape unless it calls at other stations."""
        calls = run.calls.copy()
        calls["headsign"][calls["headsign"] == NONE] = self._headsign("")
        for (name, position), value in run.edits.items():
            calls[name][position] = self._headsign(value) if name == "headsign" else value
        model = NONE if run.trip == NONE else self._base.trips.stop_pattern.item(run.trip)
        key = model, calls.tobytes()
        if key not in self._numbers:
            self._numbers[key] = len(self._old.calls) + len(self._calls)
            self._calls.append(calls)
            if model != NONE and np.array_equal(run.calls["stop"], self._old.calls[model]["stop"]):
                self._metres.append(self._old.metres_of(model))
                self._shapes.append(self._old.shape.item(model))
            else:
                stops = self._base.stops
                self._metres.append(metres_along(np.c_[stops.lat[calls["stop"]], stops.lon[calls["stop"]]]))
                self._shapes.append(NONE)
        return self._numbers[key]

    def table(self) -> StopPatterns:
        old = self._old
        if not self._calls:
            return old
        first = np.append(old.calls.first, old.calls.first[-1] + offsets(list(map(len, self._calls)))[1:])
        return old._replace(
            calls=Lists(np.concatenate([old.calls.items, *self._calls]), first),
            metres=np.concatenate([old.metres, *self._metres]),
            shape=_extended(old.shape, self._shapes),
            headsigns=old.headsigns.extended(self._headsigns),
        )

    def _headsign(self, text: str) -> int:
        return self._headsigns.setdefault(text, len(self._old.headsigns) + len(self._headsigns))
