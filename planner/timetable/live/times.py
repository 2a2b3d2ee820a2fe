"""From delays to times that never run backwards. All runs are worked at once, end to end."""

from itertools import chain

import numpy as np

from planner.base.arrays import offsets
from planner.timetable.live.runs import LiveRun

_FAR = 2**30


def settle_times(runs: list[LiveRun]) -> None:
    """Gives each run its `times`, and says which are `predicted` and which calls are `passed`."""
    first = offsets([len(run.scheduled) for run in runs])
    starts = first[:-1]
    scheduled = np.concatenate([run.scheduled for run in runs])
    delays, is_stated = _delays(runs, first)
    times = scheduled + np.nan_to_num(delays).astype(np.int64)
    lift = np.repeat(np.arange(len(runs)) << 32, np.diff(first))  # keeps each run's times above those before it

    # Of two stated times out of order, the later is raised. Any other time gives way to the next stated one.
    stated = np.maximum.accumulate(np.where(is_stated, times, -_FAR) + lift)
    ceiling = np.minimum.accumulate(np.where(is_stated, stated, lift + _FAR)[::-1])[::-1] - lift
    gave_way = times > ceiling
    times = np.where(is_stated, ceiling, np.minimum(times, ceiling))
    # A skipped call holds nothing up.
    skipped = [start + 2 * at for start, run in zip(starts.tolist(), runs, strict=True) for at in run.skipped if at]
    times[skipped] = times[[event + 1 for event in skipped]] = -_FAR
    times = (np.maximum.accumulate(times + lift) - lift).astype(np.int32)

    predicted = ~np.isnan(delays) | (times != scheduled)
    for run, start, end in zip(runs, starts.tolist(), first[1:].tolist(), strict=True):
        run.times, run.predicted = times[start:end], predicted[start:end]
    for index in np.flatnonzero(np.logical_or.reduceat(gave_way, starts)).tolist():
        runs[index].passed = _passed(runs[index], gave_way[first[index] : first[index + 1]])


def _delays(runs: list[LiveRun], first: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Per event: its delay, or NaN for no prediction; and whether that is stated for it, and not carried on to it."""
    starts, counts = first[:-1], [len(run.delays) for run in runs]
    given = np.repeat(starts, counts) + np.fromiter(chain.from_iterable(run.delays for run in runs), np.int64)
    delays, is_stated, latest = np.full(first[-1], np.nan), np.zeros(first[-1], bool), np.zeros(first[-1], np.int64)
    delays[starts] = np.array([run.delay for run in runs], float)
    delays[given] = np.array(list(chain.from_iterable(run.delays.values() for run in runs)), float)
    is_stated[given] = ~np.isnan(delays[given])
    latest[given], latest[starts] = given, starts
    return delays[np.maximum.accumulate(latest)], is_stated


def _passed(run: LiveRun, gave_way: np.ndarray) -> tuple[int, ...]:
    """Feeds leave out the calls behind a vehicle. Where the timetable has those still to come, it has gone."""
    if run.reported < run.times[1]:
        return ()
    first_stated = min(event for event, delay in run.delays.items() if delay is not None)
    return tuple(np.flatnonzero(gave_way[1:first_stated:2]).tolist())
