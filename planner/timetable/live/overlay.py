"""A timetable with live runs. They are extra patterns, and the runs that they replace lose that day of service.

The timetable's own times are shared, not copied, and nothing in it is changed.
"""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from planner.base.arrays import NONE, concatenated, offsets, ranges, records
from planner.base.clock import DAY_SECONDS
from planner.kernels.transit.network import CALL
from planner.timetable.live.bounds import LiveOnlyStops, live_hops, with_repaired_bounds
from planner.timetable.live.finder import RunFinder
from planner.timetable.live.layouts import Layouts, MoreServices, live_links, with_live_trips, with_run_service
from planner.timetable.live.next_trips import carry_delays
from planner.timetable.live.runs import LiveRun, RunDay, settle_times
from planner.timetable.live.updates import Updates
from planner.timetable.networks import SOURCE_RUN, build_patterns, extended, source_links
from planner.timetable.tables import LIVE_RUN, RUN, SCHEDULED_CALL, Timetable


def overlay(finder: RunFinder, updates: Updates, live_only_stops: LiveOnlyStops) -> Timetable:
    base, runs = finder.timetable, updates.runs()
    if not runs and not updates.timetabled:
        return base
    services = MoreServices(base.calendar)
    if not runs:
        run_service = _without_days(base, updates.timetabled, services)
        return with_run_service(base._replace(calendar=services.calendar()), run_service)
    links = source_links(base.forward)
    settle_times(runs)
    for_seated = carry_delays(finder, updates.timetabled, links)
    runs, run_service = updates.runs() + for_seated, _without_days(base, updates.timetabled, services)
    timetable, trips = with_live_trips(base, runs)
    timetable = live_only_stops.with_service_at(timetable, _stops_of(timetable, trips))

    layouts, first = Layouts(timetable), offsets([len(run.calls) for run in runs])
    source = records(SOURCE_RUN, first=first[:-1], calls=np.diff(first), trip=trips)
    source["layout"] = [layouts.number(run, trip) for run, trip in zip(runs, trips, strict=True)]
    day_service = {day: services.on_day(day) for day in {run.day for run in runs}}
    source["service"] = [day_service[run.day] for run in runs]
    times, scheduled = np.concatenate([run.times for run in runs]), _scheduled_calls(runs, first)
    distinct, listed = zip(*layouts.numbers, strict=True)
    built = build_patterns(source, list(distinct), times[::2].copy(), times[1::2].copy(), services.any_service)

    runs = [runs[index] for index in first.searchsorted(built.runs["first"]).tolist()]
    links = live_links(base, links, runs)
    forward, backward = extended(base.forward, base.backward, run_service, built, links)
    added = records(RUN, trip=built.runs["trip"], pattern=built.runs["pattern"] + len(base.forward.patterns))
    pattern_layouts = built.runs["layout"][built.patterns["first_run"]].tolist()
    return timetable._replace(
        calendar=services.calendar()._replace(overhang=max(base.calendar.overhang, int(times.max()) // DAY_SECONDS)),
        runs=concatenated([base.runs, added], RUN),
        forward=forward,
        backward=backward,
        walks=with_repaired_bounds(
            timetable.walks, timetable.stop_groups, live_hops(forward, built, timetable.stop_groups)
        ),
        live=timetable.live._replace(
            runs=_run_records(runs, built.runs["first"]),
            scheduled=scheduled,
            listed=np.frombuffer(b"".join(listed[number] for number in pattern_layouts), CALL),
        ),
    )


def _without_days(base: Timetable, replaced: Iterable[RunDay], services: MoreServices) -> np.ndarray:
    """Each timetabled run's service, less the days on which live data replaces or deletes the run."""
    lost, run_service = defaultdict(list), base.forward.run_service.copy()
    for run, day in replaced:
        lost[run].append((day, day + 1))
    for run, spans in lost.items():
        run_service[run] = services.outside(run_service.item(run), spans)
    return run_service


def _stops_of(timetable: Timetable, trips: list[int]) -> np.ndarray:
    calls, stop_patterns = timetable.stop_patterns.calls, np.unique(timetable.trips.stop_pattern[trips])
    return np.unique(calls.items["stop"][ranges(calls.first[stop_patterns], np.diff(calls.first)[stop_patterns])])


def _scheduled_calls(runs: list[LiveRun], first: np.ndarray) -> np.ndarray:
    times, predicted = np.concatenate([run.scheduled for run in runs]), np.concatenate([run.predicted for run in runs])
    calls = records(SCHEDULED_CALL, arrival=times[::2], departure=times[1::2], moved_from=NONE)
    expected = np.concatenate([run.times if run.expected is None else run.expected for run in runs])
    calls["expected_departure"] = expected[1::2]
    calls["predicted"] = predicted[::2] | predicted[1::2]
    for run, start in zip(runs, first.tolist(), strict=False):
        for name, position in run.edits:
            if name == "stop":
                calls["moved_from"][start + position] = run.calls["stop"][position]
    return calls


def _run_records(runs: list[LiveRun], first: np.ndarray) -> np.ndarray:
    return records(
        LIVE_RUN,
        first=first,
        start=[run.start for run in runs],
        cancelled=[run.cancelled for run in runs],
        added=[run.added for run in runs],
        seated_only=[run.seated_only for run in runs],
    )
