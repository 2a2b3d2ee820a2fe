"""What a journey costs a rider, and the order in which journeys are preferred.

The *cost* is the time from the asked instant to the journey's end, plus a *penalty* for walking, vehicles and tight
changes. The fastest journey has no penalty. The best journey's cost is what the manual calls its burden.
"""

from typing import NamedTuple

from planner.base.arrays import Int32
from planner.kernels.jit import inlined_and_plain

SECOND = 10  # costs are tenths of a second, so that they are whole numbers
COMFORTABLE = 90  # seconds to spare, from which a change is not tight
SAFE = 600  # seconds to spare, beyond which a change is no safer


class Weights(NamedTuple):
    walking: int  # for each second on foot
    boarding: int  # for each vehicle
    shortfall: int  # for each second by which a change has less to spare than `comfortable`
    comfortable: int  # seconds
    surcharge: int  # 1 if the surcharges of the access table count, else 0


FASTEST = Weights(walking=0, boarding=0, shortfall=0, comfortable=0, surcharge=0)
# A change with nothing to spare costs under four minutes, so the best journey never lets such a frequent line go by.
USUAL = Weights(walking=8, boarding=300 * SECOND, shortfall=26, comfortable=COMFORTABLE, surcharge=1)


class Totals(NamedTuple):
    """Of one journey. Its times are the search's, and its amounts are seconds."""

    start: Int32
    end: Int32
    walking: Int32
    penalty: Int32 = 0  # under the search's weights
    vehicles: Int32 = 0
    shortfall: Int32 = 0
    surcharge: Int32 = 0
    spare: Int32 = SAFE  # at its tightest change
    aboard: Int32 = 0
    legs: Int32 = 0  # how many rows it has


def total_cost(totals: Totals, weights: Weights) -> int:
    return cost_of(totals.end, penalty_of(weights, totals.walking, totals.vehicles, totals.shortfall, totals.surcharge))


def with_less_walking(weights: Weights) -> Weights:
    return weights._replace(walking=3 * SECOND)


def with_fewer_changes(weights: Weights) -> Weights:
    return weights._replace(boarding=900 * SECOND)


@inlined_and_plain
def penalty_of(weights: Weights, walking: int = 0, vehicles: int = 0, shortfall: int = 0, surcharge: int = 0) -> int:
    """For a whole journey, or for one step of it."""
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
    """The latest that a journey with this penalty can end, if it may cost so much."""
    return (cost - penalty) // SECOND


@inlined_and_plain
def least_for_catching(weights: Weights) -> int:
    """A rider who changes either waits until the change is comfortable, or pays for its shortfall."""
    return weights.comfortable * min(SECOND, weights.shortfall)


@inlined_and_plain
def rank_of(
    cost: int, end: int, transfers: int, start: int, walking: int, spare: int, aboard: int
) -> tuple[int, int, int, int, int, int, int]:
    """The journey of the lower rank is preferred. Each figure settles the ties of those before it."""
    return cost, end, transfers, -start, walking, -spare, aboard
