"""One frontier loop. A strategy is the order in which it takes nodes."""

import heapq
import itertools
import time
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from planner.errors import InputError
from planner.search.problem import Action, Budget, Problem, Result, State


class Node(NamedTuple):
    state: Any
    action: Any
    cost: float
    depth: int
    parent: "Node | None"


class Strategy(NamedTuple):
    priority: Callable[[Problem[Any, Any], Node], float]  # lowest first; ties go to the older node
    optimal: bool  # such a strategy reopens a state that it reaches more cheaply
    informed: bool


STRATEGIES = {
    "bfs": Strategy(lambda problem, node: node.depth, optimal=False, informed=False),
    "dfs": Strategy(lambda problem, node: -node.depth, optimal=False, informed=False),
    "ucs": Strategy(lambda problem, node: node.cost, optimal=True, informed=False),
    "greedy": Strategy(lambda problem, node: problem.heuristic(node.state), optimal=False, informed=True),
    "astar": Strategy(lambda problem, node: node.cost + problem.heuristic(node.state), optimal=True, informed=True),
}


def solve(
    problem: Problem[State, Action], algorithm: str = "astar", budget: Budget | None = None
) -> Result[State, Action]:
    if algorithm not in STRATEGIES:
        raise InputError(f"Unknown algorithm {algorithm!r}. Choose from {', '.join(STRATEGIES)}.")
    strategy, budget, serial = STRATEGIES[algorithm], budget or Budget(), itertools.count()
    deadline = time.monotonic() + budget.seconds
    root = Node(problem.start, None, 0, 0, None)
    frontier = [(strategy.priority(problem, root), next(serial), root)]
    reached: dict[Hashable, Node] = {problem.key(root.state): root}
    expanded = generated = 0
    while frontier:
        node = heapq.heappop(frontier)[2]
        if reached[problem.key(node.state)] is not node:
            continue
        if problem.is_goal(node.state):
            nodes = [node]
            while parent := nodes[-1].parent:
                nodes.append(parent)
            nodes.reverse()
            return Result(
                "solved", [n.state for n in nodes], [n.action for n in nodes[1:]], node.cost, expanded, generated
            )
        if expanded >= budget.nodes or time.monotonic() > deadline:
            return Result("cutoff", [], [], None, expanded, generated)
        expanded += 1
        for action, state, cost in problem.successors(node.state):
            generated += 1
            child, rival = Node(state, action, node.cost + cost, node.depth + 1, node), reached.get(problem.key(state))
            if rival is None or (strategy.optimal and child.cost < rival.cost):
                reached[problem.key(state)] = child
                heapq.heappush(frontier, (strategy.priority(problem, child), next(serial), child))
    return Result("exhausted", [], [], None, expanded, generated)
