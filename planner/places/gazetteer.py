"""From what a user types to a place."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Annotated, Any

import numpy as np
from msgspec.structs import astuple, replace

from planner.base.errors import AmbiguousPlace, InputError, LimitError, UnknownPlace
from planner.base.geo import haversine
from planner.base.messages import message
from planner.base.names import natural
from planner.base.parsing import LONGEST_TEXT
from planner.base.printing import Declared, about
from planner.kernels.network import NONE
from planner.kernels.street_graph import DEGREE
from planner.places.addresses import address_name, addresses_around
from planner.places.finder import Finder, indices
from planner.places.ids import HUB, PLACE, POINT, MapId, parse_map_id, parse_point
from planner.places.ranking import ADDRESSES, MAP, OWN, STOPS, Position, plausible, ranked, whole_name_twins
from planner.streets.place_tables import MAP_KINDS
from planner.timetable.directory import Directory
from planner.timetable.entities import Line, PlaceKind, Stop
from planner.walking.locations import Location

Place = str | tuple[float, float]

_LISTED, _SUGGESTED = 10, 3
_NEIGHBOURHOOD = 1500  # metres within which a better-known stop says where a place is
_NAMING_DISTANCE = 75  # metres within which an address gives a point its name
_AROUND = 250  # metres within which the map's places count as near a point
_WHOLE = 1.0  # the misfit below which a name differs only in how it is written


@dataclass(slots=True)
class End:
    """Where a journey starts or ends: some stops, or a point."""

    place: Stop
    id: str  # resolves to just this
    locations: list[Location]  # the platforms, or the point
    town: str | None = None

    @property
    def is_point(self) -> bool:
        return self.locations[0].is_point

    @property
    def position(self) -> Position | None:
        return None if self.place.lat is None or self.place.lon is None else (self.place.lat, self.place.lon)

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
    town: Annotated[str | None, about("For a place on the map: the town that it is in.")] = None


class Matches(Declared):
    stops: list[Match]


class Gazetteer(Directory):
    # Where a user is at hand: given the text and the places that it fits, the one that is meant.
    ask: Callable[[str, list[Match]], Match] | None = None

    def resolve(self, text: Any, exactly: bool = False, near: Position | None = None) -> End:
        """An id, else `lat,lon`, else the place that a name, code or address evidently means.

        `exactly` takes only whole names that no other place has, for where nobody would see what was matched.
        """
        text = _checked(text)
        return self._one_of(text, self._exactly(text) if exactly else self._choices(text, near))

    def resolve_ends(self, origin: Any, destination: Any) -> tuple[End, End]:
        """Each end helps to tell what the other means."""
        origin, destination = _checked(origin), _checked(destination)
        starts = self._choices(origin, None)
        if len(starts) > 1 and len(ends := self._choices(destination, None)) == 1:
            return self.resolve(origin, near=ends[0].position), ends[0]
        start = self._one_of(origin, starts)
        return start, self.resolve(destination, near=start.position)

    def resolve_list(self, parts: Sequence[str]) -> list[End]:
        """Places from a list that was split at commas, though a point, a name or an address may hold one."""
        for length in range(len(parts), 1, -1):
            for text in (", ".join(parts[:length]), ",".join(parts[:length])):
                is_point = POINT.fullmatch(text) and not all(part in self.stop_index for part in parts[:2])
                are_stops = all(self._by_id(part) or len(self._finder.named(part)) for part in parts[:length])
                if is_point or len(self._finder.named(text)) or (not are_stops and len(self._whole_on_map(text))):
                    return [self.resolve(text), *self.resolve_list(parts[length:])]
        return [self.resolve(parts[0]), *self.resolve_list(parts[1:])] if parts else []

    def search(self, text: Any, count: int, near: Any = None, kinds: Collection[str] = ()) -> list[Match]:
        """The best matches for a name, or the stops nearest to `lat,lon`. `kinds` picks some, by default any."""
        text = _checked(text)
        if text not in self.stop_index and (point := parse_point(text)):
            return [self.describe(*each) for each in islice(self._nearby(*point, kinds or ("stop",)), count)]
        centre = None if near is None else self.resolve(near).position
        ends = (end for end in self._matches(text, centre, kinds) if not kinds or end.place.kind in kinds)
        return [self.describe(end) for end in islice(_each_once(ends), count)]

    def by_id(self, text: str) -> End | None:
        """A stop's or station's id, or one that a match gave."""
        if (stop := self.stop_index.get(text)) is not None:
            return self.of_stop(stop)
        for lead, widened in ((PLACE, self.place_of), (HUB, self.hub_of)):
            if text.startswith(lead) and (stop := self.stop_index.get(text.removeprefix(lead))) is not None:
                return widened(stop)
        map_id = parse_map_id(text)
        return self._of_map_id(map_id) if map_id else None

    def of_stop(self, stop: int) -> End:
        return self._end(stop, self.timetable.stops.id[stop], self.timetable.stops.platforms[stop])

    def of_point(self, lat: float, lon: float) -> End:
        point = Stop(None, f"{lat:.5f},{lon:.5f}", lat, lon, self._timezone_at(lat, lon), kind="point")
        return End(point, f"{lat:.7f},{lon:.7f}", [Location(NONE, lat, lon)])

    def of_named_point(self, lat: float, lon: float) -> End:
        """It keeps its position, and takes the name of an address close by."""
        end, places = self.of_point(lat, lon), self.timetable.streets.places
        if len(places.addresses.key) and len(close := addresses_around(places, lat, lon, _NAMING_DISTANCE)[0]):
            end.place = replace(end.place, name=address_name(places, close.item(0), end.place.timezone))
        return end

    def place_of(self, stop: int) -> End:
        """The stop with the others of its name around it."""
        place = self.timetable.places.of_stop.item(stop)
        return self.of_stop(stop) if place == NONE else self._place(place)

    def hub_of(self, stop: int) -> End:
        """Its hub, or if it has none its place."""
        place = self._stop_hub.item(stop)
        return self.of_stop(stop) if place == NONE else self._place(place)

    def busiest(self, count: int) -> list[End]:
        """The places with the most lines."""
        size = self._place_size * np.isin(np.arange(len(self._place_size)), self._stop_hub[self._stop_hub != NONE])
        return [
            self._place(place)
            for place in np.argsort(-size, kind="stable")[: min(count, np.count_nonzero(size))].tolist()
        ]

    def lines_at(self, end: End) -> list[Line]:
        lines = {line for stop in end.platforms for line in self.timetable.stops.lines[stop].tolist()}
        return [self.line(line) for line in sorted(lines)]

    def describe(self, end: End, distance: int | None = None) -> Match:
        near, place = None, end.place
        if end.position:
            stops, metres = self.around(*end.position, _NEIGHBOURHOOD)
            hubs = self._stop_hub[stops]
            by_fame = hubs[np.argsort(-self._place_size[hubs] / (metres + 500), kind="stable")]
            names = (self.timetable.places.name[hub] for hub in by_fame.tolist() if hub != NONE)
            near = next((name for name in names if place.name not in name and name not in place.name), None)
        lines = self.lines_at(end)
        modes, line_names = sorted({line.mode for line in lines}), sorted({line.name for line in lines}, key=natural)
        return Match(
            *astuple(place), id=end.id, modes=modes, lines=line_names, near=near, distance=distance, town=end.town
        )

    def _choices(self, text: str, near: Position | None) -> list[End]:
        """The one evident place, or those that are plausible, or none."""
        if ends := self._by_id(text):
            return ends
        if point := parse_point(text):
            return [self.of_named_point(*point)]
        if not len(found := self._finder.named(text)):
            if ends := self._with_code(text):
                return ends
            found = self._finder.fitting(text)
        elif len(found) == 1:
            return self._ends(found)
        found = plausible(ranked(found, near)) if len(found) else found
        return [] if found["is_guess"].all() else self._ends(found)

    def _exactly(self, text: str) -> list[End]:
        if ends := self._by_id(text):
            return ends
        if point := parse_point(text):
            return [self.of_point(*point)]
        found = self._finder.named(text)
        return self._ends(whole_name_twins(found) if len(found) else self._whole_on_map(text))

    def _whole_on_map(self, text: str) -> np.ndarray:
        """The map's places and addresses that the text names in full."""
        found = self._finder.fitting(text) if self.timetable.streets.exist else self._finder.named(text)
        on_map = np.isin(found["source"], (MAP, ADDRESSES))
        return ranked(found[on_map & (found["misfit"] < _WHOLE) & ~found["is_guess"]], None)

    def _matches(self, text: str, near: Position | None, kinds: Collection[str]) -> Iterator[End]:
        """In the order in which `resolve` tries them. A place may come again."""
        yield from self._by_id(text)
        yield from map(self._of_candidate, ranked(self._finder.named(text), near))
        yield from self._with_code(text)
        found = self._finder.fitting(text)
        yield from map(self._of_candidate, ranked(self._of_kinds(found, kinds), near))

    def _of_kinds(self, found: np.ndarray, kinds: Collection[str]) -> np.ndarray:
        if not kinds:
            return found
        source = found["source"]
        kept = (source == OWN) | (source == STOPS) & ("stop" in kinds) | (source == ADDRESSES) & ("address" in kinds)
        wanted = np.array([kind in kinds for kind in MAP_KINDS])
        kept[source == MAP] = wanted[self.timetable.streets.places.table["kind"][found["index"][source == MAP]]]
        return found[kept]

    def _one_of(self, text: str, ends: list[End]) -> End:
        if len(ends) == 1:
            return ends[0]
        if not ends:
            raise self._unknown(text)
        found = [self.describe(end) for end in ends[:_LISTED]]
        if self.ask:
            return ends[found.index(self.ask(text, found))]
        said = message("ambiguous_place" if len(ends) <= _LISTED else "very_ambiguous_place", text=text, places=found)
        raise AmbiguousPlace(said, text=text, candidates=[match.to_dict() for match in found])

    def _unknown(self, text: str) -> UnknownPlace:
        found = ranked(self._finder.fitting(text), None)[:_SUGGESTED]
        close = [
            self.describe(end) for end in self._ends(found if len(found) else self._finder.similar(text, _SUGGESTED))
        ]
        names = list(dict.fromkeys(match.name for match in close))
        said = message("misspelt_place", text=text, names=names) if names else message("unknown_place", text=text)
        return UnknownPlace(said, text=text, suggestions=[match.to_dict() for match in close])

    def _by_id(self, text: str) -> list[End]:
        """Among several feeds, a bare id may be that of more than one."""
        index = self.stop_index
        if text not in index and (ids := [each for each in self.full_ids(text) if each in index]):
            return [self.of_stop(index[each]) for each in ids]
        return [end] if (end := self.by_id(text)) else []

    def _with_code(self, text: str) -> list[End]:
        return [self.of_stop(stop) for stop in self._by_code.get(text.casefold(), [])[:100]]

    def _nearby(self, lat: float, lon: float, kinds: Collection[str]) -> Iterator[tuple[End, int]]:
        """With their metres, the nearest first."""
        places, close = self.timetable.streets.places, []
        if set(kinds) - {"stop"}:
            close = [self._finder.candidates(ADDRESSES, addresses_around(places, lat, lon, _AROUND)[0])]
            found = self._of_kinds(np.concatenate([*close, self._map_places_around(lat, lon, _AROUND)]), kinds)
            metres = haversine(lat, lon, found["lat"], found["lon"])
            close = [(found[at], metres[at]) for at in np.argsort(-metres, kind="stable").tolist()]
        for stop, distance in self._hubs_around(lat, lon) if "stop" in kinds else ():
            while close and close[-1][1] < distance:
                candidate, away = close.pop()
                yield self._of_candidate(candidate), round(away)
            yield stop, round(distance)
        yield from ((self._of_candidate(candidate), round(away)) for candidate, away in reversed(close))

    def _hubs_around(self, lat: float, lon: float) -> Iterator[tuple[End, float]]:
        seen = set()
        for radius in (2000, 10**8):
            for stop, metres in zip(*(each.tolist() for each in self.around(lat, lon, radius)), strict=True):
                if (end := self.hub_of(stop)).id not in seen:
                    seen.add(end.id)
                    yield end, metres

    def _ends(self, found: np.ndarray) -> list[End]:
        """Enough to list, and to know that there are more."""
        return list(islice(_each_once(map(self._of_candidate, found)), _LISTED + 1))

    def _of_candidate(self, candidate: np.void) -> End:
        source, index = int(candidate["source"]), int(candidate["index"])
        if source == STOPS:
            return self._place(index)
        own, places = self.timetable.own_places, self.timetable.streets.places
        if source == OWN and (end := self.by_id(own.stop_id[index])):
            return end
        lat, lon = float(candidate["lat"]), float(candidate["lon"])
        timezone = self._timezone_at(lat, lon)
        kind: PlaceKind
        if source == OWN:
            kind, name = "landmark", own.names.name[index]
        elif source == MAP:
            kind, name = MAP_KINDS[places.table["kind"][index]], places.names.name[index]
        else:
            kind, name = "address", address_name(places, index, timezone)
        town = None if candidate["town"] == NONE else places.towns.name[int(candidate["town"])]
        place = Stop(None, name, lat, lon, timezone, kind=kind)
        return End(place, str(MapId.of(kind, lat, lon, name)), [Location(NONE, lat, lon)], town)

    def _of_map_id(self, asked: MapId) -> End:
        """If the map no longer has it, its position is still of use."""
        places, lat, lon = self.timetable.streets.places, asked.lat, asked.lon
        if asked.kind == "address":
            found = self._finder.candidates(ADDRESSES, addresses_around(places, lat, lon, 1)[0])
        else:
            found = self._map_places_around(lat, lon, 1)
        ends = (end for end in map(self._of_candidate, found) if end.id == str(asked))
        return next(ends, None) or self.of_named_point(lat, lon)

    def _map_places_around(self, lat: float, lon: float, metres: float) -> np.ndarray:
        """Candidates, with the host's own."""
        table, own = self.timetable.streets.places.table, self.timetable.own_places
        in_band = np.flatnonzero(np.abs(table["lat"] / DEGREE - lat) < metres / 100_000)
        parts = self._finder.candidates(MAP, in_band), self._finder.candidates(OWN, np.arange(len(own.lat)))
        found = np.concatenate(parts)
        return found[haversine(lat, lon, found["lat"], found["lon"]) <= metres]

    def _place(self, place: int) -> End:
        places, stops = self.timetable.places, self.timetable.stops
        stop, platforms = places.stop.item(place), places.platforms[place]
        if places.is_hub[place]:
            end = self._end(stop, HUB + stops.id[stop], platforms)
            end.place = replace(end.place, name=places.name[place])
            return end
        is_wider = len(platforms) > len(stops.platforms[stop])
        return self._end(stop, PLACE + stops.id[stop] if is_wider else stops.id[stop], platforms)

    def _end(self, stop: int, end_id: str, platforms: np.ndarray) -> End:
        place = self.stop(stop)
        if end_id != place.stop_id:  # these belong to the one stop, not to the place
            place = replace(place, code=None, platform=None)
        return End(place, end_id, [self.location(platform) for platform in platforms.tolist()])

    def _timezone_at(self, lat: float, lon: float) -> str:
        nearest = self.nearest(lat, lon)
        return self.timetable.calendar.timezones[0] if nearest is None else self.stop(nearest).timezone

    @cached_property
    def _finder(self) -> Finder:
        return Finder(self.timetable)

    @cached_property
    def _by_code(self) -> dict[str, list[int]]:
        return indices([code.casefold() for code in self.timetable.stops.code.all()])

    @cached_property
    def _stop_hub(self) -> np.ndarray:
        """Per stop: its hub, or if it has none its place."""
        places = self.timetable.places
        larger = np.append(places.within, NONE)[places.of_stop]
        return np.where(np.append(places.is_hub, False)[larger], larger, places.of_stop)

    @cached_property
    def _place_size(self) -> np.ndarray:
        """Lines at the platforms. The last entry is for stops in no place."""
        platforms = self.timetable.places.platforms
        return np.bincount(platforms.owners(), self.line_counts[platforms.items], len(platforms) + 1)


def _each_once(ends: Iterable[End]) -> Iterator[End]:
    seen = set()
    for end in ends:
        if end.id not in seen:
            seen.add(end.id)
            yield end


def _checked(text: Any) -> str:
    if isinstance(text, tuple | list | np.ndarray) and len(text) == 2:
        text = ",".join(np.format_float_positional(n, trim="0") if isinstance(n, float) else str(n) for n in text)
    if not isinstance(text, str) or not text.strip():
        raise InputError(f"A place is a name, a stop's id or lat,lon, as text, not {text!r}.")
    if len(text) > LONGEST_TEXT:
        raise LimitError(f"A place may have at most {LONGEST_TEXT} characters.")
    return text.strip()
