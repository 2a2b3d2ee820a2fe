"""The data of the compiled A*: its labels, the criteria of one search, and its working memory.

Compiled code cannot make Python objects. So labels are rows of one array, and they refer to each other by index. Times
are seconds after the time that the rider asked for. A search backward in time negates them, so that every search sees
its times increase.
"""

from typing import NamedTuple

import numpy as np

from planner.base.arrays import NEVER, NONE, Flag, Int8, Int32, layout, layout_of
from planner.kernels.jit import inlined
from planner.kernels.transit.cost import SAFE, Weights
from planner.kernels.transit.layer import LayerBounds
from planner.kernels.transit.network import CHANGE_MOVE, StateSpace

# The kinds of state. successors.py shows which kind leads to which.
READY = 0  # at a stop, ready to board
ALIGHTED = 1  # at a stop, just off a vehicle
ORIGIN = 2
GOAL = 3
AT_LINK = 4  # on board, at a link from this run into another (see network.py)
AT_VIA = 5  # at a via place

# If the question does not limit transfers, the first pass does not count them, and every label has this value instead.
# That lets more labels dominate each other. The second pass, in journey.py, then finds the fewest transfers.
UNCOUNTED = -1
TRANSFER_LEVELS = 64  # a search keeps a separate upper bound for each number of transfers below this

# What the search returns.
FINISHED, PAUSED, OUT_OF_MEMORY = 0, 1, 2


class Label(NamedTuple):
    """The textbook's node: a state, and how the search came to it."""

    kind: Int32
    time: Int32  # g
    transfers: Int32
    at: Int32 = NONE  # by the kind: a boarding point, a link or a place
    heuristic: Int32 = 0  # h, in seconds
    penalty: Int32 = 0  # the penalties of cost.py so far
    priority: Int32 = 0  # f: a lower bound on the cost of any journey through this label
    walk: Int32 = 0  # seconds on foot so far
    aboard: Int32 = 0  # seconds on board so far
    spare: Int32 = SAFE  # seconds to spare at the tightest change so far
    parent: Int32 = NONE  # the label that this one is a successor of
    next: Int32 = NONE  # the next label in its slot's list
    row: Int32 = NONE  # the row of the access table by which the rider came here, if any
    day: Int32 = NONE  # the service day of the last ride
    run: Int32 = NONE  # the run of the last ride
    board: Int32 = NONE  # the call at which the last ride began
    alight: Int32 = NONE  # the call at which the last ride ended
    change_time: Int32 = 0  # the seconds that the last change needed
    vias: Int8 = 0  # how many via places the rider has passed
    timed: Flag = False  # the next vehicle cannot be missed: it waits, or the rider sets out from a place to meet it
    # The rider could have let this run go and boarded a later one, for the same penalty. That is never so for a rider
    # who came on board by a link.
    could_wait: Flag = False
    dominated: Flag = False  # a better label has been found for the same slot


LABEL = layout_of(Label)
# One entry of the reached table. Each search has a new generation number, and an entry with an older number
# counts as empty, so the table never needs clearing.
SLOT = layout(
    generation="i4",
    first="i4",  # the first label in the slot's list, or NONE
    time="i4",  # the time, transfers and penalty are copied from the cheapest label, for quick local pruning
    transfers="i4",
    penalty="i4",
    heuristic="i4",
    first_exit="i4",  # the first row of `StateSpace.exits` that starts here, or NONE
    unused="i4",  # pads a boarding point's two slots to one cache line
)
# For pattern pruning: a rider who has ridden to a call, and on which run.
CALL_VISIT = layout(generation="i4", run_order="i4", transfers="i4", penalty="i4")
COUNTERS = layout(
    generation="i4",
    labels="i4",  # how many labels are in use
    frontier="i4",  # how many labels are in the frontier
    expanded="i4",
    least_exit_walk="i4",  # seconds
    full="?",  # the labels have run out, so the search must start again with more memory
)
# For the straight-line heuristic: the position that it measures to, and the seconds that it adds.
ANCHOR = layout(x="f8", y="f8", z="f8", offset="f8")


class ReverseBounds(NamedTuple):
    """The reached table of a finished search in the other direction, which says how late each stop may be left."""

    labels: np.ndarray
    slots: np.ndarray
    generation: int  # NONE if there was no such search
    max_transfers: int  # the most transfers of a whole journey: this search's part and the reverse search's together


