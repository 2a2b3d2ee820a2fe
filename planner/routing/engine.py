"""Runs the compiled A*, and reads its labels."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from planner.errors import LimitError
from planner.kernels.astar import astar
from planner.kernels.labels import LABEL, Label, Pass, Scratch, new_scratch
from planner.kernels.network import NEVER, NONE, Bounds
from planner.routing.query import Side

_FIRST_CAPACITY, _MOST_LABELS = 1 << 16, 1 << 23


class Engine:
    """The memory of one search. It holds that search's labels until the next."""

    def __init__(self) -> None:
        self.scratch: Any = None
        self.expanded = 0

    def search(
        self,
        side: Side,
        bounds: Bounds,
        seeds: Sequence[Label],
        limit: int,
        max_transfers: int = NEVER,
        earliest_only: bool = True,
        comfort: bool = False,
        guide: "Engine | None" = None,
        guide_transfers: int = NEVER,
        budget: int = NEVER,
    ) -> list[Label]:
        """The goal's labels. The arguments are those of `Pass`."""
        request = Pass(
            np.array(seeds, LABEL), side.entries, side.exits, side.sign, limit, max_transfers,
            earliest_only, comfort, guide is not None, guide_transfers, budget,
        )  # fmt: skip
        capacity = _FIRST_CAPACITY
        while True:
            work = self._fitting(side, bounds, capacity)
            astar(side.network, side.rules, bounds, request, work, guide.scratch if guide else work)
            *_, self.expanded, full = work.tally.item(0)
            if not full:
                break
            capacity = 4 * len(work.labels)
            if capacity > _MOST_LABELS:
                raise LimitError(f"The search needs over {len(work.labels):,} states. Try a smaller `within`.")
        goals, index = [], work.slots.item(0)[1]
        while index != NONE:
            goals.append(self.label(index))
            index = goals[-1].next
        return goals

    def labels(self) -> np.ndarray:
        return self.scratch.labels[: self.scratch.tally["labels"].item()]

    def label(self, index: int) -> Label:
        return Label._make(self.scratch.labels.item(index))

    def path(self, goal: Label) -> list[Label]:
        labels = [goal]
        while labels[-1].parent != NONE:
            labels.append(self.label(labels[-1].parent))
        return labels[::-1]

    def _fitting(self, side: Side, bounds: Bounds, capacity: int) -> Scratch:
        work = self.scratch
        if not (work and work.fits(side.network, side.rules, bounds, capacity)):
            self.scratch = work = new_scratch(side.network, side.rules, bounds, capacity)
        return work


_idle: list[tuple[Engine, Engine]] = []


@contextmanager
def engines() -> Iterator[tuple[Engine, Engine]]:
    """Two engines, so that one can guide the other, which no other thread is using."""
    try:
        pair = _idle.pop()
    except IndexError:
        pair = Engine(), Engine()
    try:
        yield pair
    finally:
        _idle.append(pair)
