"""A file or URL that is read again and again, and whose content is handed on only when it has changed."""

import io
import threading
import time
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from planner.base import limits
from planner.base.errors import FeedError
from planner.feeds.urls import Url


class Reply(NamedTuple):
    content: bytes
    conditions: dict[str, str] | None  # None if the content has not changed


@dataclass
class PolledFile:
    """A poll has two steps, so that several files can download at once: `start_download`, then `new_content`."""

    place: Path | Url
    _file_stamp: tuple[int, int] | None = field(default=None, init=False)  # modification time and size, when last read
    _conditions: dict[str, str] = field(default_factory=dict, init=False, repr=False)

    def __str__(self) -> str:
        return self.place.name if isinstance(self.place, Path) else str(self.place)

    def start_download(self, deadline: float, max_bytes: int) -> Future[Reply] | None:
        """Download in a thread. The thread changes only its future, so it can be abandoned if it is too slow."""
        if isinstance(self.place, Path):
            return None
        from planner.feeds.fetch import fetch

        reply: Future[Reply] = Future()

        def download(url: Url, known: dict[str, str]) -> None:
            try:
                body = io.BytesIO()
                conditions = fetch(url, body, known, max_bytes, max(deadline - time.monotonic(), 0.001))
                reply.set_result(Reply(body.getvalue(), conditions))
            except Exception as error:  # raised again in the thread that waits
                reply.set_exception(error)

        threading.Thread(target=download, args=(self.place, self._conditions), daemon=True).start()
        return reply

    def new_content(self, download: Future[Reply] | None, deadline: float, max_bytes: int) -> bytes | None:
        """The content, or None if it has not changed."""
        return self._downloaded(download, deadline) if download else self._file_content(max_bytes)

    def forget(self) -> None:
        """Makes the next poll read the content even if it has not changed, as it must after a failure."""
        self._file_stamp, self._conditions = None, {}

    def _downloaded(self, download: Future[Reply], deadline: float) -> bytes | None:
        try:
            reply = download.result(timeout=deadline - time.monotonic())
        except TimeoutError:
            raise FeedError(f"Cannot download {self}: no answer in time.") from None
        if reply.conditions is None:
            return None
        self._conditions = reply.conditions
        return reply.content

    def _file_content(self, max_bytes: int) -> bytes | None:
        assert isinstance(self.place, Path)
        try:
            state = self.place.stat()
            limits.check(state.st_size, max_bytes, f"Bytes in {self}")
            known, self._file_stamp = self._file_stamp, (state.st_mtime_ns, state.st_size)
            return None if known == self._file_stamp else self.place.read_bytes()
        except OSError as error:
            raise FeedError(f"Cannot read {self}: {error.strerror}.") from None
