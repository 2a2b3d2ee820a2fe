"""Keeping the heuristic admissible when vehicles make up time."""

import numpy as np

from planner.arrays import group_offsets
from planner.transit.directory import Spots
from planner.transit.kernel.network import NEVER, Bounds, Hops
from planner.transit.kernel.potentials import lower_potentials
from planner.transit.networks import Patterns


def repaired(bounds: Bounds, hops: Hops, spots: Spots, live: Patterns) -> Bounds:
    moving = np.flatnonzero(live.hops < NEVER)
    spot = np.repeat(np.arange(len(spots.berth), dtype=np.int32), spots.berths)[live.calls["berth"]]
    order = moving[np.argsort(spot[moving + 1], kind="stable")]
    here, there, seconds = spot[order], spot[order + 1], live.hops[order]
    faster = Hops(group_offsets(there, len(spots.berth)), here, seconds)
    for array in faster:
        array.flags.writeable = False

    potentials, positions = bounds.potentials[spots.berth], bounds.positions[spots.berth]
    lower_potentials(potentials, hops, faster, np.empty(len(potentials), np.int32), np.empty(len(potentials), bool))
    straight = np.linalg.norm(positions[here] - positions[there], axis=1)
    scale = np.min(seconds[straight > 0] / straight[straight > 0], initial=1)
    return Bounds(np.repeat(potentials, spots.berths, axis=0), bounds.positions * scale)
