"""Missionaries and cannibals."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from planner.base.errors import InputError
from planner.search import Problem


class Bank(NamedTuple):
    """Who is on one side of the river. A state is the first bank."""

    missionaries: int
    cannibals: int
    has_boat: bool


class Missionaries(Problem[Bank, str]):
    """Cannibals may never outnumber the missionaries with them: on either bank, or in the boat."""

    def __init__(self, missionaries: int = 3, cannibals: int = 3, boat: int = 2) -> None:
        if min(missionaries, cannibals) < 0 or boat < 1:
            raise InputError("The boat needs a seat, and the numbers of people cannot be negative.")
        if not _safe(missionaries, cannibals):
            raise InputError(f"{cannibals} cannibals outnumber {missionaries} missionaries from the start.")
        self.start, self.boat = Bank(missionaries, cannibals, has_boat=True), boat

    def is_goal(self, state: Bank) -> bool:
        return state.missionaries == 0 and state.cannibals == 0

    def successors(self, state: Bank) -> Iterator[tuple[str, Bank, float]]:
        here = state if state.has_boat else self._across(state)
        for m in range(min(here.missionaries, self.boat) + 1):
            for c in range(min(here.cannibals, self.boat - m) + 1):
                if m + c == 0 or not _safe(m, c):
                    continue
                left = Bank(here.missionaries - m, here.cannibals - c, has_boat=False)
                landed = self._across(left)
                if not (_safe(left.missionaries, left.cannibals) and _safe(landed.missionaries, landed.cannibals)):
                    continue
                if state.has_boat:
                    yield f"{m}M {c}C over", left, 1
                else:
                    yield f"{m}M {c}C back", landed, 1

    def heuristic(self, state: Bank) -> float:
        return math.ceil((state.missionaries + state.cannibals) / self.boat)

    def show(self, state: Bank) -> str:
        river, far = "B~~" if state.has_boat else "~~B", self._across(state)
        return f"{state.missionaries}M {state.cannibals}C {river} {far.missionaries}M {far.cannibals}C"

    def draw(self, path: Sequence[Bank]) -> str:
        return "\n".join(map(self.show, path))

    def _across(self, bank: Bank) -> Bank:
        return Bank(
            self.start.missionaries - bank.missionaries, self.start.cannibals - bank.cannibals, not bank.has_boat
        )


def _safe(missionaries: int, cannibals: int) -> bool:
    return missionaries == 0 or missionaries >= cannibals
