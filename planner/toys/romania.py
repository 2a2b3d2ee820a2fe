"""The road map of Romania from Russell and Norvig's Artificial Intelligence: A Modern Approach."""

from typing import Any

import networkx as nx

from planner.search.problem import Point
from planner.toys.graphs import GraphProblem

_ROADS = {
    "Arad": {"Sibiu": 140, "Timisoara": 118, "Zerind": 75},
    "Bucharest": {"Fagaras": 211, "Giurgiu": 90, "Pitesti": 101, "Urziceni": 85},
    "Craiova": {"Drobeta": 120, "Pitesti": 138, "Rimnicu Vilcea": 146},
    "Hirsova": {"Eforie": 86, "Urziceni": 98},
    "Iasi": {"Neamt": 87, "Vaslui": 92},
    "Lugoj": {"Mehadia": 70, "Timisoara": 111},
    "Mehadia": {"Drobeta": 75},
    "Oradea": {"Sibiu": 151, "Zerind": 71},
    "Rimnicu Vilcea": {"Pitesti": 97, "Sibiu": 80},
    "Sibiu": {"Fagaras": 99},
    "Urziceni": {"Vaslui": 142},
}
_TO_BUCHAREST = {
    "Arad": 366, "Bucharest": 0, "Craiova": 160, "Drobeta": 242, "Eforie": 161, "Fagaras": 176, "Giurgiu": 77,
    "Hirsova": 151, "Iasi": 226, "Lugoj": 244, "Mehadia": 241, "Neamt": 234, "Oradea": 380, "Pitesti": 100,
    "Rimnicu Vilcea": 193, "Sibiu": 253, "Timisoara": 329, "Urziceni": 80, "Vaslui": 199, "Zerind": 374,
}  # fmt: skip

_DRAWN_AT = {  # east and north, roughly as on a map
    "Arad": (0, 45), "Bucharest": (61, 6), "Craiova": (37, -2), "Drobeta": (11, 0), "Eforie": (97, -2),
    "Fagaras": (50, 39), "Giurgiu": (58, -5), "Hirsova": (96, 13), "Iasi": (81, 50), "Lugoj": (11, 20),
    "Mehadia": (11, 10), "Neamt": (62, 57), "Oradea": (13, 63), "Pitesti": (48, 16), "Rimnicu Vilcea": (33, 28),
    "Sibiu": (26, 40), "Timisoara": (0, 31), "Urziceni": (77, 18), "Vaslui": (89, 38), "Zerind": (2, 55),
}  # fmt: skip


class Romania(GraphProblem):
    """The heuristic is the straight-line distance to Bucharest.

    For another goal it is the difference between two such distances, a lower bound by the triangle inequality.
    """

    def __init__(self, start: str = "Arad", goal: str = "Bucharest") -> None:
        graph = nx.Graph((a, b, {"weight": km}) for a, roads in _ROADS.items() for b, km in roads.items())
        super().__init__(graph, start, goal)

    def heuristic(self, state: Any) -> float:
        return abs(_TO_BUCHAREST[state] - _TO_BUCHAREST[str(self.goal)])

    def picture(self) -> dict[str, Any]:
        return {
            "nodes": _DRAWN_AT,
            "edges": list(self.graph.edges(data="weight")),
            "start": self.start,
            "goal": self.goal,
            "to_bucharest": _TO_BUCHAREST,
            "h": {city: self.heuristic(city) for city in _DRAWN_AT},
        }

    def position(self, state: Any) -> Point:
        return _DRAWN_AT[state]
