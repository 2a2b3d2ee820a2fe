"""Shortest walks along streets to everything within a length."""

import numpy as np

from planner.base.arrays import NONE
from planner.kernels.buckets import dequeue, enqueue
from planner.kernels.jit import kernel, step
from planner.kernels.streets.graph import Graph, StreetMemory
from planner.kernels.streets.search import length_to, read_lengths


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


@step
def shorten(memory: StreetMemory, junction: int, length: int, limit: int) -> bool:
    """Note this way to the junction if it is the shortest so far, and say whether it is."""
    if length >= min(length_to(memory, junction), limit + 1):
        return False
    visit = memory.visits[junction]
    if visit.generation != memory.generation[0]:
        visit.waiting = False
    visit.generation, visit.length = memory.generation[0], length
    return True
