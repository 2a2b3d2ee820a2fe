"""How a run's path differs from the usual one, as a kind and in words."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, TypeVar

from planner.base.messages import Message, message, said

Kind = Literal["main", "short_turn", "limited_stop", "more_stops", "extension", "branch"]
Place = TypeVar("Place", int, str)
_LONGEST_ON_THE_WAY = 1.1  # a way round that is longer than the main variant's by more than this factor is a branch
_MOST_NAMED = 4  # stops that a sentence names


def detours(path: Sequence[Place], usual: Sequence[Place]) -> list[Place]:
    """The places of a path that the usual one lacks, leaving aside those beyond the stretch that the two share."""
    shared = set(path).intersection(usual)
    positions = [position for position, place in enumerate(path) if place in shared]
    between = path[positions[0] : positions[-1]] if positions else ()
    return list(dict.fromkeys(place for place in between if place not in shared))


def trunk_of(variants: Sequence[Sequence[int]], metres: Sequence[Sequence[float]]) -> set[int]:
    """The rows on the way of the main variant, which is the first. `metres` has each variant's distance to its calls.

    The trunk has the main variant's own rows, the rows that it passes without stopping, and one extension beyond
    each end.
    """
    trunk, main_metres = set(variants[0]), dict(zip(variants[0], metres[0], strict=True))
    for rows, along in zip(variants[1:], metres[1:], strict=True):
        shared = [position for position, row in enumerate(rows) if row in main_metres]
        for start, end in pairwise(shared):
            direct = main_metres[rows[end]] - main_metres[rows[start]]
            is_passed = trunk.isdisjoint(set(range(rows[start], rows[end])) - set(rows))
            if is_passed and along[end] - along[start] <= _LONGEST_ON_THE_WAY * direct:
                trunk.update(rows[start:end])
        first, last = min(trunk), max(trunk)
        if first in rows:
            trunk.update(row for row in rows if row < first)
        if last in rows:
            trunk.update(row for row in rows if row > last)
    return trunk


def kind_of(rows: Sequence[int], main: Sequence[int], trunk: set[int]) -> Kind:
    if rows == main:
        return "main"
    if not trunk.issuperset(rows):
        return "branch"
    if rows[0] < main[0] or rows[-1] > main[-1]:
        return "extension"
    if detours(rows, main):
        return "more_stops"
    return "limited_stop" if detours(main, rows) else "short_turn"


def differences(names: Sequence[str], usual: Sequence[str]) -> list[Message]:
    """Sentences on the stops that a path adds to the usual one, and on those that it leaves out."""
    if _is_part_of(names, usual) or _is_part_of(usual, names):  # on a loop, the shared ends would suggest a gap
        return []
    return [*_naming("also_calls_at", detours(names, usual)), *_naming("does_not_call_at", detours(usual, names))]


def told_apart(headsigns: Sequence[str], paths: Sequence[Sequence[str]]) -> list[str]:
    """The headsigns of a line's directions. Equal ones, as on a circular line, get the stop at which the paths part."""
    texts = []
    for headsign, path in zip(headsigns, paths, strict=True):
        rivals = [other for text, other in zip(headsigns, paths, strict=True) if text == headsign and other != path]
        shared_start = max((_shared_start(path, other) for other in rivals), default=len(path))
        if shared_start >= len(path) - 1:
            texts.append(headsign)
        else:
            texts.append(
                said("headsign_via" if shared_start else "headsign_from", headsign=headsign, stop=path[shared_start])
            )
    return texts


def _shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    """How many stops two paths have in common from their start."""
    count = 0
    while count < min(len(one), len(other)) and one[count] == other[count]:
        count += 1
    return count


def _is_part_of(part: Sequence[str], whole: Sequence[str]) -> bool:
    return any(whole[start : start + len(part)] == part for start in range(len(whole) - len(part) + 1))


def _naming(code: str, names: list[str]) -> list[Message]:
    """A sentence about some stops. Of many, it names a few that are spread along the way."""
    if len(names) <= _MOST_NAMED:
        return [message(code, stops=names)] if names else []
    named = [names[0], names[len(names) // 2], names[-1]]
    return [message(code, stops=[*named, message("other_stops", count=len(names) - len(named))])]
