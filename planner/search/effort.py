"""The work that a search spends."""

import time
from typing import Any

from planner.base.errors import InputError
from planner.search.observer import Node, Observer
from planner.search.problem import Budget, Problem, Result, Status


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
