"""A file's bytes on their way to the parser."""

import io
from collections.abc import Callable, Iterator
from typing import IO


class SuspectQuotes(Exception):
    """The parser would garble a value, or let it swallow rows."""


class Watched(io.RawIOBase):
    """A stream that reports the bytes read from it, and has its lines' quotes checked."""

    def __init__(self, stream: IO[bytes], advance: Callable[[float], None], are_sound: Callable[[bytes], bool]) -> None:
        self._stream, self._advance, self._are_sound = stream, advance, are_sound
        self._unfinished = b""  # the line in which the last block ended

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        block = self._stream.read(size)
        self._advance(len(block))
        end = (block.rfind(b"\n") + 1) or (block.rfind(b"\r") + 1)
        before, self._unfinished = self._unfinished, block[end:]
        if block and not end:
            self._unfinished = before + block
        elif (b'"' in before or b'"' in block) and not self._are_sound(before + block[:end]):
            raise SuspectQuotes
        return block


class Written(io.RawIOBase):
    """Texts, end to end, as a stream of UTF-8."""

    def __init__(self, texts: Iterator[str]) -> None:
        self._texts, self._waiting = texts, bytearray()

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        while len(self._waiting) < size and (text := next(self._texts, None)) is not None:
            self._waiting += text.encode()
        block = bytes(self._waiting[:size])
        del self._waiting[:size]
        return block
