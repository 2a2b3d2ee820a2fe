"""Makes the ends of journeys from stops, points, ids and search candidates, and describes them.

A stop's *place* is the stops of its name around it. A *hub* is wider: its stops' names may differ in a platform's
letter or number. A *district* is wider still: an airport's stops, or those whose names start with its own.
"""

import math
from collections.abc import Collection, Iterator
from functools import cached_property
from heapq import merge
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from msgspec.structs import astuple, replace

from planner.base.arrays import NONE
from planner.base.geo import METRES_PER_DEGREE, haversine
from planner.base.language import using_language
from planner.base.spelling import natural
from planner.places.addresses import address_name, addresses_around
from planner.places.candidates import KIND_OF_SOURCE
from planner.places.finder import PlaceFinder
from planner.places.ids import DISTRICT, HUB, PLACE, MapId, parse_map_id
from planner.places.match import Match
from planner.places.ranking import ADDRESSES, CORNERS, MAP, OWN, POSTCODES, STOPS, TERMINI, Position
from planner.places.whereabouts import town_at
from planner.streets.tables import MAP_KINDS, NUMBERS, WAY_NAMES
from planner.streets.walks import Location
from planner.timetable.directory import Directory
from planner.timetable.entities import Line, PlaceKind, Stop

_NEIGHBOURHOOD = 1500  # metres within which a better-known stop is named to say where a place is
_METRES_PER_RENOWN = 150  # a stop this much farther off must be twice as busy to be named in its place
_NAMING_DISTANCE = 75  # metres within which an address gives a point its name
_NEARBY = 250  # metres within which the map's places count as near a point


class End(NamedTuple):
    """Where a journey starts or ends: some stops, or a point."""

    place: Stop
    id: str  # an id that resolves to exactly this end
    locations: list[Location]  # the platforms, or the point
    town: str | None = None
    headsign: str | None = None  # set if it was found as the terminus of this headsign

    @property
    def is_point(self) -> bool:
        return self.locations[0].is_point

    @property
    def position(self) -> Position | None:
        return None if self.place.lat is None or self.place.lon is None else (self.place.lat, self.place.lon)

    @property
    def platforms(self) -> list[int]:
        return [location.stop for location in self.locations if not location.is_point]

    def named(self, name: str) -> "End":
        return self._replace(place=replace(self.place, name=name))


class _Hubs(NamedTuple):
    """The served hubs, and the served places that are in no hub."""

    place: np.ndarray
    lat: np.ndarray  # sorted
    lon: np.ndarray
    renown: np.ndarray


