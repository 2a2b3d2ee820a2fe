"""What the compiled A* is asked, and what it remembers. A *label* is the textbook's node."""

from typing import NamedTuple

import numpy as np

from planner.base.arrays import NEVER, NONE, Flag, Int8, Int32, layout, layout_of
from planner.kernels.transit.cost import SAFE, Weights
from planner.kernels.transit.network import REACHED, StateSpace

# Where a label's rider is. Walks never chain, so having alighted differs from being ready to board.
READY, ALIGHTED, ORIGIN, GOAL, AT_LINK, AT_VIA = 0, 1, 2, 3, 4, 5

UNCOUNTED = -1  # as `transfers`: they are not limited, so they do not keep a later label alive
LEVELS = 64  # of transfers that have a limit of their own on the cost

# How a run of the kernel ends.
FINISHED, PAUSED, OUT_OF_MEMORY = 0, 1, 2


class Label(NamedTuple):
    """A state, and how the search came to it."""

    kind: Int32
    time: Int32  # the textbook's g, for the fastest journey
    transfers: Int32
    at: Int32 = NONE  # boarding point, link or place
    bound: Int32 = 0  # the textbook's h: seconds that the rest takes at least
    penalty: Int32 = 0  # so far
    priority: Int32 = 0  # the textbook's f: the least cost of a journey through this state
    walk: Int32 = 0  # seconds so far
    aboard: Int32 = 0  # seconds so far
    spare: Int32 = SAFE  # at the tightest change so far
    parent: Int32 = NONE
    next: Int32 = NONE  # among the unbeaten labels of its state
    row: Int32 = NONE  # of the access table, if the rider came here by one
    day: Int32 = NONE  # this and the next three: the last ride
    run: Int32 = NONE
    board: Int32 = NONE
    alight: Int32 = NONE
    change_time: Int32 = 0  # what the change into that ride needs
    vias: Int8 = 0  # via places that have been passed
    timed: Flag = False  # the next vehicle cannot be missed: it waits, or the rider comes from a place
    waiting: Flag = False  # the rider could have waited for any later run of the pattern
    beaten: Flag = False


LABEL = layout_of(Label)
# What is known of one state. An entry of an older generation is blank, so nothing is cleared between searches.
SLOT = layout(
    generation="i4",
    first="i4",
    time="i4",  # this and the next two: those of its leading label
    transfers="i4",
    penalty="i4",
    bound="i4",
    first_exit="i4",  # a row of the access table that starts here, or NONE
    unused="i4",  # pads a boarding point's two slots to one cache line
)
PASSAGE = layout(generation="i4", order="i4", transfers="i4", penalty="i4")
COUNTERS = layout(generation="i4", labels="i4", frontier="i4", expanded="i4", last_walk="i4", full="?")
# Where the goal is, and what to add to the straight line to there.
TARGET = layout(x="f8", y="f8", z="f8", offset="f8")


class ReverseBounds(NamedTuple):
    """An earlier search that ran the other way. This one keeps to the states from which that reached its goal."""

    labels: np.ndarray
    slots: np.ndarray
    generation: int  # NONE for no guide
    max_transfers: int  # that the two halves may have together


NO_REVERSE_BOUNDS = ReverseBounds(np.empty(0, LABEL), np.empty(0, SLOT), NONE, NEVER)


class CostBounds(NamedTuple):
    """What outlook.py found out about the cost between each state and the goal."""

    costs: np.ndarray  # per slot of the search the other way; empty for no outlook
    beyond: int  # the least cost of the states that it did not finish
    is_full: bool  # the costs include the time. Otherwise they are only penalties


NO_COST_BOUNDS = CostBounds(np.empty(0, np.int32), 0, False)


class Criteria(NamedTuple):
    """What one run of A* looks for."""

    starts: np.ndarray  # labels
    weights: Weights
    limit: int  # the latest end
    max_transfers: int
    max_cost: int
    max_penalty: int
    max_walking: int  # seconds
    by_transfers: bool  # also find the journeys that cost more and have fewer transfers
    by_comfort: bool  # also tell labels apart by walking, spare time and time on board
    reverse_bounds: ReverseBounds
    cost_bounds: CostBounds


class Memory(NamedTuple):
    """A search has a *layer* of states for each number of via places that the rider has passed."""

    labels: np.ndarray
    frontier: np.ndarray  # a heap of the labels that wait to be expanded
    slots: (
        np.ndarray
    )  # the textbook's `reached`: in each layer two per boarding point and one per link; then one per place
    passages: np.ndarray  # in each layer, per call: the earliest run ridden to it
    changes: np.ndarray  # room for one boarding point's
    boardings: np.ndarray  # room for the positions of one boarding point's
    last_start: np.ndarray  # per service: that of its last day within this search's time, or -NEVER
    max_costs: np.ndarray  # per number of transfers: the highest cost that is still of interest
    next_exit: np.ndarray  # per row of `StateSpace.exits`: another that starts in the same state, or NONE
    place_bounds: np.ndarray  # per place: the heuristic
    landmark_offsets: np.ndarray  # [layer, potential]: what to add to it to bound the time to the goal
    targets: np.ndarray  # per layer
    counters: np.ndarray


class Sizes(NamedTuple):
    """How much memory a search needs."""

    labels: int
    slots: int
    passages: int
    boarding_points: int
    services: int
    rows: int
    places: int
    layers: int
    potentials: int

    @classmethod
    def of(cls, space: StateSpace, labels: int) -> "Sizes":
        network, layers = space.network, len(space.through) + 1
        places = _rounded_up(space.places)
        return cls(
            labels=labels,
            slots=layers * (2 * network.boarding_point_count + len(network.links)) + places,
            passages=layers * len(network.calls),
            boarding_points=network.boarding_point_count,
            services=space.rules.days.service_weekdays.shape[1],
            rows=_rounded_up(max(len(space.entries), len(space.exits))),
            places=places,
            layers=layers,
            potentials=space.bounds.potentials.shape[1],
        )


def _rounded_up(count: int) -> int:
    """So that memory is seldom made again for a question that needs a little more than those before it."""
    return max(4096, 1 << count.bit_length())


def new_memory(sizes: Sizes) -> Memory:
    return Memory(
        labels=np.empty(sizes.labels, LABEL),
        frontier=np.zeros(sizes.labels, np.int64),
        slots=np.zeros(sizes.slots, SLOT),
        passages=np.zeros(sizes.passages, PASSAGE),
        changes=np.empty(sizes.boarding_points, REACHED),
        boardings=np.empty(sizes.passages, np.uint32),
        last_start=np.empty(sizes.services, np.int32),
        max_costs=np.empty(LEVELS, np.int32),
        next_exit=np.empty(sizes.rows, np.int32),
        place_bounds=np.empty(sizes.places, np.int32),
        landmark_offsets=np.empty((sizes.layers, sizes.potentials), np.int32),
        targets=np.zeros(sizes.layers, TARGET),
        counters=np.zeros(1, COUNTERS),
    )
