"""From what a user says of streets, or leaves unsaid, to the maps that a feed is walked on."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from planner.base import limits
from planner.base.errors import FeedError, InputError, MapError
from planner.base.messages import message
from planner.feeds.files import Source
from planner.feeds.kept_maps import maps_covering
from planner.feeds.map_downloads import Choice, RemoteMap
from planner.feeds.map_files import MapFile, local_map
from planner.feeds.memos import Memo
from planner.feeds.positions import Positions
from planner.feeds.remote import Remote
from planner.feeds.sources import HSL_STREETS, identity_of
from planner.feeds.street_index import choose_extracts, total_size
from planner.feeds.urls import Address, Headers, unkeyed_address

# Whether to download the maps of these names, which take this many bytes if that is known.
Ask = Callable[[list[str], int | None], bool]
Wanted = Address | Literal["auto", "none", "default"]


@dataclass(frozen=True)
class _Answer:
    is_yes: bool


def identify_map(streets: Any, headers: Headers) -> MapFile | Wanted:
    """Asks no server, so a mistake shows before the wait for the feed."""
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
                return unkeyed_address(streets, headers)
            except FeedError as error:
                raise MapError(str(error)) from None
    return local_map(Path(os.path.expanduser(streets)))


def choose_maps(
    wanted: Wanted, feeds: Sequence[Source | Remote], stops: Positions, headers: Headers, ask: Ask | None
) -> Choice:
    """`stops` are those with service. Raises a `MapError` if the index is needed, and is of no help."""
    if wanted == "none" or not len(stops.lat):
        return Choice()
    if isinstance(wanted, Address):
        return Choice([RemoteMap.at(wanted)], is_named=True)
    if wanted == "auto":
        return _from_index(stops, headers, limits.MAP_BYTES, is_named=True)
    if not feeds:  # the sample
        return Choice()
    if public := [each for each in feeds if isinstance(each, Remote) and each.brings_map]:
        if all(each.is_hsl for each in public):
            return Choice([RemoteMap.at(unkeyed_address(HSL_STREETS, headers))], most=limits.DEFAULT_MAP_BYTES)
        return _from_index(stops, headers, limits.DEFAULT_MAP_BYTES, is_named=False)
    if ask and _may_download(feeds, stops, headers, ask):
        return _from_index(stops, headers, limits.MAP_BYTES, is_named=False)
    return Choice(maps_covering(stops))


def _from_index(stops: Positions, headers: Headers, most: int, is_named: bool) -> Choice:
    extracts = choose_extracts(stops, headers, is_named)
    size = total_size(extracts)
    if not size or size <= most:
        maps = [RemoteMap.at(unkeyed_address(each.url, headers), each.outline) for each in extracts]
        return Choice(list({each.name: each for each in maps}.values()), is_named, most)
    if kept := maps_covering(stops):
        return Choice(kept)
    names, gigabytes = [each.name for each in extracts], size / 10**9
    if size > limits.MAP_BYTES:
        return Choice(notes=[message("map_past_limit", names=names, gigabytes=gigabytes)])
    return Choice(notes=[message("map_too_large", names=names, gigabytes=gigabytes)])


def _may_download(feeds: Sequence[Source | Remote], stops: Positions, headers: Headers, ask: Ask) -> bool:
    """Asks once for these feeds, and only if there is a map to offer and none in the cache."""
    memo = Memo(_Answer, identity_of(feeds))
    if answer := memo.read():
        return answer.is_yes
    if maps_covering(stops):
        return False
    try:
        extracts = choose_extracts(stops, headers, is_named=False)
    except MapError:
        return False
    size = total_size(extracts)
    if size and size > limits.MAP_BYTES:
        return False
    answer = _Answer(ask([each.name for each in extracts], size))
    memo.write(answer)
    return answer.is_yes
