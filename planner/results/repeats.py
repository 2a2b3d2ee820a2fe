"""What a feed says twice, and a board once: a layover written as two calls, and a run that is there twice."""

from typing import NamedTuple

from planner.base.geo import distance
from planner.base.names import fold
from planner.timetable.directory import Directory
from planner.timetable.entities import Stop
from planner.timetable.runs import run_pattern, run_stops, run_times, scheduled_times
from planner.timetable.tables import Timetable

_SAME_SPOT = 150  # metres


class Due(NamedTuple):
    """A run's call on a service day."""

    run: int
    day: int
    position: int


def layover(timetable: Timetable, directory: Directory, due: Due) -> range:
    """The positions of this call, and of those next to it that are at the same place."""
    stops = run_stops(timetable, due.run)

    def goes_nowhere(position: int) -> bool:
        return _is_one_place(directory.stop(stops.item(position)), directory.stop(stops.item(position + 1)))

    first = last = due.position
    while first > 0 and goes_nowhere(first - 1):
        first -= 1
    while last < len(stops) - 1 and goes_nowhere(last):
        last += 1
    return range(first, last + 1)


def are_one_run(timetable: Timetable, directory: Directory, one: Due, other: Due, arriving: bool) -> bool:
    """Whether they are of one line, and by the timetable make the same calls from here on; or arriving, up to here.

    One may leave out calls between the ends, as a national feed does beside a local one.
    """
    lines = [directory.line(run_pattern(timetable, due.run).line) for due in (one, other)]
    if len({(fold(line.name), line.submode or line.mode) for line in lines}) > 1:
        return False
    fewer, more = sorted((_ride(timetable, directory, due, arriving) for due in (one, other)), key=len)
    if not (_is_one_call(fewer[0], more[0]) and _is_one_call(fewer[-1], more[-1])):
        return False
    unmatched = iter(more)
    return all(any(_is_one_call(call, each) for each in unmatched) for call in fewer)


class _Call(NamedTuple):
    stop: Stop
    instant: int


def _ride(timetable: Timetable, directory: Directory, due: Due, arriving: bool) -> list[_Call]:
    stops, times = run_stops(timetable, due.run), run_times(timetable, due.run, due.day)
    arrivals, departures = times.arrivals, times.departures
    if (scheduled := scheduled_times(timetable, due.run)) is not None:
        arrivals, departures = scheduled["arrival"], scheduled["departure"]
    positions = range(due.position + 1) if arriving else range(due.position, len(stops))
    return [
        _Call(
            directory.stop(stops.item(position)),
            times.day_start + (departures if position == positions.start else arrivals).item(position),
        )
        for position in positions
    ]


def _is_one_call(one: _Call, other: _Call) -> bool:
    """Two feeds may spell a stop differently, or place it so."""
    return one.instant == other.instant and (one.stop.name == other.stop.name or _are_close(one.stop, other.stop))


def _is_one_place(one: Stop, other: Stop) -> bool:
    if one.stop_id == other.stop_id or (one.station is not None and one.station == other.station):
        return True
    return one.name == other.name and _are_close(one, other)


def _are_close(one: Stop, other: Stop) -> bool:
    if one.lat is None or one.lon is None or other.lat is None or other.lon is None:
        return False
    return distance(one.lat, one.lon, other.lat, other.lon) <= _SAME_SPOT
