"""Chooses the street maps for a feed, from what the user has asked for, the index of maps and the cache."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from planner.base import limits
from planner.base.errors import FeedError, InputError, MapError
from planner.base.messages import message
from planner.feeds.cache_folder import Memo, all_memos
from planner.feeds.downloads import MAP_POLICY, has_copy
from planner.feeds.files import MapFile, Source, local_map
from planner.feeds.map_downloads import MapChoice, Positions, RemoteMap
from planner.feeds.sources import HSL_STREETS, RemoteFeed, identity_of
from planner.feeds.street_index import choose_extracts, total_size
from planner.feeds.urls import Headers, Url, url_with_host_headers

# Asks the user whether to download some maps, given their names and their total bytes, if known.
Ask = Callable[[list[str], int | None], bool]
MapRequest = Url | Literal["auto", "none", "default"]


@dataclass(frozen=True)
class _Outline:
    """The area that a downloaded map covers."""

    name: str  # of the map's files in the cache. Its URL is not stored, as it may hold a key
    label: str
    text: str  # in well-known text (WKT)
    made_from: str  # "index", or the digest of the stops that the outline was drawn around


@dataclass(frozen=True)
class _Cover:
    outlines: list[int]  # the indices of the outlines that together cover some stops


@dataclass(frozen=True)
class _Answer:
    is_yes: bool  # whether the user agreed to download a map


def identify_map(streets: Any, headers: Headers) -> MapFile | MapRequest:
    """Interpret the `streets` option. No server is asked, so a mistake shows before the wait for the feed."""
    if streets is None:
        return "default"
    if not isinstance(streets, str | os.PathLike) or streets == "":
        given = "''" if isinstance(streets, str) else type(streets).__name__
        raise InputError(f"Streets are an OpenStreetMap file or URL, auto or none, not {given}.")
    if isinstance(streets, str):
        if streets.lower() == "auto":
            return "auto"
        if streets.lower() == "none":
            return "none"
        if "://" in streets:
            try:
                return url_with_host_headers(streets, headers)
            except FeedError as error:
                raise MapError(str(error)) from None
    return local_map(Path(os.path.expanduser(streets)))


def choose_maps(
    request: MapRequest, feeds: Sequence[Source | RemoteFeed], stops: Positions, headers: Headers, ask: Ask | None
) -> MapChoice:
    """The maps for the stops that have service. Raises a `MapError` if the index is needed but gives no map."""
    if request == "none" or not len(stops.lat):
        return MapChoice()
    if isinstance(request, Url):
        return MapChoice([RemoteMap.at(request)], is_requested=True)
    if request == "auto":
        return _from_index(stops, headers, limits.MAP_BYTES, is_requested=True)
    if not feeds:  # the sample
        return MapChoice()
    if public := [each for each in feeds if isinstance(each, RemoteFeed) and each.brings_map]:
        if all(each.is_hsl for each in public):
            url = url_with_host_headers(HSL_STREETS, headers)
            return MapChoice([RemoteMap.at(url)], max_bytes=limits.DEFAULT_MAP_BYTES)
        return _from_index(stops, headers, limits.DEFAULT_MAP_BYTES, is_requested=False)
    if ask and _may_download(feeds, stops, headers, ask):
        return _from_index(stops, headers, limits.MAP_BYTES, is_requested=False)
    return MapChoice(maps_covering(stops))


def _from_index(stops: Positions, headers: Headers, max_bytes: int, is_requested: bool) -> MapChoice:
    extracts = choose_extracts(stops, headers, is_requested)
    size = total_size(extracts)
    if not size or size <= max_bytes:
        maps = [RemoteMap.at(url_with_host_headers(each.url, headers), each.outline) for each in extracts]
        return MapChoice(list({each.name: each for each in maps}.values()), is_requested, max_bytes)
    if cached := maps_covering(stops):
        return MapChoice(cached)
    names, gigabytes = [each.name for each in extracts], size / 10**9
    if size > limits.MAP_BYTES:
        return MapChoice(notes=[message("map_past_limit", names=names, gigabytes=gigabytes)])
    return MapChoice(notes=[message("map_too_large", names=names, gigabytes=gigabytes)])


def _may_download(feeds: Sequence[Source | RemoteFeed], stops: Positions, headers: Headers, ask: Ask) -> bool:
    """Whether the user wants a map. They are asked once for these feeds, if a map is on offer and none is cached."""
    memo = Memo(_Answer, identity_of(feeds))
    if answer := memo.read():
        return answer.is_yes
    if maps_covering(stops):
        return False
    try:
        extracts = choose_extracts(stops, headers, is_requested=False)
    except MapError:
        return False
    size = total_size(extracts)
    if size and size > limits.MAP_BYTES:
        return False
    answer = _Answer(ask([each.name for each in extracts], size))
    memo.write(answer)
    return answer.is_yes


def remember_outline(remote: RemoteMap, feeds_identity: str, stops_on_map: Positions) -> None:
    """Record what a downloaded map covers, so that other feeds can use it without a network.

    If the index gave no outline, the map is only known to cover the area around the stops that lie on it.
    """
    if remote.outline:
        memo, made_from = Memo(_Outline, remote.name), "index"
    else:
        memo, made_from = Memo(_Outline, remote.name, feeds_identity), stops_on_map.digest()
    known = memo.read()
    if not known or known.made_from != made_from:
        from planner.feeds.outlines import outline_around

        memo.write(_Outline(remote.name, remote.label, remote.outline or outline_around(stops_on_map), made_from))


def maps_covering(stops: Positions) -> list[RemoteMap]:
    """The cached maps that together cover the stops, or an empty list."""
    cached = [each for each in all_memos(_Outline) if has_copy(MAP_POLICY, each.name)]
    if not cached:
        return []
    memo = Memo(_Cover, stops.digest(), cached)
    cover = memo.read()
    if not cover:
        import shapely

        from planner.feeds.outlines import Coverage

        coverage = Coverage([shapely.from_wkt(each.text) for each in cached], stops)
        cover = _Cover(coverage.chosen if coverage.is_complete else [])
        memo.write(cover)
    return list(dict.fromkeys(RemoteMap(cached[number].name, cached[number].label) for number in cover.outlines))
