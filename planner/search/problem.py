"""What a search is given, and what it gives back."""

import math
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Generic, Literal, TypeVar

from planner.base.declared import about

State = TypeVar("State", bound=Hashable)
Action = TypeVar("Action")
Point = tuple[float, float]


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

    def show(self, state: State) -> str:
        """The state on one line."""
        return str(state)

    def draw(self, path: Sequence[State]) -> str:
        """A solution, for a terminal."""
        return " -> ".join(map(self.show, path))

    def picture(self) -> dict[str, Any] | None:
        """What a page needs to draw the states of a trace."""
        return None

    def position(self, state: State) -> Point | None:
        """Where the state is in that picture."""
        return None


@dataclass(frozen=True)
class Budget:
    """The most that a search may spend before it is cut off."""

    nodes: float = math.inf  # generated
    seconds: float = math.inf


UNLIMITED = Budget()
Status = Annotated[
    Literal["solved", "exhausted", "cutoff"],
    about("solved; exhausted: there is no solution; or cutoff: the budget or the depth limit ended the search."),
]
Algorithm = Annotated[str, about("The strategy, by the name that the algorithm parameter takes.")]
Cost = Annotated[
    float | None, about("The solution's cost in the problem's unit, such as km, moves or seconds. Null without one.")
]
Expanded = Annotated[int, about("Nodes whose successors were made. The goal is not one.")]
Generated = Annotated[int, about("Successors made, kept or not.")]
LargestFrontier = Annotated[int, about("The most nodes in the frontier at once.")]
Memory = Annotated[int, about("The most nodes and states held at once.")]


@dataclass(frozen=True)
class Result(Generic[State, Action]):
    status: Status
    path: list[State]
    actions: list[Action]
    cost: Cost
    expanded: Expanded
    generated: Generated
    largest_frontier: LargestFrontier
    memory: Memory

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))
