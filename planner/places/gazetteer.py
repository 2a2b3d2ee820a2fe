"""From what a user types to a place."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from msgspec.structs import astuple, replace

from planner.base.errors import AmbiguousPlace, InputError, LimitError, UnknownPlace
from planner.base.messages import message
from planner.base.names import fold, natural
from planner.base.parsing import LONGEST_TEXT
from planner.base.printing import Declared, about
from planner.kernels.network import NONE
from planner.timetable.directory import Directory
from planner.timetable.entities import Line, Stop
from planner.walking.locations import Location

if TYPE_CHECKING:
    from planner.places.matching import NameIndex

Place = str | tuple[float, float]

_POINT = re.compile(r"\(?\s*([-+]?\d+(?:\.\d+)?)\s*,\s*([-+]?\d+(?:\.\d+)?)\s*\)?")
PLACE = "place:"  # before a stop's id: the whole place that it belongs to
_LISTED = 10
_NEIGHBOURHOOD = 1500  # metres within which a better-known stop says where a place is


@dataclass(slots=True)
class End:
    """Where a journey starts or ends: some stops, or a point."""

    place: Stop
    id: str  # resolves to just this
    locations: list[Location]  # the platforms, or the point

    @property
    def is_point(self) -> bool:
        return self.locations[0].is_point

    @property
    def platforms(self) -> list[int]:
        return [location.stop for location in self.locations if not location.is_point]

    def shared_with(self, other: "End") -> "End":
        stops = set(other.platforms)
        return End(self.place, self.id, [each for each in self.locations if each.stop in stops])

    def only(self, location: Location) -> "End":
        return End(self.place, self.id, [location])


class Match(Stop, frozen=True, kw_only=True):
    """A place, with what tells it from others of its name."""

    id: Annotated[str, about("To give as a place.")]
    modes: list[str]
    lines: list[str]
    near: Annotated[str | None, about("A better-known stop close by.")]
    distance: Annotated[int | None, about("Metres from the point that was asked.")] = None


class Matches(Declared):
    stops: list[Match]


class Gazetteer(Directory):
    def resolve(self, text: Any, exactly: bool = False) -> End:
        """A stop or station id, else `lat,lon`, else the one place that a name or stop code fits best.

        `exactly` takes only whole names, for where nobody would see what was matched.
        """
        text = _checked(text)
        if (stop := self.stop_index.get(text)) is not None:
            return self.of_stop(stop)
        best = next(self._groups(text, exactly=exactly), [])
        if len(best) == 1:
            return best[0]
        if best:
            found = [self.describe(end) for end in best[:_LISTED]]
            said = message(
                "ambiguous_place" if len(best) <= _LISTED else "very_ambiguous_place", text=text, places=found
            )
            raise AmbiguousPlace(said, text=text, candidates=[match.to_dict() for match in found])
        places = dict.fromkeys(self.timetable.places.key_place[self._index.similar(fold(text), 3)].tolist())
        close = [self.describe(self._place(place)) for place in places]
        names = list(dict.fromkeys(match.name for match in close))
        said = message("misspelt_place", text=text, names=names) if names else message("unknown_place", text=text)
        raise UnknownPlace(said, text=text, suggestions=[match.to_dict() for match in close])

    def resolve_list(self, parts: Sequence[str]) -> list[End]:
        """Places from a list that was split at commas, though a point or a name may hold one."""
        for length in range(len(parts), 1, -1):
            text = ", ".join(parts[:length])
            whole = self._named(text) or self._named(text.replace(", ", ","))
            if whole or (_POINT.fullmatch(text) and not all(part in self.stop_index for part in parts[:2])):
                comma = ", " if self._named(text) else ","
                return [self.resolve(comma.join(parts[:length])), *self.resolve_list(parts[length:])]
        return [self.resolve(parts[0]), *self.resolve_list(parts[1:])] if parts else []

    def search(self, text: Any, count: int) -> list[Match]:
        """The best matches for a name, or the places nearest to `lat,lon`."""
        text = _checked(text)
        if text not in self.stop_index and (point := parse_point(text)):
            return list(islice(self._nearby(*point), count))
        found: dict[str, End] = {}
        for group in self._groups(text, count):
            found |= {end.id: end for end in group}
            if len(found) >= count:
                break
        return [self.describe(end) for end in islice(found.values(), count)]

    def of_stop(self, stop: int) -> End:
        return self._end(stop, self.timetable.stops.id[stop], self.timetable.stops.platforms[stop])

    def of_point(self, lat: float, lon: float) -> End:
        nearest = self.nearest(lat, lon)
        timezone = self.timetable.calendar.timezones[0] if nearest is None else self.stop(nearest).timezone
        point = Stop(None, f"{lat:.5f},{lon:.5f}", lat, lon, timezone)
        return End(point, f"{lat:.7f},{lon:.7f}", [Location(NONE, lat, lon)])

    def place_of(self, stop: int) -> End:
        """The stop with the others of its name around it."""
        place = self._stop_place.item(stop)
        return self.of_stop(stop) if place < 0 else self._place(place)

    def busiest(self, count: int) -> list[End]:
        """The places with the most lines."""
        size = self._place_size
        return [
            self._place(place)
            for place in np.argsort(-size, kind="stable")[: min(count, np.count_nonzero(size))].tolist()
        ]

    def lines_at(self, end: End) -> list[Line]:
        lines = {line for stop in end.platforms for line in self.timetable.stops.lines[stop].tolist()}
        return [self.line(line) for line in sorted(lines)]

    def describe(self, end: End, distance: int | None = None) -> Match:
        near, place = None, end.place
        if place.lat is not None and place.lon is not None:
            stops, metres = self.around(place.lat, place.lon, _NEIGHBOURHOOD)
            by_fame = stops[np.argsort(-self._place_size[self._stop_place[stops]] / (metres + 500), kind="stable")]
            names = (self.stop(stop).name for stop in by_fame.tolist())
            near = next((name for name in names if place.name not in name), None)
        lines = self.lines_at(end)
        modes, line_names = sorted({line.mode for line in lines}), sorted({line.name for line in lines}, key=natural)
        return Match(*astuple(place), id=end.id, modes=modes, lines=line_names, near=near, distance=distance)

    def _groups(self, text: str, most: int = _LISTED + 1, exactly: bool = False) -> Iterator[list[End]]:
        """Groups of places that fit equally well, the best first."""
        index = self.stop_index
        if ids := [text] if text in index else [each for each in self.full_ids(text) if each in index]:
            yield [self.of_stop(index[each]) for each in ids]
        if text.startswith(PLACE) and (stop := index.get(text.removeprefix(PLACE))) is not None:
            yield [self.place_of(stop)]
        if point := parse_point(text):
            yield [self.of_point(*point)]
        if keys := self._named(text):
            # A place's own name comes before the translation of another's.
            own = [key for key in keys if key < len(self.timetable.places.stop)]
            yield from self._ranked(np.array(own or keys), text, most)
        if exactly:
            return
        if stops := self._by_code.get(text.casefold()):
            yield [self.of_stop(stop) for stop in stops[:most]]
        for matching in self._index.matches(fold(text)):
            yield from self._ranked(matching, text, most)

    def _ranked(self, keys: np.ndarray, text: str, most: int) -> Iterator[list[End]]:
        """The places of these names, the busy and short ones first. Those with no service make a worse group."""
        places = self.timetable.places.key_place[keys]
        if len(places) == 1:
            yield [self._place(places.item())]
            return
        places = np.unique(places)
        size = self._place_size[places]
        asked = fold(text)

        def rank(place: int) -> tuple[bool, float]:
            name = fold(self.stop(self.timetable.places.stop.item(place)).name)
            return not name.startswith(asked), -self._place_size[place] / len(name)

        for group in (places[np.argsort(-size, kind="stable")][: np.count_nonzero(size)], places[size == 0]):
            if len(group):
                ends = [self._place(place) for place in sorted(group[: 3 * most].tolist(), key=rank)[: most + 4]]
                stations = {end.place.stop_id for end in ends}  # each stands for its platforms, whatever their names
                own = [
                    end
                    for end in ends
                    if end.place.station is None
                    or any(self.stop(stop).station not in stations for stop in end.platforms)
                ]
                yield (own or ends)[: max(most, 2)]

    def _nearby(self, lat: float, lon: float) -> Iterator[Match]:
        seen = set()
        for radius in (2000, 10**8):
            for stop, metres in zip(*(each.tolist() for each in self.around(lat, lon, radius)), strict=True):
                if (end := self.place_of(stop)).id not in seen:
                    seen.add(end.id)
                    yield self.describe(end, round(metres))

    def _place(self, place: int) -> End:
        places, stops = self.timetable.places, self.timetable.stops
        stop, platforms = places.stop.item(place), places.platforms[place]
        is_wider = len(platforms) > len(stops.platforms[stop])
        return self._end(stop, PLACE + stops.id[stop] if is_wider else stops.id[stop], platforms)

    def _end(self, stop: int, end_id: str, platforms: np.ndarray) -> End:
        place = self.stop(stop)
        if end_id != place.stop_id:  # these belong to the one stop, not to the place
            place = replace(place, code=None, platform=None)
        return End(place, end_id, [self.location(platform) for platform in platforms.tolist()])

    def _named(self, text: str) -> list[int]:
        return self._by_name.get(fold(text), [])

    @cached_property
    def _by_name(self) -> dict[str, list[int]]:
        return _indices(self.timetable.places.key.all())

    @cached_property
    def _by_code(self) -> dict[str, list[int]]:
        return _indices([code.casefold() for code in self.timetable.stops.code.all()])

    @cached_property
    def _index(self) -> "NameIndex":
        from planner.places.matching import NameIndex

        return NameIndex(self.timetable.places.key.all())

    @cached_property
    def _stop_place(self) -> np.ndarray:
        places = self.timetable.places
        place = np.full(len(self.timetable.stops.id), -1)
        place[places.platforms.items] = places.platforms.owners()
        place[places.stop] = np.arange(len(places.stop))
        return place

    @cached_property
    def _place_size(self) -> np.ndarray:
        """Lines at the platforms. The last entry is for stops in no place."""
        platforms = self.timetable.places.platforms
        return np.bincount(platforms.owners(), self.line_counts[platforms.items], len(platforms) + 1)


def parse_point(text: str) -> tuple[float, float] | None:
    if not (match := _POINT.fullmatch(text.replace("\u2212", "-"))):
        return None
    lat, lon = map(float, match.groups())
    if abs(lat) > 90 or abs(lon) > 180:
        raise InputError(f"{text} is not on the globe. A point is lat,lon: from -90 to 90, then from -180 to 180.")
    return lat, lon


def _checked(text: Any) -> str:
    if isinstance(text, tuple | list | np.ndarray) and len(text) == 2:
        text = ",".join(np.format_float_positional(n, trim="0") if isinstance(n, float) else str(n) for n in text)
    if not isinstance(text, str) or not text.strip():
        raise InputError(f"A place is a name, a stop's id or lat,lon, as text, not {text!r}.")
    if len(text) > LONGEST_TEXT:
        raise LimitError(f"A place may have at most {LONGEST_TEXT} characters.")
    return text.strip()


def _indices(texts: list[str]) -> dict[str, list[int]]:
    found = defaultdict(list)
    for index, text in enumerate(texts):
        found[text].append(index)
    return dict(found)
