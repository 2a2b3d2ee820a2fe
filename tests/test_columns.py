"""The dictionary encoding of a feed's columns, beside Python's own dictionary."""

from random import Random

import numpy as np
import pyarrow as pa

from planner.feeds.gtfs.columns import Column, decoded
from planner.kernels import dictionary


def encoded(*blocks):
    column = Column()
    for block in blocks:
        column.add(pa.array(["padding", *block], pa.string())[1:])
    values, codes = column.finish()
    return values.to_pylist(), codes


def test_each_distinct_text_gets_one_code_in_the_order_of_coming():
    draw = Random(1)
    texts = ["".join(draw.choices("a\0ä", k=draw.randrange(20))) for _ in range(50_000)]
    values, codes = encoded(texts[:1], [], texts[1:100], texts[100:9000], texts[9000:], texts)
    assert values == list(dict.fromkeys(texts))
    assert decoded(np.array(values, object), codes).tolist() == texts * 2


def test_long_texts_with_the_same_hash_stay_apart():
    def mixed(word):
        product = int.from_bytes(word, "little") * dictionary._MULTIPLIER % 2**64
        return product ^ product >> 32

    first = b"12345678" + b"abcdefgh"
    ends = (
        (start, (mixed(first[:8]) ^ mixed(start) ^ int.from_bytes(first[8:], "little")).to_bytes(8, "little"))
        for start in (b"%-8d" % number for number in range(10**5))
    )
    second = next(start + end for start, end in ends if end.isascii())
    values, codes = encoded([first.decode(), second.decode(), first.decode()])
    assert (len(values), codes.tolist()) == (2, [0, 1, 0])


def test_a_column_with_no_rows_or_only_empty_ones():
    assert encoded()[0] == []
    assert encoded(["", ""])[0] == [""]
