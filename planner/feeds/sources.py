"""Works out what the user means by each source: a path, a URL, `hsl` or a catalogue id."""

import io
import os
import re
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from planner.base.errors import FeedError, InputError
from planner.feeds.files import USED_TABLES, Source
from planner.feeds.realtime import LiveSource
from planner.feeds.urls import Headers, Url, shown, urls_with_headers

_HSL_MIRROR = os.environ.get("PLANNER_HSL_MIRROR", "").rstrip("/")  # stands for all of HSL's hosts
HSL = (_HSL_MIRROR or "https://infopalvelut.storage.hsldev.com") + "/gtfs/hsl.zip"
HSL_STREETS = (_HSL_MIRROR or "https://karttapalvelu.storage.hsldev.com") + "/hsl.osm/hsl.osm.pbf"
HSL_LIVE = [
    (_HSL_MIRROR or "https://realtime.hsl.fi") + f"/realtime/{kind}/v2/hsl"
    for kind in ("trip-updates", "service-alerts", "vehicle-positions")
]
HSL_BICYCLES = (_HSL_MIRROR or "https://gbfs.theta.fifteen.eu") + "/gbfs/2.2/helsinki/en/gbfs.json"
_CATALOGUE_ID = re.compile(r"(mdb|tld|ntd|tfs|tdg|jbda)-[\w-]+")


@dataclass(frozen=True)
class RemoteFeed:
    """A feed that must be downloaded."""

    name: str
    url: str = field(repr=False)
    mirror: str = field(default="", repr=False)
    takes_headers: bool = True  # whether headers that name no host are meant for it
    is_hsl: bool = False
    brings_map: bool = False  # whether a street map is downloaded without being asked for; never so for a plain URL


@dataclass(frozen=True)
class SharedSource:
    """A system of shared vehicles: a folder of its GBFS files, or the URL of its gbfs.json."""

    place: Path | Url
    headers: Headers = field(default_factory=dict, repr=False)  # for the other hosts that its gbfs.json may name
    takes_returns_when_full: bool = False  # GBFS has no field for this

    def __str__(self) -> str:
        return self.place.name if isinstance(self.place, Path) else str(self.place)


def sample() -> Source:
    return Source("sample", Path(str(files("gtfs_samples") / "helsinki")), "the sample")


def is_known_name(text: str) -> bool:
    """Whether the text is `hsl`, `none`, a catalogue id or an existing path."""
    return text.lower() in ("hsl", "none") or bool(_CATALOGUE_ID.fullmatch(text) or _local(text))


def identify_feeds(feeds: Sequence[Any], headers: Headers) -> list[Source | RemoteFeed]:
    """The distinct feeds, each with a name of its own. An empty list stands for the sample."""
    return _distinctly_named([_identify(feed, bool(headers)) for feed in feeds])


def identity_of(found: Sequence[Source | RemoteFeed]) -> str:
    """A text that identifies these feeds from one version to the next. It may hold keys, so never show it."""
    places = [
        each.url if isinstance(each, RemoteFeed) else f"{os.path.normpath(each.origin)}#{each.part}" for each in found
    ]
    return repr(sorted(places))


def live_sources(found: Sequence[Source | RemoteFeed], realtime: Sequence[Any], headers: Headers) -> list[LiveSource]:
    """The sources of live data. If `realtime` is empty, HSL's feed brings its own.

    Each item of `realtime` is a file or URL. The prefix `FEED=` says which feed's ids it uses.
    """
    remotes = [each for each in found if isinstance(each, RemoteFeed)]
    given: list[tuple[str | None, str]] = []
    for each in realtime:
        if not isinstance(each, str | os.PathLike):
            raise InputError(f"A live source is a path or a URL, not {type(each).__name__}.")
        name, _, rest = os.fspath(each).partition("=")
        given.append((name, rest) if rest and name in (feed.name for feed in found) else (None, os.fspath(each)))
    if not given:
        given = [(remote.name, url) for remote in remotes if remote.is_hsl for url in HSL_LIVE]
    urls: dict[str, Url] = {}
    if live_urls := [(text, bool(realtime)) for _, text in given if "://" in text]:
        # The feeds' URLs count too, so that a header that names no host never goes to two hosts.
        feed_urls = [(remote.url, remote.takes_headers) for remote in remotes]
        urls = urls_with_headers(feed_urls + live_urls, headers)
    paths = {text: Path(os.path.expanduser(text)) for _, text in given if text not in urls and text != "none"}
    if missing := [text for text, path in paths.items() if not os.path.isfile(path)]:
        raise FeedError(f"There is no file {shown(missing[0])} to read live data from.")
    places: dict[str, Path | Url] = {**urls, **paths}
    return [LiveSource(places[text], name, implied=not realtime) for name, text in given if text in places]


