"""The street maps that were chosen for a feed's stops, and building on downloads of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np
import xxhash

from planner.base import limits
from planner.base.errors import MapError
from planner.base.messages import Message, message
from planner.feeds.cache_folder import own_name
from planner.feeds.downloads import MAP_POLICY, Download, refreshed, use_best_copies
from planner.feeds.files import MapFile
from planner.feeds.urls import Url

Built = TypeVar("Built")


class Positions(NamedTuple):
    """Where a feed's stops are. The choice of a map depends on nothing else about them."""

    lat: np.ndarray
    lon: np.ndarray

    def only(self, kept: np.ndarray) -> "Positions":
        return Positions(self.lat[kept], self.lon[kept])

    def digest(self) -> str:
        return xxhash.xxh3_128_hexdigest(self.lat.tobytes() + self.lon.tobytes())


@dataclass(frozen=True)
class RemoteMap:
    name: str  # of its files in the cache
    label: str  # what messages call it
    url: Url | None = None  # None to use only its cached copies
    outline: str = ""  # in well-known text (WKT), if the index gave one

    @classmethod
    def at(cls, url: Url, outline: str = "") -> "RemoteMap":
        return cls(own_name(url.text), str(url), url, outline)


@dataclass(frozen=True)
class MapChoice:
    maps: Sequence[RemoteMap] = ()
    is_requested: bool = False  # by the user, with a URL or `auto`
    max_bytes: int = limits.MAP_BYTES  # of all the maps together
    notes: Sequence[Message] = ()  # on why no map was chosen


def build_on_maps(
    choice: MapChoice, stops: Positions, build: Callable[[list[MapFile]], Built]
) -> tuple[Built, list[Message]]:
    """Call `build` with those of the chosen maps that can be had. Raises a `MapError` if none can, or if it fails."""
    downloads = [
        Download(
            MAP_POLICY,
            each.url,
            name=each.name,
            label=each.label,
            is_requested=choice.is_requested,
            used_for=stops.digest(),
        )
        for each in sorted(choice.maps, key=lambda each: each.name)  # the cache of streets depends on their order
    ]
    with refreshed(downloads, choice.max_bytes):
        available = [each for each in downloads if each.copies]
        if not available:
            raise _with_all_causes(downloads)
        try:
            built = use_best_copies(available, lambda: build([_map_file(each) for each in available]))
        except MapError as error:
            raise _with_all_causes(downloads, error) from None
    notes = [each.note() if each.copies else message("missing_map", causes=each.causes) for each in downloads]
    return built, [note for note in notes if note]


def _map_file(download: Download) -> MapFile:
    return MapFile(download.copy.path, download.label, origin=download.name, version=download.copy.digest)


def _with_all_causes(downloads: list[Download], *errors: MapError) -> MapError:
    """One error that gives each of the downloads' failures, and these errors, once."""
    failures = [failure for download in downloads for failure in download.failures]
    return MapError(" ".join(dict.fromkeys(map(str, [*failures, *errors]))))
