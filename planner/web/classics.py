"""The general search core over HTTP: the classic problems, a journey as one of them, and a game's tree."""

from collections.abc import Mapping
from typing import Any

from flask import Response

from planner import search
from planner.options import PROBLEM_OPTIONS, Options
from planner.search.dynamic import Verdict
from planner.search.strategies import Comparison
from planner.toys.catalogue import TOYS, Toy
from planner.toys.game_tree import TREE_OPTIONS, TreeSearch, search_tree
from planner.toys.report import SEARCH_OPTIONS, Outcome, Solution, report
from planner.web.api import ENDS, SEARCHED_OPTIONS
from planner.web.endpoints import Api, Given, city, reply, take
from planner.web.errors import Refusal

api = Api("Search", Refusal)
_MOST_NODES = 300_000
_JOURNEY_PROBLEM = SEARCHED_OPTIONS | {name: PROBLEM_OPTIONS[name] for name in ("within", "heuristic")}


def _search(problem: search.Problem[Any, Any], values: Mapping[str, Any]) -> Response:
    answer, _ = report(problem, values, search.Budget(_MOST_NODES, city().effort().seconds_left))
    return reply(answer.outcome() if isinstance(answer, Solution) else answer)


def _add_toy(name: str, toy: Toy) -> None:
    def solve(given: Given) -> Response:
        values = take(given, toy.options)
        return _search(toy.make(values), values)

    solve.__doc__ = toy.help
    api.answers(f"/api/solve/{name}", toy.options, Outcome, Comparison, Verdict)(solve)


for name, toy in TOYS.items():
    _add_toy(name, toy)


@api.answers("/api/solve/journey", ENDS | _JOURNEY_PROBLEM | SEARCH_OPTIONS, Outcome, Comparison, Verdict)
def solve_journey(given: Given) -> Response:
    """Find the earliest arrival by public transport, or with arrive_by the latest departure. Costs are seconds."""
    own, served = take(given, ENDS | SEARCH_OPTIONS), city()
    router = served.router(own["from"], own["to"], Options.parse(given, _JOURNEY_PROBLEM))
    return _search(served.problem_of(router), own)


@api.answers("/api/game-tree", TREE_OPTIONS, TreeSearch)
def game_tree(given: Given) -> Response:
    """Search a small game tree by minimax or alpha-beta, step by step."""
    return reply(search_tree(**take(given, TREE_OPTIONS)))
