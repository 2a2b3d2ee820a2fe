"""Sudoku, 4x4 or 9x9. Depth-first search on it is backtracking."""

import math
import re
from collections.abc import Iterator, Sequence

from planner.base.errors import InputError
from planner.search import Problem

Choices = list[tuple[int, str]]  # (cell, digit) pairs, of which exactly one must be played


class Sudoku(Problem[str, str]):
    """A state is the cells row by row, with dots for blanks.

    An action fills the first blank. With `fewest`, it fills the cell with the fewest candidates or places the digit
    with the fewest possible cells (the minimum remaining values heuristic).
    """

    def __init__(self, digits: str, fewest: bool = True) -> None:
        self.start, self.fewest = re.sub("[0_*]", ".", re.sub(r"[\s,|+-]", "", digits)), fewest
        if len(self.start) not in (16, 81):
            raise InputError(f"A sudoku has 16 or 81 cells, not {len(self.start)}. Write a blank as . or 0.")
        self.size = size = math.isqrt(len(self.start))
        self.box = box = math.isqrt(size)
        self._digits = "123456789"[:size]
        if odd := sorted(set(self.start) - set(self._digits + ".")):
            raise InputError(f"{odd[0]!r} is not a digit from 1 to {size}. Write a blank as . or 0.")
        homes = [(f"row {r + 1}", f"column {c + 1}", f"box {r // box * box + c // box + 1}") for r, c in self._cells()]
        self._units: dict[str, list[int]] = {}
        for cell, names in enumerate(homes):
            for name in names:
                self._units.setdefault(name, []).append(cell)
        self._peers = [{peer for name in names for peer in self._units[name]} for names in homes]
        for name, cells in self._units.items():
            given = [self.start[cell] for cell in cells]
            if twice := [digit for digit in self._digits if given.count(digit) > 1]:
                raise InputError(f"The sudoku has {twice[0]} twice in {name}.")

    def is_goal(self, state: str) -> bool:
        return "." not in state

    def successors(self, state: str) -> Iterator[tuple[str, str, float]]:
        choices = self._choices(state)
        for cell, digit in min(choices, key=len, default=[]) if self.fewest else next(choices, []):
            row, column = divmod(cell, self.size)
            yield f"r{row + 1}c{column + 1}={digit}", state[:cell] + digit + state[cell + 1 :], 1

    def heuristic(self, state: str) -> float:
        return state.count(".")

    def draw(self, path: Sequence[str]) -> str:
        def row(grid: str, first: int) -> str:
            return " | ".join(" ".join(grid[at : at + self.box]) for at in range(first, first + self.size, self.box))

        lines = []
        for first in range(0, self.size**2, self.size):
            rows = [row(grid, first) for grid in (path[0], path[-1])]
            if first and first % (self.size * self.box) == 0:
                lines.append("     ".join(re.sub("[^|]", "-", each).replace("|", "+") for each in rows))
            lines.append("     ".join(rows))
        return "\n".join(lines)

    def _cells(self) -> list[tuple[int, int]]:
        return [divmod(cell, self.size) for cell in range(self.size**2)]

    def _choices(self, state: str) -> Iterator[Choices]:
        """Yields each blank's candidate digits, then each missing digit's possible cells in a row, column or box.

        Stops early at a blank with at most one candidate, since its move is forced or the state is a dead end.
        """
        candidates = {}
        for cell in (cell for cell, mark in enumerate(state) if mark == "."):
            candidates[cell] = sorted(set(self._digits) - {state[peer] for peer in self._peers[cell]})
            yield [(cell, digit) for digit in candidates[cell]]
            if len(candidates[cell]) <= 1:
                return
        for cells in self._units.values():
            for digit in sorted(set(self._digits) - {state[cell] for cell in cells}):
                yield [(cell, digit) for cell in cells if digit in candidates.get(cell, ())]
