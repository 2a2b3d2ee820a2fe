"""A*'s frontier: the labels that wait to be expanded, the least priority first."""

from planner.kernels.heap import heap_pop, heap_push
from planner.kernels.jit import step
from planner.kernels.labels import GOAL, Memory

# An entry is one integer: the priority in the high half, and the label in the low, so ties go to the older.
# A goal waits for the labels that tie with it, since they may lead to as early an arrival with fewer transfers.
_LAST_AMONG_TIES = 1 << 31
_LABEL = _LAST_AMONG_TIES - 1


@step
def push(memory: Memory) -> None:
    """The next free label, which has been filled in."""
    tally = memory.tally[0]
    if tally.labels + 2 >= len(memory.labels):
        tally.full = True
        return
    label = memory.labels[tally.labels]
    entry = label.priority << 32 | tally.labels
    if label.kind == GOAL:
        entry |= _LAST_AMONG_TIES
    heap_push(memory.frontier, tally.frontier, entry)
    tally.labels += 1
    tally.frontier += 1


@step
def pop(memory: Memory) -> int:
    memory.tally[0].frontier -= 1
    return heap_pop(memory.frontier, memory.tally[0].frontier) & _LABEL


@step
def peek(memory: Memory) -> int:
    return memory.frontier[0] & _LABEL
