"""Sliding puzzles on a square board: the 8-puzzle and the 15-puzzle."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from operator import getitem
from typing import Any

from planner.base.errors import InputError
from planner.search import Problem

Board = tuple[int, ...]  # row by row; 0 is the blank

_MOVES = {"up": (-1, 0), "left": (0, -1), "right": (0, 1), "down": (1, 0)}
_DRAWN_ACROSS, _MOST_DRAWN = 6, 120


class SlidingPuzzle(Problem[Board, str]):
    """An action is the direction the blank moves in. The usual goal has the tiles in order and the blank last."""

    def __init__(self, tiles: str | Sequence[int], goal: str | Sequence[int] | None = None) -> None:
        self.start = _board(tiles)
        self.goal = (*range(1, len(self.start)), 0) if goal is None else _board(goal)
        if len(self.goal) != len(self.start):
            raise InputError(f"The board has {len(self.start)} squares, and the goal {len(self.goal)}.")
        self.size = size = math.isqrt(len(self.start))
        if self._parity(self.start) != self._parity(self.goal):
            raise InputError(f"This board is unsolvable: no moves lead to {self.show(self.goal)}. Swap two tiles.")
        squares = [divmod(square, size) for square in range(size * size)]
        homes = [squares[self.goal.index(tile)] for tile in range(size * size)]
        self._distances = [[0] + [abs(r - row) + abs(c - col) for row, col in homes[1:]] for r, c in squares]
        self._moves = [
            [(action, (r + dr) * size + c + dc) for action, (dr, dc) in _MOVES.items() if (r + dr, c + dc) in squares]
            for r, c in squares
        ]

    def is_goal(self, state: Board) -> bool:
        return state == self.goal

    def successors(self, state: Board) -> Iterator[tuple[str, Board, float]]:
        blank = state.index(0)
        for action, square in self._moves[blank]:
            tiles = list(state)
            tiles[blank], tiles[square] = tiles[square], 0
            yield action, tuple(tiles), 1

    def heuristic(self, state: Board) -> float:
        """The sum of the tiles' Manhattan distances from their goal squares."""
        return sum(map(getitem, self._distances, state))

    def show(self, state: Board) -> str:
        return ("," if len(state) > 10 else "").join(map(str, state))

    def draw(self, path: Sequence[Board]) -> str:
        def row(board: Board, first: int) -> str:
            return "".join(
                f"{tile or '.':>{self.size - 1 if self.size > 3 else 2}}" for tile in board[first:][: self.size]
            )

        if len(path) > _MOST_DRAWN:
            return f"{self.draw(path[:_DRAWN_ACROSS])}\n\n...\n\n{self.draw(path[-_DRAWN_ACROSS:])}"
        bands = (path[first : first + _DRAWN_ACROSS] for first in range(0, len(path), _DRAWN_ACROSS))
        firsts = range(0, self.size**2, self.size)
        return "\n\n".join("\n".join("    ".join(row(b, first) for b in band) for first in firsts) for band in bands)

    def picture(self) -> dict[str, Any]:
        return {"start": self.show(self.start), "goal": self.show(self.goal)}

    def _parity(self, board: Board) -> int:
        """An invariant that no move changes. A board is solvable only if its parity equals the goal's."""
        inversions = sum(a > b for a, b in combinations(filter(None, board), 2))
        return (inversions + (self.size - 1) * (board.index(0) // self.size)) % 2


def _board(given: str | Sequence[int]) -> Board:
    if isinstance(given, str):
        words = re.findall(r"[^\s,;/|()\[\]]+", re.sub("[_.]", "0", given))
        words = list("".join(words)) if len("".join(words)) <= 9 else words
        if odd := [word for word in words if not re.fullmatch("[0-9]{1,3}", word)]:
            raise InputError(f"{odd[0]!r} is not a tile. Write 867254301, or numbers with commas; 0 is the blank.")
        given = list(map(int, words))
    if len(given) not in (4, 9, 16, 25):
        raise InputError(f"A board has 4, 9, 16 or 25 squares, not {len(given)}.")
    if missing := sorted(set(range(len(given))) - set(given)):
        raise InputError(f"A board has each of 0 to {len(given) - 1} once, and this one lacks {missing[0]}.")
    return tuple(given)
