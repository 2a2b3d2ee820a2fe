"""The timetable as the kernels read it: flat arrays, whose records refer to each other by index.

- A *run* is one departure of a trip. Most trips have just one, but frequencies.txt can repeat a trip.
- A *pattern* holds the runs of one line that stop at the same stops and never overtake each other, even across days.
  Since its runs make the same *calls*, or visits to stops, the pattern stores them only once.
- A *service* is a set of dates on which a run operates. A run's times count from the start of such a *service day*, and
  may pass 24:00.
- A *stop group* is one stop, or several stops that have the same position and the same rules for transfers.
- A *boarding point* is a stop as the search sees it. Most stop groups have exactly one. But transfers.txt can treat
  one line or trip differently at a stop, such as by giving it a longer time to change. That line or trip then gets a
  separate boarding point there.
- A *link* leads from one run straight into another. Either the vehicle itself goes on as the other run, so that the
  rider can *stay seated*, or the other vehicle waits for this one, which is a *timed transfer*.

Times are in seconds. A pair of fields `first_x` and `end_x` is a range of indices, with the end left out.

A search backward in time reads a mirror image of the network, with the times negated and the runs, calls and days in
reverse order. That is how one search serves both `depart` and `arrive_by`.
"""

from typing import NamedTuple

import numpy as np

from planner.base.arrays import NEVER, Flag, Int8, Int16, Int32, Int64, layout, layout_of, read_only

FAR = 2**16 - 2  # as `counted_metres`: beyond any rider's limit, or not known
CUT_OFF = FAR + 1  # as `counted_metres`: there is no path at all
SHORTEST_DAY = 22 * 3600  # service days start at least this far apart, whatever the clocks do

# The levels of accessibility: who may board, alight or ride.
NOBODY, ALL_BUT_WHEELCHAIRS, EVERYBODY = 0, 1, 2

# A change's rule is its fixed time in seconds, or one of these.
NO_RULE = -1  # the feed gives no rule, so the change takes the usual time, if the stops are near
ALLOWED = -2  # the usual time, at any distance
TIMED = -3  # the next vehicle waits
FORBIDDEN = -4

# The changes from one boarding point, as two ranges of `Changes.items`.
CHANGE_LIST = layout(
    first_change="i4",  # changes with a rule from transfers.txt come first, and then the rest by distance
    end_change="i4",
    first_exception="i4",  # rules for one route or trip, which override the changes; sorted by boarding point
    end_exception="i4",
)
CHANGE = layout(
    walk_seconds="f8",  # seconds on foot at the usual speed
    boarding_point="i4",  # the first boarding point that the change leads to
    rule="i4",
    boarding_points="u2",  # how many it leads to: a stop group's are numbered consecutively
    counted_metres="u2",  # the metres that count against the rider's `max_walk`
    lift_seconds="u2",  # seconds in lifts and on escalators
    binding="?",  # the walk must be made in full, even if transfers.txt gives a shorter time
)
# The indices in the next two layouts are unsigned, so that the busiest loops skip numba's check for negative indices.
CHANGE_MOVE = layout(boarding_point="u4", seconds="i4", change="u4")  # a change, with one rider's time
# A pattern that can be boarded at a boarding point, with copies of the fields that rule most patterns out.
BOARDING = layout(
    call="u4",
    pattern="u4",
    service="u4",  # a service that runs on every day on which any of the pattern's runs does
    earliest="i4",  # the first departure from here in a service day
    latest="i4",  # the last departure
    line="i4",
    timezone="i2",
    accessibility="i1",
    takes_bicycles="?",
)


class Pattern(NamedTuple):
    first_time: Int64  # where its times begin in `Network.departures` and `Network.arrivals`
    first_call: Int32
    calls: Int32
    first_run: Int32
    runs: Int32
    service: Int32
    line: Int32
    timezone: Int16
    accessibility: Int8
    takes_bicycles: Flag


