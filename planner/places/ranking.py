"""Ranks the candidates for a text, and decides whether the best is unambiguous.

A candidate's score is its importance, less its match cost and a cost for distance. All are in log2 odds: a place that
scores 3 more than another is taken to be 8 times as likely. A stop's importance is the log2 of its service over the
median stop's, so it is minus infinity for a stop with no service.
"""

import numpy as np

from planner.base.arrays import layout
from planner.base.geo import haversine

Position = tuple[float, float]

# A candidate's `source`, which says what its `index` points into: the stops' places, the termini of headsigns, the
# host's own places, or the map's places, addresses, corners or postcodes.
SOURCES = STOPS, TERMINI, OWN, MAP, ADDRESSES, CORNERS, POSTCODES = range(7)
# For `match_cost`, `is_literal` and `is_guess`, see FIT in `matching.py`.
CANDIDATE = layout(
    source="i1",
    index="i4",
    lat="f8",
    lon="f8",
    radius="f4",  # metres to the place's farthest edge, or 0 where it has no known extent
    town="i4",
    postcode="i4",
    importance="f4",
    match_cost="f4",
    is_literal="?",
    is_guess="?",
    is_doubtful="?",  # it fits, but the text may well name a place that the data lacks. It is never chosen unasked
    is_street="?",
    is_landmark="?",
    is_district="?",
    score="f4",
)

WHOLE_NAME = 1.0  # below this match cost, the whole name was typed and differs only in how it is written

_LEAST_IMPORTANCE, _MOST_IMPORTANCE, _NO_SERVICE = -2.0, 5.0, -8.0
_NEARBY = 5000  # metres. Distances well below this make little difference to the score
_DISTANCE_WEIGHT = 0.6
# A place is in another town if it is this many metres away, and this many times as far as a street or stop of its name.
_OTHER_TOWN_METRES, _OTHER_TOWN_TIMES, _OTHER_TOWN_COST = 8000, 4, 8.0
_MARGIN, _MARGIN_PER_COST = 2.0, 0.15  # the lead that makes a place unambiguous. A worse match needs more
_LOOSE_MARGIN = 2.0  # added to the margin if a word is only begun or is mistyped
_STILL_OFFERED = 2.5  # a place this much beyond the margin is still offered as a choice
_SAME_STOP, _SAME_DOOR = 300, 80  # metres within which two places are no rivals: if either is a stop, and otherwise
_SAME_GROUNDS = 300  # the most metres that a landmark's radius adds to those
_NAMED_AFTER = 600  # metres from the edge of a place on the map within which a stop of its name is named after it


def ranked(found: np.ndarray, near: Position | None) -> np.ndarray:
    """The candidates without duplicates, the best score first. `near` favours those close to that position."""
    if not len(found):
        return found
    score = _capped_importance(found) - found["match_cost"]
    if near:
        metres = np.nan_to_num(haversine(*near, found["lat"], found["lon"]), nan=_NEARBY)
        score -= _DISTANCE_WEIGHT * np.log2(1 + metres / _NEARBY)
        score[_are_in_other_towns(found, metres)] -= _OTHER_TOWN_COST
    found["score"] = score
    order = np.argsort(-score, kind="stable")
    identity = (found["index"].astype(np.int64) * len(SOURCES) + found["source"])[order]
    return found.take(order[np.sort(np.unique(identity, return_index=True)[1])])


def _are_in_other_towns(found: np.ndarray, metres: np.ndarray) -> np.ndarray:
    """Mark the candidates that lie far beyond a street or a served stop whose whole name was typed."""
    is_served_stop = (found["source"] == STOPS) & ~np.isinf(found["importance"])
    nearest = metres[are_whole(found) & (found["is_street"] | is_served_stop)].min(initial=np.inf)
    return metres > max(_OTHER_TOWN_METRES, _OTHER_TOWN_TIMES * nearest)


def are_whole(found: np.ndarray) -> np.ndarray:
    """Mark the candidates whose whole name was typed."""
    return (found["match_cost"] < WHOLE_NAME) & are_sure(found)


def are_sure(found: np.ndarray) -> np.ndarray:
    """Mark the candidates that may be chosen without asking."""
    return ~found["is_guess"] & ~found["is_doubtful"]


def are_literal(found: np.ndarray) -> np.ndarray:
    """Mark the candidates that fit with no word begun, mistyped or left out."""
    return found["is_literal"] & ~found["is_guess"]


