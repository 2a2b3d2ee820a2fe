"""Finds the candidates for a text among the stops, the host's own places, and the map's places and addresses.

The text may add a town or district to a name, as in "Mill Road, Cambridge". Candidates are CANDIDATE records, which
`ranking.py` puts in order.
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

_OWN_IMPORTANCE, _ADDRESS_IMPORTANCE = 3.0, 0.0  # see `ranking.py` for the unit

# Match costs, in the same unit.
_NO_SUCH_NUMBER = 2.0  # a street is offered for an address that the map lacks
_NO_STATION = 8.0  # a word for station was typed, but the map's place is none, such as the town itself
_BORROWED_NAME = 1.5  # a hub has the typed name, but none of its stops has
_NO_SEPARATOR = 0.9  # no comma sets the town off, so it may be part of the name
_UNKNOWN_TOWN = 4.0  # the map does not know what follows the comma
_TEXT_AFTER_TOWN = 1.0  # the town is followed by words that are ignored, or by a genitive ending
_IN_OTHER_TOWN = 2.5  # the place is near the typed town, but listed in another
_AT_THE_EDGE = 3.0  # the place is not listed in the town, and lies at its edge. Less in proportion nearer the middle

_COST_TOLERANCE = 0.05  # match costs this close count as equal
_MOST_TOWN_WORDS = 4


class _Matchers(NamedTuple):
    stops: Matcher
    own: Matcher
    map: Matcher


class TownReading(NamedTuple):
    """Typed words, split into a town's name and the rest."""

    rest: list[Word]
    towns: np.ndarray  # the indices of the towns with that name
    cost: float


