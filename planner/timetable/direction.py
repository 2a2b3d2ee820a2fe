"""The direction of time in which a search runs."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeVar

from planner.options import Options

Item = TypeVar("Item")


@dataclass(frozen=True, slots=True)
class Direction:
    """A search's *time* is seconds from the asked instant, and always grows as it goes."""

    is_forward: bool

    @property
    def opposite(self) -> "Direction":
        return BACKWARD if self.is_forward else FORWARD

    def time(self, instant: int, asked: int) -> int:
        return instant - asked if self.is_forward else asked - instant

    def instant(self, time: int, asked: int) -> int:
        return asked + time if self.is_forward else asked - time

    def ordered(self, items: Iterable[Item]) -> list[Item]:
        """From the order of time to the order in which the search meets them, or back."""
        return list(items) if self.is_forward else list(reversed(list(items)))


FORWARD, BACKWARD = Direction(is_forward=True), Direction(is_forward=False)


def asked_direction(options: Options) -> Direction:
    return FORWARD if options.arrive_by is None else BACKWARD
