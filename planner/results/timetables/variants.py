"""How a run's path differs from the usual one, as a kind and in words."""

from collections.abc import Sequence
from typing import Literal, TypeVar

from planner.base.messages import Message, message

Kind = Literal["main", "short_turn", "limited_stop", "extension", "branch"]
Place = TypeVar("Place", int, str)
_MOST_NAMED = 4  # stops that a sentence names


def detours(path: Sequence[Place], usual: Sequence[Place]) -> list[Place]:
    """The places of a path that the usual one lacks, leaving aside those beyond the stretch that the two share."""
    shared = set(path).intersection(usual)
    positions = [position for position, place in enumerate(path) if place in shared]
    between = path[positions[0] : positions[-1]] if positions else ()
    return list(dict.fromkeys(place for place in between if place not in shared))


def kind_of(path: Sequence[int], main: Sequence[int]) -> Kind:
    own, usual = set(path), set(main)
    if own == usual:
        return "main"
    if own < usual:
        return "limited_stop" if detours(main, path) else "short_turn"
    return "extension" if own > usual and not detours(path, main) else "branch"


def differences(names: Sequence[str], usual: Sequence[str]) -> list[Message]:
    """Sentences on the stops that a path adds to the usual one, and on those that it leaves out."""
    return [*_naming("also_calls_at", detours(names, usual)), *_naming("does_not_call_at", detours(usual, names))]


def _naming(code: str, names: list[str]) -> list[Message]:
    """A sentence about some stops. Of many, it names a few that are spread along the way."""
    if len(names) <= _MOST_NAMED:
        return [message(code, stops=names)] if names else []
    named = [names[0], names[len(names) // 2], names[-1]]
    return [message(code, stops=[*named, message("other_stops", count=len(names) - len(named))])]
