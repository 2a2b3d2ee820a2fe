"""Mending the landmarks' potentials."""

import numpy as np

from planner.transit.kernel.jit import kernel, step
from planner.transit.kernel.network import Hops


@kernel
def lower_potentials(potentials: np.ndarray, hops: Hops, faster: Hops, queue: np.ndarray, queued: np.ndarray) -> None:
    """Lower them until none falls by more than a hop's time along that hop. They already fit `hops`."""
    spots = len(potentials)
    head = waiting = 0
    for spot in range(spots):
        queued[spot] = False
    for spot in range(spots):
        waiting = relax(potentials, faster, spot, queue, queued, head, waiting)
    while waiting:
        spot = queue[head]
        head, waiting, queued[spot] = (head + 1) % spots, waiting - 1, False
        for graph in (hops, faster):
            waiting = relax(potentials, graph, spot, queue, queued, head, waiting)


@step
def relax(
    potentials: np.ndarray, hops: Hops, spot: int, queue: np.ndarray, queued: np.ndarray, head: int, waiting: int
) -> int:
    for hop in range(hops.first[spot], hops.first[spot + 1]):
        source, seconds, excess = hops.source[hop], hops.seconds[hop], np.int32(0)
        for k in range(potentials.shape[1]):
            excess = max(excess, np.int32(np.int32(potentials[source, k] - potentials[spot, k]) - seconds))
        if excess:
            for k in range(potentials.shape[1]):
                potentials[source, k] = min(potentials[source, k], np.int32(potentials[spot, k] + seconds))
            if not queued[source]:
                queue[(head + waiting) % len(queue)], queued[source] = source, True
                waiting += 1
    return waiting
