"""The work on one question, and the time that it may take."""

import math
import time

from planner.base.errors import LimitError
from planner.base.messages import message


class Effort:
    """Long work goes in short steps, and calls `check` between them."""

    def __init__(self, seconds: float = math.inf) -> None:
        self.expanded = 0
        self.seconds = seconds
        self.deadline = time.monotonic() + seconds

    def add(self, expanded: int) -> None:
        self.expanded += expanded
        self.check()

    def check(self) -> None:
        if time.monotonic() > self.deadline:
            raise LimitError(message("takes_too_long", seconds=self.seconds))

    def abandon(self) -> None:
        """Nobody waits for the answer, so other threads stop at their next check."""
        self.deadline = -math.inf
