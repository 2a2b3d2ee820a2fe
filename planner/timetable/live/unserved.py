"""Walks to the stops at which only live runs call. The timetable's own lead only to stops with service."""

import numpy as np

from planner.kernels.transit.network import Bounds, Changing, Hops
from planner.options import Options
from planner.timetable.directory import Directory
from planner.timetable.hops import FAR_AWAY
from planner.timetable.live.bounds import repaired
from planner.timetable.tables import ANY_RIDER, BothWays, Footing, Spots, Timetable, Walks, usual_rider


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
    from planner.timetable.build.changes import build_changes, merged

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
