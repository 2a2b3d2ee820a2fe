"""A path along streets, and the positions that it passes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from planner.base.arrays import NONE, layout, offsets, ranges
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

# A part of an edge, as it is travelled. Both ends are millimetres from the edge's source, so `end` may be less.
EDGE_PART = layout(edge="i8", start="i8", end="i8")
_NO_PARTS = np.empty(0, EDGE_PART)


class PathEnd(NamedTuple):
    """The straight lines between a stop or point and the edges of a path, in millimetres."""

    join: Join
    off: int  # between the stop or point and the join
    across: int  # across the join's square, between the join and the edges


class Path(NamedTuple):
    start: PathEnd
    parts: np.ndarray  # EDGE_PART. There are none if the path is one line across a square
    goal: PathEnd

    @property
    def length(self) -> int:
        ends = sum(end.off + end.across for end in (self.start, self.goal))
        return ends + int(lengths_of(self.parts).sum())


def lengths_of(parts: np.ndarray) -> np.ndarray:
    return np.abs(parts["end"] - parts["start"])


def path_of(graph: Graph, start: Join, first: int, arcs: Sequence[int], last: int, goal: Join) -> Path:
    """The path that leaves the start by its connection `first`, follows the arcs, and ends by the goal's `last`."""
    if first == ALONG_EDGE:
        parts = np.array([(start.edge, start.along, goal.along)], EDGE_PART)
        return Path(PathEnd(start, start.off, 0), parts, PathEnd(goal, goal.off, 0))
    if first == ACROSS_SQUARE:
        across = length_across(Line(start.lat, start.lon, goal.lat, goal.lon))
        return Path(
            PathEnd(start, length_to_square(start), across), _NO_PARTS, PathEnd(goal, length_to_square(goal), 0)
        )
    taken, parts = graph.arcs.take(arcs), np.empty(len(arcs) + 2, EDGE_PART)
    whole = parts[1:-1]
    whole["edge"], whole["start"] = taken["edge"], np.where(taken["direction"] == WITH, 0, taken["length"])
    whole["end"] = taken["length"] - whole["start"]
    start_end, parts[0] = _connection(graph, start, first)
    goal_end, (edge, at_goal, at_junction) = _connection(graph, goal, last)
    parts[-1] = edge, at_junction, at_goal
    return Path(start_end, parts, goal_end)


def _connection(graph: Graph, join: Join, number: int) -> tuple[PathEnd, tuple[int, int, int]]:
    """The way from a join's stop or point to a junction, with its EDGE_PART. A corner's part has no length."""
    if number < FIRST_CORNER:
        end = 0 if number == TO_SOURCE else graph.edges["length"].item(join.edge)
        return PathEnd(join, join.off, 0), (join.edge, join.along, end)
    square = graph.edges["square"].item(join.edge)
    assert square != NONE
    corner = graph.squares.corners.item(graph.squares.table["first_corner"].item(square) + number - FIRST_CORNER)
    across = length_across(Line(join.lat, join.lon, *graph.junctions.item(corner)))
    arc = graph.arcs[graph.first_arc[corner]]
    along = 0 if arc["direction"] == WITH else int(arc["length"])
    return PathEnd(join, length_to_square(join), across), (int(arc["edge"]), along, along)


def positions_along(index: WayIndex, edge: np.ndarray, along: np.ndarray) -> np.ndarray:
    """Rows of longitude and latitude, for points given by their edge and their millimetres along it."""
    edges = index.edges[np.unique(edge)]
    points = index.points[ranges(edges["first_point"], edges["end_point"] - edges["first_point"])]
    at = index.points["along"][index.edges["first_point"][edge]] + along
    return np.stack([np.interp(at, points["along"], points[axis]) for axis in ("lon", "lat")], 1) / DEGREE


def polyline_of(index: WayIndex, path: Path) -> tuple[np.ndarray, np.ndarray]:
    """Rows of longitude and latitude along a path from join to join, and the millimetres from the first to each."""
    ends = np.array([(end.join.lon, end.join.lat) for end in (path.start, path.goal)]) / DEGREE
    if not len(path.parts):
        return ends, np.array([0, path.start.across])
    line, walked = _along_parts(index, path.parts)
    if path.start.across:
        line, walked = np.concatenate([ends[:1], line]), np.append(0, walked + path.start.across)
    if path.goal.across:
        line, walked = np.concatenate([line, ends[1:]]), np.append(walked, walked[-1] + path.goal.across)
    return line, walked


def _along_parts(index: WayIndex, parts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows of longitude and latitude along EDGE_PART records, and the millimetres from the first row to each."""
    if not (has_length := parts["start"] != parts["end"]).any():
        return positions_along(index, parts["edge"][:1], parts["start"][:1]), np.zeros(1, int)
    parts = parts[has_length]
    edges, before = index.edges.take(parts["edge"]), offsets(lengths_of(parts))
    sign = np.sign(parts["end"] - parts["start"])  # -1 where an edge's points are passed in reverse
    counts = edges["end_point"] - edges["first_point"]
    first = np.where(sign > 0, edges["first_point"], edges["end_point"] - 1)
    signs = sign.repeat(counts)
    points = index.points.take(first.repeat(counts) + signs * ranges(np.zeros(len(parts), int), counts))
    starts = index.points["along"][edges["first_point"]] + parts["start"]
    walked = before[:-1].repeat(counts) + signs * (points["along"] - starts.repeat(counts))
    # The first and the last edge may reach beyond the path, and each edge begins where the one before it ends.
    at = walked.clip(0, before[-1])
    at = at[np.append(True, at[1:] > at[:-1])]
    return np.stack([np.interp(at, walked, points[axis]) for axis in ("lon", "lat")], 1) / DEGREE, at
