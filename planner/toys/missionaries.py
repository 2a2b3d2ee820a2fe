"""Missionaries and cannibals."""

from collections.abc import Iterator, Sequence

from planner.base.errors import InputError
from planner.search import Problem

Bank = tuple[int, int, bool]  # the missionaries, cannibals and boat on the first bank


class Missionaries(Problem[Bank, str]):
    """Cannibals may never outnumber the missionaries with them: on either bank, or in the boat."""

    def __init__(self, missionaries: int = 3, cannibals: int = 3, boat: int = 2) -> None:
        if min(missionaries, cannibals) < 0 or boat < 1:
            raise InputError("The boat needs a seat, and the numbers of people cannot be negative.")
        if not _safe(missionaries, cannibals):
            raise InputError(f"{cannibals} cannibals outnumber {missionaries} missionaries from the start.")
        self.start, self.boat = (missionaries, cannibals, True), boat

    def is_goal(self, state: Bank) -> bool:
        return state[:2] == (0, 0)

    def successors(self, state: Bank) -> Iterator[tuple[str, Bank, float]]:
        (here_m, here_c, _), (there_m, there_c, _) = (state, self._across(state))[:: 1 if state[2] else -1]
        for m in range(min(here_m, self.boat) + 1):
            for c in range(m == 0, min(here_c, self.boat - m) + 1):
                if _safe(m, c) and _safe(here_m - m, here_c - c) and _safe(there_m + m, there_c + c):
                    landed = (there_m + m, there_c + c, True)
                    yield f"{m}M {c}C {'over' if state[2] else 'back'}", self._across(landed) if state[2] else landed, 1

    def heuristic(self, state: Bank) -> float:
        return -(-(state[0] + state[1]) // self.boat)

    def show(self, state: Bank) -> str:
        river = "B~~" if state[2] else "~~B"
        return "{}M {}C {} {}M {}C".format(*state[:2], river, *self._across(state)[:2])

    def draw(self, path: Sequence[Bank]) -> str:
        return "\n".join(map(self.show, path))

    def _across(self, bank: Bank) -> Bank:
        return self.start[0] - bank[0], self.start[1] - bank[1], not bank[2]


def _safe(missionaries: int, cannibals: int) -> bool:
    return missionaries == 0 or missionaries >= cannibals
