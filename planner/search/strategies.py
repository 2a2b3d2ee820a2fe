"""The strategies by name."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from planner.base.errors import InputError
from planner.search.deepening import depth_limited, ida_star, iterative_deepening
from planner.search.dynamic import follow_policy
from planner.search.effort import CutOff, Effort
from planner.search.frontier import A_STAR, BREADTH_FIRST, DEPTH_FIRST, GREEDY, UNIFORM_COST, frontier_search
from planner.search.observer import Node, Observer, Rule
from planner.search.problem import UNLIMITED, Action, Budget, Problem, Result, State

USUAL_LIMIT = 20


class Strategy(NamedTuple):
    search: Callable[..., Node | None]
    rule: Rule
    optimal: bool = False  # if informed, with an admissible heuristic
    informed: bool = False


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
) -> Result[State, Action]:
    """Graph search, or with `tree` a search that never checks for repeated states. `limit` is the depth for dls."""
    if algorithm not in STRATEGIES:
        raise InputError(f"Unknown algorithm {algorithm!r}. Choose from {', '.join(STRATEGIES)}.")
    effort, search = Effort(budget, observer), STRATEGIES[algorithm].search
    if algorithm == "dls":
        search = partial(search, limit=limit)
    if observer:
        observer.begin(STRATEGIES[algorithm].rule)
    try:
        goal = search(problem, effort, tree)
    except CutOff:
        return effort.result("cutoff")
    return effort.result("solved" if goal else "exhausted", goal)
