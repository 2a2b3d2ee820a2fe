"""Dictionary encoding of a feed's columns: gives each distinct text a code, with a hash table that probes linearly.

Texts are laid out as in Arrow, end to end in one array of bytes. They are read eight bytes at a time, as *words*.
Positions are cast to unsigned numbers, which spares numba's check for a negative index.
"""

from typing import Any, NamedTuple

import numpy as np

from planner.base.arrays import layout
from planner.kernels.jit import inlined, kernel, prefetch

WORD = 8  # bytes
SLOT = layout(key="i8", length="i4", entry="i4")  # `entry` is the text's code plus 1, or 0 in a free slot
_AHEAD = 16  # a slot is prefetched this many rows before it is needed
_MULTIPLIER = -0x61C8864680B583EB  # of Fibonacci hashing: 2**64 divided by the golden ratio, as a signed number


class PackedTexts(NamedTuple):
    first: np.ndarray  # CSR offsets of the texts, in bytes
    words: np.ndarray  # little-endian and overlapping: `words[i]` is the word that starts at byte i


@kernel
def encode_texts(texts: PackedTexts, known: PackedTexts, count: int, slots: np.ndarray, codes: np.ndarray) -> int:
    """Fill `codes` with the code of each text, and return how many texts are known then.

    `known` holds `count` texts so far, and each new text is added to it. It must have room for all of `texts`, and so
    must the hash table `slots`, whose length is a power of two.
    """
    keys = codes  # each row's key waits in the place of its code
    for row in range(len(codes)):
        keys[row] = _key(texts.words, texts.first[row], texts.first[row + 1] - texts.first[row])
    for row in range(len(codes)):
        if row + _AHEAD < len(codes):
            prefetch(slots, _home(keys[row + _AHEAD]) & len(slots) - 1)
        start, length, key = texts.first[row], texts.first[row + 1] - texts.first[row], keys[row]
        position = _home(key)
        while True:
            slot = slots[np.uint64(position & len(slots) - 1)]
            if not slot.entry:
                for offset in range(0, length, WORD):
                    known.words[known.first[count] + offset] = texts.words[start + offset]
                known.first[count + 1] = known.first[count] + length
                count += 1
                slot.key, slot.length, slot.entry = key, length, count
                break
            is_alike = slot.key == key and slot.length == length
            if is_alike and (length <= WORD or _are_equal(texts, row, known, slot.entry - 1, length)):
                break
            position += 1
        codes[row] = slot.entry - 1
    return count


@kernel
def move_slots(old: np.ndarray, new: np.ndarray) -> None:
    """Enter the texts of a hash table in a larger, empty one."""
    for slot in old:
        if slot.entry:
            position = _home(slot.key)
            while new[position & len(new) - 1].entry:
                position += 1
            new[position & len(new) - 1] = slot


@inlined
def _home(key: int) -> int:
    """The position at which the search for a key starts, before it is cut to the table's length."""
    return _mixed(_mixed(key))


@inlined
def _key(words: np.ndarray, start: int, length: int) -> int:
    """A hash of a text. A text of one word at most is its own key, so that equal keys mean equal texts."""
    if length < WORD:
        return words[np.uint64(start)] & (1 << 8 * length) - 1
    key = 0
    while length > WORD:
        key = _mixed(key ^ words[np.uint64(start)])
        start, length = start + WORD, length - WORD
    return key ^ words[np.uint64(start + length - WORD)]


@inlined
def _mixed(key: Any) -> int:
    product = key * _MULTIPLIER
    return product ^ np.int64(np.uint64(product) >> np.uint64(32))


@inlined
def _are_equal(texts: PackedTexts, index: int, others: PackedTexts, other_index: int, length: int) -> bool:
    """Whether two texts are equal, if both have this length of over one word."""
    start, other_start = texts.first[index], others.first[other_index]
    while length > WORD:
        length -= WORD
        if texts.words[np.uint64(start + length)] != others.words[np.uint64(other_start + length)]:
            return False
    return texts.words[start] == others.words[other_start]
