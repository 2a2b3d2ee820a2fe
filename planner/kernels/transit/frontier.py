"""A*'s frontier: the labels that wait to be expanded, the least priority first."""

from planner.kernels.jit import step
from planner.kernels.queues import INDEX, heap_pop, heap_push
from planner.kernels.transit.labels import Memory


@step
def push(memory: Memory) -> None:
    """The next free label, which has been filled in. Of two with one priority, the older is popped first."""
    tally = memory.tally[0]
    if tally.labels + 2 >= len(memory.labels):
        tally.full = True
        return
    heap_push(memory.frontier, tally.frontier, memory.labels[tally.labels].priority << 32 | tally.labels)
    tally.labels += 1
    tally.frontier += 1


@step
def pop(memory: Memory) -> int:
    memory.tally[0].frontier -= 1
    return heap_pop(memory.frontier, memory.tally[0].frontier) & INDEX


@step
def peek(memory: Memory) -> int:
    return memory.frontier[0] & INDEX
