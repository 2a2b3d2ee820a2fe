"""What a search is given, and what it gives back."""

import math
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable
from dataclasses import asdict, dataclass
from typing import Any, Generic, Literal, TypeVar

State = TypeVar("State", bound=Hashable)
Action = TypeVar("Action")


class Problem(ABC, Generic[State, Action]):
    start: State

    @abstractmethod
    def is_goal(self, state: State) -> bool: ...

    @abstractmethod
    def successors(self, state: State) -> Iterable[tuple[Action, State, float]]:
        """Each action, the state that it leads to, and its cost, which is never negative."""

    def heuristic(self, state: State) -> float:
        """An estimate of the cost to a goal. A* is optimal if it is never too high."""
        return 0

    def key(self, state: State) -> Hashable:
        """States with one key compete: the cheapest can do whatever the others can."""
        return state


@dataclass(frozen=True)
class Budget:
    """The most that a search may spend before it is cut off."""

    nodes: float = math.inf  # expanded
    seconds: float = math.inf


@dataclass(frozen=True)
class Result(Generic[State, Action]):
    status: Literal["solved", "exhausted", "cutoff"]
    path: list[State]
    actions: list[Action]
    cost: float | None
    expanded: int  # states whose successors were made; the goal is not one
    generated: int  # successors made, kept or not

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)
