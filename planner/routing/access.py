"""The access table: the ways to get from a request's places to the stops, and from the stops to the places.

The search enters and leaves the network only by this table's rows. A row is a walk, or a street ride or an on-demand
ride with the walks round it. Each has its seconds, surcharge and time window, and a `Path` that gives its segments.
Walking past a via place is a row too, so the search needs no rule for that.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from planner.base.arrays import NONE, concatenated, offsets, ranges, read_only
from planner.base.effort import Effort
from planner.kernels.transit.access import fill_walk_rows
from planner.kernels.transit.cost import COMFORTABLE
from planner.kernels.transit.network import ACCESS_ROW, CHANGE, END, NOWHERE
from planner.kernels.transit.rules import is_near
from planner.options import Options
from planner.places.gazetteer import End
from planner.routing.request import Request
from planner.routing.segments import Segment, Visit
from planner.routing.street_rides import Platforms, StreetRides
from planner.streets.directions import Directions, find_directions
from planner.streets.pedestrian import LONGEST_ALONE, LONGEST_WALK
from planner.streets.rides.search import Rides
from planner.streets.walker import Walk, Walker
from planner.streets.walks import Location, Locations
from planner.timetable.directory import Directory
from planner.timetable.tables import BACKWARD, FORWARD, Direction, Timetable

Path = Callable[[Location, int], Sequence[Segment]]  # takes a row's stop and `choice`; gives its segments in time order


class Rows(NamedTuple):
    """The rows of one side of the table. The search reads `records`, and `paths` turn its choices back into legs."""

    records: np.ndarray  # ACCESS_ROW
    paths: list[Path]  # indexed by a record's `path`

    def segments(self, row: int, stop: Location) -> Sequence[Segment]:
        return self.paths[self.records["path"].item(row)](stop, self.records["choice"].item(row))


class AccessTable(NamedTuple):
    to_stops: Rows  # from the origin, and from the via places
    from_stops: Rows  # to the via places, and to the destination
    places: int  # how many values a row's `place` can have: END, and one for each stop group of a via place
    through: np.ndarray  # [via place, k]: the boarding points at which a vehicle passes the place, padded with NONE


class EndWalks:
    """One rider's walks from and to places. They are cached, since each may take a long search."""

    def __init__(self, directory: Directory, options: Options, effort: Effort) -> None:
        self._directory, self.walker, self.effort = directory, directory.walker(options), effort
        # The best journey may walk as far from a named stop as from a point.
        self.end_walker = self.walker.far_from_stops() if options.prefers_best else self.walker
        # Only a map shows water. Without one, the best journey takes a quay as a sign of it: see `may_cross_water`.
        self.quays = directory.quays if options.prefers_best and not self.walker.terrain.has_map else frozenset()
        self._rows: dict[tuple[Platforms, bool], np.ndarray] = {}
        self._direct: dict[tuple[Platforms, Platforms], list[Walk]] = {}
        self._directions: dict[Walk, Directions] = {}

    def rows(self, platforms: Platforms, direction: Direction) -> np.ndarray:
        """The rows for the walks from the place to the stops round it or, backward, from those stops to the place."""
        key = platforms, direction.is_forward
        if key not in self._rows:
            rows = _walk_rows(self.end_walker, _walks_around(self._directory, self.end_walker, platforms, direction))
            if len(platforms) > 1 and len({(each.lat, each.lon) for each in platforms}) > 1:
                rows = _quickest_rows(rows)
            if self.quays:
                rows = self._over_land(rows, platforms, direction)
            self._rows[key] = read_only(rows)
        return self._rows[key]

    def of_end(self, end: End, direction: Direction) -> Rows:
        platforms = tuple(end.locations)
        return Rows(self.rows(platforms, direction), [partial(self.segments, platforms, direction, [])])

    def direct(self, origin: Platforms, destination: Platforms) -> list[Walk]:
        """The walks from each platform of the origin to each of the destination, even if too long to be a journey."""
        if (origin, destination) not in self._direct:
            metres = max(self.end_walker.longest_alone, LONGEST_ALONE)
            walks = self.end_walker.walks(origin, destination, metres)
            if self.quays:
                walks = [walk for walk in walks if not self.may_cross_water(walk)]
            self._direct[origin, destination] = walks
        return self._direct[origin, destination]

    def alone(self, origin: Platforms, destination: Platforms) -> Walk | None:
        """The quickest direct walk that is short enough to be a journey by itself."""
        return self.end_walker.alone(self.direct(origin, destination))

    def directions(self, walk: Walk) -> Directions:
        if walk not in self._directions:
            self._directions[walk] = find_directions(self.walker.terrain, walk, self._directory.stop_name)
        return self._directions[walk]

    def segments(
        self, platforms: Platforms, direction: Direction, segments: list[Segment], stop: Location, choice: int
    ) -> list[Segment]:
        """The given segments, then the walk between the platforms and the stop. With `partial`, this is a `Path`."""
        if stop in platforms:
            return direction.ordered(segments)
        walk = self._known(platforms, stop, direction)
        if self.quays and self.may_cross_water(walk):
            walk = self._walk_over_land(platforms, stop, direction) or walk
        return direction.ordered([*segments, walk])

    def may_cross_water(self, walk: Walk) -> bool:
        """Whether the walk is a long estimate to or from a quay. A point may still walk to its nearest stop."""
        if self.quays.isdisjoint((walk.origin.stop, walk.destination.stop)) or not self.walker.is_doubtful(walk):
            return False
        for point in (walk.origin, walk.destination):
            if point.is_point:
                return len(self._directory.around(point.lat, point.lon, walk.footpath.metres - 1).stops) > 0
        return True

    def _known(self, platforms: Platforms, stop: Location, direction: Direction) -> Walk:
        if direction.is_forward:
            return self.end_walker.known(platforms, (stop,))
        return self.end_walker.known((stop,), platforms)

    def _walk_over_land(self, platforms: Platforms, stop: Location, direction: Direction) -> Walk | None:
        origins, destinations = direction.ordered([platforms, (stop,)])
        walks = self.end_walker.walks(origins, destinations)
        return self.end_walker.quickest([walk for walk in walks if walk.is_near and not self.may_cross_water(walk)])

    def _over_land(self, rows: np.ndarray, platforms: Platforms, direction: Direction) -> np.ndarray:
        """The rows that cannot cross water. If another platform has a walk over land, a row takes that walk."""
        has_quay, kept = not self.quays.isdisjoint(each.stop for each in platforms), np.ones(len(rows), bool)
        for row, index in enumerate(self._directory.timetable.stop_groups.stop_at(rows["boarding_point"]).tolist()):
            if not has_quay and index not in self.quays:
                continue
            stop = self._directory.location(index)
            if self.may_cross_water(self._known(platforms, stop, direction)):
                if walk := self._walk_over_land(platforms, stop, direction):
                    rows["seconds"][row] = rows["walking"][row] = walk.seconds
                else:
                    kept[row] = False
        return rows[kept]


