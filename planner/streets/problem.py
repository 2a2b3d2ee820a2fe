"""A walk along streets as a problem for the general search core."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from planner.base.geo import cartesian
from planner.kernels.streets.graph import DEGREE, MILLIMETRES, Join
from planner.search import Problem
from planner.streets.search import EdgePart, positions_along
from planner.streets.tables import KINDS, Streets

START, GOAL = -1, -2


class Along(NamedTuple):
    """An action of the search: walking along a part of an edge. It prints as the street's name."""

    part: EdgePart
    name: str

    def __str__(self) -> str:
        return self.name


class StreetProblem(Problem[int, Along]):
    """The states are the junctions, START and GOAL. The cost is the metres walked."""

    def __init__(self, streets: Streets, start: Join, goal: Join, step_free: bool) -> None:
        self.start, self._streets, self._step_free = START, streets, step_free
        self._from, self._to = start, goal
        lon, lat = positions_along(streets, np.array([goal.edge]), np.array([goal.along]))[0]
        self._goal_xyz = cartesian(lat, lon).tolist()

    def is_goal(self, state: int) -> bool:
        return state == GOAL

    def successors(self, state: int) -> Iterator[tuple[Along, int, float]]:
        for part, following in self._from_start() if state == START else self._from_junction(state):
            length = abs(part.end - part.start)
            if state == START:
                length += self._from.off
            if following == GOAL:
                length += self._to.off
            yield Along(part, self._name(part.edge)), following, length / MILLIMETRES

    def heuristic(self, state: int) -> float:
        """The straight line to the goal's join, less 10 cm for rounding, plus the walk from the join to the goal."""
        if state in (START, GOAL):
            return 0
        straight = math.dist(self._streets.graph.xyz[state].tolist(), self._goal_xyz)
        return max(straight - 0.1, 0) + self._to.off / MILLIMETRES

    def show(self, state: int) -> str:
        if state in (START, GOAL):
            return "start" if state == START else "goal"
        edge = self._streets.graph.edges[self._arcs(state)["edge"][0]]
        point = self._streets.points[edge["first_point"] if edge["source"] == state else edge["end_point"] - 1]
        names = dict.fromkeys(self._name(each) for each in self._arcs(state)["edge"].tolist())
        return f"{' / '.join(names)} ({point['lat'] / DEGREE:.5f},{point['lon'] / DEGREE:.5f})"

    def draw(self, path: Sequence[int]) -> str:
        return "\n".join(map(self.show, path))

    def _from_start(self) -> Iterator[tuple[EdgePart, int]]:
        join, edge = self._from, self._streets.graph.edges[self._from.edge]
        if join.edge == self._to.edge:
            yield EdgePart(join.edge, join.along, self._to.along), GOAL
        yield EdgePart(join.edge, join.along, 0), int(edge["source"])
        yield EdgePart(join.edge, join.along, int(edge["length"])), int(edge["target"])

    def _from_junction(self, junction: int) -> Iterator[tuple[EdgePart, int]]:
        if junction == GOAL:
            return
        edges, last = self._streets.graph.edges, self._streets.graph.edges[self._to.edge]
        if junction == last["source"]:
            yield EdgePart(self._to.edge, 0, self._to.along), GOAL
        if junction == last["target"]:
            yield EdgePart(self._to.edge, int(last["length"]), self._to.along), GOAL
        for arc in self._arcs(junction):
            if arc["step_free"] or not self._step_free:
                edge, length = int(arc["edge"]), int(arc["length"])
                is_onward = edges["source"].item(edge) == junction
                yield EdgePart(edge, 0, length) if is_onward else EdgePart(edge, length, 0), int(arc["target"])

    def _arcs(self, junction: int) -> np.ndarray:
        graph = self._streets.graph
        return graph.arcs[graph.first_arc.item(junction) : graph.first_arc.item(junction + 1)]

    def _name(self, edge: int) -> str:
        edges = self._streets.graph.edges
        return self._streets.names[edges["name"].item(edge)] or KINDS[edges["kind"].item(edge)]
