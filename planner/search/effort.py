"""Nodes, and the work spent on them."""

import time
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from planner.base.errors import InputError
from planner.search.problem import Budget, Problem, Result, Status


class Node(NamedTuple):
    state: Any
    action: Any = None
    cost: float = 0
    depth: int = 0
    parent: "Node | None" = None

    def lineage(self) -> list["Node"]:
        """The nodes from the root to this one."""
        nodes = [self]
        while parent := nodes[-1].parent:
            nodes.append(parent)
        return nodes[::-1]


# Told of each node as it is taken. The functions give the rest of the open list, next first, and the closed list.
Observer = Callable[[Node, Callable[[], Iterable[Node]], Callable[[], Iterable[Node]]], None]


class CutOff(Exception):
    """A search has reached its budget or its depth limit."""


class Effort:
    """Counts one search's work, and ends it when the budget is spent."""

    def __init__(self, budget: Budget, observer: Observer | None = None) -> None:
        self.observer = observer
        self.expanded = self.generated = self.largest_frontier = self.memory = 0
        self._nodes, self._deadline = budget.nodes, time.monotonic() + budget.seconds

    def check_budget(self) -> None:
        if self.generated >= self._nodes or time.monotonic() > self._deadline:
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
