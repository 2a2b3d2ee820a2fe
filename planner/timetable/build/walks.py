"""All of a timetable that depends on how riders walk."""

import numpy as np

from planner.kernels.network import Changing, Hops
from planner.kernels.street_graph import JOIN
from planner.streets.tables import Streets
from planner.timetable.build.bounds import build_bounds, with_changes
from planner.timetable.build.changes import build_changes
from planner.timetable.tables import ANY_RIDER, Footing, Spots, TransferRules, Walks, usual_rider
from planner.walking.locations import Locations
from planner.walking.pathways import Pathways
from planner.walking.terrain import Terrain


def build_walks(
    stops: Locations, spots: Spots, rules: TransferRules, rides: Hops, pathways: Pathways, streets: Streets
) -> Walks:
    terrain = Terrain(stops, streets, pathways, step_free=False)
    anyone = step_free = _footing(terrain, terrain, spots, rules)
    if not terrain.is_flat:
        step_free = _footing(Terrain(stops, streets, pathways, step_free=True), terrain, spots, rules)

    def hops(rider: Changing) -> Hops:
        """A wheelchair may join another way, and so have the shorter walk."""
        found = with_changes(rides, anyone.changes.forward, rider, spots)
        return found if step_free is anyone else with_changes(found, step_free.changes.forward, rider, spots)

    usual_hops, any_hops, xyz = hops(usual_rider(streets.exist)), hops(ANY_RIDER), stops.xyz[spots.stop]
    usual_bounds, any_bounds = build_bounds(usual_hops, spots, xyz), build_bounds(any_hops, spots, xyz)
    return Walks(anyone, step_free, usual_bounds, any_bounds, usual_hops, any_hops)


def _footing(terrain: Terrain, anyone: Terrain, spots: Spots, rules: TransferRules) -> Footing:
    joins = terrain.stops.joins
    return Footing(
        build_changes(terrain, anyone, spots, rules, spots.served), np.empty(0, JOIN) if joins is None else joins
    )
