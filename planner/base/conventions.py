"""The units and the clock in which the current query's texts are written.

A rider may choose either. What they have not chosen follows the region of their language, and with no region is metric
and of 24 hours.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from planner.base.language import asked_language, using_language
from planner.base.regions import IMPERIAL_REGIONS, has_twelve_hour_clock, region_of

UNITS = ("metric", "imperial")
CLOCKS = (12, 24)


class Conventions(NamedTuple):
    """What has been chosen. None leaves the choice to the language's region."""

    units: str | None = None
    clock: int | None = None

    def over(self, defaults: "Conventions") -> "Conventions":
        """These choices, with `defaults` for what they leave open."""
        return Conventions(self.units or defaults.units, self.clock or defaults.clock)


NONE_CHOSEN = Conventions()
_chosen: ContextVar[Conventions] = ContextVar("conventions", default=NONE_CHOSEN)


def chosen_conventions() -> Conventions:
    return _chosen.get()


@contextmanager
def using_wording(language: str | None, conventions: Conventions) -> Iterator[None]:
    """Writes texts in this language and these conventions within the block."""
    token = _chosen.set(conventions)
    try:
        with using_language(language):
            yield
    finally:
        _chosen.reset(token)


def is_imperial() -> bool:
    if units := chosen_conventions().units:
        return units == "imperial"
    return region_of(asked_language()) in IMPERIAL_REGIONS


def is_twelve_hour() -> bool:
    if clock := chosen_conventions().clock:
        return clock == 12
    return has_twelve_hour_clock(asked_language())