class _Rider(NamedTuple):
    """A rider who has got to these platforms of a place without a vehicle, and is about to leave them."""

    place: int  # an index into `Request.ends`
    platforms: Platforms
    segments: list[Segment]  # the walks and visits so far; in reverse order of time if they were found backward

    @property
    def seconds(self) -> int:
        return sum(segment.seconds for segment in self.segments)


def with_street_rides(
    table: AccessTable, request: Request, street_rides: StreetRides, most_seconds: int
) -> AccessTable:
    """The table with rows for the rides from the origin by `first`, and to the destination by `last`."""
    origin, destination = tuple(request.origin.locations), tuple(request.destination.locations)

    def extended(rows: Rows, direction: Direction) -> Rows:
        mode = request.options.street_mode(direction.is_forward)
        platforms = origin if direction.is_forward else destination
        rides = street_rides.to_stops(mode, platforms, direction, most_seconds)
        if rides and not request.via:
            longest = street_rides.longest_ride(mode, request.options, origin, destination)
            if longest < math.inf:
                rides = [each.only(each.riding - each.far.seconds <= longest) for each in rides]
        if not rides:
            return rows
        records = street_rides.rows(rides)
        records["vias"] = 0 if direction.is_forward else len(request.via)
        return merged_rows([rows, Rows(records, [partial(_ride_segments, each, platforms) for each in rides])])

    return table._replace(
        to_stops=extended(table.to_stops, FORWARD),
        from_stops=extended(table.from_stops, BACKWARD),
    )


