"""The general search core. It knows no domain; docs/search.md is its guide."""

from planner.search.agent import Agent
from planner.search.check import check_heuristic
from planner.search.compare import compare
from planner.search.dynamic import cost_to_go
from planner.search.game_trace import GameTrace
from planner.search.games import Choice, Game, alpha_beta, minimax
from planner.search.mcts import monte_carlo
from planner.search.problem import Budget, Problem, Result
from planner.search.strategies import STRATEGIES, solve
from planner.search.trace import Trace

__all__ = [
    "STRATEGIES", "Agent", "Budget", "Choice", "Game", "GameTrace", "Problem", "Result", "Trace",
    "alpha_beta", "check_heuristic", "compare", "cost_to_go", "minimax", "monte_carlo", "solve",
]  # fmt: skip
