"""Ranks the candidates for a text, and decides whether the best is unambiguous.

A candidate's score is its importance, less its match cost and a cost for distance. All are in log2 odds: a place that
scores 3 more than another is taken to be 8 times as likely. A stop's importance is the log2 of its service over the
median stop's, so it is minus infinity for a stop with no service.
"""

import numpy as np

from planner.base.arrays import layout
from planner.base.geo import haversine

Position = tuple[float, float]

# A candidate's `source`, which says what its `index` points into: the stops' places, the host's own places, the map's
# places or the map's addresses. For `match_cost`, `is_literal` and `is_guess`, see FIT in `matching.py`.
STOPS, OWN, MAP, ADDRESSES = range(4)
CANDIDATE = layout(
    source="i1",
    index="i4",
    lat="f8",
    lon="f8",
    town="i4",
    importance="f4",
    match_cost="f4",
    is_literal="?",
    is_guess="?",
    score="f4",
)

WHOLE_NAME = 1.0  # below this match cost, the whole name was typed and differs only in how it is written

_LEAST_IMPORTANCE, _MOST_IMPORTANCE, _NO_SERVICE = -2.0, 5.0, -8.0
_NEARBY = 5000  # metres. Distances well below this make little difference to the score
_DISTANCE_WEIGHT = 0.6
_MARGIN, _MARGIN_PER_COST = 2.0, 0.15  # the lead that makes a place unambiguous. A worse match needs more
_LOOSE_MARGIN = 2.0  # added to the margin if a word is only begun or is mistyped
_STILL_OFFERED = 2.5  # a place this much beyond the margin is still offered as a choice
_SAME_STOP, _SAME_DOOR = 300, 80  # metres within which two places are no rivals: if either is a stop, and otherwise


def ranked(found: np.ndarray, near: Position | None) -> np.ndarray:
    """The candidates without duplicates, the best score first. `near` favours those close to that position."""
    score = _capped_importance(found) - found["match_cost"]
    if near:
        metres = np.nan_to_num(haversine(*near, found["lat"], found["lon"]), nan=_NEARBY)
        score -= _DISTANCE_WEIGHT * np.log2(1 + metres / _NEARBY)
    found["score"] = score
    order = np.argsort(-score, kind="stable")
    identity = (found["index"].astype(np.int64) * 4 + found["source"])[order]
    return found[order[np.sort(np.unique(identity, return_index=True)[1])]]


def plausible(found: np.ndarray) -> np.ndarray:
    """From ranked candidates, just the first if it is unambiguous, or else all that are worth choosing from.

    The first is unambiguous if it leads every rival by a margin. A candidate at almost the same position is no rival.
    """
    if len(found) < 2:
        return found
    best = found[0]
    margin = _MARGIN + _MARGIN_PER_COST * best["match_cost"] + (0 if best["is_literal"] else _LOOSE_MARGIN)
    behind = best["score"] - found["score"]
    by_importance = (_capped_importance(found[:1]) - _capped_importance(found)).clip(0) * ~np.isinf(found["importance"])
    if not best["is_literal"]:
        # If a word is only begun or is mistyped, importance orders the choices but does not settle which is meant.
        behind -= by_importance
    elif best["source"] == STOPS and best["match_cost"] < WHOLE_NAME:
        # Among stops of the same name, importance counts only half: people mean their own Springfield, however small.
        is_namesake = (found["source"] == STOPS) & (found["match_cost"] < WHOLE_NAME)
        behind -= is_namesake * by_importance / 2
    has_stop = (found["source"] == STOPS) | (best["source"] == STOPS)
    metres = haversine(best["lat"], best["lon"], found["lat"], found["lon"])
    is_rival = ~(metres <= np.where(has_stop, _SAME_STOP, _SAME_DOOR))
    is_rival[0] = False
    if best["is_literal"] and not best["is_guess"]:
        is_rival &= ~found["is_guess"]
    return found[behind < margin + _STILL_OFFERED] if np.any(is_rival & (behind < margin)) else found[:1]


def served_if_any(found: np.ndarray) -> np.ndarray:
    """Drop the guesses, and the stops with no service unless nothing else is left. For when no user can be asked."""
    found = found[~found["is_guess"]]
    served = found[~np.isinf(found["importance"])]
    return served if len(served) else found


def _capped_importance(found: np.ndarray) -> np.ndarray:
    importance = found["importance"]
    of_stop = np.where(np.isinf(importance), _NO_SERVICE, importance.clip(_LEAST_IMPORTANCE, _MOST_IMPORTANCE))
    return np.where(found["source"] == STOPS, of_stop, importance)