def _ride_segments(rides: Rides, platforms: Platforms, stop: Location, choice: int) -> Sequence[Segment]:
    return rides.segments(choice, platforms[rides.near.owner.item(0)], stop)


def access_table(request: Request, timetable: Timetable, walks: EndWalks) -> AccessTable:
    """The table's walks."""
    if not request.via:
        return AccessTable(
            walks.of_end(request.origin, FORWARD),
            walks.of_end(request.destination, BACKWARD),
            places=1,
            through=NOWHERE,
        )
    options, places = request.options, _ViaWalks(request, timetable, walks)
    to_stops = [places.rows(places.from_end(FORWARD), FORWARD, END)]
    from_stops = [places.rows(places.from_end(BACKWARD), BACKWARD, END)]
    stay = options.via_stay
    if options.prefers_best:  # getting off one vehicle and on to the next is a change, which should be comfortable
        stay = max(stay, options.transfer_time + options.transfer_margin + COMFORTABLE)
    for via in range(1, len(request.via) + 1):
        for platforms in places.stop_groups(via):
            arrived, place = [_Rider(via, platforms, [])], len(to_stops)
            from_stops.append(places.rows(arrived, BACKWARD, place))
            to_stops.append(places.rows(places.past_vias(places.after_visit(arrived, stay), FORWARD), FORWARD, place))
    return AccessTable(
        merged_rows(to_stops), merged_rows(from_stops), len(to_stops), _through_points(request, timetable)
    )


def walk_all_the_way(request: Request, timetable: Timetable, walks: EndWalks) -> list[Segment] | None:
    """The quickest walk from the origin past any via places to the destination, or None if it is not a journey."""
    if not request.via:
        walk = walks.alone(tuple(request.origin.locations), tuple(request.destination.locations))
        return [walk] if walk else None
    places = _ViaWalks(request, timetable, walks)
    at_last_via = [rider for rider in places.from_end(FORWARD) if rider.place == len(request.via)]
    return next((rider.segments for rider in places.at_next_place(at_last_via, FORWARD)), None)


