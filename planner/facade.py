"""The library's front door. Methods import what they need, so that opening a compiled feed is quick."""

import datetime
import math
import os
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from copy import copy
from dataclasses import replace
from functools import wraps
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

from planner.analysis.info import Info, describe
from planner.base.clock import local, parse_date, parse_instant
from planner.base.effort import Effort
from planner.base.errors import InputError
from planner.base.messages import Message, message, say
from planner.base.parsing import Option, with_defaults
from planner.feeds.files import MapFile
from planner.feeds.gbfs.poller import PATIENCE, SystemPoller, current_systems
from planner.feeds.gbfs.system import System
from planner.feeds.realtime import LiveSource
from planner.feeds.urls import Headers
from planner.kernels.transit.warm_up import warm_up_best, warm_up_core, warm_up_on_demand, warm_up_search
from planner.loading import Inputs, load_edited, load_feeds
from planner.options import (
    ALERT_OPTIONS,
    BOARD_OPTIONS,
    CYCLE_OPTIONS,
    DRIVE_OPTIONS,
    LINE_OPTIONS,
    LINES_OPTIONS,
    POSTER_OPTIONS,
    PROBLEM_OPTIONS,
    REACH_OPTIONS,
    RULE_OPTIONS,
    STOP_OPTIONS,
    TIMETABLE_OPTIONS,
    TRIP_OPTIONS,
    VEHICLE_OPTIONS,
    WALK_OPTIONS,
    Options,
    asked_wording,
)
from planner.places.gazetteer import Gazetteer, Match, Place
from planner.results.board import Board
from planner.results.build_board import BoardCursor, board
from planner.results.journey import Result, journey_text
from planner.results.leg import StreetRideResult, Trip, WalkResult
from planner.routing.long_distance import warm_up_layer
from planner.routing.plan import Plan
from planner.routing.request import make_request
from planner.routing.router import Router
from planner.streets.terrain import warm_up_footpaths
from planner.timetable.live.notes import live_notes, unless_stale
from planner.timetable.tables import Timetable

if TYPE_CHECKING:
    import geopandas as gpd
    import networkx as nx
    import pandas as pd

    from planner.analysis.access_frame import Access
    from planner.analysis.reach import Reach
    from planner.analysis.scenarios.scenario import Scenario
    from planner.results.disruptions import Disruptions
    from planner.results.lines import LineInfo, LineMatch
    from planner.results.maps.background import Background, Box
    from planner.results.timetables.line import LineTimetable
    from planner.results.timetables.stop import Poster, StopTimetable
    from planner.results.vehicles import Vehicles
    from planner.routing.problem import TransitProblem
    from planner.streets.problem import StreetProblem
    from planner.timetable.live.poller import Poller

Time = str | datetime.date
Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")


_UNCHANGED = nullcontext()


def _wording(lang: Any, units: Any, clock: Any) -> AbstractContextManager[None]:
    """`asked_wording`, which most questions can skip."""
    if lang is None and units is None and clock is None:
        return _UNCHANGED
    return asked_wording(lang, units, clock)


def _in_asked_wording(method: Callable[Arguments, Answer]) -> Callable[Arguments, Answer]:
    """Apply `lang`, `units` and `clock` before anything else, so that an error in another option follows them too."""

    @wraps(method)
    def answer(*arguments: Arguments.args, **options: Arguments.kwargs) -> Answer:
        with _wording(options.pop("lang", None), options.pop("units", None), options.pop("clock", None)):
            return method(*arguments, **options)

    return answer


def _line_text(line: Any) -> str:
    """A line's id or name as checked text. A number is taken too, since most lines are known by one."""
    return Option(str, "").parse("line", str(line) if isinstance(line, Integral) else line).strip()


