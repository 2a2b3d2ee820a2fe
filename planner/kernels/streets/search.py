"""Shortest walks along streets, by three searches that give the same lengths.

- `walk_streets` is A*, for a few targets that lie close together.
- `flood_streets` is Dijkstra's algorithm with a bucket queue, for targets that lie all round.
- `walk_in_lanes` floods from several starts at once, each in its own SIMD lane.

Starts and targets are JOIN records. Lengths and limits are in millimetres.
"""

import math
from typing import NamedTuple

import numpy as np

from planner.base.arrays import NEVER, NONE, Record, layout
from planner.kernels.jit import inlined, kernel
from planner.kernels.queues import INDEX, dequeue, enqueue, heap_pop, heap_push, new_buckets
from planner.kernels.streets.graph import MILLIMETRES, Graph, StreetMemory
from planner.kernels.vectors import LANES, lower, new_rows

_SLACK = MILLIMETRES  # a metre of tolerance: joins are measured in a flat projection, and may be a little short
_MARK = layout(generation="i4", next="i4", waiting="?")  # `next` and `waiting` belong to the bucket queue


class LaneMemory(NamedTuple):
    """The working memory of `walk_in_lanes`."""

    lengths: np.ndarray  # [junction, lane]
    marks: np.ndarray  # _MARK per junction. If its generation is an older one, the junction's lengths are stale
    buckets: np.ndarray  # the frontier, as a bucket queue


def new_lane_memory(graph: Graph, limit: int) -> LaneMemory:
    junctions, buckets = len(graph.xyz), new_buckets(limit)
    return LaneMemory(new_rows(junctions, LANES, np.int32), np.zeros(junctions, _MARK), buckets)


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
    """Set `lengths` to the shortest walk from any start to each target, or NEVER if it is over the limit.

    `ball` is the x, y, z and radius of a ball that holds the targets. The heuristic is the straight line to the ball.
    """
    memory.generation[0] += 1
    size = 0
    for start in starts:
        edge = graph.edges[start.edge]
        size = relax(graph, memory, size, edge.source, start.off + start.along, NONE, ball, limit)
        size = relax(graph, memory, size, edge.target, start.off + edge.length - start.along, NONE, ball, limit)
    countdown = 0
    while size > 0:
        size -= 1
        entry = heap_pop(memory.frontier, size)
        estimate, junction = entry >> 32, entry & INDEX
        if countdown == 0:
            # Stop once no target can get any nearer. Checking reads every target, so it is done only now and then.
            countdown = max(len(targets), 16)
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
                size = relax(graph, memory, size, arc.target, visit.length + arc.length, arc.edge, ball, limit)
    read_lengths(graph, memory, starts, targets, step_free, limit, lengths)


@inlined
def relax(
    graph: Graph,
    memory: StreetMemory,
    size: int,
    junction: int,
    length: int,
    edge: int,
    ball: tuple[float, float, float, float],
    limit: int,
) -> int:
    """Push the junction onto the frontier if this is the shortest path to it so far. Returns the frontier's size."""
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
    """Like `walk_streets`, but with no heuristic: it visits every junction within the limit."""
    memory.generation[0] += 1
    visits = memory.visits
    for start in starts:
        edge = graph.edges[start.edge]
        for junction, along in ((edge.source, start.along), (edge.target, np.int32(edge.length - start.along))):
            if record_if_shorter(memory, junction, start.off + along, limit):
                enqueue(buckets, visits, junction, start.off + along, 0)
    for bucket in range(len(buckets)):
        while buckets[bucket] != NONE:
            junction = dequeue(buckets, visits, bucket)
            so_far = visits[junction].length
            for arc in graph.arcs[graph.first_arc[junction] : graph.first_arc[junction + 1]]:
                length = so_far + arc.length
                if (
                    (arc.step_free or not step_free)
                    and record_if_shorter(memory, arc.target, length, limit)
                    and arc.leads_on
                ):
                    enqueue(buckets, visits, arc.target, length, bucket)
    read_lengths(graph, memory, starts, targets, step_free, limit, lengths)


@inlined
def record_if_shorter(memory: StreetMemory, junction: int, length: int, limit: int) -> bool:
    """Record this length for the junction if it is within the limit and the shortest so far. Returns whether it is."""
    if length >= min(length_to(memory, junction), limit + 1):
        return False
    visit = memory.visits[junction]
    if visit.generation != memory.generation[0]:
        visit.waiting = False
    visit.generation, visit.length = memory.generation[0], length
    return True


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
    """Set the targets' `lengths` from the paths found so far.

    Returns the longest of them, leaving out targets that are in no start's connected component.
    """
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
    """Set `lengths` for many separate starts. Start i has the targets `first[i]:first[i + 1]`.

    The starts are searched from in groups of LANES, taken in `order`. A junction is expanded again whenever any lane
    finds a shorter path to it. That is rare if a group's starts are close together, since their paths soon merge.
    """
    for offset in range(0, len(order), LANES):
        group, generation = order[offset : offset + LANES], offset + 1
        for lane in range(len(group)):
            start = starts[group[lane]]
            edge = graph.edges[start.edge]
            for junction, along in ((edge.source, start.along), (edge.target, np.int32(edge.length - start.along))):
                reset_if_stale(memory, junction, generation, limit)
                row = memory.lengths[junction]
                row[lane] = min(row[lane], start.off + along)
                enqueue(memory.buckets, memory.marks, junction, row[lane], 0)
        for bucket in range(len(memory.buckets)):
            while memory.buckets[bucket] != NONE:
                junction = dequeue(memory.buckets, memory.marks, bucket)
                for arc in graph.arcs[graph.first_arc[junction] : graph.first_arc[junction + 1]]:
                    if (arc.step_free or not step_free) and arc.length <= limit:
                        reset_if_stale(memory, arc.target, generation, limit)
                        least = lower(memory.lengths[arc.target], memory.lengths[junction], arc.length)
                        if least < NEVER and arc.leads_on:
                            enqueue(memory.buckets, memory.marks, arc.target, least, bucket)
        for lane in range(len(group)):
            start = starts[group[lane]]
            for index in range(first[group[lane]], first[group[lane] + 1]):
                target = targets[index]
                edge = graph.edges[target.edge]
                reset_if_stale(memory, edge.source, generation, limit)
                reset_if_stale(memory, edge.target, generation, limit)
                by_source, by_target = memory.lengths[edge.source, lane], memory.lengths[edge.target, lane]
                length = min(by_source + target.along, by_target + edge.length - target.along)
                if start.edge == target.edge:
                    length = min(length, start.off + abs(start.along - target.along))
                lengths[index] = length + target.off if length + target.off <= limit else NEVER


@inlined
def reset_if_stale(memory: LaneMemory, junction: int, generation: int, limit: int) -> None:
    """Reset a junction that this group has not visited. Lanes start at `limit + 1`, which shuts out longer walks."""
    row = memory.lengths[junction]
    if memory.marks[junction].generation != generation:
        memory.marks[junction].generation = generation
        for lane in range(LANES):
            row[lane] = limit + 1
