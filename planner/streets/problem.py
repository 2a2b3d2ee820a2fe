"""A walk along streets as a problem for the general search core.

It has the same states and moves as the compiled search in `kernels/streets/search.py`.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from planner.base.geo import distance
from planner.kernels.streets.connections import (
    ACROSS_SQUARE,
    ALONG_EDGE,
    NO_LABEL,
    connection_label,
    cost_of,
    count_connections,
    is_clear,
    junction_of,
    label_across_square,
    label_along_edge,
    label_of,
)
from planner.kernels.streets.graph import CLOSED, DEGREE, FOOT, MILLIMETRES, Graph, Join, Profile, Squares
from planner.search import Problem
from planner.streets.facts import Kind
from planner.streets.paths import Path, path_of
from planner.streets.tables import Streets

_SLACK = 0.1  # metres taken off the heuristic, since lengths and joins are rounded


class State(NamedTuple):
    junction: int
    has_entered: bool = False  # restricted ground, which the walk may then not leave


START, GOAL = State(-1), State(-2)


class Move(NamedTuple):
    """An action of the search. It prints as the street's name."""

    number: int  # of an arc; or from START and to GOAL, of the join's connection
    name: str

    def __str__(self) -> str:
        return self.name


class _Successor(NamedTuple):
    number: int  # as in `Move`
    edge: int  # which gives the move its name
    state: State
    label: int


class StreetProblem(Problem[State, Move]):
    """The states are the junctions, START and GOAL. The cost is in metres, with more for a road that is unsafe."""

    def __init__(self, streets: Streets, profile: Profile, start: Join, goal: Join) -> None:
        self.start, self._streets, self._profile = START, streets, profile
        self._from, self._to, self._graph = start, goal, _with_named_fields(streets.graph)
        self._last_moves = list(self._connections(goal, inward=True))

    def is_goal(self, state: State) -> bool:
        return state == GOAL

    def successors(self, state: State) -> Iterator[tuple[Move, State, float]]:
        for number, edge, following, label in self._from_start() if state == START else self._from_junction(state):
            if label < NO_LABEL:
                yield Move(number, self._name(edge)), following, cost_of(label) / MILLIMETRES

    def heuristic(self, state: State) -> float:
        """The straight line to the goal's join."""
        if state in (START, GOAL):
            return 0
        return max(distance(*self._position(state), self._to.lat / DEGREE, self._to.lon / DEGREE) - _SLACK, 0)

    def show(self, state: State) -> str:
        if state in (START, GOAL):
            return "start" if state == START else "goal"
        edges = self._streets.graph.arcs["edge"][self._arcs(state)].tolist()
        lat, lon = self._position(state)
        return f"{' / '.join(dict.fromkeys(map(self._name, edges)))} ({lat:.5f},{lon:.5f})"

    def draw(self, path: Sequence[State]) -> str:
        return "\n".join(map(self.show, path))

    def path(self, moves: Sequence[Move]) -> Path:
        """The path along the streets that a solution's moves make."""
        numbers = [move.number for move in moves]
        return path_of(self._streets.graph, self._from, numbers[0], numbers[1:-1], numbers[-1], self._to)

    def _from_start(self) -> Iterator[_Successor]:
        graph, profile, start, goal = self._graph, self._profile, self._from, self._to
        yield _Successor(ALONG_EDGE, start.edge, GOAL, label_along_edge(graph, profile, start, goal, False))
        yield _Successor(ACROSS_SQUARE, start.edge, GOAL, label_across_square(graph, profile, start, goal))
        for number, junction, label in self._connections(start, inward=False):
            yield _Successor(number, start.edge, State(junction), label)

    def _from_junction(self, state: State) -> Iterator[_Successor]:
        if state == GOAL:
            return
        for number, junction, label in self._last_moves:
            if junction == state.junction:
                yield _Successor(number, self._to.edge, GOAL, label)
        for index in self._arcs(state):
            arc = self._streets.graph.arcs[index]
            rate = self._profile.rates[arc["facts"], arc["direction"]]
            is_inside = state.has_entered or arc["enters"] & FOOT
            if rate["cost"] != CLOSED and not (is_inside and arc["leaves"] & FOOT):
                following = State(int(arc["target"]), bool(is_inside))
                yield _Successor(index, int(arc["edge"]), following, label_of(int(arc["length"]), rate))

    def _connections(self, join: Join, inward: bool) -> Iterator[tuple[int, int, int]]:
        """The number, junction and label of each connection that nothing blocks."""
        graph = self._graph
        for number in range(count_connections(graph, join)):
            if is_clear(graph, join, number):
                label = connection_label(graph, self._profile, join, number, inward)
                yield number, int(junction_of(graph, join, number)), label

    def _arcs(self, state: State) -> range:
        return range(self._graph.first_arc.item(state.junction), self._graph.first_arc.item(state.junction + 1))

    def _position(self, state: State) -> tuple[float, float]:
        lat, lon = self._graph.junctions.item(state.junction)
        return lat / DEGREE, lon / DEGREE

    def _name(self, edge: int) -> str:
        streets, edges = self._streets, self._streets.graph.edges
        kind = Kind(streets.facts["kind"].item(edges["facts"].item(edge)))
        return streets.names[edges["name"].item(edge)] or kind.name.lower()


def _with_named_fields(graph: Graph) -> Graph:
    """The same graph, whose records have their fields as attributes, as they do in the kernels' code."""
    table, corners, sides = graph.squares
    return graph._replace(
        edges=graph.edges.view(np.recarray),
        junctions=graph.junctions.view(np.recarray),
        squares=Squares(table.view(np.recarray), corners, sides.view(np.recarray)),
    )
