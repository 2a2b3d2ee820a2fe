"""Keeping the heuristic admissible when vehicles make up time."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from planner.kernels.network import NEVER, Bounds, Hops
from planner.timetable.hops import lowered, make_hops, targets
from planner.timetable.networks import Patterns
from planner.timetable.tables import Spots


def repaired(bounds: Bounds, hops: Hops, spots: Spots, live: Patterns) -> Bounds:
    berth = spots.first_berth[:-1]
    moving = np.flatnonzero(live.hops < NEVER)
    spot = spots.of_berth()[live.calls["berth"]]
    faster = make_hops(spot[moving], spot[moving + 1], live.hops[moving], len(spots.stop))
    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        potentials = np.stack([*pool.map(lambda each: lowered(each, hops, faster), bounds.potentials[berth].T)], 1)
    positions = bounds.positions[berth]
    straight = np.linalg.norm(positions[faster.source] - positions[targets(faster)], axis=1)
    scale = np.min(faster.seconds[straight > 0] / straight[straight > 0], initial=1)
    return Bounds(potentials[spots.of_berth()], bounds.positions * scale)
