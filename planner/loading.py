"""Turns the sources that a user names into a timetable: opens the feeds, adds streets, adds the host's own places."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import xxhash

from planner.analysis.scenarios.feeds import Feeds
from planner.base.errors import FeedError, InputError, MapError, PlannerError
from planner.base.messages import Message, message
from planner.base.parsing import Document
from planner.base.terminal import log
from planner.feeds.downloads import FEED_POLICY, Copy, Download, refreshed, use_best_copies
from planner.feeds.files import MapFile, Source, has_part
from planner.feeds.gbfs.poller import SystemPoller
from planner.feeds.map_choice import Ask, MapRequest, choose_maps, identify_map, maps_covering, remember_outline
from planner.feeds.map_downloads import MapChoice, Positions, build_on_maps
from planner.feeds.realtime import LiveSource
from planner.feeds.sources import RemoteFeed, identify_feeds, identity_of, live_sources, sample, shared_sources
from planner.feeds.urls import Headers, Url, urls_with_headers
from planner.places.ends import Ends
from planner.streets.joins import are_on_ways
from planner.timetable.cache import CacheEntry, code_version, digest
from planner.timetable.calendar import Calendar
from planner.timetable.from_sources import load_timetable, served_stops, with_streets
from planner.timetable.tables import OwnPlaces, Timetable

if TYPE_CHECKING:
    from planner.analysis.scenarios.scenario import Scenario


class Inputs(NamedTuple):
    """What a timetable was made from."""

    feeds: Feeds
    maps: Sequence[MapFile]
    places: Path | None
    paths: Sequence[Path]  # every file and folder read, live data and scenarios included. No output may replace them


class Loaded(NamedTuple):
    timetable: Timetable
    notes: list[Message]
    live: list[LiveSource]
    inputs: Inputs
    shared: list[SystemPoller]


class _WithStreets(NamedTuple):
    """A timetable, and the maps that its streets come from."""

    timetable: Timetable
    maps: Sequence[MapFile] = ()


def load_feeds(
    feeds: Sequence[Any],
    headers: Headers,
    realtime: Any,
    encoding: str | None,
    streets: Any,
    ask: Ask | None = None,
    places: Any = None,
    shared: Any = (),
) -> Loaded:
    """Load what the user has named. `ask`, if given, asks the user whether a street map may be downloaded."""
    map_request, places = identify_map(streets, headers), _own_places_path(places)
    found = identify_feeds(_flattened(feeds), headers)
    live = live_sources(found, _flattened([realtime]), headers)
    systems = shared_sources(found, live, _flattened([shared]), headers)

    opened, notes = _open_feeds(found, headers, encoding)
    if isinstance(map_request, MapFile):
        timetable, maps = _add_streets(opened.timetable, [map_request])
    else:
        (timetable, maps), map_notes = _add_best_streets(opened.timetable, map_request, found, headers, ask)
        notes += map_notes
    if timetable.streets.exist:
        notes.append(message("streets_credit"))
    if places:
        timetable = _add_own_places(timetable, places, encoding)

    given = [*(feed.content for feed in opened.originals), *(each.path for each in maps), places]
    polled = [*(source.place for source in live), *(source.place for source in systems)]
    paths = [each.absolute() for each in (*given, *polled) if isinstance(each, Path)]
    return Loaded(timetable, notes, live, Inputs(opened, maps, places, paths), list(map(SystemPoller, systems)))


def load_edited(inputs: Inputs, scenario: "Scenario") -> tuple[Timetable, Inputs]:
    """Load the feeds as a scenario changes them, with the same maps and places as before."""
    feeds = replace(inputs.feeds, steps=inputs.feeds.steps + scenario.steps)
    timetable = load_timetable(feeds.sources(), feeds.encoding, warns=False)  # problems were logged on opening
    if inputs.maps:
        timetable = with_streets(timetable, inputs.maps)
    if inputs.places:
        timetable = _add_own_places(timetable, inputs.places, feeds.encoding)
    return timetable, inputs._replace(feeds=feeds, paths=[*inputs.paths, *filter(None, [scenario.path])])


def _flattened(sources: Sequence[Any]) -> list[Any]:
    """`[a, [b, c], None]` becomes `[a, b, c]`."""
    flat = (each for source in sources for each in (source if isinstance(source, list | tuple) else [source]))
    return [source for source in flat if source is not None]


# Step 1: open the feeds.


def _open_feeds(
    found: Sequence[Source | RemoteFeed], headers: Headers, encoding: str | None
) -> tuple[Feeds, list[Message]]:
    """The feeds with their timetable, and the notes on those that were downloaded."""
    if not found:
        return Feeds([sample()], encoding, load_timetable([sample()], encoding)), [message("sample")]
    remotes = sorted((each for each in found if isinstance(each, RemoteFeed)), key=lambda each: each.url)
    urls = urls_with_headers([(each.url, each.takes_headers) for each in remotes], headers)
    downloads = {
        each.name: Download(FEED_POLICY, urls[each.url], Url(each.mirror) if each.mirror else None, label=each.name)
        for each in remotes
    }

    def sources(instead: Mapping[str, Copy]) -> list[Source]:
        """`instead` gives, by feed name, copies to read in place of those in use."""
        return [
            each if isinstance(each, Source) else _source(each, downloads[each.name], instead.get(each.name))
            for each in found
        ]

    def load(instead: Mapping[str, Copy]) -> Timetable:
        return load_timetable(sources(instead), encoding)

    with refreshed(list(downloads.values())):
        newest = use_best_copies(list(downloads.values()), lambda: load({}))
        older = {name: copy for name, each in downloads.items() if (copy := _copy_with_service(each, newest, load))}
        for name, copy in older.items():
            downloads[name].use_older(copy, _no_service(downloads[name], _calendar_of(name, newest)))
        timetable = load({}) if older else newest
    notes = [note for each in remotes for note in _feed_notes(each, downloads[each.name])]
    return Feeds(sources({}), encoding, timetable), notes


def _source(feed: RemoteFeed, download: Download, copy: Copy | None) -> Source:
    """A downloaded feed as a file to read: this copy of it, or else the copy in use."""
    copy = copy or download.copy
    part, label = Url(feed.url).fragment, str(download.url)
    if copy.from_mirror:
        label = f"the mirror of {label}"
        if not has_part(copy.path, part):  # a mirror may hold the inner zip by itself
            part = ""
    # The cache keeps one timetable for each origin, so an older copy needs an origin of its own.
    origin = download.name if copy is download.copies[-1] else f"{download.name} older"
    return Source(feed.name, copy.path, label, origin, part, feed.is_hsl)


def _copy_with_service(
    download: Download, newest: Timetable, load: Callable[[Mapping[str, Copy]], Timetable]
) -> Copy | None:
    """An older copy of a feed that offers service sooner than the newest, which may have been published early."""
    feed, older = download.label, download.copies[:-1]
    if not older:
        return None
    best, calendar = None, _calendar_of(feed, newest)
    for copy in reversed(older):
        if calendar.next_usual_service(calendar.today()) == calendar.today():
            break  # no older copy can do better, so none need be compiled
        try:
            older_calendar = _calendar_of(feed, load({feed: copy}))
        except PlannerError:
            continue
        if calendar.leaves_gap_after(older_calendar):
            best, calendar = copy, older_calendar
    return best


def _calendar_of(feed: str, timetable: Timetable) -> Calendar:
    """The calendar of one feed alone, so that another feed's service does not hide a gap in it."""
    calendar = timetable.calendar
    if len(timetable.about["feeds"]) == 1:
        return calendar
    is_own_line = np.array([line_id.startswith(f"{feed}:") for line_id in timetable.lines.id.all()])
    is_own_run = is_own_line[timetable.trips.line[timetable.runs["trip"]]]
    services = np.unique(timetable.forward.run_service[is_own_run])
    weekdays = np.bitwise_or.reduce(calendar.service_weekdays[:, services], axis=1, keepdims=True)
    return calendar._replace(service_weekdays=weekdays, any_service=0, levels=calendar.levels.of_feed(feed))


