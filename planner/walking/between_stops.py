"""The walks between all stops that may be near, worked out once for every rider."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial import cKDTree

from planner.base import limits
from planner.kernels.network import NONE
from planner.walking.estimates import are_together, estimates
from planner.walking.locations import Locations
from planner.walking.pedestrian import LONGEST_WALK


class StopWalks(NamedTuple):
    """Pairs of stops, sorted, with WAY records for the walk out and for the walk back."""

    here: np.ndarray
    there: np.ndarray
    together: np.ndarray  # near for any rider
    outward: np.ndarray
    inward: np.ndarray


def walks_between(stops: Locations, served: np.ndarray, wanted: np.ndarray) -> StopWalks:
    """From each stop to those with service that some rider would call near; and for the `wanted` pairs, either way."""
    selves = np.flatnonzero(served).repeat(2).reshape(-1, 2)
    pairs = np.concatenate([selves, _neighbours(stops, served), _siblings(stops, served), wanted, np.fliplr(wanted)])
    keys = np.sort(pairs[:, 0] * len(stops) + pairs[:, 1])
    here, there = np.divmod(keys[np.diff(keys, prepend=NONE) > 0], len(stops))
    origins, destinations = stops.take(here), stops.take(there)
    ways = estimates(origins, destinations)
    return StopWalks(here, there, np.asarray(are_together(origins, destinations)), ways, ways)


def _neighbours(stops: Locations, served: np.ndarray) -> np.ndarray:
    placed = ~np.isnan(stops.lat)
    sources, targets = np.flatnonzero(placed), np.flatnonzero(placed & served)
    source_tree, target_tree = cKDTree(stops.xyz[sources]), cKDTree(stops.xyz[targets])
    limits.check(source_tree.count_neighbors(target_tree, LONGEST_WALK), limits.CHANGES, "Pairs of stops within a walk")
    found = source_tree.sparse_distance_matrix(target_tree, LONGEST_WALK, output_type="ndarray")
    return np.stack([sources[found["i"]], targets[found["j"]]], 1)


def _siblings(stops: Locations, served: np.ndarray) -> np.ndarray:
    children = pd.DataFrame({"station": stops.station, "stop": np.arange(len(stops))})[stops.station != NONE]
    limits.check((children["station"].value_counts() ** 2).sum(), limits.CHANGES, "Pairs of stops within a station")
    pairs = children.merge(children[served[children["stop"]]], on="station")
    return pairs[["stop_x", "stop_y"]].to_numpy(np.int64)
