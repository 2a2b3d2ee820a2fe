"""Keeping the heuristic admissible when vehicles make up time, or go where the timetable has none.

Walks to the stops at which only live runs call. The timetable's own lead only to stops with service.
"""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from planner.base.arrays import NEVER
from planner.kernels.transit.network import Bounds, Changing, Hops, Network
from planner.options import Options
from planner.timetable.directory import Directory
from planner.timetable.hops import FAR_AWAY, lowered, make_hops, targets
from planner.timetable.networks import Patterns
from planner.timetable.tables import ANY_RIDER, BothWays, Footing, Spots, Timetable, Walks, usual_rider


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


class Unserved:
    """Keeps the walks from poll to poll, since such stops seldom change."""

    def __init__(self, directory: Directory) -> None:
        self._directory, base = directory, directory.timetable
        self._spots, self._walks = base.spots, base.walks

    def opened(self, timetable: Timetable, stops: np.ndarray) -> Timetable:
        """With service at all these stops."""
        base, stops = self._directory.timetable, stops[self._directory.line_counts[stops] == 0]
        served = base.spots.served.copy()
        served[base.stops.spot[stops]] = True
        if np.array_equal(served, base.spots.served):
            self._spots, self._walks = base.spots, base.walks
        elif not np.array_equal(served, self._spots.served):
            self._spots = base.spots._replace(served=served)
            self._walks = _walks_to(self._directory, self._spots)
        return timetable._replace(spots=self._spots, walks=self._walks, live=timetable.live._replace(stops=stops))


def _walks_to(directory: Directory, spots: Spots) -> Walks:
    from planner.timetable.build.bounds import with_changes
    from planner.timetable.build.walks import build_changes, merged

    base = directory.timetable
    old, is_new = base.walks, spots.served & ~base.spots.served
    terrain = directory.walker(Options()).terrain

    def footing(wheelchair: bool) -> Footing:
        own, known = directory.walker(Options(wheelchair=wheelchair)).terrain, old.footing(wheelchair)
        more = build_changes(own, terrain, spots, base.transfer_rules, is_new)
        changes = (merged(before, new, spots) for before, new in zip(known.changes, more, strict=True))
        return known._replace(changes=BothWays(*changes))

    anyone = footing(wheelchair=False)
    step_free = anyone if terrain.is_flat else footing(wheelchair=True)

    def bounded(bounds: Bounds, hops: Hops, rider: Changing) -> tuple[Bounds, Hops]:
        more = with_changes(hops, anyone.changes.forward, rider, spots)
        if step_free is not anyone:
            more = with_changes(more, step_free.changes.forward, rider, spots)
        # A new spot starts high and comes down to its neighbours, or else it would pull all of them down.
        potentials = np.where(is_new[spots.of_berth(), None], np.int32(FAR_AWAY), bounds.potentials)
        return repaired(bounds._replace(potentials=potentials), more, spots, more), more

    usual_bounds, usual_hops = bounded(old.usual_bounds, old.usual_hops, usual_rider(base.streets.exist))
    any_bounds, any_hops = bounded(old.any_bounds, old.any_hops, ANY_RIDER)
    return Walks(anyone, step_free, usual_bounds, any_bounds, usual_hops, any_hops)
