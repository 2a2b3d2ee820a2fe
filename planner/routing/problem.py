"""A journey as a problem for the general search core, so that any strategy or heuristic can be tried on a timetable.

A state is a stop and a time, an action is a line and a direction, and a step costs the seconds that pass. The
successors of a state come from one expansion of the compiled A*, so the two searches follow the same rules.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field
from datetime import datetime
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
from planner.routing.plan import JourneySummary, Plan
from planner.routing.router import Router, bounds_for_heuristic
from planner.search import STRATEGIES, Agent, Budget, Problem, solve
from planner.search.problem import Point
from planner.timetable.calendar import FIRST_HORIZON
from planner.timetable.entities import Stop
from planner.timetable.runs import headsign, run_record
from planner.timetable.tables import Direction

BUDGET = Budget(nodes=1_000_000, seconds=10)
_ACTIVITIES = {READY: "to board", ALIGHTED: "alighted", AT_LINK: "riding on"}
# A search backward in time boards where the rider alights.
_ACTIVITIES_BACKWARD = _ACTIVITIES | {READY: _ACTIVITIES[ALIGHTED], ALIGHTED: _ACTIVITIES[READY]}


@dataclass(frozen=True, slots=True, repr=False)
class State:
    """A rider at a `stop` at a `time`. The fields hold whatever else decides what the rider can do next."""

    kind: int  # one of the kinds in kernels/transit/labels.py
    at: int  # by the kind: a boarding point, a link or a place
    seconds: int  # since the asked time
    transfers: int
    vias: int
    could_wait: bool
    label: Label = field(compare=False)  # the compiled A*'s record of the state, from which it makes the successors
    problem: "LabelProblem" = field(compare=False)

    @property
    def stop(self) -> Stop:
        """At the start and at the goal, this is the place that was asked for."""
        return self.problem.stop_of(self)

    @property
    def time(self) -> datetime:
        instant = self.problem.direction.instant(self.seconds, self.problem.router.request.instant)
        return local(instant, self.stop.timezone)

    def __str__(self) -> str:
        stop, time, *activity = self._parts()
        return ", ".join([f"{stop} {time}", *activity])

    def __repr__(self) -> str:
        return f"({', '.join(self._parts())})"

    def _parts(self) -> list[str]:
        stop = self.stop
        detail = stop.platform or stop.code
        parts = [f"{stop.name} ({detail})" if detail else stop.name, f"{self.time:%H:%M:%S}"]
        activities = _ACTIVITIES if self.problem.direction.is_forward else _ACTIVITIES_BACKWARD
        if self.kind in activities:
            parts.append(activities[self.kind])
        return parts


class Transition(NamedTuple):
    """An action: a ride on a line towards a direction, or ON_FOOT."""

    line: str
    direction: str

    def __repr__(self) -> str:
        return f"{self.line} towards {self.direction}" if self.direction else self.line


ON_FOOT = Transition("walk", "")


class LabelProblem(Problem[State, Transition]):
    """The states of the compiled A*, one for each of its labels. `route` searches these when given an `algorithm`."""

    def __init__(self, router: Router, space: StateSpace, start: ParetoPoint, limit: int) -> None:
        self.router, self.space, self.direction = router, space, Direction(space.is_forward)
        self._question, self._engine = first_pass([start], limit), Engine()
        self.start = self.state_of(Label._make(self._question.starts.item(0)))

    def is_goal(self, state: State) -> bool:
        return state.kind == GOAL

    def successors(self, state: State) -> Iterator[tuple[Transition, State, float]]:
        for states in self.moves(state):
            yield self._transition(states), states[-1], states[-1].seconds - state.seconds

    def heuristic(self, state: State) -> float:
        return state.label.heuristic

    def key(self, state: State) -> Hashable:
        """An earlier state at a stop can do all that a later one can. A link belongs to one run, so its time counts."""
        return state if state.kind == AT_LINK else (state.kind, state.at, state.transfers, state.vias)

    def moves(self, state: State) -> Iterator[list[State]]:
        """For each successor, the states that the rider passes to get there. Here that is only the successor."""
        return ([successor] for successor in self.expand(state))

    def expand(self, state: State) -> list[State]:
        return list(map(self.state_of, self._engine.successors(self.space, state.label, self._question)))

    def state_of(self, label: Label) -> State:
        could_wait = label.kind == AT_LINK and label.could_wait  # the flag matters only at a link
        return State(label.kind, label.at, label.time, label.transfers, label.vias, could_wait, label, self)

    def stop_of(self, state: State) -> Stop:
        if state.kind in (ORIGIN, AT_VIA, GOAL):
            start, *vias, goal = self.direction.ordered(self.router.request.ends)
            if state.kind == AT_VIA:
                return vias[state.vias].place
            return start.place if state.kind == ORIGIN else goal.place
        if state.kind == AT_LINK:
            return self.router.gazetteer.boarding_point_stop(
                self.space.network.calls["boarding_point"].item(state.label.alight)
            )
        return self.router.gazetteer.boarding_point_stop(state.at)

    def journey(self, path: Sequence[State]) -> JourneySummary:
        # Two equal states may have been reached by different rides. Replaying the path finds its own rides' labels.
        states = [path[0]]
        for wanted in path[1:]:
            states += next(move for move in self.moves(states[-1]) if move[-1] == wanted)
        # A successor with no parent is the link of a later run, and replaces the link before it in the path.
        kept = [before.label for before, state in pairwise(states) if state.label.parent != NONE]
        journey = JourneySummary.of(self._engine.read(self.space, [*kept, states[-1].label]), self.router.weights)
        return journey if self.direction == self.router.request.direction else journey.turned()

    def _transition(self, states: list[State]) -> Transition:
        """The direction is the headsign where the rider boards, since a vehicle's sign can change on the way."""
        ride = next((state.label for state in states if state.kind in (ALIGHTED, AT_LINK)), None)
        if ride is None:
            return ON_FOOT
        timetable, network = self.router.timetable, self.space.network
        pattern = network.pattern(network.calls["pattern"].item(ride.board))
        if self.direction.is_forward:
            run, position = ride.run, ride.board - pattern.first_call
        else:  # the mirror image counts runs and calls from the last, and alights where the rider boards
            run, position = len(timetable.runs) - 1 - ride.run, pattern.first_call + pattern.calls - 1 - ride.alight
        trip = run_record(timetable, run).trip
        line = self.router.gazetteer.line(timetable.trips.line.item(trip))
        return Transition(line.name, headsign(self.router.gazetteer, timetable, trip, position))


