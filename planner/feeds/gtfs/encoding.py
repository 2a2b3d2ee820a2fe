"""Which encoding a table is in."""

import re

import chardet

from planner.base.errors import InputError

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
# The code pages of Windows. For Chinese, chardet knows them by their supersets.
_WINDOWS = ("cp874", "cp932", "cp949", "gb18030", "big5hkscs", *(f"cp{page}" for page in range(1250, 1259)))
_HEAD_BYTES = 4096


def encoding_of(sample: bytes, named: str | None = None) -> str:
    """The sample's form of Unicode; else the encoding that the user named; else the likeliest code page."""
    check_encoding(named)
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


def _evidence(sample: bytes) -> bytes:
    """The cells that go beyond ASCII. Among ids and numbers, a few names would not be noticed."""
    head = sample[:_HEAD_BYTES]
    if b"\0" in head.rstrip(b"\0"):  # UTF-16 or UTF-32, which cannot be split by bytes
        return head
    lines = b"\n".join(line for line in sample.splitlines() if not line.isascii())
    return b"\n".join(cell for cell in dict.fromkeys(re.split(b'[,;\t"\n]', lines)) if not cell.isascii())
