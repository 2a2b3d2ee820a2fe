"""From the sources that a user names to a timetable, with notes on it and its live sources."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from planner.gtfs.realtime import LiveSource
from planner.gtfs.sources import Headers, identify_feeds, live_sources, load_sources
from planner.transit.cache import load_timetable
from planner.transit.timetable import Timetable


class Loaded(NamedTuple):
    timetable: Timetable
    notes: list[str]
    live: list[LiveSource]


def load_feeds(feeds: Sequence[Any], headers: Headers, realtime: Any, encoding: str | None) -> Loaded:
    found = identify_feeds(_listed(feeds), headers)
    live = live_sources(found, _listed([realtime]), headers)
    timetable, notes = load_sources(found, headers, partial(load_timetable, encoding=encoding))
    return Loaded(timetable, notes, live)


def _listed(sources: Sequence[Any]) -> list[Any]:
    flat = (each for source in sources for each in (source if isinstance(source, list | tuple) else [source]))
    return [source for source in flat if source is not None]
