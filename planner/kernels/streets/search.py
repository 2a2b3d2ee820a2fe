"""Shortest walks along streets: Dijkstra's algorithm, aimed at its targets as A* is."""

import math

import numpy as np

from planner.base.arrays import NEVER, NONE, Record
from planner.kernels.heap import INDEX, heap_pop, heap_push
from planner.kernels.jit import kernel, step
from planner.kernels.streets.graph import MILLIMETRES, Graph, StreetMemory

_SLACK = MILLIMETRES  # a join is measured on a flat map, and may fall a little short of the straight line


@kernel
def walk_streets(
    graph: Graph,
    memory: StreetMemory,
    starts: np.ndarray,
    targets: np.ndarray,
    ball: tuple[float, float, float, float],
    step_free: bool,
    limit: int,
    lengths: np.ndarray,
) -> None:
    """Set `lengths` to the shortest walk from any start to each target, or NEVER past the limit. Both are joins.

    `ball` is the x, y, z and radius of a ball that holds the targets.
    """
    memory.generation[0] += 1
    size = 0
    for start in starts:
        edge = graph.edges[start.edge]
        size = reach(graph, memory, size, edge.source, start.off + start.along, NONE, ball, limit)
        size = reach(graph, memory, size, edge.target, start.off + edge.length - start.along, NONE, ball, limit)
    countdown = 0
    while size > 0:
        size -= 1
        entry = heap_pop(memory.frontier, size)
        estimate, junction = entry >> 32, entry & INDEX
        if countdown == 0:
            countdown = max(len(targets), 16)  # so that looking at the targets costs no more than the search
            if estimate > read_lengths(graph, memory, starts, targets, step_free, limit, lengths) + _SLACK:
                return
        countdown -= 1
        visit = memory.visits[junction]
        if not visit.waiting:
            continue
        visit.waiting = False
        for index in range(graph.first_arc[junction], graph.first_arc[junction + 1]):
            arc = graph.arcs[index]
            if arc.step_free or not step_free:
                size = reach(graph, memory, size, arc.target, visit.length + arc.length, arc.edge, ball, limit)
    read_lengths(graph, memory, starts, targets, step_free, limit, lengths)


@step
def reach(
    graph: Graph,
    memory: StreetMemory,
    size: int,
    junction: int,
    length: int,
    edge: int,
    ball: tuple[float, float, float, float],
    limit: int,
) -> int:
    """Put the junction in the frontier if this is the shortest way there so far. Returns the frontier's size."""
    if length >= length_to(memory, junction):
        return size
    x, y, z, radius = ball
    dx, dy, dz = graph.xyz[junction, 0] - x, graph.xyz[junction, 1] - y, graph.xyz[junction, 2] - z
    estimate = length + int(max(math.sqrt(dx * dx + dy * dy + dz * dz) - radius, 0.0) * MILLIMETRES)
    if estimate > limit + _SLACK:
        return size
    visit = memory.visits[junction]
    visit.generation, visit.length, visit.edge, visit.waiting = memory.generation[0], length, edge, True
    heap_push(memory.frontier, size, estimate << 32 | junction)
    return size + 1


@step
def length_to(memory: StreetMemory, junction: int) -> int:
    visit = memory.visits[junction]
    return visit.length if visit.generation == memory.generation[0] else NEVER


@step
def component_of(edge: Record, step_free: bool) -> int:
    return edge.step_free_component if step_free else edge.component


@step
def read_lengths(
    graph: Graph,
    memory: StreetMemory,
    starts: np.ndarray,
    targets: np.ndarray,
    step_free: bool,
    limit: int,
    lengths: np.ndarray,
) -> int:
    """By what is known so far. Returns the longest, leaving out the targets to which no way can lead."""
    longest = 0
    for index in range(len(targets)):
        target = targets[index]
        edge = graph.edges[target.edge]
        by_source, by_target = length_to(memory, edge.source), length_to(memory, edge.target)
        length, is_connected = min(by_source + target.along, by_target + edge.length - target.along), False
        for start in starts:
            is_connected |= component_of(graph.edges[start.edge], step_free) == component_of(edge, step_free)
            if start.edge == target.edge:
                length = min(length, start.off + abs(start.along - target.along))
        length += target.off
        lengths[index] = length if length <= limit else NEVER
        if is_connected:
            longest = max(longest, lengths[index])
    return longest
