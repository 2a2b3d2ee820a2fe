"""Geofabrik's index of OpenStreetMap extracts, and the choice of the smallest extracts that cover a feed."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from planner.base.errors import MapError, PlannerError
from planner.feeds.cache_folder import WEEK, Memo
from planner.feeds.checksums import file_stamp
from planner.feeds.downloads import INDEX_POLICY, Download, refreshed, use_best_copies
from planner.feeds.map_downloads import Positions
from planner.feeds.urls import Headers, Url, shown, url_with_host_headers

INDEX = "https://download.geofabrik.de/index-v1.json"
_INDEX_BYTES = 100 * 10**6
_MAX_EXTRACTS = 16  # for one feed, since the cache must hold them all at once


@dataclass(frozen=True)
class Extract:
    name: str
    url: str
    outline: str  # in well-known text (WKT)
    size: int | None  # bytes, if the server tells


class _Entry(NamedTuple):
    name: str
    url: str
    outline: Any  # a shapely geometry


@dataclass(frozen=True)
class _Extracts:
    chosen: list[Extract]


@dataclass(frozen=True)
class _Size:
    size: int | None


def total_size(extracts: list[Extract]) -> int | None:
    sizes = [each.size for each in extracts if each.size is not None]
    return sum(sizes) if len(sizes) == len(extracts) else None


def choose_extracts(stops: Positions, headers: Headers, is_requested: bool) -> list[Extract]:
    """The smallest extracts that cover the stops, remembered for a week. Raises a `MapError` if there are none."""
    place = os.environ.get("PLANNER_STREET_INDEX") or INDEX
    index = url_with_host_headers(place, headers) if "://" in place else Path(os.path.expanduser(place))
    if isinstance(index, Path) and not os.path.isfile(index):
        raise MapError(f"There is no file {shown(place)} to read the index of street maps from.")
    memo = Memo(_Extracts, file_stamp(index) if isinstance(index, Path) else place, stops.digest())
    extracts = memo.read(within=WEEK)
    if not extracts:
        entries = _read(index, index.name) if isinstance(index, Path) else _downloaded(index, is_requested)
        extracts = _Extracts(
            [
                Extract(each.name, each.url, each.outline.wkt, _size(url_with_host_headers(each.url, headers)))
                for each in _smallest(entries, stops)
            ]
        )
        memo.write(extracts)
    if not extracts.chosen:
        raise MapError("The index of street maps has none that covers the feed's stops.")
    return extracts.chosen


def _smallest(entries: list[_Entry], stops: Positions) -> list[_Entry]:
    from planner.feeds.outlines import Coverage

    coverage = Coverage([each.outline for each in entries], stops)
    numbers = coverage.chosen if len(coverage.chosen) <= _MAX_EXTRACTS else coverage.single_covers()[:1]
    return [entries[number] for number in numbers]


def _size(url: Url) -> int | None:
    """The size of a download. Its server is asked at most once a week, however often the stops change."""
    memo = Memo(_Size, url.text)
    known = memo.read(within=WEEK)
    if not known:
        from planner.feeds.fetch import size_of

        known = _Size(size_of(url))
        memo.write(known)
    return known.size


def _downloaded(url: Url, is_requested: bool) -> list[_Entry]:
    download = Download(INDEX_POLICY, url, is_requested=is_requested)
    with refreshed([download], _INDEX_BYTES):
        return use_best_copies([download], lambda: _read(download.copy.path, str(url)))


def _read(path: Path, label: str) -> list[_Entry]:
    import shapely

    faults = (PlannerError, ValueError, LookupError, TypeError, AttributeError, shapely.errors.ShapelyError)
    entries = []
    with suppress(*faults, OSError, RecursionError):
        for feature in json.loads(path.read_bytes())["features"]:
            with suppress(*faults):  # skip an extract that lacks an outline or a URL
                about = feature["properties"]
                url = Url(about["urls"]["pbf"]).parts.geturl()
                outline = shapely.geometry.shape(feature["geometry"])
                entries.append(_Entry(str(about.get("name") or about["id"]), url, outline))
    if not entries:
        raise MapError(f"{label} is not an index of street maps.")
    return entries
