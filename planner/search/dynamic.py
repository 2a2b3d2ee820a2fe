"""Dynamic programming: the exact cost to go from every state, and with it a check of a heuristic."""

import math
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from heapq import heappop, heappush, nsmallest
from itertools import count
from typing import Annotated, Any, Generic

from planner.base.declared import about
from planner.base.messages import number_text, plural
from planner.search.nodes import CutOff, Fate, Meter, Node
from planner.search.problem import UNLIMITED, Action, Budget, Heuristic, Problem, State, WithHeuristic


@dataclass(frozen=True)
class Policy(Generic[State, Action]):
    cost: dict[State, float]  # to the nearest goal; infinite where there is none
    best: dict[State, tuple[Action, State, float]]  # the successor to take; goals and dead ends have none
    arrivals: dict[State, list[tuple[State, Action, float]]]  # the transitions into each state
    complete: bool  # False if the budget ran out, in which case a cost may be too high

    def transitions(self) -> Iterator[tuple[State, State, float]]:
        return ((before, state, step) for state, ways in self.arrivals.items() for before, _, step in ways)


def cost_to_go(problem: Problem[State, Action], budget: Budget = UNLIMITED) -> Policy[State, Action]:
    return _policy(problem, Meter(budget))


def follow_policy(problem: Problem[Any, Any], meter: Meter, tree: bool) -> Node | None:
    policy, node = _policy(problem, meter), Node(problem.start)
    if not policy.complete:
        raise CutOff
    while node.state in policy.best:
        action, state, step = policy.best[node.state]
        node = Node(state, action, node.cost + step, node.depth + 1, node)
    return node if problem.is_goal(node.state) else None


def _policy(problem: Problem[State, Action], meter: Meter) -> Policy[State, Action]:
    """List the states, and then run Dijkstra's algorithm back from the goals, which solves Bellman's equation."""
    arrivals: dict[State, list[tuple[State, Action, float]]] = {problem.start: []}
    waiting = deque([problem.start])
    with suppress(CutOff):
        while waiting:
            meter.hold(len(waiting), len(arrivals) - len(waiting))
            for action, state, step in meter.expand(problem, waiting[0]):
                if state not in arrivals:
                    waiting.append(state)
                arrivals.setdefault(state, []).append((waiting[0], action, step))
            waiting.popleft()

    cost = {state: 0 if problem.is_goal(state) else math.inf for state in arrivals}
    best: dict[State, tuple[Action, State, float]] = {}
    serial = count()
    frontier = [(left, next(serial), state) for state, left in cost.items() if left == 0]
    # Only an observer needs nodes. A node's cost is the cost to go, and its parent is the next state towards a goal.
    observer, nodes = meter.observer, {state: Node(state) for *_, state in frontier}
    settled: list[Node] = []

    def open_list(most: int) -> tuple[list[Node], int]:
        entries = [entry for entry in frontier if entry[0] == cost[entry[-1]]]
        return [nodes[state] for *_, state in nsmallest(most, entries)], len(entries)

    while frontier:
        left, _, state = heappop(frontier)
        if left > cost[state]:
            continue
        if observer:
            meter.check_budget()  # tracing is slow, and a table made from only some of the states would mislead
            observer.take(nodes[state], open_list, lambda: settled)
            settled.append(nodes[state])
        for before, action, step in arrivals[state]:
            fate: Fate = "known"
            if step + left < cost[before]:
                fate = "added" if cost[before] == math.inf else "cheaper"
                cost[before], best[before] = step + left, (action, state, step)
                heappush(frontier, (step + left, next(serial), before))
            if observer:
                node = Node(before, action, step + left, nodes[state].depth + 1, nodes[state])
                observer.successor(node, fate)
                if fate != "known":
                    nodes[before] = node
        if observer:
            observer.end_step("expanded")
    return Policy(cost, best, arrivals, complete=not waiting)


@dataclass(frozen=True)
class Verdict:
    """Whether a heuristic is admissible and consistent."""

    admissible: Annotated[bool, about("The estimate is nowhere above the true cost to a goal.")]
    consistent: Annotated[bool, about("The estimate nowhere falls over a step by more than the step's cost.")]
    inadmissible: Annotated[str | None, about("A state at which the estimate is too high.")]
    inconsistent: Annotated[str | None, about("A step over which the estimate falls by more than its cost.")]
    states: Annotated[int, about("How many states were checked.")]
    complete: Annotated[
        bool, about("No state was left out. If not, a fault is still real, but its absence proves nothing.")
    ]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        scope = f"on all {plural(self.states, 'state')}" if self.complete else f"on the first {self.states:,} states"
        faults = {"admissible": self.inadmissible, "consistent": self.inconsistent}
        return "\n".join(f"Not {word}: {why}." if why else f"{word.title()} {scope}." for word, why in faults.items())


def check_heuristic(
    problem: Problem[Any, Any], budget: Budget = UNLIMITED, *, heuristic: Heuristic | None = None
) -> Verdict:
    """Compare the problem's heuristic, or the one given, with the true cost to go of every reachable state."""
    if heuristic is not None:
        problem = WithHeuristic(problem, heuristic)
    policy = cost_to_go(problem, budget)
    h = {state: problem.heuristic(state) for state in policy.cost}

    def estimate(state: Any) -> str:
        return f"h({problem.show(state)}) = {number_text(h[state])}"

    overestimates = (
        f"{estimate(state)}, but a goal is only {number_text(cost)} away"
        for state, cost in policy.cost.items()
        if _exceeds(h[state], cost)
    )
    sudden_falls = (
        f"{estimate(before)}, but a step of {number_text(step)} leads to {estimate(state)}"
        for before, state, step in policy.transitions()
        if _exceeds(h[before], step + h[state])
    )
    inadmissible, inconsistent = next(overestimates, None), next(sudden_falls, None)
    return Verdict(
        admissible=inadmissible is None,
        consistent=inconsistent is None,
        inadmissible=inadmissible,
        inconsistent=inconsistent,
        states=len(h),
        complete=policy.complete,
    )


def _exceeds(value: float, most: float) -> bool:
    return value > most and not math.isclose(value, most)
