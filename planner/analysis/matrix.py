"""Computes a matrix of travel times, one batch of sources at a time.

A sweep starts from its *sources* and ends at its *targets*. With `arrive_by` the sources are the destinations. The
result for one batch is a *block*.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from planner.analysis.breakdown import Breakdown, Journeys
from planner.analysis.on_demand import OnDemandSweeps
from planner.analysis.street_rides import RANK_OF_SECOND, RidesToTargets, way_rank
from planner.analysis.sweeper import Sweeper, nearest_rank, plain_moves, window_delays
from planner.base.arrays import offsets
from planner.base.effort import Effort
from planner.feeds.gbfs.system import System
from planner.options import Options
from planner.places.gazetteer import End, Gazetteer
from planner.streets.walks import Locations
from planner.timetable.tables import Direction, Timetable, asked_direction


@dataclass
class MatrixQuestion:
    """All that a worker needs, beside the timetable."""

    targets: list[End]
    instants: dict[str, int]  # the asked time, in each time zone that has a source
    options: Options
    window: int | None  # minutes
    percentiles: list[int]  # the median first
    systems: Sequence[System]  # of shared vehicles, if the options ask for them
    booked_at: int | None  # when on-demand rides are booked
    breakdown: bool = False
    # Reduces a block on the worker, so that less is sent back. It also gets the index of the block's first source.
    summarise: Callable[[np.ndarray, int], Any] | None = None

    @property
    def direction(self) -> Direction:
        return asked_direction(self.options)


@dataclass
class Batch:
    """Some consecutive sources. It is a class because Dask would search a tuple or a list for tasks."""

    first: int  # the index of the first source
    sources: list[End]


class Matrix:
    """Computes the blocks of one question, on any thread or Dask worker."""

    def __init__(self, timetable: Timetable, gazetteer: Gazetteer, question: MatrixQuestion) -> None:
        self.effort, self._question, gazetteer = Effort(), question, gazetteer.under(timetable)
        self._delays = window_delays(question.window)
        last_starts = [question.direction.instant(self._delays.item(-1), each) for each in question.instants.values()]
        instants = [*question.instants.values(), *last_starts]
        self._sweeper = Sweeper(
            timetable, gazetteer, instants, question.options, question.systems, self.effort, counted=False
        )
        self._breakdown = None
        if question.breakdown:
            self._breakdown = Breakdown(
                self._sweeper, gazetteer, question.targets, question.systems, question.booked_at
            )
            self._last_walks = plain_moves(self._breakdown.last_moves)
        else:
            self._last_walks = self._sweeper.last_walks(question.targets)
        self._targets, self._first_of_target = _locations(question.targets)
        self._targets = self._sweeper.walker.terrain.joined(self._targets)
        fleets, inward = (
            self._sweeper.street_rides.fleets_all_the_way(question.options),
            not question.direction.is_forward,
        )
        self._rides_all_the_way = [RidesToTargets(fleet, self._targets, inward) for fleet in fleets]
        self._on_demand = None
        if self._sweeper.has_on_demand_rides:
            self._on_demand = OnDemandSweeps(self._sweeper, self._targets, question.booked_at)

    def block(self, batch: Batch) -> Any:
        """The batch's seconds or NEVER, as [source, target, column]. Columns are the percentiles, then any breakdown.

        If the question has `summarise`, its summary of the block is returned instead.
        """
        question, sweeper, sources = self._question, self._sweeper, batch.sources
        instants = [question.instants[source.place.timezone] for source in sources]
        times = np.array([sweeper.time(instant) for instant in instants])
        seconds = self._by_vehicle(sources, times).transpose(1, 0, 2)
        ranks = [nearest_rank(percentile, len(self._delays)) for percentile in question.percentiles]
        riding = np.sort(seconds, axis=2)[:, :, ranks] if len(self._delays) > 1 else seconds[:, :, ranks]
        all_the_way, walking = self._all_the_way(sources, riding.max(axis=2))
        block = np.minimum(riding, all_the_way[:, :, None])
        if self._breakdown:
            median_delays = self._delays[np.argsort(seconds, axis=2, kind="stable")[:, :, ranks[0]]]
            journeys = Journeys(median_delays, riding[:, :, 0], all_the_way, walking)
            block = np.concatenate([block, self._breakdown.columns(sources, instants, journeys)], axis=2)
        return question.summarise(block, batch.first) if question.summarise else block

    def _by_vehicle(self, sources: list[End], times: np.ndarray) -> np.ndarray:
        """Seconds with a ride on the timetable or on demand, as [target, source, delay]."""
        sweeper = self._sweeper
        if self._on_demand is None:
            return sweeper.travel(sweeper.first_walks(sources), times, self._delays, self._last_walks).seconds
        by_timetable, on_demand = self._on_demand.travel(sources, times, self._delays, self._last_walks)
        return np.minimum(by_timetable.seconds, np.minimum.reduceat(on_demand.seconds, self._first_of_target[:-1]))

    def _all_the_way(self, sources: list[End], by_vehicle: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The seconds on foot or by a street ride, and how many of them are on foot. Both are [source, target]."""
        seconds = self._on_foot(sources, by_vehicle)
        walking = seconds.copy() if self._rides_all_the_way else seconds
        for rides in self._rides_all_the_way:
            for row, source in enumerate(sources):
                self.effort.check()
                most_seconds = min(np.minimum(seconds[row], by_vehicle[row]).max(), self._sweeper.within)
                to_targets = np.minimum.reduceat(
                    rides.ranks(rides.near(source), most_seconds), self._first_of_target[:-1]
                )
                best = np.minimum(to_targets, way_rank(seconds[row], walking[row]))
                seconds[row], walking[row] = np.divmod(best, RANK_OF_SECOND)
        return seconds, walking

    def _on_foot(self, sources: list[End], by_vehicle: np.ndarray) -> np.ndarray:
        """Seconds of walking all the way, as [source, target]. It is looked for only where no slower than riding."""
        locations, first = _locations(sources)
        most = np.minimum(by_vehicle, self._sweeper.within)
        axes = enumerate((first, self._first_of_target))
        grouped = {axis: starts for axis, starts in axes if np.diff(starts).max() > 1}  # an end has several locations
        for axis, starts in grouped.items():
            most = most.repeat(np.diff(starts), axis)
        inward = not self._question.direction.is_forward
        seconds = self._sweeper.walker.seconds_alone(locations, self._targets, most, inward)
        for axis, starts in grouped.items():
            seconds = np.minimum.reduceat(seconds, starts[:-1], axis=axis)
        return seconds


def _locations(ends: list[End]) -> tuple[Locations, np.ndarray]:
    """The locations of all the ends, and the CSR offsets that divide them by end."""
    locations = Locations.of([location for end in ends for location in end.locations])
    return locations, offsets([len(end.locations) for end in ends])


def in_order(submit: Callable[[Batch], Any], batches: Iterable[Batch], ahead: int) -> Iterator[Any]:
    """Submit the batches and yield their results in order. Only a few are submitted ahead, which bounds memory."""
    waiting: deque[Any] = deque()
    try:
        for batch in batches:
            waiting.append(submit(batch))
            if len(waiting) > ahead:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        for future in waiting:
            future.cancel()