class _ViaWalks:
    """The walks between the places of a request that has via places. Places are numbered from the origin, as 0."""

    def __init__(self, request: Request, timetable: Timetable, walks: EndWalks) -> None:
        self._timetable, self._walks, self._stay = timetable, walks, request.options.via_stay
        self._platforms = [tuple(end.locations) for end in request.ends]
        self._vias = range(1, len(request.via) + 1)

    def stop_groups(self, place: int) -> list[Platforms]:
        """A via place's platforms by stop group, since it may be wide. The origin and destination are not split."""
        if place not in self._vias:
            return [self._platforms[place]]
        by_stop_group = defaultdict(list)
        for platform in self._platforms[place]:
            by_stop_group[NONE if platform.is_point else self._timetable.stops.stop_group.item(platform.stop)].append(
                platform
            )
        return list(map(tuple, by_stop_group.values()))

    def from_end(self, direction: Direction) -> list[_Rider]:
        """A rider at the origin (backward, the destination), and riders at each via place that they can walk on to."""
        place = 0 if direction.is_forward else len(self._platforms) - 1
        return self.past_vias([_Rider(place, self._platforms[place], [])], direction)

    def past_vias(self, riders: list[_Rider], direction: Direction) -> list[_Rider]:
        """These riders, who are all at one place, and riders who have walked on and visited each further via place."""
        if not riders or _next_place(riders, direction) not in self._vias:
            return riders
        return riders + self.past_vias(self.after_visit(self.at_next_place(riders, direction), self._stay), direction)

    def at_next_place(self, riders: list[_Rider], direction: Direction) -> list[_Rider]:
        """The riders after walking to the next place. Each walk must be short enough to be a journey by itself."""

        def walk(here: Platforms, there: Platforms) -> Walk | None:
            return self._walks.alone(*direction.ordered([here, there]))

        return self._first_at_each_stop_group(riders, _next_place(riders, direction), walk) if riders else []

    def after_visit(self, riders: list[_Rider], stay: int) -> list[_Rider]:
        """The riders after their stay at the via place where they are. They may walk across it during the stay."""

        def visit(here: Platforms, there: Platforms) -> Visit | None:
            if here == there:
                return Visit(stay)
            to_all = self._walks.direct(here, self._platforms[riders[0].place])  # one search serves every stop group
            across = self._walks.walker.quickest([walk for walk in to_all if walk.destination in there])
            return Visit(max(stay, across.seconds)) if across else None

        return self._first_at_each_stop_group(riders, riders[0].place, visit) if riders else []

    def _first_at_each_stop_group(
        self, riders: list[_Rider], place: int, segment_between: Callable[[Platforms, Platforms], Segment | None]
    ) -> list[_Rider]:
        """For each stop group of the place, the rider who gets there soonest with one more segment."""
        found = []
        for stop_group in self.stop_groups(place):
            self._walks.effort.check()  # a place may have hundreds of stop groups
            arrivals = [
                _Rider(place, stop_group, [*each.segments, segment])
                for each in riders
                if (segment := segment_between(each.platforms, stop_group))
            ]
            found += sorted(arrivals, key=lambda rider: rider.seconds)[:1]
        return found

    def rows(self, riders: list[_Rider], direction: Direction, place: int) -> Rows:
        """The rows for each rider's segments followed by a walk to a stop. `place` fills the rows' `place` field."""
        paths: list[Path] = [partial(self._walks.segments, each.platforms, direction, each.segments) for each in riders]
        by_vias = defaultdict(list)
        for path, rider in enumerate(riders):
            rows = self._walks.rows(rider.platforms, direction).copy()
            rows["seconds"] += rider.seconds
            rows["walking"] += sum(segment.seconds for segment in rider.segments if isinstance(segment, Walk))
            vias = rider.place if direction.is_forward else rider.place - 1
            rows["place"], rows["path"], rows["vias"] = place, path, vias
            by_vias[vias].append(rows)
        return Rows(
            concatenated([_quickest_rows(concatenated(each, ACCESS_ROW)) for each in by_vias.values()], ACCESS_ROW),
            paths,
        )


def _next_place(riders: list[_Rider], direction: Direction) -> int:
    return riders[0].place + (1 if direction.is_forward else -1)


def merged_rows(tables: list[Rows]) -> Rows:
    """Several sets of rows as one, with each record's `path` renumbered."""
    records = concatenated([table.records for table in tables], ACCESS_ROW)
    first_paths = offsets([len(table.paths) for table in tables])[:-1]
    records["path"] += first_paths.repeat([len(table.records) for table in tables]).astype(np.int32)
    return Rows(read_only(records), [path for table in tables for path in table.paths])


def _quickest_rows(rows: np.ndarray) -> np.ndarray:
    """The quickest row for each boarding point. Less walking settles a tie."""
    rows = rows.take(np.lexsort((rows["walking"], rows["seconds"])))
    return rows.take(np.sort(np.unique(rows["boarding_point"], return_index=True)[1]))


