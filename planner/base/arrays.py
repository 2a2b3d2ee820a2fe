"""Ragged lists in flat arrays: list `i` holds the items from `first[i]` up to `first[i + 1]`.

Columns of texts and of lists, in plain arrays that can be mapped from disk.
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

# Fields of a named tuple that arrays hold as records.
Flag = Annotated[bool, "?"]
Int8 = Annotated[int, "i1"]
Int16 = Annotated[int, "i2"]
Int32 = Annotated[int, "i4"]
Int64 = Annotated[int, "i8"]
Float = Annotated[float, "f8"]


def offsets(lengths: Any) -> np.ndarray:
    """`first`, for lists of these lengths."""
    return np.concatenate([[0], np.asarray(lengths, np.int64).cumsum()])


def group_offsets(groups: np.ndarray, count: int) -> np.ndarray:
    """`first`, for items that will be sorted by their group."""
    return offsets(np.bincount(groups, minlength=count))


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The ranges of these starts and lengths, end to end."""
    first = offsets(lengths)
    return np.repeat(starts - first[:-1], lengths) + np.arange(first[-1])


def take(head: np.ndarray, tail: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """From two arrays, as if they lay end to end."""
    values, beyond = head.take(indices, mode="clip"), indices >= len(head)
    values[beyond] = tail[indices[beyond] - len(head)]
    return values


def records(dtype: np.dtype, **fields: Any) -> np.ndarray:
    """A structured array from its columns. The first gives the length; those left out are zero."""
    array = np.zeros(len(next(iter(fields.values()))), dtype)
    for name, values in fields.items():
        array[name] = values
    return array


def layout(**fields: str) -> np.dtype:
    return np.dtype(list(fields.items()), align=True)


def layout_of(record: type) -> np.dtype:
    """For arrays whose items are read as this named tuple."""
    return layout(**{name: hint.__metadata__[0] for name, hint in record.__annotations__.items()})


def read_only(array: np.ndarray) -> np.ndarray:
    """As a mapped timetable's arrays are. numba would compile a kernel again for a writable one."""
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
