"""Finds the *grounds* that ways run through: parks, woods, cemeteries, car parks, campuses and the like."""

import numpy as np
import pandas as pd
import shapely

from planner.kernels.streets.graph import DEGREE, WayIndex
from planner.streets.facts import Access, Kind, Road, is_off_ground
from planner.streets.paths import positions_along

_BATCH = 500_000  # edges that are made into shapes at a time


def grounds_around(index: WayIndex, edges: np.ndarray, grounds: pd.DataFrame) -> tuple[np.ndarray, pd.DataFrame]:
    """Those of the edges whose middle lies in some grounds, and for each the row of those grounds.

    Of several grounds, those with a name come first, and then the smallest.
    """
    if grounds.empty:
        return edges[:0], grounds
    grounds = grounds.iloc[np.lexsort((shapely.area(grounds["polygon"].to_numpy()), grounds["name"] == ""))]
    tree, best = shapely.STRtree(grounds["polygon"].to_numpy()), np.full(len(edges), len(grounds))
    for first in range(0, len(edges), _BATCH):
        batch = edges[first : first + _BATCH]
        middles = positions_along(index, batch, index.edges["length"][batch] // 2) * DEGREE
        edge, row = tree.query(shapely.points(middles))
        shapely.prepare(tree.geometries[row])
        is_inside = shapely.contains_xy(tree.geometries[row], middles[edge])
        np.minimum.at(best, first + edge[is_inside], row[is_inside])
    return edges[best < len(grounds)], grounds.iloc[best[best < len(grounds)]]


def shut_with_their_parks(facts: np.ndarray, index: WayIndex, grounds: pd.DataFrame) -> None:
    """Mark, in place, the paths in a park that has opening hours as shut at some hours. `facts` is per edge.

    A map seldom shows every gate of such a park. One that is missing would leave the park open for cutting through, and
    make it the only way out for a rider inside.
    """
    is_minor = (facts["road"] <= Road.SERVICE) & ~np.isin(facts["kind"], (Kind.PAVEMENT, Kind.CROSSING, Kind.PLATFORM))
    inside, _ = grounds_around(
        index, np.flatnonzero(is_minor & ~is_off_ground(facts)), grounds[grounds["is_part_time"]]
    )
    for field in ("foot_forward", "foot_backward", "bicycle_forward", "bicycle_backward"):
        facts[field][inside[facts[field][inside] == Access.OPEN]] = Access.PART_TIME