class PlaceFinder:
    def __init__(self, timetable: Timetable) -> None:
        self._timetable, self._map = timetable, timetable.streets.places

    def named(self, text: str) -> np.ndarray:
        """The candidates whose whole name is the text, ignoring case and accents.

        A name that the host gave hides a stop's name, and a stop's own name hides the translation of another stop's.
        """
        if own := self._own_names.get(fold(text)):
            return self.candidates(OWN, np.array(own))
        places, names = self._timetable.places, self._stop_names.get(fold(text), [])
        names = [name for name in names if name < len(places.stop)] or names
        owners = np.unique(places.names.owner[names])
        found = self._without_members(self.candidates(STOPS, owners))
        if len(found) > 1 and not places.is_hub[owners].all():
            # A hub with no stop of this exact name is a guess. It can make the name ambiguous, but cannot win.
            found["is_guess"] = places.is_hub[found["index"]] & ~np.isin(found["index"], places.within[owners])
            found["match_cost"][found["is_guess"]] = _BORROWED_NAME
        return found

    def fitting(self, text: str) -> np.ndarray:
        """All the candidates that match the text in some way.

        Typing errors are allowed for only if the words as typed find no literal match. If there is still no candidate,
        each word in turn is left out.
        """
        forms = [words(each) for each in dict.fromkeys((text, languages().postcode.sub(" ", text)))]
        for allow_typos in (False, True):
            matchers = self._matchers(allow_typos)
            found = _concatenated([self._with_or_without_town(matchers, typed) for typed in forms])
            if np.any(found["is_literal"] & ~found["is_guess"]):
                break
        if "," in text and found["is_guess"].all() and len(self._map.table):
            on_map = self._on_map(Matcher(self._map.names, allow_typos=False), words(text.rpartition(",")[0]))
            found = _concatenated([found, in_unknown_town(self._map.towns, on_map)])
        return self._without_members(found) if len(found) else self._without_one_word(text)

    def _without_one_word(self, text: str) -> np.ndarray:
        """The candidates that match if one typed word is left out. They are marked as guesses."""
        typed, matchers = words(text), self._matchers(allow_typos=False)
        shorter = (typed[:at] + typed[at + 1 :] for at in range(len(typed)))
        found = _concatenated([self._named_by(matchers, rest) for rest in shorter if PROPER in roles(rest)])
        found = found[found["is_literal"] & ~found["is_guess"]]
        found["is_guess"] = True
        return self._without_members(found)

    def similar(self, text: str, count: int) -> np.ndarray:
        """Stops whose names are too different to match, but similar enough to suggest."""
        from rapidfuzz import fuzz, process

        close = process.extract(fold(text), self._folded, scorer=fuzz.ratio, limit=count, score_cutoff=60)
        return self.candidates(STOPS, self._timetable.places.names.owner[[name for *_, name in close]])

    def around(self, lat: float, lon: float, metres: float) -> np.ndarray:
        """The host's places, the map's places and the addresses within `metres` in a straight line."""
        in_band = np.flatnonzero(np.abs(self._map.table["lat"] / DEGREE - lat) <= metres / METRES_PER_DEGREE)
        own = self._timetable.own_places
        found = _concatenated(
            [
                self.candidates(OWN, np.flatnonzero(np.diff(own.stop_id.first) == 1)),  # those with no stop_id
                self.candidates(ADDRESSES, addresses_around(self._map, lat, lon, metres)),
                self.candidates(MAP, in_band),
            ]
        )
        return found[haversine(lat, lon, found["lat"], found["lon"]) <= metres]

    def of_kinds(self, found: np.ndarray, kinds: Collection[str]) -> np.ndarray:
        """The candidates of these kinds, or all of them if `kinds` is empty."""
        if not kinds:
            return found
        source, index = found["source"], found["index"]
        kept = np.where(source == STOPS, "stop" in kinds, "address" in kinds)
        kept[source == MAP] = np.isin(MAP_KINDS, list(kinds))[self._map.table["kind"][index[source == MAP]]]
        stop_ids = [self._timetable.own_places.stop_id[each] for each in index[source == OWN].tolist()]
        kept[source == OWN] = [("stop" if stop_id else "landmark") in kinds for stop_id in stop_ids]
        return found[kept]

    def candidates(self, source: int, index: np.ndarray, fits: np.ndarray | None = None) -> np.ndarray:
        """CANDIDATE records for indices into one source. Without FIT records in `fits`, they match perfectly."""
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
            for field in ("match_cost", "is_literal", "is_guess"):
                found[field] = fits[field]
        return found

    def _matchers(self, allow_typos: bool) -> _Matchers:
        indexes = self._timetable.places.names, self._timetable.own_places.names, self._map.names
        return _Matchers(*(Matcher(index, allow_typos, self._operators) for index in indexes))

    def _with_or_without_town(self, matchers: _Matchers, typed: list[Word]) -> np.ndarray:
        towns = self._map.towns
        in_towns = (in_town(towns, each, self._named_by(matchers, each.rest)) for each in town_readings(towns, typed))
        return _concatenated([self._named_by(matchers, typed), *in_towns])

    def _named_by(self, matchers: _Matchers, typed: list[Word]) -> np.ndarray:
        fits = {STOPS: matchers.stops.fits(typed), OWN: matchers.own.fits(typed)}
        found = [self.candidates(source, each["owner"], each) for source, each in fits.items() if len(each)]
        return _concatenated([*found, self._on_map(matchers.map, typed)])

    def _on_map(self, matcher: Matcher, typed: list[Word]) -> np.ndarray:
        if not len(self._map.table):
            return _concatenated([])
        fits = matcher.fits(typed)
        found = self.candidates(MAP, fits["owner"], fits)
        is_no_station = fits["adds_station"] & ~self._map.table["is_station"][fits["owner"]]
        found["match_cost"][is_no_station] += _NO_STATION
        found["is_guess"] |= is_no_station
        return _concatenated([found, *(self._houses(matcher, house) for house in house_readings(typed))])

    def _houses(self, matcher: Matcher, house: House) -> np.ndarray:
        """The addresses that match, and as guesses the matching streets that lack the house number."""
        fits = matcher.fits(house.street)
        fits = fits[self._map.table["kind"][fits["owner"]] == STREET]
        addresses, on, label_costs = houses_on(self._map, fits["owner"], house.label)
        found = self.candidates(ADDRESSES, addresses, fits[on])
        found["match_cost"] += label_costs
        found["is_guess"] |= fits["is_part"][on]  # 12 Mill Road is not 12 Upper Mill Road

        lacking = np.delete(fits, on)
        lacking = lacking[~lacking["is_part"]]
        streets = self.candidates(MAP, lacking["owner"], lacking)
        streets["match_cost"] += _NO_SUCH_NUMBER
        streets["is_guess"] = True
        return _concatenated([found, streets])

    def _without_members(self, found: np.ndarray) -> np.ndarray:
        """Drop each stop whose hub or station is a candidate too, unless the stop matches better."""
        places, at = self._timetable.places, np.flatnonzero(found["source"] == STOPS)
        if len(at) < 2:
            return found
        index, match_cost = found["index"][at], found["match_cost"][at]
        best = np.full(len(places.stop) + 1, np.inf, np.float32)  # the last entry is for NONE
        np.minimum.at(best, index, match_cost)
        return np.delete(found, at[best[places.within[index]] <= match_cost + _COST_TOLERANCE])

    @cached_property
    def _operators(self) -> set[str]:
        """Each agency's one-word name, or its initials if its name has several words."""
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


