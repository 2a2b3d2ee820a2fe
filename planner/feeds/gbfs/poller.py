"""Keeps a system up to date from its folder or its gbfs.json, reading each file again when its ttl has run out."""

import math
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

from msgspec.structs import replace

from planner.base import limits
from planner.base.errors import FeedError, PlannerError
from planner.feeds.gbfs.reader import read_system
from planner.feeds.gbfs.schema import NEWER_NAMES, STATUS_FILES, File, Link, Name, converted, parse_file
from planner.feeds.gbfs.system import System
from planner.feeds.polled_file import PolledFile, Reply
from planner.feeds.sources import SharedSource
from planner.feeds.urls import NotFound, Url, linked_url

PATIENCE = 5  # seconds for a poll, which a rider may be waiting for
SHORTEST_TTL = 10  # seconds. Many feeds state 0
LONGEST_STATUS_TTL = 300  # seconds, for the counts and the vehicles
LONGEST_TTL = 3600  # seconds, for the other files
RETRY_SECONDS = 30  # after a failure
_DATA_FILES: list[Name] = [name for name in get_args(Name) if name != "gbfs"]
_DISPENSABLE: tuple[Name, ...] = ("system_information", "system_pricing_plans")  # a ride can be planned without them


@dataclass
class _GbfsFile(PolledFile):
    """One of a system's files, with the last good content that was read from it."""

    name: Name
    parsed: File | None = field(default=None, repr=False)
    error: str | None = None
    due: float = -math.inf  # on the monotonic clock

    def update(self, download: Future[Reply] | None, deadline: float, label: str) -> None:
        try:
            content = self.new_content(download, deadline, limits.GBFS_BYTES)
            if content is not None:
                self.parsed = parse_file(self.name, content, label)
            self.error, self.due = None, time.monotonic() + self._ttl()
        except PlannerError as error:
            self.forget()
            # GBFS lets gbfs.json list an optional file that is not there. A file that was there before is a loss.
            is_absent = isinstance(error, NotFound) and self.name != "gbfs" and not self.parsed
            self.error, self.due = None if is_absent else str(error), time.monotonic() + RETRY_SECONDS

    def _ttl(self) -> float:
        longest = LONGEST_STATUS_TTL if self.name in STATUS_FILES else LONGEST_TTL
        return min(max(SHORTEST_TTL, self.parsed.ttl if self.parsed else 0), longest)


class SystemPoller:
    """Polls one system. It is safe to share between threads."""

    def __init__(self, source: SharedSource) -> None:
        self.source = source
        self.system = System(name=str(source), error=f"{source} has not been read yet.")
        self._discovery = _GbfsFile(source.place, "gbfs")
        self._files: dict[Name, _GbfsFile] = {}
        self._due = -math.inf  # on the monotonic clock
        self._lock = threading.Lock()

    def is_due(self) -> bool:
        return time.monotonic() >= self._due

    def poll(self, patience: float) -> None:
        """Brings `system` up to date, if that is due. It stays the same object unless its data has changed.

        While one thread polls, the others use the previous system. They wait only for the very first poll.
        """
        if not self._lock.acquire(blocking=self._due == -math.inf):
            return
        try:
            if not self.is_due():
                return
            if (system := self._polled(time.monotonic() + patience)) != self.system:
                self.system = system
            self._due = min((file.due for file in self._files.values()), default=time.monotonic() + RETRY_SECONDS)
        finally:
            self._lock.release()

    def _polled(self, deadline: float) -> System:
        try:
            self._follow(self._places(deadline))
            self._update(list(self._files.values()), deadline)
            return self._read()
        except PlannerError as error:
            return replace(self.system, error=str(error))

    def _places(self, deadline: float) -> dict[Name, Path | Url]:
        """Where each file is. A folder's gbfs.json is not read, so a folder never leads to a download."""
        place = self.source.place
        if isinstance(place, Path):
            paths = {NEWER_NAMES.get(path.stem, path.stem): path for path in sorted(place.glob("*.json"))}
            return {name: paths[name] for name in _DATA_FILES if name in paths}
        self._update([self._discovery], deadline)
        if not self._discovery.parsed:  # after a later failure, the addresses from before are still good
            raise FeedError(str(self._discovery.error))
        links = filter(None, (converted(entry, Link) for entry in self._discovery.parsed.entries))
        urls = {NEWER_NAMES.get(link.name, link.name): link.url for link in links}
        return {name: linked_url(place, urls[name], self.source.headers) for name in _DATA_FILES if name in urls}

    def _follow(self, places: dict[Name, Path | Url]) -> None:
        """Keeps what is known of each file that has not moved."""
        unmoved = {name: file for name, file in self._files.items() if file.place == places.get(name)}
        self._files = {name: unmoved.get(name) or _GbfsFile(place, name) for name, place in places.items()}

    def _update(self, files: list[_GbfsFile], deadline: float) -> None:
        """Reads the files that are due, in parallel."""
        due = [file for file in files if time.monotonic() >= file.due]
        downloads = [file.start_download(deadline, limits.GBFS_BYTES) for file in due]
        for file, download in zip(due, downloads, strict=True):
            file.update(download, deadline, str(self.source))

    def _read(self) -> System:
        failed = [file for file in self._files.values() if file.error]
        if needed := [file for file in failed if file.name not in _DISPENSABLE]:
            raise FeedError(str(needed[0].error))
        parsed = {name: file.parsed for name, file in self._files.items() if file.parsed}
        if all(name in _DISPENSABLE for name in parsed):
            raise FeedError(f"{self.source} has no GBFS file of stations, vehicles or zones.")
        system = read_system(parsed, str(self.source))
        skipped = system.skipped | ({"broken_file": len(failed)} if failed else {})
        return replace(system, skipped=skipped, takes_returns_when_full=self.source.takes_returns_when_full)


def current_systems(pollers: Sequence[SystemPoller], patience: float = PATIENCE) -> list[System]:
    """Each poller's system. Those that are due are polled in parallel, so a slow one takes no time from the others."""
    if due := [poller for poller in pollers if poller.is_due()]:
        with ThreadPoolExecutor(len(due)) as threads:
            list(threads.map(lambda poller: poller.poll(patience), due))
    return [poller.system for poller in pollers]
