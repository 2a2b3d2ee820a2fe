"""Depth-first search within a bound, which holds only one path and its siblings: depth-limited, IDS and IDA*."""

import math
from collections.abc import Hashable
from typing import Any

from planner.search.nodes import CutOff, Fate, Meter, Node
from planner.search.problem import Problem


def depth_limited(problem: Problem[Any, Any], meter: Meter, tree: bool, limit: int) -> Node | None:
    goal, beyond = _bounded(problem, meter, tree, most_depth=limit)
    if not goal and beyond < math.inf:
        raise CutOff
    return goal


def iterative_deepening(problem: Problem[Any, Any], meter: Meter, tree: bool) -> Node | None:
    goal, limit = None, 0.0
    while not goal and limit < math.inf:
        goal, limit = _bounded(problem, meter, tree, most_depth=limit)
    return goal


def ida_star(problem: Problem[Any, Any], meter: Meter, tree: bool) -> Node | None:
    goal, limit = None, problem.heuristic(problem.start)
    while not goal and limit < math.inf:
        goal, limit = _bounded(problem, meter, tree, most_f=limit)
    return goal


def _bounded(
    problem: Problem[Any, Any], meter: Meter, tree: bool, most_depth: float = math.inf, most_f: float = math.inf
) -> tuple[Node | None, float]:
    """Returns a goal within the bound or None, and the least bound that would let the search go further.

    As graph search, it skips only the states on the current path. Remembering more would use up the memory that a
    depth-first search is meant to save.
    """
    stack, beyond = [Node(problem.start)], math.inf
    path: dict[Hashable, Node] = {}
    observer = meter.observer
    if observer:
        observer.begin_round(min(most_depth, most_f))
    while stack:
        meter.hold(len(stack), len(path))
        node = stack.pop()
        while len(path) > node.depth:
            path.popitem()
        if observer:
            observer.take(node, lambda most: (stack[::-1][:most], len(stack)), lambda: list(path.values()))
        if problem.is_goal(node.state):
            if observer:
                observer.end_step("goal")
            return node, beyond
        if node.depth >= most_depth:
            beyond = most_depth + 1
            if observer:
                observer.end_step("at_limit")
            continue
        path[node.depth if tree else problem.key(node.state)] = node
        children = []
        for action, state, step in meter.expand(problem, node.state):
            cost = node.cost + step
            fate: Fate = "added"
            if not tree and problem.key(state) in path:
                fate = "on_path"
            elif most_f < math.inf and (f := cost + problem.heuristic(state)) > most_f:
                fate, beyond = "over_bound", min(beyond, f)
            else:
                children.append(Node(state, action, cost, node.depth + 1, node))
            if observer:
                observer.successor(Node(state, action, cost, node.depth + 1, node), fate)
        stack.extend(reversed(children))  # so that the first is tried first
        if observer:
            observer.end_step("expanded")
    return None, beyond
