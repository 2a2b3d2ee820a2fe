"""The footpaths between all stops within walking distance of each other, computed once for all riders."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial import cKDTree

from planner.base import limits
from planner.base.arrays import NONE
from planner.kernels.streets.graph import AGAINST, WITH, Profile
from planner.streets.pedestrian import LONGEST_WALK
from planner.streets.search import LONGEST
from planner.streets.terrain import Terrain
from planner.streets.walks import FOOTPATH, NO_PATH, Locations, are_together, estimates

_BATCH = 50_000  # pairs measured at a time, to limit peak memory


class StopWalks(NamedTuple):
    """Pairs of stops, sorted, with a footpath in each direction."""

    here: np.ndarray
    there: np.ndarray
    together: np.ndarray  # the same stop or station, so within every rider's limit
    wanted: np.ndarray  # the caller asked for this pair, at any distance
    outward: np.ndarray  # FOOTPATH, from `here` to `there`
    inward: np.ndarray  # FOOTPATH, from `there` to `here`


def walks_between(terrain: Terrain, stops: Locations, served: np.ndarray, wanted: np.ndarray) -> StopWalks:
    """The footpaths from each stop to the served stops that some rider could walk to.

    `wanted` has pairs of stops that are measured too, in both directions and however far apart they are.
    """
    count = len(stops)
    wanted = np.concatenate([wanted, np.fliplr(wanted)], dtype=np.int64)
    # A pair's key is its first stop times the number of stops, plus its second stop.
    wanted_keys = wanted[:, 0] * count + wanted[:, 1]
    together_keys = np.append(np.flatnonzero(served) * (count + 1), _siblings(stops, served))
    keys = np.concatenate([_neighbours(stops, served), together_keys, wanted_keys])
    keys.sort()
    keys = keys[np.append(True, keys[1:] != keys[:-1])[: len(keys)]]  # without duplicates
    here, there = np.divmod(keys, count)
    is_wanted, together = np.zeros((2, len(keys)), bool)
    is_wanted[keys.searchsorted(wanted_keys)] = True
    together[keys.searchsorted(together_keys)] = True
    together[is_wanted] = are_together(stops.take(here[is_wanted]), stops.take(there[is_wanted]))
    at_any_distance = together | is_wanted

    def measure(footpaths: np.ndarray, is_needed: np.ndarray | bool, inward: bool) -> np.ndarray:
        for chosen, metres in ((~at_any_distance, LONGEST_WALK), (at_any_distance, LONGEST)):
            rows = np.flatnonzero(chosen & is_needed)
            for start in range(0, len(rows), _BATCH):
                batch = rows[start : start + _BATCH]
                footpaths.put(
                    batch, terrain.footpaths(stops.take(here[batch]), stops.take(there[batch]), metres, inward)
                )
        # transfers.txt may allow a walk for which no path exists. Its walking time is then estimated.
        cut_off = np.flatnonzero(is_wanted & (footpaths["source"] == NO_PATH))
        estimated = estimates(stops.take(here[cut_off]), stops.take(there[cut_off]), terrain.has_map)
        footpaths["walk_seconds"][cut_off] = estimated["walk_seconds"]
        return footpaths

    outward = inward = measure(np.empty(len(keys), FOOTPATH), True, inward=False)
    if terrain.pathways.exist or _has_one_ways(terrain.profile):
        # Most pairs are listed both ways round, so their way back has been measured already.
        opposite = keys.searchsorted(there * count + here).clip(max=len(keys) - 1)
        inward = measure(outward[opposite], keys[opposite] != there * count + here, inward=True)
    kept = at_any_distance | (np.minimum(outward["counted_metres"], inward["counted_metres"]) <= LONGEST_WALK)
    if kept.all():
        return StopWalks(here, there, together, is_wanted, outward, inward)
    kept_outward = outward[kept]
    kept_inward = kept_outward if inward is outward else inward[kept]
    return StopWalks(here[kept], there[kept], together[kept], is_wanted[kept], kept_outward, kept_inward)


def _has_one_ways(profile: Profile) -> bool:
    return bool((profile.rates[:, WITH] != profile.rates[:, AGAINST]).any())


def _neighbours(stops: Locations, served: np.ndarray) -> np.ndarray:
    """The keys of the pairs (stop, served stop) that are within LONGEST_WALK in a straight line."""
    placed = ~np.isnan(stops.lat)
    sources, targets = np.flatnonzero(placed), np.flatnonzero(placed & served)
    source_tree, target_tree = cKDTree(stops.xyz[sources]), cKDTree(stops.xyz[targets])
    limits.check(source_tree.count_neighbors(target_tree, LONGEST_WALK), limits.CHANGES, "Pairs of stops within a walk")
    found = source_tree.sparse_distance_matrix(target_tree, LONGEST_WALK, output_type="ndarray")
    return sources[found["i"]] * len(stops) + targets[found["j"]]


def _siblings(stops: Locations, served: np.ndarray) -> np.ndarray:
    """The keys of the pairs (stop, served stop) that are in the same station."""
    children = pd.DataFrame({"station": stops.station, "stop": np.arange(len(stops))})[stops.station != NONE]
    limits.check((children["station"].value_counts() ** 2).sum(), limits.CHANGES, "Pairs of stops within a station")
    pairs = children.merge(children[served[children["stop"]]], on="station")
    return (pairs["stop_x"] * len(stops) + pairs["stop_y"]).to_numpy(np.int64)
