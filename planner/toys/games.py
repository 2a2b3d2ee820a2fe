"""Tic-tac-toe and Connect Four."""

from collections.abc import Sequence
from typing import NamedTuple

from planner.search import Game


class Position(NamedTuple):
    """Each player's stones, as a bitboard."""

    own: int  # the stones of the player to move
    other: int


class _InARow(Game[Position, int]):
    """A game that is won by getting stones in a row. Moves are numbered from 1."""

    start = Position(0, 0)
    usual_depth: dict[str, float] = {}  # the default depth for each algorithm, if the game is too deep to search fully

    def _marks(self, state: Position, bits: Sequence[int], blanks: str) -> str:
        if state.own.bit_count() == state.other.bit_count():
            first, second = state.own, state.other
        else:
            first, second = state.other, state.own
        marks = zip(bits, blanks, strict=True)
        return " ".join("X" if first >> bit & 1 else "O" if second >> bit & 1 else blank for bit, blank in marks)


class TicTacToe(_InARow):
    _LINES = (0o007, 0o070, 0o700, 0o111, 0o222, 0o444, 0o421, 0o124)  # an octal digit for each row

    def moves(self, state: Position) -> list[int]:
        taken = state.own | state.other
        return [] if self.score(state) else [cell + 1 for cell in range(9) if not taken >> cell & 1]

    def play(self, state: Position, move: int) -> Position:
        return Position(own=state.other, other=state.own | 1 << move - 1)

    def score(self, state: Position) -> float:
        return -1 if any(state.other & line == line for line in self._LINES) else 0

    def evaluate(self, state: Position) -> float:
        """The lines still open to the player, minus the lines open to the opponent, scaled to between -1 and 1."""
        own = sum(1 for line in self._LINES if not state.other & line)
        other = sum(1 for line in self._LINES if not state.own & line)
        return (own - other) / 9

    def draw(self, state: Position) -> str:
        return "\n".join(self._marks(state, range(row, row + 3), "123456789"[row : row + 3]) for row in (0, 3, 6))


class ConnectFour(_InARow):
    """A column takes seven bits, from the bottom up. The seventh stays empty, so that no line runs over an edge."""

    usual_depth = {"minimax": 4, "alphabeta": 7}
    _STEPS = (1, 6, 7, 8)  # the bit shift to the next cell: vertical, diagonal, horizontal, other diagonal
    _BOARD = sum(0b111111 << 7 * column for column in range(7))

    def moves(self, state: Position) -> list[int]:
        """The columns that are not full, from the middle outwards, which helps alpha-beta pruning."""
        taken = state.own | state.other
        return [] if self.score(state) else [move for move in (4, 3, 5, 2, 6, 1, 7) if not taken >> 7 * move - 2 & 1]

    def play(self, state: Position, move: int) -> Position:
        taken = state.own | state.other
        stone = (taken + (1 << 7 * (move - 1))) & ~taken  # the carry climbs the column to its first gap
        return Position(own=state.other, other=state.own | stone)

    def score(self, state: Position) -> float:
        """A sooner win is worth more."""
        for step in self._STEPS:
            pairs = state.other & state.other >> step
            if pairs & pairs >> 2 * step:
                return (state.own | state.other).bit_count() - 43
        return 0

    def evaluate(self, state: Position) -> float:
        return (self._chances(state.own, state.other) - self._chances(state.other, state.own)) / 1000

    def _chances(self, own: int, other: int) -> int:
        """A score for the player's stones and adjacent pairs, in lines of four that the opponent has not blocked."""
        free, total = self._BOARD & ~other, 0
        for step in self._STEPS:
            lines, pairs = free & free >> step & free >> 2 * step & free >> 3 * step, own & own >> step
            total += sum((lines & own >> n * step).bit_count() for n in range(4))
            total += 2 * sum((lines & pairs >> n * step).bit_count() for n in range(3))
        return total

    def draw(self, state: Position) -> str:
        rows = [self._marks(state, range(row, 49, 7), "." * 7) for row in reversed(range(6))]
        return "\n".join([*rows, " ".join("1234567")])


GAMES: dict[str, TicTacToe | ConnectFour] = {"tictactoe": TicTacToe(), "connect4": ConnectFour()}
