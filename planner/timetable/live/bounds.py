"""Keeps the heuristic admissible under live data.

A vehicle that makes up time, or goes where the timetable has none, adds a faster hop to the lower-bound graph. The ALT
landmarks' potentials may then overestimate (see timetable/build/bounds.py). They are not built again, but lowered until
they are feasible on the new hops too. A slower or cancelled run needs no repair, since it makes no journey quicker than
the bounds.

Live runs may also call at stops that have no timetabled service. Those stops need changes that lead to them, which add
hops as well.
"""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from planner.base.arrays import NEVER
from planner.kernels.transit.network import Bounds, Changing, Hops, Network
from planner.options import Options
from planner.timetable.calendar import NO_DAYTIME
from planner.timetable.directory import Directory
from planner.timetable.hops import UNREACHABLE, made_feasible, make_hops, no_hops, targets
from planner.timetable.networks import Patterns
from planner.timetable.tables import ANY_RIDER, BothDirections, StopGroups, Timetable, Walks, usual_rider


def live_hops(network: Network, live: Patterns, stop_groups: StopGroups) -> Hops:
    """The hops of the live patterns, which are the network's last, and of their links, which take no time."""
    stop_group = stop_groups.of_boarding_point()[network.calls["boarding_point"]]
    first_call = len(network.calls) - len(live.calls)
    moving = np.flatnonzero(live.hops < NEVER)
    link_groups = network.link_groups[
        np.maximum(network.link_groups["call"], network.link_groups["to_call"]) >= first_call
    ]
    source = stop_group[np.append(first_call + moving, link_groups["call"])]
    target = stop_group[np.append(first_call + moving + 1, link_groups["to_call"])]
    return make_hops(
        source, target, np.append(live.hops[moving], np.zeros(len(link_groups), int)), len(stop_groups.stop)
    )


def with_repaired_bounds(walks: Walks, stop_groups: StopGroups, extra_hops: Hops) -> Walks:
    """`walks` with all its bounds (usual, any rider's and daytime) lowered until they hold on `extra_hops` too."""
    daytime = walks.daytime

    def of_window(potentials: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        return _feasible_per_boarding_point(
            potentials, walks.usual_hops._replace(seconds=seconds), stop_groups, extra_hops
        )

    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        any_bounds = pool.submit(repaired_bounds, walks.any_bounds, walks.any_hops, stop_groups, extra_hops)
        usual_bounds = pool.submit(repaired_bounds, walks.usual_bounds, walks.usual_hops, stop_groups, extra_hops)
        if len(daytime.period_start):
            daytime = daytime._replace(potentials=np.stack([*pool.map(of_window, daytime.potentials, daytime.seconds)]))
    return walks._replace(daytime=daytime, usual_bounds=usual_bounds.result(), any_bounds=any_bounds.result())


def repaired_bounds(bounds: Bounds, hops: Hops, stop_groups: StopGroups, extra_hops: Hops) -> Bounds:
    """Bounds that held on `hops`, lowered until they hold on `extra_hops` too.

    If an extra hop exceeds the old top speed, the positions shrink until its straight line is no longer than its time.
    """
    positions = bounds.positions[stop_groups.first_boarding_point[:-1]]
    straight = np.linalg.norm(positions[extra_hops.source] - positions[targets(extra_hops)], axis=1)
    scale = np.min(extra_hops.seconds[straight > 0] / straight[straight > 0], initial=1)
    return Bounds(
        _feasible_per_boarding_point(bounds.potentials, hops, stop_groups, extra_hops), bounds.positions * scale
    )


def _feasible_per_boarding_point(
    potentials: np.ndarray, hops: Hops, stop_groups: StopGroups, extra_hops: Hops
) -> np.ndarray:
    """`made_feasible` for potentials that have a row per boarding point, instead of one per stop group."""
    by_stop_group = potentials[stop_groups.first_boarding_point[:-1]]
    return made_feasible(by_stop_group, hops, extra_hops)[stop_groups.of_boarding_point()]


class LiveOnlyStops:
    """Adds changes to the stops at which only live runs call. The timetable's own lead only to stops with service.

    The changes are kept from poll to poll, since the set of such stops seldom changes.
    """

    def __init__(self, directory: Directory) -> None:
        self._directory, base = directory, directory.timetable
        self._stop_groups, self._walks = base.stop_groups, base.walks

    def with_service_at(self, timetable: Timetable, stops: np.ndarray) -> Timetable:
        """The timetable with all these stops marked as served, and with changes that lead to them."""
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
    """The timetable's walks, plus changes to the newly served stop groups. The result has no daytime bounds."""
    from planner.timetable.build.bounds import with_changes
    from planner.timetable.build.cells import joined_by
    from planner.timetable.build.walks import build_changes, merged

    base = directory.timetable
    old, is_new = base.walks, stop_groups.served & ~base.stop_groups.served
    terrain = directory.walker(Options()).terrain

    def for_profile(wheelchair: bool) -> BothDirections:
        own, known = directory.walker(Options(wheelchair=wheelchair)).terrain, old.changes(wheelchair)
        more = build_changes(own, terrain, stop_groups, base.transfer_rules, is_new)
        return BothDirections(*(merged(before, new, stop_groups) for before, new in zip(known, more, strict=True)))

    anyone = for_profile(wheelchair=False)
    step_free = anyone if terrain.is_all_estimated else for_profile(wheelchair=True)

    def with_walks(hops: Hops, rider: Changing) -> Hops:
        more = with_changes(hops, anyone.forward, rider, stop_groups)
        return more if step_free is anyone else with_changes(more, step_free.forward, rider, stop_groups)

    def with_new_changes(bounds: Bounds, hops: Hops, rider: Changing) -> tuple[Bounds, Hops]:
        more = with_walks(hops, rider)
        # A new stop group's potentials start high and are lowered to fit its neighbours'. If they started low, the
        # repair would lower the neighbours' instead, and weaken the bounds.
        potentials = np.where(is_new[stop_groups.of_boarding_point(), None], np.int32(UNREACHABLE), bounds.potentials)
        return repaired_bounds(bounds._replace(potentials=potentials), more, stop_groups, more), more

    def merged_cells(cells: np.ndarray, rider: Changing) -> np.ndarray:
        return joined_by(with_walks(no_hops(old.usual_hops), rider), cells, stop_groups) if len(cells) else cells

    usual = usual_rider(base.streets.exist)
    usual_cells, any_cells = merged_cells(old.usual_cells, usual), merged_cells(old.any_cells, ANY_RIDER)
    usual_bounds, usual_hops = with_new_changes(old.usual_bounds, old.usual_hops, usual)
    any_bounds, any_hops = with_new_changes(old.any_bounds, old.any_hops, ANY_RIDER)
    return Walks(
        anyone, step_free, old.joins, usual_bounds, any_bounds, usual_hops, any_hops, NO_DAYTIME, usual_cells, any_cells
    )
