"""Access (cumulative opportunities): how many jobs, people or other weights each origin reaches.

The sums are made batch by batch, so the whole matrix is never kept.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from planner.analysis.access_frame import Access
from planner.analysis.study import Study, note_on_time
from planner.base.arrays import NEVER
from planner.base.errors import InputError
from planner.base.parsing import with_defaults
from planner.options import ACCESS_OPTIONS

_CELLS_AT_ONCE = 1_000_000  # travel times that are turned into shares at a time, to limit peak memory


class Decay(NamedTuple):
    """How a destination counts for less as the travel time grows."""

    share: Callable[[np.ndarray], np.ndarray]  # the share of a weight that counts, given travel time / `minutes`
    span: float  # nothing counts beyond this multiple of `minutes`


_STEEPNESS = 10  # of the logistic curve: a place counts for 92% at three quarters of `minutes`
DECAYS = {
    "step": Decay(lambda time: np.ones_like(time), 1),
    "linear": Decay(lambda time: 1 - time / 2, 2),
    "exponential": Decay(lambda time: 0.5**time, math.inf),
    "logistic": Decay(lambda time: 0.5 - np.tanh(_STEEPNESS * (time - 1) / 2) / 2, 3),
}


class _Totals(NamedTuple):
    """Both arrays are [origin, weight]."""

    sums: np.ndarray
    nearest: np.ndarray  # seconds to the nearest destination whose weight is above 0, or NEVER


@dataclass
class _Summing:
    """Reduces a block of travel times to its totals. It is a class so that it can be pickled for a cluster."""

    weights: np.ndarray  # [destination, column]
    decay: str
    seconds: float  # the option `minutes`, in seconds
    is_forward: bool

    def __call__(self, block: np.ndarray, first: int) -> _Totals:
        seconds, weights = block[:, :, 0], self.weights
        if not self.is_forward:
            seconds, weights = seconds.T, weights[first : first + len(block)]
        sums = [self._shares(rows) @ weights for rows in np.array_split(seconds, seconds.size // _CELLS_AT_ONCE + 1)]
        nearest = [seconds.min(axis=1, initial=NEVER, where=column > 0) for column in weights.T]
        return _Totals(np.concatenate(sums), np.stack(nearest, axis=1))

    def _shares(self, seconds: np.ndarray) -> np.ndarray:
        """The share of a destination's weight that counts, at each of these travel times."""
        decay, shares = DECAYS[self.decay], np.zeros(seconds.shape)
        counts = (seconds < NEVER) & (seconds <= decay.span * self.seconds + 1e-6)
        shares[counts] = decay.share(seconds[counts] / (self.seconds or 1))
        return shares


def _of_all_origins(batches: Iterable[_Totals]) -> _Totals:
    """Join batches that each have some origins and all the destinations."""
    parts = list(batches)
    return _Totals(np.concatenate([each.sums for each in parts]), np.concatenate([each.nearest for each in parts]))


def _over_all_destinations(batches: Iterator[_Totals]) -> _Totals:
    """Add up batches that each have all the origins and some destinations, as with `arrive_by`."""
    totals = next(batches)
    for more in batches:
        totals = _Totals(totals.sums + more.sums, np.minimum(totals.nearest, more.nearest))
    return totals


def find_access(study: Study, given: Mapping[str, Any]) -> Access:
    values = with_defaults(ACCESS_OPTIONS, given)
    minutes, decay = values["minutes"], values["decay"]
    if minutes == 0 and decay != "step":
        raise InputError("With a decay, minutes is the time at which a place counts half, and must be above 0.")
    if not values["nearest"]:  # the nearest destination may lie beyond the decay's span
        values["within"] = min(values["within"], minutes * DECAYS[decay].span / 60)
    question, weights = study.question(values, [50]), study.destinations.weights
    if weights.empty:
        weights = pd.DataFrame({"destinations": np.ones(len(study.destinations.ends), int)})
    if "id" in weights:
        raise InputError("A weight cannot be named id, which is the origins' own column.")
    if values["nearest"] and (taken := [name for name in weights if f"nearest_{name}" in weights]):
        raise InputError(f"A weight cannot be named nearest_{taken[0]}, which is a column of the result.")
    question.summarise = _Summing(weights.to_numpy(float), decay, minutes * 60, question.direction.is_forward)
    with closing(study.blocks(question, values["threads"])) as blocks:
        sums, nearest = _of_all_origins(blocks) if question.direction.is_forward else _over_all_destinations(blocks)
    frame = Access({"id": study.origins.ids})
    frame.attrs["notes"] = [note_on_time(question)]
    frame.shapes = study.origins.shapes()
    for column, name in enumerate(weights):
        is_whole = decay == "step" and pd.api.types.is_integer_dtype(weights[name])
        frame[name] = sums[:, column].round().astype(np.int64) if is_whole else sums[:, column].round(6)
        if values["nearest"]:
            frame[f"nearest_{name}"] = pd.Series(nearest[:, column]).where(nearest[:, column] < NEVER).astype("Int32")
    return frame
