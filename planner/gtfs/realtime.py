"""GTFS-Realtime messages, from a file or a URL."""

import io
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from planner.errors import FeedError, PlannerError
from planner.gtfs import limits

if TYPE_CHECKING:
    from planner.gtfs.download import Address

STALE = 300  # seconds after which polled data is dropped
_PATIENCE = 10  # seconds for a poll


@dataclass
class LiveSource:
    """Keeps the last good message."""

    place: "Path | Address"
    feed: str | None = None  # whose ids it uses, where that was said
    implied: bool = False  # by the feed, and not asked for
    message: Any = None
    error: str | None = None
    _mark: Any = None  # that the content had when it was last read
    _read: float = 0
    _conditions: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        return self.place.name if isinstance(self.place, Path) else str(self.place)

    @property
    def as_of(self) -> float:
        return self.message.header.timestamp or self._read

    @property
    def expires(self) -> float | None:
        """A file is a capture, and holds as of its own time. Alerts change seldom, and hold while served."""
        if isinstance(self.place, Path):
            return None
        timed = any(entity.HasField("trip_update") for entity in self.message.entity)
        return (min(self.as_of, self._read) if timed else self._read) + STALE

    def poll(self) -> None:
        try:
            if (content := self._content()) is not None:
                self.message = _decode(content, str(self))
            self._read, self.error = time.time(), None
        except PlannerError as error:
            self.error, self._mark, self._conditions = str(error), None, {}

    def _content(self) -> bytes | None:
        """None if it is as before."""
        if not isinstance(self.place, Path):
            from planner.gtfs.download import fetch

            body = io.BytesIO()
            conditions = fetch(self.place, body, self._conditions, limits.REALTIME_BYTES, patience=_PATIENCE)
            self._conditions = self._conditions if conditions is None else conditions
            return None if conditions is None else body.getvalue()
        try:
            state = self.place.stat()
            limits.check(state.st_size, limits.REALTIME_BYTES, f"Bytes in {self}")
            known, self._mark = self._mark, (state.st_mtime_ns, state.st_size)
            return None if known == self._mark else self.place.read_bytes()
        except OSError as error:
            raise FeedError(f"Cannot read {self}: {error.strerror}.") from None


def _decode(content: bytes, label: str) -> Any:
    from google.protobuf.message import DecodeError
    from google.transit.gtfs_realtime_pb2 import FeedMessage

    try:
        message = FeedMessage.FromString(content)
    except DecodeError:
        message = FeedMessage()
    if not message.header.gtfs_realtime_version or message.header.timestamp > 10**11:
        raise FeedError(f"{label} is not a GTFS-Realtime message.")
    if message.header.incrementality == message.header.DIFFERENTIAL:
        raise FeedError(f"{label} is a differential feed, whose meaning GTFS-Realtime leaves undefined.")
    return message


def as_text(value: str | bytes) -> str:
    """protobuf gives bytes for a string that is not UTF-8."""
    return value.decode(errors="replace") if isinstance(value, bytes) else value
