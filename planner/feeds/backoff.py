"""Failures are remembered, so that a dead host or a broken map does not slow every command."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from planner.base.errors import MapError, NoRoom, PlannerError
from planner.feeds.memos import DAY, HOUR, Memo


@dataclass(frozen=True)
class _Failure:
    cause: str


class Backoff:
    """A new try waits a day if a good copy serves meanwhile. Else it waits an hour, unless the user named the map."""

    def __init__(self, *subject: object, has_fallback: bool, is_named: bool) -> None:
        self._memo = Memo(_Failure, *subject)
        if has_fallback:
            self._pause = DAY
        else:
            self._pause = 0 if is_named else HOUR

    @property
    def is_over(self) -> bool:
        """Whether it has failed, and may now be tried again."""
        return bool(self._memo.read()) and not self._memo.read(self._pause)

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """A failure is raised as a `MapError`. During a pause that is the last failure, and the block does not run."""
        if failure := self._memo.read(self._pause):
            raise MapError(failure.cause)
        try:
            yield
        except NoRoom:  # the map may be good, and works as soon as there is room
            raise
        except PlannerError as error:
            self._memo.write(_Failure(str(error)))
            raise MapError(str(error)) from None
        self._memo.forget()
