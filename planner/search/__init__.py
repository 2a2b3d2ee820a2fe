"""The general search core. It knows no domain; docs/search.md is its guide."""

from planner.search.dynamic import check_heuristic, cost_to_go
from planner.search.game_trace import GameTrace
from planner.search.games import Choice, Game, alpha_beta, minimax, monte_carlo
from planner.search.problem import Budget, Problem, Result
from planner.search.strategies import STRATEGIES, Agent, compare, solve
from planner.search.trace import Trace

__all__ = [
    "STRATEGIES", "Agent", "Budget", "Choice", "Game", "GameTrace", "Problem", "Result", "Trace",
    "alpha_beta", "check_heuristic", "compare", "cost_to_go", "minimax", "monte_carlo", "solve",
]  # fmt: skip
