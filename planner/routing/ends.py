"""The first and last walks of a journey, as the kernels read them."""

from collections.abc import Iterator, Sequence

import numpy as np

from planner.base.arrays import offsets, ranges, read_only
from planner.kernels.network import CHANGE, NONE, NOWHERE
from planner.places.gazetteer import End
from planner.timetable.direction import Direction
from planner.timetable.directory import Directory
from planner.timetable.tables import Timetable
from planner.walking.estimates import SECONDS_PER_METRE
from planner.walking.locations import Location, Locations
from planner.walking.pedestrian import LONGEST_ALONE, LONGEST_WALK, usual_ranges
from planner.walking.walker import Walk, Walker

# Seconds at the usual speed.
_SHORT_WALK = usual_ranges(has_map=False).max_walk * SECONDS_PER_METRE
_HARDLY_FARTHER = 100


class EndWalks:
    """One rider's first and last walks, and those all the way. Each is found once: it may be a long search."""

    def __init__(self, directory: Directory, walker: Walker, are_long: bool) -> None:
        """Long ones go as far from a stop as from a point."""
        self._directory, self.walker = directory, walker.far_from_stops() if are_long else walker
        self.are_long = self.walker is not walker
        self._of_end: dict[tuple[tuple[Location, ...], Direction], np.ndarray] = {}
        self._direct: dict[tuple[tuple[Location, ...], tuple[Location, ...]], list[Walk]] = {}

    def of(self, end: End, direction: Direction) -> np.ndarray:
        key = tuple(end.locations), direction
        if key not in self._of_end:
            find = _long_end_walks if self.are_long else end_walks
            self._of_end[key] = find(self._directory, self.walker, end, direction)
        return self._of_end[key]

    def direct(self, origin: End, destination: End) -> list[Walk]:
        key = tuple(origin.locations), tuple(destination.locations)
        if key not in self._direct:
            metres = max(self.walker.longest_alone, LONGEST_ALONE)
            self._direct[key] = self.walker.walks(origin.locations, destination.locations, metres)
        return self._direct[key]


def end_walks(directory: Directory, walker: Walker, end: End, direction: Direction) -> np.ndarray:
    """CHANGE records: forward, the walks from an end to the berths around it; backward, those to the end."""
    timetable = directory.timetable
    if end.is_point:
        return read_only(_around(directory, walker, end.locations[0], direction))
    # A stop's walks were worked out with the timetable.
    changes = timetable.walks.footing(walker.pedestrian.step_free).changes.towards(direction)
    berths = {timetable.stops.berth.item(stop) for stop in end.platforms}
    first, end_change = changes.lists["first_change"], changes.lists["end_change"]
    lists = (changes.items[first.item(berth) : end_change.item(berth)].data for berth in berths)
    return np.frombuffer(b"".join(lists), CHANGE)  # far quicker than concatenating records


def many_end_walks(
    directory: Directory, walker: Walker, ends: Sequence[End], direction: Direction
) -> tuple[np.ndarray, np.ndarray]:
    """Those of many ends, one after another; and where each end's start."""
    points = [end.locations[0] for end in ends if end.is_point]
    of_points: Iterator[np.ndarray] = iter(())
    if points:
        found = walker.around_each(Locations.of(points), directory.served, inward=not direction.is_forward)
        walks = _as_changes(directory, found.others, found.ways)
        of_points = iter(np.split(walks, found.centres.searchsorted(np.arange(1, len(points)))))
    lists = [next(of_points) if end.is_point else end_walks(directory, walker, end, direction) for end in ends]
    return np.frombuffer(b"".join(each.data for each in lists), CHANGE), offsets([len(each) for each in lists])


def _long_end_walks(directory: Directory, walker: Walker, end: End, direction: Direction) -> np.ndarray:
    """The same for a walker who goes farther from a stop than changes may, with one walk for each berth."""
    walks = end_walks(directory, walker, end, direction)
    if end.is_point:
        return walks
    limit = walker.pedestrian.max_walk
    walks = walks.take(np.flatnonzero(walks["radius"] <= limit))
    if limit > LONGEST_WALK:
        spots = {directory.timetable.stops.spot.item(each.stop): each for each in end.locations if each.is_placed}
        farther = [_around(directory, walker, location, direction) for location in spots.values()]
        walks = np.concatenate([walks, *farther], dtype=CHANGE)
    quickest_first = np.argsort(walker.seconds(walks), kind="stable")
    walks = walks.take(quickest_first[np.sort(np.unique(walks["berth"][quickest_first], return_index=True)[1])])
    walks["radius"] = 0
    return read_only(walks)


def berth_table(timetable: Timetable, places: Sequence[End]) -> np.ndarray:
    """A row with the berths of each place, filled up with NONE."""
    if not places:
        return NOWHERE
    first, rows = timetable.spots.first_berth, []
    for place in places:
        spots = np.unique(timetable.stops.spot[place.platforms])
        rows.append(ranges(first[spots], first[spots + 1] - first[spots]))
    table = np.full((len(rows), max(map(len, rows))), NONE, np.int32)
    for row, berths in zip(table, rows, strict=True):
        row[: len(berths)] = berths
    return read_only(table)


def nearest_berths(walks: np.ndarray) -> list[int]:
    """Those of a short walk, or else hardly farther than the nearest."""
    longest = max(_SHORT_WALK, walks["foot"].min(initial=np.inf) + _HARDLY_FARTHER)
    return walks["berth"][walks["foot"] <= longest].tolist()


def _around(directory: Directory, walker: Walker, location: Location, direction: Direction) -> np.ndarray:
    return _as_changes(directory, *walker.around(location, directory.served, inward=not direction.is_forward))


def _as_changes(directory: Directory, near: np.ndarray, ways: np.ndarray) -> np.ndarray:
    """`near` are among the stops with service."""
    timetable = directory.timetable
    walks = timetable.spots.changes_to(timetable.stops.spot[directory.served.stop[near]], ways)
    walks["radius"] = 0  # they are within `max_access`, so `max_walk` must not rule them out
    return walks
