"""The one rule by which places are ordered, and by which one is evident.

Its unit is a doubling of the odds: a place that scores 3 more than another is taken to be 8 times as likely.
"""

import numpy as np

from planner.base.arrays import layout
from planner.base.geo import haversine

Position = tuple[float, float]

# Where a candidate's `index` points.
STOPS, OWN, MAP, ADDRESSES = range(4)
CANDIDATE = layout(
    source="i1",
    index="i4",
    lat="f8",
    lon="f8",
    town="i4",
    importance="f4",
    misfit="f4",
    is_literal="?",
    is_guess="?",
    score="f4",
)

WHOLE = 1.0  # the misfit below which a name differs only in how it is written

_LEAST_IMPORTANCE, _MOST_IMPORTANCE, _NO_SERVICE = -2.0, 5.0, -8.0
_NEARBY = 5000  # metres. Well within this, one place is as near as another
_DISTANCE_WEIGHT = 0.6
_LEAD, _LEAD_PER_MISFIT = 2.0, 0.15  # by which the evident place is ahead. The worse it fits, the more it needs
_LOOSE_LEAD = 2.0  # more, if a word is only begun or is mistyped
_LISTED = 2.5  # how much further behind a place is still offered as a choice
_SAME_STOP, _SAME_DOOR = 300, 80  # metres within which a place is no rival of a stop, or of anything else


def ranked(found: np.ndarray, near: Position | None) -> np.ndarray:
    """Each candidate once, the best first: by the fit of its name, its importance, and its nearness."""
    score = _weight(found) - found["misfit"]
    if near:
        metres = np.nan_to_num(haversine(*near, found["lat"], found["lon"]), nan=_NEARBY)
        score -= _DISTANCE_WEIGHT * np.log2(1 + metres / _NEARBY)
    found["score"] = score
    order = np.argsort(-score, kind="stable")
    identity = (found["index"].astype(np.int64) * 4 + found["source"])[order]
    return found[order[np.sort(np.unique(identity, return_index=True)[1])]]


def plausible(found: np.ndarray) -> np.ndarray:
    """Of ranked candidates: the first alone if it is evident, else those to choose from."""
    if len(found) < 2:
        return found
    best = found[0]
    lead = _LEAD + _LEAD_PER_MISFIT * best["misfit"] + (0 if best["is_literal"] else _LOOSE_LEAD)
    behind = best["score"] - found["score"]
    by_service = (_weight(found[:1]) - _weight(found)).clip(0) * ~np.isinf(found["importance"])
    if not best["is_literal"]:
        behind -= by_service  # it orders the choices, but cannot tell how a word was to end
    elif best["source"] == STOPS and best["misfit"] < WHOLE:
        # Each Springfield is the only one to those who live there, so among namesakes service counts by half.
        is_namesake = (found["source"] == STOPS) & (found["misfit"] < WHOLE)
        behind -= is_namesake * by_service / 2
    has_stop = (found["source"] == STOPS) | (best["source"] == STOPS)
    metres = haversine(best["lat"], best["lon"], found["lat"], found["lon"])
    is_rival = ~(metres <= np.where(has_stop, _SAME_STOP, _SAME_DOOR))
    is_rival[0] = False
    if best["is_literal"] and not best["is_guess"]:
        is_rival &= ~found["is_guess"]
    return found[behind < lead + _LISTED] if np.any(is_rival & (behind < lead)) else found[:1]


def whole_name_twins(found: np.ndarray) -> np.ndarray:
    """Those with service, if there are any. For where nobody is there to ask, or to see what was taken."""
    found = found[~found["is_guess"]]
    served = found[~np.isinf(found["importance"])]
    return served if len(served) else found


def _weight(found: np.ndarray) -> np.ndarray:
    importance = found["importance"]
    of_stop = np.where(np.isinf(importance), _NO_SERVICE, importance.clip(_LEAST_IMPORTANCE, _MOST_IMPORTANCE))
    return np.where(found["source"] == STOPS, of_stop, importance)
