"""From what a user names as a feed to files that can be read."""

import io
import os
import re
import zipfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from planner.errors import FeedError, InputError, PlannerError
from planner.gtfs.files import USED_TABLES, Source
from planner.gtfs.realtime import LiveSource

if TYPE_CHECKING:
    from planner.gtfs.copies import Copy
    from planner.gtfs.download import Address

Loaded = TypeVar("Loaded")
Headers = Mapping[str, str | Mapping[str, str]]  # by name, or by host and then name

HSL = "https://infopalvelut.storage.hsldev.com/gtfs/hsl.zip"
HSL_LIVE = [f"https://realtime.hsl.fi/realtime/{kind}/v2/hsl" for kind in ("trip-updates", "service-alerts")]
SAMPLE_NOTE = "This is the built-in Helsinki sample, and its times are invented. Give a real feed with --feed."
_HSL_NOTE = "Timetable data: © HSL, CC BY 4.0."
_CATALOGUE_ID = re.compile(r"(mdb|tld|ntd|tfs|tdg|jbda)-[\w-]+")


class Fallback(str):
    """A note that says why an older copy is used."""


@dataclass(frozen=True)
class Remote:
    name: str
    url: str
    mirror: str = ""
    keyed: bool = True  # whether headers that name no host are meant for it


def identify_feeds(feeds: Sequence[Any], headers: Headers) -> list[Source | Remote]:
    """None at all stands for the sample."""
    return _distinctly_named([_identify(feed, bool(headers)) for feed in feeds])


def live_sources(found: Sequence[Source | Remote], realtime: Sequence[Any], headers: Headers) -> list[LiveSource]:
    """Each is a file or URL, perhaps after `FEED=` to say whose ids it uses. With none, Helsinki brings its own."""
    remotes = [each for each in found if isinstance(each, Remote)]
    given: list[tuple[str | None, str]] = []
    for each in realtime:
        if not isinstance(each, str | os.PathLike):
            raise InputError(f"A live source is a path or a URL, not {each!r}.")
        name, _, rest = os.fspath(each).partition("=")
        given.append((name, rest) if rest and name in (feed.name for feed in found) else (None, os.fspath(each)))
    given = given or [(remote.name, url) for remote in remotes if remote.url == HSL for url in HSL_LIVE]
    urls = [(text, bool(realtime)) for _, text in given if "://" in text]
    addresses = keyed_addresses([*((remote.url, remote.keyed) for remote in remotes), *urls], headers) if urls else {}
    paths = {text: Path(os.path.expanduser(text)) for _, text in given if text not in addresses and text != "none"}
    if missing := [text for text, path in paths.items() if not os.path.isfile(path)]:
        raise FeedError(f"There is no file {missing[0].partition('?')[0]} to read live data from.")
    places: dict[str, Path | Address] = {**addresses, **paths}
    return [LiveSource(places[text], name, implied=not realtime) for name, text in given if text in places]


def load_sources(
    found: Sequence[Source | Remote], headers: Headers, load: Callable[[list[Source]], Loaded]
) -> tuple[Loaded, list[str]]:
    """What `load` makes of the feeds, and notes on them. A download is kept only if `load` accepts it."""
    if not found:
        return load([Source("sample", Path(str(files("gtfs_samples") / "helsinki")), "the sample")]), [SAMPLE_NOTE]
    remotes = sorted((each for each in found if isinstance(each, Remote)), key=lambda remote: remote.url)
    notes = [_HSL_NOTE for remote in remotes if remote.url == HSL]
    if not remotes:
        return load([each for each in found if isinstance(each, Source)]), notes

    from planner.gtfs.copies import held_copy

    addresses = keyed_addresses([(remote.url, remote.keyed) for remote in remotes], headers)
    with ExitStack() as stack:
        copies = {remote: stack.enter_context(held_copy(remote.url)) for remote in remotes}
        for remote, copy in copies.items():
            notes += _refresh(copy, addresses[remote.url], remote.mirror)

        def source(each: Source | Remote) -> Source:
            if isinstance(each, Source):
                return each
            return Source(each.name, copies[each].path, str(addresses[each.url]), origin=copies[each].good.name)

        while True:
            try:
                loaded = load([source(each) for each in found])
                break
            except PlannerError as error:
                blamed = [r for r, copy in copies.items() if copy.is_new and error.extra.get("feed") in (None, r.name)]
                if not blamed:
                    raise
                notes += [Fallback(copies[remote].fall_back(error)) for remote in blamed]
        for copy in copies.values():
            copy.accept()
    return loaded, notes


