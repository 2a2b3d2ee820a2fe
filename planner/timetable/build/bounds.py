"""Lower bounds on travel time, from the graph of the fastest hops and changes.

Builds the bounds that know the hour, from the usual bounds' own landmarks.
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from planner.base.arrays import NEVER, read_only
from planner.kernels.transit.build import time_daytime_hops
from planner.kernels.transit.changes import all_changes
from planner.kernels.transit.network import Bounds, Changes, Changing, Hops, Network
from planner.timetable.calendar import NO_DAYTIME, WINDOWS, Calendar, Daytime
from planner.timetable.hops import FAR_AWAY, lowered, make_hops, reversed_hops, seconds_of, targets, times_to
from planner.timetable.tables import StopGroups

LANDMARKS = 16  # in each region
_FAR_LANDMARKS = 4  # over a whole network of several regions
_REGION = 25_000  # stop groups


def ride_hops(network: Network, seconds_to_next: np.ndarray, stop_groups: StopGroups) -> Hops:
    """The least time on board from stop group to stop group. `seconds_to_next` is per call. A link takes none."""
    stop_group, link_groups = stop_groups.of_boarding_point()[network.calls["boarding_point"]], network.link_groups
    moving = np.flatnonzero(seconds_to_next < NEVER)
    source = np.concatenate([stop_group[moving], stop_group[link_groups["call"]]])
    target = np.concatenate([stop_group[moving + 1], stop_group[link_groups["to_call"]]])
    seconds = np.concatenate([seconds_to_next[moving], np.zeros(len(link_groups), np.int32)])
    return make_hops(source, target, seconds, len(stop_groups.stop))


def with_changes(rides: Hops, changes: Changes, rider: Changing, stop_groups: StopGroups) -> Hops:
    """Those hops, and the changes as this rider makes them."""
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
    """`xyz` is per stop group."""
    stop_group = stop_groups.of_boarding_point()
    return Bounds(_potentials(hops, xyz)[stop_group], _positions(hops, xyz)[stop_group])


def _potentials(hops: Hops, xyz: np.ndarray) -> np.ndarray:
    """Times to and from landmarks. Regions share the columns: the time to the nearest of several is a bound too."""
    count = len(hops.first) - 1
    graph = csr_array((np.ones(len(hops.source), bool), hops.source, hops.first), shape=(count, count))
    network, part = (connected_components(graph, connection=kind)[1] for kind in ("weak", "strong"))
    graphs, size = (hops, reversed_hops(hops)), np.bincount(part)[part]
    region = _regions(network, np.nan_to_num(xyz))
    columns = _landmark_times(graphs, region, size, LANDMARKS)
    if region.max() > network.max():
        columns += _landmark_times(graphs, network, size, _FAR_LANDMARKS)
    return np.stack(columns, 1).astype(np.int32)


def _regions(network: np.ndarray, xyz: np.ndarray) -> np.ndarray:
    """Halves large networks, at the widest gap near the middle, since far landmarks say little of a local journey."""
    region = network.copy()
    while (sizes := np.bincount(region)).max() > _REGION:
        stop_groups = np.flatnonzero(region == sizes.argmax())
        along = xyz[stop_groups, xyz[stop_groups].std(axis=0).argmax()]
        order, edge = np.argsort(along), len(stop_groups) // 4
        region[stop_groups[order[edge + 1 + np.diff(along[order[edge:-edge]]).argmax() :]]] = len(sizes)
    return region


def _landmark_times(graphs: tuple[Hops, Hops], region: np.ndarray, size: np.ndarray, count: int) -> list[np.ndarray]:
    """Each region's landmarks lie in its largest strongly connected part, each as far as can be from those before."""

    def times(score: np.ndarray) -> list[np.ndarray]:
        order = np.lexsort((-score, region))
        landmarks = order[np.diff(region[order], prepend=-1) > 0]
        return [times_to(landmarks, graph) for graph in graphs]

    distance = np.add(*times(size))
    distance[distance >= FAR_AWAY] = -1
    columns = []
    for _ in range(count):
        towards, away = times(distance)
        distance = np.minimum(distance, towards + away)
        columns += [towards, -away]
    return columns


