"""The steps before and after a street search for walks: which pairs of places need one, and their FOOTPATH records.

A query measures a hundred pairs or so. At that size, numpy would take as long over these steps as the search does.
"""

import math
from typing import NamedTuple

import numpy as np

from planner.base import geo
from planner.base.arrays import NEVER, NONE, Record
from planner.kernels.jit import inlined, kernel
from planner.kernels.streets.graph import ACROSS_WATER, ESTIMATE, MILLIMETRES, NO_PATH, OFF_MAP, STREETS
from planner.kernels.transit.network import CUT_OFF, FAR

distance = inlined(geo.distance)


class Side(NamedTuple):
    """The locations at one end of some pairs: one for each pair, or a single one for them all."""

    stop: np.ndarray
    station: np.ndarray
    lat: np.ndarray
    lon: np.ndarray
    joins: np.ndarray


@kernel
def choose_pairs(
    here: Side, there: Side, searches_in_stations: bool, speed: float, footpaths: np.ndarray, chosen: np.ndarray
) -> int:
    """List in `chosen` the pairs that need a search, and return their count. Set the footpaths of the other pairs."""
    count = 0
    for pair in range(len(footpaths)):
        own = pair if len(here.stop) > 1 else 0
        is_same_stop = here.stop[own] == there.stop[pair] != NONE
        is_same_station = here.station[own] == there.station[pair] != NONE
        is_same_position = here.lat[own] == there.lat[pair] and here.lon[own] == there.lon[pair]
        needs_way = not (is_same_stop or is_same_position or (is_same_station and not searches_in_stations))
        edges = here.joins[own].edge, there.joins[pair].edge  # OFF_MAP and ACROSS_WATER are below every edge
        if needs_way and min(edges) > OFF_MAP:
            chosen[count] = pair
            count += 1
        elif needs_way and min(edges) == ACROSS_WATER and max(edges) > OFF_MAP:
            # On an island with no ways, walks are estimates. None of them leads to the ways across the water.
            set_impossible(footpaths[pair])
        else:
            is_placed = not (math.isnan(here.lat[own]) or math.isnan(there.lat[pair]))
            metres = distance(here.lat[own], here.lon[own], there.lat[pair], there.lon[pair]) if is_placed else math.nan
            set_footpath(footpaths[pair], ESTIMATE, metres, geo.DETOUR, speed)
            if is_same_stop or is_same_station:
                footpaths[pair].counted_metres = 0
    return count


@kernel
def set_street_footpaths(chosen: np.ndarray, arrivals: np.ndarray, speed: float, footpaths: np.ndarray) -> None:
    """Set the footpaths of the chosen pairs from the search's ARRIVAL records. A walk's duration is its length."""
    for index in range(len(chosen)):
        length, footpath = arrivals[index].duration, footpaths[chosen[index]]
        if length == NEVER:
            set_impossible(footpath)
        else:
            set_footpath(footpath, STREETS, length / MILLIMETRES, 1.0, speed)


@inlined
def set_footpath(footpath: Record, source: int, metres: float, detour: float, speed: float) -> None:
    """`metres` is NaN if an end has no position. The walk is `detour` times as long as that."""
    footpath.source, footpath.metres = source, metres
    footpath.lift_seconds, footpath.first_inside, footpath.last_inside = 0, NONE, NONE
    if math.isnan(metres):
        footpath.walk_seconds, footpath.counted_metres = 0.0, FAR
    else:
        footpath.walk_seconds = metres / (speed / detour)
        footpath.counted_metres = min(math.ceil(metres * detour), FAR)


@inlined
def set_impossible(footpath: Record) -> None:
    set_footpath(footpath, NO_PATH, math.nan, 1.0, 1.0)
    footpath.counted_metres = CUT_OFF
