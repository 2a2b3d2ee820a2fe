"""The streets within a walk of several places, for isochrones."""

import numpy as np

from planner.base.arrays import ranges
from planner.kernels.streets.graph import MILLIMETRES
from planner.streets.geometry import positions_along
from planner.streets.search import street_search
from planner.streets.tables import Streets

_CLOSEST = 10  # metres between the places that are given
_MOST_PLACES = 1_000_000


def streets_within(
    streets: Streets, joins: np.ndarray, metres: np.ndarray, step_free: bool
) -> tuple[np.ndarray, float]:
    """Rows of longitude and latitude along all that is within its `metres` of some join; and their spacing."""
    limit, edges = int(metres.max() * MILLIMETRES), streets.graph.edges
    starts = joins.copy()
    starts["off"] += limit - (metres * MILLIMETRES).astype(np.int32)  # a shorter walk is one that starts late
    with street_search(streets, step_free) as search:
        left = limit - search.spread(starts, metres.max())
    usable = edges["step_free_component" if step_free else "component"] >= 0
    from_source = np.flatnonzero(usable & (left[edges["source"]] >= 0))
    from_target = np.flatnonzero(usable & (left[edges["target"]] >= 0))
    starts = starts[starts["off"] <= limit]

    # From each such place on an edge, one can go both ways for what is left.
    edge = np.concatenate([from_source, from_target, starts["edge"]])
    centre = np.concatenate([np.zeros(len(from_source), int), edges["length"][from_target], starts["along"]])
    reach = np.concatenate(
        [left[edges["source"][from_source]], left[edges["target"][from_target]], limit - starts["off"]]
    )
    if not len(edge):
        return np.empty((0, 2)), _CLOSEST
    start, end = np.maximum(centre - reach, 0), np.minimum(centre + reach, edges["length"][edge])
    spacing = max(_CLOSEST * MILLIMETRES, int((end - start).sum()) // _MOST_PLACES)
    counts = (end - start) // spacing + 1
    along = np.repeat(start, counts) + spacing * ranges(np.zeros(len(edge), int), counts)
    return positions_along(streets, np.repeat(edge, counts), along), spacing / MILLIMETRES
