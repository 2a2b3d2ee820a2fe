"""Keeping the heuristic admissible when vehicles make up time, or go where the timetable has none."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from planner.base.arrays import NEVER
from planner.kernels.transit.network import Bounds, Hops, Network
from planner.timetable.hops import lowered, make_hops, targets
from planner.timetable.networks import Patterns
from planner.timetable.tables import Spots, Walks


def live_hops(network: Network, live: Patterns, spots: Spots) -> Hops:
    """Those of the live patterns, which are the network's last. A link takes no time."""
    spot, first_call = spots.of_berth()[network.calls["berth"]], len(network.calls) - len(live.calls)
    moving = np.flatnonzero(live.hops < NEVER)
    junctions = network.junctions[np.maximum(network.junctions["call"], network.junctions["to_call"]) >= first_call]
    source = spot[np.append(first_call + moving, junctions["call"])]
    target = spot[np.append(first_call + moving + 1, junctions["to_call"])]
    return make_hops(source, target, np.append(live.hops[moving], np.zeros(len(junctions), int)), len(spots.stop))


def with_hops(walks: Walks, spots: Spots, more: Hops) -> Walks:
    daytime = walks.daytime

    def of_window(potentials: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        return _lowered(potentials, walks.usual_hops._replace(seconds=seconds), spots, more)

    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        any_bounds = pool.submit(repaired, walks.any_bounds, walks.any_hops, spots, more)
        usual_bounds = pool.submit(repaired, walks.usual_bounds, walks.usual_hops, spots, more)
        if len(daytime.period_start):
            daytime = daytime._replace(potentials=np.stack([*pool.map(of_window, daytime.potentials, daytime.seconds)]))
    return walks._replace(daytime=daytime, usual_bounds=usual_bounds.result(), any_bounds=any_bounds.result())


def repaired(bounds: Bounds, hops: Hops, spots: Spots, more: Hops) -> Bounds:
    """Bounds that held on `hops`, lowered until they hold on `more` too."""
    positions = bounds.positions[spots.first_berth[:-1]]
    straight = np.linalg.norm(positions[more.source] - positions[targets(more)], axis=1)
    scale = np.min(more.seconds[straight > 0] / straight[straight > 0], initial=1)
    return Bounds(_lowered(bounds.potentials, hops, spots, more), bounds.positions * scale)


def _lowered(potentials: np.ndarray, hops: Hops, spots: Spots, more: Hops) -> np.ndarray:
    return lowered(potentials[spots.first_berth[:-1]], hops, more)[spots.of_berth()]
