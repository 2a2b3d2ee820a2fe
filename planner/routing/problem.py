"""A journey as a problem for the general search core.

A problem-solving agent that rides, and plans again when it misses a connection.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field
from itertools import pairwise
from time import monotonic
from typing import Any, NamedTuple

from planner.base.arrays import NONE
from planner.base.clock import local
from planner.base.errors import LimitError
from planner.base.messages import duration_text
from planner.kernels.transit.engine import Engine, first_pass
from planner.kernels.transit.labels import ALIGHTED, AT_LINK, AT_VIA, GOAL, ORIGIN, READY, Label
from planner.kernels.transit.network import StateSpace
from planner.routing.cursor import ParetoPoint
from planner.routing.plan import Candidate, Plan
from planner.routing.router import Router, weakened
from planner.search import STRATEGIES, Agent, Budget, Problem, solve
from planner.search.problem import Point
from planner.timetable.calendar import FIRST_HORIZON
from planner.timetable.entities import Stop
from planner.timetable.runs import headsign, run_record
from planner.timetable.tables import Direction

BUDGET = Budget(nodes=1_000_000, seconds=10)
_DOING = {READY: ", to board", ALIGHTED: ", alighted", AT_LINK: ", riding on"}
# A search back in time boards where riders alight.
_DOING_BACKWARD = _DOING | {READY: _DOING[ALIGHTED], ALIGHTED: _DOING[READY]}


@dataclass(frozen=True, slots=True)
class State:
    """A stop and a time, and what else decides the future. `label` is the compiled A*'s record of it."""

    kind: int  # at the origin, a via place or the goal, off a vehicle, ready to board, or about to ride on
    at: int
    time: int  # seconds from the asked time
    transfers: int
    vias: int
    waiting: bool
    label: Label = field(compare=False, repr=False)

    @classmethod
    def of(cls, label: Label) -> "State":
        is_waiting = label.kind == AT_LINK and label.could_wait
        return cls(label.kind, label.at, label.time, label.transfers, label.vias, is_waiting, label)


class Transition(NamedTuple):
    line: str
    direction: str

    def __str__(self) -> str:
        return f"{self.line} towards {self.direction}" if self.direction else self.line


ON_FOOT = Transition("walk", "")


class TransitProblem(Problem[State, Transition]):
    """States are (stop, time), transitions are (line, direction), and the cost is the time that passes.

    A state's successors are what the compiled A* makes in one expansion, so both follow the same rules.
    """

    def __init__(
        self,
        router: Router,
        space: StateSpace,
        start: ParetoPoint,
        limit: int,
        print_plan: Callable[[Plan], str] = repr,
    ) -> None:
        self.router, self.space, self._question = router, space, first_pass([start], limit)
        self.start = State.of(Label._make(self._question.starts.item(0)))
        self._direction, self._engine, self._print_plan = Direction(space.is_forward), Engine(), print_plan

    def is_goal(self, state: State) -> bool:
        return state.kind == GOAL

    def successors(self, state: State) -> Iterator[tuple[Transition, State, float]]:
        labels = self._engine.successors(self.space, state.label, self._question)
        return ((self._transition(label), State.of(label), label.time - state.time) for label in labels)

    def heuristic(self, state: State) -> float:
        return state.label.heuristic

    def key(self, state: State) -> Hashable:
        """At a stop, sooner is better. A link is tied to its run, so there the time counts."""
        return state if state.kind == AT_LINK else (state.kind, state.at, state.transfers, state.vias)

    def show(self, state: State) -> str:
        stop = self._stop(state)
        name = f"{stop.name} ({detail})" if (detail := stop.platform or stop.code) else stop.name
        time = local(self._direction.instant(state.time, self.router.request.instant), stop.timezone)
        doing = _DOING if self._direction.is_forward else _DOING_BACKWARD
        return f"{name} {time:%H:%M:%S}{doing.get(state.kind, '')}"

    def position(self, state: State) -> Point | None:
        stop = self._stop(state)
        return None if stop.lat is None or stop.lon is None else (stop.lon, stop.lat)

    def draw(self, path: Sequence[State]) -> str:
        return self._print_plan(self.router.plan(self.journey(path)))

    def journey(self, path: Sequence[State]) -> Candidate:
        # Equal states differ in their labels, so the path is replayed for those that follow from each other.
        states = [path[0]]
        for wanted in path[1:]:
            states.append(next(state for _, state, _ in self.successors(states[-1]) if state == wanted))
        # A label with no parent is a later run that takes the place of the one before it.
        kept = [before.label for before, state in pairwise(states) if state.label.parent != NONE]
        journey = Candidate.of(self._engine.read(self.space, [*kept, states[-1].label]), self.router.weights)
        return journey if self._direction == self.router.request.direction else journey.turned()

    def _stop(self, state: State) -> Stop:
        if state.kind in (ORIGIN, AT_VIA, GOAL):
            start, *vias, goal = self._direction.ordered(self.router.request.ends)
            if state.kind == AT_VIA:
                return vias[state.vias].place
            return start.place if state.kind == ORIGIN else goal.place
        boarding_point = (
            self.space.network.calls["boarding_point"].item(state.label.alight) if state.kind == AT_LINK else state.at
        )
        return self.router.gazetteer.boarding_point_stop(boarding_point)

    def _transition(self, label: Label) -> Transition:
        if label.kind not in (ALIGHTED, AT_LINK):
            return ON_FOOT
        timetable = self.router.timetable
        run = label.run if self._direction.is_forward else len(timetable.runs) - 1 - label.run
        trip = run_record(timetable, run).trip
        return Transition(
            self.router.gazetteer.line(timetable.trips.line.item(trip)).name,
            headsign(self.router.gazetteer, timetable, trip),
        )


