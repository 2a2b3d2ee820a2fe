"""Finding names by a part of them, or in spite of a typing error."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import reduce

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from planner.base.arrays import offsets

_SEPARATORS = re.compile(r"[\s!-&(-/:-@\[-`{-~\u2010-\u2015\u2026\u3001\u3002\u30fb]+")
_MOST_WORDS = 12


def words(name: str) -> list[str]:
    return _SEPARATORS.sub(" ", name.replace("'", "")).split()


def _typos_allowed(text: str) -> int:
    return (len(text) >= 4) + (len(text) >= 9)


class NameIndex:
    """Over folded names. A search gives their indices."""

    def __init__(self, names: list[str]) -> None:
        split = [words(name) for name in names]
        self._names, self._joined = names, ["".join(each) for each in split]
        pairs = sorted({(word, index) for index, each in enumerate(split) for word in each})
        self._words, self._owners = [word for word, _ in pairs], np.array([index for _, index in pairs], int)
        self._vocabulary = list(dict.fromkeys(self._words))
        self._text = "".join(f"\n{name}" for name in self._joined) + "\n"
        self._starts = offsets([len(name) + 1 for name in self._joined])

    def matches(self, text: str) -> Iterator[np.ndarray]:
        """Groups of equally good matches, the best first. A name may come again in a later group."""
        asked = words(text)[:_MOST_WORDS]
        if not asked:
            return
        joined = "".join(asked)
        yield self._containing(f"\n{joined}\n")
        yield reduce(np.intersect1d, (self._with_word(word, word) for word in asked))
        begun = [self._with_word(word, word + "\U0010ffff") for word in asked]
        close = self._close(joined, self._joined)
        one_off, two_off = (np.array([index for _, typos, index in close if typos == most], int) for most in (1, 2))
        yield np.union1d(reduce(np.intersect1d, begun), one_off)  # "kampi" may be Kampintori, or Kamppi
        if len(joined) >= 4 or not joined.isascii():  # compounds, and scripts without spaces
            yield self._containing(joined)
        yield two_off
        mended = (
            [starting, *(self._with_word(other, other) for other, *_ in self._close(word, self._vocabulary))]
            for word, starting in zip(asked, begun, strict=True)
        )
        yield reduce(np.intersect1d, (np.concatenate(each) for each in mended))

    def similar(self, text: str, count: int) -> list[int]:
        """Too far off to be matches, but worth suggesting."""
        return [
            index for *_, index in process.extract(text, self._names, scorer=fuzz.ratio, limit=count, score_cutoff=60)
        ]

    def _with_word(self, first: str, last: str) -> np.ndarray:
        return self._owners[bisect_left(self._words, first) : bisect_right(self._words, last)]

    def _containing(self, part: str) -> np.ndarray:
        pattern = re.escape(part[:-1]) + "(?=\n)" if part.endswith("\n") else re.escape(part)
        return self._starts.searchsorted([match.start() for match in re.finditer(pattern, self._text)], "right") - 1

    def _close(self, text: str, choices: list[str]) -> list[tuple[str, int, int]]:
        """A wrong digit is no typing error, but another street."""
        found = process.extract(text, choices, scorer=OSA.distance, score_cutoff=_typos_allowed(text), limit=None)
        return [each for each in found if re.findall(r"\d", each[0]) == re.findall(r"\d", text)]
