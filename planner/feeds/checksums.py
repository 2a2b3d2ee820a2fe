"""Remembers the checksums of large files, so that a command need not read a file that has not changed.

A remembered checksum is used only while all of these hold:

- Each file has the same stamp (see `file_stamp`). Every write changes a file's ctime, and no program can set it back.
- Each file has the same last bytes. Those of a zip hold a checksum of each member, so they show a change by themselves.
- The machine has not restarted. A power cut may lose a file's content and yet keep its stamp.
- The checksum is under a day old. A failing disk may change a file's content and nothing else.
"""

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import xxhash

from planner.feeds.cache_folder import DAY, Memo

LARGE = 8 << 20  # bytes. Less than this is hashed in about a millisecond, so it is hashed every time
SETTLED = 2.0  # seconds. A file system's clock may tick this seldom, so a second write so soon may keep the stamp
_TAIL = 1 << 16  # bytes
_CLOCK_DRIFT = 2.0  # seconds by which two reckonings of one start of the machine may differ


@dataclass
class _Checksum:
    value: str
    stamps: list[str]
    machine_start: float


def file_stamp(path: Path) -> str:
    """A file's version, from its inode, size and times."""
    state = path.stat()
    return f"{state.st_ino} {state.st_size} {state.st_mtime_ns} {state.st_ctime_ns}"


def remembered(paths: Sequence[Path], checksum: Callable[[], str], *subject: object) -> str:
    """The result of `checksum()`, which must depend only on these files and on `subject`."""
    states = [path.stat() for path in paths]
    is_large = sum(state.st_size for state in states) >= LARGE
    is_settled = all(time.time() - state.st_ctime > SETTLED for state in states)
    if not (is_large and is_settled and os.name == "posix"):  # on Windows, ctime is the time of a file's creation
        return checksum()
    memo, stamps = Memo(_Checksum, *map(os.path.abspath, paths), *subject), _stamps(paths)
    machine_start = time.time() - time.monotonic()
    known = memo.read(within=DAY)
    if known and known.stamps == stamps and abs(known.machine_start - machine_start) < _CLOCK_DRIFT:
        return known.value
    value = checksum()
    if _stamps(paths) == stamps:
        memo.write(_Checksum(value, stamps, machine_start))
    return value


def _stamps(paths: Sequence[Path]) -> list[str]:
    stamps = []
    for path in paths:
        with path.open("rb") as file:  # opening a file also makes a network file system ask for its newest stamp
            file.seek(max(path.stat().st_size - _TAIL, 0))
            stamps.append(f"{file_stamp(path)} {xxhash.xxh3_64_hexdigest(file.read(_TAIL))}")
    return stamps
