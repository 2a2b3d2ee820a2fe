"""The endpoints that a map needs: the feed's extent and tiles, the network, docks, a search's progress, an example."""

from dataclasses import replace
from datetime import date, datetime
from typing import Annotated, Any
from weakref import WeakKeyDictionary

import msgspec
import numpy as np
from flask import Response

from planner import Planner
from planner.analysis.exploration import Exploration, explore_stops
from planner.analysis.info import Info
from planner.analysis.outline import Outline, network_outline
from planner.base.clock import local, parse_instant
from planner.base.declared import Declared, about, as_json
from planner.base.language import closest
from planner.base.parsing import Option
from planner.feeds.gbfs.system import Dock
from planner.options import ALERT_OPTIONS, STREET_MODES, WORDING, Options
from planner.results.selection import Area
from planner.streets.pedestrian import usual_ranges
from planner.timetable.from_sources import served_stops
from planner.timetable.names import asked_tag
from planner.web.api import CACHEABLE, ENDS, SEARCHED_OPTIONS
from planner.web.endpoints import Api, Given, city, host, reply, revalidated, take
from planner.web.errors import Refusal
from planner.web.examples import ExampleJourney, example_journey
from planner.web.tiles import BaseMap, Tiles, base_map, raster_tiles

api = Api("Maps", Refusal)

# The library's summary, without the feed's problems: those are for whoever runs the server.
_PUBLIC_FIELDS = {each.name: each.type for each in msgspec.structs.fields(Info) if each.name != "problems"}
_PublicInfo: Any = msgspec.defstruct("PublicInfo", _PUBLIC_FIELDS.items(), bases=(Declared,))
# The outlines as JSON, by language. The keys are weak, so that a replaced feed is freed.
_outlines = WeakKeyDictionary[Planner, dict[str | None, bytes]]()
_AREA = {"area": ALERT_OPTIONS["area"]}
_TIME = {"time": Option(date, "The time for which counts are wanted: ISO 8601, or HH:MM for today. Default: now.")}


class ServedInfo(_PublicInfo):
    """The feed that is served."""

    nearest_date: Annotated[date | None, about("The first day with the usual service from today on, or else the last.")]
    sample: Annotated[bool, about("It is the built-in sample, and its notes say so.")]
    live: Annotated[bool, about("It has live sources, whether or not they work just now.")]
    credits: Annotated[list[str], about("The notes that the data's licences require to be shown.")]
    bounds: Annotated[
        list[list[float]] | None, about("Latitude and longitude of the south-west and north-east of most stops.")
    ]
    tiles: Annotated[Tiles | None, about("The map's background, if it is made of images.")]
    base_map: Annotated[BaseMap | None, about("The map's background, if it is made of vector tiles.")]
    base_map_coming: Annotated[bool, about("A base map is being built from the street map. Ask again in a while.")]
    max_walk: Annotated[int, about("That option's default in metres, which depends on whether there is a street map.")]
    max_access: Annotated[
        int, about("That option's default in metres, which depends on whether there is a street map.")
    ]
    street_modes: Annotated[list[str], about("The values of first and last that the data allows.")]


class CountedDock(Declared):
    """A dock of shared vehicles."""

    name: Annotated[str, about("Its name.")]
    lat: Annotated[float, about("Its latitude, in degrees.")]
    lon: Annotated[float, about("Its longitude, in degrees.")]
    vehicles: Annotated[int | None, about("How many vehicles can be taken. Null if the system does not say.")]
    spaces: Annotated[int | None, about("How many can be returned. Null if that is not known, or has no limit.")]


class SystemDocks(Declared):
    """The docks of one system of shared vehicles."""

    name: Annotated[str, about("The system's name.")]
    as_of: Annotated[datetime | None, about("The time of the counts. Null if the system has given none.")]
    fresh: Annotated[bool, about("The counts are near enough to the asked time for journeys to rely on them.")]
    docks: Annotated[list[CountedDock], about("Its installed docks.")]