def keyed_addresses(urls: Sequence[tuple[str, bool]], headers: Headers) -> dict[str, "Address"]:
    """Each URL with its headers. Those that name no host go to the URLs marked true, if these share one."""
    from planner.gtfs.download import Address

    shared = {name: value for name, value in headers.items() if isinstance(value, str)}
    if shared and len({Address(url).host for url, keyed in urls if keyed}) > 1:
        raise InputError("The sources are on several hosts, so say which one a header is for: HOST=Name: value")
    addresses = {}
    for url, keyed in urls:
        bare = Address(url)
        scoped = [headers.get(host) for host in (bare.parts.hostname or "", bare.host)]
        own = (shared if keyed else {}) | {
            k: v for each in scoped if isinstance(each, Mapping) for k, v in each.items()
        }
        if not all(re.fullmatch(r"[\w-]+: [ -~]*", f"{name}: {value}", re.ASCII) for name, value in own.items()):
            raise InputError("A header must be one line of plain ASCII, such as: X-Api-Key: 123")
        addresses[url] = Address(url, own)
    return addresses


def _refresh(copy: "Copy", address: "Address", mirror: str) -> list[str]:
    try:
        copy.refresh(address)
    except PlannerError as error:
        if copy.exists or not mirror:
            return [Fallback(copy.fall_back(error))]
        copy.refresh(type(address)(mirror))
        return [f"{error} Using the catalogue's mirror, which may be older."]
    return []


def _identify(feed: Any, has_key: bool) -> Source | Remote:
    if hasattr(feed, "stop_times"):
        return Source("feed", _zipped(feed), "the gtfs-kit feed", origin="gtfs-kit")
    if not isinstance(feed, str | os.PathLike) or feed == "":
        raise InputError(f"A feed is a path, a URL, a catalogue id or a gtfs_kit.Feed, not {feed!r}.")
    text = os.fspath(feed)
    if "://" in text:
        from planner.gtfs.download import Address

        address = Address(text)
        return Remote(Path(address.file_name).stem or str(address.parts.hostname), text)
    path = Path(os.path.expanduser(text))
    if os.path.exists(path):
        whole = path.resolve()
        return Source(path.stem if whole.is_file() else whole.name, path, text, origin=str(path.absolute()))
    if text.lower() == "hsl":
        return Remote("hsl", HSL, keyed=False)
    if _CATALOGUE_ID.fullmatch(text):
        return _from_catalogue(text, has_key)
    raise FeedError(f"There is no file or folder {text.partition('?')[0]}. A URL starts with https://.")


def _from_catalogue(feed_id: str, has_key: bool) -> Remote:
    from planner.gtfs.catalogue import find_entry

    entry = find_entry(feed_id)
    if entry.url and (has_key or not entry.needs_key):
        return Remote(feed_id, entry.url, entry.mirror, keyed=entry.needs_key)
    if entry.mirror:
        return Remote(feed_id, entry.mirror, keyed=False)
    raise FeedError(
        f"{feed_id} " + ("needs a key from its provider: see --header." if entry.url else "has no address.")
    )


def _distinctly_named(found: list[Source | Remote]) -> list[Source | Remote]:
    """A feed given twice counts once, and a second feed of one name gets a number."""
    named: dict[str, Source | Remote] = {}
    for each in {each.url if isinstance(each, Remote) else each.content: each for each in found}.values():
        stem = re.sub(r"[^\w.-]", "_", each.name)
        name = next(name for n in range(1, len(found) + 2) if (name := f"{stem}-{n}" if n > 1 else stem) not in named)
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
