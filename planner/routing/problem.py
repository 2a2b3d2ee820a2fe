"""A journey as a problem for the general search core."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from time import monotonic
from typing import NamedTuple

from planner.base.clock import local
from planner.errors import LimitError
from planner.journeys.legs import build_journey
from planner.kernels.labels import ALIGHTED, AT_LINK, GOAL, ORIGIN, READY, UNCOUNTED, Label
from planner.kernels.network import NEVER, NONE
from planner.routing.engine import Engine
from planner.routing.front import Stair
from planner.routing.passes import horizons
from planner.routing.plan import Plan, read_plan
from planner.routing.query import Query, Side, weakened
from planner.search import STRATEGIES, Budget, Problem, solve
from planner.text.journeys import journey_text
from planner.timetable.runs import direction

BUDGET = Budget(nodes=1_000_000, seconds=10)


@dataclass(frozen=True, slots=True)
class State:
    """A stop and a time, and what else decides the future. `label` is the compiled A*'s record of it."""

    kind: int  # at the origin or the goal, off a vehicle, ready to board, or about to ride on
    at: int
    time: int  # seconds from the asked time
    transfers: int
    waiting: bool
    label: Label = field(compare=False, repr=False)

    @classmethod
    def of(cls, label: Label) -> "State":
        return cls(label.kind, label.at, label.time, label.transfers, label.kind == AT_LINK and label.waiting, label)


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

    def __init__(self, query: Query, side: Side, start: Stair, limit: int, informed: bool = True) -> None:
        self.query, self.side, self.limit, self._max_transfers = query, side, limit, start.transfers
        self.start = State.of(Label(ORIGIN, start.time, UNCOUNTED if start.transfers == NEVER else 0))
        self._bounds = query.bounds if informed else weakened(query.bounds, "none")
        self._engine = Engine()

    def is_goal(self, state: State) -> bool:
        return state.kind == GOAL

    def successors(self, state: State) -> Iterator[tuple[Transition, State, float]]:
        engine, seed = self._engine, state.label._replace(parent=NONE)
        engine.search(self.side, self._bounds, [seed], self.limit, self._max_transfers, budget=1)
        labels = [label for label in map(Label._make, engine.labels()[1:].tolist()) if not label.beaten]
        return ((self._transition(label), State.of(label), label.time - state.time) for label in labels)

    def heuristic(self, state: State) -> float:
        return state.label.bound

    def key(self, state: State) -> Hashable:
        """At a stop, sooner is better. A link is tied to its run, so there the time counts."""
        return state if state.kind == AT_LINK else (state.kind, state.at, state.transfers)

    def show(self, state: State) -> str:
        query = self.query
        if state.kind in (ORIGIN, GOAL):
            stop = (query.origin if (state.kind == ORIGIN) == (self.side.sign > 0) else query.destination).place
        else:
            berth = self.side.network.calls["berth"].item(state.label.alight) if state.kind == AT_LINK else state.at
            stop = query.gazetteer.berth_stop(berth)
        doing = {READY: ", to board", ALIGHTED: ", alighted", AT_LINK: ", riding on"}.get(state.kind, "")
        name = f"{stop.name} ({detail})" if (detail := stop.platform or stop.code) else stop.name
        return f"{name} {local(query.instant + self.side.sign * state.time, stop.timezone):%H:%M:%S}{doing}"

    def draw(self, path: Sequence[State]) -> str:
        journey = build_journey(self.query, [self.plan(path)])
        return journey_text(journey, journey.departure, self.query.options.wheelchair)

    def plan(self, path: Sequence[State]) -> Plan:
        # Equal states differ in their labels, so the path is replayed for those that follow from each other.
        states = [path[0]]
        for wanted in path[1:]:
            states.append(next(state for _, state, _ in self.successors(states[-1]) if state == wanted))
        # A label with no parent is a later run that takes the place of the one before it.
        kept = [a.label for a, b in pairwise(states) if b.label.parent != NONE]
        return read_plan(self.query, self.side, [*kept, states[-1].label])

    def _transition(self, label: Label) -> Transition:
        if label.kind not in (ALIGHTED, AT_LINK):
            return ON_FOOT
        timetable = self.query.timetable
        trip = timetable.runs["trip"][:: self.side.sign].item(label.run)
        return Transition(self.query.gazetteer.line(timetable.trips.line.item(trip)).name, direction(timetable, trip))


def core_plan(query: Query, stair: Stair, limit: int, algorithm: str) -> Plan | None:
    """As `best_plan`, by a strategy of the core. One that is not optimal gives the first journey that it finds."""
    strategy, generated, deadline = STRATEGIES[algorithm], 0, min(monotonic() + BUDGET.seconds, query.effort.deadline)

    def search(side: Side, start: Stair, limit: int) -> Plan | None:
        nonlocal generated
        problem = TransitProblem(query, side, start, limit, strategy.informed)
        result = solve(problem, algorithm, Budget(BUDGET.nodes - generated, deadline - monotonic()))
        query.effort.expanded += result.expanded
        generated += result.generated
        if result.status == "cutoff":
            states = f"{query.effort.expanded:,} states"
            raise LimitError(f"{algorithm} was cut off after {states}. The default search has no such limit.")
        return problem.plan(result.path) if result.path else None

    first = next(filter(None, (search(query.ahead, stair, horizon) for horizon in horizons(stair.time, limit))), None)
    if first is None or not strategy.optimal:
        return first
    starts = (Stair(-query.span([first])[1], transfers) for transfers in range(first.boardings))
    return next(filter(None, (search(query.back, start, -stair.time) for start in starts)))
