"""Travel times between many places, a batch of them at a time.

A sweep starts from its *sources* and ends at its *targets*. With `arrive_by` the sources are the destinations.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from planner.analysis.breakdown import broken_down
from planner.analysis.sweeper import Sweeper, nearest_rank, window_delays
from planner.base.arrays import offsets
from planner.base.effort import Effort
from planner.options import Options
from planner.places.gazetteer import End, Gazetteer
from planner.streets.locations import Locations
from planner.timetable.direction import Direction, asked_direction
from planner.timetable.tables import Timetable


@dataclass
class Question:
    """All that a worker needs, beside the timetable."""

    targets: list[End]
    instants: dict[str, int]  # that was asked, by the source's time zone
    options: Options
    window: int | None  # minutes
    percentiles: list[int]  # the median first
    breakdown: bool = False
    # What a worker makes of a batch's block and the index of its first source, so that less is sent back.
    summarise: Callable[[np.ndarray, int], Any] | None = None

    @property
    def direction(self) -> Direction:
        return asked_direction(self.options)


@dataclass
class Batch:
    """Not a tuple or a list, which Dask would search for tasks."""

    first: int
    sources: list[End]


class Matrix:
    def __init__(self, timetable: Timetable, question: Question) -> None:
        self.effort, self._question, self._gazetteer = Effort(), question, Gazetteer(timetable)
        self._delays = window_delays(question.window)
        last_starts = [question.direction.instant(self._delays.item(-1), each) for each in question.instants.values()]
        instants = [*question.instants.values(), *last_starts]
        self._sweeper = Sweeper(timetable, self._gazetteer, instants, question.options, self.effort, counted=False)
        self._last_walks = self._sweeper.last_walks(question.targets)
        self._targets, self._first_of_target = _locations(question.targets)
        self._targets = self._sweeper.walker.terrain.joined(self._targets)

    def block(self, batch: Batch) -> Any:
        """Seconds or NEVER, as [source, target, column]: the percentiles, and then any breakdown. Or their summary."""
        question, sweeper, sources = self._question, self._sweeper, batch.sources
        instants = [question.instants[source.place.timezone] for source in sources]
        times = np.array([sweeper.time(instant) for instant in instants])
        seconds = sweeper.travel(sweeper.first_walks(sources), times, self._delays, self._last_walks).seconds
        seconds = seconds.transpose(1, 0, 2)
        ranks = [nearest_rank(percentile, len(self._delays)) for percentile in question.percentiles]
        riding = np.sort(seconds, axis=2)[:, :, ranks] if len(self._delays) > 1 else seconds[:, :, ranks]
        block = np.minimum(riding, self._on_foot(sources, riding.max(axis=2))[:, :, None])
        if question.breakdown:
            median_delays = self._delays[np.argsort(seconds, axis=2, kind="stable")[:, :, ranks[0]]]
            parts = [
                broken_down(self._gazetteer, question.options, self.effort, question.targets, *row)
                for row in zip(sources, instants, median_delays, block[:, :, 0], strict=True)
            ]
            block = np.concatenate([block, np.stack(parts)], axis=2)
        return question.summarise(block, batch.first) if question.summarise else block

    def _on_foot(self, sources: list[End], by_vehicle: np.ndarray) -> np.ndarray:
        """Where it is no slower."""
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
    """Those of all the ends, and where each end's start."""
    locations = Locations.of([location for end in ends for location in end.locations])
    return locations, offsets([len(end.locations) for end in ends])


def in_order(submit: Callable[[Batch], Any], batches: Iterable[Batch], ahead: int) -> Iterator[Any]:
    """The results of futures, with only a few under way, so that memory stays bounded."""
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
