"""What a journey costs a rider, and the order in which journeys are preferred.

The *cost* is the time from the asked instant to the journey's end, plus a *penalty* for walking, vehicles and tight
changes. A search for the fastest journey has no penalties, so its cost is only the time. A search for the best
journey has penalties, and docs/routing.md calls its cost the *burden*.
"""

from typing import NamedTuple

from planner.base.arrays import Int32
from planner.kernels.jit import inlined_and_plain

SECOND = 10  # costs are tenths of a second, so that they are whole numbers
COMFORTABLE = 90  # a change with fewer seconds to spare than this is tight
SAFE = 600  # more seconds to spare than this do not make a change any safer


class Weights(NamedTuple):
    """The penalties, in tenths of a second."""

    walking: int  # for each second on foot
    boarding: int  # for each vehicle
    shortfall: int  # for each second by which a change has less to spare than `comfortable`
    comfortable: int  # seconds
    surcharge: int  # 1 if the surcharges of the access table count, else 0


FASTEST = Weights(walking=0, boarding=0, shortfall=0, comfortable=0, surcharge=0)
# The tightest change costs 90 x 2.6 = 234 s, which is under four minutes. So on a line that runs every four minutes or
# less often, it is never better to let a vehicle go and wait for the next.
USUAL = Weights(walking=8, boarding=300 * SECOND, shortfall=26, comfortable=COMFORTABLE, surcharge=1)
# The surcharges of a street ride: for each second of cycling or driving, and for parking or renting the vehicle.
CYCLING, DRIVING, PARKING = 7, 2 * SECOND, 120 * SECOND
ON_DEMAND = 600 * SECOND  # the surcharge of an on-demand ride, which also counts as a vehicle


class Totals(NamedTuple):
    """The sums of one journey. `start` and `end` are in the search's time, and the amounts are seconds."""

    start: Int32
    end: Int32
    walking: Int32
    penalty: Int32 = 0  # under the search's weights
    vehicles: Int32 = 0
    shortfall: Int32 = 0
    surcharge: Int32 = 0
    spare: Int32 = SAFE  # at its tightest change
    aboard: Int32 = 0
    legs: Int32 = 0  # how many leg rows the journey has


def total_cost(totals: Totals, weights: Weights) -> int:
    return cost_of(totals.end, penalty_of(weights, totals.walking, totals.vehicles, totals.shortfall, totals.surcharge))


def with_less_walking(weights: Weights) -> Weights:
    return weights._replace(walking=3 * SECOND)


def with_fewer_changes(weights: Weights) -> Weights:
    return weights._replace(boarding=900 * SECOND)


@inlined_and_plain
def penalty_of(weights: Weights, walking: int = 0, vehicles: int = 0, shortfall: int = 0, surcharge: int = 0) -> int:
    """The penalty of a whole journey, or of one step of it."""
    return (
        weights.walking * walking
        + weights.boarding * vehicles
        + weights.shortfall * shortfall
        + weights.surcharge * surcharge
    )


@inlined_and_plain
def cost_of(end: int, penalty: int) -> int:
    return SECOND * end + penalty


@inlined_and_plain
def latest_end(cost: int, penalty: int) -> int:
    """The latest time at which a journey with this penalty can end without costing more than `cost`."""
    return (cost - penalty) // SECOND


@inlined_and_plain
def least_cost_of_catching(weights: Weights) -> int:
    """A lower bound on what catching the next vehicle costs at a change.

    Each second up to a comfortable change is either spent waiting, or is missing and has the shortfall's penalty.
    """
    return weights.comfortable * min(SECOND, weights.shortfall)


@inlined_and_plain
def rank_of(
    cost: int, end: int, transfers: int, start: int, walking: int, spare: int, aboard: int
) -> tuple[int, int, int, int, int, int, int]:
    """A sort key by which the preferred journey comes first. Each figure breaks the ties of the figures before it."""
    return cost, end, transfers, -start, walking, -spare, aboard
