"""Shortest walks from several starts at once, each in a lane of its own.

A junction is looked at again whenever a lane gets there more quickly. The ways from starts that lie close together soon
run side by side, so that is seldom.
"""

from typing import NamedTuple

import numpy as np

from planner.base.arrays import NEVER, NONE, layout
from planner.kernels.buckets import dequeue, enqueue, new_buckets
from planner.kernels.jit import kernel, step
from planner.kernels.streets.graph import Graph
from planner.kernels.vectors import LANES, lower, new_rows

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


@step
def blank_if_stale(memory: LaneMemory, junction: int, generation: int, limit: int) -> None:
    """A blank lane lies just past the limit, so no longer walk gets into it."""
    row = memory.lengths[junction]
    if memory.marks[junction].generation != generation:
        memory.marks[junction].generation = generation
        for lane in range(LANES):
            row[lane] = limit + 1
