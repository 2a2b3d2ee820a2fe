"""A problem-solving agent that rides, and plans again when it misses a connection."""

from collections.abc import Iterator
from copy import copy
from typing import Any

from planner.base.messages import duration_text
from planner.kernels.transit.labels import ALIGHTED, GOAL
from planner.routing.problem import BUDGET, ON_FOOT, State, Transition, TransitProblem
from planner.search import Agent


class Rider(Agent[State, Transition]):
    def __init__(self, journey: TransitProblem) -> None:
        super().__init__(budget=BUDGET)
        self.journey = journey

    def form_problem(self, state: State, goal: Any) -> TransitProblem:
        problem = copy(self.journey)
        problem.start = state
        return problem


def riding_story(journey: TransitProblem, delay: int) -> Iterator[str]:
    """The world keeps to the timetable, but for the first ride, which arrives `delay` seconds late."""
    rider, state, known = Rider(journey), journey.start, 0
    while (action := rider(state)) and rider.expected:
        if len(rider.plans) > known:
            known, plan = len(rider.plans), rider.plans[-1]
            rides = ", then ".join(str(each) for each in plan.actions if each != ON_FOOT) or "walk"
            yield f"{journey.show(state)}\n    plans: {rides}, to reach {journey.show(plan.path[-1])}"
        state = rider.expected
        if action != ON_FOOT:
            yield f"    rides {action}"
        if state.kind == ALIGHTED and delay:
            yield f"    which arrives {duration_text(delay)} late"
            state, delay = State.of(state.label._replace(time=state.time + delay)), 0
    yield f"{journey.show(state)}\n    " + ("has arrived" if state.kind == GOAL else "finds no way on")
