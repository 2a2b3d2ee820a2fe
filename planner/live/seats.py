"""Carrying seated riders on when their vehicle is too late for its next trip.

Others still see that trip as timetabled. So it gets a late twin, which nobody can board, and the seat leads into that.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from planner.base.columns import Lists
from planner.base.days import DAY_SECONDS
from planner.live.finder import Finder
from planner.live.links import keeps_first_call, keeps_last_call
from planner.live.runs import LiveRun, RunDay, as_timetabled


def carried_runs(finder: Finder, live: Mapping[RunDay, LiveRun | None], links: np.ndarray) -> list[LiveRun]:
    """`live` have their times settled, and `links` are the timetable's."""
    seats, twins = _Seats(finder, links), dict[tuple[RunDay, int], LiveRun]()
    late = [run for run in live.values() if run and not run.cancelled and seats.is_late(run)]
    waiting = [(run, seats.arrival(run) + DAY_SECONDS) for run in late]
    while waiting:
        run, horizon = waiting.pop()  # a chain of trips with no slack may go round for ever
        arrives = seats.arrival(run)
        if arrives > horizon or not seats.is_late(run) or not keeps_last_call(finder.timetable, run):
            continue
        for key in seats.onward(run):
            if key not in live and seats.departure(*key) >= arrives:
                continue
            onward = live[key] if key in live else as_timetabled(finder.timetable, *key)
            if onward is None or not _may_be_held(onward):
                continue
            leaves = arrives - finder.day_start(onward.day, onward.line)
            if (onward.times if key in live else onward.scheduled)[1] >= leaves:
                continue
            if (key, leaves) not in twins:
                twins[key, leaves] = _twin(onward, leaves)
                waiting.append((twins[key, leaves], horizon))
            twins[key, leaves].carriers.append(run)
    return list(twins.values())


def _may_be_held(run: LiveRun) -> bool:
    """Not if its own update says when it leaves: then it goes without the late vehicle."""
    has_own_departure = any(delay is not None for delay in (run.delay, run.delays.get(0), run.delays.get(1)))
    return not (run.cancelled or has_own_departure) and keeps_first_call(run)


def _twin(run: LiveRun, leaves: int) -> LiveRun:
    times = (run.scheduled + leaves - run.scheduled[1]).astype(np.int32)
    if len(run.times):
        times = np.where(run.predicted, np.maximum(times, run.times), times)
    return replace(run, times=np.maximum.accumulate(times), predicted=np.ones(len(times), bool), carriers=[])


class _Seats:
    def __init__(self, finder: Finder, links: np.ndarray) -> None:
        seats = links[links["seated"]][["run", "to_run", "service", "next_day"]]
        self._finder, self._from = finder, Lists.of(seats["run"], seats, len(finder.timetable.runs))

    def onward(self, run: LiveRun) -> list[RunDay]:
        """The runs into which its riders may stay seated, by the timetable."""
        finder, found = self._finder, []
        arrives = finder.day_start(run.day, run.line) + finder.ends.item(run.replaces)
        for _, to_run, service, next_day in self._from[run.replaces].tolist():
            day = run.day + next_day
            is_due = finder.is_running(run.day, service) and finder.runs_on(to_run, day)
            if is_due and self.departure(to_run, day) >= arrives:
                found.append((to_run, day))
        return found

    def is_late(self, run: LiveRun) -> bool:
        """For a seat, which few runs have."""
        return len(self._from[run.replaces]) > 0 and run.times.item(-2) > self._finder.ends.item(run.replaces)

    def arrival(self, run: LiveRun) -> int:
        """The instant at which it ends."""
        return self._finder.day_start(run.day, run.line) + run.times.item(-2)

    def departure(self, run: int, day: int) -> int:
        timetable = self._finder.timetable
        line = timetable.trips.line.item(timetable.runs["trip"].item(run))
        return self._finder.day_start(day, line) + self._finder.starts.item(run)