def shared_sources(
    found: Sequence[Source | RemoteFeed], live: Sequence[LiveSource], shared: Sequence[Any], headers: Headers
) -> list[SharedSource]:
    """The distinct systems of shared vehicles. If `shared` is empty, HSL's feed brings its city bikes."""
    for each in shared:
        if not isinstance(each, str | os.PathLike) or each == "":
            given = "''" if isinstance(each, str) else type(each).__name__
            raise InputError(f"A system of shared vehicles is a folder or a URL, not {given}.")
    remotes = [each for each in found if isinstance(each, RemoteFeed)]
    implied = [HSL_BICYCLES] if any(remote.is_hsl for remote in remotes) else []
    texts = [text for text in dict.fromkeys(map(os.fspath, shared or implied)) if text != "none"]
    urls: dict[str, Url] = {}
    if shared_urls := [(text, bool(shared)) for text in texts if "://" in text]:
        # The other sources' URLs count too, so that a header that names no host never goes to two hosts.
        feed_urls = [(remote.url, remote.takes_headers) for remote in remotes]
        live_urls = [(each.place.text, not each.implied) for each in live if isinstance(each.place, Url)]
        urls = urls_with_headers(feed_urls + live_urls + shared_urls, headers)
    return [SharedSource(urls.get(text) or _gbfs_folder(text), headers, text == HSL_BICYCLES) for text in texts]


def _gbfs_folder(text: str) -> Path:
    folder = os.path.abspath(os.path.expanduser(text))
    if not os.path.isdir(folder):
        raise InputError(f"There is no folder {shown(text)} to read shared vehicles from. A URL starts with https://.")
    return Path(folder)


def _identify(feed: Any, has_key: bool) -> Source | RemoteFeed:
    if hasattr(feed, "stop_times"):
        return Source("feed", _zipped(feed), "the gtfs-kit feed", origin="gtfs-kit")
    if not isinstance(feed, str | os.PathLike) or feed == "":
        given = "''" if isinstance(feed, str) else type(feed).__name__
        raise InputError(f"A feed is a path, a URL, a catalogue id or a gtfs_kit.Feed, not {given}.")
    text = os.fspath(feed)
    if "://" in text:
        url = Url(text)
        return RemoteFeed(Path(url.file_name).stem or str(url.parts.hostname), text, is_hsl=text == HSL)
    if source := _local(text):
        return source
    if text.lower() == "hsl":
        return RemoteFeed("hsl", HSL, takes_headers=False, is_hsl=True, brings_map=True)
    if _CATALOGUE_ID.fullmatch(text):
        return _from_catalogue(text, has_key)
    raise FeedError(f"There is no file or folder {shown(text)}. A URL starts with https://.")


def _local(text: str) -> Source | None:
    """The feed at a path, if it exists. `outer.zip#inner` names a zip or folder inside a zip."""
    path = Path(os.path.expanduser(text))
    if text and os.path.exists(path):
        whole = path.resolve()
        return Source(path.stem if whole.is_file() else whole.name, path, text, origin=str(path.absolute()))
    for mark in re.finditer("#", text):
        outer, part = text[: mark.start()], text[mark.end() :]
        path = Path(os.path.expanduser(outer))
        if os.path.isfile(path):
            return Source(path.stem, path, outer, origin=str(path.absolute()), part=part)
    return None


def _from_catalogue(feed_id: str, has_key: bool) -> RemoteFeed:
    from planner.feeds.catalogue import find_entry

    entry = find_entry(feed_id)
    if entry.url and (has_key or not entry.needs_key):
        is_hsl = entry.url == HSL
        return RemoteFeed(feed_id, entry.url, entry.mirror, entry.needs_key, is_hsl, brings_map=True)
    if entry.mirror:
        return RemoteFeed(feed_id, entry.mirror, takes_headers=False, brings_map=True)
    if entry.url:
        raise FeedError(f"{feed_id} needs a key from its provider: see --header.")
    raise FeedError(f"{feed_id} has no address.")


def _distinctly_named(found: list[Source | RemoteFeed]) -> list[Source | RemoteFeed]:
    """Drop repeated feeds, and number different feeds that share a name: `city`, `city-2`."""
    named: dict[str, Source | RemoteFeed] = {}
    distinct = {each.url if isinstance(each, RemoteFeed) else (each.content, each.part): each for each in found}
    for each in distinct.values():
        name = stem = re.sub(r"[^\w.-]", "_", each.name)
        number = 1
        while name in named:
            number += 1
            name = f"{stem}-{number}"
        named[name] = replace(each, name=name)
    return list(named.values())


def _zipped(feed: Any) -> bytes:
    """A gtfs_kit.Feed's tables as a zip, so that they pass the same checks as any file."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name in USED_TABLES:
            if (table := getattr(feed, name, None)) is not None:
                archive.writestr(zipfile.ZipInfo(f"{name}.txt"), table.to_csv(index=False))
    return content.getvalue()
