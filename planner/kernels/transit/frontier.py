"""A*'s frontier: the labels that wait to be expanded, the least priority first."""

from planner.kernels.jit import inlined
from planner.kernels.queues import INDEX, heap_pop, heap_push
from planner.kernels.transit.labels import Memory


@inlined
def push(memory: Memory) -> None:
    """The next free label, which has been filled in. Of two with one priority, the older is popped first."""
    counters = memory.counters[0]
    if counters.labels + 2 >= len(memory.labels):
        counters.full = True
        return
    heap_push(memory.frontier, counters.frontier, memory.labels[counters.labels].priority << 32 | counters.labels)
    counters.labels += 1
    counters.frontier += 1


@inlined
def pop(memory: Memory) -> int:
    memory.counters[0].frontier -= 1
    return heap_pop(memory.frontier, memory.counters[0].frontier) & INDEX


@inlined
def peek(memory: Memory) -> int:
    return memory.frontier[0] & INDEX
