"""The profiles: what a walker and a wheelchair user make of a map's facts.

A profile gives a *factor* for each combination of facts, in each direction. An edge costs its length times that factor,
and a search finds the path that costs least. The time that a walk takes depends only on its length.
"""

import numpy as np

from planner.kernels.streets.graph import CLOSED
from planner.streets.facts import Access, Road, Surface, Wheelchair

_MAIN_ROAD_WITHOUT_PAVEMENT = 1.3
_STEEPEST_FOR_A_WHEELCHAIR = 12.5  # per cent


def foot_factors(facts: np.ndarray) -> np.ndarray:
    """Restricted ways cost no more than others, because the search itself keeps a walk from cutting through them."""
    is_unsafe = facts["lacks_pavement"] & np.isin(facts["road"], (Road.PRIMARY, Road.TRUNK))
    factor = np.where(is_unsafe, _MAIN_ROAD_WITHOUT_PAVEMENT, 1.0)
    access = np.stack([facts["foot_forward"], facts["foot_backward"]], axis=1)
    return np.where(access == Access.CLOSED, CLOSED, factor[:, None])


def wheelchair_factors(facts: np.ndarray) -> np.ndarray:
    """A walker's factors, with more ways closed. So a wheelchair never has a way that a walker lacks."""
    said = facts["wheelchair"]
    is_barred = (
        (said == Wheelchair.NO)
        | (facts["has_step"] & (said != Wheelchair.RAMP))
        | (facts["incline"] > _STEEPEST_FOR_A_WHEELCHAIR)
        | (facts["surface"] == Surface.VERY_ROUGH)
    )
    return np.where((is_barred & (said != Wheelchair.YES))[:, None], CLOSED, foot_factors(facts))
