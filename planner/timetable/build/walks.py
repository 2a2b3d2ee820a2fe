"""All of a timetable that depends on how riders walk."""

from planner.kernels.network import Hops
from planner.timetable.build.bounds import build_bounds, with_changes
from planner.timetable.build.changes import build_changes
from planner.timetable.tables import ANY_RIDER, USUAL_RIDER, Spots, TransferRules, Walks
from planner.walking.locations import Locations


def build_walks(stops: Locations, spots: Spots, rules: TransferRules, rides: Hops) -> Walks:
    changes, xyz = build_changes(stops, spots, rules), stops.xyz[spots.stop]
    usual_hops = with_changes(rides, changes.forward, USUAL_RIDER, spots)
    any_hops = with_changes(rides, changes.forward, ANY_RIDER, spots)
    return Walks(
        changes, build_bounds(usual_hops, spots, xyz), build_bounds(any_hops, spots, xyz), usual_hops, any_hops
    )
