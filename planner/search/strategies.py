"""The strategies by name."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from planner.base.errors import InputError
from planner.search.deepening import depth_limited, ida_star, iterative_deepening
from planner.search.dynamic import follow_policy
from planner.search.effort import CutOff, Effort, Node, Observer
from planner.search.frontier import A_STAR, BREADTH_FIRST, DEPTH_FIRST, GREEDY, UNIFORM_COST, frontier_search
from planner.search.problem import UNLIMITED, Action, Budget, Problem, Result, State

USUAL_LIMIT = 20


class Strategy(NamedTuple):
    search: Callable[..., Node | None]
    optimal: bool = False  # if informed, with an admissible heuristic
    informed: bool = False


STRATEGIES = {
    "bfs": Strategy(partial(frontier_search, BREADTH_FIRST)),
    "dfs": Strategy(partial(frontier_search, DEPTH_FIRST)),
    "dls": Strategy(depth_limited),
    "ids": Strategy(iterative_deepening),
    "ucs": Strategy(partial(frontier_search, UNIFORM_COST), optimal=True),
    "greedy": Strategy(partial(frontier_search, GREEDY), informed=True),
    "astar": Strategy(partial(frontier_search, A_STAR), optimal=True, informed=True),
    "idastar": Strategy(ida_star, optimal=True, informed=True),
    "dp": Strategy(follow_policy, optimal=True),
}


def solve(
    problem: Problem[State, Action],
    algorithm: str = "astar",
    budget: Budget = UNLIMITED,
    *,
    tree: bool = False,
    limit: int = USUAL_LIMIT,
    observer: Observer | None = None,
) -> Result[State, Action]:
    """Graph search, or with `tree` a search that never checks for repeated states. `limit` is the depth for dls."""
    if algorithm not in STRATEGIES:
        raise InputError(f"Unknown algorithm {algorithm!r}. Choose from {', '.join(STRATEGIES)}.")
    effort, search = Effort(budget, observer), STRATEGIES[algorithm].search
    if algorithm == "dls":
        search = partial(search, limit=limit)
    try:
        goal = search(problem, effort, tree)
    except CutOff:
        return effort.result("cutoff")
    return effort.result("solved" if goal else "exhausted", goal)
