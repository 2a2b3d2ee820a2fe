"""The compiled timetable: plain arrays, which the cache maps from disk.

kernels/transit/network.py explains the arrays that the search reads, and the words run, pattern, boarding point and
link. `Timetable`, at the end of this file, holds all the tables.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np

from planner.base.arrays import Flag, Int32, Int64, Lists, Texts, layout, layout_of, offsets, read_only, records
from planner.base.name_index import NO_NAMES, NameIndex
from planner.feeds.gtfs.translated import Translated
from planner.kernels.transit.network import CALL, CHANGE, NO_RULE, Bounds, Changes, Changing, Hops, Network
from planner.options import Options
from planner.streets.pedestrian import LONGEST_WALK, TOP_SPEED, USUAL_SPEED, USUAL_TRANSFER_TIME, usual_ranges
from planner.streets.tables import Streets
from planner.streets.walks import Locations, Pathways
from planner.timetable.calendar import NO_DAYTIME, Calendar, Daytime
from planner.timetable.on_demand import OnDemand

Item = TypeVar("Item")
# The quickest rider that options can describe. `Walks.any_bounds` are built for this rider, so they hold for all.
ANY_RIDER = Changing(LONGEST_WALK, pace=USUAL_SPEED / TOP_SPEED, transfer_time=0, transfer_margin=0)


@dataclass(frozen=True, slots=True)
class Direction:
    """The direction of time in which a search runs.

    An *instant* is a Unix time. A search's *time* is seconds from the asked instant, and grows in either direction.
    """

    is_forward: bool

    @property
    def opposite(self) -> "Direction":
        return BACKWARD if self.is_forward else FORWARD

    def time(self, instant: int, asked: int) -> int:
        return instant - asked if self.is_forward else asked - instant

    def instant(self, time: int, asked: int) -> int:
        return asked + time if self.is_forward else asked - time

    def ordered(self, items: Iterable[Item]) -> list[Item]:
        """Turns chronological order into the order in which the search meets the items, or the reverse."""
        return list(items) if self.is_forward else list(reversed(list(items)))


FORWARD, BACKWARD = Direction(is_forward=True), Direction(is_forward=False)


def asked_direction(options: Options) -> Direction:
    return FORWARD if options.arrive_by is None else BACKWARD


def usual_rider(has_map: bool) -> Changing:
    """The quickest rider for whom `Walks.usual_bounds` hold."""
    return Changing(usual_ranges(has_map).max_walk, pace=1.0, transfer_time=USUAL_TRANSFER_TIME, transfer_margin=0)


class RunRecord(NamedTuple):
    trip: Int32
    pattern: Int32
    headway: Int32  # 0 where the times are exact


class LiveRunRecord(NamedTuple):
    first: Int64  # index into `Live.scheduled`; NONE if only a closure changes the run, and not its times
    start: Int32  # its timetabled first departure, which identifies the run
    cancelled: Flag
    added: Flag
    seated_only: Flag  # the run exists only for riders who stay seated on a late vehicle


RUN, LIVE_RUN = layout_of(RunRecord), layout_of(LiveRunRecord)
STOP_PATTERN_CALL = np.dtype(
    [
        ("stop", "i4"),
        ("sequence", "u4"),
        ("headsign", "i4"),
        ("pickup", "i1"),
        ("drop_off", "i1"),
        ("is_timepoint", "?"),
    ]
)
SCHEDULED_CALL = layout(
    arrival="i4",
    departure="i4",
    expected_departure="i4",  # later than the time to board by, if the vehicle is late from its previous trip
    moved_from="i4",  # the timetabled stop if the platform has changed, or NONE
    predicted="?",
)
# The boarding point of a line or a trip that transfers.txt singles out at a stop. Either `line` or `trip` is NONE.
SINGLED_BOARDING_POINT = layout(stop="i4", line="i4", trip="i4", boarding_point="i4")
TRANSFER_RULE = layout(source="i4", target="i4", rule="i4")  # between two boarding points


class Stops(NamedTuple):
    id: Texts
    name: Texts
    code: Texts
    platform: Texts
    timezone: Texts
    lat: np.ndarray
    lon: np.ndarray
    kind: np.ndarray  # location_type
    parent: np.ndarray
    wheelchair: np.ndarray
    stop_group: np.ndarray
    boarding_point: np.ndarray  # the first boarding point of its stop group
    platforms: Lists  # the stops that it stands for as an origin or destination, such as a station's platforms
    lines: Lists  # the lines that call at the stop

    def lines_at(self, stops: Iterable[int]) -> set[int]:
        return {line for stop in stops for line in self.lines[stop].tolist()}

    def are_served_by(self, lines: np.ndarray) -> np.ndarray:
        """Mark the stops at which any of the lines in this mask calls."""
        return np.diff(offsets(lines[self.lines.items])[self.lines.first]) > 0

    def locations(self, joins: np.ndarray | None = None) -> Locations:
        return Locations(np.arange(len(self.lat)), self.lat, self.lon, self.parent, joins=joins)


class StopGroups(NamedTuple):
    """A *stop group* is a set of stops at one position, with the same transfer rules.

    Its first boarding point is for every trip that transfers.txt does not single out there.
    """

    first_boarding_point: np.ndarray  # CSR offsets
    stop: np.ndarray  # the group's stop with the most lines
    served: np.ndarray
    singled: np.ndarray  # SINGLED_BOARDING_POINT: all boarding points but each group's first

    def of_boarding_point(self) -> np.ndarray:
        """The stop group of each boarding point."""
        return np.repeat(np.arange(len(self.stop), dtype=np.int32), np.diff(self.first_boarding_point))

    def stop_at(self, boarding_points: Any) -> Any:
        """The `stop` of the group that each boarding point belongs to."""
        return self.stop[self.first_boarding_point.searchsorted(boarding_points, "right") - 1]

    def changes_to(self, stop_groups: np.ndarray, footpaths: np.ndarray) -> np.ndarray:
        """CHANGE records for walks to these stop groups, under the usual rule."""
        boarding_point, end = self.first_boarding_point[stop_groups], self.first_boarding_point[stop_groups + 1]
        return records(
            CHANGE,
            walk_seconds=footpaths["walk_seconds"],
            lift_seconds=footpaths["lift_seconds"],
            counted_metres=footpaths["counted_metres"],
            boarding_point=boarding_point,
            boarding_points=end - boarding_point,
            rule=NO_RULE,
        )


class TransferRules(NamedTuple):
    """transfers.txt as TRANSFER_RULE records, also for the stops at which only live data may call."""

    general: np.ndarray  # between the first boarding points of two stop groups, for all their boarding points
    exceptions: np.ndarray  # for the boarding points of a route or trip
    linked: np.ndarray  # where a timed change between two single runs is stored as a link


class BothDirections(NamedTuple):
    """The changes for a search forward in time, and for one backward."""

    forward: Changes
    backward: Changes

    def towards(self, direction: Direction) -> Changes:
        return self.forward if direction.is_forward else self.backward


NO_CELLS = read_only(np.empty(0, np.int32))


class Walks(NamedTuple):
    """The changes, and the bounds, which are built from those very changes."""

    anyone: BothDirections
    step_free: BothDirections
    joins: np.ndarray  # JOIN per stop: where it meets the streets. Empty without a map
    usual_bounds: Bounds  # for `usual_rider` and any slower rider
    any_bounds: Bounds  # weaker, but they hold for every rider
    usual_hops: Hops  # the graphs of the two bounds, kept so that the bounds can be repaired under live data
    any_hops: Hops
    daytime: Daytime = NO_DAYTIME
    # Per boarding point: its cell of the long-distance layer, for the usual `max_walk` and for any.
    usual_cells: np.ndarray = NO_CELLS
    any_cells: np.ndarray = NO_CELLS

    def changes(self, step_free: bool) -> BothDirections:
        return self.step_free if step_free else self.anyone


class Termini(NamedTuple):
    """Where the trips with each headsign end. A headsign often names a town that no stop is named after."""

    headsign: Texts
    folded: Texts  # the headsign as `fold` normalises it
    place: np.ndarray


class Places(NamedTuple):
    """What a name can stand for. A *place* is a set of stops of one name that lie together.

    The *hubs* come next. A hub joins places whose names differ only in a platform's mark, as Market A and Market B do.
    The *districts* come last. A district joins the places of an airport, or those whose names start with its own.
    """

    stop: np.ndarray  # the stop that gives the place its id and position
    name: Texts
    is_hub: np.ndarray
    is_district: np.ndarray
    is_station: np.ndarray  # it has a station, or a mode with larger vehicles than buses
    radius: np.ndarray  # for a district, the metres to its farthest place. Otherwise 0
    platforms: Lists
    within: np.ndarray  # the hub or station that has all its platforms, or NONE
    importance: np.ndarray  # log2 of its service over the median place's
    renown: np.ndarray  # how well its name tells where another place is, in the unit of importance
    of_stop: np.ndarray  # per stop: the place of its name, or NONE
    district_of_stop: np.ndarray  # or NONE
    names: NameIndex  # each place's own name, in order, and then the translations and the airports' other names
    folded: Texts  # per name: its spelling as `fold` normalises it
    termini: Termini


class OwnPlaces(NamedTuple):
    """The places that a server's host has added by name."""

    names: NameIndex  # one name for each place, in order
    stop_id: Texts  # "" for a place that is only a position
    lat: np.ndarray
    lon: np.ndarray


