"""The graph behind the bounds, and potentials on it. A *hop* is the least time from one spot to a neighbour."""

import numpy as np

from planner.base.arrays import group_offsets, read_only
from planner.kernels.network import Hops
from planner.kernels.potentials import lower_potential


def make_hops(source: np.ndarray, target: np.ndarray, seconds: np.ndarray, spots: int) -> Hops:
    """Of several hops between two spots, the fastest is kept."""
    pair = target.astype(np.int64) * spots + source
    order = np.argsort(pair, kind="stable")  # the input is mostly in order, which a stable sort exploits
    pair, seconds = pair[order], seconds[order].astype(np.int32)
    first_of_pair = np.flatnonzero(np.diff(pair, prepend=-1))
    fastest = np.minimum.reduceat(seconds, first_of_pair)
    target, source = np.divmod(pair[first_of_pair], spots)
    return Hops(read_only(group_offsets(target, spots)), read_only(source.astype(np.int32)), read_only(fastest))


def targets(hops: Hops) -> np.ndarray:
    """The spot at which each hop ends."""
    return np.repeat(np.arange(len(hops.first) - 1, dtype=np.int32), np.diff(hops.first))


def reversed_hops(hops: Hops) -> Hops:
    return make_hops(targets(hops), hops.source, hops.seconds, len(hops.first) - 1)


def lowered(potential: np.ndarray, hops: Hops) -> np.ndarray:
    """The highest potential, nowhere above this one, that is a true bound on the graph."""
    no_more = Hops(read_only(np.zeros_like(hops.first)), hops.source[:0], hops.seconds[:0])
    return _lowered(potential, hops, no_more, np.flatnonzero(potential < potential.max()))


def lowered_for(potential: np.ndarray, hops: Hops, more: Hops) -> np.ndarray:
    """The same for both graphs, of a potential that is true on the first."""
    target = targets(more)
    starts = np.unique(target[potential[more.source] > potential[target] + more.seconds])
    return _lowered(potential, hops, more, starts.astype(np.int64))


def _lowered(potential: np.ndarray, hops: Hops, more: Hops, starts: np.ndarray) -> np.ndarray:
    potential = potential.astype(np.int32)
    heap = np.empty(len(potential) + len(hops.source) + len(more.source) + 1, np.int64)
    lower_potential(potential, hops, more, starts, heap)
    return potential
