"""The graph behind the bounds, and potentials on it."""

import numpy as np

from planner.base.arrays import group_offsets, read_only
from planner.kernels.network import Hops
from planner.kernels.potentials import lower_potential


def make_hops(here: np.ndarray, there: np.ndarray, seconds: np.ndarray, spots: int) -> Hops:
    """Of several hops between two spots, the fastest is kept."""
    shift = int(spots).bit_length()
    longest = (1 << 63 - 2 * shift) - 1  # a shorter hop keeps any bound true
    packed = np.sort(
        (there.astype(np.int64) << shift | here) << 63 - 2 * shift | np.minimum(seconds.astype(np.int64), longest)
    )
    packed = packed[np.diff(packed >> 63 - 2 * shift, prepend=-1) > 0]
    source = (packed >> 63 - 2 * shift) & (1 << shift) - 1
    hops = Hops(
        group_offsets(packed >> 63 - shift, spots), source.astype(np.int32), (packed & longest).astype(np.int32)
    )
    return Hops(*map(read_only, hops))


def targets(hops: Hops) -> np.ndarray:
    return np.repeat(np.arange(len(hops.first) - 1, dtype=np.int32), np.diff(hops.first))


def lowered(potential: np.ndarray, hops: Hops, more: Hops | None = None) -> np.ndarray:
    """The highest potential, nowhere above this one, that is a true bound on both graphs."""
    if more is None:
        more = Hops(read_only(np.zeros_like(hops.first)), hops.source[:0], hops.seconds[:0])
    potential = potential.astype(np.int32)
    lower_potential(potential, hops, more, np.empty(len(potential) + len(hops.source) + len(more.source) + 1, np.int64))
    return potential
