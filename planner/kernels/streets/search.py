"""Shortest walks along streets: Dijkstra's algorithm, aimed at its targets as A* is.

Shortest walks along streets to everything within a length.

Shortest walks from several starts at once, each in a lane of its own.

A junction is looked at again whenever a lane gets there more quickly. The ways from starts that lie close together soon
run side by side, so that is seldom.
"""

import math
from typing import NamedTuple

import numpy as np

from planner.base.arrays import NEVER, NONE, Record, layout
from planner.kernels.jit import inlined, kernel
from planner.kernels.queues import INDEX, dequeue, enqueue, heap_pop, heap_push, new_buckets
from planner.kernels.streets.graph import MILLIMETRES, Graph, StreetMemory
from planner.kernels.vectors import LANES, lower, new_rows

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


@inlined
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


@inlined
def length_to(memory: StreetMemory, junction: int) -> int:
    visit = memory.visits[junction]
    return visit.length if visit.generation == memory.generation[0] else NEVER


@inlined
def component_of(edge: Record, step_free: bool) -> int:
    return edge.step_free_component if step_free else edge.component


@inlined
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


@kernel
def flood_streets(
    graph: Graph,
    memory: StreetMemory,
    buckets: np.ndarray,
    starts: np.ndarray,
    targets: np.ndarray,
    step_free: bool,
    limit: int,
    lengths: np.ndarray,
) -> None:
    """As `walk_streets`, for targets that lie all round, so that there is nothing to aim at."""
    memory.generation[0] += 1
    visits = memory.visits
    for start in starts:
        edge = graph.edges[start.edge]
        for junction, along in ((edge.source, start.along), (edge.target, np.int32(edge.length - start.along))):
            if shorten(memory, junction, start.off + along, limit):
                enqueue(buckets, visits, junction, start.off + along, 0)
    for bucket in range(len(buckets)):
        while buckets[bucket] != NONE:
            junction = dequeue(buckets, visits, bucket)
            so_far = visits[junction].length
            for arc in graph.arcs[graph.first_arc[junction] : graph.first_arc[junction + 1]]:
                length = so_far + arc.length
                if (arc.step_free or not step_free) and shorten(memory, arc.target, length, limit) and arc.leads_on:
                    enqueue(buckets, visits, arc.target, length, bucket)
    read_lengths(graph, memory, starts, targets, step_free, limit, lengths)


@inlined
def shorten(memory: StreetMemory, junction: int, length: int, limit: int) -> bool:
    """Note this way to the junction if it is the shortest so far, and say whether it is."""
    if length >= min(length_to(memory, junction), limit + 1):
        return False
    visit = memory.visits[junction]
    if visit.generation != memory.generation[0]:
        visit.waiting = False
    visit.generation, visit.length = memory.generation[0], length
    return True


_MARK = layout(generation="i4", next="i4", waiting="?")


class LaneMemory(NamedTuple):
    lengths: np.ndarray  # [junction, lane]
    marks: np.ndarray  # per junction. One of an older generation has no lengths
    buckets: np.ndarray  # the frontier


def new_lane_memory(graph: Graph, limit: int) -> LaneMemory:
    junctions, buckets = len(graph.xyz), new_buckets(limit)
    return LaneMemory(new_rows(junctions, LANES, np.int32), np.zeros(junctions, _MARK), buckets)


@kernel
def walk_in_lanes(
    graph: Graph,
    memory: LaneMemory,
    starts: np.ndarray,
    targets: np.ndarray,
    first: np.ndarray,
    order: np.ndarray,
    step_free: bool,
    limit: int,
    lengths: np.ndarray,
) -> None:
    """Each start has the targets from its `first` to the next. Neighbours in `order` are searched from together."""
    for offset in range(0, len(order), LANES):
        group, generation = order[offset : offset + LANES], offset + 1
        for lane in range(len(group)):
            start = starts[group[lane]]
            edge = graph.edges[start.edge]
            for junction, along in ((edge.source, start.along), (edge.target, np.int32(edge.length - start.along))):
                blank_if_stale(memory, junction, generation, limit)
                row = memory.lengths[junction]
                row[lane] = min(row[lane], start.off + along)
                enqueue(memory.buckets, memory.marks, junction, row[lane], 0)
        for bucket in range(len(memory.buckets)):
            while memory.buckets[bucket] != NONE:
                junction = dequeue(memory.buckets, memory.marks, bucket)
                for arc in graph.arcs[graph.first_arc[junction] : graph.first_arc[junction + 1]]:
                    if (arc.step_free or not step_free) and arc.length <= limit:
                        blank_if_stale(memory, arc.target, generation, limit)
                        least = lower(memory.lengths[arc.target], memory.lengths[junction], arc.length)
                        if least < NEVER and arc.leads_on:
                            enqueue(memory.buckets, memory.marks, arc.target, least, bucket)
        for lane in range(len(group)):
            start = starts[group[lane]]
            for index in range(first[group[lane]], first[group[lane] + 1]):
                target = targets[index]
                edge = graph.edges[target.edge]
                blank_if_stale(memory, edge.source, generation, limit)
                blank_if_stale(memory, edge.target, generation, limit)
                by_source, by_target = memory.lengths[edge.source, lane], memory.lengths[edge.target, lane]
                length = min(by_source + target.along, by_target + edge.length - target.along)
                if start.edge == target.edge:
                    length = min(length, start.off + abs(start.along - target.along))
                lengths[index] = length + target.off if length + target.off <= limit else NEVER


@inlined
def blank_if_stale(memory: LaneMemory, junction: int, generation: int, limit: int) -> None:
    """A blank lane lies just past the limit, so no longer walk gets into it."""
    row = memory.lengths[junction]
    if memory.marks[junction].generation != generation:
        memory.marks[junction].generation = generation
        for lane in range(LANES):
            row[lane] = limit + 1
