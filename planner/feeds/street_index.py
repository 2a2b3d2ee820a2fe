"""Geofabrik's index of OpenStreetMap extracts, and the smallest of them for a feed."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from planner.base.errors import MapError, PlannerError
from planner.feeds.cache_folder import WEEK, Memo, is_within
from planner.feeds.downloads import Backoff, held_copies
from planner.feeds.files import file_stamp
from planner.feeds.map_downloads import Positions
from planner.feeds.urls import Headers, Url, shown, unkeyed_address

INDEX = "https://download.geofabrik.de/index-v1.json"
_INDEX_BYTES = 100 * 10**6
_INDEX_PATIENCE = 60  # seconds
_MOST_PARTS = 16  # the cache must hold them all at once


@dataclass(frozen=True)
class Extract:
    name: str
    url: str
    outline: str  # well-known text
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


def choose_extracts(stops: Positions, headers: Headers, is_named: bool) -> list[Extract]:
    """The choice holds for a week, or until the stops change. Raises a `MapError` if there is none to make."""
    place = os.environ.get("PLANNER_STREET_INDEX") or INDEX
    index = unkeyed_address(place, headers) if "://" in place else Path(os.path.expanduser(place))
    if isinstance(index, Path) and not os.path.isfile(index):
        raise MapError(f"There is no file {shown(place)} to read the index of street maps from.")
    memo = Memo(_Extracts, file_stamp(index) if isinstance(index, Path) else place, stops.digest())
    extracts = memo.read(within=WEEK)
    if not extracts:
        entries = _read(index, index.name) if isinstance(index, Path) else _downloaded(index, is_named)
        extracts = _Extracts(
            [
                Extract(each.name, each.url, each.outline.wkt, _size(unkeyed_address(each.url, headers)))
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
    numbers = coverage.parts if len(coverage.parts) <= _MOST_PARTS else coverage.wholes()[:1]
    return [entries[number] for number in numbers]


def _size(address: Url) -> int | None:
    """Asked weekly at most, however often the stops change."""
    memo = Memo(_Size, address.url)
    known = memo.read(within=WEEK)
    if not known:
        from planner.feeds.fetch import size_of

        known = _Size(size_of(address))
        memo.write(known)
    return known.size


def _downloaded(address: Url, is_named: bool) -> list[_Entry]:
    """From a copy of this week, a new download, or else the last good copy."""
    with held_copies(address.url) as copies:
        if not copies.all or not is_within(WEEK, copies.newest.checked):
            try:
                with Backoff(address.url, address.headers, has_fallback=bool(copies.all), is_named=is_named).attempt():
                    copies.refresh(address, most=_INDEX_BYTES, patience=_INDEX_PATIENCE)
                    entries = _read(copies.newest.path, str(address))
                copies.keep(copies.newest)
                return entries
            except MapError:
                if copies.has_trial:
                    copies.drop_newest()
                if not copies.all:
                    raise
        return _read(copies.newest.path, str(address))


def _read(path: Path, label: str) -> list[_Entry]:
    import shapely

    faults = (PlannerError, ValueError, LookupError, TypeError, AttributeError, shapely.errors.ShapelyError)
    entries = []
    with suppress(*faults, OSError, RecursionError):
        for feature in json.loads(path.read_bytes())["features"]:
            with suppress(*faults):  # one that lacks an outline or a download spoils no other
                about = feature["properties"]
                url = Url(about["urls"]["pbf"]).parts.geturl()
                outline = shapely.geometry.shape(feature["geometry"])
                entries.append(_Entry(str(about.get("name") or about["id"]), url, outline))
    if not entries:
        raise MapError(f"{label} is not an index of street maps.")
    return entries
