"""A column of millions of rows, gathered block by block as codes into its distinct values."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_MERGED = 24  # blocks at a time. Each has values of its own, which add up


class Coded(NamedTuple):
    values: pa.Array
    codes: np.ndarray


class Column:
    def __init__(self) -> None:
        self._merged: list[Coded] = []
        self._blocks: list[Coded] = []

    def add(self, block: pa.DictionaryArray) -> None:
        if len(block):
            self._blocks.append(Coded(block.dictionary, block.indices.to_numpy().astype(_code_type(block.dictionary))))
        if len(self._blocks) == _MERGED:
            self._merged.append(_merge(self._blocks))

    def whole(self) -> Coded:
        """It leaves the column empty."""
        parts, self._merged, self._blocks = self._merged + self._blocks, [], []
        return _merge(parts) if parts else Coded(pa.array([], pa.string()), np.empty(0, np.int8))


def _merge(parts: list[Coded]) -> Coded:
    texts = pa.chunked_array([part.values for part in parts], pa.string())
    if pc.all(pc.equal(pc.binary_length(texts), 8)).as_py():  # times: as integers they hash several times faster
        numbers = pa.chunked_array([each.cast(pa.binary(8)).view(pa.int64()) for each in texts.chunks])
        encoded = numbers.dictionary_encode().chunks
        values = encoded[0].dictionary.view(pa.binary(8)).cast(pa.string())
    else:
        encoded = texts.dictionary_encode().chunks
        values = encoded[0].dictionary
    kind = _code_type(values)
    codes = [own.indices.to_numpy().astype(kind).take(part.codes) for part, own in zip(parts, encoded, strict=True)]
    parts.clear()
    return Coded(values, np.concatenate(codes))


def _code_type(values: pa.Array) -> np.dtype:
    """As narrow as pandas keeps them."""
    return np.min_scalar_type(-len(values) - 2)


@contextmanager
def plain_allocator() -> Iterator[None]:
    """Arrow's own keeps hundreds of megabytes that numpy, which does the rest of a load, cannot reuse."""
    before = pa.default_memory_pool()
    pa.set_memory_pool(pa.system_memory_pool())
    try:
        yield
    finally:
        pa.set_memory_pool(before)


def release_memory() -> None:
    """Hand back what is free in every thread's heap."""
    pa.system_memory_pool().release_unused()