class TransitProblem(LabelProblem):
    """The problem as a student sees it, from `Planner.problem`.

    The compiled search always walks from the origin to a stop, and from a stop to the goal, even where the stop is the
    very place that was asked for. Here those walks of no length are joined to the ride beside them.
    """

    def __init__(self, router: Router, print_plan: Callable[[Plan], str]) -> None:
        super().__init__(router, router.ahead, ParetoPoint(0, router.request.max_transfers), router.request.limit)
        self.goal: Stop = self.direction.ordered(router.request.ends)[-1].place  # with `arrive_by`, this is the origin
        exits = self.space.exits
        self._at_goal = set(exits["boarding_point"][exits["seconds"] == 0].tolist())
        self._print_plan = print_plan

    def heuristic(self, state: State) -> float:
        if state.kind != ORIGIN:
            return state.label.heuristic
        # The compiled search needs no heuristic at the origin. The least over the first steps is admissible.
        return min((first.seconds - state.seconds + first.label.heuristic for first in self.expand(state)), default=0)

    def moves(self, state: State) -> Iterator[list[State]]:
        if state.kind == ORIGIN:
            return self._first_moves(state)
        return ([successor, *self._goal_without_walking(successor)] for successor in self.expand(state))

    def position(self, state: State) -> Point | None:
        stop = state.stop
        return None if stop.lat is None or stop.lon is None else (stop.lon, stop.lat)

    def draw(self, path: Sequence[State]) -> str:
        return self._print_plan(self.router.plan(self.journey(path)))

    def _first_moves(self, origin: State) -> Iterator[list[State]]:
        """The rides from the origin's own stops and the walks to other stops, the quickest first.

        Several of the origin's stops may have a ride to the same stop. Only the earliest of those rides is a successor.
        """
        moves = []
        for ready in self.expand(origin):
            if ready.seconds == origin.seconds:
                moves += [[ready, *ride] for ride in self.moves(ready)]
            else:
                moves.append([ready])
        earliest: dict[Hashable, list[State]] = {}
        for move in sorted(moves, key=lambda move: move[-1].seconds):
            earliest.setdefault(self.key(move[-1]), move)
        return iter(earliest.values())

    def _goal_without_walking(self, state: State) -> list[State]:
        """The goal state, if the rider has alighted at the goal itself. Otherwise the list is empty."""
        if state.kind != ALIGHTED or state.at not in self._at_goal:
            return []
        return [goal for goal in self.expand(state) if goal.kind == GOAL and goal.seconds == state.seconds][:1]


