"""The words of an index that one typed word may stand for, each at a cost.

How well typed words fit the names of an index.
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

# Costs, in the unit of `ranking.py`. From BEGUN on, the word is not the one that was typed.
ABBREVIATED, RESPELT, BEGUN, MISTYPED, INSIDE, BADLY_MISTYPED = 0.2, 0.4, 2.0, 3.0, 4.0, 5.0


def word_costs(index: NameIndex, word: Word, mending: bool) -> np.ndarray:
    """For each word of the vocabulary, and one more for no word. `mending` allows for typing errors."""
    vocabulary, known, text = index.vocabulary, languages(), word.text
    costs = np.full(len(vocabulary) + 1, np.inf, np.float32)

    def allow(where: np.ndarray | slice, cost: float | np.ndarray) -> None:
        costs[where] = np.minimum(costs[where], cost)

    allow(_find(vocabulary, [text]), 0)
    allow(_find(vocabulary, _equivalents(text)), ABBREVIATED)
    if word.is_number or not text.isascii():  # a wrong digit is no typing error, but another street
        return costs

    if (unaccented := known.unaccented(text)) != text:
        allow(_find(vocabulary, [unaccented, *_equivalents(unaccented)]), RESPELT)
    if word.is_romanised:
        allow(_sounding_alike(vocabulary, text), RESPELT)
    if len(index.sound):
        sound = encoded([known.sound(text)])[0]
        allow(index.sound_word[index.sound.searchsorted(sound) : index.sound.searchsorted(sound, "right")], RESPELT)
    # St. is short for Street, not for Stelvio.
    starts = [text[:length] + CUT for length in range(2, len(text)) if (text[:length],) not in known.readings]
    allow(_find(vocabulary, starts), RESPELT)
    is_short = word.is_cut and (text,) not in known.readings
    allow(_beginning(vocabulary, text), RESPELT if is_short else BEGUN)
    allow(_find(vocabulary, _begun_abbreviations(text)), BEGUN)
    if mending:
        allow(_find(vocabulary, [text[0] + CUT]), BEGUN)
        allow(*_mistyped(vocabulary, text))
        allow(_find(vocabulary, _mistyped_abbreviations(text)), MISTYPED)
        if len(text) >= 4:
            allow(_containing(vocabulary, text), INSIDE)
    return costs


def has_word(index: NameIndex, text: str) -> bool:
    """Whole, or in a short form."""
    return len(_find(index.vocabulary, [text, *_equivalents(text)])) > 0


def _equivalents(text: str) -> list[str]:
    """St for Street, and Lindenstr for Lindenstrasse; and the other way round."""
    known = languages()
    found = [phrase[0] for phrase in known.readings.get((text,), ()) if len(phrase) == 1]
    for stem in range(3, len(text)):
        found += [text[:stem] + ending for (ending,) in known.endings.get((text[stem:],), ())]
    return found


def _find(vocabulary: np.ndarray, texts: Iterable[str]) -> np.ndarray:
    """With or without a full stop."""
    wanted = encoded([form for text in texts for form in (text, text + CUT)])
    at = vocabulary.searchsorted(wanted)
    return at[vocabulary.take(at, mode="clip") == wanted]


def _beginning(vocabulary: np.ndarray, text: str) -> slice:
    return slice(*vocabulary.searchsorted(encoded([text, text + "~"])))


def _begun_abbreviations(text: str) -> list[str]:
    """Times Squ is on its way to Times Sq."""
    if len(text) < 3 or (text,) in languages().readings:
        return []
    known = languages().known_words
    begun = known[bisect_left(known, text) : bisect_left(known, text + "~")]
    return [short for word in begun for short in _equivalents(word) if not short.isdigit()]


def _sounding_alike(vocabulary: np.ndarray, text: str) -> np.ndarray:
    """For a word typed in another script, among names that are in Latin letters."""
    sound, same_start = languages().sound, _beginning(vocabulary, text[0])
    close = process.extract(text.encode(), vocabulary[same_start].tolist(), scorer=OSA.distance, limit=10)
    return np.array([same_start.start + at for word, _, at in close if sound(word.decode()) == sound(text)], int)


def _typos_allowed(text: str) -> int:
    return (len(text) >= 4) + (len(text) >= 9)


def _mistyped(vocabulary: np.ndarray, text: str) -> tuple[np.ndarray, np.ndarray]:
    """Words of the same first letter are compared one by one. A slip in that letter must be the only one."""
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


FIT = layout(
    owner="i4",
    misfit="f4",  # 0 for the very name
    is_literal="?",  # each typed word is there, in full or in a short form
    is_part="?",  # the name has a proper word beside those typed
    adds_station="?",  # a word for station was typed, which the name lacks
    is_guess="?",  # good enough to suggest, but never to take
)

# Costs, in the unit of `ranking.py`.
_NOT_WHOLE = 3.0  # once, for a name with more to it than was typed
_LEFT_OUT = {FILLER: 0.2, STATION: 0.4, MINOR: 0.7, STREET: 1.5, PROPER: 1.0}  # each word beside those typed
_FIRST_PROPER_LEFT_OUT = 2.0
_OTHER_PART, _IN_OTHER_PART = 0.4, 0.1  # a part of the name of which nothing was typed, and each of its words
_ADDED = {FILLER: 0.4, STATION: 1.2, MINOR: 4.0, STREET: 4.5}  # a typed word that the name lacks
_SKIPPING, _BACKWARDS, _CROSSING = 0.1, 1.5, 0.3  # a word that does not follow the last; one in another part


class _Rows(NamedTuple):
    """Some of an index's names."""

    word: np.ndarray
    part: np.ndarray
    role: np.ndarray


