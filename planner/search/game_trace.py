"""Minimax step by step.

The search values each position for the player to move. A trace turns every value into the view of the first player,
MAX, as textbooks do.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypedDict

from planner.base.declared import about

Relation = Literal["so_far", "exact", "at_least", "at_most"]


class GameStep(TypedDict):
    """One moment of a search of a game's tree. Every value is MAX's gain."""

    event: Annotated[
        Literal["enter", "leaf", "back_up"],
        about("enter: a position with moves is reached. leaf: one is scored. back_up: one gets a move's value."),
    ]
    moves: Annotated[list[str], about("The moves from the root to the position.")]
    player: Annotated[Literal["max", "min"], about("Who is to move there.")]
    value: Annotated[float | None, about("The position's value. Null until one of its moves has one.")]
    relation: Annotated[
        Relation, about("The value is the best so_far; or, once the position is left, exact or a bound on the truth.")
    ]
    offered: Annotated[float | None, about("With back_up: the value of the move that was just searched.")]
    improved: Annotated[bool, about("With back_up: that move is the player's best so far.")]
    alpha: Annotated[float | None, about("The least that MAX is sure of on this path. Null if nothing, or unused.")]
    beta: Annotated[float | None, about("The most that MIN need allow on this path. Null if no limit, or unused.")]
    cut: Annotated[list[str], about("The position's moves that alpha-beta now leaves unsearched.")]


@dataclass
class _Position:
    """A position on the path that is being searched, with values for the player to move there."""

    alpha: float
    beta: float
    moves_left: int
    best: float = -math.inf
    is_exact: bool = True


class GameTrace:
    """An observer for `minimax` and `alpha_beta`. It keeps every step, so give it a small tree."""

    def __init__(self) -> None:
        self.steps: list[GameStep] = []
        self._prunes = False
        self._moves: list[str] = []
        self._path: list[_Position] = []

    def begin(self, prunes: bool) -> None:
        self._prunes = prunes

    def enter(self, alpha: float, beta: float, moves: int) -> None:
        self._path.append(_Position(alpha, beta, moves))
        self._note("enter", "so_far")

    def leaf(self, value: float) -> None:
        self._path.append(_Position(-math.inf, math.inf, 0, value))
        self._note("leaf", "exact")

    def descend(self, move: Any) -> None:
        self._moves.append(str(move))

    def back_up(self, value: float, cut: Sequence[Any]) -> None:
        child, position = self._path.pop(), self._path[-1]
        self._moves.pop()
        improved = value > position.best
        position.best = max(position.best, value)
        position.moves_left -= 1 + len(cut)
        position.is_exact = position.is_exact and child.is_exact and not cut
        if not position.moves_left and position.alpha < position.best < position.beta:
            position.is_exact = True  # no move that was cut below it could have mattered
        step = self._note("back_up", self._relation(position))
        step["offered"], step["improved"], step["cut"] = self._for_max(value), improved, list(map(str, cut))

    @property
    def _is_max(self) -> bool:
        return len(self._moves) % 2 == 0

    def _for_max(self, value: float) -> float | None:
        if math.isinf(value):
            return None
        return value + 0 if self._is_max else 0 - value  # never -0.0

    def _relation(self, position: _Position) -> Relation:
        if position.moves_left:
            return "so_far"
        if position.is_exact:
            return "exact"
        could_be_better = position.best >= position.beta
        return "at_least" if could_be_better == self._is_max else "at_most"

    def _note(self, event: Literal["enter", "leaf", "back_up"], relation: Relation) -> GameStep:
        position = self._path[-1]
        own, other = self._for_max(max(position.alpha, position.best)), self._for_max(position.beta)
        if event == "leaf" or not self._prunes:
            own = other = None
        step = GameStep(
            event=event,
            moves=self._moves.copy(),
            player="max" if self._is_max else "min",
            value=self._for_max(position.best),
            relation=relation,
            offered=None,
            improved=False,
            alpha=own if self._is_max else other,
            beta=other if self._is_max else own,
            cut=[],
        )
        self.steps.append(step)
        return step