class Planner:
    """A timetable, ready for questions. It is safe to share between threads."""

    def __init__(
        self,
        timetable: Timetable,
        messages: list[Message],
        live: Sequence[LiveSource] = (),
        inputs: Inputs | None = None,
        shared: Sequence[SystemPoller] = (),
    ) -> None:
        self._inputs = inputs
        self.timetable, self.messages = timetable, messages  # the messages are notes on the feed
        self.gazetteer, self.version = Gazetteer(timetable), timetable.about["version"]
        self.time_limit = math.inf  # seconds after which a query ends with a LimitError
        self.overlay = timetable  # the timetable with live data. A server sets this, and then needs no poller
        self.system_pollers = shared
        self.served_systems: Sequence[System] = ()  # a server sets these, and then needs no `system_pollers`
        self.poller: Poller | None = None
        if live:
            from planner.timetable.live import poller

            self.poller = poller.Poller(self.gazetteer, list(live))

    @classmethod
    def open(
        cls,
        *feeds: Any,
        headers: Headers | None = None,
        realtime: Any = (),
        encoding: str | None = None,
        streets: Any = None,
        places: Any = None,
        shared: Any = (),
    ) -> "Planner":
        """Open zips, folders, URLs, catalogue ids or `gtfs_kit.Feed`s; with none, the sample.

        They are compiled once, and then read from the cache. `headers` are sent with downloads.
        `realtime` is a file or URL of GTFS-Realtime, or several. `encoding` is that of files that are not Unicode.
        `streets` is an OpenStreetMap file or URL, `auto` or `none`.
        `places` is a CSV of your own names for places.
        `shared` is a system of shared vehicles, or several: the URL of its `gbfs.json`, or a folder of its files.
        """
        return cls(*load_feeds(feeds, headers or {}, realtime, encoding, streets, places=places, shared=shared))

    def edited(self, scenario: "Scenario | str | Path") -> "Planner":
        """A planner on the timetable as a scenario, or its TOML file, changes it. This one stays as it is."""
        from planner.analysis.scenarios.scenario import Scenario

        scenario = Scenario.of(scenario)
        timetable, inputs = load_edited(self._opened_from(), scenario)
        note = message("named_scenario" if scenario.name else "scenario", name=scenario.name)
        live = self.poller.sources if self.poller else ()
        return Planner(timetable, [*self.messages, note], live, inputs, self.system_pollers)

    def to_gtfs(self, path: str | Path) -> list[Path]:
        """Write the feed, with its scenario, as a zip; or several feeds as a zip each, into a folder."""
        from planner.analysis.files import write_gtfs

        return write_gtfs(self._opened_from().feeds, Path(os.path.expanduser(path)), self.input_paths)

    @property
    def input_paths(self) -> Sequence[Path]:
        """The files and folders that this planner was opened from. No output may replace them."""
        return self._inputs.paths if self._inputs else ()

    @property
    def map_files(self) -> Sequence[MapFile]:
        """The OpenStreetMap files that this planner's streets were read from."""
        return self._inputs.maps if self._inputs else ()

    def _opened_from(self) -> Inputs:
        if self._inputs is None:
            raise InputError("This planner has only a compiled timetable. Get one from Planner.open.")
        return self._inputs

    @_in_asked_wording
    def route(self, origin: Place, destination: Place, /, **options: Any) -> Result:
        """The fastest journey, or with `count` several. `planner.options.Options` lists the options."""
        return self.plan(origin, destination, Options.parse(options))

    def plan(self, origin: Place, destination: Place, options: Options, missed: bool = True) -> Result:
        """`route`, with options that are parsed already. `missed=False` skips the searches for missed changes."""
        from planner.results.route import route

        with _wording(options.lang, options.units, options.clock):
            router = self.router(origin, destination, options)
            result = route(router, self._notes_on(router.timetable), missed)
        result.set_background(self._background_in)
        return result

    @_in_asked_wording
    def walk(self, origin: Place, destination: Place, /, **options: Any) -> WalkResult | None:
        """The quickest walk, with its path and directions; or None if there is no way."""
        from planner.results.build_walks import find_walk

        parsed, ends = Options.parse(options, WALK_OPTIONS), self.gazetteer.resolve_ends(origin, destination)
        return find_walk(self.gazetteer, *ends, parsed, self.effort(), self.notes)

    @_in_asked_wording
    def cycle(self, origin: Place, destination: Place, /, **options: Any) -> StreetRideResult | None:
        """The most comfortable quick way by bicycle, with its path and directions; or None if there is no way."""
        return self._street_ride(origin, destination, replace(Options.parse(options, CYCLE_OPTIONS), first="bicycle"))

    @_in_asked_wording
    def drive(self, origin: Place, destination: Place, /, **options: Any) -> StreetRideResult | None:
        """The quickest drive with no traffic, with its path and directions; or None if there is no way."""
        return self._street_ride(origin, destination, replace(Options.parse(options, DRIVE_OPTIONS), first="car"))

    def _street_ride(self, origin: Place, destination: Place, options: Options) -> StreetRideResult | None:
        from planner.results.build_street_rides import find_street_ride

        return find_street_ride(self.gazetteer, *self.gazetteer.resolve_ends(origin, destination), options, self.notes)

    def walk_problem(self, origin: Place, destination: Place, /, wheelchair: bool | None = None) -> "StreetProblem":
        """A walk along streets, as a problem for `planner.search`."""
        from planner.results.build_walks import street_problem

        walker = self.gazetteer.walker(Options.parse({"wheelchair": wheelchair}))
        start, end = self.gazetteer.resolve_ends(origin, destination)
        return street_problem(walker, walker.quickest(walker.walks(start.locations, end.locations)))

    @_in_asked_wording
    def stops(self, name: Place, /, near: Place | None = None, **options: Any) -> list[Match]:
        """The `count` places that best fit a name, code or address, or the stops nearest to a point.

        Places `near` another are listed first. `kinds` picks among stops, addresses, streets, landmarks and areas.
        """
        given = with_defaults(STOP_OPTIONS, options)
        return self.gazetteer.search(name, given["count"], near, given["kinds"])

    @_in_asked_wording
    def departures(self, place: Place, /, **options: Any) -> Board:
        """The next `count` departures, or `arrivals`. For a point, at the nearest stops."""
        given, end = with_defaults(BOARD_OPTIONS, options), self.gazetteer.resolve(place)
        arriving, lines = given.pop("arrivals"), given.pop("lines")
        parsed = Options.of(given)
        cursor = BoardCursor.of(parsed, arriving, end.place.timezone)
        timetable = self.current(cursor.asked)
        return board(timetable, self.gazetteer, end, cursor, parsed, lines, self.effort(), self._notes_on(timetable))

    @_in_asked_wording
    def lines(self, text: str | None = None, *, stop: Place | None = None, **options: Any) -> list["LineMatch"]:
        """The lines in the order of their names, or those that fit a number or name, the best fit first."""
        from planner.results.coverage import Coverage
        from planner.results.lines import find_lines

        given = with_defaults(LINES_OPTIONS, options)
        parsed = Options(modes=given["modes"])
        stops = None if stop is None else Coverage.of(self.gazetteer, self.gazetteer.resolve(stop), parsed, ()).stops
        modes = None if parsed.modes is None else parsed.mode_names
        return find_lines(self.gazetteer, None if text is None else _line_text(text), stops, modes, given["count"])

    @_in_asked_wording
    def line(self, line: "str | int | LineInfo", /, date: Time | None = None, **options: Any) -> "LineTimetable":
        """A line by its id or name: each direction's stops, path and next departures, and the service day's runs."""
        from planner.results.timetables.build_line import AskedDay, line_timetable

        given = with_defaults(LINE_OPTIONS, options | {"date": date})
        asked = AskedDay.of(self.gazetteer, _line_text(getattr(line, "id", line)), given["date"], given["depart"])
        timetable = self.current(asked.instant)
        notes = self._notes_on(timetable)
        return line_timetable(timetable, self.gazetteer, asked, given["direction"], given["runs"], self.effort(), notes)

    @_in_asked_wording
    def stop_timetable(self, place: Place, /, date: Time | None = None, **options: Any) -> "StopTimetable":
        """A whole service day's departures from a place: as a board's rows, and as hours and minutes by line."""
        from planner.results.coverage import Coverage
        from planner.results.timetables.build_stop import stop_timetable

        given, end = with_defaults(TIMETABLE_OPTIONS, options | {"date": date}), self.gazetteer.resolve(place)
        date, lines, with_rows = given.pop("date"), given.pop("lines"), given.pop("rows")
        timezone = end.place.timezone
        day = parse_date(date, timezone)
        timetable = self.current(
            int(time.time()) if day == parse_date(None, timezone) else parse_instant(day, timezone)
        )
        covered = Coverage.of(self.gazetteer.under(timetable), end, Options.of(given), lines)
        notes = self._notes_on(timetable)
        return stop_timetable(timetable, covered, day if date else None, with_rows, self.effort(), notes)

    @_in_asked_wording
    def poster(self, place: Place, /, date: Time | None = None, **options: Any) -> "Poster":
        """A place's timetable for the whole week, with its dates of validity. `to_html()` gives the sheet to print."""
        from planner.results.coverage import Coverage
        from planner.results.timetables.build_poster import poster

        given, end = with_defaults(POSTER_OPTIONS, options | {"date": date}), self.gazetteer.resolve(place)
        day, lines, page = parse_date(given.pop("date"), end.place.timezone), given.pop("lines"), given.pop("page")
        return poster(Coverage.of(self.gazetteer, end, Options.of(given), lines), day, page, self.effort(), self.notes)

    @_in_asked_wording
    def trip(
        self,
        trip_id: str,
        /,
        date: Time | None = None,
        start: str | None = None,
        *,
        lang: str | None = None,
        units: str | None = None,
        clock: int | str | None = None,
    ) -> Trip:
        """One run of a trip. `date` and `start` are a leg's `service_date` and `trip_start`."""
        from planner.results.build_legs import find_trip

        given = with_defaults(TRIP_OPTIONS, {"date": date, "start": start})
        timetable = self.current(int(time.time()))
        notes = self._notes_on(timetable)
        return find_trip(timetable, self.gazetteer, str(trip_id), given["date"], given["start"], self.effort(), notes)

    @_in_asked_wording
    def alerts(self, *, stop: Place | None = None, **options: Any) -> "Disruptions":
        """The alerts in force and coming, and cancelled runs: all, or those of a `line`, a `stop` or an `area`."""
        from planner.results.build_disruptions import disruptions
        from planner.results.selection import Selection

        asked = Selection.of(self.gazetteer, stop, with_defaults(ALERT_OPTIONS, options))
        timetable = self.current(int(time.time()))  # today's alerts tell of later days too
        return disruptions(timetable, self.gazetteer, asked, self._notes_on(timetable))

    @_in_asked_wording
    def vehicles(self, *, stop: Place | None = None, **options: Any) -> "Vehicles":
        """The vehicles with a reported position, or with `estimated` every run under way. It filters like `alerts`."""
        from planner.results.build_vehicles import vehicles
        from planner.results.selection import Selection

        given = with_defaults(VEHICLE_OPTIONS, options)
        asked = Selection.of(self.gazetteer, stop, given)
        timetable = self.current(asked.instant)
        return vehicles(timetable, self.gazetteer, asked, given["estimated"], self.effort(), self._notes_on(timetable))

    @_in_asked_wording
    def reach(self, origin: Place, /, **options: Any) -> "Reach":
        """The stops within `minutes` of a place, each with its arrival and transfers; and isochrones."""
        from planner.analysis.reach import find_reach

        given, end = with_defaults(REACH_OPTIONS, options), self.gazetteer.resolve(origin)
        window, hours = given.pop("window"), given.pop("minutes") / 60
        parsed = Options.of(given | {"within": hours})
        instant = parsed.instant(end.place.timezone)
        timetable = self.current(instant)
        systems = self.shared_systems() if parsed.rents else ()
        return find_reach(
            timetable, self.gazetteer, end, instant, parsed, systems, window, self.effort(), self._notes_on(timetable)
        )

    def matrix(
        self,
        origins: Any,
        destinations: Any = None,
        *,
        output: Any = None,
        scheduler: Any = None,
        encoding: str | None = None,
        **options: Any,
    ) -> "pd.DataFrame | None":
        """Rows of `from_id`, `to_id` and `travel_time`; with `output`, streamed to that CSV or Parquet file instead.

        Origins and destinations are a file's path, a (Geo)DataFrame or a list of places. `scheduler` is Dask's
        address or a `distributed.Client`. `encoding` is that of a CSV that is not Unicode.
        """
        from planner.analysis.files import checked_output
        from planner.analysis.study import Study, travel_times

        path = None if output is None else checked_output(Path(output), origins, destinations, *self.input_paths)
        study = Study(self.current, self.shared_systems, self.gazetteer, origins, destinations, scheduler, encoding)
        found = travel_times(study, path, options)
        if found is not None:
            found.attrs["notes"] = self.notes
        return found

    def access(
        self,
        origins: Any,
        destinations: Any = None,
        *,
        weight: str | Sequence[str] | None = None,
        scheduler: Any = None,
        encoding: str | None = None,
        **options: Any,
    ) -> "Access":
        """A row for each origin: its `id`, and how much of each `weight` column of the destinations it reaches.

        Without a weight, the destinations are counted. The other arguments are those of `matrix`.
        """
        from planner.analysis.access import find_access
        from planner.analysis.points import weight_names
        from planner.analysis.study import Study

        names = weight_names(weight)
        study = Study(
            self.current, self.shared_systems, self.gazetteer, origins, destinations, scheduler, encoding, names
        )
        found = find_access(study, options)
        found.find_background = self._background_in
        found.attrs["notes"] = [*self.notes, *found.attrs["notes"]]
        return found

    def grid(self, metres: int, area: Any = None) -> "gpd.GeoDataFrame":
        """Square cells, with `id`, `lat` and `lon`: those within 1 km of a stop, or else those in an area.

        The area is a shapely polygon in degrees, a GeoDataFrame, or a GeoPackage, GeoJSON or GeoParquet file.
        """
        from planner.analysis.grid import make_grid

        return make_grid(self.gazetteer, metres, area)

    def problem(self, origin: Place, destination: Place, /, **options: Any) -> "TransitProblem":
        """The earliest arrival by vehicle, as a problem for `planner.search`. `within` is 3 hours unless given."""
        return self.problem_of(self.router(origin, destination, Options.parse(options, PROBLEM_OPTIONS)))

    def problem_of(self, router: Router) -> "TransitProblem":
        """`problem`, for the request of an existing router."""
        from planner.results.build_legs import build_journey
        from planner.routing.problem import TransitProblem

        request = router.request
        calendar, day = self.timetable.calendar, local(request.instant, request.origin.place.timezone)
        if not calendar.covers(day):
            raise InputError(calendar.not_covering(day))
        if any(walk.is_near for walk in router.direct_walks):
            raise InputError("These places are a walk apart. Choose two that need a ride.")

        def print_plan(plan: Plan) -> str:
            journey = build_journey(router, plan, {})
            return journey_text(journey, journey.departure, router.options.wheelchair)

        return TransitProblem(router, print_plan)

    @property
    def notes(self) -> list[str]:
        """The notes on the feed, such as its credits, as text."""
        return [say(each) for each in self.messages]

    @property
    def has_live_sources(self) -> bool:
        return bool(self.poller or self.overlay.live.about)

    @property
    def has_shared_sources(self) -> bool:
        return bool(self.system_pollers or self.served_systems)

    def lacks_for(self, street_mode: str) -> str | None:
        """The data that this value of `first` or `last` needs and the planner does not have, in words. Else None."""
        streets = self.timetable.streets
        if street_mode != "walk" and not streets.exist:
            return "a street map"
        if street_mode == "shared" and not self.has_shared_sources:
            return "a system of shared vehicles"
        if street_mode == "car" and not len(streets.park_and_ride.positions):
            return "a park-and-ride car park on the map"
        return None

    def shared_systems(self) -> Sequence[System]:
        """The systems of shared vehicles, one for each source, after a poll of those whose ttl has run out."""
        patience = min(PATIENCE, self.time_limit / 3)  # a host that hangs must leave time to plan without it
        return current_systems(self.system_pollers, patience) or self.served_systems

    def info(self) -> Info:
        """What the feed holds, what is wrong in it, and what is ignored."""
        return describe(self.timetable, self.notes)

    def stats(self, date: Time | None = None) -> "pd.DataFrame":
        """A row for each line on a service day: by default today, or the nearest with the usual service."""
        from planner.analysis.stats import line_stats

        calendar = self.timetable.calendar
        day = parse_date(date, calendar.timezones[0])
        if date is None:
            day = calendar.usual_day(day)
        frame = line_stats(self.gazetteer, day)
        frame.attrs["date"] = day.isoformat()
        frame.attrs["notes"] = [*map(say, calendar.remarks_on(day)), *self.notes]
        return frame

    def to_networkx(self, start: Time, end: Time, **options: Any) -> "nx.DiGraph":
        """The time-expanded graph between two times, under the options for changes, walks and filters."""
        from planner.analysis.graph import time_expanded_graph

        timezone = self.timetable.calendar.timezones[0]
        window = parse_instant(start, timezone), parse_instant(end, timezone, round_up=False)
        return time_expanded_graph(self.gazetteer, *window, Options.parse(options, RULE_OPTIONS))

    def router(self, origin: Place, destination: Place, options: Options) -> Router:
        """A router for a request between two places, on the timetable with its latest live data."""
        effort, request = self.effort(), make_request(self.gazetteer, origin, destination, options)
        if options.rents:
            request = request._replace(systems=self.shared_systems())
        return Router(self.current(request.instant_nearest_now), self.gazetteer, request, effort)

    def effort(self) -> Effort:
        """The time limit of one question. It counts from now, or in a server from when the request arrived."""
        return Effort(self.time_limit)

    def current(self, instant: int) -> Timetable:
        """The timetable for a question about this instant, with live data if there is any."""
        return unless_stale(self.poller.current(instant) if self.poller else self.overlay, self.timetable)

    def _background_in(self, box: "Box") -> "Background":
        from planner.analysis.maps import background_in

        return background_in(self.gazetteer, box)

    def _notes_on(self, timetable: Timetable) -> list[str]:
        return list(map(say, self.messages + live_notes(timetable)))

    def warm_up(self, fully: bool = False) -> None:
        """Compile or load the kernels now, and not during the first question.

        `fully` adds what a server needs beside journeys: look-ups, isochrones and the general core.
        """
        unlimited = copy(self)
        unlimited.time_limit = math.inf
        stop_id = self.timetable.stops.id[0]
        long_ago = "2000-01-01"  # a question about the present could download live data
        warm_up_best()
        warm_up_search()
        if len(self.timetable.walks.usual_cells):
            warm_up_layer()
        unlimited.route(stop_id, stop_id, depart=long_ago)
        if self.timetable.on_demand.exists:
            warm_up_on_demand()
            unlimited.route(stop_id, stop_id, depart=long_ago, on_demand=True)
        if self.timetable.streets.exist:
            warm_up_footpaths(self.timetable.streets)
        if fully:
            warm_up_core()
            unlimited.stops("qq 1")  # the second word might be a line, so this indexes the lines' names too
            unlimited.lines("1", count=1)
            unlimited.reach(stop_id, depart=long_ago, on_demand=True)
            unlimited.stops((0.0, 0.0))
