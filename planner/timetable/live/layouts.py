"""Extends a timetable's tables for live runs and closures.

- `MoreServices` adds services, each a subset of days.
- `with_live_trips` adds rows for the trips and stop patterns that live data adds or changes.
- `Layouts` says where each live run calls, and who may board and alight there.
- `live_links` and `with_stand_ins` copy a run's links to the runs that stand in for it on some days.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from planner.base.arrays import NONE, Lists, Texts, offsets, read_only
from planner.base.geo import metres_along
from planner.feeds.gtfs.codes import NO_SERVICE
from planner.kernels.transit.network import CALL, NOBODY
from planner.timetable.calendar import EVERY_DAY, Calendar
from planner.timetable.live.runs import LiveRun
from planner.timetable.networks import SOURCE_LINK, Layout
from planner.timetable.rules import accessibility_of, call_records, singled_boarding_points, takes_bicycles
from planner.timetable.runs import is_closed, run_pattern
from planner.timetable.tables import StopPatterns, Timetable, Trips

Span = tuple[int, int]  # a first day, and the day after the last


class MoreServices:
    """Numbers new services, each made of another service's days within or outside some spans.

    NONE as that other service stands for every day. `calendar` gives the calendar with all the new services.
    """

    def __init__(self, calendar: Calendar) -> None:
        self._calendar = calendar
        self.any_service = calendar.service_weekdays.shape[1]  # new, since trips may use the old one as their service
        self._numbers: dict[tuple[int, tuple[Span, ...], bool], int] = {}

    def on_day(self, day: int) -> int:
        return self.within(NONE, [(day, day + 1)])

    def within(self, service: int, spans: Iterable[Span]) -> int:
        return self._number(service, spans, True)

    def outside(self, service: int, spans: Iterable[Span]) -> int:
        return self._number(service, spans, False)

    def calendar(self) -> Calendar:
        old = self._calendar
        edges = np.array([day for _, spans, _ in self._numbers for span in spans for day in span], np.int64)
        starts = np.union1d(old.period_start, edges)
        bits = old.service_weekdays[old.period(starts)]
        columns = []
        for service, spans, is_within in self._numbers:
            inside = np.zeros(len(starts), bool)
            for first, end in spans:
                inside |= (starts >= first) & (starts < end)
            days = np.uint8(EVERY_DAY) if service == NONE else bits[:, service]
            columns.append(np.where(inside == is_within, days, 0))
        any_day = np.bitwise_or.reduce([bits[:, old.any_service], *columns])
        weekdays = np.ascontiguousarray(np.column_stack([bits, any_day, *columns]))
        return old._replace(period_start=starts, service_weekdays=weekdays, any_service=self.any_service)

    def _number(self, service: int, spans: Iterable[Span], is_within: bool) -> int:
        key = service, tuple(sorted(spans)), is_within
        return self._numbers.setdefault(key, self.any_service + 1 + len(self._numbers))


def with_run_service(timetable: Timetable, run_service: np.ndarray) -> Timetable:
    """The timetable with other services for its runs. No run may get a day that its pattern's service lacks."""
    return timetable._replace(
        forward=timetable.forward._replace(run_service=read_only(run_service)),
        backward=timetable.backward._replace(run_service=read_only(np.flip(run_service).copy())),
    )


def with_live_trips(base: Timetable, runs: list[LiveRun]) -> tuple[Timetable, list[int]]:
    """The timetable with a new trip for each live run that differs from its trip; and the trip of each run."""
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
        """The number of a new stop pattern for the run. It keeps the trip's shape unless it calls at other stations."""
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


class _LayoutKey(NamedTuple):
    """All that a layout depends on."""

    stop_pattern: int
    line: int
    wheelchair: int
    bikes_allowed: int
    singled_trip: int
    cancelled: bool
    seated_only: bool
    skipped: tuple[int, ...]
    passed: tuple[int, ...]


