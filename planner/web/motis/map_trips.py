"""MOTIS's `map/trips`: the hops from stop to stop that vehicles make in a box and a span of time."""

from collections.abc import Iterator

import numpy as np
from msgspec import UNSET

from planner import InputError, LimitError
from planner.base.arrays import NONE, spread
from planner.base.clock import parse_instant
from planner.base.parsing import Option
from planner.results.build_runs import run_calls
from planner.results.on_vehicle import RunId
from planner.results.selection import Area, lines_near
from planner.timetable.road_paths import road_path
from planner.timetable.runs import describe_run, live_records
from planner.timetable.tables import Timetable
from planner.timetable.under_way import (
    DatedRuns,
    are_cancelled,
    arrivals,
    departures,
    made_calls,
    next_calls,
    patterns_of,
    runs_between,
    waypoints,
)
from planner.web.motis.objects import Translator, mode
from planner.web.motis.parameters import CORNERS, asked_time, box, moment
from planner.web.motis.results import TripInfo, TripSegment, polyline
from planner.web.motis.serving import Values, serve

_MOST_SEGMENTS = 20_000
_LONGEST_SPAN = 3600  # seconds
# The least zoom at which each mode is shown, so that a map of a whole country is not sent every bus.
_LEAST_ZOOM = {"air": 0, "rail": 4, "coach": 4, "ferry": 8, "subway": 9}
_LEAST_ZOOM_OF_OTHERS = 11
_MAP_TRIPS = {
    **CORNERS,
    "startTime": moment("The start of the span of time"),
    "endTime": moment("Its end, at most an hour later"),
    "zoom": Option(float, "The map's zoom level. Buses and trams are shown from 11.", None, 0, 30, required=True),
    "precision": Option(int, "How many decimals of a degree the polylines keep.", 5, 0, 7),
}


@serve("/api/v6/map/trips", _MAP_TRIPS, list[TripSegment], older_version=5)
def map_trips(translator: Translator, values: Values, warnings: list[str]) -> list[TripSegment]:
    """The vehicles in a box, each with its way from one stop to the next."""
    timezone = translator.city.timetable.calendar.timezones[0]
    start, end = (parse_instant(asked_time(values, name), timezone) for name in ("startTime", "endTime"))
    if end < start:
        raise InputError("endTime is before startTime.")
    if end - start > _LONGEST_SPAN:
        raise LimitError(f"endTime may be at most {_LONGEST_SPAN} seconds after startTime.")
    timetable = translator.city.current(start)
    area, modes = box(values), timetable.lines.mode
    near = lines_near(timetable, area).tolist()
    lines = [line for line in near if values["zoom"] >= _LEAST_ZOOM.get(modes[line], _LEAST_ZOOM_OF_OTHERS)]
    runs, leaves, reaches = _hops(
        timetable, runs_between(timetable, patterns_of(timetable, lines), start, end), start, end
    )
    shown = np.flatnonzero(_may_cross(timetable, runs, leaves, reaches, area))
    if len(shown) > _MOST_SEGMENTS:
        raise LimitError(f"The box has {len(shown):,} segments in that time, and may have {_MOST_SEGMENTS:,}.")
    return list(_segments(translator, timetable, runs.take(shown), leaves[shown], reaches[shown], values["precision"]))


def _hops(timetable: Timetable, runs: DatedRuns, start: int, end: int) -> tuple[DatedRuns, np.ndarray, np.ndarray]:
    """Each hop that is under way between two instants: its run, and the positions of the calls at its two ends.

    A hop leads past any cancelled calls, from one call that is made to the next.
    """
    first, last = np.maximum(next_calls(timetable, runs, start), 1), next_calls(timetable, runs, end + 1)
    made_last = made_calls(timetable, runs.run, last, step=1)
    row, reaches = spread(first, np.maximum(np.maximum(last, made_last) + 1, first))
    leaves = made_calls(timetable, runs.run[row], reaches - 1, step=-1)
    is_made = (leaves != NONE) & ~are_cancelled(timetable, runs.run[row], reaches)
    runs, leaves, reaches = runs.take(row[is_made]), leaves[is_made], reaches[is_made]
    is_then = (departures(timetable, runs, leaves) <= end) & (arrivals(timetable, runs, reaches) >= start)
    return runs.take(is_then), leaves[is_then], reaches[is_then]


def _may_cross(
    timetable: Timetable, runs: DatedRuns, leaves: np.ndarray, reaches: np.ndarray, area: Area
) -> np.ndarray:
    """Whether the box round each hop's two stops overlaps the area."""
    one, other = waypoints(timetable, runs.run, leaves), waypoints(timetable, runs.run, reaches)
    (south, north), (west, east) = np.sort([one.lat, other.lat], axis=0), np.sort([one.lon, other.lon], axis=0)
    return (south <= area.north) & (north >= area.south) & (west <= area.east) & (east >= area.west)


def _segments(
    translator: Translator,
    timetable: Timetable,
    runs: DatedRuns,
    leaves: np.ndarray,
    reaches: np.ndarray,
    precision: int,
) -> Iterator[TripSegment]:
    directory, effort = translator.city.gazetteer, translator.city.effort()
    here, there = waypoints(timetable, runs.run, leaves), waypoints(timetable, runs.run, reaches)
    starts = live_records(timetable, runs.run)["start"]
    columns = (runs.run, runs.day, starts, leaves, reaches, here.shape, here.metres, there.metres)
    for run, day, start, first, last, shape, from_metres, to_metres in zip(
        *(each.tolist() for each in columns), strict=True
    ):
        effort.check()
        described = describe_run(timetable, directory, run, day, start)
        origin, destination = run_calls(timetable, directory, run, day, range(first, last + 1, last - first))
        if shape != NONE:
            path = directory.along(shape, from_metres, to_metres)
        elif (on_roads := road_path(timetable, directory, run, first, last, effort)) is not None:
            path = on_roads
        else:
            path = np.array([[origin.lon, origin.lat], [destination.lon, destination.lat]])
        line, trip_id = (
            described.line,
            translator.trip_id(RunId(described.trip_id, described.service_date, described.start)),
        )
        yield TripSegment(
            trips=[TripInfo(trip_id, line.name)],
            mode=mode(line),
            distance=round(to_metres - from_metres),
            origin=translator.place(origin, origin.scheduled_stop),
            destination=translator.place(destination, destination.scheduled_stop),
            departure=origin.departure,
            arrival=destination.arrival,
            scheduled_departure=origin.scheduled_departure or origin.departure,
            scheduled_arrival=destination.scheduled_arrival or destination.arrival,
            real_time=described.live,
            polyline=polyline(path, precision).points,
            route_color=line.colour.removeprefix("#") if line.colour else UNSET,
        )