def _through_points(request: Request, timetable: Timetable) -> np.ndarray:
    """`AccessTable.through`. With `via_stay` the rider must get off, so it has no boarding points."""
    first, rows = timetable.stop_groups.first_boarding_point, []
    for place in request.via:
        stop_groups = np.unique(timetable.stops.stop_group[[] if request.options.via_stay else place.platforms])
        rows.append(ranges(first[stop_groups], first[stop_groups + 1] - first[stop_groups]))
    table = np.full((len(rows), max(1, *map(len, rows))), NONE, np.int32)
    for row, boarding_points in zip(table, rows, strict=True):
        row[: len(boarding_points)] = boarding_points
    return read_only(table)


def many_walk_rows(
    directory: Directory, walker: Walker, ends: Sequence[End], direction: Direction
) -> tuple[np.ndarray, np.ndarray]:
    """The rows of many places in one array, and the CSR offsets of each place's rows. For reach and matrices."""
    points = [end.locations[0] for end in ends if end.is_point]
    of_points: Iterator[np.ndarray] = iter(())
    if points:
        found = walker.around_each(Locations.of(points), directory.served, inward=not direction.is_forward)
        walks = _as_changes(directory, found.others, found.footpaths)
        of_points = iter(np.split(walks, found.centres.searchsorted(np.arange(1, len(points)))))
    lists = [
        next(of_points) if end.is_point else _walks_around(directory, walker, end.locations, direction) for end in ends
    ]
    walks = concatenated(lists, CHANGE)
    counts = np.where(is_near(walker.limits, walks), walks["boarding_points"], 0)
    return _walk_rows(walker, walks), offsets(counts)[offsets([len(each) for each in lists])]


def _walk_rows(walker: Walker, walks: np.ndarray) -> np.ndarray:
    """Access rows from CHANGE records: one for each boarding point that a walk within the limit leads to."""
    changing, rows = walker.limits, np.empty(len(walks), ACCESS_ROW)
    count = fill_walk_rows(read_only(walks), changing, rows)
    if count > len(rows):
        rows = np.empty(count, ACCESS_ROW)
        fill_walk_rows(walks, changing, rows)
    return rows[:count]


def _walks_around(
    directory: Directory, walker: Walker, platforms: Sequence[Location], direction: Direction
) -> np.ndarray:
    """The walks between the platforms and the stops nearby, as CHANGE records.

    A stop's walks up to `LONGEST_WALK` are stored in the timetable. Only a point or a longer limit needs a search.
    """
    timetable, parts = directory.timetable, []
    is_point = platforms[0].is_point
    if not is_point:
        changes = timetable.walks.changes(walker.pedestrian.step_free).towards(direction)
        for boarding_point in {timetable.stops.boarding_point.item(each.stop) for each in platforms}:
            first_change, end_change, _, _ = changes.lists.item(boarding_point)
            parts.append(changes.items[first_change:end_change])
    if is_point or walker.pedestrian.max_walk > LONGEST_WALK:
        for location in platforms if is_point else _one_for_each_stop_group(timetable, platforms):
            near, footpaths = walker.around(location, directory.served, inward=not direction.is_forward)
            parts.append(_as_changes(directory, near, footpaths))
    return parts[0] if len(parts) == 1 else concatenated(parts, CHANGE)


def _one_for_each_stop_group(timetable: Timetable, platforms: Sequence[Location]) -> list[Location]:
    return list({timetable.stops.stop_group.item(each.stop): each for each in platforms if each.is_placed}.values())


def _as_changes(directory: Directory, near: np.ndarray, footpaths: np.ndarray) -> np.ndarray:
    """The footpaths as CHANGE records. `near` has the index in `directory.served` of each footpath's stop.

    They are within `max_access`. Their counted metres stay 0, so that `max_walk` does not rule them out.
    """
    walks = directory.changes_to_served.take(near)
    walks["walk_seconds"], walks["lift_seconds"] = footpaths["walk_seconds"], footpaths["lift_seconds"]
    return walks
