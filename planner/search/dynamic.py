"""Dynamic programming: the cost to go, and the best action, for every state that the start leads to."""

import math
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from heapq import heappop, heappush, nsmallest
from itertools import count
from typing import Any, Generic

from planner.search.effort import CutOff, Effort
from planner.search.observer import Fate, Node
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
    # For an observer alone. A node's cost is that to go, and its parent is the next state on the way to a goal.
    observer, nodes = effort.observer, {state: Node(state) for *_, state in frontier}
    settled: list[Node] = []

    def open_list(most: int) -> tuple[list[Node], int]:
        entries = [entry for entry in frontier if entry[0] == cost[entry[-1]]]
        return [nodes[state] for *_, state in nsmallest(most, entries)], len(entries)

    while frontier:
        left, _, state = heappop(frontier)
        if left > cost[state]:
            continue
        if observer:
            effort.check_budget()  # a trace takes time, and that of a part of the states would mislead
            observer.take(nodes[state], open_list, lambda: settled)
            settled.append(nodes[state])
        for before, action, step in arrivals[state]:
            fate: Fate = "known"
            if step + left < cost[before]:
                fate = "added" if cost[before] == math.inf else "cheaper"
                cost[before], best[before] = step + left, (action, state, step)
                heappush(frontier, (step + left, next(serial), before))
            if observer:
                node = Node(before, action, step + left, nodes[state].depth + 1, nodes[state])
                observer.successor(node, fate)
                if fate != "known":
                    nodes[before] = node
        if observer:
            observer.end_step("expanded")
    return Policy(cost, best, arrivals, complete=not waiting)
