"""Access: how much of something each origin reaches. It is summed batch by batch, so no matrix is kept."""

import math
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from planner.analysis.access_frame import Access
from planner.analysis.study import Study
from planner.base.errors import InputError
from planner.base.parsing import with_defaults
from planner.kernels.network import NEVER
from planner.options import ACCESS_OPTIONS, hours_of


class Decay(NamedTuple):
    share: Callable[[np.ndarray], np.ndarray]  # of a place's weight, by the travel time over `minutes`
    span: float  # times `minutes`, beyond which nothing counts


_STEEPNESS = 10  # of the logistic curve: a place counts for 92% at three quarters of `minutes`
DECAYS = {
    "step": Decay(lambda time: np.ones_like(time), 1),
    "linear": Decay(lambda time: 1 - time / 2, 2),
    "exponential": Decay(lambda time: 0.5**time, math.inf),
    "logistic": Decay(lambda time: 0.5 - np.tanh(_STEEPNESS * (time - 1) / 2) / 2, 3),
}


@dataclass
class _Sums:
    """From a block of travel times to [sum or seconds to the nearest, origin, weight]."""

    weights: np.ndarray  # [destination, column]
    decay: str
    seconds: float  # that `minutes` stands for
    is_forward: bool

    def __call__(self, block: np.ndarray, first: int) -> np.ndarray:
        seconds, weights, decay = block[:, :, 0], self.weights, DECAYS[self.decay]
        if not self.is_forward:
            seconds, weights = seconds.T, weights[first : first + len(block)]
        counts = (seconds < NEVER) & (seconds <= decay.span * self.seconds + 1e-6)
        shares = np.where(counts, decay.share(seconds / (self.seconds or 1)), 0)
        nearest = [seconds.min(axis=1, initial=NEVER, where=column > 0) for column in weights.T]
        return np.stack([shares @ weights, np.stack(nearest, axis=1)])


def find_access(study: Study, given: Mapping[str, Any]) -> Access:
    values = with_defaults(ACCESS_OPTIONS, given)
    minutes, decay = values["minutes"], values["decay"]
    if minutes == 0 and decay != "step":
        raise InputError("With a decay, minutes is the time at which a place counts half, and must be above 0.")
    if not values["nearest"]:  # which may lie farther
        values["within"] = min(values["within"], hours_of(minutes * DECAYS[decay].span))
    question, weights = study.question(values, [50]), study.destinations.weights
    if weights.empty:
        weights = pd.DataFrame({"destinations": np.ones(len(study.destinations.ends), int)})
    if "id" in weights:
        raise InputError("A weight cannot be named id, which is the origins' own column.")
    if values["nearest"] and (taken := [name for name in weights if f"nearest_{name}" in weights]):
        raise InputError(f"A weight cannot be named nearest_{taken[0]}, which is a column of the result.")
    question.summarise = _Sums(weights.to_numpy(float), decay, minutes * 60, question.direction.is_forward)
    with closing(study.blocks(question, values["threads"])) as blocks:
        if question.direction.is_forward:
            sums, nearest = np.concatenate(list(blocks), axis=1)
        else:
            sums, nearest = next(blocks)
            for more, nearer in blocks:
                sums, nearest = sums + more, np.minimum(nearest, nearer)
    frame = Access({"id": study.origins.ids})
    frame.shapes = study.origins.shapes()
    for column, name in enumerate(weights):
        is_whole = decay == "step" and pd.api.types.is_integer_dtype(weights[name])
        frame[name] = sums[:, column].round().astype(np.int64) if is_whole else sums[:, column].round(6)
        if values["nearest"]:
            frame[f"nearest_{name}"] = pd.Series(nearest[:, column]).where(nearest[:, column] < NEVER).astype("Int32")
    return frame
