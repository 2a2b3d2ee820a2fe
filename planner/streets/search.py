"""The Python side of the street kernels: runs their searches, and turns the results into paths and positions."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from planner.base.arrays import NEVER, NONE, offsets, ranges
from planner.kernels.queues import new_buckets
from planner.kernels.streets.graph import DEGREE, JOIN, MILLIMETRES, VISIT, Graph, Join, StreetMemory
from planner.kernels.streets.joins import join_streets
from planner.kernels.streets.search import flood_streets, walk_streets
from planner.kernels.vectors import LANES
from planner.streets.tables import Streets

LONGEST = 500_000  # metres that a search goes at most, which keeps its lengths within 32 bits
_LEAST_SPACING = 10  # metres between the samples of `streets_within`
_MOST_SAMPLES = 1_000_000  # the spacing grows to keep the samples to about this many

Ball = tuple[float, float, float, float]  # x, y, z and radius, in metres

_idle_memory: list[StreetMemory] = []  # kept from finished searches, for reuse


class EdgePart(NamedTuple):
    """A part of an edge, as it is walked. Both ends are millimetres from the edge's source, so `end` may be less."""

    edge: int
    start: int
    end: int


def find_joins(streets: Streets, lat: np.ndarray, lon: np.ndarray, step_free: bool, metres: float) -> np.ndarray:
    """A JOIN record for each position: where it meets the nearest edge within `metres`."""
    joins = np.zeros(len(lat), JOIN)
    lat, lon = np.array(lat, float), np.array(lon, float)  # one kind of array, so that the kernel is compiled once
    join_streets(streets.grid, streets.graph.edges, streets.points, lat, lon, step_free, float(metres), joins)
    return joins


def ball_around(xyz: np.ndarray) -> Ball:
    """A ball that holds all these positions."""
    if len(xyz) == 1:
        return xyz.item(0), xyz.item(1), xyz.item(2), 0.0
    x, y, z = centre = xyz.sum(axis=0) / len(xyz)
    return float(x), float(y), float(z), float(np.sqrt(((xyz - centre) ** 2).sum(axis=1).max()))


class StreetSearch:
    """Runs street searches, one at a time. Its memory holds a search's result until the next search starts."""

    def __init__(self, graph: Graph, memory: StreetMemory, step_free: bool) -> None:
        self._graph, self._memory, self._step_free = graph, memory, step_free

    def lengths(self, starts: np.ndarray, targets: np.ndarray, ball: Ball, metres: float) -> np.ndarray:
        """The millimetres from the nearest start to each target, or NEVER if over `metres`.

        Starts and targets are JOIN records. The search is A*, aimed at `ball`, which must hold the targets.
        """
        lengths, limit = np.empty(len(targets), np.int32), int(min(metres, LONGEST) * MILLIMETRES)
        walk_streets(self._graph, self._memory, starts, targets, ball, self._step_free, limit, lengths)
        return lengths

    def lengths_around(self, starts: np.ndarray, targets: np.ndarray, metres: float) -> np.ndarray:
        """Like `lengths`, but searches everything within `metres`. That is quicker if the targets lie all round."""
        lengths, limit = np.empty(len(targets), np.int32), int(min(metres, LONGEST) * MILLIMETRES)
        flood_streets(self._graph, self._memory, new_buckets(limit), starts, targets, self._step_free, limit, lengths)
        return lengths

    def path(self, start: Join, goal: Join, ball: Ball) -> list[EdgePart]:
        """The shortest path between two joins, which must be connected."""
        length = self.lengths(np.array([start], JOIN), np.array([goal], JOIN), ball, LONGEST).item()
        if start.edge == goal.edge and length == start.off + abs(start.along - goal.along) + goal.off:
            return [EdgePart(start.edge, start.along, goal.along)]
        edges, came_by = self._graph.edges, self._memory.visits["edge"]
        source, target, edge_length = edges["source"], edges["target"], edges["length"]
        if self._length_to(source.item(goal.edge)) + goal.along + goal.off == length:
            junction, path = source.item(goal.edge), [EdgePart(goal.edge, 0, goal.along)]
        else:
            junction, path = target.item(goal.edge), [EdgePart(goal.edge, edge_length.item(goal.edge), goal.along)]
        while (edge := came_by.item(junction)) != NONE:
            if target.item(edge) == junction:
                junction = source.item(edge)
                path.append(EdgePart(edge, 0, edge_length.item(edge)))
            else:
                junction = target.item(edge)
                path.append(EdgePart(edge, edge_length.item(edge), 0))
        by_source = junction == source.item(start.edge) and self._length_to(junction) == start.off + start.along
        path.append(EdgePart(start.edge, start.along, 0 if by_source else edge_length.item(start.edge)))
        path.reverse()
        return path

    def spread(self, starts: np.ndarray, metres: float) -> np.ndarray:
        """Per junction, the millimetres from the nearest start, or NEVER if over `metres`."""
        self.lengths_around(starts, np.empty(0, JOIN), metres)
        visits = self._memory.visits[: len(self._graph.xyz)]
        return np.where(visits["generation"] == self._memory.generation[0], visits["length"], NEVER)

    def _length_to(self, junction: int) -> int:
        visit = self._memory.visits[junction]
        return int(visit["length"]) if visit["generation"] == self._memory.generation[0] else NEVER


