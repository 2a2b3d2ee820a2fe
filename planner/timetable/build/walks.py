"""All of a timetable that depends on how riders walk."""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from planner.kernels.streets.graph import JOIN
from planner.kernels.transit.network import Bounds, Changing, Hops, Network
from planner.streets.locations import Locations
from planner.streets.pathways import Pathways
from planner.streets.tables import Streets
from planner.streets.terrain import Terrain
from planner.timetable.build.bounds import build_bounds, with_changes
from planner.timetable.build.changes import build_changes
from planner.timetable.build.daytime import build_daytime
from planner.timetable.calendar import Calendar
from planner.timetable.hops import no_hops
from planner.timetable.tables import ANY_RIDER, Footing, Spots, TransferRules, Walks, usual_rider


class Footings(NamedTuple):
    """The part that needs no times."""

    anyone: Footing
    step_free: Footing
    xyz: np.ndarray  # per spot
    has_map: bool


def build_footings(
    stops: Locations, spots: Spots, rules: TransferRules, pathways: Pathways, streets: Streets
) -> Footings:
    terrain = Terrain(stops, streets, pathways, step_free=False)
    anyone = step_free = _footing(terrain, terrain, spots, rules)
    if not terrain.is_flat:
        step_free = _footing(Terrain(stops, streets, pathways, step_free=True), terrain, spots, rules)
    return Footings(anyone, step_free, stops.xyz[spots.stop], streets.exist)


def build_walks(footings: Footings, spots: Spots, rides: Hops, network: Network, calendar: Calendar) -> Walks:
    anyone, step_free, usual = footings.anyone, footings.step_free, usual_rider(footings.has_map)

    def with_walks(rides: Hops, rider: Changing) -> Hops:
        """A wheelchair may join another way, and so have the shorter walk."""
        hops = with_changes(rides, anyone.changes.forward, rider, spots)
        return hops if step_free is anyone else with_changes(hops, step_free.changes.forward, rider, spots)

    def bounded(rider: Changing) -> tuple[Bounds, Hops]:
        hops = with_walks(rides, rider)
        return build_bounds(hops, spots, footings.xyz), hops

    with ThreadPoolExecutor(1) as aside:
        for_any_rider = aside.submit(bounded, ANY_RIDER)
        usual_bounds, usual_hops = bounded(usual)
        daytime = build_daytime(usual_bounds, usual_hops, with_walks(no_hops(rides), usual), network, calendar, spots)
        any_bounds, any_hops = for_any_rider.result()
    return Walks(anyone, step_free, usual_bounds, any_bounds, usual_hops, any_hops, daytime)


def _footing(terrain: Terrain, anyone: Terrain, spots: Spots, rules: TransferRules) -> Footing:
    joins = terrain.stops.joins
    return Footing(
        build_changes(terrain, anyone, spots, rules, spots.served), np.empty(0, JOIN) if joins is None else joins
    )
