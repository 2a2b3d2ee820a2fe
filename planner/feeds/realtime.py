"""GTFS-Realtime messages, from a file or a URL."""

import io
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from planner.base import limits
from planner.base.errors import FeedError, PlannerError
from planner.feeds.urls import Url

STALE = 300  # seconds after which polled data is dropped. Data dated further ahead than this is dropped too
PATIENCE = 10  # seconds for a poll of all sources


class _Reply(NamedTuple):
    content: bytes
    conditions: dict[str, str] | None  # None if the content has not changed


@dataclass
class LiveSource:
    """A file or URL of live data, with the last good message that was read from it."""

    place: Path | Url
    feed: str | None = None  # the feed whose ids it uses, if the user named one
    implied: bool = False  # whether it came with the feed, as HSL's does, without being asked for
    message: Any = field(default=None, repr=False)
    error: str | None = None
    _file_stamp: tuple[int, int] | None = None  # a file's modification time and size when it was last read
    _read_at: float = 0
    _conditions: dict[str, str] = field(default_factory=dict, repr=False)

    def __str__(self) -> str:
        return self.place.name if isinstance(self.place, Path) else str(self.place)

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

    def _start_download(self) -> Future[_Reply] | None:
        """Download in a thread. The thread changes only its future, so it can be abandoned if it is too slow."""
        if isinstance(self.place, Path):
            return None
        from planner.feeds.fetch import fetch

        reply: Future[_Reply] = Future()

        def download(url: Url, known: dict[str, str]) -> None:
            try:
                body = io.BytesIO()
                conditions = fetch(url, body, known, limits.REALTIME_BYTES, PATIENCE)
                reply.set_result(_Reply(body.getvalue(), conditions))
            except Exception as error:  # raised again in the thread that waits
                reply.set_exception(error)

        threading.Thread(target=download, args=(self.place, self._conditions), daemon=True).start()
        return reply

    def _update(self, download: Future[_Reply] | None, deadline: float) -> None:
        try:
            content = self._downloaded(download, deadline) if download else self._file_content()
            if content is not None:
                self.message = _decode(content, str(self))
            self._read_at, self.error = time.time(), None
        except PlannerError as error:
            self.error, self._file_stamp, self._conditions = str(error), None, {}

    def _downloaded(self, download: Future[_Reply], deadline: float) -> bytes | None:
        """The downloaded content, or None if it has not changed."""
        try:
            reply = download.result(timeout=deadline - time.monotonic())
        except TimeoutError:
            raise FeedError(f"Cannot download {self}: no answer in time.") from None
        if reply.conditions is None:
            return None
        self._conditions = reply.conditions
        return reply.content

    def _file_content(self) -> bytes | None:
        """The file's content, or None if it has not changed."""
        assert isinstance(self.place, Path)
        try:
            state = self.place.stat()
            limits.check(state.st_size, limits.REALTIME_BYTES, f"Bytes in {self}")
            known, self._file_stamp = self._file_stamp, (state.st_mtime_ns, state.st_size)
            return None if known == self._file_stamp else self.place.read_bytes()
        except OSError as error:
            raise FeedError(f"Cannot read {self}: {error.strerror}.") from None


def poll_sources(sources: Sequence[LiveSource]) -> None:
    """Read all the sources in parallel, so that a slow source takes no time from the others."""
    deadline = time.monotonic() + PATIENCE
    downloads = [source._start_download() for source in sources]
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
