"""A journey as a problem for the general search core."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from planner.errors import LimitError
from planner.search import STRATEGIES, Budget, Problem, solve
from planner.transit.engine import Engine
from planner.transit.kernel.labels import ALIGHTED, AT_LINK, GOAL, ORIGIN, UNCOUNTED, Label
from planner.transit.kernel.network import NEVER, NONE
from planner.transit.plan import Plan, read_plan
from planner.transit.query import Query, Side, weakened
from planner.transit.runs import direction, line_name

BUDGET = Budget(nodes=200_000, seconds=20)


class Transition(NamedTuple):
    line: str
    direction: str


ON_FOOT = Transition("walk", "")


class TransitProblem(Problem[Label, Transition]):
    """States are (stop, time), transitions are (line, direction), and the cost is the time that passes.

    A state is a label of the compiled A*: `at` is its stop's berth and `time` its seconds from the asked time.
    Its successors are what that search makes in one expansion, so both follow the same rules.
    """

    def __init__(
        self, query: Query, side: Side, time: int, limit: int, max_transfers: int | None, informed: bool = True
    ) -> None:
        self.query, self.side, self.limit = query, side, limit
        self.start = Label(ORIGIN, time, UNCOUNTED if max_transfers is None else 0)
        self._max_transfers = NEVER if max_transfers is None else max_transfers
        self._bounds = query.bounds if informed else weakened(query.bounds, "none")
        self._engine = Engine()

    def is_goal(self, state: Label) -> bool:
        return state.kind == GOAL

    def successors(self, state: Label) -> Iterator[tuple[Transition, Label, float]]:
        engine = self._engine
        engine.search(self.side, self._bounds, [state._replace(parent=NONE)], self.limit, self._max_transfers, budget=1)
        labels = map(Label._make, engine.scratch.labels[1 : engine.scratch.tally["labels"][0]].tolist())
        return iter([(self._transition(label), label, label.time - state.time) for label in labels if not label.beaten])

    def heuristic(self, state: Label) -> float:
        return state.bound

    def key(self, state: Label) -> Hashable:
        """At a stop, sooner is better. A link is tied to its run, so there the time counts."""
        return state.kind, state.at, state.transfers, state.kind == AT_LINK and (state.time, state.waiting)

    def plan(self, path: list[Label]) -> Plan:
        # A state with no parent is a later run that takes the place of the one before it.
        kept = [a for a, b in zip(path, path[1:], strict=False) if b.parent != NONE]
        return read_plan(self.query, self.side, [*kept, path[-1]])

    def _transition(self, label: Label) -> Transition:
        if label.kind not in (ALIGHTED, AT_LINK):
            return ON_FOOT
        timetable = self.query.timetable
        trip = timetable.runs["trip"][:: self.side.sign].item(label.run)
        return Transition(line_name(timetable, timetable.trips.line.item(trip)), direction(timetable, trip))


def core_plan(query: Query, limit: int, algorithm: str) -> tuple[Plan | None, int]:
    """As `best_plan`, by a strategy of the core. One that is not optimal gives the first journey that it finds."""
    strategy, expanded = STRATEGIES[algorithm], 0

    def search(side: Side, time: int, limit: int, max_transfers: int | None) -> Plan | None:
        nonlocal expanded
        problem = TransitProblem(query, side, time, limit, max_transfers, strategy.informed)
        result = solve(problem, algorithm, budget=Budget(BUDGET.nodes - expanded, BUDGET.seconds))
        expanded += result.expanded
        if result.status == "cutoff":
            raise LimitError(
                f"{algorithm} was cut off after {expanded:,} states. The default search has no such limit."
            )
        return problem.plan(result.path) if result.path else None

    first = search(query.ahead, 0, limit, query.options.max_transfers)
    if first is None or not strategy.optimal:
        return first, expanded
    end = max(abs(instant - query.instant) for instant in (first.departure, first.arrival))
    best = next(filter(None, (search(query.back, -end, 0, transfers) for transfers in range(first.transfers + 1))))
    return best, expanded
