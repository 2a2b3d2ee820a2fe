"""A run as live data describes it, before it is laid out in arrays, and the step from its delays to its times.

Here too is what all readers of a message share: its `Sender`, and the `Tally` of what was applied and what was not.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from planner.base.arrays import NONE, offsets
from planner.timetable.runs import run_times, trip_calls
from planner.timetable.tables import Timetable

RunDay = tuple[int, int]  # a timetabled run, and a service day
_UNSETTLED = np.empty(0)
_UNBOUNDED = 2**30


class Sender(NamedTuple):
    """Facts that hold for every entry of one live message."""

    prefix: str  # the prefix of its feed's ids
    as_of: float
    confirmed: float  # when the message was last known to be current
    default_language: str | None  # its feed's `default_lang`
    is_hsl: bool  # its feed is that of Helsinki's transport authority

    def full_id(self, text: str | bytes) -> str:
        if isinstance(text, bytes):  # as protobuf gives text that is not UTF-8
            raise Unmatched("unreadable_id")
        return self.prefix + text


class Unmatched(Exception):
    """An entry of a live message cannot be applied. The exception's text is the message code of the cause."""


@dataclass
class Tally:
    """Counts what was applied, and by message code what was not."""

    matched: int = 0  # trip updates
    partly: int = 0  # matched trip updates of which a part was left out
    unmatched: Counter[str] = field(default_factory=Counter)  # the other trip updates
    not_applied: Counter[str] = field(default_factory=Counter)  # parts of trip updates, and all other entries

    def count_match(self, left_out: list[str]) -> None:
        self.matched += 1
        if left_out:
            self.partly += 1
            self.not_applied.update(left_out)

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"unmatched": dict(self.unmatched), "not_applied": dict(self.not_applied)}


@contextmanager
def counting(counts: Counter[str]) -> Iterator[None]:
    """If the block raises `Unmatched`, counts the cause and goes on after the block."""
    try:
        yield
    except Unmatched as cause:
        counts[str(cause)] += 1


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
    origins: list[int] | None = None  # if its calls differ from the trip's: each one's position in the trip, or NONE
    own: dict[str, Any] = field(default_factory=dict)  # the columns of `Trips` in which it differs from the trip
    edits: dict[tuple[str, int], Any] = field(default_factory=dict)  # new values, by a call's field and position
    delay: int | None = None  # applies until the first of the `delays`
    delays: dict[int, int | None] = field(default_factory=dict)  # by event, each until the next; None: no prediction
    skipped: list[int] = field(default_factory=list)  # positions
    reported: float = -np.inf  # the time of its update, in seconds of the service day
    cancelled: bool = False
    added: bool = False
    seated_only: bool = False  # nobody boards it: it exists for riders who stay seated on a late vehicle
    # These are set by `settle_times` and `carry_delays`:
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


def settle_times(runs: list[LiveRun]) -> None:
    """Sets each run's `times`, which never run backwards, and its `predicted` and `passed`.

    For speed, the events of all runs are joined end to end in one array.
    """
    first = offsets([len(run.scheduled) for run in runs])
    starts = first[:-1]
    scheduled = np.concatenate([run.scheduled for run in runs])
    delays, is_stated = _delays(runs, first)
    times = scheduled + np.nan_to_num(delays).astype(np.int64)
    # Each run's times are offset above all earlier runs', so that a running maximum or minimum stays within one run.
    run_offset = np.repeat(np.arange(len(runs)) << 32, np.diff(first))

    # If two stated times are out of order, the second is raised. Any other time is capped at the next stated one.
    stated = np.maximum.accumulate(np.where(is_stated, times, -_UNBOUNDED) + run_offset)
    ceiling = np.minimum.accumulate(np.where(is_stated, stated, run_offset + _UNBOUNDED)[::-1])[::-1] - run_offset
    was_capped = times > ceiling
    times = np.where(is_stated, ceiling, np.minimum(times, ceiling))
    # A skipped call must not delay the calls after it, so it takes the time of the event before it.
    skipped = [start + 2 * at for start, run in zip(starts.tolist(), runs, strict=True) for at in run.skipped if at]
    times[skipped] = times[[event + 1 for event in skipped]] = -_UNBOUNDED
    times = (np.maximum.accumulate(times + run_offset) - run_offset).astype(np.int32)

    predicted = ~np.isnan(delays) | (times != scheduled)
    for run, start, end in zip(runs, starts.tolist(), first[1:].tolist(), strict=True):
        run.times, run.predicted = times[start:end], predicted[start:end]
    for index in np.flatnonzero(np.logical_or.reduceat(was_capped, starts)).tolist():
        runs[index].passed = _passed(runs[index], was_capped[first[index] : first[index + 1]])


def _delays(runs: list[LiveRun], first: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Per event: its delay, or NaN for no prediction; and whether the update states it, rather than carrying it on."""
    starts, counts = first[:-1], [len(run.delays) for run in runs]
    given = np.repeat(starts, counts) + np.fromiter(chain.from_iterable(run.delays for run in runs), np.int64)
    delays, is_stated, latest = np.full(first[-1], np.nan), np.zeros(first[-1], bool), np.zeros(first[-1], np.int64)
    delays[starts] = np.array([run.delay for run in runs], float)
    delays[given] = np.array(list(chain.from_iterable(run.delays.values() for run in runs)), float)
    is_stated[given] = ~np.isnan(delays[given])
    latest[given], latest[starts] = given, starts
    return delays[np.maximum.accumulate(latest)], is_stated


def _passed(run: LiveRun, was_capped: np.ndarray) -> tuple[int, ...]:
    """The positions of the calls that an early vehicle has already left.

    Feeds leave out the calls behind a vehicle. So a call before the first stated time has been passed if its own
    departure would be later than that time.
    """
    if run.reported < run.times[1]:
        return ()
    first_stated = min(event for event, delay in run.delays.items() if delay is not None)
    return tuple(np.flatnonzero(was_capped[1:first_stated:2]).tolist())