def core_journey(router: Router, start: ParetoPoint, limit: int) -> Candidate | None:
    """The fastest journey with a ride, by a strategy of the core. One that is not optimal gives the first it finds."""
    algorithm = router.options.algorithm or "astar"
    searches, horizon = _Searches(router, algorithm), min(start.time + FIRST_HORIZON * 3600, limit)
    first = searches.run(router.ahead, start, horizon)
    if first is None and horizon < limit:
        first = searches.run(router.ahead, start, limit)
    if first is None or not STRATEGIES[algorithm].optimal:
        return first
    # Back from that end, with ever more transfers allowed: the fewest, and with them the latest start.
    for transfers in range(first.transfers + 1):
        if journey := searches.run(router.back, ParetoPoint(-first.end, transfers), -start.time):
            return journey
    return first


class _Searches:
    """They share one budget."""

    def __init__(self, router: Router, algorithm: str) -> None:
        self._router, self._algorithm, self._generated = router, algorithm, 0
        self._deadline = min(monotonic() + BUDGET.seconds, router.effort.deadline)

    def run(self, space: StateSpace, start: ParetoPoint, limit: int) -> Candidate | None:
        if not STRATEGIES[self._algorithm].informed:
            space = space._replace(bounds=weakened(space.bounds, "none"))
        problem, effort = TransitProblem(self._router, space, start, limit), self._router.effort
        result = solve(problem, self._algorithm, Budget(BUDGET.nodes - self._generated, self._deadline - monotonic()))
        effort.expanded += result.expanded
        self._generated += result.generated
        if result.status == "cutoff":
            raise LimitError(
                f"{self._algorithm} was cut off after {effort.expanded:,} states. The default search has no such limit."
            )
        return problem.journey(result.path) if result.path else None


class RidingAgent(Agent[State, Transition]):
    def __init__(self, journey: TransitProblem) -> None:
        super().__init__(budget=BUDGET)
        self.journey = journey

    def form_problem(self, state: State, goal: Any) -> TransitProblem:
        problem = copy(self.journey)
        problem.start = state
        return problem


def riding_story(journey: TransitProblem, delay: int) -> Iterator[str]:
    """The world keeps to the timetable, but for the first ride, which arrives `delay` seconds late."""
    rider, state, known = RidingAgent(journey), journey.start, 0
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