NO_OWN_PLACES = OwnPlaces(NO_NAMES, Texts.of([]), np.empty(0), np.empty(0))


class Agencies(NamedTuple):
    id: Texts
    name: Texts
    url: Texts
    phone: Texts


class Lines(NamedTuple):
    id: Texts
    short_name: Texts
    long_name: Texts
    mode: Texts
    colour: Texts
    text_colour: Texts
    description: Texts
    url: Texts
    route_type: np.ndarray
    is_restricted: np.ndarray  # only eligible riders may use it
    has_unread_service: np.ndarray  # it has on-demand service in a form that the planner does not read
    agency: np.ndarray
    timezone: np.ndarray  # into the calendar's zones


class Trips(NamedTuple):
    id: Texts
    headsign: Texts
    short_name: Texts
    line: np.ndarray
    stop_pattern: np.ndarray
    block_number: np.ndarray  # the same for the trips that one vehicle makes in turn; NONE for a trip in no block
    direction: np.ndarray
    wheelchair: np.ndarray
    bikes_allowed: np.ndarray


class StopPatterns(NamedTuple):
    """The calls and shape that many trips share, without their times."""

    calls: Lists  # of STOP_PATTERN_CALL
    metres: np.ndarray  # per call: along the shape, or else from stop to stop
    shape: np.ndarray  # NONE where there is none that fits
    shapes: Lists  # of latitude and longitude
    headsigns: Texts

    def metres_of(self, stop_pattern: int) -> np.ndarray:
        return self.metres[self.calls.first.item(stop_pattern) : self.calls.first.item(stop_pattern + 1)]


