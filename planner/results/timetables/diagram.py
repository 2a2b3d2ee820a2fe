"""Sorts a line's paths into directions, and merges each direction's paths into one list of rows.

A *path* is the places at which a run calls, in order, each as a number. A *diagram* has a row for each place of its
paths, in an order that agrees with every path. A place has two rows if a path passes it twice, or if two paths pass it
in different orders.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from planner.base.arrays import NONE
from planner.timetable.tables import Timetable

_RARE = 1 / 4  # a path with less than this share of a line's runs is rare
_DOUBLING_BACK = 3 / 4  # a path doubles back if its distinct places are fewer than this share of its calls


class Path(NamedTuple):
    places: tuple[int, ...]
    direction_id: int  # the feed's, or NONE


def places_of(timetable: Timetable, stops: np.ndarray) -> tuple[int, ...]:
    """A number for each stop, shared by the platforms of a station and by the stops of one name that lie together."""
    parents = timetable.stops.parent[stops]
    outermost = np.where(parents == NONE, stops, parents)
    places = timetable.places.of_stop[outermost]
    return tuple(np.where(places == NONE, len(timetable.places.stop) + outermost, places).tolist())


class Diagram:
    """One direction of a line. Inside, a row is a *node* of a directed graph, in which each path is a chain."""

    def __init__(self, direction_id: int) -> None:
        self.direction_id = direction_id
        self._nodes_of_path: dict[Path, list[int]] = {}
        self._place: list[int] = []  # per node
        self._successors: list[set[int]] = []  # per node
        self._order: list[int] = []  # the nodes, in the order of the rows
        self._later_places: dict[int, set[int]] = {}  # by place: those that the paths lead on to

    @property
    def paths(self) -> list[Path]:
        return list(self._nodes_of_path)

    @property
    def places(self) -> list[int]:
        """The place of each row."""
        return [self._place[node] for node in self._order]

    def rows_of(self, path: Path) -> list[int]:
        """The row of each of a path's calls. For a path that was not added, a call that fits no row has NONE."""
        row_of_node = {node: row for row, node in enumerate(self._order)}
        return [row_of_node.get(node, NONE) for node in self._nodes_of_path.get(path) or self._matched(path)]

    def fit(self, path: Path) -> int:
        """How well a path goes the same way as this diagram, or 0 if it does not.

        Many feeds have no direction_id, and some give the same one to both directions. So the order of the places
        decides, and direction_id only keeps apart the paths that the feed tells apart.
        """
        has_ids = NONE not in (path.direction_id, self.direction_id)
        if has_ids and path.direction_id != self.direction_id:
            return 0
        shared = set(path.places).intersection(self._place)
        forward = backward = either_way = 0
        for here, there in pairwise(place for place in path.places if place in shared):
            goes_on, comes_back = there in self._later_places[here], here in self._later_places[there]
            if goes_on and comes_back:  # as from the start of a loop, which is also its end
                either_way += 1
            elif goes_on:
                forward += 1
            elif comes_back:
                backward += 1
        if forward < backward or (backward and not has_ids and self._has_ends_of_way_back(path)):
            return 0
        return forward + either_way + 1 if forward or either_way or (shared and has_ids) else 0

    def add(self, path: Path) -> None:
        nodes = self._matched(path)
        lines_up = NONE not in nodes  # such a path leaves the order of the rows as it is
        for position, place in enumerate(path.places):
            if nodes[position] == NONE:
                nodes[position] = self._node_at(position, place, nodes)
        self._link(nodes)
        self._nodes_of_path[path] = nodes
        if not lines_up:
            self._order = self._sorted()
        if not lines_up or any(there not in self._later_places[here] for here, there in pairwise(path.places)):
            self._later_places = self._find_later_places()
        if self.direction_id == NONE:
            self.direction_id = path.direction_id

    def _has_ends_of_way_back(self, path: Path) -> bool:
        """Whether the path ends where the first path starts, or starts where it ends, and neither is a loop.

        The way back may share so much of a one-way system that the order of the places cannot tell it.
        """
        own, other = self.paths[0].places, path.places
        return own[0] != own[-1] and other[0] != other[-1] and (other[-1] == own[0] or other[0] == own[-1])

    def _matched(self, path: Path) -> list[int]:
        """The node of each call that lines up with the present rows, or NONE. Long unbroken stretches match first."""
        nodes = [NONE] * len(path.places)
        matcher = SequenceMatcher(a=path.places, b=self.places, autojunk=False)
        for position, row, length in matcher.get_matching_blocks():
            nodes[position : position + length] = self._order[row : row + length]
        return nodes

    def _node_at(self, position: int, place: int, nodes: list[int]) -> int:
        """A node for a place that comes between the path's other `nodes`, as far as they are known. It may be new.

        The order of two rows that no path has in common is arbitrary, so a node may fit although it did not line up.
        """
        if place in self._place:
            earlier, later = nodes[:position], [node for node in nodes[position + 1 :] if node != NONE]
            self._link([*earlier, *later])
            too_late = self._reachable(later)
            for node, its_place in enumerate(self._place):
                if its_place == place and node not in too_late and self._reachable([node]).isdisjoint(earlier):
                    return node
        self._place.append(place)
        self._successors.append(set())
        return len(self._place) - 1

    def _link(self, chain: Sequence[int]) -> None:
        for node, following in pairwise(chain):
            self._successors[node].add(following)

    def _reachable(self, starts: Iterable[int]) -> set[int]:
        reached = set(starts)
        frontier = list(reached)
        while frontier:
            new = self._successors[frontier.pop()] - reached
            reached |= new
            frontier += new
        return reached

    def _find_later_places(self) -> dict[int, set[int]]:
        """The order of the rows cannot tell this, since it also orders places that no path connects."""
        by_node: dict[int, set[int]] = {}
        by_place: dict[int, set[int]] = defaultdict(set)
        for node in reversed(self._order):
            by_node[node] = set()
            for successor in self._successors[node]:
                by_node[node].update(by_node[successor], [self._place[successor]])
            by_place[self._place[node]] |= by_node[node]
        return by_place

    def _sorted(self) -> list[int]:
        """An order in which each branch is unbroken. At a fork the shorter branch comes first, to stay near it."""
        stops_to_end: dict[int, int] = {}
        for node in reversed(self._topological_order(lambda node: node)):
            stops_to_end[node] = 1 + max((stops_to_end[each] for each in self._successors[node]), default=0)
        return self._topological_order(stops_to_end.__getitem__)

    def _topological_order(self, turn_at_fork: Callable[[int], int]) -> list[int]:
        """Kahn's algorithm with a stack, which follows a branch as far as it can before it takes up the next."""
        waits_for: dict[int, int] = defaultdict(int)
        for successors in self._successors:
            for node in successors:
                waits_for[node] += 1
        stack, order = [node for node in reversed(range(len(self._place))) if not waits_for[node]], []
        while stack:
            order.append(stack.pop())
            for node in sorted(self._successors[order[-1]], key=turn_at_fork, reverse=True):
                waits_for[node] -= 1
                if not waits_for[node]:
                    stack.append(node)
        return order


def diagrams_of(runs_by_path: Mapping[Path, int]) -> list[Diagram]:
    """A diagram for each direction of a line. Parts of a line that have no stop in common get one each."""
    total = sum(runs_by_path.values())

    def turn(path: Path) -> tuple[bool, int, int]:
        """Long paths go first, since they hold the short ones together. But a rare run there and back goes last, or
        it would draw both directions into one diagram."""
        doubles_back = len(set(path.places)) < _DOUBLING_BACK * len(path.places)
        return doubles_back and runs_by_path[path] < _RARE * total, -len(path.places), -runs_by_path[path]

    diagrams: list[Diagram] = []
    for path in sorted(runs_by_path, key=turn):
        diagram = best_fit(diagrams, path)
        if diagram is None:
            diagram = Diagram(path.direction_id)
            diagrams.append(diagram)
        diagram.add(path)
    return diagrams


def best_fit(diagrams: Sequence[Diagram], path: Path) -> Diagram | None:
    fits = [diagram.fit(path) for diagram in diagrams]
    return diagrams[fits.index(max(fits))] if any(fits) else None