def without_twins(found: np.ndarray) -> np.ndarray:
    """Where the feed and the map both have the place whose whole name was typed, keep only one of the two.

    A stop stands for the street, landmark or area that it is named after. But the map knows a district's middle
    better than the stops' names do.
    """
    is_whole = are_whole(found) & ~np.isinf(found["importance"])
    in_feed, on_map = (np.flatnonzero(is_whole & (found["source"] == source)) for source in (STOPS, MAP))
    if not (len(in_feed) and len(on_map)):
        return found
    stops, places = found[in_feed, None], found[on_map]
    are_twins = haversine(stops["lat"], stops["lon"], places["lat"], places["lon"]) <= _NAMED_AFTER + places["radius"]
    map_wins = stops["is_district"] & ~places["is_street"]
    beaten_districts = in_feed[(are_twins & map_wins).any(axis=1)]
    beaten_on_map = on_map[(are_twins & ~map_wins).any(axis=0)]
    return np.delete(found, [*beaten_districts, *beaten_on_map])


def plausible(found: np.ndarray, near: Position | None) -> np.ndarray:
    """From ranked candidates, just the first if it is unambiguous, or else all that are worth choosing from.

    The first is unambiguous if it is sure, and leads every rival by a margin. A candidate at almost the same position
    is no rival. If all are guesses, there are none to choose from.
    """
    found = _without_outdone(found)
    if found["is_guess"].all():
        return found[:0]
    best = found[0]
    margin = _MARGIN + _MARGIN_PER_COST * best["match_cost"] + (0 if best["is_literal"] else _LOOSE_MARGIN)
    behind = _behind_first(found, near)
    is_rival = ~_are_at_first(found)
    is_rival[0] = False
    if are_literal(best):
        is_rival &= ~found["is_guess"]
    if are_sure(best) and not np.any(is_rival & (behind < margin)):
        return found[:1]
    choices = found[behind < margin + _STILL_OFFERED]
    return found[:0] if choices["is_guess"].all() else choices


def _are_at_first(found: np.ndarray) -> np.ndarray:
    """Mark the candidates that lie so close to the first, or so much within it, that either would do for a journey."""
    best = found[0]
    has_stop = (found["source"] == STOPS) | (best["source"] == STOPS)
    limit = np.where(has_stop, _SAME_STOP, _SAME_DOOR)
    if best["is_district"]:
        limit = limit + best["radius"]
    elif best["is_landmark"]:
        limit = limit + min(best["radius"], _SAME_GROUNDS)
    return haversine(best["lat"], best["lon"], found["lat"], found["lon"]) <= limit


def _without_outdone(found: np.ndarray) -> np.ndarray:
    """Drop the doubtful candidates if the text is some place's whole name, or all but its termini if a headsign."""
    if are_whole(found).any():
        return found[~found["is_doubtful"]]
    if np.any(is_terminus := found["source"] == TERMINI):
        return found[is_terminus | ~found["is_doubtful"]]
    return found


def _behind_first(found: np.ndarray, near: Position | None) -> np.ndarray:
    """How far each candidate's score is behind the first's, where importance counts only as far as it is evidence."""
    best = found[0]
    behind = best["score"] - found["score"]
    by_importance = (_capped_importance(found[:1]) - _capped_importance(found)).clip(0) * ~np.isinf(found["importance"])
    if not best["is_literal"]:
        # If a word is only begun or is mistyped, importance orders the choices but does not settle which is meant.
        return behind - by_importance
    if best["source"] != STOPS or not are_whole(best):
        return behind
    # Among places of the same name, a stop's importance counts only half: people mean their own Springfield, however
    # small. It counts nothing against a nearer place on the map, such as another branch of the same shop.
    share = np.where(are_whole(found), 0.5, 0)
    if near:
        metres = haversine(*near, found["lat"], found["lon"])
        share[are_whole(found) & (found["source"] == MAP) & (metres < metres[0])] = 1
    return behind - share * by_importance


def served_if_any(found: np.ndarray) -> np.ndarray:
    """Drop the guesses, and the stops with no service unless nothing else is left. For when no user can be asked."""
    found = found[~found["is_guess"]]
    served = found[~np.isinf(found["importance"])]
    return served if len(served) else found


def _capped_importance(found: np.ndarray) -> np.ndarray:
    importance = found["importance"]
    of_stop = np.where(np.isinf(importance), _NO_SERVICE, importance.clip(_LEAST_IMPORTANCE, _MOST_IMPORTANCE))
    return np.where(found["source"] == STOPS, of_stop, importance)
