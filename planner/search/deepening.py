"""Depth-first search within a bound, which holds only one path and its siblings: depth-limited, IDS and IDA*."""

import math
from collections.abc import Hashable
from typing import Any

from planner.search.effort import CutOff, Effort, Node
from planner.search.problem import Problem


def depth_limited(problem: Problem[Any, Any], effort: Effort, tree: bool, limit: int) -> Node | None:
    goal, beyond = _bounded(problem, effort, tree, most_depth=limit)
    if not goal and beyond < math.inf:
        raise CutOff
    return goal


def iterative_deepening(problem: Problem[Any, Any], effort: Effort, tree: bool) -> Node | None:
    goal, limit = None, 0.0
    while not goal and limit < math.inf:
        goal, limit = _bounded(problem, effort, tree, most_depth=limit)
    return goal


def ida_star(problem: Problem[Any, Any], effort: Effort, tree: bool) -> Node | None:
    goal, limit = None, problem.heuristic(problem.start)
    while not goal and limit < math.inf:
        goal, limit = _bounded(problem, effort, tree, most_f=limit)
    return goal


def _bounded(
    problem: Problem[Any, Any], effort: Effort, tree: bool, most_depth: float = math.inf, most_f: float = math.inf
) -> tuple[Node | None, float]:
    """The goal if one is within the bound, and the least bound that would let the search go further.

    As graph search it skips the states of the current path: to remember more would cost the memory that it saves.
    """
    stack, beyond = [Node(problem.start)], math.inf
    path: dict[Hashable, Node] = {}
    while stack:
        effort.hold(len(stack), len(path))
        node = stack.pop()
        while len(path) > node.depth:
            path.popitem()
        if effort.observer:
            effort.observer(node, lambda: stack[::-1], path.values)
        if problem.is_goal(node.state):
            return node, beyond
        if node.depth >= most_depth:
            beyond = most_depth + 1
            continue
        path[node.depth if tree else problem.key(node.state)] = node
        for action, state, step in reversed(effort.expand(problem, node.state)):
            if not tree and problem.key(state) in path:
                continue
            if most_f < math.inf and (f := node.cost + step + problem.heuristic(state)) > most_f:
                beyond = min(beyond, f)
            else:
                stack.append(Node(state, action, node.cost + step, node.depth + 1, node))
    return None, beyond