def core_journey(router: Router, start: ParetoPoint, limit: int) -> JourneySummary | None:
    """The fastest journey with a ride, found by the request's `algorithm`; or any journey, if that is not optimal."""
    algorithm = router.options.algorithm or "astar"
    searches, horizon = _Searches(router, algorithm), min(start.time + FIRST_HORIZON * 3600, limit)
    first = searches.run(router.ahead, start, horizon)
    if first is None and horizon < limit:
        first = searches.run(router.ahead, start, limit)
    if first is None or not STRATEGIES[algorithm].optimal:
        return first
    # Search back from that arrival, allowing one more transfer each time. The first journey found has the fewest
    # transfers, and the latest departure with that many.
    for transfers in range(first.transfers + 1):
        if journey := searches.run(router.back, ParetoPoint(-first.end, transfers), -start.time):
            return journey
    return first


class _Searches:
    """Runs the searches for one journey, which share one budget."""

    def __init__(self, router: Router, algorithm: str) -> None:
        self._router, self._algorithm, self._generated = router, algorithm, 0
        self._deadline = min(monotonic() + BUDGET.seconds, router.effort.deadline)

    def run(self, space: StateSpace, start: ParetoPoint, limit: int) -> JourneySummary | None:
        if not STRATEGIES[self._algorithm].informed:
            space = space._replace(bounds=bounds_for_heuristic(space.bounds, "none"))
        problem, effort = LabelProblem(self._router, space, start, limit), self._router.effort
        result = solve(problem, self._algorithm, Budget(BUDGET.nodes - self._generated, self._deadline - monotonic()))
        effort.expanded += result.expanded
        self._generated += result.generated
        if result.status == "cutoff":
            raise LimitError(
                f"{self._algorithm} was cut off after {effort.expanded:,} states. The default search has no such limit."
            )
        return problem.journey(result.path) if result.path else None


class RidingAgent(Agent[State, Transition]):
    """A problem-solving agent that rides, and plans again when it misses a connection."""

    def __init__(self, journey: TransitProblem) -> None:
        super().__init__(budget=BUDGET)
        self.journey = journey

    def form_problem(self, state: State, goal: Any) -> TransitProblem:
        problem = copy(self.journey)
        problem.start = state
        return problem


def riding_story(journey: TransitProblem, delay: int) -> Iterator[str]:
    """What the agent plans and does, when its first ride arrives `delay` seconds late and all else is on time."""
    rider, state, known = RidingAgent(journey), journey.start, 0
    while (action := rider(state)) and rider.expected:
        if len(rider.plans) > known:
            known, plan = len(rider.plans), rider.plans[-1]
            rides = ", then ".join(str(each) for each in plan.actions if each != ON_FOOT) or "walk"
            yield f"{journey.show(state)}\n    plans: {rides}, to reach {journey.show(plan.path[-1])}"
        state = rider.expected
        if action != ON_FOOT:
            yield f"    rides {action}"
        if action != ON_FOOT and state.kind != AT_LINK and delay:
            yield f"    which arrives {duration_text(delay)} late"
            state, delay = journey.state_of(state.label._replace(time=state.seconds + delay)), 0
    yield f"{journey.show(state)}\n    " + ("has arrived" if state.kind == GOAL else "finds no way on")
