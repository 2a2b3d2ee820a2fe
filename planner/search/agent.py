"""The problem-solving agent."""

from abc import ABC, abstractmethod
from collections import deque
from typing import Any, Generic

from planner.search.problem import UNLIMITED, Action, Budget, Problem, Result, State
from planner.search.strategies import solve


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
        """None at the goal, or when there is no way to it."""
        state = self.perceive(percept)
        if state != self.expected:
            plan = solve(self.form_problem(state, self.form_goal(state)), self.algorithm, self.budget)
            self.plans.append(plan)
            self._steps, self.expected = deque(zip(plan.actions, plan.path[1:], strict=True)), state
        if not self._steps:
            return None
        action, self.expected = self._steps.popleft()
        return action
