"""Prepares a file's bytes for the CSV parser: detects their encoding, and wraps them in streams it can read."""

import codecs
import io
import re
from collections.abc import Callable, Iterator
from typing import IO

from planner.base.errors import InputError

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
# The code pages of Windows. For Chinese, chardet knows them by their supersets.
_WINDOWS = ("cp874", "cp932", "cp949", "gb18030", "big5hkscs", *(f"cp{page}" for page in range(1250, 1259)))
_HEAD_BYTES = 4096


def encoding_of(sample: bytes, named: str | None = None) -> str:
    """The sample's form of Unicode; else the encoding that the user named; else the likeliest code page."""
    check_encoding(named)
    if b"\0" not in sample[:_HEAD_BYTES] and _is_utf8(sample):
        return "utf-8-sig" if sample.startswith(codecs.BOM_UTF8) else "utf-8"
    import chardet  # it is slow to load, and few files need it

    guess = chardet.detect(_evidence(sample), include_encodings=_UNICODE + _WINDOWS, compat_names=False)
    encoding = guess["encoding"] or "utf-8"
    return encoding if is_unicode(encoding) else named or encoding


def is_unicode(encoding: str) -> bool:
    return encoding in _UNICODE


def check_encoding(named: str | None) -> None:
    try:
        "a".encode(named or "utf-8")
    except (LookupError, ValueError):
        raise InputError(f"There is no text encoding named {named!r}. Give one such as cp1252 or shift_jis.") from None


def _is_utf8(sample: bytes) -> bool:
    try:
        return sample.isascii() or bool(sample.decode())
    except UnicodeDecodeError:
        return False


def _evidence(sample: bytes) -> bytes:
    """The non-ASCII cells, to detect the encoding from. Among ids and numbers, chardet would miss a few names."""
    head = sample[:_HEAD_BYTES]
    if b"\0" in head.rstrip(b"\0"):  # UTF-16 or UTF-32, which cannot be split by bytes
        return head
    lines = b"\n".join(line for line in sample.splitlines() if not line.isascii())
    return b"\n".join(cell for cell in dict.fromkeys(re.split(b'[,;\t"\n]', lines)) if not cell.isascii())


class SuspectQuotes(Exception):
    """The file has quotes that would make the parser garble a value, or swallow rows into it."""


class CheckedStream(io.RawIOBase):
    """A stream that reports its progress, and raises SuspectQuotes at lines that fail `are_sound`."""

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


class TextsStream(io.RawIOBase):
    """A stream of UTF-8, made from texts joined end to end."""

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
