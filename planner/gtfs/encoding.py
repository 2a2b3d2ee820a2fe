"""Which encoding a table is in."""

import chardet


def encoding_of(sample: bytes) -> str:
    guess = chardet.detect(sample, max_bytes=len(sample) + 1, exclude_encodings=["utf-7", "hz"])
    return (guess["encoding"] or "ascii").replace("ascii", "utf-8")  # the rest of a file may go beyond ASCII
