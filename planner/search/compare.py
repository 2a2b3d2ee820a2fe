"""Every strategy on one problem."""

import math
import time
from typing import Annotated, Any, TypedDict

import msgspec

from planner.base.messages import number_text
from planner.base.printing import about
from planner.base.terminal import table
from planner.search.problem import (
    Algorithm,
    Budget,
    Cost,
    Expanded,
    Generated,
    LargestFrontier,
    Memory,
    Problem,
    Status,
)
from planner.search.strategies import STRATEGIES, USUAL_LIMIT, solve

USUAL_BUDGET = Budget(nodes=500_000, seconds=5)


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
    problem: Problem[Any, Any], budget: Budget = USUAL_BUDGET, *, tree: bool = False, limit: int = USUAL_LIMIT
) -> Comparison:
    """Each gets the whole budget. `optimal` is None where no optimal strategy finished, to tell by."""
    rows = []
    for algorithm in STRATEGIES:
        start = time.perf_counter()
        result = solve(problem, algorithm, budget, tree=tree, limit=limit)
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
