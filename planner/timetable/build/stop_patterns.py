"""Stop patterns: the calls and shape that many trips share."""

import numpy as np
import pandas as pd

from planner.base.arrays import NONE, offsets, records
from planner.base.columns import Lists
from planner.base.geo import EARTH_RADIUS, metres_along
from planner.kernels.transit.shapes import place_stops
from planner.timetable.tables import STOP_PATTERN_CALL

_MISFIT = 200  # mean metres from stop to shape at which the shape is not the trip's
_MOST_CELLS = 20 * 10**6  # stops x segments
_BATCH = 10_000  # trips


def build_stop_patterns(trips: pd.DataFrame, calls: pd.DataFrame) -> tuple[np.ndarray, Lists, np.ndarray]:
    """Each trip's stop pattern, the stop patterns' calls, and their shapes."""
    columns = {name: calls[name].to_numpy() for name in ("stop", "sequence", "pickup", "drop_off")}
    columns["headsign"] = calls["headsign"].array.codes
    first, shapes = offsets(trips["calls"]), trips["shape"].tolist()
    numbers: dict[tuple[bytes, int], int] = {}
    stop_pattern = []
    for start in range(0, len(trips), _BATCH):
        rows = first[start : start + _BATCH + 1]
        data = records(
            STOP_PATTERN_CALL, **{name: column[rows[0] : rows[-1]] for name, column in columns.items()}
        ).tobytes()
        edges = ((rows - rows[0]) * STOP_PATTERN_CALL.itemsize).tolist()
        for a, b, shape in zip(edges, edges[1:], shapes[start : start + _BATCH], strict=False):
            stop_pattern.append(numbers.setdefault((data[a:b], shape), len(numbers)))
    packed, pattern_shapes = zip(*numbers, strict=True)
    lengths = [len(each) // STOP_PATTERN_CALL.itemsize for each in packed]
    lists = Lists(np.frombuffer(b"".join(packed), STOP_PATTERN_CALL), offsets(lengths))
    return np.array(stop_pattern, np.int32), lists, np.array(pattern_shapes, np.int32)


def measure_stop_patterns(
    stop_patterns: Lists, pattern_shapes: np.ndarray, shapes: Lists, stops: pd.DataFrame
) -> tuple[np.ndarray, np.ndarray]:
    """The shapes that fit their stop patterns, and each call's metres along its shape, or else from stop to stop."""
    positions = stops[["lat", "lon"]].to_numpy()
    metres, fitting = np.empty(len(stop_patterns.items)), np.full(len(stop_patterns), NONE, np.int32)
    room = np.empty(3 * _MOST_CELLS, np.float32)
    for stop_pattern, shape in enumerate(pattern_shapes.tolist()):
        calls, own = (
            positions[stop_patterns[stop_pattern]["stop"]],
            metres[stop_patterns.first[stop_pattern] : stop_patterns.first[stop_pattern + 1]],
        )
        points = shapes[shape] if shape != NONE else calls[:0]
        if len(points) > 1 and len(points) * len(calls) <= _MOST_CELLS and not np.isnan(calls).any():
            scale = np.radians(EARTH_RADIUS) * np.array([1, np.cos(np.radians(calls[0, 0]))])
            work = room[: 3 * len(calls) * len(points)].reshape(3, len(calls), -1)
            at, line = (np.ascontiguousarray((each - calls[0]) * scale) for each in (calls, points))
            if place_stops(at, line, metres_along(points), work, own) < _MISFIT * len(calls):
                fitting[stop_pattern] = shape
                continue
        own[:] = metres_along(calls)
    return fitting, metres
