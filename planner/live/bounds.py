"""Keeping the heuristic admissible when vehicles make up time."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from planner.kernels.network import NEVER, Bounds, Hops
from planner.timetable.directory import Spots
from planner.timetable.hops import lowered, make_hops, targets
from planner.timetable.networks import Patterns


def repaired(bounds: Bounds, hops: Hops, spots: Spots, live: Patterns) -> Bounds:
    moving = np.flatnonzero(live.hops < NEVER)
    spot = np.repeat(np.arange(len(spots.berth), dtype=np.int32), spots.berths)[live.calls["berth"]]
    faster = make_hops(spot[moving], spot[moving + 1], live.hops[moving], len(spots.berth))
    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        potentials = np.stack(
            [*pool.map(lambda each: lowered(each, hops, faster), bounds.potentials[spots.berth].T)], 1
        )
    positions = bounds.positions[spots.berth]
    straight = np.linalg.norm(positions[faster.source] - positions[targets(faster)], axis=1)
    scale = np.min(faster.seconds[straight > 0] / straight[straight > 0], initial=1)
    return Bounds(np.repeat(potentials, spots.berths, axis=0), bounds.positions * scale)
