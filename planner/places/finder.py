"""Finds the candidates for a text among the stops, the host's own places, and all that the map has.

It tries the text with and without a flat, a postcode and a town, and more loosely only where it must. `lookup.py`
matches each form's words. Candidates are CANDIDATE records, which `ranking.py` puts in order.
"""

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from itertools import islice

import numpy as np

from planner.base.geo import haversine
from planner.base.name_index import encoded
from planner.base.spelling import PROPER, Word, fold, languages, plain, roles, without_flat, words
from planner.places.candidates import NO_CANDIDATES, Candidates, joined
from planner.places.lookup import Lookup
from planner.places.ranking import ADDRESSES, OWN, POSTCODES, STOPS, TERMINI, are_literal, are_sure, are_whole
from planner.places.whereabouts import in_postcode, in_town, in_unknown_town, postcode_readings, town_readings
from planner.places.word_costs import may_be_mistyped
from planner.timetable.names import Names
from planner.timetable.tables import Timetable

Find = Callable[[list[Word]], np.ndarray]  # one of a `Lookup`'s readings

# Match costs. See `ranking.py` for the unit.
_BORROWED_NAME = 1.5  # a hub has the typed name, but none of its stops has
_HEADSIGN = 1.0  # the text is the headsign of the trips that end at the place
_UNKNOWN_POSTCODE = 0.5  # the text has what looks like a postcode, which is ignored
_UNKNOWN_NAME = 2.0  # a name that the map lacks comes before an address
_ONLY_POSTCODE = 9.0  # a postcode is offered for an address in it
_WITH_LINE = 0.5  # a line's name follows the stop's
_WHOLE_PART = 5.0  # below this, the text is a whole part of the name, as Harlem is of Harlem-148 St

_COST_TOLERANCE = 0.05  # match costs this close count as equal
_MOST_POSTCODES = 2  # tried in one text, where a house number may look like another
_MOST_WORDS_TO_SPLIT = 10  # in a text that is tried in halves or with a word left out, which takes a search for each
_SAME_TOWN = 1500  # metres from a terminus within which a place that is named as the headsign is what it means


