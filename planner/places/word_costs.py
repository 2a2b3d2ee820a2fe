"""Finds the words of a `NameIndex` that one typed word may stand for, and the cost of each.

See `ranking.py` for the unit of cost.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable
from functools import cache, lru_cache
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from planner.base.name_index import CUT, WORD, NameIndex, encoded
from planner.base.spelling import (
    MOST_WORDS,
    Word,
    languages,
)

# The costs of matching one word. A match is *literal* if it costs less than BEGUN.
ABBREVIATED = 0.2
RESPELT = 0.4  # the same word, written in another way
INFLECTED = 1.0  # the same word in another case, as Kamppiin for Kamppi
BEGUN = 2.0  # only the start of the word was typed
HALF_TYPED = 2.25  # so much of the word is missing that its start may be a name of its own, as Bath in Bathgate
INITIAL = 2.5  # the name has only the word's first letter, as in John F. Kennedy
MISTYPED = 3.0  # one typing error
INSIDE = 4.0  # the typed word is inside a longer word
BADLY_MISTYPED = 5.0  # two typing errors
_SHORTEST_INFLECTED = 7  # letters. A shorter word is too easily another word by chance
_MOST_MISSING_LETTERS = 3  # in a word that is BEGUN and not HALF_TYPED


class WordCosts(NamedTuple):
    """What a typed word may be."""

    costs: np.ndarray  # for each word of the vocabulary, and last for the padding. Infinite if it cannot be that word
    words: np.ndarray  # the indices of the finite costs
    least: float


class _Spellings(NamedTuple):
    """The words that a typed word may be in any index."""

    words: np.ndarray  # WORD
    costs: np.ndarray


def word_costs(index: NameIndex, word: Word, allow_typos: bool) -> WordCosts:
    """The words of the vocabulary that the typed word may be, and what each costs."""
    vocabulary, known, text = index.vocabulary, languages(), word.text
    costs = np.full(len(vocabulary) + 1, np.inf, np.float32)

    def allow(where: np.ndarray | slice, cost: float | np.ndarray) -> None:
        costs[where] = np.minimum(costs[where], cost)

    spellings = _spellings(text, allow_typos)
    at, is_found = _positions(vocabulary, spellings.words)
    np.minimum.at(costs, at[is_found], spellings.costs[is_found])
    if _is_fuzzy(text):
        if word.is_romanised:
            allow(_sounding_alike(vocabulary, text), RESPELT)
        if len(index.sound):
            sound = encoded([known.sound(text)])[0]
            allow(index.sound_word[index.sound.searchsorted(sound) : index.sound.searchsorted(sound, "right")], RESPELT)
        begun = _beginning(vocabulary, text)
        if word.is_abbreviated and (text,) not in known.readings:
            allow(begun, RESPELT)
        elif begun.start < begun.stop:
            allow(begun, _begun_costs(vocabulary[begun], text))
        if allow_typos and _typos_allowed(text):
            allow(*_mistyped(vocabulary, text))
            allow(_containing(vocabulary, text), INSIDE)
    words = (costs < np.inf).nonzero()[0]
    return WordCosts(costs, words, least=costs[words].min(initial=np.inf))


def _is_fuzzy(text: str) -> bool:
    """Whether a word may match loosely. A number may not, since 42 St is not 43 St, and nor may a Chinese character."""
    return text.isascii() and not text.isdigit()


@lru_cache(2 * MOST_WORDS)  # a query looks its words up in several indexes
def _spellings(text: str, allow_typos: bool) -> _Spellings:
    known = languages()
    by_cost = [(0.0, [text]), (ABBREVIATED, _equivalents(text))]
    if _is_fuzzy(text):
        if (unaccented := known.unaccented(text)) != text:
            by_cost.append((RESPELT, [unaccented, *_equivalents(unaccented)]))
        # A name may have the word cut short with a full stop. Known abbreviations are excepted: St. is not Stelvio.
        cut = [text[:length] + CUT for length in range(2, len(text)) if (text[:length],) not in known.readings]
        by_cost += [(RESPELT, cut), (BEGUN, _begun_abbreviations(text))]
        if allow_typos:
            by_cost += [(INITIAL, [text[0] + CUT]), (MISTYPED, _mistyped_abbreviations(text) + _other_starts(text))]
            if len(text) >= _SHORTEST_INFLECTED:
                by_cost.append((INFLECTED, known.base_forms(text)))
    texts = [each for _, texts in by_cost for each in texts]
    costs = [cost for cost, texts in by_cost for _ in texts]
    return _Spellings(_with_full_stops(texts), np.array(costs * 2, np.float32))


def _equivalents(text: str) -> list[str]:
    """The word's abbreviations and long forms: St for Street, Lindenstr for Lindenstrasse, and the reverse."""
    known = languages()
    found = [phrase[0] for phrase in known.readings.get((text,), ()) if len(phrase) == 1]
    for stem in range(3, len(text)):
        found += [text[:stem] + ending for (ending,) in known.endings.get((text[stem:],), ())]
    return found


