"""From a schedule to a compiled timetable. GTFS's rules are settled here, so that the search stays small."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from typing import Any, get_type_hints

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from planner.base.arrays import Lists, Texts, offsets, ranges, records
from planner.base.memory import release_memory
from planner.base.terminal import progress
from planner.feeds.gtfs.schedule import Schedule
from planner.feeds.gtfs.tariff import pack
from planner.feeds.gtfs.translated import Translated
from planner.kernels.transit.network import Times
from planner.streets.tables import NO_STREETS
from planner.timetable.build.boarding_points import settle_boarding_points
from planner.timetable.build.bounds import ride_hops
from planner.timetable.build.calendar import Services
from planner.timetable.build.on_demand import build_on_demand
from planner.timetable.build.places import build_places, stop_platforms, stop_service
from planner.timetable.build.runs import (
    block_numbers,
    build_links,
    build_runs,
    build_stop_patterns,
    measure_stop_patterns,
    trips_of_runs,
)
from planner.timetable.build.walks import build_profile_walks, build_walks, cut_off_platforms, station_walks
from planner.timetable.networks import build_patterns, networks
from planner.timetable.tables import (
    NO_OWN_PLACES,
    NOT_LIVE,
    RUN,
    Agencies,
    Lines,
    StopPatterns,
    Stops,
    Timetable,
    Trips,
)


def build_timetable(schedule: Schedule) -> Timetable:
    """Compiles a schedule. It empties `schedule.calls` on the way, to keep the peak of memory down."""
    with progress("Building the timetable", 5) as advance, ThreadPoolExecutor(2) as pool:
        trips, calls = schedule.trips, schedule.calls
        trips["first"] = offsets(trips["calls"])[:-1]
        trips["block_number"] = block_numbers(schedule)
        trips["stop_pattern"], stop_patterns, pattern_shapes = build_stop_patterns(trips, calls)
        shapes = Lists(schedule.shape_points.to_numpy(), offsets(schedule.shapes["points"]))
        headsigns = Texts.of(calls["headsign"].cat.categories.tolist())
        times = Times(departures=calls["departure"].to_numpy(), arrivals=calls["arrival"].to_numpy())
        schedule.calls = calls = pd.DataFrame()
        release_memory()
        stop_lines = _stop_lines(schedule, stop_patterns)
        advance(1)

        timezone, timezones = pd.factorize(schedule.agencies["timezone"])
        schedule.lines["timezone"] = timezone[schedule.lines["agency"]]
        line_counts, services, run_trips = np.diff(stop_lines.first), Services(schedule), trips_of_runs(schedule)
        platforms = stop_platforms(schedule.stops, line_counts > 0)
        service = stop_service(schedule, stop_patterns, run_trips)
        places = pool.submit(build_places, schedule, stop_patterns, stop_lines, platforms, service)
        pathways = station_walks(schedule)
        problems = schedule.problems + cut_off_platforms(schedule, pathways, line_counts > 0)
        boarding_points = settle_boarding_points(
            schedule, stop_patterns, line_counts, np.union1d(pathways.source, pathways.target)
        )
        stop_frame = schedule.stops.assign(
            stop_group=boarding_points.stop_group, boarding_point=boarding_points.of_stop
        )
        stops = _columns(Stops, stop_frame, platforms=platforms, lines=stop_lines)
        profiles = pool.submit(
            build_profile_walks,
            stops.locations(),
            boarding_points.stop_groups,
            boarding_points.rules,
            pathways,
            NO_STREETS,
        )
        runs, layouts = build_runs(schedule, run_trips, stop_patterns, boarding_points, times.departures)
        patterns = build_patterns(runs, layouts, times.arrivals, times.departures, any_service=services.any_day)
        release_memory()
        advance(1)

        links = build_links(schedule, stop_patterns, services, boarding_points.timed, patterns, times)
        del times, runs
        release_memory()
        measured = pool.submit(measure_stop_patterns, stop_patterns, pattern_shapes, shapes, schedule.stops)
        forward, backward = networks(patterns, links, int(boarding_points.stop_groups.first_boarding_point[-1]))
        rides = ride_hops(forward, patterns.hops, boarding_points.stop_groups)
        advance(1)
        calendar = services.calendar(schedule, timezones.tolist(), patterns)
        walks = build_walks(profiles.result(), boarding_points.stop_groups, rides, forward, calendar)
        release_memory()
        advance(1)

        pattern_shapes, metres = measured.result()
        measured_patterns = StopPatterns(stop_patterns, metres, pattern_shapes, shapes, headsigns)
        return Timetable(
            about={"feeds": schedule.feeds, "problems": [asdict(problem) for problem in problems]},
            agencies=_columns(Agencies, schedule.agencies),
            lines=_columns(Lines, schedule.lines),
            stops=stops,
            places=places.result(),
            own_places=NO_OWN_PLACES,
            trips=_columns(Trips, trips),
            stop_patterns=measured_patterns,
            calendar=calendar,
            runs=records(RUN, **{name: patterns.runs[name] for name in RUN.names or ()}),
            forward=forward,
            backward=backward,
            stop_groups=boarding_points.stop_groups,
            transfer_rules=boarding_points.rules,
            ride_hops=rides,
            on_demand=build_on_demand(schedule, measured_patterns, line_counts > 0),
            pathways=pathways,
            streets=NO_STREETS,
            walks=walks,
            tariffs=np.frombuffer(pack(schedule.tariffs), np.uint8),
            translated=Translated.of(schedule.translated),
            live=NOT_LIVE,
        )


def _columns(kind: Any, frame: pd.DataFrame, **given: Any) -> Any:
    """A named tuple of type `kind`, whose fields are the frame's columns of the same names unless they are `given`."""
    taken = {
        name: _texts(frame[name]) if hint is Texts else frame[name].to_numpy()
        for name, hint in get_type_hints(kind).items()
        if name not in given
    }
    return kind(**taken, **given)


def _texts(column: pd.Series) -> Texts:
    """Arrow lays texts out as `Texts` does, so none need become a Python object."""
    nothing, zero = pa.scalar("", pa.large_string()), pa.scalar("\0", pa.large_string())
    texts = pa.table({"text": column.astype("str")})["text"].combine_chunks()
    _, first, data = pc.binary_join_element_wise(texts, nothing, zero).buffers()
    first = np.frombuffer(first, np.int64, len(column) + 1)
    return Texts(np.frombuffer(data, np.uint8, first[-1]), first)


def _stop_lines(schedule: Schedule, stop_patterns: Lists) -> Lists:
    stop_pattern, line = schedule.trips[["stop_pattern", "line"]].drop_duplicates().to_numpy().T
    lengths = np.diff(stop_patterns.first)[stop_pattern]
    stop = stop_patterns.items["stop"][ranges(stop_patterns.first[stop_pattern], lengths)]
    pairs = pd.DataFrame({"stop": stop, "line": np.repeat(line, lengths)}).drop_duplicates().sort_values("line")
    return Lists.of(pairs["stop"].to_numpy(), pairs["line"].to_numpy(np.int32), len(schedule.stops))