class Docks(Declared):
    """The docks of shared vehicles."""

    systems: Annotated[list[SystemDocks], about("Each system that is served.")]


@api.answers("/api/info", WORDING, ServedInfo)
def info(given: Given) -> Response:
    """What the feed holds, where and when it applies, and the map's tiles."""
    served, background = city(), host().background()
    is_coming = background.is_coming  # read before the file, which may arrive at any moment
    summary, calendar, stops = served.info(), served.timetable.calendar, served.timetable.stops
    zones = served.timetable.on_demand.zones
    at_stops = np.c_[stops.lat, stops.lon][served_stops(served.timetable)]
    placed = np.vstack([at_stops, np.c_[zones["south"], zones["west"]], np.c_[zones["north"], zones["east"]]])
    usual = usual_ranges(served.timetable.streets.exist)
    result = ServedInfo(
        **{name: getattr(summary, name) for name in _PUBLIC_FIELDS},
        nearest_date=calendar.usual_day(calendar.today()),
        sample=any(note.code == "sample" for note in served.messages),
        live=served.has_live_sources,
        credits=[str(note) for note in served.messages if note.code.endswith("_credit")],
        bounds=np.percentile(placed, [2, 98], axis=0).tolist() if len(placed) else None,
        tiles=raster_tiles(background),
        base_map=base_map(background),
        base_map_coming=is_coming,
        max_walk=usual.max_walk,
        max_access=usual.max_access,
        street_modes=[mode for mode in STREET_MODES if not served.lacks_for(mode)],
    )
    return reply(result)


@api.answers("/api/docks", _TIME | WORDING, Docks)
def docks(given: Given) -> Response:
    """The docks of shared bicycles and scooters, with their counts."""
    served = city()
    timezone = served.timetable.calendar.timezones[0]
    instant = parse_instant(take(given, _TIME)["time"], timezone)
    systems = [
        SystemDocks(
            name=system.name,
            as_of=local(system.as_of, timezone) if system.as_of else None,
            fresh=system.counts_hold_at(instant),
            docks=list(map(_counted, system.docks)),
        )
        for system in served.shared_systems()
    ]
    return revalidated(as_json(Docks(systems)), "application/json")


def _counted(dock: Dock) -> CountedDock:
    if dock.vehicles is None:
        return CountedDock(dock.name, dock.lat, dock.lon, vehicles=None, spaces=None)
    return CountedDock(dock.name, dock.lat, dock.lon, dock.vehicles_for_rent, dock.spaces if dock.is_returning else 0)


@api.answers("/api/network", _AREA | WORDING, Outline)
def network(given: Given) -> Response:
    """The lines' paths and the places, the most important first."""
    if area := take(given, _AREA)["area"]:
        return reply(network_outline(city().gazetteer, Area.parse(area)), CACHEABLE)
    return revalidated(_outline(city()), "application/json")


def _outline(served: Planner) -> bytes:
    asked, outlines = asked_tag(), _outlines.setdefault(served, {})
    language = asked and closest(asked, served.timetable.translated.languages.all())
    if language not in outlines:
        outlines[language] = as_json(network_outline(served.gazetteer))
    return outlines[language]


@api.answers("/api/explore", ENDS | SEARCHED_OPTIONS, Exploration)
def explore(given: Given) -> Response:
    """The stops that A* expands to find the earliest arrival, under each of its bounds and under none."""
    own, served = take(given, ENDS), city()
    options = replace(Options.parse(given), details=True)
    result = served.plan(own["from"], own["to"], options, missed=False)
    return reply(explore_stops(served.router(own["from"], own["to"], options), result))


@api.answers("/api/example", {}, ExampleJourney)
def example(given: Given) -> Response:
    """Two places and a time with a journey in this feed, to try the other endpoints with."""
    return reply(example_journey(city()))
