"""Placing a trip's stops on its shape."""

import math

import numpy as np

from planner.kernels.jit import kernel

_DETOUR = 0.01  # of two passes by a stop that fit alike, the one that makes the shorter ride wins


@kernel
def place_stops(
    stops: np.ndarray, points: np.ndarray, along: np.ndarray, work: np.ndarray, metres: np.ndarray
) -> float:
    """Set `metres` to each stop's distance along the shape, and return the stops' total distance from it.

    Taking the nearest point for each stop fails on loops, so this finds the best placing that keeps their order.
    `stops` and `points` are x and y in metres. `work` is [3, stop, segment].
    """
    cost, share, before = work[0], work[1], work[2]
    segments = len(points) - 1
    for stop in range(len(stops)):
        earlier, earlier_cost = 0, math.inf
        for segment in range(segments):
            x, y = stops[stop, 0] - points[segment, 0], stops[stop, 1] - points[segment, 1]
            dx, dy = points[segment + 1, 0] - points[segment, 0], points[segment + 1, 1] - points[segment, 1]
            t = min(max((x * dx + y * dy) / (dx * dx + dy * dy + 1e-9), 0.0), 1.0)
            best = math.sqrt((x - t * dx) ** 2 + (y - t * dy) ** 2)
            if stop == 0:
                best -= _DETOUR * along[segment]
            else:
                best, before[stop, segment] = best + earlier_cost, earlier
                previous = cost[stop - 1, segment]
                if previous < earlier_cost:  # on the same segment as the stop before, and not behind it
                    u = max(t, share[stop - 1, segment])
                    same = previous + math.sqrt((x - u * dx) ** 2 + (y - u * dy) ** 2)
                    if same < best:
                        best, t, before[stop, segment] = same, u, segment
                    earlier, earlier_cost = segment, previous
            cost[stop, segment], share[stop, segment] = best, t
    last, end = len(stops) - 1, 0
    for segment in range(segments):
        if cost[last, segment] + _DETOUR * along[segment] < cost[last, end] + _DETOUR * along[end]:
            end = segment
    total = cost[last, end]
    for stop in range(last, -1, -1):
        metres[stop] = along[end] + share[stop, end] * (along[end + 1] - along[end])
        end = int(before[stop, end]) if stop else end
    return total + _DETOUR * along[end]