def _with_full_stops(texts: list[str]) -> np.ndarray:
    """The words as a vocabulary may hold them: all as they are, and then all with a full stop."""
    return encoded(texts + [text + CUT for text in texts])


def _positions(vocabulary: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each of the encoded words would be in the vocabulary, and whether it is there."""
    at = vocabulary.searchsorted(wanted)
    return at, vocabulary.take(at, mode="clip") == wanted


def known_words(vocabulary: np.ndarray, texts: Iterable[str]) -> set[str]:
    """Those of the words that the vocabulary has, in full or abbreviated."""
    pairs = [(text, form) for text in texts for form in (text, *_equivalents(text))]
    is_found = _positions(vocabulary, _with_full_stops([form for _, form in pairs]))[1]
    return {pairs[at % len(pairs)][0] for at in is_found.nonzero()[0].tolist()}


def _beginning(vocabulary: np.ndarray, text: str) -> slice:
    """The slice of the vocabulary whose words start with the text."""
    return slice(*vocabulary.searchsorted(encoded([text, text + "~"])))


def _begun_costs(begun: np.ndarray, text: str) -> np.ndarray:
    """The costs of the words that start with the text. Koivu is half of Koivutie, since "tie" is a road."""
    costs = np.where(np.strings.str_len(begun) - len(text) > _MOST_MISSING_LETTERS, HALF_TYPED, BEGUN)
    at, is_found = _positions(begun, encoded([text + ending for ending in _short_endings()]))
    costs[at[is_found]] = HALF_TYPED
    return costs


@cache
def _short_endings() -> list[str]:
    return [ending for (ending,) in languages().endings if len(ending) == _MOST_MISSING_LETTERS]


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


def may_be_mistyped(word: Word) -> bool:
    return _is_fuzzy(word.text) and _typos_allowed(word.text) > 0


def _typos_allowed(text: str) -> int:
    """One typing error in a word of 4 to 8 letters, and two in a longer word."""
    return (len(text) >= 4) + (len(text) >= 9)


def _mistyped(vocabulary: np.ndarray, text: str) -> tuple[np.ndarray, np.ndarray]:
    """The words within the allowed Damerau-Levenshtein (OSA) distance of the text, and their costs.

    For speed, only words with the same first letter are compared. `_other_starts` covers an error in that letter.
    """
    same_start = _beginning(vocabulary, text[0])
    words = vocabulary[same_start].tolist()
    found = process.extract(text.encode(), words, scorer=OSA.distance, score_cutoff=_typos_allowed(text), limit=None)
    where = np.array([same_start.start + at for *_, at in found], int)
    return where, np.array([MISTYPED if typos < 2 else BADLY_MISTYPED for _, typos, _ in found])


def _other_starts(text: str) -> list[str]:
    """What the word may be if its first letter is its only error."""
    if not _typos_allowed(text):
        return []
    changed = [letter + rest for letter in ascii_lowercase for rest in (text, text[1:])]
    return [text[1:], text[1] + text[0] + text[2:], *changed]


def _mistyped_abbreviations(text: str) -> list[str]:
    known = languages().known_words
    found = process.extract(text, known, scorer=OSA.distance, score_cutoff=int(len(text) >= 5), limit=None)
    return [short for word, *_ in found for short in _equivalents(word) if not short.isdigit()]


def _containing(vocabulary: np.ndarray, text: str) -> np.ndarray:
    found = re.finditer(text.encode(), vocabulary.view(np.uint8).data)
    return np.array([match.start() // WORD.itemsize for match in found], int)
