"""Travel times between many origins and destinations, a batch of origins at a time."""

import threading
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from planner.analysis.sweeper import Sweeper, walks_of
from planner.base.arrays import offsets
from planner.base.effort import Effort
from planner.base.geo import haversine
from planner.journeys.results import Stop
from planner.kernels.network import NEVER
from planner.kernels.rounds import Walks
from planner.options import Options
from planner.places.gazetteer import End
from planner.timetable.directory import Directory
from planner.timetable.tables import Timetable
from planner.walking.walker import walk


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
        self.effort = Effort()
        self._directory, self._question, options = Directory(timetable), question, question.options
        self._minutes = [60 * minute for minute in reversed(range(question.window))]
        instants = [instant + later for instant in question.instants.values() for later in (0, self._minutes[0])]
        self._sweeper, self._own = (
            Sweeper(timetable, instants, options, counted=False, effort=self.effort),
            threading.local(),
        )
        walks = [walks_of(self._directory, end, options) for end in question.destinations]
        self._exits = Walks(np.concatenate(walks, dtype=walks[0].dtype), offsets(list(map(len, walks))))
        self._spots = [(index, spot) for index, end in enumerate(question.destinations) for spot in end.spots]
        self._lat, self._lon = np.array([(spot.lat, spot.lon) for _, spot in self._spots], float).T.copy()

    def rows(self, origins: list[End]) -> np.ndarray:
        """Seconds or NEVER, as [origin, destination, percentile]."""
        if not hasattr(self._own, "rounds"):
            self._own.rounds = self._sweeper.rounds()
        return np.stack([self._row(origin) for origin in origins])

    def _row(self, origin: End) -> np.ndarray:
        question, sweeper = self._question, self._sweeper
        start = sweeper.time(question.instants[origin.place.timezone])
        entries = walks_of(self._directory, origin, question.options)
        seconds, _ = sweeper.travel(self._own.rounds, entries, [start + later for later in self._minutes], self._exits)
        ranks = [max(-(-percentile * question.window // 100), 1) - 1 for percentile in question.percentiles]
        return np.minimum(np.sort(seconds, axis=0)[ranks], self._on_foot(origin)).T

    def _on_foot(self, origin: End) -> np.ndarray:
        options, seconds = self._question.options, np.full(len(self._question.destinations), NEVER, np.int32)
        for start in origin.spots:
            metres = haversine(np.float64(start.lat), np.float64(start.lon), self._lat, self._lon)
            close = np.flatnonzero(metres <= max(options.max_walk, options.max_access) + 1).tolist()
            for index, spot in [
                *(self._spots[each] for each in close),
                *self._stations.get(start.station or start.stop_id, ()),
            ]:
                if not (way := walk(start, spot, options)).far and way.seconds(options) <= self._sweeper.within:
                    seconds[index] = min(seconds[index], way.seconds(options))
        return seconds

    @cached_property
    def _stations(self) -> dict[str | None, list[tuple[int, Stop]]]:
        """The stops of one station are near at any distance, and with no position."""
        found: dict[str | None, list[tuple[int, Stop]]] = defaultdict(list)
        for index, spot in self._spots:
            if spot.stop_id:
                found[spot.station or spot.stop_id].append((index, spot))
        return found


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