class Matcher:
    """For one question. It may be asked in several forms, which share their words."""

    def __init__(self, index: NameIndex, mending: bool, operators: Set[str] = frozenset()) -> None:
        """People add the `operators`' names as they add "station"."""
        self._index, self._mending, self._operators = index, mending, operators
        self._costs: dict[tuple[str, bool], np.ndarray] = {}

    def fits(self, typed: list[Word]) -> np.ndarray:
        """FIT records, of which a place may have several."""
        if not typed or not len(self._index.vocabulary):
            return np.empty(0, FIT)
        found = [self._fits(typed, 0)]
        found += [self._fits(other[:MOST_WORDS], cost) for other, cost in self._rewordings(typed)]
        return np.concatenate(found, dtype=FIT)

    def _rewordings(self, typed: list[Word]) -> Iterator[tuple[list[Word], float]]:
        """With one change that a single word's readings do not cover, where the index has the new words."""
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
        key = word.text, word.is_cut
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

        used, costs, disorder = self._align(typed, typed_roles, rows)
        return _judged(index.owner[names], rows, used, costs, typed_roles, cost + disorder)

    def _names_with(self, needed: list[Word]) -> np.ndarray:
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
        """Gives each typed word in turn the best word left of each name.

        Returns which words are used; per name and typed word, the cost, which is infinite if it found none; and per
        name, the cost of the order.
        """
        count, width = rows.word.shape
        every, columns = np.arange(count), np.arange(width)
        used, costs = np.zeros((count, width), bool), np.empty((count, len(typed)), np.float32)
        disorder, last = np.zeros(count, np.float32), np.full(count, -1)
        for at, (word, role) in enumerate(zip(typed, typed_roles, strict=True)):
            cost = self._word_costs(word)[rows.word]
            cost[used if role == PROPER or at == len(typed) - 1 else used | (cost >= BEGUN)] = np.inf
            order = np.zeros((count, width), np.float32)
            if at:
                same_part = rows.part == rows.part[every, last, None]
                order[columns > last[:, None] + 1] = _SKIPPING
                order[columns < last[:, None]] = _CROSSING
                order[(columns < last[:, None]) & same_part] = _BACKWARDS
                if word.part == typed[at - 1].part:  # the Av of 5 Av is not that of 5 St/8 Av
                    order[~same_part & (columns != last[:, None] + 1)] += _BACKWARDS if role == STREET else _CROSSING
                order[last < 0] = 0
            best = (cost + order).argmin(axis=1)
            costs[:, at] = cost[every, best]
            found = np.flatnonzero(costs[:, at] < np.inf)
            used[found, best[found]], last[found] = True, best[found]
            disorder[found] += order[found, best[found]]
        return used, costs, disorder


def _judged(
    owners: np.ndarray, rows: _Rows, used: np.ndarray, costs: np.ndarray, typed_roles: list[int], base: np.ndarray
) -> np.ndarray:
    """Adds up what each name has too much, and too little."""
    is_added = np.isinf(costs)
    worst = np.where(is_added, 0, costs).max(axis=1)
    misfit = base + np.where(is_added, [_ADDED.get(role, np.inf) for role in typed_roles], costs).sum(axis=1)

    part_bits = np.left_shift(1, rows.part, dtype=np.int64)
    typed_parts = np.bitwise_or.reduce(part_bits * used, axis=1, keepdims=True)
    left = ~used & (rows.role != NO_WORD)
    beside = left & (part_bits & typed_parts > 0)
    beside_roles = rows.role * beside
    elsewhere = (left & ~beside).sum(axis=1)
    is_part, lacks_street = (beside_roles == PROPER).any(axis=1), (beside_roles == STREET).any(axis=1)
    misfit += np.array([_LEFT_OUT.get(role, 0) for role in range(PROPER + 1)])[beside_roles].sum(axis=1)
    misfit += _FIRST_PROPER_LEFT_OUT * is_part + _OTHER_PART * (elsewhere > 0) + _IN_OTHER_PART * elsewhere
    misfit += _NOT_WHOLE * (is_part | lacks_street | (elsewhere > 0) | (worst >= BEGUN))

    # King Street is not King Road, nor is it King George School.
    adds_street = is_added[:, np.array(typed_roles) == STREET].any(axis=1)
    is_guess = (adds_street & (is_part | lacks_street)) | (is_part & (worst >= MISTYPED) & (used.sum(axis=1) == 1))
    found = records(FIT, owner=owners, misfit=misfit, is_literal=worst < BEGUN, is_part=is_part, is_guess=is_guess)
    found["adds_station"] = is_added[:, np.array(typed_roles) == STATION].any(axis=1)
    return found[misfit < np.inf]
