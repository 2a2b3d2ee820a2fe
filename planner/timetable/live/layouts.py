"""Where each live run calls, and who may board and alight there."""

from typing import NamedTuple

import numpy as np

from planner.base.arrays import NONE
from planner.kernels.transit.network import CALL, NOBODY
from planner.timetable.access import NO_SERVICE, access_by_mark, call_records, singled_berths
from planner.timetable.live.runs import LiveRun
from planner.timetable.networks import Layout
from planner.timetable.runs import is_closed
from planner.timetable.tables import Timetable


class _Kind(NamedTuple):
    """All that a layout depends on."""

    stop_pattern: int
    line: int
    wheelchair: int
    singled_trip: int
    cancelled: bool
    seated_only: bool
    skipped: tuple[int, ...]
    passed: tuple[int, ...]


class Layouts:
    """`timetable` has the rows of the live trips."""

    def __init__(self, timetable: Timetable) -> None:
        self._timetable, singled = timetable, timetable.spots.singled
        self._berths = {(stop, (line, trip)): berth for stop, line, trip, berth in singled.tolist()}
        self._singled_lines, self._singled_trips = set(singled["line"].tolist()), set(singled["trip"].tolist())
        self._of_kind: dict[_Kind, int] = {}
        self.numbers: dict[tuple[Layout, bytes], int] = {}  # each with the calls that boards list

    def number(self, run: LiveRun, trip: int) -> int:
        trips = self._timetable.trips
        kind = _Kind(
            trips.stop_pattern.item(trip),
            run.line,
            trips.wheelchair.item(trip),
            run.trip if run.trip in self._singled_trips and not run.added else NONE,
            run.cancelled,
            run.seated_only,
            tuple(run.skipped),
            run.passed,
        )
        if kind not in self._of_kind:
            self._of_kind[kind] = self.numbers.setdefault(self._layout(kind), len(self.numbers))
        return self._of_kind[kind]

    def _layout(self, kind: _Kind) -> tuple[Layout, bytes]:
        stops, calls = self._timetable.stops, self._timetable.stop_patterns.calls[kind.stop_pattern]
        berths = stops.berth[calls["stop"]]
        if kind.singled_trip != NONE or kind.line in self._singled_lines:
            berths = singled_berths(calls["stop"], berths, kind.line, kind.singled_trip, self._berths)
        no_pickup = (calls["pickup"] == NO_SERVICE) | kind.seated_only
        no_pickup[list(kind.passed)] = True
        packed = listed = call_records(
            berths, stops.wheelchair[calls["stop"]], no_pickup, calls["drop_off"] == NO_SERVICE
        )
        if kind.cancelled or kind.skipped:
            actual, closed = np.frombuffer(packed, CALL).copy(), slice(None) if kind.cancelled else list(kind.skipped)
            actual["board"][closed] = actual["alight"][closed] = NOBODY
            packed, listed = actual.tobytes(), listing(np.frombuffer(packed, CALL), actual).tobytes()
        timezone = self._timetable.lines.timezone.item(kind.line)
        return Layout(kind.line, timezone, int(access_by_mark(kind.wheelchair)), packed), listed


def listing(planned: np.ndarray, actual: np.ndarray) -> np.ndarray:
    """The CALL records for boards. A cancelled call is listed as planned, and a run cut short ends where it does."""
    listed, made = planned.copy(), np.flatnonzero(~is_closed(actual))
    for name in ("board", "alight"):
        listed[name][made] = np.minimum(planned[name], actual[name])[made]
    if len(made) and not is_closed(planned[made[-1] + 1 :]).all():
        listed["board"][made[-1]] = NOBODY
    if len(made) and not is_closed(planned[: made[0]]).all():
        listed["alight"][made[0]] = NOBODY
    return listed
