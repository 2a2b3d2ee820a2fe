"""What every search loop shares: its nodes, the observer that a trace uses, and the meter that counts its work."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Protocol

import msgspec

from planner.base.declared import about
from planner.base.errors import InputError
from planner.search.problem import Budget, Heuristic, Problem, Result, Status


@dataclass(slots=True, eq=False, repr=False)  # quicker to make and to read than a named tuple
class Node:
    state: Any
    action: Any = None
    cost: float = 0
    depth: int = 0
    parent: "Node | None" = None

    def lineage(self, most: int | None = None) -> list["Node"]:
        """The nodes from the root to this one, or the last `most` of them."""
        nodes = [self]
        while (parent := nodes[-1].parent) and len(nodes) != most:
            nodes.append(parent)
        return nodes[::-1]


Figure = Literal["depth", "g", "h", "f"]


class Rule(msgspec.Struct, frozen=True):
    """How a strategy chooses the next node."""

    figure: Annotated[Figure, about("The figure of a node that decides.")]
    highest: Annotated[bool, about("The node with the highest figure is taken. Otherwise the lowest is.")] = False
    bound: Annotated[Figure | None, about("The figure that a round's bound limits. Null without rounds.")] = None
    backward: Annotated[bool, about("It works back from the goals, so g is the cost to go.")] = False


Fate = Literal["added", "cheaper", "known", "on_path", "over_bound"]
Ending = Literal["expanded", "goal", "at_limit", "cutoff"]
# A function that gives the first so many nodes of the open list, in the order of taking, and the size of the list.
OpenList = Callable[[int], tuple[list[Node], int]]


class Observer(Protocol):
    """A search calls these methods as it runs, so that its loop need not record or print anything itself."""

    def begin(self, rule: Rule, heuristic: Heuristic) -> None:
        """The search starts, with this rule for choosing nodes and this heuristic."""

    def begin_round(self, bound: float) -> None:
        """A search within a bound starts from the root."""

    def take(self, node: Node, rest: OpenList, closed: Callable[[], Sequence[Node]]) -> None:
        """A step begins. The node has left the open list."""

    def successor(self, node: Node, fate: Fate) -> None:
        """The node that was taken has this successor, and `fate` says what the search did with it."""

    def end_step(self, ending: Ending) -> None:
        """The step is over. This is not called for a step during which the budget runs out."""

    def run_out(self) -> None:
        """The budget is spent."""


class CutOff(Exception):
    """A search has reached its budget or its depth limit."""


class Meter:
    """Counts one search's work, and ends it when the budget is spent."""

    def __init__(self, budget: Budget, observer: Observer | None = None) -> None:
        self.observer = observer
        self.expanded = self.generated = self.largest_frontier = self.memory = 0
        self._nodes, self._deadline = budget.nodes, time.monotonic() + budget.seconds

    def check_budget(self) -> None:
        if self.generated >= self._nodes or time.monotonic() > self._deadline:
            if self.observer:
                self.observer.run_out()
            raise CutOff

    def expand(self, problem: Problem[Any, Any], state: Any) -> list[tuple[Any, Any, float]]:
        self.check_budget()
        successors = list(problem.successors(state))
        self.expanded += 1
        self.generated += len(successors)
        for action, _, cost in successors:
            if not cost >= 0:
                raise InputError(f"{action} from {problem.show(state)} costs {cost}, and no cost may be negative.")
        return successors

    def hold(self, frontier: int, closed: int) -> None:
        """Note how many nodes the search holds now, to find the most that it ever holds."""
        if frontier > self.largest_frontier:
            self.largest_frontier = frontier
        if frontier + closed > self.memory:
            self.memory = frontier + closed

    def result(self, status: Status, goal: Node | None = None) -> Result[Any, Any]:
        nodes = goal.lineage() if goal else []
        path, actions = [node.state for node in nodes], [node.action for node in nodes[1:]]
        return Result(
            status=status,
            path=path,
            actions=actions,
            cost=goal.cost if goal else None,
            expanded=self.expanded,
            generated=self.generated,
            largest_frontier=self.largest_frontier,
            memory=self.memory,
        )