class Ends(Directory):
    """A timetable's directory, extended to make and describe `End`s."""

    def by_id(self, text: str) -> list[End]:
        """The ends that an id stands for. It may be a stop's id, or any id that a `Match` gave."""
        if ends := self.of_stop_id(text):
            return ends
        map_id = parse_map_id(text)
        return [self._of_map_id(map_id)] if map_id else []

    def of_stop_id(self, text: str) -> list[End]:
        """The stop, station, place, hub or district with this id. A bare id may match in several feeds."""
        index = self.stop_index
        if text in index:
            return [self.of_stop(index[text])]
        by_prefix = {"": self.of_stop, PLACE: self.place_of, HUB: self.hub_of, DISTRICT: self.district_of}
        for prefix, end_of in by_prefix.items():
            if text.startswith(prefix):
                bare = text.removeprefix(prefix)
                ids = [bare] if bare in index else [each for each in self.full_ids(bare) if each in index]
                if ids:
                    return [end_of(index[each]) for each in ids]
        return []

    def of_stop(self, stop: int) -> End:
        return self._end(stop, self.timetable.stops.id[stop], self.timetable.stops.platforms[stop])

    def of_point(self, lat: float, lon: float) -> End:
        point = Stop(None, f"{lat:.5f},{lon:.5f}", lat, lon, self._timezone_at(lat, lon), kind="point")
        return End(point, f"{lat:.7f},{lon:.7f}", [Location(NONE, lat, lon)])

    def of_named_point(self, lat: float, lon: float) -> End:
        """A point that keeps its exact position, but is named after an address close by if there is one."""
        end, places = self.of_point(lat, lon), self.timetable.streets.places
        if len(places.addresses.key) and len(close := addresses_around(places, lat, lon, _NAMING_DISTANCE)):
            return end.named(address_name(places, self.names, close.item(0), end.place.timezone))
        return end

    def place_of(self, stop: int) -> End:
        """The stop together with the other stops of its name around it."""
        place = self.timetable.places.of_stop.item(stop)
        return self.of_stop(stop) if place == NONE else self._place(place)

    def hub_of(self, stop: int) -> End:
        """The stop's hub, or its place if it is in no hub."""
        place = self._stop_hub.item(stop)
        return self.of_stop(stop) if place == NONE else self._place(place)

    def district_of(self, stop: int) -> End:
        """The stop's district, or its hub if it is in no district."""
        platform = self.timetable.stops.platforms[stop].item(0)
        district = self.timetable.places.district_of_stop.item(platform)
        return self.hub_of(stop) if district == NONE else self._place(district)

    def of_candidate(self, candidate: np.void) -> End:
        """The end for a CANDIDATE record of `ranking.py`."""
        source, index = int(candidate["source"]), int(candidate["index"])
        if source == STOPS:
            return self._place(index)
        if source == TERMINI:
            termini = self.timetable.places.termini
            return self._place(termini.place.item(index))._replace(headsign=termini.headsign[index])
        own, places = self.timetable.own_places, self.timetable.streets.places
        if source == OWN and own.stop_id[index]:
            return self.of_stop_id(own.stop_id[index])[0]
        lat, lon = float(candidate["lat"]), float(candidate["lon"])
        timezone = self._timezone_at(lat, lon)
        kind: PlaceKind
        if source == OWN:
            kind, street = "landmark", NONE
        elif source == MAP:
            kind, street = MAP_KINDS[places.table["kind"][index]], places.table["way_name"].item(index)
        elif source == ADDRESSES:
            kind, street = "address", places.table["way_name"].item(places.addresses.key.item(index) // NUMBERS)
        else:
            kind, street = KIND_OF_SOURCE[source], NONE
        town = None if candidate["town"] == NONE else places.towns.name[int(candidate["town"])]
        town = town and self.names.of_town(town, lat, lon)
        place = Stop(None, self._name_of(candidate, timezone), lat, lon, timezone, kind=kind)
        return End(
            place,
            str(MapId.of(kind, lat, lon, self._untranslated_name(candidate, timezone))),
            [Location(NONE, lat, lon, street=street)],
            town,
        )

    def _untranslated_name(self, candidate: np.void, timezone: str) -> str:
        """The name from which an id is made, since an id must be the same in every language."""
        with using_language(None):
            return self._name_of(candidate, timezone)

    def _name_of(self, candidate: np.void, timezone: str) -> str:
        source, index = int(candidate["source"]), int(candidate["index"])
        if source == OWN:
            return self.timetable.own_places.names.name[index]
        if source == MAP:
            return self.names.of_map_place(index)
        streets = self.timetable.streets
        if source == POSTCODES:
            return streets.places.postcodes.name[index]
        if source == CORNERS:
            names = (streets.names[name] for name in divmod(streets.places.corners.key.item(index), WAY_NAMES))
            return " & ".join(sorted(self.names.of_street(name, candidate["lat"], candidate["lon"]) for name in names))
        return address_name(streets.places, self.names, index, timezone)

    def nearby(self, lat: float, lon: float, kinds: Collection[str]) -> Iterator[tuple[End, float]]:
        """The places round a point with their metres, the nearest first. Only stops are listed at any distance."""
        found = self.finder.candidates.of_kinds(self.finder.candidates.around(lat, lon, _NEARBY), kinds)
        metres = haversine(lat, lon, found["lat"], found["lon"])
        on_map = ((self.of_candidate(found[at]), metres.item(at)) for at in np.argsort(metres, kind="stable"))
        return merge(self._hubs_around(lat, lon) if "stop" in kinds else (), on_map, key=itemgetter(1))

    def busiest(self, count: int, stops: np.ndarray | None = None) -> list[End]:
        """The places with the most lines: of all, or of those that have one of these stops."""
        places = np.setdiff1d(self._stop_hub if stops is None else self._stop_hub[stops], [NONE])
        places = places[self._place_size[places] > 0]
        by_size = places[np.argsort(-self._place_size[places], kind="stable")]
        return [self._place(place) for place in by_size[:count].tolist()]

    def count_places(self, stops: np.ndarray) -> int:
        """The number of places that the served stops among `stops` belong to. A hub counts as one place."""
        return len(np.unique(self._stop_hub[stops[self.timetable.are_served()[stops]]]))

    def lines_at(self, end: End) -> list[Line]:
        """The lines that serve the end's stops, by timetable or on demand."""
        lines = self.timetable.stops.lines_at(end.platforms) | self.timetable.on_demand.lines_at(end.platforms)
        return [self.line(line) for line in sorted(lines)]

    def describe(self, end: End, distance: int | None = None) -> Match:
        lines = self.lines_at(end)
        return Match(
            *astuple(end.place),
            id=end.id,
            modes=sorted({line.mode for line in lines}),
            lines=sorted({line.name for line in lines}, key=natural),
            near=self._known_stop_near(end),
            distance=distance,
            town=end.town or self._town_of_stop(end),
            headsign=end.headsign,
        )

    def _known_stop_near(self, end: End) -> str | None:
        """The name of the stop that best tells where the end is: one that is well known and close."""
        if not end.position:
            return None
        (lat, lon), hubs = end.position, self._hubs_by_latitude
        degrees = _NEIGHBOURHOOD / METRES_PER_DEGREE
        band = slice(*hubs.lat.searchsorted((lat - degrees, lat + degrees)).tolist())
        metres = (
            np.hypot(hubs.lat[band] - lat, (hubs.lon[band] - lon) * math.cos(math.radians(lat))) * METRES_PER_DEGREE
        )
        close = (metres <= _NEIGHBOURHOOD).nonzero()[0]
        costs = metres[close] / _METRES_PER_RENOWN - hubs.renown[band][close]
        names = map(self.names.of_place, hubs.place[band][close[costs.argsort()]].tolist())
        own = end.place.name.casefold()
        return next((name for name in names if own not in name.casefold() and name.casefold() not in own), None)

    def _town_of_stop(self, end: End) -> str | None:
        towns = self.timetable.streets.places.towns
        if end.is_point or not end.position or not len(towns.table):
            return None
        town = town_at(towns, *end.position)
        return None if town == NONE else self.names.of_town(towns.name[town], *end.position)

    def _hubs_around(self, lat: float, lon: float) -> Iterator[tuple[End, float]]:
        seen = set()
        for radius in (2000, 10_000, 50_000, 10**8):
            for stop, metres in zip(*(each.tolist() for each in self.around(lat, lon, radius)), strict=True):
                if (end := self.hub_of(stop)).id not in seen:
                    seen.add(end.id)
                    yield end, metres

    def _of_map_id(self, asked: MapId) -> End:
        """The place with this id, or the point that the id holds if the map no longer has the place.

        A landmark is still found if its position has moved within its outline, as when its entrance gets mapped.
        """
        candidates = self.finder.candidates
        for end in map(self.of_candidate, candidates.around(asked.lat, asked.lon, 1)):
            if end.id == str(asked):
                return end
        if asked.kind == "landmark":
            for end in map(self.of_candidate, candidates.landmarks_over(asked.lat, asked.lon)):
                if end.id.endswith(asked.tag):
                    return end
        return self.of_named_point(asked.lat, asked.lon)

    def _place(self, place: int) -> End:
        places, stops = self.timetable.places, self.timetable.stops
        stop, platforms = places.stop.item(place), places.platforms[place]
        if places.is_hub[place] or places.is_district[place]:
            prefix = HUB if places.is_hub[place] else DISTRICT
            return self._end(stop, prefix + stops.id[stop], platforms).named(self.names.of_place(place))
        is_wider = len(platforms) > len(stops.platforms[stop])
        return self._end(stop, PLACE + stops.id[stop] if is_wider else stops.id[stop], platforms)

    def _end(self, stop: int, end_id: str, platforms: np.ndarray) -> End:
        place = self.stop(stop)
        if end_id != place.stop_id:  # a code and a platform belong to one stop, not to the whole place
            place = replace(place, code=None, platform=None)
        return End(place, end_id, list(map(self.location, platforms.tolist())))

    def _timezone_at(self, lat: float, lon: float) -> str:
        timezone = self._only_timezone
        if timezone is None and (nearest := self.nearest(lat, lon)) is not None:
            timezone = self.stop(nearest).timezone
        return timezone or self.timetable.calendar.timezones[0]

    @cached_property
    def _only_timezone(self) -> str | None:
        """The time zone of all the stops, or None if they have several."""
        timezones = set(self.timetable.stops.timezone.all())
        return timezones.pop() if len(timezones) == 1 else None

    @cached_property
    def finder(self) -> PlaceFinder:
        return PlaceFinder(self.timetable)

    @cached_property
    def _stop_hub(self) -> np.ndarray:
        """Per stop: its hub, or its place if it is in no hub."""
        places = self.timetable.places
        larger = np.append(places.within, NONE)[places.of_stop]
        return np.where(np.append(places.is_hub, False)[larger], larger, places.of_stop)

    @cached_property
    def _hubs_by_latitude(self) -> _Hubs:
        places, stops = self.timetable.places, self.timetable.stops
        hubs = np.setdiff1d(self._stop_hub[self.served.stop], [NONE])
        hubs = hubs[stops.lat[places.stop[hubs]].argsort(kind="stable")]
        return _Hubs(hubs, stops.lat[places.stop[hubs]], stops.lon[places.stop[hubs]], places.renown[hubs])

    @cached_property
    def _place_size(self) -> np.ndarray:
        """Per place: its platforms' numbers of lines, added up. An extra last entry serves stops in no place."""
        platforms = self.timetable.places.platforms
        counts = self.line_counts.copy()
        counts[self.timetable.are_served() & (counts == 0)] = 1  # a stop that is served only on demand
        return np.bincount(platforms.owners(), counts[platforms.items], len(platforms) + 1)
