"""Turns typed words into candidates, read in one way at a time: as a name, an address, a corner or a place by another.

`finder.py` decides which readings to try. See `ranking.py` for the candidates, and for the unit of the costs.
"""

from collections.abc import Set

import numpy as np

from planner.base.spelling import PROPER, Word, languages, roles
from planner.places.addresses import House, corners_of, house_readings, houses_on
from planner.places.candidates import NO_CANDIDATES, Candidates, joined
from planner.places.matching import Matcher
from planner.places.ranking import ADDRESSES, CORNERS, MAP, OWN, STOPS, are_literal, are_sure, are_whole
from planner.places.whereabouts import beside
from planner.streets.tables import STREET
from planner.timetable.tables import Timetable

_NO_SUCH_NUMBER = 2.0  # a street is offered for an address that the map lacks
_NO_STATION = 8.0  # a word for station was typed, but the place is none, such as the town itself
_LARGE = 300  # metres: the least radius of a landmark that has other landmarks in it, as an airport has
_MOST_COMBINED = 300  # matches of each half of a text that names two places


class Lookup:
    """Looks up the words of one query, whose matchers remember what each word may be."""

    def __init__(self, timetable: Timetable, candidates: Candidates, operators: Set[str], allow_typos: bool) -> None:
        self._places, self._map, self._candidates = timetable.places, timetable.streets.places, candidates
        self._matchers = [
            Matcher(each.names, allow_typos, operators) for each in (self._places, timetable.own_places, self._map)
        ]
        self._stop_matcher, self._own_matcher, self._map_matcher = self._matchers

    def knows(self, typed: list[Word]) -> bool:
        """Whether each proper word is in some name just as it was typed."""
        proper = (word for word, role in zip(typed, roles(typed), strict=True) if role == PROPER and not word.is_number)
        return all(any(matcher.has_literal(word) for matcher in self._matchers) for word in proper)

    def anything(self, typed: list[Word]) -> np.ndarray:
        found = [self.stops(typed), self.on_map(typed)]
        if len(fits := self._own_matcher.fits(typed)):
            found.append(self._candidates.of(OWN, fits["owner"], fits))
        return joined(found)

    def stops(self, typed: list[Word]) -> np.ndarray:
        if not len(fits := self._stop_matcher.fits(typed)):
            return NO_CANDIDATES
        found, is_station = self._candidates.of(STOPS, fits["owner"], fits), self._places.is_station[fits["owner"]]
        # People say Bedford for the station Bedford Av, but by Cardiff they do not mean the bus stop Cardiff Road.
        found["is_doubtful"] = (fits["omits_road"] & ~is_station) | fits["omits_airport"]
        if len(typed) == 1:
            found["is_doubtful"] |= fits["is_half_typed"]
        _mark_no_station(found, fits["adds_station"] & (found["is_district"] | fits["is_part"]) & ~is_station)
        return found

    def on_map(self, typed: list[Word]) -> np.ndarray:
        """The map's places, addresses and corners."""
        if not len(self._map.table):
            return NO_CANDIDATES
        houses = map(self._houses, house_readings(typed))
        streets = _without_corner_words(typed)
        corners = (self._corners(streets[:at], streets[at:]) for at in _part_starts(streets))
        return joined([self.map_places(typed), *houses, *corners])

    def map_places(self, typed: list[Word]) -> np.ndarray:
        if not len(fits := self._map_matcher.fits(typed)):
            return NO_CANDIDATES
        found = self._candidates.of(MAP, fits["owner"], fits)
        # Streets and shops are often named after other places: Cardiff Road, Kangasalantie, Bristol Cleaners.
        found["is_doubtful"] = fits["omits_road"] | fits["omits_airport"]
        if len(typed) == 1:
            found["is_doubtful"] |= fits["is_half_typed"] | fits["is_part"]
        _mark_no_station(found, fits["adds_station"] & ~self._map.table["is_station"][fits["owner"]])
        return found

    def by_other_place(self, typed: list[Word]) -> np.ndarray:
        """The places that one half of the words names, and that lie on or by what the other half names.

        The halves are split at a comma or another separator if that finds a place, and otherwise between any words.
        """
        at_separators = _part_starts(typed)
        if len(found := self._split_at(typed, at_separators)):
            return found
        return self._split_at(typed, [at for at in range(1, len(typed)) if at not in at_separators])

    def _split_at(self, typed: list[Word], positions: list[int]) -> np.ndarray:
        found = []
        for at in positions:
            halves = typed[:at], _without_preposition(typed[at:])
            if all(_may_be_name(half) and self.knows(half) for half in halves):
                first, second = (_best(each[are_literal(each)]) for each in map(self.anything, halves))
                found += [beside(self._map, places, others) for places, others in _pairings(first, second)]
        return joined(found)

    def _houses(self, house: House) -> np.ndarray:
        """The addresses that match, and as guesses the matching streets that lack the house number."""
        if not len(fits := self._streets(house.street)):
            return NO_CANDIDATES
        addresses, on, label_costs = houses_on(self._map, fits["owner"], house.label)
        found = self._candidates.of(ADDRESSES, addresses, fits.take(on))
        found["match_cost"] += label_costs
        found["is_guess"] |= fits["is_part"][on]  # 12 Mill Road is not 12 Upper Mill Road

        is_lacking = ~fits["is_part"]
        is_lacking[on] = False
        lacking = fits.compress(is_lacking)
        streets = self._candidates.of(MAP, lacking["owner"], lacking)
        streets["match_cost"] += _NO_SUCH_NUMBER
        streets["is_guess"] = True
        return joined([found, streets])

    def _corners(self, one: list[Word], other: list[Word]) -> np.ndarray:
        if not len(streets := _best(self._streets(one))):
            return NO_CANDIDATES
        cross_streets = _best(self._streets(other))
        corners, street, cross_street = corners_of(self._map, streets["owner"], cross_streets["owner"])
        found, crossing = self._candidates.of(CORNERS, corners, streets[street]), cross_streets[cross_street]
        found["match_cost"] += crossing["match_cost"]
        found["is_literal"] &= crossing["is_literal"]
        found["is_guess"] |= crossing["is_guess"]
        return found

    def _streets(self, typed: list[Word]) -> np.ndarray:
        """The FIT records of the streets that match."""
        fits = self._map_matcher.fits(typed)
        return fits.compress(self._map.table["kind"][fits["owner"]] == STREET)