NO_REVERSE_BOUNDS = ReverseBounds(np.empty(0, LABEL), np.empty(0, SLOT), NONE, NEVER)


class CostBounds(NamedTuple):
    """Lower bounds on the cost from each state to the goal. cost_bounds.py computes them."""

    costs: np.ndarray  # for each slot of a search in the other direction; empty if there are no bounds
    beyond: int  # the bound for any state that the computation did not finish
    is_full: bool  # the costs include the time, and not only the penalties


NO_COST_BOUNDS = CostBounds(np.empty(0, np.int32), 0, False)


class Criteria(NamedTuple):
    """What one search looks for."""

    starts: np.ndarray  # LABEL
    weights: Weights
    limit: int  # the latest time at which a journey may end
    max_transfers: int
    max_cost: int  # where the upper bound starts
    max_penalty: int
    max_walking: int  # seconds
    by_transfers: bool  # also find the journeys that cost more but have fewer transfers
    breaks_ties: bool  # also compare walking, time to spare and time on board
    reverse_bounds: ReverseBounds
    cost_bounds: CostBounds
    uses_layer: bool
    layer_bounds: LayerBounds
    keeps_ties: bool  # a later pass will choose among the journeys of the least cost, so all must get their labels


class Memory(NamedTuple):
    """Everything that a search writes. It is allocated once, and reused by later searches.

    Via places cut a journey into *parts*, and each part has a copy of the slots.
    """

    labels: np.ndarray  # LABEL
    frontier: np.ndarray  # a binary heap of the labels that wait to be expanded
    slots: np.ndarray  # SLOT: the reached table
    call_visits: np.ndarray  # CALL_VISIT, for each part and call
    changes: np.ndarray  # scratch space for the changes from one stop
    running_patterns: np.ndarray  # scratch space for positions in one stop's list of patterns
    last_day_start: np.ndarray  # for each service: the start of the last day of this search on which it runs
    upper_bounds: np.ndarray  # for each number of transfers: the upper bound on the cost
    next_exit: np.ndarray  # for each row of `StateSpace.exits`: the next row from the same slot, or NONE
    place_heuristics: np.ndarray  # h of the origin and of each via place
    landmark_offsets: np.ndarray  # [part, column]: what the heuristic adds to a potential
    anchors: np.ndarray  # ANCHOR, for each part
    counters: np.ndarray  # one COUNTERS record. It is in an array so that compiled code can change it


class Sizes(NamedTuple):
    """The lengths of the arrays that a search needs."""

    labels: int
    slots: int
    call_visits: int
    boarding_points: int
    services: int
    rows: int
    places: int
    parts: int
    potentials: int

    @classmethod
    def of(cls, space: StateSpace, labels: int) -> "Sizes":
        network, parts = space.network, len(space.through) + 1
        places = _rounded_up(space.places)
        return cls(
            labels=labels,
            slots=parts * (2 * network.boarding_point_count + len(network.links)) + places,
            call_visits=parts * len(network.calls),
            boarding_points=network.boarding_point_count,
            services=space.rules.days.service_weekdays.shape[1],
            rows=_rounded_up(max(len(space.entries), len(space.exits))),
            places=places,
            parts=parts,
            potentials=space.bounds.potentials.shape[1],
        )


def _rounded_up(count: int) -> int:
    """A generous size, so that a question that needs a little more than the last one can reuse the memory."""
    return max(4096, 1 << count.bit_length())


def new_memory(sizes: Sizes) -> Memory:
    return Memory(
        labels=np.empty(sizes.labels, LABEL),
        frontier=np.zeros(sizes.labels, np.int64),
        slots=np.zeros(sizes.slots, SLOT),
        call_visits=np.zeros(sizes.call_visits, CALL_VISIT),
        changes=np.empty(sizes.boarding_points, CHANGE_MOVE),
        running_patterns=np.empty(sizes.call_visits, np.uint32),
        last_day_start=np.empty(sizes.services, np.int32),
        upper_bounds=np.empty(TRANSFER_LEVELS, np.int32),
        next_exit=np.empty(sizes.rows, np.int32),
        place_heuristics=np.empty(sizes.places, np.int32),
        landmark_offsets=np.empty((sizes.parts, sizes.potentials), np.int32),
        anchors=np.zeros(sizes.parts, ANCHOR),
        counters=np.zeros(1, COUNTERS),
    )


@inlined
def add_transfers(transfers: int, more: int) -> int:
    return UNCOUNTED if transfers == UNCOUNTED else transfers + more
