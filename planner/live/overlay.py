"""A timetable with live runs. They are extra patterns, and the runs that they replace lose that day of service.

The timetable's own times are shared, not copied, and nothing in it is changed.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import product

import numpy as np

from planner.base.arrays import offsets, read_only, records
from planner.base.columns import Lists
from planner.base.geo import metres_along
from planner.kernels.network import EVERYBODY, NOBODY, NONE
from planner.live.bounds import repaired
from planner.live.updates import LiveRun, Updates, live_times
from planner.timetable.access import call_records
from planner.timetable.calendar import DAY_SECONDS, EVERY_DAY, Calendar
from planner.timetable.networks import SOURCE_LINK, SOURCE_RUN, Layout, build_patterns, extended
from planner.timetable.runs import run_record
from planner.timetable.store import leaves
from planner.timetable.tables import LIVE_RUN, RUN, STOP_PATTERN_CALL, Timetable


def overlay(base: Timetable, updates: Updates) -> Timetable:
    runs = list(updates.runs.values())
    if not runs and not updates.replaced:
        return base
    # A deleted run alone still needs a pattern to build.
    runs = runs or [LiveRun(0, 1, np.zeros(2 * base.forward.patterns["calls"].item(0), int), cancelled=True)]
    calendar, run_service, day_service = _calendar(base, updates.replaced, {run.day for run in runs})
    timetable, trips = _with_new_trips(base, runs)
    scheduled, live = live_times(runs)
    first = offsets([len(run.scheduled) // 2 for run in runs])
    layout, layouts = _layouts(base, runs)
    source = records(SOURCE_RUN, first=first[:-1], calls=np.diff(first), layout=layout, trip=trips)
    source["service"] = [day_service[run.day] for run in runs]
    built = build_patterns(source, layouts, live.arrivals, live.departures, calendar.any_service)
    runs = [runs[index] for index in first.searchsorted(built.runs["first"]).tolist()]

    forward, backward = extended(base.forward, base.backward, run_service, built, _links(base, runs))
    added = records(RUN, trip=built.runs["trip"], pattern=built.runs["pattern"] + len(base.forward.patterns))
    about = records(LIVE_RUN, first=built.runs["first"], like=[run.like for run in runs])
    about["cancelled"] = [run.cancelled for run in runs]
    timetable = timetable._replace(
        calendar=calendar._replace(overhang=max(calendar.overhang, int(live.departures.max()) // DAY_SECONDS)),
        runs=np.concatenate([base.runs, added]),
        forward=forward,
        backward=backward,
        live=base.live._replace(runs=about, scheduled=scheduled),
        walks=base.walks._replace(
            usual_bounds=repaired(base.walks.usual_bounds, base.walks.usual_hops, base.spots, built),
            any_bounds=repaired(base.walks.any_bounds, base.walks.any_hops, base.spots, built),
        ),
    )
    for _, value in leaves(timetable):
        if isinstance(value, np.ndarray):
            read_only(value)
    return timetable


def _calendar(
    base: Timetable, replaced: Iterable[tuple[int, int]], live_days: set[int]
) -> tuple[Calendar, np.ndarray, dict[int, int]]:
    """Adds a service for each live day, and one for each set of days that a replaced run keeps."""
    calendar, run_service = base.calendar, base.forward.run_service.copy()
    lost = defaultdict(set)
    for run, day in replaced:
        lost[run].add(day)
    days = np.array(sorted(live_days.union(*lost.values())))
    starts = np.union1d(calendar.period_start, [days, days + 1])
    bits = calendar.service_weekdays[calendar.period(starts)]
    columns = [np.where(starts == day, EVERY_DAY, 0).astype(np.uint8) for day in days]
    day_service = {day: bits.shape[1] + index for index, day in enumerate(days.tolist())}
    any_service = bits.shape[1] + len(columns)  # a new one, since trips may have the old as their own
    columns.append(np.bitwise_or.reduce([bits[:, calendar.any_service], *columns]))
    numbers: dict[tuple[int, frozenset[int]], int] = {}
    for run, its_days in lost.items():
        service = run_service.item(run)
        key = service, frozenset(its_days)
        if key not in numbers:
            numbers[key] = bits.shape[1] + len(columns)
            columns.append(np.where(np.isin(starts, list(its_days)), 0, bits[:, service]))
        run_service[run] = numbers[key]
    weekdays = np.ascontiguousarray(np.column_stack([bits, *columns]))
    calendar = calendar._replace(period_start=starts, service_weekdays=weekdays, any_service=any_service)
    return calendar, run_service, day_service


def _with_new_trips(base: Timetable, runs: list[LiveRun]) -> tuple[Timetable, list[int]]:
    """And the trip of each run."""
    trips, stop_patterns = base.trips, base.stop_patterns
    stop_pattern: list[int] = []
    calls: list[np.ndarray] = []
    numbers, access, metres = [], [], []
    for run in runs:
        like = run_record(base, run.like).trip
        numbers.append(len(trips.id) + len(stop_pattern) if run.new else like)
        if run.new and run.new.stops:
            stop_pattern.append(len(stop_patterns.calls) + len(calls))
            calls.append(records(STOP_PATTERN_CALL, stop=run.new.stops, headsign=len(stop_patterns.headsigns)))
            metres.append(metres_along(np.c_[base.stops.lat[run.new.stops], base.stops.lon[run.new.stops]]))
            access.append(0)
        elif run.new:
            stop_pattern.append(trips.stop_pattern.item(like))
            access.append(trips.wheelchair.item(like))
    if not stop_pattern:
        return base, numbers
    new = [run.new for run in runs if run.new]
    lines, directions = [trip.line for trip in new], [trip.direction for trip in new]
    columns = {"line": lines, "stop_pattern": stop_pattern, "direction": directions, "wheelchair": access}
    trips = trips._replace(
        id=trips.id.extended(trip.id for trip in new),
        headsign=trips.headsign.extended(trip.headsign for trip in new),
        short_name=trips.short_name.extended([""] * len(new)),
        **{
            name: np.append(getattr(trips, name), column).astype(getattr(trips, name).dtype)
            for name, column in columns.items()
        },
    )
    first = np.append(stop_patterns.calls.first, stop_patterns.calls.first[-1] + offsets(list(map(len, calls)))[1:])
    stop_patterns = stop_patterns._replace(
        calls=Lists(np.concatenate([stop_patterns.calls.items, *calls]), first),
        metres=np.concatenate([stop_patterns.metres, *metres]),
        shape=np.append(stop_patterns.shape, np.full(len(calls), NONE, np.int32)),
        headsigns=stop_patterns.headsigns.extended([""]),
    )
    return base._replace(trips=trips, stop_patterns=stop_patterns), numbers


def _layouts(base: Timetable, runs: list[LiveRun]) -> tuple[list[int], list[Layout]]:
    numbers: dict[object, int] = {}
    layouts: list[Layout] = []
    chosen = []
    for run in runs:
        pattern = run_record(base, run.like).pattern
        listed = run.new and run.new.stops and (run.new.line, *run.new.stops)
        key = listed or (pattern, run.cancelled, tuple(run.skipped))
        if key not in numbers:
            numbers[key] = len(layouts)
            layouts.append(_new_layout(base, run) if run.like == NONE else _changed_layout(base, pattern, run))
        chosen.append(numbers[key])
    return chosen, layouts


def _changed_layout(base: Timetable, index: int, run: LiveRun) -> Layout:
    pattern = base.forward.pattern(index)
    calls = base.forward.calls[pattern.first_call : pattern.first_call + pattern.calls].copy()
    if run.cancelled or run.skipped:
        closed = slice(None) if run.cancelled else run.skipped
        calls["board"][closed] = calls["alight"][closed] = NOBODY
    return Layout(pattern.line, pattern.timezone, pattern.access, calls.tobytes())


def _new_layout(base: Timetable, run: LiveRun) -> Layout:
    assert run.new
    stops = run.new.stops
    closed = ~base.spots.served[base.stops.spot[stops]]  # no walk leads to a spot that the timetable does not serve
    calls = call_records(base.stops.berth[stops], base.stops.wheelchair[stops], closed, closed)
    return Layout(run.new.line, base.lines.timezone.item(run.new.line), EVERYBODY, calls)


def _links(base: Timetable, runs: list[LiveRun]) -> np.ndarray:
    """The timetable's links, and copies of them for the live runs that stand for either end."""
    network, stands_for = base.forward, defaultdict(list)
    for index, run in enumerate(runs):
        if not (run.new or run.cancelled):
            stands_for[run.like].append(len(base.runs) + index)
    junctions = network.junctions[network.links["junction"]]
    first_call = network.patterns["first_call"][base.runs["pattern"]]
    links = records(
        SOURCE_LINK,
        **{name: network.links[name] for name in ("run", "to_run", "service", "next_day")},
        seated=junctions["seated"],
        position=junctions["call"] - first_call[network.links["run"]],
        to_position=junctions["to_call"] - first_call[network.links["to_run"]],
    )
    touched = np.flatnonzero(np.isin(links["run"], list(stands_for)) | np.isin(links["to_run"], list(stands_for)))
    copies = [
        (index, *pair)
        for index, ends in zip(touched.tolist(), links[["run", "to_run"]][touched].tolist(), strict=True)
        for pair in product(*([end, *stands_for.get(end, ())] for end in ends))
        if pair != ends
    ]
    source, *ends = np.array(copies, np.int64).reshape(-1, 3).T
    copied = links[source]
    copied["run"], copied["to_run"] = ends
    return np.concatenate([links, copied])
