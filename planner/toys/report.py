"""What `planner solve` says of a problem: a solution with its trace, a comparison, or a check of the heuristic."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

import msgspec
from msgspec import UNSET, UnsetType

from planner import search
from planner.base.declared import Declared, about
from planner.base.errors import InputError
from planner.base.messages import number_text
from planner.base.parsing import Option
from planner.search.nodes import Rule
from planner.search.problem import Algorithm, Cost, Expanded, Generated, LargestFrontier, Memory, Status
from planner.search.strategies import USUAL_LIMIT
from planner.search.trace import USUAL_STEPS, Footprint, Round, Step

SEARCH_OPTIONS = {
    "algorithm": Option(str, "The strategy.", "astar", choices=tuple(search.STRATEGIES)),
    "tree": Option(bool, "Tree search: never check for repeated states.", False),
    "limit": Option(int, "The depth limit of dls.", USUAL_LIMIT, 0, 10**9),
    "trace": Option(bool, "Show the open and closed lists at each step.", False),
    "steps": Option(int, "The most steps to trace.", USUAL_STEPS, 1, 2000),
    "first_step": Option(int, "The step at which the trace begins, for a later page of a long search.", 1, 1, 10**9),
    "compare": Option(bool, "Run every strategy, and tabulate them. They share the budget.", False),
    "check": Option(bool, "Check that the heuristic is admissible and consistent.", False),
}


class Spendable(msgspec.Struct):
    """A search is cut off when it has spent either."""

    nodes: Annotated[float | None, about("The most nodes to generate. Null for no limit.")]
    seconds: Annotated[float | None, about("The most seconds to search. Null for no limit.")]
    spent: Annotated[bool, about("It ran out. If not, a cutoff is that of the depth limit.")]


class Outcome(Declared):
    """One search, with its states and actions as text."""

    algorithm: Algorithm
    status: Status
    path: Annotated[list[str], about("The solution's states, from the start to the goal. Empty without one.")]
    actions: Annotated[list[str], about("The action from each of those states to the next.")]
    cost: Cost
    expanded: Expanded
    generated: Generated
    largest_frontier: LargestFrontier
    memory: Memory
    trace: Annotated[list[Step], about("With trace: the steps, from first_step on.")] | UnsetType = UNSET
    omitted_steps: Annotated[int, about("With trace: how many steps came after those.")] | UnsetType = UNSET
    total_steps: Annotated[int, about("With trace: how many steps the whole search took.")] | UnsetType = UNSET
    rule: Annotated[Rule, about("With trace: how the strategy chooses.")] | UnsetType = UNSET
    rounds: Annotated[list[Round], about("With trace: every round of dls, ids or idastar.")] | UnsetType = UNSET
    footprints: (
        Annotated[list[Footprint], about("With trace: where the search has been, by the last step given.")] | UnsetType
    ) = UNSET
    picture: Annotated[dict[str, Any] | None, about("With trace: what to draw the states on.")] | UnsetType = UNSET
    budget: Annotated[Spendable, about("With trace: what the search was allowed.")] | UnsetType = UNSET


@dataclass(frozen=True)
class Solution:
    problem: search.Problem[Any, Any]
    algorithm: str
    result: search.Result[Any, Any]
    trace: search.Trace | None
    budget: search.Budget

    def outcome(self) -> Outcome:
        result = self.result
        outcome = Outcome(
            algorithm=self.algorithm,
            status=result.status,
            path=[self.problem.show(state) for state in result.path],
            actions=[str(action) for action in result.actions],
            cost=result.cost,
            expanded=result.expanded,
            generated=result.generated,
            largest_frontier=result.largest_frontier,
            memory=result.memory,
        )
        if self.trace:
            outcome.trace, outcome.omitted_steps = self.trace.steps, self.trace.omitted
            outcome.total_steps, outcome.rule, outcome.rounds = self.trace.total, self.trace.rule, self.trace.rounds
            outcome.footprints, outcome.picture = list(self.trace.footprints.values()), self.problem.picture()
            outcome.budget = Spendable(self.budget.nodes, self.budget.seconds, self.trace.spent_budget)
        return outcome

    def to_dict(self) -> dict[str, Any]:
        return self.outcome().to_dict()

    def __str__(self) -> str:
        result = self.result
        blocks = [str(self.trace)] if self.trace else []
        outcome = "found that there is no solution" if result.status == "exhausted" else "was cut off"
        if result.cost is not None:
            outcome = f"solved it in {len(result.actions):,} steps, at a cost of {number_text(result.cost)}"
            blocks.append(self.problem.draw(result.path))
        counts = f"{result.expanded:,} expanded, {result.generated:,} generated"
        return "\n\n".join(
            [*blocks, f"{self.algorithm} {outcome}: {counts}, at most {result.largest_frontier:,} in the frontier."]
        )


def report(problem: search.Problem[Any, Any], given: Mapping[str, Any], budget: search.Budget) -> tuple[Any, bool]:
    """Runs what the SEARCH_OPTIONS in `given` ask for.

    Returns a result that has `to_dict` and `__str__`, and whether the search or the check succeeded.
    """
    if [given["trace"], given["compare"], given["check"]].count(True) > 1:
        raise InputError("Give only one of trace, compare and check.")
    if given["check"]:
        verdict = search.check_heuristic(problem, budget)
        return verdict, verdict.admissible and verdict.consistent
    if given["compare"]:
        share = search.Budget(budget.nodes / len(search.STRATEGIES), budget.seconds / len(search.STRATEGIES))
        comparison = search.compare(problem, share, tree=given["tree"], limit=given["limit"])
        return comparison, any(row["status"] == "solved" for row in comparison.rows)
    trace = search.Trace(problem, given["steps"], given["first_step"]) if given["trace"] else None
    result = search.solve(problem, given["algorithm"], budget, tree=given["tree"], limit=given["limit"], observer=trace)
    return Solution(problem, given["algorithm"], result, trace, budget), result.status == "solved"
