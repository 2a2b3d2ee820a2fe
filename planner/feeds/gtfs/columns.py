"""Dictionary-encodes a column of millions of rows, block by block: each row becomes a code for a distinct value."""

import numpy as np
import pandas as pd
import pyarrow as pa

from planner.kernels.dictionary import SLOT, WORD, PackedTexts, encode_texts, move_slots

_SLOTS_PER_VALUE = 1.5  # at least, in the hash table
_SLICE = 1 << 16  # rows
_SPARE = 2 * WORD  # bytes after the last text, since the kernel reads and writes whole words


class Column:
    """A column being read."""

    def __init__(self) -> None:
        self._count = 0  # of distinct values
        self._first = np.zeros(1, np.int64)  # CSR offsets of the distinct values in `_bytes`
        self._bytes = np.zeros(_SPARE, np.uint8)
        self._slots = np.zeros(1, SLOT)
        self._codes = [np.empty(0, np.int8)]  # for each block, the index of each row's value

    def add(self, block: pa.StringArray) -> None:
        texts, codes = _packed(block), np.empty(len(block), np.int64)
        self._make_room(len(block), int(texts.first[-1]))
        known = PackedTexts(self._first, _words(self._bytes))
        self._count = encode_texts(texts, known, self._count, self._slots, codes)
        self._codes.append(codes.astype(_code_type(self._count)))

    def finish(self) -> tuple[pa.LargeStringArray, np.ndarray]:
        """The distinct values, in the order in which they came, and each row's code."""
        first = self._first[: self._count + 1].copy()
        data = self._bytes[: first[-1]].copy()
        values = pa.LargeStringArray.from_buffers(self._count, pa.py_buffer(first), pa.py_buffer(data))
        return values, np.concatenate(self._codes)

    def _make_room(self, values: int, size: int) -> None:
        """Makes room for so many new values, which have `size` bytes in all."""
        most_values = self._count + values
        self._first = _grown(self._first, most_values + 1)
        self._bytes = _grown(self._bytes, int(self._first[self._count]) + size + _SPARE)
        if len(self._slots) < _SLOTS_PER_VALUE * most_values:
            old = self._slots
            self._slots = np.zeros(1 << int(_SLOTS_PER_VALUE * most_values).bit_length(), SLOT)
            move_slots(old, self._slots)


def categorical(codes: np.ndarray, values: pa.Array) -> pd.Categorical:
    """A column for pandas. The `values` must be distinct."""
    categories = pd.Index(values.to_pandas(), dtype="str")
    # pandas would make a Python object of each value to check that they are distinct, unless it has noted that already.
    categories._cache["is_unique"] = True
    return pd.Categorical.from_codes(codes, categories, validate=False)


def decoded(values: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """`values[codes]`. numpy first widens the codes, which is far quicker in slices that fit the processor's cache."""
    if len(values) == 1:
        return np.full(len(codes), values[0])
    rows = np.empty(len(codes), values.dtype)
    for start in range(0, len(codes), _SLICE):
        values.take(codes[start : start + _SLICE], out=rows[start : start + _SLICE], mode="clip")
    return rows


def _grown(array: np.ndarray, length: int) -> np.ndarray:
    """The array if it has this length, or else a copy with room to spare."""
    if len(array) >= length:
        return array
    longer = np.empty(2 * length, array.dtype)
    longer[: len(array)] = array
    return longer


def _packed(block: pa.StringArray) -> PackedTexts:
    """A copy of the block's texts, with spare bytes at the end."""
    _, offsets, data = block.buffers()
    first = np.frombuffer(offsets, np.int32, len(block) + 1, 4 * block.offset).astype(np.int64)
    padded = np.empty(first[-1] + _SPARE, np.uint8)
    padded[:-_SPARE] = np.frombuffer(data, np.uint8, first[-1])
    return PackedTexts(first, _words(padded))


def _words(data: np.ndarray) -> np.ndarray:
    return np.ndarray(len(data) - WORD + 1, "<i8", data, strides=(1,))


def _code_type(count: int) -> np.dtype:
    """The integer type that pandas uses for the codes of this many categories."""
    return np.min_scalar_type(-count - 2)
