"""Every strategy on one problem."""

import math
import time
from dataclasses import dataclass
from typing import Any

from planner.base.terminal import number_text, table
from planner.search.problem import Budget, Problem
from planner.search.strategies import STRATEGIES, USUAL_LIMIT, solve

USUAL_BUDGET = Budget(nodes=500_000, seconds=5)


@dataclass(frozen=True)
class Comparison:
    rows: list[dict[str, Any]]

    def to_dict(self) -> dict[str, Any]:
        return {"comparison": self.rows}

    def __str__(self) -> str:
        counts = ("expanded", "generated", "largest_frontier", "memory")
        cells = [
            [
                *(row["algorithm"], row["status"], "" if row["cost"] is None else number_text(row["cost"])),
                {True: "yes", False: "no", None: ""}[row["optimal"]],
                *(row[name] for name in counts),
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
        result = solve(problem, algorithm, budget, tree=tree, limit=limit).to_dict()
        del result["path"], result["actions"]
        rows.append({"algorithm": algorithm, **result, "seconds": time.perf_counter() - start, "optimal": None})
    solved = [row for row in rows if row["status"] == "solved"]
    proven = any(STRATEGIES[row["algorithm"]].optimal for row in solved)
    for row in solved:
        least = math.isclose(row["cost"], min(other["cost"] for other in solved))
        row["optimal"] = least and (proven or None)
    return Comparison(rows)
