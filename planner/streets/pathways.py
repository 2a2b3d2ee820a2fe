"""The walks inside stations, worked out once: from platform to platform, and between platforms and entrances."""

from typing import NamedTuple

import numpy as np

from planner.base.arrays import NONE, layout
from planner.base.columns import Lists, Texts

MODES = {1: "walkway", 2: "stairs", 3: "moving_walkway", 4: "escalator", 5: "lift", 6: "fare_gate", 7: "exit_gate"}
PASSAGE = layout(metres="f8", source="i4", target="i4", mode="i1")  # a row of pathways.txt, in one direction


class InsideWalks(NamedTuple):
    """For each row."""

    ways: np.ndarray  # WAY
    passages: Lists


class Pathways(NamedTuple):
    """It has a row for each pair of stops that pathways join for anyone."""

    pairs: np.ndarray  # sorted: the source times the number of stops, plus the target
    source: np.ndarray
    target: np.ndarray
    anyone: InsideWalks
    step_free: InsideWalks
    exits: Lists  # per stop: the rows from it to an entrance
    entrances: Lists  # and those from an entrance to it
    on_street: np.ndarray  # per stop: by its stop_access, it is reached from the street and not through its station
    passages: np.ndarray
    signs: Texts  # per passage

    @property
    def exist(self) -> bool:
        return len(self.pairs) > 0

    def inside(self, step_free: bool) -> InsideWalks:
        return self.step_free if step_free else self.anyone

    def rows(self, source: np.ndarray, target: np.ndarray) -> np.ndarray:
        """NONE for a pair that is not joined. Either may be NONE, for a point."""
        pairs = source.astype(np.int64) * len(self.exits) + target
        rows = self.pairs.searchsorted(pairs)
        found = (self.pairs.take(rows, mode="clip") == pairs) & (source != NONE) & (target != NONE)
        return np.where(found, rows, NONE)
