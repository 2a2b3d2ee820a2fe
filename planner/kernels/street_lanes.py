"""Shortest walks from several starts at once, each in a lane of its own.

A junction is looked at again whenever a lane gets there more quickly. The ways from starts that lie close together soon
run side by side, so that is seldom.
"""

from typing import NamedTuple

import numpy as np

from planner.base.arrays import layout
from planner.kernels.jit import kernel, step
from planner.kernels.network import NEVER, NONE
from planner.kernels.street_graph import Graph
from planner.kernels.vectors import LANES, lower, new_rows

BUCKET = 1 << 15  # millimetres. The frontier is only this well in order, which is quicker than a heap
_MARK = layout(generation="i4", next="i4", waiting="?")


class LaneMemory(NamedTuple):
    lengths: np.ndarray  # [junction, lane]
    marks: np.ndarray  # per junction. One of an older generation has no lengths
    buckets: np.ndarray  # the frontier: the first junction of each, whose mark has the next


def new_lane_memory(graph: Graph, limit: int) -> LaneMemory:
    junctions, buckets = len(graph.xyz), np.full(limit // BUCKET + 1, NONE, np.int32)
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
                enqueue(memory, junction, row[lane], 0)
        for bucket in range(len(memory.buckets)):
            while memory.buckets[bucket] != NONE:
                junction = memory.buckets[bucket]
                memory.buckets[bucket], memory.marks[junction].waiting = memory.marks[junction].next, False
                for arc in graph.arcs[graph.first_arc[junction] : graph.first_arc[junction + 1]]:
                    if (arc.step_free or not step_free) and arc.length <= limit:
                        blank_if_stale(memory, arc.target, generation, limit)
                        least = lower(memory.lengths[arc.target], memory.lengths[junction], arc.length)
                        is_dead_end = graph.first_arc[arc.target + 1] - graph.first_arc[arc.target] == 1
                        if least < NEVER and not is_dead_end:
                            enqueue(memory, arc.target, least, bucket)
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


@step
def blank_if_stale(memory: LaneMemory, junction: int, generation: int, limit: int) -> None:
    """A blank lane lies just past the limit, so no longer walk gets into it."""
    row = memory.lengths[junction]
    if memory.marks[junction].generation != generation:
        memory.marks[junction].generation = generation
        for lane in range(LANES):
            row[lane] = limit + 1


@step
def enqueue(memory: LaneMemory, junction: int, length: int, current: int) -> None:
    """Into the bucket for this length, or if that one is past, the current one."""
    mark, bucket = memory.marks[junction], min(max(length // BUCKET, current), len(memory.buckets) - 1)
    if not mark.waiting:
        mark.waiting, mark.next, memory.buckets[bucket] = True, memory.buckets[bucket], junction
