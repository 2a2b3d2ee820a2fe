"""A path along streets, and the positions that it passes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from planner.base.arrays import NONE, offsets, ranges
from planner.kernels.streets.connections import (
    ACROSS_SQUARE,
    ALONG_EDGE,
    FIRST_CORNER,
    TO_SOURCE,
    length_across,
    length_to_square,
)
from planner.kernels.streets.geometry import Line
from planner.kernels.streets.graph import DEGREE, WITH, Graph, Join, WayIndex


class EdgePart(NamedTuple):
    """A part of an edge, as it is travelled. Both ends are millimetres from the edge's source, so `end` may be less."""

    edge: int
    start: int
    end: int

    @property
    def length(self) -> int:
        return abs(self.end - self.start)

    def reversed(self) -> "EdgePart":
        return EdgePart(self.edge, self.end, self.start)


class PathEnd(NamedTuple):
    """The straight lines between a stop or point and the edges of a path, in millimetres."""

    join: Join
    off: int  # between the stop or point and the join
    across: int  # across the join's square, between the join and the edges


class Path(NamedTuple):
    start: PathEnd
    parts: list[EdgePart]  # none if the path is one line across a square
    goal: PathEnd

    @property
    def length(self) -> int:
        ends = sum(end.off + end.across for end in (self.start, self.goal))
        return ends + sum(part.length for part in self.parts)


def path_of(graph: Graph, start: Join, first: int, arcs: Sequence[int], last: int, goal: Join) -> Path:
    """The path that leaves the start by its connection `first`, follows the arcs, and ends by the goal's `last`."""
    if first == ALONG_EDGE:
        part = EdgePart(start.edge, start.along, goal.along)
        return Path(PathEnd(start, start.off, 0), [part], PathEnd(goal, goal.off, 0))
    if first == ACROSS_SQUARE:
        across = length_across(Line(start.lat, start.lon, goal.lat, goal.lon))
        return Path(PathEnd(start, length_to_square(start), across), [], PathEnd(goal, length_to_square(goal), 0))
    (start_end, first_part), (goal_end, last_part) = _connection(graph, start, first), _connection(graph, goal, last)
    taken = graph.arcs.take(arcs)
    parts = [
        EdgePart(edge, 0, length) if direction == WITH else EdgePart(edge, length, 0)
        for edge, length, direction in zip(
            *(taken[key].tolist() for key in ("edge", "length", "direction")), strict=True
        )
    ]
    return Path(start_end, [first_part, *parts, last_part.reversed()], goal_end)


def _connection(graph: Graph, join: Join, number: int) -> tuple[PathEnd, EdgePart]:
    """The way from a join's stop or point to a junction. For a corner, the part has no length and marks the corner."""
    if number < FIRST_CORNER:
        end = 0 if number == TO_SOURCE else graph.edges["length"].item(join.edge)
        return PathEnd(join, join.off, 0), EdgePart(join.edge, join.along, end)
    square = graph.edges["square"].item(join.edge)
    assert square != NONE
    corner = graph.squares.corners.item(graph.squares.table["first_corner"].item(square) + number - FIRST_CORNER)
    across = length_across(Line(join.lat, join.lon, *graph.junctions.item(corner)))
    arc = graph.arcs[graph.first_arc[corner]]
    along = 0 if arc["direction"] == WITH else int(arc["length"])
    return PathEnd(join, length_to_square(join), across), EdgePart(int(arc["edge"]), along, along)


def positions_along(index: WayIndex, edge: np.ndarray, along: np.ndarray) -> np.ndarray:
    """Rows of longitude and latitude, for points given by their edge and their millimetres along it."""
    edges = index.edges[np.unique(edge)]
    points = index.points[ranges(edges["first_point"], edges["end_point"] - edges["first_point"])]
    at = index.points["along"][index.edges["first_point"][edge]] + along
    return np.stack([np.interp(at, points["along"], points[axis]) for axis in ("lon", "lat")], 1) / DEGREE


def polyline_of(index: WayIndex, path: Path) -> tuple[np.ndarray, np.ndarray]:
    """Rows of longitude and latitude along a path from join to join, and the millimetres from the first to each."""
    ends = np.array([(end.join.lon, end.join.lat) for end in (path.start, path.goal)]) / DEGREE
    if not path.parts:
        return ends, np.array([0, path.start.across])
    edge, start, end = np.array(path.parts, np.int64).T
    edges = index.edges[edge]
    counts = edges["end_point"] - edges["first_point"]
    part = np.repeat(np.arange(len(edge)), counts)
    along = index.points["along"][ranges(edges["first_point"], counts)]
    along -= index.points["along"][edges["first_point"]][part]
    # Points outside an edge part are moved to its nearer end, and the duplicates are then dropped.
    along = np.clip(along, np.minimum(start, end)[part], np.maximum(start, end)[part])
    walked, kept = np.unique(offsets(np.abs(end - start))[part] + np.abs(along - start[part]), return_index=True)
    line = positions_along(index, edge[part[kept]], along[kept])
    if path.start.across:
        line, walked = np.concatenate([ends[:1], line]), np.append(0, walked + path.start.across)
    if path.goal.across:
        line, walked = np.concatenate([line, ends[1:]]), np.append(walked, walked[-1] + path.goal.across)
    return line, walked