class Live(NamedTuple):
    """What an overlay of live data adds to a timetable. The live runs come last in `Timetable.runs`."""

    runs: np.ndarray  # LIVE_RUN
    scheduled: np.ndarray  # SCHEDULED_CALL
    listed: np.ndarray  # CALL, for the live patterns: the calls as boards list them, cancelled ones included
    # For the network's last calls: whether the closure of a stop, line, mode or agency cancels it.
    closed_calls: np.ndarray
    stops: np.ndarray  # the stops at which only live runs call
    open_service: np.ndarray  # each run's service if nothing were closed; empty if nothing is
    closures: list[Any]
    vehicles: dict[str, Any]  # by `run_key`
    alerts: dict[str, Any]
    about: dict[str, Any]  # the data's age, its counts and errors; empty if no live data was asked for

    @property
    def in_use(self) -> bool:
        return self.about.get("as_of") is not None


NOT_LIVE = Live(
    runs=np.empty(0, LIVE_RUN),
    scheduled=np.empty(0, SCHEDULED_CALL),
    listed=np.empty(0, CALL),
    closed_calls=np.empty(0, bool),
    stops=np.empty(0, np.int64),
    open_service=np.empty(0, np.int32),
    closures=[],
    vehicles={},
    alerts={},
    about={},
)


class Timetable(NamedTuple):
    about: dict[str, Any]  # feeds, problems, and a version that changes with the feeds
    agencies: Agencies
    lines: Lines
    stops: Stops
    places: Places
    own_places: OwnPlaces
    trips: Trips
    stop_patterns: StopPatterns
    calendar: Calendar
    runs: np.ndarray  # RUN, in the forward network's order
    forward: Network
    backward: Network
    stop_groups: StopGroups
    transfer_rules: TransferRules
    ride_hops: Hops
    on_demand: OnDemand
    pathways: Pathways
    streets: Streets
    walks: Walks
    tariffs: np.ndarray  # packed bytes, which only a question about fares unpacks
    translated: Translated
    live: Live

    def are_served(self) -> np.ndarray:
        """Marks the stops and zones that have any service, by timetable or on demand."""
        is_served = np.diff(self.stops.lines.first) > 0
        is_served[self.on_demand.members] = True
        return is_served

    @property
    def first_live_run(self) -> int:
        return len(self.runs) - len(self.live.runs)
