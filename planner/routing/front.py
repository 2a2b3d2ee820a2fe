"""The Pareto front of a search for several journeys.

Journeys are found in the order of their arrival. Each beats those to come that leave no later with as many transfers.
What is left unbeaten has corners: the more transfers a journey has, the later it must leave.
Times are those of the searching direction, so a backward search reads "arrive" for "leave".
"""

from collections.abc import Iterable
from typing import NamedTuple


class Corner(NamedTuple):
    """A journey that leaves at `time` or later, with at most these transfers, is still unbeaten."""

    time: int
    transfers: int


class Front:
    def __init__(self, corners: Iterable[Corner]) -> None:
        """It keeps those that no other covers, so both fields rise from corner to corner."""
        self.corners: list[Corner] = []
        for corner in sorted(corners, key=lambda corner: (corner.time, -corner.transfers)):
            if not self.corners or corner.transfers > self.corners[-1].transfers:
                self.corners.append(corner)

    @classmethod
    def starting(cls, time: int, max_transfers: int) -> "Front":
        """Before any journey is found."""
        return cls([Corner(time, max_transfers)])

    @property
    def earliest(self) -> Corner:
        return self.corners[0]

    @property
    def latest(self) -> Corner:
        """It allows the most transfers."""
        return self.corners[-1]

    def allows(self, time: int, transfers: int) -> bool:
        return any(corner.time <= time and transfers <= corner.transfers for corner in self.corners)

    def after(self, time: int, transfers: int) -> "Front":
        """Once a journey is found that leaves at `time`: the rest must leave later, or have fewer transfers."""
        corners = [Corner(max(corner.time, time + 1), corner.transfers) for corner in self.corners]
        if transfers > 0:
            corners += [Corner(corner.time, min(corner.transfers, transfers - 1)) for corner in self.corners]
        return Front(corners)
