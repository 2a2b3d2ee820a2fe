"""The candidates for a text: among the stops, the host's names, and the map's places and addresses.

The town or district that people add to a name, to say where it is.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from planner.base.arrays import NONE, records
from planner.base.geo import METRES_PER_DEGREE, haversine
from planner.base.name_index import encoded
from planner.base.spelling import PROPER, Word, fold, languages, plain, roles, words
from planner.kernels.streets.graph import DEGREE
from planner.places.addresses import House, addresses_around, house_readings, houses_on
from planner.places.matching import Matcher
from planner.places.ranking import ADDRESSES, CANDIDATE, MAP, OWN, STOPS
from planner.streets.tables import MAP_KINDS, STREET, Towns
from planner.timetable.tables import Timetable

# In the unit of `ranking.py`.
_OWN_IMPORTANCE, _ADDRESS_IMPORTANCE = 3.0, 0.0
_NO_SUCH_NUMBER = 2.0  # the cost of offering a street for an address that the map lacks
_NO_STATION = 8.0  # of offering a town for its station
_BORROWED_NAME = 1.5
_NO_BETTER = 0.05


class _Matchers(NamedTuple):
    stops: Matcher
    own: Matcher
    map: Matcher


class PlaceFinder:
    def __init__(self, timetable: Timetable) -> None:
        self._timetable, self._map = timetable, timetable.streets.places

    def named(self, text: str) -> np.ndarray:
        """Those whose whole name this is, in any case and without accents.

        A host's name comes first, and a stop's own before the translation of another's.
        """
        if own := self._own_names.get(fold(text)):
            return self.candidates(OWN, np.array(own))
        places, names = self._timetable.places, self._stop_names.get(fold(text), [])
        names = [name for name in names if name < len(places.stop)] or names
        owners = np.unique(places.names.owner[names])
        found = self._without_members(self.candidates(STOPS, owners))
        if len(found) > 1 and not places.is_hub[owners].all():
            # A hub with no stop of that very name may raise a doubt, but never takes the name from such a stop.
            found["is_guess"] = places.is_hub[found["index"]] & ~np.isin(found["index"], places.within[owners])
            found["misfit"][found["is_guess"]] = _BORROWED_NAME
        return found

    def fitting(self, text: str) -> np.ndarray:
        """All that fit in some way. Typing errors are mended only if the words as typed find nothing.

        If that finds nothing either, a word is left out.
        """
        forms = [words(each) for each in dict.fromkeys((text, languages().postcode.sub(" ", text)))]
        for mending in (False, True):
            matchers = self._matchers(mending)
            found = _joined([self._anywhere(matchers, typed) for typed in forms])
            if np.any(found["is_literal"] & ~found["is_guess"]):
                break
        if "," in text and found["is_guess"].all() and len(self._map.table):
            on_map = self._on_map(Matcher(self._map.names, mending=False), words(text.rpartition(",")[0]))
            found = _joined([found, in_unknown_town(self._map.towns, on_map)])
        return self._without_members(found) if len(found) else self._but_for_a_word(text)

    def _but_for_a_word(self, text: str) -> np.ndarray:
        """Those that fit if one typed word is left out. They are only guesses."""
        typed, matchers = words(text), self._matchers(mending=False)
        shorter = (typed[:at] + typed[at + 1 :] for at in range(len(typed)))
        found = _joined([self._named_by(matchers, rest) for rest in shorter if PROPER in roles(rest)])
        found = found[found["is_literal"] & ~found["is_guess"]]
        found["is_guess"] = True
        return self._without_members(found)

    def similar(self, text: str, count: int) -> np.ndarray:
        """Stops that are too far off to fit, but worth suggesting."""
        from rapidfuzz import fuzz, process

        close = process.extract(fold(text), self._folded, scorer=fuzz.ratio, limit=count, score_cutoff=60)
        return self.candidates(STOPS, self._timetable.places.names.owner[[name for *_, name in close]])

    def around(self, lat: float, lon: float, metres: float) -> np.ndarray:
        """The host's and the map's places, and the addresses, within a straight line."""
        in_band = np.flatnonzero(np.abs(self._map.table["lat"] / DEGREE - lat) <= metres / METRES_PER_DEGREE)
        own = self._timetable.own_places
        found = _joined(
            [
                self.candidates(OWN, np.flatnonzero(np.diff(own.stop_id.first) == 1)),  # those with no stop
                self.candidates(ADDRESSES, addresses_around(self._map, lat, lon, metres)),
                self.candidates(MAP, in_band),
            ]
        )
        return found[haversine(lat, lon, found["lat"], found["lon"]) <= metres]

    def of_kinds(self, found: np.ndarray, kinds: Collection[str]) -> np.ndarray:
        """With no kinds, all."""
        if not kinds:
            return found
        source, index = found["source"], found["index"]
        kept = np.where(source == STOPS, "stop" in kinds, "address" in kinds)
        kept[source == MAP] = np.isin(MAP_KINDS, list(kinds))[self._map.table["kind"][index[source == MAP]]]
        stop_ids = [self._timetable.own_places.stop_id[each] for each in index[source == OWN].tolist()]
        kept[source == OWN] = [("stop" if stop_id else "landmark") in kinds for stop_id in stop_ids]
        return found[kept]

    def candidates(self, source: int, index: np.ndarray, fits: np.ndarray | None = None) -> np.ndarray:
        """Without `fits`, they fit perfectly."""
        found = records(CANDIDATE, index=index, source=source, town=NONE, is_literal=True)
        if source == STOPS:
            places, stops = self._timetable.places, self._timetable.stops
            found["lat"], found["lon"] = stops.lat[places.stop[index]], stops.lon[places.stop[index]]
            found["importance"] = places.importance[index]
        elif source == OWN:
            own = self._timetable.own_places
            found["lat"], found["lon"], found["importance"] = own.lat[index], own.lon[index], _OWN_IMPORTANCE
        else:
            table = self._map.table[index] if source == MAP else self._map.addresses.table[index]
            found["lat"], found["lon"], found["town"] = table["lat"] / DEGREE, table["lon"] / DEGREE, table["town"]
            found["importance"] = table["importance"] if source == MAP else _ADDRESS_IMPORTANCE
        if fits is not None:
            for field in ("misfit", "is_literal", "is_guess"):
                found[field] = fits[field]
        return found

    def _matchers(self, mending: bool) -> _Matchers:
        indexes = self._timetable.places.names, self._timetable.own_places.names, self._map.names
        return _Matchers(*(Matcher(index, mending, self._operators) for index in indexes))

    def _anywhere(self, matchers: _Matchers, typed: list[Word]) -> np.ndarray:
        towns = self._map.towns
        in_towns = (within(towns, each, self._named_by(matchers, each.rest)) for each in town_readings(towns, typed))
        return _joined([self._named_by(matchers, typed), *in_towns])

    def _named_by(self, matchers: _Matchers, typed: list[Word]) -> np.ndarray:
        fits = {STOPS: matchers.stops.fits(typed), OWN: matchers.own.fits(typed)}
        found = [self.candidates(source, each["owner"], each) for source, each in fits.items() if len(each)]
        return _joined([*found, self._on_map(matchers.map, typed)])

    def _on_map(self, matcher: Matcher, typed: list[Word]) -> np.ndarray:
        if not len(self._map.table):
            return _joined([])
        fits = matcher.fits(typed)
        found = self.candidates(MAP, fits["owner"], fits)
        is_no_station = fits["adds_station"] & ~self._map.table["is_station"][fits["owner"]]
        found["misfit"][is_no_station] += _NO_STATION
        found["is_guess"] |= is_no_station
        return _joined([found, *(self._houses(matcher, house) for house in house_readings(typed))])

    def _houses(self, matcher: Matcher, house: House) -> np.ndarray:
        """The addresses; and as guesses, the streets that lack the number."""
        fits = matcher.fits(house.street)
        fits = fits[self._map.table["kind"][fits["owner"]] == STREET]
        addresses, on, label_costs = houses_on(self._map, fits["owner"], house.label)
        found = self.candidates(ADDRESSES, addresses, fits[on])
        found["misfit"] += label_costs
        found["is_guess"] |= fits["is_part"][on]  # 12 Mill Road is not 12 Upper Mill Road

        lacking = np.delete(fits, on)
        lacking = lacking[~lacking["is_part"]]
        streets = self.candidates(MAP, lacking["owner"], lacking)
        streets["misfit"] += _NO_SUCH_NUMBER
        streets["is_guess"] = True
        return _joined([found, streets])

    def _without_members(self, found: np.ndarray) -> np.ndarray:
        """A hub or station stands for its stops, unless one of those fits better."""
        places, at = self._timetable.places, np.flatnonzero(found["source"] == STOPS)
        if len(at) < 2:
            return found
        index, misfit = found["index"][at], found["misfit"][at]
        best = np.full(len(places.stop) + 1, np.inf, np.float32)  # the last is for NONE
        np.minimum.at(best, index, misfit)
        return np.delete(found, at[best[places.within[index]] <= misfit + _NO_BETTER])

    @cached_property
    def _operators(self) -> set[str]:
        """What they may be called in one word: by their name, or by its initials."""
        names = (words(name) for name in self._timetable.agencies.name.all())
        short = {name[0].text if len(name) == 1 else "".join(word.text[0] for word in name) for name in names}
        return {text for text in short if len(text) >= 3}

    @cached_property
    def _folded(self) -> list[str]:
        return self._timetable.places.folded.all()

    @cached_property
    def _stop_names(self) -> dict[str, list[int]]:
        return indices(self._folded)

    @cached_property
    def _own_names(self) -> dict[str, list[int]]:
        return indices([fold(name) for name in self._timetable.own_places.names.name.all()])


def indices(texts: list[str]) -> dict[str, list[int]]:
    found = defaultdict(list)
    for index, text in enumerate(texts):
        found[text].append(index)
    return dict(found)


def _joined(parts: list[np.ndarray]) -> np.ndarray:
    parts = [part for part in parts if len(part)]
    return parts[0] if len(parts) == 1 else np.concatenate([np.empty(0, CANDIDATE), *parts], dtype=CANDIDATE)


_LONGEST = 4  # words of a town's name
# Costs, in the unit of `ranking.py`.
_UNPARTED = 0.9  # no comma sets the town off, so it may belong to the name
_UNKNOWN = 4.0
_UNREAD = 1.0  # something follows the town
_ONLY_NEAR, _AT_THE_EDGE = 2.5, 3.0  # the place is near the town but not listed in it; more, the further out it is


class InTown(NamedTuple):
    rest: list[Word]
    towns: np.ndarray  # those of the name that was given
    cost: float


def town_readings(towns: Towns, typed: list[Word]) -> Iterator[InTown]:
    """The ways to read a town at the start or the end. A county or country may follow it, after a comma."""
    count = len(typed)
    parted = [at in (0, count) or typed[at - 1].part != typed[at].part for at in range(count + 1)]
    spans = [
        (start, end)
        for start in range(count)
        for end in range(start + 1, min(start + _LONGEST, count) + 1)
        if end - start < count and (start == 0 or end == count or (parted[start] and parted[end]))
    ]
    keys = encoded([plain(typed[start:end]) for start, end in spans])
    firsts, lasts = towns.key.searchsorted(keys).tolist(), towns.key.searchsorted(keys, "right").tolist()
    for (start, end), first, last in zip(spans, firsts, lasts, strict=True):
        if first < last:
            cost = 0 if parted[start] and parted[end] else _UNPARTED
            cost += _UNREAD * (start > 0 and end < count)
            yield InTown(typed[:start] if start else typed[end:], towns.key_town[first:last], cost)
    first_word = typed[0].text if count > 1 else ""
    for key in encoded(languages().before_genitive(first_word)):  # Tampereen rautatieasema
        if len(found := towns.key_town[towns.key.searchsorted(key) : towns.key.searchsorted(key, "right")]):
            yield InTown(typed[1:], found, _UNPARTED + _UNREAD)


def within(towns: Towns, reading: InTown, found: np.ndarray) -> np.ndarray:
    """The candidates that may be in the town, with the cost of any doubt added."""
    table = towns.table[reading.towns]
    metres = haversine(found["lat"][:, None], found["lon"][:, None], table["lat"] / DEGREE, table["lon"] / DEGREE)
    outward = (metres / table["radius"]).min(axis=1)
    is_listed = np.isin(found["town"], reading.towns)
    doubt = _AT_THE_EDGE * outward + _ONLY_NEAR * (found["town"] != NONE)
    found["misfit"] += reading.cost + np.where(is_listed, 0, doubt)
    # A village may lie in a mapped city. Of a town that only addresses name, no such thing is known.
    may_be_in = (outward <= 1) & ((found["town"] == NONE) | table["is_mapped"].any())
    return found[is_listed | may_be_in]


def in_unknown_town(towns: Towns, found: np.ndarray) -> np.ndarray:
    """Candidates for what came before a comma, where the map does not know what came after.

    They are only guesses, unless the map names no town at all.
    """
    found["misfit"] += _UNKNOWN
    found["is_guess"] |= len(towns.key) > 0
    return found
