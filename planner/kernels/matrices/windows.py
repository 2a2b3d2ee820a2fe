"""Takes many riders over rows of the access table that have time windows, which the sweep itself does not read."""

import numpy as np

from planner.base.arrays import layout
from planner.kernels.jit import kernel
from planner.kernels.matrices.riders import LEVEL_BITS
from planner.kernels.vectors import BITS

# A row as one search sees it. `source` and `target` are indices into the arrays of `take_rows`.
TIMED_ROW = layout(source="i4", target="i4", opens="i4", closes="i4", seconds="i4", transfers="i4")


@kernel
def take_rows(rows: np.ndarray, ready: np.ndarray, arrivals: np.ndarray) -> None:
    """Lower `arrivals`, as [target, rider], for riders who are `ready`, as [source, rider].

    Both hold times and transfers that are packed as the sweep's arrivals are.
    """
    for row in rows:
        before, after = ready[row.source], arrivals[row.target]
        for rider in range(len(before)):
            time = max(before[rider] >> LEVEL_BITS, row.opens) + row.seconds
            transfers = min((before[rider] & (BITS - 1)) + row.transfers, BITS - 1)
            if time <= row.closes:
                after[rider] = min(after[rider], time << LEVEL_BITS | transfers)
