"""The Python side of the street search: lends it memory, runs it, and reads durations, paths and isochrones.

Durations and limits are measured as distances at the profile's top speed: see `RATE` in `kernels/streets/graph.py`.
"""

from functools import lru_cache

import numpy as np

from planner.base.arrays import NEVER, NONE, ranges, records
from planner.kernels.streets.connections import cost_of, duration_of
from planner.kernels.streets.graph import (
    AGAINST,
    CLOSED,
    JOIN,
    MILLIMETRES,
    MOTOR,
    STRAIGHT,
    WITH,
    Graph,
    Join,
    Profile,
)
from planner.kernels.streets.search import (
    ARRIVAL,
    BUCKET_WIDTH,
    HIGHEST_COST,
    MANY_LANES,
    ONE_LANE,
    SEARCH,
    VISIT,
    StreetMemory,
    search_streets,
)
from planner.kernels.streets.states import count_nodes
from planner.kernels.vectors import LANES, new_rows
from planner.streets.joins import join_points
from planner.streets.paths import Path, path_of, positions_along
from planner.streets.profiles import rates_on
from planner.streets.tables import Streets

LONGEST = 500_000  # metres that a search goes at most, which keeps its costs within 32 bits
_MOST_BUCKETS = NEVER // BUCKET_WIDTH + 2
_MANY_SEARCHES = LANES  # fewer than this run one by one
_LEAST_SPACING = 10  # metres between the samples of `streets_within`
_MOST_SAMPLES = 1_000_000  # the spacing grows to keep the samples to about this many
_NO_JOINS = np.empty(0, JOIN)

_idle_memory: dict[np.dtype, list[StreetMemory]] = {ONE_LANE: [], MANY_LANES: []}  # kept for reuse


class _LentMemory:
    """Lends memory that no other thread is using. Its pages take up no room until a search touches them."""

    def __init__(self, graph: Graph, profile: Profile, labels: np.dtype = ONE_LANE) -> None:
        self._states, self._labels = 2 * count_nodes(graph, profile), labels

    def __enter__(self) -> StreetMemory:
        try:
            memory = _idle_memory[self._labels].pop()
        except IndexError:
            memory = None
        if memory is None or len(memory.visit_of) < self._states:
            visits = _MOST_BUCKETS + self._states
            memory = StreetMemory(
                np.zeros(visits, VISIT),
                new_rows(visits, self._labels.itemsize, np.uint8).view(self._labels).ravel(),
                np.zeros(self._states, np.uint32),
                np.zeros(1, np.uint32),
            )
        self._memory = memory
        return memory

    def __exit__(self, *error: object) -> None:
        _idle_memory[self._labels].append(self._memory)


def _limit(metres: float) -> int:
    return int(min(metres, LONGEST) * MILLIMETRES)


@lru_cache(maxsize=1000)
def _one_search(starts: int, targets: int) -> np.ndarray:
    return records(SEARCH, first_start=[0], end_start=starts, first_target=0, end_target=targets)


def street_durations(
    graph: Graph, profile: Profile, starts: np.ndarray, targets: np.ndarray, metres: float, inward: bool
) -> np.ndarray:
    """The duration from each start to its target, or from the target if `inward`; NEVER if over `metres`."""
    return street_arrivals(graph, profile, starts, targets, metres, inward)["duration"]


def street_arrivals(
    graph: Graph, profile: Profile, starts: np.ndarray, targets: np.ndarray, metres: float, inward: bool
) -> np.ndarray:
    """An ARRIVAL record for each start and its target.

    Starts and targets are JOIN records. There may be one start for all the targets. Consecutive pairs with the same
    start share one search.
    """
    searches = _one_search(1, len(targets)) if len(starts) == 1 else _searches_by_start(starts)
    arrivals = np.empty(len(targets), ARRIVAL)
    # Searches that run together share a heuristic and end together. With no limit, far-apart ones would cover the map.
    labels = MANY_LANES if len(searches) >= _MANY_SEARCHES and metres < LONGEST else ONE_LANE
    with _LentMemory(graph, profile, labels) as memory:
        search_streets(graph, profile, memory, searches, starts, targets, inward, _limit(metres), arrivals)
    return arrivals


def durations_between(
    graph: Graph, profile: Profile, starts: np.ndarray, targets: np.ndarray, metres: float
) -> np.ndarray:
    """The duration from each of a few starts to each of a few targets, as [start, target]; NEVER if over `metres`."""
    all_targets, arrivals = np.tile(targets, len(starts)), np.empty(len(starts) * len(targets), ARRIVAL)
    with _LentMemory(graph, profile) as memory:
        searches = _search_for_each(len(starts), len(targets))
        search_streets(graph, profile, memory, searches, starts, all_targets, False, _limit(metres), arrivals)
    return arrivals["duration"].reshape(len(starts), len(targets))


@lru_cache(maxsize=1000)
def _search_for_each(starts: int, targets: int) -> np.ndarray:
    """A SEARCH for each start, with its own copy of the targets."""
    start = np.arange(starts)
    first = start * targets
    return records(SEARCH, first_start=start, end_start=start + 1, first_target=first, end_target=first + targets)


