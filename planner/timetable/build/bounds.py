"""Builds the heuristic's lower bounds on travel time: ALT landmarks, and the straight line at the top speed.

ALT stands for A*, landmarks and the triangle inequality. Let d be the shortest time in the lower-bound graph (see
timetable/hops.py). For any landmark L, the triangle inequality gives two bounds on the time from a to b:

    d(a, b) >= d(a, L) - d(b, L)
    d(a, b) >= d(L, b) - d(L, a)

So each landmark gives two feasible potentials, p(x) = d(x, L) and p(x) = -d(L, x), and both bounds read p(a) - p(b). If
a is 50 minutes from L and b is 20, then going from a to b takes at least 30. The search uses the largest bound of all
(see kernels/transit/heuristic.py).

The *daytime* bounds use the same landmarks, but only the runs that leave in one window of a weekday's hours. They are
tighter, because buses are far slower then than at night.
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from planner.base.arrays import NEVER, Lists, read_only
from planner.kernels.transit.build import time_daytime_hops
from planner.kernels.transit.changes import all_changes
from planner.kernels.transit.network import Bounds, Changes, Changing, Hops, Network
from planner.timetable.calendar import NO_DAYTIME, WINDOWS, Calendar, Daytime
from planner.timetable.hops import (
    UNREACHABLE,
    made_feasible,
    make_hops,
    reversed_hops,
    seconds_in_subgraph,
    targets,
    times_to,
)
from planner.timetable.tables import StopGroups

LANDMARKS = 16  # in each region
_GLOBAL_LANDMARKS = 4  # more in each connected component, if any component was split into regions
_REGION = 25_000  # the most stop groups in a region
_APART = 45 * 86_400  # seconds between the potentials of two components, which is more than any search spans
_MOST_SET_APART = 20  # components. The potentials must stay within 32 bits
FEWEST_STOP_GROUPS = 1000  # a smaller timetable gets no daytime bounds, since any search in it is quick
_TOWARDS, _AWAY = slice(0, None, 2), slice(1, None, 2)  # the columns of d(x, L), and those of -d(L, x)
_MONDAY_TO_FRIDAY, _WEEKEND = 0b0011111, 0b1100000  # as a calendar's weekday bits


def ride_hops(network: Network, seconds_to_next: np.ndarray, stop_groups: StopGroups) -> Hops:
    """The hops made on board: from each call to the next, and along each link, which counts as taking no time.

    `seconds_to_next` is, per call, the fastest time to the next call, or NEVER.
    """
    stop_group, link_groups = stop_groups.of_boarding_point()[network.calls["boarding_point"]], network.link_groups
    moving = np.flatnonzero(seconds_to_next < NEVER)
    source = np.concatenate([stop_group[moving], stop_group[link_groups["call"]]])
    target = np.concatenate([stop_group[moving + 1], stop_group[link_groups["to_call"]]])
    seconds = np.concatenate([seconds_to_next[moving], np.zeros(len(link_groups), np.int32)])
    return make_hops(source, target, seconds, len(stop_groups.stop))


def with_changes(rides: Hops, changes: Changes, rider: Changing, stop_groups: StopGroups) -> Hops:
    """The graph `rides`, plus a hop for each change that this rider can make from a stop group with service."""
    stop_group, moves = stop_groups.of_boarding_point(), all_changes(changes, rider)
    source = np.repeat(stop_group, np.diff(moves.first))
    usable = stop_groups.served[source]
    return make_hops(
        np.concatenate([rides.source, source[usable]]),
        np.concatenate([targets(rides), stop_group[moves.items["boarding_point"][usable]]]),
        np.concatenate([rides.seconds, moves.items["seconds"][usable]]),
        len(stop_groups.stop),
    )


def build_bounds(hops: Hops, stop_groups: StopGroups, xyz: np.ndarray) -> Bounds:
    """The potentials and scaled positions of each boarding point. `xyz` is each stop group's position in metres."""
    stop_group = stop_groups.of_boarding_point()
    return Bounds(_potentials(hops, xyz)[stop_group], _positions(hops, xyz)[stop_group])