def town_readings(towns: Towns, typed: list[Word]) -> Iterator[TownReading]:
    """Each way to read a town at the start or end of the words. A comma and a county or country may follow it."""
    count = len(typed)
    at_separator = [at in (0, count) or typed[at - 1].part != typed[at].part for at in range(count + 1)]
    spans = [
        (start, end)
        for start in range(count)
        for end in range(start + 1, min(start + _MOST_TOWN_WORDS, count) + 1)
        if end - start < count and (start == 0 or end == count or (at_separator[start] and at_separator[end]))
    ]
    keys = encoded([plain(typed[start:end]) for start, end in spans])
    firsts, lasts = towns.key.searchsorted(keys).tolist(), towns.key.searchsorted(keys, "right").tolist()
    for (start, end), first, last in zip(spans, firsts, lasts, strict=True):
        if first < last:
            cost = 0.0 if at_separator[start] and at_separator[end] else _NO_SEPARATOR
            if start > 0 and end < count:
                cost += _TEXT_AFTER_TOWN
            yield TownReading(typed[:start] if start else typed[end:], towns.key_town[first:last], cost)
    first_word = typed[0].text if count > 1 else ""
    # The first word may be a town in the genitive, as Tampere is in the Finnish "Tampereen rautatieasema".
    for key in encoded(languages().before_genitive(first_word)):
        if len(found := towns.key_town[towns.key.searchsorted(key) : towns.key.searchsorted(key, "right")]):
            yield TownReading(typed[1:], found, _NO_SEPARATOR + _TEXT_AFTER_TOWN)


def in_town(towns: Towns, reading: TownReading, found: np.ndarray) -> np.ndarray:
    """The candidates that may be in the town. A candidate that is not listed in it gets a higher match cost."""
    table = towns.table[reading.towns]
    metres = haversine(found["lat"][:, None], found["lon"][:, None], table["lat"] / DEGREE, table["lon"] / DEGREE)
    share_of_radius = (metres / table["radius"]).min(axis=1)
    is_listed = np.isin(found["town"], reading.towns)
    doubt = _AT_THE_EDGE * share_of_radius + _IN_OTHER_TOWN * (found["town"] != NONE)
    found["match_cost"] += reading.cost + np.where(is_listed, 0, doubt)
    # A place listed in another town may still be in this one, as a village may be in a city. That is accepted only
    # for a mapped town, since the extent of a town that only addresses name is not known.
    may_be_in = (share_of_radius <= 1) & ((found["town"] == NONE) | table["is_mapped"].any())
    return found[is_listed | may_be_in]


def in_unknown_town(towns: Towns, found: np.ndarray) -> np.ndarray:
    """Raise the cost of candidates for the text before a comma, when the map does not know the town after it.

    They also become guesses, unless the map names no town at all.
    """
    found["match_cost"] += _UNKNOWN_TOWN
    found["is_guess"] |= len(towns.key) > 0
    return found


def indices(texts: list[str]) -> dict[str, list[int]]:
    """The positions in the list at which each text occurs."""
    found = defaultdict(list)
    for index, text in enumerate(texts):
        found[text].append(index)
    return dict(found)


def _concatenated(parts: list[np.ndarray]) -> np.ndarray:
    parts = [part for part in parts if len(part)]
    return parts[0] if len(parts) == 1 else np.concatenate([np.empty(0, CANDIDATE), *parts], dtype=CANDIDATE)