def _positions(hops: Hops, xyz: np.ndarray) -> np.ndarray:
    """Positions over the feed's top speed. Stop groups joined in no time share a position, so that speed is finite."""
    here, there, unknown = hops.source, targets(hops), np.isnan(xyz[:, 0])
    joined = (hops.seconds == 0) | unknown[here] | unknown[there]
    links = csr_array((np.ones(joined.sum()), (here[joined], there[joined])), shape=(len(xyz), len(xyz)))
    cluster = connected_components(links, directed=False)[1]
    centres = pd.DataFrame(xyz).groupby(cluster).transform("mean").fillna(0).to_numpy()
    here, there, seconds = here[~joined], there[~joined], hops.seconds[~joined]
    metres = np.sqrt(sum((axis[here] - axis[there]) ** 2 for axis in np.ascontiguousarray(centres.T)))
    return np.ascontiguousarray(centres / np.max(metres / seconds, initial=1))


FEWEST_STOP_GROUPS = 1000  # below which any search is quick
_TOWARDS, _AWAY = slice(0, None, 2), slice(1, None, 2)  # the two columns of each landmark
_MONDAY_TO_FRIDAY, _WEEKEND = 0b0011111, 0b1100000  # as a calendar's weekday bits


def build_daytime(
    usual: Bounds, usual_hops: Hops, changes: Hops, network: Network, calendar: Calendar, stop_groups: StopGroups
) -> Daytime:
    """`changes` are those of the usual hops that are made on foot."""
    if len(stop_groups.stop) < FEWEST_STOP_GROUPS or len(calendar.timezones) > 1:
        return NO_DAYTIME
    is_weekday, on_foot = _weekday_services(calendar), seconds_of(usual_hops, changes)
    by_stop_group, stop_group = usual.potentials[stop_groups.first_boarding_point[:-1]], stop_groups.of_boarding_point()
    at_landmarks = np.where(by_stop_group[:, _TOWARDS] | by_stop_group[:, _AWAY], FAR_AWAY, 0)
    potentials = np.empty((len(WINDOWS), *usual.potentials.shape), np.int32)
    seconds = np.empty((len(WINDOWS), len(on_foot)), np.int32)

    def fill(window: int) -> None:
        (first, last), to_next = WINDOWS[window], np.empty(len(network.calls), np.int32)
        time_daytime_hops(network, is_weekday, first * 3600, last * 3600, to_next)
        seconds[window] = np.minimum(seconds_of(usual_hops, ride_hops(network, to_next, stop_groups)), on_foot)
        hops = usual_hops._replace(seconds=read_only(seconds[window]))
        potentials[window, :, _TOWARDS] = lowered(at_landmarks, hops)[stop_group]
        potentials[window, :, _AWAY] = -lowered(at_landmarks, reversed_hops(hops))[stop_group]

    with ThreadPoolExecutor(2) as pool:  # more would raise the peak of memory
        list(pool.map(fill, range(len(WINDOWS))))
    others = np.setdiff1d(network.run_service, np.flatnonzero(is_weekday))
    other_days = np.bitwise_or.reduce(calendar.service_weekdays[:, others], axis=1)
    return Daytime(calendar.period_start, other_days, potentials, seconds)


def _weekday_services(calendar: Calendar) -> np.ndarray:
    """Those that run on a weekday more than half as often as on a day of the weekend."""
    days = np.diff(calendar.period_start, append=calendar.period_start[-1]).astype(float)
    on_weekdays, on_weekends = (
        days @ np.bitwise_count(calendar.service_weekdays & bits) for bits in (_MONDAY_TO_FRIDAY, _WEEKEND)
    )
    per_weekday, per_weekend_day = on_weekdays / 5, on_weekends / 2
    return per_weekday > per_weekend_day / 2
