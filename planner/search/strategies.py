"""Running the strategies: `solve` runs one by name, `compare` runs them all, and an `Agent` solves and then acts."""

import math
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, Generic, NamedTuple, TypedDict

import msgspec

from planner.base.declared import about
from planner.base.errors import InputError
from planner.base.messages import number_text
from planner.base.terminal import table
from planner.search.deepening import depth_limited, ida_star, iterative_deepening
from planner.search.dynamic import follow_policy
from planner.search.frontier import A_STAR, BREADTH_FIRST, DEPTH_FIRST, GREEDY, UNIFORM_COST, frontier_search
from planner.search.nodes import CutOff, Meter, Node, Observer, Rule
from planner.search.problem import (
    UNLIMITED,
    Action,
    Algorithm,
    Budget,
    Cost,
    Expanded,
    Generated,
    Heuristic,
    LargestFrontier,
    Memory,
    Problem,
    Result,
    State,
    Status,
    WithHeuristic,
)

USUAL_LIMIT = 20
USUAL_BUDGET = Budget(nodes=500_000, seconds=5)  # of each strategy in a comparison


class Strategy(NamedTuple):
    search: Callable[..., Node | None]
    rule: Rule
    optimal: bool = False  # it finds the cheapest solution, provided that any heuristic that it uses is admissible
    informed: bool = False  # it uses the heuristic


STRATEGIES = {
    "bfs": Strategy(partial(frontier_search, BREADTH_FIRST), Rule("depth")),
    "dfs": Strategy(partial(frontier_search, DEPTH_FIRST), Rule("depth", highest=True)),
    "dls": Strategy(depth_limited, Rule("depth", highest=True, bound="depth")),
    "ids": Strategy(iterative_deepening, Rule("depth", highest=True, bound="depth")),
    "ucs": Strategy(partial(frontier_search, UNIFORM_COST), Rule("g"), optimal=True),
    "greedy": Strategy(partial(frontier_search, GREEDY), Rule("h"), informed=True),
    "astar": Strategy(partial(frontier_search, A_STAR), Rule("f"), optimal=True, informed=True),
    "idastar": Strategy(ida_star, Rule("depth", highest=True, bound="f"), optimal=True, informed=True),
    "dp": Strategy(follow_policy, Rule("g", backward=True), optimal=True),
}


def solve(
    problem: Problem[State, Action],
    algorithm: str = "astar",
    budget: Budget = UNLIMITED,
    *,
    tree: bool = False,
    limit: int = USUAL_LIMIT,
    observer: Observer | None = None,
    heuristic: Heuristic | None = None,
) -> Result[State, Action]:
    """Run one strategy, as graph search. With `tree`, the search never checks for repeated states.

    `limit` is the depth limit of dls. `heuristic` is a function of a state, to use in place of the problem's own.
    """
    if heuristic is not None:
        problem = WithHeuristic(problem, heuristic)
    if algorithm not in STRATEGIES:
        raise InputError(f"Unknown algorithm {algorithm!r}. Choose from {', '.join(STRATEGIES)}.")
    meter, search = Meter(budget, observer), STRATEGIES[algorithm].search
    if algorithm == "dls":
        search = partial(search, limit=limit)
    if observer:
        observer.begin(STRATEGIES[algorithm].rule, problem.heuristic)
    try:
        goal = search(problem, meter, tree)
    except CutOff:
        return meter.result("cutoff")
    return meter.result("solved" if goal else "exhausted", goal)


class Trial(TypedDict):
    """One strategy's work."""

    algorithm: Algorithm
    status: Status
    cost: Cost
    expanded: Expanded
    generated: Generated
    largest_frontier: LargestFrontier
    memory: Memory
    seconds: Annotated[float, about("The seconds that it ran.")]
    optimal: Annotated[
        bool | None, about("Its solution is a cheapest. Null without one, or with no optimal strategy to tell by.")
    ]


class Comparison(msgspec.Struct, frozen=True):
    """Every strategy on one problem."""

    rows: Annotated[list[Trial], about("A row for each strategy.")] = msgspec.field(name="comparison")

    def to_dict(self) -> dict[str, Any]:
        return {"comparison": self.rows}

    def __str__(self) -> str:
        cells = [
            [
                row["algorithm"],
                row["status"],
                "" if row["cost"] is None else number_text(row["cost"]),
                {True: "yes", False: "no", None: ""}[row["optimal"]],
                row["expanded"],
                row["generated"],
                row["largest_frontier"],
                row["memory"],
                round(row["seconds"] * 1000, 1),
            ]
            for row in self.rows
        ]
        titles = ["algorithm", "status", "cost", "optimal", "expanded", "generated", "frontier", "nodes held", "ms"]
        return table(titles, cells)


def compare(
    problem: Problem[Any, Any],
    budget: Budget = USUAL_BUDGET,
    *,
    tree: bool = False,
    limit: int = USUAL_LIMIT,
    heuristic: Heuristic | None = None,
) -> Comparison:
    """Run every strategy, each with the whole budget.

    The cheapest solutions are marked optimal only if an optimal strategy finished. Otherwise their `optimal` is None.
    """
    rows = []
    for algorithm in STRATEGIES:
        start = time.perf_counter()
        result = solve(problem, algorithm, budget, tree=tree, limit=limit, heuristic=heuristic)
        trial = Trial(
            algorithm=algorithm,
            status=result.status,
            cost=result.cost,
            expanded=result.expanded,
            generated=result.generated,
            largest_frontier=result.largest_frontier,
            memory=result.memory,
            seconds=time.perf_counter() - start,
            optimal=None,
        )
        rows.append(trial)
    costs = {row["algorithm"]: row["cost"] for row in rows if row["cost"] is not None}
    proven = any(STRATEGIES[algorithm].optimal for algorithm in costs)
    for row in rows:
        if row["cost"] is None:
            continue
        if not math.isclose(row["cost"], min(costs.values())):
            row["optimal"] = False
        elif proven:
            row["optimal"] = True
    return Comparison(rows)


class Agent(ABC, Generic[State, Action]):
    """Call it with a percept for the next action. It searches again whenever the world is not as it expected."""

    def __init__(self, algorithm: str = "astar", budget: Budget = UNLIMITED) -> None:
        self.algorithm, self.budget = algorithm, budget
        self.plans: list[Result[State, Action]] = []  # every search so far
        self.expected: State | None = None
        self._steps: deque[tuple[Action, State]] = deque()

    def perceive(self, percept: Any) -> State:
        """The state that the agent believes it is in."""
        return percept

    def form_goal(self, state: State) -> Any:
        return None

    @abstractmethod
    def form_problem(self, state: State, goal: Any) -> Problem[State, Action]: ...

    def __call__(self, percept: Any) -> Action | None:
        """The next action; or None if the agent is at the goal, or cannot get there."""
        state = self.perceive(percept)
        if state != self.expected:
            plan = solve(self.form_problem(state, self.form_goal(state)), self.algorithm, self.budget)
            self.plans.append(plan)
            self._steps, self.expected = deque(zip(plan.actions, plan.path[1:], strict=True)), state
        if not self._steps:
            return None
        action, self.expected = self._steps.popleft()
        return action