PATTERN = layout_of(Pattern)
CALL = layout(boarding_point="i4", pattern="i4", first_link_group="i4", end_link_group="i4", board="i1", alight="i1")
# A link group holds all the links from one call to one other call.
LINK_GROUP = layout(call="i4", to_call="i4", first_link="i4", end_link="i4", seated="?")
LINK = layout(link_group="i4", run="i4", to_run="i4", service="i4", next_day="i4")
DAY = layout(start="i4", period="i4", weekday="u1")  # weekday has one bit set


class Times(NamedTuple):
    departures: np.ndarray
    arrivals: np.ndarray


class Network(NamedTuple):
    """The rides, for one direction of time."""

    first_boarding: np.ndarray  # for each boarding point: where its `boardings` begin
    boardings: np.ndarray
    patterns: np.ndarray
    calls: np.ndarray
    link_groups: np.ndarray
    links: np.ndarray  # in the order of their runs, within a link group
    run_service: np.ndarray
    earliest: int  # the first departure of any service day
    latest: int  # the last departure
    departures: np.ndarray  # each pattern's as [call, run], so that finding a run reads adjacent numbers
    arrivals: np.ndarray  # each pattern's as [run, call], so that following a run reads adjacent numbers
    # The times of live runs are numbered on from the end of the timetable's, so that live data need not copy those.
    live_departures: np.ndarray
    live_arrivals: np.ndarray

    @property
    def boarding_point_count(self) -> int:
        return len(self.first_boarding) - 1

    def pattern(self, index: int) -> Pattern:
        return Pattern._make(self.patterns.item(index))


class Changes(NamedTuple):
    """Where a rider can change between rides, for one direction of time."""

    lists: np.ndarray  # CHANGE_LIST, per boarding point
    items: np.ndarray  # CHANGE


class Bounds(NamedTuple):
    """What heuristic.py needs to bound the travel time between two boarding points from below."""

    potentials: np.ndarray  # [boarding point, k]: going from a to b takes at least potentials[a, k] - potentials[b, k]
    positions: np.ndarray  # [boarding point, 3]: scaled so that the straight line is in seconds at the top speed


class Hops(NamedTuple):
    """The graph on which landmark times are measured: the least seconds to each stop group from its neighbours."""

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
    accessibility: int  # the least that this rider needs: EVERYBODY for a wheelchair, and else ALL_BUT_WHEELCHAIRS
    has_bicycle: bool = False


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


END = 0  # as a row's `place`, either end of the journey: the origin in an entry, and the goal in an exit


class AccessRow(NamedTuple):
    """A row of the access table: how to get between a place and a boarding point. The search does not know the mode."""

    boarding_point: Int32
    seconds: Int32
    walking: Int32  # how many of those seconds are on foot
    surcharge: Int32 = 0  # what the mode adds to the cost, beside walking and vehicles
    rides: Int32 = 0  # vehicles that count as transfers
    opens: Int32 = -NEVER  # the earliest start, in seconds after the asked instant
    closes: Int32 = NEVER  # the latest end
    place: Int32 = END  # or, from 1 on, one of the points at which a via place can be visited
    vias: Int32 = 0  # how many via places the rider has passed when at the boarding point, counting from the origin
    path: Int32 = 0  # an id by which routing/access.py finds the row's segments again
    choice: Int32 = 0  # tells the rows of one path apart, where several lead to one stop


ACCESS_ROW = layout_of(AccessRow)
NOWHERE = read_only(np.empty((0, 1), np.int32))  # `StateSpace.through` for a question with no via places


class StateSpace(NamedTuple):
    """The state space of one question, in one direction of time."""

    network: Network
    changes: Changes
    rules: Rules
    bounds: Bounds
    entries: np.ndarray  # ACCESS_ROW: the rows that lead from a place to a boarding point
    exits: np.ndarray  # ACCESS_ROW: the rows that lead from a boarding point to a place
    places: int  # how many places those rows refer to
    through: np.ndarray  # for each via place: its boarding points, padded with NONE
    is_forward: bool = True
