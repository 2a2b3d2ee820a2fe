"""The general search core. It knows no domain."""

from planner.search.problem import Budget, Problem, Result
from planner.search.strategies import STRATEGIES, solve

__all__ = ["STRATEGIES", "Budget", "Problem", "Result", "solve"]
