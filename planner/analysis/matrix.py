"""Computes a matrix of travel times, one batch of sources at a time.

A sweep starts from its *sources* and ends at its *targets*. With `arrive_by` the sources are the destinations. The
result for one batch is a *block*. A *breakdown* splits a travel time into walking, waiting and riding.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from planner.analysis.on_demand import OnDemandSweeps
from planner.analysis.street_rides import RidesToTargets
from planner.analysis.sweeper import Sweeper, nearest_rank, window_delays
from planner.base.arrays import NEVER, offsets
from planner.base.effort import Effort
from planner.feeds.gbfs.system import System
from planner.kernels.transit.engine import first_pass, idle_engine
from planner.kernels.transit.journey import TIE_BREAK_PASS
from planner.kernels.transit.labels import ReverseBounds
from planner.options import Options
from planner.places.gazetteer import End, Gazetteer
from planner.routing.access import EndWalks
from planner.routing.plan import OnFoot, Plan, preferred
from planner.routing.request import Request
from planner.routing.router import Router
from planner.routing.street_rides import StreetRides
from planner.streets.walks import Locations
from planner.timetable.tables import Direction, Timetable, asked_direction

BREAKDOWN_COLUMNS = ("walk_time", "wait_time", "ride_time", "transfers")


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

    def __init__(self, timetable: Timetable, question: MatrixQuestion) -> None:
        self.effort, self._question, self._gazetteer = Effort(), question, Gazetteer(timetable)
        self._delays = window_delays(question.window)
        last_starts = [question.direction.instant(self._delays.item(-1), each) for each in question.instants.values()]
        instants = [*question.instants.values(), *last_starts]
        self._sweeper = Sweeper(
            timetable, self._gazetteer, instants, question.options, question.systems, self.effort, counted=False
        )
        self._last_walks = self._sweeper.last_walks(question.targets)
        self._targets, self._first_of_target = _locations(question.targets)
        self._targets = self._sweeper.walker.terrain.joined(self._targets)
        fleets, inward = (
            self._sweeper.street_rides.fleets_all_the_way(question.options),
            not question.direction.is_forward,
        )
        self._rides_all_the_way = [RidesToTargets(fleet, self._targets, inward) for fleet in fleets]
        self._on_demand = None
        if timetable.on_demand.exists and question.options.allows_on_demand:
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
        block = np.minimum(riding, self._on_foot(sources, riding.max(axis=2))[:, :, None])
        for rides in self._rides_all_the_way:
            for source, row in zip(sources, block, strict=True):
                self.effort.check()
                to_locations = rides.seconds(rides.near(source), min(row.max(), sweeper.within))
                row[:] = np.minimum(row, np.minimum.reduceat(to_locations, self._first_of_target[:-1])[:, None])
        if question.breakdown:
            median_delays = self._delays[np.argsort(seconds, axis=2, kind="stable")[:, :, ranks[0]]]
            parts = [
                _breakdowns(self._gazetteer, question, self.effort, *row)
                for row in zip(sources, instants, median_delays, block[:, :, 0], strict=True)
            ]
            block = np.concatenate([block, np.stack(parts)], axis=2)
        return question.summarise(block, batch.first) if question.summarise else block

    def _by_vehicle(self, sources: list[End], times: np.ndarray) -> np.ndarray:
        """Seconds with a ride on the timetable or on demand, as [target, source, delay]."""
        sweeper = self._sweeper
        if self._on_demand is None:
            return sweeper.travel(sweeper.first_walks(sources), times, self._delays, self._last_walks).seconds
        by_timetable, on_demand = self._on_demand.travel(sources, times, self._delays, self._last_walks)
        return np.minimum(by_timetable.seconds, np.minimum.reduceat(on_demand.seconds, self._first_of_target[:-1]))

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


def _breakdowns(
    gazetteer: Gazetteer,
    question: MatrixQuestion,
    effort: Effort,
    source: End,
    instant: int,
    delays: np.ndarray,
    seconds: np.ndarray,
) -> np.ndarray:
    """A row of BREAKDOWN_COLUMNS for each target, given the rider's delay in setting out and the travel `seconds`.

    The sweep keeps no paths, so A* finds each journey again. It is the same journey that `route` gives.
    """
    options, targets, direction = question.options, question.targets, question.direction
    rows = np.full((len(targets), len(BREAKDOWN_COLUMNS)), NEVER, np.int32)
    walks, street_rides = (
        EndWalks(gazetteer, options, effort),
        StreetRides(gazetteer, options, question.systems, instant),
    )
    with idle_engine() as engine:
        for delay in np.unique(delays[seconds < NEVER]).tolist():
            chosen = np.flatnonzero((delays == delay) & (seconds < NEVER)).tolist()
            request = Request(source, source, direction.instant(delay, instant), direction, options)
            request = request._replace(booked_at=question.booked_at)
            router = Router(gazetteer.timetable, gazetteer, request, effort, walks, street_rides)
            # One first pass with no goal gives the reverse bounds for the later passes of every target.
            everywhere = router.ahead._replace(exits=router.ahead.exits[:0], has_goal=False)
            limit = int(seconds[chosen].max())
            engine.search(everywhere, router.back, first_pass([(0, request.max_transfers)], limit), effort)
            for index in chosen:
                origin, destination = direction.ordered([source, targets[index]])
                to_target = router.for_request(request._replace(origin=origin, destination=destination))
                rows[index] = _breakdown(
                    _fastest(to_target, seconds.item(index), engine.as_reverse_bounds()), seconds.item(index)
                )
    return rows


def _fastest(router: Router, seconds: int, reverse_bounds: ReverseBounds) -> Plan:
    question = first_pass([(0, router.request.max_transfers)], seconds)
    ride = router.search(question._replace(reverse_bounds=reverse_bounds, last_pass=TIE_BREAK_PASS), start=0)
    return router.plan(
        preferred(filter(None, [ride, router.on_demand_alone(), router.all_the_way and router.all_the_way.summary]))
    )


def _breakdown(plan: Plan, seconds: int) -> tuple[int, int, int, int]:
    """The journey's row of BREAKDOWN_COLUMNS. A street ride counts as riding."""
    walking = sum(leg.arrival - leg.departure for leg in plan.legs if isinstance(leg, OnFoot))
    riding = sum(leg.arrival - leg.departure for leg in plan.legs if not isinstance(leg, OnFoot))
    return walking, seconds - walking - riding, riding, plan.summary.transfers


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
