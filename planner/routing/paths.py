"""From the labels on a search's path to a plan."""

from collections.abc import Sequence
from itertools import pairwise

from planner.kernels.labels import ALIGHTED, AT_LINK, Label
from planner.kernels.network import Space
from planner.routing.plan import Change, OnFoot, Plan, Ride, on_foot
from planner.routing.query import Query
from planner.timetable.direction import Direction
from planner.timetable.directory import Directory
from planner.timetable.runs import run_pattern, run_stops, run_times
from planner.timetable.tables import Timetable


def ends_a_ride(label: Label) -> bool:
    return label.kind in (ALIGHTED, AT_LINK)


def read_plan(query: Query, space: Space, path: Sequence[Label]) -> Plan:
    """`path` runs from the search's start to its goal, whichever way in time that is."""
    direction = Direction(space.is_forward)
    steps = [(before, label) for before, label in pairwise(path) if ends_a_ride(label)]
    rides = direction.ordered(_read_ride(query, direction, label) for _, label in steps)
    changes = direction.ordered(_read_change(space, before, label) for before, label in steps[1:])

    # The first ride may leave later than the search did, so the journey starts when it has to.
    first = query.end_walker.known(query.origin.locations, [rides[0].origin])
    departure = rides[0].departure - first.seconds
    legs: list[Ride | OnFoot] = [*on_foot(first, departure, rides[0].departure), rides[0]]
    for (before, ride), change in zip(pairwise(rides), changes, strict=True):
        if change is None:
            legs.append(ride._replace(stay_seated=True))
            continue
        walk = query.walker.known([before.destination], [ride.origin])
        # transfers.txt may allow less time than the walk takes.
        legs += on_foot(walk, before.arrival, min(before.arrival + walk.seconds, ride.departure))
        legs.append(ride._replace(change=change))
    last = query.end_walker.known([rides[-1].destination], query.destination.locations)
    arrival = rides[-1].arrival + last.seconds
    legs += on_foot(last, rides[-1].arrival, arrival)
    return Plan(first.origin, last.destination, departure, arrival, legs)


def make_ride(timetable: Timetable, directory: Directory, run: int, day: int, board: int, alight: int) -> Ride:
    stops, times = run_stops(timetable, run), run_times(timetable, run, day)
    return Ride(
        run,
        timetable.trips.line.item(timetable.runs["trip"].item(run)),
        day,
        board,
        alight,
        origin=directory.location(stops.item(board)),
        destination=directory.location(stops.item(alight)),
        departure=times.day_start + times.departures.item(board),
        arrival=times.day_start + times.arrivals.item(alight),
    )


def forward_run(timetable: Timetable, direction: Direction, run: int) -> int:
    return run if direction.is_forward else len(timetable.runs) - 1 - run


def _read_ride(query: Query, direction: Direction, label: Label) -> Ride:
    timetable = query.timetable
    run = forward_run(timetable, direction, label.run)
    if direction.is_forward:
        day, board, alight = query.days[label.day], label.board, label.alight
    else:  # the mirror image counts days and calls from the last
        last_call = len(timetable.forward.calls) - 1
        day, board, alight = query.days[-1 - label.day], last_call - label.alight, last_call - label.board
    first_call = run_pattern(timetable, run).first_call
    return make_ride(timetable, query.gazetteer, run, day, board - first_call, alight - first_call)


def _read_change(space: Space, before: Label, ride_end: Label) -> Change | None:
    """How the search got from the last ride into this one. None where the rider stays seated."""
    if before.kind != AT_LINK:
        return Change(ride_end.change_time, before.timed)
    junction = space.network.links["junction"].item(before.at)
    return None if space.network.junctions["seated"].item(junction) else Change(ride_end.change_time, timed=True)