def _no_service(download: Download, calendar: Calendar) -> FeedError:
    """The reason for passing over a feed's newest copy, which has this calendar."""
    today = calendar.today()
    start = calendar.next_usual_service(today)
    amount = "no" if start == calendar.next_service(today) else "next to no"
    when = f"until {start}" if start else "from today on"
    return FeedError(f"The newest download of {download.url} has {amount} service {when}.")


def _feed_notes(feed: RemoteFeed, download: Download) -> list[Message]:
    notes = [message("hsl_credit")] if feed.is_hsl else []
    if note := download.note():
        notes.append(note)
        if note.code == "older_copy":
            log.warning(note)
    return notes


# Step 2: add streets.


def _add_best_streets(
    timetable: Timetable, request: MapRequest, found: Sequence[Source | RemoteFeed], headers: Headers, ask: Ask | None
) -> tuple[_WithStreets, list[Message]]:
    """Use the chosen maps, or else other maps in the cache, or else none. A failure gives a note, never an error."""
    stops = Positions(timetable.stops.lat, timetable.stops.lon).only(served_stops(timetable))
    try:
        return _add_chosen_streets(timetable, choose_maps(request, found, stops, headers, ask), found, stops)
    except PlannerError as error:
        causes = str(error)
    if not isinstance(request, Url) and (cached := maps_covering(stops)):
        with suppress(MapError):
            mapped, notes = _add_chosen_streets(timetable, MapChoice(cached), found, stops)
            return mapped, [message("cached_map", causes=causes), *notes]
    return _WithStreets(timetable), [message("no_map", causes=causes)]


def _add_chosen_streets(
    timetable: Timetable, choice: MapChoice, found: Sequence[Source | RemoteFeed], stops: Positions
) -> tuple[_WithStreets, list[Message]]:
    if not choice.maps:
        return _WithStreets(timetable), list(choice.notes)
    (timetable, maps), notes = build_on_maps(choice, stops, partial(_add_streets, timetable))
    is_on_map = are_on_ways(timetable.walks.joins)
    stops_on_map = Positions(timetable.stops.lat, timetable.stops.lon).only(is_on_map)
    for remote in choice.maps:
        if remote.url:
            remember_outline(remote, identity_of(found), stops_on_map)
    return _WithStreets(timetable, maps), notes


def _add_streets(timetable: Timetable, maps: Sequence[MapFile]) -> _WithStreets:
    return _WithStreets(with_streets(timetable, maps), maps)


# Step 3: add the host's own places.


def _own_places_path(given: Any) -> Path | None:
    if given is None:
        return None
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"places is the path of a CSV file, not {given!r}.")
    return Path(os.path.expanduser(given))


def _add_own_places(timetable: Timetable, path: Path, encoding: str | None) -> Timetable:
    """The places are cached, since reading their CSV file takes pandas, which is slow to import."""
    file = Document.of("places", path)

    def build() -> OwnPlaces:
        from planner.places.own_file import read_own_places

        return read_own_places(file, Ends(timetable), encoding)

    version = digest(timetable.about["version"], xxhash.xxh3_128_hexdigest(file.content), encoding or "")
    origin = repr([timetable.about["origin"], str(path.absolute())])
    entry = CacheEntry("places", OwnPlaces, origin, digest(code_version("planner.places.own_file"), version))
    return timetable._replace(about=timetable.about | {"version": version[:16]}, own_places=entry.get(build))
