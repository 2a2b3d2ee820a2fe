"""From the sources that a user names to a timetable, with its streets, notes on them, and its live sources.

The timetable of feeds that may be downloads: from the newest copy of each that serves riders.

The street maps that a timetable is walked on: those asked for, or the best to be had.

A timetable with a host's own names.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import xxhash

from planner.analysis.scenarios.feeds import Feeds
from planner.analysis.scenarios.scenario import Scenario
from planner.base.arrays import NONE
from planner.base.errors import InputError, MapError, PlannerError
from planner.base.messages import Message, message
from planner.base.parsing import Document
from planner.feeds.downloads import Copy, Download, Remote, held_copies
from planner.feeds.files import MapFile, Source
from planner.feeds.map_choice import Ask, Wanted, choose_maps, identify_map, maps_covering, note_outline
from planner.feeds.map_downloads import MapChoice, Positions, build_on_downloads
from planner.feeds.realtime import LiveSource
from planner.feeds.sources import identify_feeds, identity_of, live_sources, sample
from planner.feeds.urls import Headers, Url, keyed_addresses
from planner.places.ends import Ends
from planner.timetable.cache import CacheEntry, code_version, digest
from planner.timetable.calendar import Calendar
from planner.timetable.from_sources import load_timetable, served_stops, with_streets
from planner.timetable.tables import OwnPlaces, Timetable


class Inputs(NamedTuple):
    """What a timetable was made from."""

    feeds: Feeds
    maps: Sequence[MapFile]
    places: Path | None
    paths: Sequence[Path]  # of all those files and folders, and of live data and scenarios: no output may replace them


class Loaded(NamedTuple):
    timetable: Timetable
    notes: list[Message]
    live: list[LiveSource]
    inputs: Inputs


def load_feeds(
    feeds: Sequence[Any],
    headers: Headers,
    realtime: Any,
    encoding: str | None,
    streets: Any,
    ask: Ask | None = None,
    places: Any = None,
) -> Loaded:
    """With `ask`, there is somebody to ask whether a map may be downloaded."""
    wanted, places = identify_map(streets, headers), own_places_path(places)
    found = identify_feeds(_listed(feeds), headers)
    live = live_sources(found, _listed([realtime]), headers)
    opened, notes = open_feeds(found, headers, encoding)
    if isinstance(wanted, MapFile):
        timetable, maps = on_maps(opened.timetable, [wanted])
    else:
        (timetable, maps), map_notes = with_best_map(opened.timetable, wanted, found, headers, ask)
        notes += map_notes
    if timetable.streets.exist:
        notes.append(message("streets_credit"))
    if places:
        timetable = with_own_places(timetable, places, encoding)
    given = [*(feed.content for feed in opened.originals), *(each.path for each in maps), places]
    paths = [each.absolute() for each in (*given, *(source.place for source in live)) if isinstance(each, Path)]
    return Loaded(timetable, notes, live, Inputs(opened, maps, places, paths))


def load_edited(inputs: Inputs, scenario: Scenario) -> tuple[Timetable, Inputs]:
    """With the same maps and places."""
    feeds = replace(inputs.feeds, steps=inputs.feeds.steps + scenario.steps)
    timetable = load_timetable(feeds.sources(), feeds.encoding, warns=False)  # the problems were told on opening
    if inputs.maps:
        timetable = with_streets(timetable, inputs.maps)
    if inputs.places:
        timetable = with_own_places(timetable, inputs.places, feeds.encoding)
    return timetable, inputs._replace(feeds=feeds, paths=[*inputs.paths, *filter(None, [scenario.path])])


def _listed(sources: Sequence[Any]) -> list[Any]:
    flat = (each for source in sources for each in (source if isinstance(source, list | tuple) else [source]))
    return [source for source in flat if source is not None]


# Loads all the feeds, with these copies in place of the newest, by the name of their feed.
Load = Callable[[Mapping[str, Copy]], Timetable]


def open_feeds(found: Sequence[Source | Remote], headers: Headers, encoding: str | None) -> tuple[Feeds, list[Message]]:
    if not found:
        return Feeds([sample()], encoding, load_timetable([sample()], encoding)), [message("sample")]
    with ExitStack() as held:
        downloads = _downloads([each for each in found if isinstance(each, Remote)], headers, held)

        def sources(older: Mapping[str, Copy]) -> list[Source]:
            return [
                each if isinstance(each, Source) else downloads[each.name].source(older.get(each.name))
                for each in found
            ]

        def load(older: Mapping[str, Copy]) -> Timetable:
            return load_timetable(sources(older), encoding)

        newest = _load_newest(downloads, load)
        older = {name: copy for name, each in downloads.items() if (copy := _better_copy(each, newest, load))}
        opened = Feeds(sources(older), encoding, load(older) if older else newest)
        notes = []
        for name, download in downloads.items():
            if name in older:
                notes += download.settle(older[name], _objection(download, _calendar_of(name, newest)))
            else:
                notes += download.settle(download.copies.newest)
    return opened, notes


def _downloads(remotes: list[Remote], headers: Headers, held: ExitStack) -> dict[str, Download]:
    """Refreshed, by the name of their feed."""
    addresses = keyed_addresses([(remote.url, remote.keyed) for remote in remotes], headers)
    downloads = {}
    for remote in sorted(remotes, key=lambda remote: remote.url):  # every process takes its locks in one order
        downloads[remote.name] = Download(remote, addresses[remote.url], held.enter_context(held_copies(remote.url)))
        downloads[remote.name].refresh()
    return downloads


def _load_newest(downloads: Mapping[str, Download], load: Load) -> Timetable:
    """With the newest copy of each feed that loads."""
    while True:
        try:
            return load({})
        except PlannerError as error:
            feed = error.extra.get("feed")
            blamed = [each for name, each in downloads.items() if each.can_reject and feed in (None, name)]
            if not blamed:
                raise
            for download in blamed:
                download.reject_newest(error)


def _better_copy(download: Download, newest: Timetable, load: Load) -> Copy | None:
    """An older copy, if riders would be left waiting by the newest."""
    name, older = download.remote.name, download.copies.all[:-1]
    if not older:
        return None
    best, calendar = None, _calendar_of(name, newest)
    for copy in reversed(older):
        if calendar.next_usual_service(calendar.today()) == calendar.today():
            break  # none can do better, so none need be compiled
        try:
            earlier = _calendar_of(name, load({name: copy}))
        except PlannerError:
            continue
        if calendar.leaves_gap_after(earlier):
            best, calendar = copy, earlier
    return best


def _calendar_of(feed: str, timetable: Timetable) -> Calendar:
    """With this feed's service alone, so that another's does not hide its gap."""
    calendar = timetable.calendar
    if len(timetable.about["feeds"]) == 1:
        return calendar
    is_own_line = np.array([line_id.startswith(f"{feed}:") for line_id in timetable.lines.id.all()])
    is_own_run = is_own_line[timetable.trips.line[timetable.runs["trip"]]]
    services = np.unique(timetable.forward.run_service[is_own_run])
    weekdays = np.bitwise_or.reduce(calendar.service_weekdays[:, services], axis=1, keepdims=True)
    return calendar._replace(service_weekdays=weekdays, any_service=0, levels=calendar.levels.of_feed(feed))


def _objection(download: Download, calendar: Calendar) -> str:
    today = calendar.today()
    start = calendar.next_usual_service(today)
    amount = "no" if start == calendar.next_service(today) else "next to no"
    when = f"until {start}" if start else "from today on"
    return f"The newest download of {download.address} has {amount} service {when}."


class OnMaps(NamedTuple):
    timetable: Timetable
    maps: Sequence[MapFile] = ()


def on_maps(timetable: Timetable, maps: Sequence[MapFile]) -> OnMaps:
    return OnMaps(with_streets(timetable, maps), maps)


def with_best_map(
    timetable: Timetable, wanted: Wanted, found: Sequence[Source | Remote], headers: Headers, ask: Ask | None
) -> tuple[OnMaps, list[Message]]:
    """The chosen maps; else others in the cache; else none. A download that fails never stops the feed."""
    stops = Positions(timetable.stops.lat, timetable.stops.lon).only(served_stops(timetable))
    try:
        return _with_maps(timetable, choose_maps(wanted, found, stops, headers, ask), found, stops)
    except PlannerError as error:
        causes = str(error)
    if not isinstance(wanted, Url) and (kept := maps_covering(stops)):
        with suppress(MapError):
            mapped, notes = _with_maps(timetable, MapChoice(kept), found, stops)
            return mapped, [message("cached_map", causes=causes), *notes]
    return OnMaps(timetable), [message("no_map", causes=causes)]


def _with_maps(
    timetable: Timetable, choice: MapChoice, found: Sequence[Source | Remote], stops: Positions
) -> tuple[OnMaps, list[Message]]:
    if not choice.maps:
        return OnMaps(timetable), list(choice.notes)
    (timetable, maps), notes = build_on_downloads(choice, stops, partial(on_maps, timetable))
    joined = Positions(timetable.stops.lat, timetable.stops.lon).only(timetable.walks.anyone.joins["edge"] != NONE)
    for remote in choice.maps:
        if remote.address:
            note_outline(remote, identity_of(found), joined)
    return OnMaps(timetable, maps), notes


def own_places_path(given: Any) -> Path | None:
    if given is None:
        return None
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"places is the path of a CSV file, not {given!r}.")
    return Path(os.path.expanduser(given))


def with_own_places(timetable: Timetable, path: Path, encoding: str | None) -> Timetable:
    """They are cached, since reading a table takes pandas, which is slow to import."""
    file = Document.of("places", path)

    def build() -> OwnPlaces:
        from planner.places.own_file import read_own_places

        return read_own_places(file, Ends(timetable), encoding)

    version = digest(timetable.about["version"], xxhash.xxh3_128_hexdigest(file.content), encoding or "")
    origin = repr([timetable.about["origin"], str(path.absolute())])
    places = CacheEntry("places", OwnPlaces, origin, digest(code_version("planner.places.own_file"), version)).get(
        build
    )
    return timetable._replace(about=timetable.about | {"version": version[:16]}, own_places=places)