def _searches_by_start(starts: np.ndarray) -> np.ndarray:
    """A SEARCH for each run of equal starts, in an order that puts starts that lie close together side by side."""
    numbers = starts.view(np.int32).reshape(len(starts), -1)
    first = np.flatnonzero(np.append(True, (numbers[1:] != numbers[:-1]).any(axis=1)))
    end = np.append(first[1:], len(starts))
    searches = records(SEARCH, first_start=first, end_start=first + 1, first_target=first, end_target=end)
    positions = np.stack([starts["lat"][first], starts["lon"][first]], axis=1, dtype=float)
    return searches[_in_nearby_groups(positions, np.arange(len(first)))]


def _in_nearby_groups(positions: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """Order the indices so that each group of LANES lies close together, by splitting as a k-d tree does."""
    if len(indices) <= LANES:
        return indices
    own = positions[indices]
    indices = indices[np.argsort(own[:, np.ptp(own, axis=0).argmax()])]
    half = (len(indices) // LANES + 1) // 2 * LANES
    return np.concatenate([_in_nearby_groups(positions, indices[:half]), _in_nearby_groups(positions, indices[half:])])


def find_path(graph: Graph, profile: Profile, start: Join, goal: Join, metres: float) -> tuple[int, Path | None]:
    """The duration and the path between two joins; or NEVER and None, if the duration is over `metres`."""
    starts, targets, arrivals = np.array([start], JOIN), np.array([goal], JOIN), np.empty(1, ARRIVAL)
    with _LentMemory(graph, profile) as memory:
        search_streets(graph, profile, memory, _one_search(1, 1), starts, targets, False, _limit(metres), arrivals)
        duration, visit, last = arrivals.item(0)
        if duration == NEVER:
            return NEVER, None
        if visit == NONE:
            return duration, path_of(graph, start, last, [], last, goal)
        parent, came_by, moves = memory.visits["parent"], memory.visits["came_by"], []
        while visit != NONE:
            moves.append(came_by.item(visit))
            visit = parent.item(visit)
    first, *arcs = reversed(moves)
    return duration, path_of(graph, start, first, arcs, last, goal)


def warm_up_streets(streets: Streets) -> None:
    """Compile or load the search and the kernel for joins, by running each on empty input."""
    join_points(streets, np.empty(0), np.empty(0))
    with _LentMemory(streets.graph, streets.foot) as memory:
        searches, arrivals = np.empty(0, SEARCH), np.empty(0, ARRIVAL)
        search_streets(streets.graph, streets.foot, memory, searches, _NO_JOINS, _NO_JOINS, False, 0, arrivals)


def streets_within(
    streets: Streets, profile: Profile, joins: np.ndarray, metres: np.ndarray, inward: bool
) -> tuple[np.ndarray, float]:
    """Sample the streets that can be reached from the joins, each with its own limit in `metres`, for isochrones.

    Returns rows of longitude and latitude, and the metres between the samples.
    """
    graph, limit, starts = streets.graph, _limit(metres.max()), joins.copy()
    # One search serves all the limits: a start with a shorter limit begins with the difference already spent.
    starts["off"] += (np.maximum(limit - metres * MILLIMETRES, 0) / profile.walking_pace).astype(np.int32)
    starts["approach"] = STRAIGHT  # in a square, `off` would otherwise not count
    with _LentMemory(graph, profile) as memory:
        search, no_arrivals = _one_search(len(starts), 0), np.empty(0, ARRIVAL)
        search_streets(graph, profile, memory, search, starts, _NO_JOINS, inward, limit, no_arrivals)
        states, labels = memory.visits["state"][: memory.used[0]], memory.labels["lanes"][: memory.used[0], 0]
        is_reached = (states != NONE) & (cost_of(labels) <= min(limit * profile.highest_factor, HIGHEST_COST))
        node, spent = states[is_reached] % count_nodes(graph, profile), duration_of(labels[is_reached])
    junction = profile.turns.states["junction"][node] if profile.mode & MOTOR else node

    # From each junction that was reached, and both ways from each start, the path goes on along an edge.
    counts = (graph.first_arc[junction + 1] - graph.first_arc[junction]).astype(int)
    arcs = graph.arcs[ranges(graph.first_arc[junction], counts)]
    edge = np.concatenate([arcs["edge"], starts["edge"], starts["edge"]])
    direction = np.concatenate([arcs["direction"], np.repeat([WITH, AGAINST], len(starts))])
    start = np.concatenate([np.where(arcs["direction"] == WITH, 0, arcs["length"]), starts["along"], starts["along"]])
    rates = rates_on(graph, profile, edge, direction ^ inward)
    spent = np.concatenate([spent.repeat(counts), np.tile(starts["off"] * profile.walking_pace, 2)])
    remaining = ((limit - spent) // rates["pace"]).astype(int)  # as a length
    kept = (remaining >= 0) & (rates["cost"] != CLOSED)
    if not kept.any():
        return np.empty((0, 2)), _LEAST_SPACING
    edge, start, remaining, is_with = edge[kept], start[kept], remaining[kept], direction[kept] == WITH
    low = np.where(is_with, start, np.maximum(start - remaining, 0))
    high = np.where(is_with, np.minimum(start + remaining, graph.edges["length"][edge]), start)
    spacing = max(_LEAST_SPACING * MILLIMETRES, int((high - low).sum()) // _MOST_SAMPLES)
    counts = (high - low) // spacing + 1
    along = np.repeat(low, counts) + spacing * ranges(np.zeros(len(edge), int), counts)
    return positions_along(streets.way_index, np.repeat(edge, counts), along), spacing / MILLIMETRES
