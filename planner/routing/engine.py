"""Runs the compiled A*, and reads its labels."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from planner.base.effort import Effort
from planner.base.errors import LimitError
from planner.kernels.aside import finish_compiling
from planner.kernels.astar import astar
from planner.kernels.labels import (
    FASTEST,
    GOAL_SLOT,
    LABEL,
    NO_GUIDE,
    NO_OUTLOOK,
    OUT_OF_MEMORY,
    PAUSED,
    Guide,
    Label,
    Order,
    Outlook,
    Request,
    new_memory,
)
from planner.kernels.network import NEVER, NONE, Space
from planner.kernels.outlook import look_back

FIRST_CAPACITY, MOST_LABELS = 1 << 16, 1 << 23
STRIDE = 50_000  # expansions between looks at the clock


def outlook_size(space: Space) -> int:
    """In states. More would cost as much as they save."""
    return min(space.network.berth_count, 4000)


class Engine:
    """The memory of one search. It holds that search's labels until the next."""

    def __init__(self) -> None:
        finish_compiling()
        self.memory: Any = None

    def search(
        self,
        space: Space,
        starts: Sequence[Label],
        limit: int,
        effort: Effort,
        max_transfers: int = NEVER,
        earliest_only: bool = True,
        comfort: bool = False,
        guide: Guide = NO_GUIDE,
        order: Order = FASTEST,
        most: int = NEVER,
        slack: int = 0,
        outlook: Outlook = NO_OUTLOOK,
    ) -> list[Label]:
        """The goal's unbeaten labels. The arguments are those of `Request`."""
        request = Request(
            np.array(starts, LABEL), limit, max_transfers, earliest_only, comfort, guide, order, most, slack, outlook
        )
        self._make_room(space, FIRST_CAPACITY)
        status = astar(space, request, self.memory, False, STRIDE)
        while status in (PAUSED, OUT_OF_MEMORY):
            effort.check()
            if status == PAUSED:
                status = astar(space, request, self.memory, True, self.expanded + STRIDE)
            else:
                self._grow(space)
                status = astar(space, request, self.memory, False, STRIDE)
        effort.add(self.expanded)
        goals, index = [], self.memory.slots["first"].item(GOAL_SLOT)
        while index != NONE:
            goals.append(self.label(index))
            index = goals[-1].next
        return goals

    def outlook(self, back: Space, order: Order, start: int, limit: int) -> Outlook:
        """For a search between these times that runs against `back`. It holds until this engine's next search."""
        self._make_room(back, FIRST_CAPACITY)
        beyond = look_back(back, order, self.memory, -limit, -start, outlook_size(back))
        return Outlook(self.memory.slots, self.memory.tally["generation"].item(), beyond)

    def successors(self, space: Space, label: Label, limit: int, max_transfers: int) -> list[Label]:
        """What one expansion makes."""
        starts = np.array([label._replace(parent=NONE)], LABEL)
        request = Request(starts, limit, max_transfers, earliest_only=True, comfort=False, guide=NO_GUIDE)
        self._make_room(space, FIRST_CAPACITY)
        while astar(space, request, self.memory, False, 1) == OUT_OF_MEMORY:
            self._grow(space)
        return [each for each in map(Label._make, self.labels()[len(starts) :].tolist()) if not each.beaten]

    @property
    def expanded(self) -> int:
        return self.memory.tally["expanded"].item()

    def as_guide(self, max_transfers: int = NEVER) -> Guide:
        memory = self.memory
        return Guide(memory.labels, memory.slots, memory.tally["generation"].item(), max_transfers)

    def labels(self) -> np.ndarray:
        return self.memory.labels[: self.memory.tally["labels"].item()]

    def label(self, index: int) -> Label:
        return Label._make(self.memory.labels.item(index))

    def path(self, goal: Label) -> list[Label]:
        """From the start to the goal."""
        labels = [goal]
        while labels[-1].parent != NONE:
            labels.append(self.label(labels[-1].parent))
        labels.reverse()
        return labels

    def _make_room(self, space: Space, capacity: int) -> None:
        if not (self.memory and self.memory.fits(space, capacity)):
            self.memory = new_memory(space, capacity)

    def _grow(self, space: Space) -> None:
        capacity = len(self.memory.labels)
        if 4 * capacity > MOST_LABELS:
            raise LimitError(f"The search needs over {capacity:,} states. Try a smaller `within`.")
        self._make_room(space, 4 * capacity)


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
