"""Where a feed's stops are, which is all that the choice of a map goes by.

Street maps on the web: when to ask for a newer copy, and which copies to walk on.
"""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np
import xxhash

from planner.base import limits
from planner.base.errors import MapError
from planner.base.messages import Message, message
from planner.feeds.cache_folder import WEEK, is_within, own_name
from planner.feeds.downloads import Backoff, Copies, Copy, held_map_copies
from planner.feeds.files import MapFile
from planner.feeds.urls import Url


class Positions(NamedTuple):
    lat: np.ndarray
    lon: np.ndarray

    def only(self, kept: np.ndarray) -> "Positions":
        return Positions(self.lat[kept], self.lon[kept])

    def digest(self) -> str:
        return xxhash.xxh3_128_hexdigest(self.lat.tobytes() + self.lon.tobytes())


Built = TypeVar("Built")


@dataclass(frozen=True)
class RemoteMap:
    name: str  # of its copies in the cache
    label: str  # in messages
    address: Url | None = None  # without one, only its copies are used
    outline: str = ""  # well-known text, if the index gave one

    @classmethod
    def at(cls, address: Url, outline: str = "") -> "RemoteMap":
        return cls(own_name(address.url), str(address), address, outline)


@dataclass(frozen=True)
class MapChoice:
    maps: Sequence[RemoteMap] = ()
    is_named: bool = False  # by the user, with a URL or `auto`
    most: int = limits.MAP_BYTES  # bytes, of all the maps together
    notes: Sequence[Message] = ()


@dataclass(eq=False)
class _Download:
    remote: RemoteMap
    copies: Copies
    failure: str = ""

    def refresh(self, most: int, is_named: bool, at_once: bool) -> None:
        address, copies = self.remote.address, self.copies
        if at_once:  # copies are too large to check on every use, so that waits until one has failed
            copies.drop_damaged()
        if not address:
            self.failure = "" if copies.all else f"{self.remote.label} is no longer in the cache."
        elif at_once or not copies.all or not is_within(WEEK, copies.newest.checked):
            try:
                with Backoff(address.url, address.headers, has_fallback=bool(copies.all), is_named=is_named).attempt():
                    copies.refresh(address, most=most)
                # Kept before it is judged, so that a large download is never repeated while it stays the same.
                copies.keep(copies.all[0])
            except MapError as error:
                self.failure = str(error)

    def file(self, copy: Copy) -> MapFile:
        return MapFile(copy.path, self.remote.label, origin=self.remote.name, version=copy.digest)


def build_on_downloads(
    choice: MapChoice, stops: Positions, build: Callable[[list[MapFile]], Built]
) -> tuple[Built, list[Message]]:
    """On the newest copies, or else on the last good ones. Raises a `MapError` if neither will do."""

    def backoff(used: dict[_Download, Copy]) -> Backoff:
        digests = [copy.digest for copy in used.values()]
        has_fallback = used != _oldest(downloads)
        # The stops count, since a map that fails one feed may suit another.
        return Backoff(stops.digest(), digests, has_fallback=has_fallback, is_named=choice.is_named)

    with ExitStack() as held:
        downloads = [
            _Download(remote, held.enter_context(held_map_copies(remote.name)))
            for remote in sorted(choice.maps, key=lambda remote: remote.name)  # every process locks in one order
        ]
        _refresh(downloads, choice, at_once=backoff(_newest(downloads)).is_over)
        objections: list[str] = []
        for used in _candidates(downloads):
            try:
                with backoff(used).attempt():
                    built = build([each.file(copy) for each, copy in used.items()])
            except MapError as error:
                objections.append(str(error))
                continue
            for download, copy in used.items():
                if len(download.copies.all) > 1:
                    download.copies.keep(copy)
            return built, _notes(downloads, used, objections)
    causes = [each.failure for each in downloads if each.failure] + objections
    raise MapError(" ".join(dict.fromkeys(causes)))


def _refresh(downloads: list[_Download], choice: MapChoice, at_once: bool) -> None:
    left = choice.most
    for download in downloads:
        download.refresh(max(left, 1), choice.is_named, at_once)
        if download.copies.all:
            left -= download.copies.newest.path.stat().st_size


def _candidates(downloads: list[_Download]) -> list[dict[_Download, Copy]]:
    newest, oldest = _newest(downloads), _oldest(downloads)
    if not newest:
        return []
    return [newest] if newest == oldest else [newest, oldest]


def _newest(downloads: list[_Download]) -> dict[_Download, Copy]:
    return {each: each.copies.newest for each in downloads if each.copies.all}


def _oldest(downloads: list[_Download]) -> dict[_Download, Copy]:
    return {each: each.copies.all[0] for each in downloads if each.copies.all}


def _notes(downloads: list[_Download], used: dict[_Download, Copy], objections: list[str]) -> list[Message]:
    notes = []
    for download in downloads:
        copy = used.get(download)
        if not copy:
            notes.append(message("missing_map", causes=download.failure))
        elif copy is not download.copies.newest:
            notes.append(copy.fallback_note(" ".join(objections), "older_map"))
        elif download.failure:
            notes.append(copy.fallback_note(download.failure, "older_map"))
    return notes
