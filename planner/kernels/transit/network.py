"""The timetable as kernels read it. Times are seconds; a `first_` and `end_` pair is a range of indices.

A *run* is one departure of a trip. A *pattern* holds runs of one line with the same calls, none
overtaking another, even across days. A *boarding point* is where riders board and alight under one set of
change rules: usually a stop; several stops on one stop group share one, and a stop has an extra one for
each route or trip that transfers.txt singles out there. A *link* leads from one run straight into
another, by staying seated or by a timed change.

A search backward in time reads the mirror image: times negated, and runs, calls and days reversed.
"""

from typing import NamedTuple

import numpy as np

from planner.base.arrays import NEVER, Int8, Int16, Int32, Int64, layout, layout_of, read_only

FAR = 2**16 - 2  # as a radius: beyond any rider's limit, or not known
CUT_OFF = FAR + 1  # as a radius: there is no way
SHORTEST_DAY = 22 * 3600  # service days start at least this far apart, whatever the clocks do

# Who may board, alight or ride.
NOBODY, ON_FOOT, EVERYBODY = 0, 1, 2

# A change's rule is its fixed time in seconds, or one of these.
USUAL = -1  # the usual time, if the stops are near
ALLOWED = -2  # the usual time, at any distance
TIMED = -3
FORBIDDEN = -4

CHANGE_LIST = layout(
    first_change="i4",  # those with a rule first, then the nearest first
    end_change="i4",
    first_exception="i4",  # changes that override those, sorted by boarding point
    end_exception="i4",
)
CHANGE = layout(
    walk_seconds="f8",  # seconds on foot at the usual speed
    boarding_point="i4",  # leads to `boarding_points` boarding points, from this one on
    rule="i4",
    boarding_points="u2",
    counted_metres="u2",  # the least `max_walk` at which the two are near
    lift_seconds="u2",  # seconds in lifts and on escalators
    binding="?",  # no rule makes it quicker than the walk
)
# The indices in these two are unsigned, which spares the busiest loops numba's check for a negative one.
REACHED = layout(boarding_point="u4", seconds="i4", change="u4")  # a change, as one rider makes it
BOARDING = layout(
    call="u4",
    pattern="u4",
    service="u4",  # covers the days of all the pattern's runs
    earliest="i4",  # departure
    latest="i4",
    line="i4",
    timezone="i2",
    access="i1",
)


class Pattern(NamedTuple):
    first_time: Int64
    first_call: Int32
    calls: Int32
    first_run: Int32
    runs: Int32
    service: Int32
    line: Int32
    timezone: Int16
    access: Int8


PATTERN = layout_of(Pattern)
CALL = layout(boarding_point="i4", pattern="i4", first_link_group="i4", end_link_group="i4", board="i1", alight="i1")
# The links from one call to one other.
LINK_GROUP = layout(call="i4", to_call="i4", first_link="i4", end_link="i4", seated="?")
LINK = layout(link_group="i4", run="i4", to_run="i4", service="i4", next_day="i4")
DAY = layout(start="i4", period="i4", weekday="u1")  # weekday is a bit


class Times(NamedTuple):
    departures: np.ndarray
    arrivals: np.ndarray


class Network(NamedTuple):
    """The rides, for one direction of time."""

    first_boarding: np.ndarray  # per boarding point
    boardings: np.ndarray
    patterns: np.ndarray
    calls: np.ndarray
    link_groups: np.ndarray
    links: np.ndarray  # in the order of their runs, within a link group
    run_service: np.ndarray
    earliest: int  # of all departures
    latest: int
    departures: np.ndarray  # per pattern [call, run], for bisection
    arrivals: np.ndarray  # per pattern [run, call], for riding
    live_departures: np.ndarray  # these two go on where those end, so that an overlay need not copy them
    live_arrivals: np.ndarray

    @property
    def boarding_point_count(self) -> int:
        return len(self.first_boarding) - 1

    def pattern(self, index: int) -> Pattern:
        return Pattern._make(self.patterns.item(index))


class Changes(NamedTuple):
    """The ways from boarding point to boarding point between rides, for one direction of time."""

    lists: np.ndarray  # CHANGE_LIST, per boarding point
    items: np.ndarray  # CHANGE


class Bounds(NamedTuple):
    """Per boarding point, what bounds the travel time between two boarding points from below."""

    potentials: np.ndarray  # [boarding point, k]: going from a to b takes at least potentials[a, k] - potentials[b, k]
    positions: np.ndarray  # [boarding point, 3]: scaled so that the straight line is in seconds at the top speed


class Hops(NamedTuple):
    """The graph behind the bounds: for each stop group, the least seconds to it from its neighbours."""

    first: np.ndarray
    source: np.ndarray
    seconds: np.ndarray


class Days(NamedTuple):
    """The service days that one question covers."""

    records: np.ndarray  # DAY, as [timezone, day]
    service_weekdays: np.ndarray  # [period, service]: the bits of the weekdays on which it runs


class Vehicles(NamedTuple):
    """What one rider may use."""

    line_allowed: np.ndarray
    access: int  # ON_FOOT, or EVERYBODY for a wheelchair


class Changing(NamedTuple):
    """How one rider walks and changes."""

    max_walk: int
    pace: float  # the time that a walk takes, over its time at the usual speed
    transfer_time: int
    transfer_margin: int


class Rules(NamedTuple):
    days: Days
    vehicles: Vehicles
    changing: Changing


END = 0  # as a row's `place`: the origin or the destination


class AccessRow(NamedTuple):
    """One way between a place and a boarding point, by any mode. The search knows no more of it than this."""

    boarding_point: Int32
    seconds: Int32
    walking: Int32  # how many of those seconds are on foot
    surcharge: Int32 = 0  # what the mode adds to the cost, beside walking and vehicles
    rides: Int32 = 0  # vehicles that count as transfers
    opens: Int32 = -NEVER  # the way starts no earlier than this, in seconds after the asked instant
    closes: Int32 = NEVER  # and ends no later than this
    place: Int32 = END  # or, from 1 on, one of the points at which a via place can be visited
    vias: Int32 = 0  # how many via places the rider has passed when at the boarding point, counting from the origin
    path: Int32 = 0  # tells the table's maker which way this is


ACCESS_ROW = layout_of(AccessRow)
NOWHERE = read_only(np.empty((0, 1), np.int32))


class StateSpace(NamedTuple):
    """The state space of one question, in one direction of time."""

    network: Network
    changes: Changes
    rules: Rules
    bounds: Bounds
    entries: np.ndarray  # ACCESS_ROW: by which the search goes from a place to a boarding point
    exits: np.ndarray  # ACCESS_ROW: by which it goes from a boarding point to a place
    places: int  # how many those rows name
    through: np.ndarray  # [via place, k]: the boarding points at which a vehicle passes it, filled up with NONE
    is_forward: bool = True
    has_goal: bool = True  # else the search goes everywhere