@contextmanager
def street_search(streets: Streets, step_free: bool) -> Iterator[StreetSearch]:
    """Lend a `StreetSearch` whose memory no other thread is using."""
    graph = streets.graph
    junctions, entries = len(graph.xyz), len(graph.arcs) + 3
    try:
        memory = _idle_memory.pop()
    except IndexError:
        memory = None
    if not (
        memory and len(memory.visits) >= junctions and len(memory.frontier) >= entries and memory.generation[0] < NEVER
    ):
        memory = StreetMemory(np.zeros(junctions, VISIT), np.empty(entries, np.int64), np.zeros(1, np.int32))
    try:
        yield StreetSearch(graph, memory, step_free)
    finally:
        _idle_memory.append(memory)


def lengths_from_each(
    streets: Streets, step_free: bool, starts: np.ndarray, targets: np.ndarray, first: np.ndarray, metres: float
) -> np.ndarray:
    """Like `StreetSearch.lengths`, for many separate starts. Start i has the targets `first[i]:first[i + 1]`."""
    from planner.kernels.streets.search import new_lane_memory, walk_in_lanes

    graph, lengths = streets.graph, np.empty(len(targets), np.int32)
    order = _in_nearby_groups(graph.xyz[graph.edges["source"][starts["edge"]]], np.arange(len(starts)))
    limit = int(metres * MILLIMETRES)
    walk_in_lanes(graph, new_lane_memory(graph, limit), starts, targets, first, order, step_free, limit, lengths)
    return lengths


def _in_nearby_groups(xyz: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """Order the indices so that each group of LANES lies close together, by splitting as a k-d tree does."""
    if len(indices) <= LANES:
        return indices
    positions = xyz[indices]
    indices = indices[np.argsort(positions[:, np.ptp(positions, axis=0).argmax()])]
    half = (len(indices) // LANES + 1) // 2 * LANES
    return np.concatenate([_in_nearby_groups(xyz, indices[:half]), _in_nearby_groups(xyz, indices[half:])])


def warm_up_streets(streets: Streets) -> None:
    """Compile or load the kernels that a rider's walks use, by running each on empty input.

    A trial walk would not do, because the kernels that it needs depend on where it is.
    """
    nowhere = find_joins(streets, np.empty(0), np.empty(0), step_free=False, metres=0)
    with street_search(streets, step_free=False) as search:
        search.lengths(nowhere, nowhere, ball=(0.0, 0.0, 0.0, 0.0), metres=0)
        search.lengths_around(nowhere, nowhere, metres=0)


def positions_along(streets: Streets, edge: np.ndarray, along: np.ndarray) -> np.ndarray:
    """Rows of longitude and latitude, for points given by their edge and their millimetres along it."""
    edges = streets.graph.edges[np.unique(edge)]
    points = streets.points[ranges(edges["first_point"], edges["end_point"] - edges["first_point"])]
    at = streets.points["along"][streets.graph.edges["first_point"][edge]] + along
    return np.stack([np.interp(at, points["along"], points[axis]) for axis in ("lon", "lat")], 1) / DEGREE


def path_polyline(streets: Streets, path: Sequence[EdgePart]) -> tuple[np.ndarray, np.ndarray]:
    """Rows of longitude and latitude along a path, and the millimetres from its start to each."""
    edge, start, end = np.array(path, np.int64).T
    edges = streets.graph.edges[edge]
    counts = edges["end_point"] - edges["first_point"]
    part = np.repeat(np.arange(len(path)), counts)
    along = streets.points["along"][ranges(edges["first_point"], counts)]
    along -= streets.points["along"][edges["first_point"]][part]
    # Points outside an edge part are moved to its nearer end, and the duplicates are then dropped.
    along = np.clip(along, np.minimum(start, end)[part], np.maximum(start, end)[part])
    walked, kept = np.unique(offsets(np.abs(end - start))[part] + np.abs(along - start[part]), return_index=True)
    return positions_along(streets, edge[part[kept]], along[kept]), walked


def streets_within(
    streets: Streets, joins: np.ndarray, metres: np.ndarray, step_free: bool
) -> tuple[np.ndarray, float]:
    """Sample the streets that can be reached from the joins, each with its own limit in `metres`, for isochrones.

    Returns rows of longitude and latitude, and the metres between the samples.
    """
    limit, edges = int(metres.max() * MILLIMETRES), streets.graph.edges
    starts = joins.copy()
    # One search serves all the limits: a start with a shorter limit begins with the difference already walked.
    starts["off"] += limit - (metres * MILLIMETRES).astype(np.int32)
    with street_search(streets, step_free) as search:
        remaining = limit - search.spread(starts, metres.max())
    usable = edges["step_free_component" if step_free else "component"] >= 0
    from_source = np.flatnonzero(usable & (remaining[edges["source"]] >= 0))
    from_target = np.flatnonzero(usable & (remaining[edges["target"]] >= 0))
    starts = starts[starts["off"] <= limit]

    # From each start, and each end of an edge that was reached, the walk goes on along the edge for what remains.
    edge = np.concatenate([from_source, from_target, starts["edge"]])
    centre = np.concatenate([np.zeros(len(from_source), int), edges["length"][from_target], starts["along"]])
    reach = np.concatenate(
        [remaining[edges["source"][from_source]], remaining[edges["target"][from_target]], limit - starts["off"]]
    )
    if not len(edge):
        return np.empty((0, 2)), _LEAST_SPACING
    start, end = np.maximum(centre - reach, 0), np.minimum(centre + reach, edges["length"][edge])
    spacing = max(_LEAST_SPACING * MILLIMETRES, int((end - start).sum()) // _MOST_SAMPLES)
    counts = (end - start) // spacing + 1
    along = np.repeat(start, counts) + spacing * ranges(np.zeros(len(edge), int), counts)
    return positions_along(streets, np.repeat(edge, counts), along), spacing / MILLIMETRES
