"""The walks between all stops that may be near, worked out once for every rider."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial import cKDTree

from planner.base import limits
from planner.kernels.network import NONE
from planner.streets.search import LONGEST
from planner.walking.estimates import are_together, estimates
from planner.walking.locations import Locations
from planner.walking.pedestrian import LONGEST_WALK
from planner.walking.terrain import Terrain
from planner.walking.ways import NO_WAY, WAY

_BATCH = 200_000  # pairs, to hold the peak of memory down


class StopWalks(NamedTuple):
    """Pairs of stops, sorted, with WAY records for the walk out and for the walk back."""

    here: np.ndarray
    there: np.ndarray
    together: np.ndarray  # near for any rider
    wanted: np.ndarray
    outward: np.ndarray
    inward: np.ndarray


def walks_between(terrain: Terrain, stops: Locations, served: np.ndarray, wanted: np.ndarray) -> StopWalks:
    """From each stop to those with service that some rider would call near; and for the `wanted` pairs, either way."""
    wanted = np.concatenate([wanted, np.fliplr(wanted)], dtype=np.int64)
    selves = np.flatnonzero(served).repeat(2).reshape(-1, 2)
    pairs = np.concatenate([selves, _neighbours(stops, served), _siblings(stops, served), wanted])
    keys = np.sort(pairs[:, 0] * len(stops) + pairs[:, 1])
    keys = keys[np.diff(keys, prepend=NONE) > 0]
    here, there = np.divmod(keys, len(stops))
    together = np.asarray(are_together(stops.take(here), stops.take(there)))
    is_wanted = np.isin(keys, wanted[:, 0] * len(stops) + wanted[:, 1])
    at_any_distance = together | is_wanted

    def measure(inward: bool) -> np.ndarray:
        ways = np.empty(len(keys), WAY)
        for chosen, metres in ((~at_any_distance, LONGEST_WALK), (at_any_distance, LONGEST)):
            rows = np.flatnonzero(chosen)
            for start in range(0, len(rows), _BATCH):
                batch = rows[start : start + _BATCH]
                ways[batch] = terrain.ways(stops.take(here[batch]), stops.take(there[batch]), metres, inward)
        # Where transfers.txt allows a walk that has no way, its leg is an estimate, and that much counts as walking.
        cut = np.flatnonzero(is_wanted & (ways["source"] == NO_WAY))
        ways["foot"][cut] = estimates(stops.take(here[cut]), stops.take(there[cut]), terrain.has_map)["foot"]
        return ways

    outward = measure(inward=False)
    inward = measure(inward=True) if terrain.pathways.exist else outward  # only pathways may be one-way
    kept = at_any_distance | (np.minimum(outward["radius"], inward["radius"]) <= LONGEST_WALK)
    if kept.all():
        return StopWalks(here, there, together, is_wanted, outward, inward)
    return StopWalks(here[kept], there[kept], together[kept], is_wanted[kept], outward[kept], inward[kept])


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