def _potentials(hops: Hops, xyz: np.ndarray) -> np.ndarray:
    """Two columns for each landmark L, as [stop group, k]: d(x, L) and -d(L, x).

    Each region has its own landmarks, but all regions share the columns: a column holds the time to or from the nearest
    of a set of landmarks, one from each region. Such a time is a feasible potential too.
    """
    count = len(hops.first) - 1
    graph = csr_array((np.ones(len(hops.source), bool), hops.source, hops.first), shape=(count, count))
    component = connected_components(graph, connection="weak")[1]
    strong_component = connected_components(graph, connection="strong")[1]
    strong_size = np.bincount(strong_component)[strong_component]
    graphs = hops, reversed_hops(hops)
    region = _regions(component, np.nan_to_num(xyz))
    columns = _landmark_times(graphs, region, strong_size, LANDMARKS)
    if region.max() > component.max():
        columns += _landmark_times(graphs, component, strong_size, _GLOBAL_LANDMARKS)
    potentials = np.stack(columns, 1).astype(np.int32)
    _set_apart(potentials, component)
    return potentials


def _set_apart(potentials: np.ndarray, component: np.ndarray) -> None:
    """Shift the first two landmarks' potentials, so that they show that no journey leads between two components.

    Otherwise a search for an island would cover the mainland in vain. No hop joins two components, so adding a constant
    throughout one of them leaves a potential feasible. One landmark is shifted up and the other down, for the two
    directions of travel. The smallest components all get the same shift, since a search within one is quick.
    """
    rank_by_size = np.argsort(np.argsort(-np.bincount(component), kind="stable"))
    shift = _APART * np.minimum(rank_by_size, _MOST_SET_APART)[component, np.newaxis]
    first_landmark, second_landmark = slice(0, 2), slice(2, 4)  # a landmark has two columns
    potentials[:, first_landmark] += shift
    potentials[:, second_landmark] -= shift


def _regions(component: np.ndarray, xyz: np.ndarray) -> np.ndarray:
    """The region of each stop group: its connected component, split until no part is too large.

    Distant landmarks give weak bounds for a local journey, so each region gets its own. A region is cut across the axis
    along which it spreads most, at the widest gap in the middle half of its stop groups.
    """
    region = component.copy()
    while (sizes := np.bincount(region)).max() > _REGION:
        stop_groups = np.flatnonzero(region == sizes.argmax())
        along = xyz[stop_groups, xyz[stop_groups].std(axis=0).argmax()]
        order, quarter = np.argsort(along), len(stop_groups) // 4
        gaps = np.diff(along[order[quarter:-quarter]])
        cut = quarter + 1 + gaps.argmax()
        region[stop_groups[order[cut:]]] = len(sizes)
    return region


def _landmark_times(
    graphs: tuple[Hops, Hops], region: np.ndarray, strong_size: np.ndarray, count: int
) -> list[np.ndarray]:
    """Chooses `count` landmarks in each region by farthest-point selection, and returns their columns.

    The selection starts from a stop group in the region's largest strongly connected component. Each new landmark is
    the stop group that is farthest, by round-trip time, from the nearest of the start and the earlier landmarks.

    `graphs` are the graph and its reverse. `strong_size` is the size of each stop group's strongly connected component.
    """
    regions = Lists.of(region, np.arange(len(region)), region.max() + 1)
    starts, sizes = regions.first[:-1], np.diff(regions.first)

    def times_to_and_from_best(score: np.ndarray) -> list[np.ndarray]:
        """Takes each region's highest-scoring stop group, and gives the times to and from the nearest of these."""
        scores = score[regions.items]
        best = np.flatnonzero(scores == np.repeat(np.maximum.reduceat(scores, starts), sizes))
        landmarks = regions.items[best[best.searchsorted(starts)]]  # the first of each region's best
        return [times_to(landmarks, graph) for graph in graphs]

    round_trip = np.add(*times_to_and_from_best(strong_size))
    round_trip[round_trip >= UNREACHABLE] = -1  # a stop group with no round trip is the last choice
    columns = []
    for _ in range(count):
        towards, away = times_to_and_from_best(round_trip)
        round_trip = np.minimum(round_trip, towards + away)
        columns += [towards, -away]
    return columns


