"""The Python side of the compiled search. It owns the search's memory, checks the time limit, and makes cost bounds."""

import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from operator import gt
from typing import NamedTuple

import numpy as np

from planner.base.arrays import NEVER, NONE, read_only
from planner.base.effort import Effort
from planner.base.errors import LimitError
from planner.kernels.jit import wait_for_background_compiler
from planner.kernels.transit.cost import FASTEST, USUAL, Totals, Weights
from planner.kernels.transit.cost_bounds import NO_HOPS, BoundsSearch, fill_cost_bounds, fill_hops
from planner.kernels.transit.journey import PROGRESS, Progress, Question, Workspace, find_journey
from planner.kernels.transit.labels import (
    FINISHED,
    LABEL,
    NO_COST_BOUNDS,
    ORIGIN,
    OUT_OF_MEMORY,
    PAUSED,
    UNCOUNTED,
    CostBounds,
    Label,
    Sizes,
    new_memory,
)
from planner.kernels.transit.layer_scan import fill_heuristics
from planner.kernels.transit.legs import LEG_ROW, TOTALS, LegRow, read_path
from planner.kernels.transit.network import StateSpace

FIRST_CAPACITY, MOST_LABELS = 1 << 16, 1 << 22
LABELS_FOR_A_STOP = 5
EXPANSIONS_PER_CALL = 50_000  # the kernel pauses this often, so that Python can check the time limit
_BOUNDS_MARGIN = 3600  # cost bounds cover this many seconds beyond one search's time, so that they serve the next too


class Found(NamedTuple):
    """A journey as the compiled search gives it."""

    totals: Totals
    legs: list[LegRow]  # in the order of time
    least_time: int  # the heuristic at the origin: no journey between these places takes fewer seconds


def first_pass(earliest_starts: Sequence[tuple[int, int]], limit: int) -> Question:
    """The question of the earliest arrival, for a rider who may start at any of several (time, most transfers) pairs.

    One search serves all the pairs, because a start that allows fewer transfers begins with some already counted. If
    one start allows 3 and another 1, the search's limit is 3, and the second start begins with 2.
    """
    most = max((transfers for _, transfers in earliest_starts if transfers < NEVER), default=NEVER)
    starts = [
        Label(ORIGIN, time, UNCOUNTED if transfers == NEVER else most - transfers)
        for time, transfers in earliest_starts
    ]
    return Question(np.array(starts, LABEL), limit, max_transfers=most)


class Engine:
    """Runs one search at a time in memory that it reuses. A search's labels can be read until the next search."""

    work: Workspace

    def __init__(self) -> None:
        wait_for_background_compiler()
        self.sizes = Sizes(*[0] * len(Sizes._fields))

    def search(self, ahead: StateSpace, back: StateSpace, question: Question, effort: Effort) -> Found | None:
        """`ahead` is the state space in the question's direction of time, and `back` is its mirror image."""
        self._make_room(ahead)
        status = find_journey(ahead, back, question, self.work, False, EXPANSIONS_PER_CALL)
        while status != FINISHED:
            effort.check()
            if status == OUT_OF_MEMORY:
                self._grow(ahead)
            status = find_journey(ahead, back, question, self.work, status == PAUSED, EXPANSIONS_PER_CALL)
        progress = Progress._make(self.work.progress.item(0))
        effort.add(progress.expanded)
        return self._found(ahead, progress.least_time) if progress.is_found else None

    def fill_cost_bounds(self, back: StateSpace, search: BoundsSearch) -> int:
        self._make_room(back)
        return fill_cost_bounds(back, search, self.work.back)

    def heuristics(self, space: StateSpace, boarding_points: np.ndarray) -> np.ndarray:
        """h as [via places passed, position among the boarding points]."""
        found = np.empty((len(space.through) + 1, len(boarding_points)), np.int32)
        fill_heuristics(space, self.workspace(space).back, read_only(np.ascontiguousarray(boarding_points)), found)
        return found

    def successors(self, space: StateSpace, label: Label, question: Question) -> list[Label]:
        """The successors of one label, found by a search that starts from it and pauses after one expansion."""
        question = question._replace(starts=np.array([label._replace(parent=NONE)], LABEL))
        self._make_room(space)
        while find_journey(space, space, question, self.work, False, 1) == OUT_OF_MEMORY:
            self._grow(space)
        return [each for each in map(Label._make, self.labels()[1:].tolist()) if not each.dominated]

    def read(self, space: StateSpace, path: Sequence[Label]) -> Found:
        """The journey along a path of labels from a start to the goal, in which each is a successor of the last."""
        self._make_room(space, 2 * len(path))
        labels = self.work.ahead.labels[: len(path)]
        labels[:] = path
        labels["parent"] = np.arange(len(path)) - 1
        read_path(space, self.work.ahead, len(path) - 1, self.work.totals, self.work.legs)
        return self._found(space, least_time=0)

    def workspace(self, space: StateSpace) -> Workspace:
        """The memory for a kernel that calls `find_journey` itself."""
        self._make_room(space)
        return self.work

    def labels(self) -> np.ndarray:
        """Every label that the last pass in the question's own direction made."""
        return self.work.ahead.labels[: self.work.ahead.counters["labels"].item()]

    def _found(self, space: StateSpace, least_time: int) -> Found:
        totals = Totals._make(self.work.totals.item(0))
        legs = list(map(LegRow._make, self.work.legs[: totals.legs].tolist()))
        return Found(totals, legs[::-1] if space.is_forward else legs, least_time)

    def _make_room(self, space: StateSpace, labels: int = 0) -> None:
        """A search that runs out of labels starts again, so they are ample from the first. Unused ones cost nothing."""
        ample = max(FIRST_CAPACITY, LABELS_FOR_A_STOP * space.network.boarding_point_count)
        needed = Sizes.of(space, max(labels, min(ample, MOST_LABELS)))
        # The memory is also replaced before its generation number can overflow.
        if any(map(gt, needed, self.sizes)) or self.work.ahead.counters["generation"].item() >= NEVER:
            self.sizes = sizes = Sizes._make(map(max, needed, self.sizes))
            self.work = Workspace(
                ahead=new_memory(sizes),
                back=new_memory(sizes),
                start=np.array([Label(ORIGIN, time=0, transfers=0)], LABEL),
                progress=np.zeros(1, PROGRESS),
                totals=np.zeros(1, TOTALS),
                legs=np.empty(sizes.labels, LEG_ROW),
            )

    def _grow(self, space: StateSpace) -> None:
        if self.sizes.labels >= MOST_LABELS:
            raise LimitError(f"The search needs over {self.sizes.labels:,} states. Try a smaller `within`.")
        self._make_room(space, min(4 * self.sizes.labels, MOST_LABELS))


