"""The words of an index that one typed word may stand for, each at a cost."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from string import ascii_lowercase

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from planner.base.name_index import CUT, WORD, NameIndex, encoded
from planner.base.spelling import languages
from planner.base.words import Word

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
