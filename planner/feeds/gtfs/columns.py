"""Dictionary-encodes a column of millions of rows, block by block: each row becomes a code for a distinct value."""

from concurrent.futures import Executor, Future
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_BLOCKS_PER_MERGE = 24  # each block has its own dictionary, so unmerged blocks waste memory


class _Block(NamedTuple):
    values: pa.Array
    codes: np.ndarray | None  # None if there is a value for each row


class Column:
    """A column being read. Its codes stay in one array that is grown and recoded in place, as allocating is slow."""

    def __init__(self, executor: Executor) -> None:
        """`executor` merges blocks in the background, while the next blocks are parsed."""
        self._executor = executor
        self._merging: Future[None] | None = None
        self._blocks: list[_Block] = []  # the blocks not yet merged
        self._values: list[pa.Array] = []  # the distinct values of each group of merged blocks
        self._first = [0]  # the first row of each group, and then the number of rows
        self._codes = np.empty(0, np.int8)  # for each row, an index into its group's values

    def add(self, block: pa.Array) -> None:
        """Appends a block, which is either plain text or dictionary-encoded."""
        if not len(block):
            return
        if isinstance(block, pa.DictionaryArray):
            self._blocks.append(_Block(block.dictionary, block.indices.to_numpy().astype(_code_type(block.dictionary))))
        else:
            self._blocks.append(_Block(block, None))
        if len(self._blocks) == _BLOCKS_PER_MERGE:
            self._finish_merging()
            self._merging, self._blocks = self._executor.submit(self._merge, self._blocks), []

    def finish(self) -> tuple[pa.Array, np.ndarray]:
        """The distinct values, and each row's code. Call this only once, since it empties the column."""
        self._finish_merging()
        if self._blocks:
            self._merge(self._blocks)
        if not self._values:
            return pa.array([], pa.string()), self._codes
        values, recodings = _distinct(self._values)
        codes = self._codes.astype(_code_type(values), copy=False)
        for recoding, (first, end) in zip(recodings, pairwise(self._first), strict=True):
            codes[first:end] = recoding.take(codes[first:end])
        self._values, self._codes = [], np.empty(0, np.int8)
        return values, codes

    def _finish_merging(self) -> None:
        if self._merging:
            self._merging.result()

    def _merge(self, blocks: list[_Block]) -> None:
        values, recodings = _distinct([block.values for block in blocks])
        pairs = zip(blocks, recodings, strict=True)
        parts = [recoding if block.codes is None else recoding.take(block.codes) for block, recoding in pairs]
        first = len(self._codes)
        self._codes = self._codes.astype(np.promote_types(self._codes.dtype, _code_type(values)), copy=False)
        self._codes.resize(first + sum(map(len, parts)), refcheck=False)
        np.concatenate(parts, out=self._codes[first:])
        blocks.clear()
        self._values.append(values)
        self._first.append(len(self._codes))


def block_type(name: str) -> pa.DataType:
    """The type to parse a column as. Times stay plain text: few repeat within a block, so encoding gains nothing."""
    return pa.string() if name.endswith("_time") else pa.dictionary(pa.int32(), pa.string())


def _distinct(parts: list[pa.Array]) -> tuple[pa.Array, list[np.ndarray]]:
    """The distinct values of all the parts, and for each part the indices of its values among them."""
    texts = pa.chunked_array(parts, pa.string())
    if pc.all(pc.equal(pc.binary_length(texts), 8)).as_py():  # HH:MM:SS hashes several times faster as an int64
        numbers = pa.chunked_array([each.cast(pa.binary(8)).view(pa.int64()) for each in texts.chunks])
        encoded = numbers.dictionary_encode().chunks
        values = encoded[0].dictionary.view(pa.binary(8)).cast(pa.string())
    else:
        encoded = texts.dictionary_encode().chunks
        values = encoded[0].dictionary
    return values, [each.indices.to_numpy() for each in encoded]


def _code_type(values: pa.Array) -> np.dtype:
    """The integer type that pandas uses for the codes of this many categories."""
    return np.min_scalar_type(-len(values) - 2)
