"""Columns of texts and of lists, in plain arrays that can be mapped from disk."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from planner.base.arrays import group_offsets


@dataclass(frozen=True)
class Texts:
    """A column of text, decoded only where it is read."""

    data: np.ndarray  # UTF-8, with a zero after each text
    first: np.ndarray

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Texts":
        data = np.frombuffer("\0".join([*texts, ""]).encode(), np.uint8)
        return cls(data, np.concatenate([[0], np.flatnonzero(data == 0) + 1]))

    def __len__(self) -> int:
        return len(self.first) - 1

    def __getitem__(self, index: int) -> str:
        data, first = self._views
        return str(data[first[index] : first[index + 1] - 1], "utf-8")

    @cached_property
    def _views(self) -> tuple[memoryview, memoryview]:
        """They are several times quicker to index than arrays."""
        return self.data.data, self.first.data

    def extended(self, texts: Iterable[str]) -> "Texts":
        more = Texts.of(text.replace("\0", " ") for text in texts)
        return Texts(np.append(self.data, more.data), np.append(self.first, more.first[1:] + len(self.data)))

    def all(self) -> list[str]:
        return str(self.data.data, "utf-8").split("\0")[:-1]

    def find(self, text: str) -> list[int]:
        """The indices that hold it."""
        if "\0" in text:
            return []
        found = re.finditer(b"%b\0" % re.escape(text.encode(errors="surrogatepass")), self.data.data)
        starts = np.array([match.start() for match in found], int)
        indices = self.first.searchsorted(starts)
        return indices[self.first[indices] == starts].tolist()  # the others are only the end of a longer text


@dataclass(frozen=True)
class Lists:
    """A list of items for each index."""

    items: np.ndarray
    first: np.ndarray

    @classmethod
    def of(cls, owners: np.ndarray, items: np.ndarray, count: int) -> "Lists":
        return cls(items[np.argsort(owners, kind="stable")], group_offsets(owners, count))

    def __len__(self) -> int:
        return len(self.first) - 1

    def __getitem__(self, index: int) -> np.ndarray:
        return self.items[self.first.item(index) : self.first.item(index + 1)]

    def owners(self) -> np.ndarray:
        """For each item, the index whose list it is in."""
        return np.repeat(np.arange(len(self)), np.diff(self.first))
