"""Fuzzy matching of typed words against the names in a `NameIndex`. Each match has a cost, which is 0 if it is exact.

`word_costs` finds the indexed words that one typed word may stand for. `Matcher` aligns the typed words with each name,
and adds costs for words that are missing, extra or out of order. See `ranking.py` for the unit of cost, and
`planner/base/spelling.py` for a word's role and a name's parts.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence, Set
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from planner.base.arrays import layout, ranges, records
from planner.base.name_index import CUT, WORD, NameIndex, encoded
from planner.base.spelling import (
    FILLER,
    MINOR,
    MOST_WORDS,
    NO_WORD,
    PROPER,
    STATION,
    STREET,
    Phrase,
    Word,
    languages,
    roles,
)

# The costs of matching one word. A match is *literal* if it costs less than BEGUN.
ABBREVIATED = 0.2
RESPELT = 0.4  # the same word, written in another way
BEGUN = 2.0  # only the start of the word was typed
MISTYPED = 3.0  # one typing error
INSIDE = 4.0  # the typed word is inside a longer word
BADLY_MISTYPED = 5.0  # two typing errors

# The costs of matching a whole name.
_NOT_WHOLE = 3.0  # added once if the name has more to it than was typed, or a word is no literal match
_LEFT_OUT = {FILLER: 0.2, STATION: 0.4, MINOR: 0.7, STREET: 1.5, PROPER: 1.0}  # each untyped word in a typed part
_FIRST_PROPER_LEFT_OUT = 2.0  # added once if any of those untyped words is a proper word
_OTHER_PART, _IN_OTHER_PART = 0.4, 0.1  # once if a whole part of the name was not typed, and for each of its words
_ADDED = {FILLER: 0.4, STATION: 1.2, MINOR: 4.0, STREET: 4.5}  # a typed word that the name lacks

# The costs of a matched word that does not directly follow the previous match in the name.
_SKIPPING = 0.1  # it comes later
_BACKWARDS = 1.5  # it comes earlier, in the same part
_CROSSING = 0.3  # it is in another part

FIT = layout(
    owner="i4",
    match_cost="f4",  # 0 for the exact name
    is_literal="?",  # no typed word was matched as only begun or as mistyped
    is_part="?",  # a typed part of the name has a proper word that was not typed
    adds_station="?",  # a word for station was typed, which the name lacks
    is_guess="?",  # good enough to suggest, but never to choose without asking
)


class _Rows(NamedTuple):
    """Some of an index's names, as arrays of [name, position in the name]."""

    word: np.ndarray
    part: np.ndarray
    role: np.ndarray


