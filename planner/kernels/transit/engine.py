"""Runs the compiled search from Python: it keeps the search's memory between questions, and makes its outlooks."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from operator import gt
from typing import NamedTuple

import numpy as np

from planner.base.arrays import NEVER, NONE
from planner.base.effort import Effort
from planner.base.errors import LimitError
from planner.kernels.aside import finish_compiling
from planner.kernels.transit.cost import FASTEST, USUAL, Totals, Weights
from planner.kernels.transit.cost_bounds import LookBack, fill_hops, look_back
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
    ReverseBounds,
    Sizes,
    new_memory,
)
from planner.kernels.transit.legs import LEG_ROW, TOTALS, LegRow, read_path
from planner.kernels.transit.network import StateSpace
from planner.kernels.transit.rides import OTHER_RUN, RideWindow, fill_other_runs

FIRST_CAPACITY, MOST_LABELS = 1 << 16, 1 << 23
STRIDE = 50_000  # expansions between looks at the clock
_OUTLOOK_MARGIN = 3600  # seconds by which an outlook holds beyond its own search, so that it serves the next ones too
_NO_HOPS = np.empty(0, np.int32)


class Found(NamedTuple):
    """A journey as the compiled search gives it."""

    totals: Totals
    legs: list[LegRow]  # in the order of time
    least_time: int  # that any journey between its places takes, by the heuristic


def first_pass(earliest_starts: Sequence[tuple[int, int]], limit: int) -> Question:
    """For the earliest end. Each start is a time and the most transfers, which are counted only if they are limited."""
    most = max((transfers for _, transfers in earliest_starts if transfers < NEVER), default=NEVER)
    starts = [
        Label(ORIGIN, time, UNCOUNTED if transfers == NEVER else most - transfers)
        for time, transfers in earliest_starts
    ]
    return Question(np.array(starts, LABEL), limit, max_transfers=most)


class Engine:
    """The memory of one search. It holds that search's labels until the next."""

    work: Workspace

    def __init__(self) -> None:
        finish_compiling()
        self.sizes = Sizes(*[0] * len(Sizes._fields))

    def search(self, ahead: StateSpace, back: StateSpace, question: Question, effort: Effort) -> Found | None:
        self._make_room(ahead, FIRST_CAPACITY)
        status = find_journey(ahead, back, question, self.work, False, STRIDE)
        while status != FINISHED:
            effort.check()
            if status == OUT_OF_MEMORY:
                self._grow(ahead)
            status = find_journey(ahead, back, question, self.work, status == PAUSED, STRIDE)
        progress = Progress._make(self.work.progress.item(0))
        effort.add(progress.expanded)
        return self._found(ahead, progress.least_time) if progress.is_found else None

    def look_back(self, back: StateSpace, look: LookBack) -> int:
        self._make_room(back, FIRST_CAPACITY)
        return look_back(back, look, self.work.back)

    def successors(self, space: StateSpace, label: Label, question: Question) -> list[Label]:
        """What one expansion makes."""
        question = question._replace(starts=np.array([label._replace(parent=NONE)], LABEL))
        self._make_room(space, FIRST_CAPACITY)
        while find_journey(space, space, question, self.work, False, 1) == OUT_OF_MEMORY:
            self._grow(space)
        return [each for each in map(Label._make, self.labels()[1:].tolist()) if not each.beaten]

    def read(self, space: StateSpace, path: Sequence[Label]) -> Found:
        """The journey along labels that `successors` gave, from a start to the goal."""
        self._make_room(space, max(FIRST_CAPACITY, 2 * len(path)))
        labels = self.work.ahead.labels[: len(path)]
        labels[:] = path
        labels["parent"] = np.arange(len(path)) - 1
        read_path(space, self.work.ahead, len(path) - 1, self.work.totals, self.work.legs)
        return self._found(space, least_time=0)

    def as_reverse_bounds(self) -> ReverseBounds:
        memory = self.work.ahead
        return ReverseBounds(memory.labels, memory.slots, memory.counters["generation"].item(), NEVER)

    def labels(self) -> np.ndarray:
        """The labels of the last pass ahead."""
        return self.work.ahead.labels[: self.work.ahead.counters["labels"].item()]

    def _found(self, space: StateSpace, least_time: int) -> Found:
        totals = Totals._make(self.work.totals.item(0))
        legs = list(map(LegRow._make, self.work.legs[: totals.legs].tolist()))
        return Found(totals, legs[::-1] if space.is_forward else legs, least_time)

    def _make_room(self, space: StateSpace, labels: int) -> None:
        needed = Sizes.of(space, labels)
        # A new memory also starts its generations again, before they can wrap round.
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
        if 4 * self.sizes.labels > MOST_LABELS:
            raise LimitError(f"The search needs over {self.sizes.labels:,} states. Try a smaller `within`.")
        self._make_room(space, 4 * self.sizes.labels)


