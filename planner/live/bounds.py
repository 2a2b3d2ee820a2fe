"""Keeping the heuristic admissible when vehicles make up time, or go where the timetable has none."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from planner.kernels.network import NEVER, Bounds, Hops, Network
from planner.timetable.daytime import Daytime
from planner.timetable.hops import lowered_for, make_hops, targets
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
    if len(daytime.period_start):
        windows = [each._replace(bounds=repaired(each.bounds, each.hops, spots, more)) for each in daytime.windows]
        daytime = Daytime(daytime.period_start, daytime.other_days, *windows)
    return walks._replace(
        daytime=daytime,
        usual_bounds=repaired(walks.usual_bounds, walks.usual_hops, spots, more),
        any_bounds=repaired(walks.any_bounds, walks.any_hops, spots, more),
    )


def repaired(bounds: Bounds, hops: Hops, spots: Spots, more: Hops) -> Bounds:
    """Bounds that held on `hops`, lowered until they hold on `more` too."""
    berth = spots.first_berth[:-1]
    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        potentials = np.stack(
            [*pool.map(lambda each: lowered_for(each, hops, more), bounds.potentials[berth].T.copy())], 1
        )
    positions = bounds.positions[berth]
    straight = np.linalg.norm(positions[more.source] - positions[targets(more)], axis=1)
    scale = np.min(more.seconds[straight > 0] / straight[straight > 0], initial=1)
    return Bounds(potentials[spots.of_berth()], bounds.positions * scale)
