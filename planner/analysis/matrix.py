"""Travel times between many origins and destinations, a batch of origins at a time."""

import math
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from planner.analysis.sweeper import Sweeper
from planner.base.arrays import offsets
from planner.base.effort import Effort
from planner.options import Options
from planner.places.gazetteer import End
from planner.timetable.directory import Directory
from planner.timetable.tables import Timetable
from planner.walking.locations import Locations


@dataclass
class Question:
    """All that a worker needs, beside the timetable."""

    destinations: list[End]
    instants: dict[str, int]  # that was asked, by the origin's time zone
    options: Options
    window: int  # minutes
    percentiles: list[int]


class Matrix:
    def __init__(self, timetable: Timetable, question: Question) -> None:
        self.effort, self._question, self._own = Effort(), question, threading.local()
        self._delays = [60 * minute for minute in reversed(range(question.window))]
        instants = [instant + delay for instant in question.instants.values() for delay in (0, self._delays[0])]
        self._sweeper = Sweeper(
            timetable, Directory(timetable), instants, question.options, counted=False, effort=self.effort
        )
        self._last_walks = self._sweeper.last_walks(question.destinations)
        locations = Locations.of([location for end in question.destinations for location in end.locations])
        self._locations = self._sweeper.walker.terrain.joined(locations)
        self._first_location = offsets([len(end.locations) for end in question.destinations])[:-1]

    def rows(self, origins: list[End]) -> np.ndarray:
        """Seconds or NEVER, as [origin, destination, percentile]."""
        if not hasattr(self._own, "rounds"):
            self._own.rounds = self._sweeper.rounds()
        return np.stack([self._row(origin) for origin in origins])

    def _row(self, origin: End) -> np.ndarray:
        question, sweeper = self._question, self._sweeper
        start = sweeper.time(question.instants[origin.place.timezone])
        starts = [start + delay for delay in self._delays]
        seconds, _ = sweeper.travel(self._own.rounds, sweeper.first_walks(origin), starts, self._last_walks)
        ranks = [max(math.ceil(percentile * question.window / 100), 1) - 1 for percentile in question.percentiles]
        return np.minimum(np.sort(seconds, axis=0)[ranks], self._on_foot(origin)).T

    def _on_foot(self, origin: End) -> np.ndarray:
        seconds = self._sweeper.walker.seconds_alone(origin.locations, self._locations, self._sweeper.within)
        return np.minimum.reduceat(seconds, self._first_location)


def in_order(submit: Callable[[Any], Any], batches: Iterable[Any], ahead: int) -> Iterator[Any]:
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
