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
from planner.timetable.tables import Spots

LANDMARKS = 16  # in each region
_FAR_LANDMARKS = 4  # over a whole network of several regions
_REGION = 25_000  # spots


def ride_hops(network: Network, seconds_to_next: np.ndarray, spots: Spots) -> Hops:
    """The least time on board from spot to spot. `seconds_to_next` is per call. A link takes none."""
    spot, junctions = spots.of_berth()[network.calls["berth"]], network.junctions
    moving = np.flatnonzero(seconds_to_next < NEVER)
    source = np.concatenate([spot[moving], spot[junctions["call"]]])
    target = np.concatenate([spot[moving + 1], spot[junctions["to_call"]]])
    seconds = np.concatenate([seconds_to_next[moving], np.zeros(len(junctions), np.int32)])
    return make_hops(source, target, seconds, len(spots.stop))


def with_changes(rides: Hops, changes: Changes, rider: Changing, spots: Spots) -> Hops:
    """Those hops, and the changes as this rider makes them."""
    spot, moves = spots.of_berth(), all_changes(changes, rider)
    source = np.repeat(spot, np.diff(moves.first))
    usable = spots.served[source]
    return make_hops(
        np.concatenate([rides.source, source[usable]]),
        np.concatenate([targets(rides), spot[moves.items["berth"][usable]]]),
        np.concatenate([rides.seconds, moves.items["seconds"][usable]]),
        len(spots.stop),
    )


def build_bounds(hops: Hops, spots: Spots, xyz: np.ndarray) -> Bounds:
    """`xyz` is per spot."""
    spot = spots.of_berth()
    return Bounds(_potentials(hops, xyz)[spot], _positions(hops, xyz)[spot])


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
        spots = np.flatnonzero(region == sizes.argmax())
        along = xyz[spots, xyz[spots].std(axis=0).argmax()]
        order, edge = np.argsort(along), len(spots) // 4
        region[spots[order[edge + 1 + np.diff(along[order[edge:-edge]]).argmax() :]]] = len(sizes)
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
    """Positions over the feed's top speed. Spots joined in no time share a position, so that speed is finite."""
    here, there, unknown = hops.source, targets(hops), np.isnan(xyz[:, 0])
    joined = (hops.seconds == 0) | unknown[here] | unknown[there]
    links = csr_array((np.ones(joined.sum()), (here[joined], there[joined])), shape=(len(xyz), len(xyz)))
    cluster = connected_components(links, directed=False)[1]
    centres = pd.DataFrame(xyz).groupby(cluster).transform("mean").fillna(0).to_numpy()
    here, there, seconds = here[~joined], there[~joined], hops.seconds[~joined]
    metres = np.sqrt(sum((axis[here] - axis[there]) ** 2 for axis in np.ascontiguousarray(centres.T)))
    return np.ascontiguousarray(centres / np.max(metres / seconds, initial=1))


FEWEST_SPOTS = 1000  # below which any search is quick
_TOWARDS, _AWAY = slice(0, None, 2), slice(1, None, 2)  # the two columns of each landmark
_MONDAY_TO_FRIDAY, _WEEKEND = 0b0011111, 0b1100000  # as a calendar's weekday bits


def build_daytime(
    usual: Bounds, usual_hops: Hops, changes: Hops, network: Network, calendar: Calendar, spots: Spots
) -> Daytime:
    """`changes` are those of the usual hops that are made on foot."""
    if len(spots.stop) < FEWEST_SPOTS or len(calendar.timezones) > 1:
        return NO_DAYTIME
    is_weekday, on_foot = _weekday_services(calendar), seconds_of(usual_hops, changes)
    by_spot, spot = usual.potentials[spots.first_berth[:-1]], spots.of_berth()
    at_landmarks = np.where(by_spot[:, _TOWARDS] | by_spot[:, _AWAY], FAR_AWAY, 0)
    potentials = np.empty((len(WINDOWS), *usual.potentials.shape), np.int32)
    seconds = np.empty((len(WINDOWS), len(on_foot)), np.int32)

    def fill(window: int) -> None:
        (first, last), to_next = WINDOWS[window], np.empty(len(network.calls), np.int32)
        time_daytime_hops(network, is_weekday, first * 3600, last * 3600, to_next)
        seconds[window] = np.minimum(seconds_of(usual_hops, ride_hops(network, to_next, spots)), on_foot)
        hops = usual_hops._replace(seconds=read_only(seconds[window]))
        potentials[window, :, _TOWARDS] = lowered(at_landmarks, hops)[spot]
        potentials[window, :, _AWAY] = -lowered(at_landmarks, reversed_hops(hops))[spot]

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
