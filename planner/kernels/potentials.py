"""Dijkstra's algorithm on the graph behind the bounds."""

import numpy as np

from planner.kernels.heap import INDEX, heap_pop, heap_push
from planner.kernels.jit import kernel
from planner.kernels.network import Hops


@kernel
def lower_potential(potential: np.ndarray, hops: Hops, more: Hops, starts: np.ndarray, heap: np.ndarray) -> None:
    """Lower it until it falls by no more than a hop's time along any hop. `heap` has room for each spot and hop.

    `starts` hold the end of every hop along which it falls by more now.
    Starting from 0 at a landmark and far elsewhere, that gives the time to the landmark.
    """
    size = len(starts)
    for index, spot in enumerate(starts):
        heap_push(heap, index, potential[spot] << 32 | spot)
    while size:
        size -= 1
        entry = heap_pop(heap, size)
        spot, value = entry & INDEX, entry >> 32
        if value > potential[spot]:
            continue
        for graph in (hops, more):
            for hop in range(graph.first[spot], graph.first[spot + 1]):
                source, lower = graph.source[hop], value + graph.seconds[hop]
                if lower < potential[source]:
                    potential[source] = lower
                    heap_push(heap, size, lower << 32 | source)
                    size += 1
