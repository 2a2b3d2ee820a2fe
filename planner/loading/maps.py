"""The street maps that a timetable is walked on: those asked for, or the best to be had."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from planner.base.arrays import NONE
from planner.base.errors import MapError, PlannerError
from planner.base.messages import Message, message
from planner.feeds.files import Source
from planner.feeds.kept_maps import maps_covering, note_outline
from planner.feeds.map_choice import Ask, Wanted, choose_maps
from planner.feeds.map_downloads import Choice, build_on_downloads
from planner.feeds.map_files import MapFile
from planner.feeds.positions import Positions
from planner.feeds.remote import Remote
from planner.feeds.sources import identity_of
from planner.feeds.urls import Address, Headers
from planner.timetable.tables import Timetable
from planner.timetable.with_streets import served_stops, with_streets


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
    if not isinstance(wanted, Address) and (kept := maps_covering(stops)):
        with suppress(MapError):
            mapped, notes = _with_maps(timetable, Choice(kept), found, stops)
            return mapped, [message("cached_map", causes=causes), *notes]
    return OnMaps(timetable), [message("no_map", causes=causes)]


def _with_maps(
    timetable: Timetable, choice: Choice, found: Sequence[Source | Remote], stops: Positions
) -> tuple[OnMaps, list[Message]]:
    if not choice.maps:
        return OnMaps(timetable), list(choice.notes)
    (timetable, maps), notes = build_on_downloads(choice, stops, partial(on_maps, timetable))
    joined = Positions(timetable.stops.lat, timetable.stops.lon).only(timetable.walks.anyone.joins["edge"] != NONE)
    for remote in choice.maps:
        if remote.address:
            note_outline(remote, identity_of(found), joined)
    return OnMaps(timetable, maps), notes
