"""An inverted index from words to the names that hold them, in arrays that are built once and mapped from disk."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from planner.base.arrays import Lists, Texts, offsets, ranges
from planner.base.spelling import NO_WORD, PROPER, STATION, Word, languages, roles, words

WORD = np.dtype("S32")  # UTF-8. Only the first 32 bytes of a word are compared
CUT = "."  # follows an abbreviated word in the vocabulary
ROAD, AIRPORT = 1, 2  # words for things that are often named after another place, such as a town
# A *brand* is a word, such as an operator's name, that is in too many names to tell them apart: in at least this
# share of the names, and in at least this many.
_BRAND_SHARE, _BRAND_NAMES = 0.25, 12


class NameIndex(NamedTuple):
    name: Texts
    language: Texts  # each name's language code, or "" where none is given
    owner: np.ndarray  # the place that has the name
    word: np.ndarray  # a row for each name: its words as indices into `vocabulary`, padded with len(vocabulary)
    part: np.ndarray  # shaped like `word`: the part of the name that each word is in
    role: np.ndarray  # shaped like `word`: each word's role, from spelling.roles
    vocabulary: np.ndarray  # WORD, sorted
    sense: np.ndarray  # for each word of the vocabulary, and for the padding: ROAD, AIRPORT or 0
    names_with: Lists  # for each word of the vocabulary, the names that hold it
    sound: np.ndarray  # WORD, sorted: the phonetic keys of the words that were in a non-Latin script
    sound_word: np.ndarray  # for each phonetic key, its word's index in `vocabulary`


_NO_WORDS, _NO_NUMBERS = np.empty(0, WORD), np.empty(0, np.int32)
NO_NAMES = NameIndex(
    name=Texts.of([]),
    language=Texts.of([]),
    owner=_NO_NUMBERS,
    word=np.empty((0, 1), np.int32),
    part=np.empty((0, 1), np.int8),
    role=np.empty((0, 1), np.int8),
    vocabulary=_NO_WORDS,
    sense=np.zeros(1, np.int8),
    names_with=Lists(_NO_NUMBERS, offsets([])),
    sound=_NO_WORDS,
    sound_word=_NO_NUMBERS,
)


def build_index(names: Sequence[str], codes: Sequence[str], owners: np.ndarray) -> NameIndex:
    split = {name: words(name) for name in set(names)}
    roles_in = {name: roles(each) for name, each in split.items()}
    every = [word for name in names for word in split[name]]
    vocabulary, word_ids = np.unique(encoded([_entry(word) for word in every]), return_inverse=True)

    lengths = np.array([len(split[name]) for name in names], int)
    rows, columns = np.repeat(np.arange(len(names)), lengths), ranges(np.zeros_like(lengths), lengths)
    shape = len(names), lengths.max(initial=1)
    word, part = np.full(shape, len(vocabulary), np.int32), np.zeros(shape, np.int8)
    role = np.full(shape, NO_WORD, np.int8)
    word[rows, columns], part[rows, columns] = word_ids, [each.part for each in every]
    role[rows, columns] = [each for name in names for each in roles_in[name]]
    brands = np.flatnonzero(np.isin(vocabulary, _brands(split)))
    role[np.isin(word, brands) & (role == PROPER)] = STATION

    romanised = np.unique(word_ids[[each.is_romanised for each in every]])
    sounds = encoded([languages().sound(each.decode().rstrip(CUT)) for each in vocabulary[romanised].tolist()])
    return NameIndex(
        name=Texts.of(names),
        language=Texts.of(codes),
        owner=np.asarray(owners, np.int32),
        word=word,
        part=part,
        role=role,
        vocabulary=vocabulary,
        sense=_senses(vocabulary),
        names_with=Lists.of(word_ids, rows.astype(np.int32), len(vocabulary)),
        sound=np.sort(sounds),
        sound_word=romanised[np.argsort(sounds, kind="stable")],
    )


def encoded(texts: Sequence[str]) -> np.ndarray:
    return np.array([text.encode() for text in texts], WORD)


def _senses(vocabulary: np.ndarray) -> np.ndarray:
    bare, senses = np.strings.rstrip(vocabulary, CUT.encode()), np.zeros(len(vocabulary) + 1, np.int8)
    for sense, known in ((ROAD, languages().roads), (AIRPORT, languages().airports)):
        senses[:-1][np.isin(bare, encoded(list(known)))] = sense
    return senses


def _entry(word: Word) -> str:
    return word.text + CUT if word.is_abbreviated else word.text


def _brands(split: dict[str, list[Word]]) -> np.ndarray:
    """The brands among the words. A name's first word is not counted, since a common first word is a town's name."""
    counts = Counter(text for name in split.values() for text in {word.text for word in name[1:]})
    least = max(_BRAND_NAMES, _BRAND_SHARE * len(split))
    return encoded([text for text, count in counts.items() if count >= least and text.isascii() and text.isalpha()])