def _pairings(first: np.ndarray, second: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """The places that may be meant, each lot with the places that may say where it is.

    One of the two must be named in full, since in a city any two fragments of names lie together somewhere.
    """
    whole_first, whole_second = first[are_whole(first)], second[are_whole(second)]
    stops_and_landmarks = first[(first["source"] == STOPS) | first["is_landmark"]]
    stops_and_landmarks["is_doubtful"] &= ~stops_and_landmarks["is_landmark"]  # Tesco may now be Tesco Extra
    is_large = whole_first["is_district"] | (whole_first["is_landmark"] & (whole_first["radius"] > _LARGE))
    pairings = [
        # Tesco, Cardiff Road
        (stops_and_landmarks, whole_second[whole_second["is_street"] | (whole_second["source"] == ADDRESSES)]),
        # Cardiff Road Tesco
        (second[second["is_landmark"] & are_sure(second)], whole_first[whole_first["is_street"]]),
        # Boots, Friars Walk
        (whole_first[whole_first["is_landmark"]], second[(second["source"] == STOPS) | second["is_landmark"]]),
        # Mill Street, Caerleon
        (whole_first, whole_second[whole_second["is_district"]]),
        # JFK Terminal 4
        (whole_second, whole_first[is_large]),
    ]
    return [(places, others) for places, others in pairings if len(places) and len(others)]


def _mark_no_station(found: np.ndarray, is_no_station: np.ndarray) -> None:
    found["match_cost"][is_no_station] += _NO_STATION
    found["is_guess"] |= is_no_station


def _best(found: np.ndarray) -> np.ndarray:
    """The FIT or CANDIDATE records with the lowest match costs."""
    return found[found["match_cost"].argsort(kind="stable")[:_MOST_COMBINED]]


def _may_be_name(typed: list[Word]) -> bool:
    """Whether the words may be a place's name by themselves, which "5" and "Road" may not."""
    return len(typed) > 1 or (roles(typed) == [PROPER] and not typed[0].is_number)


def _part_starts(typed: list[Word]) -> list[int]:
    """The positions of the words that follow a separator, such as a comma, & or "and"."""
    return [at for at in range(1, len(typed)) if typed[at].part != typed[at - 1].part]


def _without_preposition(typed: list[Word]) -> list[Word]:
    """The words that say where a place is, without the "on" or "near" that leads them."""
    return typed[1:] if typed[0].text in languages().prepositions else typed


def _without_corner_words(typed: list[Word]) -> list[Word]:
    """The two streets in "corner of Oak St and Elm St"."""
    known = languages()
    if len(typed) > 2 and typed[0].text in known.corners:
        return typed[2:] if typed[1].text in known.fillers else typed[1:]
    return typed[:-1] if len(typed) > 2 and typed[-1].text in known.corners else typed
