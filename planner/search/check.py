"""Whether a heuristic is admissible and consistent."""

import math
from dataclasses import asdict, dataclass
from typing import Annotated, Any

from planner.base.messages import number_text, plural
from planner.base.printing import about
from planner.search.dynamic import cost_to_go
from planner.search.problem import UNLIMITED, Budget, Problem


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


def check_heuristic(problem: Problem[Any, Any], budget: Budget = UNLIMITED) -> Verdict:
    """Over every state that the start leads to."""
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