class Matcher:
    """Matches one query against an index. It caches each word's costs, since a query is tried in several forms."""

    def __init__(self, index: NameIndex, allow_typos: bool, operators: Set[str] = frozenset()) -> None:
        """`operators` are agencies' names, which people add to a stop's name just as they add "station"."""
        self._index, self._mending, self._operators = index, allow_typos, operators
        self._costs: dict[tuple[str, bool], np.ndarray] = {}

    def fits(self, typed: list[Word]) -> np.ndarray:
        """A FIT record for each name that matches. A place may have several records."""
        if not typed or not len(self._index.vocabulary):
            return np.empty(0, FIT)
        found = [self._fits(typed, 0)]
        found += [self._fits(other[:MOST_WORDS], cost) for other, cost in self._rewordings(typed)]
        return np.concatenate(found, dtype=FIT)

    def _rewordings(self, typed: list[Word]) -> Iterator[tuple[list[Word], float]]:
        """Variants of the typed words with one change that `word_costs` cannot make, each with its cost.

        The change swaps a phrase for its short or long form, joins two words, drops a genitive ending before a word for
        station, or splits a word. The new words must be in the index.
        """
        known, texts = languages(), [word.text for word in typed]

        def reworded(start: int, end: int, phrases: Sequence[Phrase]) -> Iterator[list[Word]]:
            for phrase in phrases:
                if all(has_word(self._index, text) for text in phrase):
                    yield [*typed[:start], *(Word(text, typed[start].part) for text in phrase), *typed[end:]]

        for at, text in enumerate(texts):
            for end in range(at + 1, min(at + 3, len(texts)) + 1):
                phrases = [each for each in known.readings.get(tuple(texts[at:end]), []) if len(each) + end - at > 2]
                yield from ((other, ABBREVIATED) for other in reworded(at, end, phrases))
            following = texts[at + 1] if at + 1 < len(texts) else ""
            if following.isalpha() and text.isalpha():
                yield from ((other, RESPELT) for other in reworded(at, at + 2, [(text + following,)]))
            if following in known.stations:
                stems = [(stem,) for stem in known.before_genitive(text)]
                yield from ((other, RESPELT) for other in reworded(at, at + 1, stems))
            if text.isalpha() and len(text) < 40 and not np.any(self._word_costs(typed[at]) < BEGUN):
                halves = [(text[:cut], text[cut:]) for cut in range(1, len(text) - 1) if cut > 1 or text[0] in "ld"]
                yield from ((other, RESPELT) for other in reworded(at, at + 1, halves))

    def _word_costs(self, word: Word) -> np.ndarray:
        key = word.text, word.is_abbreviated
        if key not in self._costs:
            self._costs[key] = word_costs(self._index, word, self._mending)
        return self._costs[key]

    def _fits(self, typed: list[Word], cost: float) -> np.ndarray:
        index = self._index
        typed_roles = [
            STATION if word.text in self._operators else role for word, role in zip(typed, roles(typed), strict=True)
        ]
        if PROPER not in typed_roles:  # as in Avenue U, or The Station
            typed_roles = [PROPER] * len(typed)
        if typed_roles[-1] == MINOR:  # as in Market B
            typed_roles[-1] = PROPER
        names = self._names_with([word for word, role in zip(typed, typed_roles, strict=True) if role == PROPER])
        if not len(names):
            return np.empty(0, FIT)
        width = np.count_nonzero(index.role[names].any(axis=0))
        rows = _Rows(index.word[names, :width], index.part[names, :width], index.role[names, :width])

        used, costs, order_cost = self._align(typed, typed_roles, rows)
        return _fit_records(index.owner[names], rows, used, costs, typed_roles, cost + order_cost)

    def _names_with(self, needed: list[Word]) -> np.ndarray:
        """The names that have a match for every one of the `needed` words."""
        index, found = self._index, None
        first, items = index.names_with.first, index.names_with.items
        for word in needed:
            readings = np.flatnonzero(self._word_costs(word) < np.inf)
            has_it = np.zeros(len(index.owner), bool)
            has_it[items[ranges(first[readings], first[readings + 1] - first[readings])]] = True
            found = np.flatnonzero(has_it) if found is None else found[has_it[found]]
            if not len(found):
                break
        return np.empty(0, int) if found is None else found

    def _align(
        self, typed: list[Word], typed_roles: list[int], rows: _Rows
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Greedily match each typed word in turn with the best unused word of each name.

        Returns which words of each name are used; the cost per name and typed word, which is infinite if no word
        matched; and per name, the cost of the words' order.
        """
        count, width = rows.word.shape
        every, columns = np.arange(count), np.arange(width)
        used, costs = np.zeros((count, width), bool), np.empty((count, len(typed)), np.float32)
        order_cost, last = np.zeros(count, np.float32), np.full(count, -1)
        for at, (word, role) in enumerate(zip(typed, typed_roles, strict=True)):
            cost = self._word_costs(word)[rows.word]
            # Only a proper word or the last word may match as begun or mistyped.
            cost[used if role == PROPER or at == len(typed) - 1 else used | (cost >= BEGUN)] = np.inf
            order = np.zeros((count, width), np.float32)
            if at:
                same_part = rows.part == rows.part[every, last, None]
                order[columns > last[:, None] + 1] = _SKIPPING
                order[columns < last[:, None]] = _CROSSING
                order[(columns < last[:, None]) & same_part] = _BACKWARDS
                # Words typed in one part should match in one part: "5 Av" does not mean "5 St/8 Av".
                if word.part == typed[at - 1].part:
                    order[~same_part & (columns != last[:, None] + 1)] += _BACKWARDS if role == STREET else _CROSSING
                order[last < 0] = 0
            best = (cost + order).argmin(axis=1)
            costs[:, at] = cost[every, best]
            found = np.flatnonzero(costs[:, at] < np.inf)
            used[found, best[found]], last[found] = True, best[found]
            order_cost[found] += order[found, best[found]]
        return used, costs, order_cost


def _fit_records(
    owners: np.ndarray, rows: _Rows, used: np.ndarray, costs: np.ndarray, typed_roles: list[int], base: np.ndarray
) -> np.ndarray:
    """FIT records for aligned names, with the costs of each name's missing and extra words added to `base`."""
    is_added = np.isinf(costs)
    worst = np.where(is_added, 0, costs).max(axis=1)
    match_cost = base + np.where(is_added, [_ADDED.get(role, np.inf) for role in typed_roles], costs).sum(axis=1)

    part_bits = np.left_shift(1, rows.part, dtype=np.int64)
    typed_parts = np.bitwise_or.reduce(part_bits * used, axis=1, keepdims=True)
    unmatched = ~used & (rows.role != NO_WORD)
    beside = unmatched & (part_bits & typed_parts > 0)
    beside_roles = rows.role * beside
    elsewhere = (unmatched & ~beside).sum(axis=1)
    is_part, lacks_street = (beside_roles == PROPER).any(axis=1), (beside_roles == STREET).any(axis=1)
    match_cost += np.array([_LEFT_OUT.get(role, 0) for role in range(PROPER + 1)])[beside_roles].sum(axis=1)
    match_cost += _FIRST_PROPER_LEFT_OUT * is_part + _OTHER_PART * (elsewhere > 0) + _IN_OTHER_PART * elsewhere
    match_cost += _NOT_WHOLE * (is_part | lacks_street | (elsewhere > 0) | (worst >= BEGUN))

    # A match is only a guess if the name lacks the typed word for street and has another word: King Street is not
    # King Road or King George School. So is a match of one mistyped word with a name that has more proper words.
    adds_street = is_added[:, np.array(typed_roles) == STREET].any(axis=1)
    is_guess = (adds_street & (is_part | lacks_street)) | (is_part & (worst >= MISTYPED) & (used.sum(axis=1) == 1))
    found = records(
        FIT, owner=owners, match_cost=match_cost, is_literal=worst < BEGUN, is_part=is_part, is_guess=is_guess
    )
    found["adds_station"] = is_added[:, np.array(typed_roles) == STATION].any(axis=1)
    return found[match_cost < np.inf]


def word_costs(index: NameIndex, word: Word, allow_typos: bool) -> np.ndarray:
    """The cost of taking the typed word for each word of the vocabulary; infinite if it cannot be that word.

    An extra last entry is for the padding of short names.
    """
    vocabulary, known, text = index.vocabulary, languages(), word.text
    costs = np.full(len(vocabulary) + 1, np.inf, np.float32)

    def allow(where: np.ndarray | slice, cost: float | np.ndarray) -> None:
        costs[where] = np.minimum(costs[where], cost)

    allow(_find(vocabulary, [text]), 0)
    allow(_find(vocabulary, _equivalents(text)), ABBREVIATED)
    if word.is_number or not text.isascii():  # numbers get no fuzzy match: 42 St is not 43 St
        return costs

    if (unaccented := known.unaccented(text)) != text:
        allow(_find(vocabulary, [unaccented, *_equivalents(unaccented)]), RESPELT)
    if word.is_romanised:
        allow(_sounding_alike(vocabulary, text), RESPELT)
    if len(index.sound):
        sound = encoded([known.sound(text)])[0]
        allow(index.sound_word[index.sound.searchsorted(sound) : index.sound.searchsorted(sound, "right")], RESPELT)
    # A name may have the typed word cut short with a full stop. Known abbreviations are excepted: St. is not Stelvio.
    starts = [text[:length] + CUT for length in range(2, len(text)) if (text[:length],) not in known.readings]
    allow(_find(vocabulary, starts), RESPELT)
    is_short = word.is_abbreviated and (text,) not in known.readings
    allow(_beginning(vocabulary, text), RESPELT if is_short else BEGUN)
    allow(_find(vocabulary, _begun_abbreviations(text)), BEGUN)
    if allow_typos:
        allow(_find(vocabulary, [text[0] + CUT]), BEGUN)
        allow(*_mistyped(vocabulary, text))
        allow(_find(vocabulary, _mistyped_abbreviations(text)), MISTYPED)
        if len(text) >= 4:
            allow(_containing(vocabulary, text), INSIDE)
    return costs


def has_word(index: NameIndex, text: str) -> bool:
    """Whether the index has the word, in full or abbreviated."""
    return len(_find(index.vocabulary, [text, *_equivalents(text)])) > 0


def _equivalents(text: str) -> list[str]:
    """The word's abbreviations and long forms: St for Street, Lindenstr for Lindenstrasse, and the reverse."""
    known = languages()
    found = [phrase[0] for phrase in known.readings.get((text,), ()) if len(phrase) == 1]
    for stem in range(3, len(text)):
        found += [text[:stem] + ending for (ending,) in known.endings.get((text[stem:],), ())]
    return found


def _find(vocabulary: np.ndarray, texts: Iterable[str]) -> np.ndarray:
    """The indices of these words in the vocabulary, with or without a full stop."""
    wanted = encoded([form for text in texts for form in (text, text + CUT)])
    at = vocabulary.searchsorted(wanted)
    return at[vocabulary.take(at, mode="clip") == wanted]


def _beginning(vocabulary: np.ndarray, text: str) -> slice:
    """The slice of the vocabulary whose words start with the text."""
    return slice(*vocabulary.searchsorted(encoded([text, text + "~"])))


def _begun_abbreviations(text: str) -> list[str]:
    """The short forms of the known words that start with the text, so that "Times Squ" finds "Times Sq"."""
    if len(text) < 3 or (text,) in languages().readings:
        return []
    known = languages().known_words
    begun = known[bisect_left(known, text) : bisect_left(known, text + "~")]
    return [short for word in begun for short in _equivalents(word) if not short.isdigit()]


def _sounding_alike(vocabulary: np.ndarray, text: str) -> np.ndarray:
    """The words that sound like the text. It lets a word typed in another script find a name in Latin letters."""
    sound, same_start = languages().sound, _beginning(vocabulary, text[0])
    close = process.extract(text.encode(), vocabulary[same_start].tolist(), scorer=OSA.distance, limit=10)
    return np.array([same_start.start + at for word, _, at in close if sound(word.decode()) == sound(text)], int)


def _typos_allowed(text: str) -> int:
    """One typing error in a word of 4 to 8 letters, and two in a longer word."""
    return (len(text) >= 4) + (len(text) >= 9)


def _mistyped(vocabulary: np.ndarray, text: str) -> tuple[np.ndarray, np.ndarray]:
    """The words within the allowed Damerau-Levenshtein (OSA) distance of the text, and their costs.

    For speed, only words with the same first letter are compared. An error in the first letter is found by looking up
    every variant, so it must be the only error.
    """
    if not (allowed := _typos_allowed(text)):
        return np.empty(0, int), np.empty(0)
    same_start = _beginning(vocabulary, text[0])
    found = process.extract(
        text.encode(), vocabulary[same_start].tolist(), scorer=OSA.distance, score_cutoff=allowed, limit=None
    )
    other_starts = [text[1:], text[1] + text[0] + text[2:]]
    other_starts += [letter + rest for letter in ascii_lowercase for rest in (text, text[1:])]
    at_start = _find(vocabulary, other_starts)
    where = np.array([*(same_start.start + at for *_, at in found), *at_start], int)
    costs = [*(MISTYPED if typos < 2 else BADLY_MISTYPED for _, typos, _ in found), *[MISTYPED] * len(at_start)]
    return where, np.array(costs)


def _mistyped_abbreviations(text: str) -> list[str]:
    known = languages().known_words
    found = process.extract(text, known, scorer=OSA.distance, score_cutoff=int(len(text) >= 5), limit=None)
    return [short for word, *_ in found for short in _equivalents(word) if not short.isdigit()]


def _containing(vocabulary: np.ndarray, text: str) -> np.ndarray:
    found = re.finditer(text.encode(), vocabulary.view(np.uint8).data)
    return np.array([match.start() // WORD.itemsize for match in found], int)
