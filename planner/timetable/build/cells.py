"""Divides the network into the *cells* of the long-distance layer, which kernels/transit/layer.py explains.

A cell is a town, or a road between two towns. Any division gives exact journeys, provided that no change and no link
leads out of a cell. The rest of the rules here only make the layer small and its bounds tight.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from planner.base.arrays import read_only
from planner.kernels.transit.network import Hops
from planner.timetable.hops import targets
from planner.timetable.tables import NO_CELLS, StopGroups

LOCAL_HOP = 800  # metres. Stops that a line serves at shorter intervals are in one town
ROAD_HOP = 5000  # metres. Villages that are further apart are not joined
VILLAGE_SIZE = 12  # the most stop groups in a village
# A small network gets no layer, since any search of it is quick. Nor does a city, which is mostly one cell.
FEWEST_STOP_GROUPS, FEWEST_CELLS, LARGEST_SHARE = 5000, 50, 1 / 2


def build_cells(rides: Hops, changes: Hops, stop_groups: StopGroups, xyz: np.ndarray) -> np.ndarray:
    """The cell of each boarding point, or NO_CELLS. `xyz` is each stop group's position in metres."""
    if np.count_nonzero(stop_groups.served) < FEWEST_STOP_GROUPS:
        return NO_CELLS
    here, there = rides.source, targets(rides)
    metres = np.nan_to_num(np.linalg.norm(xyz[here] - xyz[there], axis=1))
    is_local = (metres <= LOCAL_HOP) | (rides.seconds == 0)  # a link is a hop of no time
    town = _components(
        np.concatenate([changes.source, here[is_local]]),
        np.concatenate([targets(changes), there[is_local]]),
        len(stop_groups.stop),
    )
    cell = _with_roads_joined(town[here], town[there], metres, np.bincount(town))[town]
    sizes = np.bincount(cell[stop_groups.served])
    if np.count_nonzero(sizes) < FEWEST_CELLS or sizes.max(initial=0) > LARGEST_SHARE * sizes.sum():
        return NO_CELLS
    return read_only(cell[stop_groups.of_boarding_point()].astype(np.int32))


def joined_by(changes: Hops, cells: np.ndarray, stop_groups: StopGroups) -> np.ndarray:
    """The cells of the boarding points, merged wherever one of these changes leads from one cell into another."""
    cell = cells[stop_groups.first_boarding_point[:-1]]
    return read_only(_components(cell[changes.source], cell[targets(changes)], cell.max() + 1)[cells].astype(np.int32))


def _with_roads_joined(here: np.ndarray, there: np.ndarray, metres: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The cell of each town, given the towns at the ends of each hop, the hops' lengths and the towns' sizes.

    A village on a road has at most two neighbours. A row of such villages becomes one cell.
    """
    leaves = here != there
    graph = _graph(here[leaves], there[leaves], len(sizes))
    is_on_road = (np.diff((graph + graph.T).indptr) <= 2) & (sizes <= VILLAGE_SIZE)
    along_road = is_on_road[here] & is_on_road[there] & (metres <= ROAD_HOP)
    return _components(here[along_road], there[along_road], len(sizes))


def _components(here: np.ndarray, there: np.ndarray, nodes: int) -> np.ndarray:
    return connected_components(_graph(here, there, nodes), directed=False)[1]


def _graph(here: np.ndarray, there: np.ndarray, nodes: int) -> csr_array:
    return csr_array((np.ones(len(here), bool), (here, there)), shape=(nodes, nodes))
