"""The cheapest path in a networkx graph."""

import math
from collections.abc import Hashable, Iterator, Mapping
from difflib import get_close_matches
from numbers import Real
from typing import Any

import networkx as nx

from planner.base.errors import InputError, UnknownPlace
from planner.base.geo import cartesian
from planner.search import Problem


class GraphProblem(Problem[Hashable, Hashable]):
    """An action is the node that it leads to. An edge without a `weight` costs 1.

    The heuristic is `estimates`, else the nodes' `h`. Failing both, if every node has a position (`x` and `y`, `lat`
    and `lon`, or `pos`), it is the straight-line distance, scaled so that it never exceeds an edge's cost.
    """

    def __init__(
        self,
        graph: nx.Graph,
        start: Hashable,
        goal: Hashable,
        estimates: Mapping[Any, float] | None = None,
        weight: str = "weight",
    ) -> None:
        self.graph, self.start, self.goal = graph, _node(graph, start), _node(graph, goal)
        self._costs: dict[Hashable, dict[Hashable, float]] = {node: {} for node in graph}
        for a, b, cost in graph.edges(data=weight, default=1):
            _check(cost, f"The edge from {a} to {b} costs")
            for here, there in [(a, b)] if graph.is_directed() else [(a, b), (b, a)]:
                self._costs[here][there] = min(cost, self._costs[here].get(there, cost))
        given = nx.get_node_attributes(graph, "h") if estimates is None else estimates
        self._estimates = {_node(graph, node): _check(h, f"The estimate for {node} is") for node, h in given.items()}
        self._estimates = self._estimates or self._straight_lines()

    def is_goal(self, state: Hashable) -> bool:
        return state == self.goal

    def successors(self, state: Hashable) -> Iterator[tuple[Hashable, Hashable, float]]:
        costs = self._costs[state]
        return ((node, node, costs[node]) for node in sorted(costs, key=str))

    def heuristic(self, state: Hashable) -> float:
        return self._estimates.get(state, 0)

    def _straight_lines(self) -> dict[Hashable, float]:
        at = {node: _position(attributes) for node, attributes in self.graph.nodes.items()}
        if len({len(position) for position in at.values()}) > 1:
            return {}
        edges = ((cost, math.dist(at[a], at[b])) for a, costs in self._costs.items() for b, cost in costs.items())
        scale = min((cost / length for cost, length in edges if length), default=0)
        return {node: scale * math.dist(position, at[self.goal]) for node, position in at.items()}


def _position(attributes: Mapping[str, Any]) -> tuple[float, ...]:
    """A node's coordinates, or () if it has none that can be used."""
    try:
        if "lat" in attributes:
            position: Any = cartesian(float(attributes["lat"]), float(attributes["lon"]))
        else:
            position = attributes["pos"] if "pos" in attributes else (attributes["x"], attributes["y"])
        numbers = tuple(map(float, position))
    except (KeyError, TypeError, ValueError):
        return ()
    return numbers if all(map(math.isfinite, numbers)) else ()


def _check(value: Any, what: str) -> float:
    if not (isinstance(value, Real) and 0 <= float(value) < 1e100):
        raise InputError(f"{what} {value!r}. It must be a finite number, and not negative.")
    return value  # type: ignore[return-value]


def _node(graph: nx.Graph, name: Hashable) -> Hashable:
    """The node `name`, or else the only node whose text matches `name` in any letter case."""
    if name in graph:
        return name
    if len(same := [node for node in graph if str(node).casefold() == str(name).strip().casefold()]) == 1:
        return same[0]
    close = get_close_matches(str(name), list(map(str, graph)), 3, 0.5) or sorted(map(str, graph))[:20]
    raise UnknownPlace(f"The graph has no node {name!r}. It has {', '.join(close)}.", suggestions=close)
