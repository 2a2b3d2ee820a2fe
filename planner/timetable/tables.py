"""The direction of time in which a search runs.

The compiled timetable: plain arrays, which the cache maps from disk.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np

from planner.base.arrays import Flag, Int32, Int64, Lists, Texts, layout, layout_of, records
from planner.base.name_index import NO_NAMES, NameIndex
from planner.feeds.gtfs.translated import Translated
from planner.kernels.transit.network import CALL, CHANGE, USUAL, Bounds, Changes, Changing, Hops, Network
from planner.options import Options
from planner.streets.profile import LONGEST_WALK, TOP_SPEED, USUAL_SPEED, USUAL_TRANSFER_TIME, usual_ranges
from planner.streets.tables import Streets
from planner.streets.walks import Locations, Pathways
from planner.timetable.calendar import NO_DAYTIME, Calendar, Daytime

Item = TypeVar("Item")


@dataclass(frozen=True, slots=True)
class Direction:
    """A search's *time* is seconds from the asked instant, and always grows as it goes."""

    is_forward: bool

    @property
    def opposite(self) -> "Direction":
        return BACKWARD if self.is_forward else FORWARD

    def time(self, instant: int, asked: int) -> int:
        return instant - asked if self.is_forward else asked - instant

    def instant(self, time: int, asked: int) -> int:
        return asked + time if self.is_forward else asked - time

    def ordered(self, items: Iterable[Item]) -> list[Item]:
        """From the order of time to the order in which the search meets them, or back."""
        return list(items) if self.is_forward else list(reversed(list(items)))


FORWARD, BACKWARD = Direction(is_forward=True), Direction(is_forward=False)


def asked_direction(options: Options) -> Direction:
    return FORWARD if options.arrive_by is None else BACKWARD


# The quickest riders for whom each set of bounds holds.
ANY_RIDER = Changing(LONGEST_WALK, pace=USUAL_SPEED / TOP_SPEED, transfer_time=0, transfer_margin=0)


def usual_rider(has_map: bool) -> Changing:
    return Changing(usual_ranges(has_map).max_walk, pace=1.0, transfer_time=USUAL_TRANSFER_TIME, transfer_margin=0)


class RunRecord(NamedTuple):
    trip: Int32
    pattern: Int32
    headway: Int32  # 0 where the times are exact


class LiveRunRecord(NamedTuple):
    first: Int64  # of its scheduled calls; NONE if it has the timetable's times, and only a closure changes it
    start: Int32  # its first departure by the timetable, by which it is named
    cancelled: Flag
    added: Flag
    seated_only: Flag  # it is there only for those who stay seated on a late vehicle


RUN, LIVE_RUN = layout_of(RunRecord), layout_of(LiveRunRecord)
STOP_PATTERN_CALL = np.dtype(
    [("stop", "i4"), ("sequence", "u4"), ("headsign", "i4"), ("pickup", "i1"), ("drop_off", "i1")]
)
SCHEDULED_CALL = layout(
    arrival="i4",
    departure="i4",
    expected_departure="i4",  # later than the one to board by, where the vehicle is late from its previous trip
    moved_from="i4",  # a stop, or NONE
    predicted="?",
)
SINGLED_BOARDING_POINT = layout(
    stop="i4", line="i4", trip="i4", boarding_point="i4"
)  # for a line or a trip, and the other is NONE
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
    boarding_point: np.ndarray  # the first of its stop group's
    platforms: Lists  # the stops that it stands for as an end of a journey
    lines: Lists  # that call at it

    def lines_at(self, stops: Iterable[int]) -> set[int]:
        return {line for stop in stops for line in self.lines[stop].tolist()}

    def locations(self, joins: np.ndarray | None = None) -> Locations:
        return Locations(np.arange(len(self.lat)), self.lat, self.lon, self.parent, joins)


class StopGroups(NamedTuple):
    """A *stop group* is the stops that walks and change rules cannot tell apart. Its first boarding point is for anyone."""

    first_boarding_point: np.ndarray
    stop: np.ndarray  # the one with the most lines
    served: np.ndarray
    singled: np.ndarray  # SINGLED_BOARDING_POINT: the other boarding points

    def of_boarding_point(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.stop), dtype=np.int32), np.diff(self.first_boarding_point))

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
            rule=USUAL,
        )


class TransferRules(NamedTuple):
    """transfers.txt as TRANSFER_RULE records, also for the stops at which only live data may call."""

    general: np.ndarray  # between the first boarding points of two stop groups, for all their boarding points
    exceptions: np.ndarray  # for the boarding points of a route or trip
    linked: np.ndarray  # where a link holds a timed change between two runs


class BothWays(NamedTuple):
    forward: Changes
    backward: Changes

    def towards(self, direction: Direction) -> Changes:
        return self.forward if direction.is_forward else self.backward


class ProfileWalks(NamedTuple):
    """For anyone, or for a wheelchair."""

    changes: BothWays
    joins: np.ndarray  # per stop: where it meets the streets. Empty without a map


class Walks(NamedTuple):
    """The changes, and the bounds, which are built from those very changes."""

    anyone: ProfileWalks
    step_free: ProfileWalks
    usual_bounds: Bounds  # for `usual_rider` and any who is slower
    any_bounds: Bounds
    usual_hops: Hops  # behind those, for live data to mend them
    any_hops: Hops
    daytime: Daytime = NO_DAYTIME

    def for_profile(self, step_free: bool) -> ProfileWalks:
        return self.step_free if step_free else self.anyone


class Places(NamedTuple):
    """Stops of one name that lie together; then the *hubs*, whose stops' names differ in a platform's mark."""

    stop: np.ndarray  # the one that gives the place its id and position
    name: Texts
    is_hub: np.ndarray
    platforms: Lists
    within: np.ndarray  # the hub or station that has all its platforms, or NONE
    importance: np.ndarray  # how many times its service is double the usual stop's
    of_stop: np.ndarray  # per stop: the place of its name, or NONE
    names: NameIndex  # first each place's own, in order; then translations
    folded: Texts  # per name


class OwnPlaces(NamedTuple):
    """Those that a host has named."""

    names: NameIndex  # one for each, in order
    stop_id: Texts  # "" for one that is only a position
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
    route_type: np.ndarray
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
    """What an overlay adds. Its runs are the timetable's last."""

    runs: np.ndarray  # LIVE_RUN
    scheduled: np.ndarray  # SCHEDULED_CALL
    listed: np.ndarray  # CALL, for the live patterns: who is shown the call on a board, cancelled or not
    # For the network's last calls: whether the closure of a stop, line, mode or agency cancels it.
    closed_calls: np.ndarray
    stops: np.ndarray  # at which only live runs call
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
    pathways: Pathways
    streets: Streets
    walks: Walks
    tariffs: np.ndarray  # packed bytes, which only a question about fares unpacks
    translated: Translated
    live: Live

    @property
    def first_live_run(self) -> int:
        return len(self.runs) - len(self.live.runs)
