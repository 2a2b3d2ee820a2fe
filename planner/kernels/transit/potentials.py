"""Shortest paths on the graph behind the bounds. A *true* potential falls along no hop by more than its time."""

import numpy as np

from planner.base.arrays import NEVER
from planner.kernels.heap import INDEX, heap_pop, heap_push
from planner.kernels.jit import kernel
from planner.kernels.transit.network import Hops
from planner.kernels.vectors import lower


@kernel
def time_to_landmarks(times: np.ndarray, hops: Hops, landmarks: np.ndarray, heap: np.ndarray) -> None:
    """Dijkstra's algorithm, to the nearest of them. `times` start long, and `heap` has room for each spot and hop."""
    size = len(landmarks)
    for index, spot in enumerate(landmarks):
        times[spot] = 0
        heap_push(heap, index, spot)
    while size:
        size -= 1
        entry = heap_pop(heap, size)
        spot, time = entry & INDEX, entry >> 32
        if time > times[spot]:
            continue
        for hop in range(hops.first[spot], hops.first[spot + 1]):
            source, longer = hops.source[hop], time + hops.seconds[hop]
            if longer < times[source]:
                times[source] = longer
                heap_push(heap, size, longer << 32 | source)
                size += 1


@kernel
def lower_potentials(potentials: np.ndarray, hops: Hops, more: Hops, has_fallen: np.ndarray) -> None:
    """Lower each of LANES columns until it is true on both graphs. `has_fallen` starts out set for each spot.

    This is Bellman and Ford's algorithm. It looks at a hop many times, but at all the columns at once.
    """
    spots, is_upward, is_done = len(potentials), True, False
    while not is_done:
        is_done = True
        for position in range(spots):
            spot = position if is_upward else spots - 1 - position  # a line's stops often have consecutive numbers
            if has_fallen[spot]:
                has_fallen[spot] = is_done = False
                for graph in (hops, more):
                    for hop in range(graph.first[spot], graph.first[spot + 1]):
                        source = graph.source[hop]
                        has_fallen[source] |= lower(potentials[source], potentials[spot], graph.seconds[hop]) < NEVER
        is_upward = not is_upward
