"""Dynamic programming: the cost to go, and the best action, for every state that the start leads to."""

import math
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import count
from typing import Any, Generic

from planner.search.effort import CutOff, Effort, Node
from planner.search.problem import UNLIMITED, Action, Budget, Problem, State


@dataclass(frozen=True)
class Policy(Generic[State, Action]):
    cost: dict[State, float]  # to the nearest goal; infinite where there is none
    best: dict[State, tuple[Action, State, float]]  # the successor to take; goals and dead ends have none
    arrivals: dict[State, list[tuple[State, Action, float]]]  # the transitions into each state
    complete: bool  # else the budget ran out, and a cost may be too high

    def transitions(self) -> Iterator[tuple[State, State, float]]:
        return ((before, state, step) for state, ways in self.arrivals.items() for before, _, step in ways)


def cost_to_go(problem: Problem[State, Action], budget: Budget = UNLIMITED) -> Policy[State, Action]:
    return _policy(problem, Effort(budget))


def follow_policy(problem: Problem[Any, Any], effort: Effort, tree: bool) -> Node | None:
    policy, node = _policy(problem, effort), Node(problem.start)
    if not policy.complete:
        raise CutOff
    while node.state in policy.best:
        action, state, step = policy.best[node.state]
        node = Node(state, action, node.cost + step, node.depth + 1, node)
    return node if problem.is_goal(node.state) else None


def _policy(problem: Problem[State, Action], effort: Effort) -> Policy[State, Action]:
    """Lists the states, then solves Bellman's equation in order of cost, which is right on cycles too."""
    arrivals: dict[State, list[tuple[State, Action, float]]] = {problem.start: []}
    waiting = deque([problem.start])
    with suppress(CutOff):
        while waiting:
            effort.hold(len(waiting), len(arrivals) - len(waiting))
            for action, state, step in effort.expand(problem, waiting[0]):
                if state not in arrivals:
                    waiting.append(state)
                arrivals.setdefault(state, []).append((waiting[0], action, step))
            waiting.popleft()

    cost = {state: 0 if problem.is_goal(state) else math.inf for state in arrivals}
    best: dict[State, tuple[Action, State, float]] = {}
    serial = count()
    frontier = [(left, next(serial), state) for state, left in cost.items() if left == 0]
    settled: list[Node] = []

    def open_list() -> list[Node]:
        return [Node(state, cost=left) for left, _, state in sorted(frontier) if left == cost[state]]

    while frontier:
        left, _, state = heappop(frontier)
        if left > cost[state]:
            continue
        if effort.observer:
            effort.check_budget()  # a trace sorts the open list at each step
            effort.observer(Node(state, cost=left), open_list, settled.copy)
            settled.append(Node(state, cost=left))
        for before, action, step in arrivals[state]:
            if step + left < cost[before]:
                cost[before], best[before] = step + left, (action, state, step)
                heappush(frontier, (step + left, next(serial), before))
    return Policy(cost, best, arrivals, complete=not waiting)
