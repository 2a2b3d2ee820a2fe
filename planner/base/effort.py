"""Counts the work done on one query, and enforces its time limit."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar

from planner.base.errors import LimitError
from planner.base.messages import message

_arrival: ContextVar[float | None] = ContextVar("arrival", default=None)


@contextmanager
def counting_from(arrival: float) -> Iterator[None]:
    """Within the block, time limits count from `arrival`: the `time.monotonic` at which the request arrived."""
    token = _arrival.set(arrival)
    try:
        yield
    finally:
        _arrival.reset(token)


class Effort:
    """One query's deadline and count of expanded nodes. Long work calls `check` between short steps."""

    def __init__(self, seconds: float = math.inf) -> None:
        self.expanded = 0
        self.seconds = seconds
        self.deadline = (_arrival.get() or time.monotonic()) + seconds
        self._is_optional = False

    @property
    def seconds_left(self) -> float:
        return max(self.deadline - time.monotonic(), 0)

    def add(self, expanded: int) -> None:
        self.expanded += expanded
        self.check()

    def check(self) -> None:
        if time.monotonic() > self.deadline or (self._is_optional and self.seconds_left < self.seconds / 2):
            raise LimitError(message("takes_too_long", seconds=self.seconds))

    @contextmanager
    def if_time_allows(self) -> Iterator[None]:
        """Wraps optional work, which is silently dropped once half of the time is gone, or at any other LimitError."""
        was_optional, self._is_optional = self._is_optional, True
        with suppress(LimitError):
            try:
                yield
            finally:
                self._is_optional = was_optional

    def abandon(self) -> None:
        """Makes every thread stop at its next `check`. Call this when nobody waits for the answer any more."""
        self.deadline = -math.inf
