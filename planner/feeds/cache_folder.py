"""The cache folder: how its files are named, written atomically and pruned, and the small facts kept there."""

import atexit
import os
import re
import shutil
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Generic, TypeVar

import msgspec
import xxhash
from platformdirs import user_cache_path

HOUR, DAY, WEEK = 3600, 86_400, 7 * 86_400  # seconds
KEPT = 20  # the most files of one kind that the cache keeps
KEPT_DAYS = 60  # days after its last use for which a file is kept

# The cache may share a folder with a user's files. It knows its own by their names: a hash, then its check digits.
_OWN_FILE = re.compile(
    r"(?P<name>(?P<hash>[0-9a-f]{32})(?P<check>[0-9a-f]{8}))(-[0-9a-f]{32})?"
    r"\.(part|lock|(timetable|streets|walks|places|pmtiles|download|json)(\.[0-9a-f]{8}\.part)?)"
)

Fact = TypeVar("Fact")


def cache_folder() -> Path:
    return Path(os.path.expanduser(os.environ.get("PLANNER_CACHE") or user_cache_path("planner")))


def temporary_folder() -> str:
    """A new folder that is removed when this process ends, but not when a forked child ends."""
    folder, owner = tempfile.mkdtemp(prefix="planner-"), os.getpid()
    atexit.register(lambda: shutil.rmtree(folder, ignore_errors=True) if os.getpid() == owner else None)
    return folder


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` once the block ends without an error."""
    part = path.with_name(f"{path.name}.{uuid.uuid4().hex[:8]}.part")
    file = part.open("xb")
    try:
        with file:
            yield file
        part.replace(path)
    finally:
        part.unlink(missing_ok=True)


def own_name(identity: str) -> str:
    """The start of the names of all the cache's files about one thing, such as a URL."""
    digest = xxhash.xxh3_128_hexdigest(identity.encode(errors="backslashreplace"))
    return digest + _check_digits(digest)


def remove_own(path: Path) -> None:
    """Remove a file, but only if the cache wrote it."""
    with suppress(OSError):  # another process may have removed it, and Windows cannot remove a mapped file
        if _own_name_of(path):
            path.unlink()


def prune(folder: Path, suffix: str, spared: str) -> None:
    """Remove the least recently used files with this suffix to make room for one more, and any file long unused.

    A file counts as used when it, or the lock file of its `own_name`, was last touched.
    Files whose `own_name` is `spared` stay. Partial files, and those left over from a removed entry, last a day.
    """
    with suppress(OSError):  # another process may be pruning too
        names = {path: name for path in folder.iterdir() if (name := _own_name_of(path)) and name != spared}
        used = {path: path.stat().st_mtime for path in names}
        for path, name in names.items():
            if path.suffix == suffix:
                used[path] = max(used[path], used.get(folder / f"{name}.lock", 0))
        latest_first = sorted((path for path in used if path.suffix == suffix), key=used.__getitem__, reverse=True)
        kept_names = {names[path] for path in latest_first[: KEPT - 1]}
        surplus = latest_first[KEPT - 1 :]
        for path, last in used.items():
            days = KEPT_DAYS if path.suffix != ".part" and names[path] in kept_names else 1
            if path in surplus or last < time.time() - days * DAY:
                remove_own(path)


def _own_name_of(path: Path) -> str | None:
    """The `own_name` that starts the file's name, or None unless it is a regular file that the cache wrote."""
    match = _OWN_FILE.fullmatch(path.name)
    if match and match["check"] == _check_digits(match["hash"]) and path.is_file() and not path.is_symlink():
        return match["name"]
    return None


def _check_digits(digest: str) -> str:
    return xxhash.xxh32_hexdigest(f"planner {digest}".encode())


class Memo(Generic[Fact]):
    """A small fact about a `subject`, kept from one command to the next. A lost or damaged fact reads as None.

    The fact's class names its folder. The subject may hold an API key, since only its digest is written.
    """

    def __init__(self, kind: type[Fact], *subject: object) -> None:
        self._kind, self._path = kind, _folder(kind) / f"{own_name(ascii(subject))}.json"

    def read(self, within: float = float("inf")) -> Fact | None:
        """The fact, or None unless it was written in the last `within` seconds."""
        return _read(self._kind, self._path, within)

    def write(self, fact: Fact) -> None:
        with suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(self._path) as file:
                file.write(msgspec.json.encode([time.time(), fact]))
            for path in self._path.parent.iterdir():
                if path.stat().st_mtime < time.time() - KEPT_DAYS * DAY:
                    remove_own(path)

    def forget(self) -> None:
        remove_own(self._path)


def all_memos(kind: type[Fact]) -> list[Fact]:
    return [fact for path in sorted(_folder(kind).glob("*.json")) if (fact := _read(kind, path))]


def is_within(seconds: float, instant: float) -> bool:
    """Whether an instant is less than `seconds` ago. One far in the future is not: the clock must have been wrong."""
    return abs(time.time() - instant) < seconds


def _folder(kind: type) -> Path:
    return cache_folder() / "memos" / kind.__name__.strip("_").lower()


def _read(kind: type[Fact], path: Path, within: float = float("inf")) -> Fact | None:
    try:
        written, fields = msgspec.json.decode(path.read_bytes(), type=tuple[float, dict])
        fact = msgspec.convert(fields, kind)
    except (OSError, ValueError):
        return None
    with suppress(OSError):
        path.touch()  # a memo in use must not expire
    return fact if is_within(within, written) else None
