"""What a search is given, and what it gives back."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Annotated, Any, Generic, Literal, TypeVar

from planner.base.declared import about
from planner.base.errors import InputError

State = TypeVar("State", bound=Hashable)
Action = TypeVar("Action")
Point = tuple[float, float]
Heuristic = Callable[[Any], float]  # from a state to an estimate of the cost that is left


class Problem(ABC, Generic[State, Action]):
    """A subclass gives `start`, `is_goal` and `successors`. The other methods are optional."""

    start: State

    @abstractmethod
    def is_goal(self, state: State) -> bool: ...

    @abstractmethod
    def successors(self, state: State) -> Iterable[tuple[Action, State, float]]:
        """Each action, the state that it leads to, and its cost, which is never negative."""

    def heuristic(self, state: State) -> float:
        """An estimate of the cost to a goal. A* finds the cheapest solution if this never overestimates."""
        return 0

    def key(self, state: State) -> Hashable:
        """Graph search keeps only the cheapest state of each key, which must be able to do all that the others can.

        For example, a journey's key leaves out the time, since a rider who is at a stop early can always wait.
        """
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
        """Where the state is in `picture`."""
        return None


class WithHeuristic(Problem[State, Action]):
    """A problem with another heuristic in place of its own."""

    def __init__(self, problem: Problem[State, Action], heuristic: Heuristic) -> None:
        if not callable(heuristic):
            raise InputError(f"The heuristic must be a function from a state to a number, not {heuristic!r}.")
        self.start, self._problem, self._heuristic = problem.start, problem, heuristic

    def heuristic(self, state: State) -> float:
        estimate = self._heuristic(state)
        if not isinstance(estimate, Real) or not estimate >= 0:
            raise InputError(
                f"The heuristic gave {estimate!r} for {self.show(state)}. It must give a number, 0 or more."
            )
        return estimate

    def is_goal(self, state: State) -> bool:
        return self._problem.is_goal(state)

    def successors(self, state: State) -> Iterable[tuple[Action, State, float]]:
        return self._problem.successors(state)

    def key(self, state: State) -> Hashable:
        return self._problem.key(state)

    def show(self, state: State) -> str:
        return self._problem.show(state)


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
