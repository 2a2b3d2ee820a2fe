"""The timetable as kernels read it. Times are seconds; a `first_` and `end_` pair is a range of indices.

A *run* is one departure of a trip. A *pattern* holds runs of one line with the same calls, none
overtaking another, even across days. A *berth* is where riders board and alight under one set of
change rules: usually a stop; several stops on one spot share one, and a stop has an extra one for
each route or trip that transfers.txt singles out there. A *link* leads from one run straight into
another, by staying seated or by a timed change.

A search backward in time reads the mirror image: times negated, and runs, calls and days reversed.
"""

from typing import NamedTuple

import numpy as np

from planner.base.arrays import layout

NONE = -1
NEVER = 2**30

# Who may board, alight or ride.
NOBODY, ON_FOOT, EVERYBODY = 0, 1, 2

# A change's rule is its fixed time in seconds, or one of these.
USUAL = -1  # the usual time, if the stops are near
ALLOWED = -2  # the usual time, at any distance
TIMED = -3
FORBIDDEN = -4

BERTH = layout(
    first_change="i4",  # those with a rule first, then the nearest first
    end_change="i4",
    first_exception="i4",  # changes that override those, sorted by berth
    end_exception="i4",
    first_boarding="i4",
    end_boarding="i4",
)
CHANGE = layout(
    metres="f8",
    berth="i4",  # leads to `berths` berths, from this one on
    berths="i4",
    rule="i4",
    radius="i4",  # the least `max_walk` at which the two are near
)
REACHED = layout(berth="i4", seconds="i4", change="i4")  # a change, as one rider makes it
BOARDING = layout(
    call="i4",
    pattern="i4",
    service="i4",  # covers the days of all the pattern's runs
    earliest="i4",  # departure
    latest="i4",
    line="i4",
    timezone="i2",
    access="i1",
)
PATTERN = layout(
    first_time="i8",
    first_call="i4",
    calls="i4",
    first_run="i4",
    runs="i4",
    service="i4",
    line="i4",
    timezone="i2",
    access="i1",
)
CALL = layout(berth="i4", pattern="i4", first_junction="i4", end_junction="i4", board="i1", alight="i1")
# The links from one call to one other.
JUNCTION = layout(metres="f8", call="i4", to_call="i4", first_link="i4", end_link="i4", seated="?")
LINK = layout(junction="i4", run="i4", to_run="i4", service="i4", next_day="i4")
DAY = layout(start="i4", period="i4", weekday="u1")  # weekday is a bit


class Network(NamedTuple):
    """All that a search in one direction of time reads."""

    berths: np.ndarray
    changes: np.ndarray
    boardings: np.ndarray
    patterns: np.ndarray
    calls: np.ndarray
    junctions: np.ndarray
    links: np.ndarray  # in the order of their runs, within a junction
    run_service: np.ndarray
    span: np.ndarray  # the earliest and the latest departure
    departures: np.ndarray  # per pattern [call, run], for bisection
    arrivals: np.ndarray  # per pattern [run, call], for riding
    live_departures: np.ndarray  # these two go on where those end, so that an overlay need not copy them
    live_arrivals: np.ndarray


class Bounds(NamedTuple):
    """Per berth, what bounds the travel time between two berths from below."""

    potentials: np.ndarray  # [berth, k]: going from a to b takes at least potentials[a, k] - potentials[b, k]
    positions: np.ndarray  # [berth, 3]: scaled so that the straight line is in seconds at the top speed


class Hops(NamedTuple):
    """The graph behind the bounds: for each spot, the least seconds to it from its neighbours."""

    first: np.ndarray
    source: np.ndarray
    seconds: np.ndarray


class Rules(NamedTuple):
    """One query's days and options."""

    days: np.ndarray  # [zone, day]
    service_weekdays: np.ndarray  # [period, service]: the bits of the weekdays on which it runs
    line_allowed: np.ndarray
    access: int  # ON_FOOT, or EVERYBODY for a wheelchair
    max_walk: int
    pace: float  # seconds per metre
    transfer_time: int
    transfer_margin: int
