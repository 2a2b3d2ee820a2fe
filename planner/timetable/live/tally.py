"""Counting what is applied, and by kind what is not. Each kind is a message's code."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any


class Unmatched(Exception):
    """Its text is the code under which it is counted."""


@dataclass
class Tally:
    matched: int = 0  # trip updates
    partly: int = 0  # those of them of which something was left out
    unmatched: Counter[str] = field(default_factory=Counter)  # the other trip updates
    not_applied: Counter[str] = field(default_factory=Counter)  # parts of trip updates, and all other entries

    def count_match(self, left_out: list[str]) -> None:
        self.matched += 1
        if left_out:
            self.partly += 1
            self.not_applied.update(left_out)

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"unmatched": dict(self.unmatched), "not_applied": dict(self.not_applied)}


@contextmanager
def counting(counts: Counter[str]) -> Iterator[None]:
    """Gives up one entry that cannot be applied, and counts it."""
    try:
        yield
    except Unmatched as cause:
        counts[str(cause)] += 1
