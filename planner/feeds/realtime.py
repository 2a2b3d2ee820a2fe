"""GTFS-Realtime messages, from a file or a URL."""

import time
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from planner.base import limits
from planner.base.errors import FeedError, PlannerError
from planner.feeds.polled_file import PolledFile, Reply

STALE = 300  # seconds after which polled data is dropped. Data dated further ahead than this is dropped too
PATIENCE = 10  # seconds for a poll of all sources


@dataclass
class LiveSource(PolledFile):
    """A file or URL of live data, with the last good message that was read from it."""

    feed: str | None = None  # the feed whose ids it uses, if the user named one
    implied: bool = False  # whether it came with the feed, as HSL's does, without being asked for
    message: Any = field(default=None, repr=False)
    error: str | None = None
    _read_at: float = 0

    @property
    def as_of(self) -> float:
        return self.message.header.timestamp or self._read_at

    @property
    def confirmed(self) -> float:
        """When the message was last known to hold. A server may still serve a message written days ago."""
        return self.as_of if isinstance(self.place, Path) else max(self.as_of, self._read_at)

    @property
    def expires(self) -> float | None:
        """When the message goes stale, or None for a file, which is a recording and never does.

        Trip updates and vehicles age from the message's timestamp. Alerts seldom change, so they hold while served.
        """
        if isinstance(self.place, Path):
            return None
        timed = any(entity.HasField("trip_update") or entity.HasField("vehicle") for entity in self.message.entity)
        return (min(self.as_of, self._read_at) if timed else self._read_at) + STALE

    def is_fresh(self, now: float) -> bool:
        expires = self.expires
        return expires is None or self.as_of - STALE <= now <= expires

    def _update(self, download: Future[Reply] | None, deadline: float) -> None:
        try:
            content = self.new_content(download, deadline, limits.REALTIME_BYTES)
            if content is not None:
                self.message = _decode(content, str(self))
            self._read_at, self.error = time.time(), None
        except PlannerError as error:
            self.error = str(error)
            self.forget()


def poll_sources(sources: Sequence[LiveSource]) -> None:
    """Read all the sources in parallel, so that a slow source takes no time from the others."""
    deadline = time.monotonic() + PATIENCE
    downloads = [source.start_download(deadline, limits.REALTIME_BYTES) for source in sources]
    for source, download in zip(sources, downloads, strict=True):
        source._update(download, deadline)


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


def decoded(value: str | bytes) -> str:
    """A string field as text. protobuf gives bytes if the field is not valid UTF-8."""
    return value.decode(errors="replace") if isinstance(value, bytes) else value
