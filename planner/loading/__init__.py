"""From the sources that a user names to a timetable, with its streets, notes on them, and its live sources."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from planner.analysis.scenarios.feeds import Feeds
from planner.analysis.scenarios.scenario import Scenario
from planner.base.messages import Message, message
from planner.feeds.map_choice import Ask, identify_map
from planner.feeds.map_files import MapFile
from planner.feeds.realtime import LiveSource
from planner.feeds.sources import identify_feeds, live_sources
from planner.feeds.urls import Headers
from planner.loading.feeds import open_feeds
from planner.loading.maps import on_maps, with_best_map
from planner.places.with_own import own_places_path, with_own_places
from planner.timetable.from_feeds import load_timetable
from planner.timetable.tables import Timetable
from planner.timetable.with_streets import with_streets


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