def quick_bounds_states(space: StateSpace) -> int:
    """How many states quick cost bounds cover. Covering more would cost as much time as it saves."""
    return min(space.network.boarding_point_count // 3, 8000)


def full_bounds_expansions(space: StateSpace) -> int:
    """How many expansions of A* take as long as computing full cost bounds."""
    return 2 * space.network.boarding_point_count * (len(space.through) + 1)


class CostBoundsCache:
    """The cost bounds for the searches of one request.

    Each set of weights starts with quick bounds. It gets full bounds once its searches have taken as long as computing
    the full bounds would, so a request with only short searches never pays for them.
    """

    def __init__(self, back: StateSpace) -> None:
        self._back, self._times, self._hops, self._margin = back, range(0), NO_HOPS, _BOUNDS_MARGIN
        self._made: dict[Weights, CostBounds] = {}
        self.expanded: Counter[Weights] = Counter()

    def for_search(self, engine: Engine, weights: Weights, start: int, limit: int) -> CostBounds:
        # With a via place the heuristic is loose for every part of the journey, so even the first search is long.
        is_long = weights != FASTEST and len(self._back.through) > 0
        is_full = is_long or self.expanded[weights] > full_bounds_expansions(self._back)
        if weights == FASTEST and not is_full:
            return NO_COST_BOUNDS
        if not is_full and self.expanded.total() - self.expanded[FASTEST] > full_bounds_expansions(self._back):
            weights, is_full = USUAL, True  # the usual weights are the lowest, so their bounds hold for all others
        if start not in self._times or limit not in self._times:
            self._times, self._hops, self._made = range(start - self._margin, limit + self._margin), NO_HOPS, {}
            self._margin *= 4  # the journeys are spread over a longer time than expected, so cover more next time
        if weights not in self._made or self._made[weights].is_full != is_full:
            self._made[weights] = self._make(engine, weights, is_full)
        return self._made[weights]

    def _make(self, engine: Engine, weights: Weights, is_full: bool) -> CostBounds:
        back, start, limit = self._back, -self._times.stop, -self._times.start
        if is_full and self._hops is NO_HOPS:
            self._hops = np.full(len(back.network.calls), NEVER, np.int32)
            fill_hops(back, np.arange(len(back.network.patterns)), start, limit, self._hops)
        budget, hops = (NEVER, self._hops) if is_full else (quick_bounds_states(back), NO_HOPS)
        costs = np.full(Sizes.of(back, labels=0).slots, NEVER, np.int32)
        beyond = engine.fill_cost_bounds(back, BoundsSearch(weights, start, limit, budget, hops, costs))
        return CostBounds(costs, beyond, is_full)


_idle: list[Engine] = []
# An engine for a country holds about 100 MB, so a burst of requests must not make one each. More searches at once would
# gain little, since the Python between them runs in one thread at a time.
_MOST_ENGINES = 4
_turns = threading.BoundedSemaphore(_MOST_ENGINES)


@contextmanager
def idle_engine() -> Iterator[Engine]:
    """An engine that no other thread is using, for one search. If all are in use, this waits for one."""
    with _turns:
        try:
            engine = _idle.pop()
        except IndexError:
            engine = Engine()
        try:
            yield engine
        finally:
            _idle.append(engine)
