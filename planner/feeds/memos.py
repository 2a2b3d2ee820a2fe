"""Small facts that the cache keeps from one command to the next. One that is lost or damaged is found out again."""

import time
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from planner.feeds.folders import KEPT_DAYS, cache_folder, own_name, remove_own, replacing

HOUR, DAY, WEEK = 3600, 86_400, 7 * 86_400  # seconds

Fact = TypeVar("Fact")


class Memo(Generic[Fact]):
    """Each kind has a folder, named for its class. Only a digest of the `subject` is written, so it may hold a key."""

    def __init__(self, kind: type[Fact], *subject: object) -> None:
        self._kind, self._path = kind, _folder(kind) / f"{own_name(ascii(subject))}.json"

    def read(self, within: float = float("inf")) -> Fact | None:
        """None unless it was written within so many seconds."""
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
    """Whether it is less than this long ago. One far in the future is not, since the clock must have been wrong."""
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
        path.touch()  # it is in use
    return fact if is_within(within, written) else None