class PlaceFinder:
    def __init__(self, timetable: Timetable) -> None:
        self._timetable, self._map = timetable, timetable.streets.places
        self.candidates = Candidates(timetable)

    def named(self, text: str) -> np.ndarray:
        """The host's places or else the stops whose whole name is the text, ignoring case and accents."""
        if own := self._own_names.get(fold(text)):
            return self.candidates.of(OWN, np.array(own))
        if not (names := self._stop_names_of(text)):
            return NO_CANDIDATES
        places = self._timetable.places
        owners = np.unique(places.names.owner[names])
        found = self._without_members(self.candidates.of(STOPS, owners))
        if len(found) > 1 and not places.is_hub[owners].all():
            # A hub with no stop of this exact name is a guess. It can make the name ambiguous, but cannot win.
            found["is_guess"] = places.is_hub[found["index"]] & ~np.isin(found["index"], places.within[owners])
            found["match_cost"][found["is_guess"]] = _BORROWED_NAME
        if len(found) > 1 and all(name >= len(places.stop) and not places.names.language[name] for name in names):
            found["is_doubtful"] = True  # of two airports called "Airport", the one with more buses is no likelier
        return found

    def _stop_names_of(self, text: str) -> list[int]:
        """The stops' names that are the text. A served place's own name hides the other names of other places."""
        places, names = self._timetable.places, self._stop_names.get(fold(text), [])
        own = [name for name in names if name < len(places.stop)]
        served = [name for name in names if places.importance[places.names.owner[name]] > -np.inf]
        if served and set(served).isdisjoint(own):
            return served
        return own or names

    def whole_on_map(self, text: str) -> np.ndarray:
        """The map's places whose whole name is the text."""
        found = self._lookup(allow_typos=False).map_places(words(text))
        return found[are_whole(found)]

    def fitting(self, text: str) -> np.ndarray:
        """All the candidates that match the text in some way.

        Typing errors are allowed for if a word is in no name, or if the words as typed find no literal match. If there
        is still no candidate, each word in turn is left out.
        """
        typed, strict, lenient = words(text), self._lookup(allow_typos=False), self._lookup(allow_typos=True)
        first_try = strict if strict.knows(words(without_flat(text))) else lenient
        found = self._in_each_form(text, first_try.anything)
        if not are_whole(found).any():
            found = joined([found, self._on_line(strict, typed)])
        is_short = len(typed) <= _MOST_WORDS_TO_SPLIT
        if is_short and not are_literal(found).any():
            found = joined([found, self._in_each_form(text, strict.by_other_place)])
        if not are_literal(found).any() and first_try is strict and any(map(may_be_mistyped, typed)):
            found = self._in_each_form(text, lenient.anything)
        if "," in text and found["is_guess"].all() and len(self._map.table):
            found = joined([found, self._with_unknown_part(strict, text)])
        found = joined([found, self._termini(text, found)])
        if is_short and not len(found):
            found = _without_one_word(lenient, typed)
        return self._without_members(found)

    def similar(self, text: str, count: int) -> np.ndarray:
        """Stops whose names are too different to match, but similar enough to suggest."""
        from rapidfuzz import fuzz, process

        close = process.extract(fold(text), self._folded, scorer=fuzz.ratio, limit=count, score_cutoff=60)
        return self.candidates.of(STOPS, self._timetable.places.names.owner[[name for *_, name in close]])

    def _lookup(self, allow_typos: bool) -> Lookup:
        return Lookup(self._timetable, self.candidates, self._operators, allow_typos)

    def _in_each_form(self, text: str, find: Find) -> np.ndarray:
        """What `find` gives for the text without its flat and its postcode, and with them, until an address fits."""
        found = []
        for form in dict.fromkeys((without_flat(text), text)):
            found.append(self._without_postcode(form, find))
            if not _has_exact_address(found[-1]):
                found.append(self._with_or_without_town(words(form), find))
            if _has_exact_address(found[-1]):
                break
        return joined(found)

    def _with_or_without_town(self, typed: list[Word], find: Find) -> np.ndarray:
        towns = self._map.towns
        in_towns = (in_town(towns, each, find(each.rest)) for each in town_readings(towns, typed))
        return joined([find(typed), *in_towns])

    def _without_postcode(self, text: str, find: Find) -> np.ndarray:
        """The candidates if a part of the text is a postcode: those in it, or else the postcode itself."""
        postcodes, found, tried = self._map.postcodes, [], {plain(words(text))}
        for reading in islice(postcode_readings(postcodes, text), _MOST_POSTCODES):
            rest, area = words(reading.rest), self.candidates.of(POSTCODES, np.array([reading.postcode]))
            tried.add(plain(rest))
            is_only_town = encoded([plain(rest)])[0] in self._map.towns.key
            if rest and not is_only_town:
                area["is_guess"], area["match_cost"] = True, _ONLY_POSTCODE
                found.append(in_postcode(postcodes, reading.postcode, self._with_or_without_town(rest, find)))
            found.append(area)
        # A postcode that the map lacks is ignored.
        if plain(rest := words(languages().postcode.sub(", ", text))) not in tried:
            found.append(self._with_or_without_town(rest, find))
            found[-1]["match_cost"] += _UNKNOWN_POSTCODE
        return joined(found)

    def _with_unknown_part(self, lookup: Lookup, text: str) -> np.ndarray:
        """The map's candidates if the text's last part is an unknown town, or its first part a firm at an address."""
        text = languages().postcode.sub(" ", without_flat(text)).strip(" ,")
        elsewhere = in_unknown_town(self._map.towns, lookup.on_map(words(text.rpartition(",")[0])))
        firm, _, address = text.partition(",")
        if any(map(str.isdigit, firm)):
            return elsewhere
        houses = self._with_or_without_town(words(address), lookup.on_map)
        houses = houses[houses["source"] == ADDRESSES]
        houses["match_cost"] += _UNKNOWN_NAME
        return joined([elsewhere, houses])

    def _on_line(self, lookup: Lookup, typed: list[Word]) -> np.ndarray:
        """The stops that the first words name, on the line that the last one or two name, as in "Fulton St G train"."""
        if len(typed) > 2 and typed[-1].text in languages().lines:
            typed = typed[:-1]
        found, platforms = [], self._timetable.places.platforms
        for at in range(max(len(typed) - 2, 1), len(typed)):
            if lines := self._lines.get(plain(typed[at:])):
                stops = lookup.stops(typed[:at])
                stops = stops[are_whole(stops)]
                lines_at = [self._timetable.stops.lines_at(platforms[each]) for each in stops["index"].tolist()]
                found.append(stops[np.array([not each.isdisjoint(lines) for each in lines_at], bool)])
                found[-1]["match_cost"] += _WITH_LINE
        return joined(found)

    def _termini(self, text: str, found: np.ndarray) -> np.ndarray:
        """Where the trips with this headsign end, unless the text is some place's whole name, or names a place there.

        They are doubtful, since a feed may be cut short of the town that a headsign names.
        """
        if are_whole(found).any() or not (rows := self._timetable.places.termini.folded.find(fold(text))):
            return NO_CANDIDATES
        termini = self.candidates.of(TERMINI, np.array(rows))
        named = found[are_sure(found) & (found["match_cost"] < _WHOLE_PART) & ~np.isinf(found["importance"]), None]
        if np.any(haversine(named["lat"], named["lon"], termini["lat"], termini["lon"]) <= _SAME_TOWN):
            return NO_CANDIDATES
        termini["match_cost"], termini["is_doubtful"] = _HEADSIGN, True
        return termini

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
    def _lines(self) -> dict[str, list[int]]:
        names = Names(self._timetable, None)
        return indices([plain(words(names.of_line(line).name)) for line in range(len(self._timetable.lines.id))])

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
    """The positions in the list at which each text occurs."""
    found = defaultdict(list)
    for index, text in enumerate(texts):
        found[text].append(index)
    return dict(found)


def _has_exact_address(found: np.ndarray) -> bool:
    return bool(np.any((found["source"] == ADDRESSES) & are_whole(found)))


def _without_one_word(lookup: Lookup, typed: list[Word]) -> np.ndarray:
    """The candidates that match if one typed word is left out. They are marked as guesses."""
    shorter = (typed[:at] + typed[at + 1 :] for at in range(len(typed)))
    found = joined([lookup.anything(rest) for rest in shorter if PROPER in roles(rest)])
    found = found[are_literal(found)]
    found["is_guess"] = True
    return found
