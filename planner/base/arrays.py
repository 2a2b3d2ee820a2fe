"""Ragged lists in flat arrays: list `i` holds the items from `first[i]` up to `first[i + 1]`."""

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