class Layouts:
    """Numbers the distinct layouts of live runs. `timetable` must already have the rows of the live trips."""

    def __init__(self, timetable: Timetable) -> None:
        self._timetable, singled = timetable, timetable.stop_groups.singled
        self._boarding_points = {
            (stop, (line, trip)): boarding_point for stop, line, trip, boarding_point in singled.tolist()
        }
        self._singled_lines, self._singled_trips = set(singled["line"].tolist()), set(singled["trip"].tolist())
        self._by_key: dict[_LayoutKey, int] = {}
        self.numbers: dict[tuple[Layout, bytes], int] = {}  # by layout, and by the CALL records that boards list

    def number(self, run: LiveRun, trip: int) -> int:
        trips = self._timetable.trips
        key = _LayoutKey(
            trips.stop_pattern.item(trip),
            run.line,
            trips.wheelchair.item(trip),
            trips.bikes_allowed.item(trip),
            run.trip if run.trip in self._singled_trips and not run.added else NONE,
            run.cancelled,
            run.seated_only,
            tuple(run.skipped),
            run.passed,
        )
        if key not in self._by_key:
            self._by_key[key] = self.numbers.setdefault(self._layout(key), len(self.numbers))
        return self._by_key[key]

    def _layout(self, key: _LayoutKey) -> tuple[Layout, bytes]:
        stops, calls = self._timetable.stops, self._timetable.stop_patterns.calls[key.stop_pattern]
        boarding_points = stops.boarding_point[calls["stop"]]
        if key.singled_trip != NONE or key.line in self._singled_lines:
            boarding_points = singled_boarding_points(
                calls["stop"], boarding_points, key.line, key.singled_trip, self._boarding_points
            )
        no_pickup = (calls["pickup"] == NO_SERVICE) | key.seated_only
        no_pickup[list(key.passed)] = True
        packed = listed = call_records(
            boarding_points, stops.wheelchair[calls["stop"]], no_pickup, calls["drop_off"] == NO_SERVICE
        )
        if key.cancelled or key.skipped:
            actual, closed = np.frombuffer(packed, CALL).copy(), slice(None) if key.cancelled else list(key.skipped)
            actual["board"][closed] = actual["alight"][closed] = NOBODY
            packed, listed = actual.tobytes(), listing(np.frombuffer(packed, CALL), actual).tobytes()
        timezone = self._timetable.lines.timezone.item(key.line)
        bicycles = bool(takes_bicycles(key.bikes_allowed, self._timetable.lines.mode[key.line]))
        return Layout(key.line, timezone, int(accessibility_of(key.wheelchair)), bicycles, packed), listed


def listing(planned: np.ndarray, actual: np.ndarray) -> np.ndarray:
    """The CALL records for boards. A cancelled call is listed as planned, so that a board can show it as cancelled.

    If a run is cut short, nobody boards at its new last call, and nobody alights at its new first call.
    """
    listed, made = planned.copy(), np.flatnonzero(~is_closed(actual))
    for name in ("board", "alight"):
        listed[name][made] = np.minimum(planned[name], actual[name])[made]
    if len(made) and not is_closed(planned[made[-1] + 1 :]).all():
        listed["board"][made[-1]] = NOBODY
    if len(made) and not is_closed(planned[: made[0]]).all():
        listed["alight"][made[0]] = NOBODY
    return listed


class StandIn(NamedTuple):
    """A run that takes the place of an original run on some days, and so inherits its links."""

    run: int
    last: int  # the position of the call from which riders may stay seated into the next run, or NONE
    takes_seated: bool  # riders may stay seated into it from the previous run
    positions: Mapping[int, int] | None = None  # from the original's positions to its own; None if all are the same

    def position(self, original: int) -> int:
        return original if self.positions is None else self.positions.get(original, NONE)


def with_stand_ins(links: np.ndarray, stand_ins: Mapping[int, list[StandIn]]) -> np.ndarray:
    """These SOURCE_LINK records, and a copy of each for every run that stands in for either of its ends."""
    touched = np.isin(links["run"], list(stand_ins)) | np.isin(links["to_run"], list(stand_ins))
    copies = []
    for run, position, to_run, to_position, service, next_day, seated in links[touched].tolist():
        before, after = stand_ins.get(run, ()), stand_ins.get(to_run, ())
        if seated:
            starts = [(each.run, each.last) for each in before]
            ends = [(each.run, 0) for each in after if each.takes_seated]
        else:
            starts = [(each.run, each.position(position)) for each in before]
            ends = [(each.run, each.position(to_position)) for each in after]
        _, *pairs = product([(run, position), *starts], [(to_run, to_position), *ends])  # the first is the link itself
        copies += [(*start, *end, service, next_day, seated) for start, end in pairs if NONE not in (start[1], end[1])]
    return np.concatenate([links, np.array(copies, SOURCE_LINK)])


def live_links(base: Timetable, links: np.ndarray, runs: list[LiveRun]) -> np.ndarray:
    """The timetable's `links`, and their copies for the live `runs`, whose numbers follow those of its own runs."""
    stand_ins = defaultdict(list)
    for number, run in enumerate(runs, len(base.runs)):
        if run.replaces == NONE or run.cancelled:
            continue
        last = len(run.calls) - 1 if keeps_last_call(base, run) else NONE
        # A run with `expected` times has a twin for seated riders, which takes them instead (see next_trips.py).
        takes_seated = keeps_first_call(run) and run.expected is None
        stand_ins[run.replaces].append(StandIn(number, last, takes_seated, _positions(run)))
    return with_stand_ins(links, stand_ins)


def keeps_first_call(run: LiveRun) -> bool:
    return run.origins is None or run.origins[0] == 0


def keeps_last_call(base: Timetable, run: LiveRun) -> bool:
    return run.origins is None or run.origins[-1] == run_pattern(base, run.replaces).calls - 1


def _positions(run: LiveRun) -> dict[int, int] | None:
    if run.origins is None and not run.edits:
        return None
    origins = range(len(run.calls)) if run.origins is None else run.origins
    return {origin: position for position, origin in enumerate(origins) if ("stop", position) not in run.edits}
