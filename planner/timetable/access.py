"""Who may ride a trip, and who may board and alight at each of its calls."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from planner.base.arrays import NONE, records
from planner.kernels.transit.network import CALL, EVERYBODY, NOBODY, ON_FOOT

ACCESSIBLE, NOT_ACCESSIBLE = 1, 2  # as a feed marks a trip or a stop for wheelchairs
NO_SERVICE = 1  # as pickup_type or drop_off_type


def access_by_mark(wheelchair: Any) -> np.ndarray:
    return np.where(wheelchair == NOT_ACCESSIBLE, ON_FOOT, EVERYBODY)


def singled_berths(
    stops: np.ndarray, usual: np.ndarray, line: int, trip: int, singled: Mapping[tuple[int, tuple[int, int]], int]
) -> np.ndarray:
    """A trip's berths: at each stop its own if transfers.txt gives it one, else its line's, else the usual one."""
    berths = usual.copy()
    for position, stop in enumerate(stops.tolist()):
        for who in ((line, NONE), (NONE, trip)):
            berths[position] = singled.get((stop, who), berths[position])
    return berths


def call_records(berth: np.ndarray, wheelchair: np.ndarray, no_pickup: Any, no_drop_off: Any) -> bytes:
    """A trip's CALL records, from each call's berth and its stop's mark."""
    access = access_by_mark(wheelchair)
    board, alight = np.where(no_pickup, NOBODY, access), np.where(no_drop_off, NOBODY, access)
    board[-1] = alight[0] = NOBODY
    return records(CALL, berth=berth, board=board, alight=alight).tobytes()
