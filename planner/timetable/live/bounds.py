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
from planner.timetable.tables import ANY_RIDER, BothWays, ProfileWalks, StopGroups, Timetable, Walks, usual_rider


def live_hops(network: Network, live: Patterns, stop_groups: StopGroups) -> Hops:
    """Those of the live patterns, which are the network's last. A link takes no time."""
    stop_group, first_call = (
        stop_groups.of_boarding_point()[network.calls["boarding_point"]],
        len(network.calls) - len(live.calls),
    )
    moving = np.flatnonzero(live.hops < NEVER)
    link_groups = network.link_groups[
        np.maximum(network.link_groups["call"], network.link_groups["to_call"]) >= first_call
    ]
    source = stop_group[np.append(first_call + moving, link_groups["call"])]
    target = stop_group[np.append(first_call + moving + 1, link_groups["to_call"])]
    return make_hops(
        source, target, np.append(live.hops[moving], np.zeros(len(link_groups), int)), len(stop_groups.stop)
    )


def with_hops(walks: Walks, stop_groups: StopGroups, more: Hops) -> Walks:
    daytime = walks.daytime

    def of_window(potentials: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        return _lowered(potentials, walks.usual_hops._replace(seconds=seconds), stop_groups, more)

    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        any_bounds = pool.submit(repaired, walks.any_bounds, walks.any_hops, stop_groups, more)
        usual_bounds = pool.submit(repaired, walks.usual_bounds, walks.usual_hops, stop_groups, more)
        if len(daytime.period_start):
            daytime = daytime._replace(potentials=np.stack([*pool.map(of_window, daytime.potentials, daytime.seconds)]))
    return walks._replace(daytime=daytime, usual_bounds=usual_bounds.result(), any_bounds=any_bounds.result())


def repaired(bounds: Bounds, hops: Hops, stop_groups: StopGroups, more: Hops) -> Bounds:
    """Bounds that held on `hops`, lowered until they hold on `more` too."""
    positions = bounds.positions[stop_groups.first_boarding_point[:-1]]
    straight = np.linalg.norm(positions[more.source] - positions[targets(more)], axis=1)
    scale = np.min(more.seconds[straight > 0] / straight[straight > 0], initial=1)
    return Bounds(_lowered(bounds.potentials, hops, stop_groups, more), bounds.positions * scale)


def _lowered(potentials: np.ndarray, hops: Hops, stop_groups: StopGroups, more: Hops) -> np.ndarray:
    return lowered(potentials[stop_groups.first_boarding_point[:-1]], hops, more)[stop_groups.of_boarding_point()]


class Unserved:
    """Keeps the walks from poll to poll, since such stops seldom change."""

    def __init__(self, directory: Directory) -> None:
        self._directory, base = directory, directory.timetable
        self._stop_groups, self._walks = base.stop_groups, base.walks

    def opened(self, timetable: Timetable, stops: np.ndarray) -> Timetable:
        """With service at all these stops."""
        base, stops = self._directory.timetable, stops[self._directory.line_counts[stops] == 0]
        served = base.stop_groups.served.copy()
        served[base.stops.stop_group[stops]] = True
        if np.array_equal(served, base.stop_groups.served):
            self._stop_groups, self._walks = base.stop_groups, base.walks
        elif not np.array_equal(served, self._stop_groups.served):
            self._stop_groups = base.stop_groups._replace(served=served)
            self._walks = _walks_to(self._directory, self._stop_groups)
        return timetable._replace(
            stop_groups=self._stop_groups, walks=self._walks, live=timetable.live._replace(stops=stops)
        )


def _walks_to(directory: Directory, stop_groups: StopGroups) -> Walks:
    from planner.timetable.build.bounds import with_changes
    from planner.timetable.build.walks import build_changes, merged

    base = directory.timetable
    old, is_new = base.walks, stop_groups.served & ~base.stop_groups.served
    terrain = directory.walker(Options()).terrain

    def for_profile(wheelchair: bool) -> ProfileWalks:
        own, known = directory.walker(Options(wheelchair=wheelchair)).terrain, old.for_profile(wheelchair)
        more = build_changes(own, terrain, stop_groups, base.transfer_rules, is_new)
        changes = (merged(before, new, stop_groups) for before, new in zip(known.changes, more, strict=True))
        return known._replace(changes=BothWays(*changes))

    anyone = for_profile(wheelchair=False)
    step_free = anyone if terrain.is_flat else for_profile(wheelchair=True)

    def bounded(bounds: Bounds, hops: Hops, rider: Changing) -> tuple[Bounds, Hops]:
        more = with_changes(hops, anyone.changes.forward, rider, stop_groups)
        if step_free is not anyone:
            more = with_changes(more, step_free.changes.forward, rider, stop_groups)
        # A new stop group starts high and comes down to its neighbours, or else it would pull all of them down.
        potentials = np.where(is_new[stop_groups.of_boarding_point(), None], np.int32(FAR_AWAY), bounds.potentials)
        return repaired(bounds._replace(potentials=potentials), more, stop_groups, more), more

    usual_bounds, usual_hops = bounded(old.usual_bounds, old.usual_hops, usual_rider(base.streets.exist))
    any_bounds, any_hops = bounded(old.any_bounds, old.any_hops, ANY_RIDER)
    return Walks(anyone, step_free, usual_bounds, any_bounds, usual_hops, any_hops)
