"""What the compiled A* is asked, and what it remembers. A *label* is the textbook's node."""

from typing import NamedTuple

import numpy as np

from planner.base.arrays import Flag, Int8, Int32, layout, layout_of
from planner.kernels.network import NEVER, NONE, REACHED, Space

# Where a label's rider is. Walks never chain, so having alighted differs from being ready to board.
READY, ALIGHTED, ORIGIN, GOAL, AT_LINK = 0, 1, 2, 3, 4

UNCOUNTED = -1  # as `transfers`: they are not limited, so they do not keep a later label alive
SAFE = 600  # seconds to spare beyond which a change is no safer
LEVELS = 64  # of transfers that have a time limit of their own

# How a run of the kernel ends.
FINISHED, PAUSED, OUT_OF_MEMORY = 0, 1, 2


class Label(NamedTuple):
    """A state, and how the search came to it."""

    kind: Int32
    time: Int32  # the textbook's g
    transfers: Int32
    at: Int32 = NONE  # berth, or link
    bound: Int32 = 0  # the textbook's h
    penalty: Int32 = 0  # what the order charges so far, beside the time
    priority: Int32 = 0  # the textbook's f, under that order
    start: Int32 = 0  # where the order lets the search choose it
    walk: Int32 = 0  # seconds so far
    aboard: Int32 = 0  # seconds so far
    spare: Int32 = SAFE  # at the tightest change so far
    parent: Int32 = NONE
    next: Int32 = NONE  # among the unbeaten labels of its state
    day: Int32 = NONE  # this and the next three: the last ride
    run: Int32 = NONE
    board: Int32 = NONE
    alight: Int32 = NONE
    change_time: Int32 = 0  # what the change into that ride needs
    vias: Int8 = 0  # places of `Space.through` that have been passed
    timed: Flag = False  # the next vehicle cannot be missed: it waits, or it is the first
    waiting: Flag = False  # the rider could have waited for any later run of the pattern
    beaten: Flag = False


def origin_label(time: int, max_transfers: int) -> Label:
    """Transfers are counted only where they are limited."""
    return Label(ORIGIN, time, UNCOUNTED if max_transfers == NEVER else 0)


LABEL = layout_of(Label)
# What is known of one state. An entry of an older generation is blank, so nothing is cleared between searches.
SLOT = layout(
    generation="i4",
    first="i4",
    time="i4",  # this and the next three: those of its leading label
    transfers="i4",
    penalty="i4",
    vias="i4",
    bound="i4",
    last_walk="i4",
)
GOAL_SLOT = 0
PASSAGE = layout(generation="i4", order="i4", transfers="i2", vias="i2", penalty="i4")
# `most` is the highest priority that is still of interest.
TALLY = layout(generation="i4", labels="i4", frontier="i4", expanded="i4", most="i4", full="?")
# Where the goal is, and what to add to the straight line to there.
TARGET = layout(x="f8", y="f8", z="f8", offset="f8")


class Order(NamedTuple):
    """What makes one journey better than another: the lower sum of these weights."""

    second: int  # for each second until the search's end
    walking: int = 0  # for each second on foot
    boarding: int = 0
    tightness: int = 0  # for each second by which a change has less to spare than is `comfortable`
    comfortable: int = 0  # seconds
    early_start: int = 0  # if not 0, the search may start later, and saves this for each second that it does


FASTEST = Order(second=1)


class Guide(NamedTuple):
    """An earlier search that ran the other way. This one keeps to the states from which that reached its goal."""

    labels: np.ndarray
    slots: np.ndarray
    generation: int  # NONE for no guide
    max_transfers: int  # that the two halves may have together


NO_GUIDE = Guide(np.empty(0, LABEL), np.empty(0, SLOT), NONE, NEVER)


class Outlook(NamedTuple):
    """What outlook.py found out about the penalties between each state and the goal."""

    slots: np.ndarray
    generation: int  # NONE for no outlook
    beyond: int  # the least penalty of the states that it did not finish


NO_OUTLOOK = Outlook(np.empty(0, SLOT), NONE, 0)


class Request(NamedTuple):
    """What one search looks for."""

    starts: np.ndarray  # labels
    limit: int  # the latest arrival
    max_transfers: int
    earliest_only: bool  # else also later arrivals with fewer transfers
    comfort: bool  # also tell labels apart by walking and spare time
    guide: Guide
    order: Order = FASTEST
    most: int = NEVER  # the highest priority that is of interest
    slack: int = 0  # by which a label's priority may exceed the best journey's
    outlook: Outlook = NO_OUTLOOK


class Memory(NamedTuple):
    labels: np.ndarray
    frontier: np.ndarray  # a heap of the labels that wait to be expanded
    slots: np.ndarray  # the textbook's `reached`: one for the goal, two per berth, and one per link
    passages: np.ndarray  # per call: the earliest run ridden to it
    changes: np.ndarray  # room for one berth's
    boardings: np.ndarray  # room for the positions of one berth's
    last_start: np.ndarray  # per service: that of its last day within this search's time, or -NEVER
    limits: np.ndarray  # per number of transfers: the latest arrival still of interest
    landmark_offsets: np.ndarray  # [vias passed, potential]: what to add to it to bound the time to the goal
    target: np.ndarray
    tally: np.ndarray

    def fits(self, space: Space, capacity: int) -> bool:
        return (
            len(self.labels) >= capacity
            and len(self.slots) >= _slot_count(space)
            and len(self.changes) >= space.network.berth_count
            and len(self.passages) >= len(space.network.calls)
            and len(self.last_start) >= space.rules.days.service_weekdays.shape[1]
            and len(self.landmark_offsets) > len(space.through)
            and self.landmark_offsets.shape[1] >= space.bounds.potentials.shape[1]
            and self.tally["generation"].item() < NEVER  # before it can wrap round
        )


def new_memory(space: Space, capacity: int) -> Memory:
    return Memory(
        labels=np.empty(capacity, LABEL),
        frontier=np.zeros(capacity, np.int64),
        slots=np.zeros(_slot_count(space), SLOT),
        passages=np.zeros(len(space.network.calls), PASSAGE),
        changes=np.empty(space.network.berth_count, REACHED),
        boardings=np.empty(len(space.network.calls), np.uint32),
        last_start=np.empty(space.rules.days.service_weekdays.shape[1], np.int32),
        limits=np.empty(LEVELS, np.int32),
        landmark_offsets=np.empty((len(space.through) + 1, space.bounds.potentials.shape[1]), np.int32),
        target=np.zeros(1, TARGET),
        tally=np.zeros(1, TALLY),
    )


def _slot_count(space: Space) -> int:
    return 1 + 2 * space.network.berth_count + len(space.network.links)
