"""The library's front door. Methods import what they need, so that opening a compiled feed is quick."""

import datetime
import math
import time
from collections.abc import Sequence
from copy import copy
from typing import TYPE_CHECKING, Any

from planner.analysis.info import Info, describe
from planner.base.clock import asked_instant, local, parse_date, parse_instant
from planner.base.effort import Effort
from planner.base.parsing import with_defaults
from planner.errors import InputError
from planner.journeys.results import Result
from planner.loading import load_feeds
from planner.options import (
    BOARD_OPTIONS,
    PROBLEM_OPTIONS,
    REACH_OPTIONS,
    RULE_OPTIONS,
    STOP_OPTIONS,
    TRIP_OPTIONS,
    Options,
)
from planner.places.gazetteer import Gazetteer, Match, Place
from planner.routing.front import Stair
from planner.sources.feeds import Headers
from planner.sources.realtime import LiveSource
from planner.timetable.tables import NOT_LIVE, Timetable

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd

    from planner.analysis.reach import Reach
    from planner.journeys.boards import Board
    from planner.journeys.trips import Trip
    from planner.live.poller import Poller
    from planner.routing.problem import TransitProblem
    from planner.routing.query import Query

Time = str | datetime.date


class Planner:
    """A timetable, ready for questions. It is safe to share between threads."""

    def __init__(self, timetable: Timetable, notes: list[str], live: Sequence[LiveSource] = ()) -> None:
        self.timetable, self.notes = timetable, notes
        self.gazetteer, self.version = Gazetteer(timetable), timetable.about["version"]
        self.time_limit = math.inf  # seconds after which a query ends with a LimitError
        self.overlay = timetable  # with the latest live data, from the poller or from whoever polls in its place
        self.poller: Poller | None = None
        if live:
            from planner.live import poller

            self.poller = poller.Poller(self.gazetteer, list(live))

    @classmethod
    def open(
        cls, *feeds: Any, headers: Headers | None = None, realtime: Any = (), encoding: str | None = None
    ) -> "Planner":
        """Open zips, folders, URLs, catalogue ids or `gtfs_kit.Feed`s; with none, the sample.

        They are compiled once, and then read from the cache. `headers` are sent with downloads.
        `realtime` is a file or URL of GTFS-Realtime, or several. `encoding` is that of files that are not Unicode.
        """
        return cls(*load_feeds(feeds, headers or {}, realtime, encoding))

    def route(self, origin: Place, destination: Place, /, **options: Any) -> Result:
        """The fastest journey, or with `count` several. `planner.options.Options` lists the options."""
        from planner.journeys.route import route

        return route(self.query(origin, destination, **options), list(self.notes))

    def stops(self, text: Place, /, **options: Any) -> list[Match]:
        """The `count` places that best fit a name or code, or that are nearest to a point."""
        return self.gazetteer.search(text, Options.parse(options, STOP_OPTIONS).count)

    def departures(self, place: Place, /, **options: Any) -> "Board":
        """The next `count` departures. For a point, from the stops within 400 m."""
        from planner.journeys.boards import board

        parsed, end = Options.parse(options, BOARD_OPTIONS), self.gazetteer.resolve(place)
        instant = parse_instant(parsed.depart, end.place.timezone)
        return board(self.current(instant), self.gazetteer, end, instant, parsed, list(self.notes), self.effort())

    def trip(self, trip_id: str, /, date: Time | None = None, start: str | None = None) -> "Trip":
        """One run of a trip. `date` and `start` are a leg's `service_date` and `trip_start`."""
        from planner.journeys.trips import find_trip

        given = with_defaults(TRIP_OPTIONS, {"date": date, "start": start})
        timetable = self.current(int(time.time()))
        return find_trip(timetable, self.gazetteer, str(trip_id), given["date"], given["start"], list(self.notes))

    def reach(self, origin: Place, /, **options: Any) -> "Reach":
        """The stops within `minutes` of a place, each with its arrival and transfers; and isochrones."""
        from planner.analysis.reach import find_reach

        given, end = with_defaults(REACH_OPTIONS, options), self.gazetteer.resolve(origin)
        hours = (given.pop("minutes") * 60 + 1e-6) / 3600  # the hair keeps the last second
        parsed = Options.parse(given | {"within": hours})
        instant = asked_instant(parsed, end.place.timezone)
        return find_reach(self.current(instant), self.gazetteer, end, instant, parsed, list(self.notes), self.effort())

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

        Origins and destinations are a CSV's path, a (Geo)DataFrame or a list of places. `scheduler` is Dask's
        address or a `distributed.Client`. `encoding` is that of a CSV that is not Unicode.
        """
        from planner.analysis.matrix_rows import travel_times

        return travel_times(self.current, self.gazetteer, origins, destinations, output, scheduler, encoding, options)

    def problem(self, origin: Place, destination: Place, /, **options: Any) -> "TransitProblem":
        """The earliest arrival by vehicle, as a problem for `planner.search`. `within` is 3 hours unless given."""
        from planner.routing.problem import TransitProblem

        query = self.query(origin, destination, **with_defaults(PROBLEM_OPTIONS, options))
        calendar, day = self.timetable.calendar, local(query.instant, query.origin.place.timezone)
        if not calendar.covers(day):
            raise InputError(f"The timetable covers {calendar.dates()}, and not {day:%Y-%m-%d}.")
        if query.walk_alone is not None:
            raise InputError("These places are a walk apart. Choose two that need a ride.")
        return TransitProblem(query, query.ahead, Stair(0, query.most_transfers), query.limit)

    def info(self) -> Info:
        """What the feed holds, what is wrong in it, and what is ignored."""
        return describe(self.timetable, list(self.notes))

    def stats(self, date: Time | None = None) -> "pd.DataFrame":
        """A row for each line on a service day: by default today, or the nearest day with service."""
        from planner.analysis.stats import line_stats

        calendar = self.timetable.calendar
        day = parse_date(date, calendar.timezones[0])
        day = (date is None and calendar.nearest_service(day)) or day
        frame = line_stats(self.gazetteer, day)
        frame.attrs["date"] = day.isoformat()
        return frame

    def to_networkx(self, start: Time, end: Time, **options: Any) -> "nx.DiGraph":
        """The time-expanded graph between two times, under the options for changes, walks and filters."""
        from planner.analysis.graph import time_expanded_graph

        timezone = self.timetable.calendar.timezones[0]
        window = parse_instant(start, timezone), parse_instant(end, timezone, round_up=False)
        return time_expanded_graph(self.gazetteer, *window, Options.parse(options, RULE_OPTIONS))

    def query(self, origin: Place, destination: Place, /, **options: Any) -> "Query":
        """A question in the search's own terms."""
        from planner.journeys.route import make_query

        return make_query(self.current, self.gazetteer, origin, destination, Options.parse(options), self.effort())

    def effort(self) -> Effort:
        """For one question, whose time starts now."""
        return Effort(self.time_limit)

    def current(self, instant: int) -> Timetable:
        """The timetable for a question about this instant, with live data if there is any."""
        overlay = self.poller.current(instant) if self.poller else self.overlay
        if (overlay.live.about.get("expires") or math.inf) >= time.time():
            return overlay
        stale = overlay.live.about | {"as_of": None, "notes": ["Timetable only: the live data has gone stale."]}
        return self.timetable._replace(live=NOT_LIVE._replace(about=stale))

    def warm_up(self, fully: bool = False) -> None:
        """Compile or load the kernels now, and not during the first question; `fully`, the name index too."""
        unlimited = copy(self)
        unlimited.time_limit = math.inf
        stop_id = self.timetable.stops.id[0]
        unlimited.route(stop_id, stop_id, depart="2000-01-01")  # not now, which could download live data
        if fully:
            unlimited.stops("?")
            unlimited.reach(stop_id, depart="2000-01-01")
            unlimited.stops((0.0, 0.0))
