"""The other vehicles that could take a ride's place in its journey."""

from typing import NamedTuple

import numpy as np

from planner.base.arrays import layout
from planner.kernels.jit import kernel
from planner.kernels.network import NONE, Network, Rules
from planner.kernels.rides import arrival, boardings_at, may_alight, may_ride, next_run

OTHER_RUN = layout(run="i4", board="i4", alight="i4")  # the last two are positions in its trip


class RideWindow(NamedTuple):
    """Where and when a ride must be made."""

    origin: int  # a berth
    destination: int
    earliest_departure: int
    latest_arrival: int


@kernel
def fill_other_runs(network: Network, rules: Rules, window: RideWindow, found: np.ndarray) -> int:
    """Write the first run of each pattern that fits the window, and count them. `found` has room for each boarding."""
    count = 0
    for boarding in network.boardings[boardings_at(network, window.origin)]:
        day, run, _ = next_run(network, rules.days, boarding, window.earliest_departure, window.latest_arrival, 0, 0)
        if day == NONE or not may_ride(rules.vehicles, boarding):
            continue
        pattern = network.patterns[boarding.pattern]
        day_start = rules.days.records[pattern.timezone, day].start
        for call in range(boarding.call + 1, pattern.first_call + pattern.calls):
            if day_start + arrival(network, pattern, call, run) > window.latest_arrival:
                break
            if network.calls[call].berth == window.destination and may_alight(rules.vehicles, network.calls[call]):
                other = found[count]
                other.run, other.board, other.alight = (
                    run,
                    boarding.call - pattern.first_call,
                    call - pattern.first_call,
                )
                count += 1
                break
    return count
