"""Carrying a late vehicle's delay into its next trips, as far as its layovers cannot absorb it.

Another vehicle may stand in for the late one, so a rider who boards a next trip must be there by its timetabled time.
A rider who stays seated leaves late. Both arrive late. So such a trip becomes two runs with the same arrivals: one to
board, which keeps its departures, and one for seated riders only.
"""

import heapq
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from planner.base.arrays import NONE, Lists
from planner.base.clock import DAY_SECONDS
from planner.timetable.live.finder import RunFinder
from planner.timetable.live.layouts import keeps_first_call, keeps_last_call
from planner.timetable.live.runs import LiveRun, RunDay, as_timetabled


class _Late(NamedTuple):
    """A vehicle that is late for a run. These sort by departure, so a vehicle's runs are handled in their order."""

    departure: int  # the instant at which the run leaves, by the timetable
    slack: int  # seconds from the vehicle's arrival to that departure: below 0, so the latest vehicle sorts first
    run: RunDay
    horizon: int  # when to stop following the vehicle, since trips with no layover may go round for ever


def carry_delays(finder: RunFinder, live: dict[RunDay, LiveRun | None], links: np.ndarray) -> list[LiveRun]:
    """Gives the next trips their late arrivals in `live`, and returns their runs for seated riders.

    The runs of `live` have their times settled, and `links` are the timetable's.
    """
    vehicles, for_seated = _Vehicles(finder, links), dict[RunDay, LiveRun]()
    waiting = [late for run in live.values() if run and not run.cancelled for late in vehicles.late_for(run)]
    heapq.heapify(waiting)
    while waiting:
        late = heapq.heappop(waiting)
        if late.run in for_seated:  # where two vehicles are coupled, the later one has set the time
            continue
        run = live[late.run] if late.run in live else _on_time(finder, late.run)
        if run is None or run.cancelled or not keeps_first_call(run):
            continue
        expected = _expected_times(run, leaves=late.departure - late.slack - finder.day_start(run.day, run.line))
        if expected is None:
            continue
        predicted = run.predicted | (expected != run.times)
        for_seated[late.run] = replace(run, times=expected, predicted=predicted, seated_only=True)
        to_board = expected.copy()
        to_board[1::2] = run.times[1::2]
        live[late.run] = replace(run, times=to_board, predicted=predicted, expected=expected)
        for onward in vehicles.late_for(for_seated[late.run], late.horizon):
            heapq.heappush(waiting, onward)
    return list(for_seated.values())


def _on_time(finder: RunFinder, key: RunDay) -> LiveRun:
    run = as_timetabled(finder.timetable, *key)
    return replace(run, times=run.scheduled.astype(np.int32), predicted=np.zeros(len(run.scheduled), bool))


def _expected_times(run: LiveRun, leaves: int) -> np.ndarray | None:
    """The run's times if its vehicle cannot leave before `leaves`. The delay lasts until the run's first prediction.

    None if that changes nothing, or if the prediction shows that another vehicle has taken the run.
    """
    stated = [event for event, delay in run.delays.items() if delay is not None]
    first_stated = min(stated, default=len(run.times))
    if run.delay is not None or first_stated < 2 or run.times[1] >= leaves:
        return None
    carried = run.scheduled[:first_stated] + leaves - run.scheduled[1]
    if stated:
        if run.times[first_stated] < leaves:
            return None
        carried = np.minimum(carried, run.times[first_stated])
    expected = run.times.copy()
    expected[:first_stated] = np.maximum(expected[:first_stated], carried)
    return expected


class _Vehicles:
    """The runs that each vehicle makes next: the next of its block, and those into which riders stay seated."""

    def __init__(self, finder: RunFinder, links: np.ndarray) -> None:
        seats = links[links["seated"]][["run", "to_run", "service", "next_day"]]
        self._finder, self._seats = finder, Lists.of(seats["run"], seats, len(finder.timetable.runs))

    def late_for(self, run: LiveRun, horizon: int | None = None) -> list[_Late]:
        """The vehicle's next runs that are timetabled to leave before `run` arrives."""
        finder = self._finder
        if run.times.item(-2) <= finder.ends.item(run.replaces) or not keeps_last_call(finder.timetable, run):
            return []
        day_start = finder.day_start(run.day, run.line)
        timetabled, arrival = day_start + finder.ends.item(run.replaces), day_start + run.times.item(-2)
        horizon = arrival + DAY_SECONDS if horizon is None else horizon
        found = []
        for to_run, day in {*self._seated_into(run), *self._next_in_block(run)}:
            departure = finder.day_start(day, run.line) + finder.starts.item(to_run)
            if timetabled <= departure < arrival <= horizon:
                found.append(_Late(departure, departure - arrival, (to_run, day), horizon))
        return found

    def _seated_into(self, run: LiveRun) -> list[RunDay]:
        return [
            (to_run, run.day + next_day)
            for _, to_run, service, next_day in self._seats[run.replaces].tolist()
            if self._finder.is_running(run.day, service) and self._finder.runs_on(to_run, run.day + next_day)
        ]

    def _next_in_block(self, run: LiveRun) -> list[RunDay]:
        """The block's next run that day, if it should leave before `run` arrives, as a list of one or none."""
        finder = self._finder
        following = finder.next_in_block.item(run.replaces)
        while following != NONE and finder.starts.item(following) < run.times.item(-2):
            if finder.runs_on(following, run.day):
                return [(following, run.day)]
            following = finder.next_in_block.item(following)
        return []
