"""Resolves what a user types to a place, or raises an error that lists choices or suggestions."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from planner.base.errors import AmbiguousPlace, InputError, LimitError, UnknownPlace
from planner.base.geo import distance
from planner.base.messages import message
from planner.base.parsing import LONGEST_TEXT
from planner.places.ends import End, Ends
from planner.places.finder import indices
from planner.places.ids import POINT, as_pair, parse_point
from planner.places.match import Match
from planner.places.ranking import (
    ADDRESSES,
    CORNERS,
    MAP,
    OWN,
    POSTCODES,
    Position,
    are_sure,
    are_whole,
    plausible,
    ranked,
    served_if_any,
    without_twins,
)

Place = str | tuple[float, float]


class _Choices(NamedTuple):
    """What a text may mean."""

    ends: list[End]  # those of an id, a point, a stop code, or a name that fits only one place
    candidates: np.ndarray | None = None  # or else the places that a name fits, to be ranked by what is near


_LISTED = 10  # choices shown for an ambiguous name
_SUGGESTED = 3  # places suggested for an unknown name


class Gazetteer(Ends):
    """A timetable's directory, extended to look up places by text."""

    # Set if a user can be asked: it takes an ambiguous text and its matches, and returns the match that was meant.
    ask: Callable[[str, list[Match]], Match] | None = None

    def resolve(self, text: Any, exactly: bool = False, near: Position | None = None) -> End:
        """The place that the text means: an id, else `lat,lon`, else an unambiguous name, stop code or address.

        With `exactly`, a name must be whole and belong to only one place. That is for callers whose user would not see
        what was matched.
        """
        text = _checked(text)
        ends = self._exactly(text) if exactly else self._plausible(self._choices(text), near)
        return self._one_of(text, ends, near)

    def resolve_ends(self, origin: Any, destination: Any) -> tuple[End, End]:
        """Resolve both ends of a journey. For an ambiguous name, places near the other end are preferred."""
        origin, destination = _checked(origin), _checked(destination)
        origins, destinations = self._choices(origin), self._choices(destination)
        if len(origins.ends) == 1:
            (start,) = origins.ends
        else:
            unaided = self._plausible(destinations, None)
            goal = unaided[0].position if len(unaided) == 1 else None
            start = self._one_of(origin, self._plausible(origins, goal), goal)
        if len(destinations.ends) == 1:
            return start, destinations.ends[0]
        return start, self._one_of(destination, self._plausible(destinations, start.position), start.position)

    def resolve_list(self, parts: Sequence[str], near: Position | None = None) -> list[End]:
        """Resolve a list that was split at commas, rejoining the parts of a point, name or address that has one."""
        for length in range(len(parts), 1, -1):
            for text in (", ".join(parts[:length]), ",".join(parts[:length])):
                is_point = POINT.fullmatch(text) and not all(part in self.stop_index for part in parts[:2])
                are_stops = all(self.by_id(part) or len(self.finder.named(part)) for part in parts[:length])
                if is_point or len(self.finder.named(text)) or (not are_stops and self._is_one_on_map(text)):
                    return [self.resolve(text, near=near), *self.resolve_list(parts[length:], near)]
        return [self.resolve(parts[0], near=near), *self.resolve_list(parts[1:], near)] if parts else []

    def _is_one_on_map(self, text: str) -> bool:
        """Whether a text with a comma is one place on the map. In a list, two streets are two places, not a corner."""
        return bool(np.any(self._whole_on_map(text)["source"] != CORNERS))

    def search(self, text: Any, count: int, near: Any = None, kinds: Collection[str] = ()) -> list[Match]:
        """The best matches for a name, or the stops nearest to `lat,lon`. `kinds` chooses the kinds of place."""
        text = _checked(text)
        if text not in self.stop_index and (point := parse_point(text)):
            nearby = islice(self.nearby(*point, kinds or ("stop",)), count)
            return [self.describe(end, round(metres)) for end, metres in nearby]
        centre = None if near is None else self.resolve(near).position
        ends = (end for end in self._matches(text, centre, kinds) if not kinds or end.place.kind in kinds)
        return [self.describe(end) for end in islice(_without_duplicates(ends), count)]

    def _choices(self, text: str) -> _Choices:
        if ends := self.by_id(text):
            return _Choices(ends)
        if point := parse_point(text):
            return _Choices([self.of_named_point(*point)])
        if not len(found := self._named(text)):
            if ends := self._with_code(text):
                return _Choices(ends)
            found = without_twins(self.finder.fitting(text))
        if len(found) == 1 and are_sure(found[0]):
            return _Choices([self.of_candidate(found[0])])
        return _Choices([], found)

    def _plausible(self, found: _Choices, near: Position | None) -> list[End]:
        """The places meant near a position: one if the text is unambiguous, several to choose from, or none."""
        if found.candidates is None:
            return found.ends
        choices = plausible(ranked(found.candidates, near), near)
        ends = self._ends(choices)
        # A doubtful place is not picked, even if it is the only one. The error then suggests it.
        return [] if len(ends) == 1 and not are_sure(choices).any() else ends

    def _exactly(self, text: str) -> list[End]:
        if ends := self.by_id(text):
            return ends
        if point := parse_point(text):
            return [self.of_point(*point)]
        found = self.finder.named(text)
        return self._ends(served_if_any(found) if len(found) else self._whole_on_map(text))

    def _named(self, text: str) -> np.ndarray:
        """The host's places with this whole name, or else the stops with it and their namesakes on the map."""
        named = self.finder.named(text)
        if not len(named) or named["source"][0] == OWN or not len(on_map := self.finder.whole_on_map(text)):
            return named
        return without_twins(np.concatenate([named, on_map]))

    def _whole_on_map(self, text: str) -> np.ndarray:
        """The map's places and addresses that the text names in full."""
        found = self.finder.fitting(text)
        return ranked(found[np.isin(found["source"], (MAP, ADDRESSES, CORNERS, POSTCODES)) & are_whole(found)], None)

    def _matches(self, text: str, near: Position | None, kinds: Collection[str]) -> Iterator[End]:
        """All matching places, in the order in which `resolve` tries them. A place may occur more than once."""
        yield from self.by_id(text)
        yield from map(self.of_candidate, ranked(self._named(text), near))
        yield from self._with_code(text)
        found = without_twins(self.finder.fitting(text))
        yield from map(self.of_candidate, ranked(self.finder.candidates.of_kinds(found, kinds), near))

    def _one_of(self, text: str, ends: list[End], near: Position | None) -> End:
        if len(ends) == 1:
            return ends[0]
        if not ends:
            raise self._unknown(text, near)
        found = [self.describe(end, _metres(end, near)) for end in ends[:_LISTED]]
        if self.ask:
            return ends[found.index(self.ask(text, found))]
        said = message("ambiguous_place" if len(ends) <= _LISTED else "very_ambiguous_place", text=text, places=found)
        raise AmbiguousPlace(said, text=text, candidates=[match.to_dict() for match in found])

    def _unknown(self, text: str, near: Position | None) -> UnknownPlace:
        close = [self.describe(end, _metres(end, near)) for end in self._ends(self._suggested(text, near))]
        names = list(dict.fromkeys(match.as_suggestion for match in close))
        said = message("misspelt_place", text=text, names=names) if names else message("unknown_place", text=text)
        return UnknownPlace(said, text=text, suggestions=[match.to_dict() for match in close])

    def _suggested(self, text: str, near: Position | None) -> np.ndarray:
        if len(found := self.finder.fitting(text)):
            return ranked(without_twins(found), near)[:_SUGGESTED]
        return self.finder.similar(text, _SUGGESTED)

    def _with_code(self, text: str) -> list[End]:
        return [self.of_stop(stop) for stop in self._by_code.get(text.casefold(), [])[:100]]

    def _ends(self, found: np.ndarray) -> list[End]:
        """The ends for the first candidates: one more than are listed, to show whether there are more."""
        return list(islice(_without_duplicates(map(self.of_candidate, found)), _LISTED + 1))

    @cached_property
    def _by_code(self) -> dict[str, list[int]]:
        return indices([code.casefold() for code in self.timetable.stops.code.all()])


def _metres(end: End, near: Position | None) -> int | None:
    return round(distance(*near, *end.position)) if near and end.position else None


def _without_duplicates(ends: Iterable[End]) -> Iterator[End]:
    seen = set()
    for end in ends:
        if end.id not in seen:
            seen.add(end.id)
            yield end


def _checked(text: Any) -> str:
    if not isinstance(text, str):
        text = as_pair(text)
        if isinstance(text, tuple | list | np.ndarray) and len(text) == 2:
            text = ",".join(np.format_float_positional(n, trim="0") if isinstance(n, float) else str(n) for n in text)
    if not isinstance(text, str) or not text.strip():
        raise InputError(message("not_a_place", text=text))
    if len(text) > LONGEST_TEXT:
        raise LimitError(message("place_too_long", most=LONGEST_TEXT))
    return text.strip()
