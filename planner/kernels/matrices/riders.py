"""Sets of riders as rows of bits, so that one step of a sweep moves hundreds of them.

Where transfers count, a rider has a group of bits, and bit k says "with at most k transfers".
"""

from typing import NamedTuple

import numpy as np

from planner.kernels.jit import step, trailing_zeros
from planner.kernels.vectors import BITS, WORDS, add

LEVEL_BITS = 6  # an arrival is its time, shifted by this to make room for its transfers


class Levels(NamedTuple):
    """How the bits of a word are shared out."""

    per_rider: int
    rising: np.uint64  # the bits that a transfer moves up by one
    staying: np.uint64  # those that stand for any number of transfers


def levels_of(count: int, is_limit: bool) -> Levels:
    """Unless `count` is a limit, the last level holds every journey."""
    tops = sum(1 << bit for bit in range(count - 1, BITS, count))
    return Levels(count, np.uint64(2**BITS - 1 - tops), np.uint64(0 if is_limit else tops))


def capacity(levels: Levels) -> int:
    """How many riders a set holds."""
    return WORDS * (BITS // levels.per_rider)


@step
def set_only(riders: np.ndarray, rider: int, levels: Levels) -> None:
    word, group = divmod(rider, BITS // levels.per_rider)
    clear(riders)
    riders[word] = group_bits(levels, group)


@step
def group_bits(levels: Levels, group: int) -> np.uint64:
    return ~np.uint64(0) >> np.uint64(BITS - levels.per_rider) << np.uint64(group * levels.per_rider)


@step
def clear(riders: np.ndarray) -> None:
    for word in range(WORDS):
        riders[word] = 0


@step
def has_any(riders: np.ndarray) -> bool:
    return add(riders, riders)


@step
def transfer(riders: np.ndarray, levels: Levels) -> None:
    for word in range(WORDS):
        riders[word] = (riders[word] & levels.rising) << np.uint64(1) | riders[word] & levels.staying


@step
def note_arrival(riders: np.ndarray, levels: Levels, time: int, arrivals: np.ndarray) -> None:
    """`arrivals` are per rider."""
    for word in range(WORDS):
        bits = riders[word]
        if levels.per_rider == 1:  # most sweeps, and this spares them a division
            while bits:
                arrivals[word * BITS + trailing_zeros(bits)] = time << LEVEL_BITS
                bits &= bits - np.uint64(1)
        while bits:
            group, transfers = divmod(trailing_zeros(bits), levels.per_rider)
            rider = word * (BITS // levels.per_rider) + group
            arrivals[rider] = min(arrivals[rider], time << LEVEL_BITS | transfers)
            bits &= ~group_bits(levels, group)
