"""Which requests a worker answers at once, and which it sheds because they would not be answered in time."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from planner.base.effort import counting_from
from planner.base.errors import LimitError, Overloaded
from planner.base.messages import message

AT_ONCE = 8  # requests to one endpoint. Searches release the GIL, so a slow one holds up only its own thread
_LONG_WAIT = 0.25  # as a share of the time limit


class Admission:
    """Each endpoint has its own queue, so that a flood of isochrones holds up neither journeys nor /health."""

    def __init__(self, time_limit: float) -> None:
        self._time_limit = time_limit
        self._slots: dict[str, threading.Semaphore] = {}

    @contextmanager
    def turn(self, endpoint: str, at_once: int) -> Iterator[None]:
        """Waits for a request's turn. The wait counts against its time limit."""
        arrival = time.monotonic()
        slots = self._slots.setdefault(endpoint, threading.Semaphore(at_once))
        if not slots.acquire(timeout=self._time_limit):
            raise Overloaded(message("overloaded"))
        waited = time.monotonic() - arrival
        try:
            with counting_from(arrival):
                yield
        except LimitError:
            is_out_of_time = time.monotonic() - arrival >= self._time_limit
            waited_long = self._time_limit > 0 and waited > _LONG_WAIT * self._time_limit
            if is_out_of_time and waited_long:  # then the queue is to blame, and not the question
                raise Overloaded(message("overloaded")) from None
            raise
        finally:
            slots.release()
