"""Helpers for data in flat numpy arrays, which can be memory-mapped from disk: records, texts and ragged lists.

Ragged lists use CSR offsets, always named `first`: list `i` holds the items from `first[i]` up to `first[i + 1]`.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

import numpy as np

Record = Any  # one element of a structured array

NONE = -1  # stands for a missing index
NEVER = 2**30  # stands for an infinite time or cost. Two of these added overflow 32 bits

# Field types for a named tuple that is stored in a structured array. `layout_of` reads the dtypes from them.
Flag = Annotated[bool, "?"]
Int8 = Annotated[int, "i1"]
Int16 = Annotated[int, "i2"]
Int32 = Annotated[int, "i4"]
Int64 = Annotated[int, "i8"]
Float = Annotated[float, "f8"]


def offsets(lengths: Any) -> np.ndarray:
    """The CSR offsets of lists with these lengths: [2, 3] gives [0, 2, 5]."""
    return np.concatenate([[0], np.asarray(lengths, np.int64).cumsum()])


def group_offsets(groups: np.ndarray, count: int) -> np.ndarray:
    """The CSR offsets that items will have once sorted by group. `groups` has each item's group, below `count`."""
    return offsets(np.bincount(groups, minlength=count))


def stable_order(keys: np.ndarray) -> np.ndarray:
    """A stable argsort of integers that are not negative.

    numpy sorts numbers several times as fast as it finds their order, so each key is sorted with its index behind it.
    """
    index_bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + index_bits > 63:
        return np.argsort(keys, kind="stable")
    packed = keys.astype(np.int64)
    packed <<= index_bits
    packed |= np.arange(len(keys))
    packed.sort()
    packed &= (1 << index_bits) - 1
    return packed


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Consecutive ranges, concatenated: starts [5, 0] and lengths [2, 3] give [5, 6, 0, 1, 2]."""
    first = offsets(lengths)
    return np.repeat(starts - first[:-1], lengths) + np.arange(first[-1])


def spread(first: np.ndarray, end: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The index of each number's range, and the numbers: [5, 0] up to [7, 1] gives [0, 0, 1] and [5, 6, 0]."""
    return np.repeat(np.arange(len(first)), end - first), ranges(first, end - first)


def take(head: np.ndarray, tail: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """Indexes `head` and `tail` as if they were concatenated, without copying them."""
    values, beyond = head.take(indices, mode="clip"), indices >= len(head)
    values[beyond] = tail[indices[beyond] - len(head)]
    return values


def records(dtype: np.dtype, **fields: Any) -> np.ndarray:
    """A structured array from its columns. The first column gives the length, and omitted fields are zero."""
    array = np.zeros(len(next(iter(fields.values()))), dtype)
    for name, values in fields.items():
        array[name] = values
    return array


def concatenated(parts: Iterable[np.ndarray], dtype: np.dtype) -> np.ndarray:
    """Joining the bytes is far quicker than `np.concatenate` is for records."""
    return np.frombuffer(bytearray().join(part.data for part in parts), dtype)


def layout(**fields: str | np.dtype) -> np.dtype:
    return np.dtype(list(fields.items()), align=True)


def layout_of(record: type) -> np.dtype:
    """The dtype of a structured array whose items have the fields of this named tuple."""
    return layout(**{name: hint.__metadata__[0] for name, hint in record.__annotations__.items()})


def read_only(array: np.ndarray) -> np.ndarray:
    """Makes the array read-only, like a mapped timetable's. A writable array would make numba compile again."""
    array.flags.writeable = False
    return array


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
        """The arrays as memoryviews, which are several times quicker to index."""
        return self.data.data, self.first.data

    def extended(self, texts: Iterable[str]) -> "Texts":
        more = Texts.of(text.replace("\0", " ") for text in texts)
        return Texts(np.append(self.data, more.data), np.append(self.first, more.first[1:] + len(self.data)))

    def all(self) -> list[str]:
        return str(self.data.data, "utf-8").split("\0")[:-1]

    def find(self, text: str) -> list[int]:
        """The indices whose text equals `text`."""
        if "\0" in text:
            return []
        found = re.finditer(b"%b\0" % re.escape(text.encode(errors="surrogatepass")), self.data.data)
        starts = np.array([match.start() for match in found], int)
        indices = self.first.searchsorted(starts)
        return indices[self.first[indices] == starts].tolist()  # drop matches that are only a text's suffix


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

    def of_each(self, indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The items of several lists: for each item, the position of its list in `indices`, and then the items."""
        row, position = spread(self.first[indices], self.first[indices + 1])
        return row, self.items[position]

    def joined(self, indices: np.ndarray) -> np.ndarray:
        """The items of several lists, one list after another."""
        if len(indices) == 1:
            return self[indices.item(0)]
        starts = self.first[indices]
        return self.items[ranges(starts, self.first[indices + 1] - starts)]

    def owners(self) -> np.ndarray:
        """For each item, the index of the list that holds it."""
        return np.repeat(np.arange(len(self)), np.diff(self.first))