def quick_size(space: StateSpace) -> int:
    """In states. More would cost as much as they save."""
    return min(space.network.boarding_point_count // 3, 8000)


def full_price(space: StateSpace) -> int:
    """How many expansions of A* take as long as making a full outlook."""
    return 2 * space.network.boarding_point_count * (len(space.through) + 1)


class CostBoundsCache:
    """The outlooks of one request. Each set of weights gets a quick one, until a full one would have paid."""

    def __init__(self, back: StateSpace) -> None:
        self._back, self._times, self._hops, self._margin = back, range(0), _NO_HOPS, _OUTLOOK_MARGIN
        self._made: dict[Weights, CostBounds] = {}
        self.expanded: Counter[Weights] = Counter()

    def for_search(self, engine: Engine, weights: Weights, start: int, limit: int) -> CostBounds:
        # By way of a via place the bounds of the parts are all loose at once, so even one search is long.
        is_long = weights != FASTEST and len(self._back.through) > 0
        is_full = is_long or self.expanded[weights] > full_price(self._back)
        if weights == FASTEST and not is_full:
            return NO_COST_BOUNDS
        if not is_full and self.expanded.total() - self.expanded[FASTEST] > full_price(self._back):
            weights, is_full = USUAL, True  # the usual weights are the lightest, so their outlook serves all others
        if start not in self._times or limit not in self._times:
            self._times, self._hops, self._made = range(start - self._margin, limit + self._margin), _NO_HOPS, {}
            self._margin *= 4  # the list is spread over a longer time than was expected
        if weights not in self._made or self._made[weights].is_full != is_full:
            self._made[weights] = self._make(engine, weights, is_full)
        return self._made[weights]

    def _make(self, engine: Engine, weights: Weights, is_full: bool) -> CostBounds:
        back, start, limit = self._back, -self._times.stop, -self._times.start
        if is_full and self._hops is _NO_HOPS:
            self._hops = np.full(len(back.network.calls), NEVER, np.int32)
            fill_hops(back, start, limit, self._hops)
        budget, hops = (NEVER, self._hops) if is_full else (quick_size(back), _NO_HOPS)
        costs = np.full(Sizes.of(back, labels=0).slots, NEVER, np.int32)
        return CostBounds(costs, engine.look_back(back, LookBack(weights, start, limit, budget, hops, costs)), is_full)


def warm_up_best(space: StateSpace) -> None:
    """Compile or load the kernels that the best list needs beside the search, by running each on nothing."""
    sizes = Sizes.of(space, labels=2)
    look = LookBack(USUAL, start=0, limit=0, budget=0, hops=_NO_HOPS, costs=np.zeros(sizes.slots, np.int32))
    look_back(space, look, new_memory(sizes))
    fill_hops(space, NEVER, -NEVER, _NO_HOPS)
    fill_other_runs(
        space.network,
        space.rules,
        RideWindow(origin=0, destination=0, earliest_departure=1, latest_arrival=0),
        np.empty(0, OTHER_RUN),
    )


def warm_up_core(space: StateSpace) -> None:
    """Compile or load the kernel that reads a path which the general search core has found."""
    with idle_engine() as engine:
        engine.read(space, [Label(ORIGIN, time=0, transfers=0)])


_idle: list[Engine] = []


@contextmanager
def idle_engine() -> Iterator[Engine]:
    """An engine that no other thread is using."""
    try:
        engine = _idle.pop()
    except IndexError:
        engine = Engine()
    try:
        yield engine
    finally:
        _idle.append(engine)
