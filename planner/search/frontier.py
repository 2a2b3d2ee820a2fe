"""One loop for breadth-first, depth-first, uniform-cost, greedy and A* search. They differ in their order alone."""

from collections.abc import Callable, Hashable
from heapq import heappop, heappush, nsmallest
from itertools import count
from typing import Any, NamedTuple

from planner.search.nodes import Meter, Node
from planner.search.problem import Problem


class Order(NamedTuple):
    """The node of the lowest priority is taken first. Ties go to the lower h, and then to the older node."""

    priority: Callable[[float, int, float], float]  # a function of the node's cost, depth and h
    informed: bool = False  # the search uses the heuristic. Otherwise h is 0
    reopens: bool = False  # the search expands a state again if it finds a cheaper path to it


BREADTH_FIRST = Order(lambda cost, depth, h: depth)
DEPTH_FIRST = Order(lambda cost, depth, h: -depth)
UNIFORM_COST = Order(lambda cost, depth, h: cost, reopens=True)
GREEDY = Order(lambda cost, depth, h: h, informed=True)
A_STAR = Order(lambda cost, depth, h: cost + h, informed=True, reopens=True)


def frontier_search(order: Order, problem: Problem[Any, Any], meter: Meter, tree: bool) -> Node | None:
    """Graph search keeps one node for each key in `reached`; tree search keeps no record."""
    priority, informed, reopens = order.priority, order.informed, order.reopens
    root, serial, key = Node(problem.start), count(), problem.key
    frontier: list[tuple[float, float, int, Node]] = [(0, 0, next(serial), root)]
    reached: dict[Hashable, Node] = {key(root.state): root}
    closed: list[Node] = []
    observer = meter.observer

    def open_list(most: int) -> tuple[list[Node], int]:
        entries = [entry for entry in frontier if tree or reached[key(entry[-1].state)] is entry[-1]]
        return [node for *_, node in nsmallest(most, entries)], len(entries)

    while frontier:
        meter.hold(len(frontier), len(closed))
        _, _, _, node = heappop(frontier)
        if not tree and reached[key(node.state)] is not node:
            continue  # a cheaper path to this state was found while the node waited
        if observer:
            observer.take(node, open_list, lambda: closed)
        if problem.is_goal(node.state):
            if observer:
                observer.end_step("goal")
            return node
        closed.append(node)
        depth = node.depth + 1
        for action, state, step in meter.expand(problem, node.state):
            cost = node.cost + step
            rival = None if tree else reached.get(state_key := key(state))
            # Even a search that does not reopen keeps a cheaper state that only shares its key with the rival. For
            # example, a rider who is at a stop earlier can catch vehicles that the later one cannot.
            if rival is None or (cost < rival.cost and (reopens or state != rival.state)):
                child = Node(state, action, cost, depth, node)
                if not tree:
                    reached[state_key] = child
                h = problem.heuristic(state) if informed else 0
                heappush(frontier, (priority(cost, depth, h), h, next(serial), child))
                if observer:
                    observer.successor(child, "cheaper" if rival else "added")
            elif observer:
                observer.successor(Node(state, action, cost, depth, node), "known")
        if observer:
            observer.end_step("expanded")
    return None
