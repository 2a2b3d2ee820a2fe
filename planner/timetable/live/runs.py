"""A run as live data has it, before it is laid out in arrays."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from planner.base.arrays import NONE
from planner.timetable.live.tally import Unmatched
from planner.timetable.runs import run_times, trip_calls
from planner.timetable.tables import Timetable

RunDay = tuple[int, int]  # a timetabled run, and a service day
_UNSETTLED = np.empty(0)


class Sender(NamedTuple):
    """What holds for all of one message."""

    prefix: str  # of its feed's ids
    as_of: float
    confirmed: float  # when it was last known to hold
    default_language: str | None  # its feed's `default_lang`
    is_hsl: bool  # its feed is that of Helsinki's transport authority

    def full_id(self, text: str | bytes) -> str:
        if isinstance(text, bytes):  # as protobuf gives text that is not UTF-8
            raise Unmatched("unreadable_id")
        return self.prefix + text


@dataclass(slots=True, eq=False)
class LiveRun:
    """An *event* is an arrival or a departure. Events are numbered along the run, two for each call."""

    trip: int  # the timetabled trip on which it is modelled, or NONE
    line: int
    day: int
    calls: np.ndarray  # STOP_PATTERN_CALL, before the `edits`
    scheduled: np.ndarray  # per event, in seconds of the service day
    start: int
    replaces: int = NONE  # the timetabled run
    origins: list[int] | None = None  # where its calls are not the trip's: the position of each in that, or NONE
    own: dict[str, Any] = field(default_factory=dict)  # the columns of `Trips` in which it differs from the trip
    edits: dict[tuple[str, int], Any] = field(default_factory=dict)  # by a field of its calls, and a position
    delay: int | None = None  # until the first of the `delays`
    delays: dict[int, int | None] = field(default_factory=dict)  # by event, each until the next; None is no prediction
    skipped: list[int] = field(default_factory=list)  # positions
    reported: float = -np.inf  # the time of its update, in seconds of the service day
    cancelled: bool = False
    added: bool = False
    seated_only: bool = False  # nobody boards it: it is there for those who stay seated on a late vehicle
    # Once its times are settled:
    times: np.ndarray = field(default_factory=lambda: _UNSETTLED)  # per event
    predicted: np.ndarray = field(default_factory=lambda: _UNSETTLED)  # per event
    expected: np.ndarray | None = None  # per event, where a late vehicle may leave after the `times` to board by
    passed: tuple[int, ...] = ()  # the positions that an early vehicle has left behind

    def trip_id(self, timetable: Timetable) -> str:
        return self.own["id"] if "id" in self.own else timetable.trips.id[self.trip]


def as_timetabled(timetable: Timetable, run: int, day: int) -> LiveRun:
    trip, planned = timetable.runs["trip"].item(run), run_times(timetable, run, day)
    scheduled = np.empty(2 * len(planned.arrivals), np.int64)
    scheduled[::2], scheduled[1::2] = planned.arrivals, planned.departures
    line = timetable.trips.line.item(trip)
    return LiveRun(trip, line, day, trip_calls(timetable, trip), scheduled, scheduled.item(1), replaces=run)