def _positions(hops: Hops, xyz: np.ndarray) -> np.ndarray:
    """Positions divided by the top speed of any hop, so that a straight line's length is a lower bound in seconds.

    A hop of zero seconds would make that speed infinite, so its two ends share a position. So do the ends of a hop to
    or from a stop group whose position is unknown.
    """
    here, there, unknown = hops.source, targets(hops), np.isnan(xyz[:, 0])
    joined = (hops.seconds == 0) | unknown[here] | unknown[there]
    joined_graph = csr_array((np.ones(joined.sum()), (here[joined], there[joined])), shape=(len(xyz), len(xyz)))
    cluster = connected_components(joined_graph, directed=False)[1]
    centres = pd.DataFrame(xyz).groupby(cluster).transform("mean").fillna(0).to_numpy()
    here, there, seconds = here[~joined], there[~joined], hops.seconds[~joined]
    metres = np.sqrt(sum((axis[here] - axis[there]) ** 2 for axis in np.ascontiguousarray(centres.T)))
    return np.ascontiguousarray(centres / np.max(metres / seconds, initial=1))


def build_daytime(
    usual: Bounds, usual_hops: Hops, change_hops: Hops, network: Network, calendar: Calendar, stop_groups: StopGroups
) -> Daytime:
    """The potentials for each of the WINDOWS, from the landmarks of the `usual` bounds.

    `change_hops` are the changes among `usual_hops`, which take the same time at any hour.
    """
    if len(stop_groups.stop) < FEWEST_STOP_GROUPS or len(calendar.timezones) > 1:
        return NO_DAYTIME
    is_weekday, on_foot = _weekday_services(calendar), seconds_in_subgraph(usual_hops, change_hops)
    by_stop_group, stop_group = usual.potentials[stop_groups.first_boarding_point[:-1]], stop_groups.of_boarding_point()
    # A landmark is where its two columns are equal. Starting from 0 there and UNREACHABLE elsewhere, the highest
    # feasible potential is the shortest time to the landmark.
    at_landmarks = np.where(by_stop_group[:, _TOWARDS] == by_stop_group[:, _AWAY], 0, UNREACHABLE)
    potentials = np.empty((len(WINDOWS), *usual.potentials.shape), np.int32)
    seconds = np.empty((len(WINDOWS), len(on_foot)), np.int32)

    def fill_window(window: int) -> None:
        (first, last), to_next = WINDOWS[window], np.empty(len(network.calls), np.int32)
        time_daytime_hops(network, is_weekday, first * 3600, last * 3600, to_next)
        seconds[window] = np.minimum(seconds_in_subgraph(usual_hops, ride_hops(network, to_next, stop_groups)), on_foot)
        hops = usual_hops._replace(seconds=read_only(seconds[window]))
        potentials[window, :, _TOWARDS] = made_feasible(at_landmarks, hops)[stop_group]
        potentials[window, :, _AWAY] = -made_feasible(at_landmarks, reversed_hops(hops))[stop_group]

    with ThreadPoolExecutor(2) as pool:  # more threads would raise the peak of memory
        list(pool.map(fill_window, range(len(WINDOWS))))
    other_services = np.setdiff1d(network.run_service, np.flatnonzero(is_weekday))
    other_days = np.bitwise_or.reduce(calendar.service_weekdays[:, other_services], axis=1)
    return Daytime(calendar.period_start, other_days, potentials, seconds)


def _weekday_services(calendar: Calendar) -> np.ndarray:
    """Per service: whether it runs on an average weekday more than half as often as on an average weekend day."""
    days = np.diff(calendar.period_start, append=calendar.period_start[-1]).astype(float)
    on_weekdays, on_weekends = (
        days @ np.bitwise_count(calendar.service_weekdays & bits) for bits in (_MONDAY_TO_FRIDAY, _WEEKEND)
    )
    per_weekday, per_weekend_day = on_weekdays / 5, on_weekends / 2
    return per_weekday > per_weekend_day / 2
